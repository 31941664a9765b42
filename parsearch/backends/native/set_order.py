"""Compiled code cannot go through a set in Python's order, so a game's answers must not depend on it.

Whenever a method has gone through a set in order, it runs again with every set reversed. A different answer
stops the search at that line. In a game that never does so, all this is compiled away.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from parsearch.backends.native.words import digest
from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import (
    local_copy,
    reverse_sets,
    stop,
    stream,
    take_order_status,
    unpack_move,
    write_state,
)

_Answer = TypeVar("_Answer")


def in_either_order(function: Callable[..., _Answer], *arguments: Any) -> _Answer:
    answer = function(*arguments)
    if status := take_order_status():
        reverse_sets(True)
        again = function(*arguments)
        end_trial(status, again == answer)
    return answer


def play_in_either_order(board: Board, before: Board, move: int) -> None:
    """`board` is a copy of `before`."""
    board.play(unpack_move(move))
    if status := take_order_status():
        _play_again(board, before, move, status)


def _play_again(board: Board, before: Board, move: int, status: int) -> None:
    twin = local_copy(before)
    reverse_sets(True)
    twin.play(unpack_move(move))
    end_trial(status, _digest_of(twin) == _digest_of(board))


def _digest_of(board: Board) -> tuple[int, int]:
    size = write_state(board)
    return digest(size, ~size, stream(), (size + 7) >> 3)


def end_trial(status: int, is_same: bool) -> None:
    reverse_sets(False)
    take_order_status()
    if not is_same:
        stop(status)
