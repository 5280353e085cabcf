"""Builds merged_claims.json, which is checked before a byte is written, and the list of claims to verify."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.types import Record, Settings
from webapp.formats.csv_writer import write_csv
from webapp.formats.json_writer import write_array, write_object
from webapp.kinds.base import Merged
from webapp.kinds.claims import circumstances, folds
from webapp.kinds.claims.reading import SUPPLIED_IDS, id_text, plain_name
from webapp.kinds.claims.wording import normalise

Document = dict[str, Any]
MergeCluster = Callable[[Cluster, Settings], Merged]

TO_VERIFY_COLUMNS = (
    *("canonical_id", "claim_text", "representative_claim_id", "claim_count", "member_claim_ids"),
    *("general_claim_ids", "source_reference", "speaker", "date"),
)


class InvalidOutput(RuntimeError):
    """The output does not account for the input. This is a fault of Twinsift's, never of the user's."""


def claim_ids(outcome: Outcome) -> dict[int, str]:
    """Each record's id in the output: its own if no other claim has it, otherwise "batch:id", then "batch:id#2"."""
    batches = {batch.id: batch.source for batch in outcome.run.batches}
    given = [(record.id, record.input_id, record.batch) for record, _ in outcome.records()]
    uses = Counter(own for _, own, _ in given)
    taken = {own for own, count in uses.items() if count == 1}
    positions: Counter[int] = Counter()
    repeats: Counter[str] = Counter()
    ids = {}
    for record, own, batch in given:
        positions[batch] += 1
        if own and uses[own] == 1:
            ids[record] = own
            continue
        in_batch = own or f"#{positions[batch]}"
        name = qualified = f"{batches.get(batch, batch)}:{in_batch}"
        while name in taken:
            repeats[qualified] += 1
            name = f"{qualified}#{repeats[qualified] + 1}"
        taken.add(name)
        ids[record] = name
    return ids


def supplied_ids(outcome: Outcome) -> Document:
    """The `batch_id` and `run_id` that came with the claims. Each is one value, or a list of several."""
    return _supplied_ids(record for record, _ in outcome.records())


def supplied_ids_by_batch(outcome: Outcome) -> dict[int, Document]:
    batches = defaultdict(list)
    for record, _ in outcome.records():
        batches[record.batch].append(record)
    return {batch: _supplied_ids(records) for batch, records in batches.items()}


def _supplied_ids(records: Iterable[Record]) -> Document:
    found: dict[str, dict[Any, None]] = defaultdict(dict)
    for record in records:
        for key, value in record.data.get("extra", {}).items():
            if plain_name(key) in SUPPLIED_IDS and id_text(value):
                found[plain_name(key)][value] = None
    return {name: list(values) if len(values) > 1 else next(iter(values)) for name, values in found.items()}


def _canonical_id(*parts: str) -> str:
    return "canon-" + blake2b("\n".join(parts).encode(), digest_size=8).hexdigest()


@lru_cache(maxsize=1 << 17)
def _id_of_text(text: str) -> str:
    """A text's canonical id. It is cached, since the output, the log and both lists to verify each need it."""
    return _canonical_id(normalise(text))


def _canonical_claims(
    outcome: Outcome, merge: MergeCluster, ids: dict[int, str]
) -> tuple[list[Document], dict[str, str]]:
    """The groups, and each singleton's canonical id by its own."""
    groups: list[Document] = []
    singletons = {}
    for cluster in outcome.clusters():
        members = [ids[member.id] for member in cluster.members]
        kept: Record = merge(cluster, outcome.run.settings).kept
        # Named by its text, so that a downstream verdict never passes to a claim that says something else.
        canonical_id = _id_of_text(kept.data["claim_text"])
        if len(members) == 1:
            singletons[members[0]] = canonical_id
            continue
        groups.append(
            {
                "canonical_id": canonical_id,
                "canonical_text": kept.data["claim_text"],
                "original_claim_ids": members,
                "source_claim_ids": members,
                "claim_count": len(members),
                "representative_claim_id": ids[kept.id],
            }
        )
    _tell_apart(groups, singletons)
    return groups, singletons


def _tell_apart(groups: list[Document], singletons: dict[str, str]) -> None:
    """Where claims of one text stayed apart, add their own ids to what their canonical ids are made from."""
    uses = Counter(group["canonical_id"] for group in groups)
    for group in groups:
        if uses[group["canonical_id"]] > 1:
            group["canonical_id"] = _canonical_id(group["canonical_id"], *sorted(group["original_claim_ids"]))
    uses.update(singletons.values())
    for claim_id, canonical_id in singletons.items():
        if uses[canonical_id] > 1:
            singletons[claim_id] = _canonical_id(canonical_id, claim_id)


def _mappings(outcome: Outcome, groups: list[Document], ids: dict[int, str]) -> list[Document]:
    numbers = {name: record for record, name in ids.items()}
    group_of = {numbers[member]: group["canonical_id"] for group in groups for member in group["original_claim_ids"]}
    notes: dict[int, str] = {}
    merges = defaultdict(list)
    for decision in outcome.decisions():
        if decision.state == "joined" and decision.a in group_of and group_of[decision.a] == group_of.get(decision.b):
            merges[group_of[decision.a]].append(decision)
            notes.setdefault(decision.a, decision.judgement.reason)
            notes.setdefault(decision.b, decision.judgement.reason)
    records = {record.id: record for record, _ in outcome.records() if record.id in group_of}
    mappings = []
    for group in groups:
        members = [records[numbers[member]] for member in group["original_claim_ids"]]
        kept = records[numbers[group["representative_claim_id"]]]
        mappings += [
            {
                "original_claim_id": ids[record],
                "canonical_id": group["canonical_id"],
                "similarity_notes": notes.get(record, "A person merged these claims."),
                "relation": kinship.relation,
                "same_as": ids[kinship.same_as],
            }
            for record, kinship in folds.kinships(members, kept, merges[group["canonical_id"]]).items()
            if record != kept.id
        ]
    return mappings


