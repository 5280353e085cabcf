"""Each field is chosen on its merits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.papers.making import TITLE, article, merged, paper, preprint, records, without
from webapp.audit.outcome import Cluster
from webapp.common.errors import InputError
from webapp.engine.types import Record
from webapp.kinds.papers import KIND
from webapp.kinds.papers.voting import whole_pages

ABSTRACT = "We follow forty marshes for thirty years and relate their loss to insured storm damage."


def by(*people, **fields):
    return article(authors="; ".join(people), author_list=list(people), **fields)


@pytest.mark.parametrize(
    ("field", "slip", "right"),
    [("title", TITLE.replace("storm", "strom"), TITLE), ("year", "2020", "2021"), ("pages", "45-58", "44-58")],
)
def test_one_sources_slip_does_not_beat_two_that_agree_even_if_it_is_preferred(field, slip, right):
    result = merged(article(**{field: slip}), article(), article(), prefer_source="s1")
    assert (result.kept.id, result.data[field]) == (1, right)


def test_the_record_that_a_person_chose_is_not_outvoted():
    assert merged(article(year="2020"), article(), article(), chosen=1).data["year"] == "2020"


def test_copies_within_one_source_are_one_vote():
    years = {"a": ["2020"] * 3, "b": ["2021"], "c": ["2021"]}
    pairs = [(source, year) for source in years for year in years[source]]
    members = [Record(n, article(year=year), (source,)) for n, (source, year) in enumerate(pairs, 1)]
    assert KIND.merger.merge(Cluster(members), {"prefer_source": "a"}).data["year"] == "2021"


def test_the_year_in_print_beats_the_year_online_and_takes_the_date_with_it():
    online = paper(journal="Journal of Coastal Risk", year="2020", date="2020-12-01")
    result = merged(online, online, article(date="2021-03"), article(date="2021-03-05"), prefer_source="s1")
    assert (result.data["year"], result.data["date"]) == ("2021", "2021-03-05")


def test_pages_in_print_beat_those_that_count_from_one():
    online, printed = article(pages="1-24", abstract="Marshes."), article(pages="661-684")
    assert merged(online, printed).data["pages"] == "661-684"
    assert merged(*[without(online, "volume")] * 2, printed).data["pages"] == "661-684"


@pytest.mark.parametrize(
    ("field", "padded", "plain"),
    [
        ("title", f"{TITLE} 04 Earth Sciences", f"{TITLE}."),
        ("journal", "Coasts : journal of the Dune Society", "Coasts"),
        ("journal", "Coasts (Leith, Scotland)", "Coasts"),
    ],
)
def test_what_a_database_adds_to_a_name_is_left_off(field, padded, plain):
    assert merged(article(**{field: padded}, abstract="Marshes."), article(**{field: plain})).data[field] == plain


def test_a_title_and_a_journal_are_spelled_as_a_citation_has_them():
    data = merged(article(title=f"{TITLE}.", journal="Journal of coastal risk", abstract="Marshes."), article()).data
    assert (data["title"], data["journal"]) == (TITLE, "Journal of Coastal Risk")


def test_an_accession_number_comes_with_its_own_database():
    kept = article(abstract="Marshes.", database="Scopus", platform="Elsevier")
    data = merged(kept, article(accession_number="L615", database="Embase")).data
    assert (data["accession_number"], data["database"], data.get("platform")) == ("L615", "Embase", None)


def test_preprints_do_not_outvote_the_article():
    early = preprint(title="Marsh loss and storms", authors="Okafor, N.", author_list=["Okafor, N."])
    assert merged(early, early, early, by("Okafor, N.", "Lee, A.")).data == by("Okafor, N.", "Lee, A.")


def test_an_author_who_left_after_the_preprint_does_not_return():
    early = preprint(authors="Okafor, Ngozi; Lee, Ann", author_list=["Okafor, Ngozi", "Lee, Ann"])
    assert merged(early, by("Okafor, N.")).data["author_list"] == ["Okafor, Ngozi"]


@pytest.mark.parametrize(
    ("field", "poor", "good"),
    [
        ("title", TITLE.upper(), TITLE),
        ("title", TITLE.lower(), TITLE),
        ("title", "Etude des marees", "Étude des marées"),
        ("journal", "J Coast Risk", "Journal of Coastal Risk"),
        ("journal", "JOURNAL OF COASTAL RISK", "Journal of Coastal Risk"),
        ("pages", "44", "44-58"),
        ("type", "webpage", "article"),
        ("abstract", ABSTRACT, f"{ABSTRACT} Each hectare that is lost adds a tenth to the damage."),
    ],
)
def test_the_better_form_beats_two_poorer_ones(field, poor, good):
    poorer = article(**{field: poor})
    assert merged(poorer, poorer, article(**{field: good}), prefer_source="s1").data[field] == good


@pytest.mark.parametrize(
    ("field", "plain", "padded"),
    [
        ("abstract", ABSTRACT, f"{ABSTRACT} © 2021 Tide and Sons. All rights reserved."),
        ("journal", "BMJ", "Bmj"),
        ("journal", "Coastal Risk", "Coastal Risk Letters"),
    ],
)
def test_longer_is_not_always_better(field, plain, padded):
    assert merged(article(**{field: plain}), article(**{field: padded}), prefer_source="s1").data[field] == plain


def test_a_subtitle_is_restored_unless_most_sources_lack_it():
    longer = article(title=f"{TITLE}: evidence from forty marshes")
    assert merged(article(), longer, prefer_source="s1").data["title"] == longer["title"]
    assert merged(article(), article(), longer).data["title"] == TITLE


def test_full_names_replace_initials_without_bringing_a_misspelt_name_along():
    initials = by("Okafor, N.", "Lindqvist, P.")
    result = merged(initials, initials, by("Okafor, Ngozi", "Lindquist, Per"))
    assert result.data["authors"] == "Okafor, Ngozi; Lindqvist, P."


def test_two_authors_with_one_initial_keep_their_own_names():
    result = merged(by("Wang, Y.", "Wang, Y."), by("Wang, Yi", "Wang, Yan"), prefer_source="s1")
    assert result.data["author_list"] == ["Wang, Yi", "Wang, Yan"]


def test_lists_and_identifiers_are_united():
    one = article(keywords=["*Marshes", "C"], issn="0000-0019", publication_types=["Review"], pmid="90000002")
    two = article(keywords=["marshes", "C++"], issn="0000-0027; 0000-0019", registration_numbers=["NCT09000001"])
    result = merged(one, two, preprint(keywords=["Storms"], issn="0000-0035"), prefer_source="s1")
    assert result.data == one | {
        "keywords": ["*Marshes", "C", "C++", "Storms"],
        "issn": "0000-0019; 0000-0027",
        "registration_numbers": ["NCT09000001"],
    }


def test_a_setting_leaves_keywords_out_of_single_records_too():
    assert merged(article(keywords=["Marshes"]), no_keywords=True).data == article()


def test_ranked_sources_follow_the_preferred_one():
    three = article(), article(issue="2"), article(issue="2", abstract=ABSTRACT)
    assert merged(*three, source_ranking=["absent", "S2", "s1"]).kept.id == 2
    assert merged(*three, source_ranking=["s2"], prefer_source="s1").kept.id == 1
    with pytest.raises(InputError, match="list of names"):
        merged(*three, source_ranking="s2")


def test_a_picked_or_typed_doi_takes_its_link_along():
    pair = article(url="https://publisher.example/10.5555/JCR.44"), preprint(url="https://ssrn.example/7")
    assert merged(*pair, picks={"doi": 2}).data["url"] == "https://ssrn.example/7"
    assert merged(*pair, picks={"doi": 2, "url": 1}).data["url"] == pair[0]["url"]
    assert merged(pair[0], preprint(), picks={"doi": 2}).data["url"] == "https://doi.org/10.2139/ssrn.0000007"
    assert merged(pair[0], typed={"doi": "10.5555/a<1>"}).data["url"] == "https://doi.org/10.5555/a%3C1%3E"
    assert "url" not in merged(pair[0], typed={"doi": ""}).data


def test_the_year_and_the_date_always_agree():
    dated = article(date="2021-03")
    assert merged(dated, typed={"year": "2020"}).data == article(year="2020")
    assert merged(dated, typed={"date": "2019-01"}).data == article(year="2019", date="2019-01")
    assert merged(dated, typed={"date": "2019-01", "year": "2020"}).data == article(year="2020")


def test_typed_authors_are_read_as_names():
    text = KIND.merger.check_typed("authors", "Ann Lee\nMarsh Study Group\n")
    assert merged(article(), typed={"authors": text}).data["author_list"] == ["Lee, Ann", "Marsh Study Group"]


@pytest.mark.parametrize(
    ("field", "text"),
    [("year", "21"), ("date", "2021-02-30"), ("doi", "none"), ("url", "javascript:x"), ("type", "poem"), ("issn", "1")],
)
def test_a_typed_value_of_the_wrong_form_is_refused(field, text):
    with pytest.raises(InputError, match="Nothing was changed"):
        KIND.merger.check_typed(field, text)


@pytest.mark.parametrize(
    ("given", "whole"),
    [("637-41", "637-641"), ("S41-3", "S41-S43"), ("98-102", "98-102"), ("199-05", "199-05"), ("iv-x", "iv-x")],
)
def test_page_numbers_are_made_whole(given, whole):
    assert whole_pages(given) == whole


ELSEWHERE = {"journal": "Journal of Dune Studies", "volume": "3", "pages": "7-19", "doi": "10.5555/jds.7"}
PLACE = ("journal", "volume", "issue", "pages", "doi", "pmid", "issn")


def place_of(data):
    return {field: data[field] for field in PLACE if data.get(field)}


def rivals(*papers, chosen=None, **settings):
    return [member.id for member in KIND.merger.rivals(Cluster(records(*papers), chosen), settings)]


def test_a_paper_does_not_get_one_journals_name_and_anothers_doi():
    ours, theirs = article(doi=""), article(**ELSEWHERE, issue="2", pmid="90000002", issn="0000-0019")
    assert place_of(merged(ours, ours, theirs).data) == place_of(ours)
    assert place_of(merged(ours, ours, theirs, paper(doi=ELSEWHERE["doi"])).data) == place_of(ours)
    assert place_of(merged(ours, theirs, prefer_source="s1").data) == place_of(theirs)
    assert place_of(merged(ours, ours, theirs, chosen=3).data) == place_of(theirs)


@given(st.lists(st.tuples(st.booleans(), st.sets(st.sampled_from(PLACE[1:]))), min_size=2, max_size=6))
def test_the_place_always_comes_from_one_journal(members):
    places = [
        article(issue="1", pmid="90000001", issn="0000-0027"),
        article(**ELSEWHERE, issue="2", pmid="90000002", issn="0000-0019"),
    ]
    taken = place_of(merged(*({"doi": ""} | without(places[side], *gaps) for side, gaps in members)).data)
    assert any(taken.items() <= place.items() for place in places)


def test_two_names_for_one_place_lend_each_other_their_fields():
    in_book = article(journal="Marshes: New Problems and Solutions", volume="")
    assert merged(article(doi=""), article(doi=""), in_book).data["doi"] == in_book["doi"]


@pytest.mark.parametrize("its_type", ["article", ""])
def test_a_report_does_not_lend_its_type_to_a_paper_with_a_volume_and_pages(its_type):
    report = paper(year="2021", type="report")
    assert merged(report, report, article(type=its_type)).data.get("type", "") == its_type


def test_a_conflict_is_left_to_a_person_only_when_nothing_settles_it():
    ours, theirs = article(), article(**ELSEWHERE)
    assert rivals(ours, theirs) in ([1, 2], [2, 1])
    assert sorted(rivals(ours, article(pages="301-309"))) == [1, 2]
    assert not rivals(ours, ours, theirs)
    assert not rivals(ours, theirs, chosen=2)
    assert not rivals(ours, theirs, prefer_source="s2")
    assert not rivals(ours, article(journal="J Coast Risk", pages="44"), preprint())


def test_the_doi_that_most_members_have_beats_a_mistyped_one():
    mistyped = article(doi="10.5555/jcr.4", abstract=ABSTRACT, url="https://doi.org/10.5555/jcr.4")
    for sources in ("abc", "aaa", "abb", "aab"):
        members = [Record(n, one, (sources[n],)) for n, one in enumerate([mistyped, article(), article()])]
        data = KIND.merger.merge(Cluster(members), {"prefer_source": "a"}).data
        assert (data["doi"], data["url"]) == ("10.5555/jcr.44", "https://doi.org/10.5555/jcr.44")


def test_the_early_view_volume_is_no_volume():
    early = article(volume="9999", issue="9999", year="2020", abstract=ABSTRACT)
    assert merged(early, early, article()).data == article(abstract=ABSTRACT)
    assert merged(early).data == without(early, "volume", "issue")


SPANISH = {
    "title": "Pérdida de marismas y daños por tormentas en las costas",
    "abstract": "Seguimos cuarenta marismas durante treinta años y relacionamos su pérdida con los daños asegurados.",
}


def test_english_is_preferred_and_the_other_title_kept_unless_a_setting_says_otherwise():
    members = article(**SPANISH), article(**SPANISH), article(abstract=ABSTRACT)
    assert merged(*members).data == article(abstract=ABSTRACT, original_title=SPANISH["title"])
    assert merged(*members[1:], members[2], prefer_original=True).data == article(**SPANISH)
    assert merged(*members, chosen=2).data == article(**SPANISH)


def test_an_english_snippet_does_not_replace_a_whole_abstract():
    assert merged(article(**SPANISH), article(abstract="We follow the …")).data["abstract"] == SPANISH["abstract"]


@pytest.mark.parametrize(
    "debris",
    [
        "[@].",
        "@. [Review] [41 refs]",
        "@ (Review)",
        "@ [Pérdida de marismas y daños por tormentas]",
        "@☆",
        TITLE.replace("marsh", "m\ufffdrsh"),
        TITLE.replace("storm", r"$\mathbf{storm}$"),
    ],
)
def test_a_clean_title_beats_two_with_debris(debris):
    poorer = article(title=debris.replace("@", TITLE), abstract=ABSTRACT)
    assert merged(poorer, poorer, article()).data["title"] == TITLE


def test_a_heading_is_left_off_but_a_notice_keeps_its_word():
    assert merged(article(title=f"Original researchTidal{TITLE[5:]}"), article()).data["title"] == TITLE
    erratum = f"Erratum: {TITLE} (DOI: 10.5555/jcr.44)"
    assert merged(article(title=erratum), article(), prefer_source="s1").data["title"] == erratum


@pytest.mark.parametrize("whole", [f"Salt: {TITLE}", f"RETRACTED: {TITLE}"])
def test_a_main_title_or_a_retraction_is_no_debris(whole):
    assert merged(article(title=whole), article(), prefer_source="s1").data["title"] == whole


def test_a_title_with_a_remark_does_not_give_way_to_another_wording():
    ours = article(title=f"{TITLE} (Review)")
    assert merged(ours, preprint(title=TITLE.replace("loss", "losses"))).data["title"] == ours["title"]


def test_the_original_title_is_taken_out_of_the_english_ones_brackets():
    data = merged(article(title=f"{TITLE} [{SPANISH['title']}]"), article(**SPANISH, original_title=TITLE)).data
    assert (data["title"], data["original_title"]) == (TITLE, SPANISH["title"])


def test_a_record_with_the_papers_doi_lends_its_pubmed_id_whatever_journal_it_names():
    misfiled = article(journal="Journal of Dune Studies", pages="", pmid="90000002")
    assert merged(article(), article(), misfiled).data == article(pmid="90000002")
