"""From a stream of bytes to numbered lines, whatever the encoding and the line ends."""

from __future__ import annotations

import codecs
import io
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from parsearch.errors import InputError

MAX_LINE = 1 << 16
TOO_LONG = "\0"
"""Stands for the text of a line of more than `MAX_LINE` characters."""

_OPENING_LINES = 200
_ENDLESS_LINE = 1 << 26  # past this, stop looking for a line's end
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ASCII_TEXT = re.compile(rb"(?>(?:[\t-\r\x1a\x1b -~]+|\0+[\r\n])*)")  # some programs pad a line with zeros
# What word processors put in place of plain characters, and what they add unseen.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f\x1a\0", "")
    | {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}  # the full-width forms
)


class Line(NamedTuple):
    number: int
    text: str


class Lines(Iterator[Line]):
    """Each line as soon as an unbuffered `stream` has it."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        texts = _decoded(stream, name)
        first = next(texts)
        self.opening = [line.strip() for line in in_plain_characters(first).split("\n")[:_OPENING_LINES]]
        """The lines that came with the first. More are not waited for, since a pipe's writer may wait too."""
        self._unread, self._put_back = _numbered(itertools.chain([first], texts), name), list[Line]()

    def __next__(self) -> Line:
        return self._put_back.pop() if self._put_back else next(self._unread)

    def put_back(self, *lines: Line) -> None:
        self._put_back += reversed(lines)


def in_plain_characters(text: str) -> str:
    return text.translate(_PLAIN)


def _numbered(texts: Iterable[str], name: str) -> Iterator[Line]:
    number, rest, dropped = 1, "", 0
    for text in texts:
        *lines, rest = (rest + text).split("\n")
        for line in lines:
            is_whole = not dropped and len(line) <= MAX_LINE
            yield Line(number, in_plain_characters(line).strip(" ") if is_whole else TOO_LONG)
            number, dropped = number + 1, 0
        if len(rest) > MAX_LINE:
            rest, dropped = "", dropped + len(rest)
        if dropped > _ENDLESS_LINE:
            raise InputError(f"line {number} of {name} has no end in sight; put one position on each line")


def _decoded(stream: IO[bytes], name: str) -> Iterator[str]:
    """A pipe cannot be read ahead, so the first piece that is more than ASCII tells the encoding."""
    decoder, line_ends = None, io.IncrementalNewlineDecoder(None, translate=True)
    while piece := stream.read(MAX_LINE):
        if decoder is None and not _ASCII_TEXT.fullmatch(piece):
            while len(piece) < 2 * MAX_LINE and piece[-1] > 127 and (more := stream.read(4)):
                piece += more  # a character that is cut in two would hide its encoding
            decoder = codecs.getincrementaldecoder(_encoding(piece, name))("replace")
        yield line_ends.decode(decoder.decode(piece) if decoder else piece.decode("ascii"))
    yield line_ends.decode("\n", final=True)


def _encoding(sample: bytes, name: str) -> str:
    import chardet

    sample *= 1 + 10 // len(sample)  # chardet wants ten bytes to know UTF-16
    if encoding := chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]:
        return encoding
    raise InputError(f"{name} is not a text file; unpack it, or save it as text, one position a line")


def standard_input() -> io.FileIO:
    """On Windows, a library that loads waits for any read of descriptor 0 to end, so this leaves it empty."""
    descriptor = sys.stdin.fileno()
    if sys.platform != "win32" or sys.stdin.isatty():
        return io.FileIO(descriptor, closefd=False)
    private = io.FileIO(os.dup(descriptor))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), descriptor)
    return private
