import pytest

from tests.formats.reading import as_file, read_papers, ris
from webapp.formats import text, types

WESTERN = ris("TI  - Gündüz’s “ﬁeld” notes on café culture".replace("ﬁ", "fi"), "AU  - Håkansson, Åsa")


def decoded(content):
    return "".join(text.chunks(as_file(content)))


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("gbk", "黄河三角洲湿地土壤有机碳的分布特征"), ("shift_jis", "干潟における底生動物の分布と季節変化について")],
)
def test_chinese_and_japanese_code_pages_are_read(encoding, title):
    assert decoded(ris(f"TI  - {title}").encode(encoding)) == ris(f"TI  - {title}")


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("cp1252", "utf-8-sig")])
def test_exports_in_two_encodings_that_were_joined_are_both_read(encodings):
    assert read_papers(b"".join(map(WESTERN.encode, encodings))) == read_papers(WESTERN) * 2


def test_one_stray_byte_spoils_no_other_character():
    before = WESTERN * 2000 + "罗德兴, Nguyễn, caf"
    assert decoded(before.encode() + b"\xe9 " + WESTERN.encode()) == f"{before}é {WESTERN}"


def test_an_accent_far_into_a_file_is_read():
    content = ris("TI  - Mud") * 20_000 + ris("AU  - Müller, J.")
    assert decoded(content.encode("cp1252")) == content


@pytest.mark.parametrize("before", ["mud " * 400, "Nguyễn" * 200, "\ufeff" + "mud " * 400], ids=len)
def test_what_follows_the_sample_that_names_the_encoding_is_read_too(monkeypatch, before):
    monkeypatch.setattr(types, "_SAMPLED_BYTES", 1005)
    assert decoded(before.encode() + "café “x”".encode("cp1252")) == before.lstrip("\ufeff") + "café “x”"


@pytest.mark.parametrize("control", ["\0", "\x1a", "\x7f"])
def test_a_control_character_is_no_part_of_a_name(control):
    (paper,) = read_papers(f"Title,Authors\nMud,Okonkwo A.; Marchetti G.{control}\n")
    assert paper["author_list"] == ["Okonkwo, A.", "Marchetti, G."]
