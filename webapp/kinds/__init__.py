"""The kinds of record. To add one, write a module whose `KIND` is a `base.Kind`, and name it in `NAMES`."""

from importlib import import_module
from typing import Any

from webapp.errors import InputError
from webapp.kinds.base import Kind

NAMES = ("papers", "claims", "checklist", "review")


def get(name: str) -> Kind[Any]:
    if name not in NAMES:
        raise InputError(f"Unknown kind {name!r}. The kinds are: {', '.join(NAMES)}.")
    kind: Kind[Any] = import_module(f"{__name__}.{name}").KIND
    return kind


def every() -> list[Kind[Any]]:
    return [get(name) for name in NAMES]
