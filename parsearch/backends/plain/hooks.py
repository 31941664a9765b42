"""How the interpreted search calls a game, and checks what it gets back."""

from __future__ import annotations

import contextlib
import numbers
import random
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from parsearch.backends.plain.keys import FormKeys
from parsearch.backends.plain.move_names import MoveNames
from parsearch.backends.plain.replays import Replays
from parsearch.board.chance import WIDEST_RANGE, declared_range, has_chance
from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import untracked
from parsearch.errors import GameError
from parsearch.identity.held_parts import MoveWatch
from parsearch.identity.positions import is_keyed_by_form
from parsearch.network.weights import expected_score
from parsearch.reflection.form import form_of
from parsearch.search.chance.expectation import ChanceScale
from parsearch.search.constants import MAX_PLY, move_code
from parsearch.search.score import INT_LIMIT, SCORE_LIMIT, ExactScale, Scale, float_at
from parsearch.search.traits import Traits

if TYPE_CHECKING:
    from parsearch.backends.plain.network import PlainNetwork

MORE_PLAYERS = 'For three or more players, see "One player, or many" in docs/games.md'

_REMEMBERED = 1 << 16
_SCALE = ExactScale(scored=False)


class Hooks:
    """What is worked out once for a game's class, rather than at every node."""

    def __init__(self, game: type[Board]) -> None:
        self.game, self.traits = game, Traits.of(game)
        self.scale: Scale = ExactScale(self.traits.scored)
        if self.traits.has_chance:
            self.scale = ChanceScale.within(self.traits.lowest_score, self.traits.highest_score)
        self.play = untracked(game, "play")
        self.outcome = untracked(game, "outcome")
        # Telling a repetition takes the earlier boards, which undoing would not keep.
        self.undo = game.undo if defines(game, "undo") and game.repetition is None else None
        self.hash_of: Callable[[Any], int] = game.__hash__ if game.hash_is_injective else hash
        self.has_whole_keys = game.hash_is_injective or is_keyed_by_form(game)
        self.form_keys = FormKeys(game, {})
        self.move_watch = MoveWatch()
        self.stores_all = not defines(game, "worth_storing")
        # Just above the leaves, a key made of all the attributes costs more than its entry saves.
        self.skips_frontier = is_keyed_by_form(game) and not (
            self.traits.has_chance or self.traits.has_quiescence
        )
        self.network: PlainNetwork | None = None
        self.replays: Replays
        self.worst_value = -self.scale.INFINITY
        self.move_names = MoveNames((), dict)
        self.random = random.Random(0)
        self.values: dict[Any, int] = {}
        self.outcome_values: dict[Any, int] = {}
        self.codes: dict[Any, int] = {}

    def value_of_network(self, score: int) -> int:
        assert self.network is not None
        return self.scale.of_score(expected_score(score, min(self.network.unit(), float_at(self.scale.MATE))))

    def value_of(self, score: Any) -> int:
        try:
            return self.values[score]
        except (KeyError, TypeError):
            value = self.scale.of_score(checked_score(self.game, "evaluate", score))
        return _remember(self.values, score, value)

    def value_of_outcome(self, outcome: Any) -> int:
        try:
            return self.outcome_values[outcome]
        except (KeyError, TypeError):
            value = self.scale.of_result(checked_score(self.game, "outcome", outcome))
        return _remember(self.outcome_values, outcome, value)

    def code_of(self, move: Any) -> int:
        try:
            return self.codes[move]
        except (KeyError, TypeError):
            code = _code(move)
        return _remember(self.codes, move, code) if _has_own(move, "__hash__") else code


def _remember(known: dict[Any, int], key: Any, number: int) -> int:
    if len(known) >= _REMEMBERED:
        known.clear()
    with contextlib.suppress(TypeError):  # a list, say
        known[key] = number
    return number


def checked_score(game: type[Board], method: str, score: Any) -> float:
    """`score` as an int or a float, or an error that names the method that returned it."""
    if isinstance(score, numbers.Integral):
        number: float = int(score)
    elif hasattr(score, "__float__") and score == score:
        number = float(score)
    else:
        raise GameError(f"{game.__name__}.{method}() returned {score!r}; it must return a number")
    if abs(number) > INT_LIMIT and not _SCALE.holds(number):
        raise GameError(f"{game.__name__}.{method}() returned {score}; keep ints within 2**73")
    if method in ("outcome", "evaluate") and has_chance(game):
        _check_range(game, method, number)
    return number


def _check_range(game: type[Board], method: str, score: float) -> None:
    declared = declared_range(game)
    lowest, highest = declared or WIDEST_RANGE
    if not lowest <= score <= highest:
        cure = (
            f"that is outside its score_range {game.score_range}, so widen that, or scale the score"
            if declared
            else f"a game with chance averages its scores, so keep them within {highest:,.0f}"
        )
        raise GameError(f"{game.__name__}.{method}() returned {score}; {cure}")


def checked_lead(board: Board) -> int:
    """Call `reset_lead`."""
    lead = board.reset_lead()
    if not isinstance(lead, numbers.Integral) or abs(lead) > SCORE_LIMIT:
        raise GameError(
            f"{type(board).__name__}.reset_lead() returned {lead!r:.40}; it must return the mover's lead, "
            f"as an int within {SCORE_LIMIT:,}"
        )
    return int(lead)


def no_moves(game: type, method: str) -> GameError:
    return GameError(
        f"{game.__name__}.{method}() gave no move while outcome() is None; "
        "end the game in outcome(), or offer a pass as a move"
    )


def endless_chance(game: type) -> GameError:
    return GameError(
        f"{game.__name__} has a line of over {MAX_PLY:,} plies with its events; lower the depth, "
        "or let chance move only so often in a row"
    )


def bad_turn(board: Board) -> GameError:
    return GameError(
        f"{type(board).__name__}.play() set turn to {board.turn!r}; it must be 0 or 1. {MORE_PLAYERS}"
    )


def try_null_move(board: Board) -> bool:
    turn = board.turn
    has_passed = bool(board.play_null_move())
    if has_passed and board.turn != 1 - turn:
        raise GameError(
            f"{type(board).__name__}.play_null_move() returned True with turn {board.turn!r}; "
            "it must give the turn to the other player, or return False"
        )
    return has_passed


def _code(move: Any) -> int:
    if isinstance(move, int):
        return move_code(move)
    name = repr(move) if _has_own(move, "__repr__") else form_of(move)
    return move_code(zlib.crc32(name.encode(errors="replace")))


def _has_own(value: object, method: str) -> bool:
    return getattr(type(value), method) is not getattr(object, method)
