"""Papers as a kind of record: matching, reading, merging and the outputs, put together."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from webapp.audit.fates import Handed
from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.types import Data, Job, Override, Record, Settings
from webapp.formats.types import InputFile, Reading
from webapp.kinds.base import Field, Kind, Merged, Report, Summary
from webapp.kinds.papers import merging, reading, typed
from webapp.kinds.papers.checking import PaperChecks
from webapp.kinds.papers.fields import FIELDS
from webapp.kinds.papers.guide import JUDGE_GUIDE
from webapp.kinds.papers.matching import PaperMatching
from webapp.kinds.papers.preparing import PaperPreparing
from webapp.kinds.papers.reading import registers
from webapp.kinds.papers.reading.own_output import ID
from webapp.kinds.papers.reading.references import slimmed
from webapp.kinds.papers.references import filling, lending
from webapp.kinds.papers.searching import PaperSearches
from webapp.kinds.papers.writing.exports import EXPORTS
from webapp.kinds.papers.writing.log import log_extras
from webapp.kinds.papers.writing.merged import merged_paper
from webapp.kinds.papers.writing.report import misnamed_searches, report
from webapp.kinds.settings import Setting

_SHOWN = tuple(Field(field.name, field.label, field.pickable) for field in FIELDS if field.shown)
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


class Papers(PaperMatching, PaperSearches, PaperChecks, PaperPreparing, Kind[Any]):
    name = "papers"
    label = "Papers"
    noun = "paper"
    accepts = (
        "RIS, PubMed, BibTeX, EndNote, Web of Science, Ovid, trial register, CSV, Excel or JSON files, or a zip of them"
    )
    fields = _SHOWN
    columns = tuple(Field(field.name, field.label) for field in FIELDS if field.mappable)
    settings = (*PaperMatching.settings, _PREFER_SOURCE, _SOURCE_RANKING, _PREFER_ORIGINAL, _NO_KEYWORDS)
    typable = tuple(field.name for field in _SHOWN if field.pickable)
    exports = EXPORTS
    judge_guide = JUDGE_GUIDE
    method = (
        "matches DOIs and then compares titles, authors, years, venues, volumes, issues, pages, abstracts and other "
        "identifiers, by rules and a fitted score"
    )
    bulk = "extra"
    confirms_saving = True

    def read(self, file: InputFile, mapping: Mapping[str, str]) -> Reading:
        return reading.read(file, mapping)

    def worth_storing(self, file: InputFile) -> InputFile:
        return slimmed(file)

    def lend(
        self, records: Sequence[Record], references: Sequence[Record], job: Job, overrides: Sequence[Override]
    ) -> None:
        lending.lend(records, references, job, overrides)

    def summary(self, data: Data) -> Summary:
        issue = f"({data['issue']})" if "issue" in data else ""
        place = (data.get("journal"), data.get("volume", "") + issue, data.get("pages") or data.get("article_number"))
        trials = dict.fromkeys([*data.get("registration_numbers", ()), *registers.cited(data.get("abstract", ""))])
        return Summary(
            title=data["title"] or "Untitled",
            byline=data.get("authors", ""),
            detail=", ".join(filter(None, place)),
            year=int(data["year"]) if data["year"] else None,
            identifiers=" ".join([*filter(None, map(data.get, ("doi", "pmid", "pmcid", "isbn"))), *trials]),
            warning=filling.warning(data),
        )

    def best(self, members: Sequence[Record], settings: Settings) -> Record:
        return merging.ranked(members, settings)[0]

    def keep(self, cluster: Cluster, settings: Settings) -> Record:
        return merging.kept_first(cluster.counted(), settings)[0]

    def merge(self, cluster: Cluster, settings: Settings) -> Merged:
        cluster = cluster.counted()
        members = merging.kept_first(cluster, settings)
        kept, data = merging.merge(cluster, members, settings)
        return Merged(kept, filling.filled(cluster, members, data).data)

    def handed(self, cluster: Cluster, settings: Settings) -> Handed:
        merged = merged_paper(cluster.counted(), settings)
        # The screener judged the paper by its title, which need not be the kept record's.
        members = sorted(merged.members, key=lambda member: member.data["title"] != merged.paper["title"])
        return Handed([member.id for member in members], merged.paper[ID])

    def rivals(self, cluster: Cluster, settings: Settings) -> Sequence[Record]:
        return merging.rivals(cluster.counted(), settings)

    def check_typed(self, field: str, text: str) -> str:
        return typed.checked(field, text)

    def emitted_extras(self, outcome: Outcome) -> dict[str, Any]:
        return {"doi_merge_log": log_extras(outcome)["doi_merges"]}

    def log_extras(self, outcome: Outcome) -> dict[str, Any]:
        return log_extras(outcome)

    def warnings(self, outcome: Outcome) -> list[str]:
        found = list(misnamed_searches(outcome.counts.account))
        if preferred := merging.source_ranking(outcome.run.settings):
            present = {source.casefold() for record, _ in outcome.records() for source in record.sources}
            found += [
                f"No record comes from the preferred source, “{source}”, so that setting had no effect."
                for source in preferred
                if source.casefold() not in present
            ]
        return found

    def report(self, outcome: Outcome) -> Report:
        return report(outcome.run, outcome.counts)

    def example(self) -> Sequence[Traversable]:
        folder = files("webapp.kinds.papers") / "example"
        return [folder / name for name in ("medline.ris", "scopus.csv", "web-search.json", "central.ris")]
