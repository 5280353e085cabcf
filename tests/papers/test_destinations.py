"""What each program is given, and what is on an item besides its fields."""

import io
import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.papers.making import TITLE, article, exported, outcome, preprint, read, unrelated
from webapp.kinds.papers.reading.notes import own_notes
from webapp.kinds.papers.writing import covidence

HEAD = f"TY  - JOUR\nTI  - {TITLE}\nAU  - Okafor, N.\nPY  - 2021\nDO  - 10.5555/jcr.44\nT2  - Coasts\n"
SEARCH = {
    "embase.ris": f"{HEAD}VL  - 12\nDB  - Embase\nAN  - L615\nAD  - Tide Lab, Leith\nN1  - Ask for <data>\nER  - \n",
    "scopus.ris": f"{HEAD}DB  - Scopus\nAN  - 2-s2.0-85\nN1  - Cited By :1\nC4  - Shelf 9\nER  - \n",
}
SEARCH = {name: text.encode() for name, text in SEARCH.items()}


def lines(result, tag, name="merged_results.ris"):
    return re.findall(rf"^{tag}  - (.*)\r$", exported(result, name).decode(), re.MULTILINE)


def ids(result):
    return {paper["doi"]: paper["twinsift_id"] for paper in json.loads(exported(result, "merged_results.json"))}


def test_an_item_has_the_users_note_its_sources_and_one_note_of_provenance():
    [its_id] = ids(outcome(SEARCH)).values()
    assert lines(outcome(SEARCH), "N1") == [
        "Ask for &lt;data>",
        "Sources: embase; Scopus",
        "Twinsift provenance | Record from: embase: Embase, L615 | Record from: Scopus: Scopus, 2-s2.0-85"
        f" | Twinsift ID: {its_id}",
    ]


def test_endnote_gets_addresses_and_plain_text():
    result = outcome(SEARCH)
    assert lines(result, "(?:AD|M2)", "endnote.ris") == ["Tide Lab, Leith"]
    assert lines(result, "N1", "endnote.ris")[0] == "Ask for <data>"
    assert lines(result, "AD") == []


def test_a_removed_record_is_whole():
    notes = lines(outcome(SEARCH), "N1", "removed_duplicates.ris")
    assert notes[1:3] == ["Cited By :1", "Other fields: C4: Shelf 9"]


@pytest.mark.parametrize("name", ["merged_results.ris", "merged_results.json", "merged_results.csv", "endnote.ris"])
def test_the_id_and_the_provenance_survive_being_read_again(name):
    first = outcome(SEARCH)
    again = outcome({name: exported(first, name)})
    assert (lines(again, "N1"), ids(again)) == (lines(first, "N1"), ids(first))


def test_sources_identifiers_and_the_id_survive_zoteros_own_export():
    first = outcome({"a.json": [article(pmid="90000002")], "b.json": [article()]})
    # It drops Extra, and wraps each note.
    ris = re.sub(r"M2  - .*\n", "", exported(first, "merged_results.ris").decode())
    again = outcome({"back.ris": re.sub(r"(?<=N1  - )(.*)\r", r"<p>\1</p>\r", ris).encode()})
    assert exported(again, "merged_results.ris") == exported(first, "merged_results.ris")


def test_the_id_does_not_depend_on_order_or_company_and_an_earlier_exports_id_is_kept():
    alone = ids(outcome({"a.json": [article()]}))
    crowded = ids(outcome({"b.json": [unrelated(), preprint(), article(title=f"{TITLE.upper()}: A STUDY")]}))
    assert alone.items() < crowded.items()
    early = outcome({"a.json": [preprint()]})
    later = outcome({"old.ris": exported(early, "merged_results.ris"), "new.json": [article()]})
    assert ids(later) == {article()["doi"]: ids(early)[preprint()["doi"]]}


def test_papers_that_stay_apart_never_share_an_id():
    result = outcome(
        {"a.json": [{"title": "Editorial", "year": "2020"}] * 2 + [article(), unrelated(doi="10.5555/jcr.44")]}
    )
    assert len(set(lines(result, "ID", "endnote.ris"))) == 4


def test_an_erratum_and_another_version_are_named_on_the_item():
    erratum = article(title=f"Erratum: {TITLE}", doi="10.5555/jcr.99", pages="99", volume="13")
    notes = lines(outcome({"a.json": [article(), preprint(), erratum]}), "N1")
    of_article, of_erratum = (note for note in notes if note.startswith("Related reports: "))
    assert f"erratum: Erratum: {TITLE} (Journal of Coastal Risk, 2021, doi:10.5555/jcr.99)" in of_article
    assert f"other version: {TITLE} (SSRN Working Paper, 2019, doi:10.2139/ssrn.0000007)" in of_article
    assert f"subject of this erratum: {TITLE}" in of_erratum


def test_boilerplate_is_told_from_what_a_person_wrote():
    written = ["Check - is this the pilot?", "Cited by Lee as the first trial", "References look thin"]
    added = ["Export Date: 4 June 2020; Cited By: 2", "cited By 3", "Funding text 1: A grant", "L2030246463"]
    assert own_notes([{"notes": [*added, *written, "Cited By :1 Export Date: 4 June 2020 Read twice"]}]) == [
        *written,
        "Read twice",
    ]
    of_proquest = ["Letzte Änderung - 2020-01-02", "Copyright - Tide & Sons", written[0]]
    assert own_notes([{"notes": of_proquest, "url": "https://search.proquest.com/1"}]) == written[:1]


