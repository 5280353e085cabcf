"""When two checklist items are one."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from webapp.engine.types import Conflict, Evidence, Job, Judgement
from webapp.kinds.checklist.claim import CodeClaim, adds_a_detail, disagreement, narrowing_noun, own_terms, says_nothing
from webapp.kinds.checklist.item import ChecklistItem
from webapp.kinds.defects.similarity import Candidates, Rarity, Ruling, Unmerged, Vector, cosine, keys_of, level, pairs
from webapp.kinds.defects.terms import LONGEST, DefectTerm, against
from webapp.kinds.defects.values import Lines, distance

NEAR = 3
"""The most lines between the ranges of one defect."""
BUDGET = 12
"""About how many others an item is compared with in its place, and as many elsewhere."""
ALIKE, RESTATED = 0.3, 0.35
"""The least similarity for review: in one place, where a shared rare name halves it, and in two."""
MOST_QUESTIONS = 3
_ALIKE_BUT_FOR_A_POINT = 0.5
"""Below this similarity, claims differ all over, and have no one point of difference to name."""
_REPORT_EVERY = 5000

RULES = {
    "same-signature": "The claim signatures are equal, which always merges.",
    "same-defect": "The file, category and place agree, and the claims say the same of the same subject.",
    "maybe-same-defect": "The file, category and place agree, and the claims are alike but may differ.",
    "claims-disagree": "The claims are alike, but differ in a name, a number, a sign, a denial or who does what.",
    "restated": "One claim may restate the other, under another file or category, or without a line.",
    "no-file": "The claims agree, but neither item names its file.",
    "other-subject": "The claims are about different identifiers.",
    "other-target": "The items are checked against different things, or their probes read different files.",
    "other-property": "The claims have too little in common.",
    "other-file": "The source files differ.",
    "other-category": "The categories differ.",
    "other-lines": f"The ranges are more than {NEAR} lines apart, or only one item has a line.",
}


def match(items: Sequence[ChecklistItem], job: Job) -> Iterator[tuple[int, int, Judgement]]:
    yield from _by_signature(items)
    order = sorted(range(len(items)), key=lambda position: _place(items[position]))
    placed = [items[position] for position in order]
    rarity = Rarity([_keys(item) for item in placed])
    vectors = [rarity.vector(_keys(item)) for item in placed]
    proposed = _proposed(placed, vectors, job)
    unmerged = []
    for done, (i, j) in enumerate(proposed):
        if done % _REPORT_EVERY == 0:
            job.progress("Comparing items", done, len(proposed))
        a, b = placed[i], placed[j]
        similarity = cosine(vectors[i], vectors[j])
        if _share_a_signature(a, b) or (similarity < RESTATED and _other_place(a, b)):
            continue
        judgement = _decide(a, b, similarity, rarity)
        if judgement.verdict == "merge":
            yield order[i], order[j], judgement
        elif judgement.verdict == "review" or similarity >= RESTATED:
            unmerged.append(Unmerged(judgement.verdict == "review", similarity, order[i], order[j], judgement))
    yield from _likeliest(unmerged)


def _by_signature(items: Sequence[ChecklistItem]) -> Iterator[tuple[int, int, Judgement]]:
    """Link each item to the first one that has its signature."""
    firsts: dict[str, int] = {}
    for position, item in enumerate(items):
        first = firsts.setdefault(item.signature, position)
        if item.signature and first != position:
            yield first, position, compare(items[first], item)


def _share_a_signature(a: ChecklistItem, b: ChecklistItem) -> bool:
    return bool(a.signature) and a.signature == b.signature


def _proposed(placed: Sequence[ChecklistItem], vectors: Sequence[Vector], job: Job) -> list[tuple[int, int]]:
    """The pairs that share rare words, sought once within each stretch of a file and once among all items."""
    keys: list[list[Hashable]] = [[frozenset(vector), *sorted(vector)] for vector in vectors]
    local_keys = [[(stretch, key) for key in its] for stretch, its in zip(_stretches(placed), keys, strict=True)]
    nearby = Candidates(local_keys, BUDGET)
    proposed = pairs(nearby, Candidates(keys, BUDGET))
    if nearby.cut_short:
        job.notes.append(
            f"{nearby.cut_short:,} items share all their words with more than {BUDGET} items near them. "
            "Each was compared with its nearest neighbours only."
        )
    return proposed


def _likeliest(unmerged: Sequence[Unmerged]) -> Iterator[tuple[int, int, Judgement]]:
    """Yield only each item's likeliest pairs, since claims that follow one pattern are all alike."""
    kept: Counter[int] = Counter()
    for _, _, i, j, judgement in sorted(unmerged, reverse=True):
        if min(kept[i], kept[j]) < MOST_QUESTIONS:
            kept.update((i, j))
            yield i, j, judgement


def _keys(item: ChecklistItem) -> list[str]:
    return list(keys_of(item.claim.terms.values())) or [item.text]


