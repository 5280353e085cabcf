"""Searches and rounds become rows, and a search's name becomes the source of its files.

`webapp.store.upgrading` then fills the table of clusters again, and closes the rounds before the last.
"""

from pathlib import PurePosixPath
from typing import Any

import orjson
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Json = dict[str, Any]
_DETAILS = {
    "name": "",
    "database": "",
    "platform": "",
    "method": "database",
    "date": "",
    "strategy": "",
    "expected": None,
}
_MARKS = ("search", "source", "screened", "round")
"""The columns in which a batch used to say where it belongs."""
_METHOD = (
    "matches DOIs and then compares titles, authors, years, venues, volumes, issues, pages, abstracts and other "
    "identifiers"
)


def upgrade() -> None:
    op.execute("ALTER TABLE search RENAME TO record_index")
    _create_tables()
    _replace_clusters()
    for name in "search_id", "former_search":
        op.add_column("batch", sa.Column(name, sa.Integer()))
    op.add_column("batch", _required("origin", sa.JSON(), "[]"))
    op.add_column("run", _required("look_up", sa.JSON(), "{}"))
    op.create_table("loan", _key("run_id", sa.ForeignKey("run.id")), _key("id"), _required("data", sa.JSON()))
    for project in _rows("SELECT * FROM project", json=("settings", "round_dates")):
        _Project(project).convert()
    _drop_columns("batch", (*_MARKS, "preview"))
    _drop_columns("project", ("round_dates",))
    for name, column in {"content": "sha256", "file": "file", "origin": "origin", "search": "search_id"}.items():
        op.create_index(f"batch_by_{name}", "batch", ["project_id", column])


def _key(name: str, *references: sa.ForeignKey) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), *references, primary_key=True, autoincrement=False)


def _required(name: str, type_: Any, default: str | None = None) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False, server_default=default)


def _create(table: str, *columns: sa.Column[Any]) -> None:
    op.create_table(table, _key("project_id", sa.ForeignKey("project.id")), *columns)


def _create_tables() -> None:
    previous = (sa.Column(name, sa.Integer()) for name in ("previous_studies", "previous_reports"))
    _create("search_round", _key("id"), _required("date", sa.Text()), *previous, sa.Column("numbers", sa.JSON()))
    _create(
        "search",
        _key("id"),
        _required("round", sa.Integer()),
        *(
            _required(name, sa.Text())
            for name in ("role", "name", "database", "platform", "method", "date", "strategy")
        ),
        sa.Column("expected", sa.Integer()),
        _required("by_source", sa.Boolean()),
        _required("listed", sa.Boolean()),
    )
    op.create_index("search_by_name", "search", ["project_id", "name"])
    _create(
        "passed_over",
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("file", "status")),
        *(_required(name, sa.Text()) for name in ("reason", "sha256")),
    )
    paper = _required("records", sa.JSON()), _required("identity", sa.Text()), _required("set_aside", sa.Boolean())
    _create("handed", _key("round"), _key("id"), *paper)
    file = sa.Column("file", sa.Text(), primary_key=True)
    _create("handover", _key("round"), file, _key("id"), _required("content", sa.LargeBinary()))


def _replace_clusters() -> None:
    """All its rows are derived from others."""
    op.drop_table("cluster")
    op.create_table(
        "cluster",
        _key("run_id", sa.ForeignKey("run.id")),
        _key("id"),
        *(_required(name, sa.Integer()) for name in ("size", "kept")),
        *(_required(name, sa.Text()) for name in ("kept_source", "rules", "title_key", "author_key", "journal_key")),
        _required("profile", sa.Integer()),
        _required("card", sa.JSON()),
        _required("weakest", sa.Float()),
        sa.Column("year", sa.Integer()),
        _required("warning", sa.Text()),
        *(_required(name, sa.Boolean()) for name in ("edited", "counted", "mixed", "has_trials")),
        _required("doubt", sa.Float()),
        _required("checked", sa.Boolean()),
        sa.Column("digest", sa.Integer()),
        sa.Column("summary", sa.JSON()),
        sqlite_with_rowid=False,
    )
    op.create_index("cluster_by_doubt", "cluster", ["run_id", "checked", "doubt", "id"])
    op.create_index("cluster_by_mixed", "cluster", ["run_id", "mixed"])
    op.create_index("cluster_by_trials", "cluster", ["run_id", "has_trials"])
    for name in "title", "author", "journal":
        op.create_index(
            f"cluster_by_{name}", "cluster", ["run_id", f"{name}_key", "id", "counted", "profile", "size", "weakest"]
        )
    filtered_by = "counted", "profile", "size", "rules", "weakest", "year", "warning", "edited"
    for column in "profile", "weakest", "size", "year":
        others = [name for name in filtered_by if name != column]
        op.create_index(f"cluster_by_{column}", "cluster", ["run_id", column, "id", *others])


