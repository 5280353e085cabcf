"""The databases' words for what kind of publication a record is."""

from collections.abc import Sequence
from functools import lru_cache

from webapp.formats.tables import column_key

# Codes say no more than the type does.
_CODES = {
    "article": "article|jour|ejour|jfull|j|journal|journal article|article-journal|electronic article|periodical|"
    "research-article",
    "magazine": "magazine|mgzn|article-magazine|magazine article",
    "newspaper": "newspaper|news|article-newspaper|newspaper article",
    "software": "software|comp|computer program",
    "presentation": "presentation|slide|speech",
    "registration": "registration",
    "conference": "conference|conf|cpaper|c|inproceedings|proceedings|paper-conference|conference paper|"
    "conference proceedings|proceedings-article",
    "book": "book|ebook|edbook|b|booklet|edited book|electronic book|monograph|whole book|book, whole|mvbook",
    "chapter": "chapter|chap|echap|inbook|incollection|book section|book chapter|book, section|electronic book section",
    "thesis": "thesis|thes|dissertation|dissertation/thesis",
    "report": "report|rprt|govdoc|techreport|government document",
    "preprint": "preprint|posted-content",
    "webpage": "webpage|elec|web|blog|online|electronic|www|post|post-weblog|blog post|website",
    "dataset": "dataset|data|dbase|aggr",
    "patent": "patent|pat|p",
    "other": "other|gen|generic|misc|document|ser|s|serial|stand|std|video|map|pamp|html|pdf|"
    "citation|manual|encyc|dict|ctlg|pcomm|icomm|art|chart|sound|mpct|advs|case|stat|bill|hear|manscpt",
}
# Words say more, and are kept among the publication types.
_WORDS = {
    "article": "review|letter|editorial|editorial material|note|erratum|correction|comment|short survey|in press|"
    "article in press|early access|journal articles|scholarly journals|academic journal|peer reviewed journal|"
    "journals|magazines|ieee early access articles|data paper|published erratum|"
    "meeting abstract|book review|retraction|forthcoming",
    "conference": "conference abstract|conference review|conference proceeding|proceedings paper|proceeding|"
    "conferences|conference papers & proceedings|conference proceedings article",
    "book": "books|authored book",
    "thesis": "dissertations & theses|dissertation abstract|doctoral dissertation|phd thesis|master's thesis",
    "report": "reports - research|reports - evaluative|reports - descriptive|"
    "reports|technical report|working paper|working papers|discussion paper",
}
_CODES_IN_WORDS = {
    "inpr": "In press",
    "abst": "Abstract",
    "unpb": "Unpublished",
    "unpd": "Unpublished",
    "phdthesis": "PhD Thesis",
    "mastersthesis": "Master's Thesis",
}
_LONGEST_WORD = 100


def _by_key(table: dict[str, str]) -> dict[str, str]:
    return {column_key(word): its_type for its_type, words in table.items() for word in words.split("|")}


_TYPE_OF_CODE = _by_key(_CODES)
_TYPE_OF = _TYPE_OF_CODE | _by_key(_WORDS)


@lru_cache(maxsize=1024)
def _type_of(word: str) -> str | None:
    # IEEE Xplore names the publisher first, as in "IET Journals".
    last = word.rpartition(" ")[2]
    return _TYPE_OF.get(column_key(last if last in ("Journals", "Magazines", "Conferences") else word))


def classify(code: str, words: Sequence[str]) -> tuple[str, list[str]]:
    """The type and the publication types, from the record's type field and the database's own words."""
    key = column_key(code[:_LONGEST_WORD])
    if code and key not in _TYPE_OF_CODE:
        words = [_CODES_IN_WORDS.get(key, code), *words]
    its_type = _TYPE_OF_CODE.get(key, "")
    if not words:
        return its_type, []
    said = list(filter(None, [_type_of(word[:_LONGEST_WORD]) for word in words]))
    if "preprint" in said:
        its_type = "preprint"
    elif its_type in ("", "other") and said:
        its_type = said[0]
    elif not its_type and code:
        its_type = "other"
    return its_type, list(dict.fromkeys(words))
