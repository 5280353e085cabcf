"""Rebuilds a log's clusters from its decisions and overrides alone, and lists what does not agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from webapp.audit.action_types import ActionType
from webapp.audit.fates import ASIDE, NEW, Fate
from webapp.audit.log import FORMAT, logged_decision
from webapp.audit.outcome import Outcome
from webapp.engine.groups import Groups
from webapp.engine.types import PAIR_OVERRIDES, OverrideType
from webapp.formats import json_reader
from webapp.formats.types import InputFile, Unreadable


class Verification(NamedTuple):
    records: int
    clusters: int
    differences: list[str]


def verify(file: InputFile) -> Verification:
    log = json_reader.load(file)
    if not isinstance(log, dict) or not {"format", "records", "decisions"} <= log.keys():
        raise Unreadable(file.name, "it is not a Twinsift log: it needs the keys format, records and decisions.")
    if log["format"] != FORMAT:
        raise Unreadable(file.name, f"it has format {log['format']!r}, and this version reads format {FORMAT}.")
    try:
        return _verify(log)
    except KeyError as error:
        raise Unreadable(file.name, f"a record, decision or override lacks the key {error}.") from error
    except (TypeError, AttributeError) as error:
        raise Unreadable(file.name, f"a record, decision or override has the wrong shape ({error}).") from error


def verify_outcome(outcome: Outcome) -> Verification:
    """Verify an outcome as its log would be, but without holding the records' data."""
    records = [{"ref": str(record.id), "cluster": str(cluster)} for record, cluster in outcome.records()]
    decisions = map(logged_decision, outcome.decisions())
    return _verify({"records": records, "decisions": decisions, "history": list(outcome.actions())})


def _verify(log: dict[str, Any]) -> Verification:
    records = log["records"]
    refs = Counter(record["ref"] for record in records)
    differences = [f"Record {ref} is listed {count} times." for ref, count in refs.items() if count > 1]

    rebuilt = _Rebuilt(refs)
    for override in reversed(_standing_overrides(log.get("history", []))):
        rebuilt.override(override)
    for number, decision in enumerate(log["decisions"], 1):
        for fault in rebuilt.decide(decision):
            differences.append(f"Decision {number} (records {decision['a']} and {decision['b']}) {fault}.")
    differences += rebuilt.differences_from(records)

    counted = [record for record in records if record.get("fate") != Fate.NOT_COUNTED]
    papers = {record["cluster"] for record in counted}
    stats = log.get("stats", {})
    for key, count in (("total_input", len(counted)), ("clusters", len(papers))):
        if stats.get(key, count) != count:
            differences.append(f"stats.{key} is {stats[key]}, but the log holds {count}.")
    if any("fate" in record for record in records):
        differences += _unaccounted(counted, log["rounds"])
        differences += _wrongly_set_aside(counted, log["set_aside"]["papers"], log["rounds"][-1])
    return Verification(len(counted), len(papers), differences)


