"""One request to one provider, through its official SDK, which is imported only here and only when needed."""

import asyncio
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import orjson

from webapp import __version__
from webapp.judges.options import WORKSPACE_HEADER, Provider
from webapp.judges.prompts import SCHEMA

MAX_TOKENS = 8000
"""Far more than the verdicts need, because a model's thinking counts too."""
_CONNECT_SECONDS = 10.0
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "anthropic-version"}
_RAW_MARK = "x-stainless-raw-response"
"""The SDKs read this header back from the request, to know that the raw response is wanted."""
_SHORT_LIMIT_SECONDS = 3600
"""A limit that ends sooner than this is on the rate of requests, and not on spending."""
_FINISHED = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
_REFUSED = ("refusal", "content_filter")
_SPEND_LIMIT = re.compile(r"(?:usage|spend(?:ing)?|billing|credit|key)[ _](?:hard[ _])?(?:limit|cap)|budget has", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(?:invalid|unknown|no such|valid|access to)[ _]model|not_found_error.{0,30}model:"
    r"|\bmodel\b.{0,120}(?:not found|not exist|retired|decommissioned)",
    re.I,
)


class ModelReply(NamedTuple):
    text: str
    unfinished: str
    """The provider's word for why the model stopped early, if it did."""
    input_tokens: int
    output_tokens: int
    refusal: str = ""
    """Why the model would not answer, if it would not."""


class Fault(Exception):
    """A request that gave no reply. `status` is 0 where there was no HTTP error to go by."""

    def __init__(self, message: str, status: int = 0, body: str = "", retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.body = body
        self.retry_after = retry_after

    @property
    def is_temporary(self) -> bool:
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

    @property
    def spend_limit(self) -> bool:
        soon_over = 0 < self.retry_after < _SHORT_LIMIT_SECONDS
        return self.status in (400, 403, 429) and not soon_over and bool(_SPEND_LIMIT.search(self.body))

    @property
    def no_workspace(self) -> bool:
        return self.status == 400 and WORKSPACE_HEADER in self.body.lower()

    @property
    def no_model(self) -> bool:
        return self.status in (400, 403, 404, 422) and bool(_NO_MODEL.search(self.body))

    @property
    def no_route(self) -> bool:
        """Whether the address is wrong. Some servers answer that with a 200, and their web page or a complaint."""
        stray = not self.status and re.match(r"\s*<|.{0,20}Unexpected endpoint", self.body)
        return self.status in (404, 405) or 300 <= self.status < 400 or bool(stray)


class ModelClient(ABC):
    sdk: Any

    def __init__(self, provider: Provider, timeout: float) -> None:
        self.provider = provider
        self.timeout = timeout

    @abstractmethod
    async def post(self, system: str, prompt: str) -> Any:
        """The SDK's raw response. Its parsed one is not validated, and loses the body that a dead letter needs."""

    @abstractmethod
    def read(self, body: Any) -> ModelReply: ...

    def arguments(self, module: Any) -> dict[str, Any]:
        """The arguments of either SDK's constructor. Its own retries are off, so that they do not multiply ours."""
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
        """Drop the headers and credentials that the SDKs add from the environment, whichever server they ask."""
        for name in set(request.headers) - _HEADERS - {_RAW_MARK}:
            del request.headers[name]
        request.headers["User-Agent"] = f"twinsift/{__version__}"
        if self.provider.key:
            request.headers["Authorization"] = f"Bearer {self.provider.key}"
        if self.provider.workspace:
            request.headers[WORKSPACE_HEADER] = self.provider.workspace

    async def send(self, system: str, prompt: str) -> ModelReply:
        """Send one request. It raises `Fault`, and nothing else."""
        try:
            # A deadline for the whole request, since blank keep-alive lines defeat a timeout on each read.
            async with asyncio.timeout(self.timeout):
                response = (await self.post(system, prompt)).http_response
        except TimeoutError:
            raise Fault(f"no reply within {self.timeout:g} seconds", 408) from None
        except Exception as error:
            response = getattr(error, "response", None)
            if response is None:
                raise Fault(f"the connection failed ({error.__cause__ or error})") from None
        if not response.is_success:
            status, wait = response.status_code, _wait(response.headers)
            asked = f" (retry after {wait:.0f} s)" if wait >= 1 else ""
            raise Fault(f"HTTP {status}{asked}{_complaint(response.text)}", status, response.text, wait)
        try:
            return self.read(orjson.loads(response.text))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Fault(f"the response held no reply{_complaint(response.text)}", body=response.text) from None


class _ChatCompletions(ModelClient):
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

    async def send(self, system: str, prompt: str) -> ModelReply:
        with_schema = "json_schema" in self.parameters["response_format"]
        try:
            return await super().send(system, prompt)
        except Fault as fault:
            if with_schema and fault.status in (400, 422) and "response_format" in fault.body:
                self.parameters = {"response_format": {"type": "json_object"}}
                raise Fault("the server takes no schema, so plain JSON mode is used", body=fault.body) from None
            raise

    def read(self, body: Any) -> ModelReply:
        choice, usage = body["choices"][0], body.get("usage") or {}
        message, reason = choice["message"], str(choice.get("finish_reason") or "stop")
        content = message.get("content") or ""
        parts = content if isinstance(content, list) else [{"type": "text", "text": str(content)}]
        text, refusal = _joined(parts, "text"), _joined(parts, "refusal")
        return ModelReply(
            text,
            "" if reason in _FINISHED else reason,
            int(usage.get("prompt_tokens") or 0),
            int(usage.get("completion_tokens") or 0),
            str(message.get("refusal") or refusal) or _refusal(reason, text),
        )


class _Messages(ModelClient):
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

    def read(self, body: Any) -> ModelReply:
        usage = body.get("usage") or {}
        text = _joined(body["content"], "text")
        reason = str(body["stop_reason"])
        return ModelReply(
            text,
            "" if reason in _FINISHED else reason,
            int(usage.get("input_tokens") or 0),
            int(usage.get("output_tokens") or 0),
            _refusal(reason, text),
        )


def open_client(provider: Provider, timeout: float) -> ModelClient:
    if provider.name == "anthropic":
        return _Messages(provider, timeout)
    return _ChatCompletions(provider, timeout)


def _joined(parts: Any, sort: str) -> str:
    """The content of a reply's parts of one sort."""
    return "".join(part[sort] for part in parts if part["type"] == sort)


def _refusal(reason: str, text: str) -> str:
    if reason not in _REFUSED:
        return ""
    return text.strip() or f"it gave no reason ({reason})"


def _complaint(body: str) -> str:
    """The message in an error's body, ready to follow a clause."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        said = orjson.loads(body)
        error = said.get("error", said)
        return f": {error if isinstance(error, str) else error['message']}"
    return ""


def _wait(headers: Any) -> float:
    """The seconds that the server asks us to wait. Retry-After holds a number or a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    return 0
