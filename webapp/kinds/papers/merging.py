"""Chooses a cluster's kept record, and makes the best record that its members allow."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote

from webapp.audit.outcome import Cluster
from webapp.engine.types import Data, Record, Settings
from webapp.kinds.base import Merged
from webapp.kinds.papers import citations, typed, voting, wordings
from webapp.kinds.papers.fields import BY_NAME, FIELDS, Merge, merged_as
from webapp.kinds.papers.matching.places import EARLY_VIEW
from webapp.kinds.papers.matching.stages import Stage, is_preprint_doi, is_retracted, stage
from webapp.kinds.papers.versions import same_version, updates

RETRACTED = "Retracted Publication"
"""MEDLINE's word for it, which other tools know too."""

_ALWAYS_THERE = ("title", "year", "doi")
_VOTED = merged_as(Merge.WORK, Merge.VERSION)
_UNITED = merged_as(Merge.UNITED, Merge.SERIALS)
_SERIALS = merged_as(Merge.SERIALS)
_FILLED = merged_as(Merge.FIRST)
_OF_THE_VERSION = merged_as(Merge.VERSION, Merge.SERIALS)
_COUNTED = tuple(field.name for field in FIELDS if field.completes)
_IN_A_VENUE = ("article", "conference", "chapter", "magazine", "newspaper")
"""The types that go with a journal, a volume and pages."""
_URL_START = re.compile(r"^https?://(?:www\.|dx\.)?", re.IGNORECASE)


def source_ranking(settings: Settings) -> list[str]:
    """The sources that the user prefers, best first."""
    return list(filter(None, (settings.get("prefer_source"), *settings.get("source_ranking", ()))))


def ranked(members: Sequence[Record], settings: Settings) -> list[Record]:
    """The members, best first. Their order in the input plays no part."""
    update = updates(members)
    preference = {source.casefold(): rank for rank, source in enumerate(reversed(source_ranking(settings)), 1)}

    def merit(member: Record) -> tuple[Any, ...]:
        data = member.data
        title = data["title"]
        return (
            stage(data),
            update.get(member.id, (0, "")),
            max(preference.get(source.casefold(), 0) for source in member.sources) if preference else 0,
            sum(map(bool, map(data.get, _COUNTED)))
            - sum([voting.is_cut(name, data.get(name, "")) for name in voting.MAY_BE_CUT]),
            not title.isupper(),
            len(title) + len(data.get("authors", "")) + len(data.get("abstract", "")),
        )

    merits = {member.id: merit(member) for member in members}
    if len(set(merits.values())) < len(members):
        merits = {member.id: (*merits[member.id], member.fingerprint()) for member in members}
    by_name = sorted(members, key=lambda member: (member.sources, member.file, member.input_id or ""))
    return sorted(by_name, key=lambda member: merits[member.id], reverse=True)


def kept_first(cluster: Cluster, settings: Settings) -> Sequence[Record]:
    """The kept record, then the other members, best first."""
    if len(cluster.members) == 1:
        return cluster.members
    members = cluster.remembered("ranked", lambda: ranked(cluster.members, settings))
    return sorted(members, key=lambda member: member.id != cluster.chosen) if cluster.chosen else members


def of_kept_version(cluster: Cluster, members: Sequence[Record]) -> Sequence[Record]:
    return cluster.remembered("alike", lambda: same_version(members)) if len(members) > 1 else members


def merge(cluster: Cluster, members: Sequence[Record], settings: Settings) -> Merged:
    """The cluster as one record. `members` are its members in the order of `kept_first`."""
    kept = members[0]
    needs_change = cluster.typed or settings.get("no_keywords") or kept.data.get("volume") == EARLY_VIEW
    if len(members) == 1 and not needs_change:
        return Merged(kept, kept.data)
    return cluster.remembered("merged", lambda: _merged(cluster, members, settings))


def rivals(cluster: Cluster, settings: Settings) -> list[Record]:
    """A member for each side, where they plainly conflict on the paper's place and nothing settles it."""
    has_choice = cluster.chosen or not {*cluster.picks, *cluster.typed}.isdisjoint(
        ("journal", "volume", "pages", "doi")
    )
    if has_choice or len(cluster.members) == 1:
        return []
    members = kept_first(cluster, settings)
    preferred = {source.casefold() for source in source_ranking(settings)}
    return citations.rivals(
        _final(of_kept_version(cluster, members)), merge(cluster, members, settings).data, preferred
    )


def _final(alike: Sequence[Record]) -> Sequence[Record]:
    """Once a paper is published, what its forthcoming records say of its place no longer holds."""
    if stage(alike[0].data) != Stage.PUBLISHED:
        return alike
    return [member for member in alike if stage(member.data) != Stage.FORTHCOMING]


