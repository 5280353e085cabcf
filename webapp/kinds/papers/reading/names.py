"""Splits a list of authors into names, each in the form that `name_forms` gives."""

import re
from functools import lru_cache
from itertools import pairwise

from webapp.kinds.papers.reading.bylines import only_names
from webapp.kinds.papers.reading.name_forms import (
    ORGANISATION,
    PARTICLES,
    SUFFIX,
    east_asian_names,
    has_organisation_word,
    is_initials,
    is_nobody,
    is_organisation,
    one_name,
    organisation,
    person,
)

_SEPARATOR = re.compile(r"[;\n|；、]|(?<!:)//| [·•/] ")
_MAY_SEPARATE = re.compile("[;\n|；、/·•]")
_AND = re.compile(r" (?:and|AND|&) ")
_COMMA = re.compile("[,，]")
_RUN_TOGETHER = re.compile(r"(?<=\.)(?=[^\W\d_](?:[^\W\d_]|['’]))|(?<=\.)(?='t )")
_FAMILY_COMMA_GIVEN = re.compile(r"([A-Z][a-z]+), ((?:[A-Z][a-z]{2,}|[A-Z]\.?)(?: [A-Z]\.?)*)")
_ONE_FAMILY_NAME_FIRST = re.compile(r"([A-Z][A-Za-z'-]+), ((?!.*(?:AND|\.and) )[A-Z][A-Za-z.-]*(?: [A-Z][A-Za-z.-]*)*)")
_FAMILY_THEN_INITIAL = re.compile(r"[^.]{2,} (?:\w\.[ -]?)+")
_SHOUTED_WITH_INITIALS = re.compile(r"[A-Z][A-Z' -]{1,40} (?:[A-Z]\.?){1,2}")
_TWO_PARTNERS = re.compile(r"[^\W\d_]{3,} & [^\W\d_]{3,}")
_INITIALS_APART = re.compile(r"([^,.]+), ?([^\W\d_][a-z][\w-]*), ?((?:[A-Z]\. ?)+)")
"""RefWorks' way with a second initial, as in van Dijk,Joris,D."""
_STARTS_A_SURNAME = re.compile(r"\b(?:Ma?c|De|Di|Du|La|Le|Van|Fitz)$")
_SUBJECTS = {"health", "healthcare", "medicine", "research", "science", "sciences", "statistics"}
"""An organisation's name may go on after these, as in "Department of Health and Human Services"."""
_LONGEST = 300


def split_authors(text: str) -> list[str]:
    """The names in a list of authors, however it is spelled."""
    text = only_names(text)
    parts = items(text)
    # Google Scholar ends every name with a semicolon, which shows that "García López, Juan Carlos;" is one.
    if len(parts) > 1 or (text.count(",") == 1 and text.rstrip().endswith(";")):
        return [name for part in parts for name in listed_name(part)]
    return _split_at_and(" ".join(parts[0].split()), alone=True) if parts else []


def items(text: str) -> list[str]:
    """The parts between separators that no name can hold. A comma is not one."""
    return list(filter(None, map(str.strip, _SEPARATOR.split(text) if _is_separated(text) else [text])))


def _is_separated(text: str) -> bool:
    return bool(_MAY_SEPARATE.search(text) and _SEPARATOR.search(text))


def listed_name(text: str) -> list[str]:
    """An item of a list of authors: one name as a rule, but some exports put them all in one."""
    if _is_separated(text):
        return split_authors(text)
    return list((_listed_name if len(text) < _LONGEST else _listed_name.__wrapped__)(text))


@lru_cache(maxsize=1 << 14)
def _listed_name(text: str) -> list[str]:
    text = only_names(text)
    if plain := _plain_person(text):
        return [plain]
    text = " ".join(text.rstrip(";").split()).removeprefix("and ").removeprefix("& ")
    if _is_marked_as_organisation(text):
        return [] if is_nobody(text) else [organisation(text)]
    if _TWO_PARTNERS.fullmatch(text):
        return [text]
    if found := _INITIALS_APART.fullmatch(text):
        return [person(found[1], f"{found[2]} {found[3]}")]
    return _split_at_and(text, alone=False)


def _plain_person(text: str) -> str:
    """The name, if it has the form that nearly all have, as in "Lee, Ann B." or "Lee, AB"."""
    found = _ONE_FAMILY_NAME_FIRST.fullmatch(text)
    if not found or has_organisation_word(text) or SUFFIX.fullmatch(found[2]) or is_nobody(text):
        return ""
    return person(found[1], found[2])


def _is_marked_as_organisation(text: str) -> bool:
    """EndNote ends a corporate name with a comma, or doubles the first comma within it."""
    if ",," in text.rstrip(","):
        return has_organisation_word(text)
    if not text.endswith(","):
        return False
    if text.count(",") > 1:
        return is_organisation(text[:-1]) and is_organisation(text.partition(",")[0])
    return not any(map(is_initials, text[:-1].split()[1:]))


def split_pairs(text: str) -> list[str]:
    """SciELO's "Family, Given, Family, Given", in which either part may have several words."""
    parts = [part.strip() for part in only_names(text).split(",")]
    if len(parts) % 2 or _is_separated(text) or _AND.search(text):
        return split_authors(text)
    return list(map(person, parts[::2], parts[1::2]))


def split_run_together(text: str) -> list[str]:
    """Springer puts nothing between one author's family name and the next one's given name."""
    if _is_separated(text) or "," in text:
        return split_authors(text)
    cuts = [at for at in range(2, len(text)) if text[at].isupper() and text[at - 1].islower()]
    cuts = [at for at in cuts if not _STARTS_A_SURNAME.search(text, max(at - 5, 0), at)]
    return [name for start, end in pairwise([0, *cuts, len(text)]) for name in listed_name(text[start:end])]


