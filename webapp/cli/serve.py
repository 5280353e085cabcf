"""`twinsift serve`: the dashboard, its worker and the browser."""

import argparse
import errno
import gc
import ipaddress
import secrets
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
from webapp.errors import InputError
from webapp.store.folder import Store
from webapp.web.app import create_app
from webapp.web.server import create_server
from webapp.worker import Supervisor

DEFAULT_PORT = 8470
_START_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=DEFAULT_PORT, metavar="N", help=f"default: {DEFAULT_PORT}, or any free one"
    )
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="H", help="any but this computer's own needs an access token"
    )
    options.add_data_dir(parser)
    parser.add_argument("--no-browser", action="store_true", help="do not open the browser")


def run(arguments: argparse.Namespace) -> int:
    store = Store(arguments.data_dir)
    address_file = store.folder / "server-address.txt"
    lock = store.lock("server")
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        url = _address_in(address_file)
        say(f"Twinsift is already running on this data folder{f', at {url}' if url else ''}")
        if url and not arguments.no_browser:
            webbrowser.open(url)
        return 0

    address_file.unlink(missing_ok=True)
    store.prepare()
    listener = _listen(arguments.host, arguments.port)
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    token = "" if address.is_loopback else secrets.token_urlsafe(24)
    name = "127.0.0.1" if address.is_unspecified and address.version == 4 else f"[{host}]" if ":" in host else host
    url = f"http://{name}:{port}/"
    server = create_server(create_app(store, token=token, host=name, port=port), listener)
    # On a full disk, people must still be able to see and download their work.
    with suppress(OSError):
        address_file.write_text(url, encoding="utf-8")

    # A large cluster's page makes many objects, and the collector would go over them, and all the code, many times.
    gc.freeze()
    gc.set_threshold(50_000)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt), Supervisor(store):
        if token:
            say("Other computers can reach this server with the access token below. Traffic is not encrypted.")
            url += f"?token={token}"
        say(f"Twinsift is running at {url}\nYour projects are kept in {store.folder}\nPress Ctrl-C to stop.")
        if not arguments.no_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.run()
    address_file.unlink(missing_ok=True)
    return 0


def _address_in(file: Path) -> str:
    """The first server may still be starting, as after a double click too many."""
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        with suppress(FileNotFoundError):
            if url := file.read_text(encoding="utf-8"):
                return url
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
