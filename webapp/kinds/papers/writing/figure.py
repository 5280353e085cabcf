"""Draws the top of a PRISMA 2020 flow diagram. It uses attributes alone, so it shows under a strict CSP."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width

from webapp.audit.outcome import Counts, Run
from webapp.kinds.papers.writing.report import is_update, left_to_screen, removals
from webapp.plurals import counted

_WIDTH, _BOX_WIDTH, _LEFT, _RIGHT, _TOP = 820, 340, 66, 464, 62
_FONT, _LEADING, _PADDING, _INDENT, _GAP = 14, 20, 14, 14, 44
_MOST_SOURCES = 24
_LONGEST_NAME = 120
_INK = "#1a1a1a"


class _Line(NamedTuple):
    text: str
    indent: int = 0
    bold: bool = False


def draw(run: Run, counts: Counts) -> str:
    identified = [*_item("Records identified", counts.records, bold=True), *_sources(counts)]
    removed = [_Line("Records removed before screening", bold=True), *_item("Duplicate records", counts.removed, 1)]
    if counts.joined_by_rule != counts.removed:
        removed += [line for judge, count in removals(counts) if count for line in _item(f"by {judge}", count, 2)]
    if is_update(run):
        removed += _item("Records screened before", counts.screened_clusters, 1)
    left = _item("Records to screen", left_to_screen(counts), bold=True)

    upper = max(_height(identified), _height(removed))
    middle, second, lower = _TOP + upper // 2, _TOP + upper + _GAP, _height(left)
    end = second + lower
    parts = [
        _band("Identification of studies via databases and registers", _LEFT, 16, _WIDTH - _LEFT - 16, 32, "#ffd966"),
        _band("Identification", 16, _TOP, 34, upper, "#bdd7ee"),
        _band("Screening", 16, second, 34, lower, "#bdd7ee"),
        _box(identified, _LEFT, _TOP, upper),
        _box(removed, _RIGHT, middle - _height(removed) // 2, _height(removed)),
        _box(left, _LEFT, second, lower),
        _arrow(f"M{_LEFT + _BOX_WIDTH} {middle}H{_RIGHT - 8}", f"M{_RIGHT} {middle}l-10 -5v10z"),
        _arrow(
            f"M{_LEFT + _BOX_WIDTH // 2} {_TOP + upper}V{second - 8}", f"M{_LEFT + _BOX_WIDTH // 2} {second}l-5 -10h10z"
        ),
    ]
    if counts.awaiting_review:
        end += 26
        pairs = counted(counts.awaiting_review, "pair")
        note = f"Not yet reviewed, and counted as distinct: {pairs} of possible duplicates."
        parts.append(f'<text x="{_LEFT}" y="{end}" font-size="12">{note}</text>')
    height = end + 16
    summary = f"Identified: {counts.records:,}. Duplicates: {counts.removed:,}. To screen: {left_to_screen(counts):,}."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" role="img" fill="{_INK}" '
            f'viewBox="0 0 {_WIDTH} {height}" font-family="Arial, Helvetica, sans-serif" font-size="{_FONT}">',
            f"<title>PRISMA 2020 flow diagram: identification</title><desc>{summary}</desc>",
            f'<rect width="{_WIDTH}" height="{height}" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _sources(counts: Counts) -> Iterator[_Line]:
    ordered = sorted(counts.sources, key=lambda source: -source.records)
    shown = ordered if len(ordered) <= _MOST_SOURCES else ordered[: _MOST_SOURCES - 1]
    for source in shown:
        # XML allows no control characters, even escaped.
        name = "".join(letter if letter.isprintable() else " " for letter in source.source[:_LONGEST_NAME])
        yield from _item(name + "…" * (len(source.source) > _LONGEST_NAME), source.records, 1)
    if rest := ordered[len(shown) :]:
        yield from _item(f"{len(rest):,} other sources", sum(source.records for source in rest), 1)


def _item(label: str, count: int, indent: int = 0, *, bold: bool = False) -> list[_Line]:
    """A label with its count, wrapped to a box. Further lines hang."""
    room = _BOX_WIDTH - 2 * _PADDING - (indent + 1) * _INDENT
    lines = [""]
    for word in [*label.split(), f"(n = {count:,})"]:
        if lines[-1] and _width(f"{lines[-1]} {word}") > room:
            lines.append("")
        for letter in f" {word}" if lines[-1] else word:
            if _width(lines[-1] + letter) > room:
                lines.append("")
            lines[-1] += letter
    return [_Line(text, indent + bool(number), bold) for number, text in enumerate(lines)]


def _width(text: str) -> float:
    """A generous guess, since the font is the viewer's."""

    def ems(letter: str) -> float:
        if letter in "MWmw@%…—ЖШЩЮжшщю" or east_asian_width(letter) in "WF":
            return 1.02
        return 0.34 if letter in " .,:;()'-fijlrtI" else 0.78 if letter.isupper() else 0.6

    return _FONT * sum(map(ems, text))


def _height(lines: Sequence[_Line]) -> int:
    return max(104, len(lines) * _LEADING + 2 * _PADDING)


def _box(lines: Sequence[_Line], x: int, y: int, height: int) -> str:
    parts = [f'<rect x="{x}" y="{y}" width="{_BOX_WIDTH}" height="{height}" fill="none" stroke="{_INK}"/>']
    baseline = y + (height - len(lines) * _LEADING) // 2 + _FONT + 1
    for number, line in enumerate(lines):
        place = f'x="{x + _PADDING + line.indent * _INDENT}" y="{baseline + number * _LEADING}"'
        weight = ' font-weight="bold"' if line.bold else ""
        parts.append(f"<text {place}{weight}>{escape(line.text)}</text>")
    return "<g>" + "\n".join(parts) + "</g>"


def _band(label: str, x: int, y: int, width: int, height: int, colour: str) -> str:
    turn = " rotate(-90)" if height > width else ""
    return (
        f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="8" fill="{colour}"/>'
        f'<text transform="translate({x + width // 2} {y + height // 2}){turn}" y="5" text-anchor="middle" '
        f'font-weight="bold">{label}</text>'
    )


def _arrow(shaft: str, head: str) -> str:
    return f'<path d="{shaft}" stroke="{_INK}" stroke-width="1.5"/><path d="{head}"/>'
