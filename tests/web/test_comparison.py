import re

from hypothesis import given
from hypothesis import strategies as st

from tests.samples import as_json, paper, unsure_pair
from tests.store.bench import Bench
from webapp.store.folder import Store
from webapp.store.tables import decision
from webapp.web.app import create_app
from webapp.web.marking import mark_differences


def marks(left, right):
    return [[text for text, differs in side if differs] for side in mark_differences(left, right)]


def test_only_the_differing_words_are_marked():
    assert marks("Trial in adult male patients.", "TRIAL in adolescent patients") == [["adult male"], ["adolescent"]]
    assert marks("It grew 12%", "It grew 12") == [["%"], []]
    assert marks("治疗失眠", "治疗腹泻") == [["失眠"], ["腹泻"]]


@given(st.text(), st.text())
def test_marking_keeps_every_character(left, right):
    assert ["".join(text for text, _ in side) for side in mark_differences(left, right)] == [left, right]


def test_a_pairs_page_gives_the_weight_of_each_piece_of_evidence_that_has_one(tmp_path):
    store = Store.open(tmp_path)
    bench = Bench(store)
    bench.add(unsure_pair())
    evidence = [("title", "conflict", 0.2, -3.14), ("doi", "equal", None, 2.0), ("year", "close"), ("pages", "missing")]
    with store.write(bench.id) as project:
        project.connection.execute(
            decision.update().where(decision.c.run_id == project.current_run).values(evidence=evidence)
        )
    page = create_app(store).test_client().get(f"/projects/{bench.id}/pairs/1/2").text
    chips = [
        re.sub("<[^>]+>", "", chip).strip() for chip in re.findall(r'class="chip \w+">(.*?)</span>', page, re.DOTALL)
    ]
    assert chips == ["Title in conflict −3.1", "DOI equal +2.0", "Year close"]


def test_a_pairs_page_says_which_record_is_a_meeting_abstract(tmp_path):
    store = Store.open(tmp_path)
    bench = Bench(store)
    bench.add([paper(1), paper(2), paper(3, issue="Suppl 2", pages="S14")])
    client = create_app(store).test_client()
    pages = [client.get(f"/projects/{bench.id}/pairs/1/{other}").text for other in (2, 3)]
    assert [page.count('<span class="tag">Meeting abstract</span>') for page in pages] == [0, 1]


def test_an_article_number_that_conflicts_with_the_pages_is_not_folded_away(user):
    with_pages = paper(1, doi="", pages="15-25")
    numbered = paper(1, doi="", pages="", article_number="316")
    user.start_with({"a.json": as_json([with_pages, numbered, paper(2)])})
    user.open("/pairs/1/2")
    assert "conflict" in user.find("tr.f-pages").classes
    assert "open" in user.find("details.more", "Article number").attrib
    user.open("/pairs/1/3")
    assert "open" not in user.find("details.more").attrib
