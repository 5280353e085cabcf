"""The guards on how a fact is put: denied, hedged, foretold, said of some, or said by someone."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from webapp.kinds.claims import lexicon, markers
from webapp.kinds.claims.differences import Difference, Side, differ
from webapp.kinds.claims.terms import Term

_DENIALS = markers.NEGATIONS | markers.DENYING
_ATTRIBUTING = markers.HEARSAY | markers.SAYING | markers.DENYING | {"according to"}
_ANY_ATTRIBUTING = _ATTRIBUTING | markers.MAYBE_SAYING | markers.FINDING
_BARE_NO = re.compile(r"\bno\b(?!-\w)", re.IGNORECASE)
_TENSES = lexicon.table("present is are am has have does do, past was were had did")
_HEADLINE_OPENING = 6
"""The terms among which a headline has the "to" of its future."""
_LONGEST_SPEAKER = 5


def _first(terms: list[Term]) -> str:
    return terms[0].form if terms else ""


def _forms(terms: list[Term], between: str = " ") -> str:
    return between.join(term.form for term in terms)


def negation(a: Side, b: Side) -> Iterator[Difference]:
    left, right = _denials(a), _denials(b)
    prefixed_left, prefixed_right = _negated_words(a, b), _negated_words(b, a)
    all_left, all_right = left + prefixed_left, right + prefixed_right
    if len(all_left) == len(all_right):
        yield from _what_is_denied(a, left, b, right)
        return
    # "did not rise" and "stayed flat" may agree, so it is certain only where the very thing denied is shared.
    is_direct = any(map(a.governs_shared, left)) or any(map(b.governs_shared, right))
    certain = is_direct or any(map(_is_denied_word, prefixed_left + prefixed_right)) or not (a.own or b.own)
    found = differ("negation", _forms(all_left, " … "), _forms(all_right, " … "), certain=certain)
    yield found._replace(anchored=is_direct and a.subject() == b.subject())


def _what_is_denied(a: Side, left: list[Term], b: Side, right: list[Term]) -> Iterator[Difference]:
    """Compare two claims that have equally many denials."""
    denied_a = {term.stem for term in map(a.governed, left) if term}
    denied_b = {term.stem for term in map(b.governed, right) if term}
    if denied_a and denied_b and denied_a.isdisjoint(denied_b) and denied_a | denied_b <= a.shared:
        yield Difference("negation", "They may deny different things.", certain=False)
    elif left and right and len(a.claim.figures) != len(b.claim.figures):
        # "Nobody died" does not follow from "nobody died in 2020".
        yield Difference("negation", "One denies more widely than the other.", certain=False)


def _is_denied_word(term: Term) -> bool:
    return not term.form.startswith(markers.ADJECTIVE_PREFIXES) or lexicon.is_adjective(term.form[2:])


def _denials(side: Side) -> list[Term]:
    """The words of denial. "Non" and "no-" deny one word only, so they count only if the other claim has that word."""
    narrow = ("non",) if _BARE_NO.search(side.claim.text) else ("non", "no")
    return [term for term in side.marked(_DENIALS) if term.form not in narrow or side.governs_shared(term)]


def _negated_words(side: Side, other: Side) -> list[Term]:
    """Words such as "unsafe", where the other claim has "safe"."""
    forms = {term.form for term in other.own}
    return [
        term
        for term in side.own
        if term.form.startswith(markers.NEGATING_PREFIXES)
        and any(term.form.removeprefix(prefix) in forms for prefix in markers.NEGATING_PREFIXES)
    ]


def _unshared(a: Side, b: Side, classes: Mapping[str, str]) -> tuple[list[Term], list[Term]]:
    """Each side's markers of a class that the other side lacks."""
    left, right = a.marked(classes), b.marked(classes)
    common = {classes[term.form] for term in left} & {classes[term.form] for term in right}
    return (
        [term for term in left if classes[term.form] not in common],
        [term for term in right if classes[term.form] not in common],
    )


