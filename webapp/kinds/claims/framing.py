"""The guards on how a fact is put: denied, hedged, foretold, said of some, or said by someone."""

from collections.abc import Iterator, Mapping

from webapp.kinds.claims import lexicon, markers
from webapp.kinds.claims.differences import Difference, Side, differ
from webapp.kinds.claims.terms import Term

_DENIALS = markers.NEGATIONS | markers.DENYING
_ATTRIBUTING = markers.HEARSAY | markers.SAYING | markers.DENYING | {"according to"}
_ANY_ATTRIBUTING = _ATTRIBUTING | markers.MAYBE_SAYING
_TENSES = lexicon.table("present is are am has have does do, past was were had did")


def _first(terms: list[Term]) -> str:
    return terms[0].form if terms else ""


def negation(a: Side, b: Side) -> Iterator[Difference]:
    left, right = a.marked(_DENIALS), b.marked(_DENIALS)
    prefixed = _negated_words(a, b), _negated_words(b, a)
    if len(left + prefixed[0]) == len(right + prefixed[1]):
        targets = [{t.stem for term in terms if (t := side.governed(term))} for side, terms in ((a, left), (b, right))]
        if all(targets) and targets[0].isdisjoint(targets[1]) and targets[0] | targets[1] <= a.shared:
            yield Difference("negation", "They may deny different things.", certain=False)
        return
    # "did not rise" and "stayed flat" may agree, so it is certain only where the very thing denied is shared.
    direct = any(side.governs_shared(term) for side, terms in ((a, left), (b, right)) for term in terms)
    certain = direct or any(prefixed) or not (a.own or b.own)
    yield differ(
        "negation",
        *(" … ".join(t.form for t in terms) for terms in (left + prefixed[0], right + prefixed[1])),
        certain=certain,
    )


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


def tense(a: Side, b: Side) -> Iterator[Difference]:
    if _foretells(a) != _foretells(b):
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
            if side.governs_shared(term) and not other.marked(markers.BYGONE):
                yield differ("tense", term.form, "", certain=False)
    left_verb, right_verb = (next((t for t in side.claim.terms if t.form in _TENSES), None) for side in (a, b))
    if left_verb and right_verb and _TENSES[left_verb.form] != _TENSES[right_verb.form]:
        governed = [verb for verb in (a.governed(left_verb), b.governed(right_verb)) if verb]
        # "has closed" and "was closed" tell of one event.
        perfect = not {left_verb.form, right_verb.form}.isdisjoint(("has", "have"))
        if not any(lexicon.is_past(verb.form) for verb in governed):
            if (
                a.governs_shared(left_verb)
                and b.governs_shared(right_verb)
                and a.after(left_verb) != "been" != b.after(right_verb)
            ):
                yield differ("tense", left_verb.form, right_verb.form)
        elif not perfect and len({verb.stem for verb in governed}) == 1:
            yield differ("tense", left_verb.form, right_verb.form, certain=False)
    elif not left_verb and not right_verb:
        forms = {term.stem: term.form for term in a.claim.terms if term.sort == "word"}
        for term in b.claim.terms:
            form = forms.get(term.stem, term.form)
            past, other_form = (form, term.form) if lexicon.is_past(form) else (term.form, form)
            if form != term.form and lexicon.is_past(past) and not lexicon.is_past(other_form):
                if not other_form.endswith("ing") and a.before(
                    next(t for t in a.claim.terms if t.form == form)
                ) == b.before(term):
                    yield differ("tense", form, term.form, certain=False)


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
    left, right = a.marked(_ANY_ATTRIBUTING), b.marked(_ANY_ATTRIBUTING)
    if not (left and right):
        for term in left + right:
            if term.stem not in a.shared:
                yield differ("attribution", term.form, "", certain=term.form in _ATTRIBUTING)
        return
    first, second = _speaker(a, left[0]), _speaker(b, right[0])
    own = [[term.form for term in speaker if term.stem not in a.shared] for speaker in (first, second)]
    shown = (" ".join(term.form for term in speaker) for speaker in (first, second))
    if all(own):
        yield differ("attribution", *shown, certain=left[0].form in _ATTRIBUTING and right[0].form in _ATTRIBUTING)
    elif {term.stem for term in first}.isdisjoint(term.stem for term in second) and (first or second):
        yield differ("attribution", *shown, certain=False)


def _speaker(side: Side, marker: Term) -> list[Term]:
    if marker.form in markers.HEARSAY:
        return []
    clause = [term for term in side.claim.terms if term.clause == marker.clause]
    at = clause.index(marker)
    span = clause[at + 1 : at + 6] if marker.form == "according to" or at == 0 else clause[:at]
    return [term for term in span if term.sort in ("name", "word")]
