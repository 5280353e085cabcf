"""What the engine, the pages and the commands need to know of review findings."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from importlib.resources import files

from webapp.audit.outcome import Outcome
from webapp.engine.types import Conflict, Data, Job, Judgement, Record, Settings
from webapp.formats.types import InputFile, Reading
from webapp.kinds.base import (
    Export,
    Field,
    Kind,
    Matcher,
    Merger,
    Reader,
    Summary,
    View,
    Writer,
)
from webapp.kinds.findings import folder, matching, output
from webapp.kinds.findings.finding import Finding, prepare
from webapp.kinds.findings.record import evidence_of, parse_location, text_of, value_of, verdict_of

_GUIDE = """\
Two findings from the review of a document are duplicates when they report the same problem with the same subject \
(the same symbol, equation, table or claim), so that one correction would settle both. They may be far apart, and \
come from different spotters. Being near each other, or quoting the same passage, is not enough.

Duplicates:
- "Undefined rho" and "The symbol ρ is never introduced", hundreds of lines apart.
- "Equation 4 lacks a factor of 2" and "Eq. (4) is off by a factor of two", from two spotters.

Not duplicates:
- "Undefined rho" and "Undefined tau", in one sentence.
- "ρ is never defined" and "The value chosen for ρ is not justified".
- "Missing citation" twice, for two different statements."""

_LABELS = {
    "title": "Title",
    "description": "Description",
    "quoted_text": "Quoted text",
    "location": "Location",
    "spotter": "Spotter",
    "category": "Category",
    "verdict": "Verdict",
    "evidence": "Evidence",
    "path": "Folder",
}


class FindingReader(Reader):
    accepts = "a .review folder, or a zip of it"
    key_fields = ("title", "description", "quoted_text", "location")
    reads_folders = True

    def read(self, file: InputFile, mapping: Mapping[str, str]) -> Reading:
        return folder.read(file)


class FindingMatcher(Matcher[Finding]):
    rules = matching.RULES
    judge_guide = _GUIDE

    def prepare(self, data: Data) -> Finding:
        return prepare(data)

    def copy_key(self, item: Finding, settings: Settings) -> Hashable | None:
        if not (item.texts.title or item.texts.description):
            return None
        # Without lines, the same words in two chunks may be about two passages.
        chunk = None if item.location.lines else item.chunk
        return item.texts, item.location, item.spotter, item.category, chunk

    def match(self, items: Sequence[Finding], job: Job) -> Iterable[tuple[int, int, Judgement]]:
        return matching.match(items, job)

    def compare(self, a: Finding, b: Finding, settings: Settings) -> Judgement:
        return matching.compare(a, b)

    def conflict(self, a: Finding, b: Finding, settings: Settings) -> Conflict | None:
        return matching.conflict(a, b)


class FindingView(View):
    # dedup.json names folders, and has no fields to take from another member.
    fields = tuple(Field(name, label, pickable=False) for name, label in _LABELS.items())

    def summary(self, data: Data) -> Summary:
        return Summary(
            title=text_of(data, "title") or text_of(data, "description"),
            byline=text_of(data, "spotter"),
            detail=self.text(data, "location"),
            identifiers=text_of(data, "path"),
            warning="Uncertain" if verdict_of(data) == "uncertain" else "",
        )

    def text(self, data: Data, field: str) -> str:
        if field == "location":
            return str(parse_location(value_of(data, field)))
        if field == "evidence":
            return "\n".join(evidence_of(data)) or text_of(data, "notes")
        return text_of(data, field)


class FindingMerger(Merger):
    def best(self, members: Sequence[Record], settings: Settings) -> Record:
        return output.canonical(members)


class FindingWriter(Writer):
    exports = (Export("dedup.json", "dedup.json", "Clusters and cross references. It goes in .review/.", output.write),)

    def warnings(self, outcome: Outcome) -> list[str]:
        paths = output.superseded(outcome)
        if not paths:
            return []
        return [
            f"Some folders came in several batches with different findings ({len(paths):,}, such as {paths[0]}). "
            "dedup.json describes the newest finding of each."
        ]


KIND = Kind(
    name="review",
    label="Review findings",
    noun="finding",
    example=[files(__package__) / "example"],
    reader=FindingReader(),
    matcher=FindingMatcher(),
    view=FindingView(),
    merger=FindingMerger(),
    writer=FindingWriter(),
)
