"""What `deduplicate` finds, and the decisions and verdicts that a script adds to it."""

import io
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from copy import deepcopy
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from webapp.api import notebook
from webapp.api.library import Library, Source, read
from webapp.audit.fates import Fate
from webapp.audit.log import logged_decision, logged_stats
from webapp.batch import objects
from webapp.batch.decided import DecidedOutcome, Said
from webapp.batch.inputs import opened
from webapp.batch.objects import Frame
from webapp.batch.outputs import exports, refuse_inputs, write_files
from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.engine.types import PAIR_OVERRIDES, Job, Override, OverrideType
from webapp.formats.types import InputFile
from webapp.judges import agents, answers
from webapp.judges.answers import Answer
from webapp.judges.prompts import guidance
from webapp.judges.verdicts import Invalid
from webapp.kinds.base import Export
from webapp.kinds.facets import read_rule, rules_among
from webapp.kinds.settings import named_sources, require_sources, resolve

Row = dict[str, Any]
Rows = Iterable[Mapping[str, Any] | Sequence[Any]] | Frame


class Result:
    """What `deduplicate` found. It never changes. Records are named by their index in `Library.records`."""

    def __init__(self, library: Library, outcome: DecidedOutcome, heard: Sequence[Answer] = ()) -> None:
        self._outcome, self._heard = outcome, heard
        self._index = {record: index for index, record in enumerate(library._rows) if record is not None}
        self.library = library
        fates = outcome.counts.account.paper_fates
        self._clusters = [one for one in outcome.clusters() if fates[one.id] is not Fate.NOT_COUNTED]
        self.clusters = [[self._index[member.id] for member in one.members] for one in self._clusters]
        """Every cluster, single records too. A known paper that no search found is in none."""
        self.fates = [str(fates[one.id]) for one in self._clusters]
        """For each of `clusters`, "to screen", "screened before" or "set aside"."""
        self.missed = [index for record, index in self._index.items() if self._is_missed(record)]
        """The known papers that no search found."""
        self._asked = [one for one in outcome.decisions() if one.state == "asked"]
        self.review = [(self._index[min(one.a, one.b)], self._index[max(one.a, one.b)]) for one in self._asked]
        """The pairs that a person should look at. They stay apart."""
        label = {index: number for number, members in enumerate(self.clusters) for index in members}
        self.labels = [label.get(index) for index in range(library._given)]
        """For each row of the sources, its cluster's index in `clusters`. None for a row that could not be read."""
        self.stats = logged_stats(outcome.counts)
        """The counts, as in the log."""
        self.notes = [*outcome.run.notes, *outcome.run.caveats, *outcome.kind.writer.warnings(outcome)]
        """What to know before trusting the counts, the most important first."""
        skipped = sum(batch.skipped for batch in outcome.run.batches)
        if skipped:
            self.notes.append(f"{counted(skipped, 'record')} could not be read. See `library.problems`.")

    def _is_missed(self, record: int) -> bool:
        if self._outcome.record(record).role != "known":
            return False
        return all(member.role == "known" for member in self._outcome.cluster_of(record).members)

    @cached_property
    def merged(self) -> list[Row]:
        """One record for each of `clusters`."""
        kind = self._outcome.kind
        settings = self._outcome.run.settings
        return [deepcopy(kind.merger.merge(cluster, settings).data) for cluster in self._clusters]

    @cached_property
    def decisions(self) -> list[Row]:
        """The decisions as the log has them, except that `a` and `b` are indexes."""
        made = self._outcome.decisions()
        return [logged_decision(one) | {"a": self._index[one.a], "b": self._index[one.b]} for one in made]

    @cached_property
    def review_rows(self) -> list[Row]:
        """For each of `review`, a flat row with the reason, and both records' fields side by side."""
        view = self._outcome.kind.view
        rows = []
        filled = {"a", "b", "rule", "chance", "reason"}
        for (a, b), one in zip(self.review, self._asked, strict=True):
            reason = one.blocked_by or one.judgement.reason
            row = {"a": a, "b": b, "rule": one.judgement.rule, "chance": one.judgement.confidence, "reason": reason}
            first, second = (self._outcome.record(record).data for record in sorted((one.a, one.b)))
            for field in view.fields:
                cells = {
                    f"{field.name}_a": view.text(first, field.name),
                    f"{field.name}_b": view.text(second, field.name),
                }
                row |= cells
                if any(cells.values()):
                    filled.update(cells)
            rows.append(row)
        # A field that no record has gets no columns.
        return [{key: value for key, value in row.items() if key in filled} for row in rows]

    @property
    def instructions(self) -> str:
        """What to tell a judge: when two records of this kind are duplicates."""
        return guidance(self._outcome.kind, "")

    def decide(self, decisions: Rows, who: str = "A person") -> "Result":
        """Return a new result with a person's decisions. Each has `a`, `b` and a `verdict`, "same" or "different"."""
        said = []
        for place, a, b, row in self._on_pairs(decisions, "verdict"):
            verdict = str(row["verdict"]).strip().lower()
            if verdict not in PAIR_OVERRIDES:
                raise InputError(f"{place}: the verdict must be 'same' or 'different', not {row['verdict']!r}.")
            override = Override(OverrideType(verdict), a, b)
            said.append(Said(override, str(who), str(row.get("note", ""))))
        return Result(self.library, self._outcome.with_answers(said), self._heard)

    def apply_verdicts(self, verdicts: Rows, model: str = agents.AGENT) -> "Result":
        """Return a new result with a judge's verdicts. Each has `a`, `b` and a `decision`, "yes" or "no"."""
        rows = self._on_pairs(verdicts, "decision")
        record = self._outcome.record
        try:
            new = agents.on_records(((place, record(a), record(b), row) for place, a, b, row in rows), model)
        except Invalid as error:
            raise InputError(f"{error}.") from None
        heard = [*self._heard, *new]
        return Result(self.library, self._outcome.with_verdicts(answers.decisions(self._outcome, heard)), heard)

    def set_aside(self, *filters: str) -> "Result":
        """Return a new result that sets aside the papers that meet any filter, written as for `--set-aside`."""
        kind = self._outcome.kind
        if not kind.screening.categories:
            raise InputError(f"Only papers can be set aside, not {kind.noun}s.")
        if not (filters and all(isinstance(one, str) for one in filters)):
            raise InputError("Give each filter as text, such as 'category=meeting-abstract,registration'.")
        rules = rules_among([read_rule(kind, one) for one in filters], self._outcome.inputs.names())
        return Result(self.library, self._outcome.with_aside_rules(rules), self._heard)

    def _on_pairs(self, rows: Rows, answer: str) -> Iterator[tuple[str, int, int, Row]]:
        """Yield each row that has an answer, with its place and its two record ids. A blank answer is none."""
        for number, given in enumerate(objects.rows_of(rows, f"The {answer}s"), 1):
            place = f"Item {number}"
            if isinstance(given, list | tuple) and len(given) == 3:
                given = dict(zip(("a", "b", answer), given, strict=True))
            if not (isinstance(given, Mapping) and {"a", "b", answer} <= given.keys()):
                raise InputError(f"{place} must be (a, b, {answer}), or a dictionary with those keys.")
            row = {str(key): value for key, value in given.items() if not objects.is_missing(value)}
            a, b = (self._record_at(place, given[side]) for side in "ab")
            if a == b:
                raise InputError(f"{place} names one record twice.")
            if str(row.get(answer, "")).strip():
                yield place, a, b, row

    def _record_at(self, place: str, index: Any) -> int:
        rows = self.library._rows
        is_index = isinstance(index, Integral) and not isinstance(index, bool) and 0 <= int(index) < len(rows)
        record = rows[int(index)] if is_index else None
        if record is None:
            raise InputError(f"{place}: {index!r} is not the index of a record that was read.")
        return record

    @cached_property
    def to_verify(self) -> list[Row]:
        """Each claim that needs a verdict, with its canonical id and its members."""
        return list(orjson.loads(self.export("claims_to_verify.json")))

    def propagate(self, verdicts: str | PathLike[str] | Mapping[str, Any] | Rows) -> Row:
        """Copy verdicts on canonical claims to their duplicates, as `twinsift propagate` does."""
        kind, what = self._outcome.kind, "The verdicts"
        tool = next((tool for tool in kind.writer.follow_ups if tool.name == "propagate"), None)
        if tool is None:
            raise InputError(f"Verdicts can be copied among claims, not among {kind.noun}s.")
        with ExitStack() as stack:
            if isinstance(verdicts, str | PathLike):
                file = stack.enter_context(opened(verdicts))
            elif isinstance(verdicts, Mapping):
                file = InputFile("verdicts", io.BytesIO(objects.dumped(verdicts, what)))
            else:
                file = objects.as_file("verdicts", what, objects.rows_of(verdicts, what))
            return dict(orjson.loads(b"".join(tool.apply(self._outcome, file))))

    def export(self, name: str | None = None) -> bytes:
        """Return the content of an output, such as "merged_results.ris"; by default, of the main one."""
        return b"".join(self._named(name).write(self._outcome))

    def save(self, path: str | PathLike[str], name: str | None = None) -> None:
        """Write an output atomically. By default it is the one with the file's name, or else with its ending."""
        target = Path(path)
        export = self._named(name or self._name_for(target))
        refuse_inputs([target], self.library._paths)
        write_files({target: lambda: export.write(self._outcome)})

    def _name_for(self, target: Path) -> str:
        offered = exports(self._outcome.kind)
        if target.suffix and target.name not in offered:
            for name in offered:
                if name.endswith(target.suffix.lower()):
                    return name
        return target.name

    def _named(self, name: str | None) -> Export:
        offered = exports(self._outcome.kind)
        if name is not None and name not in offered:
            raise InputError(f"There is no output {name!r}. The outputs are: {', '.join(offered)}.")
        return offered[name or next(iter(offered))]

    def __repr__(self) -> str:
        return "\n".join((*(f"Note: {note}" for note in self.notes), f"<twinsift.Result: {self._summary()}>"))

    def _repr_html_(self) -> str:
        kind = self._outcome.kind

        def title(index: int) -> str:
            return kind.view.summary(self.library.records[index] or {}).title

        merges = [(number, members) for number, members in enumerate(self.clusters) if len(members) > 1]
        merged = ((n, kind.view.summary(self.merged[n]).title, ", ".join(map(str, members))) for n, members in merges)
        asked = ((row["a"], title(row["a"]), row["b"], title(row["b"]), row["reason"]) for row in self.review_rows)
        return notebook.page(
            self.notes,
            self._summary(),
            notebook.table("Merged", ("Cluster", "Kept", "Rows"), merged, len(merges)),
            notebook.table("To review", ("a", "", "b", "", "Why"), asked, len(self.review)),
        )

    def _summary(self) -> str:
        stats = self.stats
        aside = f" ({stats['set_aside']:,} of them set aside)" if stats["set_aside"] else ""
        return (
            f"{counted(stats['total_input'], self._outcome.kind.noun)}, {stats['duplicates_removed']:,} merged, "
            f"{stats['clusters']:,} left{aside}, {counted(stats['awaiting_review'], 'pair')} to review"
        )


