import io
from xml.etree import ElementTree

import docx
import pytest

from tests.papers.making import exported, outcome
from tests.samples import paper
from webapp.audit.batches import ManifestLine
from webapp.audit.outcome import Effort
from webapp.audit.rounds import Round
from webapp.audit.searches import Search
from webapp.audit.spot_check import SpotCheck
from webapp.batch.grouping import Described
from webapp.common.phrases import percent
from webapp.formats.types import Problem
from webapp.kinds.papers import KIND

FILES = {
    "old.json": [paper(0), paper(1)],
    "medline.json": [paper(1), paper(2), paper(2, url="https://example.org/2"), paper(3)],
    "trials.json": [paper(3), paper(4)],
    "cited.json": [paper(4), paper(5), paper(0)],
}
SEARCHES = {
    "medline.json": Search(
        "MEDLINE", "MEDLINE", "Ovid", date="2026-03-05", strategy="1 exp Sleep/\n2 <night>", expected=5
    ),
    "trials.json": Search("ClinicalTrials.gov", method="register", date="2026-03-05"),
    "cited.json": Search("Reference lists", method="citations"),
}


def run(files=FILES, screened=(), searches=SEARCHES, **settings):
    described = [Described([file], search.details) for file, search in searches.items() if file in files]
    return outcome(files, screened, described=described, **settings)


def update():
    return run(screened=["old.json"])


def texts(result):
    svg = ElementTree.fromstring(exported(result, "prisma.svg"))
    return [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]


def test_an_update_counts_only_its_own_records_and_its_rows_add_up():
    assert KIND.searches.report(update()).rows == [
        ("Records identified from MEDLINE", 4),
        ("Records identified from ClinicalTrials.gov", 2),
        ("Records identified from Reference lists", 3),
        ("Records identified, in total", 9),
        ("Of those, from databases", 4),
        ("Of those, from registers", 2),
        ("Of those, by other methods", 3),
        ("Duplicates removed by rules", 3),
        ("Duplicates removed by a model", 0),
        ("Duplicates removed by people", 0),
        ("Duplicates removed, in total", 3),
        ("Unique records screened before", 2),
        ("Records left to screen", 4),
        ("Pairs awaiting review, counted as distinct", 0),
    ]


def test_the_methods_of_a_plain_run_claim_nothing_that_was_not_done():
    methods = KIND.searches.report(run({"a.json": [paper(0), paper(1)], "b.json": [paper(1)]})).methods
    assert methods.startswith("The searches identified 3 records from a (n = 2) and b (n = 1).")
    assert "(strictness: balanced)" in methods
    assert methods.endswith("1 duplicate was removed automatically, leaving 2 unique records.")
    assert not [
        word for word in ("manual", "model", "sample", "otherwise", "screened", "could not", "bulk") if word in methods
    ]


def test_the_methods_name_the_searches_the_settings_and_all_that_people_and_models_did():
    result = run(screened=["old.json"], versions="separate", prefer_source="MEDLINE")
    result.run.batches[1].problems.append(Problem("line 3", "Cut short.", True))
    result.run.facts["judged"] = {"model-x": 30, "agent": 2}
    result.counts.effort, result.counts.spot_check = Effort(12, 40), SpotCheck(7, 695, 60, 60, 0)
    methods = KIND.searches.report(result).methods
    for phrase in (
        "The updated searches, run on 5 March 2026, identified 6 records from MEDLINE (via Ovid; n = 4) and",
        "Other methods identified 3 records: Reference lists (n = 3).",
        "MEDLINE reported 5 results, but its export held 4.",
        "1 record in the exported files could not be read",
        "were kept as separate records",
        "we preferred those from MEDLINE",
        "logged as model-x and agent, judged 32 candidate pairs",
        "We made 12 decisions",
        "We decided 40 pairs in bulk",
        "2 had been screened before, leaving 4 new records",
        "sample of 60 of the 695 automatic merges of all rounds (seed 7)",
        "upper bound 4.9%",
        "separate records, unless we decided otherwise",
        "Within the update, 3 duplicates were removed",
        "3 came from databases and registers, and 1 from other methods alone",
    ):
        assert phrase in methods


def test_the_day_on_which_an_update_was_started_is_not_given_as_the_day_of_its_searches():
    result = run(screened=["old.json"], searches={})
    result.counts.account.present.date = "2026-04-01"
    assert "The update of 1 April 2026 identified 9 records" in KIND.searches.report(result).methods


def test_last_times_output_is_not_reported_as_what_each_database_had_found():
    files = {"last.json": [paper(0, source="scopus"), paper(1, source="embase")], "new.json": [paper(2)]}
    table = KIND.searches.report(run(files, screened=["last.json"])).tables[0]
    assert [(*row[:2], row[-2]) for row in table.rows] == [("Screened before", "last", 2), ("Update 1", "new", 1)]


