import io

import pytest

from tests.claims.running import file, groups, rules, run, run_files
from webapp.batch.inputs import read_files
from webapp.batch.outcome import deduplicate
from webapp.common.errors import InputError
from webapp.engine.types import Decision, Judgement
from webapp.formats.types import InputFile
from webapp.judges.prompts import describe
from webapp.kinds.claims import KIND

BUDGET = "I balanced the budget."


def said(text, *others, **settings):
    return run_files(file([{"id": n, "text": text, **fields} for n, fields in enumerate(others)]), **settings)


@pytest.mark.parametrize("field", ["speaker", "Claimant", "Said by", "author"])
@pytest.mark.parametrize("text", [BUDGET, "Last year i cut taxes", "Crime fell on my watch.", "“I've cut taxes.”"])
def test_two_speakers_who_say_i_make_two_claims(field, text):
    result = said(text, {field: "North"}, {field: "South"}, {field: " NORTH", "url": "https://example.org"})
    assert groups(result) == [[0, 2], [1]]
    assert ("separate", "different-speaker") in rules(result)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        (BUDGET, {"speaker": "North"}, {}),
        (BUDGET, {"source": "debate-1"}, {"source": "debate-2"}),
        ("We cut taxes.", {"speaker": "North"}, {"speaker": "South"}),
        ("Crime fell in this city.", {"speaker": "North"}, {"speaker": "South"}),
    ],
)
def test_where_it_may_be_one_speaker_or_one_side_a_person_decides(text, first, second):
    assert rules(said(text, first, second)) == [("review", "possible-difference")]


@pytest.mark.parametrize(
    "text", ["The US cut taxes.", "World War I ended in 1918.", 'North said "I cut taxes".', "Type I errors rose."]
)
def test_speakers_do_not_matter_to_a_claim_that_is_not_about_them(text):
    assert groups(said(text, {"speaker": "North"}, {"speaker": "South"})) == [[0, 1]]


@pytest.mark.parametrize("space", ["\N{NO-BREAK SPACE}", "\n", "  "])
def test_a_phrase_is_read_whatever_spaces_it_has(space):
    speakers = {"speaker": "North"}, {"speaker": "South"}
    assert rules(said(f"Crime fell in this{space}city.", *speakers)) == [("review", "possible-difference")]
    assert groups(said(f"World War{space}I ended in 1918.", *speakers)) == [[0, 1]]
    cited = f"Salt raises blood pressure (Lee et{space}al., 2019)."
    assert groups(run(cited, "Salt raises blood pressure.")) == [[0, 1]]


def test_a_judge_sees_the_speakers_and_cannot_merge_two():
    result = said(BUDGET, {"claimant": "North"}, {"claimant": "South"})
    assert "Speaker: North" in describe(KIND, result.record(1))
    result.apply([Decision(1, 2, Judgement("merge", "judge", 0.99, "They are the same.", model="judge"), "model")])
    assert groups(result) == [[0], [1]]


def test_claims_stay_apart_when_a_named_field_differs_and_await_review_when_one_lacks_it():
    fields = {"Home Town": "Leeds", "year": 2020}, {"home_town": "leeds", "year": "2020"}, {"Home Town": "York"}
    assert groups(said("Fares rose.", *fields)) == [[0, 1, 2]]
    result = said("Fares rose.", *fields, must_agree="home town, year")
    assert (groups(result), rules(result)[1:]) == ([[0, 1], [2]], [("separate", "different-field")])
    a, _, b = (KIND.matcher.prepare(record.data) for record in result.inputs.records)
    assert "home town must agree" in KIND.matcher.conflict(a, b, result.run.settings).reason
    assert rules(said("Fares rose.", fields[0], {}, must_agree="year")) == [("review", "possible-difference")]


def test_known_fields_agree_under_any_of_their_names_and_spellings():
    fields = (
        {"source": "a", "date": "2024-05-24"},
        {"url": "a", "date": "24 May 2024"},
        {"url": "b", "date": "5/24/2024"},
    )
    assert groups(said("Fares rose.", *fields, must_agree="source,date")) == [[0, 1], [2]]


def test_a_partner_is_found_among_many_that_differ_only_in_the_field():
    texts = "Fares rose 12%.", "Fares rose by twelve percent."
    claims = [{"id": f"{town}{text}", "text": text, "town": town} for town in range(60) for text in texts]
    assert groups(run_files(file(claims), must_agree="town")) == [[n, n + 1] for n in range(0, 120, 2)]


