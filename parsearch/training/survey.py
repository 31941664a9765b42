"""Random games, played as plain Python, that show what a network should read from a board."""

from __future__ import annotations

import contextlib
import functools
import inspect
import random
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from parsearch.backends.plain.hooks import checked_score, no_moves
from parsearch.board.chance import declared_range, has_chance, is_chance_next, options_of, random_option
from parsearch.board.fields import Role
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import HISTORY, untracked, without_history
from parsearch.compiler.samples import annotations_of
from parsearch.errors import GameError
from parsearch.identity.stored_game import StoredGame
from parsearch.network.inputs import HOOK, Inputs, Pairs
from parsearch.network.owner import Owner, shape_of
from parsearch.network.weights import TYPICAL_STATIC, Network, blank_network
from parsearch.reflection.form import form_of
from parsearch.reflection.value_kinds import state_of
from parsearch.training.features import Observations
from parsearch.training.self_play import LONGEST_GAME

_GAMES_FOR_FIELDS, _GAMES_FOR_FEATURES, _GAMES_FOR_SYMMETRIES = 40, 1000, 6
_FEWEST_GAMES = 4
_STATIC_SCORES = 500
_MOST_SYMMETRIES = 15


def survey(start: Board, rng: random.Random, seconds: float) -> tuple[Network, Owner]:
    """A blank network for the game, and what it takes to know the game again."""
    game = type(start)
    has_hook = defines(game, "network_inputs")
    names = HOOK if has_hook else " ".join(_changing_fields(start, rng, seconds / 4))
    observations, inputs, scores = Observations(), Inputs.named(names), list[float]()
    shapes = _shapes(without_history(start), inputs)
    for positions in _games(start, rng, _GAMES_FOR_FEATURES, seconds * 3 / 4):
        observations.begin_game()
        for board in positions:
            observations.add(int(board.turn), Pairs(board, inputs))
            own = _shapes(board, inputs)
            shapes = {
                name: each if each == own[name] else None for name, each in shapes.items() if name in own
            }
            if len(scores) < _STATIC_SCORES:
                scores.append(checked_score(game, "evaluate", board.evaluate()))
    if not (features := observations.features()):
        raise GameError(
            f"{game.__name__}.network_inputs() gives nothing that changes in play; return the cells, say"
            if has_hook
            else f"{game.__name__} has no field that changes in play and that a network can read; "
            "give it a network_inputs() method"
        )
    network = blank_network(names, features, _static_scale(scores), _unit(start, rng, seconds / 4))
    return network, Owner(StoredGame.for_guesses(start), shapes)


def sound_symmetries(start: Board, inputs: Inputs, rng: random.Random, seconds: float) -> list[int]:
    """Those that hold all through a game. `symmetries()` need name them only where the table gains by it."""
    named, failed = set[int](), set[int]()
    if defines(type(start), "symmetries"):
        for positions in _games(start, rng, _GAMES_FOR_SYMMETRIES, seconds):
            for board in positions:
                if is_chance_next(board):
                    continue
                named.update(map(int, board.symmetries()))
                failed.update(each for each in named - failed if not _holds(board, each, inputs, rng))
    return sorted(named - failed)[:_MOST_SYMMETRIES]


def _holds(board: Board, symmetry: int, inputs: Inputs, rng: random.Random) -> bool:
    if not defines(type(board), "transform_move"):
        return symmetry in board.symmetries()
    with contextlib.suppress(Exception):  # the game has not promised it here
        image, later, moves = board.clone(), board.clone(), list(board.legal_moves())
        image.transform(symmetry)
        offered, move = list(image.legal_moves()), rng.choice(moves)
        if len(offered) == len(moves) and (mirrored := board.transform_move(move, symmetry)) in offered:
            image.play(mirrored)
            later.play(move)
            is_same_ending = image.outcome() == later.outcome()
            later.transform(symmetry)
            return is_same_ending and sorted(Pairs(image, inputs)) == sorted(Pairs(later, inputs))
    return False


def _games(start: Board, rng: random.Random, count: int, seconds: float) -> Iterator[Iterator[Board]]:
    deadline = time.perf_counter() + seconds
    for number in range(count):
        if number >= _FEWEST_GAMES and time.perf_counter() > deadline:
            return
        yield _running_positions(start, rng)


def _running_positions(start: Board, rng: random.Random) -> Iterator[Board]:
    """One board, as it changes."""
    board = without_history(start)
    play = untracked(type(board), "play")
    for _ in range(LONGEST_GAME):
        if board.outcome() is not None:
            return
        yield board
        if not options_of(board):
            raise no_moves(type(board), "legal_moves")
        play(board, random_option(board, rng))


def _changing_fields(start: Board, rng: random.Random, seconds: float) -> list[str]:
    """Their names, without any list of the moves played."""
    first = _candidates(without_history(start))
    contents = {name: form_of(value) for name, value in first.items()}
    logs = {name for name, value in first.items() if isinstance(value, list | tuple | deque)}
    changing = set[str]()
    for positions in _games(start, rng, _GAMES_FOR_FIELDS, seconds):
        for ply, board in enumerate(positions):
            fields = _candidates(board)
            changing |= {
                name for name in fields.keys() - changing if form_of(fields[name]) != contents.get(name)
            }
            logs = {name for name in logs if shape_of(fields.get(name))[:1] == [len(first[name]) + ply]}
    return sorted(changing - logs or changing)


def _shapes(board: Board, inputs: Inputs) -> dict[str, list[int] | None]:
    if inputs.uses_hook:
        return {HOOK: shape_of(board.network_inputs())}
    return {name: shape_of(value) for name, value in state_of(board).items() if name in inputs.fields}


def _candidates(board: Board) -> dict[str, Any]:
    """The attributes that belong to the table's key."""
    game = type(board)
    derived = {name for name, field in annotations_of(game).items() if field.role is not Role.STATE}
    return {
        name: value
        for name, value in state_of(board).items()
        if name not in derived and name not in ("turn", HISTORY) and name.isidentifier()
        if not isinstance(inspect.getattr_static(game, name, None), functools.cached_property)
    }


def _unit(start: Board, rng: random.Random, seconds: float) -> float:
    """With chance, the largest result that random games show, or else the game's range."""
    game = type(start)
    if not has_chance(game):
        return 1.0
    largest = 0.0
    for positions in _games(start, rng, _GAMES_FOR_FIELDS, seconds):
        *_, board = positions
        if (outcome := board.outcome()) is not None:
            largest = max(largest, abs(checked_score(game, "outcome", outcome)))
    return float(largest or max(map(abs, declared_range(game) or (1,))))


def _static_scale(scores: list[float]) -> float:
    sizes = sorted(abs(score) for score in scores if 1e-100 < abs(score) < 1e100)
    return TYPICAL_STATIC / sizes[len(sizes) * 2 // 3] if len(set(scores)) > 1 and sizes else 0.0
