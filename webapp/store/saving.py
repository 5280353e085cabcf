"""Stores a file's bytes, and finds each record's text in them. `originals` reads both back."""

import zlib
from itertools import product

from webapp.formats.types import InputFile
from webapp.store import originals
from webapp.store.folder import Store
from webapp.store.tables import chunk

_COMPRESSION = 3
_LONGEST_GAP = 1 << 15
"""How far after one record's text the next one's is looked for."""


def save(store: Store, project_id: int, batch_id: int, file: InputFile) -> None:
    for number, piece in enumerate(file.pieces(originals.CHUNK_BYTES)):
        row = {
            "project_id": project_id,
            "batch_id": batch_id,
            "id": number,
            "content": zlib.compress(piece, _COMPRESSION),
        }
        with store.write(project_id, bulk=True) as project:
            project.connection.execute(chunk.insert().values(row))


class Finder:
    """Finds records' texts in a stored file, in the order in which they were read."""

    def __init__(self, store: Store, project_id: int, batch_id: int) -> None:
        self._store = store
        self._project_id = project_id
        self._batch_id = batch_id
        self._forms = list(product(("utf-8", "cp1252", "utf-16-le", "gb18030"), ("\n", "\r\n")))
        """The encodings and line ends to try, the last that worked first."""
        self._window = b""
        self._searched = b""
        """The window, with each carriage return made a line feed."""
        self._window_start = 0
        self._position = 0
        self._next_chunk = 0
        self._at_end = False

    def columns(self, raw: str) -> dict[str, object]:
        """Return the columns `raw` and `span` for a record's text.

        A text that the file does not hold as it is, such as a workbook's row, is stored with its record.
        """
        for form in self._forms:
            encoding, newline = form
            wanted = raw.replace("\n", newline).encode(encoding, "replace")
            reach = len(wanted) + _LONGEST_GAP
            self._load(reach)
            start = self._searched.find(wanted.replace(b"\r", b"\n"), self._position, self._position + reach)
            if start >= 0 and originals.as_read(self._window[start : start + len(wanted)], encoding) == raw:
                self._position = start + len(wanted)
                self._forms.remove(form)
                self._forms.insert(0, form)
                return {"raw": "", "span": (self._window_start + start, len(wanted), encoding)}
        return {"raw": raw, "span": None}

    def _load(self, reach: int) -> None:
        """Read on until the window holds `reach` bytes after the position, or the file ends."""
        while len(self._window) - self._position < reach and not self._at_end:
            with self._store.read(self._project_id) as project:
                piece = originals.chunk_at(project, self._batch_id, self._next_chunk)
            self._window = self._window[self._position :] + piece
            # Web of Science ends some lines of a record with a carriage return alone.
            self._searched = self._window.replace(b"\r", b"\n")
            self._window_start += self._position
            self._position = 0
            self._next_chunk += 1
            self._at_end = not piece
