"""One author's name. A person is "Family, Given" or a lone "Family", and an organisation has no comma."""

import re
from functools import lru_cache

from webapp.kinds.papers.reading import registers

PARTICLES = {
    *("van", "von", "der", "den", "de", "del", "della", "delle", "dei", "degli", "di", "da", "das", "do", "dos", "du"),
    *("la", "le", "les", "el", "al", "ter", "ten", "te", "op", "het", "'t", "zu", "zur", "vom", "bin", "ibn", "st."),
    "y",
}
NOT_DISTINCTIVE = {
    *("jr", "sr", "ii", "iii", "iv", "md", "phd", "inc", "ltd", "agency", "association", "committee", "consortium"),
    *("council", "group", "institute", "investigators", "organisation", "organization", "society", "study", "team"),
    "university",
}
"""Words in a name that do not tell it from another."""
ORGANISATION = re.compile(
    r"\b(?:academy|administration|agency|alliance|association|authority|board|bureau|cent(?:er|re)s?|coalition|"
    r"collaborat\w+|college|commission|committee|company|consortium|cooperative|corp|corporation|council|department|"
    r"division|editors|federation|foundation|gmbh|government|groupe?|grupo|gesellschaft|hospital|inc|initiative|"
    r"institut\w*|investigators|laborator\w+|llc|ltd|ministry|nations|network|office|organi[sz]ation|panel|"
    r"partnership|program(?:me)?|project|registry|researchers|services?|sociedad|soci[eé]t[eéy]|staff|study|"
    r"taskforce|task|team|trial(?:ists)?|union|universi\w+|working|workgroup|world|for|of|"
    r"clinic|cohort|fund|health(?:care)?|international|library|medic(?:al|ine)|museum|national|pharma\w*|public|"
    r"therapeutics|biosciences|biotech\w*|technologies|"
    r"research|school|sciences?|statistics|trust|(?-i:the)|grp|"
    # In other languages. Where these stop short, a file's habits may still show it.
    r"minist[eèé]r[ei]\w*|ministerstvo|minist[eè]re|organi[sz]a[cçtz]\w+|as+oci[aç][cçtz]\w+|funda[cç]\w+|fonda[tz]\w+|"
    r"f[eé]d[eé]ra[cçtz]\w+|comis+[iã]\w+|comit[eéê]|comitato|conse(?:il|jo|lho)|consiglio|secretar[ií]a|ag[eê]nc[ei]a?|"
    r"agenzia|a[ck]ad[eé]mi[ae]|sociedade|società|istituto|instytut|gruppo|colegio|col[lé]+[eè]ge|autorité|centro|"
    r"na[cz]ional\w*|nationale|mondiale|mundial|salud|saúde|santé|sanità|gobierno|governo|direcci[oó]n|departamento|"
    r"\w*(?:gesellschaft|ministerium|organisation|institutet?|verband|\w{3}verein|vereinigung|stiftung|kommission|ausschuss|"
    r"gemeinschaft|gruppe|zentrum|anstalt|\wkammer|styrelsen|myndigheten|direktoratet|vereniging)|bundes\w+|stichting|"
    r"towarzystwo|ministerstwo|bakanlığı|derneği|kurumu|kementerian|(?-i:für|voor|pour|för)|"
    r"министерство|организация|институт|общество|ассоциация|академия|университет|центр|служба)\b"
    r"|学会|學會|协会|協会|協會|委员会|委員会|委員會|研究[所院会班]|大学|大學|中心|[课課]题组|工作组|协作组|労働省|科学省|センター"
    r"|학회|협회|위원회|연구[원소]|대학교|복지부|관리청",
    re.IGNORECASE,
)
_NOBODY = re.compile(
    r"\W*+(?:anon(?:ymous)?|et\.? al|others|n/a|unknown"
    r"|no authors?(?: names?)?(?: available| listed| indicated| found)?"
    r"|no authorship,? indicated|indicated, no authorship|null(?:, null)?|authors? unknown)?\W*",
    re.IGNORECASE,
)
SUFFIX = re.compile(r"(?:Jr|Sr|Jnr)\.?|II|III|2nd|3rd|[4-9]th")
_NEVER_A_FAMILY_NAME = {
    *("group", "committee", "consortium", "society", "association", "organization", "organisation", "investigators"),
    *("collaboration", "collaborators", "network", "university", "institute", "foundation", "commission"),
}
_MOST_WORDS = 8
"""A name with more words is no person's."""
_INITIAL = re.compile(r"-?[^\W\d_]")
_EAST_ASIAN_WORD = re.compile("[\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff\uac00-\ud7a3]{1,6}")
_WHOLE_EAST_ASIAN_NAME = re.compile(
    "[\uac00-\ud7a3]{3}|[王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何高林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖"
    "董袁潘于蒋蔣蔡余杜叶葉程苏蘇魏吕呂丁任沈姚卢盧姜崔钟鍾谭譚陆陸汪范廖贾賈夏韦付方邹孟熊秦邱薛侯雷][\u3400-\u9fff]{1,2}"
)
"""A Korean name of three syllables, or a Chinese one that starts with one of the commonest family names."""
_PATRONYMIC = re.compile(r"\w+(?:[вь]ич|[ое]вна|івна|ична)")


