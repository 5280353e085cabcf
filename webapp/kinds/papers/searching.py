"""What papers add as records that come from literature searches: the check of a file, and what an update changed."""

from collections.abc import Iterator, Sequence

from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.types import Record
from webapp.kinds.base import Inspector
from webapp.kinds.papers.inspection import KEY_FIELDS, PaperInspector
from webapp.kinds.papers.matching import Stage, is_retracted, stage
from webapp.kinds.papers.matching.paper import prepare
from webapp.kinds.papers.versions import updates

_NOTICES = {"retraction": "Retracted", "erratum": "Corrected"}


class PaperSearches:
    key_fields: Sequence[str] = KEY_FIELDS
    searched = True

    def inspector(self) -> Inspector:
        return PaperInspector()

    def changes(self, outcome: Outcome) -> Iterator[tuple[Cluster, str]]:
        return changes(outcome)


def changes(outcome: Outcome) -> Iterator[tuple[Cluster, str]]:
    """Each paper that was screened before, with what the present round says has become of it."""
    noticed = dict(_noticed(outcome))
    known = outcome.run.known_batches
    for whole in outcome.clusters():
        cluster = whole.without(known)
        if cluster and cluster.screened:
            before = [member for member in cluster.members if member.screened]
            now = [member for member in cluster.members if not member.screened]
            found = dict.fromkeys([*_changed(before, now), *filter(None, (noticed.get(one.id) for one in before))])
            yield from ((cluster, change) for change in found)


def _changed(before: Sequence[Record], now: Sequence[Record]) -> Iterator[str]:
    if not now:
        return
    if any(is_retracted(one.data) for one in now) and not any(is_retracted(one.data) for one in before):
        yield "Retracted"
    was = max(stage(one.data) for one in before)
    if was in (Stage.WORKING_PAPER, Stage.FORTHCOMING) and max(stage(one.data) for one in now) == Stage.PUBLISHED:
        yield "Published"
    update = updates([*before, *now])
    old, new = ([update[one.id] for one in side if one.id in update] for side in (before, now))
    if old and new and max(new) > max(old):
        yield "Updated"


def _noticed(outcome: Outcome) -> Iterator[tuple[int, str]]:
    """The screened records to which the present round brings an erratum or a retraction notice that is new."""
    for decision in outcome.decisions():
        if (change := _NOTICES.get(decision.judgement.relation)) and decision.verdict == "separate":
            clusters = [outcome.cluster_of(end) for end in (decision.a, decision.b)]
            old, new = sorted(clusters, key=lambda cluster: not cluster.screened)
            if old.screened and not new.screened and _is_notice(new) and new.without(outcome.run.known_batches):
                yield next(member.id for member in old.members if member.screened), change


def _is_notice(cluster: Cluster) -> bool:
    return any(prepare(member.data).notice for member in cluster.members)
