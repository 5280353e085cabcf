"""Removes from a list of authors what is no part of a name: degrees, affiliations, dates and footnote marks."""

import re

from webapp.kinds.papers.reading.name_forms import has_organisation_word

_DEGREE = r"(?:Ph\.?\s?D|MSc|BSc|MBBS|MBChB|DPhil|DrPH|PharmD|PsyD|EdD|ScD|FRCP\w*)\b\.?"
_DEGREE_OR_INITIALS = r"(?:M\.?D|MPH|MHS|MBA|MS[NW]?|MA|BS[N]?|BA|RN|RD|DNP|DO|DDS|DVM|JD|FAAN|FACP|FACS)\b\.?"
_ROLE = r"(?:Eds?|Comp|Trans|I|IV|V|(?!II+\b|JR\b)[A-Z]{3,6})\b\.?"
_NOT_NAMES = re.compile(
    r"(?i:(?: and |\b)et\.? al\b\.?|\((?:eds?|editors?|hrsg|author)\.?\)"
    r"| ?\[(?:eds?|trans|comp)\]|\+ ?\d+ (?:more|authors?|others))"
    r"|…|\.\.\.|\(\d{5,}\)|[<(][^<>()@\s]+@[^<>()\s]+[>)]"
    r"|, (?:1\d|20)\d\d-(?:\d{4})?\.?(?=$|;)"  # A catalogue's years of birth and death
    r"|\b(?:Dr|Prof)\.? (?=[A-Z])"
    r"|[*†‡]|(?<=[a-z]{2})\d(?:,\d){0,5}(?=$|[,;*†]| and )"  # Footnotes
    r"|(?:\(\d{1,3}\))+|(?<=[a-z.]) \d\d?(?:,\d\d?){0,5}(?=$|;)"
    rf"|(?:, ?| ){_DEGREE}"
)
# Every branch starts with a plain character, which lets the search skip through a clean list quickly.
_MAY_HOLD_ANY = re.compile(
    r"\(|\[|…|<|\+|\*|†|‡|0|1|2|3|4|5|6|7|8|9|\.\.|t\.? [Aa]l|T\.? AL"
    r"|Dr|Prof|Ph\.?\s?D|PharmD|PsyD|MSc|BSc|MB|DPhil|EdD|ScD|FRCP"
)
_HAS_DEGREE = re.compile(_DEGREE)
_AFTER_WHOLE_NAME = re.compile(rf"(?<=[a-z])(?:,? {_DEGREE_OR_INITIALS}){{1,6}}(?=$|[,;]| and )")
_AFTER_INVERTED_NAME = re.compile(rf"([^,]+, [^,a-z]*[a-z][^,]*)(?:, (?:{_DEGREE_OR_INITIALS}|{_ROLE}))+")
# PubMed writes the initials JR in capitals, and the suffix as Jr after them.
_SHOUTED_JUNIOR = re.compile(
    r"((?<=[a-z,] )(?:[A-Z]\.?){1,3}|, [A-Z][A-Za-z]{2,20}(?: [A-Z]\.?)?(?=, JR)),? JR\b\.?(?=$|[,;])"
)
# Only after what looks like a person's name: an organisation's brackets hold its acronym.
_AFFILIATION = re.compile(
    r"(?:^|(?<=[,;] )|(?<= and ))((?:[^\W\d][\w.'’-]{0,30} ){2,3})\([^()]{2,150}\)(?=$|[,;]| and )"
)
_QUOTED = r"""(?:'[^']*'|"[^"]*")"""
_PRINTED_LIST = re.compile(rf"\[{_QUOTED}(?:, ?{_QUOTED})*+\]")


def only_names(text: str) -> str:
    if text.startswith("[") and _PRINTED_LIST.fullmatch(text):
        # A script wrote its list into a cell.
        text = "".join(f"{name[1:-1]};" for name in re.findall(_QUOTED, text))
    if " JR" in text and text.count(",") < 3:
        text = _SHOUTED_JUNIOR.sub(r"\1 Jr", text)
    if not _MAY_HOLD_ANY.search(text):
        return text
    # "Lee MD" has initials, unless the list plainly gives degrees.
    has_degrees = _HAS_DEGREE.search(text)
    text = _NOT_NAMES.sub("", text)
    if has_degrees and "," in text and " " in text.partition(",")[0]:
        text = _AFTER_WHOLE_NAME.sub("", text)
    return _AFFILIATION.sub(_without_affiliation, text) if "(" in text else text


def _without_affiliation(found: re.Match[str]) -> str:
    return found[0] if has_organisation_word(found[1]) else found[1].rstrip()


def without_degrees(name: str) -> str:
    """Of one name: after "Family, Given", a further "MD" cannot be initials."""
    return found[1] if name.count(",") > 1 and (found := _AFTER_INVERTED_NAME.fullmatch(name[:300])) else name