def is_nobody(text: str) -> bool:
    """Whether it stands where there is no name, as "Anonymous" and a trial's number do."""
    if _NOBODY.fullmatch(text):
        return True
    return registers.is_number(text.strip(" ,."))


def organisation(name: str) -> str:
    """An organisation's name without commas, turned back if another program took it for a person's."""
    first, comma, rest = name.partition(",")
    if comma and is_turned_organisation(first, rest):
        name = f"{rest} {first}"
    return " ".join(name.replace(",", " ").split())


def is_turned_organisation(family: str, given: str) -> bool:
    """Whether another program took it for a person, and wrote "Organization, World Health"."""
    return family.lower() in _NEVER_A_FAMILY_NAME and len(given.strip()) > 3 and not has_initial(given)


def person(family: str, given: str) -> str:
    """A person's name as "Family, Given", with a full stop after each initial."""
    family, given = organisation(family), organisation(given.removeprefix("null"))
    if not (family and given):
        return family or given
    if is_turned_organisation(family, given):
        return f"{given} {family}"
    return f"{family}, {_given_names(given, family.isupper())}"


@lru_cache(maxsize=1 << 13)
def _given_names(given: str, after_capitals: bool) -> str:
    # In "LI, BO" the given name is not two initials.
    shouted = after_capitals and any(vowel in given for vowel in "AEIOUY")
    words = []
    for word in given.replace(". -", ".-").split():
        is_shouted_name = shouted and len(word) > 1 and "." not in word
        words.append(_dotted(word) if is_initials(word) and not is_shouted_name else word)
    return " ".join(words)


def _dotted(initials: str) -> str:
    return " ".join(f"{initial}." for initial in _INITIAL.findall(initials)).replace(" -", "-")


@lru_cache(maxsize=1 << 13)
def is_initials(word: str) -> bool:
    if not word.isupper() or word in ("II", "III"):
        return False
    pieces = word.replace("-", ".").split(".")
    if not all(piece.isalpha() for piece in pieces if piece):
        return False
    if len(pieces) > 1 and max(map(len, pieces)) == 1:
        return True
    letters = "".join(pieces)
    if len(letters) <= 3:
        return True
    # Longer runs of capitals are names, unless they have too few vowels to be spoken.
    vowels = sum(map(letters.count, "AEIOU"))
    return (len(letters) == 4 and vowels <= 1) or (len(letters) == 5 and vowels == 0)


def has_initial(name: str) -> bool:
    return any(len(word) == 1 or word.endswith(".") for word in name.split())


def east_asian_names(text: str) -> list[str]:
    """The names in a text that is all Chinese, Japanese or Korean words. Each has its family name first."""
    words = text.split()
    if not all(map(_EAST_ASIAN_WORD.fullmatch, words)) or has_organisation_word(text):
        return []
    # A space parts the two halves of one name, or else whole names.
    may_be_japanese = all(word[0] in "高林" for word in words)
    if len(words) == 2 and (may_be_japanese or not all(map(_WHOLE_EAST_ASIAN_NAME.fullmatch, words))):
        return [f"{words[0]}, {words[1]}"]
    if len(words) > 2 and max(map(len, words)) == 1:
        return [f"{words[0]}, {''.join(words[1:])}"]
    return words


