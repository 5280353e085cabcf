"""Text without control characters, which could steer or break the program that opens an export."""

import re

CONTROLS = "".join(map(chr, [*range(0x20), *range(0x7F, 0xA0)]))
"""Unicode's control characters. None of them is special within the brackets of a pattern."""
_LAYOUT = "\t\n\r"
"""The control characters that plain text has too."""
_STRAYS = "".join(character for character in CONTROLS if character not in _LAYOUT)
_STRAY = re.compile(f"[{_STRAYS}]")

FORBIDDEN_IN_XML = "".join(character for character in _STRAYS if character < " ") + "\ufffe\uffff"
"""The characters that XML does not allow, even escaped."""


def without_controls(text: str) -> str:
    """The text with a space for each control character. Tabs and line ends stay."""
    return text if text.isprintable() else _STRAY.sub(" ", text)


def on_one_line(text: str) -> str:
    return " ".join(without_controls(text).split())


def printable(text: str) -> str:
    """The text for a report, with a space for every character that does not show. Tabs and newlines stay."""
    return "".join(character if character.isprintable() or character in "\n\t" else " " for character in text)
