"""Reads a claim's tokens as terms: names, amounts, times, and the words around them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from anyascii import anyascii

from webapp.kinds.claims import amounts, lexicon, markers
from webapp.kinds.claims.dates import MONTHS, WEEKDAYS
from webapp.kinds.claims.lexicon import PLACES
from webapp.kinds.claims.wording import BREAKS, fold

Sort = Literal["name", "word", "amount", "time", "link", "auxiliary", "article", "pronoun", "marker"]

GUESSED = "guessed"
"""Marks a word that was taken for a name only because it starts a sentence and is not known as anything else."""


class Term(NamedTuple):
    form: str
    """Its standard spelling. Terms of one form mean the same."""
    stem: str
    """What it is matched by. Terms of one stem are about the same thing."""
    sort: Sort
    clause: int
    unit: str = ""
    """An amount's unit, the part of a date that a time gives, or for a name "place" or `GUESSED`."""
    bound: str = ""


_PHRASES = {tuple(phrase.split()): head for phrase, head in lexicon.SPELLINGS.items()}
_PHRASE_STARTS = frozenset(phrase[0] for phrase in _PHRASES)
_LONGEST_PHRASE = max(map(len, _PHRASES))
_SPLIT_HEADS = {"can not", "will not", "1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}
_MONTHS = {name[:length]: name for name in MONTHS for length in (3, 9)} | {"sept": "september"}
_PLAIN_MONTHS = frozenset(MONTHS) - {"may", "march"}
_BEFORE_A_TIME = lexicon.words("in on of since until by from to before after during last this next early late mid")
_RELATIVE_DAYS = lexicon.words("yesterday today tonight tomorrow")
_SPANS = frozenset(("year", "quarter", "month", "week", "weekend", "night", *MONTHS, *WEEKDAYS))
ABBREVIATIONS = lexicon.words("mr mrs ms dr prof st jr sr inc ltd co corp gen gov sen rep mt vs")
_SORTS: dict[str, Sort] = {
    **dict.fromkeys(lexicon.PRONOUNS, "pronoun"),
    **dict.fromkeys(lexicon.ARTICLES, "article"),
    **dict.fromkeys(lexicon.AUXILIARIES, "auxiliary"),
    **dict.fromkeys(lexicon.PREPOSITIONS | lexicon.COORDINATORS | lexicon.SUBORDINATORS | {"far from"}, "link"),
    **dict.fromkeys((*markers.NEGATIONS, *markers.MODALS, *markers.FUTURE, *markers.QUANTIFIERS), "marker"),
    **dict.fromkeys((*markers.HEARSAY, *markers.SAYING, "according to"), "marker"),
}


def read(tokens: Sequence[str]) -> list[Term]:
    spelled = list(_respell(tokens))
    words = [word for word, _ in spelled]
    capitals_tell = _capitals_tell(tokens)
    terms: list[Term] = []
    at = clause = 0
    while at < len(words):
        word, written = spelled[at]
        before = words[at - 1] if at else "."
        if word in BREAKS:
            # A comma between a day and its year breaks nothing, nor does the full stop of an initial.
            in_date = word == "," and bool(terms) and terms[-1].unit == "day"
            clause += not in_date and not (word == "." and (len(before) == 1 or before in ABBREVIATIONS))
            at += 1
            continue
        clause += word in lexicon.SUBORDINATORS
        if time := _named_time(words, at, written, capitals_tell):
            terms.append(Term(time[0], time[0], "time", clause, time[1]))
        elif amount := amounts.read(words, at):
            terms.append(_number(terms, words, at, amount, clause))
            at = amount[2] - 1 + bool(_trailing_bound(words, amount[2]))
        else:
            opens = before in ".:" and not (at > 1 and len(words[at - 2]) == 1)
            named = written[0].isupper() and capitals_tell and (not opens or _opens_with_name(spelled, at))
            marked = capitals_tell and written[1:] != written[1:].lower()
            terms.append(_word(word, named or marked, opens and not marked, clause))
        at += 1
    return terms


def _respell(tokens: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each word in its standard spelling, with the token that it was written as."""
    folded = ["usa" if token == "US" else fold(token) for token in tokens]
    at = 0
    while at < len(folded):
        word, length = folded[at], 1
        if word in _PHRASE_STARTS:
            for size in range(min(_LONGEST_PHRASE, len(folded) - at), 0, -1):
                if head := _PHRASES.get(tuple(folded[at : at + size])):
                    word, length = head, size
                    break
        if word in _SPLIT_HEADS:
            yield from ((part, part) for part in word.split())
        elif word.endswith("n't"):
            yield from ((word[:-3] or word, tokens[at]), ("not", "not"))
        elif word.endswith("'s"):
            yield from ((word[:-2], tokens[at][:-2]), ("'s", "'s"))
        elif not (word == "usa" and folded[at + 1 : at + 2] == ["$"]):
            yield word, tokens[at]
        at += length


def _capitals_tell(tokens: Sequence[str]) -> bool:
    """False for A Headline Like This One, where a capital does not make a name."""
    later = [token for token in tokens[1:] if token.isalpha()]
    if any(token.islower() and token not in _SORTS for token in later):
        return True
    return len(later) < 3 or any(token in lexicon.AUXILIARIES for token in later)


def _opens_with_name(spelled: Sequence[tuple[str, str]], at: int) -> bool:
    word = spelled[at][0]
    if (
        word in _SORTS
        or word in lexicon.COMMON_OPENERS
        or lexicon.stem(word) in markers.SIDES
        or word in lexicon.NEAR_SYNONYMS
    ):
        return False
    following = spelled[at + 1][1] if at + 1 < len(spelled) else ""
    # "Siemens makes" has a singular verb, so its s is no plural.
    singular = word.endswith("s") and (following in ("is", "was", "has", "'s") or following[:1].isupper())
    return singular or not word.endswith(lexicon.COMMON_ENDINGS)


@lru_cache(maxsize=1 << 17)
def _word(word: str, named: bool, opens: bool, clause: int) -> Term:
    if word in _SORTS and not (named and word in ("a", "i", "who", "it", "will", "may")):
        return Term(word, markers.QUANTIFIERS.get(word, word), _SORTS[word], clause)
    if place := PLACES.get(word) or PLACES.get(word.removesuffix("s")):
        return Term(word, place, "name", clause, "place")
    if word in amounts.BOUNDS or not word[0].isalpha():
        return Term(word, word, "word", clause)
    unaccented = anyascii(word) if max(word) < "\u0250" else word
    return Term(word, lexicon.stem(unaccented), "name" if named else "word", clause, GUESSED * (named and opens))


def _named_time(words: Sequence[str], at: int, written: str, capitals_tell: bool) -> tuple[str, str] | None:
    word = words[at]
    if word in WEEKDAYS:
        return word, "weekday"
    if word in _RELATIVE_DAYS or word == "ago":
        return word, "relative"
    if word not in _MONTHS and word not in ("last", "this", "next"):
        return None
    before, after = words[at - 1] if at else "", words[at + 1] if at + 1 < len(words) else ""
    if word not in _MONTHS:
        is_relative = after in _SPANS and before != "the" and (word, after) != ("this", "may")
        is_named = after in _MONTHS or after in WEEKDAYS
        return (word if is_named else f"{word} {after}", "relative") if is_relative else None
    if written.islower() and word == "may":
        is_month = after[:1].isdigit() or (before in _BEFORE_A_TIME and before != "this")
        is_month = is_month or (before.isdigit() and len(before) <= 2 and (not after or after in BREAKS))
    else:
        is_month = word in _PLAIN_MONTHS or before[:1].isdigit() or after[:1].isdigit() or after == "."
        is_month = is_month or (before in _BEFORE_A_TIME and (written.istitle() or word == "march"))
        # A sentence that opens with the verb "may" asks or wishes.
        is_month = is_month or (
            word == "may" and not at and "?" not in words and after not in _SORTS and not lexicon.is_past(after)
        )
        is_month = is_month or (word == "march" and written.istitle() and capitals_tell)
    return (_MONTHS[word], "month") if is_month else None


def _trailing_bound(words: Sequence[str], at: int) -> str:
    return amounts.TRAILING_BOUNDS.get(words[at], "") if at < len(words) else ""


def _number(terms: list[Term], words: Sequence[str], at: int, amount: tuple[str, str, int], clause: int) -> Term:
    """A year, a day of the month or an amount. An amount takes its bound off the end of `terms`."""
    value, unit, end = amount
    before = terms[-1] if terms else None
    after = [*words[end : end + 2], "", ""]
    follows_month = before is not None and before.unit == "month"
    if value.isascii() and value.isdigit() and len(value) <= 4:
        precedes_month = after[after[0] == "of"] in _MONTHS and (after[0] != "may" or not after[1].isalpha())
        precedes_month = precedes_month or (after[0] == "may" and before is not None and before.form == "on")
        if (
            int(value) <= 31
            and unit in ("", amounts.ORDINAL)
            and (precedes_month or (follows_month and words[at - 1] != ","))
        ):
            return Term(value, f"day {value}", "time", clause, "day")
        counts_something = after[0] == "people" or (after[0].endswith("s") and after[0] not in _SORTS)
        dated = before is not None and (before.sort in ("time", "article") or before.form in ("in", "since"))
        if (
            not unit
            and words[at] == value
            and after[0] != "()"
            and 1000 <= int(value) < 2200
            and (dated or not counts_something)
        ):
            return Term(value, value, "time", clause, "year")
    bound = _trailing_bound(words, end)
    if before and before.form in amounts.BOUNDS and unit != amounts.ORDINAL:
        bound = amounts.BOUNDS[terms.pop().form]
    shown = f"{unit}{value}" if unit in amounts.CURRENCIES else f"{value} {unit}".strip().replace(" %", "%")
    shown = f"no. {value}" if unit == amounts.ORDINAL else shown
    return Term(f"{bound} {shown}".strip(), shown, "amount", clause, unit, bound)
