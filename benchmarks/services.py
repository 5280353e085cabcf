"""A stand-in for Crossref, PubMed and OpenAlex on 127.0.0.1, so that a look-up can be disturbed without a network."""

import csv
import io
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit


class Services(ThreadingHTTPServer):
    """Its Crossref knows every paper with a DOI in a file of `invented.searches`. The other two know none."""

    def __init__(self, file: bytes) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._rows = {row["doi"]: row for row in csv.DictReader(io.StringIO(file.decode()))}
        self.requests: list[str] = []
        base = f"http://127.0.0.1:{self.server_port}"
        self.environment = {
            f"TWINSIFT_{name.upper()}_URL": f"{base}/{name}" for name in ("crossref", "pubmed", "openalex")
        }
        """The variables that send a process's look-ups here, past any proxy."""
        self.environment["no_proxy"] = "127.0.0.1"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def reply(self, address: str) -> dict[str, Any]:
        self.requests.append(address)
        if address.startswith("/pubmed/"):
            return {"esearchresult": {"count": "0", "idlist": []}}
        if address.startswith("/openalex/"):
            return {"meta": {"count": 0}, "results": []}
        terms = dict(parse_qsl(urlsplit(address).query))["filter"].split(",")
        works = [self._work(term.removeprefix("doi:")) for term in terms]
        return {"message": {"total-results": len(works), "items": works}}

    def _work(self, doi: str) -> dict[str, Any]:
        """Describe a paper as Crossref does, with an abstract that its records lack."""
        row = self._rows[doi]
        return {
            "DOI": doi,
            "type": "journal-article",
            "title": [row["title"]],
            "issued": {"date-parts": [[int(row["year"])]]},
            "author": [{"family": name.split(",")[0].strip()} for name in row["author"].split(" and ")],
            "abstract": f"<jats:p>This is the abstract of the paper {doi}, which only Crossref has.</jats:p>",
        }


class _Handler(BaseHTTPRequestHandler):
    server: Services

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps(self.server.reply(self.path)).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def handle(self) -> None:
        with suppress(ConnectionError):  # Whoever asked has been killed.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the requests off the terminal."""
