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


def _first(terms: list[Term]) -> str:
    return terms[0].form if terms else ""


def negation(a: Side, b: Side) -> Iterator[Difference]:
    left, right = _denials(a), _denials(b)
    prefixed = _negated_words(a, b), _negated_words(b, a)
    if len(left + prefixed[0]) == len(right + prefixed[1]):
        targets = [{t.stem for term in terms if (t := side.governed(term))} for side, terms in ((a, left), (b, right))]
        if all(targets) and targets[0].isdisjoint(targets[1]) and targets[0] | targets[1] <= a.shared:
            yield Difference("negation", "They may deny different things.", certain=False)
        elif left and right and len(a.claim.figures) != len(b.claim.figures):
            # "Nobody died" does not follow from "nobody died in 2020".
            yield Difference("negation", "One denies more widely than the other.", certain=False)
        return
    # "did not rise" and "stayed flat" may agree, so it is certain only where the very thing denied is shared.
    direct = any(side.governs_shared(term) for side, terms in ((a, left), (b, right)) for term in terms)
    certain = direct or any(map(_is_denied_word, prefixed[0] + prefixed[1])) or not (a.own or b.own)
    found = differ(
        "negation",
        *(" … ".join(t.form for t in terms) for terms in (left + prefixed[0], right + prefixed[1])),
        certain=certain,
    )
    yield found._replace(anchored=direct and a.subject() == b.subject())


def _is_denied_word(term: Term) -> bool:
    return not term.form.startswith(markers.ADJECTIVE_PREFIXES) or lexicon.is_adjective(term.form[2:])


def _denials(side: Side) -> list[Term]:
    """ "Non" and "no-" deny one word only, which matters if the other claim has that word."""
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
    return [t for t in left if classes[t.form] not in common], [t for t in right if classes[t.form] not in common]


def modality(a: Side, b: Side) -> Iterator[Difference]:
    left, right = _unshared(a, b, markers.MODALS)
    if left or right:
        classes = {markers.MODALS[term.form] for term in left + right}
        # A question needs its "can" or "could" only to be one.
        if "?" in classes and not (left and right):
            yield Difference("modality", "One asks what the other states.", certain=False, restates=True)
            return
        certain = classes != {"possible", "able"} and not (
            classes <= {"intended", "expected"} and _foretells(a) and _foretells(b)
        )
        yield differ("modality", _first(left), _first(right), certain=certain)


def _foretells(side: Side) -> bool:
    return bool(side.marked({*markers.FUTURE, "plans to", "expected to"}) or _headline_future(side))


def _headline_future(side: Side) -> list[Term]:
    """The "to" of "Norvik to close plant": it follows the subject, and no verb comes before it."""
    for term in side.claim.terms:
        if term.form == "to":
            verb = side.governed(term)
            return (
                [term] if verb and verb.sort == "word" and side.after(term) == verb.stem and side.before(term) else []
            )
        if term.sort != "name" and term.form not in ("of", "'s"):
            break
    return []


def _both_lead_to(a: Side, b: Side) -> bool:
    """Whether "to" follows the same word in both, though only one was seen to be a headline's future."""
    leads = [{side.before(term) for term in side.claim.terms[:6] if term.form == "to"} for side in (a, b)]
    return bool(leads[0] & leads[1]) and not (a.marked(markers.FUTURE) or b.marked(markers.FUTURE))


