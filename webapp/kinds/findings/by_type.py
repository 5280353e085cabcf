"""Whether two findings that report one type of problem report the same case of it."""

from collections.abc import Sequence

from webapp.kinds.defects.similarity import RuleResult, compare_statements, is_quantity
from webapp.kinds.defects.statement import Name
from webapp.kinds.findings.by_wording import by_wording, other_figures, titles_part, unsure
from webapp.kinds.findings.finding import Finding
from webapp.kinds.findings.pair import Pair, cover
from webapp.kinds.findings.problems import TYPES, ProblemType, commonplace
from webapp.kinds.findings.subjects import TERMS

_WHOLES = {"equation", "result", "source"}


def by_type(pair: Pair, problem: ProblemType) -> RuleResult:
    by_scope = {"term": _of_term, "passage": _of_passage, "exhibit": _of_exhibit, "paper": _of_paper}
    answer = by_scope[problem.scope](pair, problem)
    # A description may mention a problem in passing, under a title that is about another.
    if _says_more(pair.a, pair.b) or _says_more(pair.b, pair.a):
        worded = by_wording(pair)
        return _perhaps(problem, True) if (worded[0], answer[0]) == ("separate", "merge") else worded
    return answer


def _of_term(pair: Pair, problem: ProblemType) -> RuleResult:
    """The term is the subject, wherever it occurs."""
    a, b = pair.a, pair.b
    x, y = a.title_gist, b.title_gist
    if pair.subjects.shared and not all(_leads(one, pair.subjects.shared) for one in (a, b)):
        return _perhaps(problem, True)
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


def _of_passage(pair: Pair, problem: ProblemType) -> RuleResult:
    """A paper may have many of these, so the equation, the passage or the claim must be the same."""
    a, b = pair.a, pair.b
    x, y = a.title_gist, b.title_gist
    sorts = {name.sort for name in pair.subjects.shared}
    # An equation is small enough to have one wrong sign. A theorem may have two assumptions that lack a reason.
    if ("equation" in sorts and problem in TYPES) or (sorts & _WHOLES and not (x - b.gist and y - a.gist)):
        return _same(problem)
    if pair.same_passage:
        # Titles that pick out different words of one sentence, or different figures, are about two parts of it.
        parts = (x - b.gist) & a.quote_gist, (y - a.gist) & b.quote_gist
        two_parts = {*map(is_quantity, parts[0])} & {*map(is_quantity, parts[1])}
        return _perhaps(problem, True) if two_parts else _same(problem)
    quotes, common = cover(a.quote_gist, b.quote_gist), a.quote_gist & b.quote_gist
    enough = quotes == 1 or (
        quotes >= (0.6 if pair.close else 0.75) and not compare_statements(a.quote, b.quote).replacement()
    )
    if len(common) >= 2 and enough:
        return _perhaps(problem, True) if _in_other_order(a, b) else _same(problem)
    # A table holds many things, so it is too wide a subject.
    named = any(name.sort != "display" for name in pair.subjects.shared)
    if named and not (x - y and y - x):
        return _same(problem)
    # Titles tell which claim is meant only if the quotes bear them out, or there is no quote to ask.
    topic, unquoted = (x & y) - commonplace(), not (a.passage and b.passage)
    if cover(x, y) == 1 and len(topic) >= (1 if x == y and not unquoted else 2):
        lone = len(topic) == 1 and compare_statements(a.quote, b.quote).replacement()
        if unquoted or (len(topic & common) >= min(len(topic), 2) and not lone):
            return _same(problem)
    if pair.gap == 0 and unquoted and pair.similarity >= 0.5:
        return _same(problem)
    if _described_alike(pair):
        return _same(problem)
    alike = named or pair.gap == 0 or (len(common) >= 2 and quotes >= 0.5) or cover(x, y) >= 0.5
    return _perhaps(problem, alike or (pair.close and (unquoted or pair.similarity >= 0.3)))


def _described_alike(pair: Pair) -> bool:
    """Descriptions that share enough particulars are about one passage. One that is repeated is a stock phrase."""
    a, b = pair.a, pair.b
    words, share = (3, 0.5) if pair.close else (5, 0.65)
    if len(a.gist & b.gist - commonplace()) < words or pair.similarity < share or a.texts[1] == b.texts[1]:
        return False
    return not (
        compare_statements(a.whole, b.whole).contradiction(denials=False) or titles_part(a, b) or other_figures(a, b)
    )


def _of_paper(pair: Pair, problem: ProblemType) -> RuleResult:
    """A paper has this once, unless the titles narrow it to different parts."""
    a, b = pair.a, pair.b
    if a.title_gist <= b.gist or b.title_gist <= a.gist or (a.title_gist & b.title_gist and not titles_part(a, b)):
        return _same(problem)
    return _perhaps(problem, True)


def _of_exhibit(pair: Pair, problem: ProblemType) -> RuleResult:
    """Each table or figure may have this, so two findings that quote different ones need something in common."""
    a, b = pair.a, pair.b
    tied = pair.has_subject or pair.near or pair.similarity >= 0.3 or not (a.passage and b.passage)
    return _of_paper(pair, problem) if tied else _perhaps(problem, True)


def _says_more(one: Finding, other: Finding) -> bool:
    """Whether a title of no known type has words of its own. One that names no subject may need a word for it."""
    own = one.title_gist - other.gist - other.quote_gist - commonplace()
    return not one.title_types and len(own) > (not one.title.names)


def _leads(finding: Finding, shared: Sequence[Name]) -> bool:
    """Whether a shared term is in its title or is the first that it names, and is not only mentioned."""
    terms = [name.key for name in finding.subjects if name.sort in TERMS]
    return not terms or any(name.key in finding.title.names or name.key == terms[0] for name in shared)


def _in_other_order(a: Finding, b: Finding) -> bool:
    """The claim that "wages drive training" is not that "training drives wages"."""
    common = a.quote_gist & b.quote_gist
    x, y = ([key for key in dict.fromkeys(one.quote.sequence) if key in common] for one in (a, b))
    return len(x) > 1 and x[:1] == y[-1:]


def _names_a_term(finding: Finding) -> bool:
    return any(name.sort in TERMS for name in finding.subjects)


def _same(problem: ProblemType) -> RuleResult:
    return ("merge", "same-problem", f"Both report {problem.label}.")


def _perhaps(problem: ProblemType, alike: bool) -> RuleResult:
    if alike:
        return unsure(f"Both report {problem.label}, but it may not be the same one.")
    return ("separate", "other-subject", f"Both report {problem.label}, but not the same one.")
