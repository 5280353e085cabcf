from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.papers.making import AUTHORS, TITLE, article, merged, paper, preprint, records, without
from webapp.audit.outcome import Cluster
from webapp.engine.types import Record
from webapp.kinds.papers import KIND

ABSTRACT = "We follow forty marshes for thirty years and relate their loss to insured storm damage."


def review(year, update="", **fields):
    doi = update and f"10.1002/14651858.cd900001{update}".removesuffix(".pub1")
    return paper(journal="Cochrane Database of Systematic Reviews", year=year, doi=doi, **fields)


def test_the_later_stage_is_kept_however_complete_the_earlier_one_is():
    rich = {"abstract": ABSTRACT, "url": "https://example.org/1", "keywords": ["marsh"]}
    ladder = [
        paper(journal="Journal of Coastal Risk"),
        paper(journal="Journal of Coastal Risk, forthcoming", year="2020"),
        preprint(),
        paper(year="2019", **rich, language="English"),
    ]
    for better in range(3):
        for order in permutations(ladder[better:]):
            assert merged(*order).kept.data == ladder[better]


def test_the_preferred_source_breaks_a_tie_but_never_outranks_the_published_version():
    assert merged(article(abstract=ABSTRACT), article()).kept.id == 1
    assert merged(article(abstract=ABSTRACT), article(), prefer_source="S2").kept.id == 2
    assert merged(article(), preprint(), prefer_source="s2").kept.id == 1


def test_the_newest_update_of_a_review_is_kept_and_takes_no_details_of_an_older_one():
    old = review("2012", ".pub2", issue="4", pmid="90000001", abstract=ABSTRACT)
    result = merged(old, review("2020", ".pub10"), prefer_source="s1")
    assert result.data == review("2020", ".pub10", abstract=ABSTRACT)


def test_a_later_update_without_a_doi_is_kept_and_is_not_given_the_older_doi():
    result = merged(review("2012", ".pub1", abstract=ABSTRACT), review("2020"))
    assert (result.data["year"], result.data["doi"]) == ("2020", "")


def test_a_review_without_a_doi_takes_the_one_of_its_own_year():
    result = merged(review("2012", ".pub1"), review("2020", ".pub2"), review("2020"), prefer_source="s3")
    assert (result.kept.id, result.data["doi"]) == (3, "10.1002/14651858.cd900001.pub2")


def test_gaps_are_filled_from_the_other_members():
    result = merged(article(issue="2", pmid="90000002"), article(abstract=ABSTRACT))
    assert result.data == article(issue="2", pmid="90000002", abstract=ABSTRACT)


def test_a_preprint_lends_its_abstract_but_not_its_doi_year_or_pages():
    bare = paper(journal="Journal of Coastal Risk")
    early = preprint(abstract=ABSTRACT, date="2019-05", type="preprint", url="https://doi.org/10.2139/ssrn.0000007")
    assert merged(early, bare).data == bare | {"abstract": ABSTRACT}


def test_a_record_that_could_be_the_preprint_does_not_lend_its_year():
    bare = paper(journal="Journal of Coastal Risk")
    assert merged(bare, paper(year="2019")).data["year"] == "2019"
    assert merged(bare, paper(year="2019"), preprint()).data["year"] == ""


def test_a_preprints_doi_on_the_article_gives_way_to_the_articles_own():
    result = merged(article(doi="10.2139/ssrn.0000007"), article(), prefer_source="s1")
    assert (result.kept.id, result.data["doi"]) == (1, "10.5555/jcr.44")


def test_provisional_pages_do_not_fill_the_final_record():
    ahead = article(volume="", pages="1-15", publication_types=["Ahead of print"])
    assert merged(without(article(doi=""), "pages"), ahead).data == without(article(), "pages")


