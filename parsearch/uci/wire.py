"""Lines to and from the GUI."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

MAX_LINE = 100_000  # bytes; the longest possible game takes about as many
_MAX_WORD = 100  # bytes kept of a word that spans two reads; no command is that long


class Line(NamedTuple):
    words: Iterator[str]
    is_too_long: bool


class Wire:
    def __init__(self, source: BinaryIO, sink: BinaryIO) -> None:
        self._source, self._sink = source, sink
        self._lock = threading.Lock()
        self.is_broken = False
        """Whether the GUI has stopped listening."""

    def __iter__(self) -> Iterator[Line]:
        while not self.is_broken and (text := self._read()):
            words = self._words(text)
            yield Line(words, _is_cut_off(text))
            for _ in words:  # what is left of the line
                pass

    def _read(self) -> bytes:
        return self._source.readline(MAX_LINE + 1)

    def _words(self, text: bytes) -> Iterator[str]:
        """Of the line that begins with `text`. A long one is read in pieces, so that it takes no memory."""
        unfinished = b""
        while _is_cut_off(text):
            words = (unfinished + text).split()
            unfinished = b"" if text[-1:].isspace() else words.pop()[:_MAX_WORD]
            yield from _decoded(b" ".join(words))
            text = self._read()
        yield from _decoded(unfinished + text)

    def send(self, *lines: str) -> None:
        """Any thread may call this."""
        text = "".join(line + "\n" for line in lines)
        with self._lock:
            try:
                self._sink.write(text.encode("ascii", errors="backslashreplace"))
                self._sink.flush()
            except OSError:
                self.is_broken = True

    def info_string(self, text: str) -> None:
        self.send("info string " + " ".join(text.split()))


def _is_cut_off(text: bytes) -> bool:
    return len(text) > MAX_LINE and not text.endswith(b"\n")


def _decoded(text: bytes) -> list[str]:
    return text.decode("utf-8-sig", errors="replace").split()
