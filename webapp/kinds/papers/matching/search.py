"""The two passes over a project: records that share a DOI, then all other candidates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from webapp.common import parallel
from webapp.common.parts import in_parts
from webapp.common.phrases import shortened
from webapp.engine.groups import Groups
from webapp.engine.types import Job, Judgement
from webapp.kinds.papers.matching.blocking import NEIGHBOURS, Blocker, Cut, sort_key
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.context import sharing, survey
from webapp.kinds.papers.matching.decide import ASKED_AS_GROUP, Match, judge_pairs
from webapp.kinds.papers.matching.paper import Paper
from webapp.kinds.papers.matching.score import Score

MOST_QUESTIONS = 6
"""Once a record is in this many pairs for review, it is asked about only with records that are in none."""
MOST_NEAR_MISSES = 20
_WHOLE_DOI_BLOCK = 40
_LIKELY = 0.5
_STEP = 2000
_PAIRS_A_PART = 400
_SHOWN_TITLE = 80


def search(items: Sequence[Paper], job: Job, score: Score) -> Iterator[Match]:
    job.progress("Matching DOIs", 0, 0)
    order = sorted(range(len(items)), key=lambda index: sort_key(items[index]))
    for i, j, judgement in _Search([items[index] for index in order], job).matches(score):
        yield order[i], order[j], judgement


def comparisons(items: Sequence[Paper], job: Job) -> Iterator[Comparison]:
    """The comparisons that `search` makes, for fitting a score to them."""
    papers = sorted(items, key=sort_key)
    found = _Search(papers, job)
    return (Comparison(papers[i], papers[j], found.context) for i, j in found.pairs())


class _Search:
    def __init__(self, papers: Sequence[Paper], job: Job) -> None:
        self.papers, self.job = papers, job
        self.context = survey(papers)
        self.cuts: list[Cut] = []
        self.compared = 0
        # Many pairs are judged alike, and one object serves them all.
        self.judgements: dict[Judgement, Judgement] = {}

    def matches(self, score: Score) -> Iterator[Match]:
        yield from self._rationed(self._judged(score))
        if self.context.shared_identifiers:
            self.job.notes.append(_not_identifiers(self.context.shared_identifiers))
        self.job.facts["pairs_compared"] = self.compared
        if self.cuts:
            self.job.notes.append(_cut_short(self.cuts))

    def pairs(self) -> Iterator[tuple[int, int]]:
        by_likeness = self._by_likeness() if self.papers and not self.job.settings["doi_only"] else ()
        return chain(self._by_doi(), by_likeness)

    def _judged(self, score: Score) -> Iterator[Match]:
        papers = self.papers

        def parts() -> Iterator[list[tuple[int, int, Paper, Paper]]]:
            for part in in_parts(self.pairs(), _PAIRS_A_PART):
                self.compared += len(part)
                yield [(i, j, papers[i], papers[j]) for i, j in part]

        for matches in parallel.spread(partial(judge_pairs, self.context, dict(self.job.settings), score), parts()):
            for i, j, judgement in matches:
                yield i, j, self.judgements.setdefault(judgement, judgement)

    def _by_doi(self) -> Iterator[tuple[int, int]]:
        blocks = sharing([paper.doi for paper in self.papers], 2)
        for done, block in enumerate(blocks.values()):
            if done % _STEP == 0:
                self.job.progress("Matching DOIs", done, len(blocks))
            is_large = len(block) > _WHOLE_DOI_BLOCK
            if is_large:
                self.cuts.append(Cut(len(block), "a DOI", self.papers[block[0]]))
            for at, i in enumerate(block, 1):
                if at % (_STEP // NEIGHBOURS) == 0:
                    self.job.progress("Matching DOIs", at, len(block))
                for j in block[at : at + NEIGHBOURS] if is_large else block[at:]:
                    yield i, j

    def _by_likeness(self) -> Iterator[tuple[int, int]]:
        papers = self.papers
        blocker = Blocker(papers, self.job.progress)
        codes = blocker.pairs()
        self.cuts += blocker.cuts
        del blocker
        for start in range(0, len(codes), _STEP):
            self.job.progress("Comparing records", start, len(codes))
            for code in codes[start : start + _STEP].tolist():
                i, j = divmod(code, len(papers))
                was_in_first_pass = papers[i].doi and papers[i].doi == papers[j].doi
                if not was_in_first_pass:
                    yield i, j

    def _rationed(self, matches: Iterator[Match]) -> Iterator[Match]:
        """Every merge, but for each record only its likeliest few questions and near misses."""
        reviews, misses, works = [], [], Groups()
        for match in matches:
            i, j, judgement = match
            if judgement.verdict == "merge":
                works.join(i, j)
                yield match
            elif judgement.verdict == "review":
                reviews.append(match)
            else:
                misses.append(match)
        reviews.sort(key=lambda match: -match[2].confidence)
        misses.sort(key=lambda match: (not match[2].relation, match[2].confidence))
        reviews = list(_once_a_group(reviews, works))
        yield from self._first_few(reviews, MOST_QUESTIONS, "Doubtful pairs that were not put to review")
        yield from self._first_few(misses, MOST_NEAR_MISSES, "Near misses that were not logged")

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
            self.job.notes.append(
                f"{loss}, because one of their records was already in {most} such pairs: {dropped:,}."
            )


def _once_a_group(reviews: list[Match], works: Groups) -> Iterator[Match]:
    """Yield the questions, but turn those that others settle into separations. `reviews` has the likeliest first.

    If A is likely B, and B is likely C, the answers on those settle A and C too.
    """
    asked, linked = set(), Groups()
    for i, j, judgement in reviews:
        a, b = sorted((works.of(i), works.of(j)))
        if a != b and (a, b) not in asked and linked.together(a, b):
            yield i, j, ASKED_AS_GROUP._replace(evidence=judgement.evidence)
            continue
        asked.add((a, b))
        if judgement.confidence >= _LIKELY:
            linked.join(a, b)
        yield i, j, judgement


def _not_identifiers(shared: dict[str, int]) -> str:
    value = max(sorted(shared), key=shared.__getitem__)
    others = ""
    if len(shared) == 2:
        others = " So does one more DOI or PubMed ID."
    elif len(shared) > 2:
        others = f" So do {len(shared) - 1:,} more DOIs or PubMed IDs."
    return (
        f"The {'DOI' if '/' in value else 'PubMed ID'} {value} stands on {shared[value]:,} records of several "
        f"different papers, as that of a supplement or a book does.{others} "
        "Such records were matched by their other details."
    )


def _cut_short(cuts: Sequence[Cut]) -> str:
    size, shared, example = max(cuts, key=lambda cut: cut.size)
    shown = shortened(example.data.get("title", ""), _SHOWN_TITLE)
    groups = "one large group of records" if len(cuts) == 1 else f"{len(cuts):,} large groups of records"
    return (
        f"Not every pair was compared in {groups}, such as the {size:,} that share {shared} with "
        f"“{shown}”. There, each record was compared only with its "
        "nearest neighbours, and with those that resemble it in some other way."
    )
