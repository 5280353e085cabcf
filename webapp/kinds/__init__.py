"""The kinds of record. To add one, write a module whose `KIND` is a `base.Kind`, and list it here."""

from importlib import import_module

from webapp.common.errors import InputError
from webapp.kinds.base import Kind

_PACKAGES = {"papers": "papers", "claims": "claims", "checklist": "checklist", "review": "findings"}
"""Each kind's package, by the name that its command and its stored projects have."""
NAMES = tuple(_PACKAGES)


def get(name: str) -> Kind:
    if name not in NAMES:
        raise InputError(f"Unknown kind {name!r}. The kinds are: {', '.join(NAMES)}.")
    kind: Kind = import_module(f"{__name__}.{_PACKAGES[name]}").KIND
    return kind


def every() -> list[Kind]:
    return [get(name) for name in NAMES]
