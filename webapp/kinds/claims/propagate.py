"""Copies the verdicts that were reached on canonical claims to their duplicates."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from webapp.formats import json_reader, tables
from webapp.formats.json_writer import write_object
from webapp.formats.types import InputFile, Problem, Unreadable
from webapp.kinds.claims.output import Document
from webapp.kinds.claims.reading import id_text, plain_name

_ID_NAMES = ("canonical_id", "claim_id", "representative_claim_id", "id")


class _Verdict(NamedTuple):
    given_for: str
    fields: dict[str, Any]
    place: str


class _Group(NamedTuple):
    canonical_id: str | None
    members: list[str]


def propagate(result: InputFile, verdicts: InputFile) -> Iterator[bytes]:
    """`result` is a merged_claims.json. Bad input raises `Unreadable` here, before anything is written."""
    document = json_reader.load(result)
    try:
        groups = _groups(document)
    except (KeyError, TypeError):
        raise Unreadable(result.name, "it is not the output of `twinsift claims`.") from None
    return _spread(groups, verdicts)


def propagate_document(document: Document, verdicts: InputFile) -> Iterator[bytes]:
    return _spread(_groups(document), verdicts)


def _groups(document: Document) -> list[_Group]:
    merged = [
        _Group(str(group["canonical_id"]), list(map(str, group["original_claim_ids"])))
        for group in document["canonical_claims"]
    ]
    return merged + [_Group(None, [str(claim)]) for claim in document["singleton_claims"]]


def _spread(groups: list[_Group], file: InputFile) -> Iterator[bytes]:
    position = {name: n for n, group in enumerate(groups) for name in (group.canonical_id, *group.members) if name}
    reached: dict[int, _Verdict] = {}
    unknown = []
    for verdict in _read(file, position):
        if verdict.given_for not in position:
            unknown.append(verdict.given_for)
            continue
        first = reached.setdefault(position[verdict.given_for], verdict)
        if first.fields != verdict.fields:
            raise Unreadable(
                file.name,
                f"{first.place} ({first.given_for}) and {verdict.place} ({verdict.given_for}) give different verdicts "
                "for one claim. Keep one of them, or split the claims.",
            )
    if unknown and not reached:
        raise Unreadable(file.name, f"none of its ids, such as {unknown[0]!r}, is in the result.")

    def copies() -> Iterator[dict[str, Any]]:
        for n, verdict in sorted(reached.items()):
            for member in groups[n].members:
                names = {"claim_id": member, "canonical_id": groups[n].canonical_id, "given_for": verdict.given_for}
                yield names | verdict.fields | names

    without = (member for n, group in enumerate(groups) if n not in reached for member in group.members)
    return write_object({"verdicts": copies(), "claims_without_verdict": without, "unknown_ids": iter(unknown)})


def _read(file: InputFile, known: Collection[str]) -> Iterator[_Verdict]:
    for place, row in _rows(file, known):
        if not isinstance(row, dict):
            raise Unreadable(file.name, f"{place}: a verdict must be an object with a canonical_id or a claim_id.")
        names = {plain_name(key): id_text(value) for key, value in row.items()}
        given_for = next((names[name] for name in _ID_NAMES if names.get(name)), None)
        if given_for is None:
            raise Unreadable(file.name, f"{place}: the verdict has neither a canonical_id nor a claim_id.")
        yield _Verdict(given_for, {key: value for key, value in row.items() if plain_name(key) not in _ID_NAMES}, place)


def _rows(file: InputFile, known: Collection[str]) -> Iterator[tuple[str, Any]]:
    items = (
        json_reader.items(file)
        if json_reader.looks_like_json(file)
        else tables.read_table(file, {name: name for name in _ID_NAMES}, _ID_NAMES, {}).rows
    )
    for item in items:
        if isinstance(item, Problem):
            raise Unreadable(file.name, f"{item.place}: {item.message}")
        if isinstance(item, tables.Row):
            yield item.place, item.fields | item.rest
        elif _is_keyed_by_id(item.value, known):
            for name, verdict in item.value.items():
                fields = verdict if isinstance(verdict, dict) else {"verdict": verdict}
                yield item.place, fields | {"canonical_id": name}
        else:
            yield item.place, item.value


def _is_keyed_by_id(value: Any, known: Collection[str]) -> bool:
    if not isinstance(value, dict) or any(plain_name(key) in _ID_NAMES for key in value):
        return False
    return any(key in known for key in value)
