"""Reads a number, however it is spelled, with its unit."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from webapp.kinds.claims.lexicon import table

ORDINAL = "in order"
BOUNDS = table(
    "more_than over above exceeding, less_than under below, at_least, at_most, nearly almost, "
    "about around some estimated ~ ≈"
)
BRACKETED = "bracketed"
TRAILING_BOUNDS = {"()": BRACKETED, "or more": "at least", "+": "at least", "or fewer": "at most"}
CURRENCIES = table(
    "$ usd dollar dollars, € eur euro euros, £ gbp, ¥ jpy yen, ₹ inr rupee rupees, aud, cad, nzd, hkd, sgd"
)
_UNITS = CURRENCIES | table(
    "%, ‰, percentage_points pp, pounds pound, lb lbs, kg kilogram kilograms kilo kilos, g gram grams, "
    "mg milligram milligrams, μg mcg microgram micrograms, tonnes tonne, tons ton, oz ounce ounces, "
    "km kilometre kilometres kilometer kilometers, m metre metres meter meters, miles mile, feet foot ft, "
    "cm centimetre centimetres centimeter centimeters, mm millimetre millimetres millimeter millimeters, "
    "inches inch, mph, litres litre liter liters l, ml millilitres milliliters, gallons gallon, acres acre, "
    "hectares hectare ha, seconds, minutes minute min, hours hour, days day, weeks week, months month, years year, "
    "decades decade, kw kilowatts, MW megawatts, mW, gw gigawatts, kwh, MWh, gwh, KB kB, MB, GB, TB, Mb, Gb, "
    "celsius, fahrenheit, cents cent, pence, yuan, francs, pesos, am, pm"
)
_CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
_CARDINALS += "seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
_ORDINALS += "fifteenth sixteenth seventeenth eighteenth nineteenth"

_VALUES = {word: number for number, word in enumerate(_CARDINALS.split())}
_VALUES |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_RANKS = {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
_RANKS |= {word[:-1] + "ieth": 10 * number for number, word in enumerate(_TENS.split(), 2)}
_PARTS = {word: number for word, number in _RANKS.items() if 3 <= number <= 10} | {"half": 2, "quarter": 4}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7}
_SCALES |= {"billion": 10**9, "bn": 10**9, "trillion": 10**12, "tn": 10**12, "mn": 10**6}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
"""These count only after a currency sign, since 5 m may be metres."""

_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,6})?|\.[0-9]{1,6})")
_RANK = re.compile(r"([0-9]{1,9})(?:st|nd|rd|th)")
_SLASHED = re.compile(r"([1-7])/([2348])")
_OPENERS = frozenset((*_VALUES, *_RANKS, *CURRENCIES, "a", "half", "quarter", "minus"))
_MOST_WORDS = 14
"""A number in words is never longer than this."""
_PADDING = [""] * 6
"""Blanks after the words, which save a check of the bounds at every step."""
_LONGEST_CURRENCY_CODE = 3


class Amount(NamedTuple):
    value: str
    unit: str
    end: int
    """The position after its last word."""


def read(words: list[str], start: int) -> Amount | None:
    """The amount that starts at this word, if one does."""
    if words[start] not in _OPENERS and not _has_digit(words[start]):
        return None
    ahead = words[start : start + _MOST_WORDS] + _PADDING
    sign, unit, at = _opening(ahead)

    before = words[start - 1] if start else ""
    fraction, after = _fraction(ahead, at)
    if before in _RANKS or before == "last":
        fraction = None  # "The first half" is a period.
    whole_at = _whole_of_fraction(ahead, after) if fraction else 0

    if fraction and whole_at:
        number, at = _scaled(fraction, ahead, whole_at, unit)
        value = _shown(number)
    elif fraction and before != "the" and _is_share(ahead, after):
        return Amount(f"{float(100 * fraction):.3g}", "%", start + after)
    else:
        found = _ordinal(ahead, at) or _cardinal(ahead, at, unit)
        if found is None:
            return None
        if found.unit == ORDINAL:
            return found._replace(end=start + found.end)
        value, at = found.value, found.end
    if not unit and ahead[at] in _UNITS:
        unit, at = _UNITS[ahead[at]], at + 1
    return Amount(sign + value, unit, start + at)


def _opening(words: Sequence[str]) -> tuple[str, str, int]:
    """The sign and the currency that stand before a number, and the position after them."""
    sign, at = ("-", 1) if words[0] == "minus" else ("", 0)
    if words[at] in CURRENCIES and len(words[at]) <= _LONGEST_CURRENCY_CODE:
        return sign, CURRENCIES[words[at]], at + 1
    return sign, "", at


def _ordinal(words: Sequence[str], at: int) -> Amount | None:
    """An ordinal of one word, such as "3rd" or "third"."""
    in_digits = _RANK.fullmatch(words[at])
    if in_digits:
        return Amount(in_digits[1], ORDINAL, at + 1)
    if words[at] in _RANKS:
        return Amount(str(_RANKS[words[at]]), ORDINAL, at + 1)
    return None


def _cardinal(words: Sequence[str], at: int, unit: str) -> Amount | None:
    """A number in digits or in words. One in words may still end as an ordinal, as "twenty first" does."""
    word = words[at]
    if _DECIMAL.fullmatch(word):
        number, end = _with_parts(Decimal(word), words, at + 1, unit)
        # Version 3.10 is not version 3.1, but $3.10 is $3.1.
        is_measure = unit or words[end] in _UNITS or words[end - 1] != word
        return Amount(_shown(number) if is_measure else word, unit, end)
    if _has_digit(word):
        return Amount(word, unit, at + 1)
    if word in _VALUES or (word == "a" and words[at + 1] in _SCALES):
        whole, end = _spelled(words, at)
        if whole >= 20 and whole % 10 == 0 and _RANKS.get(words[end], 10) < 10:
            return Amount(str(whole + _RANKS[words[end]]), ORDINAL, end + 1)
        number, end = _with_parts(Decimal(whole), words, end, unit)
        return Amount(_shown(number), unit, end)
    return None


def _shown(number: Decimal) -> str:
    return f"{Decimal(f'{number:.6f}').normalize():f}"


def _fraction(words: Sequence[str], at: int) -> tuple[Decimal | None, int]:
    """The fraction that starts here, such as "half", "two thirds" or "3/4", and where it ends."""
    slashed = _SLASHED.fullmatch(words[at])
    if slashed:
        count, parts, end = int(slashed[1]), int(slashed[2]), at + 1
    elif words[at] in ("half", "quarter"):
        count, parts, end = 1, _PARTS[words[at]], at + 1
    else:
        count = 1 if words[at] == "a" else _VALUES.get(words[at], 0)
        parts, end = _PARTS.get(words[at + 1].removesuffix("s"), 0), at + 2
    if 0 < count < parts:
        return Decimal(count) / parts, end
    return None, at


def _whole_of_fraction(words: Sequence[str], end: int) -> int:
    """Where "million" or "mile" stands after a fraction that ends here, or 0. "A third year" has no fraction."""
    at = end + 1 if words[end] == "of" else end
    if words[at] in ("a", "an", "one"):
        at += 1
    elif words[end - 1] not in ("half", "quarter") and not _SLASHED.fullmatch(words[end - 1]):
        return 0
    elif end == 1 and words[0].isalpha() and words[at] in _UNITS:
        return 0  # "Half-year profits" has no amount.
    return at if words[at] in _SCALES or words[at] in _UNITS else 0


def _is_share(words: Sequence[str], end: int) -> bool:
    """Whether a fraction that opens the words is a percentage, as in "half of" and "two thirds"."""
    if words[0] == "half":
        return words[1] in ("of", "the")
    return end == 2 and words[0] not in CURRENCIES and (words[2] == "of" or words[1].endswith("s"))


def _scaled(number: Decimal, words: Sequence[str], at: int, unit: str) -> tuple[Decimal, int]:
    """The number times each scale that follows it, such as "million", and where those end."""
    while True:
        if words[at] in _SCALES:
            number *= _SCALES[words[at]]
        elif unit and words[at] in _MONEY_SCALES:
            number *= _MONEY_SCALES[words[at]]
        else:
            return number, at
        at += 1


def _with_parts(number: Decimal, words: Sequence[str], at: int, unit: str) -> tuple[Decimal, int]:
    """Read on from "two": "two million", "two and a half million", "two million and a half", "two point five"."""
    number, at = _scaled(number, words, at, unit)
    has_and = words[at] == "and"
    fraction, end = _fraction(words, at + 1 if has_and else at)
    if has_and:
        # In "2 and a third of the rest", the third is another amount.
        is_usual = words[end - 1] in ("half", "quarter", "quarters") or words[end] in _SCALES
        belongs = is_usual and words[end] != "of"
    else:
        belongs = bool(_SLASHED.fullmatch(words[at]))
    if fraction and belongs:
        scale = _SCALES.get(words[at - 1], 1)
        number, at = number + (fraction * scale).copy_sign(number), end
    elif words[at] == "point":
        digit_words = takewhile(lambda word: _VALUES.get(word, 10) < 10, words[at + 1 :])
        digits = "".join(str(_VALUES[word]) for word in digit_words)
        if digits:
            number, at = number + Decimal(f"0.{digits}"), at + 1 + len(digits)
    return _scaled(number, words, at, unit)


def _has_digit(word: str) -> bool:
    return word[0:1].isdigit() or (word[:1] in "-+." and word[-1:].isalnum())


def _spelled(words: Sequence[str], at: int) -> tuple[int, int]:
    """The whole number that is spelled out from here, such as "two hundred and six", and where it ends."""
    total = 0
    part = _VALUES.get(words[at], 1)
    while True:
        at += 1
        before, word = words[at - 1], words[at]
        if word in _SCALES:
            part = max(part, 1) * _SCALES[word]
            if _SCALES[word] >= 1000:
                total, part = total + part, 0
        elif word in _VALUES:
            is_digit_after_tens = part % 100 >= 20 and _VALUES[word] < 10
            if not (before in _SCALES or before == "and" or is_digit_after_tens):
                return total + part, at
            part += _VALUES[word]
        elif not (word == "and" and before in ("hundred", "thousand") and words[at + 1] in _VALUES):
            return total + part, at