def modality(a: Side, b: Side) -> Iterator[Difference]:
    left, right = _unshared(a, b, markers.MODALS)
    if not (left or right):
        return
    classes = {markers.MODALS[term.form] for term in left + right}
    # A question needs its "can" or "could" only to be one.
    if "?" in classes and not (left and right):
        yield Difference("modality", "One asks what the other states.", certain=False, restates=True)
        return
    both_foretell = classes <= {"intended", "expected"} and _foretells(a) and _foretells(b)
    may_agree = classes == {"possible", "able"} or both_foretell
    yield differ("modality", _first(left), _first(right), certain=not may_agree)


def _foretells(side: Side) -> bool:
    return bool(side.marked({*markers.FUTURE, "plans to", "expected to"}) or _headline_future(side))


def _headline_future(side: Side) -> list[Term]:
    """The "to" of "Norvik to close plant": it follows the subject, and no verb comes before it."""
    for term in side.claim.terms:
        if term.form == "to":
            verb = side.governed(term)
            precedes_a_verb = verb and verb.sort == "word" and side.after(term) == verb.stem
            return [term] if precedes_a_verb and side.before(term) else []
        if term.sort != "name" and term.form not in ("of", "'s"):
            break
    return []


def _both_lead_to(a: Side, b: Side) -> bool:
    """Whether "to" follows the same word in both, though only one was seen to be a headline's future."""
    return bool(_before_to(a) & _before_to(b)) and not (a.marked(markers.FUTURE) or b.marked(markers.FUTURE))


def _before_to(side: Side) -> set[str]:
    """The stems that "to" follows, at the opening of the claim."""
    return {side.before(term) for term in side.claim.terms[:_HEADLINE_OPENING] if term.form == "to"}


def tense(a: Side, b: Side) -> Iterator[Difference]:
    yield from _future(a, b)
    yield from _bygone(a, b)
    yield from _bygone(b, a)
    auxiliary_a, auxiliary_b = _tensed_auxiliary(a), _tensed_auxiliary(b)
    if auxiliary_a and auxiliary_b:
        yield from _auxiliary_tense(a, auxiliary_a, b, auxiliary_b)
    elif auxiliary_a:
        yield from _ongoing(a, auxiliary_a, b)
    elif auxiliary_b:
        yield from _ongoing(b, auxiliary_b, a)
    else:
        yield from _verb_tense(a, b)


def _future(a: Side, b: Side) -> Iterator[Difference]:
    if _foretells(a) == _foretells(b) or _both_lead_to(a, b):
        return
    left, right = a.marked(markers.FUTURE), b.marked(markers.FUTURE)
    may_be_headline = bool(_before_to(b if left else a))
    certain = bool(left or right) and not may_be_headline
    yield differ("tense", _first(left or _headline_future(a)), _first(right or _headline_future(b)), certain=certain)


def _bygone(side: Side, other: Side) -> Iterator[Difference]:
    """A word such as "former" that only one claim has. In brackets, it gives only an old name."""
    for term in side.marked(markers.BYGONE):
        is_bracketed = f"({term.form} " in side.claim.text
        if side.governs_shared(term) and not other.marked(markers.BYGONE) and not is_bracketed:
            yield differ("tense", term.form, "", certain=False)


def _tensed_auxiliary(side: Side) -> Term | None:
    return next((term for term in side.claim.terms if term.form in _TENSES), None)


def _ongoing(side: Side, auxiliary: Term, other: Side) -> Iterator[Difference]:
    """What "is buying" and "is owned by" say of now, "bought" and "owned" say of the past."""
    verb = side.governed(auxiliary)
    if verb is None or auxiliary.form not in ("is", "are") or side.after(auxiliary) != verb.stem:
        return
    for term in other.claim.terms:
        if term.stem != verb.stem or not lexicon.is_past(term.form):
            continue
        is_made_active = side.after(verb) == "by" and other.after(term) != "by"
        if verb.form.endswith("ing") or is_made_active:
            yield differ("tense", f"{auxiliary.form} {verb.form}", term.form, certain=False)


