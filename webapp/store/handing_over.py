"""Stores what a round hands over. Closing a round does so, and so does the upgrade of an older project."""

from sqlalchemy import select

from webapp.audit.fates import NEW, Fate
from webapp.common.parts import in_parts
from webapp.store import rounds
from webapp.store.outcome import StoredOutcome
from webapp.store.tables import handed, search_round


def hand_over(outcome: StoredOutcome) -> None:
    """Store the present round's downloads, papers and numbers. The next round is then the present one."""
    project = outcome.project
    account = outcome.account
    number = account.present.number
    for export in outcome.kind.writer.exports:
        if export.of_round:
            rounds.store_download(project, number, export.file, export.write(outcome))
    for fate in NEW:
        key = {"project_id": project.id, "round": number, "set_aside": fate is Fate.SET_ASIDE}
        for clusters in in_parts(outcome.load(sorted(account.clusters_with(fate)))):
            papers = [outcome.kind.searches.handed(cluster, outcome.settings) for cluster in clusters]
            rows = [key | one._asdict() | {"id": one.records[0]} for one in papers]
            project.connection.execute(handed.insert(), rows)
    rounds.update(project, number, numbers=account.present.as_numbers())
    later = select(search_round.c.id).where(project.owns(search_round), search_round.c.id > number)
    if project.connection.scalar(later) is None:
        project.connection.execute(search_round.insert().values(project_id=project.id, id=number + 1))
