"""The ways in which two claims that look alike state different facts."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from rapidfuzz.distance import OSA, LCSseq

from webapp.kinds.claims import amounts, framing, lexicon, markers, roles
from webapp.kinds.claims.claim import LONGEST, Claim
from webapp.kinds.claims.differences import Difference, Side, differ, sides
from webapp.kinds.claims.terms import ABBREVIATIONS, Term

REWORDED = 5
"""From this many words that only one has, two claims are built differently, and the guards may misread them."""
_SIGNS = frozenset("+#=≠±")
_LITTLE = lexicon.stem("little")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ROUNDING = 0.1
_CEILINGS = ("less than", "at most")
_TIME_BOUNDS = frozenset(("before", "after", "since", "until", "by"))


class Checked(NamedTuple):
    conflict: Difference | None
    """Why the two are certainly not one fact."""
    doubt: Difference | None
    """Why they may not be. Only a person or a judge can merge them."""

    @property
    def is_grave(self) -> bool:
        return bool(self.conflict or (self.doubt and self.doubt.grave))


def check(a: Claim, b: Claim) -> Checked:
    """The answer is the same whichever claim comes first."""
    if _order(a) > _order(b):
        a, b = b, a
    outer = of_circumstances(a, b)
    if outer and outer.certain:
        return Checked(outer, None)
    conflict, doubt = _check_passages(a, b) if max(len(a.terms), len(b.terms)) > LONGEST else _check_sentences(a, b)
    if conflict:
        return Checked(conflict, None)
    return Checked(None, doubt if doubt and doubt.grave else outer or doubt)


def _order(claim: Claim) -> tuple[object, ...]:
    return claim.aligned, claim.voice, claim.required, claim.source, claim.embedded, claim.text


def is_reworded(a: Claim, b: Claim) -> bool:
    return len(a.stems ^ b.stems) >= REWORDED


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
    if a.source != b.source and (unnamed := _unnamed_across_sources(a, b)):
        reason = f"“{unnamed}” names nobody, and nothing shows that it means the same in both sources."
        found.append(Difference("subject", reason, False))
    if a.embedded != b.embedded:
        shown = (" ".join(claim.embedded)[:80] for claim in (a, b))
        found.append(differ("reference", *shown, certain=False))
    return max(found, key=lambda difference: difference.certain, default=None)


def _unnamed_across_sources(a: Claim, b: Claim) -> str:
    """A claim with no source may be from the other's. That is enough only if the other names its subject."""
    one, other = a.unnamed_subject, b.unnamed_subject
    return one or other if (one and other) or (a.source and b.source) else ""


def _check_sentences(a: Claim, b: Claim) -> Checked:
    left, right = sides(a, b)
    guess = doubt = None
    reworded = is_reworded(a, b)
    for guard in _GUARDS:
        for difference in guard(left, right):
            if difference.certain and reworded and not difference.anchored:
                difference = difference.doubted()
            if not difference.certain:
                doubt = difference if doubt is None or difference.grave > doubt.grave else doubt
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
    # An amount that meets a bound of the other claim is no rival to that claim's other amounts.
    fitting = {term for x in left for y in right if _fits(x, y) or _fits(y, x) for term in (x, y)}
    for x in left:
        for y in right:
            anchored = _at_one_spot(a, x, b, y)
            if x.sort == y.sort == "time":
                if x.unit == y.unit:
                    yield differ("time", x.form, y.form)._replace(anchored=anchored)
            elif x.sort == y.sort:
                if x.unit == y.unit:
                    is_period = x.unit == amounts.ORDINAL and a.after(x) in ("quarter", "half", "centuri")
                    found = differ("time" if is_period else "quantity", x.form, y.form)
                    yield found.doubted() if x in fitting or y in fitting else found._replace(anchored=anchored)
                else:
                    comparable = (x.unit and y.unit) or a.after(x) == b.after(y)
                    found = differ("unit", x.form, y.form, certain=bool(comparable))
                    # With another number too, it may be one amount in two units.
                    is_converted = x.unit and y.unit and _value(x) != _value(y)
                    yield found.doubted() if is_converted else found._replace(anchored=anchored)
            elif {x.unit, y.unit} == {"year", ""} and (a.before(x), a.after(x)) == (b.before(y), b.after(y)):
                yield differ("quantity", x.form, y.form)
    for side, other, own, theirs in ((a, b, left, right), (b, a, right, left)):
        for term in own:
            if term.unit == "relative" and any(figure.sort == "time" for figure in theirs):
                yield Difference("time", "One has a relative date, which cannot be checked against the other's.", False)
            elif term.sort == "amount" and not term.unit and term.stem != "1" and other.has_one(side.after(term)):
                yield differ("quantity", term.form, "one")


