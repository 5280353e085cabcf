"""What the engine, the pages and the commands know of claims."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

from webapp.audit.outcome import Outcome
from webapp.engine.types import Conflict, Data, Job, Judgement, Record, Settings
from webapp.formats.types import InputFile, Reading
from webapp.kinds.base import (
    Export,
    Field,
    FollowUp,
    Kind,
    Matcher,
    Merger,
    Reader,
    Summary,
    View,
    Writer,
)
from webapp.kinds.claims import candidates, circumstances, claim, guards, matcher, output, reading, rules
from webapp.kinds.claims.claim import Claim
from webapp.kinds.claims.propagate import propagate_document
from webapp.kinds.claims.rules import RULES
from webapp.kinds.claims.semantic import DEFAULT_MODELS
from webapp.kinds.claims.terms import GUESSED
from webapp.kinds.settings import Setting

HIGH_RATIO = 0.9
LOW_RATIO = 0.05

JUDGE_GUIDE = """\
Two claims are duplicates when they state the same fact, however it is worded. A general claim is also a duplicate \
of a more specific one that says all it says.
They are different when they differ in entity, time, tense, place, quantity, unit, bound, quantifier, direction, \
who does what to whom, negation, modality or attribution. "I" and "we" stand for the claim's speaker. \
"He" or "the company" may be another one in another source. \
A question is a duplicate of the claim that it asks about. Links, citations and list numbers are no part of a claim. \
Read a relative date against the claim's own date.

Duplicates:
- "Arden Foods bought the mill for $4 million." / "The mill was sold to Arden Foods for 4 million dollars."
- "The council closed the library." / "The council closed the library in May 2023."