def _auxiliary_tense(a: Side, auxiliary_a: Term, b: Side, auxiliary_b: Term) -> Iterator[Difference]:
    verb_a, verb_b = a.governed(auxiliary_a), b.governed(auxiliary_b)
    if _TENSES[auxiliary_a.form] == _TENSES[auxiliary_b.form] or not (
        verb_a and verb_b and {verb_a.stem, verb_b.stem} <= a.shared
    ):
        return
    has_participle = lexicon.is_past(verb_a.form) or lexicon.is_past(verb_b.form)
    if not has_participle and "been" not in (a.after(auxiliary_a), b.after(auxiliary_b)):
        yield differ("tense", auxiliary_a.form, auxiliary_b.form)._replace(arguable=True)
    # "has closed" and "was closed" tell of one event.
    elif verb_a.stem == verb_b.stem and {auxiliary_a.form, auxiliary_b.form}.isdisjoint(("has", "have")):
        yield differ("tense", auxiliary_a.form, auxiliary_b.form, certain=False)


def _verb_tense(a: Side, b: Side) -> Iterator[Difference]:
    """Find "owns" against "owned". That is never certain, since headlines put the past in the present."""
    by_stem = {term.stem: term for term in a.claim.terms if term.sort == "word"}
    for verb_b in b.claim.terms:
        verb_a = by_stem.get(verb_b.stem, verb_b)
        if verb_a.form == verb_b.form or any(
            verb.form.endswith("ing") or verb.form in lexicon.UNCHANGING_VERBS for verb in (verb_a, verb_b)
        ):
            continue
        if lexicon.is_past(verb_a.form) != lexicon.is_past(verb_b.form) and a.before(verb_a) == b.before(verb_b):
            yield differ("tense", verb_a.form, verb_b.form, certain=False)


def quantifiers(a: Side, b: Side) -> Iterator[Difference]:
    left, right = _unshared(a, b, markers.QUANTIFIERS)
    if left and right:
        yield differ(
            "quantifier", left[0].form, right[0].form, certain=a.governs_shared(left[0]) or b.governs_shared(right[0])
        )
    for side, terms in ((a, left), (b, right)):
        for term in terms:
            if side.governs_shared(term):
                yield differ("quantifier", term.form, "", certain=False)


def attribution(a: Side, b: Side) -> Iterator[Difference]:
    left, right = _attributions(a), _attributions(b)
    if left and right:
        yield from _other_speakers(a, left[0], b, right[0])
    else:
        yield from _lone_attributions(a, left)
        yield from _lone_attributions(b, right)


def _lone_attributions(side: Side, words_of_saying: list[Term]) -> Iterator[Difference]:
    for term in words_of_saying:
        if term.stem in side.shared:
            continue
        says_that = term.form not in markers.FINDING and side.after(term) == "that"
        found = differ("attribution", term.form, "", certain=term.form in _ATTRIBUTING or says_that)
        # A headline names its source, and the next one on the same event does not.
        yield found._replace(arguable=term.form in markers.SAYING)


def _other_speakers(a: Side, marker_a: Term, b: Side, marker_b: Term) -> Iterator[Difference]:
    speaker_a, speaker_b = _speaker(a, marker_a), _speaker(b, marker_b)
    stems_a, stems_b = {term.stem for term in speaker_a}, {term.stem for term in speaker_b}
    if stems_a - a.shared and stems_b - b.shared:
        certain = marker_a.form in _ATTRIBUTING and marker_b.form in _ATTRIBUTING
        yield differ("attribution", _forms(speaker_a), _forms(speaker_b), certain=certain)
    elif stems_a.isdisjoint(stems_b) and (speaker_a or speaker_b):
        yield differ("attribution", _forms(speaker_a), _forms(speaker_b), certain=False)


def _attributions(side: Side) -> list[Term]:
    """The words of saying, without the nouns among them: "the report" attributes nothing unless it says something."""
    found = side.marked(_ANY_ATTRIBUTING)
    if not found:
        return []
    nouns = {noun for article, noun in pairwise(side.claim.terms) if article.sort == "article"}
    nouns.update(term for term in found if term.form in markers.FINDING and side.after(term) != "that")
    return [term for term in found if term.form in _ATTRIBUTING or term not in nouns]


def _speaker(side: Side, marker: Term) -> list[Term]:
    if marker.form in markers.HEARSAY:
        return []
    clause = [term for term in side.claim.terms if term.clause == marker.clause]
    at = clause.index(marker)
    span = clause[at + 1 : at + 1 + _LONGEST_SPEAKER] if marker.form == "according to" or at == 0 else clause[:at]
    return [term for term in span if term.sort in ("name", "word")]
