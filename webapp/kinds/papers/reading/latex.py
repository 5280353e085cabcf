"""Turns the LaTeX in a BibTeX value into plain text."""

import logging
import re
import unicodedata
from functools import cache
from typing import Any

from webapp.kinds.papers.reading.journal_macros import JOURNALS

_MATH = re.compile(r"(?<!\\)\$(?![\d\s])[^$]{1,200}(?<![\s\\])\$(?!\d)|(?<!\\)\$\d[^$\s]{0,30}[\\^_][^$]{0,100}\$")
# Databases leave these bare, and LaTeX would take a per cent sign for the start of a comment.
_BARE = re.compile(rf"({_MATH.pattern}|\\.)|([%&#$])|(~(?=\s?\d)|(?<!\S)~)", re.DOTALL)
_ESCAPED = re.compile(r"\\([%&#$_{}])|[{}]")
_COMMAND = re.compile(r"\\[^%&#$_{}]")
_TIE = re.compile(r"(?<=[^\s/])~(?=[^\W\d])")
_SYMBOLS = {
    **{"textless": "<", "textgreater": ">", "textbar": "|", "textunderscore": "_", "textquotesingle": "'"},
    **{"textquotedbl": '"', "textasciitilde": "~", "LaTeX": "LaTeX", "TeX": "TeX", "BibTeX": "BibTeX"},
}
_WITHOUT_ARGUMENT = re.compile(r"\\\\|\\([A-Za-z]{2,40})(?![A-Za-z]|\s{0,3}\{[^}])")
_PRINTS_NOTHING = re.compile(
    r"bf|it|em|rm|sc|sf|sl|tt|cal|up|\w*(?:shape|series|family|size|style|space|skip|break|indent|font)|small|tiny|"
    r"(?i:large|huge|big+[lr]?)|left|right|relax|protect|par|newblock|unskip|ignorespaces|boldmath|(?:no)?limits|"
    r"if\w+|else|fi|hfill?|newline|centering"
)
_LONGEST = 50_000


def to_text(latex: str) -> str:
    if len(latex) <= _LONGEST and (_COMMAND.search(latex) or _MATH.search(latex)):
        try:
            text = _converter().latex_to_text(_BARE.sub(_protected, _WITHOUT_ARGUMENT.sub(_if_unknown, latex)))
            return unicodedata.normalize("NFC", text.replace("ı\u0301", "í").replace("ı\u0308", "ï"))
        except Exception:  # pylatexenc raises errors of every kind on broken LaTeX.
            pass
    return unescaped(_TIE.sub(" ", latex)).replace("``", "“").replace("''", "”").replace("---", "—").replace("--", "–")


def unescaped(latex: str) -> str:
    """Without braces and the backslashes before special characters, which is all that a link or a DOI needs."""
    return _ESCAPED.sub(lambda found: found[1] or "", latex)


def _if_unknown(macro: re.Match[str]) -> str:
    """A macro that only the writer's own document defines is kept as its name, since it would vanish otherwise."""
    name = macro[1]
    if not name or _PRINTS_NOTHING.fullmatch(name) or _converter().latex_context.get_macro_spec(name):
        return macro[0]
    return f"{{{JOURNALS.get(name, name)}}}"


def _protected(found: re.Match[str]) -> str:
    return found[1] or (f"\\{found[2]}" if found[2] else r"\textasciitilde{}")


@cache
def _converter() -> Any:
    from pylatexenc import latex2text

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    context = latex2text.get_default_latex_context_db()
    symbols = [latex2text.MacroTextSpec(name, symbol) for name, symbol in _SYMBOLS.items()]
    wrappers = [latex2text.MacroTextSpec(name, discard=False) for name in ("texttt", "textsf", "mbox", "textup")]
    context.add_context_category("symbols", macros=symbols + wrappers, prepend=True)
    return latex2text.LatexNodes2Text(latex_context=context)
