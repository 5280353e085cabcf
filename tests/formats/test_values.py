import pytest

from tests.formats.reading import one, ris
from webapp.kinds.papers.reading import citations
from webapp.kinds.papers.reading.identifiers import bare_doi
from webapp.kinds.papers.reading.markup import clean
from webapp.kinds.papers.reading.names import listed_name, split_authors


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ann Lee, Bo Chen", "Lee, Ann|Chen, Bo"),
        ("Ann Lee, Bo Chen, and Cy Dow", "Lee, Ann|Chen, Bo|Dow, Cy"),
        ("Ann Lee, Bo Chen and Cy Dow", "Lee, Ann|Chen, Bo|Dow, Cy"),
        ("Lee, Ann, Bo Chen, and Cy Dow", "Lee, Ann|Chen, Bo|Dow, Cy"),
        ("Lee, Ann, Chen, Bo", "Lee, Ann|Chen, Bo"),
        ("Lee, A. B., Chen, B., & Dow, C.-H.", "Lee, A. B.|Chen, B.|Dow, C.-H."),
        ("Lee AB, Chen B, et al.", "Lee, A. B.|Chen, B."),
        ("Lee A.B., Chen B.", "Lee, A. B.|Chen, B."),
        ("LEE JB, CHEN B", "LEE, J. B.|CHEN, B."),
        ("A.B. Lee; J. -P. Roy", "Lee, A. B.|Roy, J.-P."),
        ("AB Lee, C Ruiz Sanz…", "Lee, A. B.|Ruiz Sanz, C."),
        ("Lee A. B.Ruiz-Sanz C.van Dam E.O'Neil K.", "Lee, A. B.|Ruiz-Sanz, C.|van Dam, E.|O'Neil, K."),
        ("Lee, A B and Ruiz Sanz, Juan Carlos and others", "Lee, A. B.|Ruiz Sanz, Juan Carlos"),
        ("Lee, A. and et al", "Lee, A."),
        ("Lee, Ann (5719039466); Chen, Bo (720416942)", "Lee, Ann|Chen, Bo"),
        ("Lee, Ann\nChen, Bo", "Lee, Ann|Chen, Bo"),
        ("Lee and Chen", "Lee|Chen"),
        ("Lee, Chen, Dow", "Lee|Chen|Dow"),
        ("van der Berg, Jan Willem", "van der Berg, Jan Willem"),
        ("Ruiz Sanz, Marta", "Ruiz Sanz, Marta"),
        ("Jan van der Berg and Amr El Said", "van der Berg, Jan|El Said, Amr"),
        ("Ann Lee, Jr., Bo Chen", "Lee, Ann Jr.|Chen, Bo"),
        ("Lee III, Carl David", "Lee III, Carl David"),
        ("Lee AB Jr, Chen B", "Lee, A. B. Jr|Chen, B."),
        ("LI, BO", "LI, BO"),
        ("王伟，李娜", "王伟|李娜"),
        ("山田, 太郎", "山田, 太郎"),
        ("Board, P. and Study, R. E.", "Board, P.|Study, R. E."),
        ("Shore Pharma, Inc.", "Shore Pharma Inc."),
        ("Food and Drug Administration", "Food and Drug Administration"),
        ("Centers for Mud Control and Prevention", "Centers for Mud Control and Prevention"),
        ("Department of Mud, Sand and Shores", "Department of Mud Sand and Shores"),
        ("Lee A, Chen B; MUD Study Group.", "Lee, A.|Chen, B.|MUD Study Group."),
        ("Shore Study Group and Ann Lee", "Shore Study Group|Lee, Ann"),
        ("Ruiz Sanz, Juan Carlos; ", "Ruiz Sanz, Juan Carlos"),
        ("Lee, Ann, MD, MPH; Chen, Bo, PhD; Dow, Cy, 1835-1910", "Lee, Ann|Chen, Bo|Dow, Cy"),
        ("Ann Lee MD, Dr. Bo Chen PhD", "Lee, Ann|Chen, Bo"),
        ("Lee MD, Chen MPH", "Lee, M. D.|Chen, M. P. H."),
        ("Ann Lee1,2, Bo Chen*, +3 authors", "Lee, Ann|Chen, Bo"),
        ("Ann Lee (Shore University), Bo Chen (MIT)", "Lee, Ann|Chen, Bo"),
        ("Shore Health Organization (SHO)", "Shore Health Organization (SHO)"),
        ("Ann Lee · Bo Chen", "Lee, Ann|Chen, Bo"),
        ("Lee, Ann//Chen, Bo", "Lee, Ann|Chen, Bo"),
        ("[No author name available]", ""),
        ("Anonymous", ""),
        (" ", ""),
    ],
)
def test_authors_are_split_however_they_are_spelled(text, names):
    expected = names.split("|") if names else []
    assert split_authors(text) == expected
    assert [again for name in expected for again in listed_name(name)] == expected


