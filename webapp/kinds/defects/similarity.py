"""Sets two statements side by side: what they share, what each says alone, and where they plainly differ."""

from collections.abc import Iterable
from dataclasses import dataclass

from webapp.engine.types import Level, Verdict
from webapp.kinds.defects.statement import Name, Statement
from webapp.kinds.defects.vocabulary import light, padding, rivals, term

RuleResult = tuple[Verdict, str, str]
"""A verdict, its rule and its reason."""


@dataclass(slots=True)
class Similarity:
    a: Statement
    b: Statement
    names: list[Name]
    """What both point at."""
    words: frozenset[str]
    """The terms that both use, apart from those that spell out a name."""
    only_a: set[str]
    only_b: set[str]
    """The names and terms that one has and the other lacks."""

    @property
    def shared(self) -> int:
        return len(self.names) + len(self.words)

    @property
    def score(self) -> float:
        """The Dice coefficient, from 0 to 1."""
        return 2 * self.shared / (2 * self.shared + len(self.only_a) + len(self.only_b) or 1)

    @property
    def cover(self) -> float:
        """How much of the shorter statement the longer one repeats."""
        return self.shared / (self.shared + min(len(self.only_a), len(self.only_b)) or 1)

    def other_names(self) -> str:
        """Each names a thing of one sort that the other does not: "get() against put()". Empty if not."""
        for x in (name for key, name in self.a.names.items() if key in self.only_a):
            for y in (name for key, name in self.b.names.items() if key in self.only_b):
                if x.sort != "section" and (x.sort == y.sort or {x.sort, y.sort} == {"identifier", "literal"}):
                    return against(x.shown, y.shown)
        return ""

    def open_with_other_names(self) -> bool:
        """Whether the first thing that each names is nowhere in the other."""
        return next(iter(self.a.names), "") in self.only_a and next(iter(self.b.names), "") in self.only_b

    def contradiction(self, denials: bool = True, ignored: Iterable[str] = ()) -> str:
        """Words that exclude each other, other numbers, a denial or exchanged roles. Empty if there are none."""
        a, b = self.a, self.b
        said_a, said_b = set(a.sequence), set(b.sequence)
        own_a, own_b = said_a.difference(said_b, ignored), said_b.difference(said_a, ignored)
        for word in sorted(own_a & rivals().keys() - a.denied):
            if (rival := rivals()[word] & own_b - b.denied) and not _converse(a, word, b, min(rival)):
                return self._differ([word], rival)
        numbers_a, numbers_b = (set(filter(is_quantity, own)) for own in (self.only_a, self.only_b))
        if numbers_a and numbers_b:
            return self._differ(numbers_a, numbers_b)
        for one, other, said in ((a, b, said_b), (b, a, said_a)) if denials else ():
            disputed = (one.denied & said) - other.negated
            # "Does not validate" and "validation is missing" agree, as do two denials that are worded differently.
            absent = {term("missing"), term("ignore")} & said - one.words
            if disputed and not absent and (not other.denied or _crossed(one, other)):
                return f"only one denies “{one.show(min(disputed))}”"
        if all(a.route) and a.route == b.route[::-1] != b.route:
            return f"“{a.show(min(a.route))}” and “{a.show(max(a.route))}” change places"
        if len(a.sequence) == len(b.sequence) and not own_a:
            moved = [(x, y) for x, y in zip(a.sequence, b.sequence, strict=True) if x != y]
            if len(moved) == 2 and _are_peers(a, *moved[0]):
                return f"“{a.show(moved[0][0])}” and “{a.show(moved[0][1])}” change places"
        return ""

    def replacement(self) -> str:
        """Each has words of its own in the same place of one sentence. Only a reader knows if they mean the same."""
        gaps_b = _gaps(self.b, self.only_b)
        for frame, own in _gaps(self.a, self.only_a).items():
            if (other := gaps_b.get(frame)) and not (_is_reworded(own, other) or _is_reworded(other, own)):
                return self._differ(set(own) - padding() or own, set(other) - padding() or other)
        return ""

    def differ_side_by_side(self) -> bool:
        """Whether each has words of its own next to one shared word."""
        x, y = _gaps(self.a, self.only_a), _gaps(self.b, self.only_b)
        return any({frame[side] for frame in x} & {frame[side] for frame in y} - {""} for side in (0, 1))

    def other_predicate(self) -> str:
        """Both open with one name, but what one then says of it first is nowhere in the other. Empty if not."""
        for one, own, other in ((self.a, self.only_a, self.b), (self.b, self.only_b, self.a)):
            if len(one.sequence) > 2 and len(other.sequence) > 1 and one.sequence[0] == other.sequence[0]:
                name, first, second = one.sequence[:3]
                if name in one.names and first in own - light() - one.names.keys() and second != other.sequence[1]:
                    return one.show(first)
        return ""

    def subject(self) -> str:
        return ", ".join(name.shown for name in self.names[:3])

    def wording(self) -> str:
        return ", ".join([word for key, word in self.a.spelling.items() if key in self.words][:5])

    def _differ(self, in_a: Iterable[str], in_b: Iterable[str]) -> str:
        return against(self.a.show(min(in_a)), self.b.show(min(in_b)))


