"""Folds text to the lower-case words that survive a trip through any database."""

import re
import unicodedata
from functools import lru_cache

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon "
    "phi chi psi omega"
)
_LETTERS = {
    **{ord("α") + offset: f" {name} " for offset, name in enumerate(_GREEK_NAMES.split())},
    **str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "æ": "ae", "œ": "oe", "’": None}),
    **dict.fromkeys(range(0x300, 0x370)),
}
_SIGNS = str.maketrans("", "", "™®©´")
_ASCII_WORDS = bytes(byte if chr(byte).isalnum() else 32 for byte in range(128)).lower() + bytes(range(128, 256))
# Chinese and Japanese put no spaces between words, so each of their characters stands as one.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|(?:[^\W_\u3040-\u30ff\u3400-\u9fff]|[\u0900-\u0963\u0966-\u0e7f])+")


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = vocabulary(
    "a an and are as at by for from in into is its of on or the their to via vs versus with "
    "da das de del der des di die du el en et fur la le les und y"
)


def words(text: str) -> list[str]:
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS, b"'").decode().split()
    found = []
    for piece in text.encode(errors="replace").translate(_ASCII_WORDS, b"'").decode().split():
        if piece.isascii():
            found.append(piece)
        else:
            found += _beyond_ascii(piece)
    return found


@lru_cache(maxsize=1 << 10)
def _beyond_ascii(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text.translate(_SIGNS)).casefold().translate(_LETTERS)
    return _WORD.findall(folded.replace("'", ""))
