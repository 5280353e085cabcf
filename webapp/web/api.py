"""The JSON API, for scripts. It calls what the pages call, and is public: see docs/http.md."""

from collections.abc import Mapping

from flask import Blueprint, current_app, g
from werkzeug import Response

from webapp.audit.action_types import PAIR_ACTIONS, ActionType
from webapp.audit.batches import source_name
from webapp.audit.log import logged_decision, logged_stats
from webapp.batch import intake, objects
from webapp.common import limits
from webapp.common.errors import InputError
from webapp.engine.types import Record
from webapp.formats.types import Problem
from webapp.judges import agents
from webapp.judges.verdicts import Invalid
from webapp.store import answers, batches, derived, joins, listing, projects, review_queue
from webapp.store.database import Row
from webapp.store.history import actions, edits, overrides, undo
from webapp.store.history.actions import Actor
from webapp.store.manifest import lines as manifest_lines
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Missing, Project
from webapp.store.runs import queue
from webapp.web import api_shapes as shapes
from webapp.web import context, filters, openapi
from webapp.web.api_shapes import Json
from webapp.web.comparison import decisions_on
from webapp.web.openapi import route
from webapp.web.pages import exports
from webapp.web.pages.files import store_uploads

PREFIX = "/api"
blueprint = Blueprint("api", __name__, url_prefix=PREFIX)
of_project = context.project_blueprint("one")
blueprint.register_blueprint(of_project)
# "Different" within a larger cluster is stored as a split.
_UNDOABLE = (*PAIR_ACTIONS, ActionType.BULK, ActionType.SPLIT, ActionType.VERDICTS)


def _who(given: str | None) -> str:
    return projects.clean_name(given or context.who())


def _actor(body: shapes.Signed, note: str = "") -> Actor:
    return Actor(_who(body.who), (note or body.note).strip())


def _run(project: Project) -> Json:
    run = queue.latest(project)
    if run is None:
        return {"state": "none", "stage": "", "done": 0, "total": 0, "error": ""}
    return {key: getattr(run, key) for key in ("state", "stage", "done", "total", "error")}


def _file(batch: Row) -> Json:
    keys = "id", "file", "state", "format", "records", "error", "withdrawn"
    # A file is given its search only when it is read.
    belonging = {"source": batch.source or source_name(batch.file), "role": batch.role or "hits"}
    reading = {"problems": len(batch.problems), "skipped": len(_skipped(batch)), "columns": batch.mapping}
    return {key: getattr(batch, key) for key in keys} | belonging | reading


def _skipped(batch: Row) -> list[Problem]:
    problems = (Problem(*problem) for problem in batch.problems)
    return [problem for problem in problems if problem.skipped]


def _project(project: Project) -> Json:
    outcome = StoredOutcome(project) if project.current_run else None
    manifest = outcome.manifest if outcome else manifest_lines(project, ())
    notes = [*outcome.run.notes, *outcome.run.caveats, *project.kind.writer.warnings(outcome)] if outcome else []
    return {
        "id": project.id,
        "name": project.name,
        "kind": project.kind.name,
        "settings": project.settings,
        "files": list(map(_file, batches.listed(project))),
        "manifest": [line._asdict() for line in manifest],
        "run": _run(project),
        "stats": logged_stats(outcome.counts) if outcome else None,
        "notes": notes,
    }


def _record(record: Record) -> Json:
    return {"ref": record.id, "id": record.input_id, "source": record.source, "file": record.file, "data": record.data}


def _cluster(outcome: StoredOutcome, record_id: int) -> Json:
    cluster = outcome.cluster_of(record_id)
    merged = outcome.kind.merger.merge(cluster, outcome.settings)
    members = list(map(_record, cluster.members))
    fate = cluster.fate(outcome).value
    return {"id": cluster.id, "kept": merged.kept.id, "merged": merged.data, "records": members, "fate": fate}


def _action(project: Project, action_id: int) -> Json:
    return {"id": action_id, "summary": actions.get(project, action_id).summary}


@route(blueprint, "GET", "/openapi.json", shapes.Reply)
def describe() -> Json:
    """This description."""
    return openapi.description(current_app)


@route(blueprint, "GET", "/projects", shapes.Projects)
def list_projects() -> Json:
    """The projects, newest first."""
    with context.store().database.read() as connection:
        return {"projects": [row._asdict() | {"kind": row.kind.name} for row in projects.listed(connection)]}


@route(blueprint, "POST", "/projects", shapes.Project, status=201, body=shapes.NewProject)
def create_project(body: shapes.NewProject) -> Json:
    """Create a project."""
    with context.store().database.write() as connection:
        project_id = projects.create(connection, body.name, body.kind)
        _change_settings(projects.load(connection, project_id), _actor(body), body.settings)
        return _project(projects.load(connection, project_id))


