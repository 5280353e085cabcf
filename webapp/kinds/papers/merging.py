"""Chooses a cluster's kept record, and fills it out from the other members."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from webapp.audit.outcome import Cluster
from webapp.engine.types import Data, Record, Settings, fingerprint
from webapp.kinds.base import Merged
from webapp.kinds.papers.matching import Stage, is_retracted, stage
from webapp.kinds.papers.matching.stages import is_preprint_doi
from webapp.kinds.papers.versions import same_version, updates

RETRACTED = "Retracted Publication"
"""MEDLINE's word for it, which other tools know too."""

_ALWAYS_THERE = ("title", "year", "doi")
_OF_THE_WORK = ("title", "authors", "abstract", "keywords", "language", "original_title", "url")
_OF_THE_VERSION = (
    *("doi", "year", "journal", "volume", "issue", "pages", "article_number", "pmid", "issn", "isbn"),
    *("publisher", "edition", "type", "publication_types"),
)
_FIELDS = _OF_THE_WORK + _OF_THE_VERSION
_PROVISIONAL = ("volume", "issue", "pages", "publication_types")
"""What a forthcoming record says here no longer holds once the paper is out."""
_FOLLOWERS = {"authors": ("author_list",), "year": ("date",), "journal": ("journal_abbreviation",)}
"""Keys that restate a field, and so must come from the same member."""

_MAY_BE_CUT = ("title", "authors", "journal", "abstract")
_ELLIPSES = ("...", "…")
_CUT_ENDS = (*_ELLIPSES, "et al", "et al.", "and others")
_SNIPPET_LENGTH = 400
_URL_START = re.compile(r"^https?://(?:www\.|dx\.)?", re.IGNORECASE)


def is_cut(field: str, value: Any) -> bool:
    """Whether this is a search engine's snippet or a shortened text, rather than the whole of it."""
    if field not in _MAY_BE_CUT:
        return False
    if value.startswith(_ELLIPSES) or value.endswith(_CUT_ENDS if field == "authors" else _ELLIPSES):
        return True
    return field == "abstract" and len(value) < _SNIPPET_LENGTH and (" ... " in value or " … " in value)


def ranked(members: Sequence[Record], settings: Settings) -> list[Record]:
    """The members, best first. Their order in the input plays no part."""
    update = updates(members)
    preferred = settings.get("prefer_source", "").casefold()

    def merit(member: Record) -> tuple[Any, ...]:
        data = member.data
        title = data["title"]
        return (
            stage(data),
            update.get(member.id, (0, "")),
            bool(preferred) and any(source.casefold() == preferred for source in member.sources),
            sum(not is_cut(field, value) for field in _FIELDS if (value := data.get(field))),
            not title.isupper(),
            len(title) + len(data.get("authors", "")) + len(data.get("abstract", "")),
            fingerprint(data),
        )

    by_name = sorted(members, key=lambda member: (member.sources, member.file, member.input_id or ""))
    return sorted(by_name, key=merit, reverse=True)


def kept_first(cluster: Cluster, settings: Settings) -> Sequence[Record]:
    """The kept record, then the other members, best first."""
    if len(cluster.members) == 1:
        return cluster.members
    return sorted(ranked(cluster.members, settings), key=lambda member: member.id != cluster.chosen)


def merge(members: Sequence[Record], picks: Mapping[str, int]) -> Merged:
    """One record from `members`, which are in the order of `kept_first`."""
    kept = members[0]
    if len(members) == 1:
        return Merged(kept, kept.data, {})
    data = dict(kept.data)
    origins: dict[str, int] = {}
    picked = {field: member for member in members for field, its_id in picks.items() if its_id == member.id}
    for field, donor in (dict(_donors(members)) | picked).items():
        if donor is kept:
            continue
        origins[field] = donor.id
        for key in (field, *_FOLLOWERS.get(field, ())):
            if value := donor.data.get(key):
                data[key], origins[key] = value, donor.id
            elif key in _ALWAYS_THERE:
                data[key] = ""
            else:
                data.pop(key, None)
    if not is_retracted(data) and (marked := next((m for m in members if is_retracted(m.data)), None)):
        data["publication_types"] = [*data.get("publication_types", ()), RETRACTED]
        origins["publication_types"] = marked.id
    return Merged(kept, data, origins)


def _donors(members: Sequence[Record]) -> Iterator[tuple[str, Record]]:
    """Each field that another member supplies better than the kept record does, with that member."""
    kept = members[0]
    alike = same_version(members)
    alike_ids = {member.id for member in alike}
    published = stage(kept.data) >= Stage.FORTHCOMING
    longest_title = max((member.data["title"] for member in members), key=len)

    def cut(field: str, value: Any) -> bool:
        return is_cut(field, value) or (field == "title" and _stops_mid_word(value, longest_title))

    for field in _FIELDS:
        own = kept.data.get(field)
        posing = field == "doi" and published and is_preprint_doi(kept.data["doi"])
        if own and not posing and not cut(field, own):
            continue
        offers = [member for member in (alike if field in _OF_THE_VERSION else members) if member.data.get(field)]
        if field == "doi" and published:
            offers = [member for member in offers if not is_preprint_doi(member.data["doi"])]
        elif field == "url":
            # A link to another version's DOI would be taken for this version's DOI by whoever reads the export.
            offers = [member for member in offers if not _links_to_doi(member.data) or member.id in alike_ids]
        elif field in _PROVISIONAL and offers and stage(kept.data) == Stage.PUBLISHED:
            offers = [member for member in offers if stage(member.data) != Stage.FORTHCOMING]
        whole = (member for member in offers if not cut(field, member.data[field]))
        if donor := next(whole, offers[0] if offers and not own else None):
            yield field, donor


def _stops_mid_word(title: str, longer: str) -> bool:
    """Some exports cut a title at a fixed length, and leave no mark."""
    rest = longer[len(title) :]
    return title[-1].isalpha() and rest[:1].islower() and " " in rest and longer.lower().startswith(title.lower())


def _links_to_doi(data: Data) -> bool:
    return _address(data["url"]).startswith("doi.org/")


def _address(url: str) -> str:
    return _URL_START.sub("", url).rstrip("/")


def sources(members: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(source for member in members for source in member.sources))


def alt_url(members: Sequence[Record], url: str) -> str:
    """The best member's URL that is not `url` again. A working paper's comes first, since it is free to read."""
    taken = _address(url)
    free_first = sorted(members, key=lambda member: stage(member.data) != Stage.WORKING_PAPER)
    urls: Iterator[str] = (member.data.get("url", "") for member in free_first)
    return next((other for other in urls if other and _address(other) != taken), "")
