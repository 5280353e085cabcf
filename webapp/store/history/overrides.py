"""What a person can say about records. Each takes effect at once, as one action that can be undone."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import select

from webapp.audit.action_types import ActionType
from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.engine.types import SAME_STUDY, Override, OverrideType
from webapp.store import joins
from webapp.store.history import actions, typed_values
from webapp.store.history.actions import Actor
from webapp.store.history.recluster import recluster
from webapp.store.history.splitting import Split, Splitter
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import override, record

_MOST_COMPANIONS = 24


def apply(
    outcome: StoredOutcome,
    actor: Actor,
    type_: ActionType,
    summary: str,
    made: Sequence[Override],
    about: Sequence[int] = (),
    **detail: Any,
) -> int:
    """A take-out is `about` the record that leaves, and then one that stays."""
    held = typed_values.at_stake(outcome, actions.named_by(one for one in made if one.type == OverrideType.DIFFERENT))
    action_id = actions.append(outcome.project, actor, type_, summary, {"records": list(about), **detail})
    _extend(outcome, action_id, made)
    typed_values.follow_papers(outcome, held, *(about if type_ == ActionType.TAKE_OUT else ()))
    return action_id


def _extend(outcome: StoredOutcome, action_id: int, made: Sequence[Override]) -> None:
    actions.attach(outcome.project, action_id, made)
    recluster(outcome, actions.named_by(made))


def named(outcome: StoredOutcome, record_id: int) -> str:
    title = outcome.kind.view.summary(outcome.record(record_id).data).title
    return f"#{record_id} {quoted(title)}"


def quoted(text: str) -> str:
    """The start of a text, as an action's summary gives it."""
    return f"“{text[:60].rstrip()}{'…' * (len(text) > 60)}”"


def decide_pair(outcome: StoredOutcome, actor: Actor, a: int, b: int, same: bool, relation: str = "") -> int:
    if a == b:
        raise InputError("Choose two different records.")
    clusters = outcome.cluster_id(a), outcome.cluster_id(b)
    if not same:
        said = Override(OverrideType.DIFFERENT, a, b, value=relation)
        if clusters[0] != clusters[1]:
            return apply(outcome, actor, ActionType.DIFFERENT, _marked(outcome, said), [said], (a, b))
        splitter = Splitter(outcome, a)
        plan = splitter.plan(splitter.sides(a, b), said)
        if len(splitter.members) > 2:
            return split(outcome, actor, plan, said)
        return apply(outcome, actor, ActionType.DIFFERENT, _marked(outcome, said), plan.made, (a, b))
    made = [Override(OverrideType.SAME, a, b)]
    if clusters[0] != clusters[1]:
        # The person merges two whole clusters. An older "different" between other members would eject those.
        left, right = (set(outcome.member_ids(one)) for one in clusters)
        for row in actions.standing(outcome.project, min(left, right, key=len)):
            pair = {row.a, row.b}
            if row.type == OverrideType.DIFFERENT and pair & left and pair & right and pair != {a, b}:
                made.append(Override(OverrideType.SAME, row.a, row.b))
    verb = "Confirmed the merge of" if clusters[0] == clusters[1] else "Merged"
    summary = f"{verb} {named(outcome, a)} and #{b}"
    if crossed := joins.obstacle(outcome, a, b):
        summary += f", and so also #{crossed.a} and #{crossed.b}, which had been kept apart"
    return apply(outcome, actor, ActionType.SAME, summary, made, (a, b))


def already_said(outcome: StoredOutcome, actor: Actor, answer: Override) -> int | None:
    """The action in which this person gave this very answer, if it is in force and they have no new note for it."""
    for row in outcome.in_force(actions.standing(outcome.project, [answer.a])):
        is_the_answer = {row.a, row.b} == {answer.a, answer.b} and (row.type, row.value) == (answer.type, answer.value)
        is_theirs = row.who == actor.who and actor.note in ("", row.note)
        if is_the_answer and is_theirs and row.action_type in (answer.type, ActionType.SPLIT):
            return row.action_id
    return None


def _marked(outcome: StoredOutcome, said: Override) -> str:
    how = "two reports of one study" if said.value == SAME_STUDY else "different"
    return f"Marked {named(outcome, said.a)} and #{said.b} as {how}"


def split(outcome: StoredOutcome, actor: Actor, plan: Split, said: Override | None = None) -> int:
    """`said` is the answer on a pair that led to it, if one did."""
    first, second = sorted(plan.groups, key=len)[:2]
    if said:
        sizes = " and ".join(f"{len(group):,}" for group in plan.groups)
        summary, about = f"{_marked(outcome, said)}, which left groups of {sizes} records", (said.a, said.b)
    elif len(plan.groups) > 2:
        summary = f"Split the cluster of {named(outcome, second[0])} into {len(plan.groups)}"
        about = first[0], second[0]
    else:
        more = f", with {counted(len(first) - 1, 'other record')}" * (len(first) > 1)
        summary, about = f"Took {named(outcome, first[0])} out of its cluster{more}", (first[0], second[0])
    alone = not said and len(plan.groups) == 2 and len(plan.groups[0]) == 1
    return apply(outcome, actor, ActionType.TAKE_OUT if alone else ActionType.SPLIT, summary, plan.made, about)


