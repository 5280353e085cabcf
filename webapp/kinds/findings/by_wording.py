"""Compares findings by their words, where no known type of problem tells what they report."""

from webapp.kinds.defects.similarity import RuleResult, against, compare_statements, is_quantity
from webapp.kinds.defects.vocabulary import term
from webapp.kinds.findings.finding import Finding
from webapp.kinds.findings.pair import Pair, cover, dice
from webapp.kinds.findings.problems import commonplace, furniture

# The share of their wording that two findings need, what a signal takes off it, and the band below it for review.
_THRESHOLD, _FOR_SUBJECT, _FOR_NEARNESS, _BAND = 0.6, 0.15, 0.12, 0.17


def by_wording(pair: Pair) -> RuleResult:
    a, b = pair.a, pair.b
    x, y = a.title_gist - pair.subject_words, b.title_gist - pair.subject_words
    shared, topic = (a.gist & b.gist) - pair.subject_words, (x & y) - commonplace()
    score = max(pair.similarity, (pair.similarity + dice(x, y)) / 2)
    if cover(x, y) == 1 and len(x & y) >= (1 if pair.has_subject and x == y else 2):
        score = max(score, 0.45 + pair.similarity / 2)
    threshold = _THRESHOLD - _FOR_SUBJECT * pair.has_subject - _FOR_NEARNESS * pair.close
    alike = f"They share {score:.0%} of their wording"
    if score >= threshold and (len(shared) >= 2 or (pair.has_subject and (topic or (x and x == y)))):
        if doubt := _doubt_of_wording(pair, topic):
            return unsure(f"{alike}, but {doubt}.")
        words = ", ".join([word for key, word in a.whole.spelling.items() if key in shared][:5])
        return ("merge", "same-wording", f"They describe the same problem in like words ({words}).")
    if pair.same_passage and _same_title(a, b):
        return ("merge", "same-wording", "Their titles say the same.")
    if shared and score >= threshold - _BAND:
        return unsure(f"{alike}, which is too little to be sure.")
    says_little = not (a.title_gist or a.types) or not (b.title_gist or b.types)
    if pair.has_subject and (a.spotter == b.spotter or says_little or (pair.same_passage and not (a.types or b.types))):
        return unsure("They are worded differently, but may be one problem.")
    return ("separate", "other-problem", "They report different problems.")


def _doubt_of_wording(pair: Pair, topic: frozenset[str]) -> str:
    """Like words may show only that two findings have one topic."""
    a, b = pair.a, pair.b
    if replaced := titles_part(a, b) or _one_word_replaced(a, b):
        return f"their titles differ: {replaced}"
    if not (pair.has_subject or topic or len(a.quote_gist & b.quote_gist) >= 2 or pair.gap == 0):
        return "nothing shows that they are about the same thing"
    if not pair.same_passage and (figures := other_figures(a, b)):
        return f"they give different figures: {figures}"
    known = topic | pair.subject_words
    rest = dice(a.gist - known, b.gist - known)
    for one, other in ((a, b), (b, a)):
        if one.title_types and not pair.problem and _own_words(one, other) and rest < 0.5:
            return f"only one reports {min(problem.label for problem in one.title_types)}"
    if _own_words(a, b) and _own_words(b, a) and rest < 0.2:
        return "they say different things of their topic"
    return ""


def _one_word_replaced(a: Finding, b: Finding) -> str:
    """With no type of problem in common, even a stock word may be the point: "sample size" against "effect size"."""
    x, y = a.title.sequence, b.title.sequence
    changed = [pair for pair in zip(x, y, strict=True) if pair[0] != pair[1]] if len(x) == len(y) > 2 else []
    if len(changed) == 1 and changed[0][0] in _own_words(a, b) and changed[0][1] in _own_words(b, a):
        return against(a.title.show(changed[0][0]), b.title.show(changed[0][1]))
    return ""


def _same_title(a: Finding, b: Finding) -> bool:
    """Both titles use the same words, and say more than that something is wrong."""
    x, y = (one.title.words - furniture() - {term("missing")} for one in (a, b))
    return x == y and len(x - commonplace() - {term("wrong"), term("error")}) >= 2


def _own_words(one: Finding, other: Finding) -> frozenset[str]:
    """What a title says that is nowhere in the other finding. "Missing" is said by any denial."""
    said = other.whole.words.union(*(name.parts for name in other.whole.names.values()))
    return one.title.words - said - furniture() - ({term("missing")} if other.whole.denied else set())


def titles_part(a: Finding, b: Finding) -> str:
    titles = compare_statements(a.title, b.title)
    titles.only_a &= a.title_gist - b.gist
    titles.only_b &= b.title_gist - a.gist
    return titles.replacement()


def other_figures(a: Finding, b: Finding) -> str:
    x, y = (set(filter(is_quantity, one.gist)) for one in (a, b))
    return against(min(x), min(y)) if x and y and not x & y else ""


def unsure(why: str) -> RuleResult:
    return ("review", "maybe-same-problem", why)
