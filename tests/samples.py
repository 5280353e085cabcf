"""Invented papers for tests that are not about the fine points of matching."""

import json

TOPICS = (
    "Tidal flats as carbon sinks in temperate estuaries",
    "Night shifts and glucose control among hospital nurses",
    "Grazing regimes and beetle diversity on alpine meadows",
    "Dual-class shares and the long-run cost of corporate debt",
    "Sleep duration and asthma control in urban schoolchildren",
    "Seed banks of coastal dunes after severe winter storms",
)
FAMILIES = ("Velden", "Abara", "Furrer", "Reyes", "Ito", "Lowe")


def paper(number, **changes):
    """Papers with different numbers are plainly distinct, and those with one number share a DOI."""
    return {
        "title": TOPICS[number],
        "authors": f"{FAMILIES[number]}, Mara; {FAMILIES[number]}sen, Ivo",
        "year": str(2010 + number),
        "journal": f"Journal of {TOPICS[number].split()[0]} Studies",
        "doi": f"10.5555/sample.{number}",
    } | changes


def unsure_pair(number=0):
    """Two chapters that carry their book's DOI, which always go to review."""
    return [paper(4, doi=f"10.5555/book.{number}"), paper(5, doi=f"10.5555/book.{number}")]


def as_json(records):
    return json.dumps(records).encode()


SYLLABLES = ("ba", "de", "fi", "go", "hu", "ka", "le", "mi", "no", "pu")


def word(number, stem):
    return stem + "".join(SYLLABLES[int(digit)] for digit in f"{number:03}") * 2


def doubtful_pairs(count):
    """Each paper twice, with its authors misread once."""
    return [
        {"title": " ".join(word(n * step % 997, stem) for step, stem in enumerate("stvwxyz", 11)), "year": "2020"}
        | {"authors": f"{word(n, stem).title()}, Jo", "journal": "Field Notes"}
        for n in range(1, count + 1)
        for stem in ("arr", "ommondt")
    ]
