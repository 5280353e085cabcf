"""What look-ups and lists of retractions have come to, paper by paper, and what a further look-up would send."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from webapp.audit.outcome import Outcome
from webapp.common import clock
from webapp.formats.csv_writer import write_csv
from webapp.kinds.papers.fields import BY_NAME
from webapp.kinds.papers.matching.stages import is_retracted
from webapp.kinds.papers.references.filling import told, warning
from webapp.kinds.papers.references.needs import Scope, Subject, counted_clusters, questions
from webapp.kinds.papers.references.types import NOTICES, RETRACTION_WATCH, Notice, Question, Reply

FILE = "look_up.csv"
GROUPS = {
    "flagged": "With a notice",
    "refused": "Reply did not fit",
    "filled": "Filled",
    "not_found": "Not found",
    "failed": "Could not be asked",
    "unchecked": "Not checked for notices",
}
"""Each group's name and label. A paper may be in several."""


class PaperResult(NamedTuple):
    """Each group that a paper is in, with the lines that say why."""

    cluster: int
    title: str
    warning: str
    groups: dict[str, list[str]]
    checked: list[str]
    """Where and when it was checked for notices."""
    has_doubtful_notice: bool


@dataclass
class Workload:
    """How many papers a look-up would ask about."""

    by_identifier: int = 0
    with_recheck: int = 0
    """The same, if the notices from before today are checked again."""
    by_citation: int = 0

    def papers(self, scope: Scope) -> int:
        by_identifier = self.with_recheck if scope.since else self.by_identifier
        return by_identifier + self.by_citation if scope.citations else by_identifier

    def count(self, paper: Subject, recheck: Scope) -> None:
        labels = {question.label for question in questions(paper, Scope(citations=True))}
        if "citation" in labels:
            self.by_citation += 1
        if labels - {"citation"}:
            self.by_identifier += 1
        if questions(paper, recheck):
            self.with_recheck += 1


@dataclass
class Overview:
    plan: Workload = field(default_factory=Workload)
    papers: int = 0
    groups: dict[str, list[PaperResult]] = field(default_factory=lambda: {name: [] for name in GROUPS})
    filled: Counter[str] = field(default_factory=Counter)
    """How many papers gained each field, by its label."""
    retracted: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    """How many papers each failure left out."""


def scope_of(citations: bool, recheck: bool) -> Scope:
    return Scope(citations, clock.now()[:10] if recheck else "")


def _subjects(outcome: Outcome) -> Iterator[Subject]:
    return (Subject.of(cluster, outcome.run.settings) for cluster in counted_clusters(outcome.clusters()))


def overview(outcome: Outcome) -> Overview:
    found, recheck = Overview(), scope_of(citations=False, recheck=True)
    for paper in _subjects(outcome):
        found.plan.count(paper, recheck)
        result = result_of(paper)
        for name in result.groups:
            found.groups[name].append(result)
        found.papers += 1
        found.filled.update(BY_NAME[name].label for name in paper.lenders)
        if is_retracted(paper.data):
            found.retracted += 1
        found.failures.update(result.groups.get("failed", ()))
    found.groups["flagged"].sort(key=lambda result: (result.warning != "Retracted", not result.warning))
    found.groups["refused"].sort(key=lambda result: not result.has_doubtful_notice)
    return found


