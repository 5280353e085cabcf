"""A project's manifest: what became of each file that it was offered."""

from collections.abc import Container, Iterable

from sqlalchemy import select

from webapp.audit.manifest import Line
from webapp.store.database import Row
from webapp.store.projects import Project
from webapp.store.tables import batch, passed_over

_LEFT_OUT = {
    "refused": "",
    "unmapped": "its columns have not been mapped",
    "waiting": "it has not been read yet",
    "ready": "no run has finished since it was added",
}


def pass_over(project: Project, passed: Iterable[Line]) -> None:
    """Keep the lines of files that are not stored. A file that is offered again has one line, the latest."""
    for line in passed:
        values = line._asdict() | {"project_id": project.id}
        project.connection.execute(passed_over.insert().prefix_with("OR REPLACE").values(values))


def lines(project: Project, in_results: Container[int]) -> list[Line]:
    """`in_results` has the batches of the published run."""
    columns = select(batch.c.id, batch.c.file, batch.c.sha256, batch.c.state, batch.c.error, batch.c.withdrawn)
    query = columns.where(project.owns(batch), batch.c.state.in_(_LEFT_OUT)).order_by(batch.c.id)
    found = []
    first_with: dict[str, Row] = {}
    for row in project.connection.execute(query):
        if row.id in in_results:
            twin = first_with.setdefault(row.sha256, row)
            remark = "" if twin is row else f"it is the same file as {twin.file}, in another round or role"
            found.append(Line(row.file, "taken", remark, row.sha256))
        elif row.withdrawn:
            found.append(Line(row.file, "skipped", "it was withdrawn", row.sha256))
        else:
            found.append(Line(row.file, "refused", _LEFT_OUT[row.state] or row.error.rstrip("."), row.sha256))
    passed = select(*(passed_over.c[name] for name in Line._fields)).where(project.owns(passed_over))
    return found + [Line(*row) for row in project.connection.execute(passed.order_by(passed_over.c.file))]
