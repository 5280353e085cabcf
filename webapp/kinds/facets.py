"""Reads the criteria that a user wrote, in an address or on the command line."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from typing import TypeVar

from webapp.audit.facets import GAPS, AsideRule, Criteria, as_reason, year_range
from webapp.common.controls import on_one_line
from webapp.common.errors import InputError
from webapp.kinds.base import Kind
from webapp.kinds.settings import require_sources

Filtering = TypeVar("Filtering", bound=Criteria)
NAMES = tuple(field.name for field in fields(Criteria))
REASON_LENGTH = 200
_LISTS = ("category", "language", "not_language", "lacks")


def read_criteria(kind: Kind, given: Mapping[str, Sequence[str]]) -> Criteria:
    """Read the values that are given under each name. Where a value cannot hold a comma, commas part several."""
    values = {name: [one.strip() for one in given.get(name, ()) if one.strip()] for name in NAMES}
    for name in _LISTS:
        values[name] = [part.strip() for one in values[name] for part in one.split(",") if part.strip()]
    for name in "year", "source", "retracted":
        if len(values[name]) > 1:
            raise InputError(f"“{name}” can be given only once.")
    year = "".join(values["year"])
    year_range(year)  # It refuses what is no range of years.
    return Criteria(
        _among("category", values["category"], list(kind.screening.categories)),
        tuple(dict.fromkeys(map(kind.screening.language_name, values["language"]))),
        tuple(dict.fromkeys(map(kind.screening.language_name, values["not_language"]))),
        year,
        "".join(values["source"]),
        tuple(values["only"]),
        bool(_among("retracted", values["retracted"], ["yes"])),
        _among("lacks", values["lacks"], list(GAPS)),
    )


def _among(name: str, values: Sequence[str], choices: Sequence[str]) -> tuple[str, ...]:
    for value in values:
        if value.lower() not in choices:
            raise InputError(f"“{name}” cannot be “{value[:40]}”. It can be: {', '.join(choices) or 'nothing here'}.")
    return tuple(dict.fromkeys(value.lower() for value in values))


def read_rule(kind: Kind, text: str) -> AsideRule:
    """A rule as `--set-aside` takes it, such as "category=preprint&year=..2009&reason=Old preprints"."""
    given: dict[str, list[str]] = {}
    conditions, _, reason = text.partition("&reason=")
    for condition in conditions.split("&"):
        name, _, value = (part.strip() for part in condition.partition("="))
        name = "not_language" if name == "language!" else name
        if name not in NAMES or not value.strip(", "):
            raise InputError(
                f"“{condition[:60]}” is no filter to set papers aside by. Write NAME=VALUE, as in "
                f"category=meeting-abstract,registration or year=..2009. The names are: {', '.join(NAMES)}."
            )
        given.setdefault(name, []).append(value)
    criteria = read_criteria(kind, given)
    if not reason:
        reason = as_reason(list(criteria.phrases(kind.screening.categories)))
    return AsideRule(criteria, checked_reason(reason))


def checked_reason(text: str) -> str:
    reason = on_one_line(text).rstrip(".")
    if not 0 < len(reason) <= REASON_LENGTH:
        raise InputError(f"Give a reason of at most {REASON_LENGTH} characters. The report counts the papers by it.")
    return reason


def with_names(criteria: Filtering, existing: Collection[str]) -> Filtering:
    """The criteria with each search's name as it is spelled. One that does not exist is refused."""
    require_sources(criteria.sources, existing)
    spelled = {name.casefold(): name for name in existing}
    return criteria.renamed(lambda name: name if name in existing else spelled[name.casefold()])


def rules_among(rules: Sequence[AsideRule], existing: Collection[str]) -> list[AsideRule]:
    return [AsideRule(with_names(criteria, existing), reason) for criteria, reason in rules]
