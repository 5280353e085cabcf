from itertools import combinations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.matching.pairs import ABSTRACT, ARTICLE, BARE, ONLINE, PAIRS, PREPRINTS, TITLE
from tests.matching.running import PAPERS, asked, groups, prepared, run, settings
from webapp.engine.types import Job

RECORDS = [record for pair in PAIRS for record in pair[3:]]
FIELDS = ("title", "authors", "year", "journal", "volume", "issue", "pages", "doi", "abstract")
records = st.builds(
    lambda record, gaps, noise: {"type": "other"} | record | dict.fromkeys(gaps, "") | noise,
    st.sampled_from(RECORDS),
    st.sets(st.sampled_from(FIELDS[1:]), max_size=3),
    st.dictionaries(st.sampled_from(FIELDS), st.text(max_size=12), max_size=1),
)
any_settings = st.fixed_dictionaries(
    {"versions": st.sampled_from(("merge", "review", "separate")), "strictness": st.sampled_from(("cautious", "eager"))}
)


@pytest.mark.slow
@given(st.lists(records, min_size=2, max_size=10), st.randoms(), any_settings)
def test_input_order_changes_neither_clusters_nor_the_number_of_questions(batch, rng, chosen):
    order = rng.sample(range(len(batch)), len(batch))
    first, second = run(batch, **chosen), run([batch[at] for at in order], **chosen)

    def contents(result):
        return sorted(
            sorted(repr(sorted(one.data.items())) for one in cluster.members) for cluster in result.clusters()
        )

    assert contents(first) == contents(second)
    assert len(asked(first)) == len(asked(second))


@given(st.lists(records, min_size=2, max_size=8), any_settings)
def test_conflict_and_compare_are_symmetric(batch, chosen):
    other_side = {"a": "b", "b": "a", "both": "both", "": ""}
    for a, b in combinations(prepared(batch), 2):
        assert PAPERS.matcher.conflict(a, b, settings(**chosen)) == PAPERS.matcher.conflict(b, a, settings(**chosen))
        there, back = PAPERS.matcher.compare(a, b, settings(**chosen)), PAPERS.matcher.compare(b, a, settings(**chosen))
        assert there == back._replace(sparse=other_side[back.sparse])
        assert there.rule in PAPERS.matcher.rules
        assert 0 <= there.confidence <= 1


@pytest.mark.slow
@given(st.lists(records, min_size=2, max_size=10), any_settings)
def test_no_cluster_holds_two_records_that_conflict(batch, chosen):
    papers = prepared(batch)
    for group in groups(run(batch, **chosen)):
        assert not any(
            PAPERS.matcher.conflict(papers[i], papers[j], settings(**chosen)) for i, j in combinations(group, 2)
        )


@given(
    st.lists(
        st.tuples(st.sets(st.sampled_from("bcdfghjkmn"), max_size=8), st.sets(st.sampled_from(range(30)), max_size=2)),
        min_size=1,
        max_size=12,
    )
)
def test_wide_pairs_are_exactly_those_with_a_shared_surname_or_many_shared_words(drawn):
    def name(number):
        return f"Fam{'abcde'[number % 5]}{'abcdef'[number // 5]}, Jo"

    batch = [
        {"title": " ".join(sorted(words)), "authors": "; ".join(map(name, people)), "year": "2020"}
        for words, people in drawn
    ]
    expected = [
        (i, j)
        for (i, (words_a, people_a)), (j, (words_b, people_b)) in combinations(enumerate(drawn), 2)
        if people_a & people_b or 10 * len(words_a & words_b) > 4 * len(words_a | words_b)
    ]
    assert sorted(PAPERS.matcher.wide_pairs(prepared(batch), Job(settings()))) == expected


SUBJECTS = ("crack detection in concrete bridges", "corrosion mapping in steel bridges", "leak tracing in clay dams")
VENUES = ("Sensing Conference", "Conference on Sensing", "Field Instruments", "")


@pytest.mark.slow
@given(
    st.permutations(SUBJECTS), st.lists(st.sampled_from(VENUES), min_size=2, max_size=2), st.booleans(), st.randoms()
)
def test_other_records_never_make_unlike_titles_merge(subjects, venues, dated, rng):
    team = {"authors": "Oduya, Grace; Lindqvist, Per; Marchetti, Sofia", "year": "2018" if dated else ""}
    pair = [
        team | {"title": f"Deep learning for {subject} from drone images", "journal": venue}
        for subject, venue in zip(subjects, venues, strict=False)
    ]
    # They make the venues aliases and catalogues of each other, and the pair's words common.
    words = " ".join(SUBJECTS).split()
    others = [
        {"title": title, "authors": f"Fam{'abcdef'[n % 6]}{'ghijk'[n // 6]}, Jo", "year": "2018", "journal": venue}
        for n in range(30)
        for title in [" ".join([*rng.sample(words, 9), f"site{n}"])]
        for venue in venues
    ]
    assert not any({0, 1} <= set(group) for group in groups(run(pair + others)))


UNPLACED = [
    BARE,
    ONLINE,
    ONLINE | {"volume": "14", "abstract": ABSTRACT},
    ONLINE | {"authors": ""},
    ONLINE | {"doi": "10.5555/joc.900"},
    *PREPRINTS[:4],
]
"""Catalogue records that share no issue, page or identifier with the article."""
SCRIPTS = ("abcdefghijklmnopqrstuvwxyzéłüß", "абвгдежзиклмнопрст", "更正回复关于播客", "αβγδεζηθ", "0123456789")
TRICKY = f"{TITLE} on to of de zu re journal review conference report editors proceedings may vol abstract letter"
any_word = st.sampled_from(TRICKY.split()) | st.sampled_from(SCRIPTS).flatmap(
    lambda letters: st.text(letters, min_size=1, max_size=12)
)


@given(
    st.lists(any_word, min_size=1, max_size=6).map(" ".join),
    st.sampled_from(("{} {}", "{}: {}", "{} - {}", "{}. {}", "{} «{}»", '{} "{}"', "[{}] {}", "({}) {}")),
    st.sampled_from([ARTICLE | {"abstract": ABSTRACT}, ONLINE, BARE]),
    st.sampled_from(UNPLACED),
    st.booleans(),
    st.sampled_from(("cautious", "balanced", "eager")),
)
def test_words_before_a_title_never_merge_unless_something_explains_them(words, form, one, other, swap, strictness):
    # These are explained: an article, a search engine's mark of a file's type, and the journal's initials.
    assume(words.lower() not in ("the", "a", "an", "joc", "oc", "b", "c", "pdf", "doc", "html", "book"))
    plain, longer = (other, one) if swap else (one, other)
    longer = longer | {"title": form.format(words, TITLE)}
    assert groups(run([plain, longer], strictness=strictness)) == [[0], [1]]
