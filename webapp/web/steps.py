"""A project's navigation: the steps, which each show their state, and the tools."""

from typing import NamedTuple

from flask import request

from webapp.common.phrases import counted
from webapp.kinds.base import Kind
from webapp.store import aside, batches, file_warnings, sheet
from webapp.store.outcome import StoredOutcome
from webapp.store.projects import Project


class Step(NamedTuple):
    name: str
    pages: dict[str, str]
    """The name of each page, by its endpoint. The first is where the step starts."""
    state: str = ""
    """Its class on the page: "todo", "done" or "ready". It is empty while the step has nothing to work on."""
    says: str = ""

    @property
    def start(self) -> str:
        return next(iter(self.pages))


def steps(project: Project, outcome: StoredOutcome | None) -> list[Step]:
    """The steps in their order. Only a kind whose records are screened has Prepare."""
    pages = _pages(project.kind)
    if outcome is None or not (outcome.about["batches"] or outcome.unread):
        states = {"Files": ("todo", "Not read yet" if batches.has_any(project) else "Add your files")}
    else:
        states = _states(outcome)
    return [Step(_label(project.kind, key), its_pages, *states.get(key, ())) for key, its_pages in pages.items()]


def _label(kind: Kind, step: str) -> str:
    return "Searches" if step == "Files" and kind.searched else step


def _pages(kind: Kind) -> dict[str, dict[str, str]]:
    has_prepare = bool(kind.screening.categories)
    the_list = {"clusters.index": f"All {kind.noun}s"}
    review = {
        "review.queue": "One by one",
        "review.listed": "List",
        "review.bulk": "In bulk",
        "judging.index": "Model or agent",
    }
    check = {"check.merges": "Audit sheet", "check.apart": "Kept apart", "check.by_model": "Decided by a model"}
    if not has_prepare:
        check |= the_list
    check["check.spot_check"] = "Spot check"
    export = {"exports.index": "Downloads", "reports.report": "Counts and methods"}
    if kind.searched:
        check |= {"reports.known": "Known papers", "look_up.index": "Look up"}
        export["reports.changed"] = "Changed papers"

    pages = {"Files": {"files.index": _label(kind, "Files")}, "Review": review, "Check": check}
    if has_prepare:
        pages["Prepare"] = the_list | {"preparing.aside_index": "Set aside", "preparing.studies_index": "Studies"}
    pages["Export"] = export
    return pages


def _states(outcome: StoredOutcome) -> dict[str, tuple[str, str]]:
    """Each step's state, and what it says."""
    amiss = _amiss_in_files(outcome)
    pairs = outcome.awaiting_review
    doubtful = sheet.doubtful(outcome)
    files = counted(len(outcome.about["batches"]), "file")
    set_aside = len(outcome.set_aside) if aside.is_used(outcome.project) else 0
    return {
        "Files": ("todo", amiss) if amiss else ("done", f"{files} read"),
        "Review": ("todo", f"{counted(pairs, 'pair')} to answer") if pairs else ("done", "Nothing to answer"),
        "Check": ("todo", counted(doubtful, "doubtful merge")) if doubtful else ("done", "Nothing doubtful"),
        "Prepare": ("ready", f"{set_aside:,} set aside" if set_aside else "Optional"),
        "Export": ("ready", "May still change" if amiss or pairs or doubtful else "Ready"),
    }


def _amiss_in_files(outcome: StoredOutcome) -> str:
    """The plainest sign that records are missing, if there is any."""
    if outcome.unread:
        return f"{counted(len(outcome.unread), 'file')} not read"
    cut = file_warnings.cut_files(outcome.project)
    if cut:
        return f"{counted(len(cut), 'file')} cut short"
    differing = file_warnings.searches_off_their_count(outcome.project)
    if differing:
        return f"{counted(differing, 'count')} not as expected"
    return ""


def current(every: list[Step], tab: str) -> Step | None:
    """The step that lists this page, or else the one that its template names in `tab`."""
    for step in every:
        if request.endpoint in step.pages:
            return step
    if tab == "Files":
        return every[0]
    return next((step for step in every if step.name == tab), None)


def of_cluster(kind: Kind) -> str:
    """The step of a cluster's pages: that of the list of all clusters, unless a link from Check led there."""
    is_from_check = request.args.get("from") or request.args.get("place")
    return "Prepare" if kind.screening.categories and not is_from_check else "Check"
