"""A real dashboard in a process of its own, and a client for it. The tests use it too."""

import http.client
import json
import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qs, urlencode, urlsplit

import psutil

TWINSIFT = (sys.executable, "-m", "webapp")


def until(condition: Callable[[], object], seconds: float = 120) -> bool:
    """Wait for a condition, and return whether it came about in time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()


class Server:
    def __init__(
        self, data_dir: Path, *flags: str, command: Sequence[str | Path] = TWINSIFT, environment: Mapping[str, str] = {}
    ) -> None:
        self.data_dir, self.port = data_dir, 0
        self._environment = environment
        self._command = [*command, "--no-browser", "--data-dir", data_dir, *flags]
        self._log = data_dir.with_name(f"{data_dir.name}-server.log")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """A restart takes the same port, so that open pages keep working."""
        with self._log.open("wb") as log:
            command = [*self._command, "--port", str(self.port)]
            self.process = psutil.Popen(
                command,
                stdout=log,
                stderr=subprocess.STDOUT,
                cwd=self._log.parent,
                env={**os.environ, **self._environment},
            )
        deadline = time.monotonic() + 120
        while not (found := re.search(r"running at (\S+)", self.output)):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{self.output}")
            time.sleep(0.05)
        self.address = found[1]
        self.port = urlsplit(self.address).port or 0
        self.url = f"http://127.0.0.1:{self.port}"
        # Earlier releases, which the tests start too, print no token.
        (self.token,) = parse_qs(urlsplit(self.address).query).get("token", [""])
        self.authorization = {"Authorization": f"Bearer {self.token}"}

    def stop(self) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(60)

    def kill(self) -> None:
        """As `kill -9` does: with no chance to tidy up."""
        self.process.kill()
        self.process.wait(60)

    def worker(self) -> psutil.Process:
        """The live worker, once there is one."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            for child in self.process.children(recursive=True):
                with suppress(psutil.Error):
                    if "--multiprocessing-fork" in child.cmdline():
                        return child
            time.sleep(0.02)
        raise TimeoutError(f"There is no worker:\n{self.output}")

    @property
    def output(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    def request(self, method: str, path: str, body: bytes | None = None, headers: Mapping[str, str] = {}) -> Reply:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)
        try:
            connection.request(method, path, body, {**self.authorization, **headers})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path: str) -> Reply:
        return self.request("GET", path)

    def post(self, path: str, **form: Any) -> Reply:
        return self.request(
            "POST", path, urlencode(form).encode(), {"Content-Type": "application/x-www-form-urlencoded"}
        )

    def upload(self, path: str, files: Mapping[str, bytes], field: str = "files") -> Reply:
        boundary = secrets.token_hex(16)
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{field}"; filename="{{}}"\r\n\r\n'
        body = b"".join(head.format(name).encode() + content + b"\r\n" for name, content in files.items())
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        return self.request("POST", path, body + f"--{boundary}--\r\n".encode(), headers)

    def create(self, name: str, kind: str = "papers") -> str:
        """Returns the new project's path, such as "/projects/1"."""
        return self.post("/projects", name=name, kind=kind).headers["Location"].removesuffix("/files")

    def busy(self, project: str) -> bool:
        return "<progress" in self.get(f"{project}/run").text

    def wait(self, project: str, seconds: float = 600) -> None:
        deadline = time.monotonic() + seconds
        while self.busy(project):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The run did not finish:\n{self.output}")
            time.sleep(0.1)

    def log(self, project: str) -> Any:
        return json.loads(self.get(f"{project}/export/dedup_log.json").body)