def test_initials_with_only_a_number_and_a_suffix_are_kept_as_a_name():
    assert split_authors("AB 12 Jr") == ["AB Jr"]


def test_a_trailing_comma_marks_an_organisation():
    assert listed_name("Blue Shore,") == ["Blue Shore"]
    assert listed_name("Lee AB,") == ["Lee, A. B."]


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("https://doi.org/10.5555/Est_2019%284%29112", "10.5555/est_2019(4)112"),
        (r"doi: 10.5555/EST\_2019(4)112.", "10.5555/est_2019(4)112"),
        ("(doi:10.5555/a(1))", "10.5555/a(1)"),
        ("10.5555/1(2004)18&lt;673:AB&gt;2.0.CO;2", "10.5555/1(2004)18<673:ab>2.0.co;2"),
        ("10.5555/a‐1 [doi]", "10.5555/a-1"),
        ("ARTN 106\n10.5555/a", "10.5555/a"),
        ("10.5555/a;10.5555/b", "10.5555/a"),
        ("https://doi-org.proxy.example/10.5555/a?via=mail", "10.5555/a"),
        ("10.5555/", ""),
        ("n/a", ""),
    ],
)
def test_a_doi_is_made_bare(text, doi):
    assert bare_doi(text) == doi


@pytest.mark.parametrize("text", ["a<b and c>d", "p<0.05 or q>1", "The <b> element", "R&D; ?a&copy=2", "São Tomé"])
def test_text_that_only_looks_like_markup_survives(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("CO<inf>2</inf> in <i>Zostera</i>", "CO2 in Zostera"),
        ("&lt;i&gt;Zostera&lt;/i&gt; &amp;amp; &#946;", "Zostera & β"),
        ('<h4>Aim</h4><p class="x">Wet.<br>Dry.</p>', "Aim Wet. Dry."),
        ("Mu\u0308ller", "Müller"),
        ("MÃ¼llerâ€™s mud", "Müller’s mud"),
        ("soft\xadware\xa0 and\tmud\0", "software and mud"),
    ],
)
def test_markup_and_encoding_damage_are_removed(text, cleaned):
    assert clean(text) == cleaned


@pytest.mark.parametrize(
    ("text", "pages"),
    [("01-Jun", "1-6"), ("6-Jan", "1-6"), ("Nov-19", "11-19"), ("2024-06-01", "1-6"), ("41--54", "41-54")],
)
def test_pages_that_a_spreadsheet_took_for_a_date_are_restored(text, pages):
    assert one(f"title,pages\nMud,{text}")["pages"] == pages


@pytest.mark.parametrize(
    ("text", "year", "date"),
    [
        ("2020.0", "2020", None),
        ("2,020", "2020", None),
        ("2020/03/05/", "2020", "2020-03-05"),
        ("20200305", "2020", "2020-03-05"),
        ("2020 Mar-Apr", "2020", "2020-03"),
        ("March 5, 2020", "2020", "2020-03-05"),
        ("03/05/2020", "2020", None),
        ("2019-2020", "2019", None),
        ("n.d.", "", None),
    ],
)
def test_a_date_is_read_only_as_far_as_it_is_certain(text, year, date):
    paper = one(ris(f"PY  - {text}"))
    assert (paper["year"], paper.get("date")) == (year, date)


