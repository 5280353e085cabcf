"""What is still worth asking about a paper, and of which service."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from webapp.audit.outcome import Cluster
from webapp.engine.types import COUNTED_ROLES, Data, Record, Settings
from webapp.kinds.papers import merging
from webapp.kinds.papers.matching.stages import Stage, stage
from webapp.kinds.papers.references.filling import filled, holding, is_gap
from webapp.kinds.papers.references.types import (
    CROSSREF,
    OPENALEX,
    PUBMED,
    SERVICES,
    Question,
    Reply,
    citation,
    replies,
)


class Scope(NamedTuple):
    """What the user has agreed to."""

    citations: bool = False
    """Whether a paper without an identifier may be sent as a citation."""
    since: str = ""
    """Notices that were checked before this day are checked again."""


class Subject(NamedTuple):
    """A paper, with what is known of it so far."""

    cluster: Cluster
    kept: Record
    data: Data
    lenders: dict[str, str]
    has_borrowed_abstract: bool
    replies: Sequence[Reply]
    own_replies: Sequence[Reply]
    """Those of the replies that are about the kept version, under the identifiers that it has now."""

    @classmethod
    def of(cls, cluster: Cluster, settings: Settings) -> "Subject":
        members = merging.kept_first(cluster, settings)
        merged = filled(cluster, members, merging.merge(cluster, members, settings).data)
        own_replies = holding(merging.of_kept_version(cluster, members), cluster)
        return cls(cluster, members[0], *merged, list(replies(members)), own_replies)

    @property
    def lacks_abstract(self) -> bool:
        return self.has_borrowed_abstract or is_gap(self.data, "abstract")

    def identifiers(self, label: str) -> list[str]:
        """The paper's DOIs or PMIDs: its own first, and then those of its other versions."""
        values = [self.data.get(label)]
        if label not in self.cluster.typed:
            values += [member.data.get(label) for member in self.cluster.members]
        return [f"{label}:{value}" for value in dict.fromkeys(values) if value]

    def has_answer(self, question: Question, since: str = "") -> bool:
        """Whether the question was answered. A work that was found by other means answers for its identifiers."""

        def answers(reply: Reply) -> bool:
            found_as = f"doi:{reply.get('doi')}", f"pmid:{reply.get('fields', {}).get('pmid')}"
            return question.asked in (reply["asked"], *found_as)

        of_service = (reply for reply in self.replies if reply["service"] == question.service)
        return any(reply["status"] != "failed" and reply["date"] >= since and answers(reply) for reply in of_service)

    def is_checked(self, since: str) -> bool:
        """Whether a service that knows the paper has given its notices."""
        known = (reply for reply in self.replies if reply["status"] == "used" and reply["service"] in SERVICES)
        return any(reply["date"] >= since for reply in known)


def counted_clusters(clusters: Iterable[Cluster]) -> Iterator[Cluster]:
    return (
        cluster.counted() for cluster in clusters if any(member.role in COUNTED_ROLES for member in cluster.members)
    )


def _by_citation(paper: Subject, scope: Scope) -> Iterable[Question]:
    has_identifier = paper.identifiers("doi") or paper.identifiers("pmid")
    was_asked = any(reply["asked"].startswith("citation:") and reply["status"] != "failed" for reply in paper.replies)
    can_be_found = paper.kept.data["title"] and paper.data.get("type") != "registration"
    if scope.citations and can_be_found and not (has_identifier or was_asked):
        yield Question(CROSSREF, citation(paper.kept.data))


def _for_a_doi(paper: Subject, scope: Scope) -> Iterable[Question]:
    return () if paper.data["doi"] else _wanted(paper, PUBMED, paper.identifiers("pmid"), scope, has_gap=True)


def _of_crossref(paper: Subject, scope: Scope) -> Iterable[Question]:
    """The questions for Crossref, which is asked about every DOI, since it has the most notices."""
    questions = (Question(CROSSREF, asked) for asked in paper.identifiers("doi"))
    return [question for question in questions if not paper.has_answer(question, scope.since)]


def _of_pubmed(paper: Subject, scope: Scope) -> Iterable[Question]:
    data = paper.data
    has_gap = paper.lacks_abstract or is_gap(data, "pmid") or stage(data) == Stage.FORTHCOMING
    asked = paper.identifiers("pmid") if data.get("pmid") else paper.identifiers("doi")
    return _wanted(paper, PUBMED, asked[:1], scope, has_gap)


def _of_openalex(paper: Subject, scope: Scope) -> Iterable[Question]:
    asked = [*paper.identifiers("doi"), *paper.identifiers("pmid")]
    return _wanted(paper, OPENALEX, asked[:1], scope, paper.lacks_abstract)


def _wanted(paper: Subject, service: str, asked: Iterable[str], scope: Scope, has_gap: bool) -> Iterator[Question]:
    """The questions that are still open. A gap is asked about once, and notices whenever no service has given them."""
    for question in (Question(service, one) for one in asked):
        needs_notices = not paper.is_checked(scope.since) and not paper.has_answer(question, scope.since)
        if needs_notices or (has_gap and not paper.has_answer(question)):
            yield question


STEPS: Sequence[Callable[[Subject, Scope], Iterable[Question]]] = (
    _by_citation,
    _for_a_doi,
    _of_crossref,
    _of_pubmed,
    _of_openalex,
)
"""The steps, in the order of asking. The replies of each may make the later ones needless."""


def questions(paper: Subject, scope: Scope) -> set[Question]:
    return {question for step in STEPS for question in step(paper, scope)}
