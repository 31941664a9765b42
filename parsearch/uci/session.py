"""Reads a GUI's commands and obeys them. Searches run elsewhere, so that this is always listening."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import BinaryIO

from parsearch.errors import ParsearchError
from parsearch.players.skill import HIGHEST, Skill
from parsearch.uci.engine_options import Options, WarmEngine
from parsearch.uci.game import Game, NewBoard
from parsearch.uci.go import read_go
from parsearch.uci.thinking import Thinking
from parsearch.uci.wire import MAX_LINE, Line, Wire
from parsearch.version import __version__

_MAX_GO_WORDS = 1000  # room for every limit, and for every legal move after `searchmoves`


class Session:
    def __init__(
        self,
        new_board: NewBoard,
        source: BinaryIO,
        sink: BinaryIO,
        *,
        threads: int,
        hash_mb: int,
        skill: int = HIGHEST,
        evaluation: str = "",
        book: str = "",
        tablebase: str = "",
    ) -> None:
        self._wire = Wire(source, sink)
        self._options = Options(new_board(), threads, hash_mb, skill, evaluation, book, tablebase)
        self._engines = WarmEngine(self._options, new_board())
        self._game = Game(new_board)
        self._skill = Skill()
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
            for line in self._wire:
                self._obey(line)
                if self._has_quit:
                    break
            if self._thinking is not None:
                self._thinking.finish()
        finally:
            self._stop([])
            self._engines.close()

    def _obey(self, line: Line) -> None:
        """The protocol asks that unknown words before a command be skipped."""
        words = list(itertools.dropwhile(lambda word: word.lower() not in self._commands, line.words))
        command = words.pop(0).lower() if words else None
        if line.is_too_long:
            self._refuse_long_line(command, words)
        elif command:
            try:
                self._commands[command](words)
            except ParsearchError as error:
                self._wire.info_string(f"{command}: {error}")
        elif line.words:
            choices = ", ".join(self._commands)
            self._wire.info_string(f"there is no command {line.words[0]!r:.40}; choose from: {choices}")

    def _refuse_long_line(self, command: str | None, words: list[str]) -> None:
        line = f"a line of over {MAX_LINE:,} bytes"
        if command in ("position", None):  # one that was not seen may have been a position too
            self._game.forget()
            self._wire.info_string(f"position: skipped {line}; send a later FEN and the moves since")
        elif command == "go":  # the GUI is waiting for a move all the same
            self._wire.info_string(f"go: skipped all but the first {_MAX_GO_WORDS:,} words of {line}")
            self._go(words[:_MAX_GO_WORDS])
        else:
            self._wire.info_string(f"skipped {line}")

    def _introduce(self, _: list[str]) -> None:
        names = f"id name parsearch {__version__}", "id author the parsearch project"
        self._wire.send(*names, *self._options.declarations, "uciok")

    def _get_ready(self, _: list[str]) -> None:
        """The slow start happens here, where no clock is running."""
        try:
            if self._thinking is None or self._thinking.has_answered:
                self._engines.prepare()
        finally:
            self._wire.send("readyok")

    def _new_game(self, _: list[str]) -> None:
        self._engines.new_game()
        self._skill = Skill()
        self._game.set(["startpos"])

    def _go(self, words: list[str]) -> None:
        if self._thinking is not None:
            self._thinking.stop()
            self._thinking.finish()
        go, board = read_go(words, self._wire.info_string), self._game.board_to_search()
        go.overhead = self._options.values["Move Overhead"]
        self._thinking = Thinking(self._wire, self._engines, board, go, self._options.values, self._skill)

    def _stop(self, _: list[str]) -> None:
        if self._thinking is not None:
            self._thinking.stop()

    def _ponderhit(self, _: list[str]) -> None:
        if self._thinking is not None:
            self._thinking.ponderhit()

    def _quit(self, words: list[str]) -> None:
        self._stop(words)
        self._has_quit = True
