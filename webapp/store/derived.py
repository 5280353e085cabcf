"""Turns the engine's decisions and clusters into rows, and rows back into decisions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from anyascii import anyascii

from webapp.audit.facets import Card, Profile
from webapp.audit.outcome import Cluster
from webapp.engine.clustering import Clustering
from webapp.engine.types import (
    COUNTED_ROLES,
    PAIR_OVERRIDES,
    Data,
    Decision,
    Evidence,
    Judgement,
    OverrideType,
    Record,
    Settings,
    fingerprint,
)
from webapp.kinds.base import Kind, Summary
from webapp.store.database import Row
from webapp.store.history import actions
from webapp.store.history.actions import StandingOverride

SINGLE = 2.0
"""The `weakest` link of a cluster that has none, which sorts it after every merge."""
NO_MERGE = -1.0
"""The `doubt` of a single record."""
DOUBTFUL = 1.5
"""The doubt from which a merge deserves a look: about one plain contradiction, such as in the year or the pages."""
CATEGORY_FIELD = "category"
"""A correction of the category is kept as a value that was typed for this field."""
_SORTED_LETTERS = 48
_NOT_SORTED = re.compile(r"[^a-z0-9 ]+")
_LISTED_CHARACTERS = 400
_DIGEST_BYTES = 7
"""So many bytes always fit in one of SQLite's integers."""
_UNSURE = 8
"""The doubt that a link with no confidence at all would add."""
_MARK = "\x1f"
_NOT_EDITS = (OverrideType.ASIDE, OverrideType.BACK, OverrideType.NO_STUDY, OverrideType.STUDY_NAME)
"""These overrides say what is to become of a paper, and nothing of its records."""


def tags(names: Iterable[str]) -> str:
    """Join names into one text, in which SQL can search for `tags([name])`."""
    return _MARK + "".join(name + _MARK for name in sorted({name.replace(_MARK, " ") for name in names}))


def untag(text: str) -> list[str]:
    return text.split(_MARK)[1:-1]


def decision_row(run_id: int, position: int, one: Decision) -> dict[str, Any]:
    a, b, judgement, by, state, blocked_by = one
    return {
        "run_id": run_id,
        "id": position,
        "a": a,
        "b": b,
        "by": by,
        "model": judgement.model,
        "verdict": judgement.verdict,
        "rule": judgement.rule,
        "confidence": judgement.confidence,
        "reason": judgement.reason,
        "evidence": [tuple(evidence) for evidence in judgement.evidence],
        "relation": judgement.relation,
        "firm": judgement.firm,
        "state": state,
        "blocked_by": blocked_by,
        "skipped": 0,
    }


def decision_of(row: Row) -> Decision:
    """Build a decision from a row with every column of `decision`. By position is several times as fast as by name."""
    _, _, a, b, verdict, by, model, rule, confidence, reason, evidence, relation, firm, state, blocked_by, _ = row
    evidence = tuple([Evidence(*one) for one in evidence])
    judgement = Judgement(verdict, rule, confidence, reason, evidence, relation, firm, model=model)
    return Decision(a, b, judgement, by, state, blocked_by)


class Choices:
    """People's choices of the kept record and of fields, and the values that they typed."""

    def __init__(self, overrides: Sequence[StandingOverride]) -> None:
        picked = [row for row in overrides if row.type in (OverrideType.KEEP, OverrideType.FIELD)]
        self._by_record: dict[int, list[StandingOverride]] = defaultdict(list)
        for row in picked + actions.typed(overrides):
            self._by_record[row.a].append(row)

    def cluster(self, members: Sequence[Record]) -> Cluster:
        """Make a cluster that carries the choices on its members. The newest choice on each field wins."""
        if not self._by_record:
            return Cluster(members, memo={})
        inside = {member.id for member in members}
        made = sorted(row for member in members for row in self._by_record.get(member.id, ()))
        newest = {row.field: row for row in made if _holds_within(row, inside)}
        kept = newest.pop("", None)  # The choice of the kept record names no field.
        category = newest.pop(CATEGORY_FIELD, None)
        return Cluster(
            members,
            kept.a if kept else None,
            picks={field: row.a for field, row in newest.items() if row.type == OverrideType.FIELD},
            typed={field: row.value for field, row in newest.items() if row.type == OverrideType.TYPED},
            memo={},
            category=category.value if category else "",
        )


def _holds_within(choice: StandingOverride, members: set[int]) -> bool:
    # A record that is alone again has nothing to pick from, but keeps what was typed for it.
    if choice.type == OverrideType.TYPED:
        return True
    return len(members) > 1 and (not choice.b or choice.b in members)


def _digest(data: Data) -> int:
    return int.from_bytes(fingerprint(data)[:_DIGEST_BYTES])


@lru_cache(maxsize=1 << 14)
def _profile_digest(profile: Profile) -> int:
    return _digest(profile._asdict())


