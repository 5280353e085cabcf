"""One service's requests: one at a time, within its limits, and tried again where that may help."""

import time
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import TypeVar

import httpx2

from webapp import __version__

Parsed = TypeVar("Parsed")

ATTEMPTS = 4
FIRST_PAUSE = 1.0
"""The seconds before the second attempt. The pause doubles with each further one."""
REPLY_SECONDS = 60.0
_LONGEST_PAUSE = 60.0
_LARGEST_REPLY = 64 << 20
_TICK = 0.2


class ServiceUnavailable(Exception):
    """The service cannot be asked at present. The message is for the user, and holds no address or key."""


class Garbled(ServiceUnavailable):
    """The service's replies to one request make no sense. Those to another may."""


class Rejected(Exception):
    """The service finds fault with one request, as for a single odd identifier among many."""


class _TryAgain(Exception):
    """One attempt has failed, and another may not."""

    def __init__(self, failure: ServiceUnavailable, retry_after: float = 0) -> None:
        self.failure = failure
        self.retry_after = retry_after


class ServiceClient:
    def __init__(
        self, base: str, seconds_apart: float, always: Mapping[str, str], refusals: Mapping[int, str] = {}
    ) -> None:
        """`always` goes with every request. `refusals` has the statuses after which this service is not asked again."""
        self._base = base.rstrip("/")
        self._seconds_apart = seconds_apart
        self._refusals = refusals
        self._always = {name: value for name, value in always.items() if value}
        self._next = 0.0
        """The earliest time for the next request."""
        self._http = httpx2.Client(
            headers={"User-Agent": f"Twinsift/{__version__}"}, timeout=REPLY_SECONDS / 2, follow_redirects=True
        )
        self.tick: Callable[[], None] = lambda: None
        """A function that is called while the client waits. It may raise, to cancel."""

    def close(self) -> None:
        self._http.close()

    def ask(
        self, path: str, values: Mapping[str, str], parse: Callable[[bytes], Parsed], *, post: bool = False
    ) -> Parsed | None:
        """Return the parsed reply, or None for a 404. `parse` raises `ValueError` at a reply that makes no sense."""
        failure = ServiceUnavailable()
        for attempt in range(ATTEMPTS):
            self._wait()
            try:
                return self._attempt(path, {**values, **self._always}, parse, post)
            except _TryAgain as again:
                failure = again.failure
                pause = max(FIRST_PAUSE * 2**attempt, again.retry_after)
            if pause > _LONGEST_PAUSE:
                raise ServiceUnavailable("it asks to be left alone for now")
            self._next = max(self._next, time.monotonic() + pause)
        raise failure

    def _attempt(
        self, path: str, values: Mapping[str, str], parse: Callable[[bytes], Parsed], post: bool
    ) -> Parsed | None:
        try:
            response, body = self._send(path, values, post)
        except (httpx2.TimeoutException, TimeoutError):
            raise _TryAgain(ServiceUnavailable("it did not answer in time")) from None
        except (httpx2.HTTPError, httpx2.InvalidURL):
            raise _TryAgain(ServiceUnavailable("it could not be reached")) from None
        self._obey(response.headers)
        self._check_status(response, body)
        if response.status_code == HTTPStatus.NOT_FOUND:
            return None
        try:
            return parse(body)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _TryAgain(Garbled("its reply could not be read")) from None

    def _check_status(self, response: httpx2.Response, body: bytes) -> None:
        status = response.status_code
        if status in self._refusals:
            raise ServiceUnavailable(self._refusals[status])
        if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_URI_TOO_LONG) and b"API key" not in body:
            raise Rejected
        if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNAUTHORIZED):
            raise ServiceUnavailable("it refused the key")
        if status not in (HTTPStatus.OK, HTTPStatus.NOT_FOUND):
            retry_after = _number(response.headers.get("Retry-After", ""))
            raise _TryAgain(ServiceUnavailable(f"it answered with status {status}"), retry_after)

    def _wait(self) -> None:
        self.tick()
        while True:
            left = self._next - time.monotonic()
            if left <= 0:
                return
            time.sleep(min(left, _TICK))
            self.tick()

    def _send(self, path: str, values: Mapping[str, str], post: bool) -> tuple[httpx2.Response, bytes]:
        began = time.monotonic()
        body = bytearray()
        self._next = began + self._seconds_apart
        address = f"{self._base}/{path}"
        if post:
            request = self._http.stream("POST", address, data=values)
        else:
            request = self._http.stream("GET", address, params=values)
        with request as response:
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
        """Slow down to the limit that a reply states, as each of Crossref's does."""
        requests = _number(headers.get("x-rate-limit-limit", ""))
        if not requests:
            return
        stated = min(_number(headers.get("x-rate-limit-interval", "")) / requests, _LONGEST_PAUSE)
        if stated > self._seconds_apart:
            self._next += stated - self._seconds_apart
            self._seconds_apart = stated


def _number(text: str) -> float:
    """Read a header such as "50" or "1s". Anything else is 0."""
    digits = text.strip().removesuffix("s")
    return float(digits) if digits.isascii() and digits.isdecimal() else 0
