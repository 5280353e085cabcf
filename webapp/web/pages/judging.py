"""Puts the review queue to a model or an outside agent. Nothing is sent until the user presses the button."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from flask import request
from werkzeug import Response

from webapp.common.errors import InputError
from webapp.engine.types import Data
from webapp.judges import agents
from webapp.judges.options import BadOption, JudgeOptions, available, providers, rechecker
from webapp.store import review_queue
from webapp.store.answers import ProjectAnswers
from webapp.store.history import actions
from webapp.store.outcome import StoredOutcome
from webapp.store.runs import queue
from webapp.web import context
from webapp.web.pages.exports import stream

blueprint = context.project_blueprint("judging")
_FIELDS = ("judge", "model", "base_url", "context", "recheck_model")
_WARNINGS_SHOWN = 3
_CONCURRENCY_DIGITS = 8
_IN_THE_FORM = {
    "base_url": "Fill in “Server address”, such as http://localhost:11434/v1.",
    "model": "Fill in “Model” with the name of a model on your server.",
    "judge": "To use a server address, choose “Your own server” as the provider. Otherwise leave the address empty.",
    "concurrency": "“Most requests at once” must be a whole number, 1 or more.",
}


def _options() -> JudgeOptions:
    typed = {name: request.values.get(name, "").strip() for name in (*_FIELDS, "concurrency")}
    given: dict[str, Any] = {name: text for name, text in typed.items() if text}
    if "concurrency" in given:
        text = typed["concurrency"]
        # Anything but a number becomes 0, which the options refuse in their own words.
        given["concurrency"] = int(text) if text.isdecimal() and len(text) <= _CONCURRENCY_DIGITS else 0
    return JudgeOptions(**given)


@blueprint.get("/judge")
def index() -> str:
    options, chain, second, complaint = JudgeOptions(), [], None, ""
    try:
        options = _options()
        chain, second = providers(options), rechecker(options)
    except BadOption as error:
        chain, complaint = [], _IN_THE_FORM[error.option]
    except InputError as error:
        chain, complaint = [], str(error).replace("The base URL", "The server address")
    with context.outcome() as outcome:
        pairs = review_queue.for_a_judge(outcome)
        report = outcome.about["facts"].get("judging")
        return context.render(
            "judge.html",
            outcome,
            pairs=len(pairs),
            shown=review_queue.digest(pairs),
            options=options,
            fields=(*_FIELDS, "concurrency"),
            chain=chain,
            second=second,
            complaint=complaint,
            with_key=available(),
            report=report,
            failures=_still_failing(outcome, report["dead_letters"], pairs) if report else [],
        )


def _still_failing(outcome: StoredOutcome, failed: list[Data], unjudged: list[tuple[int, int]]) -> list[Data]:
    """The failed requests, each with only those of its pairs that nobody has settled since."""
    failed_pairs = [pair for failure in failed for pair in failure["pairs"]]
    cluster_of = outcome.clusters_of([record for pair in unjudged + failed_pairs for record in pair])

    def clusters(pair: Iterable[int]) -> frozenset[int | None]:
        return frozenset(map(cluster_of.get, pair))

    waiting = set(map(clusters, unjudged))
    failures = []
    for failure in failed:
        # The pairs of a failed re-check have a first verdict, so they never wait, and are all listed.
        pairs = [pair for pair in failure["pairs"] if failure["recheck"] or clusters(pair) in waiting]
        if pairs:
            failures.append(failure | {"pairs": pairs})
    return failures


@blueprint.post("/judge")
def send() -> Response:
    options = _options()
    chain = providers(options)
    if not chain:
        raise InputError("No provider is set up, so nothing was sent.")
    # This refuses a second model that cannot be used, before anything is queued.
    rechecker(options)
    with context.outcome(write=True) as outcome:
        pairs = review_queue.for_a_judge(outcome)
        if not pairs or review_queue.digest(pairs) != request.form.get("shown"):
            raise review_queue.Stale(
                "The pairs have changed since this page was drawn, so nothing was sent. Look again."
            )
        consent = {"who": context.who(), "pairs": pairs, "options": asdict(options)}
        queue.add_judging(outcome.project, f"Judged by {chain[0].model}", consent)
    return context.back()


@blueprint.get("/judge/pairs.json")
def emit() -> Response:
    def write(outcome: StoredOutcome) -> Iterator[bytes]:
        return agents.emit(outcome.kind, review_queue.for_a_judge(outcome), outcome, project=outcome.project.name)

    return stream(write, "pairs.json")


@blueprint.post("/judge/verdicts")
def ingest() -> Response:
    with context.reading() as project:
        emitted = agents.read_emitted(project.kind, context.uploads("pairs")[0])
    with context.outcome() as outcome:
        records = (record for record, _ in outcome.records())
        usable, warnings = agents.read_verdicts(emitted, context.uploads("verdicts")[0], records)
    stored = ProjectAnswers(context.store(), project.id, context.who())
    stored.save(usable)
    with context.writing() as project:
        queue.add(project, "Verdicts uploaded")
        taken = f"{actions.get(project, stored.action_id).summary}. " if stored.action_id else ""
    context.tell(
        f"{taken}Verdicts read: {len(usable):,}, of {len(emitted.pairs):,} pairs. A pair without one stays in review.",
        undo=stored.action_id,
    )
    for warning in warnings[:_WARNINGS_SHOWN]:
        context.tell(warning, tone="warning")
    if len(warnings) > _WARNINGS_SHOWN:
        context.tell(f"There are {len(warnings) - _WARNINGS_SHOWN:,} more warnings.", tone="warning")
    return context.back()
