"""Reads a title: its own words, apart from what databases add, and what it says about the kind of item."""

import re
from itertools import filterfalse
from typing import NamedTuple

from webapp.kinds.papers.matching.text import STOP_WORDS, vocabulary, words

LONGEST = 600
"""How many characters of a title count. Anything longer is a page of text pasted into the field."""
_FEW_WORDS = 5
_SHORT_REMARK = 20

_NUMERALS = {
    word: str(number)
    for series in ("i ii iii iv v vi vii viii ix x xi xii", "one two three four five six seven eight nine ten")
    for number, word in enumerate(series.split(), 1)
} | {
    word: str(number)
    for series in ("first second third fourth fifth sixth seventh eighth ninth", "1st 2nd 3rd 4th 5th 6th 7th 8th 9th")
    for number, word in enumerate(series.split(), 1)
}
_PLACEHOLDERS = {"", "untitled", "no title", "no title available", "not available", "n a", "na", "none", "unknown"}
# The words of section headings. A title made of nothing else names a slot in a journal, not a work.
_HEADINGS = STOP_WORDS | vocabulary(
    "about abstract abstracts acknowledgement acknowledgements acknowledgment acknowledgments address afterword "
    "announcement announcements annual appendix article articles associate author authors back bibliography board "
    "book books brief calendar call case chair chairs chapter chief column comment commentary comments conclusion "
    "conclusions conference contents contributors corner correction corrections correspondence corrigendum cover "
    "desk director directors discussion edition editor editorial editorials editors epilogue errata erratum events "
    "foreword forum front general guest highlights index information introduction invited iss issue issues journal "
    "keynote letter letters list masthead matter meeting memoriam message news note notes notice obituary opinion "
    "opinions oral overview panel paper papers perspective perspectives poster posters preface presentations "
    "president presidents proceedings program programme prologue publisher publishers readers references rejoinder "
    "remarks reply report reports research response retraction review reviewers reviews section senior session "
    "special subject summary table this title update view views volume welcome"
)

