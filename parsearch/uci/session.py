"""Reads a GUI's commands and obeys them. Searches run elsewhere, so that this is always listening."""

from __future__ import annotations

from collections.abc import Callable
from typing import BinaryIO

from parsearch.errors import ParsearchError
from parsearch.uci.engine_options import Options, WarmEngine
from parsearch.uci.game import Game, NewBoard
from parsearch.uci.go import read_go
from parsearch.uci.thinking import Thinking
from parsearch.uci.wire import Wire
from parsearch.version import __version__


class Session:
    def __init__(
        self, new_board: NewBoard, source: BinaryIO, sink: BinaryIO, *, threads: int, hash_mb: int
    ) -> None:
        self._wire = Wire(source, sink)
        self._options = Options(threads, hash_mb)
        self._engines = WarmEngine(self._options, new_board())
        self._game = Game(new_board)
        self._thinking: Thinking | None = None
        self._has_quit = False
        self._commands: dict[str, Callable[[list[str]], None]] = {
            "uci": self._introduce,
            "isready": self._get_ready,
            "setoption": self._options.set,
            "ucinewgame": self._new_game,
            "position": self._game.set,
            "go": self._go,
            "stop": self._stop,
            "ponderhit": self._ponderhit,
            "quit": self._quit,
            "debug": lambda _: None,
            "register": lambda _: None,
        }

    def run(self) -> None:
        """Until `quit` or the end of the input. The latter lets a search with a limit finish."""
        try:
            for words in self._wire:
                self._obey(words)
                if self._has_quit:
                    break
            if self._thinking is not None:
                self._thinking.finish()
        finally:
            self._stop([])
            self._engines.close()

    def _obey(self, words: list[str]) -> None:
        """The protocol asks that unknown words before a command be skipped."""
        for place, word in enumerate(map(str.lower, words)):
            if word in self._commands:
                try:
                    self._commands[word](words[place + 1 :])
                except ParsearchError as error:
                    self._wire.remark(f"{word}: {error}")
                return
        if words:
            self._wire.remark(
                f"there is no command {words[0]!r:.40}; choose from: {', '.join(self._commands)}"
            )

    def _introduce(self, _: list[str]) -> None:
        names = f"id name parsearch {__version__}", "id author the parsearch project"
        self._wire.send(*names, *self._options.declarations, "uciok")

    def _get_ready(self, _: list[str]) -> None:
        """The slow start happens here, where no clock is running."""
        try:
            if self._thinking is None or self._thinking.is_over:
                self._engines.prepare()
        finally:
            self._wire.send("readyok")

    def _new_game(self, _: list[str]) -> None:
        self._engines.new_game()
        self._game.set(["startpos"])

    def _go(self, words: list[str]) -> None:
        if self._thinking is not None:
            self._thinking.stop()
            self._thinking.finish()
        go, multipv = read_go(words, self._wire.remark), self._options.values["MultiPV"]
        self._thinking = Thinking(self._wire, self._engines, self._game.board_to_search(), go, multipv)

    def _stop(self, _: list[str]) -> None:
        if self._thinking is not None:
            self._thinking.stop()

    def _ponderhit(self, _: list[str]) -> None:
        if self._thinking is not None:
            self._thinking.ponderhit()

    def _quit(self, words: list[str]) -> None:
        self._stop(words)
        self._has_quit = True
