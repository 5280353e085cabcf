"""Turns the engine's decisions and clusters into rows, and rows back into decisions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from anyascii import anyascii

from webapp.audit.facets import Card, Profile
from webapp.audit.outcome import Cluster
from webapp.engine.types import (
    COUNTED_ROLES,
    PAIR_OVERRIDES,
    Decision,
    Evidence,
    Judgement,
    OverrideType,
    Record,
    Settings,
    fingerprint,
)
from webapp.kinds.base import Kind
from webapp.store.database import Row
from webapp.store.history import actions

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
_LISTED = 400
_UNSURE = 8
"""The doubt that a link with no confidence at all would add."""
_MARK = "\x1f"
_NOT_EDITS = (OverrideType.ASIDE, OverrideType.BACK, OverrideType.NO_STUDY, OverrideType.STUDY_NAME)
"""These overrides say what is to become of a paper, and nothing of its records."""


def tags(names: Iterable[str]) -> str:
    """A set of names as text, in which `tags([name])` can be searched for."""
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
    """`row` has every column of `decision`. Taking them by position is several times as fast as by name."""
    _, _, a, b, verdict, by, model, rule, confidence, reason, evidence, relation, firm, state, blocked_by, _ = row
    evidence = tuple([Evidence(*one) for one in evidence])
    judgement = Judgement(verdict, rule, confidence, reason, evidence, relation, firm, model=model)
    return Decision(a, b, judgement, by, state, blocked_by)


def chooser(overrides: Iterable[actions.StandingOverride]) -> Callable[[Sequence[Record]], Cluster]:
    """Makes clusters that carry people's choices of record and fields, and typed values. The newest choice wins."""
    choices = defaultdict(list)
    rows = list(overrides)
    for row in [*(row for row in rows if row.type in (OverrideType.KEEP, OverrideType.FIELD)), *actions.typed(rows)]:
        choices[row.a].append(row)

    def choose(members: Sequence[Record]) -> Cluster:
        if not choices:
            return Cluster(members)
        inside = {member.id for member in members}
        made = sorted(choice for member in members for choice in choices.get(member.id, ()))
        # A record that is alone again has nothing to pick from, but keeps what was typed for it.
        holding = (
            row
            for row in made
            if row.type == OverrideType.TYPED or (len(inside) > 1 and (not row.b or row.b in inside))
        )
        newest = {row.field: row for row in holding}
        kept, category = newest.pop("", None), newest.pop(CATEGORY_FIELD, None)
        return Cluster(
            members,
            kept.a if kept else None,
            picks={field: row.a for field, row in newest.items() if row.type == OverrideType.FIELD},
            typed={field: row.value for field, row in newest.items() if row.type == OverrideType.TYPED},
            category=category.value if category else "",
        )

    return choose


@lru_cache(maxsize=1 << 14)
def _digest(profile: Profile) -> int:
    return int.from_bytes(fingerprint(profile._asdict())[:7])


def card_of(stored: list[Any]) -> Card:
    (category, language, year, sources, retracted, gaps), author, trials = stored
    return Card(Profile(category, language, year, tuple(sources), retracted, tuple(gaps)), author, tuple(trials))


def _sort_key(text: str) -> str:
    """Case, accents and punctuation do not count, so that the forms of one title stand together. A blank comes last."""
    return _NOT_SORTED.sub("", anyascii(text[:_SORTED_LETTERS]).lower().replace("-", " ")).strip() or "~"


def doubt(kind: Kind, merged: Cluster, settings: Settings, weakest: float) -> float:
    """What contradicts a merge, and how little speaks for it. A conflict that nothing settles deserves a look."""
    found = kind.view.doubt([member.data for member in merged.members]) + _UNSURE * (1 - weakest)
    return DOUBTFUL if found < DOUBTFUL and kind.merger.rivals(merged, settings) else round(found, 4)


def cluster_rows(
    run_id: int,
    kind: Kind,
    settings: Settings,
    records: Iterable[Record],
    cluster_of: Callable[[int], int],
    decisions: Iterable[Decision],
    overrides: Sequence[actions.StandingOverride],
) -> Iterator[dict[str, Any]]:
    """`records` are in id order."""
    members, links = defaultdict(list), defaultdict(list)
    for record in records:
        members[cluster_of(record.id)].append(record)
    for one in decisions:
        if one.state == "joined":
            links[cluster_of(one.a)].append(one.judgement)
    on_merges = (row for row in overrides if row.type not in _NOT_EDITS)
    decided = (row if row.type in PAIR_OVERRIDES else row._replace(b=0) for row in on_merges)
    edited = set(map(cluster_of, actions.named_by(decided)))
    checked_in: dict[int, set[int]] = defaultdict(set)
    for row in overrides:
        if row.type == OverrideType.CHECKED:
            checked_in[row.a].add(row.action_id)
    choose = chooser(overrides)
    # A setting that only leaves a field out changes no merge, so nothing that is derived here depends on it.
    settings = {**settings, **{one.name: one.default for one in kind.settings if one.leaves_out}}
    for cluster_id, its_members in members.items():
        whole = choose(its_members)._replace(memo={})
        if len(its_members) == 1 and cluster_id not in edited and not its_members[0].loan:
            kept, data, weakest = its_members[0], its_members[0].data, SINGLE
        else:
            kept, data = kind.merger.merge(whole, settings)
            weakest = min((link.confidence for link in links.get(cluster_id, ())), default=1.0)
            weakest = SINGLE if len(its_members) == 1 else weakest
        summary, several = kind.view.summary(data), len(its_members) > 1
        card = kind.screening.card(whole, data, settings)
        counted = [member for member in its_members if member.role in COUNTED_ROLES]
        yield {
            "run_id": run_id,
            "id": cluster_id,
            "size": len(its_members),
            "kept": kept.id,
            "kept_source": kept.source,
            "profile": _digest(card.profile),
            "card": [tuple(card.profile), card.author, card.trials],
            "has_trials": bool(card.trials),
            "title_key": _sort_key(summary.title),
            "author_key": _sort_key(f"{card.author} {summary.year or ''}" if card.author else summary.byline),
            "journal_key": _sort_key(summary.detail),
            "rules": tags(link.rule for link in links.get(cluster_id, ())),
            "weakest": weakest,
            "year": summary.year,
            "warning": summary.warning,
            "edited": cluster_id in edited,
            "counted": bool(counted),
            "mixed": len(counted) > 1 and kind.searches.is_mixed(counted),
            "doubt": doubt(kind, whole, settings, weakest) if several else NO_MERGE,
            # One look must have taken in every member, so a cluster that gains a record is checked again.
            "checked": several and bool(set.intersection(*(checked_in.get(one.id, set()) for one in its_members))),
            "digest": int.from_bytes(fingerprint(data)[:7]) if several else None,
            "summary": [part[:_LISTED] if isinstance(part, str) else part for part in summary]
            if data is not kept.data
            else None,
        }
