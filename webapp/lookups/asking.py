"""Takes papers through the services, a step at a time. A service that fails costs only its own questions."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from webapp.audit.outcome import Cluster
from webapp.common.parts import in_parts
from webapp.engine.types import Data, Progress, Settings, without
from webapp.kinds.papers.references import needs
from webapp.kinds.papers.references.lending import References, give_loans
from webapp.kinds.papers.references.needs import Subject
from webapp.kinds.papers.references.types import IDENTIFIERS, Question
from webapp.lookups import services
from webapp.lookups.client import Garbled, Rejected, ServiceUnavailable
from webapp.lookups.journal import Journal
from webapp.lookups.options import LookUpOptions

_MOST_FAULTS_IN_A_ROW = 12
"""How many requests a service may reject before it is given up on. Finding one bad value in a full one takes eight."""
_GARBLED_COUNTS_AS = 6
"""A garbled reply counts as so many rejections, since it has been asked for several times."""

Answers = list[tuple[Question, dict[str, Any]]]


def copied(clusters: Iterable[Cluster]) -> list[Cluster]:
    """Return the papers to look up, each with copies of its records, so that their loans may change."""
    return [
        one._replace(members=[replace(member, data=without(member.data, "extra")) for member in one.members], memo={})
        for one in needs.counted_clusters(clusters)
    ]


def look_up(
    clusters: Sequence[Cluster],
    settings: Settings,
    earlier: Iterable[Data],
    journal: Journal,
    options: LookUpOptions,
    progress: Progress,
) -> None:
    """Add to the journal what neither it nor the `earlier` references answer. `clusters` come from `copied`."""
    references = References(settings, [*earlier, *journal.resume()])
    scope = options.scope

    def subject(number: int) -> Subject:
        """Return a paper with all that the references say of it so far."""
        progress("Working out what to ask", number, len(clusters))
        cluster = clusters[number]
        typed = {name: text for name, text in cluster.typed.items() if name in IDENTIFIERS}
        give_loans(cluster.members, references, {member.id: typed for member in cluster.members})
        return Subject.of(cluster, settings)

    with ExitStack() as stack:
        askers = {name: _Asker(name, one, progress) for name, one in services.every(options.contact).items()}
        for asker in askers.values():
            stack.enter_context(closing(asker.service.client))
        papers = [subject(number) for number in range(len(clusters))]
        tried: set[Question] = set()
        for step in needs.STEPS:
            wanted = [set(step(paper, scope)) - tried for paper in papers]
            questions = sorted(set().union(*wanted))
            if not questions:
                continue
            tried.update(questions)
            # All the questions of one step go to the same service.
            for answers in askers[questions[0].service].answers(questions):
                for data in journal.add(answers):
                    references.add(data)
            papers = [subject(number) if wanted[number] else paper for number, paper in enumerate(papers)]


class _Asker:
    """Puts questions to one service, until it has failed."""

    def __init__(self, name: str, service: services.Service, progress: Progress) -> None:
        self.name = name
        self.service = service
        self._progress = progress
        self._given_up = ""
        self._faults = 0

    def answers(self, questions: Sequence[Question]) -> Iterator[Answers]:
        done = 0
        self.service.client.tick = lambda: self._progress(f"Asking {self.name}", done, len(questions))
        waiting = deque(self._requests(questions))
        while waiting:
            request = waiting.popleft()
            answers = self._ask(request)
            settled = {question for question, _ in answers}
            rest = [question for question in request if question not in settled]
            if rest and answers:
                waiting.appendleft(rest)
            elif rest:
                # The same request would fail again. Its halves narrow down what is at fault.
                middle = (len(rest) + 1) // 2
                waiting.extendleft([rest[middle:], rest[:middle]])
            done += len(answers)
            yield answers

    def _requests(self, questions: Sequence[Question]) -> Iterator[list[Question]]:
        alike = defaultdict(list)
        for question in questions:
            alike[question.label, self.service.at_once(question.label, question.value)].append(question)
        for (_, size), its_questions in alike.items():
            yield from in_parts(its_questions, size)

    def _ask(self, request: Sequence[Question]) -> Answers:
        """Make one request, and return an answer for each question that is now settled. A single one always is."""
        if self._given_up:
            return _failed(request, self._given_up)
        try:
            found = self.service.ask(request[0].label, [question.value for question in request])
        except Rejected:
            return self._to_be_halved(request, "it rejected the request")
        except Garbled as error:
            self._count_fault(_GARBLED_COUNTS_AS, str(error))
            return _failed(request, str(error))
        except ServiceUnavailable as error:
            self._given_up = str(error)
            return _failed(request, self._given_up)
        if not found:
            return self._to_be_halved(request, "its reply was not whole")
        self._faults = 0
        return [(question, {"works": found[question.value]}) for question in request if question.value in found]

    def _to_be_halved(self, request: Sequence[Question], reason: str) -> Answers:
        """Leave a failed request unsettled, so that it is asked again in halves. A single question fails for good."""
        self._count_fault(1, reason)
        return [] if len(request) > 1 else _failed(request, reason)

    def _count_fault(self, weight: int, reason: str) -> None:
        self._faults += weight
        if self._faults >= _MOST_FAULTS_IN_A_ROW:
            self._given_up = reason


def _failed(questions: Sequence[Question], reason: str) -> Answers:
    return [(question, {"failed": reason}) for question in questions]
