"""Swaps one reading of a batch for another. Records keep their numbers, and so all that was decided about them."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

from sqlalchemy import literal, select
from sqlalchemy.dialects.sqlite import insert

from webapp.common.errors import InputError
from webapp.engine.types import Data
from webapp.store import batches, text_index
from webapp.store.projects import Project
from webapp.store.tables import record, shelved

OF_READING = ("reading", "mapping", "options", "format", "records", "problems", "check", "readers")
"""The columns of a batch that differ between its readings."""
_CONTENT = ("input_id", "sources", "place", "data", "raw", "span")
"""The columns of a record that differ between its readings."""
_SHELVED = ("project_id", "batch_id", "id", *_CONTENT)
_TITLE_CHARACTERS = 100


class Identity(NamedTuple):
    """The signs that two readings gave the same record, the surest first."""

    text_and_place: int
    text: int
    place: str
    input_id: str | None
    title: str

    @classmethod
    def of(cls, raw: str, place: str, input_id: str | None, data: Data) -> "Identity":
        title = str(data.get("title", ""))[:_TITLE_CHARACTERS].casefold()
        return cls(hash((raw, place)), hash(raw), place, input_id, title)


def numbered(old: dict[int, Identity], new: Sequence[Identity], unused: int) -> list[int]:
    """Give each new record the number of the old record that it is, or else the next number from `unused` on."""
    numbers: dict[int, int] = {}
    for sign in range(len(Identity._fields)):
        taken = set(numbers.values())
        free: dict[object, deque[int]] = defaultdict(deque)
        for number, identity in old.items():
            if number not in taken and identity[sign]:
                free[identity[sign]].append(number)
        for position, identity in enumerate(new):
            candidates = free.get(identity[sign])
            if candidates and position not in numbers:
                numbers[position] = candidates.popleft()
    fresh = count(unused)
    return [numbers.get(position) or next(fresh) for position in range(len(new))]


def switch(project: Project, batch_id: int, before: dict[str, Any], after: dict[str, Any]) -> None:
    """Swap a batch's present reading for a shelved one. `before` and `after` have the columns `OF_READING`."""
    if batches.get(project, batch_id).reading != before["reading"]:
        raise InputError("The file has been read again since. Undo that first.")
    _shelve(project, batch_id, before["reading"])
    _restore(project, batch_id, after["reading"])
    batches.update(project, batch_id, **after)


def _shelve(project: Project, batch_id: int, reading: int) -> None:
    """Copy a batch's records to `shelved`. Their rows stay, marked as dropped, since decisions may name them."""
    its_records = project.owns(record), record.c.batch_id == batch_id
    present = select(*(record.c[name] for name in _SHELVED), literal(reading)).where(*its_records, ~record.c.dropped)
    project.connection.execute(shelved.insert().from_select([*_SHELVED, "reading"], present))
    project.connection.execute(record.update().where(*its_records).values(dropped=True))


def _restore(project: Project, batch_id: int, reading: int) -> None:
    its_rows = project.owns(shelved), shelved.c.batch_id == batch_id, shelved.c.reading == reading
    restore = insert(record).from_select(_SHELVED, select(*(shelved.c[name] for name in _SHELVED)).where(*its_rows))
    content = {name: restore.excluded[name] for name in (*_CONTENT, "dropped")}
    project.connection.execute(restore.on_conflict_do_update(index_elements=["project_id", "id"], set_=content))
    text_index.index_again(project, select(shelved.c.id, shelved.c.input_id, shelved.c.data).where(*its_rows))
    project.connection.execute(shelved.delete().where(*its_rows))
