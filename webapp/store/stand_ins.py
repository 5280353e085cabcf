"""Finds the records that stand in for one that has left the run, so that what was said of its paper still holds."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import select

from webapp.common.parts import in_parts
from webapp.engine.types import PAIR_OVERRIDES, OverrideType
from webapp.store import derived, filtering
from webapp.store.filtering import Queryable
from webapp.store.history import actions
from webapp.store.tables import cluster, membership

_KEYS_A_QUERY = 500


def among(outcome: Queryable, candidates: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """Return, for each record that has left, the first of its candidates that is in the run and is the same paper.

    A person's last word on the record and the candidate's cluster decides that. Without one, the matcher does.
    """
    said = [row for row in actions.standing(outcome.project, candidates) if row.type in PAIR_OVERRIDES]
    named = actions.named_by(said).union(*candidates.values())
    cluster_of = outcome.clusters_of(named)
    is_said_same: dict[tuple[int, int | None], bool] = {}
    for row in said:
        for gone, other in (row.a, row.b), (row.b, row.a):
            is_said_same[gone, cluster_of.get(other)] = row.type == OverrideType.SAME
    found = {}
    for gone, its_candidates in candidates.items():
        for candidate in filter(cluster_of.__contains__, its_candidates):
            is_same = is_said_same.get((gone, cluster_of[candidate]))
            if is_same or (is_same is None and _would_merge(outcome, gone, candidate)):
                found[gone] = candidate
                break
    return found


def anywhere(outcome: Queryable, gone: Collection[int]) -> dict[int, int]:
    """Return a stand-in for each of these records whose paper is in the run under its title or its DOI."""
    view = outcome.kind.view
    records = outcome.stored.some(gone)
    keys = {record.id: derived.sort_key(view.summary(record.data).title) for record in records.values()}
    papers = select(cluster.c.title_key, cluster.c.kept).where(outcome.owns(cluster))
    with_key = defaultdict(list)
    for part in in_parts(set(keys.values()), _KEYS_A_QUERY):
        for key, kept in outcome.connection.execute(papers.where(cluster.c.title_key.in_(part))):
            with_key[key].append(kept)
    found = among(outcome, {record: with_key[key] for record, key in keys.items()})
    dois = {record: view.text(records[record].data, "doi") for record in records.keys() - found.keys()}
    return found | among(outcome, {record: _with_doi(outcome, doi) for record, doi in dois.items() if doi})


def _with_doi(outcome: Queryable, doi: str) -> list[int]:
    def work_out() -> list[int]:
        query = select(membership.c.id).where(outcome.owns(membership), filtering.named_by(outcome, doi))
        return sorted(outcome.connection.scalars(query))

    return outcome.remembered_in_run(("with DOI", doi), work_out)


def _would_merge(outcome: Queryable, gone: int, candidate: int) -> bool:
    def work_out() -> bool:
        matcher = outcome.kind.matcher
        a, b = (matcher.prepare(outcome.stored.one(record).matched) for record in (gone, candidate))
        return matcher.compare(a, b, outcome.settings).verdict == "merge"

    return outcome.remembered_in_run(("would merge", gone, candidate), work_out)
