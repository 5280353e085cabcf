"""Finds the words that one title has before or after the other, and what in the two records explains them.

Some are debris: authors, a venue or a year that a search engine or a PDF reader ran into the title.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, permutations, takewhile
from typing import NamedTuple

from rapidfuzz import fuzz

from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.text import STOP_WORDS, vocabulary
from webapp.kinds.papers.matching.titles import LONGEST, folded, is_cut_off, names_companion
from webapp.kinds.papers.matching.venues import VenueMatch, compare_venues, read_venue

_OPENING = 24
"""How many letters of a title's start are sought in the other title."""
_FOUND = 85
"""How alike, in per cent, the stretch where they are found must be."""
_SHORTEST_RUN_IN = 4
"""Fewer letters that are joined to a title's first word are a misspelling, and no word of their own."""
_FIELD_WIDTH = 150
"""A title of this many characters may have been cut to fit a database's field."""
_LINE_WIDTH = 85
"""The same for a record with no pages or identifier, since search engines cut titles at about a hundred."""
_ARTICLES = vocabulary("the a an")
_IN_BYLINES = vocabulary("and et al")
_BEFORE_SUBTITLE = re.compile(r"[:;.?!(\[–—：？（/]| -|- |--")
_COMMA = re.compile(",")

_SHORTEST_TELLING = 4
"""The fewest letters in a word that is sought within other words."""
_STARTS_A_VENUE = vocabulary("proc procs proceedings proceeding conf intl int eds tech acm ieee lncs")
_OF_CITATIONS = _STARTS_A_VENUE | vocabulary(
    "conference symposium workshop international journal technical report university editors pages vol appear"
)
_MONTHS = vocabulary("january february march april may june july august september october november december")


class Addition(NamedTuple):
    """Words that the title of `longer` has at one end, beyond the title of `shorter`."""

    words: Sequence[str]
    is_before: bool
    shorter: Paper
    longer: Paper

    @property
    def names_companion(self) -> bool:
        """Whether the words announce a correction, a reply or some other item about a paper."""
        return names_companion(" ".join(self.words))

    @property
    def is_explained(self) -> bool:
        """Whether the two titles, their authors and their venues account for the words."""
        if self.is_before:
            return self._is_article or self._is_run_in or self.shorter.data["title"].startswith(("…", "..."))
        if self.names_companion:
            return False
        is_rest_of_title = self.is_lost_subtitle or self.is_cut_short
        return is_rest_of_title or self._is_run_in or self._is_rest_of_citation or self._is_footnote_mark

    @property
    def is_lost_subtitle(self) -> bool:
        """Whether the longer title has a colon or the like just where the shorter ends."""
        return not self.is_before and self._follows(_BEFORE_SUBTITLE)

    def _follows(self, mark: re.Pattern[str]) -> bool:
        *clauses, _ = mark.split(self.longer.data["title"][:LONGEST].strip(" ."))
        last_word = self.shorter.title.rpartition(" ")[2]
        return any(folded(clause).endswith(last_word) for clause in clauses)

    @property
    def is_cut_short(self) -> bool:
        given, last_word = self.shorter.data["title"], self.shorter.title.rpartition(" ")[2]
        stops_mid_phrase = given.endswith(",") or (last_word in STOP_WORDS and len(last_word) > 1)
        fills_its_field = len(given) >= (_LINE_WIDTH if self.shorter.is_bare else _FIELD_WIDTH)
        is_cut = is_cut_off(given) or stops_mid_phrase or fills_its_field
        return is_cut and not self.is_before

    @property
    def _is_article(self) -> bool:
        """Whether the word is a "The" or an "A", which catalogues drop."""
        return len(self.words) == 1 and self.words[0] in _ARTICLES

    @property
    def _is_rest_of_citation(self) -> bool:
        """Whether the words are a venue that a search engine did not recognise, and left after a comma."""
        return self.longer.is_bare and not self.longer.venue.name and self._follows(_COMMA)

    @property
    def _is_footnote_mark(self) -> bool:
        return list(self.words) == ["1"]

    @property
    def _is_run_in(self) -> bool:
        """Whether the words are the paper's authors or its venue's whole name, perhaps with initials and a year."""
        names = self.shorter.byline.names + self.longer.byline.names
        telling = [word for word in self.words if len(word) > 1 and not word.isdigit() and word not in _IN_BYLINES]
        rest = [word for word in telling if f" {word} " not in names]
        if not rest:
            return bool(telling)
        named = read_venue(" ".join(rest))
        return any(compare_venues(named, paper.venue) == VenueMatch.SAME for paper in (self.shorter, self.longer))


