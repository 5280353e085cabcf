"""Splits a file of tagged lines into records. RIS, MEDLINE, Web of Science and the like differ only in their syntax."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from webapp import limits
from webapp.formats import text
from webapp.formats.types import Entry, InputFile, Problem
from webapp.kinds.papers.reading import parts

Pairs = list[tuple[str, str]]
"""Each tag with its value."""

_WORD_PROCESSED = re.compile(r"[%A-Z][A-Z0-9]{1,3}:?[ \xa0]{0,3}(?:[-–][ \xa0])?")


@dataclass(frozen=True)
class Syntax:
    line: re.Pattern[str]
    """Matches a line that begins a value. Its groups are the tag and the value."""
    start: str
    titles: Collection[str]
    """The title's tags. A record has one, so a second shows where a boundary was lost."""
    years: Collection[str]
    end: str = ""
    lists: Collection[str] = ()
    """Tags after which a line without a tag is another value, and not more of the same one."""
    indented_lists: bool = False
    """Whether that holds for an indented line too."""
    ignored: Collection[str] = ()
    noise: re.Pattern[str] | None = None
    """Lines that stand between records in a format that does not mark their ends."""
    any_start: bool = False
    """Whether a record may begin with another tag, which then begins the next one too."""
    last: str = ""
    """In a format that marks no ends, the tag that a whole record ends with."""
    without_last: Collection[str] = ()
    """Tags of the records that do without it."""


@dataclass(slots=True)
class Block:
    """A record's lines."""

    number: int
    lines: list[str] = field(default_factory=list)
    tags: list[tuple[str, list[str], int]] = field(default_factory=list)
    """Each tag, the pieces of its value, and the position of its line in `lines`."""
    started: bool = False
    size: int = 0

    @property
    def place(self) -> str:
        return f"line {self.number}"

    @property
    def raw(self) -> str:
        return "".join(self.lines).strip("\n")

    def pairs(self) -> Pairs:
        return [(tag, value) for tag, pieces, _ in self.tags if (value := " ".join(pieces).strip())]


def entries(file: InputFile, syntax: Syntax, read: parts.Read) -> Iterator[Entry | Problem]:
    """`read` takes a record's `Pairs`."""
    found = _checked(file, syntax)
    return parts.entries(
        read, (one if isinstance(one, Problem) else parts.Unread(one.pairs(), one.place, one.raw) for one in found)
    )


def _checked(file: InputFile, syntax: Syntax) -> Iterator[Block | Problem]:
    """The records, with a warning if the file seems to stop in the middle of the last."""
    last: Block | None = None
    usual_end, records = None, 0
    for block in _blocks(file, syntax):
        if isinstance(block, Block):
            if last and last.tags:
                records += 1
                usual_end = last.tags[-1][0] if usual_end in (None, last.tags[-1][0]) or syntax.last else ""
            last = block
        yield block
    if last and not syntax.end:
        tags, broken_line = {tag for tag, _, _ in last.tags}, not last.lines[-1].endswith("\n")
        if syntax.last:
            stops = (
                syntax.last not in tags
                and (broken_line or usual_end == syntax.last)
                and tags.isdisjoint(syntax.without_last)
            )
        else:
            stops = broken_line and records > 0 and (usual_end not in tags if usual_end else len(tags) < 4)
        if stops:
            yield Problem(last.place, "The file stops in the middle of this record. Download the export again.")


def _starts_record(block: Block, tag: str, syntax: Syntax) -> bool:
    if tag == syntax.start and block.started:
        return True
    if syntax.end or not _has_title(block, syntax):
        return False
    if not syntax.any_start:
        # Tags may come before the one that should start a record, unless they are a record themselves.
        return tag == syntax.start
    after_gap = not block.lines[-1].strip()
    is_first = tag == block.tags[0][0] and (after_gap or tag != block.tags[-1][0])
    return is_first or (
        after_gap and (tag in syntax.titles or (tag == syntax.start and all(map(str.strip, block.lines[:2]))))
    )


