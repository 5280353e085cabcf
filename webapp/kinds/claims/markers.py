"""The words that the guards look for."""

from collections import defaultdict
from typing import NamedTuple

from webapp.kinds.claims.lexicon import stem, table, words

NEGATIONS = frozenset(
    table(
        "not no never neither none nobody nothing nowhere without non no_longer failed_to refused_to unable_to yet_to "
        "false_that untrue falsely wrongly myth"
    )
)
ADJECTIVE_PREFIXES = ("in", "im", "il", "ir")
"""These deny only an adjective: an immigrant is a migrant."""
NEGATING_PREFIXES = ("un", "dis", "non", "anti", *ADJECTIVE_PREFIXES)

MODALS = table(
    "possible may might could possibly perhaps maybe potentially, probable probably likely, unlikely, "
    "apparent apparently seems seem seemed, able can, required must, advised should, would, "
    "if unless, ?, attempted tried_to tries_to, wished wants_to, "
    "intended plans_to planned_to agreed_to, expected expected_to"
)
FUTURE = frozenset(table("will set_to"))
BYGONE = frozenset(table("former formerly ex used_to"))

QUANTIFIERS = table(
    "all every each everyone everybody, most majority, many numerous, some several a_few, few minority, both, "
    "only solely, always, usually mostly, often frequently, sometimes occasionally, rarely seldom, "
    "partly partially, dozens, hundreds, thousands, millions, billions, one_of"
)

HEARSAY = words("allegedly alleged reportedly supposedly purportedly rumoured rumored")
SAYING = words("say says said told tells alleges allege insists insisted believes believe thinks think")
DENYING = words("deny denies denied")
MAYBE_SAYING = words(
    "claims claimed claim reports reported report argues argued stated suggests suggested suggest estimates "
    "warns warned accused accuses suspected suspects believed predicts predicted"
)
"""These attribute a statement only at times: "insurance claims rose"."""
FINDING = words(
    "found finds showed shows concluded concludes announced announces confirmed confirms hopes fears "
    "held holds maintained maintains asserted asserts contended contends wrote writes"
)
"""These attribute a statement when "that" follows."""

MULTIPLES = {stem("double"): "100%", stem("triple"): "200%", stem("quadruple"): "300%", stem("halve"): "50%"}
"""The change that each stands for."""

OFFICERS = ("ceo", "cfo", "cto", "coo", "chairman")
RISE_OR_FALL = (
    "rise up higher gain surge soar jump raise hike boost expand double widen improve more strengthen accelerate"
    "|fall down lower shrink plunge slump cut reduce halve narrow worsen less fewer weaken slow dip slash"
    "|unchanged flat stable steady"
)
_CONTRASTS = {
    "direction": (
        RISE_OR_FALL,
        "double|triple|quadruple|halve",
        "win victory|lose loss|draw",
        "buy|sell",
        "import|export",
        "lend|borrow",
        "open reopen|close",
        "begin|end finish stop",
        "approve accept pass allow legalise legalize uphold|reject ban block veto prohibit overturn",
        "support|oppose",
        "hire|fire dismiss sack",
        "join enter arrive|leave exit depart",
        "cause|prevent|link associate correlate",
        "north northern|south southern|east eastern|west western",
        "inside indoors|outside outdoors",
        "highest largest biggest maximum best|lowest smallest minimum worst",
        "larger bigger|smaller",
        "better|worse",
        "faster|slower",
        "older|younger newer",
        "earlier early|later late",
        "big huge|small",
        "high|low",
        "positive|negative",
        "surplus profit|deficit loss",
        "true|false",
        "guilty convict|innocent acquit",
    ),
    "entity": (
        "revenue sales|profit earnings income|cost expense|price|debt|dividend|valuation",
        "unemployment|employment|inflation|gdp|wage",
        "kill die|injure|missing|arrest",
        "arrest|charge indict|convict|sentence",
        "case infection|death|hospitalisation hospitalization",
        "man male boy|woman female girl",
        "father|mother|son|daughter|brother|sister|husband|wife",
        "child|adult",
        "mean average|median",
        "gross|net",
        "|".join(OFFICERS),
    ),
    "time": ("spring|summer|autumn|winter", "morning|afternoon|evening night"),
    "unit": ("minute|hour hourly|day daily|week|month|year annual",),
}


class Pole(NamedTuple):
    """One side of a contrast. Words at two poles of one group exclude each other."""

    aspect: str
    group: str
    number: int


def _poles() -> dict[str, list[Pole]]:
    poles = defaultdict(list)
    for aspect, groups in _CONTRASTS.items():
        for group in groups:
            for number, members in enumerate(group.split("|")):
                for member in members.split():
                    poles[stem(member)].append(Pole(aspect, group, number))
    return dict(poles)


POLES = _poles()
"""The poles that each stem belongs to."""

OPPOSED_LINKS = {
    frozenset(pair.replace("_", " ").split("|")): aspect
    for aspect, pairs in {
        "direction": "to|from into|from for|against with|against above|below over|under by|to by|from near|far_from",
        "time": "before|after since|until before|since after|until during|before during|after",
    }.items()
    for pair in pairs.split()
}
