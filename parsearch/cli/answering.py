"""What `search` and `solve` share: the workers, and a search as the command line shows it."""

from __future__ import annotations

import contextlib
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any

from parsearch.board.chance import has_chance
from parsearch.board.protocol import Board, counts_margins
from parsearch.book.open_book import check_book
from parsearch.cli import wording
from parsearch.cli.batch import Item, Started, Task, Work, answer_file
from parsearch.cli.display import draw, say, shows_progress, tell
from parsearch.cli.options import named_as_options
from parsearch.cli.played_move import judged
from parsearch.cli.source import Source
from parsearch.cli.supervision import partial_result, supervised
from parsearch.engine.analysis import Analysis, activity_of, live_effort
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.engine.result import as_json
from parsearch.engine.tablebase import checked_tablebase, table_of
from parsearch.network.learned import Evaluation, digest_of, loaded, network_for
from parsearch.positions.entries import Entry
from parsearch.positions.expected import Answer, Checks, Expected, check_search, check_solve
from parsearch.positions.journal import json_line
from parsearch.positions.loading import Game


def checked_evaluation(board: Board, evaluation: Path | None, book: Path | None) -> Evaluation | None:
    """Refuses another game's files at once, and not at every line or move."""
    if (learned := loaded(evaluation)) is not None:
        network_for(learned, board)
    if book is not None:
        check_book(book, board)
    return learned


def answer(
    game: Game, request: Request, source: Source, evaluation: Path | None, plot: Path | None, **machine: Any
) -> int:
    """`machine` has the other arguments of `Dispatcher`. Returns the exit status."""
    board = game.board(source.position)
    learned = checked_evaluation(board, evaluation, machine["book"])
    base = machine["tablebase"] = checked_tablebase(machine["tablebase"], board)
    with named_as_options():
        dispatcher = Dispatcher(evaluation=learned, **machine)
    with contextlib.closing(dispatcher):
        task = _Searches(board, request, dispatcher)
        task.settings["evaluation"] = None if learned is None or request.solve else digest_of(learned)
        task.settings["tablebase"] = (
            None if base is None or request.solve else table_of(base).mapped.digest.hex()[:16]
        )
        task.settings["every_move"] = source.every_move or None
        if source.file is not None:
            return answer_file(game, task, source)
        if plot is None:
            _answer_one(task, board, source)
            return 0
        from parsearch.bench.timeline import recording

        with recording(dispatcher, board) as timeline:
            _answer_one(task, board, source)
        timeline.save(plot)
        return 0


class _Search(Work):
    def __init__(self, analysis: Analysis, entry: Entry, request: Request) -> None:
        self.analysis, self._entry, self._request = analysis, entry, request
        self._standing = ""

    def steps(self, *, scored: bool) -> Iterator[str]:
        """Until the search ends. What a solve tells in between goes into `progress`."""
        last = None
        while (result := next(self.analysis, None)) and not self.analysis.done:
            found = as_json(result, self._entry.board)
            texts = wording.standing(found)
            self._standing = ", ".join(texts[1:] + texts[:1])  # a narrow terminal cuts the question
            if (news := (result.depth, result.bounds, len(result.lines))) != last:
                last = news
                yield _step(found, scored=scored)

    def answer(self) -> Answer:
        found = as_json(self.analysis.result(), self._entry.board)
        return found if self._entry.ply is None else judged(found, self._entry, self._request)

    def answer_if_ready(self) -> Answer | None:
        try:
            return self.answer() if self.analysis.done else None
        except Exception:  # it is raised again in its turn
            return None

    def progress(self) -> str:
        effort = live_effort(self.analysis)
        if standing := activity_of(self.analysis) or self._standing:
            return f"{wording.duration(effort.seconds)}, {standing}"
        return wording.effort(effort.nodes, effort.seconds)

    def interrupt(self) -> Answer | None:
        self.analysis.stop()
        found = self.answer()
        return found if found["depth"] or found["bounds"] is not None else None


class _Searches(Task):
    def __init__(self, start: Board, request: Request, dispatcher: Dispatcher) -> None:
        self.request, self.dispatcher, self._start = request, dispatcher, start
        self.shows_margins = counts_margins(type(start)) and not request.weak
        self.settings = {
            "command": "solve" if request.solve else "search",
            **{name: getattr(request, name) for name in ("depth", "time", "nodes", "seed")},
            "weak": request.weak or None,
            "all": request.all_moves or None,
            "multipv": request.multipv if request.multipv > 1 else None,
            "selective": request.selective or None,
        }

    def start_each(self, items: Iterable[Item], on_start: Callable[[Entry, Work], None]) -> Iterator[Started]:
        def note(entry: Any, analysis: Analysis) -> None:
            on_start(entry, _Search(analysis, entry, self.request))

        boards: Iterable[Any] = ((item, item.board if isinstance(item, Entry) else None) for item in items)
        started = self.dispatcher.start_each(boards, self.request, on_start=note, played=attrgetter("played"))
        for item, attempt in started:
            yield item, _Search(attempt, item, self.request) if isinstance(attempt, Analysis) else attempt

    def can_reuse(self, entry: Entry, answer: Answer) -> bool:
        return answer.get("played") == entry.played

    def check(self, expected: Expected, answer: Answer) -> Checks:
        if self.request.solve:
            is_expected = has_chance(type(self._start))
            return check_solve(
                expected, answer, weak=self.request.weak, scored=self.shows_margins, is_expected=is_expected
            )
        return check_search(expected, answer)

    def brief(self, answer: Answer) -> str:
        return wording.brief(answer, scored=self.shows_margins)


def _answer_one(task: _Searches, board: Board, source: Source) -> None:
    shows_steps = shows_progress()
    search: _Search | None = None

    def work() -> Answer:
        nonlocal search
        entry = Entry(1, source.position, board, Expected())
        search = _Search(task.dispatcher.start(board, task.request, eager=True), entry, task.request)
        for step in search.steps(scored=task.shows_margins) if shows_steps else ():
            tell(_fitted(step))
        return search.answer()

    def show(found: Answer, **more: bool) -> None:
        text = wording.describe(found, board, scored=task.shows_margins)
        record = {"position": source.position, **found, **more}
        say(json_line(record) if source.as_json else text)

    if sys.stdout.isatty() and not source.as_json:
        draw(board)
        print(flush=True)
    try:
        found = supervised(work, lambda: search.progress() if search else wording.compiling(board))
    except KeyboardInterrupt:
        partial = partial_result(search.interrupt) if search else None
        tell("interrupted" if partial else "interrupted before anything was found")
        if partial:
            show(partial, interrupted=True)
        raise
    show(found)


def _fitted(text: str) -> str:
    width = shutil.get_terminal_size().columns - 3
    return text if len(text) <= width else text[: max(0, width - 4)].rpartition(" ")[0] + " ..."


def _step(found: Answer, *, scored: bool) -> str:
    """A finished depth, or a solve's new bounds."""
    speed = wording.rounded(found["nodes"] / found["seconds"]) if found["seconds"] else "0"
    effort = f"{found['seconds']:6.2f} s {wording.rounded(found['nodes']):>7} nodes {speed:>7}/s"
    verdict = wording.verdict(found, scored=scored)
    if found["bounds"] is not None:
        depth = f"depth {found['depth']}, " if found["depth"] else ""
        return f"{effort}  {depth}{verdict.removeprefix('unsolved, ')}"
    return f"depth {found['depth']:>2} {verdict:>6} {effort}  {' '.join(found['pv'])}"
