"""Keeps what models and agents said about a project's pairs."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, func, select

from webapp.audit.action_types import ActionType
from webapp.engine.types import UNDECIDED, Decision
from webapp.judges.answers import Answer, judged
from webapp.store.database import Row, among
from webapp.store.folder import Store
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.tables import action, answer, decision, run


def _answers(project: Project, *where: ColumnElement[bool]) -> list[Answer]:
    query = select(*(answer.c[name] for name in Answer._fields)).where(project.owns(answer), *where)
    return [Answer(*row) for row in project.connection.execute(query.order_by(answer.c.id))]


def add(project: Project, who: str, answers: Sequence[Answer], action_id: int | None = None) -> int:
    """Store some answers under this action, or else under a new one. Return the action's id."""
    if action_id is None:
        summary = f"Took verdicts from {answers[0].model}"
        action_id = actions.append(project, actions.Actor(who), ActionType.VERDICTS, summary, {})
    _insert(project, [{"action_id": action_id, **one._asdict()} for one in answers])
    return action_id


def _insert(project: Project, rows: Sequence[dict[str, Any]]) -> None:
    numbered = enumerate(rows, project.next_id(answer))
    project.connection.execute(
        answer.insert(), [row | {"project_id": project.id, "id": number} for number, row in numbered]
    )


class ProjectAnswers:
    """An `AnswerStore` that commits answers as they arrive. All that it saves is one action, which can be undone."""

    def __init__(self, store: Store, project_id: int, who: str = "") -> None:
        self._store = store
        self._project_id = project_id
        self._who = who or actions.login_name()
        self.action_id: int | None = None

    def load(self) -> list[Answer]:
        with self._store.read(self._project_id) as project:
            standing = [row.id for row in actions.standing_actions(project, ActionType.VERDICTS)]
            return _answers(project, among(answer.c.action_id, standing))

    def save(self, answers: Sequence[Answer]) -> None:
        if not answers:
            return
        with self._store.write(self._project_id) as project:
            action_id = add(project, self._who, answers, self.action_id)
        self.action_id = action_id


def unapplied(project: Project) -> list[Row]:
    """Return the actions whose answers the current run has not applied, each with its `model` and its `verdicts`."""
    current = select(run.c.about["answers"]).where(run.c.id == project.current_run)
    last_applied = project.connection.scalar(current) or 0
    later = select(answer.c.action_id).where(project.owns(answer), answer.c.id > last_applied)
    standing = select(action.c.id).where(project.owns(action), action.c.id.in_(later), action.c.standing)
    model = func.min(answer.c.model).label("model")
    verdicts = func.count().filter(~answer.c.second).label("verdicts")
    query = (
        select(answer.c.action_id, model, verdicts)
        .where(project.owns(answer), answer.c.action_id.in_(standing))
        .group_by(answer.c.action_id)
        # An applied action also gains later answers, when `follow` copies its old ones.
        .having(func.min(answer.c.id) > last_applied)
    )
    return list(project.connection.execute(query))


def as_decisions(outcome: StoredOutcome, action_id: int) -> list[Decision]:
    """Return an action's verdicts, applied or not, as decisions on the records that were in question."""
    project = outcome.project
    in_question = decision.c.state.in_(UNDECIDED) | (decision.c.by == "model") | (decision.c.verdict == "review")
    asked = select(decision.c.a, decision.c.b).where(outcome.owns(decision), in_question)
    records = outcome.stored.some(actions.named_by(project.connection.execute(asked)))
    holder = {record.fingerprint(): record.id for record in records.values()}
    found = []
    for one in _answers(project, answer.c.action_id == action_id, ~answer.c.second):
        if one.a in holder and one.b in holder:
            reason = f"{one.model} said {'same' if one.same else 'different'}. {one.rationale}"
            found.append(Decision(holder[one.a], holder[one.b], judged(one)._replace(reason=reason), "model"))
    return found


def follow(project: Project, became: Mapping[bytes, bytes]) -> None:
    """Make the answers on records hold for what those became when read again. The old ones stay, for an undo."""
    rows = project.connection.execute(select(answer).where(project.owns(answer)).order_by(answer.c.id)).mappings().all()
    copies = []
    for row in rows:
        a, b = sorted(became.get(row[end], row[end]) for end in "ab")
        if (a, b) != (row["a"], row["b"]):
            copies.append({**row, "a": a, "b": b})
    if copies:
        _insert(project, copies)
