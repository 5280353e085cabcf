"""Works out which papers a project's rules and people would set aside. `history.aside` is where they say so."""

from typing import Any, NamedTuple

from sqlalchemy import select

from webapp.audit.action_types import ActionType
from webapp.audit.fates import Aside
from webapp.store import filtering, searches
from webapp.store.filtering import Filter, Queryable
from webapp.store.history import actions
from webapp.store.projects import Project
from webapp.store.tables import action, cluster


class StandingRule(NamedTuple):
    action_id: int
    wanted: Filter
    reason: str


def rules(project: Project) -> list[StandingRule]:
    """The oldest first. A rule follows the searches that it names to their new names."""
    query = select(action.c.id, action.c.detail).where(
        project.owns(action), action.c.type == ActionType.ASIDE_RULE, action.c.standing
    )
    found = []
    for action_id, detail in project.connection.execute(query.order_by(action.c.id)).all():
        stored: dict[str, Any] = {
            name: tuple(one) if isinstance(one, list) else one for name, one in detail["filter"].items()
        }
        names = {name: searches.get(project, search_id).name for name, search_id in detail["searches"].items()}
        wanted = Filter(**stored)
        found.append(
            StandingRule(
                action_id,
                wanted.renamed(({name: name for name in wanted.sources} | names).__getitem__),
                detail["reason"],
            )
        )
    return found


def is_used(project: Project) -> bool:
    """Whether a rule stands, or a person has set papers aside. It is quick, where counting the papers is not."""
    said = actions.standing(project, action_types=(ActionType.SET_ASIDE,))
    return bool(rules(project)) or any({row.a: row.value for row in said}.values())


def matching(outcome: Queryable, wanted: Filter) -> list[int]:
    """The clusters that pass a rule's filter, whatever their fate."""
    query = select(cluster.c.id).where(outcome.owns(cluster), *filtering.conditions(outcome, wanted))
    return sorted(outcome.connection.scalars(query))


def said_by_people(outcome: Queryable) -> dict[int, str]:
    """The last word on each paper: the reason why it is set aside, or "" if it was brought back."""
    said = actions.standing(outcome.project, action_types=(ActionType.SET_ASIDE,))
    cluster_of = outcome.clusters_of(actions.named_by(said))
    return {cluster_of[row.a]: row.value for row in actions.among_records(said, cluster_of)}


def caught(outcome: Queryable) -> dict[int, Aside]:
    """A person's word on a paper outranks every rule. Of several rules, the oldest gives the reason."""
    found: dict[int, Aside] = {}
    for rule in reversed(rules(outcome.project)):
        found |= dict.fromkeys(matching(outcome, rule.wanted), Aside(rule.reason, "rule"))
    for cluster_id, reason in said_by_people(outcome).items():
        if reason:
            found[cluster_id] = Aside(reason, "person")
        else:
            found.pop(cluster_id, None)
    return found
