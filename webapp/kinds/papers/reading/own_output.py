"""How Twinsift's own exports are read back. Their text was cleaned once, so it is now taken as it stands."""

from collections.abc import Callable

from webapp.kinds.papers.reading.fields import RULES, Rule, Take

_TEXT = (
    *("title", "original_title", "journal", "journal_abbreviation", "volume", "issue", "pages", "last_page"),
    *("article_number", "doi", "language", "publisher", "edition"),
)


def _one(text: str) -> list[str]:
    return [text]


def _joined(text: str) -> list[str]:
    return [part for part in text.split("; ") if part]


def _after(label: str, read: Callable[[str], list[str]]) -> Callable[[str], list[str]]:
    return lambda text: read(text.removeprefix(label)) if text.startswith(label) else []


OWN_RULES = (
    RULES
    | {name: Rule(name, str) for name in _TEXT}
    | {
        "author": Rule("author_list", _one, Take.ONE_NAME),
        "joined_authors": Rule("author_list", _joined, Take.ONE_NAME),
        "abstract": Rule("abstract", _one, Take.ONE_NAME),
        "keyword": Rule("keywords", _one, Take.ALL),
        "keywords": Rule("keywords", _joined, Take.ALL),
        "url": Rule("urls", _one, Take.ALL),
        "other_urls": Rule("more_urls", _one, Take.ALL),
        "publication_types": Rule("publication_types", _joined, Take.ALL),
        "joined_sources": Rule("sources", _joined, Take.ONE_NAME),
        "noted_sources": Rule("sources", _after("Sources: ", _joined), Take.ONE_NAME),
        "noted_url": Rule("more_urls", _after("Other URL: ", _one), Take.ALL),
        "noted_retraction": Rule("retracted", _after("Retracted: ", _one)),
        "noted_pmid": RULES["noted_pmid"]._replace(partial=False),
        "noted_issn": Rule("issn", _after("ISSN: ", _joined), Take.ALL),
        "noted_isbn": Rule("isbn", _after("ISBN: ", _joined), Take.ALL),
        "noted_type": Rule("noted_type", _after("Type: ", _one)),
    }
)
