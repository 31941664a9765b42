"""Plays a match's pairs in worker processes, each of which keeps a copy of both sides."""

from __future__ import annotations

import contextlib
import functools
import queue
from collections.abc import Generator, Sequence
from typing import ClassVar

from parsearch.backends.native import availability
from parsearch.board.protocol import Board
from parsearch.engine.interrupts import next_in
from parsearch.errors import GameError, InputError
from parsearch.matches.playing import Pair, Pairing, Side, play_pair, warm_up
from parsearch.parallel import machine
from parsearch.parallel.job import Event, Job
from parsearch.parallel.messages import Failure
from parsearch.parallel.pool import Pool
from parsearch.players.player import RandomPlayer
from parsearch.players.searching import AlphaBetaMemoryPlayer, AlphaBetaPlayer, ParallelPlayer
from parsearch.search.query import Query

_OUR_PLAYERS = (AlphaBetaMemoryPlayer, AlphaBetaPlayer, ParallelPlayer, RandomPlayer)


def usual_jobs(sides: Sequence[Side]) -> int:
    """As many games as the cores can take at once. An author's own player may rely on not being copied."""
    if any(type(side.player) not in _OUR_PLAYERS for side in sides):
        return 1
    searchers = [side.player for side in sides if isinstance(side.player, ParallelPlayer)]
    cores = [player.workers or 1 for player in searchers] or [1]
    are_both_busy = any(player.ponder for player in searchers)
    return max(1, machine.usable_cores() // (sum(cores) if are_both_busy else max(cores)))


def can_spread(sides: Sequence[Side]) -> bool:
    """Whether nothing would stay behind, since the games might come to use it."""
    with contextlib.suppress(InputError):
        return Spread(sides, 1).is_whole
    return False


class _Fixture(Board):
    """Carries the sides as a board carries its pieces."""

    warm_sides: ClassVar[Sequence[Side]] = ()

    def __init__(self, sides: Sequence[Side]) -> None:
        self.sides = sides

    def legal_moves(self) -> tuple[()]:
        return ()


class Spread:
    """Raises `InputError` if the sides cannot be copied to other processes."""

    def __init__(self, sides: Sequence[Side], jobs: int) -> None:
        from parsearch.shipping.shipper import ship

        self._sides, self._jobs = sides, jobs
        try:
            self._game, self._position = ship(_Fixture(sides), ())
        except GameError:
            raise InputError(
                "a player or the board cannot be pickled, so its games cannot run in other processes; "
                "use jobs=1"
            ) from None
        self.is_whole = not self._game.has_stand_ins

    def play(self, pairings: Sequence[Pairing], max_plies: int) -> Generator[tuple[int, Pair], None, None]:
        """Each pair as it ends, with its place among the `pairings`."""
        ended: queue.SimpleQueue[tuple[int, Event]] = queue.SimpleQueue()
        pool = Pool(self._jobs, table_bytes=0)
        try:
            _compile_here(self._sides)
            for place, pairing in enumerate(pairings):
                query = Query(task=functools.partial(_play_in_worker, pairing, max_plies))
                job = Job("match", self._game.data, self._position, query, seconds=None, eager=False)
                job.on_end = lambda event, place=place: ended.put((place, event))
                pool.submit(job)
            for _ in pairings:
                place, event = next_in(ended)
                if isinstance(event.error, Failure):
                    raise event.error.rebuild(self._game.cargo.classes)
                if event.report is None:
                    raise event.error
                yield place, event.report.product
        finally:
            pool.close()


def _compile_here(sides: Sequence[Side]) -> None:
    """So that the workers find each game in the cache, rather than all compile it."""
    for board, player in sides:
        if isinstance(player, ParallelPlayer):
            with player.with_workers(1) as twin:
                twin.warm_up(board)


def _play_in_worker(pairing: Pairing, max_plies: int, kernel: object, fixture: _Fixture) -> Pair:
    if not _Fixture.warm_sides:
        availability.log.disabled = True  # the caller has had its warning
        sides = [
            Side(
                board,
                player.with_workers(player.workers or 1) if isinstance(player, ParallelPlayer) else player,
            )
            for board, player in fixture.sides
        ]
        warm_up(sides)
        _Fixture.warm_sides = sides
    return play_pair(_Fixture.warm_sides, pairing, max_plies)
