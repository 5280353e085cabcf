"""The numbers that people publish, after the steps that people really take."""

import csv
import html
import io
import random
import re
from collections import Counter
from contextlib import suppress
from functools import cache

import pytest

from tests.samples import paper, unsure_pair
from tests.store.bench import Bench, take_out
from webapp.common.errors import InputError
from webapp.store import batches, listing, review_queue, sampling
from webapp.store import rounds as stored_rounds
from webapp.store.filtering import Filter
from webapp.store.history import aside as setting_aside
from webapp.store.history import edits, overrides, rounds, searches
from webapp.store.history.samples import judged
from webapp.web.app import create_app


def rows(bench):
    return {item: int(count) for item, count in list(csv.reader(io.StringIO(bench.export("prisma.csv").decode())))[1:]}


def methods(bench):
    return bench.see(lambda outcome: outcome.kind.searches.report(outcome).methods)


@cache
def app(store):
    """A new one would compile every template again."""
    return create_app(store)


def page(bench, path):
    reply = app(bench.store).test_client().get(f"/projects/{bench.id}{path}")
    assert reply.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", reply.text)).split())


def copies(number, count):
    return [paper(number, url=f"https://example.org/{n}") for n in range(count)]


def sampled(bench):
    return bench.see(lambda outcome: judged(outcome.project)[-1][0].detail["pairs"])


def bulk(outcome, actor, merges, same):
    wanted = review_queue.BulkFilter(merges=merges)
    return review_queue.answer_all(outcome, actor, wanted, same, review_queue.preview(outcome, wanted).digest)


def test_merges_that_a_spot_check_confirms_stay_the_rules_and_stay_in_the_population(bench):
    bench.add(copies(0, 5) + copies(1, 4))
    before = rows(bench)
    bench.do(sampling.draw, 4, 7)
    pairs = sampled(bench)
    for _ in pairs:
        bench.judge_sampled(True)
    assert rows(bench) == before
    assert "manually," in methods(bench) and "We made" not in methods(bench)
    bench.do(sampling.draw, 4, 7)
    assert sampled(bench) == pairs
    assert "1 earlier sample of the merges had been checked, and was replaced" in methods(bench)


def test_accepting_automatic_merges_in_bulk_credits_the_rules(bench):
    bench.add(copies(0, 8))
    before = methods(bench)
    bench.do(bulk, True, True)
    assert methods(bench) == before


def test_taking_out_the_record_that_held_a_cluster_together_is_one_decision(bench):
    bench.add(copies(0, 8))
    bench.do(take_out, int(bench.json("dedup_log.json")["decisions"][0]["a"]))
    log = bench.json("dedup_log.json")
    assert [one["verdict"] for one in log["decisions"] if one["by"] == "person"] == ["separate"]
    assert log["stats"]["removed_by"] == {"rule": 6, "model": 0, "person": 0}
    assert "We made 1 decision on" in methods(bench)
    assert bench.differences() == []


@pytest.mark.parametrize("content", [b"%PDF-1.7", b"Spalte A,Spalte B\nMud,2020\n"], ids=["unread", "unmapped"])
def test_a_file_that_is_not_in_the_counts_is_named_wherever_they_are_given(bench, content):
    bench.add([paper(0)])
    bench.add(content, "left-out.txt")
    assert all(
        "not in these counts or downloads: left-out.txt" in page(bench, path) for path in ("/", "/report", "/export")
    )
    assert (
        "left-out.txt is not in these counts"
        in bench.export("dedup_report.md").decode().partition("Reading problems")[2]
    )
    assert [one["file"] for one in bench.json("dedup_log.json")["unread_files"]] == ["left-out.txt"]
    assert "1 exported file had not been read" in methods(bench)


def test_a_spot_check_is_of_an_earlier_run_once_the_files_change_and_is_not_replaced_unasked(bench):
    bench.add(copies(0, 3))
    bench.do(sampling.draw, 2, 1)
    bench.judge_sampled(True)
    bench.run_again()
    assert "earlier run" not in methods(bench)
    bench.add([paper(1)], "more.json")
    assert "earlier run" in methods(bench) and "Of an earlier run" in page(bench, "/report")
    reply = app(bench.store).test_client().post(f"/projects/{bench.id}/spot-check", data={"size": 1, "seed": 2})
    assert (reply.status_code, "replaces" in reply.text) == (400, True)


