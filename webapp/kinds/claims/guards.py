"""The ways in which two claims that look alike state different facts."""

from collections.abc import Callable, Iterator
from itertools import dropwhile, product
from typing import NamedTuple

from rapidfuzz.distance import OSA, LCSseq

from webapp.kinds.claims import amounts, figures, framing, lexicon, markers, roles
from webapp.kinds.claims.circumstances import Voice
from webapp.kinds.claims.claim import LONGEST, Claim
from webapp.kinds.claims.differences import Difference, Side, differ, sides
from webapp.kinds.claims.terms import ABBREVIATIONS, Term

REWORDED = 5
"""From this many words that only one has, two claims are built differently, and the guards may misread them."""
_SIGNS = frozenset("+#=≠±")
_LITTLE = lexicon.stem("little")
_ACRONYM_LENGTHS = range(2, 6)
_SHORTEST_LOOKALIKE = 5
_LONG_WORD = 7
"""From this many letters, two words look alike even if two edits lie between them."""


class Checked(NamedTuple):
    conflict: Difference | None
    """Why the two are certainly not one fact."""
    doubt: Difference | None
    """Why they may not be. Only a person or a judge can merge them."""

    @property
    def is_grave(self) -> bool:
        return bool(self.conflict or (self.doubt and self.doubt.grave))


def check(a: Claim, b: Claim) -> Checked:
    """Put two claims through all the guards. The answer is the same whichever claim comes first."""
    if _order(a) > _order(b):
        a, b = b, a
    outer = of_circumstances(a, b)
    if outer and outer.certain:
        return Checked(outer, None)
    is_passage = max(len(a.terms), len(b.terms)) > LONGEST
    conflict, doubt = _check_passages(a, b) if is_passage else _check_sentences(a, b)
    if conflict:
        return Checked(conflict, None)
    if doubt and doubt.grave:
        return Checked(None, doubt)
    return Checked(None, outer or doubt)


def _order(claim: Claim) -> tuple[object, ...]:
    return claim.aligned, claim.voice, claim.required, claim.source, claim.embedded, claim.text


def is_reworded(a: Claim, b: Claim) -> bool:
    return len(a.stems ^ b.stems) >= REWORDED


def of_circumstances(a: Claim, b: Claim) -> Difference | None:
    """What keeps two claims from merging even if their words are the same."""
    found = [*_fields(a, b), *_speakers(a.voice, b.voice), *_sources(a, b)]
    return max(found, key=lambda difference: difference.certain, default=None)


def _fields(a: Claim, b: Claim) -> Iterator[Difference]:
    for (name, value_a), (_, value_b) in zip(a.required, b.required, strict=True):
        if value_a != value_b:
            both_have_it = bool(value_a and value_b)
            detail = f"“{value_a[:60]}” against “{value_b[:60]}”" if both_have_it else "only one has it"
            yield Difference("field", f"The field {name} must agree: {detail}.", certain=both_have_it)


def _speakers(a: Voice, b: Voice) -> Iterator[Difference]:
    if not (a.word and b.word):
        said = a if a.word else b
        if said.is_singular:
            yield Difference("speaker", f"Only one says “{said.word}”, which depends on who is speaking.", False)
    elif (a.speaker, a.source) == (b.speaker, b.source):
        return
    elif a.speaker and b.speaker:
        reason = f"“{a.word}” is said by different speakers: “{a.speaker[:60]}” and “{b.speaker[:60]}”."
        yield Difference("speaker", reason, certain=a.is_singular and b.is_singular)
    else:
        reason = f"“{a.word}” depends on who is speaking, and nothing shows that it is one speaker."
        yield Difference("speaker", reason, certain=False)


def _sources(a: Claim, b: Claim) -> Iterator[Difference]:
    unnamed = _unnamed_across_sources(a, b)
    if unnamed:
        reason = f"“{unnamed}” names nobody, and nothing shows that it means the same in both sources."
        yield Difference("subject", reason, certain=False)
    if a.embedded != b.embedded:
        yield differ("reference", " ".join(a.embedded)[:80], " ".join(b.embedded)[:80], certain=False)


def _unnamed_across_sources(a: Claim, b: Claim) -> str:
    """The words, such as "he", that may stand for someone else in the other claim's source."""
    if a.source == b.source:
        return ""
    unnamed_a, unnamed_b = a.unnamed_subject, b.unnamed_subject
    # A claim with no source may be from the other's. That is enough only if the other names its subject.
    if (unnamed_a and unnamed_b) or (a.source and b.source):
        return unnamed_a or unnamed_b
    return ""


