"""How each service is asked, and what is kept of its replies."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from http import HTTPStatus
from typing import Any, Protocol
from urllib.parse import quote
from xml.etree.ElementTree import Element, tostring

import orjson
from defusedxml.ElementTree import ParseError, fromstring

from webapp.common.parts import in_parts
from webapp.kinds.papers.reading.identifiers import bare_doi
from webapp.kinds.papers.references.types import CROSSREF, OPENALEX, PUBMED
from webapp.lookups.client import Garbled, Parsed, ServiceClient
from webapp.lookups.options import KEYS

Found = dict[str, list[Any]]
"""The works for each value that the reply settles. The others are asked again."""

SLOWNESS = 1.0
"""A factor on the pause between two requests."""
_CANDIDATES = 5
_OF_CROSSREF = (
    "DOI", "type", "title", "subtitle", "author", "issued", "container-title", "short-container-title", "ISSN", "ISBN",
    "volume", "issue", "page", "article-number", "abstract", "updated-by", "relation",
)  # fmt: skip
_OF_OPENALEX = "id,doi,ids,title,publication_year,type,biblio,authorships,primary_location,abstract_inverted_index"
_MOST_PMIDS = 1000
"""The most PMIDs that one search gives. A DOI that more papers share is a supplement's, and no use."""
_FETCHED_AT_ONCE = 200
_SEARCHED_AT_ONCE = 100
_CROSSREF_AT_ONCE = 50
_OPENALEX_AT_ONCE = 100


class Service(Protocol):
    client: ServiceClient

    def at_once(self, label: str, value: str) -> int:
        """Return how many such values one request may hold."""

    def ask(self, label: str, values: Sequence[str]) -> Found: ...


def _base(service: str, usual: str) -> str:
    return os.environ.get(f"TWINSIFT_{service.upper()}_URL") or usual


def _key(service: str) -> str:
    return os.environ.get(KEYS[service], "").strip()


def _sorted_out(values: Sequence[str], works: Sequence[Any], value_of: Callable[[Any], str], is_whole: bool) -> Found:
    """Sort works by the value that each answers. Only a reply that is whole shows that a value is unknown."""
    found: Found = {value: [] for value in values}
    for work in works:
        found.get(value_of(work), []).append(work)
    return found if is_whole else {value: its_works for value, its_works in found.items() if its_works}


def _required(parsed: Parsed | None) -> Parsed:
    """Refuse a 404 from an address that lists works, which is there even when the list is empty."""
    if parsed is None:
        raise Garbled("it answered with status 404")
    return parsed


class Crossref:
    def __init__(self, contact: str) -> None:
        base = _base(CROSSREF, "https://api.crossref.org")
        requests_a_second = 3 if contact else 1
        self.client = ServiceClient(base, SLOWNESS / requests_a_second, {"mailto": contact})

    def at_once(self, label: str, value: str) -> int:
        # A comma parts the terms of a filter.
        return 1 if label == "citation" or "," in value else _CROSSREF_AT_ONCE

    def ask(self, label: str, values: Sequence[str]) -> Found:
        if label == "citation":
            query = {"query.bibliographic": values[0], "rows": str(_CANDIDATES)}
            return _required(self.client.ask("works", query, lambda body: {values[0]: self._page(body)[0]}))
        if "," in values[0]:
            work = self.client.ask(f"works/{quote(values[0], safe='')}", {}, self._one)
            return {values[0]: [work] if work else []}

        def parse(body: bytes) -> Found:
            works, total = self._page(body)
            return _sorted_out(values, works, lambda work: bare_doi(work["DOI"]), len(works) >= total)

        query = {"filter": ",".join(f"doi:{value}" for value in values), "rows": str(len(values))}
        return _required(self.client.ask("works", query, parse))

    def _one(self, body: bytes) -> dict[str, Any]:
        return self._trimmed(orjson.loads(body)["message"])

    def _page(self, body: bytes) -> tuple[list[Any], int]:
        message = orjson.loads(body)["message"]
        return list(map(self._trimmed, message["items"])), int(message["total-results"])

    @staticmethod
    def _trimmed(work: dict[str, Any]) -> dict[str, Any]:
        kept = {key: work[key] for key in _OF_CROSSREF if work.get(key)}
        names = ("given", "family", "suffix", "name")
        kept["author"] = [{key: one[key] for key in names if key in one} for one in kept.get("author", ())]
        return kept | {"DOI": work["DOI"]}


