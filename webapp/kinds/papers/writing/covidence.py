"""Writes papers for Covidence and Rayyan, which each limit the size of a file."""

import re
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from webapp.engine.types import Data
from webapp.kinds.papers.writing.ris import PLAIN, write_ris

MOST_RECORDS = 15_000
MOST_BYTES = 50_000_000
RAYYAN_MOST_BYTES = 100_000_000
_UNSAFE_IN_NAMES = re.compile(r"[^\w-]+")


@dataclass
class _RisFile:
    records: list[tuple[int, int]] = field(default_factory=list)
    """Where each record starts in the spool, and its length."""
    size: int = 0


def write_covidence(papers: Iterable[Data]) -> Iterator[bytes]:
    """A zip with each paper under its first source, since Covidence's diagram names only what is imported by itself."""
    return _zipped(papers, lambda paper: paper["sources"][0], MOST_BYTES, MOST_RECORDS)


def write_rayyan(papers: Iterable[Data]) -> Iterator[bytes]:
    return _zipped(papers, lambda _: "rayyan", RAYYAN_MOST_BYTES)


def _zipped(
    papers: Iterable[Data], name_of: Callable[[Data], str], most_bytes: int, most_records: int | None = None
) -> Iterator[bytes]:
    """A zip of RIS files within these limits. Each paper is in one of them."""
    with tempfile.TemporaryFile() as spool, tempfile.TemporaryFile() as packed:
        by_source: dict[str, list[_RisFile]] = {}
        for paper in papers:
            record = b"".join(write_ris([paper], PLAIN))
            parts = by_source.setdefault(name_of(paper), [])
            if not parts or len(parts[-1].records) == most_records or parts[-1].size + len(record) > most_bytes:
                parts.append(_RisFile())
            parts[-1].records.append((spool.tell(), len(record)))
            parts[-1].size += spool.write(record)

        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, part in _named(by_source):
                with archive.open(name, "w") as file:
                    for start, length in part.records:
                        spool.seek(start)
                        file.write(spool.read(length))
        packed.seek(0)
        while piece := packed.read(1 << 16):
            yield piece


def _named(by_source: dict[str, list[_RisFile]]) -> Iterator[tuple[str, _RisFile]]:
    """Each file with its name. The number in front keeps names distinct, whatever had to be dropped from them."""
    for number, (source, parts) in enumerate(sorted(by_source.items()), 1):
        stem = f"{number:02}_{_UNSAFE_IN_NAMES.sub('_', source)[:60]}"
        for position, part in enumerate(parts, 1):
            yield f"{stem}_part{position}.ris" if len(parts) > 1 else f"{stem}.ris", part
