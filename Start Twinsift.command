#!/bin/sh
# Starts Twinsift on macOS, with a double click. It also runs on Linux.
here=$(dirname "$0")

failed() {
    printf '\n%s\nPress Enter to close. ' "$1"
    read -r _
    exit 1
}

# The python3 that comes with macOS is too old, and may come first on the path.
for python in "$here/.venv/bin/python" python3 /usr/local/bin/python3 /opt/homebrew/bin/python3 python; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        "$python" "$here/run.py" "$@" || failed "Twinsift has stopped. The reason is above."
        exit 0
    fi
done
failed "Twinsift needs Python 3.11 or newer. Install it from https://www.python.org/downloads/ and try again."