def test_a_run_by_doi_alone_does_not_claim_to_compare_titles():
    methods = KIND.searches.report(run(doi_only=True)).methods
    assert "by matching DOIs only" in methods
    assert "titles" not in methods


def test_an_unfinished_spot_check_says_how_many_were_checked():
    def methods(judged):
        result = run()
        result.counts.spot_check = SpotCheck(7, 700, 60, judged, 0)
        return KIND.searches.report(result).methods

    assert "we checked 10, and 0 were wrong" in methods(10)
    assert "sample" not in methods(0)


def test_the_bound_is_rounded_up():
    check = SpotCheck(7, 386, 60, 60, 2)
    assert (f"{check.upper_bound:.1%}", check.stated_bound) == ("10.1%", "10.2%")


def test_the_figure_has_prismas_boxes_and_a_column_for_other_methods():
    lines = texts(update())
    assert lines.index("Identification of new studies via other methods") > lines.index("Records screened (n = 3)")
    wanted = {"Databases (n = 4)", "MEDLINE (n = 4)", "Registers (n = 2)", "Duplicate records removed (n = 2)"}
    assert wanted | {"Citation searching (n = 3)", "Reports sought for retrieval (n = 1)"} <= set(lines)
    assert lines.count("Records removed before screening:") == 1
    assert lines[-1].endswith("not sought: duplicates (n = 1); screened in an earlier round (n = 1).")
    assert b"style" not in exported(update(), "prisma.svg")


def test_previous_studies_have_a_column_only_once_they_are_given():
    result = update()
    assert "Previous studies" not in texts(result)
    result.run.rounds = [Round(previous_studies=12, previous_reports=15)]
    assert "Previous studies Studies included in previous version of review (n = 12)" in " ".join(texts(result))
    assert ("Reports of studies included in the previous version of the review", 15) in KIND.searches.report(
        result
    ).rows
    cells = [cell.text for cell in docx.Document(io.BytesIO(exported(result, "dedup_report.docx"))).tables[0]._cells]
    assert "Previous studies" in cells


def ebsco(*databases):
    records = (
        f"TY  - JOUR\nTI  - {paper(n)['title']}\nDP  - EBSCOhost\nDB  - {db}\nER  - \n"
        for n, db in enumerate(databases)
    )
    return "".join(records).encode()


def test_a_search_of_several_databases_is_reported_with_each_ones_count_and_never_as_its_platform():
    result = run({"q.ris": ebsco("GreenFILE", "CAB Abstracts", "CAB Abstracts")})
    report = KIND.searches.report(result)
    assert "from EBSCOhost databases came from CAB Abstracts (n = 2) and GreenFILE (n = 1)." in report.methods
    assert ("Of those from EBSCOhost databases, in CAB Abstracts", 2) in report.rows
    assert "CAB Abstracts, in EBSCOhost (n = 2)" in texts(result)
    assert result.run.batches[0].search.database == ""


@pytest.mark.parametrize(
    ("name", "warned"),
    [("CINAHL-query_A", True), ("embase2024", True), ("psycinfo+cinahl", False), ("eric's central search", False)],
)
def test_a_file_or_a_search_that_is_named_for_a_database_which_it_does_not_hold_gets_a_warning(name, warned):
    content = ebsco("APA PsycInfo", "CAB Abstracts")
    warnings = run({f"{name}.ris": content}).run.batches[0].check["warnings"]
    assert any("come from APA PsycInfo, CAB Abstracts" in warning for warning in warnings) == warned
    named = run({"q.ris": content}, searches={"q.ris": Search(name, platform="EBSCOhost")})
    assert bool(KIND.writer.warnings(named)) == warned
    assert ("Its name says" in exported(named, "dedup_report.md").decode()) == warned


def test_the_report_lists_what_is_still_to_be_given():
    assert KIND.searches.report(update()).to_do == [
        "Still to be given for ClinicalTrials.gov: the strategy.",
        "Still to be given for Reference lists: the date.",
    ]
    assert KIND.searches.report(run({"a.json": [paper(0)]})).to_do == [
        "Still to be given for a: the platform, date and strategy."
    ]


def test_the_figure_keeps_a_name_as_text():
    assert "<b>A & B</b> x (n = 1)" in texts(
        run({"a.json": [paper(0)]}, searches={"a.json": Search("<b>A & B</b>\0x")})
    )


def test_the_figure_wraps_long_names_and_sums_the_smallest_of_many_searches():
    records = [paper(0, source="W" * 5000), paper(0, source="W" * 5000), *(paper(1, source=f"s{n}") for n in range(99))]
    lines = texts(run({"a.json": records}))
    assert max(line.count("W") for line in lines) <= 20
    assert "77 others (n = 77)" in lines


