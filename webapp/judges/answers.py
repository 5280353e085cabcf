"""What a model or an agent said of a pair, and the decisions that follow from it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from webapp.batch.outcome import MemoryOutcome
from webapp.common.phrases import counted
from webapp.engine.ambiguity import withhold_ambiguous
from webapp.engine.pipeline import Matches
from webapp.engine.types import JUDGE_RULES, Decision, Evidence, Facts, Judgement, Record

_ORDER = ("separate", "merge", "review")

Key = tuple[bytes, bytes]
"""Names a pair by content: its records' fingerprints, sorted."""


class Answer(NamedTuple):
    a: bytes
    b: bytes
    same: bool
    confidence: float
    rationale: str
    model: str
    second: bool = False
    """Whether it re-checks another model's answer."""

    @property
    def key(self) -> Key:
        return self.a, self.b


class AnswerStore(Protocol):
    """Keeps answers between runs. Only the thread that calls `asking.ask` uses it."""

    def load(self) -> list[Answer]:
        """All answers, oldest first."""

    def save(self, answers: Sequence[Answer]) -> None: ...


def key_of(a: Record, b: Record) -> Key:
    first, second = sorted((a.fingerprint(), b.fingerprint()))
    return first, second


def standing(answers: Iterable[Answer]) -> dict[Key, tuple[Answer, Answer | None]]:
    """The newest answer on each pair, with its re-check if it has had one."""
    newest: dict[Key, tuple[Answer, Answer | None]] = {}
    for answer in answers:
        if not answer.second:
            newest[answer.key] = answer, None
        elif answer.key in newest:
            newest[answer.key] = newest[answer.key][0], answer
    return newest


def failure(facts: Facts) -> str:
    """Why some of the pairs that this run put to a judge have no verdict. Empty if all have one."""
    report = facts.get("judging")
    if not report or report.get("earlier"):
        return ""
    if report["stopped"] or not report["dead_letters"]:
        return str(report["stopped"])
    failed = counted(sum(len(letter["pairs"]) for letter in report["dead_letters"]), "pair")
    return f"{failed} got no verdict. {report['dead_letters'][0]['trace'][-1]}"


def decisions(outcome: MemoryOutcome, answers: Iterable[Answer]) -> list[Decision]:
    """The decisions to append to the engine's, in an order that depends on content alone."""
    newest = standing(answers)
    if not newest:
        return []
    holders: dict[bytes, list[int]] = {}
    for record in outcome.inputs.records:
        holders.setdefault(record.fingerprint(), []).append(record.id)

    made = []
    for (a, b), (answer, recheck) in sorted(newest.items()):
        # Records with equal content are spoken for by the first of them, which the engine links the others to.
        with_a, with_b = holders.get(a, []), holders.get(b, [])
        ends = with_a[:2] if a == b else with_a[:1] + with_b[:1]
        if len(ends) == 2:
            threshold = outcome.kind.matcher.judge_threshold(outcome.run.settings, answer.same)
            judgement = judged(answer, recheck, threshold)._replace(model=answer.model)
            made.append(Decision(ends[0], ends[1], judgement, "model"))
    made.sort(key=_strength)
    return sorted(_unambiguous(made, outcome.matches), key=_strength)


def _strength(decision: Decision) -> tuple[int, float]:
    return _ORDER.index(decision.judgement.verdict), -decision.judgement.confidence


def judged(answer: Answer, recheck: Answer | None = None, threshold: float = 0) -> Judgement:
    rule = "model-same" if answer.same else "model-different"
    reason = answer.rationale or JUDGE_RULES[rule]
    evidence = (Evidence("model", "close" if answer.same else "conflict", answer.confidence),)
    if recheck and recheck.same != answer.same:
        opinions = _opinion(answer), _opinion(recheck)
        return Judgement("review", "model-second-opinion", 0.5, " ".join(opinions), evidence)
    if answer.confidence < threshold:
        chance_of_same = answer.confidence if answer.same else round(1 - answer.confidence, 4)
        return Judgement("review", rule, chance_of_same, reason, evidence)
    return Judgement("merge" if answer.same else "separate", rule, answer.confidence, reason, evidence)


def _opinion(answer: Answer) -> str:
    return f"{answer.model} says {'same' if answer.same else 'different'}: {answer.rationale}"


def _unambiguous(made: list[Decision], matches: Matches) -> list[Decision]:
    """Withhold each merge whose vaguer side fits several records.

    A model sees one pair at a time, so its merges take the rules' word on which side says too little.
    """
    sparse = {frozenset((ruled.a, ruled.b)): ruled for ruled in matches.decisions if ruled.judgement.sparse}
    marked = []
    for decision in made:
        ruled = sparse.get(frozenset((decision.a, decision.b)))
        if ruled:
            judgement = decision.judgement._replace(sparse=ruled.judgement.sparse)
            decision = decision._replace(a=ruled.a, b=ruled.b, judgement=judgement)
        marked.append(decision)
    checked = withhold_ambiguous(matches.decisions + marked, matches.veto)[len(matches.decisions) :]
    return [_with_rationale(one, said.judgement) for one, said in zip(checked, marked, strict=True)]


def _with_rationale(checked: Decision, said: Judgement) -> Decision:
    """The decision, with what the model said added to its reason if its merge was withheld."""
    if checked.judgement.rule == said.rule:
        return checked
    reason = f"{said.reason} The merge was withheld: {checked.judgement.reason}"
    return checked._replace(judgement=checked.judgement._replace(reason=reason))
