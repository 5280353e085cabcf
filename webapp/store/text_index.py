"""The full-text index over titles, bylines and identifiers."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from anyascii import anyascii
from sqlalchemy import Column, ColumnElement, Integer, MetaData, Select, Table, Text, select

from webapp.common.parts import in_parts
from webapp.kinds.base import Kind, Summary
from webapp.store.database import Database, Row
from webapp.store.projects import Project

# An FTS5 table, which only the migration can create. A row's id is its project's, shifted, plus its record's.
table = Table("record_index", MetaData(), Column("rowid", Integer, primary_key=True), Column("words", Text))
_SHIFT = 32
_MOST_TERMS = 40
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_RESOLVER = re.compile(
    r"(?i)\b(?:https?://)?(?:dx\.)?doi\.org/|\b(?:doi|pmid|pmcid|isbn)(?::|\s+(?=\d|PMC))"
    r"|\S*(?:ncbi\.nlm\.nih\.gov|europepmc\.org|clinicaltrials\.gov)/(?:[a-z]+\d?/)*"
)
_QUERY_OF_LINK = re.compile(r"(?<=\d)/?[?#]\S*")
_INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}[,;]?")
_INITIAL_WITHIN = 1
"""Words between a family name and an initial, as in "Ruiz Sanz, J." or "Matthew J. Mimiaga"."""
_YEAR = re.compile(r"\(?((?:1[5-9]|20)\d\d)[).,;]*")
_ENDINGS = (("", "s"), ("s", "ses"), ("x", "xes"), ("h", "hes"), ("y", "ies"), ("is", "es"))
"""The endings of English words in the singular and in the plural."""
_SHORTEST_WORD = 3
_WORD = re.compile(r"[^\W_]+")
_ROWS_A_COMMIT = 500
_FURTHER_AUTHORS = re.compile(r"(?i)\bet al\b|(?<=\s)and(?=\s)")


def _spaced(text: str) -> str:
    """Put spaces around each Chinese or Japanese character, so that it is indexed as a word."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def rows(project_id: int, records: Iterable[tuple[int, str | None, Summary]]) -> list[dict[str, object]]:
    return [
        {
            "rowid": (project_id << _SHIFT) + record,
            "words": _spaced(f"{one.title}\n{one.byline}\n{one.identifiers}\n{input_id or ''}\n{one.year or ''}"),
        }
        for record, input_id, one in records
    ]


def rows_of_stored(project_id: int, kind: Kind, records: Iterable[Row]) -> list[dict[str, object]]:
    """Make the index's rows for stored records, of which it needs the columns `id`, `input_id` and `data`."""
    return rows(project_id, ((row.id, row.input_id, kind.view.summary(row.data)) for row in records))


def index_again(project: Project, records: Select[Any]) -> None:
    """Replace the index's rows for the records that a query selects."""
    for part in in_parts(project.connection.execute(records)):
        project.connection.execute(
            table.insert().prefix_with("OR REPLACE"), rows_of_stored(project.id, project.kind, part)
        )


def _of_project(project_id: int, first: int = 0) -> ColumnElement[bool]:
    return table.c.rowid.between((project_id << _SHIFT) + first, ((project_id + 1) << _SHIFT) - 1)


def forget(database: Database, project_id: int, first: int = 0) -> None:
    """Drop a project's records from the index, from the number `first` on."""
    database.delete_many(table, _of_project(project_id, first), size=_ROWS_A_COMMIT)


def terms_of(query: str) -> list[str]:
    """Cut a query into terms, without the words that only announce an identifier or further authors."""
    text, links = _RESOLVER.subn(" ", query.replace("\0", " "))
    if links:
        text = _QUERY_OF_LINK.sub("", text)
    text = _FURTHER_AUTHORS.sub("", text)
    return [term for term in text.split() if _WORD.search(term)][:_MOST_TERMS]


def year_in(term: str) -> int | None:
    found = _YEAR.fullmatch(term)
    return int(found[1]) if found else None


def _forms(term: str) -> set[str]:
    """Return an English word in the singular and the plural. A form that is no word finds nothing, and does no harm."""
    word = term.lower().strip(".,;:")
    if not (word.isascii() and len(word) >= _SHORTEST_WORD and word[-_SHORTEST_WORD:].isalpha()):
        return {term}
    forms = {word}
    for singular, plural in _ENDINGS:
        if word.endswith(singular):
            forms.add(word.removesuffix(singular) + plural)
        if word.endswith(plural):
            forms.add(word.removesuffix(plural) + singular)
    return {form for form in forms if len(form) >= _SHORTEST_WORD}


def found_in(text: str, query: str) -> list[bool]:
    """Say, for each term of the query, whether a word of a text that is not indexed starts with a form of it."""

    def plain(words: str) -> str:
        return " " + " ".join(_WORD.findall(anyascii(_spaced(words)).lower()))

    searched = plain(text)
    return [any(plain(form) in searched for form in _forms(term)) for term in terms_of(query)]


def matcher(query: str) -> Callable[[str], bool]:
    """Make a test of whether a text that is not indexed has every term of the query, in the singular or the plural."""

    def pattern(form: str) -> str:
        return r"[\W_]+".join(map(re.escape, _WORD.findall(anyascii(form).lower())))

    terms = [re.compile(rf"\b(?:{'|'.join(map(pattern, _forms(term)))})\b") for term in terms_of(query)]

    def holds(text: str) -> bool:
        plain = anyascii(text).lower()
        return bool(terms) and all(term.search(plain) for term in terms)

    return holds


def matching(project_id: int, terms: Sequence[str], unfinished: bool) -> Select[int]:
    """Select the records that have every term. If `unfinished`, the last may be the start of a word."""

    def phrase(text: str) -> str:
        # Quoted, because `covid-19`, a DOI or `NOT` would be read as syntax.
        return '"' + _spaced(text).replace('"', '""') + '"'

    choices = [sorted(map(phrase, _forms(term))) for term in terms]
    for (name, term), forms in zip(pairwise(terms), choices[1:], strict=True):
        # A record may spell the given names out, or have fewer initials.
        if name.istitle() and _INITIALS.fullmatch(term):
            forms.append(f"NEAR({phrase(name)} {phrase(term[0])}*, {_INITIAL_WITHIN})")
    if unfinished and terms:
        choices[-1].append(phrase(terms[-1]) + "*")
    expression = " AND ".join(f"({' OR '.join(forms)})" for forms in choices) or '""'
    record = table.c.rowid - (project_id << _SHIFT)
    return select(record).where(table.c.words.match(expression), _of_project(project_id))
