"""One service's requests: one at a time, within its limits, and tried again where that may help."""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

import httpx2

from webapp import __version__

Parsed = TypeVar("Parsed")

ATTEMPTS = 4
FIRST_PAUSE = 1.0
"""Seconds before the second attempt. It doubles with each further one."""
REPLY_SECONDS = 60.0
_LONGEST_PAUSE = 60.0
_LARGEST_REPLY = 64 << 20
_TICK = 0.2


class ServiceUnavailable(Exception):
    """The service cannot be asked at present. The message is for the user, and holds no address or key."""


class Garbled(ServiceUnavailable):
    """Its replies to one request make no sense. Those to another may."""


class Rejected(Exception):
    """It finds fault with one request, as for a single odd identifier among many."""


class ServiceClient:
    def __init__(
        self, base: str, seconds_apart: float, always: Mapping[str, str], refusals: Mapping[int, str] = {}
    ) -> None:
        """`always` goes with every request. `refusals` has the statuses after which this service is not asked again."""
        self._base, self._seconds_apart, self._refusals = base.rstrip("/"), seconds_apart, refusals
        self._always = {name: value for name, value in always.items() if value}
        self._next = 0.0
        self._http = httpx2.Client(
            headers={"User-Agent": f"Twinsift/{__version__}"}, timeout=REPLY_SECONDS / 2, follow_redirects=True
        )
        self.tick: Callable[[], None] = lambda: None
        """Called while it waits. It may raise, to cancel."""

    def close(self) -> None:
        self._http.close()

    def ask(
        self, path: str, values: Mapping[str, str], parse: Callable[[bytes], Parsed], *, post: bool = False
    ) -> Parsed | None:
        """The parsed reply, or None for a 404. `parse` raises `ValueError` at a reply that makes no sense."""
        failure = ServiceUnavailable()
        for attempt in range(ATTEMPTS):
            self._wait()
            pause = FIRST_PAUSE * 2**attempt
            try:
                response, body = self._send(path, {**values, **self._always}, post)
            except (httpx2.TimeoutException, TimeoutError):
                failure = ServiceUnavailable("it did not answer in time")
            except (httpx2.HTTPError, httpx2.InvalidURL):
                failure = ServiceUnavailable("it could not be reached")
            else:
                status = response.status_code
                self._obey(response.headers)
                if status in self._refusals:
                    raise ServiceUnavailable(self._refusals[status])
                if status in (400, 414) and b"API key" not in body:
                    raise Rejected
                if status == 404:
                    return None
                if status == 200:
                    try:
                        return parse(body)
                    except (ValueError, LookupError, TypeError, AttributeError):
                        failure = Garbled("its reply could not be read")
                elif status in (400, 401):
                    raise ServiceUnavailable("it refused the key")
                else:
                    failure = ServiceUnavailable(f"it answered with status {status}")
                    pause = max(pause, _seconds(response.headers.get("Retry-After", "")))
            if pause > _LONGEST_PAUSE:
                raise ServiceUnavailable("it asks to be left alone for now")
            self._next = max(self._next, time.monotonic() + pause)
        raise failure

    def _wait(self) -> None:
        self.tick()
        while (left := self._next - time.monotonic()) > 0:
            time.sleep(min(left, _TICK))
            self.tick()

    def _send(self, path: str, values: Mapping[str, str], post: bool) -> tuple[httpx2.Response, bytes]:
        began, body = time.monotonic(), bytearray()
        self._next = began + self._seconds_apart
        method, query, form = ("POST", None, values) if post else ("GET", values, None)
        with self._http.stream(method, f"{self._base}/{path}", params=query, data=form) as response:
            for piece in response.iter_bytes():
                body += piece
                self.tick()
                # The library's timeout starts again with every byte.
                if time.monotonic() - began > REPLY_SECONDS:
                    raise TimeoutError
                if len(body) > _LARGEST_REPLY:
                    raise Garbled("its reply was too large")
        return response, bytes(body)

    def _obey(self, headers: Mapping[str, str]) -> None:
        """Crossref states its limit with each reply."""
        limit = _seconds(headers.get("x-rate-limit-limit", ""))
        stated = min(_seconds(headers.get("x-rate-limit-interval", "")) / limit, _LONGEST_PAUSE) if limit else 0
        if stated > self._seconds_apart:
            self._next += stated - self._seconds_apart
            self._seconds_apart = stated


def _seconds(text: str) -> float:
    digits = text.strip().removesuffix("s")
    return float(digits) if digits.isascii() and digits.isdecimal() else 0
