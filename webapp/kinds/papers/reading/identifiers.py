"""Identifiers, in one spelling each. Every function gives "" for text that does not hold one."""

import html
import re
from unicodedata import normalize
from urllib.parse import quote, unquote

_PLAIN_DOI = re.compile(r"10\.\d{4,9}/[\w./()-]*[^\W_]")
_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}(?:\.\d+){0,4}/ ?[^\s\"]+")
_LATEX = re.compile(r"\\textunderscore ?|\\textless ?|\\textgreater ?|[\\{}]")
_LATEX_MEANS = {"\\textunderscore": "_", "\\textless": "<", "\\textgreater": ">"}
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("\u200b\u00ad\u2060"))
_ANOTHER = re.compile(r"[;,|](?=(?:https?://|doi:|10\.\d{4,9}/))")
_OWN_DOI = re.compile(r"\s*(?:doi\W{0,3})?(?:(?:https?://)?(?:dx\.|www\.)?doi[.-]org[^/\s]*/)?10\.\d{4}", re.IGNORECASE)
_PMID = re.compile(
    r"(?:(?:pmid|pubmed|medline|nlm)\W{0,3})?0*([1-9]\d{0,8})(?:[.,]0+)?(?:$|[\s;]|,\D|,\d{5})", re.IGNORECASE
)
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:[,.'\s]\d{3}){1,2}")
_WITH_EXPONENT = re.compile(r"(?P<first>[1-9])[.,](?P<rest>\d{1,16})[Ee]\+?(?P<exponent>\d\d?)")
_LABELLED_PMID = re.compile(r"\b(?:pmid|pubmed(?: id)?|medline|nlm|mdl-)[: ]{0,3}([1-9]\d{0,8})\b", re.IGNORECASE)
_NUMBER = re.compile(r"(?:(?<![\w-])|(?<=\b[EP])|(?<=IS[SB]N-))\d[\d-]{6,15}[\dXx](?![\w-])")
_URL = re.compile(r"(?:https?|ftp)://[^\s]+|(?<!\S)www\.[^\s]+|^(?:[a-z\d-]+\.){1,5}[a-z]{2,6}/\S+$", re.IGNORECASE)
_URL_BREAK = re.compile(r"[;,|](?=https?://)")
_WEB_ENDING = re.compile(
    r"^(10\.(?:1101|48550)/[\w.]+\d)v\d\d?\b.*"
    r"|(?:[./](?:short|abstract|full|full-text|fulltext|long|pdf|epdf|html))+(?:\+html)?$"
)
"""Search engines take a DOI from a page's address, which at bioRxiv and arXiv also has the version."""
_PMCID = re.compile(r"\bPMC ?(\d{1,9})\b", re.IGNORECASE)
_SEARCHED_FOR_A_DOI = 2000
_CLOSERS = {")": "(", "]": "[", ">": "<"}


def bare_doi(text: str) -> str:
    """The first DOI in the text, in lower case, without its resolver, escapes or trailing punctuation."""
    if _PLAIN_DOI.fullmatch(text):
        return _without_web_ending(text.lower())
    text = text[:_SEARCHED_FOR_A_DOI]
    is_link = "://" in text
    if "&" in text and ";" in text:
        text = html.unescape(text)
    if "%" in text:
        text = unquote(text)
    if "\\" in text or "{" in text:
        text = _LATEX.sub(lambda found: _LATEX_MEANS.get(found[0].strip(), ""), text)
    found = _DOI.search(text if text.isascii() else normalize("NFKC", text).translate(_DASHES))
    if not found:
        return ""
    doi = _ANOTHER.split(found[0].replace(" ", ""))[0]
    if is_link:
        doi = re.split(r"[?&]\w+=|#(?=\w)", doi)[0]
    while _ends_in_punctuation(doi):
        doi = doi[:-1]
    return _without_web_ending(doi.lower()) if doi.partition("/")[2] else ""


def _ends_in_punctuation(doi: str) -> bool:
    """Whether its last character belongs to the sentence around it. A bracket does, unless the DOI opened it."""
    last = doi[-1]
    if last in _CLOSERS:
        return doi.count(last) > doi.count(_CLOSERS[last])
    return last in ".,;:'"


def _without_web_ending(doi: str) -> str:
    return _WEB_ENDING.sub(r"\1", doi) if "v" in doi or doi[-1].isalpha() else doi


def own_doi(text: str) -> str:
    """A DOI that is the whole of a field meant for other things. One within a link or a note may be another's."""
    return bare_doi(text) if _OWN_DOI.match(text) else ""


def doi_link(doi: str) -> str:
    """The address at which a bare DOI resolves."""
    return "https://doi.org/" + quote(doi, safe="/():;") if doi else ""


def plain_number(text: str) -> str:
    """A number in plain digits, where it has full-width ones or a spreadsheet wrote it as 2.019E+03.

    A number of which the spreadsheet rounded digits away stays as it is.
    """
    text = text if text.isascii() else normalize("NFKC", text)
    found = _WITH_EXPONENT.fullmatch(text)
    if not found:
        return text
    decimals, exponent = found["rest"], int(found["exponent"])
    is_exact = len(decimals) >= exponent and not decimals[exponent:].strip("0")
    return found["first"] + decimals[:exponent] if is_exact else text


def pmid(text: str) -> str:
    text = plain_number(text)
    if _GROUPED_DIGITS.fullmatch(text):
        text = re.sub(r"\D", "", text)  # As a spreadsheet shows a number
    found = _PMID.match(text)
    return found[1] if found else ""


def labelled_pmid(text: str) -> str:
    """A PMID in a field that holds other numbers too, as in "PUBMED 123,EMBASE 456"."""
    found = _LABELLED_PMID.search(text)
    return found[1] if found else ""


def pmcid(text: str) -> str:
    found = _PMCID.search(text)
    return f"PMC{found[1]}" if found else ""


def serial_numbers(text: str) -> tuple[list[str], list[str]]:
    """The ISSNs and the ISBNs in the text. Databases put either in the other's field."""
    issns, isbns = [], []
    for number in _NUMBER.findall(text.upper()):
        digits = number.replace("-", "")
        if len(digits) == 8:
            issns.append(f"{digits[:4]}-{digits[4:]}")
        elif len(digits) in (10, 13):
            isbns.append(number)
    return issns, isbns


def has_check_digit(number: str) -> bool:
    """Whether the last digit of an ISSN or an ISBN is the one that the others demand."""
    digits = [10 if digit == "X" else int(digit) for digit in number.replace("-", "")]
    if len(digits) == 13:
        return digits[:2] == [9, 7] and (sum(digits[::2]) + 3 * sum(digits[1::2])) % 10 == 0
    return sum(weight * digit for weight, digit in enumerate(reversed(digits), 1)) % 11 == 0


def urls(text: str) -> list[str]:
    return [url.rstrip(";,") for url in _URL.findall(_URL_BREAK.sub(" ", text))]
