"""Writes the report as a Word document. Its flow diagram is a table, so that authors can edit and continue it."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import docx
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt, RGBColor

from webapp.audit.outcome import Counts, Run
from webapp.audit.rounds import SearchCount
from webapp.common.controls import printable
from webapp.common.phrases import listed
from webapp.kinds.base import ReportTable
from webapp.kinds.papers.writing import flow
from webapp.kinds.papers.writing.methods import spelled
from webapp.kinds.papers.writing.report import report, unreported

_FLOW_WIDTHS = Cm(7.4), Cm(1.2), Cm(7.4)
_TEXT_WIDTH = 16
_LONGEST_WORD = 20
_MARGIN_LETTERS = 5
_ROWS_KEPT_TOGETHER = 20


def write_word(run: Run, counts: Counts) -> bytes:
    numbers, document = report(run, counts), _blank()
    document.add_heading("Identification of records and removal of duplicates", 0)
    document.add_paragraph(
        f"Twinsift {run.version}, run {run.id}, finished on {spelled(run.finished[:10])}.", "Caption"
    )
    for caveat in run.caveats:
        document.add_paragraph().add_run(printable(f"Warning: {caveat}")).bold = True
    for task in numbers.to_do:
        document.add_paragraph(printable(task), "Caption")
    document.add_heading("Methods", 1)
    document.add_paragraph(printable(numbers.methods))
    document.add_heading("PRISMA 2020 flow diagram", 1)
    for column in flow.columns(run, counts):
        _add_flow(document, column)
    for note in flow.footnotes(run, counts):
        document.add_paragraph(note, "Caption")
    for table in numbers.tables:
        _add_table(document, table)
    _add_strategies(document, counts)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _blank() -> Any:
    document: Any = docx.Document()
    properties = document.core_properties
    properties.title = "Deduplication report"
    properties.author = "Twinsift"
    properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.5)
    for name, size in (("Normal", 10.5), ("Title", 18), ("Caption", 9), ("Heading 1", 13), ("Heading 2", 11)):
        font = document.styles[name].font
        font.name, font.size, font.color.rgb = "Calibri", Pt(size), RGBColor(0, 0, 0)
    document.styles["Caption"].font.bold = False
    return document


def _add_flow(document: Any, column: flow.Column) -> None:
    """Adds one column of the diagram. A page is too narrow for them side by side, so each is a table of its own."""
    table = document.add_table(5 if column.left else 3, 3)
    _set_widths(table, _FLOW_WIDTHS)
    heading = table.cell(0, 0).merge(table.cell(0, 2))
    _decorate(heading, f'<w:shd {nsdecls("w")} w:val="clear" w:fill="FFD966"/>')
    _write(heading, column.heading, centred=True).bold = True
    for (row, position), items in {(2, 0): column.identified, (2, 2): column.removed, (4, 0): column.left}.items():
        if items:
            _fill_box(table.cell(row, position), items)
    if column.removed:
        _write(table.cell(2, 1), "→", centred=True).font.size = Pt(16)
    if column.left:
        _write(table.cell(3, 0), "↓", centred=True).font.size = Pt(16)
    for cell in (cell for row in table.rows for cell in row.cells):
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
        for paragraph in cell.paragraphs:
            style = paragraph.paragraph_format
            style.space_before, style.space_after, style.keep_with_next = Pt(2), Pt(2), True
    document.add_paragraph()


def _fill_box(cell: Any, items: Sequence[flow.BoxItem]) -> None:
    sides = "".join(f'<w:{side} w:val="single" w:sz="8"/>' for side in ("top", "left", "bottom", "right"))
    _decorate(cell, f"<w:tcBorders {nsdecls('w')}>{sides}</w:tcBorders>")
    for number, item in enumerate(items):
        paragraph = cell.add_paragraph() if number else cell.paragraphs[0]
        paragraph.add_run(str(item).replace("n = ", "n\xa0=\xa0"))
        paragraph.paragraph_format.left_indent = Cm(0.45 * item.indent)


def _set_widths(table: Any, widths: Sequence[int]) -> None:
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
        for cell in column.cells:
            cell.width = width


def _letters_needed(table: ReportTable, position: int) -> int:
    """The width in letters at which no word of a column is broken, with the cell's margins."""
    words = (word for row in (table.header, *table.rows) for word in str(row[position]).split())
    return min(max(map(len, words)), _LONGEST_WORD) + _MARGIN_LETTERS


def _decorate(cell: Any, element: str) -> None:
    """Adds XML to a cell's properties, since python-docx has no interface for borders or shading."""
    cell._tc.get_or_add_tcPr().append(parse_xml(element))


def _write(cell: Any, text: str, *, centred: bool = False) -> Any:
    paragraph = cell.paragraphs[0]
    if centred:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    return paragraph.add_run(printable(text))


def _add_table(document: Any, given: ReportTable) -> None:
    document.add_heading(printable(given.title), 1)
    filled = given.filled
    table = document.add_table(0, len(filled), "Table Grid")
    rows: Sequence[Sequence[str | int]] = [given.header, *given.rows] if filled else []
    for number, row in enumerate(rows):
        added = table.add_row()
        # No row is cut by a page's end, and the header is repeated on the next page.
        is_header = number == 0
        flags = ["cantSplit", "tblHeader"] if is_header else ["cantSplit"]
        for flag in flags:
            added._tr.get_or_add_trPr().append(parse_xml(f"<w:{flag} {nsdecls('w')}/>"))
        for cell, position in zip(added.cells, filled, strict=True):
            value = row[position]
            written = _write(cell, f"{value:,}" if isinstance(value, int) else value)
            written.bold = is_header
            written.font.size = Pt(9)
            cell.paragraphs[0].paragraph_format.keep_with_next = len(rows) <= _ROWS_KEPT_TOGETHER
            if given.is_numeric(position):
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
    needs = [_letters_needed(given, position) for position in filled]
    _set_widths(table, [Cm(_TEXT_WIDTH * need / sum(needs)) for need in needs])
    document.add_paragraph(given.note, "Caption").paragraph_format.space_before = Pt(4)


def _add_strategies(document: Any, counts: Counts) -> None:
    account = counts.account
    document.add_heading("Search strategies", 1)
    for one in account.rounds:
        for count in one.searches:
            search = count.search
            its_round = f" ({one.name.lower()})" if account.is_update else ""
            document.add_heading(printable(search.name) + its_round, 2)
            document.add_paragraph(printable(" ".join(_facts(count))))
            if search.strategy:
                font = document.add_paragraph().add_run(printable(search.strategy)).font
                font.name, font.size = "Consolas", Pt(9)


def _facts(count: SearchCount) -> Iterator[str]:
    """The sentences that stand above a search's strategy."""
    search = count.search
    if search.database not in ("", search.name):
        yield f"Database: {search.database}."
    if search.platform:
        yield f"Platform: {search.platform}."
    if search.date:
        yield f"Searched on {spelled(search.date)}."
    yield f"Records: {count.records:,}."
    missing = unreported(count)
    if missing:
        yield f"Still to be given: the {listed(missing)}."
