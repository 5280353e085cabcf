"""Gets bundles of pairs answered: a bounded number of requests at once, with retries and fallback."""

import asyncio
import math
import random
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from webapp.judges.answers import Answer
from webapp.judges.clients import Fault, ModelClient, open_client
from webapp.judges.options import WORKSPACE, JudgeOptions, Provider, without_keys
from webapp.judges.prompts import Bundle, corrected
from webapp.judges.verdicts import Invalid, read_reply

_REPLIES_A_PLACE = 20
"""After a server was overloaded, it must give this many replies for each further request at once."""

RETRIES = 3
LONGEST_WAIT = 120.0
"""A provider that asks for a longer wait than this is not waited for."""
FAILURES_IN_A_ROW = 5
"""After this many bundles with no reply at all, a provider is left alone for the rest of the run."""
_FAILURES_A_TIMEOUT = 3
"""Timeouts take minutes, so two bundles of them are enough to leave a provider alone."""
_OUTPUT_CHARACTERS = 4000
_MESSAGE_CHARACTERS = 400


class Pace:
    """Finds how many requests a server can take at once.

    It starts with one request, and allows twice as many as were answered in the last sixth of the timeout.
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
        now = time.monotonic()
        self._replies.append(now)
        while self._replies[0] < now - self._span:
            self._replies.popleft()
        self._ceiling += 1 / _REPLIES_A_PLACE

    def overloaded(self, load: int) -> None:
        """Note that the server refused a request, or let it expire, when it had `load` of them."""
        self._ceiling = min(self._ceiling, load // 2)

    def _has_room(self) -> bool:
        return not self.active or self.active + 1 <= min(2 * len(self._replies), self._ceiling)


@dataclass
class Usage:
    """What one provider was asked, and what it cost."""

    answered: int = 0
    requests: int = 0
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    latencies: list[float] = field(default_factory=list)


class DeadLetter(NamedTuple):
    bundle: Bundle
    input: str
    output: str
    trace: list[str]
    lasting: bool
    """Whether the same request would fail again."""


class _Refused(Exception):
    """The model would not answer."""


class Hopeless(Exception):
    """No retry can help, and the user must act."""


@dataclass
class _Attempts:
    """The last request and response for one bundle, and all that went wrong."""

    input: str = ""
    output: str = ""
    trace: list[str] = field(default_factory=list)
    lasting: bool = False


class Dispatcher:
    """Asks the providers in fallback order. `deliver` gets each bundle's answers, or its dead letter."""

    def __init__(
        self,
        providers: Sequence[Provider],
        options: JudgeOptions,
        system: str,
        deliver: Callable[[list[Answer] | DeadLetter], None],
    ) -> None:
        self.usage = {provider: Usage() for provider in providers}
        self.stopped = ""
        self._options = options
        self._system = system
        self._deliver = deliver
        self._clients: dict[Provider, ModelClient] = {}
        self._failures: Counter[Provider] = Counter()
        self._resume: dict[Provider, float] = {}
        """When each provider's Retry-After ends. It holds back every worker, not only the one that was told."""
        self._paces = {provider: Pace(options.timeout) for provider in providers}
        self._replied: set[Provider] = set()

    async def run(self, bundles: Iterator[Bundle], most: int) -> None:
        """Work through the bundles, of which there are at most `most`."""
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(min(self._options.concurrency, most)):
                    workers.create_task(self._work(bundles))
        except* Hopeless as stops:
            self.stopped = str(stops.exceptions[0])
        finally:
            for client in self._clients.values():
                await client.sdk.close()

    def _client(self, provider: Provider) -> ModelClient:
        if provider not in self._clients:
            try:
                self._clients[provider] = open_client(provider, self._options.timeout)
            except Exception as error:
                # Proxy and certificate settings are read from the environment here.
                raise Hopeless(f"No connection to {provider.label} could be set up ({_brief(error)}).") from None
        return self._clients[provider]

    async def _work(self, bundles: Iterator[Bundle]) -> None:
        for bundle in bundles:
            attempts = _Attempts()
            for provider in self.usage:
                answers = await self._ask(provider, bundle, attempts)
                if answers:
                    self._deliver(answers)
                    break
            else:
                output = without_keys(attempts.output)[:_OUTPUT_CHARACTERS]
                self._deliver(DeadLetter(bundle, attempts.input, output, attempts.trace, attempts.lasting))

    async def _ask(self, provider: Provider, bundle: Bundle, attempts: _Attempts) -> list[Answer]:
        """The answers, or none once this provider has had its retries."""
        numbers = count(1)
        while True:
            async with self._paces[provider].turn():
                if self._failures[provider] >= FAILURES_IN_A_ROW:
                    attempts.trace.append(f"{provider.label}: not asked, since it had stopped answering")
                    return []
                answers = await self._retry(provider, bundle, attempts, numbers)
                if answers is not None:
                    return answers
            await self._back_off(1)

    async def _retry(
        self, provider: Provider, bundle: Bundle, attempts: _Attempts, numbers: Iterator[int]
    ) -> list[Answer] | None:
        """Try a bundle for one turn. The result is None if the server was overloaded, and it must wait for another."""
        usage, pace, prompt = self.usage[provider], self._paces[provider], bundle.prompt
        failed = 0
        answered = usage.answered
        last_fault = None
        for attempt in numbers:
            await self._wait_to_resume(provider)
            if attempt > 1:
                usage.retries += 1
            load, place = pace.active, f"{provider.label}, attempt {attempt}"
            attempts.input, attempts.lasting = prompt, False
            try:
                return await self._attempt(provider, bundle, attempts)
            except _Refused as refusal:
                attempts.trace.append(f"{place}: the model refused: {_brief(refusal)}")
                attempts.lasting = True
                return []
            except Invalid as error:
                attempts.trace.append(f"{place}: unusable reply: {_brief(error)}")
                failed += 1
                last_fault = None
                prompt = corrected(bundle.prompt, _brief(error))
            except Fault as fault:
                _stop_if_hopeless(provider, fault, provider in self._replied)
                attempts.trace.append(f"{place}: {_brief(fault)}")
                attempts.output, attempts.lasting = fault.body, not fault.is_temporary
                last_fault = fault
                if not fault.is_temporary or fault.retry_after > LONGEST_WAIT:
                    break
                self._resume[provider] = max(self._resume.get(provider, 0), time.monotonic() + fault.retry_after)
                if fault.busy and load > 1:
                    pace.overloaded(load)
                    return None
                # A busy provider that goes on answering other bundles is not failing: this one only waits its turn.
                if not (fault.busy and usage.answered > answered):
                    failed += 1
            if failed > RETRIES:
                break
            answered = usage.answered
            await self._back_off(failed)
        if last_fault:
            self._give_up(provider, last_fault)
        return []

    async def _wait_to_resume(self, provider: Provider) -> None:
        # Another worker may be told to wait longer meanwhile.
        while self._resume.get(provider, 0) > time.monotonic():
            await asyncio.sleep(self._resume[provider] - time.monotonic())

    async def _back_off(self, failed: int) -> None:
        # Jitter keeps the workers from all coming back at once.
        await asyncio.sleep(self._options.backoff * 2 ** max(failed - 1, 0) * random.uniform(0.75, 1.25))

    def _give_up(self, provider: Provider, fault: Fault) -> None:
        self._failures[provider] += _FAILURES_A_TIMEOUT if fault.status == 408 else 1
        if self._failures[provider] >= FAILURES_IN_A_ROW and not (fault.is_temporary or provider in self._replied):
            raise Hopeless(f"{provider} refused every request ({_brief(fault)}). Check the model and the address.")

    async def _attempt(self, provider: Provider, bundle: Bundle, attempts: _Attempts) -> list[Answer]:
        client, usage = self._client(provider), self.usage[provider]
        started = time.monotonic()
        usage.requests += 1
        try:
            reply = await client.send(self._system, attempts.input)
        finally:
            usage.latencies.append(time.monotonic() - started)
        self._paces[provider].replied()
        self._replied.add(provider)
        self._failures[provider] = 0
        usage.input_tokens += reply.input_tokens
        usage.output_tokens += reply.output_tokens
        attempts.output = reply.text or reply.refusal
        if reply.refusal:
            raise _Refused(reply.refusal)
        if reply.unfinished:
            raise Invalid(f"it ended early ({reply.unfinished})")
        answers = read_reply(reply.text, [question.key for question in bundle.questions], provider.model)
        usage.answered += len(answers)
        return [answer._replace(rationale=without_keys(answer.rationale)) for answer in answers]