def test_a_spot_check_draws_only_merges_that_the_report_counts(bench):
    bench.add([paper(0), paper(1), paper(1)], "benchmark.json")
    bench.add([*copies(0, 3), paper(1)], "found.json")
    bench.edit(searches.set_role, [1], "known")
    bench.do(sampling.draw, 60, 1)
    assert bench.see(lambda outcome: outcome.spot_check.population) == rows(bench)["Duplicates removed by rules"] == 2


def test_the_report_page_gives_one_bound(bench):
    bench.add(copies(0, 12))
    bench.do(sampling.draw, 4, 1)
    for _ in sampled(bench):
        bench.judge_sampled(True)
    assert re.findall(r"(?:at most|bound) (\d+\.\d%)", page(bench, "/report")) == ["52.8%"] * 2


def test_the_counts_follow_a_rename_of_a_file_that_names_its_own_sources(bench):
    bench.add([paper(0, source="ssrn"), paper(1, source="scholar")], "merged.json")
    assert rows(bench)["Records identified from ssrn"] == 1
    action = bench.edit(searches.move, [1], "Last year")
    assert rows(bench)["Records identified from Last year"] == 2
    bench.undo(action)
    assert rows(bench)["Records identified from ssrn"] == 1


def test_the_preference_follows_a_rename_of_its_source(bench):
    bench.add([paper(0)], "a.json")
    bench.add([paper(0, volume="3")], "b.json")
    bench.edit(edits.change_settings, {"prefer_source": "a"})
    action = bench.edit(searches.describe, 1, {"name": "MEDLINE"})
    assert bench.json()[0]["sources"] == ["MEDLINE", "b"]
    bench.undo(action)
    assert bench.json()[0]["sources"] == ["a", "b"]


def test_the_parts_of_an_export_are_one_search_that_keeps_its_details(bench):
    def scopus(number):
        return f"TY  - JOUR\nTI  - {paper(number)['title']}\nDB  - Scopus\nER  - \n".encode()

    bench.add(scopus(0), "part1.ris")
    bench.edit(searches.describe, 1, {"date": "2026-01-05", "expected": "3"})
    bench.add(scopus(1), "part2.ris")
    (search,) = bench.json("dedup_log.json")["searches"]
    assert [search[key] for key in ("name", "date", "batches", "records")] == ["Scopus", "2026-01-05", [1, 2], 2]
    assert [one["sources"] for one in bench.json()] == [["Scopus"], ["Scopus"]]
    assert "reported 3, but the files hold 2" in page(bench, "/files")
    bench.edit(rounds.start_update, "2027-01-05")
    bench.add(scopus(2), "later.ris")
    assert [(one["round"], one["date"]) for one in bench.json("dedup_log.json")["searches"]] == [
        (1, "2026-01-05"),
        (2, ""),
    ]


def test_the_pages_speak_of_searches_and_give_their_files_common_warning_once(bench):
    def scopus(numbers):
        return "".join(f"TY  - JOUR\nTI  - Survey {n}\nDB  - Scopus\nER  - \n" for n in numbers).encode()

    bench.add(scopus(range(20)), "part1.ris")
    bench.add(scopus(range(20, 41)), "part2.ris")
    bench.add([paper(0)], "hand.json")
    bench.add([paper(1)], "benchmark.json")
    bench.edit(searches.set_role, [4], "known")
    assert re.findall(r"Only in (\w+: \d+)", page(bench, "/")) == ["Scopus: 41", "hand: 1"]
    assert "42 papers" in page(bench, "/clusters") and "42 papers" in page(bench, "/clusters?state=new")
    assert "41 papers" in page(bench, "/clusters?only=Scopus")
    assert "part1" not in page(bench, "/report") + page(bench, "/pairs/1/21").partition("original texts")[0]
    assert page(bench, "/files").count("have no abstract") == 1


def test_what_a_closed_round_lacks_is_still_to_be_given(bench):
    bench.add([paper(0)], "first.json")
    bench.edit(rounds.start_update, "")
    assert "Still to be given for first in “First searches”: the platform" in page(bench, "/report")