def _change_settings(project: Project, actor: Actor, settings: Json) -> None:
    # A request must not make the server load a model from any folder, or download one.
    for setting in project.kind.settings:
        present = project.settings[setting.name]
        if not setting.in_dashboard and settings.get(setting.name, present) != present:
            raise InputError(f"{setting.name} can be set only on the command line, with {setting.option}.")
    edits.change_settings(project, actor, settings)


@route(of_project, "GET", "", shapes.Project)
def show_project() -> Json:
    """A project, with its settings, files, run and counts."""
    with context.reading() as project:
        return _project(project)


@route(of_project, "PATCH", "", shapes.Project, body=shapes.ProjectChange)
def change_project(body: shapes.ProjectChange) -> Json:
    """Rename a project, or change some of its settings. New settings start a run."""
    with context.writing() as project:
        _change_settings(project, _actor(body), body.settings)
        if body.name:
            edits.rename(project, _actor(body), body.name)
        return _project(projects.load(project.connection, project.id))


@route(of_project, "DELETE", "", shapes.Deleted)
def delete_project() -> Json:
    """Delete a project with all its files and decisions. This cannot be undone."""
    with context.writing() as project:
        projects.delete(project)
    return {"deleted": project.id}


@route(of_project, "POST", "/files", shapes.Stored, status=202, body=shapes.Upload)
def add_files(body: shapes.Upload) -> Json:
    """Add files, and start a run that reads them."""
    given = {"columns": openapi.loaded(body.columns, "“columns”")}
    columns = _checked_columns(openapi.checked(shapes.FileChange, given, "The form").columns or {})
    receipts, refusals = store_uploads(g.project_id, columns)
    refused = [{"file": refusal.file, "error": refusal.cause} for refusal in refusals]
    return {"files": _stored(receipts, columns), "refused": refused}


@route(
    of_project, "POST", "/records", shapes.Stored, status=202, body=shapes.Records, most_bytes=limits.API_RECORDS_BYTES
)
def add_records(body: shapes.Records) -> Json:
    """Add records as one file, and start a run that reads them."""
    columns = _checked_columns(body.columns)
    objects.require_columns(columns, dict.fromkeys(key for record in body.records for key in record))
    file = objects.as_file(projects.clean_name(body.name), "“records”", body.records)
    receipts = batches.upload(context.store(), g.project_id, file, context.who(), columns)
    return {"files": _stored(receipts, columns), "refused": []}


def _checked_columns(columns: Mapping[str, str]) -> dict[str, str]:
    with context.reading() as project:
        return intake.checked_mapping(project.kind, columns)


def _stored(receipts: list[batches.Receipt], columns: dict[str, str]) -> list[Json]:
    """Describe the stored files. One that the project had already is read again if it came with other columns."""
    with context.writing() as project:
        for _, batch, known in receipts:
            if known and columns and columns != batch.mapping:
                batches.read_again(project, context.who(), batch.id, columns, batch.options)
        return [_file(batches.get(project, batch.id)) | {"known": known} for _, batch, known in receipts]


@route(of_project, "PATCH", "/files/<int:file_id>", shapes.File, body=shapes.FileChange)
def change_file(file_id: int, body: shapes.FileChange) -> Json:
    """Read a file again with other columns, or withdraw or restore it. Each starts a run."""
    with context.writing() as project:
        batch = batches.get(project, file_id)
        if body.columns is not None:
            batches.read_again(project, _who(body.who), file_id, body.columns, batch.options)
        if body.withdrawn is not None:
            edits.withdraw(project, _actor(body), [file_id], body.withdrawn)
        return _file(batches.get(project, file_id))


@route(of_project, "GET", "/skipped", shapes.Skipped, query=shapes.Paged)
def list_skipped(query: shapes.Paged) -> Json:
    """The records that could not be read, with their places and the causes."""
    with context.reading() as project:
        in_use = [batch for batch in batches.listed(project) if not batch.withdrawn]
    found = [(batch, problem) for batch in in_use for problem in _skipped(batch)]
    shown = [
        {"file_id": batch.id, "file": batch.file, "place": problem.place, "message": problem.message}
        for batch, problem in found[query.skipped :][: query.per_page]
    ]
    return {"skipped": shown, "total": len(found), "next_page": query.next_page(len(found))}


@route(of_project, "GET", "/run", shapes.Run)
def show_run() -> Json:
    """The run that is under way, or else the last one."""
    with context.reading() as project:
        return _run(project)


@route(of_project, "POST", "/run", shapes.Run, status=202)
def start_run() -> Json:
    """Start a run."""
    with context.writing() as project:
        queue.add(project, "Run again")
        return _run(project)


@route(of_project, "DELETE", "/run", shapes.Run)
def cancel_run() -> Json:
    """Cancel the run that is under way or waiting. The last result stays."""
    with context.writing() as project:
        queue.cancel(project)
        return _run(project)


