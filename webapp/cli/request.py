"""What a deduplicating command was asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from webapp.audit.facets import AsideRule
from webapp.audit.outcome import WrittenFile
from webapp.batch.grouping import Described
from webapp.batch.inputs import Manifest
from webapp.kinds.base import Export, Kind


@dataclass
class Request:
    kind: Kind
    manifest: Manifest
    mapping: Mapping[str, str]
    outputs: Mapping[Path, Export]
    """The files to write. One that `needs` something is written only if the outcome turns out to have that."""
    protected: Sequence[Path] = ()
    """The inputs, which no output may replace."""
    replaces: bool = False
    """Whether the files take the place of a project's batches, rather than adding to them."""
    searches: Sequence[Described] = ()
    earlier_outputs: Sequence[WrittenFile] = ()
    """What earlier commands wrote beside this one's outputs. The new log goes on listing them."""
    aside_rules: Sequence[AsideRule] = ()
    start_update: str | None = None
    """The date of the update that is to be started first, which may be empty."""
    previous: Mapping[str, Any] = field(default_factory=dict)
    """What was said of the review's previous version: fields of a `Round`."""
