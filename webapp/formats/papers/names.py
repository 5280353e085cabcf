"""Authors' names. A person is "Family, Given" or a lone "Family", and an organisation has no comma."""

import re
from functools import lru_cache

_PARTICLES = {
    *("van", "von", "der", "den", "de", "del", "della", "delle", "dei", "degli", "di", "da", "das", "do", "dos", "du"),
    *(
        "la",
        "le",
        "les",
        "el",
        "al",
        "ter",
        "ten",
        "te",
        "op",
        "het",
        "'t",
        "zu",
        "zur",
        "vom",
        "bin",
        "ibn",
        "st.",
        "y",
    ),
}
_ORGANISATION = re.compile(
    r"\b(?:academy|administration|agency|alliance|association|authority|board|bureau|cent(?:er|re)s?|coalition|"
    r"collaborat\w+|college|commission|committee|company|consortium|cooperative|corp|corporation|council|department|"
    r"division|editors|federation|foundation|gmbh|government|groupe?|grupo|gesellschaft|hospital|inc|initiative|"
    r"institut\w*|investigators|laborator\w+|llc|ltd|ministry|nations|network|office|organi[sz]ation|panel|"
    r"partnership|program(?:me)?|project|registry|researchers|services?|sociedad|soci[eé]t[eéy]|staff|study|"
    r"taskforce|task|team|trial(?:ists)?|union|universi\w+|working|workgroup|world|for|of)\b",
    re.IGNORECASE,
)
_NOBODY = re.compile(
    r"\W*+(?:anon(?:ymous)?|et\.? al|others|n/a|unknown"
    r"|no authors?(?: names?)?(?: available| listed| indicated| found)?"
    r"|no authorship,? indicated|authors? unknown)?\W*",
    re.IGNORECASE,
)
_NOT_NAMES = re.compile(
    r"(?: and |\b)et\.? al\b\.?|…|\.\.\.|\(\d{5,}\)|\((?:eds?|editors?|hrsg|author)\.?\)|<[^<>@\s]+@[^<>\s]+>",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"(?:Jr|Sr|JR|Jnr)\.?|II|III|2nd|3rd|[4-9]th")
_DEGREE = re.compile(r"Ph\.?\s?D\.?|MSc|BSc|MBBS|DPhil|PharmD|FRCP\w*")
_SEPARATOR = re.compile(r"[;\n|；、]")
_AND = re.compile(r" (?:and|AND|&) ")
_COMMA = re.compile("[,，]")
_RUN_TOGETHER = re.compile(r"(?<=\.)(?=[^\W\d_](?:[^\W\d_]|['’]))|(?<=\.)(?='t )")
_FAMILY_COMMA_GIVEN = re.compile(r"([A-Z][a-z]+), ((?:[A-Z][a-z]{2,}|[A-Z]\.?)(?: [A-Z]\.?)*)")
_FAMILY_THEN_INITIAL = re.compile(r"[^.]{2,} (?:\w\.[ -]?)+")
_INITIAL = re.compile(r"-?[^\W\d_]")
_SHOUTED_WITH_INITIALS = re.compile(r"[A-Z][A-Z' -]{1,40} (?:[A-Z]\.?){1,2}")
_LONGEST = 300


def split_authors(text: str) -> list[str]:
    """The names in a list of authors, however it is spelled."""
    if "(" in text or " al" in text or ".al" in text or ".." in text or "…" in text or "<" in text:
        text = _NOT_NAMES.sub("", text)
    parts = [part for part in _SEPARATOR.split(text) if part.strip()] if _SEPARATOR.search(text) else [text]
    if len(parts) > 1:
        return [name for part in parts for name in listed_name(part)]
    return _split_at_and(" ".join(parts[0].split()), alone=True) if parts else []


def listed_name(text: str) -> list[str]:
    """An item of a list of authors: one name as a rule, but some exports put them all in one."""
    if _SEPARATOR.search(text):
        return split_authors(text)
    return list((_listed_name if len(text) < _LONGEST else _listed_name.__wrapped__)(text))


@lru_cache(maxsize=1 << 16)
def _listed_name(text: str) -> list[str]:
    text = " ".join(_NOT_NAMES.sub("", text).split()).removeprefix("and ").removeprefix("& ")
    if text.endswith(",") and text.count(",") == 1 and not any(map(_is_initials, text[:-1].split()[1:])):
        return [] if _NOBODY.fullmatch(text) else [organisation(text)]  # EndNote's mark of a corporate name
    return _split_at_and(text, alone=False)


def organisation(name: str) -> str:
    return " ".join(name.replace(",", " ").split())


