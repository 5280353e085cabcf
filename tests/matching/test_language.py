import pytest

from webapp.kinds.papers.matching.language import ENGLISH, UNKNOWN, title_language


@pytest.mark.parametrize(
    ("title", "language"),
    [
        ("Dengue in Rio de Janeiro: the role of rainfall", ENGLISH),
        ("De novo mutations and autism", ENGLISH),
        ("The α and β subunits", ENGLISH),
        ("[Sleep and night work]. [Article in French]", ENGLISH),
        ("Sjögren syndrome in pregnancy", UNKNOWN),
        ("Sueño y trabajo nocturno en los puertos [Sleep and night work in the harbours of Spain]", "Spanish"),
        ("SCHLAF UND NACHTARBEIT BEI LOTSEN", "German"),
        ("Yötyö ja väsymys", "another language"),
        ("Сон и ночная работа при COVID-19", "CYRILLIC"),
    ],
)
def test_a_title_shows_its_language_or_none(title, language):
    assert title_language(title) == language
