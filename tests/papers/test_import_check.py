import pytest

from tests.formats.reading import as_file, ris
from tests.samples import TOPICS
from webapp.batch.inputs import read_files
from webapp.kinds.papers import KIND


def batch(*more, count=12, abstract="AB  - We looked."):
    records = (ris(f"TI  - {n} {TOPICS[n % 6]}", "AU  - Lee, Ann", "PY  - 2020", abstract, *more) for n in range(count))
    return read_files(KIND, [as_file("".join(records))]).batches[0]


def test_a_good_file_gets_shares_and_a_sample_from_across_it_and_no_warning():
    check = batch(count=100).check
    assert (check["warnings"], check["fields"]["abstract"], check["fields"]["doi"]) == ([], 1, 0)
    first, middle, last = (int(shown["title"].split()[0]) for shown in check["sample"])
    assert first == 0 and 30 < middle < last and last > 60


@pytest.mark.parametrize(
    ("read", "warning"),
    [
        (lambda: batch(abstract=""), "12 of 12 records have no abstract"),
        (lambda: batch("PM  - 174000"), "The PMID 174000 is on 12 different papers"),
        (
            lambda: batch("JF  - See http://example.org/1"),
            "12 records have a link in the journal's name, first at line 1",
        ),
    ],
)
def test_what_looks_wrong_is_said_once(read, warning):
    (said,) = read().check["warnings"]
    assert warning in said


@pytest.mark.parametrize(
    ("line", "name", "platform", "method"),
    [
        ("L2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=emed7&AN=1", "Embase", "Ovid", "database"),
        ("DB  - cin20", "CINAHL", "EBSCOhost", "database"),
        ("AN  - WOS:000123456789012", "Web of Science Core Collection", "Web of Science", "database"),
        ("UR  - https://trialsearch.who.int/Trial2.aspx?TrialID=1", "WHO ICTRP", "", "register"),
        ("N1  - From my shelf", "", "", "database"),
        ("DB  - LILACS\nDP  - http://bvsalud.org/", "LILACS", "Virtual Health Library", "database"),
    ],
)
def test_the_database_is_recognised_from_the_records(line, name, platform, method):
    search = batch(line).search
    assert (search.name, search.platform, search.method) == (name or "export", platform, method)


def test_a_library_of_records_from_several_databases_is_named_after_none():
    mixed = ris("TI  - Mud", "DB  - Scopus") * 5 + ris("TI  - Sand", "DB  - cin20") * 5
    assert read_files(KIND, [as_file(mixed)]).batches[0].search.name == "export"


def test_the_22_files_of_a_real_review_are_four_searches(shared):
    batches = read_files(KIND, sorted((shared / "data/searches/language-models").iterdir())).batches
    assert {one.search.name for one in batches} == {"IEEE Xplore", "ScienceDirect", "ACM Digital Library", "Scopus"}


def check_of(content):
    return read_files(KIND, [as_file(content)]).batches[0].check


def sheet(column, cell, authors="Lee A"):
    return f"Title,Authors,Year,Abstract,{column}\n" + "".join(
        f'Mud {n},"{authors}",2020,Wet,{cell(n)}\n' for n in range(12)
    )


@pytest.mark.parametrize(
    "authors", ["1874", "{Lee: Ann}", "Lee, Ann 12/4", "Where the tides carry their mud during winter storms"]
)
def test_authors_that_are_no_names_get_a_warning(authors):
    (said,) = check_of(sheet("Shelf", str, authors))["warnings"]
    assert "do not look like names in 12 of 12 records" in said and "line 2" in said


@pytest.mark.parametrize("authors", ["Beijing 302 Hospital", "Lee, Ann 3rd", "O'Neil, Bo (Robert)", "王伟"])
def test_unusual_names_get_none(authors):
    assert check_of(sheet("Shelf", str, authors))["warnings"] == []


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (sheet("Kennung", lambda n: f"10.5555/{n}" * (n < 4)), "“Kennung” holds what looks like a DOI in 4 of 12"),
        (sheet("PubMed no", lambda n: 31234560 + n), "map that column to PMID"),
        (ris("TI  - Mud", "U7  - doi:10.5555/a"), "“U7” holds what looks like a DOI in 1 of 1"),
    ],
    ids=["doi", "pmid", "ris"],
)
def test_identifiers_that_no_field_took_get_a_warning(content, warning):
    (said,) = check_of(content)["warnings"]
    assert warning in said


def test_an_export_that_never_has_abstracts_gets_advice_and_no_warning():
    check = check_of("PMID,Title,Authors,Publication Year,NIHMS ID\n" + "1,Mud,Lee A,2020,\n" * 12)
    assert check["warnings"] == [] and "Citation manager" in check["advice"][0]


def test_a_list_of_identifiers_gets_advice_and_no_warning():
    check = check_of("".join(f"10.5555/{n}\n" for n in range(12)))
    assert check["warnings"] == [] and "same DOI or PMID" in check["advice"][0]


def test_a_guessed_encoding_comes_with_lines_to_judge_it_by():
    content = ris("TI  - Mud – a study") + ris("TI  - Влияние приливов на жизнь", "AU  - Иванова, Мария")
    assert "letters" not in check_of(content)
    check = check_of(content.encode("cp1251"))
    assert (check["encoding"], check["letters"]) == ("cp1251", ["TI - Влияние приливов на жизнь"])


def test_bytes_that_were_replaced_get_a_warning_unless_the_database_replaced_them():
    before = ris("TI  - Müller’s mud", "AU  - Lee, Ann", "PY  - 2020", "AB  - Wet") * 400
    assert check_of(before + ris("TI  - Caf\ufffd"))["warnings"] == []
    (said,) = check_of(before.encode() + ris("TI  - Café au lait").encode("cp1252"))["warnings"]
    assert "could not be decoded in 1 record" in said


def test_no_real_export_is_warned_of_a_misreading(shared):
    for path in (shared / "data").glob("exports*/*"):
        if path.name != "manifest.json":
            read = read_files(KIND, [path]).batches[0]
            assert [said for said in read.check["warnings"] if "look" in said or "decoded" in said] == [], path.name
            assert not any(problem.is_cut for problem in read.problems), path.name
