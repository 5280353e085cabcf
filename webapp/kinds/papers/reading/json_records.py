"""Reads papers from JSON: a pipeline's objects, CSL-JSON, Publish or Perish, and the answers of scholarly APIs."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from webapp.formats import counting, json_reader
from webapp.formats.json_reader import JsonItem
from webapp.formats.tables import column_key
from webapp.formats.types import Entry, InputFile, Problem, Reading, UnknownColumns, Unreadable
from webapp.kinds.papers.reading import authors, columns, table_records
from webapp.kinds.papers.reading.assembly import KEYS, assemble
from webapp.kinds.papers.reading.dialect import Dialect, Values
from webapp.kinds.papers.reading.own_output import OWN_KEYS

_PIPELINE = "Pipeline JSON"
_FORMS = (
    ("Publish or Perish JSON", {"ecc", "cites_url", "article_url"}, columns.PUBLISH_OR_PERISH_KEYS),
    ("CSL-JSON", {"issued", "container-title", "accessed", "citation-key"}, columns.CSL_KEYS),
    ("ClinicalTrials.gov JSON", {"NCT Number"}, columns.COLUMNS),
    ("Europe PMC JSON", {"authorString", "pubYear"}, columns.CSL_KEYS),
)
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


def read(file: InputFile, mapping: Mapping[str, str]) -> Reading:
    sample, items = json_reader.sampled(file)
    objects = [_unwrapped(value) for value in sample if isinstance(value, dict)]
    if sample:
        _check_holds_papers(file, objects, mapping)
    format = next((name for name, _ in map(_form, objects) if name != _PIPELINE), _PIPELINE)
    keys = {key.lower() for key in json_reader.keys_of(objects)}
    layout = _form(objects[0])[1].mapped(mapping).layout(*_as_table(objects)) if objects else None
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
    if not (
        is_of_a_pipeline or known.score([key for key in found if key in worded or column_key(key) in known.fields])
    ):
        raise UnknownColumns(file.name, found, preview)


def _as_table(objects: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    keys = list(dict.fromkeys(key for record in objects for key in record))[:200]
    return keys, [[str(record.get(key) or "")[:200] for key in keys] for record in objects[:5]]


def _holds_columns(record: dict[str, Any]) -> bool:
    """As a data frame is written by default: every key has all the rows' values, listed or numbered."""
    sizes = {len(value) if isinstance(value, list | dict) else 0 for value in record.values()}
    title = next((value for key, value in record.items() if key.lower() == "title"), ())
    return len(sizes) == 1 and sizes != {0} and (isinstance(title, dict) or len(title) > 1)


def _unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """The work in one of Crossref's answers, or a study of ClinicalTrials.gov under the names of its CSV's columns."""
    if "message-type" in record and isinstance(message := record.get("message"), dict):
        return message
    if "protocolSection" not in record:
        return record

    def at(path: str) -> Any:
        value = record["protocolSection"]
        for key in path.split("."):
            many = [one.get(key) for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]
            value = many if isinstance(value, list) else next(iter(many), None)
        return value

    study = {name: value for name, path in _STUDY.items() if (value := at(path))}
    return study | {"Study URL": f"https://clinicaltrials.gov/study/{study.get('NCT Number', '')}"}


def _form(record: dict[str, Any]) -> tuple[str, Dialect]:
    if "alt_url" in record and isinstance(record.get("sources"), list):
        return _PIPELINE, OWN_KEYS
    for name, signs, dialect in _FORMS:
        if not signs.isdisjoint(record) and not ("journal" in record or "sources" in record):
            return name, dialect
    return _PIPELINE, columns.KEYS


def _entries(items: Iterator[JsonItem | Problem], mapping: Mapping[str, str]) -> Iterator[Entry | Problem]:
    dialects: dict[Dialect, Dialect] = {}
    for item in items:
        if isinstance(item, Problem):
            yield item
        elif not isinstance(item.value, dict):
            yield Problem(item.place, f"It is not an object, and was left out: {item.raw[:60]}", True)
        else:
            item = item._replace(value=_unwrapped(item.value))
            dialect = _form(item.value)[1]
            if dialect not in dialects:
                dialects[dialect] = dialect.mapped(mapping)
            yield _entry(item, dialects[dialect], as_given=dialect in (columns.KEYS, OWN_KEYS))


