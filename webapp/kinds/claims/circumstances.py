"""What a claim's other fields say of it: who "I" or "he" is, and the fields that the user has said must agree."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from webapp.engine.types import Data, Settings
from webapp.kinds.claims import dates, lexicon, markers
from webapp.kinds.claims.reading import COLUMNS, NAMES, id_text, plain_name
from webapp.kinds.claims.terms import GUESSED, Term
from webapp.kinds.claims.wording import single_spaced

_SPEAKER = (
    *("speaker", "speaker_name", "speaker_id", "claimant", "said_by", "stated_by", "made_by", "attributed_to"),
    *("politician", "candidate", "person", "who", "author", "author_name", "user", "username", "handle"),
)

# The words inside a reported quotation are someone else's.
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”')
_SAYS = re.compile(r"\b(?:said|says|told|wrote|writes|tweeted|claimed|claims)\b")
_NUMERAL = re.compile(r"\b(?:war|type|phase|stage|class|title|part|grade) I\b|\bi\.e\.|\bI-\d", re.IGNORECASE)
_I = re.compile(r"\b(?:i|me|my|myself)\b", re.IGNORECASE)
_WE = re.compile(
    r"\b(?:we|(?-i:us)|ours?|ourselves|here"
    r"|this (?:country|nation|state|city|town|county|government|administration|party|company))\b",
    re.IGNORECASE,
)
_OF_A_PERSON = lexicon.words("he she him her his")
_BEFORE_A_THING = lexicon.words("a an its his her their 's")
_POINTING = _OF_A_PERSON | lexicon.words("it they its their this that these those the")


class Voice(NamedTuple):
    """Who is speaking, in a claim whose meaning depends on it."""

    word: str = ""
    """The word that depends on the speaker, such as "I" or "our"."""
    speaker: str = ""
    source: str = ""
    """The claim's source, which stands in for a speaker who is not named."""

    @property
    def is_singular(self) -> bool:
        return bool(_I.fullmatch(self.word))


def voice(data: Data) -> Voice:
    text = single_spaced(data["claim_text"])
    unquoted = _QUOTED.sub(" ", text)
    if _SAYS.search(unquoted):
        text = unquoted
    found = _first_person(text)
    if not found:
        return Voice()
    named = _comparable(speaker(data))
    if named:
        return Voice(found[0], speaker=named)
    return Voice(found[0], source=_comparable(data.get("source_reference")))


def _first_person(text: str) -> re.Match[str] | None:
    """A word such as "I", or else one such as "we". The "I" of "phase I" is a numeral."""
    singular = _I.search(text) and _I.search(_NUMERAL.sub(" ", text))
    return singular or _WE.search(text)


def source(data: Data, links: Sequence[str]) -> str:
    """Where a claim comes from. A link, in its text or in a further field, says as much as a source reference."""
    references = map(_comparable, map(_fields(data).get, NAMES["source_reference"]))
    return " ".join(filter(None, (*references, *links)))


def unnamed_subject(terms: Sequence[Term]) -> str:
    """The words, such as "he" or "the company", by which a claim that names nobody points into its source."""
    if any(_is_a_name(terms, at) for at, term in enumerate(terms) if term.sort == "name"):
        return ""
    for at, term in enumerate(terms):
        if term.form in _OF_A_PERSON or (term.form in _POINTING and _may_be_the_subject(terms, at)):
            length = 2 if term.form == "the" else 1
            return " ".join(word.form for word in terms[at : at + length])
    return ""


def _may_be_the_subject(terms: Sequence[Term], at: int) -> bool:
    """Whether the term opens a clause, or follows only a date, an adverb or the verb of a question."""
    if at == 0:
        return True
    before = terms[at - 1]
    if before.clause != terms[at].clause or before.sort == "time" or before.form in markers.SAYING:
        return True
    if at == 2 and terms[0].unit == "relative":
        return True
    if at == 2 and before.form == "of":
        return True  # "Shares of the company fell."
    return at == 1 and (before.sort in ("auxiliary", "marker", "name") or before.form.endswith("ly"))


def _is_a_name(terms: Sequence[Term], at: int) -> bool:
    """Whether a capital makes a name.

    It may only open a sentence, as in "Soon he left", or mark a role or a thing: "the Company", "a PhD", "COVID-19".
    """
    term = terms[at]
    after = terms[at + 1] if at + 1 < len(terms) else None
    if term.unit == GUESSED:
        return not (after and after.form in ("he", "she", "it", "they"))
    is_numbered = any(map(str.isdigit, term.form)) or bool(after and after.sort == "amount" and not after.unit)
    is_a_thing = is_numbered or (at > 0 and terms[at - 1].form in _BEFORE_A_THING)
    if is_a_thing and term.unit != "place":
        return False
    stands_alone = at > 0 and terms[at - 1].form == "the" and not (after and after.sort == "name")
    if not stands_alone or term.unit == "place":
        return True
    return not (term.form in markers.OFFICERS or lexicon.is_common_noun(term.form))


def speaker(data: Data) -> str:
    fields = _fields(data)
    return next((str(fields[name]) for name in _SPEAKER if _comparable(fields.get(name))), "")


def named_fields(settings: Settings) -> list[str]:
    return [name.strip() for name in settings.get("must_agree", "").split(",") if name.strip()]


def required(data: Data, settings: Settings) -> tuple[tuple[str, str], ...]:
    """Each field that must agree, with this claim's value, or "" where it has none."""
    fields = _fields(data) | {"date": dates.parse(data.get("date")) or data.get("date")}
    fields.setdefault("speaker", speaker(data))
    values = []
    for name in dict.fromkeys(named_fields(settings)):
        key = plain_name(name)
        # A "date" must agree in its day, and a "timestamp" as it was written.
        value = fields[key] if key in fields else data.get(COLUMNS.get(key, key))
        values.append((name, _comparable(value)))
    return tuple(values)


def _fields(data: Data) -> dict[str, Any]:
    return {plain_name(name): value for name, value in data.get("extra", {}).items()} | data


def _comparable(value: Any) -> str:
    return "" if value is None else " ".join((id_text(value) or str(value)).casefold().split())
