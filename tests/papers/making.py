"""Invented papers, and outcomes made from them."""

from io import BytesIO

import orjson

from webapp.audit.outcome import Cluster
from webapp.batch.inputs import Manifest, gather
from webapp.batch.intake import take_in
from webapp.batch.outcome import deduplicate
from webapp.engine.types import Record
from webapp.formats.types import InputFile
from webapp.kinds.papers import KIND
from webapp.kinds.settings import resolve

TITLE = "Tidal marsh loss and storm damage on sheltered coasts"
AUTHORS = "Ngozi Okafor, Per Lindqvist"


def paper(**fields):
    return {"title": TITLE, "authors": AUTHORS, "year": "", "doi": ""} | fields


def article(**fields):
    place = {"journal": "Journal of Coastal Risk", "volume": "12", "pages": "44-58"}
    return paper(year="2021", doi="10.5555/jcr.44", **place) | fields


def preprint(**fields):
    return paper(year="2019", doi="10.2139/ssrn.0000007", journal="SSRN Working Paper", pages="1-40") | fields


def unrelated(**fields):
    return {
        "title": "Bus lanes and the price of housing",
        "authors": "Samir Haddad",
        "year": "2018",
        "doi": "",
    } | fields


def without(data, *keys):
    return {key: value for key, value in data.items() if key not in keys}


def records(*papers):
    """Their ids count from 1, and their sources are "s1", "s2" and so on."""
    return [Record(number, data, (f"s{number}",)) for number, data in enumerate(papers, 1)]


def merged(*papers, chosen=None, picks=None, typed=None, **settings):
    return KIND.merger.merge(
        Cluster(records(*papers), chosen, picks or {}, typed or {}), resolve(KIND.settings, settings)
    )


def outcome(files, screened=(), known=(), described=(), **settings):
    """`files` takes each file's name to its bytes, or to the objects of a pipeline's JSON."""
    given = [
        InputFile(name, BytesIO(one if isinstance(one, bytes) else orjson.dumps(one))) for name, one in files.items()
    ]
    manifest = Manifest(KIND)
    for file in given:
        manifest.take(file, "screened" if file.name in screened else "known" if file.name in known else "hits")
    return deduplicate(KIND, gather(take_in(KIND, given, {}), manifest, described), settings)


def exported(result, name):
    return b"".join(next(export for export in KIND.writer.exports if export.file == name).write(result))


def read(content, name="again.ris"):
    return list(KIND.reader.read(InputFile(name, BytesIO(content)), {}).items)
