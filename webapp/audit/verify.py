"""Rebuilds a log's clusters from its decisions and overrides alone, and lists what does not agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from webapp.audit.action_types import ActionType
from webapp.audit.fates import ASIDE, NEW, Fate
from webapp.audit.log import FORMAT, logged_decision
from webapp.audit.outcome import Outcome
from webapp.engine.groups import Groups
from webapp.engine.types import OverrideType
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
    """As its log would be verified, but without holding the records' data."""
    records = [{"ref": str(record.id), "cluster": str(cluster)} for record, cluster in outcome.records()]
    decisions = map(logged_decision, outcome.decisions())
    return _verify({"records": records, "decisions": decisions, "history": list(outcome.actions())})


def _verify(log: dict[str, Any]) -> Verification:
    records = log["records"]
    refs = Counter(record["ref"] for record in records)
    differences = [f"Record {ref} is listed {count} times." for ref, count in refs.items() if count > 1]
    position = {ref: n for n, ref in enumerate(refs)}

    groups = Groups()
    # An override may name a record of a batch that has since been withdrawn.
    for override in reversed(_standing_overrides(log.get("history", []))):
        if override["a"] in position and override["b"] in position:
            a, b = position[override["a"]], position[override["b"]]
            if override["type"] == OverrideType.DIFFERENT:
                groups.keep_apart(a, b, "different")
            elif not groups.why_apart(a, b):
                groups.join(a, b)

    for number, decision in enumerate(log["decisions"], 1):
        name = f"Decision {number} (records {decision['a']} and {decision['b']})"
        if decision["a"] not in position or decision["b"] not in position:
            differences.append(f"{name} names a record that the log does not list.")
            continue
        if not (decision.get("rule") and decision.get("reason")):
            differences.append(f"{name} has no rule or no reason.")
        a, b = position[decision["a"]], position[decision["b"]]
        if decision["verdict"] == "merge":
            if groups.why_apart(a, b):
                differences.append(f"{name} merges records that a person marked as different.")
            elif decision["by"] == "person" and not groups.together(a, b):
                differences.append(f"{name} is a person's merge that the history does not hold.")
            else:
                groups.join(a, b)
        elif decision["verdict"] == "separate" and decision["by"] == "person" and not groups.why_apart(a, b):
            differences.append(f"{name} is a person's separation that the history does not hold.")

    logged: dict[Any, dict[int, Any]] = defaultdict(dict)
    rebuilt: dict[int, dict[Any, Any]] = defaultdict(dict)
    for record in records:
        group = groups.of(position[record["ref"]])
        logged[record["cluster"]].setdefault(group, record["ref"])
        rebuilt[group].setdefault(record["cluster"], record["ref"])
    for cluster, parts in logged.items():
        if len(parts) > 1:
            differences.append(f"Cluster {cluster} holds records that no decision ties together: {_listed(parts)}.")
    for parts_of_one in rebuilt.values():
        if len(parts_of_one) > 1:
            differences.append(f"The decisions merge records that the log keeps apart: {_listed(parts_of_one)}.")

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


def _unaccounted(records: list[dict[str, Any]], rounds: list[dict[str, Any]]) -> Iterator[str]:
    """Where the records' fates disagree with their clusters, or with the rounds' numbers."""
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
        if override["type"] in (OverrideType.SAME, OverrideType.DIFFERENT)
    ]


def _listed(refs: dict[Any, Any]) -> str:
    return ", ".join(map(str, refs.values()))