def test_an_empty_project_has_a_report():
    assert dict(KIND.searches.report(run({})).rows)["Records left to screen"] == 0
    assert "Records screened (n = 0)" in texts(run({}))
    assert exported(run({}), "dedup_report.docx").startswith(b"PK")


def test_the_markdown_lists_files_problems_and_notes_as_plain_text():
    result = run({"my_[new]|_file_.json": [paper(0)]})
    (batch,) = result.run.batches
    batch.problems = [Problem(f"line {n}", "No <end>\n# tag", True) for n in range(52)]
    result.run.notes.append("A block was *cut*.")
    lines = exported(result, "dedup_report.md").decode().splitlines()
    name = r"my\_\[new\]\|\_file\_.json"
    assert "| Records left to screen | 1 |" in lines
    assert any(
        line.startswith(f"| {name} |") and line.endswith(f"| identified | {batch.sha256} | 1 | 52 |") for line in lines
    )
    assert rf"- {name}, line 0 (skipped): No \<end\> # tag" in lines
    assert f"- {name}: 2 more, which the log lists." in lines
    assert r"- A block was \*cut\*." in lines


def test_the_word_document_has_the_paragraph_the_figure_the_table_and_the_strategies():
    result = update()
    result.run.manifest.append(ManifestLine("scan\0.pdf", "refused", "it is a PDF"))
    document = docx.Document(io.BytesIO(exported(result, "dedup_report.docx")))
    paragraphs = [paragraph.text for paragraph in document.paragraphs]
    cells = [cell.text.replace("\xa0", " ") for table in document.tables for row in table.rows for cell in row.cells]
    assert {KIND.searches.report(result).methods, "1 exp Sleep/\n2 <night>"} <= set(paragraphs)
    assert "Warning: scan .pdf is not in these counts: it is a PDF." in paragraphs
    assert "Searched on 5 March 2026. Records: 2. Still to be given: the strategy." in paragraphs
    assert {"Records screened (n = 3)", "Ovid", "Update 1"} <= set(cells)
    widths = {column.cells[0].text: column.width for column in document.tables[2].columns}
    assert widths["Search"] > 1.5 * widths["Records"]


def test_known_papers_stay_out_of_the_counts_and_exports_and_measure_each_database():
    files = {"a.json": [paper(0), paper(1), paper(2)], "b.json": [paper(2), paper(3)]}
    result = run(files | {"known.json": [paper(0), paper(2), paper(5)]}, known=["known.json"])
    report = KIND.searches.report(result)
    assert report.rows == KIND.searches.report(run(files)).rows
    assert exported(result, "merged_results.ris") == exported(run(files), "merged_results.ris")
    assert report.tables[-1].rows == [
        ("a", 3, 3, 2, 2, "66.7%", "66.7%"),
        ("b", 2, 2, 1, 1, "33.3%", "50.0%"),
        ("All searches", 5, 4, "", 2, "66.7%", "50.0%"),
    ]
    assert exported(result, "known_papers.csv").decode().splitlines()[-1].endswith('"10.5555/sample.5","8",""')


REVIEW = paper(0, journal="Cochrane Database of Systematic Reviews", doi="10.1002/14651858.cd000123.pub2")


@pytest.mark.parametrize(
    ("before", "now", "change"),
    [
        (paper(0), paper(0, publication_types=["Retracted Publication"]), "Retracted"),
        (paper(0, journal="medRxiv", doi="10.1101/2010.01.01.1"), paper(0), "Published"),
        (REVIEW, REVIEW | {"doi": "10.1002/14651858.cd000123.pub3", "year": "2014"}, "Updated"),
        (paper(0), paper(0, title=f"Correction to: {paper(0)['title']}", doi="10.5555/fix"), "Corrected"),
        (paper(0), paper(0, url="https://example.org"), None),
    ],
)
def test_a_screened_paper_that_changed_is_listed(before, now, change):
    result = run({"old.json": [before, paper(1)], "new.json": [now, paper(2)]}, screened=["old.json"])
    assert [(cluster.id, what) for cluster, what in KIND.searches.changes(result)] == [(1, change)] * bool(change)
    assert (f'"{change}"' in exported(result, "changed_records.csv").decode()) == bool(change)


@pytest.mark.parametrize(
    ("share", "whole", "with_a_decimal"),
    [
        (0, "0%", "0.0%"),
        (0.0004, "<1%", "<0.1%"),
        (0.004, "<1%", "0.4%"),
        (0.5, "50%", "50.0%"),
        (0.995, "99.5%", "99.5%"),
        (0.9995, "99.9%", ">99.9%"),
        (1, "100%", "100.0%"),
    ],
)
def test_a_share_is_never_rounded_to_all_or_to_none(share, whole, with_a_decimal):
    assert (percent(share), percent(share, decimals=1)) == (whole, with_a_decimal)
