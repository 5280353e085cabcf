"""What the engine, the pages and the commands need to know of checklist items."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from importlib.resources import files

import orjson

from webapp.audit.outcome import Cluster, Outcome
from webapp.engine.types import Conflict, Data, Job, Judgement, Record, Settings
from webapp.formats.json_writer import write_array
from webapp.formats.types import InputFile, Reading
from webapp.kinds.base import (
    Export,
    Field,
    Kind,
    Matcher,
    Merged,
    Merger,
    Reader,
    Summary,
    View,
    Writer,
)
from webapp.kinds.checklist import matching, reader
from webapp.kinds.checklist.item import ChecklistItem, lines_of, prepare, probe_of
from webapp.kinds.checklist.output import merged_items
from webapp.kinds.defects.values import as_keyword, as_text, parse_lines

_AUTHORED = "source_authored"
_GUIDE = """\
Two checklist items are duplicates when one check would settle both: their claims are about the same subject (the \
same function, key, file or string) and the same property of it, however they are worded. Extra detail in one claim \
does not make it another item. A shared subject, file or line is not enough. One sentence that is checked against \
two things is two checks.

Duplicates:
- "parse_port() raises ValueError for an empty string" and "An empty string makes parse_port() throw ValueError".
- "The queue is drained before close() returns" and "close() waits until no job is left in the queue".

Not duplicates:
- "parse_port() raises ValueError for an empty string" and "parse_port() raises ValueError above 65535".
- "read_row() holds the lock" and "write_row() holds the lock".
- "The timeout is 30 seconds" and "The timeout is 60 seconds"."""


class ChecklistReader(Reader):
    accepts = "JSON arrays of checklist items"
    key_fields = ("claim", "source_file", "lines", "category")

    def read(self, file: InputFile, mapping: Mapping[str, str]) -> Reading:
        return reader.read(file)


class ChecklistMatcher(Matcher[ChecklistItem]):
    rules = matching.RULES
    judge_guide = _GUIDE

    def prepare(self, data: Data) -> ChecklistItem:
        return prepare(data)

    def copy_key(self, item: ChecklistItem, settings: Settings) -> Hashable | None:
        check = item.probe, item.probed_file, item.against
        return (item.signature, item.file, item.category, item.lines, item.text, check) if item.text else None

    def match(self, items: Sequence[ChecklistItem], job: Job) -> Iterable[tuple[int, int, Judgement]]:
        return matching.match(items, job)

    def compare(self, a: ChecklistItem, b: ChecklistItem, settings: Settings) -> Judgement:
        return matching.compare(a, b)

    def conflict(self, a: ChecklistItem, b: ChecklistItem, settings: Settings) -> Conflict | None:
        return matching.conflict(a, b)


class ChecklistView(View):
    fields = (
        Field("claim", "Claim"),
        Field("source_file", "File", pickable=False),
        Field("lines", "Lines", pickable=False),
        Field("category", "Category"),
        Field("claim_signature", "Signature", pickable=False),
        Field("verification_mode", "Mode", pickable=False),
        Field("lite_probe", "Probe", pickable=False),
        Field("verify_against", "Checked against", pickable=False),
    )

    def summary(self, data: Data) -> Summary:
        return Summary(
            title=as_text(data.get("claim")),
            byline=":".join(filter(None, (as_text(data.get("source_file")), self.text(data, "lines")))),
            detail=as_text(data.get("category")),
            identifiers=f"{as_text(data.get('id'))} {as_text(data.get('claim_signature'))}".strip(),
        )

    def text(self, data: Data, field: str) -> str:
        if field == "lines":
            return str(lines_of(data) or "")
        if isinstance(data.get(field), dict):
            return orjson.dumps(data[field]).decode()
        return super().text(data, field)


class ChecklistMerger(Merger):
    def best(self, members: Sequence[Record], settings: Settings) -> Record:
        def rank(record: Record) -> tuple[bool, int, bool, int]:
            data = record.data
            anchored = parse_lines(data.get("source_line")) is not None
            probed = bool(probe_of(data)) and as_keyword(data.get("verification_mode")) == "lite"
            length = len(as_text(data.get("claim"))) if anchored else 0
            return anchored, length, probed, -record.id

        return max(members, key=rank)

    def merge(self, cluster: Cluster, settings: Settings) -> Merged:
        """Merge the items. A claim that the source itself makes is checked more strictly, so that mark is kept."""
        kept, data = super().merge(cluster, settings)
        members = (member.data for member in (kept, *cluster.members))
        authored = [one for one in members if as_keyword(one.get("claim_provenance")) == _AUTHORED]
        if not authored:
            return Merged(kept, data)
        source = next((one for one in authored if one.get("source_excerpt")), authored[0])
        return Merged(
            kept, data | {key: source[key] for key in ("claim_provenance", "source_excerpt") if key in source}
        )


_MERGER = ChecklistMerger()


def _write(outcome: Outcome) -> Iterator[bytes]:
    return write_array(merged_items(outcome, _MERGER.merge), indent=True)


class ChecklistWriter(Writer):
    exports = (
        Export(
            "merged_checklist.json",
            "Merged checklist",
            "The kept items, renumbered, each with the ids that it stands for.",
            _write,
        ),
    )


KIND = Kind(
    name="checklist",
    label="Checklist items",
    noun="checklist item",
    example=[files(__package__) / "example" / name for name in ("batch1.json", "batch2.json")],
    reader=ChecklistReader(),
    matcher=ChecklistMatcher(),
    view=ChecklistView(),
    merger=_MERGER,
    writer=ChecklistWriter(),
)
