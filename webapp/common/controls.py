"""Text without control characters, which could steer or break the program that opens an export."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def without_controls(text: str) -> str:
    """Tabs and line ends stay."""
    return text if text.isprintable() else _CONTROLS.sub(" ", text)


def on_one_line(text: str) -> str:
    return " ".join(without_controls(text).split())
