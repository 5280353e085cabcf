"""Twinsift's exports are valid input."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import one, read
from tests.formats.samples import PAPER
from webapp.formats.csv_writer import write_csv
from webapp.kinds.papers.writing.ris import write_ris

WHOLE = PAPER | {"isbn": "978-3-16-148410-0", "edition": "2nd"}
MERGED = WHOLE | {"sources": ["scopus", "pubmed"], "alt_url": "https://example.org/copy?a&copy=2"}
PIECES = st.sampled_from(["<i>", "</i>", "&amp;", "&copy", "&", "<", ";", "{", "}", "\nER  - \n", "TY  - ", "Ã©", " "])
TEXT = st.lists(PIECES | st.text(st.characters(codec="utf-8"), max_size=4), max_size=6).map("".join)


def visible(text):
    return "".join(character for character in text if character.isprintable() and not character.isspace())


def test_ris_reads_back_whole():
    (entry,), problems = read(b"".join(write_ris([MERGED])))
    assert entry.data == WHOLE | {"other_urls": [MERGED["alt_url"]]}
    assert (entry.sources, problems) == (("scopus", "pubmed"), [])


def test_ris_keeps_a_preprint_and_a_retraction():
    paper = one(b"".join(write_ris([{"title": "Mud", "type": "preprint", "retracted": True}])))
    assert (paper["type"], paper["publication_types"]) == ("preprint", ["Retracted Publication"])


@given(TEXT)
def test_any_text_survives_a_ris_write_and_read(text):
    fields = ("title", "abstract", "journal", "publisher", "url")
    paper = one(b"".join(write_ris([dict.fromkeys(fields, text) | {"author_list": [text]}])))
    assert {visible(paper.get(field, "")) for field in (*fields, "authors")} == {visible(text)}


def test_json_reads_back_whole_and_is_not_cleaned_twice():
    kept = {"title": "The <i>literal</i> &amp;", "author_list": ["Blue Shore"], "authors": "Blue Shore"}
    (entry,), _ = read(json.dumps([MERGED | kept | {"extra": {"AD": ["Kiel"]}, "rank": 1}]))
    assert entry.data == WHOLE | kept | {"other_urls": [MERGED["alt_url"]], "extra": {"AD": ["Kiel"], "rank": 1}}
    assert entry.sources == ("scopus", "pubmed")


def test_csv_reads_back_without_its_guards_against_formulas():
    row = {"title": "=1 &amp;", "authors": "Blue Shore; Lee, A.", "year": "2020", "keywords": "mud, wet"}
    row |= {"url": "https://example.org/a", "alt_url": "https://example.org/b", "twinsift_sources": "a; b"}
    (entry,), problems = read(b"".join(write_csv(list(row), [list(row.values())])))
    assert [entry.data[key] for key in ("title", "author_list", "keywords", "other_urls")] == [
        *("=1 &amp;", ["Blue Shore", "Lee, A."], ["mud, wet"], ["https://example.org/b"])
    ]
    assert (entry.sources, problems) == (("a", "b"), [])


def test_an_absurd_character_number_in_ris_stays_text():
    title = "&#" + "9" * 5000 + ";"
    assert one(f"TY  - JOUR\nTI  - {title}\nDP  - Twinsift\nER  - \n")["title"] == title
