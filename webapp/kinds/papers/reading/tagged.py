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
_Tagged = tuple[str, list[str], int]
"""A tag, the pieces of its value, and the position of its line. One is made for every line, so it is a bare tuple."""

_WORD_PROCESSED = re.compile(r"[%A-Z][A-Z0-9]{1,3}:?[ \xa0]{0,3}(?:[-–][ \xa0])?")
_UNFINISHED_PROSE = re.compile(r"(?:\S+ ){30}.*[^\W\dA-Z]$")
_NUMBER_OF_THE_NEXT = re.compile(r"^(?:Record #|\d+\.?\s*\Z)", re.MULTILINE)
"""Cochrane and Ovid put a number before each record of their RIS."""
_MANY_RECORDS = 10
"""If so many records end with one tag, a last one without it is not whole."""
_MOST_STRAY_TAGS = 2
"""So few tagged lines outside any record are left out without a word."""


@dataclass(frozen=True)
class Syntax:
    """How a format lays out its tags, values and records."""

    line: re.Pattern[str]
    """It matches a line that begins a value. Its groups are the tag and the value."""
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
    """What a file's last line has, in a format that marks the end of the file."""


@dataclass(slots=True)
class Block:
    """A record's lines."""

    number: int
    """The number of its first line in the file."""
    lines: list[str] = field(default_factory=list)
    tags: list[_Tagged] = field(default_factory=list)
    started: bool = False
    """Whether it has the tag that starts a record."""
    closed: bool = False
    """Whether it has the line that ends one, or needs none."""
    size: int = 0

    @property
    def place(self) -> str:
        return f"line {self.number}"

    @property
    def raw(self) -> str:
        return "".join(self.lines).strip("\n")

    def pairs(self) -> Pairs:
        pairs = []
        for tag, pieces, _ in self.tags:
            value = " ".join(pieces).strip()
            if value:
                pairs.append((tag, value))
        return pairs

    def extend(self, following: "Block") -> None:
        """Takes over the lines that follow its own."""
        self.tags += [(tag, pieces, position + len(self.lines)) for tag, pieces, position in following.tags]
        self.lines += following.lines


def entries(file: InputFile, syntax: Syntax, read: parts.ReadValues) -> Iterator[Entry | Problem]:
    """The file's entries and problems. `read` makes an entry of a record's `Pairs`."""
    return parts.entries(read, _records(file, syntax))


def _records(file: InputFile, syntax: Syntax) -> Iterator[parts.RawRecord | Problem]:
    """The records, with a warning if the file stops too early."""
    finder = _CutFinder(syntax)
    # The warning of a missing end is held back, since for the last record a warning of a cut file may replace it.
    unclosed: Problem | None = None
    for found in _blocks(file, syntax, finder.follow(_numbered(file, syntax))):
        if isinstance(found, Problem):
            yield found
            continue
        if unclosed:
            yield unclosed
            unclosed = None
        finder.see(found)
        yield parts.RawRecord(found.pairs(), found.place, found.raw)
        if syntax.end and found.started and not found.closed:
            unclosed = Problem(found.place, f"The record has no {syntax.end} line, so it may have been cut short.")
    warning = finder.cut() or unclosed
    if warning:
        yield warning


