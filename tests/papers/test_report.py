from xml.etree import ElementTree

from webapp.audit.outcome import Batch, Counts, Run, SourceCount
from webapp.audit.spot_check import SpotCheck
from webapp.formats.types import Problem
from webapp.kinds.papers import KIND
from webapp.kinds.papers.writing.figure import draw
from webapp.kinds.papers.writing.markdown import write_report
from webapp.kinds.papers.writing.report import report
from webapp.kinds.settings import resolve

SOURCES = [SourceCount("medline", 1200, 1100), SourceCount("embase", 900, 300)]


def run(*batches, notes=(), facts=None, **settings):
    settings = resolve(KIND.settings, settings)
    return Run("r1", "papers", "1.2.3", settings, "", "2026-01-02", 1, list(batches), list(notes), facts or {})


def batch(file="a.ris", problems=(), screened=False):
    return Batch(1, file, "medline", "RIS", "f" * 64, 1200, list(problems), screened)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_rows_add_up():
    rows = report(run(batch(screened=True)), Counts(SOURCES, 680, 15, 4, screened_clusters=1000)).rows
    assert rows == [
        ("Records identified from medline", 1200),
        ("Records identified from embase", 900),
        ("Records identified, in total", 2100),
        ("Duplicates removed by rules", 680),
        ("Duplicates removed by a model", 15),
        ("Duplicates removed by people", 5),
        ("Duplicates removed, in total", 700),
        ("Unique records screened before", 1000),
        ("Records left to screen", 400),
        ("Pairs awaiting review, counted as distinct", 4),
    ]


def test_the_methods_of_a_plain_run_claim_nothing_that_was_not_done():
    methods = report(run(batch()), Counts(SOURCES, 700, 0, 0)).methods
    assert methods.startswith("The searches identified 2,100 records from medline (n = 1,200) and embase (n = 900).")
    assert "Twinsift 1.2.3 (strictness: balanced)" in methods
    assert methods.endswith("700 duplicates were removed automatically, leaving 1,400 unique records.")
    assert not [word for word in ("manual", "model", "sample", "screened", "could not") if word in methods]


def test_the_methods_name_the_settings_and_all_that_people_and_models_did():
    counts = Counts(SOURCES, 680, 15, 1, 1000, 12, SpotCheck(7, 695, 60, 60, 0))
    its_run = run(
        batch(problems=[Problem("line 3", "Cut short.", True)], screened=True),
        facts={"judged": {"model-x": 30, "agent": 2}},
        versions="separate",
        prefer_source="embase",
    )
    methods = report(its_run, counts).methods
    for phrase in (
        "1 record in the exported files could not be read",
        "were kept as separate records",
        "the one from embase was kept",
        "logged as model-x and agent, judged 32 candidate pairs",
        "We decided 12 pairs",
        "(680 by rules, 15 by a model and 5 by people)",
        "leaving 400 new records",
        "1 pair of possible duplicates had not been reviewed",
        "sample of 60 of the 695 automatic merges (seed 7)",
        "upper bound 4.9%",
    ):
        assert phrase in methods


def test_a_run_by_doi_alone_does_not_claim_to_compare_titles():
    methods = report(run(doi_only=True), Counts(SOURCES, 700, 0, 0)).methods
    assert "by matching DOIs only" in methods
    assert "titles" not in methods


def test_an_unfinished_spot_check_says_how_many_were_checked():
    def methods(judged):
        return report(run(), Counts(SOURCES, 700, 0, 0, spot_check=SpotCheck(7, 700, 60, judged, 0))).methods

    assert "we checked 10, and 0 were wrong" in methods(10)
    assert "sample" not in methods(0)


def test_the_figure_gives_the_same_numbers_without_any_style():
    svg = draw(run(batch(screened=True)), Counts(SOURCES, 680, 15, 4, screened_clusters=1000))
    wanted = {"medline (n = 1,200)", "Duplicate records (n = 700)", "by people (n = 5)", "Records to screen (n = 400)"}
    assert wanted <= set(texts(svg))
    assert "style" not in svg


def test_the_figure_keeps_a_sources_name_as_text():
    assert "<b>A & B</b> x (n = 1)" in texts(draw(run(), Counts([SourceCount("<b>A & B</b>\x00x", 1, 1)], 0, 0, 0)))


def test_the_figure_wraps_long_names_and_sums_the_smallest_of_many_sources():
    sources = [SourceCount("W" * 5000, 9, 9), *(SourceCount(f"source {n}", 2, 2) for n in range(99))]
    lines = texts(draw(run(), Counts(sources, 0, 0, 0)))
    assert max(line.count("W") for line in lines) <= 20
    assert "77 other sources (n = 154)" in lines


def test_an_empty_project_has_a_report():
    assert dict(report(run(), Counts([], 0, 0, 0)).rows)["Records left to screen"] == 0
    assert "Records to screen (n = 0)" in texts(draw(run(), Counts([], 0, 0, 0)))


def test_the_markdown_lists_files_problems_and_notes_as_plain_text():
    problems = [Problem(f"line {n}", "No <end>\n# tag", True) for n in range(52)]
    its_run = run(batch("my_[new]|_file_.ris", problems), notes=["A block was *cut*."])
    lines = b"".join(write_report(its_run, Counts(SOURCES, 700, 0, 0))).decode().splitlines()
    name = r"my\_\[new\]\|\_file\_.ris"
    assert "| Records left to screen | 1,400 |" in lines
    assert "| embase | 900 | 600 | 300 |" in lines
    assert f"| {name} | medline | RIS | no | {'f' * 64} | 1,200 | 52 |" in lines
    assert rf"- {name}, line 0 (skipped): No \<end\> # tag" in lines
    assert f"- {name}: 2 more, which the log lists." in lines
    assert r"- A block was \*cut\*." in lines
