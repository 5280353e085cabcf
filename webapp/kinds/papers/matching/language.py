"""Guesses the language of a title or an abstract from its script and its little words."""

import unicodedata
from collections import Counter

from webapp.kinds.papers.matching.text import vocabulary, words

ENGLISH, UNKNOWN = "English", ""

_READ = 600
# A word that English has too, such as "a", "in", "no" or "die", is left out.
_LITTLE_WORDS = {
    ENGLISH: "the of and for with from on to at by is are was were among between after during their its into about "
    "what how why does using through versus without this that",
    "Spanish": "de del la las el los en con para por una y sobre entre que al su sus como tras",
    "Portuguese": "de da das dos em com para por uma um sobre entre que na nas nos ao como pela pelo",
    "French": "de des du la le les en et pour par une chez sur dans aux avec entre que apres",
    "Italian": "di del della delle dei degli nel nella nei con una il gli tra sul sulla dopo",
    "German": "der des und bei mit von fur zur zum im eine einer eines ein nach auf das durch uber zwischen",
    "Dutch": "de het een en voor bij naar op uit zijn",
    "Scandinavian": "och og av af hos med til ved vid fra efter etter blant bland",
    "Slavic": "w z na dla oraz przez od po ze wsrod pri kod",
    "Turkish": "ve ile bir icin uzerine olan etkisi",
    "Indonesian": "dan di pada dengan terhadap dalam yang untuk",
}
_VOCABULARIES = {language: vocabulary(its) for language, its in _LITTLE_WORDS.items()}
_FOREIGN_SCRIPT = 0.3
"""The share of letters from which a text counts as written in another script. It may still have Latin acronyms."""
_ACCENTED_WORDS = 2
"""The fewest accented words that show another language. One may be a name in an English title."""
_WORDS_WITHOUT_A_SIGN = 5
_LAST_LATIN = "\u024f"


def language(text: str) -> str:
    """The name of a language or of a script, or `UNKNOWN` if the text gives no sign, as a short title may not."""
    text = text[:_READ]
    script = "" if text.isascii() else foreign_script(text)
    if script:
        return script
    found = set(words(text))
    signs = {name: len(found & its) for name, its in _VOCABULARIES.items()}
    likeliest = max(signs, key=signs.__getitem__)
    if signs[likeliest]:
        return likeliest
    accented = [word for word in text.split() if any("À" <= letter <= _LAST_LATIN for letter in word)]
    return "another language" if len(accented) >= _ACCENTED_WORDS else UNKNOWN


def title_language(title: str) -> str:
    """The language of a title, without what a database adds in brackets, such as "[Article in French]"."""
    return language(title[:1] + title[1:].partition("[")[0])


def likely_language(title: str) -> str:
    """The language of a title. Of those written without accents, only English often goes on without a little word."""
    is_long_and_plain = title.isascii() and len(words(title)) >= _WORDS_WITHOUT_A_SIGN
    return title_language(title) or (ENGLISH if is_long_and_plain else UNKNOWN)


def foreign_script(text: str) -> str:
    """The script that the text is written in, or "" for Latin."""
    letters = list(filter(str.isalpha, text[:_READ]))
    scripts = Counter(unicodedata.name(one, "").partition(" ")[0] for one in letters if one > _LAST_LATIN)
    del scripts["LATIN"]
    return max(scripts, key=scripts.__getitem__) if scripts.total() > _FOREIGN_SCRIPT * len(letters) else ""
