"""Chance, for code that plays a game move by move: what may happen next, and a roll of the dice."""

from __future__ import annotations

import numbers
import random
from typing import Any

from parsearch.board.playable import Playable
from parsearch.errors import GameError

MOST_EVENTS = (1 << 15) - 1
LIGHTEST, HEAVIEST = 1e-100, 1e100
WIDEST_RANGE = -1e9, 1e9  # of the scores; a mean has room for no more


def has_chance(game: type[Playable]) -> bool:
    """Whether it defines the method `chances`. A game without dice may use that name for data."""
    return callable(game.chances) and game.chances.__module__ != "parsearch.board.protocol"


def chances_of(board: Playable) -> list[tuple[Any, float]]:
    """Of a running game: each event with its weight, or none if a player moves next."""
    offered = board.chances() if has_chance(type(board)) else None
    if offered is None:
        return []
    name = f"{type(board).__name__}.chances()"
    if isinstance(offered, dict) or not hasattr(offered, "__iter__"):
        cure = "return its items()" if isinstance(offered, dict) else "give (event, weight) pairs"
        raise GameError(f"{name} returned {offered!r:.40}; {cure}")
    pairs = []
    for pair in offered:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise GameError(f"{name} gave {pair!r:.40}; give (event, weight) pairs")
        event, weight = pair
        is_number = type(weight) in (int, float) or isinstance(weight, numbers.Real)
        if not is_number or not LIGHTEST <= weight <= HEAVIEST:
            raise GameError(
                f"{name} gives {event!r:.40} the weight {weight!r:.40}; make it a positive number from "
                f"{LIGHTEST:g} to {HEAVIEST:g}, and leave out an event that cannot happen"
            )
        pairs.append((event, float(weight)))
    if len(pairs) > MOST_EVENTS:
        raise GameError(f"{name} gave over {MOST_EVENTS:,} events; let several follow each other instead")
    return pairs


def is_chance_next(board: Playable) -> bool:
    """In a running game."""
    return bool(chances_of(board))


def options_of(board: Playable) -> list[Any]:
    """What `play` takes in a running game: the events if chance moves next, or else the legal moves."""
    if pairs := chances_of(board):
        return [event for event, _ in pairs]
    moves = board.legal_moves()
    return [] if moves is None else list(moves)


def random_place(board: Playable, rng: random.Random) -> int:
    """Among `options_of`: an event by its weight, or any move."""
    if pairs := chances_of(board):
        return rng.choices(range(len(pairs)), [weight for _, weight in pairs])[0]
    return rng.randrange(len(options_of(board)))


def random_option(board: Playable, rng: random.Random) -> Any:
    return options_of(board)[random_place(board, rng)]


def declared_range(game: type[Playable]) -> tuple[float, float] | None:
    """With 0, which is the default evaluation, and the score of a repetition."""
    given: Any = game.score_range
    if given is None:
        return None
    is_pair = isinstance(given, tuple | list) and len(given) == 2
    are_numbers = is_pair and all(isinstance(each, numbers.Real) for each in given)
    if not (are_numbers and WIDEST_RANGE[0] <= given[0] < given[1] <= WIDEST_RANGE[1]):
        raise GameError(
            f"{game.__name__}.score_range is {given!r:.40}; make it the lowest score and the highest, "
            f"such as (-1, 1), within {WIDEST_RANGE[1]:,.0f}"
        )
    return min(0.0, float(given[0])), max(0.0, float(given[1]))
