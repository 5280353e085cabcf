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
    r"correspondence address:.{0,2000}?(?:email: \S+@\S+(?!.{0,400}email: )|(?=coden: ))",
    r"(?:all|gold|green|bronze|hybrid gold|green accepted|green final) open access",
    r"(?:total )?times cited(?: in web of science core collection)?: ?\d+",
    r"cited reference count: ?\d+",
    r"isi document delivery no\.: \w+",
    r"[A-Z]{0,3}\d{6,}(?: \d{4}-\d\d-\d\d)?(?=$| L\d)",  # Embase's number, and the day on which it was indexed
    r"(?:erratum|comment|retraction|update) (?:in|on|of|for) \([A-Z]{3}\)",
)
# These run to the end of their line. A person may start a note with Scopus's labels too.
_OF_SCOPUS = (
    r"correspondence address|funding (?:details|text)(?: \d+)?|references|chemicals/cas|tradenames|manufacturers"
    r"|molecular sequence numbers|conference (?:name|code)|sponsors"
)
_OF_OTHERS = r"accession number: ?\S*\d|source type:[^;]{1,60};|copyright: ?(?:©|\(c\)|copyright\b)"
_PROQUEST_LABELS = (
    "copyright|database copyright|name|document feature|number of references|subjectstermnotlitgenretext",
    "nom|caractéristique du document|nombre de références|nombre|característica del documento|dokumentbestandteil",
)
_SHORT_AT_START = re.compile(rf"(?:(?:{'|'.join(_SHORT)})[;,.\s]*)+", re.IGNORECASE)
_SCOPUS_AT_START = re.compile(rf"(?:{_OF_SCOPUS}) ?:", re.IGNORECASE)
_OTHERS_AT_START = re.compile(_OF_OTHERS, re.IGNORECASE)
_ADDED_BY_SCOPUS = re.compile(r"export date:|cited by ?:? ?\d", re.IGNORECASE)
_NEWLINE = re.compile(r"\n(?<![;,]\n)(?<![;,] \n)(?![\d-]{10} ?(?:\n|$))")
"""A line goes on after a semicolon, as Scopus's references do, and before a bare date, as Embase's number does."""
_ANY_BREAK = re.compile(_NEWLINE.pattern + r"|<br ?/?>|(?<=</p>)[; ]{0,3}| \| (?=RAYYAN-|USER-NOTES)")
# ProQuest translates its labels. Those of its dates are known, in any language, by their value.
_PROQUEST_FIELD = re.compile(rf"(?:{'|'.join(_PROQUEST_LABELS)}) - |[\w' ]{{4,40}} - \d{{4}}-\d\d-\d\d$", re.IGNORECASE)


def parted(text: str) -> list[str]:
    """The separate notes in a field. A reference manager joins them by lines, and a database's ends with its line."""
    # The search for any break is many times slower, and a list of references is long.
    may_have_other_breaks = "<" in text or "|" in text
    pieces = (_ANY_BREAK if may_have_other_breaks else _NEWLINE).split(text)
    if len(pieces) == 1:
        return pieces
    notes: list[list[str]] = [[]]
    for line in filter(None, map(str.strip, pieces)):
        if _without_boilerplate(line.removeprefix("<p>"), from_scopus=True, from_proquest=True):
            notes[-1].append(line)
        else:
            notes += [[line], []]
    return [" ".join(lines) for lines in notes if lines]


def own_notes(records: Iterable[Data]) -> list[str]:
    """What is left of these records' notes without the boilerplate, each note once."""
    left = []
    for data in records:
        notes = data.get("notes", ())
        origin = " ".join(data.get(key, "") for key in ("url", "platform", "database")).lower() if notes else ""
        from_scopus = "scopus" in origin or any(map(_ADDED_BY_SCOPUS.match, notes))
        left += [_without_boilerplate(note, from_scopus, "proquest" in origin) for note in notes]
    return list(dict.fromkeys(filter(None, left)))


def _without_boilerplate(note: str, from_scopus: bool, from_proquest: bool) -> str:
    short = _SHORT_AT_START.match(note)
    if short:
        note = note[short.end() :]
    runs_to_the_end = (
        _OTHERS_AT_START.match(note)
        or (from_scopus and _SCOPUS_AT_START.match(note))
        or (from_proquest and _PROQUEST_FIELD.match(note))
    )
    return "" if runs_to_the_end else note
