"""Reads a claim's tokens as terms: names, amounts, times, and the words around them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from anyascii import anyascii

from webapp.kinds.claims import amounts, lexicon, markers
from webapp.kinds.claims.amounts import Amount
from webapp.kinds.claims.dates import MONTHS, WEEKDAYS
from webapp.kinds.claims.lexicon import PLACES
from webapp.kinds.claims.wording import BREAKS, fold

Sort = Literal["name", "word", "amount", "time", "link", "auxiliary", "article", "pronoun", "marker"]

GUESSED = "guessed"
"""The unit of a word that was taken for a name only because it starts a sentence and is not otherwise known."""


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
_YEARS = range(1000, 2200)
_LAST_DAY = 31
_FIRST_BEYOND_LATIN = "\u0250"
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
        end = at + 1
        if word in BREAKS:
            if _ends_a_clause(words, at, terms):
                clause += 1
            at = end
            continue
        if word in lexicon.SUBORDINATORS:
            clause += 1
        time = _named_time(words, at, written, capitals_tell)
        amount = None if time else amounts.read(words, at)
        if time:
            name, unit = time
            terms.append(Term(name, name, "time", clause, unit))
        elif amount:
            before = terms[-1] if terms else None
            terms.append(_part_of_date(before, words, at, amount, clause) or _amount(terms, words, amount, clause))
            end = amount.end + 1 if _trailing_bound(words, amount.end) else amount.end
        else:
            terms.append(_name_or_word(spelled, at, capitals_tell, clause))
        at = end
    return terms


def _ends_a_clause(words: Sequence[str], at: int, terms: Sequence[Term]) -> bool:
    """Whether a mark breaks the sentence. The comma after a day does not, nor does the full stop of an initial."""
    if words[at] == ",":
        return not (terms and terms[-1].unit == "day")
    if words[at] == ".":
        return at > 0 and len(words[at - 1]) != 1 and words[at - 1] not in ABBREVIATIONS
    return True


def _name_or_word(spelled: Sequence[tuple[str, str]], at: int, capitals_tell: bool, clause: int) -> Term:
    word, written = spelled[at]
    follows_an_initial = at > 1 and len(spelled[at - 2][0]) == 1
    opens = at == 0 or (spelled[at - 1][0] in ".:" and not follows_an_initial)
    has_inner_capital = written[1:] != written[1:].lower()
    if capitals_tell and has_inner_capital:
        return _word(word, named=True, opens=False, clause=clause)
    named = capitals_tell and written[0].isupper() and (not opens or _opens_with_name(spelled, at))
    return _word(word, named=named, opens=opens, clause=clause)


def _respell(tokens: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each word in its standard spelling, with the token that it was written as."""
    folded = ["usa" if token == "US" else fold(token) for token in tokens]
    at = 0
    while at < len(folded):
        word, length = _phrase_at(folded, at)
        if word in _SPLIT_HEADS:
            yield from ((part, part) for part in word.split())
        elif word.endswith("n't"):
            yield from ((word[:-3] or word, tokens[at]), ("not", "not"))
        elif word.endswith("'s"):
            yield from ((word[:-2], tokens[at][:-2]), ("'s", "'s"))
        elif not (word == "usa" and folded[at + 1 : at + 2] == ["$"]):
            yield word, tokens[at]
        at += length


def _phrase_at(words: Sequence[str], at: int) -> tuple[str, int]:
    """The standard spelling of the longest known phrase that starts here, or else the word, and its length."""
    if words[at] in _PHRASE_STARTS:
        for length in range(min(_LONGEST_PHRASE, len(words) - at), 0, -1):
            phrase = tuple(words[at : at + length])
            if phrase in _PHRASES:
                return _PHRASES[phrase], length
    return words[at], 1


def _capitals_tell(tokens: Sequence[str]) -> bool:
    """Whether a capital makes a name, which it does not in A Headline Like This One."""
    later = [token for token in tokens[1:] if token.isalpha()]
    if any(token.islower() and token not in _SORTS for token in later):
        return True
    return len(later) < 3 or any(token in lexicon.AUXILIARIES for token in later)


