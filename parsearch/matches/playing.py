"""Plays one pair of a match's games."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from parsearch.board.chance import is_chance_next, options_of, random_option
from parsearch.board.protocol import Board
from parsearch.engine.root import snapshot
from parsearch.errors import InputError
from parsearch.players.player import Player, RandomPlayer
from parsearch.players.searching import ParallelPlayer
from parsearch.reflection.form import form_of
from parsearch.search.constants import MAX_PLY

_SEEDED = (ParallelPlayer, RandomPlayer)


class Side(NamedTuple):
    """Each side has a board of its own, so the two may differ in anything but the rules."""

    board: Board
    player: Player


class Pairing(NamedTuple):
    opening: tuple[int, ...]
    """Each move or event by its place among those of the first side's board."""
    seed: int
    dice_seed: int


class Played(NamedTuple):
    """One game, seen from the first side. `match --json` prints these fields by their names."""

    seat: int
    points: float
    end: Literal["rules", "ply cap", "clock"]
    moves: tuple[str, ...]


class Pair(NamedTuple):
    games: tuple[Played, Played]
    first_turn: int
    choices: tuple[tuple[int, ...], ...] = ((), ())
    """For each game, the number of legal moves wherever a player moved."""

    @property
    def share(self) -> float:
        return (self.games[0].points + self.games[1].points) / 2


def play_pair(sides: Sequence[Side], pairing: Pairing, max_plies: int) -> Pair:
    """A game that is still running after `max_plies` of the players is a draw."""
    choices: list[list[int]] = [[], []]
    first, second = (_play_with_seed(sides, pairing, seat, max_plies, choices[seat]) for seat in (0, 1))
    return Pair((first, second), int(sides[0].board.turn), tuple(map(tuple, choices)))


def _play_with_seed(
    sides: Sequence[Side], pairing: Pairing, seat: int, max_plies: int, choices: list[int]
) -> Played:
    """The seed goes with the seat, so that sides which are alike play one game twice, and tie."""
    seeds = {side.player: side.player.seed for side in sides if isinstance(side.player, _SEEDED)}
    try:
        for place, side in enumerate(sides):
            if isinstance(side.player, _SEEDED):
                side.player.seed = pairing.seed + (place != seat)
        return _play(sides, pairing, seat, max_plies, choices)
    finally:
        for player, seed in seeds.items():
            player.seed = seed


def _play(sides: Sequence[Side], pairing: Pairing, seat: int, max_plies: int, choices: list[int]) -> Played:
    """Adds to `choices`; see `Pair`."""
    boards, texts = [snapshot(side.board) for side in sides], list[str]()
    for board, player in sides:
        player.new_game()
        if isinstance(player, ParallelPlayer):  # so that no game depends on which came before it
            player.forget()
            player.warm_up(board)
    events = 0
    for place in pairing.opening:
        options = options_of(boards[0])
        if is_chance_next(boards[0]):
            events += 1
        else:
            choices.append(len(options))
        texts.append(_play_on_both(boards, 0, options[place]))
    # Each seat has dice of its own, so that an extra turn does not shift the other's.
    dice = [random.Random(2 * pairing.dice_seed + turn) for turn in (0, 1)]
    while (outcome := boards[0].outcome()) is None:
        if len(texts) - events >= max_plies or len(texts) >= MAX_PLY + max_plies:
            return Played(seat, 0.5, "ply cap", tuple(texts))
        if is_chance_next(boards[0]):
            texts.append(_play_on_both(boards, 0, random_option(boards[0], dice[boards[0].turn])))
            events += 1
            continue
        mover = 0 if boards[0].turn == seat else 1
        player = sides[mover].player
        move = player.choose_move(boards[mover])
        if not isinstance(player, _SEEDED):
            _check_legal(boards[mover], player, move)
        if isinstance(player, ParallelPlayer) and (player.remaining or 0) < player.increment:
            return Played(seat, float(mover), "clock", tuple(texts))
        choices.append(len(options_of(boards[0])))
        texts.append(_play_on_both(boards, mover, move))
    points = 0.5 if outcome == 0 else float((outcome > 0) == (boards[0].turn == seat))
    return Played(seat, points, "rules", tuple(texts))


def _check_legal(board: Board, player: Player, move: Any) -> None:
    moves = list(board.legal_moves())
    with contextlib.suppress(ValueError):  # arrays have no truth value
        if move in moves:
            return
    if form_of(move) not in map(form_of, moves):
        raise InputError(
            f"{type(player).__name__}.choose_move() returned {move!r:.60}; return one of legal_moves()"
        )


def _play_on_both(boards: Sequence[Board], mover: int, move: Any) -> str:
    own, other = boards[mover], boards[1 - mover]
    text = own.format_move(move)
    other.play(_same_move(own, other, move, text))
    own.play(move)
    if _standing(own) != _standing(other):
        raise _different_rules(f"who moves or who has won after {text!r}")
    return text


def _same_move(own: Board, other: Board, move: Any, text: str) -> Any:
    ours, theirs = options_of(own), options_of(other)
    named = [each for each in theirs if other.format_move(each) == text]
    if len(named) == 1:
        return named[0]
    if len(ours) == len(theirs) and (named or text == object.__repr__(move)):
        # Its text does not tell it from the others, so its state must.
        return theirs[list(map(form_of, ours)).index(form_of(move))]
    raise _different_rules(f"whether {text!r} is legal")


def _standing(board: Board) -> tuple[int | None, int | None]:
    """The mover of a running game, or the sign of player 0's result."""
    outcome = board.outcome()
    if outcome is None:
        return board.turn, None
    return None, (int(outcome > 0) - int(outcome < 0)) * (1 - 2 * board.turn)


def _different_rules(subject: str) -> InputError:
    return InputError(f"the two sides' games disagree on {subject}; give both the same rules and size")
