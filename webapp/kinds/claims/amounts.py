"""Reads a number, however it is spelled, with its unit."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import takewhile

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

_VALUES = {word: n for n, word in enumerate(_CARDINALS.split())}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_RANKS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
_RANKS |= {word[:-1] + "ieth": 10 * n for n, word in enumerate(_TENS.split(), 2)}
_PARTS = {word: n for word, n in _RANKS.items() if 3 <= n <= 10} | {"half": 2, "quarter": 4}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7}
_SCALES |= {"billion": 10**9, "bn": 10**9, "trillion": 10**12, "tn": 10**12, "mn": 10**6}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
"""Only after a currency sign: 5 m may be metres."""

_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,6})?|\.[0-9]{1,6})")
_RANK = re.compile(r"([0-9]{1,9})(?:st|nd|rd|th)")
_SLASHED = re.compile(r"([1-7])/([2348])")
_OPENERS = frozenset((*_VALUES, *_RANKS, *CURRENCIES, "a", "half", "quarter", "minus"))


def read(words: list[str], start: int) -> tuple[str, str, int] | None:
    """The value and the unit of the amount that starts here, and where it ends."""
    if words[start] not in _OPENERS and not _has_digit(words[start]):
        return None
    # A number in words is never longer than this, and the padding saves a bounds check at every step.
    ahead = [*words[start : start + 14], *[""] * 6]
    negative = ahead[0] == "minus"
    at = int(negative)
    unit = CURRENCIES.get(ahead[at], "") if len(ahead[at]) <= 3 else ""
    at += bool(unit)
    word = ahead[at]
    before = words[start - 1] if start else ""
    part, after = _part(ahead, at) if before not in _RANKS and before != "last" else (None, at)
    if part and (whole_at := _whole_of_part(ahead, after)):
        number, at = _scaled(part, ahead, whole_at, unit)
        value = _shown(number)
    elif part and before != "the" and _is_share(ahead, after):
        return f"{float(100 * part):.3g}", "%", start + after
    elif rank := _RANK.fullmatch(word):
        return rank[1], ORDINAL, start + at + 1
    elif word in _RANKS:
        return str(_RANKS[word]), ORDINAL, start + at + 1
    elif _DECIMAL.fullmatch(word):
        number, at = _with_parts(Decimal(word), ahead, at + 1, unit)
        # Version 3.10 is not version 3.1, but $3.10 is $3.1.
        value = _shown(number) if unit or ahead[at] in _UNITS or ahead[at - 1] != word else word
    elif _has_digit(word):
        value, at = word, at + 1
    elif word in _VALUES or (word == "a" and ahead[at + 1] in _SCALES):
        whole, at = _spelled(ahead, at)
        if whole >= 20 and whole % 10 == 0 and _RANKS.get(ahead[at], 10) < 10:
            return str(whole + _RANKS[ahead[at]]), ORDINAL, start + at + 1
        number, at = _with_parts(Decimal(whole), ahead, at, unit)
        value = _shown(number)
    else:
        return None
    if not unit and ahead[at] in _UNITS:
        unit, at = _UNITS[ahead[at]], at + 1
    return "-" * negative + value, unit, start + at


def _shown(number: Decimal) -> str:
    return f"{Decimal(f'{number:.6f}').normalize():f}"


def _part(words: Sequence[str], at: int) -> tuple[Decimal | None, int]:
    """The fraction that starts here, such as "half", "two thirds" or "3/4", and where it ends."""
    if slashed := _SLASHED.fullmatch(words[at]):
        count, parts, end = int(slashed[1]), int(slashed[2]), at + 1
    elif words[at] in ("half", "quarter"):
        count, parts, end = 1, _PARTS[words[at]], at + 1
    else:
        count = 1 if words[at] == "a" else _VALUES.get(words[at], 0)
        parts, end = _PARTS.get(words[at + 1].removesuffix("s"), 0), at + 2
    return (Decimal(count) / parts, end) if 0 < count < parts else (None, at)


def _whole_of_part(words: Sequence[str], end: int) -> int:
    """Where "million" or "mile" stands after a fraction that ends here, or 0. "A third year" has no fraction."""
    at = end + (words[end] == "of")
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
    while scale := _SCALES.get(words[at]) or (_MONEY_SCALES.get(words[at]) if unit else None):
        number, at = number * scale, at + 1
    return number, at


def _with_parts(number: Decimal, words: Sequence[str], at: int, unit: str) -> tuple[Decimal, int]:
    """Reads on from "two": "two million", "two and a half million", "two million and a half", "two point five"."""
    number, at = _scaled(number, words, at, unit)
    scale = _SCALES.get(words[at - 1], 1)
    part, end = _part(words, at + (words[at] == "and"))
    # In "2 and a third of the rest", the third is another amount.
    if part and (_SLASHED.fullmatch(words[at]) or (words[at] == "and" and words[end] != "of")):
        if words[end - 1] in ("half", "quarter", "quarters") or words[end] in _SCALES or words[at] != "and":
            number, at = number + (part * scale).copy_sign(number), end
    elif words[at] == "point":
        digits = "".join(str(_VALUES[word]) for word in takewhile(lambda w: _VALUES.get(w, 10) < 10, words[at + 1 :]))
        number, at = (number + Decimal(f"0.{digits}"), at + 1 + len(digits)) if digits else (number, at)
    return _scaled(number, words, at, unit)


def _has_digit(word: str) -> bool:
    return word[0:1].isdigit() or (word[:1] in "-+." and word[-1:].isalnum())


def _spelled(words: Sequence[str], at: int) -> tuple[int, int]:
    total, part, at = 0, _VALUES.get(words[at], 1), at + 1
    while True:
        word = words[at]
        if word in _SCALES:
            part = max(part, 1) * _SCALES[word]
            if _SCALES[word] >= 1000:
                total, part = total + part, 0
        elif word in _VALUES and (words[at - 1] in (*_SCALES, "and") or (part % 100 >= 20 and _VALUES[word] < 10)):
            part += _VALUES[word]
        elif not (word == "and" and words[at - 1] in ("hundred", "thousand") and words[at + 1] in _VALUES):
            return total + part, at
        at += 1