@route(of_project, "GET", "/clusters", shapes.Clusters, query=shapes.ClusterQuery)
def list_clusters(query: shapes.Paged) -> Json:
    """The clusters, in input order."""
    wanted = filters.wanted()
    with context.outcome() as outcome:
        page = listing.page(outcome, wanted, "input", query.page, query.per_page)
        clusters = [_cluster(outcome, row.id) for row, _, _ in page.clusters]
    return {"clusters": clusters, "next_page": query.next_page(page.matches)}


@route(of_project, "GET", "/clusters/<int:ref>", shapes.ExplainedCluster)
def show_cluster(ref: int) -> Json:
    """The cluster of any record, with the decisions that name its members."""
    with context.outcome() as outcome:
        cluster = _cluster(outcome, ref)
        decisions = decisions_on(outcome, [record["ref"] for record in cluster["records"]])
    return cluster | {"decisions": [logged_decision(made) | {"a": made.a, "b": made.b} for made in decisions]}


def _also_joins(obstacle: joins.Obstacle | None) -> Json:
    return {"also_joins": obstacle._asdict() if obstacle else None}


@route(of_project, "GET", "/queue", shapes.Queue, query=shapes.Paged)
def list_queue(query: shapes.Paged) -> Json:
    """The pairs that await review, the likeliest duplicates first."""
    with context.outcome() as outcome:
        rows = review_queue.waiting(outcome, query.skipped, query.per_page)
        total = outcome.awaiting_review
        records = outcome.stored.some(actions.named_by(rows))
        check = joins.Joins(outcome, [(row.a, row.b) for row in rows])
        pairs = [
            logged_decision(derived.decision_of(row))
            | {"a": row.a, "b": row.b, "records": [_record(records[row.a]), _record(records[row.b])]}
            | _also_joins(check.obstacle(row.a, row.b))
            for row in rows
        ]
    return {"pairs": pairs, "total": total, "next_page": query.next_page(total)}


def _decide(outcome: StoredOutcome, actor: Actor, said: shapes.PairDecision) -> Json:
    is_same = said.verdict == "same"
    crossed = joins.obstacle(outcome, said.a, said.b) if is_same else None
    action_id = overrides.decide_pair(outcome, actor, said.a, said.b, is_same)
    return _action(outcome.project, action_id) | _also_joins(crossed)


@route(of_project, "POST", "/decisions", shapes.Decided, status=201, body=shapes.OneDecision)
def decide(body: shapes.OneDecision) -> Json:
    """Record a person's decision on two records."""
    with context.outcome(write=True) as outcome:
        return _decide(outcome, _actor(body), body)


@route(of_project, "POST", "/decisions/batch", shapes.ManyDecided, status=201, body=shapes.ManyDecisions)
def decide_many(body: shapes.ManyDecisions) -> Json:
    """Record many decisions of a person's, in order. If one cannot be made, none is."""
    made = []
    with context.writing() as project:
        for number, said in enumerate(body.decisions):
            try:
                made.append(_decide(StoredOutcome(project), _actor(body, said.note), said))
            except InputError as error:
                raise type(error)(f"“decisions.{number}”: {error} No decision was made.") from None
    return {"decisions": made}


@route(of_project, "POST", "/verdicts", shapes.Action, status=202, body=shapes.Verdicts)
def take_verdicts(body: shapes.Verdicts) -> Json:
    """Record an agent's verdicts as a model's, and start a run that applies them."""
    if any(said.a == said.b for said in body.verdicts):
        raise InputError("A verdict must name two different records.")
    with context.outcome() as outcome:
        on_records = [
            (f"“verdicts.{number}”", outcome.record(said.a), outcome.record(said.b), said.model_dump())
            for number, said in enumerate(body.verdicts)
        ]
    try:
        heard = agents.on_records(on_records, body.model)
    except Invalid as error:
        raise InputError(f"{error}. No verdict was taken.") from None
    with context.writing() as project:
        action_id = answers.add(project, _who(body.who), heard)
        queue.add(project, "Verdicts sent")
        return _action(project, action_id)


@route(of_project, "POST", "/decisions/<int:action_id>/undo", shapes.Action, body=shapes.Signed)
def undo_decision(action_id: int, body: shapes.Signed) -> Json:
    """Undo a decision, or one request's verdicts."""
    with context.writing() as project:
        if actions.get(project, action_id).type not in _UNDOABLE:
            raise Missing(f"Action {action_id} is not a decision on a pair. Undo it on the History page.")
        return _action(project, undo.set_standing(project, _actor(body), action_id, False))


@route(of_project, "GET", "/export/<name>", None)
def export(name: str) -> Response:
    """An output, such as merged_results.ris or dedup_log.json."""
    return exports.download(name)
