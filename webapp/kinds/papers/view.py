"""How a paper is shown to a person who checks a merge.

The clashes share no code with the matcher, so that they are a second opinion.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from webapp.engine.types import Data
from webapp.kinds.base import Field, Summary, View
from webapp.kinds.clashes import in_words, unexplained, words
from webapp.kinds.papers.fields import FIELDS
from webapp.kinds.papers.matching.paper import prepare
from webapp.kinds.papers.reading import registers
from webapp.kinds.papers.reading.identifiers import doi_link
from webapp.kinds.papers.references import filling

_ASIDE = re.compile(r"(?<=.{12})\.?\s*\[[^\]]*\]")
"""What a database adds to a title, such as "[Review] [45 refs]"."""
_OTHER_REPORT = frozenset(
    words("erratum errata correction corrigendum addendum retraction reply response comment commentary")
    + words("letter editorial protocol supplement part ii iii iv")
)
_FILLERS = frozenset(words("the of and for in on a an et al de la der und"))
_CLAUSE = re.compile(r"[:.?(—–]| - ")
_NUMBER = re.compile(r"\d{1,12}")

# A clash runs from 0, for none, to 1.
_OTHER_REPORT_CLASH = 0.7
_OTHER_FIRST_AUTHOR_CLASH = 0.2
_USUAL_SLIP_CLASH = 0.3
_CHANGED_IN_ONE_ABSTRACT = 0.2
"""Headings and copyright notices change this share of the words of one and the same abstract."""
_FEWEST_ABSTRACT_WORDS = 21


def _report_words(title: str) -> frozenset[str]:
    """The words that name the sort of report. They do so only near the start of a clause, or at the very end."""
    leading = (word for clause in _CLAUSE.split(title) for word in words(clause)[:3])
    return _OTHER_REPORT & {*leading, *words(title)[-2:]}


def _titles(a: str, b: str) -> float:
    a, b = _ASIDE.sub("", a), _ASIDE.sub("", b)
    clash = in_words(a, b)
    one_sided = _report_words(a).difference(words(b)) or _report_words(b).difference(words(a))
    return max(clash, _OTHER_REPORT_CLASH) if one_sided else clash


def _telling_words(text: str, shortest: int) -> tuple[str, ...]:
    """The words that are no fillers, and are long enough or East Asian."""
    return tuple(word for word in words(text) if (len(word) >= shortest or word > "\u3000") and word not in _FILLERS)


def _missing_names(names: Sequence[str], byline: str) -> float:
    """The share of these people's family names that the byline lacks."""
    families = _telling_words(" ".join(name.partition(",")[0] for name in names), 2)
    return len(unexplained(families, words(byline))) / len(families) if families else 0.0


def _authors(a: str, b: str) -> float:
    """The clash of two lists, in the kinder direction. Lists are often cut, and one may have its names turned round."""
    left, right = a.split(";"), b.split(";")
    shorter = min(len(left), len(right))
    missing = min(_missing_names(left[:shorter], b), _missing_names(right[:shorter], a))
    other_first = min(_missing_names(left[:1], right[0]), _missing_names(right[:1], left[0]))
    return max(missing, _OTHER_FIRST_AUTHOR_CLASH * other_first)


def _abbreviates(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _venues(a: str, b: str) -> float:
    fewer, more = sorted((_telling_words(a, 1), _telling_words(b, 1)), key=len)
    initials = "".join(word[0] for word in more)

    def found(word: str) -> bool:
        return word in initials or any(_abbreviates(*sorted((word, other), key=len)) for other in more)

    return sum(not found(word) for word in fewer) / len(fewer) if fewer else 0.0


def _numbers(text: str) -> list[int]:
    return list(map(int, _NUMBER.findall(text)))


def _years(a: str, b: str) -> float:
    gap = max((abs(x - y) for x, y in zip(_numbers(a), _numbers(b), strict=False)), default=0)
    if gap == 0:
        return 0.0
    return _USUAL_SLIP_CLASH if gap == 1 else 1.0


def _any_number(a: str, b: str) -> float:
    left, right = set(_numbers(a)), set(_numbers(b))
    return 1.0 if left and right and left.isdisjoint(right) else 0.0


def _first_pages(a: str, b: str) -> float:
    left, right = _numbers(a), _numbers(b)
    if not (left and right) or left[0] == right[0]:
        return 0.0
    # Databases number an article that has no pages from 1, and some give only the last page.
    return _USUAL_SLIP_CLASH if 1 in (left[0], right[0]) or left[-1] == right[-1] else 1.0


def _identifiers(a: str, b: str) -> float:
    return 0.0 if words(a) == words(b) else 1.0


def _abstracts(a: str, b: str) -> float:
    fewer, more = sorted((set(words(a)), set(words(b))), key=len)
    if len(fewer) < _FEWEST_ABSTRACT_WORDS:
        return 0.0
    changed = len(fewer - more) / len(fewer)
    excess = max(changed - _CHANGED_IN_ONE_ABSTRACT, 0.0)
    return min(2 * excess, 1.0)


class _ClashMeasure(NamedTuple):
    weight: float
    between: Callable[[str, str], float]


_CLASHES = {
    "title": _ClashMeasure(5, _titles),
    "authors": _ClashMeasure(3, _authors),
    "year": _ClashMeasure(1.5, _years),
    "journal": _ClashMeasure(1, _venues),
    "volume": _ClashMeasure(1.5, _any_number),
    "issue": _ClashMeasure(0.5, _any_number),
    "pages": _ClashMeasure(1.5, _first_pages),
    "doi": _ClashMeasure(3, _identifiers),
    "pmid": _ClashMeasure(2, _identifiers),
    "abstract": _ClashMeasure(2, _abstracts),
}
_WEIGHTS = {field: measure.weight for field, measure in _CLASHES.items()}


class PaperView(View):
    fields = tuple(Field(field.name, field.label, field.pickable) for field in FIELDS if field.shown)
    line = ("title", "authors", "year", "journal", "volume", "issue", "pages", "doi")
    weights = _WEIGHTS

    def summary(self, data: Data) -> Summary:
        issue = f"({data['issue']})" if "issue" in data else ""
        place = (data.get("journal"), data.get("volume", "") + issue, data.get("pages") or data.get("article_number"))
        trials = dict.fromkeys([*data.get("registration_numbers", ()), *registers.cited(data.get("abstract", ""))])
        return Summary(
            title=data["title"] or "Untitled",
            byline=data.get("authors", ""),
            detail=", ".join(filter(None, place)),
            year=int(data["year"]) if data["year"] else None,
            identifiers=" ".join([*filter(None, map(data.get, ("doi", "pmid", "pmcid", "isbn"))), *trials]),
            warning=filling.warning(data),
        )

    def remark(self, data: Data) -> str:
        return "Meeting abstract" if prepare(data).is_abstract else ""

    def clash(self, field: str, a: str, b: str) -> float:
        return _CLASHES[field].between(a, b) if field in _CLASHES else in_words(a, b)

    def link(self, field: str, text: str) -> str:
        if field == "doi" and text.startswith("10."):
            return doi_link(text)
        if field == "pmid" and text.isdecimal():
            return f"https://pubmed.ncbi.nlm.nih.gov/{text}/"
        return ""
