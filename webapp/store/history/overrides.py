"""What a person can say about records. Each takes effect at once, as one action that can be undone."""

from collections.abc import Iterator, Mapping, Sequence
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
_QUOTED_CHARACTERS = 60


def apply(
    outcome: StoredOutcome,
    actor: Actor,
    action_type: ActionType,
    summary: str,
    made: Sequence[Override],
    about: Sequence[int] = (),
    **detail: Any,
) -> int:
    """Store an action with its overrides, bring the clusters up to date, and return the action's id.

    The history links to the records that the action is `about`. For a take-out, they are the record that leaves and
    then one that stays.
    """
    parted = actions.named_by(one for one in made if one.type == OverrideType.DIFFERENT)
    held = typed_values.held_in_clusters(outcome, parted)
    action_id = actions.append(outcome.project, actor, action_type, summary, {"records": list(about), **detail})
    _extend(outcome, action_id, made)
    if action_type == ActionType.TAKE_OUT:
        typed_values.follow_papers(outcome, held, taken_out=about[0], rest=about[1])
    else:
        typed_values.follow_papers(outcome, held)
    return action_id


def _extend(outcome: StoredOutcome, action_id: int, made: Sequence[Override]) -> None:
    actions.attach(outcome.project, action_id, made)
    recluster(outcome, actions.named_by(made))


def named(outcome: StoredOutcome, record_id: int) -> str:
    """Name a record in an action's summary, by its number and the start of its title."""
    title = outcome.kind.view.summary(outcome.record(record_id).data).title
    return f"#{record_id} {_quoted(title)}"


def _quoted(text: str) -> str:
    ellipsis = "…" if len(text) > _QUOTED_CHARACTERS else ""
    return f"“{text[:_QUOTED_CHARACTERS].rstrip()}{ellipsis}”"


def decide_pair(outcome: StoredOutcome, actor: Actor, a: int, b: int, same: bool, relation: str = "") -> int:
    """Take a person's answer on two records. A `relation` says how two different ones belong together."""
    if a == b:
        raise InputError("Choose two different records.")
    if same:
        return _mark_same(outcome, actor, a, b)
    return _mark_different(outcome, actor, Override(OverrideType.DIFFERENT, a, b, value=relation))


def _mark_same(outcome: StoredOutcome, actor: Actor, a: int, b: int) -> int:
    made = [Override(OverrideType.SAME, a, b)]
    if outcome.cluster_id(a) == outcome.cluster_id(b):
        summary = f"Confirmed the merge of {named(outcome, a)} and #{b}"
    else:
        summary = f"Merged {named(outcome, a)} and #{b}"
        made += _separations_taken_back(outcome, a, b)
    crossed = joins.obstacle(outcome, a, b)
    if crossed:
        summary += f", and so also #{crossed.a} and #{crossed.b}, which had been kept apart"
    return apply(outcome, actor, ActionType.SAME, summary, made, (a, b))


def _separations_taken_back(outcome: StoredOutcome, a: int, b: int) -> Iterator[Override]:
    """Overrule each older "different" between other members of the two clusters, which would eject those members."""
    left = set(outcome.member_ids(outcome.cluster_id(a)))
    right = set(outcome.member_ids(outcome.cluster_id(b)))
    for row in actions.standing(outcome.project, min(left, right, key=len)):
        pair = {row.a, row.b}
        if row.type == OverrideType.DIFFERENT and pair & left and pair & right and pair != {a, b}:
            yield Override(OverrideType.SAME, row.a, row.b)


def _mark_different(outcome: StoredOutcome, actor: Actor, said: Override) -> int:
    made = [said]
    if outcome.cluster_id(said.a) == outcome.cluster_id(said.b):
        splitter = Splitter(outcome, said.a)
        plan = splitter.plan(splitter.sides(said.a, said.b), said)
        if len(splitter.members) > 2:
            return split(outcome, actor, plan, said)
        made = plan.made
    return apply(outcome, actor, ActionType.DIFFERENT, _marked(outcome, said), made, (said.a, said.b))


