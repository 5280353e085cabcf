"""The two passes over a project: records that share a DOI, then all other candidates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from webapp.engine.groups import Groups
from webapp.engine.types import Job, Judgement
from webapp.kinds.papers.matching.blocking import NEIGHBOURS, Blocker, Cut, sort_key
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.context import survey
from webapp.kinds.papers.matching.decide import DIFFERENT, decide
from webapp.kinds.papers.matching.paper import Paper

Match = tuple[int, int, Judgement]

MOST_QUESTIONS = 6
"""Once a record is in this many pairs for review, it is asked about only with records that are in none."""
MOST_NEAR_MISSES = 20
_WHOLE_DOI_BLOCK = 40
_FEW_WORKS = 3
_STEP = 2000


def search(items: Sequence[Paper], job: Job) -> Iterator[Match]:
    job.progress("Matching DOIs", 0, 0)
    order = sorted(range(len(items)), key=lambda index: sort_key(items[index]))
    for i, j, judgement in _Search([items[index] for index in order], job).matches():
        yield order[i], order[j], judgement


class _Search:
    def __init__(self, papers: Sequence[Paper], job: Job) -> None:
        self.papers, self.job = papers, job
        self.context = survey(papers)
        self.cuts: list[Cut] = []
        self.compared = 0
        # Many pairs are judged alike, and one object serves them all.
        self.judgements: dict[Judgement, Judgement] = {DIFFERENT: DIFFERENT}

    def matches(self) -> Iterator[Match]:
        yield from self._by_doi()
        if self.papers and not self.job.settings["doi_only"]:
            yield from self._rationed(self._by_likeness())
        self.job.facts["pairs_compared"] = self.compared
        if self.cuts:
            self.job.notes.append(_cut_short(self.cuts))

    def _judge(self, i: int, j: int, crowded: bool = False) -> Judgement:
        self.compared += 1
        judgement = decide(Comparison(self.papers[i], self.papers[j], self.context), self.job.settings, crowded)
        return self.judgements.setdefault(judgement, judgement)

    def _by_doi(self) -> Iterator[Match]:
        counts = Counter(paper.doi for paper in self.papers)
        blocks = defaultdict(list)
        for index, paper in enumerate(self.papers):
            if paper.doi and counts[paper.doi] > 1:
                blocks[paper.doi].append(index)
        for done, block in enumerate(blocks.values()):
            if done % _STEP == 0:
                self.job.progress("Matching DOIs", done, len(blocks))
            if len(block) == 2:
                yield block[0], block[1], self._judge(block[0], block[1])
            else:
                yield from self._within_doi(block)

    def _within_doi(self, block: list[int]) -> Iterator[Match]:
        reach = len(block)
        if reach > _WHOLE_DOI_BLOCK:
            self.cuts.append(Cut(len(block), "a DOI", self.papers[block[0]]))
            reach = NEIGHBOURS
        found = []
        for at, i in enumerate(block, 1):
            if at % (_STEP // NEIGHBOURS) == 0:
                self.job.progress("Matching DOIs", at, len(block))
            found += [(i, j, self._judge(i, j)) for j in block[at : at + reach]]
        crowded = any(judgement.rule == "shared-doi" for _, _, judgement in found)
        works = Groups()
        for i, j, judgement in found:
            if crowded and judgement.rule == "same-doi-other-title":
                judgement = self._judge(i, j, crowded)
            if judgement.verdict == "merge":
                works.join(i, j)
            if judgement.verdict != "review":
                yield i, j, judgement
        # Every two works under a supplement's DOI would bury the queue, so many are asked about in a chain.
        firsts = sorted({works.of(index) for index in block})
        for i, j in combinations(firsts, 2) if len(firsts) <= _FEW_WORKS else pairwise(firsts):
            if (judgement := self._judge(i, j, crowded)).verdict == "review":
                yield i, j, judgement

    def _by_likeness(self) -> Iterator[Match]:
        papers = self.papers
        blocker = Blocker(papers, self.job.progress)
        codes = blocker.pairs()
        self.cuts += blocker.cuts
        del blocker
        for start in range(0, len(codes), _STEP):
            self.job.progress("Comparing records", start, len(codes))
            for code in codes[start : start + _STEP].tolist():
                i, j = divmod(code, len(papers))
                was_in_first_pass = "" != papers[i].doi == papers[j].doi
                if not was_in_first_pass and (judgement := self._judge(i, j)) is not DIFFERENT:
                    yield i, j, judgement

    def _rationed(self, matches: Iterator[Match]) -> Iterator[Match]:
        """Every merge, but for each record only its likeliest few questions and near misses."""
        reviews, misses = [], []
        for match in matches:
            if match[2].verdict == "merge":
                yield match
            elif match[2].verdict == "review":
                reviews.append(match)
            else:
                misses.append(match)
        reviews.sort(key=lambda match: -match[2].confidence)
        misses.sort(key=lambda match: (not match[2].relation, match[2].confidence))
        yield from self._first_few(reviews, MOST_QUESTIONS, "doubtful pairs were not put to review")
        yield from self._first_few(misses, MOST_NEAR_MISSES, "near misses were not logged")

    def _first_few(self, ranked: list[Match], most: int, loss: str) -> Iterator[Match]:
        uses: Counter[int] = Counter()
        dropped = 0
        for i, j, judgement in ranked:
            if uses[i] and uses[j] and max(uses[i], uses[j]) >= most:
                dropped += 1
            else:
                uses[i] += 1
                uses[j] += 1
                yield i, j, judgement
        if dropped:
            self.job.notes.append(f"{dropped:,} {loss}, because one of their records was already in {most} such pairs.")


def _cut_short(cuts: Sequence[Cut]) -> str:
    size, shared, example = max(cuts, key=lambda cut: cut.size)
    groups = "one large group of records" if len(cuts) == 1 else f"{len(cuts):,} large groups of records"
    return (
        f"The search was cut short in {groups}, such as the {size:,} that share {shared} with "
        f"“{example.data.get('title', '')[:80]}”. There, each record was compared only with its "
        "nearest neighbours, and with those that resemble it in some other way."
    )
