"""Puts the review queue to a model or an outside agent. Nothing is sent until the user presses the button."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from flask import request
from werkzeug import Response

from webapp.engine.types import fingerprint
from webapp.errors import InputError
from webapp.judges import agents
from webapp.judges.options import JudgeOptions, available, providers, rechecker
from webapp.store import review, runs
from webapp.store.answers import ProjectAnswers
from webapp.store.results import Results
from webapp.web import context
from webapp.web.pages.exports import stream

blueprint = context.project_blueprint("judging")
_FIELDS = ("judge", "model", "base_url", "context", "recheck_model")
_WARNINGS_SHOWN = 3


def _options() -> JudgeOptions:
    given: dict[str, Any] = {name: value for name in _FIELDS if (value := request.values.get(name, "").strip())}
    return JudgeOptions(**given, concurrency=context.number("concurrency", JudgeOptions.concurrency))


@blueprint.get("/judge")
def index() -> str:
    options, chain, second, complaint = JudgeOptions(), [], None, ""
    try:
        options = _options()
        chain, second = providers(options), rechecker(options)
    except InputError as error:
        chain, complaint = [], str(error)
    with context.results() as results:
        pairs = review.for_a_judge(results)
        return context.render(
            "judge.html",
            results,
            pairs=len(pairs),
            shown=review.digest(pairs),
            options=options,
            fields=(*_FIELDS, "concurrency"),
            chain=chain,
            second=second,
            complaint=complaint,
            with_key=available(),
            report=results.about["facts"].get("judging"),
        )


@blueprint.post("/judge")
def send() -> Response:
    options = _options()
    if not (chain := providers(options)):
        raise InputError("No provider is set up, so nothing was sent.")
    rechecker(options)
    with context.results(write=True) as results:
        pairs = review.for_a_judge(results)
        if not pairs or review.digest(pairs) != request.form.get("shown"):
            raise review.Stale("The pairs have changed since this page was drawn, so nothing was sent. Look again.")
        consent = {"who": context.who(), "pairs": pairs, "options": asdict(options)}
        runs.queue_judging(results.project, f"Judged by {chain[0].model}", consent)
    return context.back()


@blueprint.get("/judge/pairs.json")
def emit() -> Response:
    def write(results: Results) -> Iterator[bytes]:
        records = (record for record, _ in results.records())
        return agents.emit(results.kind, records, results.run, review.for_a_judge(results), results)

    return stream(write, "pairs.json")


@blueprint.post("/judge/verdicts")
def ingest() -> Response:
    with context.reading() as project:
        emitted = agents.read_emitted(project.kind, context.uploads("pairs")[0])
    heard, warnings = agents.read_verdicts(emitted, context.uploads("verdicts")[0])
    with context.results() as results:
        held = {fingerprint(record.data) for record, _ in results.records()}
    usable = [answer for answer in heard if held.issuperset(answer.key)]
    if len(usable) < len(heard):
        warnings.insert(
            0, f"Verdicts on records that this project does not have were left out: {len(heard) - len(usable)}."
        )
    stored = ProjectAnswers(context.store(), project.id, context.who())
    stored.save(usable)
    with context.writing() as project:
        runs.queue(project, "Verdicts uploaded")
    context.tell(
        f"Verdicts read: {len(usable):,}, of {len(emitted.pairs):,} pairs. A pair without one stays in review.",
        undo=stored.action_id,
    )
    for warning in warnings[:_WARNINGS_SHOWN]:
        context.tell(warning, tone="warning")
    if len(warnings) > _WARNINGS_SHOWN:
        context.tell(f"There are {len(warnings) - _WARNINGS_SHOWN:,} more warnings.", tone="warning")
    return context.back()