def person(family: str, given: str) -> str:
    family, given = organisation(family), organisation(given)
    if not (family and given):
        return family or given
    words = given.replace(". -", ".-").split()
    # In "LI, BO" the given name is not two initials.
    shouted = family.isupper() and any(vowel in given for vowel in "AEIOUY")
    spelled = (
        _dotted(word) if _is_initials(word) and not (shouted and len(word) > 1 and "." not in word) else word
        for word in words
    )
    return f"{family}, {' '.join(spelled)}"


@lru_cache(maxsize=1 << 12)
def _dotted(initials: str) -> str:
    return " ".join(f"{initial}." for initial in _INITIAL.findall(initials)).replace(" -", "-")


@lru_cache(maxsize=1 << 14)
def _is_initials(word: str) -> bool:
    if not word.isupper() or word in ("II", "III", "JR", "JR."):
        return False
    pieces = word.replace("-", ".").split(".")
    if not all(piece.isalpha() for piece in pieces if piece):
        return False
    if len(pieces) > 1 and max(map(len, pieces)) == 1:
        return True
    letters = "".join(pieces)
    return len(letters) <= 3 or (len(letters) <= 5 and sum(map(letters.count, "AEIOU")) <= int(len(letters) == 4))


def _has_organisation_word(text: str) -> bool:
    return any(map(_is_organisation_word, text.split()))


@lru_cache(maxsize=1 << 16)
def _is_organisation_word(word: str) -> bool:
    return _ORGANISATION.search(word) is not None


def _is_organisation(name: str) -> bool:
    """Whether it has a word such as "Group", and is not a person called "Board, P." or "Study RE"."""
    if not _has_organisation_word(name):
        return False
    family, comma, given = name.partition(",")
    if comma:
        return len(family.split()) > 1 or (bool(_has_organisation_word(given)) and not given.strip().isupper())
    words = name.split()
    return len(words) < 2 or not all(_is_initials(word) and len(word.replace(".", "")) < 3 for word in words[1:])


def _split_at_and(text: str, alone: bool) -> list[str]:
    parts: list[str] = []
    for part in _AND.split(text.replace(".and ", ". and ")):
        if "," in part:
            parts.append(part)
        elif parts and _SUFFIX.fullmatch(part):
            parts[-1] += f" {part}"
        elif parts and _one_organisation(parts[-1], part):
            parts[-1] += (" & " if " & " in text and " and " not in text else " and ") + part
        else:
            parts.append(part)
    # "Lee, Ann and García López, Juan Carlos" has one name a part, and "Ann Lee, Bo Chen and Cy Dow" has not.
    inverted = (not alone or len(parts) > 1) and (
        "," in parts[-1] or parts[-1] == "others" or "," not in parts[0] or "." in parts[0].rpartition(",")[2][-1:]
    )
    names: list[str] = []
    for part in parts:
        names += _split_at_commas(part, inverted) if len(part) < _LONGEST else _split_at_commas.__wrapped__(part, False)
    return names


def _one_organisation(left: str, right: str) -> bool:
    """Whether an "and" between them is inside a name, as in "Food and Drug Administration"."""
    if len(left) > _LONGEST:
        return False
    if "," in left and _has_organisation_word(left):
        last = left.rpartition(",")[2].strip()
        left = last if _has_organisation_word(last) else organisation(left)
    if "," in left or not (_has_organisation_word(left) or _has_organisation_word(right)):
        return False
    if _is_organisation(left):
        is_open = re.search(r"\b(?:for|of|on)\b", left, re.IGNORECASE) and not _ORGANISATION.fullmatch(left.split()[-1])
        return not any(map(_is_initials, right.split())) and (bool(is_open) or " " not in right)
    return _is_organisation(right) and (" " not in left or left.startswith(("US ", "U.S. ", "National ", "The ")))


@lru_cache(maxsize=1 << 17)
def _split_at_commas(text: str, inverted: bool) -> tuple[str, ...]:
    if (plain := _FAMILY_COMMA_GIVEN.fullmatch(text)) and not _has_organisation_word(text):
        return (person(*plain.groups()),)
    if _NOBODY.fullmatch(text):
        return ()
    parts = [part for piece in _COMMA.split(text) if (part := piece.strip()) and not _DEGREE.fullmatch(part)]
    if len(parts) == 1:
        pieces = _RUN_TOGETHER.split(parts[0])
        run_together = len(pieces) > 1 and _FAMILY_THEN_INITIAL.fullmatch(pieces[0])
        return tuple(filter(None, map(_one_name, pieces if run_together else parts)))
    if len(parts) > 2 and _SUFFIX.fullmatch(parts[1]) and " " not in parts[0] and len(parts) == 3:
        return (person(parts[0], f"{parts[2]} {parts[1]}"),)  # BibTeX's "Family, Jr., Given"
    joined: list[str] = []
    for part in parts:
        if joined and (_SUFFIX.fullmatch(part) or (_ORGANISATION.fullmatch(part.rstrip(".")) and " " in joined[-1])):
            joined[-1] += f" {part}"
        else:
            joined.append(part)
    if not joined:
        return ()
    if _is_organisation(text) and not any(map(_is_person, joined)):
        return (organisation(text),)
    if inverted and len(joined) == 2 and not all(map(_has_initials_and_name, joined)):
        return (person(*joined),)
    if inverted and len(joined) == 3 and " " not in joined[0] and _is_initials(joined[1]):
        return (person(joined[0], " ".join(joined[1:])),)
    return tuple(filter(None, _paired(joined)))


