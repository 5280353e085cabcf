"""The HTML in which a notebook shows a result."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice

from webapp.common.phrases import shortened

_ROWS = 10
_CELL_CHARACTERS = 200


def page(notes: Iterable[str], summary: str, *tables: str) -> str:
    shown = [f"<p><strong>Note:</strong> {escape(note)}</p>" for note in notes]
    # The classes keep MathJax from taking the text between two prices for a formula.
    return "".join(
        ('<div class="tex2jax_ignore mathjax_ignore">', *shown, f"<p>{escape(summary)}.</p>", *tables, "</div>")
    )


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]], total: int) -> str:
    """Show the first few of `total` rows, or nothing if there are none."""
    if not total:
        return ""
    if total > _ROWS:
        caption += f": the first {_ROWS} of {total:,}"
    body = "".join(_row("td", row) for row in islice(rows, _ROWS))
    return f"<table><caption>{caption}</caption><thead>{_row('th', header)}</thead><tbody>{body}</tbody></table>"


def _row(tag: str, cells: Sequence[object]) -> str:
    texts = (shortened(str(cell), _CELL_CHARACTERS) for cell in cells)
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(text)}</{tag}>' for text in texts) + "</tr>"