Different:
- "Fares rose by 5%." / "Fares rose to 5%."
- "Over 200 people marched." / "200 people marched."
- "The mayor took a bribe." / "The mayor allegedly took a bribe."
- "Arden Foods sued the council." / "The council sued Arden Foods."
- "Revenue doubled in 2022." / "Profit doubled in 2022."
"""


def _model_setting(name: str, label: str, task: str) -> Setting:
    help_text = f"The Hugging Face name, or the folder, of the model that {task}."
    return Setting(name, label, help_text, DEFAULT_MODELS[name], in_dashboard=False)


def _completeness(member: Record) -> tuple[object, ...]:
    """A key that ranks a claim by its detail, then by how clean its sentence is. The last three only break ties."""
    text = member.data["claim_text"]
    read = claim.prepare({"claim_text": text})
    figures = sum(term.unit != "relative" for term in read.figures)
    # In a text that is all capitals, any word can pass for a name.
    names = 0 if text.isupper() else sum(term.sort == "name" and term.unit != GUESSED for term in read.terms)
    opens_with_pronoun = bool(read.terms) and read.terms[0].sort == "pronoun"
    clean = (not text.isupper(), not text[0].islower(), text == " ".join(text.split()), text.endswith("."))
    return figures, len(read.stems) + names, not opens_with_pronoun, clean, len(text), text, member.input_id or ""


def merge_ratio(outcome: Outcome) -> float:
    """The share of the claims that are duplicates."""
    account = outcome.counts.account
    return account.duplicates / account.records if account.records else 0.0


# The canonical text is the kept member's, word for word, so no field is picked on its own.
_FIELDS = (
    Field("claim_text", "Claim", pickable=False),
    Field("speaker", "Speaker", pickable=False),
    Field("date", "Date", pickable=False),
    Field("source_reference", "Source reference", pickable=False),
)

_SETTINGS = (
    Setting("threshold", "Confidence threshold", "A likely pair below this confidence goes to review.", 0.7),
    Setting(
        "risk",
        "Cost of a false merge",
        "With high, the threshold rises and only exact or near-certain pairs merge without review.",
        "normal",
        choices=("normal", "high"),
    ),
    Setting(
        "must_agree",
        "Fields that must agree",
        "Names of fields or columns, with commas between. Claims that differ in one of them stay apart.",
        "",
        lists_names=True,
    ),
    Setting("expect_duplicates", "Expect duplicates", "Warn if fewer than 5% of the claims are duplicates.", False),
    Setting(
        "local_models",
        "Local language models",
        "With auto, they merge paraphrases if the extra `semantic` is installed. They run on this machine.",
        "auto",
        choices=("auto", "off"),
    ),
    _model_setting("embedding_model", "Embedding model", "proposes pairs"),
    _model_setting("screening_model", "Screening model", "screens pairs: a small NLI model"),
    _model_setting("nli_model", "NLI model", "decides close pairs and confirms every merge"),
)


class ClaimReader(Reader):
    accepts = "a JSON array, JSON Lines, CSV or Excel with claim_id and claim_text"
    columns = (Field("claim_id", "Claim id"), *_FIELDS)
    key_fields = ("claim_text", "date", "source_reference")

    def read(self, file: InputFile, mapping: Mapping[str, str]) -> Reading:
        return reading.read(file, mapping)


class ClaimMatcher(Matcher[Claim]):
    rules = RULES
    judge_guide = JUDGE_GUIDE

    def prepare(self, data: Data) -> Claim:
        return claim.prepare(data)

    def copy_key(self, item: Claim, settings: Settings) -> Hashable | None:
        # "Yesterday" is not one day in claims that were made on two.
        return (item.normal, item.aligned, item.embedded, item.under(settings).scope) if item.normal else None

    def match(self, items: Sequence[Claim], job: Job) -> Iterable[tuple[int, int, Judgement]]:
        return matcher.match([item.under(job.settings) for item in items], job)

    def compare(self, a: Claim, b: Claim, settings: Settings) -> Judgement:
        return rules.hold_if_unsure(rules.judge(a.under(settings), b.under(settings)), settings)

    def conflict(self, a: Claim, b: Claim, settings: Settings) -> Conflict | None:
        conflict, doubt = guards.check(a.under(settings), b.under(settings))
        if conflict:
            return Conflict(conflict.reason)
        return Conflict(doubt.reason, binds_models=False) if doubt and doubt.grave else None

    def wide_pairs(self, items: Sequence[Claim], job: Job) -> Iterable[tuple[int, int]]:
        items = [item.under(job.settings) for item in items]
        pairs = sorted(candidates.by_words(items, job.progress))
        return ((i, j) for i, j in pairs if not guards.check(items[i], items[j]).conflict)

    def judge_threshold(self, settings: Settings, same: bool) -> float:
        # High risk allows only merges that are near-certain, which a model's opinion of itself never is.
        return math.inf if same and settings["risk"] == "high" else float(settings["threshold"])


class ClaimView(View):
    fields = _FIELDS

    def summary(self, data: Data) -> Summary:
        return Summary(
            data["claim_text"],
            byline=self.text(data, "source_reference"),
            detail=self.text(data, "date"),
            identifiers=self.text(data, "claim_id"),
        )

    def text(self, data: Data, field: str) -> str:
        return circumstances.speaker(data) if field == "speaker" else super().text(data, field)


class ClaimMerger(Merger):
    def best(self, members: Sequence[Record], settings: Settings) -> Record:
        return max(members, key=_completeness)


_MERGER = ClaimMerger()


def _propagate(outcome: Outcome, verdicts: InputFile) -> Iterator[bytes]:
    return propagate_document(output.build(outcome, _MERGER.merge), verdicts)


class ClaimWriter(Writer):
    exports = (
        Export(
            "merged_claims.json",
            "Merged claims (JSON)",
            "Canonical claims with their duplicates, the claims that stand alone, and the pairs still in doubt.",
            lambda outcome: output.write(output.build(outcome, _MERGER.merge)),
            beside="{stem}.json",
        ),
        Export(
            "claims_to_verify.json",
            "Claims to verify (JSON)",
            "Each claim that needs a verdict, once, with its canonical id and the claims that it stands for.",
            lambda outcome: output.to_verify_as_json(outcome, _MERGER.merge),
            beside="claims_to_verify.json",
        ),
        Export(
            "claims_to_verify.csv",
            "Claims to verify (CSV)",
            "The same list as a table. Add a column “verdict”, and upload it to copy the verdicts to duplicates.",
            lambda outcome: output.to_verify_as_csv(outcome, _MERGER.merge),
            beside="claims_to_verify.csv",
        ),
    )
    follow_ups = (
        FollowUp(
            "propagate",
            "Copy verdicts to duplicates",
            "Upload JSON or a table with a canonical_id or claim_id for each verdict. "
            "You get back a verdict for every claim that says the same, and a list of those still to verify.",
            "propagated_verdicts.json",
            _propagate,
        ),
    )

    def log_extras(self, outcome: Outcome) -> dict[str, Any]:
        run = outcome.run
        judging = run.facts.get("judging", {})
        try:
            output.build(outcome, _MERGER.merge)
            validation = "passed"
        except output.InvalidOutput as error:
            validation = str(error)
        by_batch = output.supplied_ids_by_batch(outcome)
        return {
            **output.supplied_ids(outcome),
            "batch_sizes": [
                {"id": batch.id, "name": batch.source, "size": batch.records, **by_batch.get(batch.id, {})}
                for batch in run.batches
            ],
            "stats": {
                "merge_ratio": round(merge_ratio(outcome), 4),
                "validation": validation,
                "retries": judging.get("retries", 0),
                "latency_seconds": run.seconds,
                "judge_latency_seconds": judging.get("seconds", 0),
            },
        }

    def warnings(self, outcome: Outcome) -> list[str]:
        ratio = merge_ratio(outcome)
        if ratio > HIGH_RATIO:
            return [
                f"The merge ratio is {ratio:.2f}, above {HIGH_RATIO}: nearly every claim is a duplicate. "
                "Check that the right column was read as the text, and that no batch was given many times."
            ]
        if ratio < LOW_RATIO and outcome.run.settings["expect_duplicates"] and outcome.counts.account.records:
            return [
                f"The merge ratio is {ratio:.2f}, below {LOW_RATIO}, though duplicates were expected. "
                "Check that every batch was given, and look at the pairs that await review."
            ]
        return []


KIND = Kind(
    name="claims",
    label="Claims",
    noun="claim",
    settings=_SETTINGS,
    example=[files(__package__) / "example" / name for name in ("newsroom.json", "tip-line.csv")],
    reader=ClaimReader(),
    matcher=ClaimMatcher(),
    view=ClaimView(),
    merger=_MERGER,
    writer=ClaimWriter(),
)
