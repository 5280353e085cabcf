"""A stand-in for Zotero's connector server, on a free port. It answers as Zotero's source says that it does."""

import json
import re
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TARGETS = [
    {"id": "L1", "name": "My Library", "level": 0},
    {"id": "C7", "name": "Review", "level": 1},
    {"id": "C8", "name": "To screen", "level": 2},
    {"id": "C9", "name": "Teaching <b>", "level": 1},
]


class StandIn:
    """`faults` takes the number of an import, from 1, to what goes wrong with it:

    "lose reply"   it saves every item, and closes the connection without an answer
    "fail halfway" it saves half of the items, and answers 500
    "read-only"    it saves nothing, and says why
    "quit after"   it saves and answers, files the items, and then stops listening
    """

    def __init__(self):
        self.port, self.selected, self.faults = 0, "C7", {}
        self.items, self.requests, self.imports = [], [], 0
        self.on_import = lambda: None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """A restart takes the same port, and keeps the library but not the sessions."""
        server = HTTPServer(("127.0.0.1", self.port), _Handler)
        server.zotero, server.timeout = self, 0.02
        self.port, self.sessions, self.running = server.server_port, {}, True

        def serve():
            with server:
                while self.running:
                    server.handle_request()

        self._thread = threading.Thread(target=serve, daemon=True)
        self._thread.start()

    def stop(self):
        self.running = False
        self._thread.join()

    def titles(self, target=None):
        return sorted(item["title"] for item in self.items if target in (None, item["target"]))

    def selected_collection(self):
        name = next((target["name"] for target in TARGETS if target["id"] == self.selected), "A group")
        collection = int(self.selected[1:]) if self.selected.startswith("C") else None
        library = 1 if collection else int(self.selected[1:])
        return 200, {"libraryID": library, "id": collection, "name": name, "targets": TARGETS}

    def save(self, session, text):
        self.imports += 1
        self.on_import()
        fault = self.faults.get(self.imports)
        if not text.startswith("TY  - "):
            return 400, None
        if fault == "read-only":
            return 500, {"libraryEditable": False}
        if session in self.sessions:
            return 409, {"error": "SESSION_EXISTS"}
        records = text.split("ER  - ")[:-1]
        items = [
            {"title": re.search(r"^TI  - (.*)\r", ris, re.MULTILINE)[1], "target": self.selected, "ris": ris}
            for ris in (records[: len(records) // 2] if fault == "fail halfway" else records)
        ]
        self.items += items
        self.sessions[session] = items
        return {"lose reply": (None, None), "fail halfway": (500, None)}.get(fault, (201, items))

    def update_session(self, data):
        if data["sessionID"] not in self.sessions:
            return 400, {"error": "SESSION_NOT_FOUND"}
        self.selected = data["target"]
        for item in self.sessions[data["sessionID"]]:
            item["target"] = data["target"]
        self.running = self.faults.get(self.imports) != "quit after"
        return 200, {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(*((200, "Zotero is running") if self.path == "/connector/ping" else (404, None)))

    def do_POST(self):
        zotero, address = self.server.zotero, urlsplit(self.path)
        if "Content-Length" not in self.headers:
            return self._answer(400, None)
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self._is_from_browser():
            return None
        if address.path == "/connector/import":
            return self._answer(*zotero.save(parse_qs(address.query)["session"][0], body))
        if self.headers["Content-Type"] != "application/json":
            return self._answer(400, None)
        if address.path == "/connector/getSelectedCollection":
            return self._answer(*zotero.selected_collection())
        if address.path == "/connector/updateSession":
            return self._answer(*zotero.update_session(json.loads(body)))
        return self._answer(404, None)

    def _is_from_browser(self):
        return "Origin" in self.headers or self.headers.get("User-Agent", "").startswith("Mozilla/")

    def _answer(self, status, value):
        """HTTP/1.0 with no length: the body ends where the connection does."""
        self.server.zotero.requests.append(urlsplit(self.path).path)
        if status is None or self._is_from_browser():
            return
        self.send_response(status)
        self.send_header("X-Zotero-Version", "8.0")
        self.end_headers()
        self.wfile.write(b"" if value is None else json.dumps(value).encode())

    def log_message(self, *_):
        pass


def many_papers(numbers):
    """Papers that resemble each other in nothing."""
    return [{"title": sha256(b"%d" % n).hexdigest()[:30], "year": "2020", "doi": f"10.5555/p{n}"} for n in numbers]