def _at_one_spot(a: Side, x: Term, b: Side, y: Term) -> bool:
    """Whether two figures measure one thing: each is its claim's only one in that unit, or has the same words by it."""
    if (a.before(x), a.after(x)) == (b.before(y), b.after(y)):
        return True
    is_alone = all(sum(t.unit == term.unit for t in side.claim.figures) == 1 for side, term in ((a, x), (b, y)))
    return is_alone and (x.sort == "amount" or a.link_before(x) == b.link_before(y))


def _value(amount: Term) -> float | None:
    found = _NUMBER.search(amount.stem)
    return float(found[0]) if found else None


def _fits(amount: Term, bounded: Term) -> bool:
    """Whether an amount is one way to be the other, as 250 is to be more than 200, and the 1990s to be the '90s."""
    if bounded.stem.endswith("0s") and amount.stem[2:] == bounded.stem:
        return True
    if not bounded.bound:
        return False
    value, limit = _value(amount), _value(bounded)
    if value is None or limit is None or amount.unit != bounded.unit or amount.bound not in ("", "about"):
        return False
    if bounded.bound in ("about", "nearly"):
        return abs(value - limit) <= _ROUNDING * abs(limit)
    return value > limit if bounded.bound in ("more than", "at least") else bounded.bound in _CEILINGS and value < limit


def _bounds(a: Side, b: Side) -> Iterator[Difference]:
    for x in a.claim.figures:
        twins = [y for y in b.claim.figures if y.stem == x.stem]
        if twins and all(y.bound != x.bound for y in twins):
            bounds = {x.bound, twins[0].bound}
            if amounts.BRACKETED in bounds:
                yield Difference("quantity", f"Only one has {x.stem} in brackets, which can mark a loss.", False)
            else:
                found = differ("bound", x.form, twins[0].form, certain=bounds != {"", "about"})
                # Reports of one event often differ in no more than an "at least".
                yield found._replace(arguable="" in bounds, anchored=True)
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
            yield differ("quantity", *shown)._replace(anchored=True)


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
            found = differ("place" if is_place else "entity", x.form.title(), y.form.title(), certain=same_slot)
            if x.unit == y.unit == "place":
                yield found._replace(anchored=(a.before(x), a.after(x)) == (b.before(y), b.after(y)))
            elif _may_be_one_name(x.form, y.form) or ("place" in (x.unit, y.unit) and not is_place):
                yield differ(found.aspect, x.form.title(), y.form.title(), certain=False)
            elif same_slot and ("place" in (x.unit, y.unit) or _is_title(a, x) or _is_title(b, y)):
                # A city lies in a country, and a title stands for a first name.
                yield found.doubted()
            else:
                yield found._replace(arguable=True)
    if {claim.terms[0].form for claim in (a.claim, b.claim) if claim.terms} in ({"he", "she"}, {"his", "her"}):
        yield differ("entity", a.claim.terms[0].form, b.claim.terms[0].form)


def _may_be_one_name(x: str, y: str) -> bool:
    """Alex may be Alexander, Eduard may be Edward, and Sen. and Dept. stand for Senator and Department."""
    short, long = sorted((x, y), key=len)
    if len(short) > 3 and OSA.distance(short, long, score_cutoff=1) == 1:
        return True
    return len(short) > 1 and short[0] == long[0] and LCSseq.similarity(short, long) == len(short)


def _is_title(side: Side, term: Term) -> bool:
    """Whether it is an ordinary noun before a name that both claims have, as in "President Okafor"."""
    leads_a_name = side.extends_a_name(term) and side.after(term) in side.shared
    is_a_noun = len(term.form) > 1 and lexicon.is_common_noun(term.form)
    return leads_a_name and (term.form in ABBREVIATIONS or is_a_noun)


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
                    found = differ(aspect, x.form, y.form, certain=not (converse or _compare_from_either_end(a, b)))
                    yield found._replace(anchored=aspect == "direction" and a.before(x) == b.before(y))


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
            if alike and x.form[0] == y.form[0] and lexicon.is_word(x.form) and lexicon.is_word(y.form):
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
    pair = a.claim, b.claim
    if found := roles.swap(*pair) or roles.swap_of_like_names(*pair) or roles.displacement(*pair):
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
