"""Estimates the speed-up on more cores than this machine has.

Real searches run in lockstep, with the node count for a clock. So the estimate includes all duplicated and
wasted work. The time that sharing takes is then charged at fixed prices.
"""

from __future__ import annotations

from typing import NamedTuple

from parsearch.bench.accounts import Accounts, is_compiled
from parsearch.bench.lockstep import Lockstep
from parsearch.board.protocol import Board
from parsearch.engine.request import Request
from parsearch.engine.result import Line


class _Prices(NamedTuple):
    """In seconds, fitted to two workers on the machine of docs/performance.md."""

    any_node: float
    """For the polls."""
    shared_node: float
    news: float
    """For a record of the stream, to each worker that reads it."""


_COMPILED, _PLAIN = _Prices(3e-9, 500e-9, 50e-9), _Prices(0.0, 30e-6, 15e-6)


class Simulated(NamedTuple):
    line: Line
    clock: int
    """The nodes of the worker that finished first."""
    nodes: int
    accounts: Accounts
    sharing_seconds: float
    """For each node, on average."""

    def seconds(self, node_seconds: float) -> float:
        """Where a node takes that long in a search that shares nothing."""
        return self.clock * (node_seconds + self.sharing_seconds)


def simulate(
    board: Board, request: Request, workers: int, table_bytes: int, *, compile: bool = True
) -> Simulated:
    """Answer a request with no limit of time or nodes, as `workers` fresh workers would."""
    answer = Lockstep(workers, table_bytes, compile=compile).answer(board, request)
    prices = _COMPILED if is_compiled(board, compile) else _PLAIN
    charged = prices.shared_node * answer.accounts.shared_nodes + prices.news * answer.accounts.news
    sharing = prices.any_node + charged / max(1, answer.nodes)
    return Simulated(answer.lines[0], answer.clock, answer.nodes, answer.accounts, sharing * (workers > 1))
