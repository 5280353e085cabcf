"""Reads papers from JSON: a pipeline's objects, CSL-JSON, Publish or Perish, and the answers of scholarly APIs."""

from collections.abc import Iterator, Mapping, Set
from itertools import islice
from typing import Any, NamedTuple

from webapp.formats import counting, json_reader
from webapp.formats.json_reader import JsonItem
from webapp.formats.tables import column_key
from webapp.formats.types import Entry, InputFile, Problem, Reading, UnknownColumns, Unreadable
from webapp.kinds.papers.reading import authors, columns, table_records
from webapp.kinds.papers.reading.assembly import KEYS, assemble
from webapp.kinds.papers.reading.dialect import Dialect, Values
from webapp.kinds.papers.reading.own_output import OWN_KEYS

PIPELINE_FORMAT = "Pipeline JSON"


class _Form(NamedTuple):
    """One tool's way to write a paper as JSON."""

    name: str
    dialect: Dialect
    signs: Set[str] = frozenset()
    """Any of these keys shows that an object has this form."""


_FORMS = (
    _Form("Publish or Perish JSON", columns.PUBLISH_OR_PERISH_KEYS, {"ecc", "cites_url", "article_url"}),
    _Form("CSL-JSON", columns.CSL_KEYS, {"issued", "container-title", "accessed", "citation-key"}),
    _Form("ClinicalTrials.gov JSON", columns.COLUMNS, {"NCT Number"}),
    _Form("Europe PMC JSON", columns.CSL_KEYS, {"authorString", "pubYear"}),
)
_PIPELINE_FORM = _Form(PIPELINE_FORMAT, columns.KEYS)
_OWN_FORM = _Form(PIPELINE_FORMAT, OWN_KEYS)
_STUDY = {
    "NCT Number": "identificationModule.nctId",
    "Brief Title": "identificationModule.briefTitle",
    "Official Title": "identificationModule.officialTitle",
    "Other IDs": "identificationModule.secondaryIdInfos.id",
    "Sponsor": "sponsorCollaboratorsModule.leadSponsor.name",
    "First Posted": "statusModule.studyFirstPostDateStruct.date",
    "Brief Summary": "descriptionModule.briefSummary",
    "Conditions": "conditionsModule.conditions",
}
_PAPER_KEYS = {"author", "authors", "doi", "journal", "abstract", "year", "issued", "authorships"}
_AUTHOR_KEYS = {"author", "authors", "creators", "contributors"}
_ENOUGH_OWN_KEYS = 3
"""Whoever uses so many of Twinsift's own keys would call the title "title", if there were one."""
_OWN_NAMES = {*KEYS, "id", "sources", "alt_url"}
_KNOWN = {column_key(name) for name in columns.KEYS.known()}
_PREVIEW_ROWS = 5
_PREVIEW_COLUMNS = 200
_PREVIEW_CHARACTERS = 200
# These bound the work that one strange object can cause.
_DEEPEST_NESTING = 2
_MOST_MEMBERS = 100
_LONGEST_KEY = 100
_MOST_ABSTRACT_WORDS = 10_000


