"""The list for the next stage of a pipeline: each claim that is to be verified, once."""

from collections import defaultdict
from collections.abc import Iterator

from webapp.audit.outcome import Outcome
from webapp.formats.csv_writer import write_csv
from webapp.formats.json_writer import write_array
from webapp.kinds.claims import circumstances, output
from webapp.kinds.claims.output import Document, Merge

COLUMNS = (
    *("canonical_id", "claim_text", "representative_claim_id", "claim_count", "member_claim_ids"),
    *("general_claim_ids", "source_reference", "speaker", "date"),
)


def rows(outcome: Outcome, merge: Merge) -> list[Document]:
    """One for each cluster, in the order of input."""
    document, ids = output.build(outcome, merge), output.claim_ids(outcome)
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
        listed.append(dict(zip(COLUMNS, values, strict=True)))
    return listed


def as_json(outcome: Outcome, merge: Merge) -> Iterator[bytes]:
    return write_array(rows(outcome, merge))


def as_csv(outcome: Outcome, merge: Merge) -> Iterator[bytes]:
    def cell(value: object) -> str:
        return "; ".join(map(str, value)) if isinstance(value, list) else str(value)

    return write_csv(COLUMNS, ([cell(value) for value in row.values()] for row in rows(outcome, merge)))
