"""Swaps one reading of a batch for another. Records keep their numbers, and so all that was decided about them."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import literal, select
from sqlalchemy.dialects.sqlite import insert

from webapp.common.errors import InputError
from webapp.common.parts import in_parts
from webapp.engine.types import Data
from webapp.store import batches, text_index
from webapp.store.projects import Project
from webapp.store.tables import record, shelved

OF_READING = ("reading", "mapping", "options", "format", "records", "problems", "check", "readers")
"""The columns of a batch that differ between its readings."""
_CONTENT = ("project_id", "batch_id", "id", "input_id", "sources", "place", "data", "raw", "span")


class Identity(NamedTuple):
    """What shows that two readings gave the same record, the surest first."""

    text_and_place: int
    text: int
    place: str
    input_id: str | None
    title: str

    @classmethod
    def of(cls, raw: str, place: str, input_id: str | None, data: Data) -> "Identity":
        return cls(hash((raw, place)), hash(raw), place, input_id, str(data.get("title", ""))[:100].casefold())


def numbered(old: dict[int, Identity], new: Sequence[Identity], unused: int) -> list[int]:
    """The number of each new record: that of the old one which it is, or else the next from `unused` on."""
    numbers: dict[int, int] = {}
    for sign in range(len(Identity._fields)):
        taken = set(numbers.values())
        free: dict[object, deque[int]] = defaultdict(deque)
        for number, identity in old.items():
            if number not in taken and identity[sign]:
                free[identity[sign]].append(number)
        for position, identity in enumerate(new):
            if position not in numbers and (candidates := free.get(identity[sign])):
                numbers[position] = candidates.popleft()
    fresh = iter(range(unused, unused + len(new)))
    return [numbers.get(position) or next(fresh) for position in range(len(new))]


def switch(project: Project, batch_id: int, before: dict[str, Any], after: dict[str, Any]) -> None:
    """Shelve the records of the present reading, and put those of a shelved one in their place."""
    connection = project.connection
    if batches.get(project, batch_id).reading != before["reading"]:
        raise InputError("The file has been read again since. Undo that first.")
    its_records = project.owns(record), record.c.batch_id == batch_id
    present = select(*(record.c[name] for name in _CONTENT), literal(before["reading"]))
    connection.execute(
        shelved.insert().from_select([*_CONTENT, "reading"], present.where(*its_records, ~record.c.dropped))
    )
    connection.execute(record.update().where(*its_records).values(dropped=True))

    wanted = project.owns(shelved), shelved.c.batch_id == batch_id, shelved.c.reading == after["reading"]
    restore = insert(record).from_select(_CONTENT, select(*(shelved.c[name] for name in _CONTENT)).where(*wanted))
    content = {name: restore.excluded[name] for name in (*_CONTENT[3:], "dropped")}
    connection.execute(restore.on_conflict_do_update(index_elements=["project_id", "id"], set_=content))
    for rows in in_parts(connection.execute(select(shelved.c.id, shelved.c.input_id, shelved.c.data).where(*wanted))):
        words = text_index.rows(
            project.id, ((row.id, row.input_id, project.kind.view.summary(row.data)) for row in rows)
        )
        connection.execute(text_index.table.insert().prefix_with("OR REPLACE"), words)
    connection.execute(shelved.delete().where(*wanted))
    batches.update(project, batch_id, **after)
