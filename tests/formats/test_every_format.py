import json
import subprocess
import sys

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.reading import as_file, read, read_papers
from tests.formats.samples import SAMPLES, three_records
from webapp import kinds
from webapp.batch.intake import plainly_holds
from webapp.formats.types import Entry, InputFile, Unreadable
from webapp.kinds.papers import reading as papers

every_format = pytest.mark.parametrize("name", SAMPLES)


@every_format
def test_every_field_is_read(name):
    sample = SAMPLES[name]
    reading = papers.read(as_file(sample.text), {})
    (entry,) = reading.items
    assert entry.data == sample.paper
    assert (reading.format, entry.id, entry.sources) == (sample.format, sample.id, ())
    assert "Tidal" in entry.raw and entry.raw in sample.text
    assert plainly_holds(kinds.get("papers"), as_file(sample.text))


@every_format
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(name, encoding, line_end):
    text = three_records(name)
    assert read_papers(text.replace("\n", line_end).encode(encoding)) == read_papers(text)


@every_format
def test_windows_1252_changes_nothing(name):
    text = three_records(name).replace("β", "ß").replace("‐", "–")
    assert read_papers(text.encode("cp1252")) == read_papers(text)


@every_format
@pytest.mark.parametrize("last_line_end", ["\n", ""])
def test_two_exports_joined_with_a_bom_between_are_both_read(name, last_line_end):
    if not last_line_end and SAMPLES[name].format not in ("RIS", "Web of Science tagged", "BibTeX", "EndNote XML"):
        last_line_end = "\n\n"
    export = ("\ufeff" + three_records(name).rstrip("\n") + last_line_end).encode()
    assert read_papers(export * 2) == read_papers(export) * 2


def read_or_refuse(content):
    try:
        entries, problems = read(content)
    except Unreadable as refusal:
        assert str(refusal).startswith("export.txt: ")
        return None
    orjson.dumps([entries and [entry.data for entry in entries], [tuple(problem) for problem in problems]])
    return entries, problems


@every_format
def test_a_file_cut_anywhere_keeps_or_reports_every_record_begun(name):
    text = three_records(name)
    for end in range(0, len(text), 7):
        if result := read_or_refuse(text[:end]):
            entries, problems = result
            begun = sum(f"{word} flats as" in text[:end] for word in ("Tidal", "Muddy", "Sandy"))
            assert len(entries) + sum(problem.skipped for problem in problems) >= begun, end


@every_format
@settings(max_examples=60)
@given(data=st.data())
def test_a_mangled_file_loses_no_record_unreported(name, data):
    content = three_records(name).encode()
    at = data.draw(st.integers(0, len(content)))
    junk = data.draw(st.binary(max_size=4) | st.sampled_from([bytes([mark]) for mark in b'"{}[]<>&,\n\t\\@%\0']))
    if result := read_or_refuse(content[:at] + junk + content[at + data.draw(st.integers(0, 12)) :]):
        entries, problems = result
        assert len(entries) >= 3 or problems


@given(
    st.binary(max_size=200), st.sampled_from([b"", b"PK\x03\x04", b"[{", b"TY  - JOUR\n", b"title,year\n", b"@a{b,c="])
)
def test_any_bytes_are_read_or_refused(noise, start):
    assert plainly_holds(kinds.get("papers"), as_file(start + noise)) in (True, False)
    read_or_refuse(start + noise)


@pytest.mark.parametrize("damaged", ['OriginalPaperPu"bMedID', "RetractionDOI "])
def test_a_stray_mark_in_the_header_of_retraction_watchs_list_loses_nothing(damaged):
    header = "Title,OriginalPaperDOI,OriginalPaperPubMedID,RetractionNature,RetractionDate,RetractionDOI"
    row = "\nMud,10.5555/a,123,Retraction,3/4/2020 0:00,10.5555/b\n"
    (paper,) = read_papers(header.replace(damaged.replace('"', "").strip(), damaged) + row)
    assert (paper["doi"], paper["pmid"]) == ("10.5555/a", "123")
    assert [paper] == read_papers(header + row)


def test_the_real_exports_give_their_counts_with_no_problems(shared):
    folder = shared / "data/exports"
    for export in json.loads((folder / "manifest.json").read_text(encoding="utf-8")):
        with (folder / export["file"]).open("rb") as stream:
            items = list(papers.read(InputFile(export["file"], stream), {}).items)
        assert all(isinstance(item, Entry) for item in items), export["file"]
        assert (len(items), sum(bool(item.data["doi"]) for item in items)) == (export["records"], export["with_doi"])


def test_no_parsing_library_is_loaded_before_it_is_needed():
    script = "import sys, webapp.kinds.papers.reading; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "webapp.kinds.papers.reading.bibtex" in loaded
    assert {"bibtexparser", "python_calamine", "ftfy", "pylatexenc", "chardet", "defusedxml"}.isdisjoint(loaded)
