"""Estimates the speed-up on more cores than this machine has.

Real searches run in lockstep, with the node count for a clock. So the estimate includes all duplicated and
wasted work, but not the cost of sharing, nor cores competing for caches and memory.
"""

from __future__ import annotations

from typing import NamedTuple

from parsearch.bench.lockstep import Lockstep
from parsearch.board.protocol import Board
from parsearch.engine.request import Request
from parsearch.engine.result import Line


class Simulated(NamedTuple):
    line: Line
    clock: int
    """The nodes of the worker that finished first."""
    nodes: int


def simulate(
    board: Board, request: Request, workers: int, table_bytes: int, *, compile: bool = True
) -> Simulated:
    """Answer a request with no limit of time or nodes, as `workers` fresh workers would."""
    answer = Lockstep(workers, table_bytes, compile=compile).answer(board, request)
    return Simulated(answer.lines[0], answer.clock, answer.nodes)