def compare_statements(a: Statement, b: Statement) -> Similarity:
    in_both = {key: name for key, name in a.names.items() if mentions(b, name)}
    also = {key: name for key, name in b.names.items() if mentions(a, name)}
    names = list(max(in_both, also, key=len).values())
    spelled = {part for side, other in ((in_both, b), (also, a)) for part in _spelled_out(side, other)}
    common = a.words & b.words
    return Similarity(
        a,
        b,
        names,
        common,
        (a.names.keys() - in_both.keys() | a.words - common - spelled) - a.aside,
        (b.names.keys() - also.keys() | b.words - common - spelled) - b.aside,
    )


def mentions(statement: Statement, name: Name) -> bool:
    """Whether it has the name, has it with or without a qualifier (`Cache.get`), or spells it out."""
    if name.key in statement.names or (name.parts and name.parts <= statement.words):
        return True
    return name.key in statement.bare_names or not statement.names.keys().isdisjoint(name.bare_keys)


def _spelled_out(names: dict[str, Name], other: Statement) -> Iterable[str]:
    return (part for key, name in names.items() if key not in other.names for part in name.parts)


def level(x: object, y: object, close: bool = False) -> Level:
    return "missing" if not (x and y) else "equal" if x == y else "close" if close else "conflict"


def against(one: str, other: str) -> str:
    return " against ".join(f"“{text}”" for text in sorted((one, other)))


def is_quantity(key: str) -> bool:
    return key[0] in "0123456789-<>=!"


def _crossed(one: Statement, other: Statement) -> bool:
    """Whether `other` in turn denies something that `one` affirms."""
    return bool(other.denied.intersection(one.sequence) - one.negated)


def _converse(a: Statement, word: str, b: Statement, rival: str) -> bool:
    """Whether one says "x before y" and the other "y after x"."""
    if {word, rival} != {term("before"), term("after")}:
        return False
    here, there = a.sequence.index(word), b.sequence.index(rival)
    return bool({*a.sequence[here:]} & {*b.sequence[:there]} and {*a.sequence[:here]} & {*b.sequence[there:]})


def _are_peers(statement: Statement, x: str, y: str) -> bool:
    if x in statement.names and y in statement.names:
        return True
    return (is_quantity(x) and is_quantity(y)) or y in rivals().get(x, ())


def _is_reworded(run: list[str], other: list[str]) -> bool:
    """A noun that says little against a verb that says little: "has an id field" and "id is present"."""
    return padding().issuperset(run) and (light() - padding()).issuperset(other)


def _gaps(statement: Statement, own: set[str]) -> dict[tuple[str, str], list[str]]:
    """Each run of its own terms, under the shared terms that stand before and after the run."""
    gaps = {}
    before = ""
    run: list[str] = []
    for key in (*statement.sequence, ""):
        if key in own:
            run.append(key)
            continue
        if run:
            gaps[before, key] = run
        before, run = key, []
    return gaps
