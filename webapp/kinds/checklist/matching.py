"""When two checklist items are one."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from webapp.engine.types import Conflict, Evidence, Job, Judgement
from webapp.kinds.checklist.claim import adds_a_detail, disagreement, narrowing_noun, own_terms, says_nothing
from webapp.kinds.checklist.item import ChecklistItem
from webapp.kinds.defects.similarity import Candidates, Rarity, Ruling, cosine, keys_of, level, pairs
from webapp.kinds.defects.terms import LONGEST, DefectTerm, against
from webapp.kinds.defects.values import Lines, distance

NEAR = 3
"""The most lines between the ranges of one defect."""
BUDGET = 12
"""About how many others an item is compared with in its place, and as many elsewhere."""
ALIKE, RESTATED = 0.3, 0.35
"""The least similarity for review: in one place, where a shared rare name halves it, and in two."""
MOST_QUESTIONS = 3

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
    hubs: dict[str, int] = {}
    for position, item in enumerate(items):
        if item.signature and (hub := hubs.setdefault(item.signature, position)) != position:
            yield hub, position, compare(items[hub], item)

    order = sorted(range(len(items)), key=lambda position: _place(items[position]))
    placed = [items[position] for position in order]
    rarity = Rarity([_keys(item) for item in placed])
    vectors = [rarity.vector(_keys(item)) for item in placed]
    keys: list[list[Hashable]] = [[frozenset(vector), *sorted(vector)] for vector in vectors]
    together = Candidates(
        [[(at, key) for key in its] for at, its in zip(_stretches(placed), keys, strict=True)], BUDGET
    )
    proposed = pairs(together, Candidates(keys, BUDGET))
    apart = []
    for done, (i, j) in enumerate(proposed):
        if done % 5000 == 0:
            job.progress("Comparing items", done, len(proposed))
        a, b, similarity = placed[i], placed[j], cosine(vectors[i], vectors[j])
        if not (a.signature and a.signature == b.signature) and (similarity >= RESTATED or not _other_place(a, b)):
            judgement = _decide(a, b, similarity, rarity)
            if judgement.verdict == "merge":
                yield order[i], order[j], judgement
            elif judgement.verdict == "review" or similarity >= RESTATED:
                apart.append((judgement.verdict == "review", similarity, order[i], order[j], judgement))

    # Claims that follow one pattern are all alike, so only each item's likeliest pairs are kept.
    kept: Counter[int] = Counter()
    for _, _, i, j, judgement in sorted(apart, key=lambda entry: entry[:4], reverse=True):
        if min(kept[i], kept[j]) < MOST_QUESTIONS:
            kept.update((i, j))
            yield i, j, judgement
    if together.cut_short:
        job.notes.append(
            f"{together.cut_short:,} items share all their words with more than {BUDGET} items near them. "
            "Each was compared with its nearest neighbours only."
        )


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
    if a.signature and a.signature == b.signature:
        reason = f"Both have the claim signature “{a.signature}”."
        return Judgement("merge", "same-signature", 1.0, reason, _evidence(a, b, similarity), firm=True)
    return _decide(a, b, similarity, rarity)


def conflict(a: ChecklistItem, b: ChecklistItem) -> Conflict | None:
    """Keeps a general item from tying together two that each add something of their own to it."""
    if (a.file, a.category) != (b.file, b.category) or (a.signature and a.signature == b.signature):
        return None
    if other_target := _other_target(a, b):
        return Conflict(f"Two items in these clusters are two checks. {other_target}")
    if doubt := _doubt_of_checks(a, b):
        return Conflict(f"Two items in these clusters may be two checks: {doubt}.", binds_models=False)
    own_a, own_b = _own(a, b), _own(b, a)
    if (
        own_a
        and own_b
        and len(a.claim.terms) - len(own_a) > max(len(own_a), len(own_b)) < len(b.claim.terms) - len(own_b)
    ):
        return Conflict(f"Two claims in these clusters differ: {against(own_a[0], own_b[0])}.")
    return None


def _decide(a: ChecklistItem, b: ChecklistItem, similarity: float, rarity: Rarity) -> Judgement:
    verdict, rule, reason = _apply_rules(a, b, similarity, rarity)
    confidence = {"merge": 0.8 + 0.19 * similarity, "review": 0.2 + 0.5 * similarity, "separate": 1 - 0.3 * similarity}
    return Judgement(verdict, rule, round(confidence[verdict], 2), reason, _evidence(a, b, similarity))


def _apply_rules(a: ChecklistItem, b: ChecklistItem, similarity: float, rarity: Rarity) -> Ruling:
    own_a, own_b = _own(a, b), _own(b, a)
    names = [term for term in a.claim.terms.values() if term.is_name and term not in own_a]
    first_a, first_b = (next((term for term in one.claim.terms.values() if term.is_name), None) for one in (a, b))
    # Claims of one pattern, as in "x() checks its input" and "y() checks its input".
    patterned = all(term.is_name for term in (*own_a, *own_b)) or not names
    if first_a and first_b and first_a in own_a and first_b in own_b and patterned:
        return Ruling(
            "separate", "other-subject", f"The claims are about different things: {against(first_a, first_b)}."
        )
    if a.file == b.file and (other_target := _other_target(a, b)):
        return Ruling("separate", "other-target", other_target)
    alike = f"The claims' similarity is {similarity:.2f}"
    if elsewhere := _other_place(a, b):
        # In one file and category, two distant lines are two things to check.
        if similarity < RESTATED or (elsewhere.rule == "other-lines" and a.lines and b.lines):
            return elsewhere
        return Ruling("review", "restated", f"{elsewhere.reason} {alike}, so one may restate the other.")

    same_probe = bool(a.probe) and a.probe == b.probe
    doubt = _doubt(a, b, own_a, own_b)
    least = ALIKE / 2 if any(rarity.is_rare(name.key) for name in names) else ALIKE
    if doubt and similarity < least and not same_probe:
        return Ruling("separate", "other-property", f"{alike}, which is too little for one defect.")
    # Claims that differ all over have no one point of difference to name.
    if (not doubt or similarity >= 0.5) and (difference := disagreement(a.claim, b.claim, own_a, own_b)):
        return Ruling("review", "claims-disagree", f"{alike}, but they differ: {difference}.")
    if doubt:
        shared = " Their probes are the same." if same_probe else ""
        about = f" Both name {names[0].written}." if names else ""
        return Ruling("review", "maybe-same-defect", f"{alike}, but {doubt}.{about}{shared}")
    if not a.file:
        return Ruling("review", "no-file", RULES["no-file"])
    where = distance(a.lines.gap(b.lines)) if a.lines and b.lines else "neither with a line"
    added = " ".join(term.written for term in (*own_a, *own_b))
    how = f"One claim only adds “{added}” to the other." if added else "The claims have the same terms."
    return Ruling("merge", "same-defect", f"Same file and category, {where}. {how}")


def _own(one: ChecklistItem, other: ChecklistItem) -> list[DefectTerm]:
    """Within one file, its name in a claim tells nothing."""
    return own_terms(one.claim, other.claim, one.file if one.file == other.file else "")


def _other_place(a: ChecklistItem, b: ChecklistItem) -> Ruling | None:
    if a.file != b.file:
        return Ruling("separate", "other-file", RULES["other-file"])
    if a.category != b.category:
        return Ruling("separate", "other-category", RULES["other-category"])
    if (a.lines is None) != (b.lines is None):
        return Ruling("separate", "other-lines", "Only one of the items has a line.")
    if a.lines and b.lines and (gap := a.lines.gap(b.lines)) > NEAR:
        return Ruling("separate", "other-lines", f"The items are {distance(gap)}, and the most is {NEAR}.")
    return None


def _other_target(a: ChecklistItem, b: ChecklistItem) -> str:
    """Why the two are plainly two checks, even if their claims are one sentence. Empty if they are not."""
    if a.probed_file and b.probed_file and a.probed_file != b.probed_file:
        first, second = sorted((a.probed_file, b.probed_file))
        return f"Their probes read different files: “{first}” against “{second}”."
    names_a, names_b = ([term for term in one.target.terms.values() if term.is_name] for one in (a, b))
    own_a, own_b = own_terms(a.target, b.target), own_terms(b.target, a.target)
    if names_a and names_b and set(names_a) <= set(own_a) and set(names_b) <= set(own_b):
        return f"They are checked against different things: {against(names_a[0], names_b[0])}."
    return ""


def _doubt_of_checks(a: ChecklistItem, b: ChecklistItem) -> str:
    """A merge keeps one item's probe and target, so the other's must ask for nothing else."""
    if a.probe and b.probe and a.probe != b.probe:
        return "their probes look for different things"
    if not (a.against and b.against) or a.against == b.against:
        return ""
    has_same_terms = a.target.terms and not (own_terms(a.target, b.target) or own_terms(b.target, a.target))
    return "" if has_same_terms else "they may be checked against different things"


def _doubt(a: ChecklistItem, b: ChecklistItem, own_a: Sequence[DefectTerm], own_b: Sequence[DefectTerm]) -> str:
    if doubt := _doubt_of_checks(a, b):
        return doubt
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
    if noun := narrowing_noun(a.claim, b.claim) or narrowing_noun(b.claim, a.claim):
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
