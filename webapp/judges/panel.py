"""Gets bundles of pairs answered: a bounded number of requests at once, with retries and fallback."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from webapp.judges.answers import Answer
from webapp.judges.clients import Client, Fault, open_client
from webapp.judges.options import JudgeOptions, Provider, without_keys
from webapp.judges.prompts import Bundle, corrected
from webapp.judges.verdicts import Invalid, read_reply

RETRIES = 3
LONGEST_WAIT = 120.0
"""A provider that asks for a longer wait than this is not waited for."""
FAILURES_IN_A_ROW = 5
"""After this many bundles with no reply at all, a provider is left alone for the rest of the run."""
HEAD_START = 3.0
"""The first request goes alone for up to this many seconds, so that a bad key costs one request."""
_OUTPUT_CHARACTERS = 4000
_MESSAGE_CHARACTERS = 400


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


class Stopped(Exception):
    """No retry can help, and the user must act."""


@dataclass
class _Attempts:
    """The last request and response for one bundle, and all that went wrong."""

    input: str = ""
    output: str = ""
    trace: list[str] = field(default_factory=list)


class Panel:
    """Providers in fallback order. `deliver` gets each bundle's answers, or its dead letter."""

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
        self._clients: dict[Provider, Client] = {}
        self._failures: Counter[Provider] = Counter()
        self._heard = asyncio.Event()

    async def run(self, bundles: Iterator[Bundle], most: int) -> None:
        """`most` is an upper bound on the number of bundles."""
        try:
            async with asyncio.TaskGroup() as workers:
                first = workers.create_task(self._work(bundles))
                heard = workers.create_task(self._heard.wait())
                await asyncio.wait((first, heard), timeout=HEAD_START, return_when=asyncio.FIRST_COMPLETED)
                heard.cancel()
                for _ in range(min(self._options.concurrency, most) - 1):
                    workers.create_task(self._work(bundles))
        except* Stopped as stops:
            self.stopped = str(stops.exceptions[0])
        finally:
            for client in self._clients.values():
                await client.sdk.close()

    async def _work(self, bundles: Iterator[Bundle]) -> None:
        for bundle in bundles:
            attempts = _Attempts()
            for provider in self.usage:
                if self._failures[provider] >= FAILURES_IN_A_ROW:
                    attempts.trace.append(f"{provider.label}: not asked, after {FAILURES_IN_A_ROW} failures in a row")
                elif answers := await self._ask(provider, bundle, attempts):
                    self._deliver(answers)
                    break
            else:
                output = without_keys(attempts.output)[:_OUTPUT_CHARACTERS]
                self._deliver(DeadLetter(bundle, attempts.input, output, attempts.trace))

    async def _ask(self, provider: Provider, bundle: Bundle, attempts: _Attempts) -> list[Answer]:
        """The answers, or none once this provider has had its retries."""
        prompt, replied = bundle.prompt, False
        for retry in range(RETRIES + 1):
            attempts.input = prompt
            self.usage[provider].retries += bool(retry)
            # Jitter keeps the workers from all coming back at once.
            wait = self._options.backoff * 2**retry * random.uniform(0.75, 1.25)
            try:
                return await self._attempt(provider, bundle, attempts)
            except Invalid as error:
                problem, again, replied = f"the reply could not be used: {_brief(error)}", True, True
                prompt = corrected(bundle.prompt, _brief(error))
            except Fault as fault:
                _stop_if_hopeless(provider, fault)
                attempts.output = fault.body
                problem, again = _brief(fault), fault.passing
                if fault.retry_after > LONGEST_WAIT:
                    problem, again = f"{problem} (it asks for a wait of {fault.retry_after:.0f} seconds)", False
                wait = max(wait, fault.retry_after)
            self._heard.set()
            attempts.trace.append(f"{provider.label}, attempt {retry + 1}: {problem}")
            if not again or retry == RETRIES:
                break
            await asyncio.sleep(wait)
        self._failures[provider] += not replied
        return []

    async def _attempt(self, provider: Provider, bundle: Bundle, attempts: _Attempts) -> list[Answer]:
        if provider not in self._clients:
            self._clients[provider] = open_client(provider, self._options.timeout)
        usage, started = self.usage[provider], time.monotonic()
        usage.requests += 1
        try:
            reply = await self._clients[provider].send(self._system, attempts.input)
        finally:
            usage.latencies.append(time.monotonic() - started)
        self._heard.set()
        self._failures[provider] = 0
        usage.input_tokens += reply.input_tokens
        usage.output_tokens += reply.output_tokens
        attempts.output = reply.text
        if reply.unfinished:
            raise Invalid(f"it ended early ({reply.unfinished})")
        opinions = read_reply(reply.text, len(bundle.questions))
        usage.answered += len(opinions)
        return [
            Answer(*question.key, same, confidence, without_keys(rationale), provider.model)
            for question, (same, confidence, rationale) in zip(bundle.questions, opinions, strict=True)
        ]


def _brief(error: Exception) -> str:
    return " ".join(without_keys(str(error)).split())[:_MESSAGE_CHARACTERS]


def _stop_if_hopeless(provider: Provider, fault: Fault) -> None:
    """These do not fall back: the user should hear of them before a dearer provider takes the whole job."""
    if fault.no_balance:
        raise Stopped(f"{provider.label} says that the account has no balance left ({_brief(fault)}). Top it up.")
    if fault.bad_key:
        what = "refused the key" if provider.key else "wants a key"
        raise Stopped(f"{provider.label} {what} ({_brief(fault)}). Check {provider.key_variable}.")
