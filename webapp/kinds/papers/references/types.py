"""The words that asking, reading and lending share."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, NotRequired, TypedDict

from webapp.engine.types import Data, Record

CROSSREF, PUBMED, OPENALEX, RETRACTION_WATCH = "Crossref", "PubMed", "OpenAlex", "Retraction Watch"
SERVICES = (CROSSREF, PUBMED, OPENALEX)
IDENTIFIERS = ("doi", "pmid")

RETRACTION, REINSTATEMENT, CONCERN, CORRECTION = "Retraction", "Reinstatement", "Expression of concern", "Correction"
PARTIAL_RETRACTION, WITHDRAWAL, REMOVAL = "Partial retraction", "Withdrawal", "Removal"
PUBLISHED_AS = "Published as"
NOTICES = "notices"
"""The key of a merged paper's list of `Notice`."""
FOUND_DOI, VERSIONS = "found_doi", "known_versions"
"""The keys that matching reads: a DOI that was found, and the identifiers of a preprint's article or the reverse."""

_LONGEST_CITATION = 500
_AUTHORS_CITED = 3


class Question(NamedTuple):
    service: str
    asked: str
    """What is sent, after its label: "doi:", "pmid:" or "citation:"."""

    @property
    def label(self) -> str:
        return self.asked.partition(":")[0]

    @property
    def value(self) -> str:
        return self.asked.partition(":")[2]


class Notice(TypedDict):
    what: str
    date: str
    """As much of YYYY-MM-DD as the source gives."""
    source: str
    where: str
    """The notice's own DOI or citation."""


Status = Literal["used", "refused", "not found", "failed"]
"""used       the matcher would merge the reply with the record
refused    the service knows the identifier, but as another paper's
not found  the service was asked, and does not know the paper
failed     the service could not be asked
"""


class Reply(TypedDict):
    """What came of one question, for one record. A loan lists them under "replies"."""

    service: str
    asked: str
    date: str
    status: Status
    reason: NotRequired[str]
    title: NotRequired[str]
    """The title in a reply that was refused."""
    doi: NotRequired[str]
    fields: NotRequired[Data]
    """The fields that the record lacks."""
    notices: NotRequired[list[Notice]]
    versions: NotRequired[list[str]]


def replies(members: Iterable[Record]) -> Iterator[Reply]:
    for member in members:
        if member.loan:
            yield from member.loan.get("replies", ())


def citation(data: Data) -> str:
    """What is sent of a paper that has no identifier."""
    authors = data.get("author_list", [])[:_AUTHORS_CITED] or [data.get("authors", "")]
    parts = data["title"], "; ".join(authors), data["year"], data.get("journal"), data.get("volume"), data.get("pages")
    return "citation:" + ", ".join(filter(None, parts))[:_LONGEST_CITATION]
