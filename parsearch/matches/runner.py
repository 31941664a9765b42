"""`match`: two players play every opening once from either seat."""

from __future__ import annotations

import itertools
import random
from collections.abc import Generator, Sequence

from parsearch.board.chance import is_chance_next, options_of, random_place
from parsearch.board.protocol import Board
from parsearch.engine.request import Request, check_count
from parsearch.engine.root import snapshot
from parsearch.errors import InputError
from parsearch.matches.playing import Pair, Pairing, Side, play_pair
from parsearch.matches.spreading import can_spread, play_in_workers, usual_jobs
from parsearch.matches.tally import MatchResult
from parsearch.parallel.sizing import MAX_WORKERS
from parsearch.players.player import Player, check_running
from parsearch.search.constants import MAX_PLY

_TRIES_AN_OPENING = 20


def match(
    board: Board,
    player_a: Player,
    player_b: Player,
    *,
    pairs: int = 20,
    seed: int = 0,
    opening_plies: int = 4,
    max_plies: int = 400,
    jobs: int | None = None,
) -> MatchResult:
    """Measure A against B, from `board` and so many random moves. A game of `max_plies` is a draw.

    `jobs` games run at once, each between copies of the players in a process of its own; 1 plays them here.
    The default is 1 with a player of your own class, and otherwise as many as the cores can take.
    """
    for player in (player_a, player_b):
        if not isinstance(player, Player):
            raise InputError(f"a match is between two Players, such as ParallelPlayer(), not {player!r:.60}")
    sides = Side(board, player_a), Side(board, player_b)
    played = play_pairs(
        sides, pairs=pairs, seed=seed, opening_plies=opening_plies, max_plies=max_plies, jobs=jobs
    )
    return MatchResult.of(dict(played))


def play_pairs(
    sides: Sequence[Side], *, pairs: int, seed: int, opening_plies: int, max_plies: int, jobs: int | None
) -> Generator[tuple[int, Pair], None, None]:
    """Each pair as it ends, with its number. Close the generator to end the match early."""
    check_count("pairs", pairs or 0)
    check_count("opening_plies", opening_plies, least=0)
    check_count("max_plies", max_plies, least=opening_plies + 1)
    check_count("jobs", jobs, most=MAX_WORKERS)
    Request(seed=seed)  # refuses a bad one
    rng = random.Random(seed and int(seed))
    chosen = openings(sides[0].board, pairs, opening_plies, rng)
    dice = random.Random(f"dice {seed}")  # apart from the seeds that the players are told
    pairings = [
        Pairing(each, rng.getrandbits(32), dice.getrandbits(64))
        for each in itertools.islice(itertools.cycle(chosen), pairs)
    ]
    count = min(jobs or usual_jobs(sides), pairs, MAX_WORKERS)
    if count > 1 and (jobs is not None or can_spread(sides)):
        yield from play_in_workers(sides, pairings, max_plies, count)
        return
    for place, pairing in enumerate(pairings):
        yield place, play_pair(sides, pairing, max_plies)


def openings(start: Board, count: int, plies: int, rng: random.Random) -> list[tuple[int, ...]]:
    """`count` different random lines that leave the game running, or as many as turn up."""
    check_running(start)
    found: dict[tuple[int, ...], None] = {}
    for _ in range(_TRIES_AN_OPENING * (count + 10)):
        board, places, moves = snapshot(start), list[int](), 0
        while moves < plies and board.outcome() is None and len(places) < MAX_PLY + plies:
            check_running(board)
            moves += not is_chance_next(board)
            places.append(random_place(board, rng))
            board.play(options_of(board)[places[-1]])
        if board.outcome() is None:
            found[tuple(places)] = None
        if len(found) == count or plies == 0:
            break
    if not found:
        raise InputError(f"random games end within {plies} plies; ask for shorter openings")
    return list(found)
