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


@pytest.mark.parametrize(
    ("fields", "journal"),
    [
        (r"journal = {\mnras}", "Monthly Notices of the Royal Astronomical Society"),
        (r"journal = {\jtide}", "jtide"),
        ("volume = 12", None),
        ("year = 2020", "arXiv"),
    ],
)
def test_only_an_entry_that_shows_no_publication_is_an_arxiv_preprint(fields, journal):
    assert one(f"@article{{a, title={{Mud}}, {fields}, archivePrefix={{arXiv}}}}").get("journal") == journal


def test_an_unknown_macro_is_kept_as_its_name_and_a_switch_is_not():
    assert one(entry(r"The {\bf deep} \lya\ forest in \acro{SDSS}"))["title"] == "The deep lya forest in SDSS"


@pytest.mark.parametrize("volume_first", [True, False])
def test_a_crossref_lends_the_volumes_fields_but_not_its_doi(volume_first):
    chapter = "@incollection{ch, title={Mud}, pages={3--9}, crossref={Bk}, address={Kiel}}\n"
    volume = "@book{bk, title={Shores}, editor={Lee, Ann}, year=2004, publisher=qp, doi={10.5555/b}, address={Leith}}\n"
    papers = read_papers('@string{qp = "Quay"}\n' + (volume + chapter if volume_first else chapter + volume))
    keys = ("title", "journal", "year", "editors", "publisher", "place", "doi")
    assert [papers[volume_first][key] for key in keys] == ["Mud", "Shores", "2004", ["Lee, Ann"], "Quay", "Kiel", ""]


@pytest.mark.parametrize(
    ("title", "joined"), [("Mud?", "Mud? A study"), ("Mud!", "Mud! A study"), ("Mud", "Mud: A study")]
)
def test_a_subtitle_follows_a_question_without_a_colon(title, joined):
    assert one(f"@book{{a, title={{{title}}}, subtitle={{A study}}}}")["title"] == joined
