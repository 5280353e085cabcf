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
_COMMA = re.compile("[,，،]")
_RUN_TOGETHER = re.compile(r"(?<=\.)(?=[^\W\d_](?:[^\W\d_]|['’]))|(?<=\.)(?='t )")
_FAMILY_COMMA_GIVEN = re.compile(r"([A-Z][a-z]+), ((?:[A-Z][a-z]{2,}|[A-Z]\.?)(?: [A-Z]\.?)*)")
_ONE_FAMILY_NAME_FIRST = re.compile(r"([A-Z][A-Za-z'-]+), ((?!.*(?:AND|\.and) )[A-Z][A-Za-z.-]*(?: [A-Z][A-Za-z.-]*)*)")
_FAMILY_THEN_INITIAL = re.compile(r"[^.]{2,} (?:\w\.[ -]?)+")
_SHOUTED_WITH_INITIALS = re.compile(r"[A-Z][A-Z' -]{1,40} (?:[A-Z]\.?){1,2}")
_FAMILY_IN_CAPITALS = re.compile(r"([A-ZÀ-Þ][A-ZÀ-Þ' -]{1,40}) ([A-ZÀ-Þ][a-zß-ÿ][\w -]{0,40})")
_SPOKEN = re.compile("^(?=.{4}).+[AEIOUÀ-Þ]")
"""Four capitals or more, with a vowel after the first, are more likely a name than initials."""
_TWO_PARTNERS = re.compile(r"[^\W\d_]{3,} & [^\W\d_]{3,}")
_INITIALS_APART = re.compile(r"([^,.]+), ?([^\W\d_][a-z][\w-]*), ?((?:[A-Z]\. ?)+)")
"""RefWorks puts a comma before a second initial, as in "van Dijk,Joris,D."."""
_STARTS_A_SURNAME = re.compile(r"\b(?:Ma?c|De|Di|Du|La|Le|Van|Fitz)$")
_SUBJECTS = {"health", "healthcare", "medicine", "research", "science", "sciences", "statistics"}
"""An organisation's name may go on after these, as in "Department of Health and Human Services"."""
_LONGEST = 300
"""A longer text is no single name, and is kept out of the caches."""


def split_authors(text: str) -> list[str]:
    """The names in a list of authors, however it is spelled."""
    text = only_names(text)
    if _FAMILY_IN_CAPITALS.match(text):
        people = _with_family_in_capitals(text)
        if people:
            return people
    parts = items(text)
    # Google Scholar ends every name with a semicolon, which shows that "García López, Juan Carlos;" is one.
    if len(parts) > 1 or (text.count(",") == 1 and text.rstrip().endswith(";")):
        return [name for part in parts for name in listed_name(part)]
    return _split_at_and(" ".join(parts[0].split()), alone=True) if parts else []


def _with_family_in_capitals(text: str) -> list[str]:
    """The names in a list such as "KLEIN Ida, LI Wei". Google Scholar's "JW Lee, ABCE Dow" has initials there."""
    found = [_FAMILY_IN_CAPITALS.fullmatch(part.strip()) for part in re.split("[,;]| and ", text)]
    people = [one.groups() for one in found if one]
    spoken = [family for family, _ in people if _SPOKEN.search(family)]
    is_such_a_list = len(people) == len(found) > 1 and 2 * len(spoken) > len(people)
    return [person(*one) for one in people] if is_such_a_list and not has_organisation_word(text) else []


def items(text: str) -> list[str]:
    """The parts between separators that no name can hold. A comma is not one."""
    parts = _SEPARATOR.split(text) if _is_separated(text) else [text]
    return list(filter(None, map(str.strip, parts)))


def _is_separated(text: str) -> bool:
    return bool(_MAY_SEPARATE.search(text) and _SEPARATOR.search(text))


def listed_name(text: str) -> list[str]:
    """The names in an item of a list of authors. There is one as a rule, but some exports put all in one item."""
    if _is_separated(text):
        return split_authors(text)
    read = _listed_name if len(text) < _LONGEST else _listed_name.__wrapped__
    return list(read(text))


@lru_cache(maxsize=1 << 13)
def _listed_name(text: str) -> list[str]:
    text = only_names(text)
    plain = _plain_person(text)
    if plain:
        return [plain]
    text = " ".join(text.rstrip(";").split()).removeprefix("and ").removeprefix("& ")
    if _is_marked_as_organisation(text):
        return [] if is_nobody(text) else [organisation(text)]
    if _TWO_PARTNERS.fullmatch(text):
        return [text]
    found = _INITIALS_APART.fullmatch(text)
    if found:
        return [person(found[1], f"{found[2]} {found[3]}")]
    return _split_at_and(text, alone=False)


