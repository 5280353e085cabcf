"""The file of a look-up's replies, one line a question. It grows as they arrive, so a look-up can resume."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from webapp.common import clock
from webapp.common.errors import InputError
from webapp.engine.types import Data
from webapp.kinds.papers.reading.references import LINE_START, records_of
from webapp.kinds.papers.references.types import Question

FILE = "look_up.jsonl"


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def has_lines(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0

    def resume(self) -> list[Data]:
        """Return the records of the replies so far, and drop failures, replaced replies and a line that a kill cut."""
        if not self.has_lines:
            return []
        newest = {(line["service"], line["asked"]): (text, records) for text, line, records in self._answers()}
        tidied = self.path.with_name(f".{self.path.name}.part")
        with tidied.open("wb") as stream:
            stream.writelines(text for text, _ in newest.values())
        tidied.replace(self.path)
        return [data for _, records in newest.values() for data in records]

    def _answers(self) -> Iterator[tuple[bytes, Data, list[Data]]]:
        with self.path.open("rb") as stream:
            if not LINE_START.startswith(stream.read(len(LINE_START))):
                raise InputError(f"{self.path} is not a file of Twinsift's look-ups. Move it, or write elsewhere.")
            stream.seek(0)
            for text in stream:
                with suppress(ValueError, LookupError, TypeError):
                    line = orjson.loads(text)
                    if "failed" not in line:
                        yield text.rstrip() + b"\n", line, records_of(line)

    def add(self, answers: Sequence[tuple[Question, dict[str, Any]]]) -> list[Data]:
        """Write each question with its "works", or with why it "failed". Return their records."""
        lines, records = [], []
        for question, answer in answers:
            about = {"twinsift_look_up": 1, **question._asdict(), "date": clock.now()}
            try:
                records += records_of(about | answer)
            except ValueError:
                answer = {"failed": "its reply could not be read"}
                records += records_of(about | answer)
            lines.append(orjson.dumps(about | answer, option=orjson.OPT_APPEND_NEWLINE))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as stream:
            stream.writelines(lines)
        return records
