"""Finds things that have changed places: who does what to whom, and which figure belongs to what."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations, groupby, pairwise, permutations
from typing import NamedTuple

from webapp.kinds.claims import lexicon
from webapp.kinds.claims.claim import CONTENT, Claim
from webapp.kinds.claims.terms import Term

_MUTUAL = frozenset(map(lexicon.stem, lexicon.words("meet marry married merge border divorce partner equal")))
_MOST_STRETCHES = 24
_MOST_OTHER_WORDS = 8
_REST_OF_A_LIST = 6
"""How many terms after two names are searched for the "and" that makes them a list."""


class Stretch(NamedTuple):
    """Terms that stand together in both claims."""

    start: int
    other_start: int
    terms: Sequence[Term]

    @property
    def end(self) -> int:
        return self.start + len(self.terms)


class Swap(NamedTuple):
    first: str
    second: str
    certain: bool


class _Crossing(NamedTuple):
    """Two stretches whose order is reversed in the other claim."""

    first: Stretch
    second: Stretch
    between: Sequence[Term]
    other_between: Sequence[Term]
    pivot: Sequence[Term]
    """The terms that stand between them in both claims."""

    @property
    def terms(self) -> list[Term]:
        return [*self.first.terms, *self.second.terms]

    def as_swap(self, *, certain: bool) -> Swap:
        return Swap(_shown(self.first.terms), _shown(self.second.terms), certain)


def swap(a: Claim, b: Claim) -> Swap | None:
    """Two parts that stand on opposite sides of a third in the two claims."""
    left, right = map(_skeleton, _in_one_voice(a, b))
    in_both = set(_stems(left)) & set(_stems(right))
    if [stem for stem in _stems(left) if stem in in_both] == [stem for stem in _stems(right) if stem in in_both]:
        return None
    stretches = _stretches(left, right)
    if len(stretches) > _MOST_STRETCHES:
        return Swap(_shown(stretches[0].terms), _shown(stretches[-1].terms), certain=False)

    possible = None
    for crossing in _crossings(stretches, left, right):
        if _keeps_roles(crossing, left):
            continue
        if not crossing.between and all(term.sort == "amount" for term in crossing.terms):
            return crossing.as_swap(certain=True)
        if _is_plain_swap(crossing, a.stems & b.stems, are_as_long=len(left) == len(right)):
            return crossing.as_swap(certain=_are_of_one_sort(crossing) or a.stems == b.stems)
        if possible is None and _may_be_swap(crossing):
            possible = crossing.as_swap(certain=False)
    return possible


def _in_one_voice(a: Claim, b: Claim) -> tuple[Sequence[Term], Sequence[Term]]:
    """The terms of both claims, made active if only one of them is passive."""
    if (a.active is a.terms) == (b.active is b.terms):
        return a.terms, b.terms
    return a.active, b.active


def _crossings(stretches: Sequence[Stretch], left: Sequence[Term], right: Sequence[Term]) -> Iterator[_Crossing]:
    for first, second in combinations(stretches, 2):
        if first.other_start < second.other_start or not (_has_content(first.terms) and _has_content(second.terms)):
            continue
        pivot = [
            term
            for stretch in stretches
            if first.start < stretch.start < second.start
            and second.other_start < stretch.other_start < first.other_start
            for term in stretch.terms
        ]
        between = left[first.end : second.start]
        other_between = right[second.other_start + len(second.terms) : first.other_start]
        yield _Crossing(first, second, between, other_between, pivot)


def _keeps_roles(crossing: _Crossing, terms: Sequence[Term]) -> bool:
    """Whether grammar explains the other order, so that it changes nothing."""
    first, second, between, other_between, pivot = crossing
    if _carry_their_roles(first, second) or _is_list(terms, first, second):
        return True
    if first.terms[0].stem == second.terms[0].stem:
        return True
    if len(pivot) != 1:
        return False
    # "A met B" is "B met A".
    is_mutual = len(between) == 1 and pivot[0].stem in _MUTUAL
    return is_mutual or _by_agent(between) != _by_agent(other_between)


def _is_plain_swap(crossing: _Crossing, shared: frozenset[str], *, are_as_long: bool) -> bool:
    """Whether two parts change places around words that stay the same, and that are not true both ways."""
    first, _, between, other_between, pivot = crossing
    if not _has_content(pivot) or any(term.stem in _MUTUAL for term in pivot):
        return False
    # "A bought it from B" and "B sold it to A" agree.
    if _has_own_word(between, shared) and _has_own_word(other_between, shared):
        return False
    if first.terms[0].sort == "word" and any(term.form in lexicon.COORDINATORS for term in pivot):
        return False
    is_exact = len(pivot) == len(between) == len(other_between)
    return _are_of_one_sort(crossing) or (is_exact and are_as_long)


def _may_be_swap(crossing: _Crossing) -> bool:
    first, second, between, other_between, pivot = crossing
    if any(term.form not in lexicon.COORDINATORS for term in pivot):
        return _has_content(pivot) or first.terms[-1].sort == second.terms[-1].sort
    # Two names each open one claim, with another verb between them in each.
    are_names = first.terms[-1].sort == second.terms[0].sort == "name"
    return are_names and first.start == second.other_start == 0 and _is_verb(between) and _is_verb(other_between)


def _are_of_one_sort(crossing: _Crossing) -> bool:
    """Whether both stretches are names, both are amounts, or both are times."""
    sorts = {term.sort for term in crossing.terms}
    return len(sorts) == 1 and "word" not in sorts


def _has_own_word(terms: Sequence[Term], shared: frozenset[str]) -> bool:
    return any(term.sort == "word" and term.stem not in shared for term in terms)


def swap_of_like_names(a: Claim, b: Claim) -> Swap | None:
    """A swap of names such as "York" and "New York". They share a word, so word by word they seem not to have moved."""
    left, right = _whole_names(a.terms), _whole_names(b.terms)
    for first, second in combinations((name for name in left if name in right), 2):
        if (set(first) < set(second) or set(second) < set(first)) and right.index(first) > right.index(second):
            return Swap(" ".join(first), " ".join(second), certain=False)
    return None


def displacement(a: Claim, b: Claim) -> Swap | None:
    """A word that has moved into the place of another, which hides a swap whose other word is reworded.

    "Sold" has moved so from "he sold A and kept B" to "he held A and sold B".
    """
    if not is_reordering(a, b):
        return None
    left, right = _skeleton(a.terms), _skeleton(b.terms)
    matcher = SequenceMatcher(None, _stems(left), _stems(right), autojunk=False)
    uses = Counter(term.stem for term in (*left, *right))
    once = {stem for stem in a.stems & b.stems if uses[stem] == 2}
    replaced = [
        (left[start:end], right[other_start:other_end])
        for change, start, end, other_start, other_end in matcher.get_opcodes()
        if change == "replace"
    ]
    for (first, in_its_place), (second, in_the_seconds_place) in permutations(replaced, 2):
        moved = once.intersection(_stems(first), _stems(in_the_seconds_place))
        # `swap` has already passed two words that only change places, as the items of a list may.
        is_plain_swap = _stems(second) == _stems(in_its_place)
        if moved and not is_plain_swap and _has_content(in_its_place) and _has_content(second):
            return Swap(_shown(first), _shown(second), certain=False)
    return None


def _whole_names(terms: Sequence[Term]) -> list[tuple[str, ...]]:
    """The names, without those that have an "'s".

    Those move but keep their role: "York's mayor", "the mayor of York".
    """
    runs = groupby(terms, key=lambda term: (term.sort == "name" or term.form == "'s", term.clause))
    names = (tuple(term.form for term in run) for (is_name, _), run in runs if is_name)
    return list(dict.fromkeys(name for name in names if "'s" not in name))


def is_reordering(a: Claim, b: Claim) -> bool:
    """Whether the two have nearly the same words, in an order that voice, dates and lists do not explain."""
    shared = a.stems & b.stems
    if len(a.stems ^ b.stems) > min(_MOST_OTHER_WORDS, len(shared) // 2):
        return False
    left, right = _in_one_voice(a, b)

    def order(terms: Sequence[Term]) -> list[str]:
        return list(dict.fromkeys(term.stem for term in terms if term.stem in shared and term.sort != "time"))

    arrangements = (_skeleton, _with_pairs_sorted, _as_compounds)
    return all(order(arrange(left)) != order(arrange(right)) for arrange in arrangements)


def _as_compounds(terms: Sequence[Term]) -> list[Term]:
    """The terms in one order for both "the mayor of York" and "York's mayor"."""
    words = _skeleton(terms)
    for at in range(1, len(words) - 1):
        if words[at].form == "of" and words[at - 1].sort == "word" and words[at + 1].sort == "name":
            words[at - 1], words[at + 1] = words[at + 1], words[at - 1]
    return words


def _with_pairs_sorted(terms: Sequence[Term]) -> list[Term]:
    """The terms in one order for both "Arden and Belmar" and "Belmar and Arden"."""
    words = (term for term in terms if term.sort != "article")
    runs = [list(run) for _, run in groupby(words, key=lambda term: (term.sort == "name", term.clause))]
    for at in range(len(runs) - 2):
        first, link, second = runs[at : at + 3]
        if first[0].sort == second[0].sort == "name" and [term.form for term in link] == ["and"]:
            runs[at], runs[at + 2] = sorted((first, second), key=_shown)
    return [term for run in runs for term in run]


def _skeleton(terms: Sequence[Term]) -> list[Term]:
    # "A is B" is "B is A", but "all A are B" is not "all B are A".
    dropped = ("article",) if terms and terms[0].stem == "all" else ("article", "auxiliary")
    return [term for term in terms if term.sort not in dropped and term.form != "'s"]


def _stretches(left: Sequence[Term], right: Sequence[Term]) -> list[Stretch]:
    """Cover both claims with the stretches that they share, longest first. The result is in the order of `left`."""
    places = defaultdict(list)
    for j, term in enumerate(right):
        places[term.stem].append(j)
    lengths: dict[tuple[int, int], int] = {}
    for i in reversed(range(len(left))):
        for j in places.get(left[i].stem, ()):
            lengths[i, j] = lengths.get((i + 1, j + 1), 0) + 1
    free_left, free_right = set(range(len(left))), set(range(len(right)))
    stretches = []
    for i, j in sorted(lengths, key=lambda at: (-lengths[at], abs(at[0] - at[1]), at)):
        size = 0
        while size < lengths[i, j] and i + size in free_left and j + size in free_right:
            free_left.remove(i + size)
            free_right.remove(j + size)
            size += 1
        if size:
            stretches.append(Stretch(i, j, left[i : i + size]))
    return sorted(stretches)


def _has_content(terms: Sequence[Term]) -> bool:
    return any(term.sort in CONTENT for term in terms)


def _by_agent(terms: Sequence[Term]) -> bool:
    """Whether they hold a passive, such as "produced by", which turns its two sides round."""
    return any(lexicon.is_past(verb.form) and link.form == "by" for verb, link in pairwise(terms))


def _is_verb(terms: Sequence[Term]) -> bool:
    return 0 < len(terms) <= 2 and terms[0].sort == "word" and terms[-1].form not in ("by", "to", "from")


def _carry_their_roles(one: Stretch, other: Stretch) -> bool:
    """Whether the stretches keep their roles as they move, as a date does, or a phrase with its preposition."""
    first, second = one.terms[0], other.terms[0]
    if "link" in (first.sort, second.sort) and first.form != second.form:
        return True
    if _is_date(one.terms) != _is_date(other.terms):
        return True
    return first.sort == second.sort == "time" and first.unit != second.unit


def _is_date(terms: Sequence[Term]) -> bool:
    return all(term.sort == "time" for term in terms)


def _is_list(terms: Sequence[Term], first: Stretch, second: Stretch) -> bool:
    """Whether the two are items of one list, as in "Lagos, Minna and Kano", whose order says nothing."""
    between = terms[first.end : second.start]
    if not all(term.sort == "name" or term.form in lexicon.COORDINATORS for term in between):
        return False
    return any(term.form in lexicon.COORDINATORS for term in terms[first.end : second.end + _REST_OF_A_LIST])


def _stems(terms: Sequence[Term]) -> list[str]:
    return [term.stem for term in terms]


def _shown(terms: Sequence[Term]) -> str:
    return " ".join(term.form for term in terms)
