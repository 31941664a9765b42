"""From a stream of bytes to numbered lines, whatever the encoding and the line ends."""

from __future__ import annotations

import codecs
import collections
import contextlib
import functools
import io
import os
import re
import select
import sys
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from parsearch.errors import InputError

MAX_LINE = 1 << 16
TOO_LONG = "\0"
"""Stands for the text of a line of more than `MAX_LINE` characters."""

_OPENING_LINES = 200
_PATIENCE_SECONDS = 2.0
_ENDLESS_LINE = 1 << 26  # past this, stop looking for a line's end
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_GZIP = b"\x1f\x8b"  # the zeros of its header make a short one pass for UTF-16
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
        self._stream, self._batches = stream, _numbered(_decoded(stream, name), name)
        self._unread, self._first = collections.deque[Line](), list[str]()

    def __next__(self) -> Line:
        while not self._unread:
            self._take(next(self._batches))
        return self._unread.popleft()

    def put_back(self, *lines: Line) -> None:
        self._unread.extendleft(reversed(lines))

    @functools.cached_property
    def opening(self) -> list[str]:
        """The first lines. Ask only when in doubt, since a pipe's writer may be waiting for an answer."""
        with contextlib.suppress(StopIteration):
            while len(self._first) < _OPENING_LINES and _has_more_soon(self._stream):
                self._take(next(self._batches))
        return self._first

    def _take(self, batch: list[Line]) -> None:
        self._unread += batch
        self._first += [line.text.strip() for line in batch if line.number <= _OPENING_LINES]


def in_plain_characters(text: str) -> str:
    return text.translate(_PLAIN)


def _has_more_soon(stream: IO[bytes]) -> bool:
    """Windows cannot wait for a pipe with a time limit."""
    if stream.seekable():
        return True
    return sys.platform != "win32" and bool(select.select([stream], [], [], _PATIENCE_SECONDS)[0])


def _numbered(texts: Iterable[str], name: str) -> Iterator[list[Line]]:
    """The lines that each text completes."""
    count, rest, since_line_end = 0, "", 0
    for text in texts:
        *lines, rest = (rest + text).split("\n")
        yield [
            Line(number, in_plain_characters(line).strip(" ") if len(line) <= MAX_LINE else TOO_LONG)
            for number, line in enumerate(lines, count + 1)
        ]
        count += len(lines)
        since_line_end = 0 if lines else since_line_end + len(text)
        rest = rest[: MAX_LINE + 1]  # enough to show that it is too long
        if since_line_end > _ENDLESS_LINE:
            raise InputError(f"line {count + 1} of {name} has no end in sight; put one position on each line")


def _decoded(stream: IO[bytes], name: str) -> Iterator[str]:
    """A pipe cannot be read ahead, so the first piece that is more than ASCII tells the encoding."""
    decoder, line_ends = None, io.IncrementalNewlineDecoder(None, translate=True)
    while piece := stream.read(MAX_LINE):
        if decoder is None and not _ASCII_TEXT.fullmatch(piece):
            if not piece.rstrip(b"\0").endswith(b"\n"):  # a character cut in two would hide its encoding
                piece += stream.readline(MAX_LINE)
            decoder = codecs.getincrementaldecoder(_encoding(piece, name))("replace")
        yield line_ends.decode(decoder.decode(piece) if decoder else piece.decode("ascii"))
    yield line_ends.decode("\n", final=True)


def _encoding(sample: bytes, name: str) -> str:
    import chardet

    sample *= 1 + 10 // len(sample)  # chardet wants ten bytes to know UTF-16
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None or sample.startswith(_GZIP):
        raise InputError(f"{name} is not a text file; unpack it, or save it as text, one position a line")
    return encoding


def standard_input() -> io.FileIO:
    """On Windows, a library that loads waits for any read of descriptor 0 to end, so this leaves it empty."""
    descriptor = sys.stdin.fileno()
    if sys.platform != "win32" or sys.stdin.isatty():
        return io.FileIO(descriptor, closefd=False)
    private = io.FileIO(os.dup(descriptor))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), descriptor)
    return private