_NOTE = re.compile(
    r"[\[(]\s*(?:(?:published )?erratum (?:appears|in)\b|retract(?:ed|ion in)\b|corrected and republished|comment in\b"
    r"|reprint(?:ed)? (?:in|from)\b).*"
    r"|(?<=.)\((?:(?:structured|provisional|extended) abstract|abstract(?: only)?|brief record|review|cochrane review"
    r"|(?:panel|tutorial|demo|demonstration|poster|keynote|invited|short)(?: (?:session|abstract|paper|talk|address))?"
    r"|multiple letters|letter|editorial|english|in \w+ese|in \w+ish|in french|in german|in russian)\)"
    r"|^\s*(?:retracted(?: article)?|withdrawn)\s*:|^\s*(?:\[(?:pdf|html|book|citation|doc|b|c)\]\s*)+"
)
_BRACKETS = re.compile(r"\[([^\[\]]*)(?:\]|$)")
_CITES_ARTICLE = re.compile(r"\(\s*vol\.? ?\w+, ?(?:pg|art\w*)\b.*|\([^()]{3,150}\((?:19|20)\d\d\) ?\d.*")
_OWN_TYPE = re.compile(r"\[(?:abstract|letter|editorial|see comments?|comment)\]")
"""Remarks in which a database says what the item itself is."""
# Search engines take titles from reference lists, and leave the rest of the reference on them.
_CITATION_TAIL = re.compile(
    r"\. in:? proc(?:\.|eedings)?\b.*"
    r"|(?<=\w{3})\. (?:[a-z]+\.? ){1,6}(?:\d{4}; ?)?\d+ ?(?:\(\d+\))?[:,] ?\d+[-–]\d+\W*$"
)
_QUOTES_SOURCE = re.compile(r"\.\.\. ?[a-z][a-z .]{2,60} (?:19|20)\d\d\b[^;]{0,12};\d.*")
_WHO = r"(?:(?:the )?(?:authors?|editors?|publishers?|invited|editorial)\W{0,2}s? )?"
_END = r"\s*(?:[:.\"'“‘\[(–—]|- |$)"
_NOTICES = {
    # For each kind of notice, how a title starts and how one ends.
    "erratum": (
        rf"(?:errat(?:um|a)|corrigend(?:um|a)|addendum)\b(?: (?:to|for|in|on)\b)?|(?:author|publisher)\W?s? correction"
        rf"|corrections?(?: (?:to|for)\b|(?={_END}))|department of error",
        r"errat(?:um|a)|corrigend(?:um|a)|correction(?: (?:to|for) .{0,60}\(\d{4}\w?\))?|addendum",
    ),
    "retraction": (
        rf"(?:notice of |statement of )?retraction(?: not(?:e|ice))?(?: (?:to|for)\b|(?={_END}))"
        r"|retraction not(?:e|ice)|(?:editorial )?expression of concern",
        r"retraction(?: of vol\b.*| of .{0,60}\(\d{4}\w?\)| not(?:e|ice))?|expression of concern",
    ),
    "reply": (
        rf"{_WHO}(?:in |a )?(?:reply|rejoinder)\b(?: to\b)?|{_WHO}(?:in |a )?response(?: to(?: the)?"
        rf"(?= (?:letter|comment)| \w+:|.{{0,30}} et al\b|{_END})|(?={_END}))",
        rf"{_WHO}(?:in |a )?(?:reply|response|rejoinder|respond)|(?:a )?(?:reply|rejoinder|response) to\b.{{0,40}}",
    ),
    "comment": (
        rf"(?:(?:an? )?(?:invited|editorial) |an? |some )?comment(?:ary|s)?(?: (?:on|to)\b|(?={_END}))"
        r"|(?:re|letter) ?:|more on\b|faculty opinions recommendation of|(?:discussion|review) (?:of|on)(?= ?[\"'“‘])"
        r"|letter(?: to the editor)?(?: by .{0,40})?:? (?:regarding|concerning|re|on|about)\b(?: article)?",
        r"(?:invited |editorial |a )?comment(?:ary|s)?(?: on\b.{0,40})?|discussion",
    ),
    "supplement": (
        r"data from ?:|replication (?:data|package|code) for|supplement(?:ary|al) \w+ (?:for|to|from)\b",
        r"supplement(?:ary|al) (?:materials?|appendix|information)|online appendix",
    ),
}
_NOTICE_WORDS = (
    *("errat", "corr", "addend", "error", "retract", "concern", "repl", "rejoin", "respon", "comment", "more on"),
    *("discussion", "letter", "recommendation of", "review o", "data from", "supplement", "appendix"),
)
"""A title with none of these, as most are, need not meet the slower patterns."""
# Web of Science adds "Reply" to a title with no punctuation before it.
_BEFORE_NOTICE = r"[:.?,\[(–—]|\s-|--|(?<! a)(?<!and)\s(?=(?:authors? )?reply\W*$)"
_NOTICE_FORMS = [
    (name, re.compile(rf"^\W*(?:{start})"), re.compile(rf"(?:{_BEFORE_NOTICE})\s*(?:{end})\W*$"))
    for name, (start, end) in _NOTICES.items()
]
_SIGN = re.compile(r"(?<=\w)(?:\+\+?|#|-(?= |$))")
_PART = re.compile(r"\b(?:part|pt|teil|partie|parte) (\d+[a-z]?|[a-e])\b")
_NUMBERED_PART = re.compile(r"(?:[.:,–—-] | \(|--|—)(i{1,3}|iv|vi)(?:[.:)] |\)?\.?$)")
_NUMERAL_END = re.compile(r"i(?:v?[.:)]|v?$)")
"""A quick test for the same, since a search that starts with one letter skips ahead."""
_EDITION = re.compile(r"\b(\d+)(?:st|nd|rd|th)? (?:revised )?(?:edition|edn|ed)\b")

