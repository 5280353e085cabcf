"""The full-text index over titles, bylines and identifiers."""

import re
from collections.abc import Iterable

from sqlalchemy import Column, ColumnElement, Integer, MetaData, Select, Table, Text, select

from webapp.kinds.base import Summary
from webapp.store.database import Database

# An FTS5 table, which only the migration can create. A row's id is its project's, shifted, plus its record's.
table = Table("search", MetaData(), Column("rowid", Integer, primary_key=True), Column("words", Text))
_SHIFT = 32
_MOST_TERMS = 40
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_RESOLVER = re.compile(r"(?i)\b(?:https?://)?(?:dx\.)?doi\.org/|\b(?:doi|pmid):")


def _spaced(text: str) -> str:
    """Chinese and Japanese have no spaces, so each character is indexed as a word."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def rows(project_id: int, records: Iterable[tuple[int, str | None, Summary]]) -> list[dict[str, object]]:
    return [
        {
            "rowid": (project_id << _SHIFT) + record,
            "words": _spaced(f"{summary.title}\n{summary.byline}\n{summary.identifiers}\n{input_id or ''}"),
        }
        for record, input_id, summary in records
    ]


def _of_project(project_id: int, first: int = 0) -> ColumnElement[bool]:
    return table.c.rowid.between((project_id << _SHIFT) + first, ((project_id + 1) << _SHIFT) - 1)


def forget(database: Database, project_id: int, first: int = 0) -> None:
    database.delete_many(table, _of_project(project_id, first), size=500)


def matching(project_id: int, query: str) -> Select[int]:
    """The records that have every word of the query; the last one may be unfinished."""
    terms = [term for term in _RESOLVER.sub("", query).replace("\0", " ").split() if re.search(r"[^\W_]", term)]
    # Quoted, because `covid-19`, a DOI or `NOT` would be read as syntax.
    phrases = ['"' + _spaced(term).replace('"', '""') + '"' for term in terms[:_MOST_TERMS]]
    expression = " ".join(phrases) + "*" * bool(terms and len(terms[-1]) > 2) or '""'
    record = table.c.rowid - (project_id << _SHIFT)
    return select(record).where(table.c.words.match(expression), _of_project(project_id))
