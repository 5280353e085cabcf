"""What a person can say about records. Each takes effect at once, as one action that can be undone."""

from collections.abc import Sequence

from sqlalchemy import select

from webapp.errors import InputError
from webapp.store import actions
from webapp.store.actions import Actor, Order
from webapp.store.recluster import recluster
from webapp.store.results import Results
from webapp.store.tables import override, record


def apply(
    results: Results, actor: Actor, type_: str, summary: str, orders: Sequence[Order], about: Sequence[int] = ()
) -> int:
    action_id = actions.append(results.project, actor, type_, summary, {"records": list(about)})
    _extend(results, action_id, orders)
    return action_id


def _extend(results: Results, action_id: int, orders: Sequence[Order]) -> None:
    actions.attach(results.project, action_id, orders)
    recluster(results, actions.named_by(orders))


def _named(results: Results, record_id: int) -> str:
    title = results.kind.summary(results.record(record_id).data).title
    return f"#{record_id} “{title[:60].rstrip()}{'…' * (len(title) > 60)}”"


def judge_pair(results: Results, actor: Actor, a: int, b: int, same: bool) -> int:
    if a == b:
        raise InputError("Choose two different records.")
    clusters = results.cluster_id(a), results.cluster_id(b)
    if not same:
        summary = f"Marked {_named(results, a)} and #{b} as different"
        return apply(results, actor, "different", summary, [Order("different", a, b)], (a, b))
    orders = [Order("same", a, b)]
    if clusters[0] != clusters[1]:
        # The person merges two whole clusters. An older "different" between other members would eject those.
        left, right = (set(results.member_ids(one)) for one in clusters)
        for row in actions.standing(results.project, min(left, right, key=len)):
            pair = {row.a, row.b}
            if row.type == "different" and pair & left and pair & right and pair != {a, b}:
                orders.append(Order("same", row.a, row.b))
    verb = "Confirmed the merge of" if clusters[0] == clusters[1] else "Merged"
    return apply(results, actor, "same", f"{verb} {_named(results, a)} and #{b}", orders, (a, b))


def _others(results: Results, record_id: int) -> list[int]:
    if others := [member for member in results.member_ids(results.cluster_id(record_id)) if member != record_id]:
        return others
    raise InputError(f"Record {record_id} is no longer in a cluster with others, so nothing was changed.")


def take_out(results: Results, actor: Actor, record_id: int) -> int:
    others = _others(results, record_id)
    summary = f"Took {_named(results, record_id)} out of its cluster"
    orders = [Order("different", record_id, other) for other in others]
    action_id = apply(results, actor, "take-out", summary, orders, (record_id, others[0]))
    # If the record was what held the others together, they stay together all the same.
    first, *pieces = sorted(
        {its_cluster: member for member, its_cluster in results.clusters_of(others).items()}.values()
    )
    _extend(results, action_id, [Order("same", first, piece) for piece in pieces])
    return action_id


def keep(results: Results, actor: Actor, record_id: int) -> int:
    _others(results, record_id)
    summary = f"Chose to keep {_named(results, record_id)}"
    return apply(results, actor, "keep", summary, [Order("keep", record_id)], (record_id,))


def pick(results: Results, actor: Actor, record_id: int, name: str) -> int:
    _others(results, record_id)
    field = next((field for field in results.kind.fields if field.name == name and field.pickable), None)
    if field is None:
        raise InputError(f"The field {name!r} cannot be picked.")
    summary = f"Picked the field {field.label} from {_named(results, record_id)}"
    return apply(results, actor, "pick", summary, [Order("field", record_id, field=name)], (record_id,))


def carry_over(results: Results) -> None:
    """Make overrides on records that have left the run hold for the records that now bear the same input ids."""
    project = results.project
    ids = project.connection.execute(select(record.c.id, record.c.input_id).where(project.owns(record))).all()
    present = results.clusters_of([row.id for row in ids])
    bearer = {row.input_id: row.id for row in ids if row.id in present and row.input_id is not None}
    successor = {row.id: bearer[row.input_id] for row in ids if row.input_id in bearer}
    for action_id in project.connection.scalars(
        select(override.c.action_id).where(project.owns(override)).distinct()
    ).all():
        orders = actions.orders_of(project, action_id)
        carried = dict.fromkeys(
            order._replace(a=successor[order.a], b=order.b and successor[order.b])
            for order in orders
            if actions.named_by([order]) <= successor.keys()
        )
        _extend(results, action_id, [order for order in carried if order not in orders and order.a != order.b])
