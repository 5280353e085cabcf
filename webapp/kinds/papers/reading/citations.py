"""Takes apart a one-line citation, which is the only place where some exports give the volume and pages."""

import re

_JOURNAL = r"(?P<journal>(?:(?!\((?:pp |no pagination)).){2,300}?)\.? "
_PAGES = r"(?P<pages>[A-Za-z]{0,4}\d[\w.]{0,20}?(?:-[\w.]{1,20}?)?)"
_PUBLISHERS_NUMBER = r"S\d{4}-\d{3}[\dX]\(\d\d\)[\dX-]{7}"
_ISSUE = r"(?: ?\((?!pp |no pag)(?P<issue>[^()]{1,40})\))?"
_DATE = r"(?P<date>\d{4}(?: [A-Z][a-z]{2,5}(?:-[A-Z][a-z]{2})?(?: \d\d?)?)?)"
_STYLES = [
    re.compile(pattern)
    for pattern in (
        # PubMed: Estuar Sci. 2020 Feb;63(2):10-19.
        rf"{_JOURNAL}{_DATE}(?:;(?P<volume>[^():.;]{{0,30}}?){_ISSUE})?(?::(?:{_PUBLISHERS_NUMBER}|{_PAGES}))?"
        r"(?:[.,;](?: |$)|$)",
        # Ovid MEDLINE: Estuarine Science. 63(2):10-19, 2020 Feb.
        rf"{_JOURNAL}(?P<volume>\d[^():.,]{{0,20}}?){_ISSUE}(?::{_PAGES})?, {_DATE}(?:[. ]|$)(?!Article|Date of)",
        # Ovid Journals: Estuarine Science. 63(2):10-19, February 2020.
        rf"{_JOURNAL}(?P<volume>\d\w{{0,9}}){_ISSUE}[^:]{{0,30}}:{_PAGES}, "
        r"(?P<date>[A-Za-z][A-Za-z\d/, -]{2,30}\d{4})",
        # BVS: Estuar Sci;63(2): 10-19, 2020 Feb. SciELO: Estuar Sci; 63(2); 10-19
        rf"(?P<journal>[^;]{{2,300}}); ?(?P<volume>\d\w{{0,9}})?{_ISSUE}(?:[:;] {_PAGES})?"
        r"(?:, (?P<date>\d{4}.{0,12}))?$",
        # Ovid Embase: Estuarine Science. 63(2) (pp 10-19), 2020. Article Number: 7.
        rf"{_JOURNAL}(?:Conference: .{{1,500}}?\. )?(?P<volume>\d\w{{0,9}})?{_ISSUE} ?"
        rf"\((?:pp {_PAGES}|no pagination)\), {_DATE}(?:\. Article Number: (?P<article_number>\w+))?",
        # Embase.com: Estuarine Science (2020) 63:2 (10-19). Date of Publication: 1 Feb 2020
        rf"{_JOURNAL}\((?P<date>\d{{4}})\)(?: (?P<volume>\w{{1,10}})(?::(?P<issue>[^()]{{1,40}}?))?)?"
        rf"(?: \({_PAGES}\))?(?: Article Number: (?P<article_number>\w+))?\. Date of Publication",
        # Ovid PsycInfo: Estuarine Science. Vol.63(2), 2020, pp. 10-19.
        rf"{_JOURNAL}Vol\. ?(?P<volume>\w+){_ISSUE},? (?P<date>[A-Za-z -]{{0,12}}\d{{4}})[A-Za-z -]{{0,12}}"
        rf"(?:, pp\. {_PAGES}\.?$|, ArtID (?P<article_number>\w+))?",
        # ERIC: Estuarine Science. v63 n2 p10-19 Feb 2020.
        rf"{_JOURNAL}v(?P<volume>\d+)(?: n(?P<issue>[\d-]+))?(?: p{_PAGES})? (?P<date>[A-Za-z -]{{0,12}}\d{{4}})",
    )
]


def parts(citation: str) -> dict[str, str]:
    """Those of journal, date, volume, issue, pages and article_number that it gives."""
    matches = (found.groupdict() for style in _STYLES if (found := style.match(citation[:1000])))
    filled = ({key: value.strip(" ,") for key, value in match.items() if value} for match in matches)
    return max(filled, key=len, default={})