def already_said(outcome: StoredOutcome, actor: Actor, answer: Override) -> int | None:
    """Return the action in which this person gave this very answer, if it is in force and they have no new note."""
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
    """Carry out a planned split. `said` is the answer on a pair that led to it, if one did."""
    if said:
        sizes = " and ".join(f"{len(group):,}" for group in plan.groups)
        summary = f"{_marked(outcome, said)}, which left groups of {sizes} records"
        return apply(outcome, actor, ActionType.SPLIT, summary, plan.made, (said.a, said.b))

    smallest, second = sorted(plan.groups, key=len)[:2]
    if len(plan.groups) > 2:
        summary = f"Split the cluster of {named(outcome, second[0])} into {len(plan.groups)}"
    else:
        summary = f"Took {named(outcome, smallest[0])} out of its cluster"
        if len(smallest) > 1:
            summary += f", with {counted(len(smallest) - 1, 'other record')}"
    leaves_alone = len(plan.groups) == 2 and len(plan.groups[0]) == 1
    action_type = ActionType.TAKE_OUT if leaves_alone else ActionType.SPLIT
    return apply(outcome, actor, action_type, summary, plan.made, (smallest[0], second[0]))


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
    """Return other members of a record's cluster. A choice names them, so that it does not follow it into another."""
    cluster = outcome.cluster_of(record_id)
    if record_id not in [member.id for member in cluster.counted().members]:
        raise InputError(f"Record {record_id} was not found by a search, so it is never exported. Choose another.")
    others = [member.id for member in cluster.members if member.id != record_id]
    if not others:
        raise InputError(f"Record {record_id} is no longer in a cluster with others, so nothing was changed.")
    return others[:_MOST_COMPANIONS]


def keep(outcome: StoredOutcome, actor: Actor, record_id: int) -> int:
    """Choose the record that its cluster keeps."""
    made = [Override(OverrideType.KEEP, record_id, other) for other in _companions(outcome, record_id)]
    summary = f"Chose to keep {named(outcome, record_id)}"
    return apply(outcome, actor, ActionType.KEEP, summary, made, (record_id,))


def pick(outcome: StoredOutcome, actor: Actor, record_id: int, name: str) -> int:
    """Have the merged record take one field from this record."""
    made = [Override(OverrideType.FIELD, record_id, other, name) for other in _companions(outcome, record_id)]
    field = next((field for field in outcome.kind.view.fields if field.name == name and field.pickable), None)
    if field is None:
        raise InputError(f"The field {name!r} cannot be picked.")
    summary = f"Picked the field {field.label} from {named(outcome, record_id)}"
    return apply(outcome, actor, ActionType.PICK, summary, made, (record_id,))


def type_values(outcome: StoredOutcome, actor: Actor, record_id: int, texts: Mapping[str, str]) -> int | None:
    """Take the values that a person typed for a merged record, as one action. Return None if they change nothing.

    An empty text clears its field. One of the paper's records holds the values: see `typed_values`.
    """
    kind = outcome.kind
    labels = {field.name: field.label for field in kind.view.fields if field.name in kind.merger.typable}
    untypable = texts.keys() - labels.keys()
    if untypable:
        raise InputError(f"The field {min(untypable)!r} cannot be typed.")
    cluster = outcome.cluster_of(record_id)
    merged = kind.merger.merge(cluster, outcome.settings)
    made, changes = [], []
    for name, text in texts.items():
        value = _checked(outcome, name, labels[name], text)
        if value != kind.view.text(merged.data, name):
            made.append(Override(OverrideType.TYPED, record_id, field=name, value=value))
            changes.append(f"{labels[name]} to {_quoted(value) if value else 'nothing'}")
    if not made:
        return None
    summary = f"Set {', '.join(changes)} for {named(outcome, record_id)}"
    members = [member.id for member in cluster.members]
    return apply(outcome, actor, ActionType.PICK, summary, made, (record_id,), members=members)


def _checked(outcome: StoredOutcome, name: str, label: str, text: str) -> str:
    try:
        return outcome.kind.merger.check_typed(name, text)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def carry_over(outcome: StoredOutcome) -> None:
    """Make overrides on records that have left the run hold for the records that now bear the same input ids."""
    pass_on(outcome, _successors(outcome))


def pass_on(outcome: StoredOutcome, successor: Mapping[int, int]) -> None:
    """Repeat each override on its records' successors, within the same action, so that an undo takes back both."""
    project = outcome.project
    with_overrides = select(override.c.action_id).where(project.owns(override)).distinct()
    for action_id in project.connection.scalars(with_overrides).all():
        made = actions.overrides_of(project, action_id)
        carried: dict[Override, None] = {}
        for one in made:
            if actions.named_by([one]) <= successor.keys():
                carried[one._replace(a=successor[one.a], b=successor.get(one.b, 0))] = None
        _extend(outcome, action_id, [one for one in carried if one not in made and one.a != one.b])


def _successors(outcome: StoredOutcome) -> dict[int, int]:
    """Return, for each record that was ever read, the record of the run that has its input id."""
    project = outcome.project
    rows = project.connection.execute(select(record.c.id, record.c.input_id).where(project.owns(record))).all()
    present = outcome.clusters_of([row.id for row in rows])
    bearer = {row.input_id: row.id for row in rows if row.id in present and row.input_id is not None}
    return {row.id: bearer[row.input_id] for row in rows if row.input_id in bearer}