# The words that announce a correction, a reply or another companion of a paper. After a title they can pass for its
# subtitle, so they have to be known. Words before a title need no list.
_IN_OTHER_SCRIPTS = (
    "更正 勘误 撤稿 回复 答复 述评 点评 訂正 正誤 回答 書評 정정 답변",
    "تصحيح تصويب استدراك تعقيب تعليق رد اصلاحیه تصحیح پاسخ תיקון תגובה",
    "διόρθωση απάντηση σχόλιο शुद्धिपत्र",
)
_COMPANIONS = {
    "English": r"errat\w+|corrigend\w+|corrections?|addend\w+|retract(?:ion|ed)|repl(?:y|ies)|rejoinder|responds?"
    r"|(?:authors?|editors?) response|response (?:to|from|by)\b.*\b(?:et al|letter|comments?|reviewers?|editor)"
    r"|comments?|commentary|letters?|editorial|correspondence|critique|rebuttal|referee|peer review|reviewers?"
    r"|book review|reviewed by|^by|podcasts?|videos?|audio|interview(?! stud)|webinar|infographic|slides|poster"
    r"|^presentation$|abstract|summary|synopsis|digest|highlights|in brief|press release|supplement(?:ary|al)?|appendix"
    r"|supporting information|additional file|data ?sets?|data$|code$|^(?:fig|figure|table)s?|translation$"
    r"|reprint|cme|quiz|analysis plan|journal club|critical appraisal",
    "Spanish and Portuguese": r"fe de err\w+|correccion(?:es)?|correcao|retrac?ta\w+|respuesta|resposta|replica"
    r"|comentarios?|cartas?|resena|resenha|resumen|resumo",
    "French": r"rectificatif|reponses?|commentaires?|lettre|compte rendu|a propos de l ?article|resume",
    "Italian": r"correzione|rettifica|ritrattazione|risposta|commento|lettera|recensione",
    "German": r"berichtigung|korrektur|widerruf|antwort|erwiderung|replik|stellungnahme|schlusswort|kommentar\w*"
    r"|leserbrief\w*|rezension|buchbesprechung|zusammenfassung",
    "Dutch and Scandinavian": r"rectificatie|correctie|reactie|antwoord|naschrift|commentaar|rettelse|rattelse|svar",
    "Polish, Czech and Turkish": r"sprostowanie|korekta|odpowiedz|komentarz|recenzja|oprava|odpoved|komentar"
    r"|duzeltme|yanit\w*|yorum|mektup",
    "Romanian, Croatian, Hungarian and Finnish": r"erata|corectie|rectificare|raspuns|ispravak|ispravka|odgovor"
    r"|helyesbites|valasz|hozzaszolas|oikaisu|korjaus|vastine",
    "Indonesian": r"ralat|koreksi|tanggapan",
    "Russian and Ukrainian": r"исправлени\w+|поправк\w+|опечатк\w+|ответ|комментари\w+|рецензи\w+|письмо"
    r"|виправлення|відповідь|коментар",
    "other scripts": "|".join(" ".join(words(term)) for terms in _IN_OTHER_SCRIPTS for term in terms.split()),
}
_COMPANION = re.compile(rf"\b(?:{'|'.join(_COMPANIONS.values())})\b")


class Title(NamedTuple):
    text: str
    """Its words, with a space between them and numerals as digits."""
    other: str
    """The same of a second title, in another language."""
    translated: bool
    notice: str
    """The kind of notice that it announces, such as "erratum"."""
    part: str
    edition: str


def folded(text: str) -> str:
    found = words(text)
    # British spelling has these where American has an e.
    return " ".join(map(_NUMERALS.get, found, found)).replace("ae", "e").replace("oe", "e")