def _plain_person(text: str) -> str:
    """The name, if it has the form that nearly all have, as in "Lee, Ann B." or "Lee, AB"."""
    found = _ONE_FAMILY_NAME_FIRST.fullmatch(text)
    if not found or has_organisation_word(text) or SUFFIX.fullmatch(found[2]) or is_nobody(text):
        return ""
    return person(found[1], found[2])


def _is_marked_as_organisation(text: str) -> bool:
    """Whether it has EndNote's mark of a corporate name: a comma at its end, or a doubled comma within it."""
    if ",," in text.rstrip(","):
        return has_organisation_word(text)
    if not text.endswith(","):
        return False
    if text.count(",") > 1:
        return is_organisation(text[:-1]) and is_organisation(text.partition(",")[0])
    return not any(map(is_initials, text[:-1].split()[1:]))


def split_pairs(text: str) -> list[str]:
    """The names in SciELO's "Family, Given, Family, Given", in which either part may have several words."""
    parts = [part.strip() for part in only_names(text).split(",")]
    if len(parts) % 2 or _is_separated(text) or _AND.search(text):
        return split_authors(text)
    return list(map(person, parts[::2], parts[1::2]))


def split_run_together(text: str) -> list[str]:
    """The names in Springer's list, which has nothing between a family name and the next author's given name."""
    if _is_separated(text) or "," in text:
        return split_authors(text)
    cuts = [at for at in range(2, len(text)) if text[at].isupper() and text[at - 1].islower()]
    cuts = [at for at in cuts if not _STARTS_A_SURNAME.search(text, max(at - 5, 0), at)]
    return [name for start, end in pairwise([0, *cuts, len(text)]) for name in listed_name(text[start:end])]


def family_first(text: str) -> list[str]:
    """A name as the Cochrane Library writes it, such as "Van Ryswyk Emer" or "Crowther Caroline A"."""
    words = text.split()
    cut = next((at for at, word in enumerate(words) if word.lower() not in PARTICLES), 0) + 1
    if "," in text or is_organisation(text) or cut >= len(words) or all(map(is_initials, words[cut:])):
        return listed_name(text)
    return [person(" ".join(words[:cut]), " ".join(words[cut:]))]


def _split_at_and(text: str, alone: bool) -> list[str]:
    """The names in a text that only "and" and commas part. `alone` says that it is the whole list, not an item."""
    parts: list[str] = []
    for part in _AND.split(text.replace(".and ", ". and ")):
        if "," in part or not parts:
            parts.append(part)
        elif SUFFIX.fullmatch(part):
            parts[-1] += f" {part}"
        elif _one_organisation(parts[-1], part):
            conjunction = "&" if " & " in text and " and " not in text else "and"
            parts[-1] += f" {conjunction} {part}"
        else:
            parts.append(part)
    is_listed = not alone or len(parts) > 1
    inverted = is_listed and _has_one_name_each(parts)
    names: list[str] = []
    for part in parts:
        if len(part) < _LONGEST:
            names += _split_at_commas(part, inverted)
        else:
            names += _split_at_commas.__wrapped__(part, False)
    return names


def _has_one_name_each(parts: list[str]) -> bool:
    """Whether each part is one name, as in "Lee, Ann and Ruiz Sanz, Juan" but not in "Ann Lee, Bo Chen and Cy Dow"."""
    first, last = parts[0], parts[-1]
    return "," in last or last == "others" or "," not in first or first.endswith(".")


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


@lru_cache(maxsize=1 << 13)
def _split_at_commas(text: str, inverted: bool) -> tuple[str, ...]:
    """The names in a text that only commas part. `inverted` says that it is likely one "Family, Given"."""
    plain = _FAMILY_COMMA_GIVEN.fullmatch(text)
    if plain and not has_organisation_word(text):
        return (person(*plain.groups()),)
    if is_nobody(text):
        return ()
    parts = list(filter(None, map(str.strip, _COMMA.split(text))))
    if not text.isascii():
        east_asian = _east_asian_list(parts, inverted)
        if east_asian:
            return tuple(east_asian)
    if len(parts) == 1:
        pieces = _RUN_TOGETHER.split(parts[0])
        run_together = len(pieces) > 1 and _FAMILY_THEN_INITIAL.fullmatch(pieces[0])
        return tuple(filter(None, map(one_name, pieces if run_together else parts)))
    if len(parts) == 3 and SUFFIX.fullmatch(parts[1]) and " " not in parts[0]:
        family, suffix, given = parts  # BibTeX's "Family, Jr., Given"
        return (person(family, f"{given} {suffix}"),)
    parts = _with_suffixes_joined(parts)
    if not parts:
        return ()
    name = _as_one_name(text, parts, inverted)
    return (name,) if name is not None else tuple(filter(None, _paired(parts)))


