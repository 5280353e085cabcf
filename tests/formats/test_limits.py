import io
import zipfile
from pathlib import Path

import pytest

from tests.formats.reading import as_file, one, read, ris, workbook, zipped
from webapp.common import limits
from webapp.formats import archive, json_reader
from webapp.formats.types import Unreadable
from webapp.kinds.papers import reading as papers

TEMPLATES = [
    ris("TI  - @@"),
    "PMID- 1\nTI  - @@\n",
    "title,year\n@@,2020\n",
    'title,year\n"@@",2020\n',
    '[{"title": "@@"}]',
    "@article{a, title={@@}}",
    "<xml><records><record><titles><title>@@</title></titles></record></records></xml>",
]


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_field_is_read_up_to_the_limit_and_refused_past_it(template):
    title = "x" * limits.FIELD_CHARACTERS
    assert one(template.replace("@@", title))["title"] == title
    with pytest.raises(Unreadable, match="2,000,000"):
        read(template.replace("@@", title + "x"))


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize("piece", ["x" * 100, "x" * 99 + "\n"], ids=["one line", "many lines"])
def test_an_endless_field_is_refused_before_it_is_read_whole(template, piece, monkeypatch):
    monkeypatch.setattr(limits, "FIELD_CHARACTERS", 10_000)
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 80_000)
    if "\n" in piece and template == "title,year\n@@,2020\n":
        piece = "x" * 100  # Unquoted lines would be rows.
    content = template.replace("@@", piece * 20_000)
    file = as_file(content)
    with pytest.raises(Unreadable, match="limit"):
        list(papers.read(file, {}).items)
    assert file.stream.tell() < len(content) / 4


@pytest.mark.parametrize("reader", [json_reader.load, lambda file: list(json_reader.items(file))])
def test_json_is_read_to_the_limit_of_nesting_and_refused_past_it(reader):
    def nested(depth):
        return as_file("[" * depth + "]" * depth)

    assert reader(nested(limits.JSON_DEPTH))
    for depth in (limits.JSON_DEPTH + 1, 100_000):
        with pytest.raises(Unreadable, match="64 levels"):
            reader(nested(depth))


def test_a_zips_paths_are_only_names(tmp_path, monkeypatch):
    (inner := tmp_path / "inner").mkdir()
    monkeypatch.chdir(inner)
    file = as_file(zipped({"../b.ris": "b", "a\\c.ris": "c", "d/": "", "__MACOSX/._b.ris": "", "a/.DS_Store": ""}))
    assert archive.is_archive(file)
    assert [(member.name, member.stream.read()) for member in archive.members(file)] == [
        ("../b.ris", b"b"),
        ("a/c.ris", b"c"),
    ]
    assert list(tmp_path.rglob("*")) == [inner]


def test_a_workbook_is_not_an_archive_but_can_be_in_one():
    book = workbook([["title"], ["Mud"]])
    assert not archive.is_archive(as_file(book))
    (member,) = archive.members(as_file(zipped({"a.xlsx": book})))
    assert [entry.data["title"] for entry in papers.read(member, {}).items] == ["Mud"]


@pytest.mark.parametrize(
    ("limit", "content", "cause"),
    [
        ("ZIP_ENTRIES", zipped(dict.fromkeys(map(str, range(11)), "")), "entries"),
        ("ZIP_ENTRIES", zipped(dict.fromkeys(map(str, range(500)), "")), "entries"),
        ("ZIP_EXPANDED_BYTES", zipped({"a": "x" * 6, "b": "x" * 6}), "expands"),
        ("FILE_BYTES", zipped({"a": "x" * 11}), "larger"),
        ("", zipped({"a": "x"}, zipfile.ZIP_BZIP2), "compression"),
        ("", zipped({"a": "mud"}, zipfile.ZIP_STORED).replace(b"mud", b"mad"), "damaged"),
    ],
    ids=range(6),
)
def test_a_zip_past_a_limit_or_damaged_is_refused(limit, content, cause, monkeypatch):
    if limit:
        monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(Unreadable, match=cause):
        list(archive.members(as_file(content)))


def with_parts(sheet, strings=""):
    with zipfile.ZipFile(io.BytesIO(workbook([["title"]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{sheet}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst>{strings}</sst>"
    return zipped(parts)


def test_a_small_workbook_with_a_cell_in_the_far_corner_is_refused():
    with pytest.raises(Unreadable, match="cells"):
        read(with_parts('<row><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'))


def test_a_small_workbook_that_repeats_one_huge_string_is_refused():
    with pytest.raises(Unreadable, match="unpacked"):
        read(with_parts('<row><c t="s"><v>0</v></c></row>' * 300, f"<si><t>{'x' * 1_000_000}</t></si>"))


def test_a_table_in_which_every_row_leaves_a_quote_open_is_refused():
    with pytest.raises(Unreadable, match="quotation marks"):
        read("title,year,doi\n" + 'a","\n' * 20_000)


def test_a_long_run_of_punctuation_for_authors_is_passed_over_once():
    assert one("title,authors\nMud," + ")" * 300_000 + "x")["title"] == "Mud"


def test_an_old_excel_workbook_with_a_cell_in_the_far_corner_is_refused():
    with pytest.raises(Unreadable, match="cells"):
        read((Path(__file__).parent / "workbooks/far_corner.xls").read_bytes())
