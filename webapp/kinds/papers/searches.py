"""What papers add as records that come from literature searches: references, rounds and the report."""

from collections.abc import Iterator, Mapping, Sequence

from webapp.audit.fates import Handed
from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.types import Job, Override, Record, Settings
from webapp.kinds.base import Report, Searches
from webapp.kinds.papers import databases
from webapp.kinds.papers.changes import changes
from webapp.kinds.papers.matching.stages import is_retracted, stage
from webapp.kinds.papers.reading.own_output import ID
from webapp.kinds.papers.references import lending
from webapp.kinds.papers.versions import updates
from webapp.kinds.papers.writing.merged import merged_paper
from webapp.kinds.papers.writing.report import report


class PaperSearches(Searches):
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
        states = {(is_retracted(member.data), stage(member.data)) for member in members}
        return len(states) > 1 or len(set(updates(members).values())) > 1

    def changes(self, outcome: Outcome) -> Iterator[tuple[Cluster, str]]:
        return changes(outcome)

    def report(self, outcome: Outcome) -> Report:
        return report(outcome.run, outcome.counts)
