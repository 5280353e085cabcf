"""Tells the notes that people wrote from those that databases add to every record."""

import re
from collections.abc import Iterable, Iterator

from webapp.engine.types import Data

_LABELS = (
    # Scopus and Publish or Perish
    "export date|query date|cited by(?: \\(since \\d+\\))?|correspondence address|funding (?:details|text)(?: \\d+)?",
    "coden|references|chemicals/cas|tradenames|manufacturers|molecular sequence numbers|conference code|sponsors",
    # Web of Science
    "times cited(?: in web of science core collection)?|total times cited|cited reference count",
    "isi document delivery no",
    # EBSCO and ProQuest
    "accession number|source type|copyright",
)
_LABELLED = re.compile(rf"(?:{'|'.join(_LABELS)})\.? ?:|cited by \d+\b|\d+ cites: ", re.IGNORECASE)
# ProQuest translates its labels into the language of its pages, so they are known by their form.
_PROQUEST_FIELD = re.compile(r"(?!SuppNotes)[^\W\d][\w' ]{3,40} - ")
_BARE_NUMBER = re.compile(r"[A-Z]{0,3}\d{6,}")


def own_notes(records: Iterable[Data]) -> list[str]:
    """What is left of these records' notes without the boilerplate, each note once."""
    return list(dict.fromkeys(note for data in records if "notes" in data for note in _without_boilerplate(data)))


def _without_boilerplate(data: Data) -> Iterator[str]:
    """A reference manager joins a record's notes into one, so each line is judged by itself."""
    from_proquest = any("proquest" in data.get(key, "").lower() for key in ("url", "platform", "database"))
    for note in data["notes"]:
        lines = (
            line
            for line in map(str.strip, note.splitlines())
            if not (_LABELLED.match(line) or _BARE_NUMBER.fullmatch(line))
            and not (from_proquest and _PROQUEST_FIELD.match(line))
        )
        if kept := " ".join(filter(None, lines)):
            yield kept
