"""Finds the pairs of findings that any signal, or their wording, ties together."""

from collections.abc import Hashable, Iterator, Sequence

from webapp.engine.types import Job, Judgement
from webapp.kinds.defects.index import Candidates, pairs
from webapp.kinds.defects.lines import Lines
from webapp.kinds.findings.comparison import decide
from webapp.kinds.findings.finding import Finding
from webapp.kinds.findings.pair import NEAR, Pair

WORK = 60_000
FEWEST, MOST = 4, 200
"""Each search compares a finding with WORK / n others, within these bounds. A usual review is compared in full."""


def match(findings: Sequence[Finding], job: Job) -> Iterator[tuple[int, int, Judgement]]:
    order = sorted(range(len(findings)), key=lambda position: _place(findings[position]))
    placed = [findings[position] for position in order]
    budget = min(max(WORK // (len(placed) or 1), FEWEST), MOST)
    by_subject = Candidates([_subject_keys(finding) for finding in placed], budget)
    by_wording = Candidates([_wording_keys(finding) for finding in placed], budget)
    by_chunk = Candidates([_chunk_keys(finding) for finding in placed], budget)
    nearby, crowded = _nearby(placed, budget)
    proposed = sorted(nearby.union(pairs(by_subject, by_wording, by_chunk)))
    for done, (i, j) in enumerate(proposed):
        if done % 2000 == 0:
            job.progress("Comparing findings", done, len(proposed))
        pair = Pair(placed[i], placed[j])
        if not pair.has_common_ground:
            continue
        judgement = decide(pair)
        if judgement.verdict != "separate" or judgement.relation or pair.similarity >= 0.8:
            yield order[i], order[j], judgement
    if crowded or by_subject.cut_short or by_chunk.cut_short:
        job.notes.append(
            f"Some findings share their lines, their subject or their chunk with more than {budget} others. "
            "They were compared with the nearest only, so some cross references are left out."
        )


def _place(finding: Finding) -> tuple[str, Lines]:
    return finding.location.file.rpartition("/")[2], finding.location.lines or Lines(-1, -1)


def _subject_keys(finding: Finding) -> list[Hashable]:
    names = [name.key for name in finding.subjects]
    labels = sorted(problem.label for problem in finding.types)
    passage = [("passage", finding.passage)] if finding.passage else []
    return [*names, *passage, *((label, name) for label in labels for name in names)]


def _wording_keys(finding: Finding) -> list[Hashable]:
    labels = sorted(problem.label for problem in finding.types)
    titled = [(label, finding.title_gist) for label in labels]
    return [*titled, *sorted(finding.gist | finding.quote_gist | finding.quote.names.keys()), *labels]


def _chunk_keys(finding: Finding) -> list[Hashable]:
    """Adjacent chunks share the border between them."""
    chunk = finding.chunk
    return [(finding.spotter, chunk.section, chunk.number + side) for side in (0, 1)] if chunk else []


def _nearby(placed: Sequence[Finding], budget: int) -> tuple[set[tuple[int, int]], bool]:
    """Sweep each file from the top. Also says whether some finding had more neighbours than the budget."""
    found, crowded = set(), False
    places = [_place(finding) for finding in placed]
    for i, (file, lines) in enumerate(places):
        for j in range(i + 1, len(places) if lines.first >= 0 else 0):
            if places[j][0] != file or places[j][1].first > lines.last + NEAR:
                break
            if j - i > budget:
                crowded = True
                break
            found.add((i, j))
    return found, crowded