def test_a_field_that_no_claim_has_is_pointed_out():
    assert (
        "“twon” must agree, but no claim has it"
        in said("Fares rose.", {"town": "York"}, must_agree="twon").run.notes[1]
    )


@pytest.mark.parametrize(
    "text",
    [
        "He was born in 1950.",
        "The company cut 500 jobs.",
        "In 2020, the firm cut 500 jobs.",
        "Last year the firm cut 500 jobs.",
        "The Company cut 500 jobs.",
        "The CEO resigned in March.",
        "Its revenue doubled.",
        "Shares of the company fell.",
        "Soon they left.",
        "Police arrested her on Monday.",
        "This study had 40 subjects.",
    ],
)
def test_a_claim_that_names_nobody_is_a_question_across_sources_and_a_copy_within_one(text):
    result = said(text, {"source": "a.txt"}, {"source": "b.txt"}, {"source": "A.txt"}, {})
    assert groups(result) == [[0, 2], [1], [3]]
    assert result.counts.awaiting_review >= 2
    assert groups(said(text, {}, {})) == [[0, 1]]


@pytest.mark.parametrize(
    "text",
    ["Okafor said that he was ill.", "The FDA approved it.", "The mayor of Leeds resigned.", "Cats lick their paws."],
)
def test_sources_do_not_matter_to_a_claim_that_names_its_subject(text):
    assert groups(said(text, {"source": "a.txt"}, {"source": "b.txt"})) == [[0, 1]]


def test_a_link_is_the_source_of_a_claim_that_names_nobody():
    claims = [{"id": n, "text": f"This video shows the flood https://t.example/{n}x"} for n in range(2)]
    assert rules(run_files(file(claims))) == [("review", "possible-difference")]


@pytest.mark.parametrize("names", [["doc"], ("doc", "page"), "doc"])
def test_fields_that_must_agree_may_be_a_list(names):
    assert groups(said("Fares rose.", {"doc": "a"}, {"doc": "b"}, must_agree=names)) == [[0], [1]]


@pytest.mark.parametrize(
    "setting",
    [{"must_agree": 3}, {"must_agree": [1]}, {"must_agree": None}, {"threshold": True}, {"nli_model": ["a"]}],
)
def test_a_setting_of_the_wrong_type_is_refused(setting):
    with pytest.raises(InputError, match=f"{next(iter(setting))} must be"):
        said("Fares rose.", {}, **setting)


@pytest.mark.parametrize("text", ["She has a PhD.", "He died of COVID-19.", "Its IPO raised $2 billion."])
def test_an_acronym_for_a_thing_names_nobody(text):
    assert rules(said(text, {"source": "one"}, {"source": "two"})) == [("review", "possible-difference")]


def test_two_pages_of_one_named_source_are_two_sources():
    pages = ({"source": "Encyclopedia", "url": f"https://example.org/{name}"} for name in ("north", "south"))
    assert rules(said("He was born in 1950.", *pages)) == [("review", "possible-difference")]


def test_a_timestamp_must_agree_in_more_than_its_day():
    stamps = ({"timestamp": f"2024-01-01T{hour}:00"} for hour in (10, 18, 10))
    assert groups(said("Arden closed the bridge.", *stamps, must_agree="timestamp")) == [[0, 2], [1]]


def test_a_mapped_column_must_agree_under_its_own_name():
    table = InputFile("claims.csv", io.BytesIO(b"id,text,Doc\n1,Arden shut it.,a\n2,Arden shut it.,b\n"))
    inputs = read_files(KIND, [table], {"Doc": "source_reference"})
    assert deduplicate(KIND, inputs, {"must_agree": "Doc", "local_models": "off"}).counts.account.papers == 2


@pytest.mark.parametrize(
    "text",
    [
        "Arden rents rose 12% [{}, 16].",
        "The median age in Arden was 54 years [{}-61].",
        "Arden scores lie in the range [1, {}].",
    ],
)
def test_an_interval_is_not_dropped_as_a_citation(text):
    claims = [{"id": number, "text": text.format(end)} for number, end in enumerate((8, 10))]
    assert rules(run_files(file(claims))) == [("review", "possible-difference")]
