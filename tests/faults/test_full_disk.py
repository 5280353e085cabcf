"""A limit on the size of files stands in for a full disk: it needs no privileges, and can be lifted."""

import random
import subprocess

import psutil
import pytest

from benchmarks.ledger import damage
from benchmarks.server import TWINSIFT
from tests.faults.staging import finished_project, linux_only, papers, records_in, until

pytestmark = linux_only


def leave_room(size, *processes):
    for process in processes:
        process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))


def command(folder, *words, room=None):
    return subprocess.run(
        [*TWINSIFT, "papers", "--yes", *words],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=room and (lambda: leave_room(room, psutil.Process())),
    )


@pytest.mark.parametrize("size", [100, 6000], ids=["in memory", "spooled"])
def test_an_upload_or_an_override_is_refused_with_the_reason_and_works_once_there_is_room(server, size):
    project, file = finished_project(server), {"more.csv": papers(size, seed=2)}
    before = server.log(project)
    leave_room(4096, server.process)
    for reply in server.upload(f"{project}/files", file), server.post(f"{project}/pairs/1/2", verdict="same"):
        assert reply.status == 507
        assert "may be full" in reply.text
    assert server.log(project) == before

    leave_room(psutil.RLIM_INFINITY, server.process)
    assert server.upload(f"{project}/files", file).status == 303
    server.wait(project)
    assert records_in(server, project) == 100 + size
    assert damage(server) == []


def test_a_run_that_cannot_even_note_its_failure_says_so_and_goes_on_once_there_is_room(server):
    project = finished_project(server)
    with server.mid_run(project):
        leave_room(4096, server.worker())
    until(lambda: "The disk is full" in server.get(f"{project}/files").text)
    assert records_in(server, project) == 100

    leave_room(psutil.RLIM_INFINITY, server.worker())
    server.wait(project)
    assert records_in(server, project) == 160
    assert damage(server) == []


def test_a_run_that_fills_the_disk_fails_with_the_reason_and_can_be_run_again(server):
    project = finished_project(server)
    with server.mid_run(project):
        server.upload(f"{project}/files", {"large.csv": papers(3000, seed=3)})
        log_bytes = (server.data_dir / "twinsift.sqlite-wal").stat().st_size
        leave_room(log_bytes + 700_000, server.worker())
    server.wait(project)
    page = server.get(f"{project}/files").text
    assert "The run failed" in page
    assert "may be full" in page

    leave_room(psutil.RLIM_INFINITY, server.worker())
    server.post(f"{project}/run")
    server.wait(project)
    assert records_in(server, project) == 3160
    assert damage(server) == []


@pytest.mark.parametrize(
    ("flags", "reason"), [((), "File too large"), (("--project", "Review", "--data-dir", "data"), "may be full")]
)
def test_a_command_leaves_its_old_outputs_whole_and_works_once_there_is_room(tmp_path, flags, reason):
    def outputs():
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    (tmp_path / "small.csv").write_bytes(papers(10))
    (tmp_path / "large.csv").write_bytes(papers(1000))
    assert command(tmp_path, "--inputs", "small.csv", "-o", "out/papers.json", *flags).returncode == 0
    before, words = outputs(), ("--inputs", "large.csv", "-o", "out/papers.json", *flags)

    # There is room for the first outputs, but not for the log.
    ended = command(tmp_path, *words, room=500_000)
    assert ended.returncode == 1
    assert reason in ended.stderr
    assert "Traceback" not in ended.stderr
    assert outputs() == before

    assert command(tmp_path, *words).returncode == 0
    assert outputs().keys() == before.keys()
    assert outputs()["papers.json"] != before["papers.json"]


def test_an_upload_that_meets_a_quota_gives_its_room_back_and_the_project_can_be_deleted(server):
    project, database = finished_project(server), server.data_dir / "twinsift.sqlite"
    server.upload(f"{project}/files", {"earlier.bin": random.Random(1).randbytes(20 << 20)})
    server.wait(project)
    until(lambda: database.stat().st_size > 20 << 20)
    before = database.stat().st_size
    leave_room(before + (5 << 20), server.process, server.worker())
    assert server.upload(f"{project}/files", {"large.bin": random.Random(2).randbytes(24 << 20)}).status == 507
    until(lambda: database.stat().st_size < before + (1 << 20))
    assert server.post(f"{project}/pairs/1/2", verdict="same").status == 303
    assert server.post(f"{project}/delete", confirm="yes").status == 303
    until(lambda: database.stat().st_size < 2 << 20)
    assert damage(server) == []
