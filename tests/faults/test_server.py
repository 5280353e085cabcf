import signal
import socket
import subprocess
import sys
import time
import webbrowser
from contextlib import suppress

import psutil
import pytest

from benchmarks.ledger import damage
from benchmarks.server import TWINSIFT, Server
from tests.faults.staging import finished_project, is_gone, last_run, posix_only, records_in, until
from webapp.cli import serve
from webapp.cli.main import build_parser


def press_ctrl_c(process):
    """A terminal signals every process of the command."""
    family = [process, *process.children(recursive=True)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.send_signal(signal.SIGINT)
    return family


def test_the_browser_is_started_with_an_address_that_works_once_and_lacks_the_token(server, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    assert serve.run(build_parser("serve").parse_args(["--data-dir", str(server.data_dir)])) == 0
    (address,) = opened
    assert server.token not in address
    path = address.removeprefix(server.url)
    assert [server.request("GET", path, headers={"Authorization": ""}).status for _ in range(2)] == [302, 401]


@posix_only
def test_ctrl_c_during_a_run_leaves_no_process_and_the_run_resumes_at_the_next_start(server):
    project = finished_project(server)
    with server.mid_run(project):
        family = press_ctrl_c(server.process)
        assert server.process.wait(60) == 0
        until(lambda: all(map(is_gone, family)))
    assert "Traceback" not in server.output
    server.start()
    server.wait(project)
    assert last_run(server) == ("done", 1)
    assert records_in(server, project) == 160


@posix_only
@pytest.mark.parametrize("delay", [0, 0.1])
def test_ctrl_c_while_the_worker_loads_leaves_no_process_and_no_traceback(tmp_path, delay):
    with Server(tmp_path / "data") as server:
        server.worker()
        time.sleep(delay)
        family = press_ctrl_c(server.process)
        assert server.process.wait(60) == 0
        until(lambda: all(map(is_gone, family)))
        assert "Traceback" not in server.output


@posix_only
@pytest.mark.parametrize("sign", ["locks", "twinsift.sqlite", "server-address.txt"])
def test_ctrl_c_during_start_up_leaves_no_process_and_a_usable_folder(tmp_path, sign):
    folder = tmp_path / "data"
    process = psutil.Popen([*TWINSIFT, "--no-browser", "--port", "0", "--data-dir", folder], stderr=subprocess.PIPE)
    try:
        until((folder / sign).exists)
        press_ctrl_c(process)
        # Every process of the family holds this pipe, so it ends only when they all have.
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    with Server(folder) as server:
        assert server.create("After") == "/projects/1"


def test_killing_the_server_during_a_run_leaves_no_process_and_the_run_resumes(server):
    project = finished_project(server)
    with server.mid_run(project):
        family = server.process.children(recursive=True)
        server.kill()
        until(lambda: all(map(is_gone, family)))
    server.start()
    server.wait(project)
    assert records_in(server, project) == 160
    assert damage(server) == []


def test_a_second_server_points_to_the_first(server):
    command = [*TWINSIFT, "--no-browser", "--port", "0", "--data-dir", server.data_dir]
    second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 0
    assert f"already running on this data folder, at {server.address}" in second.stderr
    assert server.get("/").status == 200


def test_a_busy_port_gives_way_to_a_free_one(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        server = Server(tmp_path / "data")
        server.port = busy = taken.getsockname()[1]
        with server:
            assert server.port != busy
            assert f"Port {busy} is busy" in server.output
            assert server.get("/").status == 200


def test_the_printed_address_stays_the_same_across_restarts(server):
    address = server.address
    server.stop()
    server.start()
    assert server.address == address
    assert server.request("GET", "/", headers={"Authorization": ""}).status == 401


# Twinsift, but each run leaves the worker with as many bytes more as the file "ballast" says.
_GROWING = """
import sys
from pathlib import Path
from webapp.cli.main import twinsift
from webapp.store import changes

kept = []

def growing(*arguments, compare=changes.compare):
    kept.append(b"x" * int(Path(__file__).with_name("ballast").read_text()))
    return compare(*arguments)

changes.compare = growing
if __name__ == "__main__":
    sys.exit(twinsift())
"""


def test_an_idle_worker_gives_back_what_a_large_run_left_it_holding(tmp_path):
    (tmp_path / "growing.py").write_text(_GROWING)
    with Server(tmp_path / "data", command=(sys.executable, tmp_path / "growing.py")) as server:
        first = server.worker()
        (tmp_path / "ballast").write_text(str(200 << 20))
        finished_project(server)
        until(lambda: is_gone(first))
        (tmp_path / "ballast").write_text("0")
        project = finished_project(server, "Next")
        assert (last_run(server), records_in(server, project)) == (("done", 1), 100)
        assert server.worker().memory_info().rss < 200 << 20
        assert "Traceback" not in server.output