def test_an_erratum_that_only_the_database_names_is_on_the_item_and_stays_when_it_is_read_again():
    medline = f"PMID- 90000002\nTI  - {TITLE}\nDP  - 2021\nEIN - Coasts. 2022;13:9. PMID: 90000003\n"
    first = outcome({"a.nbib": medline.encode()})
    again = outcome({"b.ris": exported(first, "merged_results.ris")})
    for result in (first, again):
        assert lines(result, "N1")[0] == "Related reports: Erratum in: Coasts. 2022;13:9. PMID: 90000003"


def test_what_only_zotero_has_a_field_for_is_carried_over():
    tags = "CN  - QH541\nST  - Marsh loss\nY2  - 2021//\nM2  - Citation Key: okafor21\nM2  - PMID: 90000002\nM2  - 44\n"
    result = outcome({"library.ris": f"{HEAD}{tags}ER  - \n".encode()})
    assert lines(result, "(?:CN|ST|Y2)") == ["QH541", "Marsh loss"]
    assert [line for line in lines(result, "M2") if "Twinsift" not in line] == [
        "PMID: 90000002",
        "Citation Key: okafor21",
    ]
    assert lines(result, "(?:CN|ST|M2)", "rayyan.ris") == []


def test_the_day_on_which_a_web_page_was_read_is_carried_over():
    page = b'[{"title": "Tide tables", "type": "webpage", "accessed": {"date-parts": [["2021", 3, 4]]}}]'
    assert lines(outcome({"library.json": page}), "Y2") == ["2021/03/04"]


def test_a_masters_thesis_stays_one():
    result = outcome({"a.bib": b"@mastersthesis{a, title={Mud}, author={Lee, Ann}, year={2020}, school={Leith}}"})
    assert lines(result, "(?:TY|M3)") == ["THES", "Master's Thesis"]
    assert exported(result, "references.bib").startswith(b"@mastersthesis{lee2020")


def test_covidence_gets_each_paper_once_by_source_and_within_its_limits(monkeypatch):
    papers = [{"title": f"Paper {n}", "sources": [source, "c"]} for n, source in enumerate(["../a"] * 3 + ["A", "a"])]

    def sizes():
        with zipfile.ZipFile(io.BytesIO(b"".join(covidence.write_covidence(papers)))) as archive:
            return {name: archive.read(name).count(b"TY  - ") for name in archive.namelist()}

    assert sizes() == {"01__a.ris": 3, "02_A.ris": 1, "03_a.ris": 1}
    monkeypatch.setattr(covidence, "MOST_RECORDS", 2)
    assert sizes() == {"01__a_part1.ris": 2, "01__a_part2.ris": 1, "02_A.ris": 1, "03_a.ris": 1}
    monkeypatch.setattr(covidence, "MOST_BYTES", 100)
    assert list(sizes().values()) == [1] * 5


def test_rayyan_gets_each_paper_once_in_files_within_its_limit(monkeypatch):
    result = outcome({"a.json": [{"title": f"Paper {word}"} for word in ("on ants", "about bees", "of crows")]})
    whole = exported(result, "rayyan.ris")

    def files():
        with zipfile.ZipFile(io.BytesIO(exported(result, "rayyan.zip"))) as archive:
            return [archive.read(name) for name in archive.namelist()]

    assert files() == [whole]
    monkeypatch.setattr(covidence, "RAYYAN_MOST_BYTES", len(whole) - 1)
    assert [file.count(b"TY  - ") for file in files()] == [2, 1] and b"".join(files()) == whole


@pytest.mark.parametrize("name", ["references.bib", "references.csl.json"])
def test_bibtex_and_csl_json_read_back_with_their_fields(name):
    fields = {"title": "DNA & 5% of C_4 marsh grass", "issue": "2", "type": "article", "date": "2021-03"}
    people = [{"family": "van Lee", "given": "Ann"}, {"literal": "Marsh and Dune Study Group"}]
    [entry] = read(exported(outcome({"a.json": [article(**fields, authors=people)]}), name), name)
    wanted = article(**fields) | {"authors": "van Lee, Ann; Marsh and Dune Study Group"}
    assert {key: entry.data.get(key) for key in wanted} == wanted


@given(st.text('{}\\@%,="#ab\n', max_size=12))
def test_no_text_breaks_out_of_a_bibtex_entry(text):
    papers = [article(title=f"A {text}", abstract=text, url=f"https://example.org/{text}"), unrelated()]
    first, second = read(exported(outcome({"a.json": papers}), "references.bib"), "a.bib")
    assert (first.data["year"], second.data["title"]) == ("2021", unrelated()["title"])


@pytest.mark.parametrize(
    "added",
    [
        "Export Date: 3 March 2024; Cited By: 4; Correspondence Address: I. Marsh; Quay Street, Firth\n",
        "Cited By: 4; Correspondence Address: I. Marsh; Firth; email: ida@example.org; CODEN: WOHEA ",
        "Funding text 1: We thank the harbour.\n",
        "References: Lee, A., Mud (2019) Shores;\nChen, B., Sand (2020) Shores\n",
        "Accession Number: 147905393; Marsh, Ida 1; Affiliations: 1: Firth\n",
        "<p>Funding details: Harbour Fund</p>",
    ],
)
def test_a_persons_note_outlives_the_boilerplate_that_it_was_joined_to(added):
    [entry] = read(f"TY  - JOUR\nTI  - Mud\nDB  - Scopus\nN1  - {added}Ask for\nthe table\nER  - \n".encode())
    assert own_notes([entry.data]) == ["Ask for the table"]


@pytest.mark.parametrize("note", ["References: check the last two", "Sponsors: industry", "Copyright: ask the library"])
def test_a_persons_note_may_start_like_a_databases(note):
    [entry] = read(f"TY  - JOUR\nTI  - Mud\nN1  - {note}\nER  - \n".encode())
    assert own_notes([entry.data]) == [note]
