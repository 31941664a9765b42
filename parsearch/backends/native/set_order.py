"""Looks for answers that depend on the order of a set, which equal boards need not share.

A method first runs with its sets in Python's order, as far as that is fixed. If it went through one, it runs
again with every set in another order. A different answer stops the search at that line. In a game that never
does so, all this is compiled away.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from parsearch.backends.native.words import digest
from parsearch.board.protocol import Board
from parsearch.compiler.encoding import FOR_CHECKS
from parsearch.compiler.intrinsics import (
    choose_order,
    count_trial,
    local_copy,
    stop,
    stream,
    take_order_status,
    unpack_move,
    write_state,
)

_Answer = TypeVar("_Answer")

THOROUGH_ORDERS = 18  # in which each of up to 16 members comes first, and right after each other
_THOROUGH_TRIALS = 64
_LATER_ORDERS = 127


def other_orders() -> Iterator[None]:
    """Chooses each in turn: many for a worker's first calls, then one that differs from call to call."""
    trial = count_trial()
    first = 1 + trial % _LATER_ORDERS
    for order in range(1, THOROUGH_ORDERS) if trial < _THOROUGH_TRIALS else range(first, first + 1):
        choose_order(order)
        yield None


def in_every_order(function: Callable[..., _Answer], *arguments: Any) -> _Answer:
    answer = function(*arguments)
    if status := take_order_status():
        for _ in other_orders():
            end_trial(status, function(*arguments) == answer)
    return answer


def play_in_every_order(board: Board, before: Board, move: int) -> None:
    """`board` is a copy of `before`."""
    board.play(unpack_move(move))
    if status := take_order_status():
        _play_again(board, before, move, status)


def _play_again(board: Board, before: Board, move: int, status: int) -> None:
    for _ in other_orders():
        twin = local_copy(before)
        twin.play(unpack_move(move))
        end_trial(status, _digest_of(twin) == _digest_of(board))


def _digest_of(board: Board) -> tuple[int, int]:
    size = write_state(board, FOR_CHECKS)
    return digest(size, ~size, stream(), (size + 7) >> 3)


def end_trial(status: int, is_same: bool) -> None:
    choose_order(0)
    take_order_status()
    if not is_same:
        stop(status)
