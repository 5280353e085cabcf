"""Groups the reports of one study: by a trial's number, by the matcher's relations, and by a person's word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from webapp.audit.facets import SEVERAL_TRIALS, Card
from webapp.audit.outcome import Outcome
from webapp.audit.studies import Studies, Study, StudyReport
from webapp.engine.groups import Groups
from webapp.engine.types import Data, Judgement, Record
from webapp.kinds.papers.categories import ARTICLE
from webapp.kinds.papers.publication_types import MEETING_ABSTRACT
from webapp.kinds.papers.reading import registers

_SIMILAR = "similar paper"
_REASONS = {
    "meeting abstract": "A meeting abstract and a report with nearly its title",
    "erratum": "A paper and its erratum",
    "retraction": "A paper and its retraction notice",
    "supplement": "A paper and its supplement",
    "other version": "Two versions of one work",
    _SIMILAR: "One abstract, presented at several meetings",
}
"""The matcher's relations that make two papers reports of one study. A comment on a paper is no report."""
_SAME_TITLE = 0.8
_ORDER_IN_A_YEAR = ("registration", "protocol", MEETING_ABSTRACT, "preprint", ARTICLE, "notice")
"""A trial is registered, and then presented, before it is published and corrected."""
_UNDATED = 9999
_BY_PERSON = "A person said that they report one study"
_POOLING = re.compile(
    r"(?i)\b(?:pooled|pooling|meta-?analys[ie]s|integrated (?:safety )?analys[ie]s|systematic review)"
)
_OF_SEVERAL = re.compile(r"(?i)\b(?:two|three|four|five|both|[2-9])\b(?: [\w/,-]+){0,5} (?:trials|studies)\b")


def own_registration(paper: Mapping[str, Any]) -> str:
    """The number of the trial that a registration registers. It is empty for any other paper."""
    numbers = paper.get("registration_numbers") if paper.get("type") == "registration" else None
    return numbers[0] if numbers else ""


def own_trials(category: str, members: Sequence[Record], merged: Data) -> tuple[str, ...]:
    """The numbers of the trial that a paper reports. One trial may be in several registers, but only once in each."""
    if category == "registration":
        # Its text cites other trials, such as the one that it follows.
        own = (member.data.get("registration_numbers", ()) for member in members)
        by_register = {registers.register(numbers[0]): numbers[0] for numbers in own if numbers}
        return tuple(sorted(by_register.values()))
    title, abstracts = merged["title"], {member.data.get("abstract", "") for member in members}
    stated = merged.get("registration_numbers", [])
    numbers = {*stated, *(number for text in (title, *abstracts) for number in registers.cited(text))}
    if len(stated) == 1:
        # A database's own field outranks the earlier trials that an abstract mentions.
        numbers = {one for one in numbers if one in stated or registers.register(one) != registers.register(stated[0])}
    if not numbers:
        return ()
    is_in_one_register_twice = len(set(map(registers.register, numbers))) < len(numbers)
    speaks_of_several = len(numbers) > 1 and _OF_SEVERAL.search(f"{title} {merged.get('abstract', '')}")
    if category == "review" or _POOLING.search(title) or is_in_one_register_twice or speaks_of_several:
        return (SEVERAL_TRIALS,)
    return tuple(sorted(numbers))


class _Linker:
    """Joins papers, but never two trials of one register, nor a trial and a paper that reports several."""

    def __init__(self, cards: Mapping[int, Card]) -> None:
        self.groups = Groups()
        self.reasons: dict[int, str] = {}
        self._trials = {cluster: set(card.trials) for cluster, card in cards.items()}
        """The trials' numbers of each group."""

    def link(self, a: int, b: int, reason: str, *, insist: bool = False) -> None:
        first, second = self.groups.of(a), self.groups.of(b)
        trials = self._trials[first] | self._trials[second]
        adds_nothing = trials in (self._trials[first], self._trials[second]) and SEVERAL_TRIALS not in trials
        if first != second and (insist or adds_nothing or _is_one_trial(trials)):
            self.groups.join(a, b)
            self._trials[self.groups.of(a)] = trials
            for cluster in a, b:
                self.reasons.setdefault(cluster, reason)


def _is_one_trial(trials: set[str]) -> bool:
    if SEVERAL_TRIALS in trials:
        return len(trials) == 1
    return len(set(map(registers.register, trials))) == len(trials)


