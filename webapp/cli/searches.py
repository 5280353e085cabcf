"""`--searches`: what the command line says of the searches behind its files."""

from typing import Any

from webapp.audit.searches import DETAILS, Search
from webapp.batch.grouping import Described
from webapp.batch.inputs import opened
from webapp.common.errors import InputError
from webapp.formats.rows import read_rows
from webapp.formats.types import Unreadable

_COLUMNS = {name: name for name in ("files", *DETAILS)}
_ADVICE = f"it needs a column called files, and may have: {', '.join(DETAILS)}."


def read(path: str) -> list[Described]:
    described = []
    with opened(path) as file:
        for place, details in read_rows(file, _COLUMNS, ["files"], advice=_ADVICE):
            if not isinstance(details, dict):
                raise Unreadable(file.name, f"{place}: a search must be an object.")
            try:
                described.append(_described(details))
            except InputError as error:
                raise Unreadable(file.name, f"{place}: {error}") from None
    return described


def _described(details: dict[str, Any]) -> Described:
    files = details.pop("files", None) or []
    patterns = files.split(";") if isinstance(files, str) else files
    if not isinstance(patterns, list):
        raise InputError('"files" must be a name, or a list of names.')
    names = [str(pattern).strip() for pattern in patterns]
    described = Described([name for name in names if name], details)
    expected = Search().changed(details).expected
    if not described.files and not (described.name and expected is not None):
        raise InputError('The search has no "files". If it found nothing, give its name, and 0 as "expected".')
    return described
