import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import as_file, one, read, titles
from webapp.formats import json_reader, text
from webapp.formats.json_reader import JsonItem
from webapp.formats.types import UnknownColumns, Unreadable

RECORDS = [{"title": word, "authors": [{"family": "Lee"}]} for word in ("Mud", "Sand", "Silt")]
ARRAY = json.dumps(RECORDS)
LINES = "\n".join(map(json.dumps, RECORDS))


def items(content):
    return list(json_reader.items(as_file(content)))


@pytest.mark.parametrize(
    "content",
    [
        ARRAY,
        LINES,
        ARRAY[:-1] + ",]",
        ARRAY.replace("}", ", }").replace("]", ",\n]"),
        '{"papers": ' + ARRAY.replace("}", ",}") + ",}",
        f"Here you are:\n```json\n{ARRAY}\n```\nAnything else?",
        f"```\n{LINES}\n```",
        f'{{"title": "My search", "results": {ARRAY}, "count": 3}}',
        f'{{"status": "ok", "message": {{"facets": {{}}, "items": {ARRAY}}}}}',
        f'{{"anything": {ARRAY}}}',
        json.dumps(RECORDS[:1]) + json.dumps(RECORDS[1:]),
    ],
)
def test_records_are_found_however_they_are_wrapped(content):
    assert json_reader.looks_like_json(as_file(content))
    assert [item.value for item in items(content)] == RECORDS


def test_a_single_record_is_not_taken_for_a_wrapper_of_its_authors():
    assert one(json.dumps(RECORDS[0]))["title"] == "Mud"


def test_a_second_list_is_not_left_out_in_silence():
    *_, problem = items(f'{{"first": {ARRAY}, "second": {ARRAY}}}')
    assert "'second'" in problem.message


def test_a_list_before_the_one_that_is_read_is_not_left_out_in_silence():
    *_, problem = items(f'{{"first": {json.dumps(RECORDS[:1])}, "second": {ARRAY}}}')
    assert "'first'" in problem.message


def test_a_comma_before_a_bracket_stays_in_text():
    assert one('[{"title": "Sets {a,} and [b, ]",}]')["title"] == "Sets {a,} and [b, ]"


def test_a_record_is_not_taken_for_a_wrapper_of_its_own_data():
    record = {"title": "Mud", "authors": "Ann Lee", "results": [{"title": "Table 1"}]}
    entries, _ = read(json.dumps(record) + "\n" + LINES)
    assert titles(entries) == ["Mud", "Mud", "Sand", "Silt"]


@pytest.mark.parametrize("column", [["Mud", "Sand"], {"0": "Mud", "1": "Sand"}])
def test_a_data_frame_written_by_column_is_not_taken_for_one_paper(column):
    with pytest.raises(Unreadable, match="column by column"):
        read(json.dumps({"title": column, "abstract": column}))


@pytest.mark.parametrize(
    "authors",
    [
        [["Lee", "Ann"]],
        {"name": "Ann Lee"},
        [{"surname": "Lee", "given_name": "Ann"}, None],
        [{"author": {"display_name": "Ann Lee"}}],
        [{"creatorType": "editor", "lastName": "Dow"}, {"firstName": "Ann", "lastName": "Lee"}],
    ],
)
def test_authors_are_read_in_any_shape(authors):
    assert one(json.dumps([{"title": "Mud", "authors": authors}]))["author_list"] == ["Lee, Ann"]


def test_authors_that_were_only_partly_understood_stay_with_the_record():
    authors = ["Ann Lee", {"who": "Bo Chen"}]
    assert one(json.dumps([{"title": "Mud", "authors": authors}]))["extra"] == {"authors": authors}


def test_a_placeholder_is_not_a_venue_or_an_abstract():
    paper = one('[{"title": "Mud", "journal": "N/A", "abstract": false, "url": "example.org/mud"}]')
    assert paper == {"title": "Mud", "year": "", "doi": "", "url": "example.org/mud", "extra": {"journal": "N/A"}}


@pytest.mark.parametrize("content", [ARRAY, LINES, json.dumps(RECORDS, indent=2), f'{{"papers": {ARRAY}}}'])
@pytest.mark.parametrize("damage", ['"Sand', "Sand", '"Sa"nd"', '["Sand"'])
def test_a_damaged_item_is_reported_and_the_rest_are_read(content, damage):
    entries, (problem,) = read(content.replace('"Sand"', damage))
    assert (titles(entries), problem.place, problem.skipped) == (["Mud", "Silt"], "item 2", True)


