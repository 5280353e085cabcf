"""The English of reviews: words that say nothing, words that say the same, and words that exclude each other."""

import re
from functools import cache, lru_cache

ASIDE, EXCEPTION = "instead_of", "except_when"
"""The words that `rephrase` puts at the start of an aside, and of an exception or a restriction."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLER = _words("""
    a an the this that these those it its itself they them their there here we our you your he she his her i s
    is are was were be been being am has have had having do does did done will would shall should must may might can
    could of in on at to for from by with into onto as about via per through across within upon than
    and or but so if when whenever whether once while where which who whom whose what how why because since then thus
    hence therefore also too very just still yet already again ever both either each every any all some such
    other another same own only always actually really simply currently now indeed however although though
    make makes made making get gets got become becomes becoming give gives given giving go goes let lets come comes
    use uses used using case cases way thing something anything anywhere instead rather due whereas
    verify verifies confirm ensure ensures expect expects expected claim claims claimed says say said
    exactly correctly properly silently explicitly function method appear appears seem seems provided supplied
""")
NEGATIONS = _words("""
    not no never without nor neither lack lacks lacking omit omits omitting nowhere nothing prevents avoids forbids
    nicht kein keine nie ohne pas jamais sans aucun nunca não non niet geen не нет без
""")
CLAUSE_STARTS = _words("when whenever if except_when once because since so but while where which and for before after")
_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split(), 2)} | {"zero": "0", "twice": "2"}
_UNDONE = "check|validat|escap|saniti[sz]|handl|clos|sort|guard|protect|test|document|report|label|us|stat"

# Words that a rewording adds or drops freely. They count as agreement, but hardly as a difference.
_PADDING = """
    entry value variable flag option constant result time code status caller object data one new current existing
    actual real whole entire behavior behaviour immediately directly automatically internally incorrectly wrongly
    named endpoint field helper back error bug issue up out over under even
"""
_LIGHT = "return contain call cause check assume pass set lead happen occur try attempt keep match report before after"

_PHRASES = {
    r"\b(?:do(?:es)? not|doesn't|don't) (?:match|agree)\b|\bdiffers?(?= (?:from|between|across))": "inconsistent",
    r"\bdoes not follow\b|\bnon sequitur\b|\b(?:skips|skipped|missing) (?:a )?step\b": "gap",
    r"\bgreater than (?:0|zero)\b(?!\.\d)": "positive",
    r"\b(?:survey|observational|cross-sectional) data\b": "survey",
    r"\bcan(?:not|'t)\b|\bwon't\b|n't\b|\b(?:fail(?:s|ed|ure)?|forgets?|neglects?|unable) to\b|\bno longer\b": " not",
    r"\bnot (?:be )?(?:found|exist|present)\b|\bnon-?existent\b|\bno such\b": "missing",
    r"\bnot (?:set|configured)\b": "missing",
    r"\b(?:not|never) (?:accept|allow|permit)(?:s|t?ed)?\b": "rejects",
    r"\b(?:taken|read|obtained) from\b": "from",
    r"\bback(?:s|ed|ing)?[- ]off\b": "backoff",
    r"\bstatus code\b|(?<=exit )code\b|(?<=with )(?:code|status)\b": "status",
    r"==": " equals ",
    r"\bnon-(?!existent)": "non",
    r"\bnot valid\b|\bill-formed\b": "invalid",
    r"\b(?:gives?|hands?|sends?|comes?) back\b|\bresponds? with\b|\bresults? in\b": "returns",
    r"\bfalls? back\b|\bfallback\b": "defaults",
    r"\btime[sd]?[- ]out\b|\btiming out\b": "timeout",
    r"\bat most\b|\bup to\b|\bnot? more than\b": "maximum",
    r"\bat least\b|\bnot? (?:fewer|less) than\b": "minimum",
    r"\bonly (?=(?:when|if|for|on|in|after)\b)|\bunless\b|\bexcept(?= (?:when|if|for|on|in)\b)": f"{EXCEPTION} ",
    r"\bprior to\b|\bahead of\b": "before",
    r"\b(?:instead of|rather than|as opposed to)\b|,\s(?:and )?not\b": f" {ASIDE} ",
    # What follows from a defect is an aside too.
    r"\bso that\b|,\s(?:so|which|causing|leading to|making|leaving)\b": f" {ASIDE} ",
    r"\b(?:off|out)[- ]by[- ]one\b": "offbyone",
    r"\b(?:zero|0)[- ](?:based|indexed)\b": "zerobased",
    r"\b(?:one|1)[- ](?:based|indexed)\b": "onebased",
    r"\bzero[- ]length\b": "empty",
    rf"\bun(?=(?:{_UNDONE})l?ed\b)": "not ",
}
_PHRASE = re.compile("|".join(f"({phrase})" for phrase in _PHRASES), re.IGNORECASE)
_MEANINGS = list(_PHRASES.values())

# The first word of a group stands for the rest.
_SYNONYMS = """
    return yield produce respond | raise throw thrown threw | error exception | none null nil | missing absent unset
    remove delete drop discard evict purge strip | expire stale expiry expiration outdated | empty blank
    invalid malformed illegal bad corrupt | wrong incorrect erroneous mistaken mistake | call invoke invocation
    contain include carry hold | need require mandatory necessary | accept take allow permit | reject refuse deny
    maximum max cap limit ceiling | minimum min floor | argument parameter param arg | dict dictionary mapping
    list array | string str | integer int | boolean bool | entry item element | field attribute property
    match agree equal identical | begin start | finish end | create construct build built | write wrote written
    save store persist | fetch retrieve | send sent emit | sort order | ascending increasing | descending decreasing
    validate validation | sanitize sanitise escape | config configuration setting | directory folder dir
    second sec | millisecond ms millis | minute mins | reach hit | ignore skip bypass | catch caught | retry reattempt
    change modify mutate alter | duplicate repeat | concurrent parallel simultaneous | report state show shown present
    discuss address mention acknowledge | explain describe explanation description | justify motivate justification
    small tiny | large big huge | unclear ambiguous vague confusing | inconsistent mismatch disagree contradict conflict
    participant respondent | index indices | analysis analyses analyse analyze | hypothesis hypotheses
    divide division | assume assumption | proof prove proven | axis axes | sum total
    unknown unrecognised unrecognized | block wait | free available | volunteer voluntary | swallow suppress
    keep preserve retain | run execute trigger