@pytest.mark.parametrize(
    ("field", "cut", "whole"),
    [
        ("title", "Tidal marsh loss and storm …", TITLE),
        ("title", "Tidal marsh loss and storm...", TITLE),
        ("authors", "N Okafor et al.", AUTHORS),
        ("journal", "… of Coastal Risk", "Journal of Coastal Risk"),
        ("abstract", "We follow forty marshes ... their loss to insured storm damage and find it large", ABSTRACT),
    ],
)
def test_whole_text_beats_a_snippet(field, cut, whole):
    pair = article(**{field: cut}), article(**{field: whole})
    assert merged(*pair).kept.id == 2
    assert merged(*pair, chosen=1).data[field] == whole


def test_a_title_that_stops_mid_word_is_completed_but_one_that_ends_is_left_alone():
    assert merged(article(title=TITLE[:25]), paper()).data["title"] == TITLE
    assert merged(article(), paper(title=f"{TITLE} [Review] [45 refs]")).data["title"] == TITLE


def test_a_snippet_is_better_than_nothing():
    assert merged(article(), paper(abstract="… forty marshes …")).data["abstract"] == "… forty marshes …"


def test_a_person_may_keep_the_preprint_which_then_takes_nothing_of_the_articles_place():
    result = merged(article(abstract=ABSTRACT), preprint(), chosen=2)
    assert result.data == preprint(abstract=ABSTRACT)


def test_a_picked_field_brings_the_keys_that_restate_it():
    kept = article(author_list=["Okafor, Ngozi", "Lindqvist, Per"], date="2021-03", journal_abbreviation="J Coast Risk")
    other = preprint(authors="Okafor, N.", author_list=["Okafor, N."])
    result = merged(kept, other, picks={"authors": 2, "year": 2, "journal": 2})
    assert result.data == article(
        authors="Okafor, N.", author_list=["Okafor, N."], year="2019", journal="SSRN Working Paper"
    )


def test_a_person_may_pick_an_empty_field():
    assert "abstract" not in merged(article(), preprint(abstract=ABSTRACT), picks={"abstract": 1}).data
    assert merged(article(), paper(), picks={"doi": 2}).data["doi"] == ""


def test_a_retraction_is_carried_from_any_member():
    result = merged(article(abstract=ABSTRACT), article(title=f"RETRACTED: {TITLE}"))
    assert result.data["title"] == TITLE
    assert KIND.view.summary(result.data).warning == "Retracted"
    assert KIND.view.summary(merged(article(), preprint()).data).warning == ""


def test_picking_another_title_does_not_hide_a_retraction():
    result = merged(article(title=f"RETRACTED: {TITLE}"), preprint(), picks={"title": 2})
    assert KIND.view.summary(result.data).warning == "Retracted"


def test_a_summary_gives_the_place_and_the_identifiers():
    summary = KIND.view.summary(article(issue="2", pmid="90000002"))
    assert summary == (TITLE, AUTHORS, "Journal of Coastal Risk, 12(2), 44-58", 2021, "10.5555/jcr.44 90000002", "")


VARIANTS = st.builds(
    lambda base, fields: base | fields,
    st.sampled_from([article(), preprint(), paper(), review("2020", ".pub2"), review("2021")]),
    st.fixed_dictionaries(
        {}, optional={key: st.sampled_from(["a", "b", "c …"]) for key in ("title", "abstract", "url", "issue")}
    ),
)


@given(st.lists(VARIANTS, min_size=2, max_size=5), st.randoms())
def test_the_order_of_the_members_changes_nothing_and_none_of_them_is_changed(papers, random):
    members = records(*(dict(data) for data in papers))
    shuffled = random.sample(members, len(members))
    renumbered = [Record(number, member.data, member.sources) for number, member in enumerate(shuffled, 1)]
    first, second = (KIND.merger.merge(Cluster(side), {}) for side in (members, renumbered))
    assert (first.data, first.kept.sources) == (second.data, second.kept.sources)
    assert first.kept is KIND.merger.best(members, {})
    assert [member.data for member in members] == papers
