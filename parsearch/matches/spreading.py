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
from parsearch.matches.playing import Pair, Pairing, Side, play_pair
from parsearch.parallel import machine
from parsearch.parallel.job import Event, Job
from parsearch.parallel.messages import Failure
from parsearch.parallel.pool import Pool
from parsearch.players.player import Player, RandomPlayer
from parsearch.players.searching import AlphaBetaMemoryPlayer, AlphaBetaPlayer, ParallelPlayer
from parsearch.search.query import Query
from parsearch.search.sharing.context import TableSize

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
    from parsearch.shipping.shipper import ship

    with contextlib.suppress(GameError):
        return not ship(_Fixture(sides), ())[0].has_stand_ins
    return False


class _Fixture(Board):
    """Carries the sides as a board carries its pieces."""

    kept_sides: ClassVar[Sequence[Side]] = ()

    def __init__(self, sides: Sequence[Side]) -> None:
        self.sides = sides

    def legal_moves(self) -> tuple[()]:
        return ()


def play_in_workers(
    sides: Sequence[Side], pairings: Sequence[Pairing], max_plies: int, jobs: int
) -> Generator[tuple[int, Pair], None, None]:
    """Each pair as it ends, with its place among the `pairings`."""
    from parsearch.shipping.shipper import ship

    try:
        game, position = ship(_Fixture(sides), ())
    except GameError:
        raise InputError(
            "a player or the board cannot be pickled, so its games cannot run in other processes; use jobs=1"
        ) from None
    ended: queue.SimpleQueue[tuple[int, Event]] = queue.SimpleQueue()
    with contextlib.closing(Pool(jobs, TableSize(0))) as pool:
        _compile_here(sides)
        for place, pairing in enumerate(pairings):
            query = Query(task=functools.partial(_play_in_worker, pairing, max_plies))
            job = Job("match", game.data, position, query, seconds=None, eager=False)
            job.on_end = lambda event, place=place: ended.put((place, event))
            pool.submit(job)
        for _ in pairings:
            place, event = next_in(ended)
            if isinstance(event.error, Failure):
                raise event.error.rebuild(game.cargo.classes)
            if event.report is None:
                raise event.error
            yield place, event.report.product


def _compile_here(sides: Sequence[Side]) -> None:
    """So that the workers find each game in the cache, rather than all compile it."""
    for board, player in sides:
        if isinstance(player, ParallelPlayer):
            with player.with_workers(1) as twin:
                twin.warm_up(board)


def _play_in_worker(pairing: Pairing, max_plies: int, kernel: object, fixture: _Fixture) -> Pair:
    if not _Fixture.kept_sides:
        availability.log.disabled = True  # the caller has had its warning
        _Fixture.kept_sides = [Side(board, _for_one_job(player)) for board, player in fixture.sides]
    return play_pair(_Fixture.kept_sides, pairing, max_plies)


def _for_one_job(player: Player) -> Player:
    return player.with_workers(player.workers or 1) if isinstance(player, ParallelPlayer) else player
