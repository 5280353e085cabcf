"""When two checklist items are one."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Literal

from webapp.engine.types import Conflict, Evidence, Job, Judgement, Verdict
from webapp.kinds.checklist.code import other_signs
from webapp.kinds.checklist.item import Item
from webapp.kinds.defects.index import Candidates, pairs
from webapp.kinds.defects.lines import Lines, distance
from webapp.kinds.defects.similarity import RuleResult, Similarity, compare_statements, level
from webapp.kinds.defects.statement import LONGEST
from webapp.kinds.defects.vocabulary import EXCEPTION, light

NEAR = 3
"""The most lines between the ranges of one defect."""
BUDGET = 12
"""About how many others an item is compared with, in a place that holds more."""

RULES = {
    "same-signature": "The claim signatures are equal, which always merges.",
    "same-defect": "The file, category and place agree, and the claims say the same of the same subject.",
    "maybe-same-defect": "The file, category and place agree, and the claims are alike but may differ.",
    "claims-disagree": "The claims are alike, but differ in a value, a sign, a condition, a denial or who does what.",
    "no-file": "The claims agree, but neither item names its file.",
    "other-subject": "The claims are about different identifiers.",
    "other-property": "The claims do not say the same thing.",
    "other-file": "The source files differ.",
    "other-category": "The categories differ.",
    "other-lines": f"The ranges are more than {NEAR} lines apart, or only one item has a line.",
}


def match(items: Sequence[Item], job: Job) -> Iterator[tuple[int, int, Judgement]]:
    hubs: dict[str, int] = {}
    for position, item in enumerate(items):
        if item.signature and (hub := hubs.setdefault(item.signature, position)) != position:
            yield hub, position, compare(items[hub], item)

    order = sorted(range(len(items)), key=lambda position: _place(items[position]))
    placed = [items[position] for position in order]
    together = Candidates(list(_keys_by_stretch(placed)), BUDGET)
    # The same words elsewhere in the file cannot merge, but an auditor will ask why.
    elsewhere = Candidates([[(item.file, frozenset(item.statement.sequence))] for item in placed], 2)
    proposed = pairs(together, elsewhere)
    for done, (i, j) in enumerate(proposed):
        if done % 5000 == 0:
            job.progress("Comparing items", done, len(proposed))
        a, b = placed[i], placed[j]
        if not (a.signature and a.signature == b.signature):
            similarity = compare_statements(a.statement, b.statement)
            if (
                similarity.cover >= 0.4
                or (a.claim and a.claim == b.claim)
                or (similarity.shared and a.probe[1] and a.probe == b.probe)
            ):
                judgement = _decide(a, b, similarity)
                if judgement.verdict != "separate" or similarity.score >= 0.6:
                    yield order[i], order[j], judgement
    if together.cut_short:
        job.notes.append(
            f"{together.cut_short:,} items share all their words with more than {BUDGET} items near them. "
            "Each was compared with its nearest neighbours only."
        )


def _place(item: Item) -> tuple[str, str, Lines, list[str]]:
    return item.file, item.category, item.lines or Lines(-1, -1), sorted(item.statement.sequence)


def _keys_by_stretch(placed: Sequence[Item]) -> Iterator[list[Hashable]]:
    """Index words within each stretch of a file whose ranges follow one another closely enough to merge."""
    stretch, group, reach = 0, None, 0
    for item in placed:
        first, last = item.lines or (0, 0)
        here = item.file, item.category, item.lines is None
        if here != group or first > reach + NEAR:
            stretch, group, reach = stretch + 1, here, last
        reach = max(reach, last)
        yield [(stretch, key) for key in (frozenset(item.statement.sequence), *item.statement.keys)]


def compare(a: Item, b: Item) -> Judgement:
    similarity = compare_statements(a.statement, b.statement)
    if a.signature and a.signature == b.signature:
        reason = f"Both have the claim signature “{a.signature}”."
        return Judgement("merge", "same-signature", 1.0, reason, _evidence(a, b, similarity, ""), firm=True)
    return _decide(a, b, similarity)


def conflict(a: Item, b: Item) -> Conflict | None:
    """Keeps a general claim from tying together two that are alike but for the point that matters."""
    if (a.file, a.category) != (b.file, b.category) or a.claim == b.claim:
        return None
    if a.signature and a.signature == b.signature:
        return None
    similarity = compare_statements(a.statement, b.statement)
    if similarity.score >= 0.6 and (difference := similarity.other_names() or _contradiction(a, b, similarity)):
        return Conflict(f"Two claims in these clusters differ: {difference}.")
    return None


def _decide(a: Item, b: Item, similarity: Similarity) -> Judgement:
    claims = claims_verdict, claims_rule, _ = _compare_claims(a, b, similarity)
    verdict, rule, reason = _compare_places(a, b) or claims
    if verdict == "merge" and not a.file:
        verdict, rule, reason = "review", "no-file", RULES["no-file"]
    if verdict == "merge":
        where = distance(a.lines.gap(b.lines)) if a.lines and b.lines else "neither with a line"
        reason = f"Same file and category, {where}. {reason}"
        confidence = 0.8 + 0.19 * similarity.score
    elif verdict == "review":
        confidence = 0.2 + 0.5 * similarity.score
    else:
        confidence = 1 - 0.3 * similarity.score if rule == claims_rule else 1.0
    evidence = _evidence(a, b, similarity, claims_verdict)
    return Judgement(verdict, rule, round(confidence, 2), reason, evidence)


def _compare_places(a: Item, b: Item) -> RuleResult | None:
    if a.file != b.file:
        return ("separate", "other-file", RULES["other-file"])
    if a.category != b.category:
        return ("separate", "other-category", RULES["other-category"])
    if (a.lines is None) != (b.lines is None):
        return ("separate", "other-lines", "Only one of the items has a line.")
    if a.lines and b.lines and (gap := a.lines.gap(b.lines)) > NEAR:
        return ("separate", "other-lines", f"The items are {distance(gap)}, and the most is {NEAR}.")
    return None


def _compare_claims(a: Item, b: Item, similarity: Similarity) -> RuleResult:
    """The same subject, and the same property of it."""
    if a.claim and a.claim == b.claim and not _probes_differ(a, b):
        return ("merge", "same-defect", "The claims are identical.")
    same_probe = bool(a.probe[1]) and a.probe == b.probe
    alike = same_probe or (
        similarity.words and similarity.shared >= 2 and (similarity.score >= 0.5 or similarity.cover >= 0.7)
    )
    if others := similarity.other_names():
        same_subject = similarity.names and not similarity.open_with_other_names()
        if not (same_probe or (same_subject and similarity.score >= 0.6)):
            return ("separate", "other-subject", f"The claims are about different things: {others}.")
        return ("review", "claims-disagree", f"The claims are alike, but name {others}.")
    if not alike:
        return ("separate", "other-property", RULES["other-property"])
    if difference := _contradiction(a, b, similarity):
        return ("review", "claims-disagree", f"The claims are alike, but differ: {difference}.")
    if doubt := _doubt(a, b, similarity, same_probe):
        return ("review", "maybe-same-defect", f"The claims are alike, but {doubt}.")
    about = f"are about {similarity.subject()}, and " if similarity.names else ""
    return ("merge", "same-defect", f"Both claims {about}share the words: {similarity.wording()}.")


def _contradiction(a: Item, b: Item, similarity: Similarity) -> str:
    return similarity.contradiction() or other_signs(a.signs, b.signs, similarity)


def _doubt(a: Item, b: Item, similarity: Similarity, same_probe: bool) -> str:
    if same_probe and similarity.score >= 0.4 and not similarity.replacement():
        return ""
    if _probes_differ(a, b):
        return "their probes look for different things"
    if max(len(a.claim), len(b.claim)) > LONGEST:
        return "they are too long to compare in full"
    if replaced := similarity.replacement():
        return f"they differ in wording: {replaced}"
    own = sorted(len(terms - light()) for terms in (similarity.only_a, similarity.only_b))
    if not own[1]:
        return ""
    if predicate := similarity.other_predicate():
        return f"only one says “{predicate}”" if not own[0] else "each says something that the other does not"
    if EXCEPTION in similarity.only_a | similarity.only_b:
        return "only one makes an exception"
    if not own[0]:
        # The fewer words they share, the less the longer claim may add.
        weight = len(similarity.names) + len(similarity.words - light())
        least = 1 if weight < 2 or similarity.shared < 3 else 0.65 if len(similarity.words) < 3 else 0.45
        if similarity.cover < 1 and own[1] > 1:
            least = max(least, 0.7)
        return "" if similarity.score >= least else "one says more than the other"
    # One word against one, or words in the same role, are likely the very point of the two claims.
    pointed = own[1] == 1 or (similarity.shared < 8 and similarity.differ_side_by_side())
    enough = similarity.shared >= (4 if similarity.names else 5) and similarity.score >= 0.6 and similarity.cover >= 0.7
    return "" if enough and not pointed else "each says something that the other does not"


def _probes_differ(a: Item, b: Item) -> bool:
    (kind_a, x), (kind_b, y) = a.probe, b.probe
    return bool(x and y) and (kind_a != kind_b or (x not in y and y not in x))


def _evidence(a: Item, b: Item, similarity: Similarity, claims: Verdict | Literal[""]) -> tuple[Evidence, ...]:
    alike = claims != "separate" if claims else similarity.score >= 0.5
    return (
        Evidence("claim", level(a.claim, b.claim, alike), round(similarity.score, 2)),
        Evidence("source_file", level(a.file, b.file)),
        Evidence("lines", level(a.lines, b.lines, bool(a.lines and b.lines and a.lines.gap(b.lines) <= NEAR))),
        Evidence("category", level(a.category, b.category)),
        Evidence("claim_signature", level(a.signature, b.signature)),
    )
