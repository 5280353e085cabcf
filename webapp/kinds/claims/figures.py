"""The guards on amounts and times: their values, their units and their bounds."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from webapp.kinds.claims import amounts, markers
from webapp.kinds.claims.differences import Difference, Side, differ
from webapp.kinds.claims.terms import Term

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ROUNDING = 0.1
"""The share by which an amount may be off, and still be "about" another."""
_TIME_BOUNDS = frozenset(("before", "after", "since", "until", "by"))
_STEMS_OF_PERIODS = ("quarter", "half", "centuri")


def values(a: Side, b: Side) -> Iterator[Difference]:
    """Find the figures that only one claim has, where the other has a rival."""
    left, right = _unmatched(a.claim.figures, b.claim.figures), _unmatched(b.claim.figures, a.claim.figures)
    pairs = list(product(left, right))
    # An amount that meets a bound of the other claim is no rival to that claim's other amounts.
    fitting = {figure for pair in pairs if _fits(*pair) or _fits(*reversed(pair)) for figure in pair}
    for figure_a, figure_b in pairs:
        if figure_a.sort == figure_b.sort == "amount":
            yield _rival_amounts(a, figure_a, b, figure_b, figure_a in fitting or figure_b in fitting)
        elif figure_a.sort == figure_b.sort == "time":
            if figure_a.unit == figure_b.unit:
                found = differ("time", figure_a.form, figure_b.form)
                yield found._replace(anchored=_at_one_spot(a, figure_a, b, figure_b))
        elif {figure_a.unit, figure_b.unit} == {"year", ""} and a.around(figure_a) == b.around(figure_b):
            yield differ("quantity", figure_a.form, figure_b.form)  # A count was taken for a year.
    yield from _lone_figures(a, left, b, right)
    yield from _lone_figures(b, right, a, left)


def _unmatched(own: Sequence[Term], other: Sequence[Term]) -> list[Term]:
    """The figures that the other claim lacks. They are counted: "2 dead, 2 hurt" has one that "2 dead" lacks."""
    stems = [term.stem for term in other]
    found = []
    for term in own:
        if term.stem in stems:
            stems.remove(term.stem)
        else:
            found.append(term)
    return found


def _rival_amounts(a: Side, amount_a: Term, b: Side, amount_b: Term, meets_a_bound: bool) -> Difference:
    if amount_a.unit == amount_b.unit:
        is_period = amount_a.unit == amounts.ORDINAL and a.after(amount_a) in _STEMS_OF_PERIODS
        found = differ("time" if is_period else "quantity", amount_a.form, amount_b.form)
        may_agree = meets_a_bound
    else:
        both_have_units = bool(amount_a.unit and amount_b.unit)
        are_comparable = both_have_units or a.after(amount_a) == b.after(amount_b)
        found = differ("unit", amount_a.form, amount_b.form, certain=are_comparable)
        # With another number too, it may be one amount in two units.
        may_agree = both_have_units and _value(amount_a) != _value(amount_b)
    if may_agree:
        return found.doubted()
    return found._replace(anchored=_at_one_spot(a, amount_a, b, amount_b))


def _lone_figures(side: Side, own: Sequence[Term], other: Side, theirs: Sequence[Term]) -> Iterator[Difference]:
    """Find a relative date against any other date, and a count against "a" or "an"."""
    for term in own:
        if term.unit == "relative" and any(figure.sort == "time" for figure in theirs):
            yield Difference("time", "One has a relative date, which cannot be checked against the other's.", False)
        elif term.sort == "amount" and not term.unit and term.stem != "1" and other.has_one(side.after(term)):
            yield differ("quantity", term.form, "one")


def _at_one_spot(a: Side, figure_a: Term, b: Side, figure_b: Term) -> bool:
    """Whether two figures measure one thing: each is its claim's only one in that unit, or has the same words by it."""
    if a.around(figure_a) == b.around(figure_b):
        return True
    if not (_is_alone(a, figure_a) and _is_alone(b, figure_b)):
        return False
    return figure_a.sort == "amount" or a.link_before(figure_a) == b.link_before(figure_b)


def _is_alone(side: Side, figure: Term) -> bool:
    return [other.unit for other in side.claim.figures].count(figure.unit) == 1


def _value(amount: Term) -> float | None:
    found = _NUMBER.search(amount.stem)
    return float(found[0]) if found else None


def _fits(amount: Term, bounded: Term) -> bool:
    """Whether an amount is one way to be the other, as 250 is to be more than 200, and the 1990s to be the '90s."""
    if bounded.stem.endswith("0s") and amount.stem[2:] == bounded.stem:
        return True
    if not bounded.bound or amount.unit != bounded.unit or amount.bound not in ("", "about"):
        return False
    value, limit = _value(amount), _value(bounded)
    if value is None or limit is None:
        return False
    if bounded.bound in ("about", "nearly"):
        return abs(value - limit) <= _ROUNDING * abs(limit)
    if bounded.bound in ("more than", "at least"):
        return value > limit
    return bounded.bound in ("less than", "at most") and value < limit


def bounds(a: Side, b: Side) -> Iterator[Difference]:
    """Find a figure that both claims have, but with other words before it, such as "over" or "until"."""
    for figure in a.claim.figures:
        twins = [other for other in b.claim.figures if other.stem == figure.stem]
        if twins and all(twin.bound != figure.bound for twin in twins):
            yield _other_bound(figure, twins[0])
        if len(twins) == 1:
            yield from _other_link(a, figure, b, twins[0])


def _other_bound(figure: Term, twin: Term) -> Difference:
    both = {figure.bound, twin.bound}
    if amounts.BRACKETED in both:
        return Difference("quantity", f"Only one has {figure.stem} in brackets, which can mark a loss.", False)
    found = differ("bound", figure.form, twin.form, certain=both != {"", "about"})
    # Reports of one event often differ in no more than an "at least".
    return found._replace(arguable="" in both, anchored=True)


def _other_link(a: Side, figure: Term, b: Side, twin: Term) -> Iterator[Difference]:
    link_a, link_b = a.link_before(figure), b.link_before(twin)
    if link_a == link_b:
        return
    links = {link_a, link_b}
    shown = f"{link_a} {figure.form}".strip(), f"{link_b} {figure.form}".strip()
    if figure.sort == "time":
        if links & _TIME_BOUNDS and "of" not in links:
            yield differ("time", *shown, certain=all(links))
        return
    # "Rose 5%" is a change, and "rose to 5%" a level.
    is_change_and_level = links in ({"to", ""}, {"from", ""}) and a.moves() and b.moves()
    if is_change_and_level or links == {"to", "by"}:
        yield differ("quantity", *shown)._replace(anchored=True)


def multiples(a: Side, b: Side) -> Iterator[Difference]:
    """Compare a word such as "doubled" with a change in per cent."""
    for side, other in ((a, b), (b, a)):
        changes = [term for term in other.own if term.unit == "%" and other.link_before(term) in ("", "by")]
        if len(changes) != 1 or not other.moves():
            continue
        change = changes[0]
        for term in side.own:
            if markers.MULTIPLES.get(term.stem) == change.stem:
                reason = f"One has “{term.form}” and the other “{change.form}”, which may be the same change."
                yield Difference("quantity", reason, certain=False, restates=True)
            elif term.stem in markers.MULTIPLES:
                yield differ("quantity", term.form, change.form)._replace(arguable=True)
