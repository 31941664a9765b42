"""How the interpreted search calls a game, checks what it gets back, and names its moves."""

from __future__ import annotations

import numbers
import os
import random
import zlib
from collections.abc import Callable
from types import FunctionType
from typing import Any

from parsearch.board.protocol import Board, defines
from parsearch.board.repetition import untracked
from parsearch.errors import GameError
from parsearch.search.constants import move_code
from parsearch.search.score import ExactScale
from parsearch.shipping.content import read_content

_REMEMBERED = 1 << 16
_PROCESS = os.urandom(8)


class Rules:
    """What is worked out once for a game's class, rather than at every node."""

    def __init__(self, game: type[Board]) -> None:
        self.game = game
        self.scale = ExactScale(game.scored)
        self.play = untracked(game, "play")
        self.outcome = untracked(game, "outcome")
        # Telling a repetition takes the earlier boards, which undoing would not keep.
        self.undo = game.undo if defines(game, "undo") and game.repetition is None else None
        self.hash_of: Callable[[Any], int] = game.__hash__ if game.hash_is_injective else hash
        self.has_move_values = defines(game, "move_value")
        self.has_symmetries = defines(game, "symmetries")
        self.random = random.Random(0)
        self.values: dict[Any, int] = {}
        self.codes: dict[Any, int] = {}

    def value_of(self, score: Any, method: str) -> int:
        """The value of a score that `method` returned."""
        try:
            return self.values[score]
        except (KeyError, TypeError):
            value = self.scale.of_score(checked_score(self.game, method, score))
        if len(self.values) >= _REMEMBERED:
            self.values.clear()
        self.values[score] = value
        return value

    def code_of(self, move: Any) -> int:
        try:
            return self.codes[move]
        except KeyError:
            if len(self.codes) >= _REMEMBERED:
                self.codes.clear()
            code = _code(move)
            if _has_own(move, "__hash__"):  # or it would only be kept alive
                self.codes[move] = code
            return code
        except TypeError:  # a list, say
            return _code(move)


def checked_score(game: type, method: str, score: Any) -> float:
    """`score` as an int or a float, or an error that names the method that returned it."""
    if isinstance(score, numbers.Integral):
        number: float = int(score)
    elif hasattr(score, "__float__") and score == score:
        number = float(score)
    else:
        raise GameError(f"{game.__name__}.{method}() returned {score!r}; it must return a number")
    try:
        ExactScale(scored=False).of_score(number)
    except ValueError:
        raise GameError(f"{game.__name__}.{method}() returned {score}; keep ints within 2**73") from None
    return number


def no_moves(game: type, method: str) -> GameError:
    return GameError(
        f"{game.__name__}.{method}() gave no move while outcome() is None; "
        "end the game in outcome(), or offer a pass as a move"
    )


def move_bytes(move: Any) -> bytes:
    """Bytes that tell `move` from the other moves of its position, if possible alike in every process."""
    if type(move) in (int, str):
        return repr(move).encode()
    data, parts = read_content(move)
    # Each worker keeps to its own subtrees under such a move, which costs time but is never wrong.
    nameless = [id(part) for part in parts if _is_known_only_by_identity(part)]
    return data + _PROCESS + repr(nameless).encode() if nameless else data


def _is_known_only_by_identity(part: object) -> bool:
    if isinstance(part, FunctionType):
        return "<" in part.__qualname__
    return type(part) is object or (not _has_own(part, "__eq__") and getattr(part, "__dict__", 0) == {})


def _code(move: Any) -> int:
    if isinstance(move, int):
        return move_code(move)
    name = repr(move).encode(errors="replace") if _has_own(move, "__repr__") else move_bytes(move)
    return move_code(zlib.crc32(name))


def _has_own(value: object, method: str) -> bool:
    return getattr(type(value), method) is not getattr(object, method)
