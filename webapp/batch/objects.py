"""Turns what a program holds in memory into files, so that it is read just as a file is."""

import io
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from os import PathLike
from typing import Any, Protocol, TypeGuard, runtime_checkable

import numpy as np
import orjson

from webapp.common.errors import InputError
from webapp.formats.json_reader import LIST_KEYS, list_key
from webapp.formats.types import InputFile
from webapp.kinds.base import Kind

_COLUMNS_LISTED = 30


@runtime_checkable
class Frame(Protocol):
    """What is used of a pandas DataFrame, so that pandas need not be installed."""

    @property
    def columns(self) -> Any: ...

    def to_dict(self, *args: Any, **kwargs: Any) -> Any: ...


def rows_of(table: Frame | Iterable[Any], what: str) -> list[Any]:
    """Return the rows of a DataFrame as dictionaries, or the items of anything else. `what` names it in an error."""
    if isinstance(table, Frame):
        repeated = [name for name, count in Counter(table.columns).items() if count > 1]
        if repeated:
            raise InputError(f"{what} has two columns called {repeated[0]!r}. Rename or drop one.")
        return list(table.to_dict(orient="records"))
    if not _is_table(table):
        raise InputError(f"{what} must be a list or a DataFrame, not a {type(table).__name__}.")
    return list(table)


def unwrapped(value: Mapping[str, Any], what: str) -> tuple[Any, dict[str, Any]]:
    """Return the records of `{"claims": [...]}`, and the values beside them. A lone record is a list of one."""
    plain: dict[str, Any] = {str(key): rows_of(part, what) if _is_table(part) else part for key, part in value.items()}
    lists = [key for key, part in plain.items() if isinstance(part, list)]
    key = list_key(plain)
    if key is None and lists and len(lists) == len(plain):
        raise InputError(f"{what} holds several lists. If they are columns, make a DataFrame of it.")
    if key is None:
        return [value], {}
    others = [other for other in lists if other != key and other.lower() in LIST_KEYS and plain[other]]
    if others:
        raise InputError(f"{what} holds both {key!r} and {others[0]!r}. Pass the lists one by one.")
    beside = {name: part for name, part in plain.items() if name != key and name not in lists}
    if not isinstance(plain[key], dict):
        return plain[key], beside
    rows, further = unwrapped(plain[key], what)
    return rows, beside | further


def _is_table(value: Any) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def records_of(kind: Kind, rows: list[Any], what: str, first_row: int = 0) -> list[Mapping[Any, Any]]:
    """Make each row a record. A text becomes the main field, with the row's number as its id."""

    def record(number: int, row: Any) -> Mapping[Any, Any]:
        if isinstance(row, Mapping):
            return row
        if not (isinstance(row, str) or is_missing(row)):
            cause = f"is a {type(row).__name__}, not a dictionary or a text"
            raise InputError(f"{what}, item {number + 1}, {cause}. Pass several lists or files as read(*sources).")
        named = {} if kind.searched else {"id": first_row + number}
        return named | {kind.view.fields[0].name: row if isinstance(row, str) else None}

    return [record(number, row) for number, row in enumerate(rows)]


def require_columns(mapping: Mapping[str, str], keys: Iterable[Any]) -> None:
    """Refuse a mapping of a column that no row has, which would otherwise have no effect."""
    existing = {_spelling(key): str(key) for key in keys}
    for column in mapping:
        if existing and _spelling(column) not in existing:
            listed = ", ".join(map(repr, list(existing.values())[:_COLUMNS_LISTED]))
            raise InputError(f"There is no column {column!r}. The columns are: {listed}.")


def _spelling(column: Any) -> str:
    return "".join(filter(str.isalnum, str(column).casefold()))


def as_file(name: str, what: str, rows: Iterable[Any], beside: Mapping[str, Any] | None = None) -> InputFile:
    """Write the rows as a JSON array, within an object if there is something `beside` them."""
    lines = [dumped(row, f"{what}, item {position},") for position, row in enumerate(rows, 1)]
    content = b"[" + b",\n".join(lines) + b"]"
    if beside:
        content = b'{"metadata": ' + dumped(beside, what) + b', "items": ' + content + b"}"
    return InputFile(name, io.BytesIO(content))


def dumped(value: Any, what: str) -> bytes:
    plain = {str(key): part for key, part in value.items()} if isinstance(value, Mapping) else value
    try:
        return orjson.dumps(plain, _plain, orjson.OPT_PASSTHROUGH_DATETIME)
    except TypeError as error:
        raise InputError(f"{what} holds a value that JSON cannot: {error.__cause__ or error}.") from error


def is_missing(value: Any) -> bool:
    is_nan = isinstance(value, float | np.floating) and bool(np.isnan(value))
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _plain(value: Any) -> Any:
    """Turn a value of pandas, numpy or the standard library into one that JSON can hold."""
    if is_missing(value):
        return None
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.ndarray):
        return list(value)
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.generic) and not isinstance(value, np.timedelta64):
        return value.item()
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    is_of_pandas = type(value).__module__.startswith("pandas")
    if is_of_pandas or isinstance(value, Decimal | timedelta | np.timedelta64 | PathLike):
        return str(value)
    raise TypeError(f"a {type(value).__name__}. Turn it into text, a number or a list")
