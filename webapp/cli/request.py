"""What a deduplicating command was asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webapp.cli.searches import Described
from webapp.formats.types import InputFile
from webapp.kinds.base import Export, Kind


@dataclass
class Request:
    kind: Kind[Any]
    files: Sequence[tuple[InputFile, bool]]
    """Each file, and whether it was screened before."""
    mapping: Mapping[str, str]
    outputs: Mapping[Path, Export]
    protected: Sequence[Path] = ()
    """The inputs, which no output may replace."""
    replaces: bool = False
    """Whether the files take the place of a project's batches, rather than adding to them."""
    searches: Sequence[Described] = ()
