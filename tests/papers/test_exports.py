import csv
import io

import orjson
import pytest
import rispy

from tests.papers.making import AUTHORS, TITLE, article, exported, outcome, preprint, unrelated
from webapp.kinds.papers import KIND

URL, OTHER_URL = "https://example.org/jcr/44", "https://example.org/ssrn/7"


def papers(result, name="merged_results.json"):
    return orjson.loads(exported(result, name))


def table(result, name="merged_results.csv"):
    return list(csv.DictReader(io.StringIO(exported(result, name).decode("utf-8-sig"), newline="")))


def references(result, name):
    return rispy.loads(exported(result, name).decode().replace("\r\n", "\n"))


@pytest.fixture
def two_searches():
    return {"ssrn.json": [preprint(url=OTHER_URL)], "crossref.json": [article(url=URL), unrelated()]}


def test_every_object_has_the_fixed_keys_and_nothing_else_unless_it_was_given():
    empty = dict.fromkeys(("authors", "year", "doi", "abstract", "journal", "url", "alt_url"), "")
    [paper] = papers(outcome({"a.json": [{"title": TITLE}]}))
    assert paper.pop("twinsift_id").startswith("ts")
    assert paper == {"title": TITLE, "sources": ["a"], "twinsift_category": "article", "twinsift_study": ""} | empty


def test_the_kept_records_source_comes_first_and_the_other_url_is_kept(two_searches):
    first = papers(outcome(two_searches))[0]
    assert (first["sources"], first["url"], first["alt_url"]) == (["crossref", "ssrn"], URL, OTHER_URL)
    assert (first["authors"], first["year"], first["volume"]) == (AUTHORS, "2021", "12")


def test_another_spelling_of_the_same_url_is_no_alternative():
    [paper] = papers(outcome({"a.json": [article(url=URL), article(url="http://www.example.org/jcr/44/")]}))
    assert (paper["alt_url"], paper["sources"]) == ("", ["a"])


def test_a_working_papers_link_is_the_alternative_before_another_databases():
    found = [article(url=URL, abstract="Marshes calm waves."), article(url=URL + "/copy"), preprint(url=OTHER_URL)]
    [paper] = papers(outcome({"a.json": found}))
    assert (paper["url"], paper["alt_url"]) == (URL, OTHER_URL)


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (["Ann Lee", "Bo Chen"], "Ann Lee, Bo Chen"),
        ([{"family": "Lee", "given": "Ann"}, {"literal": "Dune Study Group"}], "Ann Lee, Dune Study Group"),
        ("Lee, Ann; van Chen, Bo Jr.; et al.", "Ann Lee, Bo van Chen Jr., et al."),
        ("Ann Lee and Bo Chen", "Ann Lee, Bo Chen"),
        ("Lee, Ann", "Ann Lee"),
        ("AB Lee, B Chen, ...", "AB Lee, B Chen, ..."),
    ],
)
def test_a_pipelines_authors_are_written_with_given_names_first(given, written):
    [paper] = papers(outcome({"a.json": [article(authors=given)]}))
    assert paper["authors"] == written


def test_a_pipelines_own_keys_pass_through_untouched():
    own = {"id": "p7", "citations": 12, "scores": {"fit": [0.5, None]}}
    [paper] = papers(outcome({"a.json": [preprint(citations=1), article(**own)]}))
    assert own.items() <= paper.items()
    assert "extra" not in paper


def test_a_databases_own_fields_stay_under_extra():
    [paper] = papers(outcome({"a.csv": b"Title,Authors,Year,Journal,Source\nSalt and sleep,Lee A,2020,Naps,Scopus\n"}))
    assert (paper["extra"], paper["sources"]) == ({"Source": "Scopus"}, ["a"])


@pytest.mark.parametrize("name", ["merged_results.json", "merged_results.ris", "merged_results.csv"])
def test_an_export_keeps_its_sources_urls_and_retractions_when_read_again(two_searches, name):
    two_searches["ssrn.json"][0]["title"] = f"RETRACTED: {TITLE}"
    first, second = papers(outcome({name: exported(outcome(two_searches), name)}))
    assert (first["title"], first["sources"], first["retracted"]) == (TITLE, ["crossref", "ssrn"], True)
    assert (first["url"], first["other_urls"]) == (URL, [OTHER_URL])
    assert (second["sources"], second.get("retracted")) == (["crossref"], None)


def test_the_csv_has_a_bom_and_one_row_a_paper(two_searches):
    result = outcome(two_searches)
    assert exported(result, "merged_results.csv").startswith(b"\xef\xbb\xbf")
    rows = [(row["year"], row["twinsift_sources"], row["twinsift_records"]) for row in table(result)]
    assert rows == [("2021", "crossref; ssrn", "2"), ("2018", "crossref", "1")]


@pytest.mark.parametrize("title", ["=SUM(1,2) and more", "+1 for marshes", "-80 degrees", "@marsh on the web"])
def test_no_cell_is_a_formula(title):
    assert table(outcome({"a.json": [unrelated(title=title)]}))[0]["title"] == f"'{title}"


def test_each_removed_record_is_as_it_was_read_and_names_its_kept_record(two_searches):
    [removed] = references(outcome(two_searches), "removed_duplicates.ris")
    assert (removed["year"], removed["doi"]) == ("2019", "10.2139/ssrn.0000007")
    note = f"Duplicate of kept record 2: {TITLE} (2021, doi:10.5555/jcr.44, from crossref)"
    assert removed["notes"] == [note, "Sources: ssrn"]


def test_new_records_leave_out_every_paper_with_a_screened_member(two_searches):
    result = outcome(two_searches, screened=["ssrn.json"])
    for new in (
        papers(result, "new_records.json"),
        table(result, "new_records.csv"),
        references(result, "new_records.ris"),
    ):
        assert [paper["title"] for paper in new] == [unrelated()["title"]]
    assert {"item": "Records left to screen", "count": "1"} in table(result, "prisma.csv")
    assert len(papers(result)) == 2


@pytest.mark.parametrize("name", ["merged_results.json", "merged_results.ris", "merged_results.csv"])
def test_an_export_starts_before_all_clusters_are_read(name):
    result = outcome({"a.json": [unrelated()]})
    assert not result.studies.every  # They come from the cards, which a project has stored.
    clusters = iter([next(result.clusters())] * 5000)
    result.clusters = lambda: clusters
    pieces = next(export for export in KIND.writer.exports if export.file == name).write(result)
    assert b"Bus lanes" in next(pieces) + next(pieces)
    assert len(list(clusters)) > 4000


def test_no_records_give_empty_exports():
    result = outcome({"a.json": []})
    assert (papers(result), table(result), exported(result, "merged_results.ris")) == ([], [], b"")
