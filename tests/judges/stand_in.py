"""A loopback server that speaks the chat-completions and messages protocols as their providers document them.

    with StandIn(same=lambda a, b: True) as server:
        run("--judge", "openai", "--base-url", server.url, "--model", "any")

`script` lists what the first requests get, and `then` what the rest get. Each is a function of the request, such as
`status(429, retry_after=1)` or `hang`.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic

ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    time: float
    server: "StandIn"
    handler: BaseHTTPRequestHandler

    @property
    def anthropic(self):
        return self.path.endswith("/v1/messages")

    @property
    def system(self):
        return self.body["system"] if self.anthropic else self.body["messages"][0]["content"]

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def pairs(self):
        return json.JSONDecoder().raw_decode(self.prompt)[0]

    def verdicts(self):
        return [{"pair": pair["pair"], **self.server.verdict(pair["a"], pair["b"])} for pair in self.pairs]

    def send(self, code, body, headers=None):
        payload = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.server.leave(self)
        self.handler.send_response(code)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(payload),
            **(headers or {}),
        }.items():
            self.handler.send_header(name, str(value))
        self.handler.end_headers()
        self.handler.wfile.write(payload)

    def reply(self, text, finished=True):
        common = {"id": "1", "model": self.body["model"]}
        if self.anthropic:
            body = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": text}],
                "stop_reason": "end_turn" if finished else "max_tokens",
                "usage": {"input_tokens": 100, "output_tokens": 20},
            }
        else:
            message = {"role": "assistant", "content": text}
            body = {
                "object": "chat.completion",
                "created": 0,
                "choices": [{"index": 0, "message": message, "finish_reason": "stop" if finished else "length"}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
            }
        self.send(200, common | body)


def answer(request):
    request.reply(json.dumps({"verdicts": request.verdicts()}))


def says(text):
    return lambda request: request.reply(text)


def edited(change):
    """A reply whose list of verdicts has been through `change`."""
    return lambda request: request.reply(json.dumps({"verdicts": change(request.verdicts())}))


def truncated(request):
    """Whole JSON, so that only the reason for stopping gives it away."""
    request.reply(json.dumps({"verdicts": request.verdicts()}), finished=False)


def status(code, message="It failed.", retry_after=None, **details):
    def respond(request):
        error = {"type": ERROR_TYPES.get(code, "api_error"), "message": message, **details}
        body = {"type": "error", "error": error} if request.anthropic else {"error": error}
        request.send(code, body, {} if retry_after is None else {"Retry-After": retry_after})

    return respond


def slow(seconds):
    def respond(request):
        request.server.closing.wait(seconds)
        answer(request)

    return respond


def in_turn(seconds, refuse=None):
    """Works on one request at a time, even on those whose client has gone. Others queue, or get `refuse`."""
    working = threading.Lock()

    def respond(request):
        if not working.acquire(blocking=refuse is None):
            return refuse(request)
        request.server.closing.wait(seconds)
        working.release()
        return answer(request)

    return respond


def chooses(finish_reason="stop", **message):
    """A compatible server's reply. A callable in `message` is given the verdicts as text."""

    def respond(request):
        text = json.dumps({"verdicts": request.verdicts()})
        filled = {name: value(text) if callable(value) else value for name, value in message.items()}
        request.send(200, {"choices": [{"message": filled, "finish_reason": finish_reason}]})

    return respond


def hang(request):
    request.server.closing.wait()


def keep_alive(request):
    """DeepSeek under load: a 200, and then blank lines without end."""
    request.handler.send_response(200)
    request.handler.send_header("Content-Type", "application/json")
    request.handler.end_headers()
    while not request.server.closing.wait(0.02):
        request.handler.wfile.write(b"\n")


def _protocol_error(request):
    """What the provider would refuse."""
    body = request.body
    if request.anthropic:
        if not ("anthropic-version" in request.headers and "max_tokens" in body):
            return status(400, "anthropic-version and max_tokens are required")
    elif not request.path.endswith("/chat/completions"):
        return status(404, "No such route")
    elif body["model"] == "deepseek-chat":
        return status(400, "Model Not Exist")
    elif body["model"].startswith("deepseek") and body["response_format"]["type"] != "json_object":
        return status(400, "This response_format type is unavailable")
    elif body["response_format"]["type"] == "json_object" and "json" not in request.system + request.prompt:
        return status(400, "The prompt must contain the word 'json'")
    return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class StandIn:
    def __init__(self, *script, then=answer, same=lambda a, b: True, confidence="high"):
        self.script, self.then, self.same, self.confidence = list(script), then, same, confidence
        self.requests = []
        self.connections = 0
        self.most_at_once = 0
        self.closing = threading.Event()
        self._open = set()
        self._lock = threading.Lock()
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def setup(self):
                stand_in.connections += 1
                super().setup()

            def do_POST(self):
                with suppress(OSError, json.JSONDecodeError):  # The client may have gone.
                    stand_in._serve(self)

            def log_message(self, *_):
                pass

        self._server = _Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def verdict(self, a, b):
        same = self.same(a, b)
        rationale = "They describe one thing." if same else "They describe two things."
        return {"decision": "yes" if same else "no", "confidence": self.confidence, "rationale": rationale}

    def leave(self, request):
        with self._lock:
            self._open.discard(id(request))

    def _serve(self, handler):
        body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in handler.headers.items()}
        request = Request(handler.path, headers, body, monotonic(), self, handler)
        with self._lock:
            self.requests.append(request)
            self._open.add(id(request))
            self.most_at_once = max(self.most_at_once, len(self._open))
            respond = _protocol_error(request) or (self.script.pop(0) if self.script else self.then)
        respond(request)
