"""The options that a GUI can set, and the engine that follows from them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from parsearch.board.protocol import Board
from parsearch.book.open_book import check_book
from parsearch.engine.dispatcher import pool_size
from parsearch.engine.engine import Engine
from parsearch.engine.tablebase import Tablebase, checked_tablebase
from parsearch.errors import InputError
from parsearch.network.learned import Evaluation, network_for
from parsearch.parallel.sizing import MAX_WORKERS
from parsearch.players.skill import HIGHEST, check_skill

_RANGES = {
    "Threads": (1, MAX_WORKERS),
    "Hash": (0, 1 << 20),
    "MultiPV": (1, 256),
    "Skill Level": (0, HIGHEST),
    "Move Overhead": (0, 5000),
}
_NO_FILE = "<empty>"
# A client such as lichess-bot may set these unasked, and gives up on an engine that lacks them.
_WITHOUT_EFFECT = {"SyzygyPath": f"string default {_NO_FILE}", "UCI_ShowWDL": "check default false"}
_SETTING = re.compile(r"name (.+?)(?: value(?: (.*))?)?", re.IGNORECASE)
_WARM_UP_NODES = 1000  # for each worker


class Options:
    def __init__(
        self, start: Board, threads: int, hash_mb: int, skill: int, evaluation: str, book: str, tablebase: str
    ) -> None:
        pool_size(threads, hash_mb)
        check_skill(skill)
        self._start = start
        self.values = {
            "Threads": threads,
            "Hash": hash_mb,
            "MultiPV": 1,
            "Skill Level": skill,
            "Move Overhead": 0,
        }
        self.evaluation, self.book = self._load(evaluation), self._checked_book(book)
        self.tablebase = self._opened(tablebase)
        self.declarations = [
            *(
                f"option name {name} type spin default {self.values[name]} min {least} max {most}"
                for name, (least, most) in _RANGES.items()
            ),
            *(f"option name {name} type {kind}" for name, kind in _WITHOUT_EFFECT.items()),
            "option name Ponder type check default false",
            f"option name EvalFile type string default {evaluation or _NO_FILE}",
            f"option name BookFile type string default {book or _NO_FILE}",
            f"option name TablebaseFile type string default {tablebase or _NO_FILE}",
        ]

    def set(self, words: Sequence[str]) -> None:
        """Obey the words after `setoption`, or raise `InputError` and change nothing."""
        setting = _SETTING.fullmatch(" ".join(words))
        if setting is None:
            raise InputError("write: setoption name NAME value VALUE")
        wanted, text = setting[1].lower(), setting[2] or ""
        if wanted == "ponder":  # it only announces `go ponder`, which is always obeyed
            if text.lower() not in ("true", "false"):
                raise InputError(f"Ponder must be true or false, not {text!r:.40}")
            return
        if wanted in map(str.lower, _WITHOUT_EFFECT):
            if text.lower() in ("", _NO_FILE, "false"):
                return
            raise InputError(
                f"{setting[1]} has no effect, since no Syzygy files are read and no odds are shown"
            )
        if wanted == "evalfile":
            self.evaluation = self._load(text)
            return
        if wanted == "bookfile":
            self.book = self._checked_book(text)
            return
        if wanted == "tablebasefile":
            self.tablebase = self._opened(text)
            return
        name = next((name for name in _RANGES if name.lower() == wanted), None)
        if name is None:
            names = ", ".join([*_RANGES, "Ponder", "EvalFile", "BookFile", "TablebaseFile"])
            raise InputError(f"there is no option {setting[1]!r:.40}; choose from: {names}")
        least, most = _RANGES[name]
        if not re.fullmatch(r"[0-9]{1,9}", text) or not least <= int(text) <= most:
            raise InputError(f"{name} must be a whole number from {least} to {most}, not {text!r:.40}")
        values = self.values | {name: int(text)}
        if name in ("Threads", "Hash"):
            pool_size(values["Threads"], values["Hash"])
        self.values = values

    def _load(self, path: str) -> Evaluation | None:
        if path in ("", _NO_FILE):
            return None
        network_for(evaluation := Evaluation.load(path), self._start)
        return evaluation

    def _opened(self, path: str) -> Tablebase | None:
        return None if path in ("", _NO_FILE) else checked_tablebase(path, self._start)

    def _checked_book(self, path: str) -> str | None:
        if path in ("", _NO_FILE):
            return None
        check_book(path, self._start)
        return path


class WarmEngine:
    """Keeps an engine that fits the options, with the game compiled and loaded. For one thread at a time."""

    def __init__(self, options: Options, start: Board) -> None:
        self._options, self._start = options, start
        self._engine: Engine | None = None
        self._made_for: tuple[object, ...] | None = None
        self._game_number = 0
        self._has_searched = False

    def prepare(self) -> Engine:
        threads, hash_mb = self._options.values["Threads"], self._options.values["Hash"]
        files: dict[str, Any] = {x: getattr(self._options, x) for x in ("evaluation", "book", "tablebase")}
        wanted = threads, hash_mb, files, self._game_number
        if self._engine is None or self._made_for != wanted:
            self.close()
            self._engine = Engine(threads, hash_mb, **files)
            # Each worker has a share of the nodes, so this returns only when all have started.
            self._engine.search(self._start, nodes=_WARM_UP_NODES * threads, seed=0)
            self._made_for, self._has_searched = wanted, False
        return self._engine

    def for_search(self) -> Engine:
        engine = self.prepare()
        self._has_searched = True
        return engine

    def new_game(self) -> None:
        """The next search starts with empty tables."""
        self._game_number += self._has_searched

    def close(self) -> None:
        if self._engine is not None:
            self._engine.close()
        self._engine = self._made_for = None
