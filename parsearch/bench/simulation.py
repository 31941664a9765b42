"""Estimates the speed-up on more cores than this machine has.

Real searches run through the real splitter, one worker at a time, each with its own table. The clock is the
node count: the worker that is furthest behind always goes next. So the estimate includes all duplicated
and wasted work, but not the cost of sharing, nor cores competing for caches and memory.
"""

from __future__ import annotations

import heapq
import threading
from typing import NamedTuple

from parsearch.backends.native.kernel import Fault
from parsearch.board.protocol import Board
from parsearch.engine.request import Request
from parsearch.engine.result import Line
from parsearch.engine.root import Root
from parsearch.parallel.block import BOUNDS_BYTES, Block
from parsearch.parallel.worker import kernel_for, start_deep_thread
from parsearch.search.driver import answer
from parsearch.search.kernel import WorkerContext
from parsearch.search.sharing import control

_JOB = 1


class Simulated(NamedTuple):
    line: Line
    clock: int
    """The nodes of the worker that finished first."""
    nodes: int


def simulate(
    board: Board, request: Request, workers: int, table_bytes: int, *, compile: bool = True
) -> Simulated:
    """Answer a request with no limit of time or nodes, as `workers` fresh workers would."""
    root = Root(board, request, may_compile=compile)
    return _Simulation(root, workers, table_bytes).run()


class _Simulation:
    def __init__(self, root: Root, workers: int, table_bytes: int) -> None:
        self._root = root
        block = Block.private(workers, BOUNDS_BYTES)
        contexts = [
            WorkerContext(block.control(i), block.bounds, i + 1, table_bytes // workers, pool_size=workers)
            for i in range(workers)
        ]
        game = root.for_workers()[1]
        self._kernels = [kernel_for(game, context) for context in contexts]
        for context in contexts:
            context.control[control.JOB], context.control[control.TEAM] = _JOB, workers > 1
        self._turns = [threading.Lock() for _ in contexts]
        self._waiting = [(0, index) for index in range(workers)]
        self._result: Simulated | BaseException | None = None

    def run(self) -> Simulated:
        for turn in self._turns:
            turn.acquire()
        threads = [self._start(index) for index in range(len(self._kernels))]
        self._pass_turn()
        try:
            for thread in threads:
                thread.join()
        finally:
            self._call_off()
        if isinstance(self._result, Fault):
            self._root.raise_fault(list(self._result.args))
        if not isinstance(self._result, Simulated):
            raise self._result or AssertionError("no worker finished")
        return self._result

    def _start(self, index: int) -> threading.Thread:
        kernel, (position, moves) = self._kernels[index], self._root.for_workers()[2]

        def take_turns() -> None:
            heapq.heappush(self._waiting, (kernel.nodes, index))
            self._pass_turn()
            self._turns[index].acquire()

        def work() -> None:
            self._turns[index].acquire()
            try:
                for report in answer(kernel, _JOB, position, moves, self._root.query()):
                    if report.final and self._result is None:
                        total = sum(each.nodes for each in self._kernels)
                        self._result = Simulated(self._root.lines(report)[0], kernel.nodes, total)
            except BaseException as error:
                self._result = self._result or error
            self._call_off()
            self._pass_turn()

        if len(self._kernels) > 1:
            kernel.set_tick(take_turns)
        return start_deep_thread(work, "parsearch simulation")

    def _pass_turn(self) -> None:
        if self._waiting:
            self._turns[heapq.heappop(self._waiting)[1]].release()

    def _call_off(self) -> None:
        for kernel in self._kernels:
            kernel.context.control[control.JOB] = 0
