"""The ways in which two claims that look alike state different facts."""

from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from rapidfuzz.distance import OSA

from webapp.kinds.claims import amounts, framing, lexicon, markers, roles
from webapp.kinds.claims.claim import LONGEST, Claim
from webapp.kinds.claims.differences import Difference, Side, differ, sides
from webapp.kinds.claims.terms import GUESSED, Term

_SIGNS = frozenset("+#=≠±")
_LITTLE = lexicon.stem("little")
_TIME_BOUNDS = frozenset(("before", "after", "since", "until", "by"))


class Checked(NamedTuple):
    conflict: Difference | None
    """Why the two are certainly not one fact."""
    doubt: Difference | None
    """Why they may not be. Only a person can merge them."""


def check(a: Claim, b: Claim) -> Checked:
    """The answer is the same whichever claim comes first."""
    if (a.aligned, a.voice, a.required) > (b.aligned, b.voice, b.required):
        a, b = b, a
    outer = of_circumstances(a, b)
    if outer and outer.certain:
        return Checked(outer, None)
    conflict, doubt = _check_passages(a, b) if max(len(a.terms), len(b.terms)) > LONGEST else _check_sentences(a, b)
    return Checked(conflict, None) if conflict else Checked(None, outer or doubt)


def of_circumstances(a: Claim, b: Claim) -> Difference | None:
    """What keeps two claims from merging even if their words are the same."""
    found = []
    for (name, x), (_, y) in zip(a.required, b.required, strict=True):
        if x != y:
            detail = f"“{x[:60]}” against “{y[:60]}”" if x and y else "only one has it"
            found.append(Difference("field", f"The field {name} must agree: {detail}.", bool(x and y)))
    one, other = a.voice, b.voice
    if one.word and other.word and (one.speaker, one.source) != (other.speaker, other.source):
        if one.speaker and other.speaker:
            reason = f"“{one.word}” is said by different speakers: “{one.speaker[:60]}” and “{other.speaker[:60]}”."
            found.append(Difference("speaker", reason, one.is_singular and other.is_singular))
        else:
            reason = f"“{one.word}” depends on who is speaking, and nothing shows that it is one speaker."
            found.append(Difference("speaker", reason, False))
    elif bool(one.word) != bool(other.word) and (said := one if one.word else other).is_singular:
        found.append(Difference("speaker", f"Only one says “{said.word}”, which depends on who is speaking.", False))
    return max(found, key=lambda difference: difference.certain, default=None)


def _check_sentences(a: Claim, b: Claim) -> Checked:
    left, right = sides(a, b)
    guess = doubt = None
    for guard in _GUARDS:
        for difference in guard(left, right):
            if not difference.certain:
                doubt = doubt or difference
            elif difference.arguable:
                guess = guess or difference
            else:
                return Checked(difference, None)
    return Checked(guess, None) if guess else Checked(None, doubt)


def _check_passages(a: Claim, b: Claim) -> Checked:
    """The guards cost the square of a claim's length, so a passage has only its figures compared."""
    if a.gist == b.gist and a.when == b.when:
        return Checked(None, None)
    for sort, aspect in (("amount", "quantity"), ("time", "time")):
        left, right = ({term.form for term in claim.figures if term.sort == sort} for claim in (a, b))
        if left - right and right - left:
            return Checked(differ(aspect, min(left - right), min(right - left)), None)
    return Checked(None, Difference("length", "They are too long to compare in detail.", certain=False))


def _unmatched(own: Sequence[Term], other: Sequence[Term]) -> list[Term]:
    """Counted, so that "2 dead, 2 hurt" has a 2 that "2 dead, 3 hurt" lacks."""
    stems = [term.stem for term in other]
    found = []
    for term in own:
        if term.stem in stems:
            stems.remove(term.stem)
        else:
            found.append(term)
    return found


def _figures(a: Side, b: Side) -> Iterator[Difference]:
    left, right = _unmatched(a.claim.figures, b.claim.figures), _unmatched(b.claim.figures, a.claim.figures)
    for x in left:
        for y in right:
            if x.sort == y.sort == "time":
                if x.unit == y.unit:
                    yield differ("time", x.form, y.form)
            elif x.sort == y.sort:
                if x.unit == y.unit:
                    is_period = x.unit == amounts.ORDINAL and a.after(x) in ("quarter", "half", "centuri")
                    found = differ("time" if is_period else "quantity", x.form, y.form)
                    # 250 is one way to be more than 200.
                    yield found._replace(arguable=bool(x.bound) != bool(y.bound))
                else:
                    comparable = (x.unit and y.unit) or a.after(x) == b.after(y)
                    yield differ("unit", x.form, y.form, certain=bool(comparable))
            elif {x.unit, y.unit} == {"year", ""} and (a.before(x), a.after(x)) == (b.before(y), b.after(y)):
                yield differ("quantity", x.form, y.form)
    for side, other, own, theirs in ((a, b, left, right), (b, a, right, left)):
        for term in own:
            if term.unit == "relative" and any(figure.sort == "time" for figure in theirs):
                yield Difference("time", "One has a relative date, which cannot be checked against the other's.", False)
            elif term.sort == "amount" and not term.unit and term.stem != "1" and other.has_one(side.after(term)):
                yield differ("quantity", term.form, "one")


