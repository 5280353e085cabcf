"""Reads the values of JSON that a model wrote, whose types and letter case vary."""

import re
import unicodedata
from typing import Any


def as_text(value: Any) -> str:
    """A field that should be text. A number is read as it is written, and anything else as missing."""
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def as_keyword(value: Any) -> str:
    """One spelling for "False positive." and "false_positive"."""
    return re.sub(r"[\s-]", "_", unicodedata.normalize("NFKC", as_text(value)).casefold().rstrip("."))