def _blocks(file: InputFile, syntax: Syntax) -> Iterator[Block | Problem]:
    block: Block | None = None
    closed: Block | None = None
    in_value = False
    match, start, end, ignored, noise = syntax.line.match, syntax.start, syntax.end, syntax.ignored, syntax.noise
    for number, line in _numbered(file, syntax):
        found = match(line if line.isascii() or line[:6].isascii() else _retyped(line))
        if closed and not (found and found[1] not in (start, end, *syntax.titles)):
            # Tags right after the end, and parted from what follows, belong to the record before: Ovid's NL does.
            if block and not found:
                closed.tags += [(tag, pieces, at + len(closed.lines)) for tag, pieces, at in block.tags]
                closed.lines += block.lines
                block = None
            yield from _finish(file, closed, syntax, closed=True)
            closed = None
        # An end that has a value is text that wrapped, as in "ER - positive tumours".
        if not found or ((tag := found[1].rstrip()) == end and found[2].strip()):
            if noise and noise.match(line):
                in_value = False
            elif block and in_value and (piece := line.strip()):
                tag, pieces, _ = block.tags[-1]
                if tag in syntax.lists and (syntax.indented_lists or not line[0].isspace()):
                    block.tags.append((tag, [piece], len(block.lines)))
                else:
                    pieces.append(piece)
        elif tag in ignored:
            in_value = False
        elif tag == end:
            if block:
                block.lines.append(line)
            block, closed = None, block
        else:
            if block and (tag == start or syntax.any_start) and _starts_record(block, tag, syntax):
                yield from _finish(file, block, syntax, closed=False)
                block = None
            block = block or Block(number)
            block.started |= tag == start
            block.tags.append((tag, [found[2].strip()], len(block.lines)))
            in_value = True
        if block:
            block.lines.append(line)
            block.size += len(line) + 32  # So that a flood of tiny lines is refused before it fills memory
            if block.size > limits.RECORD_CHARACTERS:
                raise text.record_too_long(file, f"the record on {block.place}")
    if closed and block:
        closed.tags += [(tag, pieces, len(closed.lines) - 1) for tag, pieces, _ in block.tags]
    if last := closed or block:
        yield from _finish(file, last, syntax, closed=bool(closed))


def _numbered(file: InputFile, syntax: Syntax) -> Iterator[tuple[int, str]]:
    """The lines. Where two files were joined with no line end between them, the line is parted again."""
    initial = syntax.end[:1]
    for number, line in enumerate(text.lines(file), 1):
        if (
            line[0] == initial
            and line.startswith(syntax.end)
            and (found := syntax.line.match(line.replace("-", "- ", 1)))
        ):
            rest = syntax.line.match(found[2].lstrip())
            if rest and found[1] == syntax.end:
                yield number, line[: line.index(rest[0])] + "\n"
                line = rest[0] + "\n"
        yield number, line


def _retyped(line: str) -> str:
    """With the no-break spaces and the dash undone that a word processor puts after a tag."""
    tag = _WORD_PROCESSED.match(line)
    return tag[0].replace("\xa0", " ").replace("–", "-") + line[tag.end() :] if tag else line


def _has_title(block: Block, syntax: Syntax) -> bool:
    return any(tag in syntax.titles for tag, _, _ in block.tags)


def _finish(file: InputFile, block: Block, syntax: Syntax, closed: bool) -> Iterator[Block | Problem]:
    if block.size > limits.FIELD_CHARACTERS and any(len(value) > limits.FIELD_CHARACTERS for _, value in block.pairs()):
        raise text.field_too_long(file, f"the record on {block.place}")
    if not (block.started or (syntax.any_start and _has_title(block, syntax))):
        if not (_has_title(block, syntax) or (closed and len(block.tags) > 1)):
            if len(block.tags) > 2:
                yield Problem(block.place, "These tagged lines belong to no record, and were left out.")
            return
        yield Problem(block.place, f"The record has no {syntax.start} line. It was read all the same.")
    elif syntax.end and not closed:
        yield Problem(block.place, f"The record has no {syntax.end} line, so it may have been cut short.")
    for position, part in enumerate(_parted(block, syntax)):
        if position:
            yield Problem(part.place, "Two records run together here, and were parted. Check both.")
        yield part


def _parted(block: Block, syntax: Syntax) -> Iterator[Block]:
    """The block, or the records in it if the lines between them are damaged."""
    titles = [at for at, (tag, _, _) in enumerate(block.tags) if tag in syntax.titles]
    titles = [at for at in titles if block.tags[at][0] == block.tags[titles[0]][0]]
    years = [tag for tag, _, _ in block.tags if tag in syntax.years] if len(titles) > 1 else []
    cuts = [0]
    for before, title in pairwise(titles):
        gaps = [at for at in range(before + 1, title + 1) if _follows_gap(block, at)]
        if title > before + 1 and (len(gaps) == 1 or len(years) > len(set(years))):
            cuts.append(gaps[0] if len(gaps) == 1 else title)
    if len(cuts) == 1:
        yield block
        return
    for first, stop in zip(cuts, [*cuts[1:], None], strict=True):
        top, bottom = block.tags[first][2], block.tags[stop][2] if stop else None
        yield Block(block.number + top, block.lines[top:bottom], block.tags[first:stop])


def _follows_gap(block: Block, position: int) -> bool:
    return any(not line.strip() for line in block.lines[block.tags[position - 1][2] : block.tags[position][2]])