class _CutFinder:
    """Learns how a file's records end, to judge whether the last one is whole."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._last: Block | None = None
        self._last_lines: deque[str] = deque([""], maxlen=6)
        self._line_number = 0
        self._is_broken = False
        """Whether the last line has no line end."""
        self._earlier = 0
        """How many records came before the last."""
        self._earlier_closed = 0
        self._endings: dict[str, str] = {}
        """The tags that earlier records ended with, each with its latest value."""

    def follow(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Passes the lines on, and remembers the last of them."""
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
            if self._last.closed:
                self._earlier_closed += 1
        self._last = block

    def cut(self) -> Problem | None:
        """The warning for a file that stops too early, once all of it has been seen."""
        last, syntax = self._last, self._syntax
        if not last:
            return None
        if syntax.end and not last.closed:
            # A file that was typed by hand may close none of its records.
            never_closes = self._earlier and not self._earlier_closed and not self._is_broken
            return None if never_closes else cut_in_record(last.place)
        if not syntax.end and not self._is_whole(last):
            return cut_in_record(last.place)
        lacks_mark = syntax.end_of_file and self._earlier and not syntax.end_of_file.search(self._last_lines[-1])
        if lacks_mark or self._begins_another():
            return cut_after_record(f"line {self._line_number}")
        return None

    def _begins_another(self) -> bool:
        """Whether the file ends with the first letters, or the number, of a record that is not there."""
        syntax, line = self._syntax, self._last_lines[-1]
        if self._is_broken and f"{syntax.start}  -".startswith(line) and line != syntax.end:
            return True
        if not syntax.end:
            return False
        _, end, after_end = "".join(self._last_lines).rpartition(f"\n{syntax.end}")
        return bool(end and _NUMBER_OF_THE_NEXT.search(after_end))

    def _is_whole(self, last: Block) -> bool:
        """Whether the last record is whole, in a format that marks no ends."""
        syntax = self._syntax
        tags = {tag for tag, _, _ in last.tags}
        if syntax.last and tags.isdisjoint((syntax.last, *syntax.without_last)):
            others_have_it = set(self._endings) == {syntax.last}
            if others_have_it or (self._is_broken and not self._earlier):
                return False
        if self._is_broken:
            return self._is_last_line_whole(last)
        others_end_alike = len(self._endings) == 1 and self._earlier >= _MANY_RECORDS
        lacks_their_ending = others_end_alike and tags.isdisjoint(self._endings)
        return not lacks_their_ending or not last.lines[-1].strip()

    def _is_last_line_whole(self, last: Block) -> bool:
        """Whether a last line without a line end is whole. An editor or a clipboard may drop just the line end."""
        syntax = self._syntax
        if syntax.noise and syntax.noise.match(self._last_lines[-1]):
            return not self._last_lines[-1].startswith("Record #")
        if _ends_within_a_tag(last):
            return False
        tag, pieces, _ = last.tags[-1]
        value = pieces[-1]
        usual = self._endings.get(tag, "")
        if not value or value.endswith((",", "\ufffd")):
            return False
        may_be_prose = usual.endswith(".") or not self._earlier
        if may_be_prose and _UNFINISHED_PROSE.match(" ".join(pieces)):
            return False
        if tag == syntax.last:
            return value.endswith(".") or not usual.endswith(".")
        if self._earlier and tag not in self._endings:
            return False
        is_start_of_usual = usual != value and usual.startswith(value)
        return not is_start_of_usual


def _ends_within_a_tag(block: Block) -> bool:
    """Whether its last line, which was read as more of the value before, is rather the first letters of a tag."""
    tag, pieces, position = block.tags[-1]
    has_own_tag = position >= len(block.lines) - 1
    if has_own_tag or block.lines[-1][0].isspace() or " " in pieces[-1]:
        return False
    is_short = len(pieces[-1]) <= len(tag) + 2
    return is_short or not block.lines[-2].strip()


def _starts_record(block: Block, tag: str, syntax: Syntax) -> bool:
    """Whether a line with this tag starts the next record, and so ends the block."""
    if tag == syntax.start and block.started:
        return True
    if syntax.end or not _has_title(block, syntax):
        return False
    if not syntax.any_start:
        # Tags may come before the one that should start a record, unless they are a record themselves.
        return tag == syntax.start
    first_tag, _, _ = block.tags[0]
    latest_tag, _, _ = block.tags[-1]
    follows_gap = not block.lines[-1].strip()
    if not follows_gap:
        return tag == first_tag and tag != latest_tag
    if tag == first_tag or tag in syntax.titles:
        return True
    # In a file with a blank line after every line, a gap says nothing.
    return tag == syntax.start and all(map(str.strip, block.lines[:2]))


def _blocks(file: InputFile, syntax: Syntax, lines: Iterator[tuple[int, str]]) -> Iterator[Block | Problem]:
    """Gathers the lines into records. This runs for every line, so the usual cases call no further function."""
    block: Block | None = None
    # A record is held after its end, since tags right after the end may still belong to it: Ovid's NL does.
    ended: Block | None = None
    in_value = False
    match, start, end, ignored, noise = syntax.line.match, syntax.start, syntax.end, syntax.ignored, syntax.noise
    boundaries = {start, end, *syntax.titles}
    for number, line in lines:
        found = match(line if line.isascii() or line[:6].isascii() else _retyped(line))
        if ended and (not found or found[1] in boundaries):
            if block and not found:  # A gap parts these tags from the next record.
                ended.extend(block)
                block = None
            yield from _finish(file, ended, syntax, closed=True)
            ended = None

        tag = found[1].rstrip() if found else ""
        # An end that has a value is text that wrapped, as in "ER - positive tumours".
        if not found or (tag == end and found[2].strip()):
            piece = line.strip()
            if noise and noise.match(line):
                in_value = False
            elif block and in_value and piece:
                tag, pieces, _ = block.tags[-1]
                if tag in syntax.lists and (syntax.indented_lists or not line[0].isspace()):
                    block.tags.append((tag, [piece], len(block.lines)))
                elif tag in syntax.notes and not line[0].isspace():
                    pieces.append(f"\n{piece}")
                else:
                    pieces.append(piece)
        elif tag in ignored:
            in_value = False
        elif tag == end:
            if block:
                block.lines.append(line)
            ended = block
            block = None
        else:
            if block and (tag == start or syntax.any_start) and _starts_record(block, tag, syntax):
                yield from _finish(file, block, syntax, closed=False)
                block = None
            block = block or Block(number)
            if tag == start:
                block.started = True
            block.tags.append((tag, [found[2].strip()], len(block.lines)))
            in_value = True

        if block:
            block.lines.append(line)
            block.size += len(line) + parts.LINE_COST
            if block.size > limits.RECORD_CHARACTERS:
                raise text.record_too_long(file, f"the record on {block.place}")
    yield from _finish_last(file, ended, block, syntax)