def _merged(cluster: Cluster, members: Sequence[Record], settings: Settings) -> Merged:
    kept, draft = members[0], _Draft(members, of_kept_version(cluster, members), cluster.chosen)
    if len(members) > 1:
        draft.improve()
        draft.choose_language(settings.get("prefer_original", False))
    for field in ("volume", "issue"):
        if draft.data.get(field) == EARLY_VIEW:
            draft.put(field, None)
    draft.override(cluster.picks, cluster.typed)
    if settings.get("no_keywords"):
        draft.put("keywords", None)
    if not is_retracted(draft.data) and any(is_retracted(member.data) for member in members):
        draft.put("publication_types", [*draft.data.get("publication_types", ()), RETRACTED])
    return Merged(kept, draft.data)


class _Draft:
    """The kept record, while its fields are replaced by better ones."""

    def __init__(self, members: Sequence[Record], alike: Sequence[Record], chosen: int | None) -> None:
        self.members, self.kept, self.chosen = members, members[0], chosen
        self.data = dict(self.kept.data)
        self.alike = alike
        self.alike_ids = {member.id for member in self.alike}
        self.stage = stage(self.kept.data)
        self.disputed: set[str] = set()
        self.agreeing = citations.agreeing(alike, chosen)
        """The members of the kept version that agree on where it was published."""
        self.final = _final(self.agreeing)

    def put(self, key: str, value: Any) -> None:
        if value or key in _ALWAYS_THERE:
            self.data[key] = value or ""
        else:
            self.data.pop(key, None)

    def take(self, field: str, donor: Record) -> None:
        for key in (field, *BY_NAME[field].followers):
            self.put(key, donor.data.get(key))

    def improve(self) -> None:
        if self.agreeing[0] is not self.kept:
            for field in _OF_THE_VERSION:
                self.take(field, self.agreeing[0])
        records = [member.data for member in self.members]
        present = set().union(*records)
        # Where no member has another value, there is nothing to vote on.
        self.disputed = {
            key for data in records for key, value in data.items() if value and value != self.data.get(key)
        }
        for field in _VOTED:
            if field in self.disputed and (offers := self._offers(field)):
                self._take_best(field, offers)
        self._fit_type_to_place()
        for field in _UNITED:
            if field in present:
                self._unite(field)
        self._spell_out_authors()
        for field in _FILLED:
            self._fill(field, self.members)
        # A number means nothing without its database, so both come from one member.
        self.take(
            "accession_number", max(self.alike, key=lambda m: ("accession_number" in m.data, "database" in m.data))
        )
        if "journal_abbreviation" in present and (journal := voting.letters(self.data.get("journal", ""))):
            same = (
                member for member in self.alike if voting.letters(member.data.get("journal", "")).startswith(journal)
            )
            self._fill("journal_abbreviation", same)
        # A link to another version's DOI would be taken for this version's DOI by whoever reads the export.
        self._fill("url", (m for m in self.members if m.id in self.alike_ids or not _links_to_doi(m.data)))
        self._follow_doi(self.kept.data["doi"])

    def _take_best(self, field: str, offers: Sequence[Record]) -> None:
        self.take(field, self._best(field, offers))

    def _best(self, field: str, offers: Sequence[Record]) -> Record:
        return voting.best(field, offers, self.alike_ids, self.chosen)

    def _fit_type_to_place(self) -> None:
        """A record that knows nothing of the paper's volume and pages cannot call it a report."""
        if self.data.get("type") in (*_IN_A_VENUE, None) or not _has_place(self.data):
            return
        offers = [one for one in self._offers("type") if _has_place(one.data) or one.data["type"] in _IN_A_VENUE]
        if offers:
            self._take_best("type", offers)
        else:
            self.put("type", None)

    def choose_language(self, prefer_original: bool) -> None:
        """Where the members have a text in two languages, the vote is taken again within one of them."""
        for field in self.disputed.intersection(("title", "abstract")):
            english, foreign = wordings.by_language(field, self._offers(field))
            if not (english and foreign):
                continue
            translation, original = self._best(field, english), self._best(field, foreign)
            wanted, other = (original, translation) if prefer_original else (translation, original)
            is_poorer = voting.is_cut(field, wanted.data[field]) and not voting.is_cut(field, other.data[field])
            self.take(field, other if is_poorer or other.id == self.chosen else wanted)
            if field == "title" and self.data["title"] == translation.data["title"]:
                self.put("title", wordings.without_second_title(translation.data["title"], original.data["title"]))
                self.put("original_title", original.data["title"])

    def _offers(self, field: str) -> list[Record]:
        """The members that may supply this field, and have it."""
        if BY_NAME[field].provisional:
            lenders = self.final
        else:
            lenders = self.agreeing if field in _OF_THE_VERSION else list(self.members)
        if field in ("pmid", "pmcid") and self.data["doi"]:
            # A record with the paper's DOI has its PubMed ID too, even if it names the wrong journal.
            lenders = [one for one in self.alike if one.data["doi"] == self.data["doi"]] + list(lenders)
            lenders = list({one.id: one for one in lenders}.values())
        offers = [member for member in lenders if member.data.get(field)]
        if field == "year":
            return offers or [member for member in self.agreeing if member.data["year"]]
        if field == "date":
            return [member for member in offers if member.data["year"] == self.data["year"]]
        if field == "doi" and self.stage >= Stage.FORTHCOMING:
            return [member for member in offers if not is_preprint_doi(member.data["doi"])]
        return offers

    def _fill(self, key: str, members: Iterable[Record]) -> None:
        if key not in self.data and (donor := next((member for member in members if member.data.get(key)), None)):
            self.put(key, donor.data[key])

    def _unite(self, field: str) -> None:
        united: dict[str, str] = {}
        for member in self._offers(field):
            for item in member.data[field].split("; ") if field in _SERIALS else member.data[field]:
                # MEDLINE stars a major heading, and an ISBN may be written without its hyphens.
                key = item.replace("-", "") if field in _SERIALS else item.casefold().replace("*", "")
                if key not in united or (united[key].isupper() and " " in item and not item.isupper()):
                    united[key] = item
        if united:
            self.put(field, "; ".join(united.values()) if field in _SERIALS else list(united.values()))

    def _spell_out_authors(self) -> None:
        people = self.data.get("author_list")
        if not people:
            return
        lists = [member.data.get("author_list", []) for member in self.members]
        fuller = voting.spelled_out(people, lists)
        if fuller == people:
            return
        if fuller in lists:
            self.take("authors", self.members[lists.index(fuller)])
        else:
            self.put("author_list", fuller)
            self.put("authors", "; ".join(fuller))

    def override(self, picks: Mapping[str, int], texts: Mapping[str, str]) -> None:
        """Apply what a person picked and typed."""
        if not (picks or texts):
            return
        doi_before = self.data["doi"]
        by_id = {member.id: member for member in self.members}
        picked = {field: by_id[its_id] for field, its_id in picks.items() if its_id in by_id}
        if "doi" in picked and picked["doi"].data.get("url"):
            picked.setdefault("url", picked["doi"])
        # The date comes last, since the year would bring its own.
        for field in sorted({*picked, *texts}, key=lambda field: field == "date"):
            if field in texts:
                values = dict.fromkeys(BY_NAME[field].followers) | typed.values(field, texts[field])
                for key, value in values.items():
                    self.put(key, value)
            else:
                self.take(field, picked[field])
        if date := self.data.get("date"):
            if "year" not in picked and "year" not in texts:
                self.data["year"] = date[:4]
            elif date[:4] != self.data["year"]:
                self.put("date", None)
        if "url" not in picked and "url" not in texts:
            self._follow_doi(doi_before)

    def _follow_doi(self, before: str) -> None:
        """A link that holds a DOI which has been replaced would lead to the wrong paper."""
        doi, url = self.data["doi"], unquote(self.data.get("url", "")).lower()
        if before and before != doi and re.search(rf"{re.escape(before)}(?![\w.])", url):
            link = doi and "https://doi.org/" + quote(doi, safe="/():;")
            self.put("url", link)


def _has_place(data: Data) -> bool:
    return bool(data.get("volume") or (data.get("journal") and data.get("pages")))


def _links_to_doi(data: Data) -> bool:
    return _address(data.get("url", "")).startswith("doi.org/")


def _address(url: str) -> str:
    return _URL_START.sub("", url).rstrip("/")


def sources(members: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys([source for member in members for source in member.sources]))


def other_urls(members: Sequence[Record], url: str) -> tuple[str, list[str]]:
    """The best member's URL that is not `url` again, and then all the rest.

    A working paper's comes first, since it can usually be read without a subscription.
    """
    if not any("url" in member.data or "other_urls" in member.data for member in members):
        return "", []
    seen = {"", _address(url)}

    def unseen(urls: Iterable[str]) -> Iterator[str]:
        for other in urls:
            if (address := _address(other)) not in seen:
                seen.add(address)
                yield other

    linked = (member.data for member in members if "url" in member.data)
    main = list(unseen(data["url"] for data in sorted(linked, key=lambda data: stage(data) != Stage.WORKING_PAPER)))
    rest = unseen(other for member in members for other in member.data.get("other_urls", ()))
    return main[0] if main else "", [*main[1:], *rest]
