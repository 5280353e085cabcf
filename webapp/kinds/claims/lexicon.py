"""The English words that carry grammar, the spellings that mean one thing, and the names of places."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from snowballstemmer import stemmer


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def table(text: str) -> dict[str, str]:
    """Read "head a b, other c", in which each word stands for the first of its group. An underscore is a space."""
    groups = [[word.replace("_", " ") for word in group.split()] for group in text.split(",")]
    return {word: group[0] for group in groups for word in group}


ARTICLES = words("a an the")
AUXILIARIES = words("be am is are was were been being has have had having do does did")
COORDINATORS = words("and or")
SUBORDINATORS = words("where which who whom whose while but although though whereas when because")
PREPOSITIONS = words(
    "in on at of to from by for with as into onto over under near about after before since until during between "
    "among against through via across within per than around towards upon above below behind amid despite"
)
PRONOUNS = words(
    "he she it they we i you him her them us me his its their our my your this that these those there also 's"
)
IRREGULAR = table(
    "rise rose risen, fall fell fallen, grow grew grown, buy bought, sell sold, win won, lose lost, pay paid, "
    "make made, take took taken, give gave given, write wrote written, build built, lead led, hold held, "
    "find found, leave left, meet met, send sent, spend spent, begin began begun, break broke broken, "
    "choose chose chosen, drive drove driven, eat ate eaten, see saw seen, steal stole stolen, shoot shot, "
    "strike struck, teach taught, catch caught, bring brought, keep kept, know knew known, go went gone, come came, "
    "become became, run ran, sink sank sunk, shrink shrank shrunk, throw threw thrown, draw drew drawn, "
    "withdraw withdrew withdrawn, fly flew flown, flee fled, fight fought, lend lent, get got, speak spoke spoken, "
    "beat beaten, bite bitten, show shown, man men, woman women, child children, die died dies dying dead death"
)
PAST_OF_PARTICIPLE = table(
    "rose risen, fell fallen, grew grown, took taken, gave given, wrote written, began begun, broke broken, "
    "chose chosen, drove driven, ate eaten, saw seen, stole stolen, knew known, went gone, sank sunk, shrank shrunk, "
    "threw thrown, drew drawn, withdrew withdrawn, flew flown, spoke spoken, beat beaten, bit bitten, showed shown"
)
_NOT_PAST = words("men women children dies dying dead death need speed feed seed breed indeed exceed proceed red bed")
UNCHANGING_VERBS = words("cut hit put set shut hurt beat let split read quit")

SPELLINGS = table(
    # Contractions and other spellings
    "can_not cannot can't, will_not won't, and & as_well_as, % percent per_cent pct, against versus vs, "
    "percentage_points percentage_point, organisation organization, centre center, "
    "colour color, labour labor, defence defense, programme program, government govt, "
    "1st_quarter q_1, 2nd_quarter q_2, 3rd_quarter q_3, 4th_quarter q_4, "
    "ceo chief_executive chief_executive_officer, gdp gross_domestic_product, "
    "usa united_states united_states_of_america, uk united_kingdom, eu european_union, un united_nations, "
    # Words that can always stand for each other
    "bought purchased acquired, buys purchases acquires, began commenced, "
    "resigned stepped_down, resigns steps_down, resign step_down, near close_to, "
    "rose went_up, fell went_down, "
    "about approximately roughly circa, before prior_to, because_of due_to, "
    # Phrases that the guards read as one word
    "more_than greater_than in_excess_of upwards_of >, less_than fewer_than <, "
    "at_least no_less_than no_fewer_than ≥ >_=, at_most up_to as_much_as as_many_as no_more_than not_more_than ≤ <_=, "
    "celsius °_c degrees_celsius, fahrenheit °_f degrees_fahrenheit, "
    "nobody no_one, or_more, or_fewer or_less, false_that, agreed_to agrees_to, "
    "according_to, not_only, no_longer, failed_to fails_to fail_to, refused_to refuses_to refuse_to, unable_to, "
    "yet_to, will is_going_to are_going_to shall, plans_to plan_to intends_to intend_to aims_to, planned_to, "
    "expected_to, set_to, tried_to attempted_to, tries_to try_to attempts_to, wants_to want_to, used_to, "
    "must has_to have_to, should ought_to, a_few, one_of, far_from far_away_from"
)
"""Other ways to write a word or a phrase. Two claims that differ only in these are the same claim."""

NEAR_SYNONYMS = table(
    "buy acquire, rise increase grow climb, fall decrease decline drop, begin start, end finish, close shut, "
    "resign quit, injure hurt wound, company firm, plant factory, revenue turnover, earthquake quake, approve ok, "
    "big large, small little tiny, film movie, child kid, doctor physician"
)
"""Words that are alike enough to make two claims worth comparing, but never enough to merge them."""

COMMON_OPENERS = words(
    "people police water coffee tea sugar salt alcohol tobacco oil gas coal gold rain snow fire smoke air food milk "
    "bread rent pay tax debt trade crime climate demand supply output growth income profit revenue turnover staff "
    "research evidence data work use life sleep exercise energy power traffic travel health money cash stock "
    "new old young former top senior local global national annual average total net gross high low heavy strong major "
    "red green white black solar nuclear public private foreign daily regular man woman men women children judge "
    "court president minister mayor king queen pope doctor car bus train plane ship bomb blast storm flood quake "
    "later earlier meanwhile however now then here world half"
)
"""Ordinary words that often start a sentence, where a capital says nothing."""
COMMON_ENDINGS = ("s", "ing", "ed", "ly", "ment", "tion", "sion", "ity", "ness", "ance", "ence", "ship", "ism", "ive")

PLACES = table(
    "africa african, asia asian, europe european, antarctica antarctic, afghanistan afghan, albania albanian, "
    "algeria algerian, argentina argentine argentinian, armenia armenian, australia australian, austria austrian, "
    "bangladesh bangladeshi, belarus belarusian, belgium belgian, bolivia bolivian, bosnia bosnian, brazil brazilian, "
    "bulgaria bulgarian, cambodia cambodian, canada canadian, chile chilean, china chinese, colombia colombian, "
    "congo congolese, croatia croatian, cuba cuban, cyprus cypriot, czechia czech, denmark danish, "
    "ecuador ecuadorian, egypt egyptian, england english, estonia estonian, ethiopia ethiopian, finland finnish, "
    "france french, germany german, ghana ghanaian, greece greek, haiti haitian, hungary hungarian, "
    "iceland icelandic, india indian, indonesia indonesian, iran iranian, iraq iraqi, ireland irish, israel israeli, "
    "italy italian, jamaica jamaican, japan japanese, jordan jordanian, kazakhstan kazakh, kenya kenyan, "
    "korea korean, kuwait kuwaiti, latvia latvian, lebanon lebanese, libya libyan, lithuania lithuanian, "
    "malaysia malaysian, mali malian, mexico mexican, mongolia mongolian, morocco moroccan, myanmar burma burmese, "
    "nepal nepali nepalese, netherlands dutch holland, niger nigerien, nigeria nigerian, norway norwegian, "
    "pakistan pakistani, palestine palestinian, peru peruvian, philippines philippine filipino, poland polish, "
    "portugal portuguese, qatar qatari, romania romanian, russia russian, rwanda rwandan, scotland scottish, "
    "serbia serbian, singapore singaporean, slovakia slovak, slovenia slovenian, somalia somali, spain spanish, "
    "sudan sudanese, sweden swedish, switzerland swiss, syria syrian, taiwan taiwanese, tanzania tanzanian, "
    "thailand thai, tunisia tunisian, turkey turkish türkiye, uganda ugandan, uk britain british, ukraine ukrainian, "
    "usa america american, venezuela venezuelan, vietnam vietnamese, wales welsh, yemen yemeni, zambia zambian, "
    "zimbabwe zimbabwean"
)
"""Countries and continents with their adjectives, so that "Syrian" agrees with "Syria" and never with "Libyan"."""

FOREIGN = words(
    "der das und nicht ist wurde ein eine keine im von hat le les est une des du pas ne dans sont el los las que "
    "una por fue en de la del se het een niet van não uma foi em il di che non è della och inte är ikke nie się"
)
_TOO_LONG_TO_STEM = 40
_BRITISH_ISE = re.compile(r"(?<=\w{4})is(?=(?:e|ed|es|ing|ations?)$)")


@cache
def _dictionary() -> Callable[[str], bool]:
    from spellchecker import SpellChecker

    return SpellChecker().__contains__


def is_word(word: str) -> bool:
    """Whether an American English dictionary has the word. The dictionary is slow to load, so ask last."""
    return _dictionary()(word)


def is_common_noun(word: str) -> bool:
    """Whether the dictionary has the word's plural. It holds many names too, but few of their plurals."""
    if word.endswith("y"):
        return is_word(word[:-1] + "ies")
    if word.endswith(("s", "x", "h")):
        return is_word(word + "es")
    return is_word(word + "s")


def is_adjective(word: str) -> bool:
    """Whether the dictionary has an adverb that is made from it."""
    return is_word(word + "ly") or (word.endswith("le") and is_word(word[:-1] + "y"))


def is_past(word: str) -> bool:
    return word not in _NOT_PAST and (word.endswith("ed") or IRREGULAR.get(word, word) != word)


@lru_cache(maxsize=1 << 17)
def plain_stem(word: str) -> str:
    if len(word) >= _TOO_LONG_TO_STEM:
        return word
    # A stemmer keeps state, and pages compare claims from several threads.
    return str(stemmer("english").stemWord(_BRITISH_ISE.sub("iz", IRREGULAR.get(word, word))))


_STEM_SYNONYMS = {plain_stem(word): plain_stem(head) for word, head in NEAR_SYNONYMS.items()}


def stem(word: str) -> str:
    found = plain_stem(word)
    return _STEM_SYNONYMS.get(found, found)