def _drop_columns(name: str, dropped: tuple[str, ...]) -> None:
    """SQLite before 3.35 cannot drop a column, so the table is made anew. Its children wait for its rows."""
    old = sa.Table(name, sa.MetaData(), autoload_with=op.get_bind())
    kept = [column for column in old.columns if column.name not in dropped]
    names = ", ".join(f'"{column.name}"' for column in kept)
    last_ids = _rows("SELECT * FROM sqlite_sequence WHERE name = :name", name=name)
    op.execute("PRAGMA defer_foreign_keys = ON")
    op.execute(f"CREATE TABLE moving AS SELECT {names} FROM {name}")
    op.drop_table(name)
    op.create_table(
        name,
        *(sa.Column(one.name, one.type, nullable=one.nullable, primary_key=one.primary_key) for one in kept),
        sa.UniqueConstraint("name") if name == "project" else sa.ForeignKeyConstraint(["project_id"], ["project.id"]),
        sqlite_autoincrement=name == "project",
    )
    op.execute(f"INSERT INTO {name} ({names}) SELECT {names} FROM moving")
    op.drop_table("moving")
    for last in last_ids:
        _run("DELETE FROM sqlite_sequence WHERE name = :name", name=name)
        _run("INSERT INTO sqlite_sequence VALUES (:name, :seq)", **last)


def _rows(query: str, json: tuple[str, ...] = (), **values: Any) -> list[Json]:
    found = op.get_bind().execute(sa.text(query), values).mappings()
    return [{**row, **{name: orjson.loads(row[name]) for name in json}} for row in found]


def _run(statement: str, **values: Any) -> None:
    encoded = {
        name: orjson.dumps(one).decode() if isinstance(one, dict | list) else one for name, one in values.items()
    }
    op.get_bind().execute(sa.text(statement), encoded)