def test_a_date_in_another_year_is_not_the_papers_date():
    paper = one(ris("PY  - 2020", "DA  - 2019/12/24"))
    assert (paper["year"], paper.get("date")) == ("2020", None)


def test_in_press_in_place_of_a_year_is_a_publication_type():
    assert one(ris("PY  - in press"))["publication_types"] == ["in press"]


@pytest.mark.parametrize(
    "citation",
    [
        "J. Mud Res. 2020 Feb 3;63(2):10-19. doi: 10.5555/a. Epub 2019 Mar 25.",
        "J. Mud Res. 63(2):10-19, 2020 Feb.",
        "J. Mud Res. 63(2) (pp 10-19), 2020. Date of Publication: Feb 2020.",
        "J. Mud Res. Conference: Shore Days. Kiel Germany. 63(2) (pp 10-19), 2020. Date of Publication: 2020.",
        "J. Mud Res. Vol.63(2), 2020, pp. 10-19.",
        "J. Mud Res. v63 n2 p10-19 Feb 2020.",
    ],
)
def test_a_one_line_citation_is_taken_apart(citation):
    parts = citations.parts(citation)
    assert "2020" in parts.pop("date")
    assert parts == {"journal": "J. Mud Res", "volume": "63", "issue": "2", "pages": "10-19"}


@pytest.mark.parametrize(
    ("text", "pages"),
    [("1,611", "1611"), ("1,611-1,622", "1611-1622"), ("1.611-1.622", "1611-1622"), ("998-1,004", "998-1004")]
    + [(text, text) for text in ("12,345-350", "44-48, 51", "3.1-3.12")],
)
def test_a_thousands_separator_is_no_part_of_a_page(text, pages):
    assert one(f'title,pages\nMud,"{text}"')["pages"] == pages


@pytest.mark.parametrize(
    ("number", "field"),
    [("26001", "report_number"), ("20190412", "report_number"), ("0000-0019", "issn"), ("9780000000002", "isbn")],
)
def test_a_reports_number_is_an_issn_or_isbn_only_by_its_check_digit(number, field):
    paper = one(ris("TI  - Mud", f"SN  - {number}").replace("JOUR", "RPRT"))
    assert {key: paper[key] for key in ("report_number", "issn", "isbn") if key in paper} == {field: number}


@pytest.mark.parametrize(
    ("citation", "parts"),
    [
        ("Mud Research January/February 2020;63(2):10-19", "Mud Research|63|2|10-19"),
        ("Mud Research 2020;63:10", "Mud Research|63||10"),
        ("Mud Research. 63(2), Nov. 16, 2020.", "Mud Research|63|2|"),
        ("Lee, Ann [Editor], Chen, B. J. [Editor]. Mud Research.:10-19, 2020.", "Mud Research|||10-19"),
        ("Mud Research. 2020 15 June; 10-19.", "Mud Research|||10-19"),
        ("Mud Research. 2020; 9pp..", "Mud Research|||"),
        ("Mud Research 63, Winter 2020: 10-19.", "Mud Research|63||10-19"),
        ("Mud Research, 2020(2): 10-19.", "Mud Research||2|10-19"),
    ],
)
def test_ovids_other_source_lines_are_taken_apart(citation, parts):
    found = citations.parts(citation)
    assert "|".join(found.get(key, "") for key in ("journal", "volume", "issue", "pages")) == parts
    assert "2020" in found["date"]


def test_characters_that_web_of_science_spells_out_are_restored():
    assert clean("Gru<spacing diaeresis>n, 3<middle dot>5") == "Grün, 3·5"
