import random
import zlib

from benchmarks import faults
from benchmarks.invented import searches
from benchmarks.ledger import CLOSINGS, FAULTS, IMPORTS, LOOK_UPS, MIGRATIONS, Ledger, query
from benchmarks.server import Server
from benchmarks.services import Services
from benchmarks.undisturbed import Undisturbed

NONE = dict.fromkeys(FAULTS, 0)


def test_kills_at_random_moments_lose_nothing(tmp_path):
    counts = faults.kill_at_random(tmp_path, kills=12, seed=1)
    assert {fault: counts[fault] for fault in FAULTS} == NONE
    assert counts["Kills of the server"] and counts["Kills of the worker"]
    assert counts["Overrides and undos acknowledged"]


def test_eight_writers_and_a_command_lose_nothing_during_a_run(tmp_path):
    counts = faults.write_at_once(tmp_path, overrides=120, records=600, seed=1)
    assert {fault: counts[fault] for fault in FAULTS} == NONE
    assert counts["Overrides and undos acknowledged"] == 120


def test_the_benchmark_notices_a_loss(tmp_path):
    rng = random.Random(1)
    with Server(tmp_path / "data") as server:
        ledger = Ledger(server, "Damaged", next(searches(rng, works=20, size=60)))
        while not ledger.override(rng):
            pass
        ledger.confirm_merges(ledger.preview_merges())
        ledger.read_again.append(1)
        query(server, "UPDATE chunk SET content = ?", zlib.compress(b"other"))
        query(server, "DELETE FROM action WHERE note != ''")
        query(server, "UPDATE membership SET cluster = 1")
        found = ledger.check()
    assert [fault for fault in FAULTS if not found[fault]] == [
        IMPORTS,
        LOOK_UPS,
        CLOSINGS,
        MIGRATIONS,
        'Server errors, such as "database is locked"',
    ]


def test_the_benchmark_notices_half_a_look_up_and_half_a_closing(tmp_path):
    file = next(searches(random.Random(1), works=20, size=30))
    with Services(file) as services, Server(tmp_path / "data", environment=services.environment) as server:
        undisturbed = Undisturbed(server, services, file)
        with undisturbed.copy() as copy:
            copy.start_look_up()
            assert copy.looked_up() == undisturbed.looked_up
            query(server, "DELETE FROM loan")
            assert copy.looked_up() != undisturbed.looked_up
        with undisturbed.copy() as copy:
            copy.close_round()
            assert copy.rounds() == undisturbed.closed_rounds
            query(server, "UPDATE handover SET content = ? WHERE file LIKE '%.ris'", zlib.compress(b""))
            assert copy.rounds() not in (undisturbed.open_rounds, undisturbed.closed_rounds)
