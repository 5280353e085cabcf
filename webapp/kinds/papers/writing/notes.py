"""Tells the notes that people wrote from those that databases add to every record.

Only known labels count as boilerplate, since a note too many does less harm than a person's note lost.
"""

import re
from collections.abc import Iterable

from webapp.engine.types import Data

# These have a known end. A reference manager joins a record's notes into one, so a person's words may follow.
_SHORT = (
    r"(?:export|query) date: (?:\d\d? \w+ \d{4}|[\d-]{10}(?: [\d:]{8})?)",
    r"cited by(?: \(since \d+\))? ?:? ?\d+\b",
    r"\d+ cites: \S+",
    r"coden(?::| -) \w{5,6}\b",
    r"(?:all|gold|green|bronze|hybrid gold|green accepted|green final) open access",
    r"(?:total )?times cited(?: in web of science core collection)?: ?\d+",
    r"cited reference count: ?\d+",
    r"isi document delivery no\.: \w+",
    r"[A-Z]{0,3}\d{6,}(?: \d{4}-\d\d-\d\d)?(?=$| L\d)",  # Embase's number, and the day on which it was indexed
    r"(?:erratum|comment|retraction|update) (?:in|on|of|for) \([A-Z]{3}\)",
)
# These run to the end of the note.
_LONG = (
    r"correspondence address|funding (?:details|text)(?: \d+)?|references|chemicals/cas|tradenames|manufacturers",
    r"molecular sequence numbers|conference (?:name|code)|sponsors|accession number|source type|copyright",
)
_PROQUEST_LABELS = (
    "copyright|database copyright|name|document feature|number of references|subjectstermnotlitgenretext",
    "nom|caractéristique du document|nombre de références|nombre|característica del documento|dokumentbestandteil",
)
_SHORT_AT_START = re.compile(rf"(?:(?:{'|'.join(_SHORT)})[;,.\s]*)+", re.IGNORECASE)
_LONG_AT_START = re.compile(rf"(?:{'|'.join(_LONG)}) ?:", re.IGNORECASE)
# ProQuest translates its labels. Those of its dates are known, in any language, by their value.
_PROQUEST_FIELD = re.compile(rf"(?:{'|'.join(_PROQUEST_LABELS)}) - |[\w' ]{{4,40}} - \d{{4}}-\d\d-\d\d$", re.IGNORECASE)


def own_notes(records: Iterable[Data]) -> list[str]:
    """What is left of these records' notes without the boilerplate, each note once."""
    left = [_without_boilerplate(note, data) for data in records for note in data.get("notes", ())]
    return list(dict.fromkeys(filter(None, left)))


def _without_boilerplate(note: str, data: Data) -> str:
    if short := _SHORT_AT_START.match(note):
        note = note[short.end() :]
    from_proquest = any("proquest" in data.get(key, "").lower() for key in ("url", "platform", "database"))
    return "" if _LONG_AT_START.match(note) or (from_proquest and _PROQUEST_FIELD.match(note)) else note