def card_of(stored: list[Any]) -> Card:
    (category, language, year, sources, retracted, gaps), author, trials = stored
    return Card(Profile(category, language, year, tuple(sources), retracted, tuple(gaps)), author, tuple(trials))


def sort_key(text: str) -> str:
    """Drop case, accents and punctuation, so that the forms of one title sort together. A blank sorts last."""
    return _NOT_SORTED.sub("", anyascii(text[:_SORTED_LETTERS]).lower().replace("-", " ")).strip() or "~"


def doubt(kind: Kind, merged: Cluster, settings: Settings, weakest: float) -> float:
    """Add up what contradicts a merge, and how little speaks for it."""
    found = kind.view.doubt([member.data for member in merged.members]) + _UNSURE * (1 - weakest)
    if found < DOUBTFUL and kind.merger.rivals(merged, settings):
        # A conflict that nothing settles deserves a look.
        return DOUBTFUL
    return round(found, 4)


def cluster_rows(
    run_id: int,
    kind: Kind,
    settings: Settings,
    records: Iterable[Record],
    clustering: Clustering,
    overrides: Sequence[StandingOverride],
) -> Iterator[dict[str, Any]]:
    """Yield a row of the table `cluster` for each cluster of these records, which are in id order."""
    members = defaultdict(list)
    for record in records:
        members[clustering.cluster_of(record.id)].append(record)
    maker = _RowMaker(run_id, kind, settings, clustering, overrides)
    for cluster_id, its_members in members.items():
        yield maker.row(cluster_id, its_members)


class _RowMaker:
    def __init__(
        self, run_id: int, kind: Kind, settings: Settings, clustering: Clustering, overrides: Sequence[StandingOverride]
    ) -> None:
        self._run_id = run_id
        self._kind = kind
        # A setting that only leaves a field out changes no merge, so nothing that is derived here depends on it.
        self._settings = {**settings, **{one.name: one.default for one in kind.settings if one.leaves_out}}
        self._choices = Choices(overrides)
        self._edited = set(map(clustering.cluster_of, _edited_records(overrides)))
        self._links: dict[int, list[Judgement]] = defaultdict(list)
        for one in clustering.decisions:
            if one.state == "joined":
                self._links[clustering.cluster_of(one.a)].append(one.judgement)
        self._checks: dict[int, set[int]] = defaultdict(set)
        """For each record, the actions in which a person checked its cluster."""
        for row in overrides:
            if row.type == OverrideType.CHECKED:
                self._checks[row.a].add(row.action_id)

    def row(self, cluster_id: int, members: list[Record]) -> dict[str, Any]:
        kind, settings = self._kind, self._settings
        cluster = self._choices.cluster(members)
        is_merge = len(members) > 1
        is_edited = cluster_id in self._edited
        if is_merge or is_edited or members[0].loan:
            kept, data = kind.merger.merge(cluster, settings)
        else:
            kept, data = members[0], members[0].data
        links = self._links.get(cluster_id, ())
        weakest = min((link.confidence for link in links), default=1.0) if is_merge else SINGLE
        summary = kind.view.summary(data)
        card = kind.screening.card(cluster, data, settings)
        counted = [member for member in members if member.role in COUNTED_ROLES]
        return {
            "run_id": self._run_id,
            "id": cluster_id,
            "size": len(members),
            "kept": kept.id,
            "kept_source": kept.source,
            "profile": _profile_digest(card.profile),
            "card": [tuple(card.profile), card.author, card.trials],
            "has_trials": bool(card.trials),
            "title_key": sort_key(summary.title),
            "author_key": sort_key(f"{card.author} {summary.year or ''}" if card.author else summary.byline),
            "journal_key": sort_key(summary.detail),
            "rules": tags(link.rule for link in links),
            "weakest": weakest,
            "year": summary.year,
            "warning": summary.warning,
            "edited": is_edited,
            "counted": bool(counted),
            "mixed": kind.searches.is_mixed(counted),
            "doubt": doubt(kind, cluster, settings, weakest) if is_merge else NO_MERGE,
            "checked": is_merge and self._is_checked(members),
            "digest": _digest(data) if is_merge else None,
            "summary": None if data is kept.data else _shortened(summary),
        }

    def _is_checked(self, members: list[Record]) -> bool:
        """Return whether one look took in every member. So a cluster that gains a record is to be checked again."""
        return bool(set.intersection(*(self._checks.get(member.id, set()) for member in members)))


def _edited_records(overrides: Iterable[StandingOverride]) -> Iterator[int]:
    for row in overrides:
        if row.type not in _NOT_EDITS:
            yield row.a
        if row.type in PAIR_OVERRIDES:
            yield row.b


def _shortened(summary: Summary) -> list[Any]:
    return [part[:_LISTED_CHARACTERS] if isinstance(part, str) else part for part in summary]
