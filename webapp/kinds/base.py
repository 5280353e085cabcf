"""What a kind of record must supply. The engine, the store, the pages and the commands know nothing else of it.

A `Kind` has five parts that every kind needs: a reader, a matcher, a view, a merger and a writer. Records from
literature searches have two more.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Protocol

from webapp.audit.facets import Card, Profile
from webapp.audit.fates import Handed
from webapp.audit.outcome import Cluster, Outcome
from webapp.audit.searches import Search
from webapp.audit.studies import Studies
from webapp.engine.types import Data, Item, Job, Judgement, Matching, Override, Record, Settings
from webapp.formats.types import Entry, InputFile, Reading
from webapp.kinds import clashes
from webapp.kinds.settings import Setting

_JUDGE_THRESHOLD = 0.7
_CROSS_CHECKED = 6
_MOST_TEXTS = 100
"""A field's first few texts are each compared with up to this many, so that a huge cluster stays cheap."""


class Field(NamedTuple):
    """A field that pages and judges show."""

    name: str
    label: str
    pickable: bool = True
    """Whether a person may choose which member supplies it to the merged record."""


class Summary(NamedTuple):
    """A record in a list. Search covers the title, the byline and the identifiers."""

    title: str
    byline: str = ""
    detail: str = ""
    year: int | None = None
    identifiers: str = ""
    warning: str = ""
    """A word that no reader should miss, such as "Retracted"."""


class Merged(NamedTuple):
    """A cluster as one record."""

    kept: Record
    data: Data


class Export(NamedTuple):
    file: str
    """Its name as a download."""
    label: str
    help: str
    write: Callable[[Outcome], Iterator[bytes]]
    beside: str = ""
    """Its name beside the output of `-o D/N.json`, where "{stem}" is N. Empty if only the dashboard offers it."""
    needs: Literal["", "update", "set aside"] = ""
    """What the outcome must have for it to be offered unasked."""
    of_round: bool = False
    """Whether a round stores it when it is closed, so that it can be had unchanged later."""
    is_destination: bool = False
    """Whether it is made for another program, which its label names."""
    filterable: bool = False
    """Whether it can be written for some of the clusters."""

    def applies_to(self, outcome: Outcome) -> bool:
        if self.needs == "set aside":
            return bool(outcome.run.aside_rules or outcome.grounds.caught)
        return self.needs != "update" or outcome.run.is_update


class Categorised(NamedTuple):
    category: str
    record: Record | None = None
    """The member that says so, if one does."""
    sign: str = ""
    """What in it says so, such as "its title"."""


class FollowUp(NamedTuple):
    """A file that the user uploads, and gets back worked over with the outcome."""

    name: str
    label: str
    help: str
    file: str
    apply: Callable[[Outcome, InputFile], Iterator[bytes]]


class ReportTable(NamedTuple):
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | int]]

    @property
    def filled(self) -> list[int]:
        """The columns that hold anything."""
        return [at for at in range(len(self.header)) if any(row[at] != "" for row in self.rows)]

    def is_numeric(self, at: int) -> bool:
        return any(isinstance(row[at], int) or str(row[at]).endswith("%") for row in self.rows)


class Report(NamedTuple):
    """The counts as the kind's field reports them."""

    title: str
    rows: Sequence[tuple[str, int]]
    methods: str
    figure: str = ""
    """The export that draws them, if there is one."""
    files: Sequence[str] = ()
    """The exports that hold this report."""
    tables: Sequence[ReportTable] = ()
    to_do: Sequence[str] = ()
    """What the user has yet to give or to check before publishing it."""


class Inspector:
    """Looks over one file's records for signs of a misreading or a poor export."""

    def see(self, entry: Entry) -> None:
        pass

    def see_columns(self, columns: Sequence[str]) -> None:
        """Of a table, before its records."""

    def advice(self, filled: Mapping[str, int]) -> list[str]:
        """What is worth knowing about a file that has nothing wrong with it."""
        return []

    def warnings(self, filled: Mapping[str, int], records: int) -> list[str]:
        """`filled` counts the records that have each key field."""
        return []

    def search(self) -> Search:
        """The search that the file comes from, as far as its content shows."""
        return Search()

    def databases(self) -> dict[str, int]:
        """How many of the file's records come from each database, as far as they say."""
        return {}