"""

# Two statements that take different words from one group are about different things, however alike the rest is.
_CONTRASTS = """
    return raise log print | none true false empty | expire missing empty invalid negative duplicate valid full
    oldest newest | first second third last | before after | ascending descending | maximum minimum
    upper lower | left right | read write remove create update | accept reject ignore | open close
    input output | request response
    client server | encode decode | encrypt decrypt | enable disable | success failure | sync async | public private
    dict list string integer boolean float tuple bytes | second millisecond minute hour day | utc local
    zerobased onebased | inclusive exclusive | need optional | absolute relative | stdout stderr | row column
    begin finish | increase decrease | positive negative | small large | high low | above below
    leading trailing | error warning | old new | up down | width height
    uppercase lowercase | sensitive insensitive | mean median variance | numerator denominator | train test
    treatment control | men women | male female | horizontal vertical | existence uniqueness | precision recall
"""


def rephrase(text: str) -> str:
    """Replace set phrases by the single word that means the same."""
    return _PHRASE.sub(lambda found: _MEANINGS[(found.lastindex or 1) - 1], text)


def _groups(table: str) -> list[list[str]]:
    return [[_stem(word) for word in group.split()] for group in re.split(r"[|\n]", table) if group.strip()]


def _stem(word: str) -> str:
    # Imported late because it loads every language. A stemmer keeps state, so threads cannot share one.
    from snowballstemmer import stemmer

    stem: str = stemmer("english").stemWord(re.sub(r"(?<=...)is(?=(?:e[ds]?|ing|ation)$)", "iz", word))
    return stem


@cache
def _synonyms() -> dict[str, str]:
    return {stem: group[0] for group in _groups(_SYNONYMS) for stem in group}


@lru_cache(maxsize=1 << 16)
def term(word: str) -> str:
    """One form for a lower-case word, its inflections and its synonyms."""
    stem = _stem(word) if word.isalpha() and len(word) < 40 else word
    return _synonyms().get(stem, stem)


@cache
def padding() -> frozenset[str]:
    return frozenset(map(term, _PADDING.split()))


@cache
def light() -> frozenset[str]:
    return padding().union(map(term, _LIGHT.split()))


@cache
def rivals() -> dict[str, frozenset[str]]:
    """For each term, the terms that it excludes."""
    found: dict[str, frozenset[str]] = {}
    for group in _groups(_CONTRASTS):
        for stem in group:
            found[stem] = found.get(stem, frozenset()) | (set(group) - {stem})
    return found
