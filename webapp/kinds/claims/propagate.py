"""Copies the verdicts that were reached on canonical claims to their duplicates."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from webapp.formats import json_reader
from webapp.formats.rows import read_rows
from webapp.formats.types import InputFile, Unreadable
from webapp.kinds.claims.output import TO_VERIFY_COLUMNS, Document, write
from webapp.kinds.claims.reading import id_text, plain_name

_ID_NAMES = ("canonical_id", "claim_id", "representative_claim_id", "id")
_TRUE = ("true", "correct", "supported", "confirmed", "verified")


class _Verdict(NamedTuple):
    given_for: str
    fields: dict[str, Any]
    place: str

    @property
    def is_true(self) -> bool:
        said = (value for key, value in self.fields.items() if plain_name(key) == "verdict")
        return str(next(said, "")).strip().lower() in _TRUE


class _Member(NamedTuple):
    claim_id: str
    canonical_id: str | None
    canonical: str
    """The id of its group's canonical claim."""
    same_as: str
    """The id of the claim that stands for all those that say just what it does."""
    relation: str


def propagate(result: InputFile, verdicts: InputFile) -> Iterator[bytes]:
    """Copy the verdicts by `result`, a merged_claims.json. Bad input raises `Unreadable` before anything is written."""
    document = json_reader.load(result)
    try:
        members = _members(document)
    except (KeyError, TypeError, AttributeError, IndexError):
        raise Unreadable(result.name, "it is not the output of `twinsift claims`.") from None
    return _spread(members, verdicts)


def propagate_document(document: Document, verdicts: InputFile) -> Iterator[bytes]:
    return _spread(_members(document), verdicts)


def _members(document: Document) -> list[_Member]:
    mappings = {str(mapping["original_claim_id"]): mapping for mapping in document.get("duplicate_mappings", ())}
    members = []
    for group in document["canonical_claims"]:
        claims = list(map(str, group["original_claim_ids"]))
        canonical = str(group.get("representative_claim_id", claims[0]))
        for claim in claims:
            mapping = mappings.get(claim, {})
            same_as, relation = str(mapping.get("same_as", canonical)), str(mapping.get("relation", "same"))
            members.append(_Member(claim, str(group["canonical_id"]), canonical, same_as, relation))
    canonical_ids = document.get("singleton_canonical_ids", {})
    singletons = map(str, document["singleton_claims"])
    return members + [_Member(claim, canonical_ids.get(claim), claim, claim, "same") for claim in singletons]


def _spread(members: list[_Member], file: InputFile) -> Iterator[bytes]:
    statements = {member.canonical_id: member.canonical for member in members if member.canonical_id}
    statements |= {member.claim_id: member.same_as for member in members}
    reached, unknown = _by_statement(file, statements)
    judged_groups = {member.canonical for member in members if member.same_as in reached}
    copies, without, withheld = [], [], []
    for member in members:
        names = {"claim_id": member.claim_id, "canonical_id": member.canonical_id}
        verdict, of_canonical = reached.get(member.same_as), reached.get(member.canonical)
        if verdict is None and member.relation == "general" and of_canonical and of_canonical.is_true:
            verdict = of_canonical
        if verdict:
            names["given_for"] = verdict.given_for
            # The names stand first, and a verdict's fields cannot replace them.
            copies.append(names | verdict.fields | names)
            continue
        without.append(member.claim_id)
        if member.canonical in judged_groups:
            withheld.append(names | {"reason": _why_withheld(member, of_canonical)})
    return write({"verdicts": copies, "claims_without_verdict": without, "withheld": withheld, "unknown_ids": unknown})


def _why_withheld(member: _Member, of_canonical: _Verdict | None) -> str:
    if of_canonical is None:
        return "A verdict was given only for another claim of its group, which does not say the same."
    if member.relation == "general":
        return "It says less than the canonical claim, so it may be true though that claim was not found to be."
    return "It says something that the canonical claim does not."


def _by_statement(file: InputFile, statements: Mapping[str, str]) -> tuple[dict[str, _Verdict], list[str]]:
    """The verdict on each statement that has one, and the ids that name none."""
    reached: dict[str, _Verdict] = {}
    unknown = []
    for verdict in _read(file, statements):
        if verdict.given_for not in statements:
            unknown.append(verdict.given_for)
            continue
        first = reached.setdefault(statements[verdict.given_for], verdict)
        if first.fields != verdict.fields:
            raise Unreadable(
                file.name,
                f"{first.place} ({first.given_for}) and {verdict.place} ({verdict.given_for}) give different verdicts "
                "for one claim. Keep one of them, or split the claims.",
            )
    if unknown and not reached:
        raise Unreadable(file.name, f"none of its ids, such as {unknown[0]!r}, is in the result.")
    return reached, unknown


def _read(file: InputFile, known: Collection[str]) -> Iterator[_Verdict]:
    for place, row in _rows(file, known):
        if not isinstance(row, dict):
            raise Unreadable(file.name, f"{place}: a verdict must be an object with a canonical_id or a claim_id.")
        names = {plain_name(key): id_text(value) for key, value in row.items()}
        given_for = next((names[name] for name in _ID_NAMES if names.get(name)), None)
        if given_for is None:
            raise Unreadable(file.name, f"{place}: the verdict has neither a canonical_id nor a claim_id.")
        # The list of claims to verify may come back with a column added, and some of its rows not yet filled in.
        is_listed = "member_claim_ids" in names
        passed_over = (*_ID_NAMES, *TO_VERIFY_COLUMNS) if is_listed else _ID_NAMES
        fields = {key: value for key, value in row.items() if plain_name(key) not in passed_over}
        if given_for not in known or any(value not in (None, "") for value in fields.values()):
            yield _Verdict(given_for, fields, place)


def _rows(file: InputFile, known: Collection[str]) -> Iterator[tuple[str, Any]]:
    """Yield each verdict with its place. One JSON object may also hold them all, keyed by id."""
    columns = {name: name for name in _ID_NAMES}
    advice = "it needs a column called canonical_id or claim_id."
    for place, row in read_rows(file, columns, _ID_NAMES, advice=advice, keep_unknown=True):
        if _is_keyed_by_id(row, known):
            for name, verdict in row.items():
                fields = verdict if isinstance(verdict, dict) else {"verdict": verdict}
                yield place, fields | {"canonical_id": name}
        else:
            yield place, row


def _is_keyed_by_id(value: Any, known: Collection[str]) -> bool:
    if not isinstance(value, dict) or any(plain_name(key) in _ID_NAMES for key in value):
        return False
    return any(key in known for key in value)
