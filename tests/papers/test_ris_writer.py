"""A test for each thing that Zotero's RIS import is known to do."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.papers.making import article, paper
from webapp.kinds.papers.writing.ris import write_ris


def written(*papers):
    return b"".join(write_ris(papers))


def values(data, *tags):
    lines = (line.partition("  - ") for line in written(data).decode().split("\r\n"))
    return [value for tag, _, value in lines if tag in tags]


def test_a_record_is_utf8_with_crlf_and_starts_with_its_type():
    expected = "TY  - JOUR\r\nTI  - Étude\r\nAU  - Lee, Ann\r\nDP  - Twinsift\r\nER  - \r\n\r\n"
    assert written(paper(title="Étude", authors="Ann Lee")) == expected.encode()


def test_many_records_are_neither_numbered_nor_run_together():
    assert written(*[article()] * 450) == written(article()) * 450
    assert written() == b""


def test_tags_of_which_only_one_is_read_are_written_once_and_other_urls_become_notes():
    urls = {"url": "https://example.org/a;1", "alt_url": "https://example.org/b"}
    data = article(**urls, other_urls=["https://example.org/c"], issn="0000-0019", isbn="9780000000002", abstract="A.")
    assert values(data, "UR", "SN", "AB", "DO") == ["0000-0019", "10.5555/jcr.44", "A.", "https://example.org/a;1"]
    assert values(data, "N1") == ["Other URL: https://example.org/b", "Other URL: https://example.org/c"]
    assert values(data, "M2") == ["ISBN: 9780000000002"]


def test_people_are_family_comma_given_and_organisations_have_no_comma():
    data = paper(authors="Smith JA; Ann van Lee; Marsh Study Group")
    assert values(data, "AU") == ["Smith, J. A.", "van Lee, Ann", "Marsh Study Group"]


def test_a_pmid_is_a_line_of_extra_and_never_the_issue():
    data = article(pmid="90000002", issue="2")
    assert values(data, "M2") == ["PMID: 90000002"]
    assert values(data, "M1", "IS") == ["2"]


def test_an_article_number_stands_in_for_pages():
    assert values(paper(article_number="e1044"), "SP", "EP") == ["e1044"]
    assert values(article(article_number="e1044"), "SP", "EP") == ["44", "58"]
    assert values(paper(pages="44-48, 51"), "SP", "EP") == ["44-48, 51"]


def test_sources_are_a_note():
    assert values(paper(sources=["medline", "embase"]), "N1", "DP", "DB") == ["Sources: medline; embase", "Twinsift"]


def test_no_keyword_is_split():
    assert values(paper(keywords=["Marshes; tidal", "Storms"]), "KW") == ["Marshes, tidal", "Storms"]
    assert values(paper(keywords=["Storms, coastal"]), "KW") == ["Storms, coastal"] * 2
    assert values(paper(keywords=["Storms"]), "KW") == ["Storms"]


@pytest.mark.parametrize(
    ("date", "lines"), [("2020-03-05", ["2020/03/05/"]), ("2020-03", ["2020/03//"]), ("2019-12", []), ("", [])]
)
def test_a_date_never_overrides_the_year_with_another(date, lines):
    assert values(paper(year="2020", date=date), "PY", "DA") == ["2020", *lines]


def test_only_what_would_be_parsed_as_html_is_escaped():
    data = paper(title="a<b and c>d, p<0.05", url="https://example.org/?a=1&copy=2&b=3", journal="Mind & Marsh")
    assert values(data, "TI", "T2") == ["a&lt;b and c>d, p<0.05", "Mind & Marsh"]
    assert values(data, "UR") == ["https://example.org/?a=1&amp;copy=2&b=3"]
    assert values(paper(abstract="a<b &amp; c", notes=["a<b"]), "AB", "N1") == ["a<b &amp; c", "a&lt;b"]


@given(st.lists(st.sampled_from([*"<>&#;/!?ab1x ", "amp", "lt", "copy", "&#", "not"]), min_size=1).map("".join))
def test_any_title_survives_an_html_parser(title):
    [line] = values(paper(title=title), "TI")
    assert not re.search("<[a-z/!?]", line)
    assert html.unescape(line) == title


@pytest.mark.parametrize(
    ("kind", "code", "venue"),
    [
        ("article", "JOUR", "T2"),
        ("conference", "CONF", "C3"),
        ("chapter", "CHAP", "T2"),
        ("preprint", "JOUR", "T2"),
        ("other", "JOUR", "T2"),
    ],
)
def test_each_type_keeps_its_venue(kind, code, venue):
    assert values(paper(type=kind, journal="Venue"), "TY", venue) == [code, "Venue"]


def test_a_preprint_says_so_in_extra():
    assert values(paper(type="preprint"), "M2") == ["Type: preprint"]


@pytest.mark.parametrize("kind", ["book", "chapter", "report", "thesis"])
def test_the_doi_is_repeated_in_extra_where_it_could_be_dropped(kind):
    assert values(article(type=kind), "DO", "M2") == ["10.5555/jcr.44", "DOI: 10.5555/jcr.44"]


def test_attachments_are_not_passed_through():
    assert b"marsh.pdf" not in written(paper(extra={"L1": "file:///marsh.pdf", "L2": "file:///marsh.pdf"}))


@given(st.lists(st.text() | st.sampled_from(["\r", "\n", "\x85", "\u2028", "ER  - ", "TY  - JOUR"])).map("".join))
def test_no_value_breaks_out_of_its_line(text):
    data = dict.fromkeys(("title", "journal", "abstract", "pages", "url", "doi", "pmid"), text)
    data |= {key: [text] for key in ("author_list", "keywords", "sources", "notes")}
    *lines, end, blank = written(data).decode().splitlines()
    assert (end, blank) == ("ER  - ", "")
    assert all(re.match("(?!ER|TY)[A-Z][A-Z0-9]  - ", line) for line in lines[1:])
