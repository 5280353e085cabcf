import pytest

from tests.papers.making import article, exported, outcome, preprint
from webapp.audit.outcome import Cluster
from webapp.engine.types import Record
from webapp.kinds.papers import KIND, languages
from webapp.kinds.settings import resolve

SETTINGS = resolve(KIND.settings, {})


def categorised(*members):
    cluster = Cluster([Record(number, data) for number, data in enumerate(members, 1)])
    return KIND.screening.categorised(cluster, KIND.merger.merge(cluster, SETTINGS).data, SETTINGS)


def typed(*words, **fields):
    return article(publication_types=list(words), **fields)


@pytest.mark.parametrize(
    ("record", "category"),
    [
        (article(), "article"),
        (typed("Journal Article, Review"), "review"),
        (typed("Article", title="Tidal marsh loss: a systematic review and meta-analysis"), "review"),
        (article(title="Storm damage: a retrospective chart review"), "article"),
        (typed("Conference Abstract", "Review"), "meeting-abstract"),
        (typed("Journal article", "Conference proceeding"), "meeting-abstract"),
        (article(issue="Suppl 2", pages="S44"), "meeting-abstract"),
        (article(issue="Suppl 2", pages="S44", pmid="31234567"), "article"),
        (article(issue="Suppl 2", pages="S44-S58"), "article"),
        (article(pages="A260-A261"), "article"),
        (article(type="conference"), "conference-paper"),
        (
            {"title": "Oceans and health", "year": "2008", "doi": "", "type": "conference", "issue": "Suppl 2"},
            "conference-paper",
        ),
        (typed("Article; Proceedings Paper"), "article"),
        (article(type="chapter", journal="Proceedings of the 12th Coastal Symposium"), "conference-paper"),
        (typed("Conference review", type="conference"), "front-matter"),
        (article(type="registration", registration_numbers=["NCT09910011"]), "registration"),
        (typed("Clinical Trial Protocol", "Randomized Controlled Trial"), "protocol"),
        (article(title="Marsh walks for asthma: study protocol for a randomised trial"), "protocol"),
        (article(title="A dispatch protocol improves survival: a cohort study"), "article"),
        (preprint(), "preprint"),
        (article(type="book", pages="1-320"), "book"),
        (article(type="book"), "chapter"),
        (article(type="thesis"), "thesis"),
        (article(type="report"), "report"),
        (typed("Editorial"), "comment"),
        (typed("Letter", "Randomized Controlled Trial"), "article"),
        (typed("Published Erratum"), "notice"),
        (article(title="Correction to: Tidal marsh loss and storm damage"), "notice"),
        (typed("Retracted Publication"), "article"),
        (article(type="dataset"), "other"),
        (article(type="webpage"), "article"),
    ],
)
def test_a_record_gets_the_category_that_its_database_gives_and_in_doubt_is_an_article(record, category):
    assert categorised(record).category == category


def test_records_that_disagree_leave_an_article_and_a_published_preprint_is_none():
    assert categorised(typed("Note"), typed("Article")).category == "article"
    assert categorised(preprint(publication_types=["Preprint"]), article()).category == "article"
    found = categorised(article(), typed("Journal Article", "Letter"))
    assert (found.category, found.record.id, found.sign) == ("comment", 2, "its publication type, “Letter”")


@pytest.mark.parametrize(
    ("forms", "name"),
    [
        (["eng", "English", "en", "en-GB", "english.", "Inglês"], "English"),
        (["ger", "deu", "de", "German", "Deutsch"], "German"),
        (["es, en", "English; Spanish", "eng/spa"], "English; Spanish"),
        (["", "und", "Undetermined", "n/a", "Article", "English, 12"], ""),
    ],
)
def test_a_language_has_one_name(forms, name):
    assert {languages.name(form) for form in forms} == {name}


def test_the_exports_give_the_category_and_the_languages_name_and_csl_its_tag():
    result = outcome({"a.json": [typed("Review", language="ger")]})
    assert b'"twinsift_category": "review"' in exported(result, "merged_results.json")
    assert b"LA  - German" in exported(result, "merged_results.ris")
    assert b'"de"' in exported(result, "references.csl.json")
