"""Keeps the bulk that only exports read, such as a paper's references, in a temporary file."""

import pickle
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from webapp.engine.types import Record

_BULKY_BYTES = 2000
_IN_MEMORY_BYTES = 8 << 20


class SpillFile:
    def __init__(self, key: str) -> None:
        """`key` names the mapping in a record's data that may go to the file."""
        self._key = key
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._end = 0
        self._names: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._last: tuple[int, dict[str, Any]] = -1, {}

    def close(self) -> None:
        with suppress(OSError):  # On a full disk, it tries again to write what nobody will read.
            self._file.close()

    def lighten(self, record: Record) -> Record:
        """Move a record's mapping to the file if it is large. The record reads as before."""
        values = record.data.get(self._key) if self._key else None
        if not values:
            return record
        packed = pickle.dumps(values)
        if len(packed) > _BULKY_BYTES:
            record.fingerprint()  # Later it would have to fetch the values again.
            names = tuple(values)
            shared_names = self._names.setdefault(names, names)
            record.data[self._key] = _Spilled(self, shared_names, self._append(packed), len(packed))
        return record

    def _append(self, packed: bytes) -> int:
        """Write at the end of the file, and return where."""
        position = self._end
        try:
            self._file.seek(position)
            self._file.write(packed)
            self._file.flush()
        except OSError as error:
            raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from error
        self._end += len(packed)
        return position

    def load(self, position: int, size: int) -> dict[str, Any]:
        if self._last[0] != position:
            self._file.seek(position)
            self._last = position, pickle.loads(self._file.read(size))
        return self._last[1]


class _Spilled(Mapping[str, Any]):
    """A mapping whose values are in the file. Its keys are in memory."""

    __slots__ = "_names", "_place", "_spill"

    def __init__(self, spill: SpillFile, names: tuple[str, ...], position: int, size: int) -> None:
        self._spill = spill
        self._names = names
        self._place = (position, size)

    def __getitem__(self, name: str) -> Any:
        return self._spill.load(*self._place)[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._names else default

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