def _brief(error: Exception) -> str:
    return " ".join(without_keys(str(error)).split())[:_MESSAGE_CHARACTERS]


def _stop_if_hopeless(provider: Provider, fault: Fault, has_replied: bool) -> None:
    """Stop at a fault that the user should hear of, before a dearer provider takes over the whole job."""
    if fault.no_balance:
        raise Hopeless(f"{provider.label} says that the account has no balance left ({_brief(fault)}). Top it up.")
    if fault.spend_limit:
        remedy = "Raise the limit in the provider's console, or wait until it resets."
        raise Hopeless(f"{provider.label} says that a spend limit was reached ({_brief(fault)}). {remedy}")
    if fault.no_workspace:
        raise Hopeless(f"{provider.label} needs the key's workspace ({_brief(fault)}). Put its id in {WORKSPACE}.")
    if fault.no_model:
        remedy = "Correct the model's name, or install that model on the server."
        raise Hopeless(f"{provider.label} does not offer the model “{provider.model}” ({_brief(fault)}). {remedy}")
    if fault.no_route and not has_replied:
        where = f"{provider.label} takes no requests at {provider.base_url}"
        raise Hopeless(f"{where} ({_brief(fault)}). {_address_remedy(provider)}")
    if fault.bad_key:
        what = "refused the key" if provider.key else "wants a key"
        raise Hopeless(f"{provider.label} {what} ({_brief(fault)}). Check {provider.key_variable}.")


def _address_remedy(provider: Provider) -> str:
    url = provider.base_url.removesuffix("/chat/completions").removesuffix("/messages")
    if provider.name == "anthropic":
        url = url.removesuffix("/v1")
    elif provider.name == "openai" and not url.endswith("/v1"):
        url += "/v1"
    return "Check the base URL and the model's name." if url == provider.base_url else f"Try the base URL {url}."
