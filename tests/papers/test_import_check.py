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
    ],
)
def test_the_database_is_recognised_from_the_records(line, name, platform, method):
    search = batch(line).search
    assert (search.name, search.platform, search.method) == (name, platform, method)


def test_a_library_of_records_from_several_databases_is_named_after_none():
    mixed = ris("TI  - Mud", "DB  - Scopus") * 5 + ris("TI  - Sand", "DB  - cin20") * 5
    assert read_files(KIND, [as_file(mixed)]).batches[0].search.name == ""


def test_the_22_files_of_a_real_review_are_four_searches(shared):
    batches = read_files(KIND, sorted((shared / "data/searches/language-models").iterdir())).batches
    assert {one.search.name for one in batches} == {"IEEE Xplore", "ScienceDirect", "ACM Digital Library", "Scopus"}
