"""Writes papers as CSL JSON, which Pandoc, Quarto and citation processors read."""

from collections.abc import Iterable, Iterator

from webapp.engine.types import Data
from webapp.formats.json_writer import write_array
from webapp.kinds.papers import languages, voting
from webapp.kinds.papers.fields import FIELDS
from webapp.kinds.papers.reading.own_output import ID
from webapp.kinds.papers.studies import own_registration
from webapp.kinds.papers.writing.ris import ExportedPaper, as_text, exported_type, labelled, notes

_TYPES = {
    "article": "article-journal",
    "conference": "paper-conference",
    "preprint": "article",
    "registration": "report",
    "newspaper": "article-newspaper",
    "magazine": "article-magazine",
    "presentation": "speech",
    "other": "document",
}
"""CSL has the same word for every other type."""


def write_csl(papers: Iterable[ExportedPaper]) -> Iterator[bytes]:
    return write_array(map(_item, papers), indent=True)


def _item(paper: ExportedPaper) -> Data:
    get, its_type = paper.get, exported_type(paper)
    date = get("date") or paper["year"]
    item = {
        "id": paper[ID],
        "type": _TYPES.get(its_type, its_type),
        "custom": {"twinsift_sources": paper["sources"]},
        "author": list(map(_name, voting.names(paper))),
        "editor": list(map(_name, get("editors", ()))),
        "issued": {"date-parts": [list(map(int, date.split("-")))]} if date else None,
        "number": own_registration(paper),
        **{field.csl: as_text(paper, field.name) for field in FIELDS if field.csl and get(field.name)},
        "language": next(iter(languages.tags(get("language", ""))), get("language")),
        "page": voting.whole_pages(get("pages", "")) or get("article_number"),
        "note": "\n".join(notes(paper, labelled(paper, ["registration_numbers"]))),
    }
    return {variable: value for variable, value in item.items() if value}


def _name(name: str) -> dict[str, str]:
    parts = name.split(", ", 2)
    return dict(zip(("family", "given", "suffix"), parts, strict=False)) if len(parts) > 1 else {"literal": name}
