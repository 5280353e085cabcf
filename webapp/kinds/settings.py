"""A kind's settings, declared once for the command line, the settings page and the Python API."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

from webapp.common.errors import InputError


class Setting(NamedTuple):
    """A setting, whose type is its default's: text, a list of names, a switch that is off, or a number from 0 to 1."""

    name: str
    label: str
    help: str
    default: str | list[str] | bool | float
    choices: Sequence[str] = ()
    flag: str = ""
    """Its flag, where that is not its name with hyphens."""
    names_source: bool = False
    """Whether its value is the name of one of the project's sources, or a list of them."""
    in_dashboard: bool = True
    matches: bool = True
    """Whether it can change which records are merged."""
    lists_names: bool = False
    """Whether its text is names with commas between. A program may then give a list instead."""
    leaves_out: str = ""
    """What it drops from every exported record while it is on, if that is all that it does."""

    @property
    def option(self) -> str:
        return self.flag or "--" + self.name.replace("_", "-")

    def parse(self, value: Any) -> str | list[str] | bool | float:
        """The value as it is kept. Raises `InputError` if this setting cannot have it."""
        if isinstance(self.default, list):
            return self._as_names(value)
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise self._refusal("true or false", value)
            return value
        if isinstance(self.default, float):
            return self._as_share(value)
        return self._as_text(value)

    def _as_names(self, value: Any) -> list[str]:
        if not (isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)):
            raise self._refusal("a list of names", value)
        return list(dict.fromkeys(filter(None, value)))

    def _as_share(self, value: Any) -> float:
        with suppress(TypeError, ValueError, OverflowError):
            if not isinstance(value, bool) and 0 <= float(value) <= 1:
                return float(value)
        raise self._refusal("a number from 0 to 1", value)

    def _as_text(self, value: Any) -> str:
        if self.choices and value not in self.choices:
            raise self._refusal(f"one of {', '.join(self.choices)}", value)
        if self.lists_names and isinstance(value, list | tuple):
            if not all(isinstance(name, str) and "," not in name for name in value):
                raise self._refusal("a list of names without commas", value)
            return ",".join(value)
        if not isinstance(value, str | PurePath):
            raise self._refusal("a list of names" if self.lists_names else "text", value)
        return str(value)

    def _refusal(self, wanted: str, value: Any) -> InputError:
        return InputError(f"{self.name} must be {wanted}, not {value!r}.")


def resolve(declared: Sequence[Setting], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every setting's value: the given one, checked, or else the default."""
    unknown = given.keys() - {setting.name for setting in declared}
    if unknown:
        known = ", ".join(setting.name for setting in declared) or "none"
        raise InputError(f"Unknown setting: {', '.join(sorted(unknown))}. The settings are: {known}.")
    return {setting.name: setting.parse(given.get(setting.name, setting.default)) for setting in declared}


def named_sources(declared: Sequence[Setting], settings: Mapping[str, Any]) -> Iterator[str]:
    for setting in declared:
        value = settings.get(setting.name)
        if setting.names_source and value:
            yield from [value] if isinstance(value, str) else value


def require_sources(names: Iterable[str], existing: Collection[str]) -> None:
    """Refuse a name that no search or source has, since it would silently do nothing."""
    folded = {name.casefold() for name in existing}
    for name in names:
        if name.casefold() not in folded:
            known = ", ".join(sorted(existing, key=str.casefold)) or "none yet"
            raise InputError(f"There is no search or source called “{name}”. The names are: {known}.")
