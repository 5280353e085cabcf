import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twinsift
from tests.samples import paper
from webapp import kinds
from webapp.engine.pipeline import find
from webapp.engine.types import Job, Record, fingerprint
from webapp.kinds.settings import resolve

# Few values, so that copies, sparse records, conflicts and ties all turn up.
records = st.lists(
    st.builds(
        paper,
        st.integers(0, 1),
        doi=st.sampled_from(["", "", "10.5555/a", "10.5555/b"]),
        year=st.sampled_from(["", "2010", "2011", "2019"]),
        volume=st.sampled_from(["", "3", "4"]),
        pages=st.sampled_from(["", "1-9", "40-52"]),
    ),
    max_size=10,
)


def by_content(papers):
    library = twinsift.read(papers)
    result = twinsift.deduplicate(library)
    content = {
        i: sorted(fingerprint(library.records[j]) for j in cluster) for cluster in result.clusters for i in cluster
    }
    questions = sorted(sorted((content[a], content[b])) for a, b in result.review)
    return result.clusters, sorted(content.values()), questions


@pytest.mark.slow
@settings(max_examples=60)
@given(records, st.randoms())
def test_each_record_is_in_one_cluster_whatever_the_input_order(papers, random):
    clusters, *outcome = by_content(papers)
    assert sorted(record for cluster in clusters for record in cluster) == list(range(len(papers)))
    assert by_content(random.sample(papers, len(papers)))[1:] == tuple(outcome)


def test_many_copies_cost_one_link_each():
    kind, data = kinds.get("papers"), twinsift.read([paper(0)]).records[0]
    matches = find(kind.matcher, [Record(n, data) for n in range(1, 501)], Job(resolve(kind.settings, {})))
    assert [(d.a, d.b, d.judgement.rule) for d in matches.decisions] == [(1, n, "exact-copy") for n in range(2, 501)]


def test_the_fingerprint_that_stored_verdicts_depend_on_stays_the_same():
    assert fingerprint({"title": "Ä", "year": "2020"}) == fingerprint({"year": "2020", "title": "Ä"})
    assert fingerprint({"title": "Ä", "year": "2020"}).hex() == "05ad809c075ae0a2a394b77d423e0776"
