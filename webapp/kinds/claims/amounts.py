"""Reads a number, however it is spelled, with its unit."""

import re
from collections.abc import Sequence
from decimal import Decimal

from webapp.kinds.claims.lexicon import table

ORDINAL = "in order"
BOUNDS = table(
    "more_than over above exceeding, less_than under below, at_least, at_most, nearly almost, "
    "about around some estimated ~ ≈"
)
TRAILING_BOUNDS = {"or more": "at least", "+": "at least", "or fewer": "at most"}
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
_PARTS = {word: n for word, n in _RANKS.items() if 3 <= n <= 10} | {"quarter": 4}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7}
_SCALES |= {"billion": 10**9, "bn": 10**9, "trillion": 10**12, "tn": 10**12, "mn": 10**6}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
"""Only after a currency sign: 5 m may be metres."""

_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,6})?|\.[0-9]{1,6})")
_RANK = re.compile(r"([0-9]{1,9})(?:st|nd|rd|th)")
_OPENERS = frozenset((*_VALUES, *_RANKS, *CURRENCIES, "a", "half", "minus"))


def read(words: list[str], start: int) -> tuple[str, str, int] | None:
    """The value and the unit of the amount that starts here, and where it ends."""
    if words[start] not in _OPENERS and not _has_digit(words[start]):
        return None
    # A number in words is never longer than this, and the padding saves a bounds check at every step.
    ahead = [*words[start : start + 14], "", "", ""]
    if words[start - 1 : start] not in (["the"], ["first"], ["second"]) and (share := _fraction(ahead)):
        return share[0], "%", start + share[1]
    negative = ahead[0] == "minus"
    at = int(negative)
    unit = CURRENCIES.get(ahead[at], "") if len(ahead[at]) <= 3 else ""
    at += bool(unit)
    word = ahead[at]
    if rank := _RANK.fullmatch(word):
        return rank[1], ORDINAL, start + at + 1
    if word in _RANKS:
        return str(_RANKS[word]), ORDINAL, start + at + 1
    if _DECIMAL.fullmatch(word):
        number, at = Decimal(word), at + 1
        while scale := _SCALES.get(ahead[at]) or (_MONEY_SCALES.get(ahead[at]) if unit else None):
            number, at = number * scale, at + 1
        # Version 3.10 is not version 3.1, but $3.10 is $3.1.
        value = f"{number.normalize():f}" if unit or ahead[at] in _UNITS or ahead[at - 1] != word else word
    elif _has_digit(word):
        value, at = word, at + 1
    elif word in _VALUES or (word == "a" and ahead[at + 1] in _SCALES):
        whole, at = _spelled(ahead, at)
        if whole >= 20 and whole % 10 == 0 and _RANKS.get(ahead[at], 10) < 10:
            return str(whole + _RANKS[ahead[at]]), ORDINAL, start + at + 1
        value = str(whole)
    else:
        return None
    if not unit and ahead[at] in _UNITS:
        unit, at = _UNITS[ahead[at]], at + 1
    return "-" * negative + value, unit, start + at


def _fraction(words: Sequence[str]) -> tuple[str, int] | None:
    """The percentage that "half of" or "two thirds" stands for, and the number of its words."""
    if words[0] == "half":
        return ("50", 1) if words[1] in ("of", "the") else None
    parts = _PARTS.get(words[1].removesuffix("s"))
    if parts and (words[0] == "a" or words[0] in _VALUES) and (words[2] == "of" or words[1].endswith("s")):
        count = _VALUES.get(words[0], 1)
        if count < parts:
            return f"{100 * count / parts:.3g}", 2
    return None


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
