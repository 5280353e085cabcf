"""Stores an uploaded file, and finds where it holds each record's text. `originals` reads both back."""

import zlib
from itertools import product

from webapp.formats.types import InputFile
from webapp.store.folder import Store
from webapp.store.originals import CHUNK_BYTES, as_read, chunk_at
from webapp.store.tables import chunk

_LONGEST_GAP = 1 << 15


def save(store: Store, project_id: int, batch_id: int, file: InputFile) -> None:
    for number, piece in enumerate(file.pieces(CHUNK_BYTES)):
        row = {"project_id": project_id, "batch_id": batch_id, "id": number, "content": zlib.compress(piece, 3)}
        with store.write(project_id, bulk=True) as project:
            project.connection.execute(chunk.insert().values(row))


class Finder:
    """Finds records' texts in a stored file, in the order in which they were read."""

    def __init__(self, store: Store, project_id: int, batch_id: int) -> None:
        self._store, self._project_id, self._batch_id = store, project_id, batch_id
        self._forms = list(product(("utf-8", "cp1252", "utf-16-le", "gb18030"), ("\n", "\r\n")))
        self._window = self._searched = b""
        self._window_start = self._position = self._next_chunk = 0
        self._at_end = False

    def columns(self, raw: str) -> dict[str, object]:
        """A text that the file does not hold as it is, such as a workbook's row, is stored with its record."""
        for form in self._forms:
            encoding, newline = form
            wanted = raw.replace("\n", newline).encode(encoding, "replace")
            reach = len(wanted) + _LONGEST_GAP
            self._load(reach)
            start = self._searched.find(wanted.replace(b"\r", b"\n"), self._position, self._position + reach)
            if start >= 0 and as_read(self._window[start : start + len(wanted)], encoding) == raw:
                self._position = start + len(wanted)
                self._forms.sort(key=form.__ne__)
                return {"raw": "", "span": (self._window_start + start, len(wanted), encoding)}
        return {"raw": raw, "span": None}

    def _load(self, reach: int) -> None:
        while len(self._window) - self._position < reach and not self._at_end:
            with self._store.read(self._project_id) as project:
                piece = chunk_at(project, self._batch_id, self._next_chunk)
            self._window = self._window[self._position :] + piece
            # Web of Science ends some lines of a record with a carriage return alone.
            self._searched = self._window.replace(b"\r", b"\n")
            self._window_start += self._position
            self._position, self._next_chunk, self._at_end = 0, self._next_chunk + 1, not piece
