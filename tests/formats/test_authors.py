"""A name is understood in the same way, whichever format holds it."""

import json

import pytest

from tests.formats.reading import one, read_papers, ris
from tests.formats.samples import table

FORMATS = {
    "ris": lambda lists: "".join(ris("TI  - Mud", *(f"AU  - {name}" for name in names)) for names in lists),
    "csv": lambda lists: "Title,Authors\n" + "".join(f'Mud,"{"; ".join(names)}"\n' for names in lists),
    "json": lambda lists: json.dumps([{"title": "Mud", "authors": names} for names in lists]),
    "enw": lambda lists: "".join(
        "%0 Book\n%T Mud\n" + "".join(f"%A {name}\n" for name in names) + "\n" for names in lists
    ),
}
every_format = pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)


def authors_of(content):
    return [paper.get("author_list", []) for paper in read_papers(content)]


@every_format
@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("I.A., Marsh, Ida A.", "Marsh, Ida A."),
        ("J.C., Ruiz Sanz, Juan Carlos", "Ruiz Sanz, Juan Carlos"),
        ("山田 太郎", "山田, 太郎"),
        ("김 민수", "김, 민수"),
        ("김민수", "김민수"),
        ("王 小明", "王, 小明"),
        ("王小明 李娜", "王小明|李娜"),
        ("Иванова Мария Петровна", "Иванова, Мария Петровна"),
        ("Marsh, I. M. [Author, Reprint Author; E-mail: marsh@example.org]", "Marsh, I. M."),
        ("Marsh, Ida (Corresponding author)", "Marsh, Ida"),
        ("Marsh, Ida, editor.", "Marsh, Ida"),
        ("Marsh, Ida, i.marsh@example.org", "Marsh, Ida"),
        ("Ida Marsh <ida@example.org>", "Marsh, Ida"),
        ("Marsh, Ida 0000-0002-1825-0097", "Marsh, Ida"),
        ("Marsh, Ida 1,2,+", "Marsh, Ida"),
        ("Marsh, Ida¹²", "Marsh, Ida"),
        ("Marsh, Ida Y. MD, MPH 1", "Marsh, Ida Y."),
        ("Marsh, Ida MD, PhD *", "Marsh, Ida"),
        ("Marsh, Ida RN; PhD; FAAN 1", "Marsh, Ida"),
        ("Marsh, Ida BSc(Hons), CCRN-K", "Marsh, Ida"),
        ("Marsh, Ida [VerfasserIn]", "Marsh, Ida"),
        ("Marsh, Ida1,2 (AUTHOR)", "Marsh, Ida"),
        ("Marsh, Ida a,b", "Marsh, Ida"),
        ("Ida Marsh MD MPH", "Marsh, Ida"),
        ("Marsh I, MD", "Marsh, I."),
        ("Marsh, I. A., MD", "Marsh, I. A."),
        ("高橋 高志", "高橋, 高志"),
        ("U.S. Department of Health and Human Services", "U.S. Department of Health and Human Services"),
        ("Marsh, Ida MD", "Marsh, Ida M. D."),
        ("Marsh, MD", "Marsh, M. D."),
        ("Marsh, Ed", "Marsh, Ed"),
        ("Marsh, Ida, III", "Marsh, Ida III"),
        ("ChiCTR2299000001,", ""),
        ("JPRN-jRCTs099000001", ""),
        ("XYZR/2031/000451,", ""),
        ("Vision2020", "Vision2020"),
        ("Organización Panamericana de la Salud", "Organización Panamericana de la Salud"),
        ("Deutsche Gesellschaft für Küstenkunde", "Deutsche Gesellschaft für Küstenkunde"),
        ("Haute Autorité de Santé", "Haute Autorité de Santé"),
        ("日本海洋学会 編集委員会", "日本海洋学会 編集委員会"),
        ("Ministry of Ports, Rivers and Canals,", "Ministry of Ports Rivers and Canals"),
        ("Organization, World Health", "World Health Organization"),
        ("Zhao WenChao, Zhao WenChao", "Zhao WenChao"),
        ("Suverein, Martje", "Suverein, Martje"),
    ],
)
def test_one_name(write, written, read):
    assert authors_of(write([["Vale, N.", written]])) == [["Vale, N.", *filter(None, read.split("|"))]]


