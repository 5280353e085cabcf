import io
import json

import pytest

from tests.samples import paper
from tests.store.bench import Bench
from webapp.audit.spot_check import SpotCheck
from webapp.audit.verify import verify
from webapp.formats.types import InputFile
from webapp.store.folder import Store
from webapp.store.history import overrides


@pytest.fixture(scope="module")
def sound_log(tmp_path_factory):
    """Clusters 1 and 2 by a rule, 3 and 4 split by a person, and 5 and 6 merged by one."""
    bench = Bench(Store.open(tmp_path_factory.mktemp("data")))
    bench.add([paper(0), paper(0), paper(1), paper(1), paper(2), paper(3)])
    bench.do(overrides.decide_pair, 3, 4, False)
    bench.do(overrides.decide_pair, 5, 6, True)
    return bench.export("dedup_log.json")


def decision(log, a, by):
    return next(one for one in log["decisions"] if (one["a"], one["by"]) == (a, by))


@pytest.mark.parametrize(
    ("tamper", "difference"),
    [
        (lambda log: log["records"][2].update(cluster="1"), "Cluster 1 holds records that no decision ties together"),
        (lambda log: log["records"][1].update(cluster="2"), "merge records that the log keeps apart: 1, 2"),
        (lambda log: log["decisions"].remove(decision(log, "1", "rule")), "Cluster 1 holds"),
        (lambda log: decision(log, "3", "rule").update(verdict="merge"), "a person marked as different"),
        (lambda log: decision(log, "1", "rule").update(reason=""), "no rule or no reason"),
        (lambda log: log["history"].pop(), "the history does not hold"),
        (lambda log: log["records"].pop(2), "stats.total_input is 6"),
        (lambda log: log["records"].append(log["records"][0]), "listed 2 times"),
    ],
)
def test_each_kind_of_tampering_is_reported(sound_log, tamper, difference):
    log = json.loads(sound_log)
    tamper(log)
    assert difference in "\n".join(verify(InputFile("log", io.BytesIO(json.dumps(log).encode()))).differences)


def test_the_exit_code_tells_sound_from_different_from_unreadable(twinsift_process, sound_log):
    text = sound_log.decode()
    logs = text, text.replace('"cluster":"5"', '"cluster":"1"'), "[]", text.replace('"ref"', '"name"')
    assert [twinsift_process("verify -", stdin=log).returncode for log in logs] == [0, 1, 2, 2]


@pytest.mark.parametrize(
    ("wrong", "judged", "bound"),
    [(0, 59, 1 - 0.05 ** (1 / 59)), (9, 10, 0.95**0.1), (1, 100, 0.04656), (3, 3, 1.0), (0, 0, 1.0)],
)
def test_the_spot_checks_upper_bound_is_the_exact_binomial_one(wrong, judged, bound):
    assert SpotCheck(0, 1000, judged, judged, wrong).upper_bound == pytest.approx(bound, abs=1e-5)
