"""Draws by repetition: the rule, and the history that a board keeps for it outside a search."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from parsearch.errors import GameError

if TYPE_CHECKING:
    from parsearch.board.protocol import Board

HISTORY = "_history"
"""The attribute in which a board keeps its earlier positions."""


@dataclass(frozen=True, kw_only=True)
class Repetition:
    """A rule that draws a game when a position comes up again."""

    draw_at: int = 3
    """The occurrence of a position that ends the game."""
    shortest_cycle: int = 1
    """The fewest plies in which a position can come back. A true, higher figure lets the table do more."""
    ply_limit: int | None = None
    """The value of `reversible_plies()` from which `outcome()` depends on it, as in chess's fifty moves."""

    def __post_init__(self) -> None:
        if self.draw_at < 2 or self.shortest_cycle < 1:
            raise GameError("Repetition needs draw_at of 2 or more and shortest_cycle of 1 or more")


class _History:
    """Earlier positions, oldest first. It never changes, so that copies of a board can share it."""

    def __init__(self, boards: tuple[Board, ...]) -> None:
        self.boards = boards

    def __deepcopy__(self, memo: object) -> _History:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _History)  # how a position arose is no part of it

    def __hash__(self) -> int:
        return 0


def repeatable_history(board: Board) -> tuple[Board, ...]:
    """The earlier positions that could still come up again, oldest first."""
    boards = _played(board)
    return boards[max(0, len(boards) - board.reversible_plies()) :] if boards else ()


def without_history(board: Board) -> Board:
    """A copy of `board` that has forgotten how it arose."""
    twin = board.clone()
    getattr(twin, "__dict__", {}).pop(HISTORY, None)
    return twin


def untracked(game: type[Board], name: str) -> Callable[..., Any]:
    """The method `name` as its author wrote it. A search keeps its own, faster history."""
    method: Callable[..., Any] = getattr(game, name)
    return getattr(method, "untracked", method)


def track_history(game: type[Board]) -> None:
    """Make `play` and `undo` keep a history, and `outcome` report a draw by repetition."""
    for name, tracked in (("play", _play), ("undo", _undo), ("outcome", _outcome)):
        method = untracked(game, name)
        if method.__qualname__ != f"Board.{name}":
            setattr(game, name, _wrap(name, method, tracked))


def _wrap(name: str, method: Callable[..., Any], tracked: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def wrapper(board: Board, *arguments: Any, **named: Any) -> Any:
        call = functools.partial(method, board, *arguments, **named)
        reached_through_super = untracked(type(board), name) is not method
        return call() if reached_through_super else tracked(board, call)

    wrapper.untracked = method  # type: ignore[attr-defined]
    return wrapper


def _played(board: Board) -> tuple[Board, ...]:
    history: _History | None = getattr(board, HISTORY, None)
    return history.boards if history else ()


def _play(board: Board, play: Callable[[], None]) -> None:
    history = _History((*_played(board), without_history(board)))
    play()
    setattr(board, HISTORY, history)


def _undo(board: Board, undo: Callable[[], None]) -> None:
    undo()
    setattr(board, HISTORY, _History(_played(board)[:-1]))


def _outcome(board: Board, outcome: Callable[[], float | None]) -> float | None:
    result = outcome()
    if result is None and board.repetition is not None:
        history = repeatable_history(board)
        # Without its history, for an `__eq__` that compares every attribute.
        if history and 1 + history.count(without_history(board)) >= board.repetition.draw_at:
            return 0
    return result
