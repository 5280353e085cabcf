"""How far along a record's publication is, and whether it was retracted."""

import re
from enum import IntEnum
from functools import lru_cache

from webapp.engine.types import Data


class Stage(IntEnum):
    NO_VENUE = 0
    WORKING_PAPER = 1
    FORTHCOMING = 2
    PUBLISHED = 3


_WORKING_VENUE = re.compile(
    r"\b(?:ssrn|social science research network|nber|national bureau of economic research|repec|mpra"
    r"|\w*[ar]r?xiv|pre-?prints?|e-?prints?|research square|authorea|^corr$|^corr abs|computing research repository"
    r"|(?:working|discussion|staff) papers?|research papers? (?:no\b|series)|staff reports?|mimeo|unpublished"
    r"|under review|submitted)\b"
)
FORTHCOMING_WORDS = re.compile(r"\b(?:forthcoming|accepted|in[ -]press|to appear|ahead[ -]of[ -]print)\b")
# Cold Spring Harbor's journals share 10.1101 with bioRxiv and medRxiv, but their suffixes start with a letter.
_PREPRINT_DOI = re.compile(
    r"10\.(?:2139|48550|3386|21203|20944|26434|31219|31222|31223|31234|31235|35542|36227|22541|64898)/"
    r"|10\.1101/\d|10\.2196/preprints|10\.7287/peerj\.preprints|10\.1590/scielopreprints"
)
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


@lru_cache(maxsize=1 << 14)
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
