"""Lines to and from the GUI."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

MAX_LINE = 100_000  # bytes; the longest possible game takes about as many


class Line(NamedTuple):
    words: list[str]
    is_too_long: bool
    """If so, the words are those of its start."""


class Wire:
    def __init__(self, source: BinaryIO, sink: BinaryIO) -> None:
        self._source, self._sink = source, sink
        self._lock = threading.Lock()
        self.is_broken = False
        """Whether the GUI has stopped listening."""

    def __iter__(self) -> Iterator[Line]:
        while not self.is_broken and (text := self._source.readline(MAX_LINE + 1)):
            yield Line(text.decode("utf-8-sig", errors="replace").split(), _is_cut_off(text))
            while _is_cut_off(text):
                text = self._source.readline(MAX_LINE + 1)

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
