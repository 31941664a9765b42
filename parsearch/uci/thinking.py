"""One `go`, answered from a thread of its own with `info` lines and exactly one `bestmove`."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any

from parsearch.board.protocol import Board
from parsearch.engine.analysis import Analysis
from parsearch.engine.result import Line, Result, line_as_text
from parsearch.errors import InputError
from parsearch.players.skill import HIGHEST, Skill
from parsearch.uci.engine_options import WarmEngine
from parsearch.uci.go import Go
from parsearch.uci.wire import Wire

_NO_MOVE = "0000"
_NO_TIME_LIMIT = 1e9  # seconds; a search with a time limit may extend checks and use deeper entries
_SHORTEST_SECONDS = 0.001
_SOFT_LIMIT = 0.5  # of a move's share of the clock; a depth begun later would hardly ever finish
_DEPTH_FOR_ONLY_MOVE = 4  # enough for a score and a move to ponder on


class Thinking:
    def __init__(
        self,
        wire: Wire,
        engines: WarmEngine,
        board: Board | None,
        go: Go,
        options: Mapping[str, int],
        skill: Skill,
    ) -> None:
        self._wire, self._engines, self._board, self._go = wire, engines, board, go
        self._multipv, self._level, self._skill = options["MultiPV"], options["Skill Level"], skill
        self._turn = board.turn if board else 0
        self._clock_start = None if go.ponder else time.perf_counter()
        self._best: tuple[Any, ...] = ()

        self._lock = threading.Lock()
        self._analysis: Analysis | None = None
        self._timer: threading.Timer | None = None
        self._is_stopped = False
        self.has_answered = False
        self._may_answer = threading.Event()
        if not (go.infinite or go.ponder):
            self._may_answer.set()
        self._thread = threading.Thread(target=self._run, name="parsearch uci", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            if self._analysis is not None:
                self._analysis.stop()
        self._may_answer.set()

    def ponderhit(self) -> None:
        """The expected move was played: the search goes on, now on the engine's own time."""
        with self._lock:
            if self._clock_start is not None or self.has_answered:
                return
            self._clock_start = time.perf_counter()
            seconds = self._go.seconds(self._turn)
            if seconds is not None:
                self._timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self.stop)
                self._timer.daemon = True
                self._timer.start()
        if not self._go.infinite:
            self._may_answer.set()

    def finish(self) -> None:
        """Wait for the answer. A search that only the GUI could end is stopped."""
        if not self._may_answer.is_set():
            self.stop()
        while self._thread.is_alive():
            self._thread.join(0.2)  # Windows delivers Ctrl-C only between waits

    def _run(self) -> None:
        try:
            if self._board is None:
                self._wire.info_string("there is no position, because the last one was refused; send another")
            else:
                self._think(self._board)
        except Exception as error:  # the best move so far is better than a game lost on time
            self._wire.info_string(f"the search failed: {error}")
        self._may_answer.wait()
        with self._lock:
            self.has_answered = True
            if self._timer is not None:
                self._timer.cancel()
        line = line_as_text(self._board, self._best[:2]) if self._board else []
        self._wire.send("bestmove " + (" ponder ".join(line) or _NO_MOVE))

    def _think(self, board: Board) -> None:
        legal = list(board.legal_moves())
        chosen = self._chosen_moves(board) or legal
        self._best = tuple(chosen[:1])
        if board.outcome() is not None:
            self._wire.send(f"info depth 0 score {'mate' if board.outcome() else 'cp'} 0")
            return
        candidates = self._skill.candidates(self._level) if self._level < HIGHEST else 1
        # The engine cannot leave out a move at the root, but this many lines hold enough of the chosen ones.
        lines = max(self._multipv, candidates) + len(legal) - len(chosen)
        engine = self._engines.for_search()
        analysis = engine.analyse(
            board,
            depth=Skill.depth(self._level, self._go.depth),
            nodes=self._go.nodes,
            time=self._seconds_left(),
            multipv=lines,
            selective=self._go.depth is None,
            seed=0,
        )
        with self._lock:
            self._analysis = analysis
            if self._is_stopped:
                analysis.stop()
        found: list[Line] = []
        for result in analysis:
            if shown := [line for line in result.lines if line.move in chosen]:
                found, self._best = shown, shown[0].pv
                self._wire.send(*_describe(board, result, shown[: self._multipv]))
            if self._wire.is_broken or self._should_save_time(result, len(chosen)):
                break
        if found and candidates > 1:
            self._best = self._skill.choose(self._level, found[:candidates], seed=None).pv

    def _chosen_moves(self, board: Board) -> list[Any]:
        moves = []
        for text in dict.fromkeys(self._go.searchmoves):
            try:
                moves.append(board.parse_move(text))
            except InputError as error:
                self._wire.info_string(f"searchmoves: {error}")
        return list(dict.fromkeys(moves))

    def _seconds_left(self) -> float | None:
        seconds = self._go.seconds(self._turn)
        if seconds is None or self._clock_start is None:
            return None if self._go.depth or self._go.nodes else _NO_TIME_LIMIT
        return max(_SHORTEST_SECONDS, seconds - (time.perf_counter() - self._clock_start))

    def _should_save_time(self, result: Result, choices: int) -> bool:
        share = self._go.share_of_clock(self._turn)
        if share is None or self._clock_start is None:
            return False
        if choices == 1 and result.depth >= _DEPTH_FOR_ONLY_MOVE:
            return True
        return time.perf_counter() - self._clock_start > _SOFT_LIMIT * share


def _describe(board: Board, result: Result, lines: Sequence[Line]) -> list[str]:
    speed = round(result.nodes / result.seconds) if result.seconds else 0
    effort = f"nodes {result.nodes} nps {speed} time {round(1000 * result.seconds)}"
    return [
        f"info depth {result.depth} multipv {place} score {_score(line)} {effort} "
        f"pv {' '.join(line_as_text(board, line.pv))}"
        for place, line in enumerate(lines, start=1)
    ]


def _score(line: Line) -> str:
    if line.plies is None:
        return f"cp {round(line.score)}"
    return f"mate {(line.plies + 1) // 2 if line.outcome == 'win' else -(line.plies // 2)}"
