"""A project's navigation: the steps, which each show their state, and the tools."""

from typing import NamedTuple

from flask import request

from webapp.common.phrases import counted
from webapp.store import aside, file_warnings, sheet
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project


class Step(NamedTuple):
    name: str
    pages: dict[str, str]
    """Each page's endpoint and name. The first is where the step starts."""
    state: str = ""
    """done or todo; empty while it has nothing to work on."""
    says: str = ""

    @property
    def start(self) -> str:
        return next(iter(self.pages))


def steps(project: Project, outcome: StoredOutcome | None) -> list[Step]:
    kind = project.kind
    first = "Searches" if kind.searched else "Files"
    review = {
        "review.queue": "One by one",
        "review.listed": "List",
        "review.bulk": "In bulk",
        "judging.index": "Model or agent",
    }
    listed = {"clusters.index": f"All {kind.noun}s"}
    check = {
        "check.merges": "Audit sheet",
        "check.apart": "Kept apart",
        "check.by_model": "Decided by a model",
        **({} if kind.screening.categories else listed),
        "reports.spot_check": "Spot check",
    }
    export = {"exports.index": "Downloads", "reports.report": "Counts and methods"}
    if kind.searched:
        check["reports.known"] = "Known papers"
        check["look_up.index"] = "Look up"
        export["reports.changed"] = "Changed papers"
    found = [Step(first, {"files.index": first}), Step("Review", review), Step("Check", check), Step("Export", export)]
    if kind.screening.categories:
        prepare = listed | {"preparing.aside_index": "Set aside", "preparing.studies_index": "Studies"}
        found.insert(3, Step("Prepare", prepare))
    if outcome is None or not (outcome.about["batches"] or outcome.unread):
        return [found[0]._replace(state="todo", says="Add your files"), *found[1:]]

    amiss, pairs, doubtful = _amiss_in_files(outcome), outcome.awaiting_review, sheet.doubtful(outcome)
    states = (
        (bool(amiss), amiss, f"{counted(len(outcome.about['batches']), 'file')} read"),
        (pairs, f"{counted(pairs, 'pair')} to answer", "Nothing to answer"),
        (doubtful, counted(doubtful, "doubtful merge"), "Nothing doubtful"),
    )
    for n, (open_, todo, done) in enumerate(states):
        found[n] = found[n]._replace(state="todo" if open_ else "done", says=todo if open_ else done)
    provisional = any(open_ for open_, _, _ in states)
    if kind.screening.categories:
        found[3] = found[3]._replace(state="ready", says="Setting aside" if aside.is_used(project) else "Optional")
    return [*found[:-1], found[-1]._replace(state="ready", says="May still change" if provisional else "Ready")]


def _amiss_in_files(outcome: StoredOutcome) -> str:
    """The plainest sign that records are missing, if there is any."""
    if outcome.unread:
        return f"{counted(len(outcome.unread), 'file')} not read"
    if cut := file_warnings.cut_files(outcome.project):
        return f"{counted(len(cut), 'file')} cut short"
    if differing := file_warnings.searches_off_their_count(outcome.project):
        return f"{counted(differing, 'count')} not as expected"
    return ""


def current(found: list[Step], tab: str) -> Step | None:
    """The step that lists this page, or else the one that its template names in `tab`."""
    listing = (step for step in found if request.endpoint in step.pages)
    return next(listing, None) or next(
        (step for step in found if step.name == tab), found[0] if tab == "Files" else None
    )
