"""The two passes over a project: records that share a DOI, then all other candidates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from webapp.engine.groups import Groups
from webapp.engine.types import Job, Judgement
from webapp.kinds.papers.matching.blocking import NEIGHBOURS, WHOLE_BLOCK, Blocker, cut_short, neighbourly
from webapp.kinds.papers.matching.comparison import Comparison
from webapp.kinds.papers.matching.context import Context, survey
from webapp.kinds.papers.matching.judge import DIFFERENT, judge
from webapp.kinds.papers.matching.paper import Paper

Match = tuple[int, int, Judgement]

MOST_QUESTIONS = 6
"""How many pairs for review, and how many near misses, one record may be in."""
_FEW_WORKS = 3
_STEP = 2000


def search(items: Sequence[Paper], job: Job) -> Iterator[Match]:
    order = sorted(range(len(items)), key=lambda index: neighbourly(items[index]))
    papers = [items[index] for index in order]
    context = survey(papers)
    matches = list(_by_doi(papers, context, job))
    if papers and not job.settings["doi_only"]:
        matches += _rationed(_by_likeness(papers, context, job), job)
    # Many pairs are judged alike, and one object serves them all.
    shared: dict[Judgement, Judgement] = {}
    for i, j, judgement in matches:
        yield order[i], order[j], shared.setdefault(judgement, judgement)


def _by_doi(papers: Sequence[Paper], context: Context, job: Job) -> Iterator[Match]:
    counts = Counter(paper.doi for paper in papers)
    blocks = defaultdict(list)
    for index, paper in enumerate(papers):
        if paper.doi and counts[paper.doi] > 1:
            blocks[paper.doi].append(index)
    if large := [block for block in blocks.values() if len(block) > WHOLE_BLOCK]:
        largest = max(large, key=len)
        job.notes.append(cut_short(len(large), len(largest), "a DOI", papers[largest[0]]))
    for done, block in enumerate(blocks.values()):
        if done % _STEP == 0:
            job.progress("Matching DOIs", done, len(blocks))
        yield from _within_doi(block, papers, context, job)


def _within_doi(block: list[int], papers: Sequence[Paper], context: Context, job: Job) -> Iterator[Match]:
    def judged(i: int, j: int, crowded: bool) -> Judgement:
        return judge(Comparison(papers[i], papers[j], context), job.settings, crowded)

    if len(block) == 2:
        yield block[0], block[1], judged(block[0], block[1], False)
        return
    reach = len(block) if len(block) <= WHOLE_BLOCK else NEIGHBOURS
    found = []
    for at, i in enumerate(block):
        if at % _STEP == _STEP - 1:
            job.progress("Matching DOIs", at, len(block))
        found += [(i, j, judged(i, j, False)) for j in block[at + 1 : at + 1 + reach]]
    crowded = any(judgement.rule == "shared-doi" for _, _, judgement in found)
    works = Groups()
    for i, j, judgement in found:
        if crowded and judgement.rule == "same-doi-other-title":
            judgement = judged(i, j, True)
        if judgement.verdict == "merge":
            works.join(i, j)
        if judgement.verdict != "review":
            yield i, j, judgement
    # Asking about every two works under a supplement's DOI would bury the queue, so many are asked about in a chain.
    firsts = sorted({works.of(index) for index in block})
    for i, j in combinations(firsts, 2) if len(firsts) <= _FEW_WORKS else pairwise(firsts):
        if (judgement := judged(i, j, crowded)).verdict == "review":
            yield i, j, judgement


def _by_likeness(papers: Sequence[Paper], context: Context, job: Job) -> Iterator[Match]:
    codes = Blocker(papers, job).pairs()
    for start in range(0, len(codes), _STEP):
        job.progress("Comparing records", start, len(codes))
        for code in codes[start : start + _STEP].tolist():
            i, j = divmod(code, len(papers))
            a, b = papers[i], papers[j]
            if a.doi and a.doi == b.doi:
                continue
            if (judgement := judge(Comparison(a, b, context), job.settings)) is not DIFFERENT:
                yield i, j, judgement


def _rationed(matches: Iterator[Match], job: Job) -> Iterator[Match]:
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
    for ranked, what in ((reviews, "doubtful pairs were not put to review"), (misses, "near misses were not logged")):
        uses: Counter[int] = Counter()
        dropped = 0
        for i, j, judgement in ranked:
            if min(uses[i], uses[j]) >= MOST_QUESTIONS or (
                max(uses[i], uses[j]) >= MOST_QUESTIONS and min(uses[i], uses[j])
            ):
                dropped += 1
            else:
                uses.update((i, j))
                yield i, j, judgement
        if dropped:
            job.notes.append(f"{dropped:,} {what}, because their records were already in {MOST_QUESTIONS} such pairs.")