def family_first(text: str) -> list[str]:
    """The Cochrane Library's "Van Ryswyk Emer" and "Crowther Caroline A"."""
    words = text.split()
    cut = next((at for at, word in enumerate(words) if word.lower() not in PARTICLES), 0) + 1
    if "," in text or is_organisation(text) or cut >= len(words) or all(map(is_initials, words[cut:])):
        return listed_name(text)
    return [person(" ".join(words[:cut]), " ".join(words[cut:]))]


def _split_at_and(text: str, alone: bool) -> list[str]:
    parts: list[str] = []
    for part in _AND.split(text.replace(".and ", ". and ")):
        if "," in part:
            parts.append(part)
        elif parts and SUFFIX.fullmatch(part):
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
    if "," in left and has_organisation_word(left):
        last = left.rpartition(",")[2].strip()
        left = last if has_organisation_word(last) else organisation(left)
    if "," in left or not (has_organisation_word(left) or has_organisation_word(right)):
        return False
    if is_organisation(left):
        last = left.split()[-1]
        is_closed = ORGANISATION.fullmatch(last) and last.lower() not in _SUBJECTS
        is_open = re.search(r"\b(?:for|of|on)\b", left, re.IGNORECASE) and not is_closed
        return not any(map(is_initials, right.split())) and (bool(is_open) or " " not in right)
    return is_organisation(right) and (" " not in left or left.startswith(("US ", "U.S. ", "National ", "The ")))


@lru_cache(maxsize=1 << 14)
def _split_at_commas(text: str, inverted: bool) -> tuple[str, ...]:
    if (plain := _FAMILY_COMMA_GIVEN.fullmatch(text)) and not has_organisation_word(text):
        return (person(*plain.groups()),)
    if is_nobody(text):
        return ()
    parts = [part for piece in _COMMA.split(text) if (part := piece.strip())]
    if not text.isascii() and any(" " in part for part in parts) and all(map(east_asian_names, parts)):
        return tuple(name for part in parts for name in east_asian_names(part))
    if len(parts) == 2 and not (inverted or text.isascii()) and (both := east_asian_names(" ".join(parts))):
        return tuple(both)
    if len(parts) == 1:
        pieces = _RUN_TOGETHER.split(parts[0])
        run_together = len(pieces) > 1 and _FAMILY_THEN_INITIAL.fullmatch(pieces[0])
        return tuple(filter(None, map(one_name, pieces if run_together else parts)))
    if len(parts) > 2 and SUFFIX.fullmatch(parts[1]) and " " not in parts[0] and len(parts) == 3:
        return (person(parts[0], f"{parts[2]} {parts[1]}"),)  # BibTeX's "Family, Jr., Given"
    joined: list[str] = []
    for part in parts:
        if joined and (SUFFIX.fullmatch(part) or (ORGANISATION.fullmatch(part.rstrip(".")) and " " in joined[-1])):
            joined[-1] += f" {part}"
        else:
            joined.append(part)
    if not joined:
        return ()
    if len(joined) == 2 and joined[0] == joined[1] and " " in joined[0]:
        return (joined[0],)  # CAB gives a name that it cannot part as both the family and the given name.
    if is_organisation(text) and not any(map(_is_person, joined)):
        return (organisation(text),)
    if inverted and len(joined) == 2 and not all(map(_has_initials_and_name, joined)):
        return (person(*joined),)
    if inverted and len(joined) == 3 and " " not in joined[0] and is_initials(joined[1]):
        return (person(joined[0], " ".join(joined[1:])),)
    return tuple(filter(None, _paired(joined)))


def _is_person(part: str) -> bool:
    words = part.split()
    return not is_organisation(part) and (any(map(is_initials, words)) or len(words) == 2)


def _has_initials_and_name(part: str) -> bool:
    return not part.isupper() and len(set(map(is_initials, part.split()))) == 2


def _ends_in_initials(part: str) -> bool:
    words = [word for word in part.split() if not SUFFIX.fullmatch(word)]
    return len(words) > 1 and is_initials(words[-1]) and not is_initials(words[0])


def _paired(parts: list[str]) -> list[str]:
    """Names from parts between commas, each of which is a whole name, or a family or a given name."""
    lone = [" " not in part and not is_initials(part) for part in parts]
    if all(lone) and (len(parts) % 2 or not any(part.isascii() or part.lower() != part for part in parts)):
        return parts
    names, at = [], 0
    while at < len(parts):
        if at + 1 < len(parts) and _are_family_and_given(parts[at], parts[at + 1], len(parts) == 2):
            names.append(person(parts[at], parts[at + 1]))
            at += 2
        else:
            names.append(one_name(parts[at]))
            at += 1
    return names


def _are_family_and_given(first: str, second: str, only: bool) -> bool:
    given = [word for word in second.split() if not SUFFIX.fullmatch(word) and word not in PARTICLES] or [second]
    if _ends_in_initials(first) and not first.isupper():
        return False
    if _SHOUTED_WITH_INITIALS.fullmatch(first) and _SHOUTED_WITH_INITIALS.fullmatch(second):
        return False
    if all(map(is_initials, given)) and not (second.isupper() and len(given) > 1 and _ends_in_initials(first)):
        return True
    if (is_organisation(first) and " " in first) or is_organisation(second):
        return False
    family = [word for word in first.split() if word.lower() not in PARTICLES and not SUFFIX.fullmatch(word)]
    if len(family) <= 1:
        return True
    if any(map(is_initials, family)):
        return False
    return (only and len(given) == 1) or (is_initials(given[-1]) and (only or "." in given[-1]))