def test_an_update_without_files_asks_for_them(bench):
    bench.add([paper(0)])
    bench.edit(rounds.start_update, "2026-04-01")
    assert "no files yet" in page(bench, "/") and "no files yet" in page(bench, "/report")


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def closed_files(bench):
    """Of each closed round, by its number."""
    with bench.store.read(bench.id) as project:
        return {
            one.number: {
                name: b"".join(stored_rounds.download(project, one.number, name))
                for name in stored_rounds.downloads(project, one.number)
            }
            for one in stored_rounds.every(project)[:-1]
        }


def listed(bench, state):
    return set(map(str, bench.see(lambda outcome: listing.exported_ids(outcome, Filter(state=state)))))


def assert_each_paper_is_in_one_round(bench, log, found, to_screen):
    """A paper is new, or was screened elsewhere, or is one that a closed round exported, and that no other is."""
    exported = []
    for number, files in closed_files(bench).items():
        (stated,) = [one for one in log["rounds"] if one["round"] == number]
        assert stated["new"] == files["new_records.ris"].count(b"TY  - ") == len(table(files["new_records.csv"]))
        exported += table(files["new_records.csv"])
    elsewhere = {file["batch"] for file in log["files"] if file["role"] == "screened"}
    screened_elsewhere = {record["cluster"] for record in found if record["batch"] in elsewhere}
    assert not to_screen & screened_elsewhere
    left = {record["cluster"] for record in found} - to_screen - screened_elsewhere
    titles = {
        cluster: {one["data"]["title"] for one in log["records"] if one["cluster"] == cluster} for cluster in left
    }
    if not any(line["reason"] == "it was withdrawn" for line in log["manifest"]):
        assert all(its & {row["title"] for row in exported} for its in titles.values())
    assert len(left) <= len(exported)