def _check_sentences(a: Claim, b: Claim) -> Checked:
    left, right = sides(a, b)
    guess = doubt = None
    reworded = is_reworded(a, b)
    for guard in _GUARDS:
        for difference in guard(left, right):
            if difference.certain and reworded and not difference.anchored:
                difference = difference.doubted()
            if not difference.certain:
                if doubt is None or (difference.grave and not doubt.grave):
                    doubt = difference
            elif difference.arguable:
                guess = guess or difference
            else:
                return Checked(difference, None)
    return Checked(guess, None) if guess else Checked(None, doubt)


def _check_passages(a: Claim, b: Claim) -> Checked:
    """Compare only the figures of two passages, since the guards cost the square of a claim's length."""
    if a.gist == b.gist and a.when == b.when:
        return Checked(None, None)
    for sort, aspect in (("amount", "quantity"), ("time", "time")):
        left, right = ({term.form for term in claim.figures if term.sort == sort} for claim in (a, b))
        if left - right and right - left:
            return Checked(differ(aspect, min(left - right), min(right - left)), None)
    return Checked(None, Difference("length", "They are too long to compare in detail.", certain=False))


def _names(a: Side, b: Side) -> Iterator[Difference]:
    left = _unknown_names(a, b)
    right = _unknown_names(b, a) if left else []
    for name_a, name_b in product(left, right):
        found = _rival_names(a, name_a, b, name_b)
        if found:
            yield found
    openings = {side.claim.terms[0].form for side in (a, b) if side.claim.terms}
    if openings in ({"he", "she"}, {"his", "her"}):
        yield differ("entity", a.claim.terms[0].form, b.claim.terms[0].form)


def _rival_names(a: Side, name_a: Term, b: Side, name_b: Term) -> Difference | None:
    """The difference between two names that each claim alone has, unless neither stands in place of the other."""
    are_countries = name_a.unit == name_b.unit == "place"
    has_country = "place" in (name_a.unit, name_b.unit)
    are_places = are_countries or a.link_before(name_a) == b.link_before(name_b) == "in"
    same_slot = a.before(name_a) == b.before(name_b) or a.after(name_a) == b.after(name_b)
    if not same_slot and (a.extends_a_name(name_a) or b.extends_a_name(name_b)):
        return None
    # A country that one claim adds is no rival to a person whom the other names elsewhere.
    if has_country and not (same_slot or are_places):
        return None
    aspect = "place" if are_places else "entity"
    found = differ(aspect, name_a.form.title(), name_b.form.title(), certain=same_slot)
    if are_countries:
        return found._replace(anchored=a.around(name_a) == b.around(name_b))
    if _may_be_one_name(name_a.form, name_b.form) or (has_country and not are_places):
        return differ(aspect, name_a.form.title(), name_b.form.title(), certain=False)
    # A city lies in a country, and a title stands for a first name.
    if same_slot and (has_country or _is_title(a, name_a) or _is_title(b, name_b)):
        return found.doubted()
    return found._replace(arguable=True)


def _may_be_one_name(a: str, b: str) -> bool:
    """Whether one name may be short for the other, or another spelling: "Alex", "Dept." or "Eduard"."""
    short, long = sorted((a, b), key=len)
    if len(short) > 3 and OSA.distance(short, long, score_cutoff=1) == 1:
        return True
    return len(short) > 1 and short[0] == long[0] and LCSseq.similarity(short, long) == len(short)


def _is_title(side: Side, term: Term) -> bool:
    """Whether the term is an ordinary noun before a name that both claims have, as in "President Okafor"."""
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

    def is_acronym(name: Term) -> bool:
        could_be_one = len(name.form) in _ACRONYM_LENGTHS and name.unit != "place"
        return could_be_one and len(other.own) > 1 and name.form in initials

    return [name for name in names if not is_acronym(name) and not any(_is_variant(name, term) for term in other.own)]


def _is_variant(a: Term, b: Term) -> bool:
    """Whether one name is the other's initial, or its adjective as "Californian" is."""
    short, long = sorted((a.form, b.form), key=len)
    is_initial = short == long[0]
    is_adjective = short.endswith("ia") and long == short + "n"
    return b.sort == "name" and (is_initial or is_adjective)


def _contrasts(a: Side, b: Side) -> Iterator[Difference]:
    for term_a in a.own:
        for pole, term_b in product(markers.POLES.get(term_a.stem, ()), b.own):
            poles_b = markers.POLES.get(term_b.stem, ())
            if not any(other.group == pole.group and other.number != pole.number for other in poles_b):
                continue
            # "X bought Y" and "Y was sold to X" are one fact, told from either end.
            is_converse = a.subject() != b.subject() and a.subject() in b.claim.stems
            certain = not (is_converse or _compare_from_either_end(a, b))
            found = differ(pole.aspect, term_a.form, term_b.form, certain=certain)
            yield found._replace(anchored=pole.aspect == "direction" and a.before(term_a) == b.before(term_b))