def _east_asian_list(parts: list[str], inverted: bool) -> list[str]:
    """The names in the parts between commas, if they are Chinese, Japanese or Korean."""
    if any(" " in part for part in parts) and all(map(east_asian_names, parts)):
        return [name for part in parts for name in east_asian_names(part)]
    if len(parts) == 2 and not inverted:
        return east_asian_names(" ".join(parts))
    return []


def _with_suffixes_joined(parts: list[str]) -> list[str]:
    """The parts between commas, with each "Jr." or "Inc." joined to the one before it."""
    joined = parts[:1]
    for part in parts[1:]:
        if SUFFIX.fullmatch(part) or (ORGANISATION.fullmatch(part.rstrip(".")) and " " in joined[-1]):
            joined[-1] += f" {part}"
        else:
            joined.append(part)
    return joined


def _as_one_name(text: str, parts: list[str], inverted: bool) -> str | None:
    """The one name that the text's parts make together, or None if they may be several."""
    if len(parts) == 2 and parts[0] == parts[1] and " " in parts[0]:
        return parts[0]  # CAB gives a name that it cannot part as both the family and the given name.
    if is_organisation(text) and not any(map(_is_person, parts)):
        return organisation(text)
    if inverted and len(parts) == 2 and not all(map(_has_initials_and_name, parts)):
        return person(*parts)
    if inverted and len(parts) == 3 and " " not in parts[0] and is_initials(parts[1]):
        return person(parts[0], " ".join(parts[1:]))
    return None


def _is_person(part: str) -> bool:
    words = part.split()
    return not is_organisation(part) and (any(map(is_initials, words)) or len(words) == 2)


def _has_initials_and_name(part: str) -> bool:
    are_initials = list(map(is_initials, part.split()))
    return not part.isupper() and any(are_initials) and not all(are_initials)


def _ends_in_initials(part: str) -> bool:
    words = [word for word in part.split() if not SUFFIX.fullmatch(word)]
    return len(words) > 1 and is_initials(words[-1]) and not is_initials(words[0])


def _paired(parts: list[str]) -> list[str]:
    """Names from parts between commas, each of which is a whole name, or a family or a given name."""
    are_single_words = all(" " not in part and not is_initials(part) for part in parts)
    if are_single_words:
        # Words in a script without capitals are whole names, and an odd number of words cannot be pairs.
        has_no_case = not any(part.isascii() or part.lower() != part for part in parts)
        if has_no_case or len(parts) % 2:
            return parts
    names, at = [], 0
    while at < len(parts):
        if at + 1 < len(parts) and _are_family_and_given(parts[at], parts[at + 1], only=len(parts) == 2):
            names.append(person(parts[at], parts[at + 1]))
            at += 2
        else:
            names.append(one_name(parts[at]))
            at += 1
    return names


def _are_family_and_given(first: str, second: str, only: bool) -> bool:
    """Whether two neighbouring parts are one person's names. `only` says that the list has no other part."""
    given = [word for word in second.split() if not SUFFIX.fullmatch(word) and word not in PARTICLES] or [second]
    if _ends_in_initials(first) and not first.isupper():
        return False
    if _SHOUTED_WITH_INITIALS.fullmatch(first) and _SHOUTED_WITH_INITIALS.fullmatch(second):
        return False
    is_shouted_name = second.isupper() and len(given) > 1 and _ends_in_initials(first)
    if all(map(is_initials, given)) and not is_shouted_name:
        return True
    if (is_organisation(first) and " " in first) or is_organisation(second):
        return False
    family = [word for word in first.split() if word.lower() not in PARTICLES and not SUFFIX.fullmatch(word)]
    if len(family) <= 1:
        return True
    if any(map(is_initials, family)):
        return False
    if only:
        return len(given) == 1 or is_initials(given[-1])
    return is_initials(given[-1]) and "." in given[-1]
