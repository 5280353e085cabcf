import pytest

from tests.formats.reading import one, read, read_papers, titles
from webapp.formats.types import Unreadable


def entry(title, key="a"):
    return f"@article{{{key},\n  title = {{{title}}},\n  year = 2020\n}}\n"


@pytest.mark.parametrize(
    ("latex", "title"),
    [
        (r"Up 50% in \emph{Zostera} & more", "Up 50% in Zostera & more"),
        ("Up 50% for $5 or $6", "Up 50% for $5 or $6"),
        (r"From \$5 to $6 in Garc{\'\i}a's {DNA}", "From $5 to $6 in García's DNA"),
        (r"a {\textless} b, ~5 in snake_case", "a < b, ~5 in snake_case"),
        (r"Mud {[}wet] \& sand", "Mud [wet] & sand"),
        ("Mail me @ {home}", "Mail me @ home"),
    ],
)
def test_latex_becomes_text_and_bare_signs_survive(latex, title):
    assert one(entry(latex))["title"] == title


def test_entries_that_share_a_key_or_a_line_are_all_read():
    assert [paper["title"] for paper in read_papers(entry("Mud").strip() + entry("Sand"))] == ["Mud", "Sand"]


def test_a_repeated_field_loses_nothing():
    assert one("@misc{a, title={Mud}, keywords={wet}, keywords={soft}}")["keywords"] == ["wet", "soft"]


def test_braces_keep_a_corporate_author_whole():
    assert one("@book{a, author={{Blue and Green, Kiel} and Ann Lee}}")["author_list"] == [
        "Blue and Green Kiel",
        "Lee, Ann",
    ]


def test_comments_are_not_records():
    text = "% Encoding: UTF-8\n%@article{old,\n%  title = {Old},\n%}\n@comment{jabref-meta: a=b;}\n"
    assert one(text + entry("Mud").replace("  year", "  % note = {x},\n  % checked\n  year")) == one(entry("Mud"))


@pytest.mark.parametrize("damaged", [entry("Sand {"), entry("Sand").replace("@", "")])
def test_a_damaged_entry_is_reported_and_the_rest_are_read(damaged):
    entries, (problem,) = read(entry("Mud") + damaged + entry("Silt"))
    assert (titles(entries), problem.skipped) == (["Mud", "Silt"], True)


def xml(*names):
    records = "\n".join(f"<record><titles><title>{name}</title></titles></record>" for name in names)
    return f"<xml><records>\n{records}</records></xml>"


def test_a_damaged_xml_record_is_reported_with_its_line():
    entries, (problem,) = read(xml("Mud", "Sand <b", "Silt"))
    assert (titles(entries), problem.place, problem.skipped) == (["Mud", "Silt"], "record 2, line 3", True)


def test_control_characters_and_bare_ampersands_in_xml_are_forgiven():
    assert one(xml("Mud\x0b& sand&#x2;"))["title"] == "Mud & sand"


def test_xml_records_are_found_across_the_pieces_in_which_a_file_is_read():
    names = [f"Mud {'x' * (number % 97)}{number}" for number in range(3000)]
    assert [paper["title"] for paper in read_papers(xml(*names))] == names


def test_xml_entities_are_refused(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("secret")
    with pytest.raises(Unreadable, match="entities"):
        read(f'<?xml version="1.0"?><!DOCTYPE xml [<!ENTITY e SYSTEM "{secret.as_uri()}">]>' + xml("&e;"))
