"""Draws the top of a PRISMA 2020 flow diagram. It uses attributes alone, so it shows under a strict CSP."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width

from webapp.audit.outcome import Counts, Run
from webapp.kinds.papers.writing import flow

_WIDTH, _BOX_WIDTH, _LEFT, _RIGHT = 820, 340, 66, 464
_FONT, _LEADING, _PADDING, _INDENT, _GAP = 14, 20, 14, 14, 44
_INK = "#1a1a1a"


class _Line(NamedTuple):
    text: str
    indent: int = 0
    bold: bool = False


def draw(run: Run, counts: Counts) -> str:
    parts, end = [], 0
    for column in flow.columns(counts):
        drawn, end = _column(column, end + 16)
        parts += drawn
    for note in flow.footnotes(run, counts):
        end += 22
        parts.append(f'<text x="{_LEFT}" y="{end}" font-size="12">{note}</text>')
    height, total = end + 16, counts.account.present.total
    summary = f"Identified: {total.identified:,}. Duplicates: {total.duplicates:,}. To screen: {total.new:,}."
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


def _column(column: flow.Column, y: int) -> tuple[list[str], int]:
    """Its shapes from `y` down, and where they end."""
    identified, removed, left = ([line for item in box for line in _wrapped(item)] for box in column[1:])
    top, upper, lower = y + 46, max(_height(identified), _height(removed)), _height(left)
    middle, second, centre = top + upper // 2, top + upper + _GAP, _LEFT + _BOX_WIDTH // 2
    return [
        _band(column.heading, _LEFT, y, _WIDTH - _LEFT - 16, 32, "#ffd966"),
        _band("Identification", 16, top, 34, upper, "#bdd7ee"),
        _band("Screening", 16, second, 34, lower, "#bdd7ee"),
        _box(identified, _LEFT, top, upper),
        _box(removed, _RIGHT, middle - _height(removed) // 2, _height(removed)),
        _box(left, _LEFT, second, lower),
        _arrow(f"M{_LEFT + _BOX_WIDTH} {middle}H{_RIGHT - 8}", f"M{_RIGHT} {middle}l-10 -5v10z"),
        _arrow(f"M{centre} {top + upper}V{second - 8}", f"M{centre} {second}l-5 -10h10z"),
    ], second + lower


def _wrapped(item: flow.Item) -> list[_Line]:
    """To the width of a box. Further lines hang."""
    room = _BOX_WIDTH - 2 * _PADDING - (item.indent + 1) * _INDENT
    lines = [""]
    for word in [*item.label.split(), *([] if item.records is None else [f"(n = {item.records:,})"])]:
        if lines[-1] and _width(f"{lines[-1]} {word}") > room:
            lines.append("")
        for letter in f" {word}" if lines[-1] else word:
            if _width(lines[-1] + letter) > room:
                lines.append("")
            lines[-1] += letter
    return [_Line(text, item.indent + bool(number), not item.indent) for number, text in enumerate(lines)]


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
