"""Exports that never have abstracts, each with what to do about it. Their lack is no sign of a fault."""

import re
from collections.abc import Sequence

from webapp.formats.types import Entry

_FROM_PUBMED = "To screen with abstracts, choose Send to, Citation manager in PubMed."
_ELSEWHERE = "A paper gets one from any duplicate that has it."
_BY_COLUMN = {
    "NIHMS ID": f"PubMed's CSV has no abstracts. {_FROM_PUBMED}",
    "EntrezUID": f"PubMed's CSV has no abstracts. {_FROM_PUBMED}",
    "Item DOI": f"Springer Link's CSV has no abstracts. {_ELSEWHERE}",
    "EXTERNAL_ID": "Europe PMC's CSV has no abstracts. To screen with abstracts, export as RIS.",
    "acronym": "ACM's CSV has no abstracts. To screen with abstracts, export as BibTeX.",
    "Fulltext URL": "SciELO's CSV has no abstracts. To screen with abstracts, export as RIS.",
}
_BY_TEXT = {
    r"\d+: (?s:.*)PMID:": f"PubMed's summary text has no abstracts. {_FROM_PUBMED}",
    # Scholar gives neither a DOI nor a link, and puts the title first.
    r"(?!(?s:.*)(?:10\.\d{4}/|https?:))"
    r"(?:@\w+\{[^\W\d_]+\d{0,4}[^\W_]*,\s+title=\{|TY  - \w+\nT1  - .*\nA1  - |%0 .*\n%T .*\n%A )": (
        f"Google Scholar's exports have no abstracts. {_ELSEWHERE}"
    ),
    r"(?s:.*)\n%[RU] \S*(?:10\.1145/|dl\.acm\.org)": (
        "ACM's EndNote export has no abstracts. To screen with abstracts, export as BibTeX."
    ),
    r"(?s:.*)\badsurl = ": "ADS's BibTeX has no abstracts. To screen with abstracts, choose the format BibTeX ABS.",
    r"@\w+\{DBLP:": f"dblp has no abstracts. {_ELSEWHERE}",
    r"(?is:@.*publisher ?= ?\{+scielo)": "SciELO's BibTeX has no abstracts. To screen with abstracts, export as RIS.",
}


def advice(columns: Sequence[str], first: Entry) -> str:
    """Empty unless a file with these columns, or this first record, is such an export."""
    by_column = (said for column, said in _BY_COLUMN.items() if column in columns)
    by_text = (said for sign, said in _BY_TEXT.items() if re.match(sign, first.raw[:20_000]))
    return next(by_column, "") or next(by_text, "")
