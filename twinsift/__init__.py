"""Read files, deduplicate them and export the result. See docs/python.md; nothing else is public."""

from webapp import __version__
from webapp.api import Library, Result, deduplicate, read
from webapp.common.errors import InputError

__all__ = ["InputError", "Library", "Result", "__version__", "deduplicate", "read"]
