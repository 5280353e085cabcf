import pytest

from tests.formats.reading import as_file, read_papers, ris
from webapp.formats import text

WESTERN = ris("TI  - Gündüz’s “field” notes on café culture", "AU  - Müller, Jürgen")
ENGLISH = ris("TI  - Night work and sleep among harbour pilots", "AU  - Marsh, Ida", "PY  - 2019")


def decoded(content):
    return "".join(text.chunks(as_file(content)))


@pytest.mark.parametrize("before", ["", ENGLISH * 2000], ids=["first", "far down"])
@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("gbk", "黄河三角洲湿地土壤有机碳的分布特征"),
        ("big5", "夜班工作對護理人員睡眠的影響"),
        ("shift_jis", "干潟における底生動物の分布と季節変化について"),
        ("cp949", "야간 근무가 간호사의 수면에 미치는 영향"),
        ("cp1251", "Влияние приливов на жизнь прибрежных городов"),
        ("cp1250", "Wpływ pływów na życie mieszkańców wybrzeża Bałtyku"),
        ("cp1253", "Η επίδραση της παλίρροιας στις παράκτιες πόλεις"),
        ("cp1254", "Gece çalışmasının kıyı işçilerinin sağlığına etkisi"),
        ("cp1252", "Les marées et la santé des pêcheurs à Orléans"),
    ],
)
def test_code_pages_are_recognised(encoding, title, before):
    content = before + ris(f"TI  - {title}")
    assert decoded(content.encode(encoding)) == content


def test_plain_ascii_is_not_called_a_guess():
    assert not as_file(ENGLISH).encoding_is_guessed
    assert as_file(WESTERN.encode("cp1252")).encoding_is_guessed


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("cp1252", "utf-8-sig")])
def test_exports_in_two_encodings_that_were_joined_are_both_read(encodings):
    export = ENGLISH + WESTERN
    assert read_papers(b"".join(map(export.encode, encodings))) == read_papers(export) * 2


def with_a_stray_byte(count):
    export = (
        ENGLISH + WESTERN + ris("TI  - 黄河 and the β-cell", "AU  - Håkansson, Søren", "AU  - Nguyễn, Anh")
    ) * count
    return export, export.encode() + ris("TI  - Tea at the café").encode("cp1252")


@pytest.mark.parametrize("count", [1, 3, 2000])
def test_utf_8_with_a_stray_byte_still_reads(count):
    export, content = with_a_stray_byte(count)
    assert read_papers(content)[:-1] == read_papers(export)


def test_naming_utf_8_loses_only_the_stray_byte():
    export, content = with_a_stray_byte(1)
    file = as_file(content)
    file.named_encoding = "utf-8"
    assert "".join(text.chunks(file)) == export + ris("TI  - Tea at the caf\ufffd")


def test_a_letter_is_mended_across_the_pieces_in_which_a_file_is_read(monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 101)
    export = (ENGLISH + WESTERN) * 20
    assert decoded(b"caf\xe9\n" + export.encode()) == "café\n" + export


def test_an_accent_far_into_a_file_is_read():
    content = ris("TI  - Mud") * 20_000 + ris("AU  - Müller, J.")
    assert decoded(content.encode("cp1252")) == content


@pytest.mark.parametrize("control", ["\0", "\x1a", "\x7f"])
def test_a_control_character_is_no_part_of_a_name(control):
    (paper,) = read_papers(f"Title,Authors\nMud,Okonkwo A.; Marchetti G.{control}\n")
    assert paper["author_list"] == ["Okonkwo, A.", "Marchetti, G."]
