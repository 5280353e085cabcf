"""What became of each file that was offered to a project."""

from collections.abc import Container, Iterable

from sqlalchemy import select

from webapp.audit.batches import ManifestLine
from webapp.store.database import Row
from webapp.store.projects import Project
from webapp.store.tables import BatchState, batch, passed_over

VISIBLE_STATES = (BatchState.WAITING, BatchState.READY, BatchState.UNMAPPED, BatchState.REFUSED)
_LEFT_OUT = {
    BatchState.UNMAPPED: "its columns have not been mapped",
    BatchState.WAITING: "it has not been read yet",
    BatchState.READY: "no run has finished since it was added",
}
"""Why a file in each state is not in the results. A refused one has its own error."""


def pass_over(project: Project, passed: Iterable[ManifestLine]) -> None:
    """Keep the lines of files that are not stored. A file that is offered again has one line, the latest."""
    for line in passed:
        values = line._asdict() | {"project_id": project.id}
        project.connection.execute(passed_over.insert().prefix_with("OR REPLACE").values(values))


def lines(project: Project, in_results: Container[int]) -> list[ManifestLine]:
    """Return what became of each file that was offered. `in_results` has the batches of the published run."""
    columns = select(batch.c.id, batch.c.file, batch.c.sha256, batch.c.state, batch.c.error, batch.c.withdrawn)
    query = columns.where(project.owns(batch), batch.c.state.in_(VISIBLE_STATES)).order_by(batch.c.id)
    found = []
    first_with: dict[str, Row] = {}
    for row in project.connection.execute(query):
        if row.id in in_results:
            twin = first_with.setdefault(row.sha256, row)
            remark = "" if twin is row else f"it is the same file as {twin.file}, in another round or role"
            found.append(ManifestLine(row.file, "taken", remark, row.sha256))
        elif row.withdrawn:
            found.append(ManifestLine(row.file, "skipped", "it was withdrawn", row.sha256))
        else:
            found.append(
                ManifestLine(row.file, "refused", _LEFT_OUT.get(row.state) or row.error.rstrip("."), row.sha256)
            )
    passed = select(*(passed_over.c[name] for name in ManifestLine._fields)).where(project.owns(passed_over))
    return found + [ManifestLine(*row) for row in project.connection.execute(passed.order_by(passed_over.c.file))]
