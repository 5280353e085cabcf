"""When two findings are the same problem with the same subject."""

import re

from webapp.engine.types import Conflict, Judgement
from webapp.kinds.defects.similarity import RuleResult, against, compare_statements
from webapp.kinds.defects.vocabulary import term
from webapp.kinds.findings.by_type import by_type
from webapp.kinds.findings.by_wording import by_wording, unsure
from webapp.kinds.findings.finding import Finding
from webapp.kinds.findings.pair import Pair
from webapp.kinds.findings.problems import in_common
from webapp.kinds.findings.subjects import compare_subjects

RULES = {
    "same-problem": "Both report the same type of problem, with the same symbol, equation, passage or topic.",
    "same-wording": "They describe the problem in much the same words. Nearness and a shared subject lower the bar.",
    "maybe-same-problem": "They are alike, but may be two problems, or one problem with two subjects.",
    "other-subject": "They are about different symbols, equations, terms or passages.",
    "other-problem": "They report different problems.",
}

_DEMAND = re.compile(r"\b(?:should|must|ought|need|require)", re.IGNORECASE)


def decide(pair: Pair) -> Judgement:
    verdict, rule, reason = _apply_rules(pair)
    if verdict == "merge" and (doubt := _doubt(pair)):
        verdict, rule, reason = unsure(f"They are alike, but {doubt}.")
    signals, similarity = pair.signals(), pair.similarity
    confidence = {"merge": 0.8 + 0.19 * similarity, "review": 0.3 + 0.4 * similarity, "separate": 1 - 0.3 * similarity}
    # "No error bars" fits both "No error bars in Figure 2" and "No error bars in Figure 5", and must not pick one.
    general = [bool(other.subjects) and not one.subjects for one, other in ((pair.a, pair.b), (pair.b, pair.a))]
    sparse = verdict == "merge" and not pair.has_subject
    return Judgement(
        verdict,
        rule,
        round(confidence[verdict], 2),
        " ".join((reason, *signals.values())),
        pair.evidence(),
        relation=next(iter(signals), "") if verdict == "separate" else "",
        sparse="a" if sparse and general[0] else "b" if sparse and general[1] else "",
    )


def conflict(a: Finding, b: Finding) -> Conflict | None:
    """Keeps a finding that fits two others from tying together two subjects or two problems."""
    problem = in_common(a.types, b.types)
    if clash := compare_subjects(a, b, terms_only=bool(problem and problem.scope == "term")).clash:
        return Conflict(f"Two findings in these clusters are about different things: {clash}.")
    if a.title_types and b.title_types and not problem:
        return Conflict("Two findings in these clusters report different problems.")
    if difference := _titles_contradict(a, b, denials=False):
        return Conflict(f"Two titles in these clusters differ: {difference}.")
    return None


def _apply_rules(pair: Pair) -> RuleResult:
    a, b, problem = pair.a, pair.b, pair.problem
    if clash := pair.subjects.clash:
        if problem and problem.scope == "passage" and pair.same_passage and pair.gap == 0:
            return unsure(f"Both report {problem.label}, but they name {clash}.")
        return ("separate", "other-subject", f"They are about different things: {clash}.")
    if problem:
        return by_type(pair, problem)
    if a.title_types and b.title_types:
        labels = against(*(min(problem.label for problem in one.types) for one in (a, b)))
        overlap = in_common(a.types, b.side_types) or in_common(b.types, a.side_types)
        if overlap and pair.has_subject:
            return unsure(f"One mentions what the other reports, but their titles give {labels}.")
        return ("separate", "other-problem", f"They report different problems: {labels}.")
    return by_wording(pair)


def _doubt(pair: Pair) -> str:
    """What stops any merge."""
    if pair.subjects.uneven:
        return "one is about more things than the other"
    # "Not clustered" and "should be clustered" are one problem, as are "no baseline" and "baseline needed".
    demanded = any(_DEMAND.search(one.texts[0]) for one in (pair.a, pair.b))
    difference = _titles_contradict(pair.a, pair.b, denials=not (pair.problem or demanded))
    return f"their titles differ: {difference}" if difference else ""


def _titles_contradict(a: Finding, b: Finding, denials: bool) -> str:
    titles = compare_statements(a.title, b.title)
    # A figure in one title is no disagreement if the other finding gives it too.
    titles.only_a -= b.whole.words
    titles.only_b -= a.whole.words
    # In a claim about code these are conditions. In a title they are only ways to put a complaint.
    return titles.contradiction(denials, ignored=[term(word) for word in ("missing", "before", "after")])