def deduplicate(
    *sources: Library | Source,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    screened: Source | None = None,
    known: Source | None = None,
    **settings: Any,
) -> Result:
    """Find the duplicates in a `Library`, or in whatever `read` takes. It touches no database and asks no provider."""
    given = list(sources)
    if "library" in settings:
        given.append(settings.pop("library"))
    libraries = [source for source in given if isinstance(source, Library)]
    if libraries:
        library = libraries[0]
        is_alone = len(given) == 1 and all(one is None for one in (columns, screened, known))
        if not is_alone or kind not in (None, library.kind):
            raise InputError("A Library has been read already. Give other sources and their options to `read`.")
    else:
        unread = [source for source in given if not isinstance(source, Library)]
        library = read(*unread, kind=kind, columns=columns, screened=screened, known=known)
    chosen, inputs = library._kind, library._inputs
    job = Job(resolve(chosen.settings, settings))
    require_sources(named_sources(chosen.settings, job.settings), inputs.names())
    result = Result(library, DecidedOutcome(chosen, inputs, job))
    lacks_models = job.settings.get("local_models") == "auto" and job.facts.get("models") == {}
    if lacks_models and len(result.clusters) > 1:
        # A script that prints only its counts would otherwise never learn why they are low.
        warnings.warn(result.notes[0], stacklevel=2)
    return result
