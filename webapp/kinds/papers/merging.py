"""Chooses a cluster's kept record, and makes the best record that its members allow."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from webapp.audit.outcome import Cluster
from webapp.engine.types import Data, Record, Settings
from webapp.kinds.base import Merged
from webapp.kinds.papers import citations, typed, voting, wordings
from webapp.kinds.papers.fields import BY_NAME, FIELDS, Merge, merged_as
from webapp.kinds.papers.matching.places import EARLY_VIEW
from webapp.kinds.papers.matching.stages import Stage, is_preprint_doi, is_retracted, stage
from webapp.kinds.papers.publication_types import RETRACTED_PUBLICATION
from webapp.kinds.papers.reading.identifiers import doi_link
from webapp.kinds.papers.versions import same_version, updates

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
        filled = sum(map(bool, map(data.get, _COUNTED)))
        cut = sum([voting.is_cut(name, data.get(name, "")) for name in voting.MAY_BE_CUT])
        return (
            stage(data),
            update.get(member.id, (0, "")),
            max(preference.get(source.casefold(), 0) for source in member.sources) if preference else 0,
            filled - cut,
            not title.isupper(),
            len(title) + len(data.get("authors", "")) + len(data.get("abstract", "")),
        )

    merits = {member.id: merit(member) for member in members}
    if len(set(merits.values())) < len(members):
        # A tie is settled by the content, which is slow to hash.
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
    """The members that describe the same version as the kept record. `members` start with that record."""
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
    corrected = {*cluster.picks, *cluster.typed}
    is_settled = cluster.chosen or not corrected.isdisjoint(("journal", "volume", "pages", "doi"))
    if is_settled or len(cluster.members) == 1:
        return []
    members = kept_first(cluster, settings)
    preferred = {source.casefold() for source in source_ranking(settings)}
    final = _final(of_kept_version(cluster, members))
    return citations.rivals(final, merge(cluster, members, settings).data, preferred)


def _final(alike: Sequence[Record]) -> Sequence[Record]:
    """The members without those that are forthcoming, if the paper is published. What they say of its place is
    outdated.
    """
    if stage(alike[0].data) != Stage.PUBLISHED:
        return alike
    return [member for member in alike if stage(member.data) != Stage.FORTHCOMING]


def _merged(cluster: Cluster, members: Sequence[Record], settings: Settings) -> Merged:
    draft = _Draft(members, of_kept_version(cluster, members), cluster.chosen)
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
        draft.put("publication_types", [*draft.data.get("publication_types", ()), RETRACTED_PUBLICATION])
    return Merged(draft.kept, draft.data)


class _Draft:
    """The kept record, while its fields are replaced by better ones."""

    def __init__(self, members: Sequence[Record], alike: Sequence[Record], chosen: int | None) -> None:
        self.members = members
        self.kept = members[0]
        self.chosen = chosen
        """The id of the record that a person chose to keep."""
        self.data = dict(self.kept.data)
        self.alike = alike
        """The members of the kept version."""
        self.alike_ids = {member.id for member in self.alike}
        self.stage = stage(self.kept.data)
        self.disputed: set[str] = set()
        """The fields for which some member has another value. On the others there is nothing to vote on."""
        self.agreeing = citations.agreeing(alike, chosen)
        """The members of the kept version that agree on where it was published."""
        self.final = _final(self.agreeing)
        """Those of them that the paper's publication has not outdated."""

    def put(self, key: str, value: Any) -> None:
        """Sets a value, or removes the key if the value is empty."""
        if value or key in _ALWAYS_THERE:
            self.data[key] = value or ""
        else:
            self.data.pop(key, None)

    def take(self, field: str, donor: Record) -> None:
        """Takes a field from a member, with the keys that follow it."""
        for key in (field, *BY_NAME[field].followers):
            self.put(key, donor.data.get(key))

    def improve(self) -> None:
        """Gives every field the best value that the members have."""
        if self.agreeing[0] is not self.kept:
            for field in _OF_THE_VERSION:
                self.take(field, self.agreeing[0])
        self._vote()
        self._fit_type_to_place()
        present = set().union(*[member.data for member in self.members])
        for field in _UNITED:
            if field in present:
                self._unite(field)
        self._spell_out_authors()
        for field in _FILLED:
            self._fill(field, self.members)
        self._take_accession_number()
        if "journal_abbreviation" in present:
            self._fill_abbreviation()
        self._fill_url()

    def _vote(self) -> None:
        for member in self.members:
            given = filter(member.data.get, _VOTED)
            self.disputed.update([field for field in given if member.data[field] != self.data.get(field)])
        for field in filter(self.disputed.__contains__, _VOTED):
            offers = self._offers(field)
            if offers:
                self._take_best(field, offers)

    def _take_accession_number(self) -> None:
        """Takes the number and its database from one member, since either means nothing without the other."""
        donor = max(self.alike, key=lambda member: ("accession_number" in member.data, "database" in member.data))
        self.take("accession_number", donor)

    def _fill_abbreviation(self) -> None:
        """Fills it in only from a member that names the same journal."""
        journal = voting.letters(self.data.get("journal", ""))
        if journal:
            same = (one for one in self.alike if voting.letters(one.data.get("journal", "")).startswith(journal))
            self._fill("journal_abbreviation", same)

    def _fill_url(self) -> None:
        # A link to another version's DOI would be taken for this version's DOI by whoever reads the export.
        safe = (member for member in self.members if member.id in self.alike_ids or not _links_to_doi(member.data))
        self._fill("url", safe)
        self._follow_doi(self.kept.data["doi"])

    def _take_best(self, field: str, offers: Sequence[Record]) -> None:
        self.take(field, self._best(field, offers))

    def _best(self, field: str, offers: Sequence[Record]) -> Record:
        return voting.best(field, offers, self.alike_ids, self.chosen)

    def _fit_type_to_place(self) -> None:
        """Votes again on a type that does not fit the place. A record without one cannot call the paper a report."""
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
        elif field in _OF_THE_VERSION:
            lenders = self.agreeing
        else:
            lenders = self.members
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
        """Takes a missing value from the first of these members that has it."""
        if key in self.data:
            return
        for member in members:
            if member.data.get(key):
                self.put(key, member.data[key])
                return

    def _unite(self, field: str) -> None:
        """Gives the field every member's items, each once, and not in capitals if a member has it otherwise."""
        is_serial = field in _SERIALS
        united: dict[str, str] = {}
        for member in self._offers(field):
            items = member.data[field].split("; ") if is_serial else member.data[field]
            for item in items:
                # MEDLINE stars a major heading, and an ISBN may be written without its hyphens.
                key = item.replace("-", "") if is_serial else item.casefold().replace("*", "")
                if key not in united or (united[key].isupper() and " " in item and not item.isupper()):
                    united[key] = item
        if united:
            self.put(field, "; ".join(united.values()) if is_serial else list(united.values()))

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
        """Applies what a person picked and typed."""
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
        date = self.data.get("date")
        if date:
            if "year" not in picked and "year" not in texts:
                self.data["year"] = date[:4]
            elif date[:4] != self.data["year"]:
                self.put("date", None)
        if "url" not in picked and "url" not in texts:
            self._follow_doi(doi_before)

    def _follow_doi(self, before: str) -> None:
        """Replaces a link that holds the DOI from `before`, since it would lead to the wrong paper."""
        doi, url = self.data["doi"], unquote(self.data.get("url", "")).lower()
        if before and before != doi and re.search(rf"{re.escape(before)}(?![\w.])", url):
            self.put("url", doi_link(doi))


def _has_place(data: Data) -> bool:
    return bool(data.get("volume") or (data.get("journal") and data.get("pages")))


def _links_to_doi(data: Data) -> bool:
    return _address(data.get("url", "")).startswith("doi.org/")


def _address(url: str) -> str:
    """The link without what differs between two spellings of one address."""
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
            address = _address(other)
            if address not in seen:
                seen.add(address)
                yield other

    linked = (member.data for member in members if "url" in member.data)
    main = list(unseen(data["url"] for data in sorted(linked, key=lambda data: stage(data) != Stage.WORKING_PAPER)))
    rest = unseen(other for member in members for other in member.data.get("other_urls", ()))
    return main[0] if main else "", [*main[1:], *rest]
