"""Splits a claim into tokens, and normalises it without losing what a sign or a symbol says."""

import re
import unicodedata

_SAME_MARK = str.maketrans(
    {**dict.fromkeys("’‘ʼ`´", "'"), **dict.fromkeys("−‐‑‒–", "-"), "—": ";", "⁄": "/"}
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", "")
    # Compatibility forms would turn 10² into 102, and 1½ into 11/2.
    | {mark: f"^{mark}" for mark in "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"}
    | {mark: f" {mark}" for mark in "¼½¾⅓⅔"}
)
_INITIALS = re.compile(r"\b(?:[A-Za-z]\.){2,6}")
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹]|\b(?:USD|EUR|GBP|JPY|INR|AUD|CAD|NZD|HKD|SGD|CHF|CNY))"
_NUMBER = r"\.?\d[\d.,]*"
_MEASURE = (
    rf"(?:%|{_CURRENCY}|(?:per ?cent(?:age points?)?|thousand|[mb]illion|trillion|bn|bps|pp|[kmb]"
    r"|dollars|euros|pounds|cents|pence)\b)"
)
_BEFORE_A_FIGURE = r"\b(?:is|are|was|were|of|to|at|by)|:"
_SIGNS = (
    # Accounts put a loss in brackets. With the currency or the unit outside them, they can be nothing else.
    (re.compile(rf"({_CURRENCY}) ?\( ?({_NUMBER}(?: ?{_MEASURE})?) ?\)"), r"\1 -\2"),
    (re.compile(rf"\( ?((?:{_CURRENCY} ?)?{_NUMBER}) ?\)(?= ?{_MEASURE})"), r" -\1"),
    # Otherwise they may hold a loss or an aside, so the number keeps a mark of them. A year after a noun is an aside.
    (re.compile(rf"\((?![12]\d{{3}}\)) ?((?:{_CURRENCY} ?)?{_NUMBER}(?: ?{_MEASURE}){{0,2}}) ?\)"), r"(\1 ())"),
    (re.compile(rf"({_BEFORE_A_FIGURE}) \(([12]\d{{3}})\)"), r"\1 (\2 ())"),
    (re.compile(rf"({_BEFORE_A_FIGURE}) [-;] ?(?=(?:{_CURRENCY} ?)?\.?\d)"), r"\1 -"),
    (re.compile(rf"({_CURRENCY} ?)({_NUMBER})-(?=[.,;]|$| (?!and|or|to))"), r"\1 -\2"),
    (re.compile(rf"(?<![\w-])([-+])({_CURRENCY}) ?(?=[\d.])"), r"\2 \1"),
)
"""Each way to mark a negative number, and how it is rewritten as a minus before the digits."""
_HAS_DIGIT = re.compile(r"\d")
_OTHER_DOLLARS = re.compile(r"\b(A|AU|C|CA|NZ|HK|S)\$")
_DOLLAR_CODES = {"A": "AUD", "AU": "AUD", "C": "CAD", "CA": "CAD", "NZ": "NZD", "HK": "HKD", "S": "SGD"}
# Without its comma, "No, dams are safe" would say the opposite.
_RETORT = re.compile(r"\A\s*no\s*[,;:!]\s*(?=\w)", re.IGNORECASE)
# Feet and inches, unless the mark closes a quotation.
_PRIME = re.compile(r"""(?<=\d)(?:'(?![^\W\d])|["”])""")
_OPEN_QUOTE = re.compile(r"""(?<!\S)['"“]""")
_IDEOGRAPH = r"\u3040-\u30ff\u3400-\u9fff"
# `\w` leaves out the vowel signs of Indic scripts and other combining marks.
_LETTER = rf"(?:[^\W\d_{_IDEOGRAPH}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0e4e])"
_TOKEN = re.compile(
    rf"""(?:(?<![\w%)-])[-+])?(?:\d+(?:[.,:/]\d+)*|(?<![\w.])\.\d+)(?:(?:st|nd|rd|th|s)\b)?
    |\b[A-Z]{{1,3}}-(?![\w-])
    |{_LETTER}+(?:'{_LETTER}+)*
    |\(\)|!=|[^\s_]""",
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_MEANINGFUL_PUNCTUATION = frozenset("%‰#&?/*@")
_CASED_UNIT = re.compile(r"[mM](?:W|Wh|Hz|Pa|V|J|Sv)|[kKMGT][bB](?:ps)?")

BREAKS = frozenset(",;:.()[]!|。，；")


def single_spaced(text: str) -> str:
    """The text with one plain space for each line break, no-break space or run of spaces, as the patterns expect."""
    return " ".join(text.split())


def tokens(text: str) -> list[str]:
    """Words as they are cased, numbers with their signs, symbols, and the marks that break a sentence."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_SAME_MARK)).translate(_SAME_MARK)
    if _PRIME.search(text) and not _OPEN_QUOTE.search(text):
        text = _PRIME.sub(lambda mark: " feet " if mark[0] == "'" else " inches ", text)
    text = _INITIALS.sub(lambda initials: initials[0].replace(".", "") + " ", text)
    text = _RETORT.sub("", single_spaced(text.replace("()", " ")))
    if _HAS_DIGIT.search(text):
        for sign, minus in _SIGNS:
            text = sign.sub(minus, text)
    text = _OTHER_DOLLARS.sub(lambda dollars: _DOLLAR_CODES[dollars[1]] + " ", text)
    return [
        token.replace(",", "") if "," in token and _THOUSANDS.fullmatch(token) else token
        for token in _TOKEN.findall(text)
        if len(token) > 1 or token in BREAKS or token in _MEANINGFUL_PUNCTUATION or _is_not_punctuation(token)
    ]


def _is_not_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMNS"


def fold(token: str) -> str:
    """The token in lower case, unless it is a unit in which case matters: mW is not MW."""
    return token if token[0] in "mkKMGT" and _CASED_UNIT.fullmatch(token) else token.casefold()


def normal_form(words: list[str]) -> str:
    return " ".join(fold(word) for word in words if word not in BREAKS)


def normalise(text: str) -> str:
    return normal_form(tokens(text))
