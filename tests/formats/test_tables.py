import datetime
import tempfile
from pathlib import Path

import pytest

from tests.formats.reading import as_file, one, read, read_papers, titles, workbook
from tests.formats.samples import table
from webapp import kinds
from webapp.batch.intake import plainly_holds
from webapp.common.errors import InputError
from webapp.formats.tables import read_table
from webapp.formats.types import UnknownColumns, Unreadable

CLEAN = 'title,authors,year\n"Mud, wet","Lee, A.",2020\nSand,"Chen, B.",2021\n'


@pytest.mark.parametrize(
    "text",
    [
        "title;authors;year\nMud, wet;Lee, A.;2020\nSand;Chen, B.;2021",
        "sep=;\ntitle;authors;year\nMud, wet;Lee, A.;2020\nSand;Chen, B.;2021",
        "title\tauthors\tyear\nMud, wet\tLee, A.\t2020.0\nSand\tChen, B.\t2021\n",
        '"SEARCH QUERY","mud:ti"\n------\n\n' + CLEAN,
        'Title,"My 5" search\n' + CLEAN,
        ' TITLE , Authors,Year ,,\n\n"Mud, wet", "Lee, A." ,2020,,\n,,,,\nSand,"Chen, B.",2021,,\n\n',
        'title,authors,year\n"Mud,\nwet","Lee, A.",2020\nYear,Title,Authors\n2021,Sand,"Chen, B."\n',
        'title,authors,year,doi\n"Mud, wet","Lee, A.",2020,NA\nSand,"Chen, B.",2021,NULL\n',
        workbook(
            [["Read me"]],
            [["My search"], [], ["Title", "Authors", "Year"], ["Mud, wet", "Lee, A.", 2020.0]],
            [["Year", "Title", "Authors"], [2021, "Sand", "Chen, B."]],
        ),
    ],
    ids=range(9),
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(text):
    assert read_papers(text) == read_papers(CLEAN)


def test_a_workbooks_dates_and_numbers_become_text():
    paper = one(workbook([["Title", "Date", "PMID"], [1984, datetime.datetime(2020, 3, 5), 31234567]]))
    assert (paper["title"], paper["date"], paper["pmid"]) == ("1984", "2020-03-05", "31234567")


def test_commas_in_a_plain_list_of_titles_are_text():
    assert titles(read("Title\nMud, wet\nSand; dry\n")[0]) == ["Mud, wet", "Sand; dry"]


def test_an_unquoted_tab_separated_title_keeps_its_quotation_marks():
    assert titles(read('title\tyear\n"Mud" flats\t2020\n"Sand\t2021\nSilt\t2022\n')[0]) == [
        '"Mud" flats',
        '"Sand',
        "Silt",
    ]


def test_an_unclosed_quote_does_not_swallow_the_next_rows():
    entries, (problem,) = read('title,authors,year\n"Mud,Lee,2020\nSand,Chen,2021\n"Silt",Dow,2022\n')
    assert [entry.data["year"] for entry in entries] == ["2020", "2021", "2022"]
    assert [entry.place for entry in entries] == ["line 2", "line 3", "line 4"]
    assert problem.place == "line 2"


def test_a_row_of_the_wrong_width_is_kept_and_reported():
    entries, problems = read("title,authors,year\nMud, wet,Lee,2020\nSand,Chen\nExported on Monday\n")
    assert entries[0].data["extra"]["column 4"] == "2020"
    assert [(p.place, p.skipped) for p in problems] == [("line 2", False), ("line 3", False), ("line 4", True)]


def test_unknown_columns_are_named_with_a_preview_and_can_be_mapped():
    text = "My list\nWhat;Who;Year\nMud;Lee A;2020\n"
    with pytest.raises(UnknownColumns) as refusal:
        read(text)
    assert (refusal.value.columns, refusal.value.preview) == (["What", "Who", "Year"], [["Mud", "Lee A", "2020"]])
    paper = one(text, {"what": "title", "Who": "authors", "Year": ""})
    assert (paper["title"], paper["authors"], paper["year"], paper["extra"]) == ("Mud", "Lee, A.", "", {"Year": "2020"})


def test_a_mapped_column_outranks_a_known_one():
    assert one("title,English\nSchlick,Mud\n", {"English": "title"})["title"] == "Mud"


def test_a_mapping_to_no_field_is_refused():
    with pytest.raises(InputError, match="'colour'"):
        read(CLEAN, {"title": "colour"})


def test_authors_in_a_column_that_was_not_read_are_pointed_out():
    _, (problem,) = read("title,Who,year\nMud,Lee A,2020\n")
    assert "authors" in problem.message and "'Who'" in problem.message


def test_other_kinds_get_their_own_fields_and_the_rest():
    names = {"claim_text": "text", "text": "text", "id": "id"}
    (row,) = read_table(as_file("Text,Claim Text,ID,Note,Note\nb,a,,x,y\n"), names, {"text"}, {}).rows
    assert (row.fields, row.rest) == ({"text": "a"}, {"Text": "b", "Note": "x", "Note (5)": "y"})
    assert not plainly_holds(kinds.get("papers"), as_file("id,text\n1,Mud is wet\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7", "PDF"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"<?xml version='1.0'?><PubmedArticleSet/>", "XML of a kind"),
        (b"\x89PNG" + bytes(range(256)) + bytes(20), "a picture"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "damaged"),
        (workbook([["title"]])[:-300], "damaged"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_export_is_refused_with_the_cause(content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(content)


HEADERS = {
    "Dimensions": "Title|Authors|PubYear|Source title|Volume|Pagination|DOI",
    "Lens": "Title|Author/s|Publication Year|Source Title|Volume|Start Page|DOI",
    "ProQuest": "Title|Authors|pubdate|pubtitle|volume|startPage|digitalObjectIdentifier",
    "EBSCO": "title|contributors|publicationDate|source|volume|pageStart|doi",
    "EBSCO classic": "Article Title|Author|Publication Date|Journal Title|Volume|First Page|DOI",
    "Web of Science": "Article Title|Author Full Names|Publication Year|Source Title|Volume|Start Page|DOI",
    "Springer": "Item Title|Authors|Publication Year|Publication Title|Journal Volume|Pages|Item DOI",
    "OpenAlex": "display_name|authorships.author.display_name|publication_year|primary_location.source.display_name|"
    "biblio.volume|biblio.first_page|doi",
    "Cochrane": "Title|Author(s)|Year|Source|Volume|Pages|DOI",
    "IEEE": "Document Title|Authors|Publication Year|Publication Title|Volume|Start Page|DOI",
}


@pytest.mark.parametrize("database", HEADERS)
def test_each_databases_column_names_are_known(database):
    cells = ("Mud", "Lee, A.; Chen, B.", "2020", "Shores", "12", "101", "https://doi.org/10.5555/a")
    expected = one(
        table(dict(zip(("title", "authors", "year", "journal", "volume", "pages", "doi"), cells, strict=True)))
    )
    assert one(table(dict(zip(HEADERS[database].split("|"), cells, strict=True)))) == expected
    assert len(expected) == 8


def test_scopus_is_not_the_journal():
    assert "journal" not in one("Title,Authors,Year,Source title,Source,EID\nMud,Lee A.,2020,,Scopus,2-s2.0-1\n")


def test_a_trial_register_gives_its_number_and_sponsor():
    (entry,), _ = read("NCT Number,Study Title,Sponsor,First Posted\nNCT00000001,Mud baths,Blue Shore,2020-03-05\n")
    assert (entry.id, entry.data["authors"], entry.data["year"]) == ("NCT00000001", "Blue Shore", "2020")


@pytest.mark.parametrize("number", ["31,234,567", "31 234 567", "31.234.567", "31234567.0"])
def test_a_pmid_that_a_spreadsheet_formatted_is_read_whole(number):
    assert one(f"title;pmid\nMud;{number}\n")["pmid"] == "31234567"


def test_a_row_of_totals_is_left_out_with_a_word():
    entries, (problem,) = read("id,title,authors,year,cited\n1,Mud,Lee,2020,3\nTotal,,,,3\n")
    assert (len(entries), problem.place) == (1, "line 3")


def test_an_old_excel_workbook_is_read():
    paper = one((Path(__file__).parent / "workbooks/web_of_science.xls").read_bytes())
    assert [paper[key] for key in ("title", "authors", "year", "type")] == ["Mud", "Lee, A. B.", "2020", "article"]


def test_a_table_with_a_row_for_each_field_is_refused():
    rows = [["TITLE", "Mud"], ["AUTHOR NAMES", "Lee A."], ["PUBLICATION YEAR", "2020"], ["TITLE", "Sand"]]
    for content in ("\n".join(map(",".join, rows)), workbook(rows)):
        with pytest.raises(Unreadable, match="fields by column"):
            read(content)


@pytest.mark.parametrize(("column", "value"), [("Publication ID", "pub.1"), ("StoreId", "7"), ("plink", "https://a.b")])
def test_a_sole_author_is_one_person_in_a_database_that_parts_names_by_semicolons(column, value):
    paper = one(f'Title,Authors,Year,{column}\nMud,"Ruiz Sanz, Juan Carlos",2020,{value}\n')
    assert paper["author_list"] == ["Ruiz Sanz, Juan Carlos"]


def test_embases_source_column_is_a_citation():
    paper = one("Title,Source\nMud,Shores (2020) 4:2 (10-19). Date of Publication: 1 Mar 2020\n")
    found = [paper[key] for key in ("journal", "year", "volume", "issue", "pages")]
    assert found == ["Shores", "2020", "4", "2", "10-19"]


def test_scopus_says_that_a_paper_is_in_press_and_ebscos_medline_gives_its_pmid():
    assert one("Title,Publication Stage\nMud,Article in press\n")["publication_types"] == ["Article in press"]
    assert one("shortDBName,an,title,contributors,coverDate\ncmedm,123456,Mud,Lee A,2020\n")["pmid"] == "123456"


def test_a_missing_temporary_folder_is_named_and_stops_only_a_large_workbook(monkeypatch, tmp_path):
    book = workbook([["Title"], ["Mud"]])
    large = workbook([["Title"], *[["Mud " * 7500]] * 600])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert one(book)["title"] == "Mud"
    with pytest.raises(Unreadable, match=r"the temporary folder \(.*gone\) is missing"):
        read(large)


@pytest.mark.parametrize(
    ("number", "pmid"), [("3.1234567E+07", "31234567"), ("３１２３４５６７", "31234567"), ("3.12E+07", None)]
)
def test_a_number_with_an_exponent_is_read_unless_it_was_rounded(number, pmid):
    paper = one(f"title,year,pmid\nMud,2.019E+03,{number}\n")
    assert (paper["year"], paper.get("pmid")) == ("2019", pmid)
