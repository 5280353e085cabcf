"""Finds things that have changed places: who does what to whom, and which figure belongs to what."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import combinations, groupby, pairwise, permutations
from typing import NamedTuple

from webapp.kinds.claims import lexicon
from webapp.kinds.claims.claim import CONTENT, Claim
from webapp.kinds.claims.terms import Term

_MUTUAL = frozenset(map(lexicon.stem, lexicon.words("meet marry married merge border divorce partner equal")))
_MOST_RUNS = 24
_MOST_OTHER_WORDS = 8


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


def swap(a: Claim, b: Claim) -> Swap | None:
    """Two parts that stand on opposite sides of a third in the two claims."""
    one_voice = (a.active is a.terms) == (b.active is b.terms)
    left, right = (_skeleton(claim.terms if one_voice else claim.active) for claim in (a, b))
    in_both = {term.stem for term in left} & {term.stem for term in right}
    if [term.stem for term in left if term.stem in in_both] == [term.stem for term in right if term.stem in in_both]:
        return None
    runs = _runs(left, right)
    if len(runs) > _MOST_RUNS:
        return Swap(_shown(runs[0]), _shown(runs[-1]), certain=False)
    if all(x.other_start < y.other_start for x, y in pairwise(runs)):
        return None
    shared = a.stems & b.stems
    found = None
    for x, y in combinations(runs, 2):
        if x.other_start < y.other_start or not (_has_content(x.terms) and _has_content(y.terms)):
            continue
        between, other_between = left[x.end : y.start], right[y.other_start + len(y.terms) : x.other_start]
        pivot = [
            term
            for run in runs
            if x.start < run.start < y.start and y.other_start < run.other_start < x.other_start
            for term in run.terms
        ]
        if _carry_their_roles(x, y) or _is_list(left, x, y) or x.terms[0].stem == y.terms[0].stem:
            continue
        if _by_agent(between) != _by_agent(other_between) and len(pivot) == 1:
            continue
        # "A met B" is "B met A".
        if len(pivot) == len(between) == 1 and pivot[0].stem in _MUTUAL:
            continue
        if x.end == y.start and all(term.sort == "amount" for term in (*x.terms, *y.terms)):
            return Swap(_shown(x), _shown(y), certain=True)
        both_names = x.terms[-1].sort == y.terms[0].sort == "name"
        if any(term.form not in lexicon.COORDINATORS for term in pivot):
            alike = len({term.sort for term in (*x.terms, *y.terms)}) == 1 and x.terms[0].sort != "word"
            exact = len(pivot) == len(between) == len(other_between) and _has_content(pivot)
            mutual = any(term.stem in _MUTUAL for term in pivot)
            # "A bought it from B" and "B sold it to A" agree.
            mutual = mutual or all(
                any(t.sort == "word" and t.stem not in shared for t in side) for side in (between, other_between)
            )
            listed = x.terms[0].sort == "word" and any(term.form in lexicon.COORDINATORS for term in pivot)
            if (
                not (mutual or listed)
                and (exact or (alike and _has_content(pivot)))
                and (alike or len(left) == len(right))
            ):
                return Swap(_shown(x), _shown(y), certain=alike or a.stems == b.stems)
            if _has_content(pivot) or x.terms[-1].sort == y.terms[-1].sort:
                found = found or Swap(_shown(x), _shown(y), certain=False)
        elif both_names and x.start == y.other_start == 0 and _is_verb(between) and _is_verb(other_between):
            found = found or Swap(_shown(x), _shown(y), certain=False)
    return found


def swap_of_like_names(a: Claim, b: Claim) -> Swap | None:
    """ "York" and "New York" share a word, so word by word they seem not to have moved."""
    left, right = _whole_names(a.terms), _whole_names(b.terms)
    for x, y in combinations((name for name in left if name in right), 2):
        if (set(x) < set(y) or set(y) < set(x)) and right.index(x) > right.index(y):
            return Swap(" ".join(x), " ".join(y), certain=False)
    return None


def displacement(a: Claim, b: Claim) -> Swap | None:
    """A word that has moved into the place of another, as "sold" has from "he sold A and kept B" to "he held A and
    sold B". A swap is hidden in this way when one of its two words is also reworded."""
    if not is_reordering(a, b):
        return None
    left, right = _skeleton(a.terms), _skeleton(b.terms)
    matcher = SequenceMatcher(None, [term.stem for term in left], [term.stem for term in right], autojunk=False)
    uses = Counter(term.stem for term in (*left, *right))
    once = {stem for stem in a.stems & b.stems if uses[stem] == 2}
    replaced = [
        (left[start:end], right[other_start:other_end])
        for change, start, end, other_start, other_end in matcher.get_opcodes()
        if change == "replace"
    ]
    for (first, in_its_place), (second, in_the_seconds_place) in permutations(replaced, 2):
        moved = once & {term.stem for term in first} & {term.stem for term in in_the_seconds_place}
        # `swap` has already passed two words that only change places, as the items of a list may.
        is_plain_swap = [term.stem for term in second] == [term.stem for term in in_its_place]
        if moved and not is_plain_swap and _has_content(in_its_place) and _has_content(second):
            return Swap(_shown(first), _shown(second), certain=False)
    return None


