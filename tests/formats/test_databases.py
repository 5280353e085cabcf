"""Invented exports in each database's own layout, and the faults that each layout invites."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import as_file, one, read, read_papers, ris, workbook
from webapp.batch.inputs import read_files
from webapp.batch.outcome import deduplicate
from webapp.batch.outputs import exports
from webapp.formats.types import Unreadable
from webapp.kinds.papers import KIND
from webapp.kinds.papers.databases import Origins

ARTICLE = {
    "title": "Mud and carbon",
    "year": "2020",
    "journal": "Estuarine Science",
    "volume": "12",
    "issue": "3",
    "pages": "101-118",
}
FULL_NAMES = {"author_list": ["Lee, Ann", "Ruiz Sanz, Juan"]}
INITIALS = {"author_list": ["Lee, A.", "Ruiz Sanz, J. R."]}
IDS = {"doi": "10.5555/est.12", "pmid": "31234567"}
CITATION = "Estuarine Science. 2020 Mar;12(3):101-118. doi: 10.5555/est.12."
TRIAL = {"title": "Mud for eczema", "year": "2019", "type": "registration", "author_list": ["Harwick Hospital"]}
CHINESE = {
    "title": "潮滩碳汇研究",
    "year": "2020",
    "journal": "河口科学",
    "author_list": ["王伟", "李娜"],
    "pages": "101-118",
}

EXPORTS = {
    "PubMed XML": (
        """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>31234567</PMID><Article>
<Journal><JournalIssue><Volume>12</Volume><Issue>3</Issue><PubDate><Year>2020</Year></PubDate></JournalIssue>
<Title>Estuarine Science</Title></Journal><ArticleTitle>Mud and <i>carbon</i></ArticleTitle>
<Pagination><MedlinePgn>101-118</MedlinePgn></Pagination><AuthorList>
<Author><LastName>Lee</LastName><ForeName>Ann</ForeName></Author>
<Author><LastName>Ruiz Sanz</LastName><ForeName>Juan</ForeName></Author></AuthorList></Article></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi">10.5555/est.12</ArticleId><ArticleId IdType="pmc">PMC77</ArticleId>
</ArticleIdList><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId>
</ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle></PubmedArticleSet>""",
        ARTICLE | FULL_NAMES | IDS | {"pmcid": "PMC77"},
        "PubMed",
    ),
    "PubMed abstract text": (
        f"1. {CITATION}\n\nMud and\ncarbon\n\nLee A(1), Ruiz Sanz JR(1).\n\nAuthor information:\n(1)Kiel.\n\n"
        "We cored flats.\n\n2. They hold carbon.\n\nDOI: 10.5555/est.12\nPMCID: PMC77\nPMID: 31234567\n",
        ARTICLE | INITIALS | IDS | {"pmcid": "PMC77", "abstract": "We cored flats. 2. They hold carbon."},
        "PubMed",
    ),
    "PubMed summary text": (
        f"1: Lee A, Ruiz Sanz JR. Mud and\ncarbon. {CITATION} PMID:\n31234567.\n",
        ARTICLE | INITIALS | IDS | {"title": "Mud and carbon."},
        "PubMed",
    ),
    "PubMed summary ahead of print": (
        "1: Lee A. Mud. Estuarine Science. 2020 Aug\n28:S0140-0000(20)31824-9. Epub ahead of\nprint. PMID: 31234567.\n",
        {"journal": "Estuarine Science", "year": "2020", "pages": None, "publication_types": ["Ahead of print"]},
        "PubMed",
    ),
    "PubMed's old CSV": (
        "Title,URL,Description,Details,EntrezUID\n"
        f'Mud and carbon,/pubmed/31234567,"Lee A, Ruiz Sanz JR.",{CITATION},31234567\n',
        ARTICLE | INITIALS | IDS,
        "PubMed",
    ),
    "Ovid's Excel": (
        workbook(
            [
                ["Ovid search results"],
                ["ORN", "VN", "DB", "UI", "TI", "AU", "SO"],
                [
                    *(1, "Ovid Technologies", "Embase", "600123", "Mud and carbon", "Lee A.\n\nRuiz Sanz J.R."),
                    "Estuarine Science. 12 (3) (pp 101-118), 2020.",
                ],
            ],
            [["TI", "Title"], ["AU", "Author"]],
        ),
        ARTICLE | INITIALS | {"accession_number": "600123", "database": "Embase", "pmid": None},
        "Embase",
    ),
    "Ovid's citation with no pages": (
        'ORN,TI,AU,SO\n1,Mud,Lee A.,"Estuarine Science. (no pagination), 2020. Date of Publication: 2020."\n',
        {"journal": "Estuarine Science", "year": "2020", "pages": None},
        "",
    ),
    "Ovid Journals": (
        "<1>\nAuthor\n  Lee, Ann 1,2; Ruiz Sanz, Juan 3\nTitle\n  Mud and carbon [Article]\n"
        "Source\n  Estuarine Science. 12(3):101-118, September 2020.\nDOI Number\n  10.5555/est.12\n",
        ARTICLE | FULL_NAMES | {"doi": "10.5555/est.12"},
        "",
    ),
    "EBSCO XML": (
        """<records><rec resultID="1"><header shortDbName="psyh" longDbName="APA PsycInfo" uiTerm="2020-1"><controlInfo>
