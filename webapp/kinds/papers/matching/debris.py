"""Takes out of a title what a search engine or a PDF reader ran into it: authors, the venue and the year."""

from itertools import takewhile

from rapidfuzz import fuzz

from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.text import STOP_WORDS, vocabulary

_STARTS_A_VENUE = vocabulary("proc procs proceedings proceeding conf intl int eds tech acm ieee lncs")
_OF_CITATIONS = _STARTS_A_VENUE | vocabulary(
    "conference symposium workshop international journal technical report university editors pages vol appear"
)
_MONTHS = vocabulary("january february march april may june july august september october november december")


def without_debris(a: Paper, b: Paper) -> tuple[str, str]:
    """Both titles, less the words at their ends that the other title lacks and another field explains."""
    names = a.byline.names + b.byline.names
    venues = a.venue.mentions | b.venue.mentions
    surnames = [name for name in (*a.byline.surnames, *b.byline.surnames) if len(name) > 3]

    def of_citation(word: str) -> bool:
        is_name = f" {word} " in names or (
            len(word) > 3 and any(fuzz.partial_ratio(one, word) >= 85 for one in surnames)
        )
        return is_name or word in _OF_CITATIONS

    def is_filler(word: str) -> bool:
        return len(word) < 3 or word[0].isdigit() or word in STOP_WORDS or word in _MONTHS or word in venues

    def debris(end: list[str], is_alone: bool) -> int:
        """How many words, from the outside in. A number alone may be an edition, and a venue's word a topic."""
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
    shared = [at for at, word in enumerate(words) if len(word) > 3 and word not in _STARTS_A_VENUE and word in tight]
    if not shared:
        return [], []
    start, end = shared[0], shared[-1] + 1
    while start and words[start - 1] + words[start] in tight:
        start -= 1
    while end < len(words) and words[end - 1] + words[end] in tight:
        end += 1
    return words[:start], words[end:]