def assert_true(bench):
    """Against a count of the exported files that shares no code with the account."""
    log, stated = bench.json("dedup_log.json"), rows(bench)
    known = {batch for one in log["known_papers"] for batch in one["batches"]}
    screened = {file["batch"] for file in log["files"] if file["screened"]} - known
    found = [record for record in log["records"] if record["batch"] not in known]
    now = [record for record in found if record["batch"] not in screened]
    clusters = {record["cluster"] for record in now}
    to_screen = {row["twinsift_cluster"] for row in table(bench.export("new_records.csv"))}
    aside = {one["cluster"] for one in log["set_aside"]["papers"]}
    exported = {row["twinsift_cluster"] for row in table(bench.export("merged_results.csv"))}
    assert aside == {record["cluster"] for record in found} - exported
    assert bench.export("set_aside.ris").count(b"TY  - ") == len(aside)
    assert (listed(bench, "new"), listed(bench, "aside")) == (to_screen, aside)
    aside_now = {record["cluster"] for record in found if record["fate"] == "set aside"}
    aside_before = clusters & aside - aside_now
    removals = {label: count for label, count in stated.items() if "removed for other reasons" in label}
    assert sum(count for label, count in removals.items() if ": " in label) == len(aside_now)
    in_total = [count for label, count in removals.items() if "in total" in label]
    assert in_total == ([len((clusters | aside_now) - to_screen)] if aside_now else [])
    assert stated.get("Unique records set aside in an earlier round", 0) == len(aside_before)
    assert len(aside - aside_now) <= sum(
        files["set_aside.ris"].count(b"TY  - ") for files in closed_files(bench).values()
    )
    again, carried = clusters - to_screen - aside, (to_screen | aside_now) - clusters
    new = bench.export("new_records.ris").count(b"TY  - ")
    assert stated["Records identified, in total"] == len(now) + len(carried)
    assert stated.get("Records carried over from earlier searches", 0) == len(carried)
    assert stated["Duplicates removed, in total"] == len(now) - len(clusters)
    assert stated.get("Unique records screened before", 0) == len(again)
    assert stated["Records left to screen"] == new == len(to_screen)
    for source, count in Counter(record["source"] for record in now).items():
        assert stated[f"Records identified from {source}"] == count
    assert_each_paper_is_in_one_round(bench, log, found, to_screen | aside)

    # Whatever the rules' merges alone would remove is theirs, and the rest is people's.
    part = {record["ref"]: {record["ref"]} for record in log["records"]}
    for one in log["decisions"]:
        if (one["verdict"], one["by"]) == ("merge", "rule"):
            part |= dict.fromkeys(both := part[one["a"]] | part[one["b"]], both)
    by_rules = len({frozenset(part[record["ref"]]) for record in now})
    assert stated["Duplicates removed by rules"] == len(now) - by_rules
    assert stated["Duplicates removed by people"] == by_rules - len(clusters)

    cluster = {record["ref"]: record["cluster"] for record in log["records"]}
    asked = {
        frozenset((cluster[one["a"]], cluster[one["b"]])) for one in log["decisions"] if one["verdict"] == "review"
    }
    waiting = sum(len(pair) == 2 for pair in asked)
    assert stated["Pairs awaiting review, counted as distinct"] == waiting
    papers, removed = (bench.export(name).count(b"TY  - ") for name in ("merged_results.ris", "removed_duplicates.ris"))
    papers += len(aside)
    overview, report = page(bench, "/"), page(bench, "/report")
    removed_now = f"{len(aside_now | aside_before)} set aside " if aside_now | aside_before else ""
    if "Unique records screened before" in stated:
        assert (
            f"{len(now) + len(carried)} found {len(now) - len(clusters)} duplicates "
            f"{len(again)} screened before {removed_now}{new} new" in overview
        )
        assert f"All rounds: {len(found)} records, {papers} unique paper" in overview
        assert removed == len(found) - papers
    else:
        rest = f"{removed_now}{new} to screen" if aside else f"{papers} unique papers"
        assert f"{len(found)} records read {removed} duplicates merged {rest}" in overview
    assert f" {waiting} pair" in overview or (not now and "no files yet" in overview)
    assert not found or f"{len(found)} record{'s' * (len(found) != 1)}, {papers} unique" in page(bench, "/files")
    assert not screened or (f"{new} new paper" in overview and f"{new} new paper" in page(bench, "/export"))
    assert all(f"{item} {count}" in report for item, count in stated.items())
    assert (
        f"leaving {len(clusters | carried)} unique" in report
        and f"Records screened (n = {new})" in bench.export("prisma.svg").decode()
    )
    assert bench.differences() == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_after_any_steps_every_number_equals_a_count_of_the_exports(store, seed):
    bench, chance, done = Bench(store), random.Random(seed), []

    def upload():
        records = [paper(chance.randrange(4), url=f"https://example.org/{chance.random()}") for _ in range(4)]
        bench.add(records + unsure_pair(chance.randrange(2)) * (chance.random() < 0.6), f"{chance.randrange(3)}.json")

    def some(count):
        return chance.sample([record for cluster in bench.clusters() for record in cluster] or [1, 2], count)

    def file():
        return [chance.choice(bench.see(lambda outcome: batches.listed(outcome.project))).id]

    def confirm():
        before = rows(bench)
        bench.do(sampling.draw, 2, seed)
        for a, b in sampled(bench):
            done.append(bench.do(overrides.decide_pair, a, b, True))
        assert rows(bench) == before

    steps = [
        upload,
        confirm,
        lambda: bench.edit(rounds.start_update, "2026-06-01"),
        lambda: bench.edit(searches.set_role, file(), chance.choice(["hits", "screened", "known"])),
        lambda: bench.edit(searches.move, file(), chance.choice(["1", "Other"])),
        lambda: bench.edit(edits.withdraw, file(), chance.random() < 0.5),
        lambda: bench.do(overrides.decide_pair, *some(2), chance.random() < 0.5),
        lambda: bench.do(take_out, *some(1)),
        lambda: bench.do(setting_aside.add_rule, Filter(year=str(2010 + chance.randrange(5))), "Of that year"),
        lambda: bench.do(setting_aside.set_aside, some(2), "Off topic"),
        lambda: bench.do(setting_aside.bring_back, some(2)),
        lambda: bench.do(bulk, chance.random() < 0.5, chance.random() < 0.7),
        lambda: done and bench.undo(done.pop(chance.randrange(len(done)))) and None,
    ]
    upload()
    for step in chance.choices(steps, [4, 2, 3, 1.5, 0.5, 1.5, 3, 2, 2, 1.5, 1, 2, 2], k=22):
        before = closed_files(bench)
        with suppress(InputError):
            done.extend(filter(None, [step()]))
        after = closed_files(bench)
        assert all(after[number] == files for number, files in before.items() if number in after)
        assert len(after) >= len(before) or step is steps[-1]
        assert_true(bench)
