"""A project's rounds, and what the closed ones handed over. `history.rounds` closes and reopens them."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import select

from webapp.audit.rounds import Round
from webapp.common.errors import InputError
from webapp.store.projects import Missing, Project
from webapp.store.tables import handover, search_round

_PIECE_BYTES = 2 << 20
_COMPRESSION = 3


def every(project: Project) -> list[Round]:
    """Return the closed rounds, and then the present one."""
    rounds = []
    query = select(search_round).where(project.owns(search_round)).order_by(search_round.c.id)
    for row in project.connection.execute(query).all():
        rounds.append(Round(row.id, row.date, row.previous_studies, row.previous_reports, row.numbers))
        if row.numbers is None:
            break
    return rounds


def present(project: Project) -> int:
    query = select(search_round.c.id).where(project.owns(search_round), search_round.c.numbers.is_(None))
    return int(min(project.connection.scalars(query)))


def closed_batches(project: Project) -> set[int]:
    """Return the files that a closed round counted. They stay in that round."""
    searches = (search for one in every(project) if one.numbers for search in one.numbers["searches"])
    return {batch_id for search in searches for batch_id in search["batches"]}


def store_download(project: Project, number: int, file: str, content: Iterable[bytes]) -> None:
    for position, piece in enumerate(_in_pieces(content)):
        key = {"project_id": project.id, "round": number, "file": file, "id": position}
        project.connection.execute(handover.insert().values(**key, content=zlib.compress(piece, _COMPRESSION)))


def _in_pieces(content: Iterable[bytes]) -> Iterator[bytes]:
    """Cut a file into pieces of one size. Even an empty file gives one piece."""
    buffer = bytearray()
    for part in content:
        buffer += part
        while len(buffer) > _PIECE_BYTES:
            yield bytes(buffer[:_PIECE_BYTES])
            del buffer[:_PIECE_BYTES]
    yield bytes(buffer)


def downloads(project: Project, number: int) -> list[str]:
    query = select(handover.c.file).where(project.owns(handover), handover.c.round == number, handover.c.id == 0)
    return list(project.connection.scalars(query))


def download(project: Project, number: int, file: str) -> Iterator[bytes]:
    """Return one of a closed round's files, as it was at the close."""
    closed = [one.number for one in every(project)[:-1]]
    if number not in closed:
        raise Missing(f"There is no closed round {number}. The closed rounds are: {_listed(closed)}.")
    stored = downloads(project, number)
    if file not in stored:
        raise InputError(f"A closed round does not keep {file}. It keeps: {_listed(stored)}.")
    its_pieces = project.owns(handover), handover.c.round == number, handover.c.file == file
    pieces = project.connection.scalars(select(handover.c.content).where(*its_pieces).order_by(handover.c.id))
    return (zlib.decompressobj().decompress(piece, _PIECE_BYTES) for piece in pieces)


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items)) or "none"


def update(project: Project, number: int, **values: Any) -> None:
    its_row = project.owns(search_round), search_round.c.id == number
    project.connection.execute(search_round.update().where(*its_row).values(values))
