"""Sheets and lists that people make themselves."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.reading import as_file, one, read, read_papers, workbook
from webapp.formats import tables
from webapp.formats.delimited import DELIMITERS
from webapp.formats.types import UnknownColumns

WORDS = st.sampled_from(["Marsh", "I.", "tide", "2020", "Müller", "10.5555/a", "5%", "O'Neil"])
MARKS = st.sampled_from([" ", ", ", "; ", ",", ";", " | ", "|", "\t", "\n", ' "', '" ', '", "', ": "])
CELLS = st.builds(
    lambda first, rest: first + "".join(map("".join, rest)), WORDS, st.lists(st.tuples(MARKS, WORDS), max_size=4)
)
HEADINGS = st.sampled_from(["What", "Who", "When", "Where, roughly", "Keep; or not", "Seen by", "Größe", "No. (old)"])


@st.composite
def sheets(draw):
    header = draw(st.lists(HEADINGS, min_size=2, max_size=6, unique=True))
    row = st.lists(CELLS | st.just(""), min_size=len(header) - 1, max_size=len(header) - 1)
    return header, draw(st.lists(st.builds(lambda first, rest: [first, *rest], CELLS, row), min_size=3, max_size=8))


def written(rows, **how):
    out = io.StringIO()
    csv.writer(out, **how).writerows(rows)
    return out.getvalue()


def is_a_table_by(content, delimiter):
    try:
        widths = set(map(len, csv.reader(io.StringIO(content, newline=""), delimiter=delimiter, strict=True)))
    except csv.Error:
        return False
    return len(widths) == 1 and widths != {1}


@settings(max_examples=400, derandomize=True)
@given(sheets(), st.sampled_from(DELIMITERS), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_a_table_that_the_csv_module_wrote_comes_back_whole(sheet, delimiter, quoting):
    header, rows = sheet
    content = written([header, *rows], delimiter=delimiter, quoting=quoting)
    if sum(is_a_table_by(content, mark) for mark in DELIMITERS) == 1:
        with pytest.raises(UnknownColumns) as refusal:
            read(content)
        assert (refusal.value.columns, refusal.value.preview) == (header, rows[:5])
    *_, lines = tables.read_lines(as_file(content), tables.Columns({}, {"title"}, {header[0]: "title"}))
    assert [[line.cells.get(name, "") for name in header] for line in lines] == rows


@pytest.mark.parametrize("delimiter", DELIMITERS)
def test_semicolons_and_commas_between_authors_do_not_part_the_columns(delimiter):
    rows = [
        ["What", "Who", "When"],
        *[[f"Mud {n}", "Marsh, I.; Vale, N.; Rowe, T.; Lee, A.", "2020"] for n in range(9)],
    ]
    with pytest.raises(UnknownColumns) as refusal:
        read(written(rows, delimiter=delimiter))
    assert refusal.value.columns == rows[0]


def test_of_two_columns_mapped_to_one_field_the_later_choice_wins():
    sheet = "Deutsch,English\nSchlick,Mud\n"
    assert one(sheet, {"Deutsch": "title", "English": "title"})["title"] == "Mud"
    assert one(sheet, {"English": "title", "Deutsch": "title"})["title"] == "Schlick"


def test_a_table_whose_title_is_ignored_is_read_without_it():
    paper = one("Title,Authors,Year,Shelf\nMud,Lee A,2020,4\n", {"Title": ""})
    assert (paper["title"], paper["authors"]) == ("", "Lee, A.")


def test_a_column_that_may_be_the_title_is_asked_about_although_the_doi_is_known():
    with pytest.raises(UnknownColumns):
        read("What,DOI\nMud and sand,10.5555/a\n")


@pytest.mark.parametrize(
    "content",
    [
        "10.5555/a\n10.5555/B(1);2\n10.5555/c",
        "DOI\n10.5555/a\n10.5555/b(1);2\n10.5555/c\n",
        "Papers that we must find\n\nhttps://doi.org/10.5555/a\ndoi: 10.5555/b(1);2\nDOI:10.5555/c\n",
        "1. 10.5555/a\n2. 10.5555/b(1);2\n3. 10.5555/c.\n",
        "10.5555/a, 10.5555/b(1);2, 10.5555/c\n",
        '"10.5555/a",\n"10.5555/b(1);2",\n"10.5555/c",\n',
        workbook([["10.5555/a"], ["10.5555/b(1);2"], ["10.5555/c"]]),
        workbook([["DOI"], ["10.5555/a"], ["10.5555/b(1);2"], ["10.5555/c"]]),
    ],
    ids=range(8),
)
def test_a_list_of_dois_is_read(content):
    assert [paper["doi"] for paper in read_papers(content)] == ["10.5555/a", "10.5555/b(1);2", "10.5555/c"]


@pytest.mark.parametrize(
    "content",
    [
        "31234567\n9123456\n",
        "PMID\n31234567\n9123456\n",
        "PMID: 31234567\nPMID: 9123456\n",
        "31234567,9123456",
        '["31234567", "9123456"]',
        "[\n  31234567,\n  9123456\n]\n",
        "31234567[pmid] OR 9123456[pmid]",
        "https://pubmed.ncbi.nlm.nih.gov/31234567/\nhttps://pubmed.ncbi.nlm.nih.gov/9123456/\n",
        workbook([[31234567], [9123456]]),
    ],
    ids=range(9),
)
def test_a_list_of_pmids_is_read(content):
    assert [paper["pmid"] for paper in read_papers(content)] == ["31234567", "9123456"]


def test_a_line_of_a_list_that_is_no_identifier_is_counted_as_skipped():
    entries, (problem,) = read("".join(f"10.5555/{n}\n" for n in range(9)) + "ask Ida for the last one\n31234567\n")
    assert (len(entries), problem.place, problem.skipped) == (10, "line 10", True)


def test_numbers_under_another_heading_are_not_taken_for_pmids():
    with pytest.raises(UnknownColumns):
        read("Scopus number\n31234567\n9123456\n")


def test_json_whose_records_have_no_titles_is_read():
    assert (
        one('[{"authors": "Rowe, T.", "year": "2001", "journal": "Tide Notes", "why": "on topic"}]')["year"] == "2001"
    )
    with pytest.raises(UnknownColumns):
        read('[{"authors": "Rowe, T.", "year": "2001", "heading": "Tides of the north"}]')


def test_a_short_list_may_have_two_other_lines():
    entries, problems = read("31234567\n31234568\nPMC1234567\n31234569\nnot found\n")
    assert (len(entries), [problem.place for problem in problems]) == (3, ["line 3", "line 5"])


def test_a_cell_that_is_guarded_against_excel_is_its_text():
    paper = one('Title,PMID,Pages\nSeed banks,="31234567",="1-6"\n')
    assert (paper["pmid"], paper["pages"]) == ("31234567", "1-6")


def test_the_rule_of_a_markdown_table_is_no_paper():
    assert one("| Title | Year |\n|:---|---:|\n| Seed banks | 2020 |\n")["title"] == "Seed banks"