def confirm(outcome: StoredOutcome, actor: Actor, cluster_ids: Sequence[int]) -> int:
    """Say that these clusters are right. They then stay together, whatever the rules say later."""
    members = outcome.with_fellows(cluster_ids)
    said = {frozenset((row.a, row.b)) for row in outcome.in_force(actions.standing(outcome.project, members))}
    links = [(row.a, row.b) for row in outcome.decisions_on(members) if row.state == "joined"]
    made = [Override(OverrideType.SAME, *link) for link in links if frozenset(link) not in said]
    made += [Override(OverrideType.CHECKED, member) for member in sorted(members)]
    if len(cluster_ids) > 1:
        return apply(outcome, actor, ActionType.CONFIRM, f"Confirmed {len(cluster_ids):,} merges", made)
    return apply(outcome, actor, ActionType.CONFIRM, f"Confirmed {named(outcome, cluster_ids[0])}", made, cluster_ids)


def _companions(outcome: StoredOutcome, record_id: int) -> list[int]:
    """A choice names other members of its cluster, so that it does not follow its record into another."""
    cluster = outcome.cluster_of(record_id)
    if record_id not in [member.id for member in cluster.counted().members]:
        raise InputError(f"Record {record_id} was not found by a search, so it is never exported. Choose another.")
    if others := [member.id for member in cluster.members if member.id != record_id]:
        return others[:_MOST_COMPANIONS]
    raise InputError(f"Record {record_id} is no longer in a cluster with others, so nothing was changed.")


def keep(outcome: StoredOutcome, actor: Actor, record_id: int) -> int:
    made = [Override(OverrideType.KEEP, record_id, other) for other in _companions(outcome, record_id)]
    summary = f"Chose to keep {named(outcome, record_id)}"
    return apply(outcome, actor, ActionType.KEEP, summary, made, (record_id,))


def pick(outcome: StoredOutcome, actor: Actor, record_id: int, name: str) -> int:
    made = [Override(OverrideType.FIELD, record_id, other, name) for other in _companions(outcome, record_id)]
    field = next((field for field in outcome.kind.view.fields if field.name == name and field.pickable), None)
    if field is None:
        raise InputError(f"The field {name!r} cannot be picked.")
    summary = f"Picked the field {field.label} from {named(outcome, record_id)}"
    return apply(outcome, actor, ActionType.PICK, summary, made, (record_id,))


def type_values(outcome: StoredOutcome, actor: Actor, record_id: int, texts: Mapping[str, str]) -> int | None:
    """One action for them all, or None if they change nothing. An empty text clears its field."""
    kind = outcome.kind
    labels = {field.name: field.label for field in kind.view.fields if field.name in kind.merger.typable}
    if strange := texts.keys() - labels.keys():
        raise InputError(f"The field {min(strange)!r} cannot be typed.")
    cluster = outcome.cluster_of(record_id)
    merged = kind.merger.merge(cluster, outcome.settings)
    values = {name: _checked(outcome, name, labels[name], text) for name, text in texts.items()}
    values = {name: value for name, value in values.items() if value != kind.view.text(merged.data, name)}
    if not values:
        return None
    changes = (
        f"{labels[name]} to {quoted(value)}" if value else f"{labels[name]} to nothing"
        for name, value in values.items()
    )
    summary = f"Set {', '.join(changes)} for {named(outcome, record_id)}"
    made = [Override(OverrideType.TYPED, record_id, field=name, value=value) for name, value in values.items()]
    members = [member.id for member in cluster.members]
    return apply(outcome, actor, ActionType.PICK, summary, made, (record_id,), members=members)


def _checked(outcome: StoredOutcome, name: str, label: str, text: str) -> str:
    try:
        return outcome.kind.merger.check_typed(name, text)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def carry_over(outcome: StoredOutcome) -> None:
    """Make overrides on records that have left the run hold for the records that now bear the same input ids."""
    project = outcome.project
    ids = project.connection.execute(select(record.c.id, record.c.input_id).where(project.owns(record))).all()
    present = outcome.clusters_of([row.id for row in ids])
    bearer = {row.input_id: row.id for row in ids if row.id in present and row.input_id is not None}
    pass_on(outcome, {row.id: bearer[row.input_id] for row in ids if row.input_id in bearer})


def pass_on(outcome: StoredOutcome, successor: Mapping[int, int]) -> None:
    """Repeat each override on its records' successors, within the same action, so that an undo takes back both."""
    project = outcome.project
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
