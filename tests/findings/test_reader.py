import io
import os
import zipfile

import pytest

from tests.findings.findings import files_of, finding, read, write_folder, zipped
from webapp.batch.intake import plainly_holds
from webapp.formats.types import Entry, InputFile, Unreadable
from webapp.kinds.findings import KIND
from webapp.kinds.findings.folder import pack
from webapp.kinds.findings.record import parse_location

CHUNK, HOLISTIC = "chunks/intro-00-ab12/symbols", "holistic/scope"


def paths(file):
    return [item.id for item in KIND.reader.read(file, {}).items if isinstance(item, Entry)]


@pytest.mark.parametrize("prefix", ["", ".review/", "./.review/", "paper-main/.review/", "a/b/renamed/"])
@pytest.mark.parametrize("folders", [[CHUNK, HOLISTIC], [CHUNK], [HOLISTIC]])
def test_paths_are_relative_to_the_review_however_it_was_zipped(prefix, folders):
    files = files_of(dict.fromkeys(folders, finding()), prefix) | {"paper-main/main.tex": b"text"}
    assert plainly_holds(KIND, zipped(files))
    assert paths(zipped(files)) == folders


def test_only_confirmed_and_uncertain_findings_are_read():
    inputs = read(
        {
            f"holistic/{word}": finding(verdict=word)
            for word in ("Confirmed.", "uncertain", "rejected", "False positive")
        }
    )
    assert [record.input_id for record in inputs.records] == ["holistic/Confirmed.", "holistic/uncertain"]
    assert inputs.batches[0].problems == []


def test_a_missing_optional_field_is_no_problem():
    inputs = read({HOLISTIC: {"issue": {"title": "Narrow scope"}, "investigation": {"verdict": "confirmed"}}})
    assert (len(inputs.records), inputs.batches[0].problems) == (1, [])


@pytest.mark.parametrize(
    ("parts", "place", "cause", "kept"),
    [
        (finding() | {"issue": b'{"title": '}, "/issue.json", "not valid JSON", False),
        (finding() | {"issue": b""}, "/issue.json", "empty", False),
        (finding() | {"issue": ["a"]}, "/issue.json", "not a JSON object", False),
        ({"investigation": {"verdict": "confirmed"}}, "/issue.json", "missing", False),
        (finding() | {"investigation": b"{{"}, "/investigation.json", "not valid JSON", False),
        ({"issue": {"title": "x"}}, "", "no investigation.json", False),
        (finding(verdict="confrimed"), "/investigation.json", "confrimed", False),
        (finding(verdict=None), "/investigation.json", '"verdict" is missing', False),
        (finding(title=""), "/issue.json", 'no "title"', True),
        (finding(quote=["a"]), "/issue.json", '"quoted_text" is not text', True),
        (finding(location={"file": "main.tex", "lines": "top"}), "/investigation.json", '"location"', True),
        (finding(location=7), "/investigation.json", '"location"', True),
    ],
)
def test_a_malformed_finding_is_reported_by_place_and_cause(parts, place, cause, kept):
    inputs = read({CHUNK: finding(), HOLISTIC: parts})
    (problem,) = inputs.batches[0].problems
    assert problem.place == HOLISTIC + place
    assert cause in problem.message
    assert len(inputs.records) == 1 + kept


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"file": "main.tex", "lines": [40, 44]}, "main.tex:40-44"),
        ({"file": "./main.tex", "lines": "44-40"}, "main.tex:40-44"),
        ({"file": "main.tex", "lines": [40]}, "main.tex:40"),
        ({"file": "main.tex", "line": 40}, "main.tex:40"),
        ({"file": "main.tex", "start_line": 40, "end_line": 44}, "main.tex:40-44"),
        ({"file": "main.tex"}, "main.tex"),
        ("main.tex:40-44", "main.tex:40-44"),
        ("main.tex:40", "main.tex:40"),
        ("main.tex, lines 40–44", "main.tex:40-44"),
        ("main.tex#L40-L44", "main.tex:40-44"),
        ("C:\\paper\\main.tex:40-44", "C:/paper/main.tex:40-44"),
        (None, ""),
    ],
)
def test_a_location_may_be_written_in_several_ways(written, expected):
    location = parse_location(written)
    assert (str(location), location.understood) == (expected, True)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (InputFile("review.zip", io.BytesIO(b"[]")), "not a zip"),
        (zipped({"notes.txt": b"x"}), "no issue.json"),
        (zipped(files_of({f"{repo}/.review/{CHUNK}": finding() for repo in "ab"})), "several reviews"),
    ],
)
def test_what_is_not_one_review_is_refused(file, cause):
    with pytest.raises(Unreadable, match=f"review.zip: .*{cause}"):
        paths(file)


def test_packing_takes_only_findings_and_depends_on_content_alone(tmp_path):
    findings = {CHUNK: finding(), HOLISTIC: finding("Narrow scope")}
    write_folder(tmp_path / "one", findings)
    write_folder(tmp_path / "two", dict(reversed(findings.items())))
    (tmp_path / "two/dedup.json").write_text("{}")
    os.utime(tmp_path / "two" / CHUNK / "issue.json", (1e9, 1e9))
    packed = pack(tmp_path / "one")
    assert packed == pack(tmp_path / "two")
    assert len(zipfile.ZipFile(io.BytesIO(packed)).namelist()) == 4
    assert paths(InputFile("review", io.BytesIO(packed))) == [CHUNK, HOLISTIC]


def test_an_empty_folder_has_no_findings(tmp_path):
    assert paths(InputFile("review", io.BytesIO(pack(tmp_path)))) == []