def result_of(paper: Subject) -> PaperResult:
    data = paper.data
    of_services = [reply for reply in paper.replies if reply["service"] != RETRACTION_WATCH]
    # A reply that fits one of the paper's records is about the paper, however another record garbles its title.
    used = [_gist(reply) for reply in paper.replies if reply["status"] == "used"]
    refused = [reply for reply in paper.replies if reply["status"] == "refused" and _gist(reply) not in used]
    failed = [reply for reply in of_services if reply["status"] == "failed" and _is_still_wanted(paper, reply)]
    flags = [told(notice) for notice in data.get(NOTICES, ())]
    if is_retracted(paper.kept.data) or (is_retracted(data) and not flags):
        flags.append("Its own records mark it as retracted.")
    is_unknown = not failed and all(reply["status"] in ("not found", "failed") for reply in of_services)
    not_found = [reply for reply in of_services if reply["status"] == "not found" and reply in paper.own_replies]
    unknown_to = not_found if is_unknown else []
    checked = _distinct([_checked(reply) for reply in paper.own_replies if _is_a_check(reply)])
    groups = {
        "flagged": flags,
        "refused": list(map(_refusal, refused)),
        "filled": [f"{BY_NAME[name].label}, from {service}" for name, service in paper.lenders.items()],
        "not_found": [f"Not in {reply['service']} on {reply['date'][:10]}" for reply in unknown_to],
        "failed": [f"{reply['service']}: {reply['reason']}" for reply in failed],
        "unchecked": [] if checked else [_why_unchecked(paper, bool(failed), bool(refused), bool(unknown_to))],
    }
    in_groups = {name: _distinct(lines) for name, lines in groups.items() if lines}
    has_doubtful_notice = any(reply.get("notices") for reply in refused)
    return PaperResult(
        paper.cluster.id, data["title"] or "Untitled", warning(data), in_groups, checked, has_doubtful_notice
    )


def _gist(reply: Reply) -> tuple[str, str, list[Notice]]:
    return reply["service"], reply["asked"], reply.get("notices", [])


def _distinct(lines: list[str]) -> list[str]:
    return list(dict.fromkeys(lines))


def _is_still_wanted(paper: Subject, failure: Reply) -> bool:
    """Whether a failed question is still open. Another service may since have given all that it asked for."""
    question = Question(failure["service"], failure["asked"])
    was_a_recheck = paper.has_answer(question)
    return question in questions(paper, Scope(True, failure["date"][:10] if was_a_recheck else ""))


def _is_a_check(reply: Reply) -> bool:
    """Whether the reply checks for notices. Absence from the list of retractions does, but from a service not."""
    return reply["status"] == "used" or (reply["status"] == "not found" and reply["service"] == RETRACTION_WATCH)


def _checked(reply: Reply) -> str:
    if reply["service"] == RETRACTION_WATCH:
        return f"{RETRACTION_WATCH} (notices up to {reply['date']})" if reply["date"] else RETRACTION_WATCH
    return f"{reply['service']} ({reply['date'][:10]})"


def _refusal(reply: Reply) -> str:
    asked = "the citation" if reply["asked"].startswith("citation:") else reply["asked"]
    line = f"For {asked}, {reply['service']} has “{reply['title'] or 'Untitled'}”. {reply['reason']}"
    notices = "; ".join(map(told, reply.get("notices", ())))
    return f"{line} Check whether this notice is about your paper. {notices}" if notices else line


def _why_unchecked(paper: Subject, has_failed: bool, was_refused: bool, is_unknown: bool) -> str:
    if has_failed:
        return "A service could not be asked."
    if was_refused:
        return "The replies did not fit it."
    if is_unknown:
        return "No service knows it."
    return "It has not been looked up." if paper.data["doi"] or paper.data.get("pmid") else "It has no DOI or PMID."


def write_results(outcome: Outcome) -> Iterator[bytes]:
    def rows() -> Iterator[list[str]]:
        for paper in _subjects(outcome):
            result = result_of(paper)
            if is_retracted(paper.data):
                retracted = "yes"
            elif result.has_doubtful_notice:
                retracted = "unclear"
            else:
                retracted = "no retraction found" if result.checked else "not checked"
            cells = [" | ".join(result.groups.get(name, ())) for name in GROUPS]
            yield [str(result.cluster), result.title, paper.data["doi"], retracted, "; ".join(result.checked), *cells]

    return write_csv(("twinsift_cluster", "title", "doi", "retracted", "checked_in", *GROUPS), rows())
