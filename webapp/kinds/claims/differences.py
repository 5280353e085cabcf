"""A difference between two claims, and the view of each that the guards share."""

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import chain, takewhile
from typing import NamedTuple

from webapp.kinds.claims import lexicon, markers
from webapp.kinds.claims.claim import CONTENT, Claim
from webapp.kinds.claims.terms import Term

ASPECTS = {
    "entity": "The claims are about different people, bodies or things.",
    "time": "The claims are about different times.",
    "tense": "The claims differ in tense: what was, what is or what will be.",
    "place": "The claims are about different places.",
    "quantity": "The claims give different quantities.",
    "unit": "The claims give quantities in different units.",
    "bound": "The claims put different bounds on a quantity, such as “more than”.",
    "quantifier": "The claims differ in a word such as “all” or “some”.",
    "direction": "The claims point in opposite directions, such as a rise and a fall.",
    "roles": "The claims differ in who does what to whom.",
    "negation": "One claim denies what the other states.",
    "modality": "The claims differ in how certain, possible or required the fact is.",
    "attribution": "The claims differ in who is said to say it.",
    "speaker": "The claims say “I”, and have different speakers.",
    "field": "The claims differ in a field that must agree.",
}


class Difference(NamedTuple):
    aspect: str
    reason: str
    certain: bool
    arguable: bool = False
    """Whether it rests on a guess, such as that a word is a name. A model may then still send the pair to review."""
    grave: bool = False
    """Whether it is a doubt that no chain of merges may cross either. A judge or a person can still settle it."""
    anchored: bool = False
    """Whether it is at one spot of both claims, so that it is plain however the rest of them is worded."""
    restates: bool = False
    """Whether it may be one fact in two forms that local models cannot compare, such as "doubled" and "by 100%"."""

    def doubted(self) -> "Difference":
        """The same difference, as a grave doubt in place of a certainty."""
        reason = self.reason.replace("They differ", "They may differ").replace("” have changed", "” may have changed")
        return self._replace(reason=reason, certain=False, grave=True)


def differ(aspect: str, a: str, b: str, *, certain: bool = True) -> Difference:
    """A difference between two wordings, either of which may be absent."""
    detail = f"“{a}” against “{b}”" if a and b else f"only one has “{a or b}”"
    return Difference(aspect, f"They {'differ' if certain else 'may differ'} in {aspect}: {detail}.", certain)


class Side:
    """One claim of a pair.

    `shared` has the stems of both claims, and `own` the terms with content that only this has.
    """

    def __init__(self, claim: Claim, shared: frozenset[str]) -> None:
        self.claim = claim
        self.shared = shared
        self.own = [term for term in claim.terms if term.sort in CONTENT and term.stem not in shared]

    def _preceding(self, term: Term) -> Iterator[Term]:
        """The terms before this one, the nearest first."""
        terms = self.claim.terms
        return reversed(terms[: terms.index(term)])

    def _following(self, term: Term) -> Iterator[Term]:
        terms = self.claim.terms
        return iter(terms[terms.index(term) + 1 :])

    def before(self, term: Term) -> str:
        """The stem before a term, or before the whole name that it is part of."""
        return self._neighbour(term, self._preceding(term))

    def after(self, term: Term) -> str:
        return self._neighbour(term, self._following(term))

    def around(self, term: Term) -> tuple[str, str]:
        return self.before(term), self.after(term)

    def _neighbour(self, term: Term, beside: Iterator[Term]) -> str:
        for other in beside:
            is_rest_of_name = term.sort == other.sort == "name" and other.stem not in self.shared
            if other.sort != "article" and not is_rest_of_name:
                return other.stem
        return ""

    def link_before(self, term: Term) -> str:
        for other in self._preceding(term):
            if other.sort not in ("article", "time"):
                return other.form if other.sort == "link" else ""
        return ""

    def governed(self, term: Term) -> Term | None:
        """The first term with content after a marker, in its clause."""
        found = next((other for other in self._following(term) if other.sort in CONTENT), None)
        return found if found and found.clause == term.clause else None

    def governs_shared(self, term: Term) -> bool:
        governed = self.governed(term)
        return governed is not None and governed.stem in self.shared

    def marked(self, forms: Container[str]) -> list[Term]:
        """The terms of these forms, but for those in an aside about something that the other claim leaves out."""
        return [
            term
            for term in self.claim.terms
            if term.form in forms and term.sort not in ("time", "name") and not self._is_aside(term.clause)
        ]

    def _is_aside(self, clause: int) -> bool:
        terms = [term for term in self.claim.terms if term.clause == clause]
        if terms[0].form not in lexicon.SUBORDINATORS or terms[0].form in ("but", "although", "though"):
            return False
        return self.shared.isdisjoint(term.stem for term in terms)

    def extends_a_name(self, term: Term) -> bool:
        """Whether the term only makes a shared name fuller, as "University" does "Yale"."""

        def in_the_name(other: Term) -> bool:
            return other.sort == "name" and other.clause == term.clause

        rest = chain(takewhile(in_the_name, self._preceding(term)), takewhile(in_the_name, self._following(term)))
        return term.unit != "place" and any(other.stem in self.shared for other in rest)

    def has_one(self, stem: str) -> bool:
        """Whether the claim says "a" or "an" of this thing."""
        return any(term.form in ("a", "an") and self.after(term) == stem for term in self.claim.terms)

    def moves(self) -> bool:
        """Whether the claim tells of a rise or a fall."""
        return any(
            pole.group == markers.RISE_OR_FALL for stem in self.claim.stems for pole in markers.POLES.get(stem, ())
        )

    def subject(self) -> str:
        return next((term.stem for term in self.claim.terms if term.sort in ("name", "word")), "")

    @cached_property
    def links(self) -> dict[str, set[str]]:
        """For each shared stem, the prepositions that lead to it."""
        found = defaultdict(set)
        link = ""
        for term in self.claim.terms:
            if term.sort == "link":
                link = term.form
            elif term.sort in CONTENT:
                if link and term.stem in self.shared:
                    found[term.stem].add(link)
                link = ""
        return found


def sides(a: Claim, b: Claim) -> tuple[Side, Side]:
    shared = a.stems & b.stems
    return Side(a, shared), Side(b, shared)