def _bounds(a: Side, b: Side) -> Iterator[Difference]:
    for x in a.claim.figures:
        twins = [y for y in b.claim.figures if y.stem == x.stem]
        if twins and all(y.bound != x.bound for y in twins):
            bounds = {x.bound, twins[0].bound}
            if amounts.BRACKETED in bounds:
                yield Difference("quantity", f"Only one has {x.stem} in brackets, which can mark a loss.", False)
            else:
                yield differ("bound", x.form, twins[0].form, certain=bounds != {"", "about"})
        if len(twins) != 1:
            continue
        links = a.link_before(x), b.link_before(twins[0])
        if links[0] == links[1]:
            continue
        shown = (f"{link} {x.form}".strip() for link in links)
        if x.sort == "time":
            if not _TIME_BOUNDS.isdisjoint(links) and "of" not in links:
                yield differ("time", *shown, certain=all(links))
        elif (set(links) in ({"to", ""}, {"from", ""}) and a.moves() and b.moves()) or set(links) == {"to", "by"}:
            yield differ("quantity", *shown)


def _names(a: Side, b: Side) -> Iterator[Difference]:
    left = _unknown_names(a, b)
    right = _unknown_names(b, a) if left else []
    for x in left:
        for y in right:
            is_place = x.unit == y.unit == "place" or (a.link_before(x) == b.link_before(y) == "in")
            same_slot = a.before(x) == b.before(y) or a.after(x) == b.after(y)
            if not same_slot and (a.extends_a_name(x) or b.extends_a_name(y)):
                continue
            # A country that one claim adds is no rival to a person whom the other names elsewhere.
            if not (same_slot or is_place) and "place" in (x.unit, y.unit):
                continue
            # Alex may be Alexander, and Eduard may be Edward.
            short, long = sorted((x.form, y.form), key=len)
            alike = len(short) > 3 and (long.startswith(short) or OSA.distance(short, long, score_cutoff=1) == 1)
            same_slot = same_slot and (x.unit == y.unit == "place" or not alike)
            found = differ("place" if is_place else "entity", x.form.title(), y.form.title(), certain=same_slot)
            yield found._replace(arguable=GUESSED in (x.unit, y.unit))
    if {claim.terms[0].form for claim in (a.claim, b.claim) if claim.terms} in ({"he", "she"}, {"his", "her"}):
        yield differ("entity", a.claim.terms[0].form, b.claim.terms[0].form)


def _unknown_names(side: Side, other: Side) -> list[Term]:
    """The names of one claim that the other has in no spelling, short form or set of initials."""
    names = [term for term in side.own if term.sort == "name"]
    if not names:
        return names
    initials = "".join(term.form[0] for term in other.claim.terms if term.sort in ("name", "word"))
    own_initials = "".join(term.form[0] for term in names)
    spelled_out = any(term.sort == "name" and len(term.form) > 1 and term.form == own_initials for term in other.own)
    joined = "".join(term.form for term in other.own)
    if spelled_out or "".join(term.form for term in names) == joined:
        return []
    return [
        name
        for name in names
        if not (2 <= len(name.form) <= 5 and name.unit != "place" and len(other.own) > 1 and name.form in initials)
        and not any(_is_variant(name, term) for term in other.own)
    ]


def _is_variant(a: Term, b: Term) -> bool:
    """Whether one is the other's initial, or its adjective as "Californian" is."""
    short, long = sorted((a.form, b.form), key=len)
    return b.sort == "name" and ((len(short) == 1 and long[0] == short) or (short[-2:] == "ia" and long == short + "n"))


def _contrasts(a: Side, b: Side) -> Iterator[Difference]:
    for x in a.own:
        for aspect, group, side in markers.SIDES.get(x.stem, ()):
            for y in b.own:
                if any(other == group and its != side for _, other, its in markers.SIDES.get(y.stem, ())):
                    # "X bought Y" and "Y was sold to X" are one fact, told from either end.
                    converse = a.subject() != b.subject() and a.subject() in b.claim.stems
                    yield differ(aspect, x.form, y.form, certain=not (converse or _compare_from_either_end(a, b)))


def _compare_from_either_end(a: Side, b: Side) -> bool:
    """As "higher in A than in B" and "lower in B than in A" do."""

    def after_than(side: Side) -> set[str]:
        terms = dropwhile(lambda term: not term.form.endswith("than"), side.claim.terms)
        return {term.stem for term in terms} & side.shared

    left, right = after_than(a), after_than(b)
    return bool(left - right and right - left)


