"""Makes a file's import check while its records go by."""

from collections import Counter
from typing import Any

from webapp.audit.batches import ImportCheck
from webapp.formats import archive, spreadsheet
from webapp.formats.types import Entry, InputFile, Layout
from webapp.kinds.base import Kind
from webapp.plurals import counted

_SAMPLE_SIZE = 3
_SHOWN_CHARACTERS = 300


class Checker:
    def __init__(self, kind: Kind[Any], file: InputFile, layout: Layout | None) -> None:
        self._kind, self._file, self._layout = kind, file, layout
        self._key_fields = kind.key_fields or [field.name for field in kind.fields[:4]]
        self.inspector = kind.inspector()
        self._records = 0
        self._filled: Counter[str] = Counter()
        self._garbled: list[str] = []
        self._sample: list[Entry] = []
        self._stride = 1

    def see(self, entry: Entry) -> None:
        # Every other one is dropped when there are too many, so the sample stays even over a file of any length.
        if self._records % self._stride == 0:
            self._sample.append(entry)
            if len(self._sample) == 2 * _SAMPLE_SIZE:
                self._sample, self._stride = self._sample[::2], 2 * self._stride
        self._records += 1
        data = entry.data
        self._filled.update([name for name in self._key_fields if data.get(name) or self._kind.text(data, name)])
        if "\ufffd" in entry.raw and (self._file.named_encoding or self._file.encoding not in ("utf-8", "utf-8-sig")):
            self._garbled.append(entry.place)
        self.inspector.see(entry)

    def result(self) -> ImportCheck:
        is_text = not (archive.is_zip(self._file) or spreadsheet.is_workbook(self._file))
        sample = self._sample
        if len(sample) > _SAMPLE_SIZE:
            sample = [sample[0], sample[len(sample) // 2], sample[-1]]
        check = ImportCheck(
            encoding=(self._file.encoding or "") if is_text else "",
            fields={name: round(self._filled[name] / (self._records or 1), 4) for name in self._key_fields},
            sample=list(map(self._shown, sample)),
            warnings=self.inspector.warnings(self._filled, self._records),
        )
        if self._garbled:
            check["warnings"].append(
                f"Some characters could not be decoded in {counted(len(self._garbled), 'record')}, first at "
                f"{self._garbled[0]}. If names or titles look wrong, read the file with another encoding."
            )
        if layout := self._layout:
            check["columns"] = {name: field for name, field in zip(layout.columns, layout.fields, strict=True) if field}
            check["guessed"] = layout.guessed
        return check

    def _shown(self, entry: Entry) -> dict[str, str]:
        texts = ((name, self._kind.text(entry.data, name)) for name in self._key_fields)
        return {"place": entry.place} | {name: _cut(text) for name, text in texts}


def _cut(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"
