"""Stand-ins for Crossref, PubMed and OpenAlex on one free port. They answer as the services' documentation says."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

from tests.papers.making import TITLE

ABSTRACT = "Where marsh was lost, storms did a third more damage."
PEOPLE = (("Ngozi", "Okafor"), ("Per", "Lindqvist"))


def work(doi="10.5555/jcr.44", title=TITLE, people=PEOPLE, year=2021, **more):
    """Crossref's record of the article in `making`."""
    place = {"container-title": ["Journal of Coastal Risk"], "volume": "12", "issue": "3", "page": "44-58"}
    found = {"DOI": doi.upper(), "type": "journal-article", "title": [title], "issued": {"date-parts": [[year, 3]]}}
    found["author"] = [{"given": given, "family": family, "affiliation": []} for given, family in people]
    found["reference"] = [{"key": "ref1", "DOI": "10.5555/cited"}]
    return found | place | {key.replace("_", "-"): value for key, value in more.items()}


def jats(text):
    return f"<jats:title>Abstract</jats:title><jats:p>{text}</jats:p>"


def update(kind, year=2026, source="publisher"):
    when = {"date-parts": [[year, 7, 3]], "date-time": f"{year}-07-03T00:00:00Z"}
    return {"type": kind, "DOI": f"10.5555/{kind}", "source": source, "updated": when}


def medline(pmid="31000044", doi="10.5555/jcr.44", title=TITLE, abstract=ABSTRACT, links=(), kind="Journal Article"):
    people = "".join(f"<Author><LastName>{b}</LastName><ForeName>{a}</ForeName></Author>" for a, b in PEOPLE)
    linked = "".join(
        f'<CommentsCorrections RefType="{what}"><RefSource>{cited}</RefSource><PMID>{its}</PMID></CommentsCorrections>'
        for what, cited, its in links
    )
    return f"""<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>
      <Journal><JournalIssue><Volume>12</Volume><PubDate><Year>2021</Year></PubDate></JournalIssue>
      <Title>Journal of coastal risk</Title></Journal><ArticleTitle>{escape(title)}.</ArticleTitle>
      <Pagination><MedlinePgn>44-58</MedlinePgn></Pagination><Abstract><AbstractText>{abstract}</AbstractText></Abstract>
      <AuthorList>{people}</AuthorList><PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList>
      </Article><CommentsCorrectionsList>{linked}</CommentsCorrectionsList></MedlineCitation>
      <PubmedData><ArticleIdList><ArticleId IdType="doi">{escape(doi)}</ArticleId></ArticleIdList></PubmedData>
    </PubmedArticle>"""


def alex(doi="10.5555/jcr.44", title=TITLE, abstract=ABSTRACT, pmid="", **more):
    index = {}
    for place, word in enumerate(abstract.split()):
        index.setdefault(word, []).append(place)
    ids = {"doi": f"https://doi.org/{doi}"} | ({"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{pmid}"} if pmid else {})
    found = {"id": "https://openalex.org/W1", "doi": ids["doi"], "ids": ids, "title": title, "publication_year": 2021}
    found |= {"authorships": [{"author": {"display_name": " ".join(person)}} for person in PEOPLE], "type": "article"}
    found |= {"primary_location": {"source": None}, "biblio": {"volume": None}, "is_retracted": False}
    return found | {"abstract_inverted_index": index or None} | more


class Services:
    """`faults` takes a service to what its next requests meet in turn: a status, a status with headers, a body, a
    function to call first, or None. `down` takes a service to what all its requests meet."""

    def __init__(self):
        self.crossref, self.pubmed, self.openalex = [], [], []
        self.requests, self.faults, self.down = [], {}, {}
        self.most_rows = 1000

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.services = self
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        base = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {
            f"TWINSIFT_{name.upper()}_URL": f"{base}/{name}" for name in ("crossref", "pubmed", "openalex")
        }
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def asked(self, service):
        return [values for name, _, values in self.requests if name == service]

    def of_crossref(self, path, values):
        if path != "works":
            found = [one for one in self.crossref if f"works/{one['DOI']}".lower() == path]
            return (200, {"message-type": "work", "message": found[0]}) if found else (404, "Resource not found.")
        if "query.bibliographic" in values:
            words = set(values["query.bibliographic"].lower().split())
            found = sorted(self.crossref, key=lambda one: -len(words & set(one["title"][0].lower().split())))
        else:
            terms = values["filter"].split(",")
            if not all(re.fullmatch(r"doi:10\.\d{4,9}/[^#]+", term) for term in terms):
                return 400, {"status": "failed", "message-type": "validation-failure"}
            found = [one for one in self.crossref if f"doi:{one['DOI'].lower()}" in terms]
        items = found[: min(int(values.get("rows", 20)), self.most_rows)]
        return 200, {"message-type": "work-list", "message": {"total-results": len(found), "items": items}}

    def of_pubmed(self, path, values):
        by_id = {re.search(r"<PMID[^>]*>(\d+)", one)[1]: one for one in self.pubmed}
        if path == "efetch.fcgi":
            articles = "".join(by_id.get(pmid, "") for pmid in values["id"].split(","))
            return 200, f'<?xml version="1.0" ?>\n{_DOCTYPE}\n<PubmedArticleSet>{articles}</PubmedArticleSet>'
        dois = re.findall(r'"(.*?)"\[aid\]', values["term"])
        found = [pmid for pmid, one in by_id.items() if any(f">{escape(doi)}<" in one for doi in dois)]
        listed = found[: min(int(values.get("retmax", 20)), self.most_rows)]
        return 200, {"esearchresult": {"count": str(len(found)), "idlist": listed}}

    def of_openalex(self, path, values):
        label, _, wanted = (values["filter"] if path == "works" else path.removeprefix("works/")).partition(":")
        listed = wanted.split("|") if path == "works" else [wanted]
        found = [one for one in self.openalex if any(one["ids"].get(label, "").endswith(f"/{it}") for it in listed)]
        if path != "works":
            return (200, found[0]) if found else (404, "<h1>Not Found</h1>")
        results = found[: min(int(values.get("per_page", 25)), self.most_rows)]
        return (400, {}) if len(listed) > 100 else (200, {"meta": {"count": len(found)}, "results": results})


_DOCTYPE = '<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2025//EN" "pubmed_250101.dtd">'


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        services, address = self.server.services, urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        _, name, path = unquote(address.path).split("/", 2)
        values = dict(parse_qsl(address.query or form))
        services.requests.append((name, path, values))
        fault = services.faults[name].pop(0) if services.faults.get(name) else services.down.get(name)
        fault = fault() if callable(fault) else fault
        if fault == "drip":
            return self._drip()
        if isinstance(fault, str):
            return self._answer(200, fault)
        if fault:
            return self._answer(*((fault, "") if isinstance(fault, int) else fault))
        return self._answer(*getattr(services, f"of_{name}")(path, values))

    do_POST = do_GET

    def _answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def _drip(self):
        self._answer(200, "")
        while True:
            self.wfile.write(b" ")
            time.sleep(0.02)

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        pass