def _entry(item: JsonItem, dialect: Dialect, as_given: bool) -> Entry:
    record: dict[str, Any] = item.value
    values: Values = {}
    for key, value in record.items():
        if isinstance(value, str):
            if (cell := value.strip()) and cell not in dialect.missing:
                values[key] = [cell]
        elif key != "extra":
            _flatten(key, value, values)
    # A list holds one name an item, so its items are not split as a whole list of authors would be.
    listed = next((key for key in record if key.lower() in _AUTHOR_KEYS and isinstance(record[key], list | dict)), None)
    people, all_read = authors.from_json(record[listed] if listed and column_key(listed) not in dialect.mapping else [])
    found, left = dialect.sort(values)
    if editors := authors.json_editors(record):
        found["editors"] = editors
    if people:
        found["author_list"] = people
    elif as_given and "authors" in values and isinstance(record["authors"], str) and "authors" not in dialect.mapping:
        found["authors"] = record["authors"].strip()
        left.pop("authors", None)
    if "issued" in record and found.get("type") == "article" and "journal" not in found:
        found["type"] = "preprint"  # CSL calls a journal's article "article-journal".
    extra = {
        key: value
        for key, value in record.items()
        if key in left
        or (key not in values and not _is_blank(key, value))
        # A pipeline expects its own keys back, even one that was read as a field, such as "venue".
        or (as_given and key.lower() not in _OWN_NAMES)
    }
    if people and all_read:
        extra.pop(listed or "", None)
    elif people and listed:
        extra[listed] = record[listed]
    if isinstance(extra.get("extra"), dict):
        extra = extra.pop("extra") | extra
    entry = assemble(found, extra, item.place, item.raw)
    if as_given and "type" in values and record["type"] != entry.data.get("type"):
        entry.data.setdefault("extra", {})["type"] = record["type"]
    return entry


_KNOWN = {column_key(name) for name in columns.KEYS.known()}


def _is_blank(key: str, value: Any) -> bool:
    """Whether it is a field that Twinsift knows, left empty. Any other key is kept, empty or not."""
    return column_key(key) in _KNOWN and (not value or (isinstance(value, str) and not value.strip()))


def _flatten(name: str, value: Any, values: Values) -> None:
    """Adds the value as text. What is nested goes under a dotted name, such as "biblio.volume"."""
    if isinstance(value, str):
        if cell := value.strip():
            values.setdefault(name, []).append(cell)
    elif isinstance(value, list):
        for item in value:
            _flatten(name, item, values)
    elif isinstance(value, dict):
        if "date-parts" in value or name == "issued":
            _flatten(name, _csl_date(value), values)
        elif name == "abstract_inverted_index":
            _flatten(name, _inverted_text(value), values)
        elif name.count(".") < 2 and len(name) < 100:
            for key, member in islice(value.items(), 100):
                _flatten(f"{name}.{key}", member, values)
    elif isinstance(value, bool):
        if value and "retracted" in name.lower():
            values[name] = ["true"]
    elif value is not None:
        values.setdefault(name, []).append(
            str(int(value) if isinstance(value, float) and value.is_integer() else value)
        )


def _csl_date(date: dict[str, Any]) -> Any:
    match date.get("date-parts"):
        case [list(parts), *_]:
            return "-".join(str(part).removesuffix(".0") for part in parts if part)
    return date.get("raw") or date.get("literal")


def _inverted_text(index: dict[str, Any]) -> str:
    """OpenAlex gives an abstract as each word's positions."""
    placed = ((at, word) for word, places in index.items() if isinstance(places, list) for at in places)
    words = sorted(pair for pair in placed if isinstance(pair[0], int) and len(pair[1]) < 100)
    return " ".join(word for _, word in words[:10_000])
