"""Hands pairs to an outside agent as a file, and reads its verdicts back."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from webapp.audit.batches import Batch, ManifestLine
from webapp.audit.outcome import Cluster, Outcome
from webapp.audit.rounds import Round
from webapp.audit.searches import NO_ROUND, Search
from webapp.batch.inputs import Inputs
from webapp.common.phrases import counted
from webapp.engine.types import ROLES_BESIDE, Data, Record, Role, Settings
from webapp.formats import json_reader
from webapp.formats.json_writer import write_object
from webapp.formats.types import InputFile, Problem, Unreadable
from webapp.judges import verdicts
from webapp.judges.answers import Answer, Key, key_of
from webapp.judges.prompts import describe, guidance
from webapp.judges.verdicts import Invalid, fields_of, number
from webapp.kinds.base import Kind

FORMAT = 1
AGENT = "agent"
"""The model's name in the log, unless a verdict gives one."""
_MODEL_CHARACTERS = 100
_HOW_TO_REPLY = (
    'For each of "pairs", compare "a" with "b". Write a JSON array of verdicts such as {"i": 0, "j": 2, '
    '"decision": "yes", "confidence": "high", "rationale": "One sentence."}, where "decision" is "yes" for '
    'duplicates and otherwise "no". Leave this file unchanged.'
)


class Emitted(NamedTuple):
    """An emitted file, read back: all that the run started from, and the pairs by their `i` and `j`."""

    inputs: Inputs
    settings: Settings
    pairs: dict[tuple[int, int], Key]
    project: str = ""
    """The project that it came from, which has decisions that the file does not."""


def emit(
    kind: Kind,
    pairs: Sequence[tuple[int, int]],
    outcome: Outcome,
    context: str = "",
    project: str = "",
) -> Iterator[bytes]:
    """The file for an agent. `pairs` are record ids, and `i` and `j` are the places of their clusters in `outcome`."""
    run = outcome.run
    wanted = {record for pair in pairs for record in pair}
    found = {
        member.id: (index, member.id, describe(kind, member))
        for index, cluster in enumerate(outcome.clusters())
        for member in cluster.members
        if member.id in wanted
    }

    def shown(pair: tuple[int, int]) -> Data:
        (i, ref_a, a), (j, ref_b, b) = sorted(found[record] for record in pair)
        return {"i": i, "j": j, "a": a, "b": b, "refs": [ref_a, ref_b]}

    plural = f"{kind.noun.split()[-1]}s"
    pieces = write_object(
        {
            "meta": _meta(kind, outcome, len(pairs), context, project),
            "pairs": map(shown, pairs),
            plural: (_merged(kind, cluster, run.settings) for cluster in outcome.clusters()),
            **kind.writer.emitted_extras(outcome),
            "files": (_file(batch, run.is_earlier(batch)) for batch in run.batches),
            "manifest": [line._asdict() for line in run.manifest],
            "searches": [search.details for search in run.searches if search.round == run.rounds[-1].number],
            "round": vars(run.rounds[-1]),
            "records": (
                {"fingerprint": record.fingerprint().hex(), "record": record} for record, _ in outcome.records()
            ),
        }
    )
    # Reading drops a bare byte order mark wherever it stands, which would change a record that holds one.
    return (piece.replace(BOM_UTF8, rb"\ufeff") for piece in pieces)


def _meta(kind: Kind, outcome: Outcome, pairs: int, context: str, project: str) -> Data:
    run = outcome.run
    meta = {
        # First, so that `--input-dir` knows the file by its start.
        "twinsift": run.version,
        "format": FORMAT,
        "kind": kind.name,
        "project": project,
        "run": run.id,
        "total_input": sum(batch.records for batch in run.batches if batch.role not in ROLES_BESIDE),
        "clusters": len(outcome.counts.account.paper_fates),
        "pairs": pairs,
        "instructions": f"{guidance(kind, context)}\n\n{_HOW_TO_REPLY}",
        "settings": dict(run.settings),
    }
    if not project:
        del meta["project"]
    return meta


def _file(batch: Batch, is_earlier: bool) -> Data:
    search = batch.search.details | {"id": batch.search.id, "by_source": batch.search.by_source}
    return vars(batch) | {
        "problems": list(map(list, batch.problems)),
        "source": batch.source,
        "search": search,
        "role": batch.role,
        "screened": is_earlier,
    }


def _merged(kind: Kind, cluster: Cluster, settings: Settings) -> Data:
    merged = kind.merger.merge(cluster, settings)
    sources = dict.fromkeys(source for member in (merged.kept, *cluster.members) for source in member.sources)
    return {field.name: "" for field in kind.view.fields} | merged.data | {"sources": list(sources)}


def read_emitted(kind: Kind, file: InputFile) -> Emitted:
    document = json_reader.load(file)
    meta = _checked_meta(kind, file, document)
    part = "records"  # The part that is being read, for the message.
    try:
        records = {record.id: record for record in (_record(file, entry) for entry in document[part])}
        if len(records) != meta["total_input"]:
            raise Unreadable(file.name, f"it has {len(records)} of its {meta['total_input']} records. Emit it again.")
        part = "files"
        present = Round(**document.get("round", {}))
        batches = {entry["id"]: _batch(entry, present.number) for entry in document[part]}
        for record in records.values():
            record.role = batches[record.batch].role
        manifest = [ManifestLine(**line) for line in document.get("manifest", ())]
        searches = [Search(**details, round=present.number) for details in document.get("searches", ())]
        inputs = Inputs(list(records.values()), list(batches.values()), manifest, searches, [present])
        part = "pairs"
        pairs = {(pair["i"], pair["j"]): key_of(*(records[ref] for ref in pair["refs"])) for pair in document[part]}
        part = "settings"
        return Emitted(inputs, dict(meta[part]), pairs, str(meta.get("project", "")))
    except (LookupError, TypeError, ValueError):
        raise Unreadable(
            file.name, f"its {part} were changed or removed after it was written. Emit it again."
        ) from None


