"""Papers as a kind of record: matching, reading, merging and the outputs, put together."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

from webapp.audit.facets import GAPS, Card, Profile
from webapp.audit.fates import Handed
from webapp.audit.outcome import Cluster, Outcome
from webapp.audit.studies import Studies
from webapp.common.errors import InputError
from webapp.engine.types import Data, Job, Override, Record, Settings
from webapp.formats.types import InputFile, Reading
from webapp.kinds.base import (
    Categorised,
    Field,
    Inspector,
    Kind,
    Merged,
    Merger,
    Reader,
    Report,
    Screening,
    Searches,
    Writer,
)
from webapp.kinds.papers import categories, databases, languages, merging, reading, studies, typed, voting
from webapp.kinds.papers.changes import changes
from webapp.kinds.papers.fields import FIELDS
from webapp.kinds.papers.inspection import KEY_FIELDS, PaperInspector
from webapp.kinds.papers.matching.matcher import SETTINGS, PaperMatcher
from webapp.kinds.papers.matching.stages import is_retracted, stage
from webapp.kinds.papers.reading.own_output import ID
from webapp.kinds.papers.reading.references import slimmed
from webapp.kinds.papers.references import filling, lending
from webapp.kinds.papers.references.types import replies
from webapp.kinds.papers.versions import updates
from webapp.kinds.papers.view import PaperView
from webapp.kinds.papers.writing.exports import EXPORTS
from webapp.kinds.papers.writing.log import log_extras
from webapp.kinds.papers.writing.merged import merged_paper
from webapp.kinds.papers.writing.report import misnamed_searches, report
from webapp.kinds.settings import Setting

_PREFER_SOURCE = Setting(
    "prefer_source",
    "Preferred source",
    "Keep this source's record when duplicates are the same version of a paper.",
    default="",
    names_source=True,
    matches=False,
)
_SOURCE_RANKING = Setting(
    "source_ranking",
    "Ranking of sources",
    "The sources to prefer, best first, after the preferred one. It settles a field on which sources are evenly split.",
    default=[],
    flag="--rank-sources",
    names_source=True,
    matches=False,
)
_PREFER_ORIGINAL = Setting(
    "prefer_original",
    "Prefer the original language",
    "Where duplicates have a title or an abstract both in English and in another language, keep the other language.",
    default=False,
    matches=False,
)
_NO_KEYWORDS = Setting(
    "no_keywords",
    "Leave keywords out",
    "Export papers without keywords and subject headings, which Zotero would turn into tags.",
    default=False,
    matches=False,
    leaves_out="keywords",
)


class PaperReader(Reader):
    accepts = (
        "RIS, PubMed, BibTeX, EndNote, Web of Science, Ovid, trial register, CSV, Excel or JSON files, or a zip of them"
    )
    columns = tuple(Field(field.name, field.label) for field in FIELDS if field.mappable)
    key_fields = KEY_FIELDS
    bulk = "extra"

    def read(self, file: InputFile, mapping: Mapping[str, str]) -> Reading:
        return reading.read(file, mapping)

    def inspector(self) -> Inspector:
        return PaperInspector()

    def worth_storing(self, file: InputFile) -> InputFile:
        return slimmed(file)


class PaperMerger(Merger):
    typable = tuple(field.name for field in FIELDS if field.shown and field.pickable)

    def best(self, members: Sequence[Record], settings: Settings) -> Record:
        return merging.ranked(members, settings)[0]

    def keep(self, cluster: Cluster, settings: Settings) -> Record:
        return merging.kept_first(cluster.counted(), settings)[0]

    def merge(self, cluster: Cluster, settings: Settings) -> Merged:
        cluster = cluster.counted()
        members = merging.kept_first(cluster, settings)
        kept, data = merging.merge(cluster, members, settings)
        return Merged(kept, filling.filled(cluster, members, data).data)

    def rivals(self, cluster: Cluster, settings: Settings) -> Sequence[Record]:
        return merging.rivals(cluster.counted(), settings)

    def check_typed(self, field: str, text: str) -> str:
        return typed.checked(field, text)


class PaperWriter(Writer):
    exports = EXPORTS
    confirms_saving = True

    def emitted_extras(self, outcome: Outcome) -> dict[str, Any]:
        return {"doi_merge_log": log_extras(outcome)["doi_merges"]}

    def log_extras(self, outcome: Outcome) -> dict[str, Any]:
        return log_extras(outcome)

    def warnings(self, outcome: Outcome) -> list[str]:
        found = list(misnamed_searches(outcome.counts.account))
        preferred = merging.source_ranking(outcome.run.settings)
        if preferred:
            present = {source.casefold() for record, _ in outcome.records() for source in record.sources}
            found += [
                f"No record comes from the preferred source, “{source}”, so that setting had no effect."
                for source in preferred
                if source.casefold() not in present
            ]
        return found


class PaperSearches(Searches):
    """What papers add as records that come from literature searches: references, rounds and the report."""

    def misnamed(self, name: str, platform: str, found: Mapping[str, int], /) -> str:
        return databases.misnamed(name, platform, found)

    def lend(
        self, records: Sequence[Record], references: Sequence[Record], job: Job, overrides: Sequence[Override]
    ) -> None:
        lending.lend(records, references, job, overrides)

    def handed(self, cluster: Cluster, settings: Settings) -> Handed:
        merged = merged_paper(cluster.counted(), settings)
        # The screener judged the paper by its title, which need not be the kept record's.
        members = sorted(merged.members, key=lambda member: member.data["title"] != merged.paper["title"])
        return Handed([member.id for member in members], merged.paper[ID])

    def is_mixed(self, members: Sequence[Record]) -> bool:
        if any(reply.get("notices") for reply in replies(members)):
            return True
        if len(members) < 2:
            return False
        states = {(is_retracted(member.data), stage(member.data)) for member in members}
        return len(states) > 1 or len(set(updates(members).values())) > 1

    def of_other_versions(self, cluster: Cluster, settings: Settings) -> Sequence[Record]:
        cluster = cluster.counted()
        alike = {member.id for member in merging.of_kept_version(cluster, merging.kept_first(cluster, settings))}
        return [member for member in cluster.members if member.id not in alike]

    def changes(self, outcome: Outcome) -> Iterator[tuple[Cluster, str]]:
        return changes(outcome)

    def report(self, outcome: Outcome) -> Report:
        return report(outcome.run, outcome.counts)


class PaperScreening(Screening):
    """What papers add so that they can be prepared for screening: categories, facets and studies."""

    categories: Mapping[str, str] = categories.CATEGORIES
    example_rule = "category=comment&reason=Editorial or letter"

    def categorised(self, cluster: Cluster, merged: Data, settings: Settings) -> Categorised:
        return categories.categorised(cluster, merged, settings)

    def card(self, cluster: Cluster, merged: Data, settings: Settings) -> Card:
        cluster = cluster.counted()
        category = categories.categorised(cluster, merged, settings).category
        profile = Profile(
            category,
            languages.name(merged.get("language", "")),
            int(merged["year"]) if merged["year"] else None,
            tuple(sorted(merging.sources(cluster.members))),
            is_retracted(merged),
            tuple(gap for gap in GAPS if not merged.get(gap)),
        )
        author = voting.first_family_name(merged)
        return Card(profile, author, studies.own_trials(category, cluster.members, merged))

    def language_name(self, written: str) -> str:
        name = languages.name(written)
        if name:
            return name
        raise InputError(f"“{written[:40]}” is no language that Twinsift knows. Give its English name or its ISO code.")

    def find_studies(self, outcome: Outcome) -> Studies:
        return studies.find(outcome)


_EXAMPLE_FILES = ("medline.ris", "scopus.csv", "web-search.json", "central.ris")

KIND = Kind(
    name="papers",
    label="Papers",
    noun="paper",
    settings=(*SETTINGS, _PREFER_SOURCE, _SOURCE_RANKING, _PREFER_ORIGINAL, _NO_KEYWORDS),
    example=[files(__package__) / "example" / name for name in _EXAMPLE_FILES],
    reader=PaperReader(),
    matcher=PaperMatcher(),
    view=PaperView(),
    merger=PaperMerger(),
    writer=PaperWriter(),
    searches=PaperSearches(),
    screening=PaperScreening(),
)
