"""A match between two sides, each of which plays every opening once from either seat."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from parsearch.board.protocol import Board
from parsearch.errors import InputError
from parsearch.players.player import Player, check_running
from parsearch.players.searching import ParallelPlayer
from parsearch.shipping.fingerprint import content_of

_TRIES_AN_OPENING = 20

Opening = tuple[int, ...]
"""Each move by its place among the first side's legal moves."""


class Side(NamedTuple):
    """Each side has a board of its own, so the two may differ in anything but the rules."""

    new_board: Callable[[], Board]
    player: Player


class Played(NamedTuple):
    """One game, seen from the first side. `match --json` prints these fields by their names."""

    seat: int
    points: float
    end: Literal["rules", "ply cap", "clock"]
    moves: tuple[str, ...]


def play_pairs(
    sides: Sequence[Side], *, pairs: int, opening_plies: int, max_plies: int, seed: int
) -> Iterator[tuple[Played, Played]]:
    """A game that is still running after `max_plies` is a draw."""
    chance = random.Random(seed)
    chosen = openings(sides[0].new_board, pairs, opening_plies, chance)
    searchers = {player: new_board for new_board, player in sides if isinstance(player, ParallelPlayer)}
    for player, new_board in searchers.items():
        player.warm_up(new_board())
    for opening in itertools.islice(itertools.cycle(chosen), pairs):
        pair_seed = chance.getrandbits(32)
        for player in searchers:
            player.seed = pair_seed
        yield _play(sides, opening, 0, max_plies), _play(sides, opening, 1, max_plies)


def openings(new_board: Callable[[], Board], count: int, plies: int, chance: random.Random) -> list[Opening]:
    """`count` different random lines that leave the game running, or as many as turn up."""
    check_running(new_board())
    found: dict[Opening, None] = {}
    for _ in range(_TRIES_AN_OPENING * (count + 10)):
        board, places = new_board(), list[int]()
        while len(places) < plies and board.outcome() is None:
            moves = list(board.legal_moves())
            places.append(chance.randrange(len(moves)))
            board.play(moves[places[-1]])
        if board.outcome() is None:
            found[tuple(places)] = None
        if len(found) == count or plies == 0:
            break
    if not found:
        raise InputError(f"random games end within {plies} plies; ask for shorter openings")
    return list(found)


def _play(sides: Sequence[Side], opening: Opening, seat: int, max_plies: int) -> Played:
    boards, texts = [side.new_board() for side in sides], list[str]()
    for side in sides:
        side.player.new_game()
    for place in opening:
        texts.append(_play_on_both(boards, 0, list(boards[0].legal_moves())[place]))
    while (outcome := boards[0].outcome()) is None:
        if len(texts) >= max_plies:
            return Played(seat, 0.5, "ply cap", tuple(texts))
        mover = 0 if boards[0].turn == seat else 1
        player = sides[mover].player
        move = player.choose_move(boards[mover])
        if isinstance(player, ParallelPlayer) and (player.remaining or 0) < player.increment:
            return Played(seat, float(mover), "clock", tuple(texts))
        texts.append(_play_on_both(boards, mover, move))
    points = 0.5 if outcome == 0 else float((outcome > 0) == (boards[0].turn == seat))
    return Played(seat, points, "rules", tuple(texts))


def _play_on_both(boards: Sequence[Board], mover: int, move: Any) -> str:
    own, other = boards[mover], boards[1 - mover]
    text = own.format_move(move)
    other.play(_same_move(own, other, move, text))
    own.play(move)
    if _standing(own) != _standing(other):
        raise _different_rules(f"who moves or who has won after {text!r}")
    return text


def _same_move(own: Board, other: Board, move: Any, text: str) -> Any:
    ours, theirs = list(own.legal_moves()), list(other.legal_moves())
    named = [each for each in theirs if other.format_move(each) == text]
    if len(named) == 1:
        return named[0]
    if len(ours) == len(theirs) and (named or text == object.__repr__(move)):
        # Its text does not tell it from the others, so its state must.
        return theirs[list(map(content_of, ours)).index(content_of(move))]
    raise _different_rules(f"whether {text!r} is legal")


def _standing(board: Board) -> tuple[int | None, int | None]:
    """The mover of a running game, or the sign of player 0's result."""
    outcome = board.outcome()
    if outcome is None:
        return board.turn, None
    return None, (int(outcome > 0) - int(outcome < 0)) * (1 - 2 * board.turn)


def _different_rules(subject: str) -> InputError:
    return InputError(f"the two sides' games disagree on {subject}; give both the same rules and size")