def additions(a: Paper, b: Paper) -> list[Addition]:
    found = []
    for shorter, longer in permutations((a, b)):
        before = _words_before(shorter.title, longer.title) or _words_before(shorter.other_title, longer.title)
        if before:
            found.append(Addition(before, True, shorter, longer))
        # The words after a title are the words before it, when both titles are read backwards.
        mirrored = _words_before(shorter.title[::-1], longer.title[::-1])
        if mirrored:
            found.append(Addition([word[::-1] for word in reversed(mirrored)], False, shorter, longer))
    return [addition for addition in found if not _has_only_moved(addition)]


def _has_only_moved(addition: Addition) -> bool:
    """Whether the shorter title has the words too, in another place, as when title and subtitle are swapped."""
    surplus = Counter(addition.longer.title.split()) - Counter(addition.shorter.title.split())
    telling = set(addition.words) - STOP_WORDS
    return bool(telling) and telling.isdisjoint(surplus)


def _words_before(title: str, other: str) -> list[str]:
    """The words that `other` has before the place where `title` starts in it. Spaces are often lost, so none count."""
    tight, other_tight = title.replace(" ", ""), other.replace(" ", "")
    if not tight or not other_tight:
        return []
    start = other_tight.rfind(tight)
    if start < 0:
        found = fuzz.partial_ratio_alignment(tight[:_OPENING], other_tight, score_cutoff=_FOUND)
        start = found.dest_start if found and not found.src_start else 0
    words = other.split()
    before = [word for word, end in zip(words, accumulate(map(len, words)), strict=True) if end <= start]
    run_in = other_tight[sum(map(len, before)) : start]
    return [*before, run_in] if len(run_in) >= _SHORTEST_RUN_IN else before


def without_debris(a: Paper, b: Paper) -> tuple[str, str]:
    """Both titles, without the words at their ends that the other title lacks and another field explains."""
    names = a.byline.names + b.byline.names
    venues = a.venue.mentions | b.venue.mentions
    surnames = [name for name in (*a.byline.surnames, *b.byline.surnames) if len(name) >= _SHORTEST_TELLING]

    def of_citation(word: str) -> bool:
        if f" {word} " in names or word in _OF_CITATIONS:
            return True
        return len(word) >= _SHORTEST_TELLING and any(fuzz.partial_ratio(name, word) >= _FOUND for name in surnames)

    def is_filler(word: str) -> bool:
        return len(word) < 3 or word[0].isdigit() or word in STOP_WORDS or word in _MONTHS or word in venues

    def debris(end: list[str], is_alone: bool) -> int:
        """How many words of an end are debris, counted from the outside in."""
        # A number alone may be an edition, and a venue's word a topic.
        found = list(takewhile(lambda word: is_filler(word) or of_citation(word), end))
        return len(found) if any(of_citation(word) or (is_alone and word in venues) for word in found) else 0

    ends = _own_ends(a.title, b.title), _own_ends(b.title, a.title)
    titles = []
    for paper, (head, tail), (other_head, other_tail) in zip((a, b), ends, ends[::-1], strict=True):
        words = paper.title.split()
        # All that follows a word such as "proc" is the venue.
        cut = next((at + 1 for at, word in enumerate(tail) if word in _STARTS_A_VENUE), len(tail))
        kept = cut - debris(tail[:cut][::-1], not other_tail)
        titles.append(" ".join(words[debris(head, not other_head) : len(words) - len(tail) + kept]))
    return titles[0], titles[1]


def _own_ends(title: str, other: str) -> tuple[list[str], list[str]]:
    """The words before and after the stretch that the other title has too, even with its spaces lost."""
    words, tight = title.split(), other.replace(" ", "")
    shared = [
        at
        for at, word in enumerate(words)
        if len(word) >= _SHORTEST_TELLING and word not in _STARTS_A_VENUE and word in tight
    ]
    if not shared:
        return [], []
    start, end = shared[0], shared[-1] + 1
    while start and words[start - 1] + words[start] in tight:
        start -= 1
    while end < len(words) and words[end - 1] + words[end] in tight:
        end += 1
    return words[:start], words[end:]
