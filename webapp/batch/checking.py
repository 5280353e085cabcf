"""Makes a file's import check while its records go by."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence

from webapp.audit.batches import ImportCheck, source_name
from webapp.common.controls import on_one_line
from webapp.common.phrases import counted, shortened
from webapp.formats import archive, spreadsheet
from webapp.formats.types import Entry, InputFile, Layout, Problem
from webapp.kinds.base import Kind

_SAMPLE_SIZE = 3
_SHOWN_CHARACTERS = 300
_LETTER_BEYOND_ASCII = re.compile(r"[^\W\0-\x7f]")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")
_AROUND_A_LETTER = 40
_REPLACEMENT = "\ufffd"


class Checker:
    def __init__(self, kind: Kind, file: InputFile, layout: Layout | None) -> None:
        self._kind = kind
        self._file = file
        self._layout = layout
        self._key_fields = kind.reader.key_fields
        self.inspector = kind.reader.inspector()
        self.inspector.see_columns(layout.columns if layout else ())
        self._is_text = not (archive.is_zip(file) or spreadsheet.is_workbook(file))
        self._is_guessed = self._is_text and file.encoding_is_guessed
        self._letters: dict[str, None] = {}
        """Stretches of text with a letter beyond ASCII, by which a person can judge the encoding."""
        self._signs: dict[str, None] = {}
        """Stretches with only a dash or a quotation mark beyond ASCII, which are shown if there is nothing better."""
        self._garbled: list[str] = []
        """The places of the records that hold replacement characters."""
        self._replacements = 0
        self._records = 0
        self._filled: Counter[str] = Counter()
        self._sample: list[Entry] = []
        self._stride = 1

    def see(self, entry: Entry) -> None:
        # Every other one is dropped when there are too many, so the sample stays even over a file of any length.
        if self._records % self._stride == 0:
            self._sample.append(entry)
            if len(self._sample) == 2 * _SAMPLE_SIZE:
                self._sample = self._sample[::2]
                self._stride *= 2
        self._records += 1
        data = entry.data
        self._filled.update([name for name in self._key_fields if data.get(name) or self._kind.view.text(data, name)])
        if _REPLACEMENT in entry.raw:
            self._garbled.append(entry.place)
            self._replacements += entry.raw.count(_REPLACEMENT)
        if self._is_guessed and len(self._letters) < _SAMPLE_SIZE and not entry.raw.isascii():
            self._note_letters(entry.raw)
        self.inspector.see(entry)

    def result(self, problems: Sequence[Problem]) -> ImportCheck:
        sample = self._sample
        if len(sample) > _SAMPLE_SIZE:
            sample = [sample[0], sample[len(sample) // 2], sample[-1]]
        check = ImportCheck(
            encoding=self._file.encoding if self._is_text else "",
            fields={name: round(self._filled[name] / (self._records or 1), 4) for name in self._key_fields},
            sample=list(map(self._shown, sample)),
            warnings=self.inspector.warnings(self._filled, self._records),
        )
        databases = self.inspector.databases()
        if databases:
            check["databases"] = databases
            platform = self.inspector.search().platform
            misnamed = self._kind.searches.misnamed(source_name(self._file.name), platform, databases)
            if misnamed:
                check["warnings"].append(misnamed)
        note_cut(check, problems)
        letters = list(self._letters or self._signs)
        if letters:
            check["letters"] = letters
        advice = self.inspector.advice(self._filled)
        if advice:
            check["advice"] = advice
        if self._garbled and self._is_text and self._replacements > self._replacements_in_the_bytes():
            check["warnings"].append(
                f"Some characters could not be decoded in {counted(len(self._garbled), 'record')}, first at "
                f"{self._garbled[0]}. If names or titles look wrong, read the file with another encoding."
            )
        layout = self._layout
        if layout:
            check["columns"] = {name: field for name, field in zip(layout.columns, layout.fields, strict=True) if field}
            check["guessed"] = layout.guessed
        return check

    def _note_letters(self, raw: str) -> None:
        letter = _LETTER_BEYOND_ASCII.search(raw)
        found = letter or _BEYOND_ASCII.search(raw)
        shown = self._letters if letter else self._signs
        if found and len(shown) < _SAMPLE_SIZE:
            before = raw[max(found.start() - _AROUND_A_LETTER, 0) : found.start()].rpartition("\n")[2]
            after = raw[found.start() : found.start() + _AROUND_A_LETTER].partition("\n")[0]
            shown[on_one_line(before + after)] = None

    def _replacements_in_the_bytes(self) -> int:
        """Count the characters that the database itself had lost, with which no other encoding would help."""
        if not codecs.lookup(self._file.encoding).name.startswith("utf-8"):
            return 0
        return sum(piece.count(_REPLACEMENT.encode()) for piece in self._file.pieces(1 << 22))

    def _shown(self, entry: Entry) -> dict[str, str]:
        texts = ((name, self._kind.view.text(entry.data, name)) for name in self._key_fields)
        return {"place": entry.place} | {name: shortened(text, _SHOWN_CHARACTERS) for name, text in texts}


def note_cut(check: ImportCheck, problems: Sequence[Problem]) -> None:
    for problem in problems:
        if problem.is_cut:
            check["cut"] = f"At {problem.place}: {problem.message}"