def _multiples(a: Side, b: Side) -> Iterator[Difference]:
    for side, other in ((a, b), (b, a)):
        changes = [term for term in other.own if term.unit == "%" and other.link_before(term) in ("", "by")]
        for term in side.own if len(changes) == 1 and other.moves() else ():
            if markers.MULTIPLES.get(term.stem) == changes[0].stem:
                reason = f"One has “{term.form}” and the other “{changes[0].form}”, which may be the same change."
                yield Difference("quantity", reason, certain=False, restates=True)
            elif term.stem in markers.MULTIPLES:
                yield differ("quantity", term.form, changes[0].form)._replace(arguable=True)


def _lookalikes(a: Side, b: Side) -> Iterator[Difference]:
    """A model reads "county" for "country", as it would a misspelling."""
    for x in a.own:
        for y in b.own:
            shorter = min(len(x.form), len(y.form))
            edits = 2 if shorter > 6 else 1
            alike = (
                x.sort == y.sort == "word" and shorter > 4 and OSA.distance(x.form, y.form, score_cutoff=edits) <= edits
            )
            if alike and lexicon.is_word(x.form) and lexicon.is_word(y.form):
                yield Difference("entity", f"“{x.form}” and “{y.form}” look alike, but are two words.", certain=False)


def _links(a: Side, b: Side) -> Iterator[Difference]:
    left, right = a.links, b.links
    for stem, own in left.items():
        if (theirs := right.get(stem)) and own.isdisjoint(theirs):
            for x in sorted(own):
                for y in sorted(theirs):
                    if aspect := markers.OPPOSED_LINKS.get(frozenset((x, y))):
                        yield differ(aspect, x, y, certain="by" not in (x, y))


def _narrowing(a: Side, b: Side) -> Iterator[Difference]:
    """Detail that makes a claim about something else: youth unemployment of 5% is not unemployment of 5%."""
    for general, specific in ((a, b), (b, a)):
        if general.own or not specific.own:
            continue
        amounts_given = [t for t in general.claim.figures if t.sort == "amount" and t.unit != amounts.ORDINAL]
        is_rate = any(term.unit == "%" for term in amounts_given) or (bool(amounts_given) and general.moves())
        is_dated = any(term.sort == "time" for term in general.claim.figures)
        is_state = any(term.form in ("is", "are") for term in general.claim.terms)
        for term in specific.own:
            link = specific.link_before(term)
            if term.sort == "time":
                narrows = is_rate and is_dated
            elif is_rate:
                narrows = link in ("for", "among", "in", "of") or specific.after(term) in general.shared
            else:
                narrows = is_state and link in ("for", "among") and len(specific.own) <= 2
            if narrows:
                yield differ("time" if term.sort == "time" else "entity", term.form, "", certain=False)


def _is_the(side: Side, articles: tuple[str, ...]) -> set[str]:
    """What follows "is the", or "is a". To be a cause is not to be the cause."""
    terms = side.claim.terms
    triples = zip(terms, terms[1:], terms[2:], strict=False)
    return {noun.stem for verb, article, noun in triples if article.form in articles and verb.sort == "auxiliary"}


def _has_little(side: Side) -> bool:
    """Whether it has "little" in the sense of "hardly any"."""
    return any(
        term.form == "little" and side.before(term) in ("has", "have", "had") for term in side.claim.terms
    ) and not side.has_one(_LITTLE)


def _small_words(a: Side, b: Side) -> Iterator[Difference]:
    """Words and signs that a model tends to read past."""
    for side, other in ((a, b), (b, a)):
        for term in side.own:
            if term.form in ("almost", "nearly"):
                yield differ("bound", term.form, "", certain=False)
            elif term.form in _SIGNS:
                yield differ("entity", term.form, "", certain=False)
        if (definite := _is_the(side, ("the",))) and definite & _is_the(other, ("a", "an")):
            yield differ("quantifier", "the", "a", certain=False)
        if _LITTLE in side.shared and side.has_one(_LITTLE) and _has_little(other):
            yield differ("quantifier", "a little", "little", certain=False)
        if any(links == {"or"} and other.links.get(stem) == {"and"} for stem, links in side.links.items()):
            yield differ("quantifier", "or", "and", certain=False)


def _roles(a: Side, b: Side) -> Iterator[Difference]:
    if found := roles.swap(a.claim, b.claim) or roles.swap_of_like_names(a.claim, b.claim):
        verb = "have" if found.certain else "may have"
        yield Difference("roles", f"“{found.first}” and “{found.second}” {verb} changed places.", found.certain)


_GUARDS: tuple[Callable[[Side, Side], Iterator[Difference]], ...] = (
    _figures,
    _names,
    _contrasts,
    _multiples,
    _bounds,
    framing.negation,
    framing.modality,
    framing.tense,
    framing.quantifiers,
    framing.attribution,
    _links,
    _roles,
    _narrowing,
    _small_words,
    _lookalikes,
)
