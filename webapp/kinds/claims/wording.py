"""Normalises a claim's text."""

import re
import unicodedata

_TOKEN = re.compile(r"[-+]?\d+(?:[.,]\d+)*|\w+|[%$€£¥<>=]")


def normalise(text: str) -> str:
    return " ".join(_TOKEN.findall(unicodedata.normalize("NFC", text).casefold()))
