"""The pairs that `--ask wide` adds: those that share an author's surname, or many words of their titles."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from webapp.engine.types import Job
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.people import author_names, read_name
from webapp.kinds.papers.matching.text import words

_STEP = 200


def wide_pairs(papers: Sequence[Paper], job: Job) -> Iterator[tuple[int, int]]:
    """Each pair once, lower index first, that shares a surname or whose titles have a Jaccard index above 0.4."""
    titles = [frozenset(words(paper.data.get("title", ""))) for paper in papers]
    frequency = Counter(word for title in titles for word in title)
    by_surname: dict[str, list[int]] = defaultdict(list)
    by_word: dict[str, list[int]] = defaultdict(list)
    for j, (paper, title) in enumerate(zip(papers, titles, strict=True)):
        if j % _STEP == 0:
            job.progress("Finding pairs to ask about", j, len(papers))
        partners: set[int] = set()
        for surname in {read_name(name)[0] for name in author_names(paper.data)} - {""}:
            partners.update(by_surname[surname])
            by_surname[surname].append(j)
        # Such titles share over two fifths of the words of each, so they meet among the rarest three fifths.
        candidates: set[int] = set()
        for word in sorted(title, key=lambda word: (frequency[word], word))[: len(title) - 2 * len(title) // 5]:
            candidates.update(by_word[word])
            by_word[word].append(j)
        partners.update(
            i for i in candidates - partners if 7 * len(title & titles[i]) > 2 * (len(title) + len(titles[i]))
        )
        for i in sorted(partners):
            yield i, j
