"""Gives each language one name, whether a database wrote "eng", "en", "English" or "Inglês"."""

import re
from functools import lru_cache

from webapp.audit.facets import LANGUAGE_SEPARATOR

_BETWEEN_LANGUAGES = re.compile(r"\s*[,;/]\s*")
_NOT_STATED = ("und", "mul", "mis", "zxx")
"""ISO's codes for an undetermined language, several, one without a code, and none."""
_LONGEST = 200


@lru_cache(maxsize=1024)
def tags(written: str) -> tuple[str, ...]:
    """The BCP 47 tag of each language in the text, or none if any part of it names no language."""
    parts = filter(None, _BETWEEN_LANGUAGES.split(written[:_LONGEST].strip(" .")))
    found = [_tag(part) for part in parts]
    return tuple(sorted(set(found))) if all(found) else ()


def _tag(word: str) -> str:
    # Imported here, since its names take a while to load and many files give no language.
    import langcodes

    try:
        language = langcodes.get(word) if langcodes.tag_is_valid(word) else langcodes.find(word)
    except LookupError:
        return ""
    code = language.language or ""
    return "" if code in _NOT_STATED else code


@lru_cache(maxsize=1024)
def name(written: str) -> str:
    """The English name of each language in the text. It is empty if the text names none."""
    if not written:
        return ""
    import langcodes

    return LANGUAGE_SEPARATOR.join(sorted(langcodes.get(tag).display_name() for tag in tags(written)))
