"""Finds the replies that bear on a record, and takes those that the matcher would merge with it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from webapp.engine.types import MATCHED, REFERENCE, Data, Job, Judgement, Override, OverrideType, Record, Settings
from webapp.kinds.papers.matching.matcher import PaperMatcher
from webapp.kinds.papers.matching.stages import is_retracted
from webapp.kinds.papers.references import filling
from webapp.kinds.papers.references.types import (
    FOUND_DOI,
    IDENTIFIERS,
    RETRACTION,
    RETRACTION_WATCH,
    SERVICES,
    VERSIONS,
    WITHDRAWAL,
    Notice,
    Question,
    Reply,
    citation,
)

_MATCHER = PaperMatcher()
_SEVERAL = "Several different papers fit the record."
_REPORT_EVERY = 200


class References:
    """The newest answer to each question, and the rows of the lists of retractions."""

    def __init__(self, settings: Settings, records: Iterable[Data] = ()) -> None:
        # An article must not lend its DOI and its pages to its preprint, however the project treats the two.
        self._settings = {**settings, "versions": "separate", "doi_only": False}
        self._answers: dict[Question, list[Data]] = {}
        self._failures: dict[Question, Data] = {}
        self._listed: dict[str, list[Data]] = defaultdict(list)
        self._list_date: str | None = None
        """The date of the newest notice in the lists. None if there is no list."""
        for data in records:
            self.add(data)

    def add(self, data: Data) -> None:
        about: Data = data[REFERENCE]
        if about["service"] == RETRACTION_WATCH:
            self._list_date = max(self._list_date or "", about["date"])
            for identifier in _identifiers(data):
                self._listed[identifier].append(data)
            return
        question = Question(about["service"], about["asked"])
        if "failed" in about:
            if about["date"] >= self._failures.get(question, about)["date"]:
                self._failures[question] = about
            return
        earlier = self._answers.get(question)
        if not earlier or _rank(earlier[0]) < _rank(data):
            self._answers[question] = [data]
        elif _rank(earlier[0]) == _rank(data) and data not in earlier:
            earlier.append(data)

    def loan(self, data: Data) -> Data | None:
        """What the references say of one record. An identifier that one reply gives leads on to further replies."""
        found: list[Reply] = []
        known = {key: data.get(key, "") for key in IDENTIFIERS}
        waiting = _identifiers(data) or [citation(data)]
        for asked in waiting:
            # A record with only a PMID has nothing in common with Crossref's reply, but for the DOI that it led to.
            for reply in self._replies(asked, data, partial(self._judge, data | known)):
                found.append(reply)
                for key, value in reply.get("fields", {}).items():
                    if key in known and not known[key]:
                        known[key] = value
                        waiting.append(f"{key}:{value}")
        if not found:
            return None
        matched = {
            FOUND_DOI: "" if data["doi"] else known["doi"],
            VERSIONS: sorted({version for reply in found for version in reply.get("versions", ())}),
        }
        return {"replies": found, MATCHED: {key: value for key, value in matched.items() if value}}

    def _judge(self, data: Data, work: Data) -> Judgement:
        return _MATCHER.compare(_MATCHER.prepare(data), _MATCHER.prepare(work), self._settings)

    def _replies(self, asked: str, data: Data, judge: Callable[[Data], Judgement]) -> Iterator[Reply]:
        for service in SERVICES:
            question = Question(service, asked)
            works, failure = self._answers.get(question), self._failures.get(question)
            if works:
                yield _of_service(question, works, data, judge)
            if failure and (not works or works[0][REFERENCE]["date"] < failure["date"]):
                yield Reply(
                    service=service, asked=asked, date=failure["date"], status="failed", reason=failure["failed"]
                )
        if self._list_date is not None and not asked.startswith("citation:"):
            absent = Reply(service=RETRACTION_WATCH, asked=asked, date=self._list_date, status="not found")
            rows = self._listed.get(asked, ())
            if not rows:
                yield absent
            for row in rows:
                yield _of_list(absent, row, judge(row))


def _rank(answer: Data) -> tuple[bool, str]:
    """The newer answer counts, but a service that no longer finds a work does not lift its retraction."""
    about = answer[REFERENCE]
    return "notices" in about, about["date"]


def _of_service(question: Question, works: Sequence[Data], data: Data, judge: Callable[[Data], Judgement]) -> Reply:
    reply = Reply(service=question.service, asked=question.asked, date=works[0][REFERENCE]["date"], status="not found")
    judged = [(work, judge(work)) for work in works if "notices" in work[REFERENCE]]
    if question.label == "citation":
        judged = [(work, judgement) for work, judgement in judged if _singles_out(judgement)]
    fitting = [work for work, judgement in judged if judgement.verdict == "merge"]
    if len({tuple(_identifiers(work)) for work in fitting}) == 1:
        work = fitting[0]
        reply["status"] = "used"
        reply["doi"] = work["doi"]
        reply["fields"] = filling.lacking(data, work)
        reply["notices"] = _notices(work, question.service)
        reply["versions"] = work[REFERENCE]["versions"]
    elif fitting:
        _refuse(reply, fitting[0], _SEVERAL)
    elif judged and question.label != "citation":
        work, judgement = judged[0]
        _refuse(reply, work, judgement.reason)
        reply["notices"] = _notices(work, question.service)
    return reply


def _refuse(reply: Reply, work: Data, reason: str) -> None:
    reply["status"] = "refused"
    reply["title"] = work["title"]
    reply["reason"] = reason


def _singles_out(judgement: Judgement) -> bool:
    """Whether enough agrees to tell a cited work from a namesake, or from its abstract at another meeting.

    In a project, the other's record would cast doubt on such a merge. A service's reply may not have it.
    """
    levels = {one.field: one.level for one in judgement.evidence}
    has_only_a_title = all(levels.get(field, "missing") == "missing" for field in ("authors", "year", "journal"))
    may_be_a_repeat = all(levels.get(field) in ("close", "conflict") for field in ("year", "journal"))
    return not (has_only_a_title or may_be_a_repeat)


def _of_list(absent: Reply, row: Data, judgement: Judgement) -> Reply:
    reply = absent.copy()
    reply["notices"] = row[REFERENCE]["notices"]
    if judgement.verdict == "merge":
        reply["status"], reply["doi"] = "used", row["doi"]
    else:
        _refuse(reply, row, judgement.reason)
    return reply


def _notices(work: Data, service: str) -> list[Notice]:
    """The work's notices, with a retraction or a withdrawal added if the service only marks it so.

    OpenAlex marks the notice of retraction itself so too, and that gets none.
    """
    notices: list[Notice] = work[REFERENCE]["notices"]
    marked = []
    if work["title"].startswith("WITHDRAWN:"):
        marked.append(WITHDRAWAL)
    if is_retracted(work) and not _MATCHER.prepare(work).notice:
        marked.append(RETRACTION)
    named = {notice["what"] for notice in notices}
    return notices + [Notice(what=what, date="", source=service, where="") for what in marked if what not in named]


def _identifiers(data: Data) -> list[str]:
    return [f"{key}:{data[key]}" for key in IDENTIFIERS if data.get(key)]


def typed_identifiers(overrides: Iterable[Override]) -> dict[int, Data]:
    """By record, the identifiers that a person put in place of its own."""
    typed: dict[int, Data] = defaultdict(dict)
    for override in overrides:
        if override.type == OverrideType.TYPED and override.field in IDENTIFIERS:
            typed[override.a][override.field] = override.value
    return typed


def give_loans(records: Iterable[Record], references: References, typed: Mapping[int, Data]) -> None:
    for record in records:
        record.loan = references.loan(record.data | typed[record.id] if record.id in typed else record.data)


def lend(records: Sequence[Record], lenders: Sequence[Record], job: Job, overrides: Sequence[Override]) -> None:
    references, typed = References(job.settings, (one.data for one in lenders)), typed_identifiers(overrides)
    for start in range(0, len(records), _REPORT_EVERY):
        job.progress("Applying look-ups", start, len(records))
        give_loans(records[start : start + _REPORT_EVERY], references, typed)
