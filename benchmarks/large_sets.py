"""Writes large and skewed sets of papers, for speed and memory only."""

import csv
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from benchmarks.scoring import labelled_sets, read_rows

Row = dict[str, str]

_COLUMNS = ("id", "type", "title", "author", "year", "journal", "volume", "number", "pages", "doi", "isbn", "abstract")
_WORD = re.compile(r"[A-Za-z]{4,}")
_LEADING_NUMBER = re.compile(r"\d+")
_BAND = 400
_REFERENCES = 35
_RIS_TAGS = {"TI": "title", "PY": "year", "T2": "journal", "VL": "volume", "IS": "number", "SP": "pages", "DO": "doi"}


def write(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, _COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def large(data: Path, size: int) -> Iterator[Row]:
    """The labelled sets, repeated with other volumes and DOIs, and with words swapped for others about as frequent.

    That keeps their duplicate rate and their skew of words, but turns typos into other words.
    """
    rows = [row for folder in labelled_sets(data, "papers") for row in read_rows(folder / "records.csv")]
    return islice(_repeated(rows), size)


def _repeated(rows: list[Row]) -> Iterator[Row]:
    title_words, names = _by_frequency(rows, "title"), _by_frequency(rows, "author")
    yield from rows
    for copy in count(1):
        rng = random.Random(copy)
        prose, people = _swapper(title_words, rng), _swapper(names, rng)
        for row in rows:
            volume = _LEADING_NUMBER.match(row["volume"])
            yield row | {
                "id": f"{row['id']}-{copy}",
                "title": prose(row["title"]),
                "abstract": prose(row["abstract"]),
                "author": people(row["author"]),
                "volume": f"{int(volume[0]) + 7 * copy}{row['volume'][volume.end() :]}" if volume else row["volume"],
                "doi": row["doi"] and f"{row['doi']}.{copy}",
            }


def write_full_ris(path: Path, data: Path, size: int) -> Path:
    """As Scopus exports them with everything ticked: each record has an abstract, keywords and 35 references."""
    rng = random.Random(5)
    rows = list(large(data, size))
    prose = [row["title"] for row in rows if row["title"]]
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            cited = (
                ", ".join((one["author"][:60], *(one[key] for key in ("title", "year", "journal", "volume", "pages"))))
                for one in rng.choices(rows, k=_REFERENCES)
            )
            tags = [
                ("TY", "JOUR"),
                *(("AU", name) for name in row["author"].split(" and ")),
                *((tag, row[column]) for tag, column in _RIS_TAGS.items()),
                ("AB", row["abstract"] or ". ".join(rng.choices(prose, k=16))),
                *(("KW", word) for word in _WORD.findall(row["title"])[:8]),
                ("N1", "Export Date: 5 March 2026; Cited By: 3"),
                ("N1", "References: " + "; \n".join(cited)),
                ("DB", "Scopus"),
            ]
            file.write("".join(f"{tag}  - {value}\n" for tag, value in tags if value) + "ER  - \n\n")
    return path


def _by_frequency(rows: list[Row], field: str) -> list[str]:
    counts = Counter(word.lower() for row in rows for word in _WORD.findall(row[field]))
    return [word for word, _ in counts.most_common()]


def _swapper(words: list[str], rng: random.Random) -> Callable[[str], str]:
    table: dict[str, str] = {}
    for start in range(0, len(words), _BAND):
        band = words[start : start + _BAND]
        table.update(zip(band, rng.sample(band, len(band)), strict=True))

    def swap(match: re.Match[str]) -> str:
        word = table.get(match[0].lower(), match[0])
        return word.capitalize() if match[0][0].isupper() else word

    return lambda text: _WORD.sub(swap, text)


def _word(rng: random.Random) -> str:
    return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(4))


def _people(rng: random.Random, size: int) -> str:
    return " and ".join(f"{_word(rng).capitalize()}, A." for _ in range(size))


def _paper(rng: random.Random) -> Row:
    first = rng.randrange(1, 900)
    return {
        "title": " ".join(_word(rng) for _ in range(8)),
        "author": _people(rng, 3),
        "year": str(rng.randrange(1990, 2025)),
        "journal": f"Journal of {_word(rng)}",
        "volume": str(rng.randrange(1, 60)),
        "number": str(rng.randrange(1, 13)),
        "pages": f"{first}-{first + 9}",
    }


def copies(size: int) -> list[Row]:
    return [_paper(random.Random(1))] * size


def editorials(size: int) -> list[Row]:
    rng = random.Random(2)
    return [_paper(rng) | {"title": "Editorial"} for _ in range(size)]


def one_doi(size: int) -> list[Row]:
    rng = random.Random(3)
    return [_paper(rng) | {"doi": "10.5555/supplement"} for _ in range(size)]


def many_authors(size: int) -> list[Row]:
    """A record with so many authors, and a duplicate of it that has no pages."""
    rng = random.Random(4)
    paper = _paper(rng) | {"author": _people(rng, size)}
    return [paper, paper | {"pages": ""}]


SKEWED: dict[str, tuple[Callable[[int], list[Row]], int]] = {
    "Copies of one record": (copies, 20_000),
    'Distinct records titled "Editorial"': (editorials, 20_000),
    "Distinct records with one DOI": (one_doi, 5_000),
    "Authors of one record": (many_authors, 5_000),
}
