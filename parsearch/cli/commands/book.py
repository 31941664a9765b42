"""`parsearch book`."""

from __future__ import annotations

import contextlib
import math
import os
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from parsearch.board.protocol import Board, counts_margins
from parsearch.book.edges import positions_by_ply
from parsearch.cli import options, wording
from parsearch.cli.display import say, shows_progress, tell
from parsearch.cli.supervision import supervised
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request, check_count
from parsearch.engine.result import as_json
from parsearch.errors import InputError
from parsearch.network.learned import loaded
from parsearch.players.player import check_running
from parsearch.positions.loading import load_board

_LOG_SECONDS = 30.0  # between two lines of progress, where there is no terminal


def command(
    game: options.Game,
    position: options.Position = None,
    *,
    book: Annotated[Path, Option(metavar="FILE", help="The book to make, or to add to.")],
    plies: Annotated[
        int | None, Option(metavar="N", help="Solve every position up to so many plies on.")
    ] = None,
    limit_mb: Annotated[
        float | None, Option(metavar="MB", help="The file's size limit from now on; at first 1024.")
    ] = None,
    evaluation: options.EvaluationFile = None,
    workers: options.Workers = None,
    table_mb: options.TableMb = None,
    plain: options.Plain = False,
    cluster: options.Cluster = None,
    settings: options.Settings = None,
) -> None:
    """Solve an opening, so that searches and players with --book play it perfectly.

    After Ctrl-C or a crash, the same command goes on where it was.
    Without --plies, it only shows the book's size.
    """
    check_count("--plies", plies, least=0)
    if limit_mb is not None and not 0.1 <= limit_mb < math.inf:
        raise InputError(f"--limit-mb must be a number of 0.1 or more, not {limit_mb}")
    if plies is None and limit_mb is None and not os.path.exists(book):
        raise InputError(f"there is no book {book}; give --plies to make it")
    board = load_board(game, settings, options.position_text(position))
    check_running(board)
    with options.named_as_options():
        dispatcher = Dispatcher(
            workers, table_mb, compile=not plain, evaluation=loaded(evaluation), book=book, cluster=cluster
        )
    with contextlib.closing(dispatcher):
        assert dispatcher.book is not None
        dispatcher.book.keys_for(board, may_create=True)
        if limit_mb is not None:
            with dispatcher.book.file() as file:
                file.set_limit(limit_mb)
        if plies is not None:
            _Filling(dispatcher, board, plies).run()
        with dispatcher.book.file() as file:
            positions, limit = file.count(), file.limit_mb
    size = f"{book.stat().st_size / (1 << 20):,.1f} MB of at most {limit:,g}"
    say(f"{book} knows of {wording.counted(positions, 'position')}, in {size}")


class _Filling:
    """The last ply takes nearly all the time, since each earlier position follows from the next."""

    def __init__(self, dispatcher: Dispatcher, start: Board, plies: int) -> None:
        self._dispatcher, self._start, self._plies = dispatcher, start, plies
        self._has_terminal = shows_progress()
        self._total = self._done = self._last_ply = self._searched = 0
        self._began = self._logged = time.monotonic()

    def run(self) -> None:
        try:
            verdict = supervised(self._fill, self._progress)
        except KeyboardInterrupt:
            self._dispatcher.stop()
            tell(f"interrupted at {self._count()}; the same command goes on")
            raise
        say(f"solved {self._count()}; the first: {verdict}")

    def _fill(self) -> str:
        book = self._dispatcher.book
        keys = book.keys_for(self._start, may_create=True) if book else None
        assert book is not None and keys is not None
        levels = positions_by_ply(self._start, self._plies, keys)
        self._total, self._last_ply = sum(map(len, levels)), len(levels[-1])
        for level in reversed(levels):
            for _, attempt in self._dispatcher.start_each(((None, x) for x in level), Request(solve=True)):
                if attempt is None or isinstance(attempt, Exception):
                    raise attempt or AssertionError
                result = attempt.result()
                if result.progress is not None:
                    return "unsolved"  # only Ctrl-C stops it
                self._done, self._searched = self._done + 1, self._searched + (result.nodes > 0)
                self._began = self._began if self._searched else time.monotonic()
                if self._done % 1000 == 0:
                    book.check_writing()
        book.check_writing()
        return wording.brief(as_json(result, self._start), scored=counts_margins(type(self._start)))

    def _count(self) -> str:
        return f"{self._done:,} of {self._total:,} positions"

    def _progress(self) -> str:
        now, text = time.monotonic(), self._count() if self._total else "listing the positions"
        if self._searched and self._done < self._last_ply:
            left = (now - self._began) / self._searched * (self._last_ply - self._done)
            text += f", about {_duration(left)} left"
        if not self._has_terminal and now > self._logged + _LOG_SECONDS:
            self._logged = now
            tell(text)
        return text


def _duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3_600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{math.ceil(seconds)} s"