def _checked_meta(kind: Kind, file: InputFile, document: Any) -> Data:
    meta = document.get("meta") if isinstance(document, dict) else None
    if not (isinstance(meta, dict) and "twinsift" in meta):
        raise Unreadable(
            file.name, "it is not a file of pairs that Twinsift wrote. That comes first, then the verdicts."
        )
    if meta.get("format") != FORMAT:
        raise Unreadable(file.name, f"Twinsift {meta['twinsift']} wrote it, in a format that this version cannot read.")
    if meta.get("kind") != kind.name:
        raise Unreadable(file.name, f"it holds pairs of the kind {meta.get('kind')}, not {kind.name}.")
    return meta


def _batch(entry: Data, present: int) -> Batch:
    """An emitted file's entry as a batch. Not every release wrote its role, its import check or its search."""
    details = entry.get("search", {})
    role: Role = "screened" if entry["screened"] else entry.get("role", "hits")
    if details.get("method") == "known":
        role, details = "known", details | {"method": "database"}
    if not details.get("name"):
        details = details | {"name": entry["source"], "by_source": role == "hits"}
    search = Search(**details, role=role, round=present if role == "hits" else NO_ROUND)
    problems = [Problem(*problem) for problem in entry["problems"]]
    read = entry["id"], entry["file"], entry["format"], entry["sha256"], entry["records"]
    return Batch(*read, problems, entry.get("check", {}), search)


def _record(file: InputFile, entry: Data) -> Record:
    record = Record(**{key: entry["record"][key] for key in ("id", "data", "sources", "file", "input_id", "batch")})
    record.loan = entry["record"].get("loan")
    record.sources = tuple(record.sources)
    if record.fingerprint().hex() != entry["fingerprint"] or not record.source:
        raise Unreadable(file.name, f"record {record.id} was changed after the file was written. Emit it again.")
    return record


def read_verdicts(emitted: Emitted, file: InputFile, records: Iterable[Record]) -> tuple[list[Answer], list[str]]:
    """The answers on these records, and a warning for each verdict that is left out. Its pair stays as it was."""
    heard: dict[Key, list[tuple[str, Answer]]] = {}
    warnings = []
    sample, items = json_reader.sampled(file)
    keys = {key.strip().lower() for key in json_reader.keys_of(sample)}
    if keys and keys.isdisjoint(("i", "j", "decision")):
        raise Unreadable(file.name, 'it holds no verdicts. Each needs "i", "j" and "decision".')
    for item in items:
        if isinstance(item, Problem):
            warnings.append(f"{file.name}, {item.place}: {item.message}")
            continue
        try:
            answer = _answer(emitted, item.value)
            heard.setdefault(answer.key, []).append((item.place, answer))
        except Invalid as error:
            warnings.append(f"{file.name}, {item.place}: {error}, so it was left out.")

    answers = []
    for said in heard.values():
        if len({answer.same for _, answer in said}) == 1:
            answers.append(min((answer for _, answer in said), key=lambda answer: answer.confidence))
        else:
            places = " and ".join(place for place, _ in said)
            warnings.append(f"{file.name}, {places}: these contradict each other on one pair, so all were left out.")
    held = {record.fingerprint() for record in records}
    usable = [answer for answer in answers if held.issuperset(answer.key)]
    strays = len(answers) - len(usable)
    if strays:
        warnings.insert(0, f"{file.name}: {counted(strays, 'verdict')} on records that this project lacks, left out.")
    return usable, warnings


def _answer(emitted: Emitted, verdict: Any) -> Answer:
    fields = fields_of(verdict)
    i, j = sorted((number(fields, "i"), number(fields, "j")))
    key = emitted.pairs.get((i, j))
    if key is None:
        raise Invalid(f"the pair ({i}, {j}) is unknown: it is not among the emitted pairs")
    return _agents_answer(key, fields, AGENT)


def _agents_answer(key: Key, fields: Mapping[str, Any], usual_model: str) -> Answer:
    confidence = "medium" if fields.get("confidence") in (None, "") else fields["confidence"]
    model = " ".join(str(fields.get("model") or usual_model).split())[:_MODEL_CHARACTERS]
    return verdicts.answer(key, {**fields, "confidence": confidence}, model or AGENT)


def on_records(said: Iterable[tuple[str, Record, Record, Mapping[str, Any]]], model: str) -> list[Answer]:
    """The answers that a program gives on records, each with its place. One that is `Invalid` spoils them all."""
    heard: dict[Key, tuple[str, Answer]] = {}
    for place, a, b, fields in said:
        try:
            answer = _agents_answer(key_of(a, b), fields, model)
        except Invalid as error:
            raise Invalid(f"{place}: {error}") from None
        first_place, first = heard.setdefault(answer.key, (place, answer))
        if first.same != answer.same:
            raise Invalid(f"{first_place} and {place} contradict each other on one pair")
    return [answer for _, answer in heard.values()]
