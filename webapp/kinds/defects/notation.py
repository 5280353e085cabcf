"""Gives a symbol one spelling, whether it was typed as LaTeX, as Unicode or by name."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi "
    "chi psi omega"
)
GREEK = dict(zip(_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
_ANY_NAME = "|".join(GREEK)
_COMMAND = re.compile(rf"\\(?:var|up)?({_ANY_NAME})(?![a-z])", re.IGNORECASE)
# "ETA" is an acronym, and the alpha of "alpha_blend" or "alpha()" belongs to an identifier.
_SPELLED = re.compile(rf"(?<![\w.\\])((?i:{_ANY_NAME}))(?=\d?\b(?!\()|_(?:\{{|[^\W_]{{1,3}}\b))")
_MACRO = re.compile(r"\\(?!(?:eq|auto|[cC])?ref\{|cite)([A-Za-z]{2,30})")
_SUBSCRIPTS = re.compile("[₀-₉ₐ-ₜᵢⱼ]+")
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹]+")
_STYLE = re.compile(r"\\(?:math[a-z]{2,4}|text[a-z]{0,2}|emph|bm|boldsymbol|operatorname)\s?\{([^{}]{0,200})\}")
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "overline": "\u0304", "dot": "\u0307"}
_ACCENTED = re.compile(r"\\(?:wide)?(hat|tilde|bar|overline|dot)(?:\s?\{(\w)\}|\s(\w)|([Α-ω]))")
_ACCENT_NAMED = re.compile(r"(?<!\w)(\w)[-_ ](hat|tilde)\b")
_BRACED_INDEX = re.compile(r"_\{([\w, +-]{1,20})\}")
_BARE_INDEX = re.compile(r"(?<=[Α-ω])(?=\d)")
_MARKUP = {
    "left",
    "right",
    "big",
    "Big",
    "begin",
    "end",
    "label",
    "limits",
    "displaystyle",
    "dfrac",
    "Pr",
    "arg",
    "det",
}
_PLAIN = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "−": "-", "‑": "-", "–": "-", "~": " "})


def fold(text: str, context: str = "") -> str:
    """Write `\\kappa`, κ and kappa as κ, and `\\beta_{1}`, β₁ and beta1 as β_1. Γ and γ stay distinct.

    A name with a capital may only be starting a sentence, so it gives the capital letter only where the text or its
    `context` (already folded) has that letter and not the small one.
    """
    text = _SUPERSCRIPTS.sub(r"^\g<0>", _SUBSCRIPTS.sub(r"_\g<0>", text))
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    if "\\" in text:
        text = _COMMAND.sub(_commanded, text)
        text = _STYLE.sub(r"\1", text)
        text = _ACCENTED.sub(lambda found: (found[2] or found[3] or found[4]) + _ACCENTS[found[1]], text)
        text = _MACRO.sub(lambda found: _character(found[1]), text)
    known = set(text + context)

    def spelled(found: re.Match[str]) -> str:
        name, small = found[1], GREEK.get(found[1].lower())
        if name.isupper() or not small:
            return name
        is_capital = name.istitle() and small.upper() in known and small not in known
        return small.upper() if is_capital else small

    text = _SPELLED.sub(spelled, text)
    text = _ACCENT_NAMED.sub(lambda found: found[1] + _ACCENTS[found[2]], text)
    text = _BARE_INDEX.sub("_", text)
    text = _BRACED_INDEX.sub(lambda found: "_" + re.sub(r"\W", "", found[1]), text)
    return unicodedata.normalize("NFC", text)


def _commanded(found: re.Match[str]) -> str:
    letter = GREEK.get(found[1].lower(), found[0])
    return letter.upper() if found[1][0].isupper() else letter


@lru_cache(maxsize=4096)
def _character(macro: str) -> str:
    """What a macro prints, such as ⊗ or "log". Markup is dropped, and an author's own macro stays as it is."""
    known = _macros().get_macro_spec(macro)
    if known is None:
        return " " if macro in _MARKUP else "\\" + macro
    printed = known.simplify_repl
    if not isinstance(printed, str) or "%" in printed:
        return " "
    return " " + unicodedata.normalize("NFKC", printed) if printed else " "


@cache
def _macros() -> Any:
    from pylatexenc.latex2text import get_default_latex_context_db

    return get_default_latex_context_db()
