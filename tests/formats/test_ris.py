import pytest

from tests.formats.reading import one, read, read_papers, ris, titles

OVID = "L2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D={}&AN=1"


@pytest.mark.parametrize(
    ("lines", "doi"),
    [
        (["L3  - 10.5555/a"], "10.5555/a"),
        (["L1  - http://dx.doi.org/10.5555/a"], "10.5555/a"),
        (["L3  - 10.5555/b", "DO  - 10.5555/a"], "10.5555/a"),
        (["DO  - 10.5555/a     LK  - https://example.org/?id=doi:10.5555/b"], "10.5555/a"),
        (["UR  - https://www.cochranelibrary.com/central/doi/10.1002/central/CN-1/full"], ""),
        (["M1  - Lee, A. (2001). Mud. https://dx.doi.org/10.5555/b"], ""),
        (["T1  - Erratum: Mud (Science (2020) DOI: 10.5555/b)"], ""),
    ],
)
def test_a_doi_is_taken_only_from_where_it_is_the_records_own(lines, doi):
    assert one(ris(*lines))["doi"] == doi


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        (["ID  - 123456", OVID.format("medl")], "123456"),
        (["ID  - 123456", OVID.format("psyc20")], None),
        (["ID  - 889", "DB  - Ovid MEDLINE"], None),
        (["C5  - 123456", "DB  - Embase"], "123456"),
        (["C2  - 123456", "DB  - Scopus"], "123456"),
        (["C2  - 123456"], None),
        (["C3  - EMBASE 7,PUBMED 123456", "AN  - CN-01"], "123456"),
        (["AN  - 123456", "DP  - NLM"], "123456"),
        (["AN  - 123456"], None),
        (["UR  - https://pubmed.ncbi.nlm.nih.gov/123456/"], "123456"),
    ],
)
def test_a_pmid_is_taken_from_where_each_database_puts_it(lines, pmid):
    assert one(ris(*lines)).get("pmid") == pmid


@pytest.mark.parametrize("journal", ["T2", "JF", "JO", "JA"])
def test_synonymous_tags_give_the_same_paper(journal):
    old = ris("T1  - Mud", "A1  - Lee, A.", "Y1  - 2020//", "N2  - Wet.", f"{journal}  - Shores")
    assert one(old) == one(ris("TI  - Mud", "AU  - Lee, A.", "PY  - 2020", "AB  - Wet.", "T2  - Shores"))


def test_ebscos_t2_is_a_subtitle_only_beside_a_journal():
    lines = ("T1  - Mud", "T2  - A survey", "DP  - EBSCOhost")
    article, chapter = one(ris(*lines, "JF  - Shores")), one(ris(*lines))
    assert (article["title"], article["journal"]) == ("Mud: A survey", "Shores")
    assert (chapter["title"], chapter["journal"]) == ("Mud", "A survey")


def test_a_copyright_notice_is_not_part_of_the_abstract_but_a_second_paragraph_is():
    notice = "Copyright of Shores is the property of Shore Press."
    paper = one(ris("AB  - Wet.", "AB  - Very wet.", f"AB  - {notice}"))
    assert (paper["abstract"], paper["extra"]) == ("Wet. Very wet.", {"AB": notice})


@pytest.mark.parametrize("line", ["Lee, A.; Chen, B.", "Lee A, Chen B", "Lee, A., Chen, B.", "A Lee, B Chen"])
def test_all_authors_on_one_line_are_split(line):
    assert one(ris(f"AU  - {line}"))["author_list"] == ["Lee, A.", "Chen, B."]


def test_tags_before_ty_belong_to_the_record():
    first, second = read_papers("AU  - Lee, A.\nTI  - Mud\n" + ris() + "PY  - 2020\n" + ris("TI  - Sand"))
    assert (first["title"], first["authors"], first["year"], second["year"]) == ("Mud", "Lee, A.", "", "2020")


