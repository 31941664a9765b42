"""Lines to and from the GUI."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from typing import BinaryIO

_LONGEST_LINE = 100_000  # bytes; the longest possible game takes about as many


class Wire:
    def __init__(self, source: BinaryIO, sink: BinaryIO) -> None:
        self._source, self._sink = source, sink
        self._lock = threading.Lock()
        self.is_broken = False
        """Whether the GUI has stopped listening."""

    def __iter__(self) -> Iterator[list[str]]:
        """The words of each line."""
        while not self.is_broken and (line := self._source.readline(_LONGEST_LINE)):
            if not _is_cut_off(line):
                yield line.decode("utf-8-sig", errors="replace").split()
                continue
            while _is_cut_off(line):
                line = self._source.readline(_LONGEST_LINE)
            self.remark(f"skipped a line of over {_LONGEST_LINE:,} bytes")

    def send(self, *lines: str) -> None:
        """Any thread may call this."""
        text = "".join(line + "\n" for line in lines)
        with self._lock:
            try:
                self._sink.write(text.encode("ascii", errors="backslashreplace"))
                self._sink.flush()
            except OSError:
                self.is_broken = True

    def remark(self, text: str) -> None:
        self.send("info string " + " ".join(text.split()))


def _is_cut_off(line: bytes) -> bool:
    return len(line) == _LONGEST_LINE and not line.endswith(b"\n")
