"""What Twinsift writes, it reads back as it was."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.papers.making import article, exported, outcome, read, without
from webapp.kinds.papers.typed import TYPES
from webapp.kinds.papers.writing.ris import ENDNOTE, ZOTERO, write_ris

AWKWARD = [*"<>&;,{}%\r\n\t\x00\x1c\x85\u2028\ufeff", "ER  - ", "TY  - JOUR", "&amp;", "&copy=2", "<i>", "</i>", "Ã©"]
TEXT = st.lists(st.text(max_size=6) | st.sampled_from(AWKWARD), max_size=8).map("".join)
WHOLE = article(
    authors="Okafor, Ngozi; van Lee, A. B.; Marsh Study Group",
    author_list=["Okafor, Ngozi", "van Lee, A. B.", "Marsh Study Group"],
    date="2021-03-05",
    journal_abbreviation="J Coast Risk",
    issue="2",
    article_number="e44",
    pmid="90000002",
    issn="0000-0019",
    isbn="9780000000002",
    abstract="Loss <5% & falling.",
    keywords=["Storms, coastal"],
    url="https://example.org/?a=1&copy=2;3",
    other_urls=["https://example.org/2"],
    language="Spanish",
    publisher="Tide & Sons",
    edition="2nd",
    publication_types=["Review"],
    original_title="Marismas y tormentas",
    editors=["Marsh, Ida", "Dune Council"],
    place="Leith",
    series="Studies in Mud",
    report_number="w26001",
    patent_number="US 1,234",
    pmcid="PMC9900123",
    accession_number="L6150077",
    database="Embase",
    platform="Ovid",
    registration_numbers=["NCT09900001", "ISRCTN99000001"],
    addresses=["Tide Lab; Leith", "Kiel"],
    notes=["Ask for <data>; twice", "Read"],
)


def whole(kind):
    # With these fields, these two types would be taken for an article.
    lacks = {"webpage": ("volume", "issn"), "other": ("journal", "journal_abbreviation", "publication_types")}.get(
        kind, ()
    )
    return without(WHOLE, *lacks) | {"type": kind}


def on_one_line(text):
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]+", " ", text).strip()


@pytest.mark.parametrize("flavour", [ZOTERO._replace(addresses=True), ENDNOTE], ids=["zotero", "endnote"])
@pytest.mark.parametrize("kind", TYPES)
def test_every_field_of_every_type_survives_ris(kind, flavour):
    paper = whole(kind)
    [entry] = read(b"".join(write_ris([paper | {"sources": ["a", "b"], "twinsift_id": "ts1"}], flavour)))
    assert (entry.data, entry.sources) == (paper | {"extra": {"twinsift_id": "ts1"}}, ("a", "b"))


@pytest.mark.parametrize("name", ["merged_results.json", "merged_results.csv"])
@pytest.mark.parametrize("kind", TYPES)
def test_every_field_of_every_type_survives_json_and_csv(kind, name):
    paper = whole(kind)
    [entry] = read(exported(outcome({"a.json": [paper | {"sources": ["a", "b"], "alt_url": ""}]}), name), name)
    assert (without(entry.data, "extra", "authors"), entry.sources) == (without(paper, "authors"), ("a", "b"))


@pytest.mark.parametrize("pages", ["7", "7-7", "S41-S43", "44-48, 51"])
def test_pages_survive_ris(pages):
    [entry] = read(b"".join(write_ris([article(pages=pages)])))
    assert entry.data["pages"] == pages


@given(st.fixed_dictionaries(dict.fromkeys(("title", "journal", "abstract", "publisher", "volume"), TEXT)))
def test_any_text_survives_ris(fields):
    first, second = read(b"".join(write_ris([article(**fields), article()])))
    assert {key: first.data.get(key, "") for key in fields} == {key: on_one_line(fields[key]) for key in fields}
    assert second.data["title"] == article()["title"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["merged_results.json", "merged_results.csv"])
@given(title=TEXT)
def test_any_title_that_was_read_survives_json_and_csv(name, title):
    result = outcome({"a.json": [article(title=title)]})
    [entry] = read(exported(result, name), name)
    assert entry.data["title"] == result.record(1).data["title"]
