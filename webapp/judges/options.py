"""Who is to judge, and where each provider's key may go. Nothing here connects to anything."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from webapp.common.errors import InputError

JUDGES = ("auto", "none", "deepseek", "anthropic", "openai")
ASKS = ("unsure", "wide")
SERVER_KEY = "TWINSIFT_API_KEY"
"""The key of a compatible server that is not the one `OPENAI_API_KEY` belongs to."""
WORKSPACE = "ANTHROPIC_WORKSPACE_ID"
"""Names the workspace, for an Anthropic key that is not tied to one."""
WORKSPACE_HEADER = "anthropic-workspace-id"


class BadOption(InputError):
    """A wrong option. The message speaks of the command's flags, and a form can find its own field by `option`."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


class _Service(NamedTuple):
    label: str
    key_variable: str
    url_variable: str
    url: str
    model: str
    family: str
    """How the names of its models start."""


_HOSTED = {
    "deepseek": _Service(
        "DeepSeek", "DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "https://api.deepseek.com", "deepseek-flash", "deepseek"
    ),
    "anthropic": _Service(
        "Anthropic",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        "claude-sonnet-4-6",
        "claude",
    ),
}
_OPENAI_URL = "https://api.openai.com/v1"
_RETIRED = {"deepseek-chat": "deepseek-flash"}
_KEY_VARIABLES = (*(service.key_variable for service in _HOSTED.values()), "OPENAI_API_KEY", SERVER_KEY)
_SHORTEST_SECRET = 6
"""A shorter key is a placeholder, and hiding it would garble ordinary words."""


@dataclass(frozen=True)
class JudgeOptions:
    """How to judge. They hold no key, so they are safe to store and to log."""

    judge: str = "none"
    model: str = ""
    base_url: str = ""
    concurrency: int = 100
    ask: str = "unsure"
    context: str = ""
    """What the records are about, in the user's words."""
    recheck_model: str = ""
    recheck_share: float = 0.1
    timeout: float = 180.0
    """Seconds for one request, from connecting to its last byte."""
    backoff: float = 1.0
    """Seconds before the first retry. Each later one waits twice as long."""

    def __post_init__(self) -> None:
        for name, value, choices in (("judge", self.judge, JUDGES), ("ask", self.ask, ASKS)):
            if value not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        if self.concurrency < 1:
            raise BadOption("concurrency", f"The concurrency must be 1 or more, not {self.concurrency}.")
        if not 0 <= self.recheck_share <= 1:
            raise InputError(f"The share to re-check must be a number from 0 to 1, not {self.recheck_share}.")
        if not self.timeout > 0:
            raise InputError(f"The timeout must be more than 0 seconds, not {self.timeout}.")
        if self.base_url:
            _checked_url(self.base_url, "The base URL")


@dataclass(frozen=True)
class Provider:
    name: str
    label: str
    model: str
    base_url: str
    key_variable: str
    key: str = field(repr=False)
    workspace: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.label} ({self.model} at {self.base_url})"


def available() -> list[str]:
    """The judges whose key is in the environment."""
    hosted = [name for name, service in _HOSTED.items() if _variable(service.key_variable)]
    return hosted + (["openai"] if _variable("OPENAI_API_KEY") or _variable(SERVER_KEY) else [])


def providers(options: JudgeOptions) -> list[Provider]:
    """The providers to ask, in fallback order."""
    if options.judge == "none":
        return []
    if options.judge == "openai":
        return [_compatible(options.model, options.base_url)]
    if options.judge != "auto":
        return [_hosted(options.judge, options.model, options.base_url)]
    if options.base_url:
        raise BadOption(
            "judge", "With a base URL, name the judge too (openai, for a local server), so that no key strays."
        )
    names = [name for name in available() if name in _HOSTED]
    owner = _owner(options.model) or next(iter(names), "")
    return [_hosted(name, options.model if name == owner else "") for name in names]


def rechecker(options: JudgeOptions) -> Provider | None:
    """Who gives the second opinion: the provider that has that model, or else the first one."""
    if not (options.recheck_model and options.recheck_share):
        return None
    chosen = providers(options)
    if not chosen:
        return None
    if options.judge == "openai":
        return _compatible(options.recheck_model, options.base_url)
    name = _owner(options.recheck_model) or chosen[0].name
    return _hosted(name, options.recheck_model, options.base_url if name == options.judge else "")


def without_keys(text: str) -> str:
    """The text with every key hidden. Servers echo keys in errors, so all that they say passes through here."""
    for key in sorted(map(_variable, _KEY_VARIABLES), key=len, reverse=True):
        if len(key) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]")
    return text


def _owner(model: str) -> str:
    return next((name for name, service in _HOSTED.items() if model.startswith(service.family)), "")


def _hosted(name: str, model: str, base_url: str = "") -> Provider:
    service = _HOSTED[name]
    key = _key(service.key_variable)
    if not key:
        raise InputError(f"{service.label} needs a key: set {service.key_variable} in the environment.")
    url = _checked_url(base_url or _variable(service.url_variable) or service.url, service.url_variable)
    model = _RETIRED.get(model, model) or service.model
    workspace = _workspace() if name == "anthropic" else ""
    return Provider(name, service.label, model, url, service.key_variable, key, workspace)


def _workspace() -> str:
    """The id of the Anthropic workspace. The SDK's users give it as a custom header, and no other of those is taken."""
    headers = (line.partition(":") for line in _variable("ANTHROPIC_CUSTOM_HEADERS").splitlines())
    custom = (value.strip() for name, _, value in headers if name.strip().lower() == WORKSPACE_HEADER)
    workspace = _variable(WORKSPACE) or next(custom, "")
    if not (workspace.isascii() and workspace.isprintable()):
        raise InputError(f"The workspace's id holds a character that no id has. Copy it into {WORKSPACE} again.")
    return workspace


def _compatible(model: str, base_url: str) -> Provider:
    home = _variable("OPENAI_BASE_URL").rstrip("/")
    if not (base_url or home):
        raise BadOption(
            "base_url", "The judge openai needs a base URL (--base-url), such as http://localhost:11434/v1."
        )
    if not model:
        raise BadOption("model", "The judge openai needs the name of a model on that server (--model).")
    url = _checked_url(base_url or home, "OPENAI_BASE_URL")
    # OPENAI_API_KEY goes only where the environment itself would send it, never to any server that is named.
    variable = "OPENAI_API_KEY" if url == (home or _OPENAI_URL) and not _variable(SERVER_KEY) else SERVER_KEY
    return Provider("openai", "OpenAI-compatible server", model, url, variable, _key(variable))


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _key(variable: str) -> str:
    key = _variable(variable)
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a character that no key has. Copy the key again.")
    return key


def _checked_url(url: str, what: str) -> str:
    """The address, if it is safe to log. The messages leave it out, since a wrong one may hold a password."""
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise InputError(f"{what} must be an address such as http://localhost:11434/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"{what} is logged, so it cannot hold a password or a query. Put the key in the environment.")
    return parts.geturl().rstrip("/")
