"""What a person can say about records. Each takes effect at once, as one action that can be undone."""

from collections.abc import Sequence

from sqlalchemy import select

from webapp.engine.types import Override
from webapp.errors import InputError
from webapp.store.history import actions
from webapp.store.history.actions import Actor
from webapp.store.history.recluster import recluster
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import override, record


def apply(
    outcome: StoredOutcome, actor: Actor, type_: str, summary: str, made: Sequence[Override], about: Sequence[int] = ()
) -> int:
    action_id = actions.append(outcome.project, actor, type_, summary, {"records": list(about)})
    _extend(outcome, action_id, made)
    return action_id


def _extend(outcome: StoredOutcome, action_id: int, made: Sequence[Override]) -> None:
    actions.attach(outcome.project, action_id, made)
    recluster(outcome, actions.named_by(made))


def _named(outcome: StoredOutcome, record_id: int) -> str:
    title = outcome.kind.summary(outcome.record(record_id).data).title
    return f"#{record_id} “{title[:60].rstrip()}{'…' * (len(title) > 60)}”"


def decide_pair(outcome: StoredOutcome, actor: Actor, a: int, b: int, same: bool) -> int:
    if a == b:
        raise InputError("Choose two different records.")
    clusters = outcome.cluster_id(a), outcome.cluster_id(b)
    if not same:
        summary = f"Marked {_named(outcome, a)} and #{b} as different"
        return apply(outcome, actor, "different", summary, [Override("different", a, b)], (a, b))
    made = [Override("same", a, b)]
    if clusters[0] != clusters[1]:
        # The person merges two whole clusters. An older "different" between other members would eject those.
        left, right = (set(outcome.member_ids(one)) for one in clusters)
        for row in actions.standing(outcome.project, min(left, right, key=len)):
            pair = {row.a, row.b}
            if row.type == "different" and pair & left and pair & right and pair != {a, b}:
                made.append(Override("same", row.a, row.b))
    verb = "Confirmed the merge of" if clusters[0] == clusters[1] else "Merged"
    return apply(outcome, actor, "same", f"{verb} {_named(outcome, a)} and #{b}", made, (a, b))


def _others(outcome: StoredOutcome, record_id: int) -> list[int]:
    if others := [member for member in outcome.member_ids(outcome.cluster_id(record_id)) if member != record_id]:
        return others
    raise InputError(f"Record {record_id} is no longer in a cluster with others, so nothing was changed.")


def take_out(outcome: StoredOutcome, actor: Actor, record_id: int) -> int:
    others = _others(outcome, record_id)
    summary = f"Took {_named(outcome, record_id)} out of its cluster"
    made = [Override("different", record_id, other) for other in others]
    action_id = apply(outcome, actor, "take-out", summary, made, (record_id, others[0]))
    # If the record was what held the others together, they stay together all the same.
    first, *pieces = sorted(
        {its_cluster: member for member, its_cluster in outcome.clusters_of(others).items()}.values()
    )
    _extend(outcome, action_id, [Override("same", first, piece) for piece in pieces])
    return action_id


def keep(outcome: StoredOutcome, actor: Actor, record_id: int) -> int:
    _others(outcome, record_id)
    summary = f"Chose to keep {_named(outcome, record_id)}"
    return apply(outcome, actor, "keep", summary, [Override("keep", record_id)], (record_id,))


def pick(outcome: StoredOutcome, actor: Actor, record_id: int, name: str) -> int:
    _others(outcome, record_id)
    field = next((field for field in outcome.kind.fields if field.name == name and field.pickable), None)
    if field is None:
        raise InputError(f"The field {name!r} cannot be picked.")
    summary = f"Picked the field {field.label} from {_named(outcome, record_id)}"
    return apply(outcome, actor, "pick", summary, [Override("field", record_id, field=name)], (record_id,))


def carry_over(outcome: StoredOutcome) -> None:
    """Make overrides on records that have left the run hold for the records that now bear the same input ids."""
    project = outcome.project
    ids = project.connection.execute(select(record.c.id, record.c.input_id).where(project.owns(record))).all()
    present = outcome.clusters_of([row.id for row in ids])
    bearer = {row.input_id: row.id for row in ids if row.id in present and row.input_id is not None}
    successor = {row.id: bearer[row.input_id] for row in ids if row.input_id in bearer}
    for action_id in project.connection.scalars(
        select(override.c.action_id).where(project.owns(override)).distinct()
    ).all():
        made = actions.overrides_of(project, action_id)
        carried = dict.fromkeys(
            one._replace(a=successor[one.a], b=one.b and successor[one.b])
            for one in made
            if actions.named_by([one]) <= successor.keys()
        )
        _extend(outcome, action_id, [one for one in carried if one not in made and one.a != one.b])
