import pytest

from tests.samples import paper, unsure_pair
from webapp.common.errors import InputError
from webapp.judges.answers import Answer, key_of
from webapp.store import batches, listing
from webapp.store.answers import ProjectAnswers
from webapp.store.history import actions, overrides

SHEET = "Title,Written by,Number\n" + "".join(f"{paper(n)['title']},Ann Lee{'e' * n},{2010 + n}\n" for n in range(3))


def read_again(bench, mapping=None, **options):
    with bench.store.write(bench.id) as project:
        batches.read_again(project, "Ann", 1, mapping or {}, options)
    bench.work()
    return bench.see(lambda outcome: actions.page(outcome.project, 1)[0].id)


def test_a_new_mapping_keeps_each_records_number_and_decisions_and_can_be_undone(bench):
    bench.add(SHEET.encode(), "sheet.csv")
    bench.add([paper(5)])
    bench.do(overrides.decide_pair, 1, 2, True)
    before = bench.json()
    action = read_again(bench, {"Written by": "authors", "Number": "year"})
    bench.do(overrides.decide_pair, 3, 4, True)
    after = bench.json("dedup_log.json")["records"]
    assert [(one["ref"], one["data"]["year"], one["data"].get("issue")) for one in after[:2]] == [
        ("1", "2010", None),
        ("2", "2011", None),
    ]
    assert bench.clusters() == [[1, 2], [3, 4]]
    assert [record.id for record in bench.see(lambda outcome: listing.find_records(outcome, "Leeee", 5))] == [3]

    bench.undo(action)
    assert (bench.json()[0], bench.clusters()) == (before[0], [[1, 2], [3, 4]])
    bench.redo(action)
    assert bench.json("dedup_log.json")["records"] == after


def test_a_record_that_only_one_reading_has_comes_and_goes_with_it(bench):
    bench.add(SHEET.encode(), "sheet.csv")
    bench.add([paper(5)])
    first = read_again(bench, {"column 1": "title"}, has_header=False)
    assert [(one["ref"], one["data"]["title"]) for one in bench.json("dedup_log.json")["records"]][::4] == [
        ("1", paper(0)["title"]),
        ("5", "Title"),
    ]
    second = read_again(bench)
    assert bench.clusters() == [[1], [2], [3], [4]]
    with pytest.raises(InputError, match="Undo that first"):
        bench.undo(first)
    bench.add([paper(4)], "more.json")
    bench.undo(second)
    assert bench.clusters() == [[1], [2], [3], [4], [5], [6]]


def test_a_named_encoding_is_used(bench):
    bench.add("TY  - JOUR\nTI  - Почвы дельты\nER  - \n".encode("cp1251"), "soil.ris")
    read_again(bench, named_encoding="windows-1251")
    assert bench.json()[0]["title"] == "Почвы дельты"


def test_a_reading_that_fails_leaves_the_last_one(bench):
    bench.add(SHEET.encode(), "sheet.csv")
    before = bench.json()
    read_again(bench, named_encoding="utf-16")
    assert bench.json() == before
    assert bench.see(lambda outcome: batches.get(outcome.project, 1).error)


def test_a_judges_verdict_follows_its_records(bench):
    bench.add([one | {"heft": "7"} for one in unsure_pair()])
    key = bench.see(lambda outcome: key_of(outcome.record(1), outcome.record(2)))
    ProjectAnswers(bench.store, bench.id).save([Answer(*key, False, 0.95, "Two chapters.", "m")])
    read_again(bench, {"heft": "volume"})
    assert bench.see(lambda outcome: (outcome.record(1).data["volume"], outcome.awaiting_review)) == ("7", 0)
