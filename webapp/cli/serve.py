"""`twinsift serve`: the dashboard, its worker and the browser."""

import argparse
import errno
import gc
import ipaddress
import signal
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from webapp.cli import options
from webapp.cli.terminal import say
from webapp.common.errors import InputError
from webapp.store.folder import Store
from webapp.store.runs.worker import Supervisor
from webapp.web import tickets
from webapp.web.app import create_app
from webapp.web.server import create_server

DEFAULT_PORT = 8470
_START_SECONDS = 10
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=DEFAULT_PORT, metavar="N", help=f"default: {DEFAULT_PORT}, or any free one"
    )
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default: only this computer can connect")
    options.add_data_dir(parser)
    parser.add_argument("--no-browser", action="store_true", help="do not open the browser")


def run(arguments: argparse.Namespace) -> int:
    store = Store(arguments.data_dir)
    address_file = store.folder / "server-address.txt"
    lock = store.lock("server")
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        _point_to_running(store, _address_in(address_file), arguments.no_browser)
        return 0

    address_file.unlink(missing_ok=True)
    store.prepare()
    listener = _listen(arguments.host, arguments.port)
    host, port = listener.getsockname()[:2]
    ip = ipaddress.ip_address(host)
    name = _as_in_an_address(host)
    address = f"http://{name}:{port}/"
    url = _with_token(address, store)
    server = create_server(create_app(store, host=name if ip.is_loopback else None, port=port), listener)
    # On a full disk, people must still be able to see and download their work.
    with suppress(OSError):
        address_file.write_text(address, encoding="utf-8")

    # A large cluster's page makes many objects, and the collector would go over them, and all the code, many times.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt), Supervisor(store):
        if not ip.is_loopback:
            say("Other computers can reach this server with the access token below. Traffic is not encrypted.")
        say(f"Twinsift is running at {url}\nYour projects are kept in {store.folder}\nPress Ctrl-C to stop.")
        if not arguments.no_browser:
            threading.Thread(target=_open_browser, args=(address, store), daemon=True).start()
        server.run()
    address_file.unlink(missing_ok=True)
    return 0


def _point_to_running(store: Store, address: str, no_browser: bool) -> None:
    if not address:
        say("Twinsift is already running on this data folder")
        return
    say(f"Twinsift is already running on this data folder, at {_with_token(address, store)}")
    if not no_browser:
        _open_browser(address, store)


def _as_in_an_address(host: str) -> str:
    if host == "0.0.0.0":
        return "127.0.0.1"
    return f"[{host}]" if ":" in host else host


def _with_token(address: str, store: Store) -> str:
    return f"{address}?token={store.access_token}"


def _open_browser(address: str, store: Store) -> None:
    webbrowser.open(f"{address}?ticket={tickets.issue(store)}")


def _address_in(file: Path) -> str:
    """Wait for the first server's address. It may still be starting, as after one double click too many."""
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        with suppress(FileNotFoundError):
            address = file.read_text(encoding="utf-8")
            if address:
                return address
        time.sleep(0.1)
    return ""


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        # Windows reports a port that is reserved, or held exclusively, as a lack of access.
        if port and error.errno in (errno.EADDRINUSE, errno.EACCES):
            say(f"Port {port} is busy, so Twinsift takes a free one.")
            return _listen(host, 0)
        raise InputError(f"Cannot listen on {host}: {error.strerror}.") from error
