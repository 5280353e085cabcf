import sys

from webapp.cli.main import twinsift

if __name__ == "__main__":
    sys.exit(twinsift())
