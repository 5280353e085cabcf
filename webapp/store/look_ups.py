"""A project's look-ups: asking for one, carrying it out in a run, and what they have come to."""

from dataclasses import asdict

from webapp.batch.inputs import opened
from webapp.common import clock
from webapp.common.errors import InputError
from webapp.engine.types import Progress
from webapp.formats.types import InputFile
from webapp.kinds.papers.references import results
from webapp.lookups.journal import Journal
from webapp.lookups.options import LookUpOptions
from webapp.store import batches
from webapp.store.database import Row
from webapp.store.folder import Store
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.records import RecordLoader, batches_in_use
from webapp.store.runs import queue
from webapp.store.tables import RunState, run


def journal(store: Store, project_id: int) -> Journal:
    """Return the file that holds the replies of a look-up until it has ended."""
    return Journal(store.folder / "look-ups" / f"{project_id}.jsonl")


def overview(outcome: StoredOutcome) -> results.Overview:
    """Return what the look-ups have come to, and what is still worth asking today."""
    return outcome.remembered(("look-up", _today()), lambda: results.overview(outcome))


def _today() -> str:
    return clock.now()[:10]


def request(project: Project, who: str, options: LookUpOptions) -> None:
    """Ask for a run that looks up the papers of the published one."""
    if queue.is_busy(project):
        raise InputError("A run is in progress, and may change the papers. Wait for it to finish, then try again.")
    consent = {"who": who, "options": asdict(options)}
    project.connection.execute(
        run.insert().values(project_id=project.id, state=RunState.QUEUED, cause="Look-up", look_up=consent)
    )


def carry_out(store: Store, project_id: int, its_run: Row, progress: Progress) -> None:
    """Ask the services, and add their replies to the project as a file. That asks for the run which applies them."""
    # Imported here, since the HTTP library is slow to load.
    from webapp.lookups import asking

    with store.read(project_id) as project:
        outcome = StoredOutcome(project)
        clusters = asking.copied(outcome.clusters())
        in_use = {number: search for number, search in batches_in_use(project).items() if search.role == "reference"}
        earlier = [record.data for record in RecordLoader(project, in_use).all()]
    replies = journal(store, project_id)
    options = LookUpOptions(**its_run.look_up["options"])
    asking.look_up(clusters, outcome.settings, earlier, replies, options, progress)
    if replies.has_lines:
        with opened(replies.path) as file:
            named = InputFile(f"Look-up of {_today()}.jsonl", file.stream)
            receipt = batches.receive(store, project_id, named, its_run.look_up["who"], {})
        with store.write(project_id) as project:
            # The very same replies may have been stored and withdrawn a moment ago.
            batches.update(project, receipt.batch.id, withdrawn=False)
    with store.write(project_id) as project:
        project.connection.execute(run.update().where(run.c.id == its_run.id).values(look_up={}))
    replies.path.unlink(missing_ok=True)
