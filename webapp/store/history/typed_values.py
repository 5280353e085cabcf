"""Keeps a typed value with its paper when the record that holds it leaves."""

from collections.abc import Collection
from typing import NamedTuple

from webapp.audit.action_types import ActionType
from webapp.engine.types import Override, OverrideType
from webapp.store.history import actions
from webapp.store.history.actions import StandingOverride
from webapp.store.history.recluster import recluster
from webapp.store.outcome import StoredOutcome


class Held(NamedTuple):
    """A typed value, and the record that its paper keeps."""

    value: StandingOverride
    kept: int


def held_in_clusters(outcome: StoredOutcome, records: Collection[int]) -> list[Held]:
    """Return the typed values in the clusters of these records. Call it before the records are parted."""
    values = actions.typed(actions.standing(outcome.project, outcome.with_fellows(records), (ActionType.PICK,)))
    kept = {}
    for holder in _holders(values):
        kept[holder] = outcome.kind.merger.keep(outcome.cluster_of(holder), outcome.settings).id
    return [Held(value, kept[value.a]) for value in values]


def follow_papers(outcome: StoredOutcome, held: list[Held], taken_out: int = 0, rest: int = 0) -> None:
    """Move each value to the part of a split cluster that goes on as its paper.

    That is the part with the kept record. If that very record was `taken_out`, it is the part with the record `rest`.
    """
    for value, kept in held:
        paper = outcome.cluster_id(rest if kept == taken_out else kept)
        if paper != outcome.cluster_id(value.a):
            _hand_on(outcome, value, outcome.member_ids(paper))


def outlast_withdrawals(outcome: StoredOutcome) -> None:
    """Pass each value whose record has left the run to another record of its paper."""
    values = actions.typed(actions.standing(outcome.project, action_types=(ActionType.PICK,)))
    present = outcome.clusters_of(_holders(values))
    for value in values:
        if value.a not in present:
            _hand_on(outcome, value, outcome.clusters_of(_typed_for(outcome, value)))


def _holders(values: list[StandingOverride]) -> set[int]:
    return {value.a for value in values}


def _typed_for(outcome: StoredOutcome, value: StandingOverride) -> list[int]:
    """Return the records that the paper had when the value was typed. It never passes to one that joined later."""
    members: list[int] = actions.get(outcome.project, value.action_id).detail.get("members", [])
    return members


def _hand_on(outcome: StoredOutcome, value: StandingOverride, candidates: Collection[int]) -> None:
    """Move a value to one of these records. The action that typed it gets the overrides, so that undo still works."""
    heir = next((member for member in _typed_for(outcome, value) if member in candidates), None)
    if heir:
        made = [
            Override(OverrideType.HANDED_ON, value.a, field=value.field),
            Override(OverrideType.TYPED, heir, field=value.field, value=value.value),
        ]
        actions.attach(outcome.project, value.action_id, made)
        recluster(outcome, [value.a, heir])