def read_title(raw: str) -> Title:
    """Read a title. A quick test stands before each pattern, since most titles need none of them."""
    text = raw[:LONGEST].lower()
    notice = other = ""
    translated = False
    if "(" in text or "[" in text or text.lstrip().startswith(("retracted", "withdrawn")):
        text, cited = _CITES_ARTICLE.subn("", _NOTE.sub(" ", text))
        notice = "erratum" if cited else ""
    if ". in" in text or text[-4:].strip(". ")[-1:].isdigit():
        text = _CITATION_TAIL.sub("", text)
    if is_cut_off(text) and text.count(" ") > _FEW_WORDS:
        text = text.rstrip(". …").rpartition(" ")[0]  # The last word may be cut too.
    if "..." in text:
        text = _QUOTES_SOURCE.sub("", text)
    if any(map(text.__contains__, _NOTICE_WORDS)) or text.startswith(("re:", "re :")):
        text, notice = _without_notice(text, notice)
    if "[" in text:
        text, other, translated = _without_brackets(text)
    numbered = _NUMBERED_PART.search(text) if _NUMERAL_END.search(text) else None
    text = folded(text)
    if text in _PLACEHOLDERS:
        text = ""
    elif text.endswith("1") and text[-6:-1].isalpha():
        text = text[:-1] + " 1"  # A footnote's mark, run into the last word.
    part = _PART.search(text) if "part" in text or "pt " in text or "teil " in text else None
    edition = _EDITION.search(text) if " ed" in text else None
    part_number = part[1] if part else ""
    if numbered and not part:
        part_number = _NUMERALS[numbered[1]]
    return Title(text, folded(other) if other else "", translated, notice, part_number, edition[1] if edition else "")


def _without_notice(text: str, notice: str) -> tuple[str, str]:
    for name, start, end in _NOTICE_FORMS:
        found = start.match(text) or end.search(text)
        if found:
            rest = text[: found.start()] + text[found.end() :]
            return rest if words(rest) else text, name
    return text, notice


def _without_brackets(text: str) -> tuple[str, str, bool]:
    """The title without its brackets, the second title that they held, and whether it is a translation.

    MEDLINE brackets a translated title, Scopus adds the original in brackets, and Ovid adds remarks in them.
    """
    text = text.strip()
    translated = text.startswith("[") and ("]" not in text or not words(_BRACKETS.sub("", text)) or "]." in text)
    if translated:
        text = text[1:].replace("]", " ", 1)
    other = ""
    while text.rstrip(" .").endswith("]") and "[" in text[1:]:
        start = text.rfind("[")
        remark = text[start:]
        if _PART.search(folded(remark)) and len(remark) < _SHORT_REMARK:
            break
        is_title = remark.count(" ") >= 3
        if not is_title and names_companion(folded(remark)) and not _OWN_TYPE.match(remark):
            break
        if is_title:
            # A few words are no translation of a long title in brackets. They say something about it.
            if 2 * len(words(text[:start])) < len(words(remark)):
                break
            other = remark
        text = text[:start]
    return text, other, translated


def content_words(title: str) -> set[str]:
    return set(title.split()) - STOP_WORDS


def own_words(title: str, venue: tuple[str, ...]) -> int:
    """How many words the title has beyond those of headings, such as "Editorial", and of its venue's name."""
    own = set(filterfalse(str.isdigit, title.split())) - _HEADINGS
    return 0 if own.issubset(venue) else len(own)


def signs_differ(raw_a: str, raw_b: str) -> bool:
    """Whether signs that folding drops tell two titles apart, as in "C++" and "C#", or "HIV+" and "HIV-"."""
    both = raw_a + raw_b
    if "+" not in both and "#" not in both:
        return False
    a, b = (_SIGN.findall(raw[:LONGEST].replace("−", "-")) for raw in (raw_a, raw_b))
    return len(a) == len(b) and a != b


def is_cut_off(raw: str) -> bool:
    return raw.rstrip().endswith(("…", "..."))


def names_companion(folded_words: str) -> bool:
    return _COMPANION.search(folded_words) is not None
