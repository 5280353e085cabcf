"""Removes from a list of authors what is no part of a name: roles, addresses, degrees, dates and footnote marks."""

import re

from webapp.kinds.papers.reading.name_forms import has_organisation_word

_DEGREE = r"(?:Ph\.?\s?D|MSc|BSc|MBBS|MBChB|DPhil|MPhil|DrPH|PharmD|PsyD|EdD|ScD|DSc|FRCP\w*)\b\.?(?: ?\(Hons\))?"
_RARELY_INITIALS = r"MPH|MHS|MBA|MS[NW]|BSN|RN|DNP|DDS|DPT|DVM|APRN|FA[AC][A-Z]{1,3}|F[RE]A?[CS][A-Z]{1,3}"
_DEGREE_OR_INITIALS = rf"(?:{_RARELY_INITIALS}|M\.?D|MS|MA|BS|BA|RD|DO|JD)\b\.?"
_ROLES = (
    r"(?:(?:corresponding|reprint|senior|joint|first|series) )?"
    r"(?:authors?|editors?|inventors?|translators?|compilers?|illustrators?|contributors?|advis[eo]r|supervisor)"
    r"|autora?|auteure?|verfasser(?:in)?|hrsg|coord|org\.|orientadora?"
)
_SHORT_ROLES = r"eds?|trans|comp|dir|red|aut"
_EMAIL = r"(?:e-?mail(?: address)?: ?)?[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"
_NOT_NAMES = re.compile(
    r"(?i:(?: and |\b)et\.? al\b\.?|\+ ?\d+ (?:more|authors?|others)"
    rf"| ?[\[(](?:(?:{_ROLES}|{_SHORT_ROLES}|{_EMAIL})\.?[,;]? ?){{1,6}}[\])]"
    rf"|,? ?<?(?<![\w.+'-]){_EMAIL}>?|(?<=[\w.]), (?:{_ROLES})\.?(?=$|[,;]))"
    r"|…|\.\.\.|\(\d{5,}\)|,? ?[(\[]?(?:ORCID:? ?|https?://orcid\.org/)?(?:\d{4}-){3}\d{3}[\dX][)\]]?"
    r"|, (?:1\d|20)\d\d-(?:\d{4})?\.?(?=$|;)"  # A catalogue's years of birth and death
    r"|\b(?:Dr|Prof)\.? (?=[A-Z])"
    r"|(?<=[a-z]{2})\d\d?(?:,\d\d?){0,5}(?=$|[,;*†]| and | [(\[])"  # Footnotes
    r"|(?:\((?:\d{1,3}|#)\))+|[*†‡§¶¹²³⁰⁴-⁹✉]"
    rf"|(?:, ?| ){_DEGREE}"
)
_MARK = r"(?:\d\d?|[*†‡§¶#+]{1,4}|\[[SP]\])"
_LAST_MARKS = re.compile(
    rf"(?<=[^\W\d_]|[.)]) (?:{_MARK}|[a-c](?=,))(?:, ?(?:{_MARK}|[a-z]\b)){{0,9}}(?= ?(?:$|[;\n]))"
)
# Every branch starts with a plain character, which lets the search skip through a clean list quickly.
_MAY_HOLD_ANY = re.compile(
    r"[(\[…<@+*†‡§¶#¹²³⁰⁴-⁹✉0-9]|\.\.|t\.? [Aa]l|T\.? AL|, (?:[Aa]uth|[Ee]dit|[a-z]{4})"
    r"| [a-c],|Dr|Prof|Ph\.?\s?D|PharmD|PsyD|Sc|MB|Phil|EdD|FRCP"
)
_IN_BRACKETS = re.compile(r"(?<=[\w.]) ?\[[^\[\]]{2,150}\](?=$|[,;\n])")
"""Brackets after a person's name hold a role, in whatever language."""
_LAST_DEGREES = re.compile(
    rf"(?:(?:(?<=[A-Z]\.)|(?<=[a-z] [A-Z])), {_DEGREE_OR_INITIALS}|(?<=[a-z]) {_DEGREE_OR_INITIALS}(?= [A-Z]{{2}}))"
    rf"(?:,? {_DEGREE_OR_INITIALS}){{0,5}}(?=$|;)"
)
"""Degrees that cannot be initials, since they follow initials or come two in a row."""
_HAS_DEGREE = re.compile(_DEGREE)
_AFTER_WHOLE_NAME = re.compile(rf"(?<=[a-z])(?:,? {_DEGREE_OR_INITIALS}){{1,6}}(?=$|[,;]| and )")
_CREDENTIAL = r"(?!II+\b|JR\b)(?:Ph\.? ?D\.?|[A-Z][a-z]{0,4}\.?[A-Z][\w./-]{0,12})(?: ?\([\w .]{1,20}\))?"
_WITH_CREDENTIALS = re.compile(
    r"(?P<name>[^,;]{1,60}(?<![a-z] [A-Z])(?<![a-z] [A-Z]{2})(?<![a-z] [A-Z]{3}), "  # Not "Lee MD, Chen MPH"
    r"(?:[^,;a-z]{0,30}[^\W\dA-Z_][^,;]{0,60}?|(?:[A-Z]\. ?){1,4}?(?= [A-Z]{2})))"
    rf"(?: (?P<first>{_CREDENTIAL}))?(?P<more>(?:, (?:{_CREDENTIAL}|Eds?\.?|Comp\.?|Trans\.?|I|IV|V))*)"
    rf"(?P<marks> {_MARK}(?:, ?{_MARK}){{0,9}})?"
)
_SURE_DEGREE = re.compile(rf"{_DEGREE}|{_RARELY_INITIALS}")
_DEGREE_AS_ITEM = re.compile(rf"; ?(?=(?:{_DEGREE}|{_DEGREE_OR_INITIALS})(?: {_MARK}|, [A-Z]{{2}}|;|$))")
_TWO_CAPITALS = re.compile(r"[A-Z][A-Z]|Ph\.? ?D|[MBD]Sc|, (?:Ed|Comp|Trans|I|V)|[MB]\.[DA]")
_INITIALS_TWICE = re.compile(r"(?:^|(?<=;)) ?(?:[^\W\d_]{1,3}\.[ -]{0,2}){1,6}, ([^,;]{2,60}, [^;]{1,80})(?=;|$)")
"""Scopus may give the initials before the whole name, as in "I.A., Marsh, Ida A."."""
# PubMed writes the initials JR in capitals, and the suffix as Jr after them.
_SHOUTED_JUNIOR = re.compile(
    r"((?<=[a-z,] )(?:[A-Z]\.?){1,3}|, [A-Z][A-Za-z]{2,20}(?: [A-Z]\.?)?(?=, JR)),? JR\b\.?(?=$|[,;])"
)
# Only after what looks like a person's name: an organisation's brackets hold its acronym.
_AFFILIATION = re.compile(
    r"(?:^|(?<=[,;] )|(?<= and ))((?:[^\W\d][\w.'’-]{0,30} ){2,3})\([^()]{2,150}\)(?=$|[,;]| and )"
)
_WHOLE_NAME = r"[^\W\da-z_][\w'’.-]{1,60} [^\W\da-z_][^\W\dA-Z_]"
_AFTER_INITIAL = r"(?:(?<=\b[^\W\da-z_])|(?<=\b[A-Z]{2})|(?<=\.))"
_FOREIGN_AND = re.compile(
    rf" (?:und|et|och|og|ve|dan|и|και) (?!al\b)(?=[^\W\da-z_])|{_AFTER_INITIAL} (?:y|e|en|i) (?=[^\W\da-z_])"
)
_AND_BETWEEN_NAMES = re.compile(rf"({_WHOLE_NAME}\w*) (?:y|e|en) (?={_WHOLE_NAME})")
"""These words also stand within a name, as in "Ortega y Gasset", so they need an initial or whole names beside them."""
_FOREIGN_OTHERS = re.compile(r",? (?:и др|u\. ?a|y otros|y cols?|e outros|et coll|m\. ?fl)\.?$|[,， ]?等$")
_HAS_SMALL_WORD = re.compile(r" (?!and )[a-zиκ]|等")
_LETTER_MARKS = re.compile(rf"({_WHOLE_NAME}\w*) [a-h](?:,[a-h]\b)*(?=$|[,;])")
"""Footnotes by letter, as in "Ida Marsh a,b"."""
_LONGEST_NAME = 300


