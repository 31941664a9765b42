"""Draws by repetition: the rule, and the history that a board keeps for it outside a search."""

from __future__ import annotations

import functools
import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from parsearch.board.playable import Playable
from parsearch.errors import GameError
from parsearch.reflection.copying import never_copy

_Board = TypeVar("_Board", bound=Playable)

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


class History:
    """Earlier positions, as a linked list. It never changes, so that all the boards of a game share it."""

    __slots__ = ("before", "board")

    def __init__(self, board: Playable | None = None, before: History | None = None) -> None:
        """The empty history has neither."""
        self.board, self.before = board, before

    def newest_first(self) -> Iterator[Any]:
        link = self
        while link.board is not None and link.before is not None:
            yield link.board
            link = link.before

    def __reduce__(self) -> tuple[Any, ...]:
        return _linked, (list(self.newest_first()),)  # flat, since pickle would recurse along the links

    def __deepcopy__(self, memo: object) -> History:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, History)  # how a position arose is no part of it

    def __hash__(self) -> int:
        return 0


never_copy(History)


def _linked(newest_first: list[Playable]) -> History:
    history = History()
    for board in reversed(newest_first):
        history = History(board, history)
    return history


def repeatable_history(board: _Board) -> tuple[_Board, ...]:
    """The earlier positions that could still come up again, oldest first."""
    history = _history_of(board)
    if history.before is None:
        return ()
    plies = min(max(0, board.reversible_plies()), sys.maxsize)
    return tuple(itertools.islice(history.newest_first(), plies))[::-1]


def without_history(board: _Board) -> _Board:
    """A copy of `board` that has forgotten how it arose."""
    twin = board.clone()
    getattr(twin, "__dict__", {}).pop(HISTORY, None)
    return twin


def with_history(board: _Board) -> _Board:
    """A copy of `board` that knows how it arose, which a `clone()` of the author's own would forget."""
    twin = board.clone()
    if hasattr(board, HISTORY):
        setattr(twin, HISTORY, getattr(board, HISTORY))
    return twin


def untracked(game: type[Playable], name: str) -> Callable[..., Any]:
    """The method `name` as its author wrote it. A search keeps its own, faster history."""
    method: Callable[..., Any] = getattr(game, name)
    return getattr(method, "untracked", method)


def track_history(game: type[Playable]) -> None:
    """Make `play` and `undo` keep a history, and `outcome` report a draw by repetition."""
    for name, tracked in (("play", _play), ("undo", _undo), ("outcome", _outcome)):
        method = untracked(game, name)
        if method.__qualname__ != f"Board.{name}":
            setattr(game, name, _wrap(name, method, tracked))


def _wrap(name: str, method: Callable[..., Any], tracked: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def wrapper(board: Playable, *arguments: Any, **named: Any) -> Any:
        call = functools.partial(method, board, *arguments, **named)
        reached_through_super = untracked(type(board), name) is not method
        return call() if reached_through_super else tracked(board, call)

    wrapper.untracked = method  # type: ignore[attr-defined]
    return wrapper


def _history_of(board: Playable) -> History:
    return getattr(board, HISTORY, None) or History()


def _play(board: Playable, play: Callable[[], None]) -> None:
    if not (hasattr(board, "__dict__") or hasattr(type(board), HISTORY)):
        raise GameError(
            f"{type(board).__name__} has a repetition rule, so it keeps a history; drop its __slots__"
        )
    history = History(without_history(board), _history_of(board))
    play()
    setattr(board, HISTORY, history)


def _undo(board: Playable, undo: Callable[[], None]) -> None:
    undo()
    setattr(board, HISTORY, _history_of(board).before or History())


def _outcome(board: Any, outcome: Callable[[], float | None]) -> float | None:
    result = outcome()
    if result is None and board.repetition is not None:
        history = repeatable_history(board)
        # Without its history, for an `__eq__` that compares every attribute.
        if history and 1 + history.count(without_history(board)) >= board.repetition.draw_at:
            return 0
    return result
