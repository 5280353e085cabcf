"""Takes apart a one-line citation, which is the only place where some exports give the volume and pages."""

import re

_JOURNAL = r"(?P<journal>(?:(?!\((?:pp |no pagination)).){2,300}?)\.? "
_PAGES = r"(?P<pages>[A-Za-z]{0,4}\d[\w.]{0,20}?(?:-[\w.]{1,20}?)?)"
_PUBLISHERS_NUMBER = r"S\d{4}-\d{3}[\dX]\(\d\d\)[\dX-]{7}"
_ISSUE = r"(?: ?\((?!pp |no pag)(?P<issue>[^()]{1,40})\))?"
_DATE = r"(?P<date>\d{4}(?: [A-Z][a-z]{2,5}(?:-[A-Z][a-z]{2})?(?: \d\d?)?)?)"
_MONTH = r"(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?|Spring|Summer|Fall|Autumn|Winter)"
_WHEN = rf"(?:\d\d? )?{_MONTH}(?:[/-]{_MONTH}){{0,2}}(?: \d\d?(?:[/-]\d\d?)?,)?"
_AS = {"number": "issue"}
"""The field of each group that is named otherwise, since a pattern cannot have two groups of one name."""
_LONGEST = 1000
_STYLES = [
    re.compile(pattern)
    for pattern in (
        # PubMed: Estuar Sci. 2020 Feb;63(2):10-19.
        rf"{_JOURNAL}{_DATE}(?:;(?P<volume>(?! ?\d+ ?pp)[^():.;]{{0,30}}?){_ISSUE})?"
        rf"(?::(?:{_PUBLISHERS_NUMBER}|{_PAGES}))?(?:[.,;](?: |$)|$)",
        # Ovid MEDLINE: Estuarine Science. 63(2):10-19, 2020 Feb.
        rf"{_JOURNAL}(?P<volume>\d[^():.,]{{0,20}}?){_ISSUE}(?::{_PAGES})?, {_DATE}(?:[. ]|$)(?!Article|Date of)",
        # Ovid Journals: Estuarine Science. 63(2):10-19, February 2020.
        rf"{_JOURNAL}(?P<volume>\d\w{{0,9}}){_ISSUE}[^:]{{0,30}}:{_PAGES}, "
        r"(?P<date>[A-Za-z][A-Za-z\d/, -]{2,30}\d{4})",
        # Journals@Ovid: Estuarine Science January/February 2020;63(2):10-19
        rf"(?P<journal>.{{2,300}}?)\.? (?P<date>(?:{_WHEN} )?\d{{4}});(?P<volume>\w{{1,10}}+){_ISSUE}"
        rf"(?:[^:]{{0,30}}:{_PAGES})?(?:[.,]|$)",
        # BIOSIS, without pages: Estuarine Science. 63(2), Feb. 16, 2020.
        rf"{_JOURNAL}(?P<volume>\d\w{{0,9}}){_ISSUE}, (?P<date>{_WHEN} \d{{4}})",
        # BIOSIS, of a chapter: Lee, Ann [Editor], Chen, Bo [Editor]. Estuaries.:10-19, 2020.
        rf"(?:.{{2,600}}\]\. )?(?P<journal>[^\[\]]{{2,300}}?)\.:{_PAGES}, (?P<date>\d{{4}})",
        # Zoological Record: Estuarine Science. 2020 15 February; 63(2): 10-19.
        rf"{_JOURNAL}(?P<date>\d{{4}}(?: \d\d?)?(?: {_WHEN})?); (?:(?P<volume>\d\w{{0,9}}){_ISSUE}: ?)?"
        rf"(?:\d+ ?pp|{_PAGES})\.",
        # Political Science Abstracts: Estuarine Science 63(2), Winter 2020: 10-19. Estuarine Science, 2020(2): 10-19.
        rf"(?P<journal>\D{{2,300}}?)(?: (?P<volume>\d{{1,4}}){_ISSUE})?, (?P<date>(?:{_WHEN} )?\d{{4}})"
        rf"(?: ?\((?P<number>[\d-]{{1,9}})\))?: {_PAGES}\.?$",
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
    """Whichever of journal, date, volume, issue, pages and article_number the citation gives."""
    readings = []
    for style in _STYLES:
        found = style.match(citation[:_LONGEST])
        if found:
            groups = found.groupdict().items()
            readings.append({_AS.get(key, key): value.strip(" ,") for key, value in groups if value})
    # Of two styles that find as much, the one that leaves less in the journal's name has understood more.
    return max(readings, key=lambda reading: (len(reading), -len(reading["journal"])), default={})
