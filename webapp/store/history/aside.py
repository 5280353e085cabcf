"""Sets papers aside before screening, by a standing rule or one by one, and brings them back."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from webapp.audit.action_types import ActionType
from webapp.audit.fates import ASIDE, Fate
from webapp.audit.outcome import Cluster
from webapp.common.errors import InputError
from webapp.common.phrases import counted
from webapp.engine.types import Override, OverrideType
from webapp.kinds.facets import checked_reason, read_rule
from webapp.store import aside, filtering, searches
from webapp.store.filtering import Filter
from webapp.store.history import actions, overrides
from webapp.store.history.actions import Actor
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project


class AsidePreview(NamedTuple):
    """What setting some papers aside would do. Papers are named by their clusters."""

    going: list[int]
    known: list[int]
    """The known papers among those that would go. The searches were meant to find them."""
    screened: int
    """How many stay because they were screened before."""
    already: int
    """How many are set aside already."""
    brought_back: int
    """How many stay because a person has brought them back."""


def preview_of_rule(outcome: StoredOutcome, wanted: Filter) -> AsidePreview:
    brought_back = {paper for paper, reason in aside.said_by_people(outcome).items() if not reason}
    return _preview(outcome, aside.matching(outcome, _as_rule(outcome, wanted)), brought_back)


def preview_of_papers(outcome: StoredOutcome, records: Collection[int]) -> AsidePreview:
    if not records:
        raise InputError("Tick at least one paper first.")
    return _preview(outcome, sorted(set(map(outcome.cluster_id, records))), ())


def _preview(outcome: StoredOutcome, clusters: Sequence[int], brought_back: Collection[int]) -> AsidePreview:
    _require_papers(outcome)
    account = outcome.account
    fates = [account.paper_fates[one] for one in clusters]
    open_papers = [one for one, fate in zip(clusters, fates, strict=True) if fate is Fate.TO_SCREEN]
    going = [one for one in open_papers if one not in brought_back]
    known = [one for one in going if any(one in found.clusters for found in account.known)]
    already = sum(fate in ASIDE for fate in fates)
    screened = fates.count(Fate.SCREENED)
    return AsidePreview(going, known, screened, already, brought_back=len(open_papers) - len(going))


def _require_papers(outcome: StoredOutcome) -> None:
    if not outcome.kind.screening.categories:
        raise InputError(f"Only papers can be set aside, and this project holds {outcome.kind.noun}s.")


def _as_rule(outcome: StoredOutcome, wanted: Filter) -> Filter:
    """Check that a filter can be a standing rule. It drops the state "new", since a rule catches no other papers."""
    wanted = filtering.checked(outcome, wanted)
    if wanted.state == "new":
        wanted = replace(wanted, state="")
    if wanted.state == "aside":
        raise InputError("These papers are set aside already.")
    if wanted == Filter():
        raise InputError("That would set every paper aside. Filter the list first, or tick some papers.")
    return wanted


def add_rule(outcome: StoredOutcome, actor: Actor, wanted: Filter, reason: str) -> int | None:
    """Add a standing rule, and return its action. Return None if that very rule stands already."""
    project = outcome.project
    wanted = _as_rule(outcome, wanted)
    reason = checked_reason(reason)
    if any((rule.wanted, rule.reason) == (wanted, reason) for rule in aside.rules(project)):
        return None
    going = preview_of_rule(outcome, wanted).going
    summary = f"Set {counted(len(going), 'paper')} aside by a standing rule: {reason}"
    return _append_rule(project, actor, wanted, reason, summary)


def add_example_rule(project: Project, actor: Actor) -> None:
    """Add the rule of the example project. That happens before the first run, so its summary has no count."""
    if project.kind.screening.example_rule:
        criteria, reason = read_rule(project.kind, project.kind.screening.example_rule)
        _append_rule(project, actor, Filter(**vars(criteria)), reason, f"Added the example's standing rule: {reason}")


def _append_rule(project: Project, actor: Actor, wanted: Filter, reason: str, summary: str) -> int:
    # With the ids of the searches that it names, the rule can follow them to new names.
    search_ids = {search.name: search.id for search in searches.shown(project) if search.name in wanted.sources}
    detail = {"filter": wanted.given(), "reason": reason, "searches": search_ids}
    return actions.append(project, actor, ActionType.ASIDE_RULE, summary, detail)


def set_aside(outcome: StoredOutcome, actor: Actor, records: Collection[int], reason: str) -> int:
    reason = checked_reason(reason)
    going = preview_of_papers(outcome, records).going
    if not going:
        raise InputError("These papers were screened before, or are set aside already. Nothing was changed.")
    return _mark(outcome, actor, going, f"Set {_named(outcome, going)} aside: {reason}", reason)


def bring_back(outcome: StoredOutcome, actor: Actor, records: Collection[int]) -> int:
    coming = sorted(set(map(outcome.cluster_id, records)) & outcome.set_aside.keys())
    if not coming:
        raise InputError("None of these papers is set aside. Nothing was changed.")
    return _mark(outcome, actor, coming, f"Brought back {_named(outcome, coming)}", "")


def _named(outcome: StoredOutcome, clusters: Sequence[int]) -> str:
    return overrides.named(outcome, clusters[0]) if len(clusters) == 1 else counted(len(clusters), "paper")


def _mark(outcome: StoredOutcome, actor: Actor, clusters: Sequence[int], summary: str, reason: str) -> int:
    """Mark papers as set aside for a reason, or with no reason as brought back."""
    mark = OverrideType.ASIDE if reason else OverrideType.BACK
    seen = [_seen(outcome, cluster) for cluster in outcome.load(clusters)]
    action_id = actions.append(outcome.project, actor, ActionType.SET_ASIDE, summary, {})
    actions.attach(outcome.project, action_id, [Override(mark, record, value=reason) for record in seen])
    return action_id


def _seen(outcome: StoredOutcome, cluster: Cluster) -> int:
    """Return the record whose title and version the person saw. With the mark on it, no other paper is hidden."""
    others = {member.id for member in outcome.kind.searches.of_other_versions(cluster, outcome.settings)}
    return next(one for one in outcome.kind.searches.handed(cluster, outcome.settings).records if one not in others)