def _uncertain_merges(outcome: Outcome, ids: dict[int, str]) -> list[Document]:
    return [
        {
            "claim_id_a": ids[decision.a],
            "claim_id_b": ids[decision.b],
            "uncertainty_reason": decision.blocked_by or decision.judgement.reason,
            "recommendation": "manual_review",
            "claim_text_a": outcome.record(decision.a).data["claim_text"],
            "claim_text_b": outcome.record(decision.b).data["claim_text"],
            "confidence": round(decision.judgement.confidence, 4),
        }
        for decision in outcome.decisions()
        if decision.state == "asked"
    ]


def build(outcome: Outcome, merge: MergeCluster) -> Document:
    """The output. Raises `InvalidOutput` rather than return one that fails validation."""
    ids = claim_ids(outcome)
    groups, singletons = _canonical_claims(outcome, merge, ids)
    mappings = _mappings(outcome, groups, ids)
    document = {
        # The notes come first, since a run without the models merges few claims and must not pass for a full one.
        **({"notes": list(outcome.run.notes)} if outcome.run.notes else {}),
        "canonical_claims": groups,
        "duplicate_mappings": mappings,
        "singleton_claims": list(singletons),
        "singleton_canonical_ids": singletons,
        "merge_statistics": {
            "input_claim_count": len(ids),
            "canonical_claim_count": len(groups),
            "duplicate_claim_count": len(mappings),
            "singleton_claim_count": len(singletons),
            "largest_merge_group_size": max((group["claim_count"] for group in groups), default=min(len(ids), 1)),
        },
        "uncertain_merges": _uncertain_merges(outcome, ids),
        **supplied_ids(outcome),
    }
    found = faults(document, ids.values())
    if found:
        raise InvalidOutput("The merged claims failed validation: " + " ".join(found))
    return document


def faults(document: Document, inputs: Collection[str]) -> list[str]:
    """What is wrong with an output, given the ids of the claims that went in."""
    groups, counts = document["canonical_claims"], document["merge_statistics"]
    placed: Counter[str] = Counter(document["singleton_claims"])
    placed.update(member for group in groups for member in group["original_claim_ids"])
    kept = {group["canonical_id"]: group["representative_claim_id"] for group in groups}
    members = {(member, group["canonical_id"]) for group in groups for member in group["original_claim_ids"]}
    representatives = {(claim, canonical) for canonical, claim in kept.items()}
    mapped = [(mapping["original_claim_id"], mapping["canonical_id"]) for mapping in document["duplicate_mappings"]]
    total = sum(counts[f"{part}_claim_count"] for part in ("canonical", "duplicate", "singleton"))
    checks = {
        "A claim is not in exactly one place.": placed == Counter(inputs) and len(placed) == len(inputs),
        "Two groups share a canonical id.": len(kept) == len(groups),
        "A claim maps to itself.": representatives.isdisjoint(mapped),
        "The mappings do not match the groups.": Counter(mapped) == Counter(members - representatives),
        "The counts do not add up to the input.": total == counts["input_claim_count"] == len(inputs),
    }
    return [fault for fault, holds in checks.items() if not holds]


def write(document: Document) -> Iterator[bytes]:
    return write_object({key: iter(value) if isinstance(value, list) else value for key, value in document.items()})


def _to_verify(outcome: Outcome, merge: MergeCluster) -> list[Document]:
    """The list for the next stage of a pipeline: one row for each cluster, in the order of input."""
    document, ids = build(outcome, merge), claim_ids(outcome)
    canonical_ids = dict(document["singleton_canonical_ids"])
    canonical_ids |= {group["representative_claim_id"]: group["canonical_id"] for group in document["canonical_claims"]}
    general = defaultdict(list)
    for mapping in document["duplicate_mappings"]:
        if mapping["relation"] == "general":
            general[mapping["canonical_id"]].append(mapping["original_claim_id"])
    listed = []
    for cluster in outcome.clusters():
        kept = merge(cluster, outcome.run.settings).kept
        canonical_id = canonical_ids[ids[kept.id]]
        values = (
            canonical_id,
            kept.data["claim_text"],
            ids[kept.id],
            len(cluster.members),
            [ids[member.id] for member in cluster.members],
            general[canonical_id],
            kept.data.get("source_reference", ""),
            circumstances.speaker(kept.data),
            kept.data.get("date", ""),
        )
        listed.append(dict(zip(TO_VERIFY_COLUMNS, values, strict=True)))
    return listed


def to_verify_as_json(outcome: Outcome, merge: MergeCluster) -> Iterator[bytes]:
    return write_array(_to_verify(outcome, merge))


def to_verify_as_csv(outcome: Outcome, merge: MergeCluster) -> Iterator[bytes]:
    def cell(value: object) -> str:
        return "; ".join(map(str, value)) if isinstance(value, list) else str(value)

    return write_csv(TO_VERIFY_COLUMNS, ([cell(value) for value in row.values()] for row in _to_verify(outcome, merge)))
