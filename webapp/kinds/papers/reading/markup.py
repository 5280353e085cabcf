"""Removes the markup, entities and encoding damage that databases leave in titles and abstracts."""

import html
import re
import unicodedata
from html.entities import html5

from webapp.common.controls import CONTROLS

_BLOCKS = "p|div|br|h[1-6]|li|ul|ol|sec|title|abstract|abstracttext|list|list-item"
_INLINE = "i|b|u|a|em|strong|sub|sup|inf|sc|scp|it|tt|span|font|small|italic|bold|underline|roman|tex|formula|tex-math"
# Only a well-formed tag with a known name is markup, so "a<b and c>d" and "p<0.05" are text.
_TAG = re.compile(
    rf"<(/?)((?:jats|mml|ns\d):[\w-]{{1,30}}|{_BLOCKS}|{_INLINE}|inline-formula|ext-link)"
    r"""(?: [\w:-]{1,30}=(?:"[^"<>]{0,300}"|'[^'<>]{0,300}'|[\w#%]{1,30})){0,8} ?(/?)>""",
    re.IGNORECASE,
)
_BLOCK = re.compile(rf"(?:\w+:)?(?:{_BLOCKS})")
_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_INVISIBLE = "\xad\u200b\ufeff"
"""The soft hyphen and the spaces of no width, which may stand within a word."""
_UNSEEN = dict.fromkeys(CONTROLS, " ") | dict.fromkeys(_INVISIBLE, "")
# UTF-8 that was read as Windows-1252: a lead byte, then a continuation byte.
_MOJIBAKE = re.compile("[ÂÃÄÅÎÏÐÑáâãäåæçèéï][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]")
_MISREAD_ACCENTS = {
    letter.encode().decode(code_page): letter
    for letter in map(chr, range(0xE1, 0xFF))
    for code_page in ("cp1252", "cp1250")
}
_PAIR = f"(?:{'|'.join(_MISREAD_ACCENTS)})"
_MISREAD_IN_A_WORD = re.compile(f"(?<=[a-z]){_PAIR}|(?<=[A-Z]){_PAIR}(?=[a-z])")
"""One misread letter, as in "HÃ¥kansson", is too little for ftfy to go on."""
# Web of Science spells out some characters. An accent stands after its letter.
_SPELLED_OUT = {
    **{"spacing diaeresis": "\u0308", "acute accent": "\u0301", "grave accent": "\u0300", "spacing cedilla": "\u0327"},
    **{"spacing macron": "\u0304", "middle dot": "·", "euro": "€", "mu": "μ", "new para": " "},
}
_LOOSE_ACCENT = re.compile("[\u0300-\u036f\u1161-\u11ff\u3099\u309a]")
"""macOS stores an accent, and each part of a Korean syllable, as a character of its own."""
_PLAIN_BYTES = bytes(range(32, 127)).translate(None, b"&<")
_SUSPECT = re.compile(f"[&<ÃĂ]|{_MOJIBAKE.pattern}|{_LOOSE_ACCENT.pattern}")
_SPELLED = re.compile(f"<({'|'.join(_SPELLED_OUT)})>")


def clean(text: str) -> str:
    """The text as a reader would see it, on one line."""
    unusual = _unusual(text)
    if unusual and (not unusual.isprintable() or _SUSPECT.search(unusual)):
        text = _mended(text, unusual)
    return " ".join(text.split()) if "  " in text else text.strip()


def _unusual(text: str) -> str:
    """The text without its plain characters. To pick out the few others is far quicker than to search the text."""
    return text.encode(errors="surrogatepass").translate(None, _PLAIN_BYTES).decode(errors="surrogatepass")


def _mended(text: str, unusual: str) -> str:
    if _MOJIBAKE.search(unusual) and _MOJIBAKE.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
    if "Ã" in text or "Ă" in text:
        text = _MISREAD_IN_A_WORD.sub(lambda found: _MISREAD_ACCENTS[found[0]], text)
    if "&" in text:
        text = decode_entities(text)
    if "<" in text:
        text = _SPELLED.sub(lambda found: _SPELLED_OUT[found[1]], _without_tags(text))
    unusual = _unusual(text)  # The steps above may have brought others.
    if _LOOSE_ACCENT.search(unusual):
        text = unicodedata.normalize("NFC", text)
    if unusual.isprintable():
        return text
    for character in _UNSEEN.keys() & unusual:
        text = text.replace(character, _UNSEEN[character])
    return " ".join(text.split())


def decode_entities(text: str) -> str:
    """The text with its entities decoded. Each needs its semicolon, or "&copy=2" in a link would become "©=2"."""
    return _ENTITY.sub(_decoded, text)


def _decoded(entity: re.Match[str]) -> str:
    if entity[1][0] == "#" or entity[1] in html5:
        return html.unescape("&" + entity[1])
    return "&" + entity[1]


def _without_tags(text: str) -> str:
    closed = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1] or tag[3]} | {"br"}

    def removed(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if name not in closed and ":" not in name:
            return tag[0]  # As in "The <b> element"
        return " " if _BLOCK.fullmatch(name) else ""

    return _TAG.sub(removed, text)