class Reader(Protocol):
    """Turns files into records."""

    accepts: str
    """The files that it reads, as a phrase for the user."""
    columns: Sequence[Field] = ()
    """The fields that a table's columns can be mapped to."""
    key_fields: Sequence[str]
    """The fields that the import check reports on."""
    bulk: str = ""
    """The key of a mapping in its records that only exports read. A run may keep that mapping on disk."""
    reads_folders: bool = False
    """Whether a zip, or a folder, is one batch. Otherwise each file in a zip is a batch of its own."""

    def read(self, file: InputFile, mapping: Mapping[str, str]) -> Reading:
        """`mapping` takes column names to names in `columns`. Raises `Unreadable`.

        It looks only at the file's start until the items are asked for.
        """

    def inspector(self) -> Inspector:
        return Inspector()

    def worth_storing(self, file: InputFile) -> InputFile:
        """The file as a project keeps it."""
        return file


class Matcher(Matching[Item], Protocol[Item]):
    """Judges pairs of records. Beyond what the engine needs, it explains them to people and to judges."""

    rules: Mapping[str, str]
    """Each rule's name and sentence."""
    learnable: Collection[str] = ()
    """The rules whose questions have calibrated chances, so that answers on some can settle others."""
    method: str = ""
    """How it matches, as a clause for a methods paragraph. Each run stores it."""
    judge_guide: str
    """Tells a model when two records are duplicates, with examples of duplicates and of near misses."""

    def compare(self, a: Item, b: Item, settings: Settings) -> Judgement:
        """Judge any two records on their own, quickly and with no model, to say why they were not merged."""

    def wide_pairs(self, items: Sequence[Item], job: Job) -> Iterable[tuple[int, int]]:
        """The further pairs that `--ask wide` puts to a judge, found through an index."""
        return ()

    def judge_threshold(self, settings: Settings, same: bool) -> float:
        """The confidence below which a judge's "same", or its "different", goes to review."""
        return _JUDGE_THRESHOLD


class View(Protocol):
    """Shows records to a person, and says where the records of one cluster contradict each other."""

    fields: Sequence[Field]

    @property
    def line(self) -> Sequence[str]:
        """The fields of a record's line on the audit sheet."""
        return [field.name for field in self.fields[:3]]

    @property
    def weights(self) -> Mapping[str, float]:
        """The fields that tell two records apart, each with what a contradiction in it weighs."""
        return {self.fields[0].name: 5}

    def summary(self, data: Data) -> Summary: ...

    def remark(self, data: Data) -> str:
        """What sort of item a record is, where a person who compares it could overlook that."""
        return ""

    def text(self, data: Data, field: str) -> str:
        """One of `fields`, for a person or a model to read."""
        value = data.get(field)
        if isinstance(value, list):
            return "; ".join(map(str, value))
        return "" if value is None else str(value)

    def link(self, field: str, text: str) -> str:
        """The web address that a field's text stands for, if any."""
        return ""

    def clash(self, field: str, a: str, b: str) -> float:
        """How far two texts of a field contradict each other: 0 for two spellings of one thing, and at most 1."""
        return clashes.in_words(a, b)

    def contradictions(self, records: Sequence[Data]) -> dict[str, float]:
        """The weighed fields on which these records disagree, each with its worst clash."""
        found = {}
        for field in self.weights:
            texts = list(dict.fromkeys(filter(None, (self.text(data, field) for data in records))))
            pairs = ((a, b) for after, a in enumerate(texts[:_CROSS_CHECKED], 1) for b in texts[after:_MOST_TEXTS])
            worst = max((self.clash(field, a, b) for a, b in pairs), default=0)
            if worst:
                found[field] = worst
        return found

    def doubt(self, records: Sequence[Data]) -> float:
        """The sum of the weighed contradictions, which orders the audit sheet."""
        return sum(self.weights[field] * clash for field, clash in self.contradictions(records).items())