def has_organisation_word(text: str) -> bool:
    return any(map(_is_organisation_word, text.split()))


@lru_cache(maxsize=1 << 13)
def _is_organisation_word(word: str) -> bool:
    letters = word.rstrip(",.")
    is_plain = letters.isascii() and letters.isalpha()
    # In plain letters only the whole word can match, which is quicker to try.
    return (ORGANISATION.fullmatch(letters) if is_plain else ORGANISATION.search(word)) is not None


def is_organisation(name: str) -> bool:
    """Whether it has a word such as "Group", and is not a person called "Board, P." or "Study RE"."""
    if not has_organisation_word(name):
        return False
    family, comma, given = name.partition(",")
    if comma:
        return len(family.split()) > 1 or (has_organisation_word(given) and not given.strip().isupper())
    words = name.split()
    return len(words) < 2 or not all(is_initials(word) and len(word.replace(".", "")) < 3 for word in words[1:])


@lru_cache(maxsize=1 << 13)
def one_name(text: str) -> str:
    """A name without a comma: "Lee AB", "A. B. Lee", "Ann van Lee" or an organisation."""
    if is_nobody(text):
        return ""
    words = text.split()
    if len(words) == 1:
        initials, dot, family = words[0].rpartition(".")
        has_initials = dot and len(family) > 1 and is_initials(initials + dot)  # As in "A.B.Lee"
        return person(family, initials) if has_initials else words[0]
    if len(words) > _MOST_WORDS or is_organisation(text):
        return " ".join(words)
    if len(words) == 3 and _PATRONYMIC.fullmatch(words[2]) and not _PATRONYMIC.fullmatch(words[1]):
        return person(words[0], " ".join(words[1:]))
    words, suffix = _without_ending(words)
    start = _start_of_last_initials(words, is_shouted=text.isupper())
    if start < len(words):
        family_names, given_names = words[:start], words[start:]
    else:
        start = _start_of_family_name(words, text)
        given_names, family_names = words[:start], words[start:]
    return person(" ".join(family_names), " ".join(given_names + suffix))


def _without_ending(words: list[str]) -> tuple[list[str], list[str]]:
    """The words of a name without a last full stop, number or suffix, and then that suffix, if there is one."""
    *words, last = words
    ends_sentence = last.endswith(".") and len(last) > 2 and last.count(".") == 1 and not SUFFIX.fullmatch(last)
    words.append(last[:-1] if ends_sentence else last)
    suffix = [words.pop()] if len(words) > 2 and SUFFIX.fullmatch(words[-1]) else []
    if words[-1].isdigit():
        words.pop()  # DBLP numbers namesakes.
    return words, suffix


def _start_of_last_initials(words: list[str], is_shouted: bool) -> int:
    """Where the initials start in a name such as "Lee AB". For any other name, it is the number of words."""
    start = len(words)
    last = words[-1]
    # In "J LEE" and "ANN LEE" the last word only looks like initials.
    ends_in_name = is_shouted and last.isalpha() and len(last) > 2 and not set(last).isdisjoint("AEIOU")
    starts_with_initial = len(words[0].rstrip(".")) <= 1
    if ends_in_name or starts_with_initial:
        return start
    while start > 1 and is_initials(words[start - 1]):
        start -= 1
    return start


def _start_of_family_name(words: list[str], text: str) -> int:
    """Where the family name starts, with its particles, in a name that has the given names first."""
    start = len(words) - 1
    if is_initials(words[0]) and "." not in text and not text.isupper():
        # Google Scholar shortens every given name, so all that follows the initials is the family name.
        start = 2 if len(words) > 2 and is_initials(words[1]) else 1
    start = next((at for at in range(1, start) if words[at] in PARTICLES and words[at] != "y"), start)
    while start > 1 and words[start - 1].lower() in PARTICLES:
        joins_two_names = words[start - 1] == "y" and start > 2  # As in "Ortega y Gasset"
        start -= 2 if joins_two_names else 1
    return start