def _finish_last(
    file: InputFile, ended: Block | None, block: Block | None, syntax: Syntax
) -> Iterator[Block | Problem]:
    """The record at the end of the file, with any tags that follow its end."""
    if ended:
        if block:
            ended.tags += [(tag, pieces, len(ended.lines) - 1) for tag, pieces, _ in block.tags]
        yield from _finish(file, ended, syntax, closed=True)
    elif block:
        yield from _finish(file, block, syntax, closed=False)


def _numbered(file: InputFile, syntax: Syntax) -> Iterator[tuple[int, str]]:
    """The lines. Where two files were joined with no line end between them, the line is parted again."""
    initial = syntax.end[:1]
    for number, line in enumerate(text.lines(file), 1):
        if line[0] == initial and line.startswith(syntax.end):
            found = syntax.line.match(line.replace("-", "- ", 1))
            rest = syntax.line.match(found[2].lstrip()) if found and found[1] == syntax.end else None
            if rest:
                yield number, line[: line.index(rest[0])] + "\n"
                line = rest[0] + "\n"
        yield number, line


def _retyped(line: str) -> str:
    """The line without the no-break spaces and the dash that a word processor puts after a tag."""
    tag = _WORD_PROCESSED.match(line)
    if not tag:
        return line
    return tag[0].replace("\xa0", " ").replace("–", "-") + line[tag.end() :]


def _has_title(block: Block, syntax: Syntax) -> bool:
    return any(tag in syntax.titles for tag, _, _ in block.tags)


def _finish(file: InputFile, block: Block, syntax: Syntax, closed: bool) -> Iterator[Block | Problem]:
    """The records in a block whose lines are all gathered, with the problems that they have."""
    if block.size > limits.FIELD_CHARACTERS and any(len(value) > limits.FIELD_CHARACTERS for _, value in block.pairs()):
        raise text.field_too_long(file, f"the record on {block.place}")
    if not block.started:
        has_title = _has_title(block, syntax)
        is_record = has_title or (closed and len(block.tags) > 1)
        if not is_record:
            if len(block.tags) > _MOST_STRAY_TAGS:
                yield Problem(block.place, "These tagged lines belong to no record, and were left out.")
            return
        if not (syntax.any_start and has_title):
            yield Problem(block.place, f"The record has no {syntax.start} line. It was read all the same.")
    for position, part in enumerate(_parted(block, syntax)):
        if position:
            yield Problem(part.place, "Two records run together here, and were parted. Check both.")
        part.closed = closed or not block.started
        yield part


def _parted(block: Block, syntax: Syntax) -> Iterator[Block]:
    """The block, or the records in it if the lines between them are damaged."""
    starts = _record_starts(block, syntax)
    if len(starts) == 1:
        yield block
        return
    for first, stop in zip(starts, [*starts[1:], None], strict=True):
        top = _line_of(block, first)
        bottom = _line_of(block, stop) if stop else None
        yield Block(block.number + top, block.lines[top:bottom], block.tags[first:stop])


def _record_starts(block: Block, syntax: Syntax) -> list[int]:
    """The positions of the tags that start a record. A second title shows one, with a gap or a second year."""
    titles = [(position, tag) for position, (tag, _, _) in enumerate(block.tags) if tag in syntax.titles]
    starts = [0]
    if len(titles) < 2:
        return starts
    _, title_tag = titles[0]
    years = [tag for tag, _, _ in block.tags if tag in syntax.years]
    repeats_year = len(years) > len(set(years))
    for before, title in pairwise(position for position, tag in titles if tag == title_tag):
        if title == before + 1:
            continue  # It is one title in two languages.
        gaps = [position for position in range(before + 1, title + 1) if _follows_gap(block, position)]
        if len(gaps) == 1:
            starts.append(gaps[0])
        elif repeats_year:
            starts.append(title)
    return starts


def _line_of(block: Block, position: int) -> int:
    """The position among the block's lines of the tag at this position."""
    _, _, line = block.tags[position]
    return line


def _follows_gap(block: Block, position: int) -> bool:
    above = block.lines[_line_of(block, position - 1) : _line_of(block, position)]
    return any(not line.strip() for line in above)
