"""The live analysis: each move's value, the score over the game, and what the workers are doing."""

from __future__ import annotations

import asyncio
import dataclasses
import math
from collections.abc import Callable
from typing import Any, TypeVar

from parsearch.bench.accounts import control_blocks, moves_by_code
from parsearch.board.chance import has_chance
from parsearch.board.protocol import Board
from parsearch.engine.analysis import Analysis, activity_of, awaited, job_of, live_effort, source_of, submit
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.engine.result import Line, Result
from parsearch.engine.root import snapshot
from parsearch.parallel.worker import in_background
from parsearch.reflection.form import form_of
from parsearch.search.sharing import control
from parsearch.view.history import History, Step
from parsearch.view.naming import name_of

Send = Callable[[str, Any], None]
_Value = TypeVar("_Value")

_LONGEST_SECONDS = 600.0  # so that a forgotten tab lets the machine rest
_FIRST_LOOK_SECONDS, _CHART_SECONDS, _TICK_SECONDS = 0.3, 0.05, 0.1
_CHARTED_PLIES = 300
_PLIES_SHOWN = 16


async def on_thread(work: Callable[[], _Value]) -> _Value:
    """It must have boards of its own, since a game's methods may change one for a moment."""
    return await asyncio.wrap_future(in_background(work, "parsearch view"))


class Analyser:
    """Of the position that is shown."""

    def __init__(self, dispatcher: Dispatcher, history: History, seed: int | None, send: Send) -> None:
        self._dispatcher, self._history, self._seed, self._send = dispatcher, history, seed, send
        self.step, self._board = history.step, history.step.board
        moves = [] if self.step.is_chance_next else self.step.moves
        self._places = {form_of(move): place for place, move in enumerate(moves)}
        self.lines: dict[int, Line] = {}
        """By the move's place among the legal ones."""
        self._shown: dict[int, dict[str, Any]] = {}
        self._depth, self._is_solved = 0, False

    async def search(self) -> None:
        """Deepen on every move. Positions of the game that have no score yet get a moment in between."""
        if self._unscored():
            await self._follow(Request(all_moves=True, time=_FIRST_LOOK_SECONDS, seed=self._seed))
        await self._fill_chart()
        await self._follow(Request(all_moves=True, time=_LONGEST_SECONDS, seed=self._seed))

    async def solve(self) -> None:
        await self._follow(Request(solve=True, all_moves=True, seed=self._seed))
        await self._fill_chart()  # the search that this one replaced may not have got so far

    def send_lines(self) -> None:
        best_first = sorted(self._shown, key=lambda place: self._rank(self.lines[place]))
        self._send("analysis", {"lines": [self._shown[place] for place in best_first], "depth": self._depth})

    def _unscored(self) -> list[Step]:
        steps, here = self._history.steps, self._history.shown
        nearest = sorted(range(len(steps)), key=lambda place: abs(place - here))[:_CHARTED_PLIES]
        return [steps[place] for place in nearest if steps[place].score is None and place != here]

    async def _fill_chart(self) -> None:
        for step in self._unscored():
            for request in (Request(time=_CHART_SECONDS), Request(depth=1)):  # the second for a slow game
                analysis = await self._prepare(step.board, request)
                if (result := await awaited(analysis)).depth or job_of(analysis) is None:
                    self._note_score(step, result)
                    break

    async def _prepare(self, board: Board, request: Request) -> Analysis:
        own = snapshot(board)
        return await on_thread(lambda: self._dispatcher.prepare(own, request, eager=True))

    async def _follow(self, request: Request) -> None:
        if self._is_solved:
            return
        own, last = snapshot(self._board), None
        names = await on_thread(lambda: moves_by_code(own, self._dispatcher.may_compile))
        with submit(await self._prepare(self._board, request)) as analysis:
            while True:
                is_done = analysis.done
                if (result := analysis.poll()) is not None and result is not last:
                    self._take(analysis, last := result, is_solve=request.solve)
                self._send_workers(analysis, names)
                if is_done:
                    return
                await asyncio.sleep(_TICK_SECONDS)

    def _take(self, analysis: Analysis, result: Result, *, is_solve: bool) -> None:
        is_known = job_of(analysis) is None  # the game is over, or a file has the answer
        is_solved = is_known or (is_solve and result.progress is None)
        if not (is_solve or is_known) and result.depth <= self._depth:
            return
        if is_solved or not is_solve:
            self._depth, self._is_solved = 0 if is_solved else result.depth, is_solved
            best = min(result.lines or [result], key=self._rank)
            is_sure = is_solved or best.outcome == "win" or all(line.outcome for line in result.lines)
            self._note_score(self.step, best if is_sure else dataclasses.replace(best, outcome=None))
        for line in result.lines if self._places else ():
            place = self._places[form_of(line.move)]
            proof = ("solve" if is_solve else "search") if is_solved or line.outcome else None
            had_proof = place in self._shown and self._shown[place]["proof"]
            if proof or not (is_solve or had_proof):  # an unfinished solve has no estimates
                self.lines[place] = line
                self._shown[place] = {
                    "place": place,
                    **_verdict(line),
                    "proof": proof and (source_of(analysis, line.move) or proof),
                    "isExact": is_solved,
                    "pv": self._texts(line),
                }
        self.send_lines()

    def _rank(self, line: Line) -> tuple[int, float, float]:
        sign = 0 if has_chance(type(self._board)) else {"win": 1, "loss": -1}.get(line.outcome or "", 0)
        return -sign, -line.score, sign * (line.plies or math.inf) if sign else 0

    def _texts(self, line: Line) -> list[str]:
        board, texts = snapshot(self._board), []
        for move in line.pv[:_PLIES_SHOWN]:
            texts.append(name_of(board, move))
            board.play(move)
        return texts

    def _note_score(self, step: Step, line: Line) -> None:
        step.score = _verdict(line, is_for_mover=step.board.turn == 0)
        self._send("scores", [each.score for each in self._history.steps])

    def _send_workers(self, analysis: Analysis, names: dict[int, str]) -> None:
        workers = [
            {
                "move": names.get(words[control.ROOT_MOVE]) if words[control.JOB] else None,
                "depth": words[control.DEPTH],
                "nodes": words[control.NODES],
            }
            for words in control_blocks(self._dispatcher)
        ]
        effort = live_effort(analysis)._asdict()
        self._send("workers", {"workers": workers, "activity": activity_of(analysis), **effort})


def _verdict(line: Line, *, is_for_mover: bool = True) -> dict[str, Any]:
    if is_for_mover:
        return {"score": line.score, "outcome": line.outcome, "plies": line.plies}
    outcome = {"win": "loss", "loss": "win"}.get(line.outcome or "", line.outcome)
    return {"score": -line.score, "outcome": outcome, "plies": line.plies}
