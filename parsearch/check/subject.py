"""What the checks work on, a position with the moves that led to it, and what they raise."""

from __future__ import annotations

import contextlib
import functools
import random
import traceback
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from parsearch.board.chance import is_chance_next
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked
from parsearch.errors import GameError
from parsearch.identity.random_calls import LONGEST_GAME, Call, is_in_game, moves_of
from parsearch.reflection.form import form_of
from parsearch.reflection.parts import parts_of

Line = tuple[Any, ...]
Check = Callable[..., object]
"""Takes its positions, if any, and raises if something is wrong."""

NOTE = "note"
"""The kind of a flaw that is worth telling but does no harm."""

_MOVES_TRIED, _MOVES_TRIED_THOROUGHLY = 2, 32

outcome_of = Call("outcome")


class Flaw(Exception):
    """Raised by a check. `lines` lead to the evidence, where that is not the position checked."""

    check: Check

    def __init__(
        self, kind: str, message: str, *lines: Line, place: str = "", is_vague: bool = False
    ) -> None:
        """`place` is where the game raised, if it did. It `is_vague` if that may be after the lines' end."""
        self.kind, self.message, self.lines, self.place, self.is_vague = kind, message, lines, place, is_vague

    @property
    def fault(self) -> tuple[str, str]:
        return self.kind, self.place

    @property
    def size(self) -> int:
        return sum(map(len, self.lines))

    def is_better_than(self, other: Flaw) -> bool:
        return (self.is_vague, self.size) < (other.is_vague, other.size)


@contextlib.contextmanager
def refusals_as(kind: str, *lines: Line) -> Iterator[None]:
    """Turns the engine's own refusal into a flaw, so that a check and a search say the same."""
    try:
        yield
    except GameError as error:
        raise Flaw(kind, str(error), *lines) from None


@contextlib.contextmanager
def crashes_at(*lines: Line, is_vague: bool = False) -> Iterator[None]:
    """Turns whatever the game raises into a flaw."""
    try:
        yield
    except Flaw:
        raise
    except GameError as error:
        raise Flaw("rules", str(error), *lines, place=str(error), is_vague=is_vague) from None
    except Exception as error:
        place = "using what the game returned"
        for frame, number in traceback.walk_tb(error.__traceback__):
            if is_in_game(frame):
                place = f"{frame.f_code.co_filename}, line {number}, in {frame.f_code.co_name}()"
        message = f"{place}: {type(error).__name__}: {error}{' (at or soon after these moves)' * is_vague}"
        kind = "index" if isinstance(error, IndexError) else "exception"
        raise Flaw(kind, message, *lines, place=place, is_vague=is_vague) from None


@dataclass
class Subject:
    """The game under test."""

    new_board: Callable[[], Board]
    rng: random.Random
    trusts_clone: bool = False
    thorough: bool = False
    """Whether a check tries many moves of a position, rather than a sample."""
    compared_cache: str | None = None
    """Words for a cache that the board's equality or hash takes in, once one has been seen."""
    playouts: Counter[tuple[str, ...]] = field(default_factory=Counter)
    """How often two boards have been played side by side, by the fields in which they differed."""

    def replay(self, line: Line) -> Board:
        board = self.new_board()
        for move in line:
            play(board, move)
        return board

    def start(self) -> Position:
        return Position(self, (), self.new_board())

    def random_line(self) -> Line:
        board, line = self.new_board(), tuple[Any, ...]()
        with contextlib.suppress(Exception):  # a later check meets it again
            while len(line) < LONGEST_GAME and (moves := moves_of(board)):
                play(board, move := self.rng.choice(moves))
                line += (move,)
        return line

    def sample(self, items: Sequence[Any]) -> Sequence[Any]:
        most = _MOVES_TRIED_THOROUGHLY if self.thorough else _MOVES_TRIED
        return items if len(items) <= most else self.rng.sample(items, most)


@dataclass(eq=False)
class Position:
    """Checks work on copies, so that a faulty method cannot spoil `board`."""

    subject: Subject
    line: Line
    board: Board

    def copy(self) -> Board:
        return self.board.clone() if self.subject.trusts_clone else self.subject.replay(self.line)

    @functools.cached_property
    def moves(self) -> list[Any]:
        """Empty in a finished game."""
        return moves_of(self.copy())

    @functools.cached_property
    def has_choice(self) -> bool:
        """Whether a player moves next."""
        return bool(self.moves) and not is_chance_next(self.copy())

    def some_moves(self) -> Sequence[Any]:
        return self.subject.sample(self.moves)

    def after(self, move: Any) -> Position:
        board, line = self.copy(), (*self.line, move)
        with crashes_at(line):
            play(board, move)
        return Position(self.subject, line, board)

    def follow(self, moves: Iterable[Any]) -> Position | None:
        """The position after `moves`, which may come from elsewhere; None if one is not legal."""
        board, line = self.copy(), self.line
        for name in map(name_of, moves):
            if name not in (legal := by_name(moves_of(board))):
                return None
            play(board, legal[name])
            line = (*line, legal[name])
        return Position(self.subject, line, board)


def play(board: Board, move: Any) -> None:
    untracked(type(board), "play")(board, move)


def name_of(move: Any) -> Hashable:
    """A key that is equal for the same move of two boards: itself if it can serve, and else its form."""
    try:
        if hash(move) != object.__hash__(move):
            return move  # type: ignore[no-any-return]
    except TypeError:
        pass
    return form_of(move), *(id(part) for part in parts_of(move) if _has_no_content(part))


def _has_no_content(part: object) -> bool:
    """Lambdas and markers, which only their identity tells apart."""
    is_marker = type(part).__eq__ is object.__eq__ and getattr(part, "__dict__", None) == {}
    return is_marker or type(part) in (FunctionType, object)


def by_name(moves: Iterable[Any]) -> dict[Hashable, Any]:
    return {name_of(move): move for move in moves}
