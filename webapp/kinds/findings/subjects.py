"""Whether two findings are about the same symbol, equation or passage."""

from collections.abc import Sequence
from typing import NamedTuple

from webapp.kinds.defects.similarity import against, mentions
from webapp.kinds.defects.statement import Name
from webapp.kinds.findings.finding import Finding

TERMS = ("symbol", "identifier", "literal", "error")


class Subjects(NamedTuple):
    shared: Sequence[Name]
    clash: str
    """The different things of one sort that they name, as a phrase."""
    uneven: bool
    """Whether one title names more things of a shared sort than the other."""


def compare_subjects(a: Finding, b: Finding, terms_only: bool = False) -> Subjects:
    """With `terms_only`, an equation or a table is only the place where a term occurs, and tells nothing."""
    in_a, in_b = ([name for name in one.subjects if name.sort in TERMS or not terms_only] for one in (a, b))
    both = {
        name.key: name
        for names, other, others in ((in_a, b, in_b), (in_b, a, in_a))
        for name in names
        if name in others or mentions(other.title, name) or any(name.key == rival.key for rival in others)
    }
    shared = sorted(both.values())
    titled = any(name.key in a.title.names and name.key in b.title.names for name in shared)
    own_a, own_b = ([name for name in names if name.key not in both] for names in (in_a, in_b))
    for x in own_a:
        for y in (y for y in own_b if _group(x) == _group(y)):
            in_titles = x.key in a.title.names and y.key in b.title.names
            # A description names things in passing, so it counts only where the titles leave the matter open.
            passing = titled or mentions(b.whole, x) or mentions(a.whole, y) or _has_group(shared, x)
            if in_titles or not passing:
                return Subjects(shared, against(x.shown, y.shown), False)
    extra = [name for one, own in ((a, own_a), (b, own_b)) for name in own if name.key in one.title.names]
    return Subjects(shared, "", any(_has_group(shared, name) for name in extra))


def same_passage(a: Finding, b: Finding) -> bool:
    """One quote holds the other, or the two overlap as quotes cut from one sentence do."""
    short, long = sorted((a.passage, b.passage), key=len)
    if len(short) >= 12 and short in long:
        return True
    if short and short == long:
        return len(short) >= 4
    runs_a, runs_b = runs(a), runs(b)
    return len(runs_a & runs_b) >= max(2, min(len(runs_a), len(runs_b)) * 0.6) and not _rewritten(a, b)


def runs(finding: Finding) -> set[tuple[str, ...]]:
    """Every three terms that follow each other in its quote."""
    terms = finding.quote.sequence
    return set(zip(terms, terms[1:], terms[2:], strict=False))


def _rewritten(a: Finding, b: Finding) -> bool:
    """Two quotes that start or end alike and then part are different sentences of one pattern."""
    x, y = a.quote.sequence, b.quote.sequence
    return (x[:2] == y[:2] or x[-2:] == y[-2:]) and bool(set(x) - set(y)) and bool(set(y) - set(x))


def _group(name: Name) -> str:
    return "term" if name.sort in ("identifier", "literal", "error") else name.sort


def _has_group(names: Sequence[Name], name: Name) -> bool:
    return any(_group(other) == _group(name) for other in names)
