"""One author's name. A person is "Family, Given" or a lone "Family", and an organisation has no comma."""

import re
from functools import lru_cache

PARTICLES = {
    *("van", "von", "der", "den", "de", "del", "della", "delle", "dei", "degli", "di", "da", "das", "do", "dos", "du"),
    *("la", "le", "les", "el", "al", "ter", "ten", "te", "op", "het", "'t", "zu", "zur", "vom", "bin", "ibn", "st."),
    "y",
}
NOT_DISTINCTIVE = {
    *("jr", "sr", "ii", "iii", "iv", "md", "phd", "inc", "ltd", "agency", "association", "committee", "consortium"),
    *("council", "group", "institute", "investigators", "organisation", "organization", "society", "study", "team"),
    "university",
}
"""Words in a name that do not tell it from another."""
ORGANISATION = re.compile(
    r"\b(?:academy|administration|agency|alliance|association|authority|board|bureau|cent(?:er|re)s?|coalition|"
    r"collaborat\w+|college|commission|committee|company|consortium|cooperative|corp|corporation|council|department|"
    r"division|editors|federation|foundation|gmbh|government|groupe?|grupo|gesellschaft|hospital|inc|initiative|"
    r"institut\w*|investigators|laborator\w+|llc|ltd|ministry|nations|network|office|organi[sz]ation|panel|"
    r"partnership|program(?:me)?|project|registry|researchers|services?|sociedad|soci[eé]t[eéy]|staff|study|"
    r"taskforce|task|team|trial(?:ists)?|union|universi\w+|working|workgroup|world|for|of|"
    r"clinic|cohort|fund|health(?:care)?|international|library|medic(?:al|ine)|museum|national|pharma\w*|public|"
    r"therapeutics|biosciences|biotech\w*|technologies|"
    r"research|school|sciences?|statistics|trust|(?-i:the))\b",
    re.IGNORECASE,
)
NOBODY = re.compile(
    r"\W*+(?:anon(?:ymous)?|et\.? al|others|n/a|unknown"
    r"|no authors?(?: names?)?(?: available| listed| indicated| found)?"
    r"|no authorship,? indicated|indicated, no authorship|null|authors? unknown)?\W*",
    re.IGNORECASE,
)
SUFFIX = re.compile(r"(?:Jr|Sr|Jnr)\.?|II|III|2nd|3rd|[4-9]th")
_INITIAL = re.compile(r"-?[^\W\d_]")


def organisation(name: str) -> str:
    return " ".join(name.replace(",", " ").split())


def person(family: str, given: str) -> str:
    family, given = organisation(family), organisation(given.removeprefix("null"))
    if not (family and given):
        return family or given
    return f"{family}, {_given_names(given, family.isupper())}"


@lru_cache(maxsize=1 << 14)
def _given_names(given: str, after_capitals: bool) -> str:
    # In "LI, BO" the given name is not two initials.
    shouted = after_capitals and any(vowel in given for vowel in "AEIOUY")
    return " ".join(
        _dotted(word) if is_initials(word) and not (shouted and len(word) > 1 and "." not in word) else word
        for word in given.replace(". -", ".-").split()
    )


def _dotted(initials: str) -> str:
    return " ".join(f"{initial}." for initial in _INITIAL.findall(initials)).replace(" -", "-")


@lru_cache(maxsize=1 << 14)
def is_initials(word: str) -> bool:
    if not word.isupper() or word in ("II", "III"):
        return False
    pieces = word.replace("-", ".").split(".")
    if not all(piece.isalpha() for piece in pieces if piece):
        return False
    if len(pieces) > 1 and max(map(len, pieces)) == 1:
        return True
    letters = "".join(pieces)
    return len(letters) <= 3 or (len(letters) <= 5 and sum(map(letters.count, "AEIOU")) <= int(len(letters) == 4))


def has_organisation_word(text: str) -> bool:
    return any(map(_is_organisation_word, text.split()))


@lru_cache(maxsize=1 << 14)
def _is_organisation_word(word: str) -> bool:
    return ORGANISATION.search(word) is not None


def is_organisation(name: str) -> bool:
    """Whether it has a word such as "Group", and is not a person called "Board, P." or "Study RE"."""
    if not has_organisation_word(name):
        return False
    family, comma, given = name.partition(",")
    if comma:
        return len(family.split()) > 1 or (bool(has_organisation_word(given)) and not given.strip().isupper())
    words = name.split()
    return len(words) < 2 or not all(is_initials(word) and len(word.replace(".", "")) < 3 for word in words[1:])


@lru_cache(maxsize=1 << 14)
def one_name(text: str) -> str:
    """A name without a comma: "Lee AB", "A. B. Lee", "Ann van Lee" or an organisation."""
    if NOBODY.fullmatch(text):
        return ""
    words = text.split()
    if len(words) == 1:
        initials, dot, family = words[0].rpartition(".")
        return person(family, initials) if dot and len(family) > 1 and is_initials(initials + dot) else words[0]
    if len(words) > 8 or is_organisation(text):
        return " ".join(words)
    if words[-1].endswith(".") and len(words[-1]) > 2 and words[-1].count(".") == 1:
        words[-1] = words[-1] if SUFFIX.fullmatch(words[-1]) else words[-1][:-1]
    suffix = [words.pop()] if len(words) > 2 and SUFFIX.fullmatch(words[-1]) else []
    if words[-1].isdigit():
        words.pop()  # DBLP numbers namesakes.
    cut = len(words)
    while cut > 1 and is_initials(words[cut - 1]):
        cut -= 1
    # In "J LEE" and "ANN LEE" the last word only looks like initials.
    shouted = text.isupper() and words[-1].isalpha() and len(words[-1]) > 2 and set(words[-1]) & set("AEIOU")
    if cut < len(words) and not shouted and len(words[0].rstrip(".")) > 1:
        return person(" ".join(words[:cut]), " ".join(words[cut:] + suffix))
    cut = len(words) - 1
    if is_initials(words[0]) and "." not in text and not text.isupper():
        cut = 1 + is_initials(words[1]) * (len(words) > 2)  # Google Scholar shortens every given name.
    cut = next((at for at in range(1, cut) if words[at] in PARTICLES and words[at] != "y"), cut)
    while cut > 1 and words[cut - 1].lower() in PARTICLES:
        cut -= 2 if words[cut - 1] == "y" and cut > 2 else 1
    return person(" ".join(words[cut:]), " ".join(words[:cut] + suffix))
