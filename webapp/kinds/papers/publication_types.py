"""What the databases' words for a type of publication mean. The matcher and the categories both go by this table."""

import re
from collections.abc import Iterable
from functools import lru_cache

ERRATUM, RETRACTION = "erratum", "retraction"
MEETING_ABSTRACT = "meeting-abstract"
FROM_A_MEETING = "from a meeting"
"""CENTRAL's word, which it gives to abstracts and, now and then, to a full paper."""
IN_A_JOURNAL = "in a journal"
RESEARCH = "research"
"""The word says that it reports a study of its own. "Journal article" does not, since nearly everything is one."""

RETRACTED_PUBLICATION = "Retracted Publication"
"""MEDLINE's publication type for a paper that was retracted, which other tools know too."""

_WORDS = {
    IN_A_JOURNAL: "journal article",
    ERRATUM: "published erratum|erratum|erratum/correction|correction|corrigendum",
    RETRACTION: "retraction of publication|retraction notice|retraction",
    "notice": "expression of concern",
    MEETING_ABSTRACT: "conference abstract|meeting abstract|congress abstract|meeting abstracts",
    FROM_A_MEETING: "conference proceeding",
    "conference-paper": "conference paper|proceedings paper|meeting paper|conference papers & proceedings|"
    "conference proceedings article|ieee conferences|speeches/meeting papers",
    "front-matter": "conference review|front matter|table of contents|masthead",
    "registration": "trial registry record|trial registration",
    "protocol": "clinical trial protocol|study protocol|protocol",
    "preprint": "preprint",
    "review": "review|review article|systematic review|scoping review|literature review|meta-analysis|meta analysis|"
    "network meta-analysis",
    "comment": "comment|commentary|comment/reply|editorial|editorial material|letter|letter to the editor|note|"
    "book review|review-book",
    "book": "book|books|authored book|edited book",
    "chapter": "chapter|book chapter",
    "thesis": "thesis|phd thesis|master's thesis|dissertation|doctoral dissertation|dissertation abstract|"
    "dissertations & theses",
    RESEARCH: "article|research article|original article|empirical study|randomized controlled trial|clinical trial|"
    "controlled clinical trial|observational study|multicenter study|case reports",
}
_MEANING = {word: meaning for meaning, words in _WORDS.items() for word in words.split("|")}
_BETWEEN_WORDS = re.compile(r"\s*[,;]\s*")


def meanings(publication_types: Iterable[str]) -> dict[str, str]:
    """Each meaning that a record's words have, with the word as the record has it."""
    return {meaning: word for written in publication_types for meaning, word in _meanings(written)}


@lru_cache(maxsize=4096)
def _meanings(written: str) -> tuple[tuple[str, str], ...]:
    """The meanings in one value, each with its word. Ovid and Web of Science put several words in one value."""
    words = _BETWEEN_WORDS.split(written.strip(" ."))
    return tuple((_MEANING[word.lower()], word) for word in words if word.lower() in _MEANING)