def read(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    sample, items = json_reader.sampled(file)
    objects = [_unwrapped(value) for value in sample if isinstance(value, dict)]
    if sample:
        _check_holds_papers(file, objects, mapping)
    format = next((form.name for form in map(_form, objects) if form.name != PIPELINE_FORMAT), PIPELINE_FORMAT)
    keys = {key.lower() for key in json_reader.keys_of(objects)}
    layout = _form(objects[0]).dialect.mapped(mapping).layout(*_as_table(objects)) if objects else None
    certain = "title" in keys and not keys.isdisjoint(_PAPER_KEYS)
    return Reading(format, _entries(items, mapping), certain, counting.JSON_ITEMS, layout)


def read_object(work: dict[str, Any]) -> dict[str, Any]:
    """The data of one work that a service has sent."""
    return _entry(JsonItem(value=work, place="", raw=""), columns.CSL_KEYS, as_given=False).data


def _check_holds_papers(file: InputFile, objects: list[dict[str, Any]], mapping: Mapping[str, str]) -> None:
    if not objects:
        raise Unreadable(file.name, "it is JSON, but not a list of objects with a title each")
    if len(objects) == 1 and _holds_columns(objects[0]):
        raise Unreadable(file.name, 'it holds a table column by column. Write an object a paper (orient="records")')
    known = table_records.columns(mapping)
    found, preview = _as_table(objects)
    # Where records have no title, only a key with a few words in it could be the title under another name.
    worded = {key for row in preview for key, cell in zip(found, row, strict=True) if " " in cell}
    is_of_a_pipeline = len(set(KEYS).intersection(found) - {"notes", "type", "date"}) >= _ENOUGH_OWN_KEYS
    candidates = [key for key in found if key in worded or column_key(key) in known.fields]
    if not is_of_a_pipeline and not known.score(candidates):
        raise UnknownColumns(file.name, found, preview)


def _as_table(objects: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    """The keys and the first objects, as the columns and rows of a preview."""
    keys = list(dict.fromkeys(key for record in objects for key in record))[:_PREVIEW_COLUMNS]
    rows = [[str(record.get(key) or "")[:_PREVIEW_CHARACTERS] for key in keys] for record in objects[:_PREVIEW_ROWS]]
    return keys, rows


def _holds_columns(record: dict[str, Any]) -> bool:
    """Whether it is a data frame as pandas writes one: each key has all the rows' values, listed or numbered."""
    sizes = {len(value) if isinstance(value, list | dict) else 0 for value in record.values()}
    title = next((value for key, value in record.items() if key.lower() == "title"), ())
    return len(sizes) == 1 and sizes != {0} and (isinstance(title, dict) or len(title) > 1)


def _unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """The work in one of Crossref's answers, or a study of ClinicalTrials.gov under the names of its CSV's columns."""
    if "message-type" in record:
        message = record.get("message")
        if isinstance(message, dict):
            return message
    if "protocolSection" not in record:
        return record
    study = {}
    for name, path in _STUDY.items():
        value = _at_path(record["protocolSection"], path)
        if value:
            study[name] = value
    return study | {"Study URL": f"https://clinicaltrials.gov/study/{study.get('NCT Number', '')}"}


def _at_path(value: Any, path: str) -> Any:
    """What lies at a dotted path. Where the path leads through a list, it is followed in every item."""
    for key in path.split("."):
        if isinstance(value, list):
            value = [item.get(key) for item in value if isinstance(item, dict)]
        elif isinstance(value, dict):
            value = value.get(key)
        else:
            return None
    return value


def _form(record: dict[str, Any]) -> _Form:
    if "alt_url" in record and isinstance(record.get("sources"), list):
        return _OWN_FORM
    if "journal" in record or "sources" in record:
        return _PIPELINE_FORM
    for form in _FORMS:
        if not form.signs.isdisjoint(record):
            return form
    return _PIPELINE_FORM


def _entries(items: Iterator[JsonItem | Problem], mapping: Mapping[str, str]) -> Iterator[Entry | Problem]:
    dialects: dict[Dialect, Dialect] = {}
    for item in items:
        if isinstance(item, Problem):
            yield item
        elif not isinstance(item.value, dict):
            yield Problem(item.place, f"It is not an object, and was left out: {item.raw[:60]}", True)
        else:
            item = item._replace(value=_unwrapped(item.value))
            dialect = _form(item.value).dialect
            if dialect not in dialects:
                dialects[dialect] = dialect.mapped(mapping)
            yield _entry(item, dialects[dialect], as_given=dialect in (columns.KEYS, OWN_KEYS))


def _entry(item: JsonItem, dialect: Dialect, as_given: bool) -> Entry:
    """An object's entry. `as_given` says that it is a pipeline's, which expects its own keys and texts back."""
    record: dict[str, Any] = item.value
    values = _values(record, dialect)
    found, left = dialect.apply_rules(values)
    editors = authors.json_editors(record)
    if editors:
        found["editors"] = editors
    if "issued" in record and found.get("type") == "article" and "journal" not in found:
        found["type"] = "preprint"  # CSL calls a journal's article "article-journal".

    # A list holds one name an item, so its items are not split as a whole list of authors would be.
    list_key = _key_of_author_list(record, dialect)
    people, all_understood = authors.from_json(record[list_key] if list_key else [])
    if people:
        found["author_list"] = people
    elif as_given and "authors" in values and isinstance(record["authors"], str) and "authors" not in dialect.mapping:
        found["authors"] = record["authors"].strip()
        left.pop("authors", None)

    extra = _extras(record, values, left, as_given)
    if people and all_understood:
        extra.pop(list_key, None)
    elif people:
        extra[list_key] = record[list_key]
    if isinstance(extra.get("extra"), dict):
        extra = extra.pop("extra") | extra

    entry = assemble(found, extra, item.place, item.raw)
    if as_given and "type" in values and record["type"] != entry.data.get("type"):
        entry.data.setdefault("extra", {})["type"] = record["type"]
    return entry


def _values(record: dict[str, Any], dialect: Dialect) -> Values:
    values: Values = {}
    for key, value in record.items():
        if isinstance(value, str):
            cell = value.strip()
            if cell and cell not in dialect.missing:
                values[key] = [cell]
        elif key != "extra":
            _flatten(key, value, values)
    return values


def _key_of_author_list(record: dict[str, Any], dialect: Dialect) -> str:
    """The key under which the authors are a list or an object. It is empty if the user has mapped that key."""
    for key, value in record.items():
        if key.lower() in _AUTHOR_KEYS and isinstance(value, list | dict):
            return "" if column_key(key) in dialect.mapping else key
    return ""


def _extras(record: dict[str, Any], values: Values, left: Values, as_given: bool) -> dict[str, Any]:
    """The members of the object that are kept as they are. `left` holds the values that no rule took."""
    return {
        key: value
        for key, value in record.items()
        if key in left
        or (key not in values and not _is_blank(key, value))
        # A pipeline expects its own keys back, even one that was read as a field, such as "venue".
        or (as_given and key.lower() not in _OWN_NAMES)
    }


def _is_blank(key: str, value: Any) -> bool:
    """Whether it is a field that Twinsift knows, left empty. Any other key is kept, empty or not."""
    return column_key(key) in _KNOWN and (not value or (isinstance(value, str) and not value.strip()))


def _flatten(name: str, value: Any, values: Values) -> None:
    """Adds the value as text. What is nested goes under a dotted name, such as "biblio.volume"."""
    if isinstance(value, str):
        cell = value.strip()
        if cell:
            values.setdefault(name, []).append(cell)
    elif isinstance(value, list):
        for item in value:
            _flatten(name, item, values)
    elif isinstance(value, dict):
        if "date-parts" in value or name == "issued":
            _flatten(name, _csl_date(value), values)
        elif name == "abstract_inverted_index":
            _flatten(name, _inverted_text(value), values)
        elif name.count(".") < _DEEPEST_NESTING and len(name) < _LONGEST_KEY:
            for key, member in islice(value.items(), _MOST_MEMBERS):
                _flatten(f"{name}.{key}", member, values)
    elif isinstance(value, bool):
        if value and "retracted" in name.lower():
            values[name] = ["true"]
    elif value is not None:
        is_whole = isinstance(value, float) and value.is_integer()
        values.setdefault(name, []).append(str(int(value) if is_whole else value))


def _csl_date(date: dict[str, Any]) -> Any:
    match date.get("date-parts"):
        case [list(parts), *_]:
            return "-".join(str(part).removesuffix(".0") for part in parts if part)
    return date.get("raw") or date.get("literal")


def _inverted_text(index: dict[str, Any]) -> str:
    """The abstract that OpenAlex gives as each word's positions."""
    placed = ((at, word) for word, places in index.items() if isinstance(places, list) for at in places)
    words = sorted((at, word) for at, word in placed if isinstance(at, int) and len(word) < _LONGEST_KEY)
    return " ".join(word for _, word in words[:_MOST_ABSTRACT_WORDS])