def test_a_list_that_is_not_closed_is_reported():
    entries, (problem,) = read(ARRAY[:-1])
    assert len(entries) == 3 and problem.is_cut


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.text(st.characters(codec="utf-8")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(VALUES, max_size=4), st.sampled_from([None, 2]))
def test_any_array_reads_as_the_standard_library_reads_it(values, indent):
    content = json.dumps(values, indent=indent)
    assert [item.value for item in items(content)] == values == json_reader.load(as_file(content))


def test_a_large_array_is_streamed():
    records = [{"title": "é" * (number % 900), "n": number} for number in range(6000)]
    file = as_file(json.dumps({"records": records}, ensure_ascii=False))
    found = json_reader.items(file)
    first = next(found)
    assert file.stream.tell() < len(file.stream.getvalue()) / 2
    assert [first.value, *(item.value for item in found)] == records
    assert len(file.stream.getvalue()) > 50 * text.CHUNK_BYTES


def test_values_that_could_not_be_written_again_are_made_safe():
    (item,) = items(r'[{"a": "\ud800", "b": 123456789012345678901234567890, "c": NaN}]')
    assert item == JsonItem({"a": "\ufffd", "b": "123456789012345678901234567890", "c": None}, "item 1", item.raw)


@pytest.mark.parametrize("content", ['{"a": 1', '{"a": 1} {"b": 2}', "[1 2]", "", "mud"])
def test_load_refuses_anything_but_one_whole_document(content):
    with pytest.raises(Unreadable):
        json_reader.load(as_file(content))


def test_only_pipeline_json_names_its_own_sources():
    records = [{"title": "Mud", "source": "ssrn"}, {"title": "Mud", "sources": ["a", "b"], "source": "a"}]
    assert [entry.sources for entry in read(json.dumps(records))[0]] == [("ssrn",), ("a", "b")]
    (entry,), _ = read("title,source\nMud,Shores\n")
    assert (entry.sources, entry.data["journal"]) == ((), "Shores")


def test_an_untitled_record_is_kept_and_a_stray_value_is_reported():
    entries, (problem,) = read('[{"doi": "10.5555/a", "title": null}, 7]')
    assert ([entry.data for entry in entries], problem.skipped) == (
        [{"title": "", "year": "", "doi": "10.5555/a"}],
        True,
    )


def test_unknown_keys_can_be_mapped_like_columns():
    with pytest.raises(UnknownColumns, match="'heading'"):
        read('[{"heading": "Mud"}]')
    assert one('[{"heading": "Mud"}]', {"heading": "title"})["title"] == "Mud"


def test_an_openalex_work_is_read():
    work = {
        "display_name": "Mud",
        "publication_year": 2020,
        "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/123456"},
        "authorships": [{"author": {"display_name": "Ann Lee"}}, {"author": {"display_name": "Bo Chen"}}],
        "primary_location": {"source": {"display_name": "Shores"}},
        "biblio": {"first_page": "1", "last_page": "9"},
        "abstract_inverted_index": {"wet": [0, 2], "and": [1]},
    }
    paper = one(json.dumps({"meta": {"count": 1}, "results": [work]}))
    assert [paper[key] for key in ("title", "year", "pmid", "authors", "journal", "pages", "abstract")] == [
        *("Mud", "2020", "123456", "Lee, Ann; Chen, Bo", "Shores", "1-9", "wet and wet")
    ]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"format": 1, "kind": "papers", "records": [{"ref": "1", "cluster": "1", "data": RECORDS[0]}]}, "log"),
        ({"records": [{"ref": "1", "cluster": "1", "data": RECORDS[0]}], "format": 1}, "log"),
        ({"papers": RECORDS * 3000, "doi_merge_log": [], "pairs": [{"i": 0, "j": 1}]}, "emitted pairs"),
        ([{"i": 0, "j": 1, "decision": "yes"}], "verdicts"),
    ],
)
def test_twinsifts_other_files_are_refused_by_name(document, cause):
    with pytest.raises(Unreadable, match=cause):
        read(json.dumps(document))
