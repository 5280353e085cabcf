"""Walks through JSON text one value at a time, holding little more than that value."""

import json
import re
from typing import Any

from webapp.common import limits
from webapp.formats import text
from webapp.formats.types import InputFile, Unreadable

_SPACE = re.compile(r"(?:\s+|//[^\n]*\n)*+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TRAILING_COMMA = re.compile(r",\s*+(?=[\]}])")
_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|,(?=\s*+[\]}])', re.DOTALL)
_UNFINISHED = re.compile(r'"(?:[^"\n]|(?<=\\)")*+\n?|[\w\\.+-]*\s*')
"""What is left of a string, a word or a number, without the brackets that would close a whole file."""
_LOOK_AHEAD = 4096
_LOOK_BEHIND = 256
_NEAR_THE_END = 16
"""A fault within this many characters of the buffer's end may be only a word or a number that goes on."""
_INTEGERS = range(-(1 << 63), 1 << 64)
_MOST_DIGITS = 20


class InvalidJson(Exception):
    """The text at the cursor is not a JSON value. The message says why."""


class CutShort(InvalidJson):
    """The file ends within the value."""


def _integer(digits: str) -> int | str:
    """The integer, or its text if it is past 64 bits, since it could then not be written again."""
    return int(digits) if len(digits) <= _MOST_DIGITS and int(digits) in _INTEGERS else digits


# Models and scripts write NaN, and line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False, parse_int=_integer, parse_constant=lambda _: None)


def _decode(source: str, start: int) -> tuple[Any, int]:
    """The value at `start` and its end. A comma before a closing bracket is forgiven."""
    try:
        return _DECODER.raw_decode(source, start)
    except json.JSONDecodeError as error:
        # Python points at the bracket, or from 3.13 on at the comma.
        comma = _TRAILING_COMMA.match(source, max(start, source.rfind(",", start, error.pos + 1)))
        if not (comma and error.pos <= comma.end()):
            raise
    try:
        value, end = _DECODER.raw_decode(_without_trailing_commas(source, start))
    except json.JSONDecodeError as error:
        raise json.JSONDecodeError(error.msg, source, start + error.pos) from None
    return value, start + end


def _without_trailing_commas(source: str, start: int) -> str:
    """The text of the value at `start`, with a space for each such comma, so that positions hold."""
    pieces, depth, end = [], 0, len(source)
    for mark in _STRUCTURE.finditer(source, start):
        if mark[0] == ",":
            pieces.append(source[start : mark.start()])
            start = mark.end()
        elif mark[0] in ("[", "{"):
            depth += 1
        elif mark[0] in ("]", "}"):
            depth -= 1
        if not 0 < depth <= limits.JSON_DEPTH:
            end = mark.end()
            break
    return " ".join([*pieces, source[start:end]])


class Cursor:
    """A place in a JSON file. `buffer[position:]` is the text ahead, and positions hold until `forget` is called."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.buffer = ""
        self.position = 0
        self._chunks = text.chunks(file)
        self._lines_forgotten = 0

    @property
    def line(self) -> int:
        return self._line_at(self.position)

    def _line_at(self, position: int) -> int:
        return self._lines_forgotten + self.buffer.count("\n", 0, position) + 1

    def forget(self) -> None:
        """Drop the text behind, but for enough to see how the current line is indented."""
        if self.position > 4 * _LOOK_AHEAD and 8 * self.position > len(self.buffer):
            cut = self.position - _LOOK_BEHIND
            self._lines_forgotten += self.buffer.count("\n", 0, cut)
            self.buffer, self.position = self.buffer[cut:], _LOOK_BEHIND

    def extend(self) -> bool:
        """Double the text ahead, and return whether the file had more."""
        ahead = len(self.buffer) - self.position
        if ahead > limits.RECORD_CHARACTERS:
            raise text.record_too_long(self.file, f"the value on line {self.line}")
        pieces, size = [self.buffer], 0
        for chunk in self._chunks:
            pieces.append(chunk)
            size += len(chunk)
            if size > min(ahead, limits.RECORD_CHARACTERS - ahead):
                break
        self.buffer = "".join(pieces)
        return size > 0

    def peek(self) -> str:
        """The next character that is not space, or "" at the end of the file."""
        while True:
            space = _SPACE.match(self.buffer, self.position)
            assert space
            if len(self.buffer) - space.end() >= _LOOK_AHEAD or not self.extend():
                self.position = space.end()
                return self.buffer[self.position : self.position + 1]

    def skip(self, character: str) -> bool:
        """Pass over the character if it comes next, and return whether it did."""
        if self.peek() != character:
            return False
        self.position += 1
        return True

    def value(self, depth: int = 0, within: int | None = None) -> tuple[Any, str]:
        """The next value and its text, `depth` levels down. One longer than `within` counts as damaged."""
        self.peek()
        value, end = self._decoded(within)
        raw = self.buffer[self.position : end]
        if (
            len(raw) > limits.FIELD_CHARACTERS
            or depth + raw.count("[") + raw.count("{") > limits.JSON_DEPTH
            or _ESCAPED_SURROGATE.search(raw)
        ):
            value = self._checked(value, depth)
        self.position = end
        return value, raw

    def _decoded(self, within: int | None) -> tuple[Any, int]:
        """The value at the cursor and its end. More text is read for as long as the value may go on."""
        while True:
            try:
                return _decode(self.buffer, self.position)
            except RecursionError:
                raise self._too_deep() from None
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - _NEAR_THE_END
                may_go_on = ran_out and (within is None or len(self.buffer) - self.position < within)
                if may_go_on and self.extend():
                    continue
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                message = f"{cause[0].lower()}{cause[1:]} on line {self._lines_forgotten + error.lineno}"
                if may_go_on and _UNFINISHED.fullmatch(self.buffer, error.pos):
                    raise CutShort(message) from None
                raise InvalidJson(message) from None

    def _checked(self, value: Any, depth: int) -> Any:
        """The value without lone surrogates. One that is past a limit on length or depth is refused."""
        if isinstance(value, str):
            if len(value) > limits.FIELD_CHARACTERS:
                raise text.field_too_long(self.file, f"the value on line {self.line}")
            return _SURROGATE.sub("\ufffd", value)
        if not isinstance(value, list | dict):
            return value
        if depth >= limits.JSON_DEPTH:
            raise self._too_deep()
        if isinstance(value, list):
            return [self._checked(item, depth + 1) for item in value]
        return {self._checked(key, depth): self._checked(item, depth + 1) for key, item in value.items()}

    def _too_deep(self) -> Unreadable:
        return Unreadable(
            self.file.name,
            f"the JSON on line {self.line} is nested deeper than the limit of {limits.JSON_DEPTH} levels",
        )
