"""Tells a JSON object that wraps records from one that is a record."""

from typing import Any

LIST_KEYS = {
    *("items", "records", "results", "data", "entries", "docs", "hits", "rows"),
    *("papers", "articles", "works", "publications", "studies", "claims", "checklist", "findings", "verdicts"),
}
ENVELOPE_KEYS = LIST_KEYS | {"message", "response", "result", "resultlist", "output"}
RECORD_KEYS = {"title", "doi", "claim", "claim_id", "claim_text", "text", "decision", "verdict"}
PART_KEYS = {"author", "authors", "authorships", "creators", "editor", "editors"}
_FIELD_KEYS = RECORD_KEYS | PART_KEYS | {"year", "abstract", "journal"}


def _fields(value: Any) -> int:
    return sum(key.lower() in _FIELD_KEYS for key in value) if isinstance(value, dict) else 0


def list_key(value: Any) -> str | None:
    """The member of a whole object that holds its records, if it is not a record itself."""
    if not isinstance(value, dict):
        return None
    is_record = any(key.lower() in RECORD_KEYS and isinstance(member, str) for key, member in value.items())
    lists = [key for key, member in value.items() if isinstance(member, list)]
    of_objects = [key for key in lists if any(isinstance(item, dict) for item in value[key][:3])]
    choices = [key for key in of_objects if key.lower() in LIST_KEYS]
    if is_record:
        # A record may have "data" or "results" of its own, and then it is more of a record than they are.
        choices = [key for key in choices if _fields(value) <= max(1, *map(_fields, value[key][:3]))]
    else:
        choices += [key for key in value if key.lower() in ENVELOPE_KEYS and list_key(value[key]) is not None]
        choices += [key for key in lists if key.lower() in LIST_KEYS or len(value) == 1]
        choices += sorted((key for key in of_objects if key.lower() not in PART_KEYS), key=lambda k: -len(value[k]))
    return choices[0] if choices else None