def _place(item: ChecklistItem) -> tuple[str, str, Lines, list[str]]:
    return item.file, item.category, item.lines or Lines(-1, -1), sorted(item.claim.terms)


def _stretches(placed: Sequence[ChecklistItem]) -> Iterator[int]:
    """Number each stretch of a file whose ranges follow one another closely enough to merge."""
    stretch, group, reach = 0, None, 0
    for item in placed:
        first, last = item.lines or (0, 0)
        here = item.file, item.category, item.lines is None
        if here != group or first > reach + NEAR:
            stretch, group, reach = stretch + 1, here, last
        reach = max(reach, last)
        yield stretch


def compare(a: ChecklistItem, b: ChecklistItem) -> Judgement:
    rarity = Rarity([_keys(a), _keys(b)])
    similarity = cosine(rarity.vector(_keys(a)), rarity.vector(_keys(b)))
    if _share_a_signature(a, b):
        reason = f"Both have the claim signature “{a.signature}”."
        return Judgement("merge", "same-signature", 1.0, reason, _evidence(a, b, similarity), firm=True)
    return _decide(a, b, similarity, rarity)


def conflict(a: ChecklistItem, b: ChecklistItem) -> Conflict | None:
    """What keeps a general item from tying together two that each add something of their own to it."""
    if (a.file, a.category) != (b.file, b.category) or _share_a_signature(a, b):
        return None
    other_target = _other_target(a, b)
    if other_target:
        return Conflict(f"Two items in these clusters are two checks. {other_target}")
    doubt = _doubt_of_checks(a, b)
    if doubt:
        return Conflict(f"Two items in these clusters may be two checks: {doubt}.", binds_models=False)
    own_a, own_b = _own(a, b), _own(b, a)
    shared = min(len(a.claim.terms) - len(own_a), len(b.claim.terms) - len(own_b))
    if own_a and own_b and shared > max(len(own_a), len(own_b)):
        return Conflict(f"Two claims in these clusters differ: {against(own_a[0], own_b[0])}.")
    return None


def _decide(a: ChecklistItem, b: ChecklistItem, similarity: float, rarity: Rarity) -> Judgement:
    verdict, rule, reason = _apply_rules(a, b, similarity, rarity)
    confidence = {"merge": 0.8 + 0.19 * similarity, "review": 0.2 + 0.5 * similarity, "separate": 1 - 0.3 * similarity}
    return Judgement(verdict, rule, round(confidence[verdict], 2), reason, _evidence(a, b, similarity))


def _apply_rules(a: ChecklistItem, b: ChecklistItem, similarity: float, rarity: Rarity) -> Ruling:
    own_a, own_b = _own(a, b), _own(b, a)
    shared_names = [name for name in _names(a.claim) if name not in own_a]
    other_subject = _other_subject(a, b, own_a, own_b, shared_names)
    if other_subject:
        return Ruling("separate", "other-subject", f"The claims are about different things: {other_subject}.")
    other_target = _other_target(a, b) if a.file == b.file else ""
    if other_target:
        return Ruling("separate", "other-target", other_target)
    alike = f"The claims' similarity is {similarity:.2f}"
    elsewhere = _other_place(a, b)
    if elsewhere:
        # In one file and category, two distant lines are two things to check.
        if similarity < RESTATED or (elsewhere.rule == "other-lines" and a.lines and b.lines):
            return elsewhere
        return Ruling("review", "restated", f"{elsewhere.reason} {alike}, so one may restate the other.")

    same_probe = bool(a.probe) and a.probe == b.probe
    doubt = _doubt_of_checks(a, b) or _doubt_of_claims(a, b, own_a, own_b)
    least = ALIKE / 2 if any(rarity.is_rare(name.key) for name in shared_names) else ALIKE
    if doubt and similarity < least and not same_probe:
        return Ruling("separate", "other-property", f"{alike}, which is too little for one defect.")
    if not doubt or similarity >= _ALIKE_BUT_FOR_A_POINT:
        difference = disagreement(a.claim, b.claim, own_a, own_b)
        if difference:
            return Ruling("review", "claims-disagree", f"{alike}, but they differ: {difference}.")
    if doubt:
        probes = " Their probes are the same." if same_probe else ""
        about = f" Both name {shared_names[0].written}." if shared_names else ""
        return Ruling("review", "maybe-same-defect", f"{alike}, but {doubt}.{about}{probes}")
    return _same_defect(a, b, [*own_a, *own_b])


def _same_defect(a: ChecklistItem, b: ChecklistItem, added_terms: Sequence[DefectTerm]) -> Ruling:
    if not a.file:
        return Ruling("review", "no-file", RULES["no-file"])
    where = distance(a.lines.gap(b.lines)) if a.lines and b.lines else "neither with a line"
    added = " ".join(term.written for term in added_terms)
    how = f"One claim only adds “{added}” to the other." if added else "The claims have the same terms."
    return Ruling("merge", "same-defect", f"Same file and category, {where}. {how}")


