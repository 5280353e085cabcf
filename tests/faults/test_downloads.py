import http.client
import random
import socket
from contextlib import ExitStack, closing

import pytest

from tests.faults.staging import finished_project, until

SIZE = 24 << 20


@pytest.fixture
def project(server):
    """Its second file is too large for a connection's buffers."""
    project = finished_project(server)
    server.upload(f"{project}/files", {"large.bin": random.Random(1).randbytes(SIZE)})
    server.wait(project)
    yield project
    # Asked to stop, it would wait five seconds for the abandoned downloads.
    server.kill()


def stalled(server, project):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.connect()
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    connection.request("GET", f"{project}/files/2/original", headers=server.authorization | {"Connection": "close"})
    return closing(connection.getresponse())


def test_stalled_downloads_hold_up_no_page_and_can_go_on(server, project):
    with ExitStack() as stack:
        downloads = [stack.enter_context(stalled(server, project)) for _ in range(20)]
        assert server.get(f"{project}/clusters").status == 200
        assert len(downloads[0].read()) == SIZE


def test_deleting_a_project_during_a_download_frees_its_room(server, project):
    def used():
        return sum((server.data_dir / f"twinsift.sqlite{end}").stat().st_size for end in ("", "-wal"))

    with stalled(server, project) as download:
        assert used() > SIZE
        server.post(f"{project}/delete", confirm="yes")
        until(lambda: used() < SIZE / 10)
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            download.read()
    assert "Traceback" not in server.output
