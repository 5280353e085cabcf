"""Draws the top of a PRISMA 2020 flow diagram. It uses attributes alone, so it shows under a strict CSP."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width

from webapp.audit.outcome import Counts, Run
from webapp.kinds.papers.writing import flow

_MARGIN = 16
_LEFT = 66
_TOP = 62
_BOX_WIDTH = 340
_SMALLEST_BOX = 104
_PADDING = 14
_ARROW_LENGTH = 58
_BETWEEN_COLUMNS = 28
_BETWEEN_ROWS = 44
_HEADING_HEIGHT = 32
_STAGE_WIDTH = 34
_FONT = 14
_LEADING = 20
_FOOTNOTE_LEADING = 22
_INDENT = 14
_INK = "#1a1a1a"
_MAIN_COLOUR = "#ffd966"
_SIDE_COLOUR = "#dbdbdb"
_STAGE_COLOUR = "#bdd7ee"


class _TextLine(NamedTuple):
    text: str
    indent: int = 0
    bold: bool = False


def draw(run: Run, counts: Counts) -> str:
    columns = flow.columns(run, counts)
    upper = max(_height(box) for column in columns for box in (column.identified, column.removed))
    lower = max(_height(column.left) for column in columns)
    second = _TOP + upper + _BETWEEN_ROWS
    parts = [
        _band("Identification", _MARGIN, _TOP, _STAGE_WIDTH, upper, _STAGE_COLOUR),
        _band("Screening", _MARGIN, second, _STAGE_WIDTH, lower, _STAGE_COLOUR),
    ]
    x = _LEFT
    for column in columns:
        parts += _column(column, x, upper, lower)
        x += _width_of(column) + _BETWEEN_COLUMNS
    width = x - _BETWEEN_COLUMNS + _MARGIN
    end = second + lower
    for note in flow.footnotes(run, counts):
        end += _FOOTNOTE_LEADING
        parts.append(f'<text x="{_LEFT}" y="{end}" font-size="12">{escape(note)}</text>')
    height = end + _MARGIN
    total = counts.account.present.total
    summary = f"Identified: {total.identified:,}. Duplicates: {total.duplicates:,}. To screen: {total.new:,}."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" fill="{_INK}" '
            f'viewBox="0 0 {width} {height}" font-family="Arial, Helvetica, sans-serif" font-size="{_FONT}">',
            f"<title>PRISMA 2020 flow diagram: identification</title><desc>{summary}</desc>",
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _width_of(column: flow.Column) -> int:
    if column.removed:
        return 2 * _BOX_WIDTH + _ARROW_LENGTH
    return max(_BOX_WIDTH, round(_width(column.heading)))


def _column(column: flow.Column, x: int, upper: int, lower: int) -> Iterator[str]:
    """A column's shapes from `x` rightwards. `upper` and `lower` are the heights of the two rows."""
    width = _width_of(column)
    yield _band(column.heading, x, _MARGIN, width, _HEADING_HEIGHT, _MAIN_COLOUR if column.removed else _SIDE_COLOUR)
    if not column.removed:
        x += (width - _BOX_WIDTH) // 2
    yield _box(column.identified, x, _TOP, upper)
    if column.removed:
        right = x + _BOX_WIDTH + _ARROW_LENGTH
        middle = _TOP + upper // 2
        height = _height(column.removed)
        yield _box(column.removed, right, middle - height // 2, height)
        yield _arrow(f"M{x + _BOX_WIDTH} {middle}H{right - 8}", f"M{right} {middle}l-10 -5v10z")
    if column.left:
        centre = x + _BOX_WIDTH // 2
        second = _TOP + upper + _BETWEEN_ROWS
        yield _box(column.left, x, second, lower)
        yield _arrow(f"M{centre} {_TOP + upper}V{second - 8}", f"M{centre} {second}l-5 -10h10z")


def _wrapped(item: flow.BoxItem) -> list[_TextLine]:
    """The item's lines, at the width of a box. Those after the first are indented further."""
    room = _BOX_WIDTH - 2 * _PADDING - (item.indent + 1) * _INDENT
    words = item.label.split()
    if item.records is not None:
        words.append(f"(n = {item.records:,})")
    lines = [""]
    for word in words:
        if lines[-1] and _width(f"{lines[-1]} {word}") > room:
            lines.append("")
        for letter in f" {word}" if lines[-1] else word:
            if _width(lines[-1] + letter) > room:
                lines.append("")
            lines[-1] += letter
    bold = item.indent == 0
    first, *further = lines
    return [_TextLine(first, item.indent, bold), *(_TextLine(text, item.indent + 1, bold) for text in further)]


def _width(text: str) -> float:
    """A generous guess at a text's width, since the font is the viewer's."""

    def ems(letter: str) -> float:
        if letter in "MWmw@%…—ЖШЩЮжшщю" or east_asian_width(letter) in "WF":
            return 1.02
        if letter in " .,:;()'-fijlrtI":
            return 0.34
        return 0.78 if letter.isupper() else 0.6

    return _FONT * sum(map(ems, text))


def _lines(items: Sequence[flow.BoxItem]) -> list[_TextLine]:
    return [line for item in items for line in _wrapped(item)]


def _height(items: Sequence[flow.BoxItem]) -> int:
    return max(_SMALLEST_BOX, len(_lines(items)) * _LEADING + 2 * _PADDING)


def _box(items: Sequence[flow.BoxItem], x: int, y: int, height: int) -> str:
    lines = _lines(items)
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
