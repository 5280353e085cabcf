"""Draws the top of a PRISMA 2020 flow diagram. It uses attributes alone, so it shows under a strict CSP."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width

from webapp.audit.outcome import Counts, Run
from webapp.kinds.papers.writing import flow

_BOX_WIDTH, _MARGIN, _LEFT, _ARROW_LENGTH, _BETWEEN_COLUMNS = 340, 16, 66, 58, 28
_FONT, _LEADING, _PADDING, _INDENT, _GAP = 14, 20, 14, 14, 44
_TOP, _SMALLEST_BOX = 62, 104
_INK, _MAIN_COLOUR, _SIDE_COLOUR, _STAGE_COLOUR = "#1a1a1a", "#ffd966", "#dbdbdb", "#bdd7ee"


class _Line(NamedTuple):
    text: str
    indent: int = 0
    bold: bool = False


def draw(run: Run, counts: Counts) -> str:
    columns = flow.columns(run, counts)
    upper = max(_height(box) for column in columns for box in (column.identified, column.removed))
    lower = max(_height(column.left) for column in columns)
    second = _TOP + upper + _GAP
    parts = [
        _band("Identification", _MARGIN, _TOP, 34, upper, _STAGE_COLOUR),
        _band("Screening", _MARGIN, second, 34, lower, _STAGE_COLOUR),
    ]
    x = _LEFT
    for column in columns:
        parts += _column(column, x, upper, lower)
        x += _width_of(column) + _BETWEEN_COLUMNS
    width, end = x - _BETWEEN_COLUMNS + _MARGIN, second + lower
    for note in flow.footnotes(run, counts):
        end += 22
        parts.append(f'<text x="{_LEFT}" y="{end}" font-size="12">{escape(note)}</text>')
    height, total = end + _MARGIN, counts.account.present.total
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
    """Its shapes from `x` rightwards. `upper` and `lower` are the heights of the two rows."""
    width = _width_of(column)
    yield _band(column.heading, x, _MARGIN, width, 32, _MAIN_COLOUR if column.removed else _SIDE_COLOUR)
    if not column.removed:
        x += (width - _BOX_WIDTH) // 2
    yield _box(column.identified, x, _TOP, upper)
    if column.removed:
        right, middle, height = x + _BOX_WIDTH + _ARROW_LENGTH, _TOP + upper // 2, _height(column.removed)
        yield _box(column.removed, right, middle - height // 2, height)
        yield _arrow(f"M{x + _BOX_WIDTH} {middle}H{right - 8}", f"M{right} {middle}l-10 -5v10z")
    if column.left:
        centre, second = x + _BOX_WIDTH // 2, _TOP + upper + _GAP
        yield _box(column.left, x, second, lower)
        yield _arrow(f"M{centre} {_TOP + upper}V{second - 8}", f"M{centre} {second}l-5 -10h10z")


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


def _lines(items: Sequence[flow.Item]) -> list[_Line]:
    return [line for item in items for line in _wrapped(item)]


def _height(items: Sequence[flow.Item]) -> int:
    return max(_SMALLEST_BOX, len(_lines(items)) * _LEADING + 2 * _PADDING)


def _box(items: Sequence[flow.Item], x: int, y: int, height: int) -> str:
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
