"""The full-text index over titles, bylines and identifiers."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from anyascii import anyascii
from sqlalchemy import Column, ColumnElement, Integer, MetaData, Select, Table, Text, select

from webapp.kinds.base import Summary
from webapp.store.database import Database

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
_FURTHER_AUTHORS = re.compile(r"(?i)\bet al\b|(?<=\s)and(?=\s)")


def _spaced(text: str) -> str:
    """Chinese and Japanese have no spaces, so each character is indexed as a word."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def rows(project_id: int, records: Iterable[tuple[int, str | None, Summary]]) -> list[dict[str, object]]:
    return [
        {
            "rowid": (project_id << _SHIFT) + record,
            "words": _spaced(f"{one.title}\n{one.byline}\n{one.identifiers}\n{input_id or ''}\n{one.year or ''}"),
        }
        for record, input_id, one in records
    ]


def _of_project(project_id: int, first: int = 0) -> ColumnElement[bool]:
    return table.c.rowid.between((project_id << _SHIFT) + first, ((project_id + 1) << _SHIFT) - 1)


def forget(database: Database, project_id: int, first: int = 0) -> None:
    database.delete_many(table, _of_project(project_id, first), size=500)


def terms_of(query: str) -> list[str]:
    """Less the words that only announce an identifier or further authors."""
    text, links = _RESOLVER.subn(" ", query.replace("\0", " "))
    text = _FURTHER_AUTHORS.sub("", _QUERY_OF_LINK.sub("", text) if links else text)
    return [term for term in text.split() if re.search(r"[^\W_]", term)][:_MOST_TERMS]


def year_in(term: str) -> int | None:
    return int(found[1]) if (found := _YEAR.fullmatch(term)) else None


def _forms(term: str) -> set[str]:
    """An English word in the singular and the plural. A form that is no word finds nothing, and does no harm."""
    word = term.lower().strip(".,;:")
    if not (word.isascii() and word[-3:].isalpha() and len(word) > 2):
        return {term}
    forms = {word}
    for singular, plural in (("", "s"), ("s", "ses"), ("x", "xes"), ("h", "hes"), ("y", "ies"), ("is", "es")):
        for one, other in ((singular, plural), (plural, singular)):
            if word.endswith(one):
                forms.add(word.removesuffix(one) + other)
    return {form for form in forms if len(form) > 2}


def found_in(text: str, query: str) -> list[bool]:
    """For each term of the query, whether a word of `text` starts with a form of it. For text that is not indexed."""

    def plain(words: str) -> str:
        return " " + " ".join(re.findall(r"[^\W_]+", anyascii(_spaced(words)).lower()))

    searched = plain(text)
    return [any(plain(form) in searched for form in _forms(term)) for term in terms_of(query)]


def matcher(query: str) -> Callable[[str], bool]:
    """Tells whether a text that is not indexed has every term of the query, in the singular or the plural."""

    def pattern(form: str) -> str:
        return r"[\W_]+".join(map(re.escape, re.findall(r"[^\W_]+", anyascii(form).lower())))

    terms = [re.compile(rf"\b(?:{'|'.join(map(pattern, _forms(term)))})\b") for term in terms_of(query)]

    def holds(text: str) -> bool:
        plain = anyascii(text).lower()
        return bool(terms) and all(term.search(plain) for term in terms)

    return holds


def matching(project_id: int, terms: Sequence[str], unfinished: bool) -> Select[int]:
    """The records that have every term, of which the last may be `unfinished`."""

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