def _is_person(part: str) -> bool:
    words = part.split()
    return not _is_organisation(part) and (any(map(_is_initials, words)) or len(words) == 2)


def _has_initials_and_name(part: str) -> bool:
    return not part.isupper() and len(set(map(_is_initials, part.split()))) == 2


def _ends_in_initials(part: str) -> bool:
    words = [word for word in part.split() if not _SUFFIX.fullmatch(word)]
    return len(words) > 1 and _is_initials(words[-1]) and not _is_initials(words[0])


def _paired(parts: list[str]) -> list[str]:
    """Names from parts between commas, each of which is a whole name, or a family or a given name."""
    lone = [" " not in part and not _is_initials(part) for part in parts]
    if all(lone) and (len(parts) % 2 or not any(part.isascii() or part.lower() != part for part in parts)):
        return parts
    names, at = [], 0
    while at < len(parts):
        if at + 1 < len(parts) and _are_family_and_given(parts[at], parts[at + 1], len(parts) == 2):
            names.append(person(parts[at], parts[at + 1]))
            at += 2
        else:
            names.append(_one_name(parts[at]))
            at += 1
    return names


def _are_family_and_given(first: str, second: str, only: bool) -> bool:
    given = [word for word in second.split() if not _SUFFIX.fullmatch(word) and word not in _PARTICLES] or [second]
    if _ends_in_initials(first) and not first.isupper():
        return False
    if _SHOUTED_WITH_INITIALS.fullmatch(first) and _SHOUTED_WITH_INITIALS.fullmatch(second):
        return False
    if all(map(_is_initials, given)) and not (second.isupper() and len(given) > 1 and _ends_in_initials(first)):
        return True
    if (_is_organisation(first) and " " in first) or _is_organisation(second):
        return False
    family = [word for word in first.split() if word.lower() not in _PARTICLES and not _SUFFIX.fullmatch(word)]
    if len(family) <= 1:
        return True
    if any(map(_is_initials, family)):
        return False
    return (only and len(given) == 1) or (_is_initials(given[-1]) and (only or "." in given[-1]))


@lru_cache(maxsize=1 << 17)
def _one_name(text: str) -> str:
    """A name without a comma: "Lee AB", "A. B. Lee", "Ann van Lee" or an organisation."""
    if _NOBODY.fullmatch(text):
        return ""
    words = text.split()
    if len(words) == 1:
        initials, dot, family = words[0].rpartition(".")
        return person(family, initials) if dot and len(family) > 1 and _is_initials(initials + dot) else words[0]
    if len(words) > 8 or _is_organisation(text):
        return " ".join(words)
    if words[-1].endswith(".") and len(words[-1]) > 2 and words[-1].count(".") == 1:
        words[-1] = words[-1] if _SUFFIX.fullmatch(words[-1]) else words[-1][:-1]
    suffix = [words.pop()] if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else []
    if words[-1].isdigit():
        words.pop()  # DBLP numbers namesakes.
    cut = len(words)
    while cut > 1 and _is_initials(words[cut - 1]):
        cut -= 1
    # In "J LEE" and "ANN LEE" the last word only looks like initials.
    shouted = text.isupper() and words[-1].isalpha() and len(words[-1]) > 2 and set(words[-1]) & set("AEIOU")
    if cut < len(words) and not shouted and len(words[0].rstrip(".")) > 1:
        return person(" ".join(words[:cut]), " ".join(words[cut:] + suffix))
    cut = len(words) - 1
    if _is_initials(words[0]) and "." not in text and not text.isupper():
        cut = 1 + _is_initials(words[1]) * (len(words) > 2)  # Google Scholar shortens every given name.
    cut = next((at for at in range(1, cut) if words[at] in _PARTICLES and words[at] != "y"), cut)
    while cut > 1 and words[cut - 1].lower() in _PARTICLES:
        cut -= 2 if words[cut - 1] == "y" and cut > 2 else 1
    return person(" ".join(words[cut:]), " ".join(words[:cut] + suffix))
