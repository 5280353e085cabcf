"""Makes records worse, as poorer sources do, to show how far accuracy depends on complete records."""

import random
from collections.abc import Callable

from webapp.engine.types import Data

Damage = Callable[[Data, random.Random], Data]

_PLACE = ("doi", "abstract", "volume", "issue", "pages")


def _without(data: Data, *fields: str) -> Data:
    return {"title": "", "year": "", "doi": ""} | {name: value for name, value in data.items() if name not in fields}


def _no_identifiers(data: Data, rng: random.Random) -> Data:
    return _without(data, "doi", "abstract")


def _gaps(data: Data, rng: random.Random) -> Data:
    fields = [name for name in (*_PLACE, "year", "journal", "authors") if rng.random() < 0.1]
    return _without(data, *fields, *(["author_list"] if "authors" in fields else []))


def _search_engine(data: Data, rng: random.Random) -> Data:
    if rng.random() < 0.5:
        return data
    data = _without(data, *_PLACE, "type", *(name for name in ("year", "journal") if rng.random() < 0.3))
    for name, length, share in (("journal", 25, 0.6), ("title", 70, 0.15)):
        if len(data.get(name, "")) > length and rng.random() < share:
            data[name] = data[name][:length].rpartition(" ")[0] + " …"
    if data["title"] and rng.random() < 0.1:
        at = rng.randrange(len(data["title"]))
        data["title"] = data["title"][:at] + data["title"][at + 1 :]
    if "author_list" in data:
        data["author_list"] = data["author_list"][:4]
        data["authors"] = "; ".join(data["author_list"])
    return data


DAMAGES: dict[str, Damage] = {
    "No DOIs or abstracts": _no_identifiers,
    "Each field but the title dropped from a tenth of the records": _gaps,
    "Half of the records as a search engine gives them": _search_engine,
}