<jinfo><jtl>Estuarine Science</jtl></jinfo><pubinfo><dt year="2020" month="03"/><vid>12</vid><iid>3</iid></pubinfo>
<artinfo><ui type="doi">10.5555/est.12</ui><ui type="pmid">31234567</ui><pages>101-118</pages>
<tig><atl>Mud and carbon</atl></tig><aug><au>Lee, Ann</au><au>Ruiz Sanz, Juan</au></aug></artinfo>
</controlInfo></header></rec></records>""",
        ARTICLE | FULL_NAMES | IDS | {"accession_number": "2020-1"},
        "APA PsycInfo",
    ),
    "RefWorks table": (
        "Authors, Primary\tTitle Primary\tPeriodical Full\tPub Year\tVolume\tIssue\tStart Page\tOther Pages\n"
        "Lee,Ann;Ruiz Sanz,Juan\tMud and carbon\tEstuarine Science\t2020\t12\t3\t101\t118\n",
        ARTICLE | FULL_NAMES,
        "",
    ),
    "BVS": (
        "ID,Title,Authors,Source,Journal,Publication year,Descriptor(s)\n"
        'mdl-31234567,Mud and carbon,"Lee, Ann; Ruiz Sanz, Juan","Estuar Sci;12(3): 101-118, 2020 Mar.",'
        "Estuarine Science,2020,Mud\n",
        ARTICLE | FULL_NAMES | {"pmid": "31234567"},
        "",
    ),
    "SciELO": (
        "ID,Title,Author(s),Source,Journal,Publication year,Fulltext URL\n"
        'S1234-56792020000300101-scl,Mud and carbon,"Lee, Ann, Ruiz Sanz, Juan",Estuar Sci; 12(3); 101-118,'
        "Estuarine Science,2020,https://www.scielo.br/x\n",
        ARTICLE | FULL_NAMES,
        "SciELO",
    ),
    "Crossref": (
        json.dumps(
            {
                "status": "ok",
                "message-type": "work",
                "message": {"DOI": "10.5555/est.12", "title": ["Mud and carbon"], "type": "journal-article"}
                | {"container-title": ["Estuarine Science"], "volume": "12", "issue": "3", "page": "101-118"}
                | {"issued": {"date-parts": [[2020]]}, "reference": [{"DOI": "10.5555/cited", "key": "1"}]}
                | {"author": [{"family": "Lee", "given": "Ann"}, {"family": "Ruiz Sanz", "given": "Juan"}]},
            }
        ),
        ARTICLE | FULL_NAMES | {"doi": "10.5555/est.12"},
        "",
    ),
    "CNKI in GBK": (
        (
            "SrcDatabase-来源库: 期刊\nTitle-题名: 潮滩碳汇研究\nAuthor-作者: 王伟;李娜;\nSource-文献来源: 河口科学\n"
            "Year-年: 2020\nPageCount-页码: 101-118\n"
        ).encode("gbk"),
        CHINESE,
        "CNKI",
    ),
    "NoteExpress": (
        "{Reference Type}: Journal Article\n{Title}: 潮滩碳汇研究\n{Author}: 王伟\n{Author}: 李娜\n"
        "{Journal}: 河口科学\n{Year}: 2020\n{Pages}: 101-118\n{DOI}: 10.5555／j.issn.1234－5679\n",
        CHINESE | {"doi": "10.5555/j.issn.1234-5679"},
        "",
    ),
    "ClinicalTrials.gov CSV": (
        'NCT Number,Study Title,Sponsor,First Posted\nNCT09910011,Mud for eczema,Harwick Hospital,"March 5, 2019"\n',
        TRIAL | {"registration_numbers": ["NCT09910011"], "journal": "ClinicalTrials.gov"},
        "ClinicalTrials.gov",
    ),
    "ClinicalTrials.gov JSON": (
        json.dumps(
            [
                {
                    "protocolSection": {
                        "identificationModule": {"nctId": "NCT09910011", "briefTitle": "Mud for eczema"},
                        "statusModule": {"studyFirstPostDateStruct": {"date": "2019-03-05"}},
                        "sponsorCollaboratorsModule": {"leadSponsor": {"name": "Harwick Hospital"}},
                    }
                }
            ]
        ),
        TRIAL | {"registration_numbers": ["NCT09910011"]},
        "ClinicalTrials.gov",
    ),
    "ICTRP CSV": (
        "TrialID,Public title,Primary sponsor,Date registration,Source Register\n"
        "ISRCTN99400211,Mud for eczema,Harwick Hospital,25/03/2019,ISRCTN\n",
        TRIAL | {"registration_numbers": ["ISRCTN99400211"], "date": "2019-03-25"},
        "WHO ICTRP",
    ),
    "ICTRP XML": (
        "<?xml version='1.0'?><Trials_downloaded_from_ICTRP><Trial><TrialID>DRKS00099001\n</TrialID>"
        "<Public_title>Mud for eczema</Public_title><Primary_sponsor>Harwick Hospital</Primary_sponsor>"
        "<Date_registration3>20190325</Date_registration3></Trial></Trials_downloaded_from_ICTRP>",
        TRIAL | {"registration_numbers": ["DRKS00099001"]},
        "WHO ICTRP",
    ),
    "Web of Science early access": (
        "Authors,Article Title,Publication Year,Early Access Date,UT (Unique WOS ID)\nLee A,Mud,,MAR 2020,WOS:1\n",
        {"year": "2020"},
        "",
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_fields_and_names_its_database(name):
    content, expected, database = EXPORTS[name]
    entries, problems = read(content)
    assert (len(entries), problems) == (1, [])
    assert {field: entries[0].data.get(field) for field in expected} == expected
    origins = Origins()
    origins.see(entries[0])
    assert origins.search().database == database


def test_records_whose_title_comes_before_their_type_keep_their_own_fields():
    text = "%T Mud\n%0 Conference Paper\n%A Lee, Ann\n%D 2020\n\n%T Sand\n%A Ott, Edda\n%D 2021\n"
    assert [(paper["title"], paper["authors"], paper["year"]) for paper in read_papers(text)] == [
        ("Mud", "Lee, Ann", "2020"),
        ("Sand", "Ott, Edda", "2021"),
    ]


def test_a_line_after_the_end_of_a_record_is_not_given_to_the_next():
    text = "".join(ris(f"TI  - {title}") + f"NL  - Journal of {title}\n\n" for title in ("Mud", "Sand"))
    assert "Mud" not in json.dumps(read_papers(text)[1])


def test_proquests_number_for_a_journal_is_no_pmid():
    assert "pmid" not in one(ris("TI  - Mud", "N1  - SourceType: Journals; DOCID: 77; PCID: 88; PMID: 174000"))


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Tolliver JR, Lee A", ["Tolliver, J. R.", "Lee, A."]),
        ("Tolliver AB Jr, Lee A", ["Tolliver, A. B. Jr", "Lee, A."]),
        ("Ann Lee, PhD, Bo Chen, MD", ["Lee, Ann", "Chen, Bo"]),
        ("Lee, Ann, MD; Chen, Bo, Ed.", ["Lee, Ann", "Chen, Bo"]),
        ("Black, Matthew, I; Lee, Ann", ["Black, Matthew", "Lee, Ann"]),
        ("Ruiz Sanz JR, van der Berg I", ["Ruiz Sanz, J. R.", "van der Berg, I."]),
        ("Public Health England", ["Public Health England"]),
    ],
)
def test_each_author_stays_one_right_name(written, names):
    assert one(json.dumps([{"title": "Mud", "authors": written}]))["author_list"] == names


@pytest.mark.parametrize(
    ("column", "written", "field", "value"),
    [
        ("pages", "01-Jun", "pages", "1-6"),
        ("issue", "1 January", "issue", "1 January"),
        ("date", "25/03/2001", "date", "2001-03-25"),
        ("date", "Mar-01", "date", "2001-03"),
        ("date", "36975", "date", "2001-03-25"),
        *(("journal", nothing, "journal", None) for nothing in ("null", "-", "NA")),
    ],
)
def test_what_a_spreadsheet_did_to_a_value_is_undone(column, written, field, value):
    assert one(f"title,authors,{column}\nMud,Lee A,{written}\n").get(field) == value


def test_spoiled_pages_are_repaired_in_ris_too():
    assert one(ris("TI  - Mud", "SP  - 01-Jun"))["pages"] == "1-6"


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"%PDF-1.7\n", "a PDF"),
        ("Scopus\nEXPORT DATE: 5 March 2020\n\nLee A.\nMud\n", "Scopus's plain text"),
        ("<html><table><tr><td>Title</td></tr></table></html>", "a web page"),
    ],
)
def test_a_format_that_is_not_read_is_named(content, named):
    with pytest.raises(Unreadable, match=named) as refusal:
        read(content)
    assert "--map" not in str(refusal.value)


def test_a_scopus_note_of_references_is_no_note_and_gives_no_pmid():
    paper = one(ris("TI  - Mud", "N1  - Read it", "N1  - References: Lee, A., Sand. PMID: 31234567; ", "Ott, E., Clay"))
    assert (paper["notes"], "pmid" in paper) == (["Read it"], False)
    assert paper["extra"] == {"References": ["Lee, A., Sand. PMID: 31234567", "Ott, E., Clay"]}


def test_an_article_number_among_the_pages_and_an_issn_with_a_letter_are_read():
    paper = one(ris("TI  - Mud", "SP  - Article 7", "SN  - E1234-5679"))
    assert (paper.get("pages"), paper["article_number"], paper["issn"]) == (None, "7", "1234-5679")


TEXTS = [content for content, _, _ in EXPORTS.values() if isinstance(content, str)]
SCRAPS = st.text(max_size=4) | st.sampled_from(
    [*"\n<>&\"',;:.()[]{}-/\\%²٣", "\n\n", "null", "9" * 30, "\n1. ", "\n2: "]
)


@given(st.sampled_from(TEXTS), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), SCRAPS), min_size=1, max_size=4))
def test_a_damaged_export_is_read_and_matched_or_refused_but_never_crashes(text, damage):
    for share, length, scrap in damage:
        at = int(share * len(text))
        text = text[:at] + scrap + text[at + length :]
    try:
        inputs = read_files(KIND, [as_file(text)])
    except Unreadable:
        return
    written = b"".join(exports(KIND)["merged_results.ris"].write(deduplicate(KIND, inputs, {})))
    assert bool(written) == bool(inputs.records)


def test_erics_nbib_is_read_without_a_warning():
    article = (
        "OWN - ERIC\nTI  - Mud\nAU  - Marsh, Ida\nJT  - Shores\nAID - http://dx.doi.org/10.5555/s.9\nOID - EJ9900001\n"
        "DP  - Apr 2019\nLID - http://eric.ed.gov/?id=EJ9900001\nAB  - We looked.\nISSN - EISSN-0000-0019\n"
        "PT  - Journal Articles\nPT  - Reports - Research\n\n"
    )
    document = "OWN - ERIC\nTI  - Sand\nJT  - Quay Press\nOID - ED990002\nDP  - 2018\nPT  - Reports - Research\n"
    first, second = read_papers(article + document)
    keys = ("doi", "accession_number", "issn", "abstract", "date", "type", "url")
    assert [first[key] for key in keys] == [
        *("10.5555/s.9", "EJ9900001", "0000-0019", "We looked.", "2019-04", "article"),
        "http://eric.ed.gov/?id=EJ9900001",
    ]
    assert (second["type"], second["publisher"], second.get("journal")) == ("report", "Quay Press", None)


def test_ovids_journals_give_the_doi_in_di_and_the_type_after_the_title():
    paper = one("<1. >\nDB  - Journals@Ovid\nTI  - Mud.  [Article]\nDI  - 10.5555/m.1\n")
    assert (paper["title"], paper["doi"]) == ("Mud.", "10.5555/m.1")


def test_ebscos_new_csv_gives_the_type_and_the_pmid():
    header = "title,authors,publicationDate,longDbName,shortDbName,accessionNumber,isiType,docType,pmid\n"
    chapter, article = read_papers(
        header + "Mud,Lee A,20240101,APA PsycInfo,psyh,2024-99001-004,CHAP,Book Article,\n"
        "Sand,Lee A,20240101,MEDLINE Complete,mdc,99000001,JOUR,Journal Article,\n"
    )
    assert (chapter["type"], chapter.get("pmid"), article["type"], article["pmid"]) == (
        "chapter",
        None,
        "article",
        "99000001",
    )


def test_a_pmid_is_found_anywhere_in_zoteros_extra():
    paper = one("Item Type,Title,Extra\njournalArticle,Mud,Place: Germany PMID: 99000001 PMCID: PMC9900001\n")
    assert (paper["pmid"], paper["pmcid"]) == ("99000001", "PMC9900001")


@pytest.mark.parametrize("english_first", [True, False])
def test_lilacs_gives_the_english_title_and_abstract_first(english_first):
    titles = ["The tides and the health of fishers", "Las mareas y la salud de los pescadores"]
    abstracts = ["We looked at the tide.", "Observamos la marea en el puerto."]
    order = slice(None, None, 1 if english_first else -1)
    lines = [
        f"{tag}  - {text}" for tag, text in zip(("TI", "TT", "AB", "AB"), titles[order] + abstracts[order], strict=True)
    ]
    paper = one(ris(*lines, "DB  - LILACS"))
    assert ([paper["title"], paper["original_title"]], paper["abstract"]) == (titles, " ".join(abstracts))
