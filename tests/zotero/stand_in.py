"""A stand-in for Zotero's server, on a free port. It answers as Zotero's source says, and as the app was seen to."""

import json
import re
import threading
from datetime import UTC, datetime
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TARGETS = [
    {"id": "L1", "name": "My Library", "level": 0},
    {"id": "C7", "name": "Review", "level": 1},
    {"id": "C8", "name": "To screen", "level": 2},
    {"id": "C9", "name": "Teaching <b>", "level": 1},
    {"id": "L2", "name": "Our lab", "level": 0},
    {"id": "C20", "name": "Shared", "level": 1},
]
LIBRARIES = {"users/0": ("L1", "C7", "C8", "C9"), "groups/4711": ("L2", "C20")}
KEYS = {"C7": "REVW2345", "C8": "SCRN2345", "C9": "TCHG2345", "C20": "SHRD2345"}
PARENTS = {"C8": "C7"}
_LONGEST_SYNCED = 255


def library_of(target):
    return next((path for path, targets in LIBRARIES.items() if target in targets), None)


class StandIn:
    """`faults` takes the number of an import, from 1, to what goes wrong with it:

    "lose reply"   it saves every item, and closes the connection without an answer
    "hang"         it saves half of the items, closes the connection, and saves the rest on `finish`
    "fail halfway" it saves half of the items, and answers 500
    "read-only"    it saves nothing, and says why
    "quit after"   it saves and answers, files the items, and then stops listening
    """

    def __init__(self):
        self.port, self.selected, self.faults = 0, "C7", {}
        self.items, self.requests, self.parts = [], [], []
        self.touched = set()
        """The libraries that an item has ever been saved in, whose sync logs would show it."""
        self.automatic_tags, self.api_is_on = True, False
        self.on_import = lambda: None
        self.finish = lambda: None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """A restart takes the same port, and keeps the library but not the sessions."""
        server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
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

    def blocks_sync(self):
        names = (name for item in self.items for name in re.findall(r"^(?:KW|AU|A\d)  - (.*)\r", item["ris"], re.M))
        return any(len(name) > _LONGEST_SYNCED for name in names)

    def selected_collection(self):
        collection = int(self.selected[1:]) if self.selected.startswith("C") else None
        library = LIBRARIES[library_of(self.selected)][0] if collection else self.selected
        return 200, {"libraryID": int(library[1:]), "id": collection, "targets": TARGETS}

    def hold(self, text, target, added=None):
        """Put the items of a RIS file into a collection."""
        items = []
        for ris in text.split("ER  - ")[:-1]:
            keywords = re.findall(r"^KW  - (.*)\r", ris, re.M) if self.automatic_tags else []
            item = {"title": re.search(r"^TI  - (.*)\r", ris, re.M)[1], "target": target, "ris": ris}
            item["dateAdded"] = (added or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ")
            items.append(item | {"tags": [{"tag": keyword, "type": 1} for keyword in keywords]})
            self.touched.add(library_of(target))
        self.items += items
        return items

    def save(self, session, text):
        records, target = [f"{ris}ER  - " for ris in text.split("ER  - ")[:-1]], self.selected
        self.parts.append(len(records))
        self.on_import()
        fault = self.faults.get(len(self.parts))
        if not text.startswith("TY  - "):
            return 400, None
        if fault == "read-only":
            return 500, {"libraryEditable": False}
        if session in self.sessions:
            return 409, {"error": "SESSION_EXISTS"}
        saved = len(records) // 2 if fault in ("fail halfway", "hang") else len(records)
        items = self.sessions[session] = self.hold("".join(records[:saved]), target)
        if fault == "hang":
            self.finish = lambda: self.hold("".join(records[saved:]), target)
        return {"lose reply": (None, None), "hang": (None, None), "fail halfway": (500, None)}.get(fault, (201, items))

    def save_items(self, data):
        if data["sessionID"] in self.sessions:
            return 409, {"error": "SESSION_EXISTS"}
        self.sessions[data["sessionID"]] = data["items"]
        return 201, None

    def update_session(self, data):
        if data["sessionID"] not in self.sessions:
            return 400, {"error": "SESSION_NOT_FOUND"}
        self.selected, items = data["target"], self.sessions[data["sessionID"]]
        for item in items:
            item["target"] = data["target"]
            self.touched.add(library_of(data["target"]))
        if items and self.faults.get(len(self.parts)) == "quit after":
            self.stop()
        return 200, {}

    def api(self, path, query):
        """The status, the body, and the number of all results."""
        if not self.api_is_on:
            return 403, "Local API is not enabled", None
        library, rest = re.fullmatch(r"/api/(\w+/\d+)/(.*)", path).groups()
        if rest == "groups":
            found = [{"id": 4711, "name": "Our lab"}]
        elif rest == "collections":
            found = [
                {
                    "key": KEYS[one["id"]],
                    "name": one["name"],
                    "parentCollection": KEYS.get(PARENTS.get(one["id"]), False),
                }
                for one in TARGETS
                if one["id"] in LIBRARIES[library][1:]
            ]
        else:
            # It does not descend into subcollections, and an unknown key gives the whole library.
            wanted = [target for target, key in KEYS.items() if f"/{key}/" in path] or LIBRARIES[library]
            found = [item for item in self.items if item["target"] in wanted or item.get("also") in wanted]
            found = sorted(found, key=lambda item: item["dateAdded"], reverse=query.get("direction") != "asc")
        start = int(query.get("start", 0))
        page = found[start : start + int(query.get("limit", len(found)))]
        if query.get("format") == "ris":
            return 200, "".join(_exported(item["ris"]) for item in page), len(found)
        return 200, [{"data": one} for one in page], len(found)


def _exported(ris):
    """Zotero's RIS has the notes as HTML, and leaves Extra out."""
    without_extra = re.sub(r"^M2  - .*\n", "", ris.lstrip(), flags=re.M)
    return re.sub(r"^N1  - (.*)\r", r"N1  - <p>\1</p>\r", without_extra, flags=re.M) + "ER  - \r\n\r\n"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path.startswith("/api/"):
            return self._answer(*self.server.zotero.api(address.path, dict(parse_qsl(address.query))))
        return self._answer(*((200, "Zotero is running") if self.path == "/connector/ping" else (404, None)))

    def do_POST(self):
        zotero, address = self.server.zotero, urlsplit(self.path)
        if "Content-Length" not in self.headers:
            return self._answer(400, None)
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self._is_from_browser():
            return None
        if address.path == "/connector/import":
            return self._answer(*zotero.save(dict(parse_qsl(address.query))["session"], body))
        if self.headers["Content-Type"] != "application/json":
            return self._answer(400, None)
        if address.path == "/connector/getSelectedCollection":
            return self._answer(*zotero.selected_collection())
        if address.path == "/connector/saveItems":
            return self._answer(*zotero.save_items(json.loads(body)))
        if address.path == "/connector/updateSession":
            return self._answer(*zotero.update_session(json.loads(body)))
        return self._answer(404, None)

    def _is_from_browser(self):
        return "Origin" in self.headers or self.headers.get("User-Agent", "").startswith("Mozilla/")

    def _answer(self, status, value, total=None):
        """HTTP/1.0 with no length: the body ends where the connection does."""
        self.server.zotero.requests.append(urlsplit(self.path).path)
        if status is None or self._is_from_browser():
            return
        self.send_response(status)
        self.send_header("X-Zotero-Version", "8.0")
        if total is not None:
            self.send_header("Total-Results", str(total))
        self.end_headers()
        self.wfile.write(b"" if value is None else (value if isinstance(value, str) else json.dumps(value)).encode())

    def log_message(self, *_):
        pass


def many_papers(numbers):
    """Papers that resemble each other in nothing."""
    return [{"title": sha256(b"%d" % n).hexdigest()[:30], "year": "2020", "doi": f"10.5555/p{n}"} for n in numbers]
