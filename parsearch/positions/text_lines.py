"""From a stream of bytes to numbered lines, whatever the encoding and the line ends."""

from __future__ import annotations

import codecs
import io
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import IO

from parsearch.errors import InputError

MAX_LINE = 1 << 16
_ENDLESS_LINE = 1 << 26  # past this, stop looking for a line's end
_CHUNK = 1 << 16
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_PADDING = re.compile(r"(?<=[^\0])\0++(?=[\r\n]|\Z)")  # which some programs leave at a line's end
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
# What word processors put in place of plain characters, and what they add unseen.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f\x1a", "")
    | {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}  # the full-width forms
)


def numbered_lines(stream: IO[bytes], name: str) -> Iterator[tuple[int, str | None]]:
    """Each line as soon as an unbuffered `stream` has it; None for one longer than `MAX_LINE`."""
    number, rest, dropped = 1, "", 0
    for text in _decoded(iter(lambda: stream.read(_CHUNK), b""), name):
        *lines, rest = (rest + text).split("\n")
        for line in lines:
            yield number, None if dropped or len(line) > MAX_LINE else _tidy(line)
            number, dropped = number + 1, 0
        if len(rest) > MAX_LINE:
            rest, dropped = "", dropped + len(rest)
        if dropped > _ENDLESS_LINE:
            raise InputError(f"line {number} of {name} has no end in sight; put one position on each line")
    if rest or dropped:
        yield number, None if dropped else _tidy(rest)


def _decoded(chunks: Iterable[bytes], name: str) -> Iterator[str]:
    chunks, start = iter(chunks), b""
    for chunk in chunks:
        start += chunk
        if len(start) >= 4 or b"\n" in start:
            break
    encoding = _encoding(start)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    sample = start.decode(encoding, errors)
    if len(_CONTROL.findall(_PADDING.sub("", sample))) > len(sample) // 50:
        raise InputError(f"{name} is not a text file; unpack it, or save it as text, one position a line")
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
    for chunk in itertools.chain([start], chunks):
        yield decoder.decode(chunk)
    yield decoder.decode(b"", final=True)


def _encoding(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows by the zero in every other byte.
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > 0.4 * len(start) and min(even, odd) <= 0.01 * len(start):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _tidy(line: str) -> str:
    if _NOT_UTF8.search(line):
        line = line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    line = line.translate(_PLAIN).strip("\0 ")
    return "\t" * line.startswith("\t") + line.strip().strip("\0")  # a tab may follow an empty cell


def standard_input() -> io.FileIO:
    """On Windows, a library that loads waits for any read of descriptor 0 to end, so this leaves it empty."""
    descriptor = sys.stdin.fileno()
    if sys.platform != "win32" or sys.stdin.isatty():
        return io.FileIO(descriptor, closefd=False)
    private = io.FileIO(os.dup(descriptor))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), descriptor)
    return private