class PubMed:
    def __init__(self, contact: str) -> None:
        base = _base(PUBMED, "https://eutils.ncbi.nlm.nih.gov/entrez/eutils")
        key = _key(PUBMED)
        always = {"db": "pubmed", "tool": "twinsift", "email": contact, "api_key": key}
        # A little slower than the limits of 10 and 3 a second, since requests do not arrive as evenly as they leave.
        seconds_apart = 0.11 if key else 0.37
        self.client = ServiceClient(base, SLOWNESS * seconds_apart, always)

    def at_once(self, label: str, value: str) -> int:
        return _FETCHED_AT_ONCE if label == "pmid" else _SEARCHED_AT_ONCE

    def ask(self, label: str, values: Sequence[str]) -> Found:
        pmids, is_whole = (list(values), True) if label == "pmid" else self._search(values)
        if not is_whole and len(values) > 1:
            return {}
        articles = []
        for some in in_parts(pmids, _FETCHED_AT_ONCE):
            query = {"retmode": "xml", "id": ",".join(some)}
            articles += _required(self.client.ask("efetch.fcgi", query, self._articles, post=True))
        found = _sorted_out(values, articles, partial(self._identifier, label), is_whole=True)
        return {value: list(map(self._trimmed, its_articles)) for value, its_articles in found.items()}

    def _search(self, dois: Sequence[str]) -> tuple[list[str], bool]:
        """Return the PMIDs that these DOIs have, and whether those are all."""

        def parse(body: bytes) -> tuple[list[str], bool]:
            result = orjson.loads(body)["esearchresult"]
            return [str(int(pmid)) for pmid in result["idlist"]], len(result["idlist"]) >= int(result["count"])

        term = " OR ".join('"{}"[aid]'.format(doi.replace('"', " ")) for doi in dois)
        query = {"retmode": "json", "retmax": str(_MOST_PMIDS), "term": term}
        return _required(self.client.ask("esearch.fcgi", query, parse, post=True))

    @staticmethod
    def _articles(body: bytes) -> list[Element]:
        try:
            root = fromstring(body)
        except ParseError as error:
            raise ValueError from error
        if root.tag != "PubmedArticleSet" or root.find("ERROR") is not None:
            raise ValueError
        return [one for one in root if one.tag in ("PubmedArticle", "PubmedBookArticle")]

    @staticmethod
    def _identifier(label: str, article: Element) -> str:
        if label == "pmid":
            return article.findtext("*/PMID", "").strip()
        doi = article.findtext("*/ArticleIdList/ArticleId[@IdType='doi']")
        return bare_doi(doi or article.findtext(".//ELocationID[@EIdType='doi']", ""))

    @staticmethod
    def _trimmed(article: Element) -> str:
        for parent in list(article.iter()):
            for child in list(parent):
                is_reference = child.tag == "ReferenceList" or child.get("RefType") == "Cites"
                if is_reference or child.tag in ("AffiliationInfo", "MeshHeadingList", "GrantList", "History"):
                    parent.remove(child)
        return re.sub(r"\n\s+", "\n", tostring(article, "unicode")).strip()


class OpenAlex:
    def __init__(self) -> None:
        self.client = ServiceClient(
            _base(OPENALEX, "https://api.openalex.org"),
            seconds_apart=SLOWNESS * 0.2,
            always={"api_key": _key(OPENALEX)},
            refusals={HTTPStatus.TOO_MANY_REQUESTS: "today's allowance is spent"},
        )

    def at_once(self, label: str, value: str) -> int:
        return 1 if self._would_break_a_filter(value) else _OPENALEX_AT_ONCE

    @staticmethod
    def _would_break_a_filter(value: str) -> bool:
        return not set(value).isdisjoint(",|+!")

    def ask(self, label: str, values: Sequence[str]) -> Found:
        query = {"select": f"{_OF_OPENALEX},is_retracted"}
        if self._would_break_a_filter(values[0]):
            path = f"works/{label}:{quote(values[0], safe='')}"
            work = self.client.ask(path, query, lambda body: self._trimmed(orjson.loads(body)))
            return {values[0]: [work] if work else []}

        def value_of(work: dict[str, Any]) -> str:
            if label == "doi":
                return bare_doi(work.get("doi") or "")
            return str(work["ids"].get("pmid", "")).rstrip("/").rpartition("/")[2]

        def parse(body: bytes) -> Found:
            reply = orjson.loads(body)
            works = list(map(self._trimmed, reply["results"]))
            return _sorted_out(values, works, value_of, len(works) >= reply["meta"]["count"])

        query |= {"filter": f"{label}:{'|'.join(values)}", "per_page": str(_OPENALEX_AT_ONCE)}
        return _required(self.client.ask("works", query, parse))

    @staticmethod
    def _trimmed(work: dict[str, Any]) -> dict[str, Any]:
        people = ((one.get("author") or {}).get("display_name") for one in work.get("authorships") or ())
        venue = ((work.get("primary_location") or {}).get("source") or {}).get("display_name")
        return work | {
            "ids": work.get("ids") or {},
            "authorships": [{"author": {"display_name": name}} for name in people if name],
            "primary_location": {"source": {"display_name": venue}},
        }


def every(contact: str) -> dict[str, Service]:
    return {CROSSREF: Crossref(contact), PUBMED: PubMed(contact), OPENALEX: OpenAlex()}