@pytest.mark.parametrize(
    "cell",
    [
        "['Marsh I', \"O'Vale N\"]",
        '["Marsh, I.", "O\\u0027Vale, N."]',
        "[Marsh I, O'Vale N]",
        "['Marsh I' \"O'Vale N\"]",
        'c("Marsh I", "O\'Vale N")',
        '[{"family": "Marsh", "given": "I."}, {"name": "N. O\'Vale", "id": null}]',
        "[{'name': 'Marsh I', 'id': None}, {'name': \"O'Vale N\"}]",
    ],
)
def test_a_list_that_a_script_wrote_into_a_cell(cell):
    assert one(table({"Title": "Mud", "Authors": cell}))["author_list"] == ["Marsh, I.", "O'Vale, N."]


def test_keywords_that_a_script_wrote_into_a_cell():
    assert one(table({"Title": "Mud", "Keywords": "['tides, spring', 'mud']"}))["keywords"] == ["tides, spring", "mud"]


@every_format
def test_among_names_with_a_comma_one_without_stays_whole(write):
    lists = [["Danske Havne"], ["Marsh, Ida", "Rannikon Ystävät"], ["Vale, Nora"], ["Rowe T"], ["Ann Lee", "Bo Chen"]]
    read = authors_of(write(lists + [["Quist, Omar"]] * 10))
    assert read[:5] == [lists[0], lists[1], lists[2], ["Rowe, T."], ["Lee, Ann", "Chen, Bo"]]


@every_format
def test_among_names_with_the_given_name_first_each_is_turned_round(write):
    assert authors_of(write([["Ida Marsh"], ["Nora Vale"], ["Rowe, Ted"]])) == [
        ["Marsh, Ida"],
        ["Vale, Nora"],
        ["Rowe, Ted"],
    ]


@pytest.mark.parametrize(
    ("others", "read"),
    [
        ("Marsh, Ida; Vale, Nora", ["Ruiz Sanz, Juan Carlos"]),
        ("Marsh, Ida", ["Ruiz Sanz, Juan Carlos"]),
        ("Ida Marsh, Nora Vale, Ted Rowe", ["Sanz, Ruiz", "Carlos, Juan"]),
    ],
)
def test_the_other_rows_say_whether_a_comma_parts_two_people(others, read):
    sheet = 'Title,Authors,Year\nMud,"Ruiz Sanz, Juan Carlos",2020\n' + f'Sand,"{others}",2021\n' * 9
    assert authors_of(sheet)[0] == read


def test_web_of_science_gives_group_authors_beside_the_people():
    lines = ("TI  - Mud", "AU  - Marsh, I", "A1  - Coastal Hlth Survey", "AN  - WOS:000000000000001")
    assert one(ris(*lines))["author_list"] == ["Marsh, I.", "Coastal Hlth Survey"]
    assert one(ris(*lines).replace("JOUR", "CPAPER"))["author_list"] == ["Marsh, I."]
    assert one(ris(*lines).replace("AU  - Marsh, I", "A1  - Ida Marsh").replace("Coastal Hlth Survey", "Nora Vale"))[
        "author_list"
    ] == ["Marsh, Ida", "Vale, Nora"]


def test_a_number_in_place_of_the_author_makes_the_record_that_registration():
    paper = one(ris("AN  - CN-09990001", "AU  - XYZR/2031/000451,", "TI  - Mud baths"))
    assert (paper["type"], paper["registration_numbers"]) == ("registration", ["XYZR/2031/000451"])


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Marsh, Ida und Vale, Nora", "Marsh, Ida|Vale, Nora"),
        ("Marsh I, Rowe T y Vale N", "Marsh, I.|Rowe, T.|Vale, N."),
        ("Marsh I. et Vale N.", "Marsh, I.|Vale, N."),
        ("Marsh, I. e Vale, N.", "Marsh, I.|Vale, N."),
        ("Ida Marsh y Nora Vale", "Marsh, Ida|Vale, Nora"),
        ("Ortega y Gasset, José; Vale, Nora", "Ortega y Gasset, José|Vale, Nora"),
        ("Institut für Qualität und Wirtschaftlichkeit", "Institut für Qualität und Wirtschaftlichkeit"),
        ("Иванов И.И., Петров П.П. и др.", "Иванов, И. И.|Петров, П. П."),
        ("Marsh I u.a.", "Marsh, I."),
        ("Ida Marsh a,b, Nora Vale c", "Marsh, Ida|Vale, Nora"),
        ("MARSH Ida, LI Wei, VALE Nora", "MARSH, Ida|LI, Wei|VALE, Nora"),
        ("IM Marsh, NAEB Vale", "Marsh, I. M.|Vale, NAEB"),
    ],
)
def test_a_list_is_read_in_the_style_of_other_languages(written, read):
    assert one(f'Title,Authors\nMud,"{written}"\n')["author_list"] == read.split("|")
