"""Finds how many requests a server can take at once."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_REPLIES_A_PLACE = 20
"""After a server was overloaded, it must give this many replies for each further request at once."""


class Pace:
    """Starts with one request, and allows twice as many as were answered in the last sixth of the timeout.

    A server that works in parallel soon gets all that the user allows. One that answers in turn gets no more than it
    can clear in about a third of the timeout, so no request expires in its queue and has to be sent again.
    """

    def __init__(self, timeout: float) -> None:
        self.active = 0
        self._span = timeout / 6
        self._replies: deque[float] = deque()
        self._ceiling = math.inf
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._freed:
            await self._freed.wait_for(self._has_room)
            self.active += 1
        try:
            yield
        finally:
            self.active -= 1
            async with self._freed:
                self._freed.notify_all()

    def replied(self) -> None:
        self._replies.append(now := time.monotonic())
        while self._replies[0] < now - self._span:
            self._replies.popleft()
        self._ceiling += 1 / _REPLIES_A_PLACE

    def overloaded(self, load: int) -> None:
        """The server refused a request, or let it expire, when it had `load` of them."""
        self._ceiling = min(self._ceiling, load // 2)

    def _has_room(self) -> bool:
        return not self.active or self.active + 1 <= min(2 * len(self._replies), self._ceiling)
