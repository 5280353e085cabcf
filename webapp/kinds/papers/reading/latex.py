"""Turns the LaTeX in a BibTeX value into plain text."""

import logging
import re
import unicodedata
from functools import cache
from typing import Any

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
_JOURNALS = {
    "aap": "Astronomy and Astrophysics",
    "aapr": "Astronomy and Astrophysics Review",
    "aaps": "Astronomy and Astrophysics Supplement Series",
    "actaa": "Acta Astronomica",
    "aj": "The Astronomical Journal",
    "ao": "Applied Optics",
    "apj": "The Astrophysical Journal",
    "apjl": "The Astrophysical Journal Letters",
    "apjlett": "The Astrophysical Journal Letters",
    "apjs": "The Astrophysical Journal Supplement Series",
    "apjsupp": "The Astrophysical Journal Supplement Series",
    "aplett": "Astrophysical Letters",
    "applopt": "Applied Optics",
    "apspr": "Astrophysics and Space Physics Research",
    "apss": "Astrophysics and Space Science",
    "araa": "Annual Review of Astronomy and Astrophysics",
    "astap": "Astronomy and Astrophysics",
    "azh": "Astronomicheskii Zhurnal",
    "baas": "Bulletin of the American Astronomical Society",
    "bac": "Bulletin of the Astronomical Institutes of Czechoslovakia",
    "bain": "Bulletin of the Astronomical Institutes of the Netherlands",
    "caa": "Chinese Astronomy and Astrophysics",
    "cjaa": "Chinese Journal of Astronomy and Astrophysics",
    "fcp": "Fundamentals of Cosmic Physics",
    "gca": "Geochimica et Cosmochimica Acta",
    "grl": "Geophysical Research Letters",
    "iaucirc": "International Astronomical Union Circular",
    "icarus": "Icarus",
    "jaavso": "Journal of the American Association of Variable Star Observers",
    "jcap": "Journal of Cosmology and Astroparticle Physics",
    "jcp": "Journal of Chemical Physics",
    "jgr": "Journal of Geophysical Research",
    "jqsrt": "Journal of Quantitative Spectroscopy and Radiative Transfer",
    "jrasc": "Journal of the Royal Astronomical Society of Canada",
    "maps": "Meteoritics and Planetary Science",
    "memras": "Memoirs of the Royal Astronomical Society",
    "memsai": "Memorie della Società Astronomica Italiana",
    "mnras": "Monthly Notices of the Royal Astronomical Society",
    "na": "New Astronomy",
    "nar": "New Astronomy Reviews",
    "nat": "Nature",
    "nphysa": "Nuclear Physics A",
    "pasa": "Publications of the Astronomical Society of Australia",
    "pasj": "Publications of the Astronomical Society of Japan",
    "pasp": "Publications of the Astronomical Society of the Pacific",
    "physrep": "Physics Reports",
    "physscr": "Physica Scripta",
    "planss": "Planetary and Space Science",
    "pra": "Physical Review A",
    "prb": "Physical Review B",
    "prc": "Physical Review C",
    "prd": "Physical Review D",
    "pre": "Physical Review E",
    "prl": "Physical Review Letters",
    "procspie": "Proceedings of the SPIE",
    "psj": "The Planetary Science Journal",
    "qjras": "Quarterly Journal of the Royal Astronomical Society",
    "rmxaa": "Revista Mexicana de Astronomía y Astrofísica",
    "skytel": "Sky and Telescope",
    "solphys": "Solar Physics",
    "sovast": "Soviet Astronomy",
    "ssr": "Space Science Reviews",
    "zap": "Zeitschrift für Astrophysik",
}
"""The macros by which the Astrophysics Data System names journals."""


def to_text(latex: str) -> str:
    if len(latex) <= _LONGEST and (_COMMAND.search(latex) or _MATH.search(latex)):
        try:
            prepared = _BARE.sub(_protected, _WITHOUT_ARGUMENT.sub(_if_unknown, latex))
            text = _converter().latex_to_text(prepared)
            return unicodedata.normalize("NFC", text.replace("ı\u0301", "í").replace("ı\u0308", "ï"))
        except Exception:  # pylatexenc raises errors of every kind on broken LaTeX.
            pass
    return unescaped(_TIE.sub(" ", latex)).replace("``", "“").replace("''", "”").replace("---", "—").replace("--", "–")


def unescaped(latex: str) -> str:
    """The text without braces or the backslashes before special characters, which is all that a link or a DOI needs."""
    return _ESCAPED.sub(lambda found: found[1] or "", latex)


def _if_unknown(macro: re.Match[str]) -> str:
    """A macro that only the writer's own document defines is kept as its name, since it would vanish otherwise."""
    name = macro[1]
    if not name or _PRINTS_NOTHING.fullmatch(name) or _converter().latex_context.get_macro_spec(name):
        return macro[0]
    return f"{{{_JOURNALS.get(name, name)}}}"


def _protected(found: re.Match[str]) -> str:
    """A bare special character, escaped. Mathematics, and what is escaped already, stay as they are."""
    safe, special, _ = found.groups()
    if safe:
        return safe
    return f"\\{special}" if special else r"\textasciitilde{}"


@cache
def _converter() -> Any:
    from pylatexenc import latex2text

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    context = latex2text.get_default_latex_context_db()
    symbols = [latex2text.MacroTextSpec(name, symbol) for name, symbol in _SYMBOLS.items()]
    wrappers = [latex2text.MacroTextSpec(name, discard=False) for name in ("texttt", "textsf", "mbox", "textup")]
    context.add_context_category("symbols", macros=symbols + wrappers, prepend=True)
    return latex2text.LatexNodes2Text(latex_context=context)
