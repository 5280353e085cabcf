"""Helpers on other cores change nothing but the time."""

import csv
import io
import multiprocessing
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, wait
from functools import partial
from operator import call

import psutil
import pytest

from benchmarks.invented import searches
from webapp.common import parallel
from webapp.kinds.papers.matching import paper, search
from webapp.kinds.papers.reading import parts
from webapp.kinds.papers.writing import ris

TAGS = {"title": "TI", "year": "PY", "journal": "T2", "volume": "VL", "pages": "SP", "doi": "DO"}


@pytest.fixture
def helped(monkeypatch):
    """Two helpers that are waited for, so that even a short job reaches them. It lists their answers, by work."""
    answers = []
    submit = ProcessPoolExecutor.submit
    work = {}

    def noted(pool, task, *arguments):
        answer = submit(pool, task, *arguments)
        if arguments and callable(arguments[0]) and arguments[0] is not os.getpid:
            work[pool] = getattr(arguments[0], "func", arguments[0]).__name__
            wait([answer])
        elif arguments:
            answers.append((work[pool], answer))
        return answer

    monkeypatch.setenv(parallel.SETTING, "3")
    monkeypatch.setattr(ProcessPoolExecutor, "submit", noted)
    return answers


def helpers():
    return multiprocessing.active_children()


def tagged(table, opening, line, closing, tags):
    records = []
    for row in csv.DictReader(io.StringIO(table.decode())):
        values = [("AU", name) for name in row["author"].split(" and ")] + [
            (tag, row[key]) for key, tag in tags.items()
        ]
        records.append(opening(len(records)) + "".join(line.format(*pair) for pair in values if pair[1]) + closing)
    return "".join(records)


def written(folder):
    log = (folder / "dedup_log.json").read_text(encoding="utf-8")
    return [(folder / name).read_bytes() for name in ("o.json", "o.ris")] + [log[log.index('"settings"') :]]


def test_the_outputs_are_the_same_on_one_core_and_on_three(twinsift, folder, helped, monkeypatch):
    found = searches(random.Random(1), 150, 120)
    references = "N1  - References: " + "; ".join(f"Müller, Notes on mud, volume {n}" for n in range(80))
    (folder / "a.csv").write_bytes(next(found) + b"\nTotal,120\n")
    full = tagged(next(found), lambda _: "TY  - JOUR\n", "{}  - {}\n", f"{references}\nER  - \n\n", TAGS)
    (folder / "b.ris").write_text(full, encoding="utf-8")
    medline = {"title": "TI", "year": "DP", "journal": "JT", "volume": "VI", "pages": "PG"}
    (folder / "c.nbib").write_text(tagged(next(found), lambda n: f"PMID- {n + 1}\n", "{}  - {}\n", "\n", medline))
    monkeypatch.setattr(parts, "_PART_CHARACTERS", 5000)
    for module, name in (paper, "_TEXTS_A_PART"), (search, "_PAIRS_A_PART"), (ris, "_PAPERS_A_PIECE"):
        monkeypatch.setattr(module, name, 10)

    assert twinsift("papers --inputs a.csv b.ris c.nbib -o three/o.json --yes").returncode == 0
    monkeypatch.setenv(parallel.SETTING, "1")
    assert twinsift("papers --inputs a.csv b.ris c.nbib -o one/o.json --yes").returncode == 0
    assert written(folder / "three") == written(folder / "one")
    assert [answer.exception() for _, answer in helped] == [None] * len(helped)
    # Reading records, reading titles and names, judging pairs and writing RIS were each shared.
    assert len({work for work, _ in helped}) == 4


def test_parts_are_done_elsewhere_and_come_back_in_order(helped):
    with parallel.sharing():
        assert list(parallel.spread(str, range(200))) == list(map(str, range(200)))
        assert len(set(parallel.spread(call, [os.getpid] * 200))) > 1


def test_the_parts_of_helpers_that_are_killed_are_done_over(helped):
    def numbers():
        for number in range(100):
            for helper in helpers() if number == 50 else ():
                helper.kill()
            yield number

    with parallel.sharing():
        assert list(parallel.spread(str, numbers())) == list(map(str, range(100)))
    assert helped and not helpers()


def test_a_helper_that_is_killed_in_mid_answer_is_not_waited_for(helped):
    def sizes():
        yield from (1, 50_000_000)
        time.sleep(0.02)
        for helper in helpers():
            helper.kill()

    with parallel.sharing():
        assert list(map(len, parallel.spread(bytes, sizes()))) == [1, 50_000_000]
    assert helped


def test_an_error_in_a_helper_is_raised_here(helped):
    with parallel.sharing(), pytest.raises(ValueError, match="seven"):
        list(parallel.spread(partial(int, base=10), ["1"] * 5 + ["seven"] * 20))
    assert helped


def test_helpers_end_with_a_process_that_is_killed():
    program = (
        "import sys; from webapp.common import parallel\n"
        "with parallel.sharing():\n"
        "    list(parallel.spread(str, range(3))); print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", program], env=os.environ | {parallel.SETTING: "2"}, **pipes
    ) as process:
        process.stdout.readline()
        helpers = psutil.Process(process.pid).children()
        process.kill()
    _, alive = psutil.wait_procs(helpers, timeout=30)
    assert helpers and all(one.status() == psutil.STATUS_ZOMBIE for one in alive)


@pytest.mark.parametrize("value", ["0", "all", "-1", "1000"])
def test_a_number_of_cores_that_is_none_is_refused(twinsift, monkeypatch, value):
    monkeypatch.setenv(parallel.SETTING, value)
    done = twinsift("papers --inputs a.json --yes")
    assert done.returncode == 2 and "TWINSIFT_CORES" in done.stderr and "1 to 99" in done.stderr