def _opens_with_name(spelled: Sequence[tuple[str, str]], at: int) -> bool:
    word = spelled[at][0]
    if (
        word in _SORTS
        or word in lexicon.COMMON_OPENERS
        or lexicon.stem(word) in markers.POLES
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
    place = PLACES.get(word) or PLACES.get(word.removesuffix("s"))
    if place:
        return Term(word, place, "name", clause, "place")
    if word in amounts.BOUNDS or not word[0].isalpha():
        return Term(word, word, "word", clause)
    unaccented = anyascii(word) if max(word) < _FIRST_BEYOND_LATIN else word
    if not named:
        return Term(word, lexicon.stem(unaccented), "word", clause)
    return Term(word, lexicon.stem(unaccented), "name", clause, GUESSED if opens else "")


def _named_time(words: Sequence[str], at: int, written: str, capitals_tell: bool) -> tuple[str, str] | None:
    """The name and the unit of a time that is given in a word, such as a month, if this word is one."""
    word = words[at]
    if word in WEEKDAYS:
        return word, "weekday"
    if word in _RELATIVE_DAYS or word == "ago":
        return word, "relative"
    if word in ("last", "this", "next"):
        before, after = _neighbours(words, at)
        if after not in _SPANS or before == "the" or (word, after) == ("this", "may"):
            return None
        is_named = after in _MONTHS or after in WEEKDAYS
        return (word if is_named else f"{word} {after}"), "relative"
    if word in _MONTHS and _is_month(words, at, written, capitals_tell):
        return _MONTHS[word], "month"
    return None


def _neighbours(words: Sequence[str], at: int) -> tuple[str, str]:
    before = words[at - 1] if at else ""
    after = words[at + 1] if at + 1 < len(words) else ""
    return before, after


def _is_month(words: Sequence[str], at: int, written: str, capitals_tell: bool) -> bool:
    """Whether a word such as "may", "march" or "Jan" is the month here."""
    word = words[at]
    before, after = _neighbours(words, at)
    if word in _PLAIN_MONTHS or after[:1].isdigit():
        return True
    if word == "may" and written.islower():
        ends_a_date = before.isdigit() and len(before) <= 2 and (not after or after in BREAKS)
        return ends_a_date or (before in _BEFORE_A_TIME and before != "this")
    if before[:1].isdigit() or after == ".":
        return True
    if before in _BEFORE_A_TIME and (written.istitle() or word == "march"):
        return True
    if word == "may":
        # A sentence that opens with the verb "may" asks or wishes.
        return at == 0 and "?" not in words and after not in _SORTS and not lexicon.is_past(after)
    return word == "march" and written.istitle() and capitals_tell


def _trailing_bound(words: Sequence[str], at: int) -> str:
    return amounts.TRAILING_BOUNDS.get(words[at], "") if at < len(words) else ""


def _part_of_date(before: Term | None, words: Sequence[str], at: int, number: Amount, clause: int) -> Term | None:
    """The number as a day of the month or a year, if it is one."""
    value, unit, end = number
    if not (value.isascii() and value.isdigit() and len(value) <= 4):
        return None
    after = [*words[end : end + 2], "", ""]
    if int(value) <= _LAST_DAY and unit in ("", amounts.ORDINAL):
        follows_month = before is not None and before.unit == "month" and words[at - 1] != ","
        if follows_month or _precedes_month(before, after):
            return Term(value, f"day {value}", "time", clause, "day")
    if int(value) in _YEARS and not unit and words[at] == value and after[0] != "()":
        counts_something = after[0] == "people" or (after[0].endswith("s") and after[0] not in _SORTS)
        is_dated = before is not None and (before.sort in ("time", "article") or before.form in ("in", "since"))
        if is_dated or not counts_something:
            return Term(value, value, "time", clause, "year")
    return None


def _precedes_month(before: Term | None, after: Sequence[str]) -> bool:
    if after[0] == "may":
        # In "3 may leave" it is a verb.
        return not after[1].isalpha() or (before is not None and before.form == "on")
    return after[0] in _MONTHS or (after[0] == "of" and after[1] in _MONTHS)


def _amount(terms: list[Term], words: Sequence[str], amount: Amount, clause: int) -> Term:
    """The amount as a term. It takes its bound, such as "over", off the end of `terms`."""
    value, unit, end = amount
    bound = _trailing_bound(words, end)
    if terms and terms[-1].form in amounts.BOUNDS and unit != amounts.ORDINAL:
        bound = amounts.BOUNDS[terms.pop().form]
    if unit == amounts.ORDINAL:
        shown = f"no. {value}"
    elif unit in amounts.CURRENCIES:
        shown = f"{unit}{value}"
    else:
        shown = f"{value} {unit}".strip().replace(" %", "%")
    return Term(f"{bound} {shown}".strip(), shown, "amount", clause, unit, bound)