def tense(a: Side, b: Side) -> Iterator[Difference]:
    if _foretells(a) != _foretells(b) and not _both_lead_to(a, b):
        left, right = a.marked(markers.FUTURE), b.marked(markers.FUTURE)
        plain = "to" not in {term.form for term in (b if left else a).claim.terms[:6]}
        yield differ(
            "tense",
            _first(left or _headline_future(a)),
            _first(right or _headline_future(b)),
            certain=bool(left or right) and plain,
        )
    for side, other in ((a, b), (b, a)):
        for term in side.marked(markers.BYGONE):
            if (
                side.governs_shared(term)
                and not other.marked(markers.BYGONE)
                and f"({term.form} " not in side.claim.text
            ):
                yield differ("tense", term.form, "", certain=False)
    x, y = (next((term for term in side.claim.terms if term.form in _TENSES), None) for side in (a, b))
    if x and y:
        yield from _auxiliary_tense(a, x, b, y)
    elif x:
        yield from _ongoing(a, x, b)
    elif y:
        yield from _ongoing(b, y, a)
    else:
        yield from _verb_tense(a, b)


def _ongoing(side: Side, auxiliary: Term, other: Side) -> Iterator[Difference]:
    """What "is buying" and "is owned by" say of now, "bought" and "owned" say of the past."""
    verb = side.governed(auxiliary)
    if verb is None or auxiliary.form not in ("is", "are") or side.after(auxiliary) != verb.stem:
        return
    for term in other.claim.terms:
        made_active = term.stem == verb.stem and side.after(verb) == "by" != other.after(term)
        if term.stem == verb.stem and lexicon.is_past(term.form) and (verb.form.endswith("ing") or made_active):
            yield differ("tense", f"{auxiliary.form} {verb.form}", term.form, certain=False)


def _auxiliary_tense(a: Side, x: Term, b: Side, y: Term) -> Iterator[Difference]:
    first, second = a.governed(x), b.governed(y)
    if _TENSES[x.form] == _TENSES[y.form] or not (first and second and {first.stem, second.stem} <= a.shared):
        return
    if not (lexicon.is_past(first.form) or lexicon.is_past(second.form) or "been" in (a.after(x), b.after(y))):
        yield differ("tense", x.form, y.form)._replace(arguable=True)
    # "has closed" and "was closed" tell of one event.
    elif first.stem == second.stem and {x.form, y.form}.isdisjoint(("has", "have")):
        yield differ("tense", x.form, y.form, certain=False)


def _verb_tense(a: Side, b: Side) -> Iterator[Difference]:
    """ "Owns" against "owned". It is never certain, since headlines put the past in the present."""
    by_stem = {term.stem: term for term in a.claim.terms if term.sort == "word"}
    for y in b.claim.terms:
        x = by_stem.get(y.stem, y)
        if x.form == y.form or any(t.form.endswith("ing") or t.form in lexicon.UNCHANGING_VERBS for t in (x, y)):
            continue
        if lexicon.is_past(x.form) != lexicon.is_past(y.form) and a.before(x) == b.before(y):
            yield differ("tense", x.form, y.form, certain=False)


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
    if not (left and right):
        for term in left + right:
            if term.stem not in a.shared:
                says_that = term.form not in markers.FINDING and (a if left else b).after(term) == "that"
                certain = term.form in _ATTRIBUTING or says_that
                # A headline names its source, and the next one on the same event does not.
                yield differ("attribution", term.form, "", certain=certain)._replace(
                    arguable=term.form in markers.SAYING
                )
        return
    first, second = _speaker(a, left[0]), _speaker(b, right[0])
    own = [[term.form for term in speaker if term.stem not in a.shared] for speaker in (first, second)]
    shown = (" ".join(term.form for term in speaker) for speaker in (first, second))
    if all(own):
        yield differ("attribution", *shown, certain=left[0].form in _ATTRIBUTING and right[0].form in _ATTRIBUTING)
    elif {term.stem for term in first}.isdisjoint(term.stem for term in second) and (first or second):
        yield differ("attribution", *shown, certain=False)


def _attributions(side: Side) -> list[Term]:
    """Its words of saying, less the nouns among them: "the report" attributes nothing unless it says something."""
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
    span = clause[at + 1 : at + 6] if marker.form == "according to" or at == 0 else clause[:at]
    return [term for term in span if term.sort in ("name", "word")]
