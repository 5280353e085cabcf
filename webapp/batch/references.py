"""Files that stand beside the records: replies of services, lists of retractions and the user's own library.

They are kept out of the run's matching, so none can join two records or change a count. What they have to say of a
record becomes its loan.
"""

from collections.abc import Sequence

from webapp.audit.batches import Asked, ImportCheck
from webapp.batch.checking import note_cut
from webapp.engine.clustering import cluster
from webapp.engine.pipeline import find
from webapp.engine.types import IN_LIBRARY, REFERENCE, Job, Override, Record
from webapp.formats.types import Entry, Problem
from webapp.kinds.base import Kind


def lend(
    kind: Kind, records: Sequence[Record], beside: Sequence[Record], job: Job, overrides: Sequence[Override]
) -> None:
    """Give each record its loan."""
    references = [one for one in beside if one.role == "reference"]
    if references:
        kind.searches.lend(records, references, job, overrides)
    library = [one for one in beside if one.role == "library"]
    if library:
        _find_in_library(kind, records, library, job, overrides)


def _find_in_library(
    kind: Kind, records: Sequence[Record], library: Sequence[Record], job: Job, overrides: Sequence[Override]
) -> None:
    """Mark the records that would merge with one of the library's. A mere likeness is sent, so none goes missing."""
    its_job = Job(job.settings, lambda _, done, total: job.progress("Comparing with your library", done, total))
    matches = find(kind.matcher, [*records, *library], its_job)
    cluster_of = cluster(matches.decisions, overrides, matches.veto).cluster_of
    held = {cluster_of(one.id) for one in library}
    for record in records:
        if cluster_of(record.id) in held:
            record.loan = {**(record.loan or {}), IN_LIBRARY: True}


class ReferenceChecker:
    """Makes the import check of a file of references, which says who was asked what, and when."""

    def __init__(self) -> None:
        self._services: dict[str, Asked] = {}
        self._seen: set[tuple[str, str]] = set()

    def see(self, entry: Entry) -> None:
        about = entry.data[REFERENCE]
        service = about["service"]
        question = about.get("asked", "")
        day = about["date"][:10]
        asked = self._services.setdefault(service, Asked(identifiers=0, citations=0, failed=0, first="", last=""))
        if about.get("failed"):
            asked["failed"] += 1
            return
        if day:
            asked["first"] = min(asked["first"] or day, day)
            asked["last"] = max(asked["last"], day)
        if question and (service, question) not in self._seen:
            self._seen.add((service, question))
            asked["citations" if question.startswith("citation:") else "identifiers"] += 1

    def result(self, problems: Sequence[Problem]) -> ImportCheck:
        check = ImportCheck(encoding="utf-8", fields={}, sample=[], warnings=[], services=self._services)
        note_cut(check, problems)
        return check
