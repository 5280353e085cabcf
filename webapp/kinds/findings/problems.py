"""The problems that reviewers often report, with the ways in which they say so."""

import re
from functools import cache
from typing import Literal, NamedTuple

from webapp.kinds.defects.vocabulary import term

OVERSTATED = "an overstated claim"
Scope = Literal["term", "passage", "exhibit", "paper"]


class ProblemType(NamedTuple):
    label: str
    scope: Scope
    """What tells two of them apart: the term, passage, or table or figure that has it. A paper has it once."""
    pattern: re.Pattern[str]


_NO = r"(?:no|not|never|without|missing|lacks?|lacking|absent|absence of|lack of|omit\w*|nowhere|needs?|fails? to)"
_SOME_WORDS = r"(?: [^\s.;]{1,30}){0,4}? "
# "Not yet defined" denies a definition, but "not consistent with the definition" does not.
_MODIFIERS = r"(?: (?!(?:the|its|with|of|from|in|to|by|on|and|but)\b)[^\s.;,]{1,30}){0,3}? "
_GONE = r"…(?:missing|absent|lacking|omitted|needed|(?:not|never) (?:given|shown|reported|provided|included|discussed))"


def _type(label: str, scope: Scope, pattern: str) -> ProblemType:
    """In a pattern, " | " or a new line parts alternatives, … is a few words, and NO… is "no", "lacks a" and so on."""
    pattern = pattern.replace("NO…", _NO + _MODIFIERS).replace("…", _SOME_WORDS)
    alternatives = "|".join(part.strip() for part in re.split(r" \| |\n", pattern) if part.strip())
    return ProblemType(label, scope, re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE))


TYPES = (
    _type("an undefined term", "term", rf"""
        (?<!well )undefined(?! (?:at|when|if)\b) | undeclared | unintroduced | unexpanded
        NO…(?<!well )(?:defin(?:e|es|ed|ing|ition)|introduc(?:e|es|ed|ing)|spel(?:led|t) out|expanded)
        (?:before|prior to)…(?:defin(?:ed|ing|ition)|introduced) | (?:no|without|before its) (?:\w+ )?introduction
        definitions?{_GONE} | (?:defined|introduced) (?:only|nowhere) | meaning of…(?:never|not) \w+
        NO…what…(?:means|denotes|stands for|represents|refers to)
        unexplained (?:symbol|notation|variable|acronym|abbreviation|term)
    """),
    _type("one symbol with two meanings", "term", r"""
        overload\w* | re-?used | redefin\w+ | defined twice | (?:notation\w*|symbol) (?:clash|conflict|collision)
        (?:two|multiple|several|different|conflicting) (?:\w+ )?(?:meanings|quantities|things|definitions|senses)
        (?:denotes|means|stands for|used for|refers to|represents) both | double duty
    """),
    _type("a wrong sign", "passage", r"""
        signs? (?:error|mistake|flip|slip)s? | (?:wrong|incorrect|opposite|flipped|reversed|negative) sign | minus
        sign…(?:wrong|incorrect|flipped|reversed) | should be (?:negative|positive)(?! (?:semi|def))
    """),
    _type("a wrong factor", "passage", r"""
        factor (?:of )?(?:\d[\d/]*|two|half|one half) | (?:missing|extra|spurious|dropped|wrong) (?:\S+ )?factor
    """),
    _type("a wrong exponent", "passage", r"""
        (?:wrong|incorrect|missing) (?:exponent|power|square) | exponent…(?:wrong|incorrect|should) | exponent error
    """),
    _type("a dropped term", "passage", r"""
        (?:missing|omits|omitted|drops|dropped|ignores|lacks|neglects) (?:the |an? )?(?:\S+ )?term(?! defin)
        term (?:\S+ )?(?:is |was )?(?:dropped|omitted|missing(?! an? | defin))
    """),
    _type("a reversed inequality", "passage", r"""
        inequality…(?:reversed|flipped|backwards?|wrong (?:way|direction)) | (?:reversed|flipped) inequality
        direction of…inequality | inequality direction
    """),
    _type("a wrong index", "passage", r"off[- ]by[- ]one | (?:summation|sum|index) (?:limit|bound|range|start|run)s?"),
    _type("units that do not fit", "passage", r"""
        dimensional(?:ly)? \w+ | (?:units|dimensions?)…(?:mismatch|inconsistent|match|agree|differ|wrong)
        (?:wrong|inconsistent|mismatched|incorrect) (?:units|dimensions)
    """),
    _type("a missing citation", "passage", rf"""
        uncited | unsourced | unreferenced | NO…(?:citations?|cit(?:e|es|ed|ing)|(?<!cross-)references?|source)
        citations?{_GONE} | none…cited | cites nothing
    """),
    _type("a broken cross reference", "passage", r"""
        (?:broken|dangling|unresolved|dead) (?:\S+ )?(?:cross-)?(?:ref|reference|link|label)s?
        (?:refers?|points?|reference) to…(?:non-?existent|does not exist)
    """),
    _type("a typing error", "term", r"typos? | typographical | misspel\w+ | spelling"),
    _type("a causal claim", "passage", r"causal(?:ly|ity)? | causation | correlation(?:al)? (?:as|only|is not)"),
    _type("a claim that is too general", "passage", r"(?:over-?)?generali[sz]\w+ | external validity | extrapolat\w+"),
    _type("a claim of novelty", "passage", r"novelty | priority claim | (?:be|being|as) the first"),
    _type("a circular argument", "passage", r"circular(?:ity)? | begs the question | assumes (?:its|the) conclusion"),
    _type("missing uncertainty", "exhibit", rf"""
        NO…(?:error bars?|confidence (?:interval|band)s?|standard (?:error|deviation)s?|uncertainty)
        (?:error bars?|confidence (?:interval|band)s?|standard errors?){_GONE}
    """),
    _type("missing robustness checks", "paper", r"""
        robustness(?: (?:check|test|analys[ie])s?)? | sensitivity (?:analys[ie]s|checks?|tests?)
        alternative specifications?
    """),
    _type("a small sample", "paper", r"""
        (?:small|tiny|insufficient|inadequate) sample(?: size)? | sample(?: size)?…(?:small|insufficient)
        underpowered | (?:low|insufficient) (?:statistical )?power | too few (?:participants|subjects|observations)
    """),
    _type("multiple testing", "paper", r"multiple[- ](?:comparisons?|test(?:s|ing)|hypothes\w+) | bonferroni"),
    _type("a missing baseline", "paper", rf"NO…(?:compar\w+…)?baselines? | baselines?{_GONE}"),
    _type("a missing ablation", "paper", r"ablations?(?: stud(?:y|ies))?"),
    _type("selection bias", "paper", r"selection (?:bias|effect)s? | self-select\w+"),
    _type("confounding", "paper", r"confound\w+ | omitted[- ]variables?"),
    _type("data leakage", "paper", r"(?:data )?leak(?:s|age|ed)? | contaminat\w+"),
    _type("missing limitations", "paper", rf"NO…limitations | limitations{_GONE}"),
)  # fmt: skip
UNDEFINED = TYPES[0]

