"""Keeps out of Zotero's tags and names what its sync would refuse."""

from collections.abc import Iterable, Iterator

from webapp.kinds.papers.reading.own_output import LONG_KEYWORD

_MOST_BYTES = 255
"""The limit is on characters or on bytes, by the field. What fits in bytes fits both."""
_NAMES = ("AU", "A1", "A2", "A3", "A4", "ED")
_CUT = "…"


def fitted(lines: Iterable[tuple[str, str | None]]) -> Iterator[tuple[str, str | None]]:
    """A keyword that is too long becomes a note. A name is cut, and a note has it whole."""
    for tag, value in lines:
        if not value or (tag != "KW" and tag not in _NAMES) or len(value.encode()) <= _MOST_BYTES:
            yield tag, value
        elif tag == "KW":
            yield "N1", f"{LONG_KEYWORD}: {value}"
        else:
            start = value.encode()[: _MOST_BYTES - len(_CUT.encode())].decode(errors="ignore")
            yield tag, (start.rpartition(" ")[0] or start) + _CUT
            yield "N1", f"Name in full: {value}"