def find(outcome: Outcome) -> Studies:
    """The studies that the outcome's papers report."""
    marks = outcome.study_marks()
    relations = sorted(set(outcome.relations(_REASONS, _is_close)))
    cards = outcome.cards({cluster for relation in (*relations, *marks.joined) for cluster in relation[:2]})
    free = {cluster: card for cluster, card in cards.items() if cluster not in marks.left}
    linker = _Linker(cards)
    _link_by_numbers(linker, free)
    for a, b, name in relations:
        reason = _reason(name, free[a], free[b]) if a in free and b in free else ""
        if reason:
            linker.link(a, b, reason)
    for a, b, *_ in marks.joined:
        if a in cards and b in cards:
            linker.link(a, b, _BY_PERSON, insist=True)
    return _studies(linker, cards, marks.names)


def _studies(linker: _Linker, cards: Mapping[int, Card], given_names: Mapping[int, str]) -> Studies:
    """The linked groups as studies, and the registrations that have no report."""
    groups: dict[int, list[StudyReport]] = defaultdict(list)
    for cluster in sorted(cards, key=lambda cluster: _in_order_of_time(cluster, cards[cluster])):
        groups[linker.groups.of(cluster)].append(StudyReport(cluster, cards[cluster], linker.reasons.get(cluster, "")))
    several = sorted((reports for reports in groups.values() if len(reports) > 1), key=_first_cluster)
    studies = _named(several, given_names)
    unreported = (reports for reports in groups.values() if all(map(_is_registration, reports)))
    return Studies(
        sorted(studies, key=lambda study: (-len(study.reports), study.name)),
        [report for reports in unreported for report in reports],
        {report.cluster: study.name for study in studies for report in study.reports},
    )


def _link_by_numbers(linker: _Linker, cards: Mapping[int, Card]) -> None:
    """Links the papers that give one trial's number.

    Papers with one number go first, so that one which names two registers cannot pull a trial's reports apart.
    """
    first_with: dict[str, int] = {}
    for cluster in sorted(cards, key=lambda cluster: (len(cards[cluster].trials), cluster)):
        for number in cards[cluster].trials:
            if number != SEVERAL_TRIALS:
                linker.link(first_with.setdefault(number, cluster), cluster, f"It gives the trial's number, {number}")


def _is_close(judgement: Judgement) -> bool:
    """Whether the two are as alike as one study's reports. The matcher also relates papers that only share a topic."""
    if judgement.relation in ("erratum", "retraction", "supplement"):
        return True
    evidence = {one.field: one for one in judgement.evidence}
    title, authors = evidence.get("title"), evidence.get("authors")
    is_same_title = title is not None and (title.level == "equal" or (title.score or 0) >= _SAME_TITLE)
    # A thesis shares a topic and some authors with many of its group's articles.
    doubtful = ("conflict", "close") if judgement.relation == "other version" else ("conflict",)
    return is_same_title and not (authors and authors.level in doubtful)


def _reason(relation: str, *cards: Card) -> str:
    """Why a relation makes two papers one study, if it does. Two articles that are only alike may report two."""
    if relation != _SIMILAR:
        return _REASONS[relation]
    categories = {card.profile.category for card in cards}
    if categories == {MEETING_ABSTRACT}:
        return _REASONS[relation]
    if "protocol" in categories and len(categories) > 1:
        return "A protocol, and a paper by its authors with nearly its title"
    return ""


def _is_registration(report: StudyReport) -> bool:
    return report.card.profile.category == "registration"


def _in_order_of_time(cluster: int, card: Card) -> tuple[int, int, int]:
    category = card.profile.category if card.profile.category in _ORDER_IN_A_YEAR else ARTICLE
    return card.profile.year or _UNDATED, _ORDER_IN_A_YEAR.index(category), cluster


def _first_cluster(reports: Iterable[StudyReport]) -> int:
    return min(report.cluster for report in reports)


def _named(groups: Sequence[list[StudyReport]], given: Mapping[int, str]) -> list[Study]:
    """A study has the name that a person gave it last, or else its trial's number, or its first author and year."""
    age = {cluster: position for position, cluster in enumerate(given)}
    uses: Counter[str] = Counter()
    studies = []
    for reports in groups:
        numbers = Counter(number for report in reports for number in report.card.trials if number != SEVERAL_TRIALS)
        trials = [number for number, _ in numbers.most_common()]
        named = [report.cluster for report in reports if report.cluster in given]
        name = given[max(named, key=age.__getitem__)] if named else ""
        if not name:
            name = trials[0] if trials else _author_and_year(reports)
        unique = name
        while uses[unique]:
            uses[name] += 1
            unique = f"{name} ({uses[name]})"
        uses[unique] += 1
        studies.append(Study(unique, trials, reports))
    return studies


def _author_and_year(reports: Sequence[StudyReport]) -> str:
    first = next((report.card for report in reports if report.card.author), reports[0].card)
    return f"{first.author or 'Anonymous'} {first.profile.year or ''}".strip()
