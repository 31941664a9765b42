"""What the checks work on: a position with the moves that led to it, and ways to compare two boards."""

from __future__ import annotations

import contextlib
import functools
import math
import pickle
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from parsearch.board.chance import chances_of, is_chance_next, options_of
from parsearch.board.protocol import Board, counts_margins, defines
from parsearch.board.repetition import HISTORY, untracked
from parsearch.errors import GameError
from parsearch.reflection.content import read_content
from parsearch.reflection.value_kinds import state_of

Line = tuple[Any, ...]

NOTE = "note"
"""The kind of a flaw that is worth telling but does no harm."""

PLAYOUT_PLIES = 40
_MOVES_TRIED, _MOVES_TRIED_THOROUGHLY = 2, 32


class Flaw(Exception):
    """Raised by a check. `lines` lead to the evidence, where that is not the position checked."""

    def __init__(self, kind: str, message: str, *lines: Line) -> None:
        super().__init__(message)
        self.kind, self.message, self.lines = kind, message, lines


@contextlib.contextmanager
def refusals_as(kind: str) -> Iterator[None]:
    """Turns the engine's own refusal into a flaw, so that a check and a search say the same."""
    try:
        yield
    except GameError as error:
        raise Flaw(kind, str(error)) from None


@dataclass
class Subject:
    """The game under test."""

    new_board: Callable[[], Board]
    rng: random.Random
    trusts_clone: bool = False
    thorough: bool = False
    """Whether a check tries many moves of a position, rather than a sample."""
    playouts: int = 0

    def replay(self, line: Line) -> Board:
        board = self.new_board()
        for move in line:
            play(board, move)
        return board

    def start(self) -> Position:
        return Position(self, (), self.new_board())

    def playout_plies(self) -> int:
        """Long playouts grow rare, or a game whose boards always differ in a cache would get nothing else."""
        self.playouts += 1
        is_long = self.thorough or self.rng.random() < max(0.05, 2 / self.playouts)
        return PLAYOUT_PLIES if is_long else 2

    def sample(self, items: Sequence[Any]) -> Sequence[Any]:
        most = _MOVES_TRIED_THOROUGHLY if self.thorough else _MOVES_TRIED
        return items if len(items) <= most else self.rng.sample(items, most)


class Position:
    """Checks work on copies, so that a faulty method cannot spoil `board`."""

    def __init__(self, subject: Subject, line: Line, board: Board) -> None:
        self.subject, self.line, self.board = subject, line, board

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

    def after(self, move: Any) -> Position:
        board, line = self.copy(), (*self.line, move)
        try:
            play(board, move)
        except Exception as error:
            error.checked_line = line  # type: ignore[attr-defined]
            raise
        return Position(self.subject, line, board)

    def follow(self, moves: Iterable[Any]) -> Position | None:
        """The position after `moves`, which may come from elsewhere; None if one is not legal."""
        board, line = self.copy(), self.line
        for move in moves:
            legal = by_name(moves_of(board))
            if (name := name_of(move)) not in legal:
                return None
            play(board, legal[name])
            line = (*line, legal[name])
        return Position(self.subject, line, board)


# As in a search, `play` and `outcome` keep no history of repetitions.


def play(board: Board, move: Any) -> None:
    untracked(type(board), "play")(board, move)


def outcome_of(board: Board) -> Any:
    return untracked(type(board), "outcome")(board)


def moves_of(board: Board) -> list[Any]:
    """Or the events, where chance moves next."""
    return options_of(board) if outcome_of(board) is None else []


def listed(moves: Iterable[Any] | None) -> list[Any]:
    return [] if moves is None else list(moves)


def name_of(move: Any) -> Hashable:
    """A key that is equal for the same move of two boards."""
    if isinstance(move, list):
        return repr(move)
    try:
        hash(move)
    except TypeError:
        return _name_by_content(move)
    return _name_by_content(move) if type(move).__eq__ is object.__eq__ else move  # type: ignore[comparison-overlap]


def _name_by_content(move: Any) -> Hashable:
    """Objects that have no content at all, such as lambdas and markers, go by their identity."""
    data, parts = read_content(move)
    return data, *(id(part) for part in parts if _has_no_content(part))


