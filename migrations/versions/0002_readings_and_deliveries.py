"""Searches and rounds, reading again, typed values, the audit sheet, compressed originals, and Zotero's deliveries."""

import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _key(name: str, *references: sa.ForeignKey) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), *references, primary_key=True, autoincrement=False)


def _required(name: str, type_: Any, default: str | None = None) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False, server_default=default)


def upgrade() -> None:
    for name in ("options", "check", "request", "search"):
        op.add_column("batch", _required(name, sa.JSON(), "{}"))
    for name in ("readers", "reading"):
        op.add_column("batch", _required(name, sa.Integer(), "0"))
    op.add_column("batch", _required("round", sa.Integer(), "1"))
    op.add_column("project", _required("round_dates", sa.JSON(), "[]"))
    op.add_column("record", _required("dropped", sa.Boolean(), "0"))
    op.add_column("record", sa.Column("span", sa.JSON()))
    sqlite: Any = op.get_bind().connection.driver_connection
    sqlite.create_function("compressed", 1, lambda content: zlib.compress(content, 3))
    op.execute("UPDATE chunk SET content = compressed(content)")
    op.add_column("override", sa.Column("value", sa.Text()))
    op.add_column("action", _required("place", sa.Text(), ""))
    op.add_column("cluster", sa.Column("doubt", sa.Float()))
    op.add_column("cluster", _required("checked", sa.Boolean(), "0"))
    op.add_column("cluster", sa.Column("digest", sa.Integer()))
    op.add_column("cluster", sa.Column("summary", sa.JSON()))
    op.execute(
        "UPDATE run SET about = json_set(about, '$.answers', "
        "(SELECT coalesce(max(id), 0) FROM answer WHERE answer.project_id = run.project_id)) WHERE state = 'done'"
    )
    op.create_index("cluster_by_doubt", "cluster", ["run_id", "checked", "doubt", "id"])
    op.create_table(
        "shelved",
        _key("project_id", sa.ForeignKey("project.id")),
        _key("batch_id"),
        _key("reading"),
        _key("id"),
        sa.Column("input_id", sa.Text()),
        _required("sources", sa.JSON()),
        _required("place", sa.Text()),
        _required("data", sa.JSON()),
        _required("raw", sa.Text()),
        sa.Column("span", sa.JSON()),
        sa.ForeignKeyConstraint(["project_id", "batch_id"], ["batch.project_id", "batch.id"]),
    )
    op.create_table(
        "delivery",
        _key("project_id", sa.ForeignKey("project.id")),
        _key("id"),
        _required("state", sa.Text()),
        _required("at", sa.Text()),
        _required("detail", sa.JSON()),
    )