def _compare_from_either_end(a: Side, b: Side) -> bool:
    """Whether the claims make one comparison, as "higher in A than in B" and "lower in B than in A" do."""

    def after_than(side: Side) -> set[str]:
        terms = dropwhile(lambda term: not term.form.endswith("than"), side.claim.terms)
        return {term.stem for term in terms} & side.shared

    left, right = after_than(a), after_than(b)
    return bool(left - right and right - left)


def _lookalikes(a: Side, b: Side) -> Iterator[Difference]:
    """Find words such as "county" and "country", which a model reads as it would a misspelling."""
    for term_a, term_b in product(a.own, b.own):
        if term_a.sort == term_b.sort == "word" and _look_alike(term_a.form, term_b.form):
            reason = f"“{term_a.form}” and “{term_b.form}” look alike, but are two words."
            yield Difference("entity", reason, certain=False)


def _look_alike(a: str, b: str) -> bool:
    shorter = min(len(a), len(b))
    if shorter < _SHORTEST_LOOKALIKE or a[0] != b[0]:
        return False
    edits = 2 if shorter >= _LONG_WORD else 1
    return OSA.distance(a, b, score_cutoff=edits) <= edits and lexicon.is_word(a) and lexicon.is_word(b)


def _links(a: Side, b: Side) -> Iterator[Difference]:
    """Find opposed prepositions that lead to one word, as in "to Leeds" and "from Leeds"."""
    for stem, links_a in a.links.items():
        links_b = b.links.get(stem, set())
        if not links_a.isdisjoint(links_b):
            continue
        for links in product(sorted(links_a), sorted(links_b)):
            aspect = markers.OPPOSED_LINKS.get(frozenset(links))
            if aspect:
                yield differ(aspect, *links, certain="by" not in links)


def _narrowing(a: Side, b: Side) -> Iterator[Difference]:
    """Find detail that changes a claim's subject: youth unemployment of 5% is not unemployment of 5%."""
    for general, specific in ((a, b), (b, a)):
        if general.own or not specific.own:
            continue
        amounts_given = [
            term for term in general.claim.figures if term.sort == "amount" and term.unit != amounts.ORDINAL
        ]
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


def _complements(side: Side, articles: tuple[str, ...]) -> set[str]:
    """What follows "is the", or "is a". To be a cause is not to be the cause."""
    terms = side.claim.terms
    triples = zip(terms, terms[1:], terms[2:], strict=False)
    return {noun.stem for verb, article, noun in triples if article.form in articles and verb.sort == "auxiliary"}


def _has_little(side: Side) -> bool:
    """Whether the claim has "little" in the sense of "hardly any"."""
    littles = [term for term in side.claim.terms if term.form == "little"]
    return any(side.before(term) in ("has", "have", "had") for term in littles) and not side.has_one(_LITTLE)


def _small_words(a: Side, b: Side) -> Iterator[Difference]:
    """Find the words and signs that a model tends to read past."""
    for side, other in ((a, b), (b, a)):
        for term in side.own:
            if term.form in ("almost", "nearly"):
                yield differ("bound", term.form, "", certain=False)
            elif term.form in _SIGNS:
                yield differ("entity", term.form, "", certain=False)
        if _complements(side, ("the",)) & _complements(other, ("a", "an")):
            yield differ("quantifier", "the", "a", certain=False)
        if _LITTLE in side.shared and side.has_one(_LITTLE) and _has_little(other):
            yield differ("quantifier", "a little", "little", certain=False)
        if any(links == {"or"} and other.links.get(stem) == {"and"} for stem, links in side.links.items()):
            yield differ("quantifier", "or", "and", certain=False)


def _roles(a: Side, b: Side) -> Iterator[Difference]:
    pair = a.claim, b.claim
    found = roles.swap(*pair) or roles.swap_of_like_names(*pair) or roles.displacement(*pair)
    if found:
        verb = "have" if found.certain else "may have"
        yield Difference("roles", f"“{found.first}” and “{found.second}” {verb} changed places.", found.certain)


_GUARDS: tuple[Callable[[Side, Side], Iterator[Difference]], ...] = (
    figures.values,
    _names,
    _contrasts,
    figures.multiples,
    figures.bounds,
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
