"""The JSON API, for scripts. It calls what the pages call, and is public: see docs/http.md."""

from typing import Any, TypeVar

import orjson
from flask import Blueprint, g, request

from webapp import kinds
from webapp.audit.batches import source_name
from webapp.audit.log import logged_decision, logged_stats
from webapp.engine.types import Record
from webapp.errors import InputError
from webapp.store import batches, derived, joins, listing, manifest, projects, review_queue
from webapp.store.database import Row
from webapp.store.history import actions, edits, overrides, undo
from webapp.store.history.actions import Actor
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Missing, Project
from webapp.store.runs import queue
from webapp.web import context
from webapp.web.comparison import decisions_on
from webapp.web.pages.files import store_uploads

Json = dict[str, Any]
Value = TypeVar("Value")

PREFIX = "/api"
blueprint = Blueprint("api", __name__, url_prefix=PREFIX)
one = context.project_blueprint("one")
blueprint.register_blueprint(one)

_BODY_BYTES = 1 << 20
_TYPES = {str: "text", int: "a whole number", dict: "an object"}


def _body(*names: str) -> Json:
    request.max_content_length = _BODY_BYTES
    try:
        body = orjson.loads(request.get_data() or b"{}")
    except orjson.JSONDecodeError as error:
        raise InputError(f"The request's body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise InputError("The request's body must be a JSON object.")
    if unknown := body.keys() - set(names):
        raise InputError(f"Unknown key “{min(unknown)[:40]}”. The keys are: {', '.join(names)}.")
    return body


def _take(body: Json, name: str, type_: type[Value], default: Value | None = None) -> Value:
    value = body.get(name, default)
    if type(value) is not type_ or (isinstance(value, int) and not 0 <= value < 10**15):
        raise InputError(f"“{name}” must be {'given as ' * (name not in body)}{_TYPES[type_]}.")
    return value


def _actor(body: Json) -> Actor:
    return Actor(projects.clean_name(_take(body, "who", str, context.who())), _take(body, "note", str, "").strip())


def _run(project: Project) -> Json:
    run = queue.latest(project)
    if run is None:
        return {"state": "none", "stage": "", "done": 0, "total": 0, "error": ""}
    return {key: getattr(run, key) for key in ("state", "stage", "done", "total", "error")}


def _file(batch: Row) -> Json:
    keys = "id", "file", "state", "format", "records", "error", "withdrawn"
    # Its search is not known before it has been read.
    belonging = {"source": batch.source or source_name(batch.file), "role": batch.role or "hits"}
    return {key: getattr(batch, key) for key in keys} | belonging | {"problems": len(batch.problems)}


def _project(project: Project) -> Json:
    outcome = StoredOutcome(project) if project.current_run else None
    return {
        "id": project.id,
        "name": project.name,
        "kind": project.kind.name,
        "settings": project.settings,
        "files": list(map(_file, batches.listed(project))),
        "manifest": [line._asdict() for line in (outcome.manifest if outcome else manifest.lines(project, ()))],
        "run": _run(project),
        "stats": logged_stats(outcome.counts) if outcome else None,
        "notes": [*outcome.run.notes, *outcome.run.caveats, *project.kind.warnings(outcome)] if outcome else [],
    }


def _record(record: Record) -> Json:
    return {"ref": record.id, "id": record.input_id, "source": record.source, "file": record.file, "data": record.data}


def _cluster(outcome: StoredOutcome, record_id: int) -> Json:
    cluster = outcome.cluster_of(record_id)
    merged = outcome.kind.merge(cluster, outcome.settings)
    members = list(map(_record, cluster.members))
    return {"id": cluster.id, "kept": merged.kept.id, "merged": merged.data, "records": members}


def _action(project: Project, action_id: int) -> Json:
    return {"id": action_id, "summary": actions.get(project, action_id).summary}


@blueprint.get("/projects")
def list_projects() -> Json:
    with context.store().database.read() as connection:
        return {"projects": [row._asdict() | {"kind": row.kind.name} for row in projects.listed(connection)]}


@blueprint.post("/projects")
def create_project() -> tuple[Json, int]:
    body = _body("name", "kind", "settings", "who")
    name, kind = _take(body, "name", str), _take(body, "kind", str, kinds.NAMES[0])
    settings = _take(body, "settings", dict, {})
    # A request must not make the server load a model from any folder, or download one.
    for setting in kinds.get(kind).settings:
        if not setting.in_dashboard and setting.name in settings:
            raise InputError(f"{setting.name} can be set only on the command line, with {setting.option}.")
    with context.store().database.write() as connection:
        project_id = projects.create(connection, name, kind)
        edits.change_settings(projects.load(connection, project_id), _actor(body), settings)
        return _project(projects.load(connection, project_id)), 201


@one.get("")
def show_project() -> Json:
    with context.reading() as project:
        return _project(project)


@one.post("/files")
def upload() -> tuple[Json, int]:
    if not request.files.getlist("files"):
        raise InputError("Send the files as multipart form data, each in a field called “files”.")
    receipts, refusals = store_uploads(g.project_id)
    return {
        "files": [_file(receipt.batch) | {"known": receipt.known} for receipt in receipts],
        "refused": [{"file": refusal.file, "error": refusal.cause} for refusal in refusals],
    }, 202


@one.get("/run")
def show_run() -> Json:
    with context.reading() as project:
        return _run(project)


@one.get("/clusters")
def list_clusters() -> Json:
    wanted = listing.Filter(query=request.args.get("q", "").strip(), size=context.choice("size", listing.SIZES))
    number = context.page_number()
    with context.outcome() as outcome:
        page = listing.page(outcome, wanted, "input", number)
        clusters = [_cluster(outcome, row.id) for row, _ in page.clusters]
    return {"clusters": clusters, "next_page": number + 1 if number * listing.PAGE < page.matches else None}


@one.get("/clusters/<int:record_id>")
def show_cluster(record_id: int) -> Json:
    with context.outcome() as outcome:
        cluster = _cluster(outcome, record_id)
        decisions = decisions_on(outcome, [record["ref"] for record in cluster["records"]])
    return cluster | {"decisions": [logged_decision(made) | {"a": made.a, "b": made.b} for made in decisions]}


def _also_joins(obstacle: joins.Obstacle | None) -> Json:
    return {"also_joins": obstacle._asdict() if obstacle else None}


@one.get("/queue")
def list_queue() -> Json:
    number, size = context.page_number(), review_queue.PAGE
    with context.outcome() as outcome:
        rows, total = review_queue.waiting(outcome, (number - 1) * size, size), outcome.awaiting_review
        records = outcome.stored.some(actions.named_by(rows))
        check = joins.Joins(outcome, [(row.a, row.b) for row in rows])
        pairs = [
            logged_decision(derived.decision_of(row))
            | {"a": row.a, "b": row.b, "records": [_record(records[row.a]), _record(records[row.b])]}
            | _also_joins(check.obstacle(row.a, row.b))
            for row in rows
        ]
    return {"pairs": pairs, "total": total, "next_page": number + 1 if number * size < total else None}


@one.post("/decisions")
def decide() -> tuple[Json, int]:
    body = _body("a", "b", "verdict", "note", "who")
    a, b, verdict = _take(body, "a", int), _take(body, "b", int), _take(body, "verdict", str)
    if verdict not in ("same", "different"):
        raise InputError(f"“verdict” must be same or different, not “{verdict[:40]}”.")
    with context.outcome(write=True) as outcome:
        crossed = joins.obstacle(outcome, a, b) if verdict == "same" else None
        action_id = overrides.decide_pair(outcome, _actor(body), a, b, verdict == "same")
        return _action(outcome.project, action_id) | _also_joins(crossed), 201


@one.post("/decisions/<int:action_id>/undo")
def undo_decision(action_id: int) -> Json:
    actor = _actor(_body("note", "who"))
    with context.writing() as project:
        # "Different" within a larger cluster is kept as a split.
        if actions.get(project, action_id).type not in (*actions.ANSWER_TYPES, "split"):
            raise Missing(f"Action {action_id} is not a decision on a pair. Undo it on the History page.")
        return _action(project, undo.set_standing(project, actor, action_id, False))
