"""Offers to settle much of a long queue from a person's answers, and keeps what they accept."""

from typing import Any, NamedTuple

from webapp.audit.action_types import PAIR_ACTIONS, ActionType
from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.engine import learning
from webapp.engine.types import AMBIGUOUS_RULE, ENGINE_RULES, LEARNED, Decision, Judgement, OverrideType
from webapp.store import derived, joins, review_queue
from webapp.store.database import Row
from webapp.store.history import actions
from webapp.store.history.actions import Actor
from webapp.store.joins import Sifted
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project
from webapp.store.runs import queue

# The queue's page works the offer out anew after each answer, and must stay quick.
_MOST_ANSWERS = 200
_MOST_OFFERED = 2000


class Offer(NamedTuple):
    """The merges that a person's answers suggest, and how many answers those were."""

    answers: int
    merges: list[Decision]

    @property
    def wrong(self) -> int:
        return round(learning.expected_wrong(self.merges))

    @property
    def digest(self) -> str:
        return review_queue.digest(merge[:2] for merge in self.merges)


def _answers(outcome: StoredOutcome) -> list[learning.Answered]:
    """Return the questions that a person answered one by one. An answer in bulk says little of any one pair."""
    singly = actions.standing(outcome.project, action_types=PAIR_ACTIONS)[-_MOST_ANSWERS:]
    is_same = {frozenset((row.a, row.b)): row.type == OverrideType.SAME for row in singly}
    answered = []
    for row in outcome.decisions_on(actions.named_by(singly)):
        pair = frozenset((row.a, row.b))
        if row.verdict == "review" and row.rule != AMBIGUOUS_RULE and pair in is_same:
            answered.append((derived.decision_of(row).judgement, is_same[pair]))
    return answered


def _is_spreading(outcome: StoredOutcome, answered: int) -> bool:
    """Return whether the queue is long, and has had too few answers to learn from."""
    is_long = outcome.awaiting_review + answered >= learning.LONG_QUEUE
    return bool(outcome.kind.matcher.learnable) and is_long and answered < learning.SPREAD_ANSWERS


def next_question(outcome: StoredOutcome) -> Row | None:
    """Return the pair to ask about next: the head of the queue, or at first pairs from all over a long one."""
    pairs = review_queue.waiting(outcome, most=1)
    # A pair that was skipped, or brought back by an undo, keeps its place.
    if pairs and not pairs[0].skipped:
        answered = review_queue.answered(outcome)
        if _is_spreading(outcome, answered):
            unskipped = outcome.awaiting_review - review_queue.skipped(outcome)
            pairs = review_queue.waiting(outcome, skip=learning.spread_position(answered, unskipped), most=1)
    return pairs[0] if pairs else None


def offer(outcome: StoredOutcome) -> Offer:
    answers = _answers(outcome) if outcome.kind.matcher.learnable else []
    if len(answers) < learning.FEWEST_ANSWERS:
        return Offer(len(answers), [])
    taken = _offered_before(outcome.project)
    waiting = [
        derived.decision_of(row)
        for row in review_queue.waiting(outcome, most=_MOST_OFFERED)
        if row.rule in outcome.kind.matcher.learnable and row.skipped <= 0 and (row.a, row.b) not in taken
    ]
    return Offer(len(answers), learning.suggest(answers, waiting))


def sifted(outcome: StoredOutcome, found: Offer) -> Sifted:
    """Part an offer into the merges that a run will make and those that it would refuse. This is slow."""
    return joins.sift(outcome, found.merges, by_rule=True)


def accept(outcome: StoredOutcome, actor: Actor, shown: str) -> int:
    """Accept the offer whose digest was `shown`, and ask for the run that makes its merges."""
    found = offer(outcome)
    if found.digest != shown:
        raise review_queue.Stale("The suggestion has changed since you saw it, so nothing was done. Look at it again.")
    merges, _, refused = sifted(outcome, found)
    if not merges:
        raise InputError("Your answers suggest no pair that can be merged unseen, so nothing was done.")
    summary = f"Accepted {counted(len(merges), 'merge')} learned from {counted(found.answers, 'answer')}"
    if refused:
        summary += f", and held back {review_queue.listed(refused)}"
    detail = {"pairs": [[merge.a, merge.b, merge.judgement.confidence] for merge in merges], "refused": list(refused)}
    action_id = actions.append(outcome.project, actor, ActionType.LEARN, summary, detail)
    queue.add(outcome.project, "Learned merges accepted")
    return action_id


def _details(project: Project) -> list[dict[str, Any]]:
    return [row.detail for row in actions.standing_actions(project, ActionType.LEARN)]


def accepted(project: Project) -> dict[tuple[int, int], float]:
    """Return every accepted pair, with its chance."""
    return {(a, b): chance for detail in _details(project) for a, b, chance in detail["pairs"]}


def _offered_before(project: Project) -> set[tuple[int, int]]:
    return {(a, b) for detail in _details(project) for a, b, *_ in (*detail["pairs"], *detail.get("refused", ()))}


def as_decisions(row: Row) -> list[Decision]:
    """Return the pairs of an accepted offer, with those that were held back first."""
    held_back = Judgement("review", LEARNED, 0.5, "It was held back, since it could join records that differ.")
    found = [Decision(a, b, held_back, "person") for a, b in row.detail.get("refused", ())]
    for a, b, chance in row.detail["pairs"]:
        found.append(Decision(a, b, Judgement("merge", LEARNED, chance, ENGINE_RULES[LEARNED])))
    return found
