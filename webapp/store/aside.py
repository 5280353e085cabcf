"""Works out which papers a project's rules and people would set aside. `history.aside` is where they say so."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import select

from webapp.audit.action_types import ActionType
from webapp.audit.fates import Aside
from webapp.audit.outcome import Cluster
from webapp.store import filtering, searches, stand_ins
from webapp.store.database import Row
from webapp.store.filtering import Filter, Queryable
from webapp.store.history import actions
from webapp.store.projects import Project
from webapp.store.tables import action, cluster


class StandingRule(NamedTuple):
    action_id: int
    wanted: Filter
    reason: str


def rules(project: Project) -> list[StandingRule]:
    """Return the rules in force, oldest first."""
    rows = actions.standing_actions(project, ActionType.ASIDE_RULE)
    return [StandingRule(row.id, _filter_of(project, row), row.detail["reason"]) for row in rows]


def _filter_of(project: Project, rule: Row) -> Filter:
    """Return a stored rule's filter, with today's names of the searches and the study that it names."""
    stored: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in rule.detail["filter"].items()
    }
    if "study" in stored:
        stored["study"] = _study_name(project, stored["study"], rule.id)
    new_names = {name: searches.get(project, search_id).name for name, search_id in rule.detail["searches"].items()}
    return Filter(**stored).renamed(lambda name: new_names.get(name, name))


def _study_name(project: Project, name: str, rule_id: int) -> str:
    """Return today's name of a study: without the earlier namings that were undone, and with the later ones."""
    query = select(action).where(project.owns(action), action.c.type == ActionType.STUDY).order_by(action.c.id)
    namings = [row for row in project.connection.execute(query) if "new_name" in row.detail]
    for row in reversed(namings):
        if row.id < rule_id and not row.standing and row.detail["new_name"] == name:
            name = row.detail["old_name"]
    for row in namings:
        if row.id > rule_id and row.standing and row.detail["old_name"] == name:
            name = row.detail["new_name"]
    return name


def is_used(project: Project) -> bool:
    """Return whether a rule stands, or a person has set papers aside. This is quick, where counting them is not."""
    said = actions.standing(project, action_types=(ActionType.SET_ASIDE,))
    last_reasons = {row.a: row.value for row in said}
    return bool(rules(project)) or any(last_reasons.values())


def matching(outcome: Queryable, wanted: Filter) -> list[int]:
    """Return the clusters that pass a rule's filter, whatever their fate."""
    query = select(cluster.c.id).where(outcome.owns(cluster), *filtering.conditions(outcome, wanted))
    return sorted(outcome.connection.scalars(query))


def said_by_people(outcome: Queryable) -> dict[int, str]:
    """Return the last word on each paper: the reason why it is set aside, or "" if it was brought back."""
    said = actions.standing(outcome.project, action_types=(ActionType.SET_ASIDE,))
    if not said:
        return {}
    marked = actions.named_by(said)
    present = outcome.clusters_of(marked)
    others = stand_ins.anywhere(outcome, marked - present.keys())
    their_clusters = outcome.clusters_of(others.values())
    cluster_of = present | {record: their_clusters[other] for record, other in others.items()}
    # A preprint that was set aside must not take its article with it.
    outdated = _outdated(outcome, cluster_of, others.keys())
    in_force = (row for row in actions.among_records(said, cluster_of) if not (row.value and row.a in outdated))
    return {cluster_of[row.a]: row.value for row in in_force}


def _outdated(outcome: Queryable, cluster_of: Mapping[int, int], gone: Collection[int]) -> set[int]:
    """Return those of these records whose paper has a later version. Those that are `gone` have left the run."""
    former_members = defaultdict(list)
    for record in outcome.stored.some(gone).values():
        former_members[cluster_of[record.id]].append(record)
    with_versions = select(cluster.c.id).where(outcome.owns(cluster), cluster.c.mixed.is_(True))
    papers = set(outcome.connection.scalars(with_versions)).intersection(cluster_of.values())
    outdated: set[int] = set()
    for paper in outcome.load(sorted(papers | former_members.keys())):
        whole = Cluster([*paper.members, *former_members[paper.id]], paper.chosen)
        outdated.update(member.id for member in outcome.kind.searches.of_other_versions(whole, outcome.settings))
    return outdated.intersection(cluster_of)


def caught(outcome: Queryable) -> dict[int, Aside]:
    """Return the clusters that would be set aside, each with why.

    A person's word on a paper outranks every rule. Of several rules, the oldest gives the reason.
    """
    found: dict[int, Aside] = {}
    for rule in reversed(rules(outcome.project)):
        found |= dict.fromkeys(matching(outcome, rule.wanted), Aside(rule.reason, "rule"))
    for cluster_id, reason in said_by_people(outcome).items():
        if reason:
            found[cluster_id] = Aside(reason, "person")
        else:
            found.pop(cluster_id, None)
    return found
