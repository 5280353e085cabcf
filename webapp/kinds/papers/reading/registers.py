"""Trial registers, and the numbers that they give."""

import re

_REGISTERS = {
    "ClinicalTrials.gov": r"NCT\d{8}",
    "ISRCTN": r"ISRCTN\d{8}",
    "Chinese Clinical Trial Registry": r"ChiCTR(?:-[A-Z]{2,5}-|[A-Z]?)\d{7,10}",
    "Australian New Zealand Clinical Trials Registry": r"ACTRN\d{14}",
    "German Clinical Trials Register": r"DRKS\d{8}",
    # A country's code may follow, but the trial is the same in each.
    "EU Clinical Trials Register": r"EUCTR\d{4}-\d{6}-\d\d",
    "EU Clinical Trials Information System": r"CTIS\d{4}-\d{6}-\d\d-\d\d",
    "Clinical Trials Registry - India": r"CTRI/\d{4}/\d{2,3}/\d{6}",
    "Iranian Registry of Clinical Trials": r"IRCT\d{8,16}N\d{1,3}",
    "UMIN Clinical Trials Registry": r"UMIN\d{9}",
    "Japan Registry of Clinical Trials": r"jRCT[a-z]?\d{9,10}",
    "JAPIC Clinical Trials Information": r"JapicCTI-\d{6}",
    "Clinical Research Information Service": r"KCT\d{7}",
    "Netherlands Trial Register": r"NTR\d{1,4}",
    "Overview of Medical Research in the Netherlands": r"NL-OMON\d{5}",
    "Pan African Clinical Trials Registry": r"PACTR\d{15,16}",
    "Brazilian Clinical Trials Registry": r"RBR-[a-z\d]{6,8}",
    "Thai Clinical Trials Registry": r"TCTR\d{11}",
    "Sri Lanka Clinical Trials Registry": r"SLCTR/\d{4}/\d{3}",
    "Cuban Public Registry of Clinical Trials": r"RPCEC\d{8}",
    "Peruvian Clinical Trial Registry": r"PER-\d{3}-\d\d",
    "Lebanese Clinical Trials Registry": r"LBCTR\d{10}",
    "International Traditional Medicine Clinical Trial Registry": r"ITMCTR\d{10}",
}
_NAMES = list(_REGISTERS)
_INITIALS = "".join(pattern[0] for pattern in _REGISTERS.values())
_ANY_NUMBER = "|".join(f"({pattern})" for pattern in _REGISTERS.values())
# The look ahead at the first letter spares most places a try of every register.
_NUMBER = re.compile(rf"(?=[{_INITIALS}])(?<![A-Za-z\d])(?:{_ANY_NUMBER})(?!\d)")
_MARKS = ("CT", "DRKS", "UMIN", "NTR", "OMON", "RBR", "RPCEC", "PER-")
"""Every register's numbers have one of these. Most abstracts have none, and looking for them is quick."""
_BEFORE_DIGITS = re.compile(rf"(?:{'|'.join(_MARKS)})(?=\D{{0,16}}\d[\d/‐-]{{2}}|\d|-[a-z\d]{{6}})")
_LONGEST = 48
"""So many characters on each side of a mark hold the whole number."""
_LONGEST_UNLISTED = 40
_HYPHENS = re.compile("[‐‑‒–]")
_BROKEN = re.compile(r"\b(NCT|ISRCTN|ACTRN|DRKS|UMIN|ChiCTR|KCT)[ :#-]{1,2}(?=\d{7})")
_EUDRACT = re.compile(r"EudraCT\D{0,16}(?=\d{4}-\d{6}-\d\d)")
_LIKE_A_NUMBER = re.compile(r"[A-Za-z][A-Za-z/.-]{0,20}(?!(?:19|20)\d\d$)\d{4}[\w/.-]{0,25}")
# A paper's own page may cite a trial's number too.
_PAGE = re.compile(r"https?://[^/]*(?:trial|ctr|drks|rctn|rct\.|who\.int|umin|cris\.|ensai|onderzoek)", re.IGNORECASE)


def numbers(text: str) -> list[str]:
    return [found[0] for found in _NUMBER.finditer(text)]


def cited(prose: str) -> list[str]:
    """The numbers in a title or an abstract, where authors and typesetters break them up."""
    if not any(mark in prose for mark in _MARKS):
        return []
    places = [found.start() for found in _BEFORE_DIGITS.finditer(prose)]
    if not places:
        return []
    part = _HYPHENS.sub("-", prose[max(places[0] - _LONGEST, 0) : places[-1] + _LONGEST])
    return list(dict.fromkeys(numbers(_BROKEN.sub(r"\1", _EUDRACT.sub("EUCTR", part)))))


def is_number(word: str) -> bool:
    """Whether it is a trial's number: a listed register's, or letters and then more digits than a year has."""
    return _LIKE_A_NUMBER.fullmatch(word) is not None or (" " not in word and _NUMBER.search(word) is not None)


def own_number(text: str) -> list[str]:
    """The number in a field that holds nothing but a registration's, whose register may be one that is not listed."""
    listed = numbers(text)
    if listed:
        return listed[:1]
    return [text] if len(text) < _LONGEST_UNLISTED and " " not in text else []


def is_page(link: str) -> bool:
    """Whether it leads to a register's own site."""
    return _PAGE.match(link) is not None


def register(number: str) -> str:
    """The name of a number's register or, for one that is not listed, the letters that the number starts with."""
    found = _NUMBER.fullmatch(number)
    if found and found.lastindex:
        return _NAMES[found.lastindex - 1]  # Each register has one group in the pattern.
    return re.split(r"[\d/-]", number)[0]