# These words are looser, so they count only where a text has none of those above.
LOOSE_TYPES = (
    _type("an unjustified choice", "passage", r"""
        arbitrar\w+ | ad hoc | unjustified | unmotivated | NO…(?:justif\w+|motivat\w+|rationale) | choice of
    """),
    _type(OVERSTATED, "passage", r"""
        over-?(?:claim|stat|sell|reach)\w* | oversold | exaggerat\w+ | unsupported | unsubstantiated | too strong
        not (?:supported|backed|warranted) | stronger than | goes beyond
    """),
    _type("unclear writing", "passage", r"""
        (?:unclear|vague|awkward|confusing|ambiguous) (?:wording|sentence|phrasing|pronoun|antecedent|language)
        hard to (?:parse|read|follow) | grammar | grammatical | run-on
    """),
)  # fmt: skip
_UNEXPLAINED = _type("", "term", r"unexplained | NO…(?:explained|explanation) | meaning…unclear | unclear what")

_FURNITURE = """
    paper manuscript author text section sentence paragraph passage abstract introduction conclusion body main line
    reader issue problem concern symbol notation variable parameter term acronym abbreviation quantity letter word
    concept equation formula expression table figure statement study work result find finding analysis need provide
    report include perform conduct run add offer one single more less many much well new draw leave left follow
    up out over under even
"""
# The words of the types above, and the verbs of a claim, which change whenever it is put another way.
_OF_TYPES = """
    error wrong missing unclear clear clearly discuss explain justify undefined define definition introduce
    unexplained meaning mean denote stand represent refer spell spelled spelt expand first before after later earlier
    prior formal formally overloaded reuse different 2 sign minus flip reverse drop typo typographical misspelled
    citation cite reference source uncited unsourced causal causality causation cause correlation correlational
    observational survey cross sectional design evidence support unsupported overclaim overstate overreach strong
    language wording assert effect lead raise increase improve boost high higher drive establish infer imply treat
    robustness robust sensitivity alternative specification test ablation experiment baseline comparison estimate
    limitation sample size small underpowered power bar uncertainty confidence interval standard deviation multiple
    correction correct leakage leak statistical selection bias self confound confounder omitted arbitrary choice
"""
_COMMONPLACE = """
    number value match inconsistent gap step argument logic logical reasoning proof derivation assume calculation
    mathematical statistic method methodology detail description interpretation flaw invalid incomplete weak misleading
    algebra algebraic arithmetic label caption legend axis format formatting style redundant vague total percentage
"""


def types_in(text: str, about_a_symbol: bool) -> frozenset[ProblemType]:
    """The problems that a title or a description reports."""
    for types in (TYPES, LOOSE_TYPES):
        if found := frozenset(problem for problem in types if problem.pattern.search(text)):
            return found
    return frozenset({UNDEFINED} if about_a_symbol and _UNEXPLAINED.pattern.search(text) else ())


def in_common(a: frozenset[ProblemType], b: frozenset[ProblemType]) -> ProblemType | None:
    """A problem that both report. "Overstated" agrees with each particular way to overstate."""
    found = set(a & b)
    for one, other in ((a, b), (b, a)):
        if any(problem.label == OVERSTATED for problem in one):
            found.update(problem for problem in other if "claim" in problem.label)
    return min(found, key=lambda problem: problem.label, default=None)


@cache
def commonplace() -> frozenset[str]:
    """Terms that say what is wrong, but not with what."""
    return frozenset(map(term, _COMMONPLACE.split()))


@cache
def furniture() -> frozenset[str]:
    """Terms for the parts of any paper."""
    return frozenset(map(term, _FURNITURE.split()))


@cache
def boilerplate() -> frozenset[str]:
    """Terms that any finding of a type may use, and that so say nothing of which one it is."""
    return furniture().union(map(term, _OF_TYPES.split()))
