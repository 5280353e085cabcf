"""One request to one provider, through its official SDK, which is imported only here and only when needed."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import orjson

from webapp import __version__
from webapp.judges.options import Provider
from webapp.judges.prompts import SCHEMA

MAX_TOKENS = 8000
"""Far more than the verdicts need, because a model's thinking counts too."""
_CONNECT_SECONDS = 10.0
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "anthropic-version"}
_RAW_MARK = "x-stainless-raw-response"
"""The SDKs read this header back from the request, to know that the raw response is wanted."""


class Reply(NamedTuple):
    text: str
    unfinished: str
    """The provider's word for why the model stopped early, if it did."""
    input_tokens: int
    output_tokens: int


class Fault(Exception):
    """A request that gave no reply. `status` is 0 where there was no HTTP error to go by."""

    def __init__(self, message: str, status: int = 0, body: str = "", retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.body = body
        self.retry_after = retry_after

    @property
    def passing(self) -> bool:
        return self.status in (0, 408, 409, 429) or self.status >= 500

    @property
    def busy(self) -> bool:
        return self.status in (408, 429, 503, 529)

    @property
    def bad_key(self) -> bool:
        return self.status in (401, 403)

    @property
    def no_balance(self) -> bool:
        # OpenAI reports an empty balance as 429, and Anthropic has reported it as 400.
        signs = {429: "insufficient_quota", 400: "credit balance is too low"}
        return self.status == 402 or (self.status in signs and signs[self.status] in self.body)


class Client(ABC):
    sdk: Any

    def __init__(self, provider: Provider, timeout: float) -> None:
        self.provider = provider
        self.timeout = timeout

    @abstractmethod
    async def post(self, system: str, prompt: str) -> Any:
        """The SDK's raw response. Its parsed one is not validated, and loses the body that a dead letter needs."""

    @abstractmethod
    def read(self, body: Any) -> Reply: ...

    def arguments(self, module: Any) -> dict[str, Any]:
        """For either SDK's constructor. Its own retries are off, so that they do not multiply ours."""
        http_client = module.DefaultAsyncHttpxClient(
            follow_redirects=False,
            # A proxy would take records meant for a local model off the machine.
            trust_env=urlsplit(self.provider.base_url).hostname not in _LOOPBACK,
            event_hooks={"request": [self._only_own_headers]},
        )
        return {
            "api_key": self.provider.key or "none",
            "base_url": self.provider.base_url,
            "max_retries": 0,
            "timeout": module.Timeout(None, connect=_CONNECT_SECONDS),
            "http_client": http_client,
        }

    async def _only_own_headers(self, request: Any) -> None:
        """The SDKs add headers and credentials from the environment, whichever server they are pointed at."""
        for name in set(request.headers) - _HEADERS - {_RAW_MARK}:
            del request.headers[name]
        request.headers["User-Agent"] = f"twinsift/{__version__}"
        if self.provider.key:
            request.headers["Authorization"] = f"Bearer {self.provider.key}"

    async def send(self, system: str, prompt: str) -> Reply:
        """Raises `Fault`, and nothing else."""
        try:
            # A deadline for the whole request, since blank keep-alive lines defeat a timeout on each read.
            async with asyncio.timeout(self.timeout):
                response = (await self.post(system, prompt)).http_response
        except TimeoutError:
            raise Fault(f"no reply within {self.timeout:g} seconds", 408) from None
        except Exception as error:
            if (response := getattr(error, "response", None)) is None:
                raise Fault(f"the connection failed ({error.__cause__ or error})") from None
        if not response.is_success:
            status, wait = response.status_code, _wait(response.headers)
            asked = f" (retry after {wait:.0f} s)" if wait >= 1 else ""
            raise Fault(f"HTTP {status}{asked}{_complaint(response.text)}", status, response.text, wait)
        try:
            return self.read(orjson.loads(response.text))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Fault(f"the response held no reply{_complaint(response.text)}", body=response.text) from None


class _ChatCompletions(Client):
    def __init__(self, provider: Provider, timeout: float) -> None:
        import openai

        super().__init__(provider, timeout)
        self.sdk = openai.AsyncOpenAI(**self.arguments(openai))
        self.create = self.sdk.chat.completions.with_raw_response.create
        self.parameters: dict[str, Any]
        if provider.name == "deepseek":
            self.parameters = {
                "response_format": {"type": "json_object"},
                "max_tokens": MAX_TOKENS,
                "temperature": 0,
                "extra_body": {"thinking": {"type": "disabled"}},
            }
        else:
            # Nothing else is sent, since some compatible servers refuse `max_tokens` or `temperature`.
            schema = {"name": "verdicts", "strict": True, "schema": SCHEMA}
            self.parameters = {"response_format": {"type": "json_schema", "json_schema": schema}}

    async def post(self, system: str, prompt: str) -> Any:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        return await self.create(model=self.provider.model, messages=messages, **self.parameters)

    async def send(self, system: str, prompt: str) -> Reply:
        with_schema = "json_schema" in self.parameters["response_format"]
        try:
            return await super().send(system, prompt)
        except Fault as fault:
            if with_schema and fault.status in (400, 422) and "response_format" in fault.body:
                self.parameters = {"response_format": {"type": "json_object"}}
                raise Fault("the server takes no schema, so plain JSON mode is used", body=fault.body) from None
            raise

    def read(self, body: Any) -> Reply:
        choice, usage = body["choices"][0], body.get("usage") or {}
        reason = choice.get("finish_reason") or "stop"
        return Reply(
            str(choice["message"].get("content") or ""),
            "" if reason == "stop" else str(reason),
            int(usage.get("prompt_tokens") or 0),
            int(usage.get("completion_tokens") or 0),
        )


class _Messages(Client):
    def __init__(self, provider: Provider, timeout: float) -> None:
        import anthropic

        super().__init__(provider, timeout)
        self.sdk = anthropic.AsyncAnthropic(**self.arguments(anthropic), open_telemetry=False)
        self.create = self.sdk.messages.with_raw_response.create

    async def post(self, system: str, prompt: str) -> Any:
        return await self.create(
            model=self.provider.model,
            max_tokens=MAX_TOKENS,
            system=system,
            messages=[{"role": "user", "content": prompt}],
            output_config={"format": {"type": "json_schema", "schema": SCHEMA}},
        )

    def read(self, body: Any) -> Reply:
        usage = body.get("usage") or {}
        return Reply(
            "".join(block["text"] for block in body["content"] if block["type"] == "text"),
            "" if body["stop_reason"] == "end_turn" else str(body["stop_reason"]),
            int(usage.get("input_tokens") or 0),
            int(usage.get("output_tokens") or 0),
        )


def open_client(provider: Provider, timeout: float) -> Client:
    return (_Messages if provider.name == "anthropic" else _ChatCompletions)(provider, timeout)


def _complaint(body: str) -> str:
    """The message in an error's body, ready to follow a clause."""
    with suppress(ValueError, LookupError, TypeError):
        error = orjson.loads(body)["error"]
        return f": {error if isinstance(error, str) else error['message']}"
    return ""


def _wait(headers: Any) -> float:
    """Retry-After holds seconds or a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    return 0
