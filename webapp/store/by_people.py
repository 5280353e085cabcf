"""Shows people's overrides as decisions, for the log, the pages and the account."""

from collections.abc import Callable, Collection, Iterator, Mapping

from webapp.audit.account import Link
from webapp.audit.action_types import SPLIT_ACTIONS, ActionType
from webapp.audit.outcome import Effort
from webapp.engine.groups import Groups
from webapp.engine.types import SAME_STUDY, Decider, Decision, Judgement, OverrideType
from webapp.store import derived
from webapp.store.database import Row
from webapp.store.history import actions
from webapp.store.history.actions import StandingOverride

_REST_RULE = "rest-of-cluster"
PERSON_RULES = {
    "person-same": "A person marked the two records as the same.",
    "person-different": "A person marked the two records as different.",
    _REST_RULE: "They were in one cluster that a person took other records out of, and stay together.",
}


class Credits:
    """Tells who would have merged two records if people had said nothing."""

    def __init__(self, decisions_on: Callable[[Collection[int]], list[Row]]) -> None:
        self._decisions_on = decisions_on
        self._by_rules = Groups()
        self._by_rules_and_models = Groups()
        self._traced: set[int] = set()

    def trace(self, records: set[int]) -> None:
        """Follow the run's merges from these records, as far as they go."""
        frontier = records - self._traced
        while frontier:
            self._traced |= frontier
            decisions = map(derived.decision_of, self._decisions_on(frontier))
            merges = [one for one in decisions if one.judgement.verdict == "merge"]
            for one in merges:
                self._by_rules_and_models.join(one.a, one.b)
                if one.by == "rule":
                    self._by_rules.join(one.a, one.b)
            frontier = actions.named_by(merges) - self._traced

    def decider(self, a: int, b: int) -> Decider:
        """Return who gets the credit for two records that have been traced."""
        if self._by_rules.together(a, b):
            return "rule"
        return "model" if self._by_rules_and_models.together(a, b) else "person"


def decisions(
    overrides: list[StandingOverride], clusters_of: Callable[[Collection[int]], Mapping[int, int]], credits: Credits
) -> Iterator[Decision]:
    """Yield overrides on pairs as decisions, newest first. A split is one decision for each two clusters it parts."""
    cluster = clusters_of(actions.named_by(row for row in overrides if row.action_type in SPLIT_ACTIONS))
    credits.trace(actions.named_by(row for row in overrides if _holds_the_rest(row)))
    parted = set()
    for row in reversed(overrides):
        if _holds_the_rest(row):
            yield _rest_of_cluster(row, credits)
        elif row.action_type in SPLIT_ACTIONS:
            parting = row.action_id, frozenset((cluster[row.a], cluster[row.b]))
            if parting not in parted:
                parted.add(parting)
                yield person_decision(row)
        else:
            yield person_decision(row)


def _holds_the_rest(row: StandingOverride) -> bool:
    """Return whether an override only keeps a group whole after a split."""
    return row.action_type in SPLIT_ACTIONS and row.type == OverrideType.SAME


def _rest_of_cluster(row: StandingOverride, credits: Credits) -> Decision:
    """Credit a merge that nobody made directly to whoever had tied the two through the records that left."""
    reason = f"They were in one cluster, and stayed together when {row.who} took other records out of it."
    judgement = Judgement("merge", _REST_RULE, 1.0, reason)
    return Decision(row.a, row.b, judgement, credits.decider(row.a, row.b), "joined")


def person_decision(row: StandingOverride) -> Decision:
    reason = _reason(row)
    if row.note:
        reason += f" Note: {row.note}"
    return Decision.of_person(row.a, row.b, row.type == OverrideType.SAME, reason, relation=row.value)


def _reason(row: StandingOverride) -> str:
    if row.action_type == ActionType.TAKE_OUT:
        return f"{row.who} took #{row.a} out of the cluster that holds #{row.b}."
    if row.action_type == ActionType.CONFIRM:
        return f"{row.who} checked the merge, and confirmed it."
    if row.type == OverrideType.SAME:
        answer = "the same"
    elif row.value == SAME_STUDY:
        answer = "two reports of one study"
    else:
        answer = "different"
    if row.action_type == ActionType.BULK:
        answer += ", in bulk"
    return f"{row.who} marked them as {answer}."


def effort(in_force: list[StandingOverride], automatic: list[Link]) -> Effort:
    """Count what people decided: actions one by one, and pairs in bulk. A merge that the run made too is left out."""
    if not in_force:
        return Effort()
    merged = Groups()
    for a, b, _ in automatic:
        merged.join(a, b)
    decided = [row for row in in_force if row.type == OverrideType.DIFFERENT or not merged.together(row.a, row.b)]
    singly = {row.action_id for row in decided if row.action_type != ActionType.BULK}
    in_bulk = [row for row in decided if row.action_type == ActionType.BULK]
    return Effort(len(singly), len(in_bulk))
