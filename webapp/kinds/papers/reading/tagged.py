"""Splits a file of tagged lines into records. RIS, MEDLINE, Web of Science and the like differ only in their syntax."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from webapp.common import limits
from webapp.formats import text
from webapp.formats.types import Entry, InputFile, Problem, cut_after_record, cut_in_record
from webapp.kinds.papers.reading import parts

Pairs = list[tuple[str, str]]
"""Each tag with its value."""

_WORD_PROCESSED = re.compile(r"[%A-Z][A-Z0-9]{1,3}:?[ \xa0]{0,3}(?:[-–][ \xa0])?")
_UNFINISHED_PROSE = re.compile(r"(?:\S+ ){30}.*[^\W\dA-Z]$")
_NUMBER_OF_THE_NEXT = re.compile(r"^(?:Record #|\d+\.?\s*\Z)", re.MULTILINE)
"""Cochrane and Ovid put it before each record of their RIS."""
_MANY_RECORDS = 10
"""If so many records end with one tag, a last one without it is not whole."""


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
    notes: Collection[str] = ()
    """Tags whose values keep their line breaks, unless the next line is indented."""
    ignored: Collection[str] = ()
    noise: re.Pattern[str] | None = None
    """Lines that stand between records in a format that does not mark their ends."""
    any_start: bool = False
    """Whether a record may begin with another tag, which then begins the next one too."""
    last: str = ""
    """In a format that marks no ends, the tag that a whole record ends with."""
    without_last: Collection[str] = ()
    """Tags of the records that do without it."""
    end_of_file: re.Pattern[str] | None = None
    """In a format that marks it, found in a file's last line."""


@dataclass(slots=True)
class Block:
    """A record's lines."""

    number: int
    lines: list[str] = field(default_factory=list)
    tags: list[tuple[str, list[str], int]] = field(default_factory=list)
    """Each tag, the pieces of its value, and the position of its line in `lines`."""
    started: bool = False
    closed: bool = False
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
    """The records, with a warning if the file stops too early."""
    ending = _Ending(syntax)
    held: list[Problem] = []
    for found in _blocks(file, syntax, ending.follow(_numbered(file, syntax))):
        if isinstance(found, Problem):
            yield found
            continue
        yield from held
        ending.see(found)
        yield found
        unclosed = f"The record has no {syntax.end} line, so it may have been cut short."
        held = [Problem(found.place, unclosed)] if syntax.end and found.started and not found.closed else []
    cut = ending.cut()
    yield from [cut] if cut else held


class _Ending:
    """Learns how a file's records end, to judge whether the last one is whole."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._last: Block | None = None
        self._last_lines: deque[str] = deque([""], maxlen=6)
        self._line_number = 0
        self._is_broken = False
        """Whether the last line has no line end."""
        self._earlier = self._earlier_closed = 0
        self._endings: dict[str, str] = {}
        """The tags that earlier records ended with, each with its latest value."""

    def follow(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        for number, line in lines:
            self._is_broken = line[-1] != "\n"
            if not line.isspace():
                self._line_number = number
                self._last_lines.append(line)
            yield number, line

    def see(self, block: Block) -> None:
        if self._last and self._last.tags:
            tag, pieces, _ = self._last.tags[-1]
            self._endings[tag] = pieces[-1]
            self._earlier += 1
            self._earlier_closed += self._last.closed
        self._last = block

    def cut(self) -> Problem | None:
        last, line, syntax = self._last, self._last_lines[-1], self._syntax
        if not last:
            return None
        is_broken = self._is_broken
        if syntax.end and not last.closed:
            # A file that was typed by hand may close none of its records.
            return cut_in_record(last.place) if self._earlier_closed or is_broken or not self._earlier else None
        if not syntax.end and not self._is_whole(last, is_broken):
            return cut_in_record(last.place)
        begins_another = is_broken and f"{syntax.start}  -".startswith(line) and line != syntax.end
        _, end, after_end = "".join(self._last_lines).rpartition(f"\n{syntax.end}")
        if syntax.end and end and _NUMBER_OF_THE_NEXT.search(after_end):
            begins_another = True
        lacks_mark = syntax.end_of_file and self._earlier and not syntax.end_of_file.search(line)
        return cut_after_record(f"line {self._line_number}") if begins_another or lacks_mark else None

    def _is_whole(self, last: Block, is_broken: bool) -> bool:
        """Exports end in a line end, but an editor or a clipboard may drop it from a file that is whole."""
        syntax, tags = self._syntax, {tag for tag, _, _ in last.tags}
        lacks_last = syntax.last and tags.isdisjoint((syntax.last, *syntax.without_last))
        if lacks_last and (set(self._endings) == {syntax.last} or (is_broken and not self._earlier)):
            return False
        if not is_broken:
            ends_alike = len(self._endings) == 1 and self._earlier >= _MANY_RECORDS
            return not (ends_alike and tags.isdisjoint(self._endings) and last.lines[-1].strip())
        tag, pieces, position = last.tags[-1]
        value, usual = pieces[-1], self._endings.get(tag, "")
        if syntax.noise and syntax.noise.match(self._last_lines[-1]):
            return not self._last_lines[-1].startswith("Record #")
        is_scrap = position < len(last.lines) - 1 and not (last.lines[-1][0].isspace() or " " in value)
        if is_scrap and (len(value) <= len(tag) + 2 or not last.lines[-2].strip()):
            return False  # The start of a tag
        is_prose = usual.endswith(".") or not self._earlier
        if not value or value.endswith((",", "\ufffd")) or (is_prose and _UNFINISHED_PROSE.match(" ".join(pieces))):
            return False
        if tag == syntax.last:
            return value.endswith(".") or not usual.endswith(".")
        return (tag in self._endings or not self._earlier) and not (usual != value and usual.startswith(value))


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


def _blocks(file: InputFile, syntax: Syntax, lines: Iterator[tuple[int, str]]) -> Iterator[Block | Problem]:
    block: Block | None = None
    closed: Block | None = None
    in_value = False
    match, start, end, ignored, noise = syntax.line.match, syntax.start, syntax.end, syntax.ignored, syntax.noise
    for number, line in lines:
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
                    pieces.append(f"\n{piece}" if tag in syntax.notes and not line[0].isspace() else piece)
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
    for position, part in enumerate(_parted(block, syntax)):
        if position:
            yield Problem(part.place, "Two records run together here, and were parted. Check both.")
        part.closed = closed or not block.started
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
