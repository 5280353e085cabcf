"""The filters and functions that templates use."""

import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from flask import Flask, request, url_for

from webapp.batch import intake
from webapp.common import limits
from webapp.common.phrases import counted, percent
from webapp.engine.types import AMBIGUOUS_RULE, ENGINE_RULES, JUDGE_RULES, Evidence, Judgement
from webapp.kinds.base import Kind
from webapp.store.by_people import PERSON_RULES
from webapp.store.history.edits import spelled
from webapp.web import context, filters, marking, stacks, steps

VERDICTS = {"merge": "Same", "separate": "Different", "review": "Unsure"}
_STARTED = int(time.time())


def count(number: int, noun: str = "") -> str:
    return counted(number, noun) if noun else f"{number:,}"


def moment(iso: str) -> str:
    local = datetime.fromisoformat(iso).astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def here(**changes: Any) -> str:
    """This page's address with some of its query changed."""
    kept = [(key, value) for key, value in request.args.items(multi=True) if key not in changes and value]
    query = urlencode(kept + [(key, value) for key, value in changes.items() if value])
    return f"{request.path}?{query}" if query else request.path


def asset(name: str) -> str:
    """A static file's address. It is new at each start, so that no browser keeps a file from before an upgrade."""
    return url_for("static", filename=name, v=_STARTED)


def all_rules(kind: Kind) -> dict[str, str]:
    return {**ENGINE_RULES, **kind.matcher.rules, **JUDGE_RULES, **PERSON_RULES}


def rule_name(rule: str) -> str:
    words = rule.replace("-", " ").replace("doi", "DOI").replace("pmid", "PMID")
    return words[:1].upper() + words[1:]


def rule_names(rules: Iterable[str]) -> dict[str, str]:
    return {rule: rule_name(rule) for rule in rules}


def evidence_of(judgement: Judgement) -> list[Evidence]:
    """What spoke for or against. A field that neither record has is left out, unless its absence counted."""
    of_fields = [one for one in judgement.evidence if one.field != "model"]
    return [one for one in of_fields if one.level != "missing" or one.weight]


def model_said(judgement: Judgement) -> str:
    """The model's own answer. That was "same" even where a rule then withheld the merge and sent it to review."""
    return VERDICTS["merge" if judgement.rule == AMBIGUOUS_RULE else judgement.verdict]


def field_label(kind: Kind, name: str) -> str:
    for field in kind.view.fields:
        if field.name == name:
            return field.label
    return name.replace("_", " ").capitalize()


def install(app: Flask) -> None:
    app.jinja_env.filters.update(
        condensed=marking.condensed,
        count=count,
        encoding_label=intake.encoding_label,
        moment=moment,
        percent=percent,
        rule_name=rule_name,
        spelled=spelled,
    )
    app.jinja_env.globals.update(
        all_rules=all_rules,
        asset=asset,
        current_step=steps.current,
        evidence_of=evidence_of,
        field_label=field_label,
        file_name=filters.file_name,
        here=here,
        limits=limits,
        line_fields=stacks.line_fields,
        messages=context.messages,
        model_said=model_said,
        rule_names=rule_names,
        step_of_cluster=steps.of_cluster,
        undone_note=context.undone_note,
        who=context.who,
    )
