"""What an update says has become of the papers that were screened before."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from webapp.audit.fates import NEW, Fate
from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.types import Record
from webapp.kinds.papers.matching.paper import prepare
from webapp.kinds.papers.matching.stages import Stage, is_retracted, stage
from webapp.kinds.papers.versions import updates
from webapp.kinds.papers.writing.merged import merged_paper

_NOTICES = {"retraction": "Retracted", "erratum": "Corrected"}


def changes(outcome: Outcome) -> Iterator[tuple[Cluster, str]]:
    """Each paper that was screened before, with what the present round says has become of it."""
    run = outcome.run
    if not run.is_update:
        return
    earlier = {batch.id for batch in run.batches if run.is_earlier(batch)}
    clusters: dict[int, Cluster] = {}
    found: dict[int, list[str]] = defaultdict(list)
    for cluster in outcome.mixed_clusters():
        members = cluster.counted().members
        before = [member for member in members if member.batch in earlier]
        now = [member for member in members if member.batch not in earlier]
        if before and cluster.fate(outcome) is Fate.SCREENED:
            clusters[cluster.id] = cluster
            found[cluster.id] += _changed(before, now)
            if _is_retracted_by_a_notice(cluster, outcome):
                found[cluster.id].append("Retracted")
    for cluster, change in _noticed(outcome):
        clusters[cluster.id] = cluster
        found[cluster.id].append(change)
    for cluster_id in sorted(clusters):
        for change in dict.fromkeys(found[cluster_id]):
            yield clusters[cluster_id].counted(), change


def _changed(before: Sequence[Record], now: Sequence[Record]) -> Iterator[str]:
    """What a paper's new records say that its earlier ones did not."""
    if not now:
        return
    if any(is_retracted(one.data) for one in now) and not any(is_retracted(one.data) for one in before):
        yield "Retracted"
    was = max(stage(one.data) for one in before)
    if was in (Stage.WORKING_PAPER, Stage.FORTHCOMING) and max(stage(one.data) for one in now) == Stage.PUBLISHED:
        yield "Published"
    update = updates([*before, *now])
    old = [update[one.id] for one in before if one.id in update]
    new = [update[one.id] for one in now if one.id in update]
    if old and new and max(new) > max(old):
        yield "Updated"


def _is_retracted_by_a_notice(cluster: Cluster, outcome: Outcome) -> bool:
    """Whether only a look-up or a list of retractions says so. The screener may not have seen that."""
    if any(is_retracted(member.data) for member in cluster.members):
        return False
    return is_retracted(merged_paper(cluster.counted(), outcome.run.settings).paper)


def _noticed(outcome: Outcome) -> Iterator[tuple[Cluster, str]]:
    """The screened papers to which the present round brings an erratum or a retraction notice that is new."""
    relations = list(outcome.relations(_NOTICES))
    related = {end for relation in relations for end in (relation.a, relation.b)}
    clusters = {one.id: one for one in outcome.load(sorted(related))}
    for a, b, name in relations:
        old, new = sorted((clusters[a], clusters[b]), key=lambda cluster: cluster.fate(outcome) in NEW)
        # A rule that sets notices aside must not hide what they say.
        if old.fate(outcome) is Fate.SCREENED and new.fate(outcome) in NEW and _is_notice(new):
            yield old, _NOTICES[name]


def _is_notice(cluster: Cluster) -> bool:
    return any(prepare(member.data).notice for member in cluster.members)