def _has_no_content(part: object) -> bool:
    if isinstance(part, FunctionType):
        return "<" in part.__qualname__
    return type(part) is object or (type(part).__eq__ is object.__eq__ and getattr(part, "__dict__", 0) == {})


def by_name(moves: Iterable[Any]) -> dict[Hashable, Any]:
    return {name_of(move): move for move in moves}


def fields_of(board: Board) -> dict[str, Hashable]:
    """A snapshot that owes nothing to the game's own methods. Equal snapshots mean equal boards."""
    return {name: _snapshot(value) for name, value in state_of(board).items() if name != HISTORY}


def _snapshot(value: Any) -> Hashable:
    if type(value) is int or (callable(value) and hasattr(value, "__code__")):
        return value  # type: ignore[no-any-return]
    try:
        return pickle.dumps(value)
    except Exception:
        return object()


def changed_fields(first: Board, second: Board) -> list[str]:
    """The fields that are known to differ."""
    ours, theirs = fields_of(first), fields_of(second)
    return [name for name, value in ours.items() if type(value) is not object and value != theirs.get(name)]


def listing(names: Sequence[str], lead: str = "the fields differ in") -> str:
    return f" ({lead} {', '.join(names[:5])})" if names else ""


def answers_of(board: Board) -> dict[str, Any]:
    """All that a search's result takes from one position."""
    outcome = outcome_of(board)
    if outcome is not None:
        result = outcome if counts_margins(type(board)) else (outcome > 0) * 1 - (outcome < 0)
        return {"turn": board.turn, "outcome()": result}
    if chances := chances_of(board):
        total = sum(weight for _, weight in chances)
        shares = Counter((name_of(event), round(weight / total, 9)) for event, weight in chances)
        return {"turn": board.turn, "outcome()": None, "chances()": shares, "evaluate()": board.evaluate()}
    return {
        "turn": board.turn,
        "outcome()": None,
        "chances()": None,
        "legal_moves()": by_name(listed(board.legal_moves())).keys(),
        "evaluate()": board.evaluate(),
        "noisy_moves()": by_name(listed(board.noisy_moves())).keys(),
        "is_forcing()": bool(board.is_forcing()),
    }


def first_difference(ours: dict[str, Any], theirs: dict[str, Any], ignored: Sequence[str] = ()) -> str | None:
    for question, answer in ours.items():
        other = theirs.get(question)
        if question in ignored or answer == other:
            continue
        if (
            isinstance(answer, float)
            and isinstance(other, float)
            and math.isclose(answer, other, abs_tol=1e-9)
        ):
            continue
        return (
            question
            if "moves" in question or question == "chances()"
            else f"{question} ({answer} and {other})"
        )
    return None


def behaviour_difference(
    first: Board, second: Board, subject: Subject, ignored: Sequence[str] = ()
) -> str | None:
    """What tells two boards apart, now or as the same random moves are played on both. It uses them up."""
    for ply in range(subject.playout_plies()):
        if fields_of(first) == fields_of(second) or _has_run_out(first) != _has_run_out(second):
            return None
        if difference := first_difference(answers_of(first), answers_of(second), ignored):
            return difference + (f", {ply} move{'s' * (ply > 1)} later" if ply else "")
        moves = moves_of(first)
        if not moves:
            return None
        move = subject.rng.choice(moves)
        play(first, move)
        play(second, move)
    return None


def _has_run_out(board: Board) -> bool:
    """Whether the repetition rule's count of plies, which is no part of a position, decides the outcome."""
    limit = board.repetition and board.repetition.ply_limit
    return bool(limit and board.reversible_plies() >= limit)


def any_difference(first: Board, second: Board, subject: Subject) -> str | None:
    """How two boards that should be the same are not. A cache that differs is no difference."""
    if fields_of(first) == fields_of(second):
        return None
    changed = changed_fields(first, second)
    difference: str | None
    if defines(type(first), "__eq__") and first != second:
        difference = "=="
    elif defines(type(first), "__hash__") and hash(first) != hash(second):
        difference = "the hash"
    elif first.repetition and first.reversible_plies() != second.reversible_plies():
        difference = "reversible_plies()"
    else:
        difference = behaviour_difference(first, second, subject)
    return difference and f"it shows in {difference}{listing(changed)}"