class Merger(Protocol):
    """Makes one record of a cluster."""

    typable: Sequence[str] = ()
    """The fields whose value a person may type. `merge` must then apply a cluster's `typed`."""

    def best(self, members: Sequence[Record], settings: Settings) -> Record:
        """The member to keep when no person has chosen."""

    def keep(self, cluster: Cluster, settings: Settings) -> Record:
        if len(cluster.members) == 1:
            return cluster.members[0]
        chosen = (member for member in cluster.members if member.id == cluster.chosen)
        return next(chosen, None) or self.best(cluster.members, settings)

    def merge(self, cluster: Cluster, settings: Settings) -> Merged:
        """The kept record, with the fields that a person picked from other members."""
        kept = self.keep(cluster, settings)
        members = {member.id: member for member in cluster.members}
        picked = {name: members[member].data.get(name) for name, member in cluster.picks.items() if member != kept.id}
        return Merged(kept, kept.data | picked)

    def rivals(self, cluster: Cluster, settings: Settings) -> Sequence[Record]:
        """A member for each side of a conflict that `merge` had no ground to settle. Keeping one of them settles it."""
        return ()

    def check_typed(self, field: str, text: str) -> str:
        """What a person typed, as it is to be kept. Raises `InputError` if the field cannot hold it."""
        return text


class Writer(Protocol):
    """Turns an outcome into files."""

    exports: Sequence[Export]
    """The first is the main output, which `-o` names."""
    follow_ups: Sequence[FollowUp] = ()
    confirms_saving: bool = False
    """Whether the kind's command shows a summary and asks before it saves."""

    def emitted_extras(self, outcome: Outcome) -> dict[str, Any]:
        """The keys for this kind in a file of emitted pairs."""
        return {}

    def log_extras(self, outcome: Outcome) -> dict[str, Any]:
        """The log's keys for this kind. An iterator is written as an array, and "stats" adds to the log's own."""
        return {}

    def warnings(self, outcome: Outcome) -> list[str]:
        """What looks wrong with the outcome as a whole."""
        return []


class Searches:
    """What follows from literature searches: rounds, references and a report. This base is a kind without them."""

    def misnamed(self, name: str, platform: str, databases: Mapping[str, int], /) -> str:
        """A sentence, if a file or a search of this name holds other databases than its name says."""
        return ""

    def lend(
        self, records: Sequence[Record], references: Sequence[Record], job: Job, overrides: Sequence[Override]
    ) -> None:
        """Set each record's `loan` from the references."""

    def handed(self, cluster: Cluster, settings: Settings) -> Handed:
        """How to know this paper again, once it has been handed over."""
        return Handed([member.id for member in cluster.members])

    def is_mixed(self, members: Sequence[Record]) -> bool:
        """Whether these members show a paper in different states, or have notices. Only such can be among `changes`."""
        return False

    def of_other_versions(self, cluster: Cluster, settings: Settings) -> Sequence[Record]:
        """The members that describe another version than the kept record, as a preprint does beside its article."""
        return ()

    def changes(self, outcome: Outcome) -> Iterator[tuple[Cluster, str]]:
        """The clusters that were screened before and that a later round has changed, each with what happened."""
        return iter(())

    def report(self, outcome: Outcome) -> Report | None:
        return None


class Screening:
    """What prepares records for screening: categories, facets and studies. This base is a kind without them."""

    categories: Mapping[str, str] = MappingProxyType({})
    """Each category's name and label."""
    example_rule = ""
    """What the example project sets aside, as `--set-aside` takes it."""

    def categorised(self, cluster: Cluster, merged: Data, settings: Settings) -> Categorised:
        return Categorised("")

    def card(self, cluster: Cluster, merged: Data, settings: Settings) -> Card:
        sources = sorted({source for member in cluster.members for source in member.sources})
        return Card(Profile(sources=tuple(sources)))

    def language_name(self, written: str) -> str:
        """The one name of a language that a user wrote. Raises `InputError` if it names none."""
        return written

    def find_studies(self, outcome: Outcome) -> Studies:
        return Studies()


_NO_SEARCHES, _NO_SCREENING = Searches(), Screening()


@dataclass(frozen=True, kw_only=True, eq=False)
class Kind:
    name: str
    """Its command, and its name in logs and in the database."""
    label: str
    noun: str
    """One record, in lower case. Its plural adds an s."""
    settings: Sequence[Setting] = ()
    example: Sequence[Traversable]
    """The files of an example project."""
    reader: Reader
    matcher: Matcher[Any]
    view: View
    merger: Merger
    writer: Writer
    searches: Searches = _NO_SEARCHES
    screening: Screening = _NO_SCREENING

    @property
    def searched(self) -> bool:
        """Whether its files come from literature searches."""
        return self.searches is not _NO_SEARCHES
