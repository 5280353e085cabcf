"""When two findings are the same problem with the same subject."""

from webapp.engine.types import Conflict, Judgement
from webapp.kinds.defects.likeness import Answer, against, is_quantity, liken
from webapp.kinds.defects.vocabulary import term
from webapp.kinds.review.finding import Finding
from webapp.kinds.review.pair import Pair, cover, dice
from webapp.kinds.review.problems import TYPES, ProblemType, commonplace, furniture, in_common
from webapp.kinds.review.subjects import TERMS, compare_subjects

RULES = {
    "same-problem": "Both report the same type of problem, with the same symbol, equation, passage or topic.",
    "same-wording": "They describe the problem in much the same words. Nearness and a shared subject lower the bar.",
    "maybe-same-problem": "They are alike, but may be two problems, or one problem with two subjects.",
    "other-subject": "They are about different symbols, equations, terms or passages.",
    "other-problem": "They report different problems.",
}

# The share of their wording that two findings need, what a signal takes off it, and the band below it for review.
_BAR, _FOR_SUBJECT, _FOR_NEARNESS, _BAND = 0.6, 0.15, 0.12, 0.17
_WHOLES = {"equation", "result", "source"}


def judge(pair: Pair) -> Judgement:
    verdict, rule, reason = _answer(pair)
    if verdict == "merge" and (doubt := _doubt(pair)):
        verdict, rule, reason = _unsure(f"They are alike, but {doubt}.")
    signals, similarity = pair.signals(), pair.similarity
    confidence = {"merge": 0.8 + 0.19 * similarity, "review": 0.3 + 0.4 * similarity, "separate": 1 - 0.3 * similarity}
    # "No error bars" fits both "No error bars in Figure 2" and "No error bars in Figure 5", and must not pick one.
    general = [bool(other.subjects) and not one.subjects for one, other in ((pair.a, pair.b), (pair.b, pair.a))]
    vague = verdict == "merge" and not pair.has_subject
    return Judgement(
        verdict,
        rule,
        round(confidence[verdict], 2),
        " ".join((reason, *signals.values())),
        pair.evidence(),
        relation=next(iter(signals), "") if verdict == "separate" else "",
        vague="a" if vague and general[0] else "b" if vague and general[1] else "",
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


def _answer(pair: Pair) -> Answer:
    a, b, problem = pair.a, pair.b, pair.problem
    if clash := pair.subjects.clash:
        if problem and problem.scope == "passage" and pair.same_passage and pair.gap == 0:
            return _unsure(f"Both report {problem.label}, but they name {clash}.")
        return Answer("separate", "other-subject", f"They are about different things: {clash}.")
    if problem:
        answer = {"term": _of_term, "passage": _of_passage, "paper": _of_paper}[problem.scope](pair, problem)
        if a.title_types and b.title_types:
            return answer
        # A description may mention a problem in passing, under a title that is about another.
        if not any(_says_more(one, other) for one, other in ((a, b), (b, a))):
            return answer
        worded = _by_wording(pair)
        return _perhaps(problem, True) if worded.verdict == "separate" and answer.verdict == "merge" else worded
    if a.title_types and b.title_types:
        labels = against(*(min(problem.label for problem in one.types) for one in (a, b)))
        overlap = in_common(a.types, b.side_types) or in_common(b.types, a.side_types)
        if overlap and pair.has_subject:
            return _unsure(f"One mentions what the other reports, but their titles give {labels}.")
        return Answer("separate", "other-problem", f"They report different problems: {labels}.")
    return _by_wording(pair)


def _of_term(pair: Pair, problem: ProblemType) -> Answer:
    """The term is the subject, wherever it occurs."""
    a, b = pair.a, pair.b
    x, y = a.title_gist, b.title_gist
    titled = any(name.key in one.title.names for name in pair.subjects.shared for one in (a, b))
    if titled or (x and x == y and not all(map(_names_a_term, (a, b)))):
        return _same(problem)
    if x - y and y - x:
        return _perhaps(problem, bool(pair.subjects.shared))
    if pair.subjects.shared:
        return _same(problem)
    if pair.same_passage and not (_names_a_term(a) or _names_a_term(b)) and pair.similarity >= 0.7:
        return _same(problem)
    return _perhaps(problem, bool(x & y) or pair.same_passage)


def _of_passage(pair: Pair, problem: ProblemType) -> Answer:
    """A paper may have many of these, so the equation, the passage or the claim must be the same."""
    a, b = pair.a, pair.b
    x, y = a.title_gist, b.title_gist
    sorts = {name.sort for name in pair.subjects.shared}
    # An equation is small enough to have one wrong sign. A theorem may have two assumptions that lack a reason.
    if ("equation" in sorts and problem in TYPES) or (sorts & _WHOLES and not (x - b.gist and y - a.gist)):
        return _same(problem)
    if pair.same_passage:
        two_parts = (x - b.gist) & a.quote_gist and (y - a.gist) & b.quote_gist
        return _perhaps(problem, True) if two_parts else _same(problem)
    quotes, common = cover(a.quote_gist, b.quote_gist), a.quote_gist & b.quote_gist
    enough = quotes == 1 or (quotes >= (0.6 if pair.close else 0.75) and not liken(a.quote, b.quote).replacement())
    if len(common) >= 2 and enough:
        return _same(problem)
    # A table holds many things, so it is too wide a subject.
    named = any(name.sort != "display" for name in pair.subjects.shared)
    if named and not (x - y and y - x):
        return _same(problem)
    # Titles tell which claim is meant only if the quotes bear them out, or there is no quote to ask.
    topic, unquoted = (x & y) - commonplace(), not (a.passage and b.passage)
    if cover(x, y) == 1 and len(topic) >= (1 if x == y and not unquoted else 2):
        lone = len(topic) == 1 and liken(a.quote, b.quote).replacement()
        if unquoted or (len(topic & common) >= min(len(topic), 2) and not lone):
            return _same(problem)
    if pair.gap == 0 and unquoted and pair.similarity >= 0.5:
        return _same(problem)
    alike = named or pair.gap == 0 or (len(common) >= 2 and quotes >= 0.5) or cover(x, y) >= 0.5
    return _perhaps(problem, alike or (unquoted and pair.close))


def _of_paper(pair: Pair, problem: ProblemType) -> Answer:
    """A paper has this once, unless the titles narrow it to different parts."""
    a, b = pair.a, pair.b
    if a.title_gist <= b.gist or b.title_gist <= a.gist or (a.title_gist & b.title_gist and not _titles_part(a, b)):
        return _same(problem)
    return _perhaps(problem, True)


def _by_wording(pair: Pair) -> Answer:
    a, b = pair.a, pair.b
    x, y = a.title_gist - pair.subject_words, b.title_gist - pair.subject_words
    shared, topic = (a.gist & b.gist) - pair.subject_words, (x & y) - commonplace()
    score = max(pair.similarity, (pair.similarity + dice(x, y)) / 2)
    if cover(x, y) == 1 and len(x & y) >= (1 if pair.has_subject and x == y else 2):
        score = max(score, 0.45 + pair.similarity / 2)
    bar = _BAR - _FOR_SUBJECT * pair.has_subject - _FOR_NEARNESS * pair.close
    alike = f"They share {score:.0%} of their wording"
    if score >= bar and (len(shared) >= 2 or (pair.has_subject and (topic or (x and x == y)))):
        if doubt := _doubt_of_wording(pair, topic):
            return _unsure(f"{alike}, but {doubt}.")
        words = ", ".join([word for key, word in a.whole.spelling.items() if key in shared][:5])
        return Answer("merge", "same-wording", f"They describe the same problem in like words ({words}).")
    if shared and score >= bar - _BAND:
        return _unsure(f"{alike}, which is too little to be sure.")
    says_little = not (a.title_gist or a.types) or not (b.title_gist or b.types)
    if pair.has_subject and (a.spotter == b.spotter or says_little or (pair.same_passage and not (a.types or b.types))):
        return _unsure("They are worded differently, but may be one problem.")
    return Answer("separate", "other-problem", RULES["other-problem"])


def _doubt_of_wording(pair: Pair, topic: frozenset[str]) -> str:
    """Like words may show only that two findings have one topic."""
    a, b = pair.a, pair.b
    if replaced := _titles_part(a, b):
        return f"their titles differ: {replaced}"
    if not (pair.has_subject or topic or len(a.quote_gist & b.quote_gist) >= 2 or pair.gap == 0):
        return "nothing shows that they are about the same thing"
    if not pair.same_passage and (figures := _other_figures(a, b)):
        return f"they give different figures: {figures}"
    known = topic | pair.subject_words
    rest = dice(a.gist - known, b.gist - known)
    if not pair.problem and (a.title_types or b.title_types) and rest < 0.5:
        return f"only one reports {min(problem.label for problem in a.title_types | b.title_types)}"
    if _own_words(a, b) and _own_words(b, a) and rest < 0.2:
        return "they say different things of their topic"
    return ""


def _own_words(one: Finding, other: Finding) -> frozenset[str]:
    """What a title says that is nowhere in the other finding. "Missing" is said by any denial."""
    said = other.whole.words.union(*(name.parts for name in other.whole.names.values()))
    return one.title.words - said - furniture() - ({term("missing")} if other.whole.denied else set())


def _doubt(pair: Pair) -> str:
    """What stops any merge."""
    if pair.subjects.uneven:
        return "one is about more things than the other"
    # "No baseline" and "baseline needed" are one problem, so a denial matters only where the type is unknown.
    difference = _titles_contradict(pair.a, pair.b, denials=not pair.problem)
    return f"their titles differ: {difference}" if difference else ""


def _titles_contradict(a: Finding, b: Finding, denials: bool) -> str:
    titles = liken(a.title, b.title)
    # A figure in one title is no disagreement if the other finding gives it too.
    titles.only_a -= b.whole.words
    titles.only_b -= a.whole.words
    return titles.contradiction(denials)


def _titles_part(a: Finding, b: Finding) -> str:
    titles = liken(a.title, b.title)
    titles.only_a &= a.title_gist - b.gist
    titles.only_b &= b.title_gist - a.gist
    return titles.replacement()


def _other_figures(a: Finding, b: Finding) -> str:
    x, y = (set(filter(is_quantity, one.gist)) for one in (a, b))
    return against(min(x), min(y)) if x and y and not x & y else ""


def _says_more(one: Finding, other: Finding) -> bool:
    return not one.title_types and len(one.title_gist - other.gist - other.quote_gist) >= 2


def _names_a_term(finding: Finding) -> bool:
    return any(name.sort in TERMS for name in finding.subjects)


def _same(problem: ProblemType) -> Answer:
    return Answer("merge", "same-problem", f"Both report {problem.label}.")


def _perhaps(problem: ProblemType, alike: bool) -> Answer:
    if alike:
        return _unsure(f"Both report {problem.label}, but it may not be the same one.")
    return Answer("separate", "other-subject", f"Both report {problem.label}, but not the same one.")


def _unsure(why: str) -> Answer:
    return Answer("review", "maybe-same-problem", why)