class _Rebuilt:
    """The clusters that a log's overrides and decisions give. The overrides come first, the newest first."""

    def __init__(self, refs: Iterable[Any]) -> None:
        self._position = {ref: position for position, ref in enumerate(refs)}
        self._groups = Groups()

    def _ends(self, pair: dict[str, Any]) -> tuple[int, int] | None:
        if pair["a"] in self._position and pair["b"] in self._position:
            return self._position[pair["a"]], self._position[pair["b"]]
        return None

    def override(self, override: dict[str, Any]) -> None:
        ends = self._ends(override)
        if ends is None:
            return  # It names a record of a batch that has since been withdrawn.
        if override["type"] == OverrideType.DIFFERENT:
            self._groups.keep_apart(*ends, "different")
        elif not self._groups.why_apart(*ends):
            self._groups.join(*ends)

    def decide(self, decision: dict[str, Any]) -> list[str]:
        """Apply a decision, and return what is wrong with it, in clauses."""
        ends = self._ends(decision)
        if ends is None:
            return ["names a record that the log does not list"]
        faults = []
        if not (decision.get("rule") and decision.get("reason")):
            faults.append("has no rule or no reason")
        groups = self._groups
        if decision["verdict"] == "merge":
            if groups.why_apart(*ends):
                faults.append("merges records that a person marked as different")
            elif decision["by"] == "person" and not groups.together(*ends):
                faults.append("is a person's merge that the history does not hold")
            else:
                groups.join(*ends)
        elif decision["verdict"] == "separate" and decision["by"] == "person" and not groups.why_apart(*ends):
            faults.append("is a person's separation that the history does not hold")
        return faults

    def differences_from(self, records: list[dict[str, Any]]) -> Iterator[str]:
        """Yield each logged cluster that is several here, and each one here that is several in the log."""
        # Each holds, for a cluster of one side, a record from each cluster of the other side that it touches.
        logged: dict[Any, dict[int, Any]] = defaultdict(dict)
        rebuilt: dict[int, dict[Any, Any]] = defaultdict(dict)
        for record in records:
            group = self._groups.of(self._position[record["ref"]])
            logged[record["cluster"]].setdefault(group, record["ref"])
            rebuilt[group].setdefault(record["cluster"], record["ref"])
        for cluster, parts in logged.items():
            if len(parts) > 1:
                yield f"Cluster {cluster} holds records that no decision ties together: {_listed(parts)}."
        for logged_parts in rebuilt.values():
            if len(logged_parts) > 1:
                yield f"The decisions merge records that the log keeps apart: {_listed(logged_parts)}."


def _unaccounted(records: list[dict[str, Any]], rounds: list[dict[str, Any]]) -> Iterator[str]:
    """Yield where the records' fates disagree with their clusters, or with the rounds' numbers."""
    standing_for: dict[Any, list[str]] = defaultdict(list)
    for record in records:
        its_fates = standing_for[record["cluster"]]
        if record["fate"] != Fate.DUPLICATE:
            its_fates.append(record["fate"])
    for cluster, its_fates in standing_for.items():
        is_one_new_paper = len(its_fates) == 1 and its_fates[0] in NEW
        if not is_one_new_paper and set(its_fates) not in ({Fate.SCREENED}, {Fate.SET_ASIDE_BEFORE}):
            yield f"Cluster {cluster} is neither one new paper, nor one that an earlier round dealt with."
    to_screen = sum(record["fate"] == Fate.TO_SCREEN for record in records)
    if rounds[-1]["new"] != to_screen:
        yield f"The present round has {rounds[-1]['new']} new papers, but {to_screen} records are to be screened."
    for one in rounds:
        parts = "duplicates", "screened_before", "set_aside", "set_aside_before", "new"
        if one["identified"] != sum(one[part] for part in parts):
            yield f"The numbers of round {one['round']} do not add up."


def _wrongly_set_aside(
    records: list[dict[str, Any]], papers: list[dict[str, Any]], present: dict[str, Any]
) -> Iterator[str]:
    reasons = {paper["cluster"]: paper["reason"] for paper in papers if paper["reason"]}
    by_fate = {record["cluster"] for record in records if record["fate"] in ASIDE}
    for cluster in sorted(by_fate - reasons.keys()):
        yield f"Cluster {cluster} is set aside, and the log gives no reason."
    for cluster in sorted(reasons.keys() - by_fate):
        yield f"Cluster {cluster} is listed as set aside, but its records are not."
    now = Counter(reasons.get(record["cluster"]) for record in records if record["fate"] == Fate.SET_ASIDE)
    if now != present["reasons"] or now.total() != present["set_aside"]:
        yield "The present round's counts of papers set aside are not those of its records."


def _standing_overrides(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    undone = set()
    for action in history:
        if action["type"] == ActionType.UNDO:
            undone.add(action["target"])
        elif action["type"] == ActionType.REDO:
            undone.discard(action["target"])
    return [
        override
        for action in history
        if action["id"] not in undone
        for override in action.get("overrides", [])
        if override["type"] in PAIR_OVERRIDES
    ]


def _listed(refs: dict[Any, Any]) -> str:
    return ", ".join(map(str, refs.values()))
