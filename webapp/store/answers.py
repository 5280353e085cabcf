"""Keeps what models and agents said about a project's pairs."""

from collections.abc import Sequence

from sqlalchemy import select

from webapp.judges.answers import Answer
from webapp.store.folder import Store
from webapp.store.projects import Project
from webapp.store.tables import answer


def load(project: Project) -> list[Answer]:
    query = select(*(answer.c[name] for name in Answer._fields)).where(project.owns(answer)).order_by(answer.c.id)
    return [Answer(*row) for row in project.connection.execute(query)]


def save(project: Project, answers: Sequence[Answer]) -> None:
    rows = [
        {"project_id": project.id, "id": n, **one._asdict()} for n, one in enumerate(answers, project.next_id(answer))
    ]
    if rows:
        project.connection.execute(answer.insert(), rows)


class ProjectAnswers:
    """An `AnswerStore` that commits each answer as it arrives."""

    def __init__(self, store: Store, project_id: int) -> None:
        self._store, self._project_id = store, project_id

    def load(self) -> list[Answer]:
        with self._store.read(self._project_id) as project:
            return load(project)

    def save(self, answers: Sequence[Answer]) -> None:
        with self._store.write(self._project_id) as project:
            save(project, answers)
