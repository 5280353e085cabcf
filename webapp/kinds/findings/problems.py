"""The few problems that reviewers report in a line, and in words that have nothing in common.

Similarity cannot see that "undefined" and "never introduced" are one complaint.
"""

import re

UNDEFINED, OVERLOADED = "an undefined term", "a symbol with two meanings"

_NO = r"(?:no|not|never|without|missing|lacks?|needs?)(?: (?!with\b)\S+){0,2}"
_PATTERNS = {
    UNDEFINED: rf"""undefined(?! (?:at|when|if)\b)|unexplained (?:symbol|notation|variable|parameter|acronym|term)
        |{_NO} (?:defined|definition|introduced|explained|explanation|spelled out|expanded)
        |before (?:\S+ ){{0,2}}(?:defined|definition|introduced)|(?:defined|introduced) only""",
    OVERLOADED: r"overloaded|re-?used|redefined|(?:two|multiple|different) (?:meanings|quantities)",
    "a wrong sign": r"sign (?:error|mistake)|(?:wrong|incorrect|flipped) sign|minus|should be (?:negative|positive)",
    "a wrong factor": r"factor of (?:\d|two)\S*|(?:missing|extra|wrong) factor",
    "a missing citation": rf"uncited|unsourced|{_NO} (?:citations?|references?|source)|citation (?:needed|missing)",
    "a causal claim": r"causal(?:ity)?|causation|correlational|(?:association|correlation)s? (?:as|is not)",
    "a claim that is too general": r"(?:over-?)?generali[sz]\w+|external validity",
    "an overstated claim": r"over-?(?:claim|stat|sell)\w*|exaggerat\w+|too strong|unsupported|not supported",
    "missing uncertainty": r"error bars?|confidence intervals?",
}
_PROBLEMS = {
    label: re.compile(r"\b(?:{})\b".format(re.sub(r"\n *", "", pattern)), re.IGNORECASE)
    for label, pattern in _PATTERNS.items()
}


def problems_in(text: str) -> frozenset[str]:
    return frozenset(label for label, pattern in _PROBLEMS.items() if pattern.search(text))


def without_problems(text: str) -> str:
    """What is left says what the problem is with."""
    for pattern in _PROBLEMS.values():
        text = pattern.sub(lambda found: " ".join(found[0].split()[1:-1]), text)
    return text
