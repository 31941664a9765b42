"""Live progress: one line on standard error that rewrites itself, and only on a terminal."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable
from typing import TextIO

from parsearch.cli.display import printable
from parsearch.cli.supervision import Background, Value


class Status:
    def __init__(self) -> None:
        self.is_visible = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._shown = ""
        self._lock = threading.Lock()

    def show(self, text: str) -> None:
        if self.is_visible:
            with self._lock:
                text = _fitted(text)
                sys.stderr.write(f"\r{text:{len(self._shown)}}")
                sys.stderr.flush()
                self._shown = text

    def during(self, work: Callable[[], Value], progress: Callable[[], str]) -> Value:
        """The value of `work`, which runs in the background."""
        try:
            return Background(work).wait(lambda: self.show(progress()))
        finally:
            self.clear()

    def log(self, text: str) -> None:
        """A line of progress that stays."""
        if self.is_visible:
            self.print(_fitted(text), sys.stderr)

    def print(self, text: str, stream: TextIO) -> None:
        """Print a whole line, with the status out of its way."""
        shares_screen = self.is_visible and stream.isatty()
        with self._lock if shares_screen else contextlib.nullcontext():  # a full pipe must not hold the lock
            if shares_screen:
                self._erase()
            stream.write(printable(text) + "\n")
            stream.flush()

    def clear(self) -> None:
        with self._lock:
            self._erase()

    def _erase(self) -> None:
        if self._shown:
            sys.stderr.write(f"\r{'':{min(len(self._shown) + 2, _width())}}\r")  # 2 for an echoed ^C
            sys.stderr.flush()
            self._shown = ""


def _width() -> int:
    try:
        return (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
    except (OSError, ValueError):
        return 79


def _fitted(text: str) -> str:
    text, width = " ".join(printable(text).splitlines()), _width() - 2
    return text if len(text) <= width else text[: max(0, width - 4)].rpartition(" ")[0] + " ..."
