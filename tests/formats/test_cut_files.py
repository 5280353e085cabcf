"""A download that stopped early loses records that nobody can count, so the reader must say so."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.reading import read, ris
from tests.formats.samples import SAMPLES, three_records
from webapp.formats.types import Unreadable

MARK_THEIR_ENDS = ("RIS", "BibTeX", "EndNote XML", "Web of Science tagged")
EXPORTS = {name: three_records(name) for name in SAMPLES} | {
    "json lines": "".join(json.dumps({"title": f"{word} flats", "year": 2020, "open": True}) + "\n" for word in "ABC"),
    "wrapped json": json.dumps({"results": [{"title": f"{word} flats", "year": 2020} for word in "ABC"]}, indent=1),
}


def is_called_cut(content):
    return any(problem.is_cut for problem in read(content)[1])


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("ending", ["", "\n", "\n\n", "\n "])
def test_a_whole_file_is_not_called_cut_however_it_ends(name, ending):
    assert not is_called_cut(EXPORTS[name].rstrip("\n") + ending)


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPORTS)
@settings(max_examples=150, derandomize=True)
@given(data=st.data())
def test_a_file_cut_within_a_line_is_called_cut_unless_what_is_left_is_valid(name, data):
    text = EXPORTS[name]
    whole = read(text)[0]
    first_end = text.index(whole[1].raw if whole[1].raw != whole[0].raw else "\0")
    end = data.draw(st.integers(first_end + 1, len(text.rstrip()) - 1).filter(lambda at: text[at - 1] != "\n"))
    entries, problems = read(text[:end])
    if any(problem.is_cut for problem in problems):
        assert sum(problem.is_cut for problem in problems) == 1
        return
    # What is left is valid if it ends with a record's last line, which may be shorter where nothing marks its end.
    last, its_whole = entries[-1], whole[len(entries) - 1]
    assert problems == []
    assert not text[:end].rpartition(last.raw)[2].strip(" \n,") or text[:end].rpartition("\n")[2].startswith("Link")
    if last.data != its_whole.data:
        assert name not in SAMPLES or SAMPLES[name].format not in MARK_THEIR_ENDS
        assert "\n" not in its_whole.raw.removeprefix(last.raw).strip()


def test_a_file_cut_in_its_first_record_is_refused_with_the_same_advice():
    with pytest.raises(Unreadable, match="Download the export again"):
        read("@article{a,\n title = {Mud},\n author = {Le")


def test_an_abstract_that_breaks_off_shows_the_cut_where_no_line_is_missing():
    record = "%0 Journal Article\n%T Mud\n%X " + "The tide came in and went out again. " * 6
    assert not is_called_cut(f"{record}\n\n{record}".rstrip())
    assert is_called_cut(f"{record}\n\n{record}The ti")


def test_a_table_cut_in_a_cell_of_several_lines_keeps_the_row():
    entries, (problem,) = read('title,abstract,year\nMud,"Wet.\nSoft.",2020\nSand,"Dry.\nCoar')
    assert (entries[1].data["title"], problem.is_cut, problem.place) == ("Sand", True, "line 4")


def test_xml_and_web_of_science_show_a_cut_even_between_two_records():
    xml, tagged = EXPORTS["endnote xml"], EXPORTS["web of science"]
    assert is_called_cut(xml[: xml.rindex("<record>")])
    assert is_called_cut(tagged[: tagged.rindex("EF")])


def test_records_typed_without_any_end_are_not_called_cut():
    typed = (ris("TI  - Mud") + ris("TI  - Sand")).replace("ER  - \n", "\n")
    assert [problem.is_cut for problem in read(typed)[1]] == [False, False]


def test_damage_in_the_last_record_is_not_a_cut():
    assert not is_called_cut('[{"title": "Mud"},\n{"title": "Sand" "year": 2020}\n]\n')
    assert not is_called_cut("@misc{a,\n title={Mud}\n}\n@misc{b,\n title={Sand {}\n}\n")


@pytest.mark.parametrize("start", ["Record #2 of 18\nProvi", "2.\n", "T"])
def test_what_announces_another_record_shows_a_cut(start):
    assert is_called_cut(ris("TI  - Mud") + "\n" + start)