def only_names(text: str) -> str:
    """The list of authors, with nothing left in it but the names and what parts them."""
    if text[:1] + text[-1:] in ("[]", "{}") and text.count(text[0]) == 1:
        text = text[1:-1]
    if _HAS_SMALL_WORD.search(text) and not has_organisation_word(text):
        text = _in_english(_LETTER_MARKS.sub(r"\1", text))
    if "., " in text:
        text = _INITIALS_TWICE.sub(_once, text)
    if _TWO_CAPITALS.search(text):
        text = ";".join(map(_without_degrees, _DEGREE_AS_ITEM.sub(", ", text).split(";")))
        text = _LAST_DEGREES.sub("", text)
    if " JR" in text and text.count(",") < 3:
        text = _SHOUTED_JUNIOR.sub(r"\1 Jr", text)
    if not _MAY_HOLD_ANY.search(text):
        return text
    # "Lee MD" has initials, unless the list plainly gives degrees.
    has_degrees = _HAS_DEGREE.search(text)
    if not has_organisation_word(text) or "," in text:
        text = _LAST_MARKS.sub("", text)
    text = _NOT_NAMES.sub("", text)
    if "[" in text and not has_organisation_word(text):
        text = _IN_BRACKETS.sub("", text)
    if has_degrees and "," in text and " " in text.partition(",")[0]:
        text = _AFTER_WHOLE_NAME.sub("", text)
    return _AFFILIATION.sub(_without_affiliation, text) if "(" in text else text


def _in_english(text: str) -> str:
    """The list with "and" and "et al." for the words that other languages have for them."""
    text = _FOREIGN_OTHERS.sub(" et al.", text)
    return _AND_BETWEEN_NAMES.sub(r"\1 and ", _FOREIGN_AND.sub(" and ", text))


def _without_affiliation(found: re.Match[str]) -> str:
    return found[0] if has_organisation_word(found[1]) else found[1].rstrip()


def _once(found: re.Match[str]) -> str:
    """The name without the initials before it. A closing semicolon shows that it is one name."""
    return f"{found[1]};" if found[0].lstrip()[0].isupper() else found[0]


def _without_degrees(item: str) -> str:
    """An item of the form "Family, Given" without its degrees. After a further comma, "MD" cannot be initials."""
    found = _WITH_CREDENTIALS.fullmatch(item.strip()) if len(item) < _LONGEST_NAME else None
    if not found or " and " in item or " & " in item or has_organisation_word(found["name"].partition(",")[2]):
        return item
    name, first = found["name"].rstrip(), found["first"]
    if not (first or found["more"]):
        return item
    # Without a comma before it, the "MD" of "Lee, Ann MD" is her further initials unless something else tells.
    follows_dotted_initial = name.endswith(".") and first in ("MD", "MS", "MA", "BS", "BA", "RD", "JD")
    if not first or found["more"] or found["marks"] or follows_dotted_initial or _SURE_DEGREE.fullmatch(first):
        return name
    return f"{name} {first}"