class _Project:
    def __init__(self, project: Json) -> None:
        self._project, self._id = project, project["id"]
        stored = _rows("SELECT * FROM batch WHERE project_id = :id ORDER BY id", json=("search",), id=self._id)
        self._batches = {batch["id"]: batch for batch in stored}
        in_use = (one for one in stored if one["state"] == "ready" and not one["withdrawn"])
        earlier = {one["round"] for one in in_use if one["screened"] and one["search"].get("method") != "known"}
        # Without an update that was started, no round handed anything over: the files were screened elsewhere.
        self._had_updates = bool(project["round_dates"] and project["current_run"])
        self._rounds = [*sorted(earlier), max(earlier, default=0) + 1] if self._had_updates else [1]
        self._search_ids: dict[tuple[Any, ...], int] = {}
        self._searches: dict[int, Json] = {}
        """Of each batch, as it stands, with the search's id."""

    def convert(self) -> None:
        dates = dict(enumerate(self._project["round_dates"], 1))
        for number in self._rounds:
            statement = "INSERT INTO search_round (project_id, id, date) VALUES (:project, :id, :date)"
            _run(statement, project=self._id, id=number, date=dates.get(number, ""))
        self._convert_batches()
        settings = self._with_new_names(self._project["settings"])
        _run("UPDATE project SET settings = :settings WHERE id = :id", settings=settings, id=self._id)
        self._convert_runs()
        self._convert_edits()

    def _search_of(self, batch: Json) -> Json:
        """The search that a batch's marks stand for."""
        search: Json = _DETAILS | batch["search"]
        named_by_file = batch["source"] == (PurePosixPath(batch["file"]).stem.strip() or "input")[:200]
        by_source = named_by_file and not search["name"]
        if search["name"] and search["name"] == search["platform"] and not search["database"]:
            search["name"] += " databases"
        search["name"] = search["name"] or batch["source"]
        if search["method"] == "known":
            return search | {"method": "database", "role": "known", "round": 0, "by_source": False}
        if batch["screened"] and not self._had_updates:
            return search | {"role": "screened", "round": 0, "by_source": False}
        if batch["screened"]:
            return search | {"role": "hits", "round": batch["round"], "by_source": False}
        return search | {"role": "hits", "round": self._rounds[-1], "by_source": by_source}

    def _stored(self, search: Json) -> int:
        key = tuple(sorted(search.items()))
        if key not in self._search_ids:
            self._search_ids[key] = len(self._search_ids) + 1
            values = search | {"project_id": self._id, "id": self._search_ids[key], "listed": False}
            columns, marks = ", ".join(f'"{name}"' for name in values), ", ".join(f":{name}" for name in values)
            _run(f"INSERT INTO search ({columns}) VALUES ({marks})", **values)
        return self._search_ids[key]

    def _convert_batches(self) -> None:
        """Files of one round with one name were one search, with the details of the first."""
        first: dict[tuple[int, str, str], Json] = {}
        for batch in sorted(self._batches.values(), key=lambda batch: batch["withdrawn"]):
            if batch["state"] != "ready" and not (batch["screened"] or batch["search"]):
                continue
            own = self._search_of(batch)
            search = first.setdefault((own["round"], own["role"], own["name"]), own)
            self._searches[batch["id"]] = search | {"id": self._stored(search)}
            is_recognised = own["role"] != "known" and (own["database"] or own["platform"])
            origin = [own["database"], own["platform"], own["method"]] if is_recognised else []
            statement = (
                "UPDATE batch SET search_id = :search, origin = :origin WHERE project_id = :project AND id = :id"
            )
            _run(statement, search=self._stored(search), origin=origin, project=self._id, id=batch["id"])

    def _with_new_names(self, settings: Json) -> Json:
        """A ranking named sources, which were mostly files."""
        names = {self._batches[one]["source"].casefold(): search["name"] for one, search in self._searches.items()}
        changed = dict(settings)
        if preferred := settings.get("prefer_source"):
            changed["prefer_source"] = names.get(preferred.casefold(), preferred)
        if ranking := settings.get("source_ranking"):
            changed["source_ranking"] = list(dict.fromkeys(names.get(name.casefold(), name) for name in ranking))
        return changed

    def _convert_runs(self) -> None:
        for run in _rows("SELECT * FROM run WHERE project_id = :id AND state = 'done'", json=("about",), id=self._id):
            about = run["about"]
            searches = ((number, self._searches[number]) for number, _ in about["batches"])
            about["batches"] = [[number, search["id"], search["name"]] for number, search in searches]
            about["records"] = about["counted_records"] = sum(about.pop("sources").values())
            about["settings"] = self._with_new_names(about["settings"])
            about.setdefault("readings", [])
            by_score = "" if about["version"] == "1.0.0" else ", by rules and a fitted score"
            about["method"] = _METHOD + by_score if self._project["kind"] == "papers" else ""
            _run("UPDATE run SET about = :about WHERE id = :id", about=about, id=run["id"])
        if self._project["current_run"]:
            _credit_confirmed_merges(self._project["current_run"])

    def _convert_edits(self) -> None:
        """They are taken from the newest back, so that each batch's marks are known as each edit found them."""
        marks = {number: dict(batch) for number, batch in self._batches.items()}
        query = "SELECT * FROM action WHERE project_id = :id AND type IN ('edit', 'upload') ORDER BY id DESC"
        for action in _rows(query, json=("detail",), id=self._id):
            old = action["detail"].get("changes", [action["detail"]])
            by_field = {change["field"]: change for change in old}
            type_ = action["type"]
            detail: Json = {}
            if "round_dates" in by_field and "screened" in by_field:
                type_, detail = "round", {"round": len(by_field["round_dates"]["after"]) - 1, "closes": True}
            else:
                changes = [new for change in old if change["field"] not in _MARKS for new in self._converted(change)]
                detail["changes"] = changes + self._moves(old, marks, action["standing"])
            statement = "UPDATE action SET type = :type, detail = :detail WHERE project_id = :project AND id = :id"
            _run(statement, type=type_, detail=detail, project=self._id, id=action["id"])

    def _converted(self, change: Json) -> list[Json]:
        field, before, after = change["field"], change["before"], change["after"]
        if field == "round_dates":
            dates = ((n, "".join(before[n - 1 : n]), "".join(after[n - 1 : n])) for n in self._rounds)
            return [_change("search_round", n, "date", was, now) for n, was, now in dates if was != now]
        if field == "settings":
            before, after = self._with_new_names(before), self._with_new_names(after)
        return [_change("project" if change["batch"] is None else "batch", change["batch"], field, before, after)]

    def _moves(self, old: list[Json], marks: dict[int, Json], standing: bool) -> list[Json]:
        """Each change to a batch's marks becomes a move between two searches, of which one may have no files."""
        moves = []
        for number in dict.fromkeys(change["batch"] for change in old if change["field"] in _MARKS):
            its = [change for change in old if change["batch"] == number and change["field"] in _MARKS]
            sides = [marks[number] | {one["field"]: one[side] for one in its} for side in ("before", "after")]
            before, after = (self._stored(self._search_of(side)) for side in sides)
            if before != after:
                moves.append(_change("batch", number, "search_id", before, after))
            if standing:
                marks[number] = sides[0]
        return moves


def _change(table: str, row: int | None, field: str, before: Any, after: Any) -> Json:
    return {"table": table, "id": row, "field": field, "before": before, "after": after}


def _credit_confirmed_merges(run_id: int) -> None:
    """In the first release, a merge that a person had confirmed only "agreed", though it is what joins its records."""
    parents: dict[int, int] = {}

    def root(record: int) -> int:
        while (parent := parents.get(record, record)) != record:
            parents[record] = parents.get(parent, parent)
            record = parent
        return record

    query = "SELECT id, a, b, state FROM decision WHERE run_id = :run AND state IN ('joined', 'agrees')"
    for merge in _rows(f"{query} ORDER BY state DESC, id", run=run_id):
        a, b = root(merge["a"]), root(merge["b"])
        parents[a] = b
        if a != b and merge["state"] == "agrees":
            _run("UPDATE decision SET state = 'joined' WHERE run_id = :run AND id = :id", run=run_id, id=merge["id"])