def test_text_between_and_after_records_is_ignored():
    text = "1.\n" + ris("TI  - Mud") + "Link to the Ovid Full Text: https://x.example/10.5555/b\n\n2.\n"
    text += ris("TI  - Sand") + "\nSearch history\nS1  - mud OR sand\n"
    assert read_papers(text) == read_papers(ris("TI  - Mud") + ris("TI  - Sand"))


@pytest.mark.parametrize("rest", ["ER stress rose.", "ER - positive cells", "ER  - negative cells", "TY was low."])
def test_a_continuation_line_that_looks_like_a_tag_stays_in_its_value(rest):
    paper = one(ris("AB  - We saw that", rest, "PY  - 2020"))
    assert (paper["abstract"], paper["year"]) == (" ".join(f"We saw that {rest}".split()), "2020")


def test_empty_tags_are_ignored():
    assert one(ris("TI  - ", "T1  - Mud", "AU  -", "DO  - ", "N1  - ")) == one(ris("TI  - Mud"))


def test_double_braces_round_a_title_are_dropped():
    assert one(ris("TI  - {{Mud}}"))["title"] == "Mud"
    assert one(ris("TI  - {0,1} and {2}"))["title"] == "{0,1} and {2}"


def test_spacing_changed_by_pasting_is_forgiven():
    assert one(" TY - JOUR\n TI - Mud\n ER -\n") == one(ris("TI  - Mud"))


def test_a_missing_er_is_reported_and_fuses_nothing():
    entries, problems = read("TY  - JOUR\nTI  - Mud\n\nTY  - JOUR\nTI  - Sand\n")
    assert titles(entries) == ["Mud", "Sand"]
    assert [(problem.place, problem.skipped) for problem in problems] == [("line 1", False), ("line 4", False)]


def test_a_missing_ty_is_reported_and_loses_nothing():
    entries, (problem,) = read(ris("TI  - Mud") + "TI  - Sand\nER  - \n")
    assert (titles(entries), problem.place) == (["Mud", "Sand"], "line 4")


def test_records_that_lost_both_er_and_ty_are_parted():
    entries, (problem,) = read(ris("AU  - Lee, A.", "TI  - Mud", "", "AU  - Chen, B.", "TI  - Sand"))
    assert [(entry.data["title"], entry.data["authors"]) for entry in entries] == [
        ("Mud", "Lee, A."),
        ("Sand", "Chen, B."),
    ]
    assert problem.place == "line 5"


def test_a_second_title_in_one_record_is_kept_among_the_extras():
    paper = one(ris("TI  - Mud", "TI  - Schlick", "PY  - 2020"))
    assert (paper["title"], paper["extra"]) == ("Mud", {"TI": "Schlick"})


def test_affiliations_that_zotero_took_for_the_issue_are_not_an_issue():
    assert "issue" not in one(ris("IS  - (Lee A.) Department of Shores, University of Kiel, 24118 Kiel, Germany"))


def test_c3_is_the_proceedings_except_in_web_of_science():
    text = "TY  - CONF\nC3  - Shore Days\n{}ER  - \n"
    assert one(text.format(""))["journal"] == "Shore Days"
    assert "journal" not in one(text.format("AN  - WOS:1\n"))


def test_ris_quoted_in_a_cell_does_not_make_a_table_ris():
    assert one('title,authors,year,notes\nMud,Lee,2020,"From:\nTY  - JOUR\nTI  - Sand\nER  - "\n')["title"] == "Mud"


def test_a_word_processors_spaces_and_dashes_do_not_hide_a_tag():
    assert one(ris("AU  - Lee, A.", "TI\xa0 –\xa0Mud"))["title"] == "Mud"


@pytest.mark.parametrize("code", ["RPRT", "CASE", "GEN"])
def test_what_ebsco_finds_in_a_journals_volume_is_an_article(code):
    record = ris("TI  - Mud", "JO  - Shores", "VL  - 3", "SN  - 0000-0019").replace("JOUR", code)
    assert one(record)["type"] != "article"
    assert one(record.replace("ER  -", "DP  - EBSCOhost\nER  -"))["type"] == "article"