def _whole_names(terms: Sequence[Term]) -> list[tuple[str, ...]]:
    """Less those with an "'s", which move without changing their role: "York's mayor", "the mayor of York"."""
    runs = groupby(terms, key=lambda term: (term.sort == "name" or term.form == "'s", term.clause))
    names = (tuple(term.form for term in run) for (is_name, _), run in runs if is_name)
    return list(dict.fromkeys(name for name in names if "'s" not in name))


def is_reordering(a: Claim, b: Claim) -> bool:
    """Whether the two have nearly the same words, in an order that voice, dates and lists do not explain."""
    shared = a.stems & b.stems
    if len(a.stems ^ b.stems) > min(_MOST_OTHER_WORDS, len(shared) // 2):
        return False
    one_voice = (a.active is a.terms) == (b.active is b.terms)

    def order(claim: Claim, arrange: Callable[[Sequence[Term]], Sequence[Term]]) -> list[str]:
        terms = arrange(claim.terms if one_voice else claim.active)
        return list(dict.fromkeys(term.stem for term in terms if term.stem in shared and term.sort != "time"))

    return all(order(a, arrange) != order(b, arrange) for arrange in (_skeleton, _with_pairs_sorted, _as_compounds))


def _as_compounds(terms: Sequence[Term]) -> list[Term]:
    """One order for "the mayor of York" and "York's mayor"."""
    words = _skeleton(terms)
    for at in range(1, len(words) - 1):
        if words[at].form == "of" and words[at - 1].sort == "word" and words[at + 1].sort == "name":
            words[at - 1], words[at + 1] = words[at + 1], words[at - 1]
    return words


def _with_pairs_sorted(terms: Sequence[Term]) -> list[Term]:
    """One order for "Arden and Belmar" and "Belmar and Arden"."""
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


def _runs(left: Sequence[Term], right: Sequence[Term]) -> list[Stretch]:
    """Cover both claims with the runs that they share, longest first. The result is in the order of `left`."""
    places = defaultdict(list)
    for j, term in enumerate(right):
        places[term.stem].append(j)
    lengths: dict[tuple[int, int], int] = {}
    for i in reversed(range(len(left))):
        for j in places.get(left[i].stem, ()):
            lengths[i, j] = lengths.get((i + 1, j + 1), 0) + 1
    free_left, free_right = set(range(len(left))), set(range(len(right)))
    runs = []
    for i, j in sorted(lengths, key=lambda at: (-lengths[at], abs(at[0] - at[1]), at)):
        size = 0
        while size < lengths[i, j] and i + size in free_left and j + size in free_right:
            free_left.remove(i + size)
            free_right.remove(j + size)
            size += 1
        if size:
            runs.append(Stretch(i, j, left[i : i + size]))
    return sorted(runs)


def _has_content(terms: Sequence[Term]) -> bool:
    return any(term.sort in CONTENT for term in terms)


def _by_agent(terms: Sequence[Term]) -> bool:
    """Whether they hold a passive, such as "produced by", which turns its two sides round."""
    return any(lexicon.is_past(verb.form) and link.form == "by" for verb, link in pairwise(terms))


def _is_verb(terms: Sequence[Term]) -> bool:
    return 0 < len(terms) <= 2 and terms[0].sort == "word" and terms[-1].form not in ("by", "to", "from")


def _carry_their_roles(x: Stretch, y: Stretch) -> bool:
    """A phrase that moves with its preposition keeps its role, and a date has only one role to play."""
    first, second = x.terms[0], y.terms[0]
    if "link" in (first.sort, second.sort) and first.form != second.form:
        return True
    return all(t.sort == "time" for t in x.terms) != all(t.sort == "time" for t in y.terms) or (
        first.sort == second.sort == "time" and first.unit != second.unit
    )


def _is_list(terms: Sequence[Term], x: Stretch, y: Stretch) -> bool:
    """Whether the two are items of one list, as in "Lagos, Minna and Kano", whose order says nothing."""
    between = terms[x.end : y.start]
    if not all(term.sort == "name" or term.form in lexicon.COORDINATORS for term in between):
        return False
    return any(term.form in lexicon.COORDINATORS for term in terms[x.end : y.end + 6])


def _shown(part: Stretch | list[Term]) -> str:
    return " ".join(term.form for term in (part.terms if isinstance(part, Stretch) else part))
