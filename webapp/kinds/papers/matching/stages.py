"""How far along a record's publication is, and whether it was retracted."""

import re
from enum import IntEnum
from functools import lru_cache

from webapp.engine.types import Data
from webapp.kinds.papers.matching.places import EARLY_VIEW


class Stage(IntEnum):
    NO_VENUE = 0
    WORKING_PAPER = 1
    FORTHCOMING = 2
    PUBLISHED = 3


PREPRINT_SERVERS = (
    # Its name, and how its DOIs go on after "10."
    (r"\w*[ar]r?xiv", "48550/|26434/|3122[1-4]/|3123[45]/|31730/|35542/|36227/|32942/|33767/|51094/"),
    # Cold Spring Harbor's journals share this prefix, but their suffixes start with a letter.
    ("biorxiv|medrxiv", r"1101/\d|64898/"),
    ("ssrn|social science research network", "2139/"),
    ("nber|national bureau of economic research", "3386/"),
    ("research square", "21203/"),
    ("pre-?prints?", r"20944/|31219/|2196/preprints|7287/peerj\.preprints|1590/scielopreprints|3897/arphapreprints"),
    ("authorea|ess open archive|essoar", "22541/|1002/essoar"),
    ("egusphere", r"5194/(?:egusphere-\d{4}-|[a-z]+-\d{4}-\d+$|[a-z]+d-\d+-\d+-\d{4}$)"),
    ("qeios", "32388/"),
    ("cambridge open engage", "33774/"),
    ("sage advance", "31124/"),
    ("verixiv", r"12688/verixiv"),
    ("^corr$|^corr abs|computing research repository|^hal$|repec|mpra|e-?prints?", "48550/"),
)
_WORKING_VENUE = re.compile(
    rf"\b(?:{'|'.join(name for name, _ in PREPRINT_SERVERS)}"
    r"|(?:working|discussion|staff) papers?|research papers? (?:no\b|series)|staff reports?|mimeo|unpublished"
    r"|under review|submitted)\b"
)
FORTHCOMING_WORDS = re.compile(r"\b(?:forthcoming|accepted|in[ -]press|to appear|ahead[ -]of[ -]print)\b")
_PREPRINT_DOI = re.compile(rf"10\.(?:{'|'.join(prefix for _, prefix in PREPRINT_SERVERS)})")
_VERSION = re.compile(r"[./_-]?v\d\d?$")
# F1000Research and the platforms built on it number an article's versions.
_NUMBERED_VERSION = re.compile(r"(10\.12688/\w+\.\d+)\.\d\d?")
_PREPRINT_URL = re.compile(
    r"(?:ssrn\.com|[ar]r?xiv\.org|nber\.org/(?:papers|system)|researchsquare\.com|preprints\.org)\b"
)
_RETRACTED_TITLE = re.compile(
    r"^\W*(?:retracted(?: article| chapter| publication)?\s*[:.\])–—-])"
    r"|[(\[]\s*retracted(?: article| publication)?\s*[.)\]]|[(\[]\s*retraction in\b",
    re.IGNORECASE,
)


def is_preprint_doi(doi: str) -> bool:
    return _PREPRINT_DOI.match(doi) is not None


def without_version(doi: str) -> str:
    """What the DOIs of a work's versions have in common, or "" if this one's registrant does not number versions."""
    found = _NUMBERED_VERSION.fullmatch(doi)
    if found:
        return found[1]
    return _VERSION.sub("", doi) if is_preprint_doi(doi) else ""


@lru_cache(maxsize=1 << 13)
def _stage_of_venue(venue: str) -> Stage:
    venue = venue.casefold()
    if FORTHCOMING_WORDS.search(venue):
        return Stage.FORTHCOMING
    return Stage.WORKING_PAPER if _WORKING_VENUE.search(venue) else Stage.PUBLISHED


def stage(data: Data) -> Stage:
    venue = data.get("journal") or data.get("journal_abbreviation")
    by_venue = _stage_of_venue(venue) if venue else Stage.NO_VENUE
    if by_venue in (Stage.WORKING_PAPER, Stage.FORTHCOMING):
        return by_venue
    kind, volume = data.get("type"), data.get("volume", "")
    # A journal's record may carry its preprint's DOI; a volume shows that it is the published version all the same.
    if kind == "preprint" or (is_preprint_doi(data.get("doi", "")) and not (venue and volume)):
        return Stage.WORKING_PAPER
    if volume == EARLY_VIEW:
        return Stage.FORTHCOMING
    if not volume.isdigit():
        remarks = " ".join((volume, data.get("pages", ""), *data.get("publication_types", ()))).casefold()
        if FORTHCOMING_WORDS.search(remarks):
            return Stage.FORTHCOMING
        if not venue and _WORKING_VENUE.search(f"{remarks} {data.get('publisher', '').casefold()}"):
            return Stage.WORKING_PAPER
    if venue or (kind in ("book", "chapter") and (data.get("publisher") or data.get("isbn"))):
        return Stage.PUBLISHED
    return Stage.WORKING_PAPER if _PREPRINT_URL.search(data.get("url", "")) else Stage.NO_VENUE


def is_retracted(data: Data) -> bool:
    """Whether the record is marked as retracted. A notice of retraction is not itself retracted."""
    if any(kind.casefold().startswith("retracted") for kind in data.get("publication_types", ())):
        return True
    title = data.get("title", "")
    return "retract" in title.casefold() and _RETRACTED_TITLE.search(title) is not None