def _names(claim: CodeClaim) -> list[DefectTerm]:
    return [term for term in claim.terms.values() if term.is_name]


def _other_subject(
    a: ChecklistItem,
    b: ChecklistItem,
    own_a: Sequence[DefectTerm],
    own_b: Sequence[DefectTerm],
    shared_names: Sequence[DefectTerm],
) -> str:
    """The two subjects, if the claims follow one pattern, as "x() checks its input" and "y() checks its input" do."""
    names_a, names_b = _names(a.claim), _names(b.claim)
    if not (names_a and names_b and names_a[0] in own_a and names_b[0] in own_b):
        return ""
    differ_only_in_names = all(term.is_name for term in (*own_a, *own_b))
    return against(names_a[0], names_b[0]) if differ_only_in_names or not shared_names else ""


def _own(one: ChecklistItem, other: ChecklistItem) -> list[DefectTerm]:
    """The terms that only this item's claim has. Within one file, that file's name tells nothing."""
    return own_terms(one.claim, other.claim, one.file if one.file == other.file else "")


def _other_place(a: ChecklistItem, b: ChecklistItem) -> Ruling | None:
    if a.file != b.file:
        return Ruling("separate", "other-file", RULES["other-file"])
    if a.category != b.category:
        return Ruling("separate", "other-category", RULES["other-category"])
    if (a.lines is None) != (b.lines is None):
        return Ruling("separate", "other-lines", "Only one of the items has a line.")
    gap = a.lines.gap(b.lines) if a.lines and b.lines else 0
    if gap > NEAR:
        return Ruling("separate", "other-lines", f"The items are {distance(gap)}, and the most is {NEAR}.")
    return None


def _other_target(a: ChecklistItem, b: ChecklistItem) -> str:
    """Why the two are plainly two checks, even if their claims are one sentence. Empty if they are not."""
    if a.probed_file and b.probed_file and a.probed_file != b.probed_file:
        first, second = sorted((a.probed_file, b.probed_file))
        return f"Their probes read different files: “{first}” against “{second}”."
    names_a, names_b = _names(a.target), _names(b.target)
    own_a, own_b = own_terms(a.target, b.target), own_terms(b.target, a.target)
    if names_a and names_b and set(names_a) <= set(own_a) and set(names_b) <= set(own_b):
        return f"They are checked against different things: {against(names_a[0], names_b[0])}."
    return ""


def _doubt_of_checks(a: ChecklistItem, b: ChecklistItem) -> str:
    """Why the two may be two checks. A merge keeps one probe and one target, so the other's must ask nothing else."""
    if a.probe and b.probe and a.probe != b.probe:
        return "their probes look for different things"
    if _probes_elsewhere(a, b) or _probes_elsewhere(b, a):
        return "one's probe reads a file that the other is not checked against"
    if not (a.against and b.against) or a.against == b.against:
        return ""
    has_same_terms = a.target.terms and not (own_terms(a.target, b.target) or own_terms(b.target, a.target))
    return "" if has_same_terms else "they may be checked against different things"


def _probes_elsewhere(one: ChecklistItem, other: ChecklistItem) -> bool:
    reads_another_file = one.probed_file not in ("", one.file, other.probed_file)
    return reads_another_file and bool(other.against) and one.probed_file.rpartition("/")[2] not in other.against


def _doubt_of_claims(
    a: ChecklistItem, b: ChecklistItem, own_a: Sequence[DefectTerm], own_b: Sequence[DefectTerm]
) -> str:
    if a.text and a.text == b.text:
        return ""
    if not (a.claim.terms and b.claim.terms):
        return "one says too little to compare"
    if max(len(a.text), len(b.text)) > LONGEST:
        return "they are too long to compare in full"
    if own_a and own_b:
        return f"each has words of its own, such as {against(own_a[0], own_b[0])}"
    longer, shorter, added = (a, b, own_a) if own_a else (b, a, own_b)
    is_kept = a.anchored and b.anchored and len(longer.text) > len(shorter.text)
    noun = narrowing_noun(a.claim, b.claim) or narrowing_noun(b.claim, a.claim)
    if noun:
        return f"only one says “{noun}”, which may be another subject"
    if not says_nothing(added) and not (is_kept and adds_a_detail(longer.claim, shorter.claim, added)):
        return f"only one says “{' '.join(term.written for term in added[:5])}”, which may be a second point"
    return ""


def _evidence(a: ChecklistItem, b: ChecklistItem, similarity: float) -> tuple[Evidence, ...]:
    return (
        Evidence("claim", level(a.text, b.text, similarity >= ALIKE), round(similarity, 2)),
        Evidence("source_file", level(a.file, b.file)),
        Evidence("lines", level(a.lines, b.lines, bool(a.lines and b.lines and a.lines.gap(b.lines) <= NEAR))),
        Evidence("category", level(a.category, b.category)),
        Evidence("claim_signature", level(a.signature, b.signature)),
    )
