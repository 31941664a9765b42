"""Workers that take turns in one process, so that a parallel search is the same every time.

Each has its own table, and they share bounds through the real splitter. The clock is the node count: at
every poll, the worker that is furthest behind goes next.
"""

from __future__ import annotations

import functools
import heapq
import queue
import threading
from typing import Any, NamedTuple

from parsearch.backends.native.kernel import Fault
from parsearch.bench.accounts import Accounts, accounts_of
from parsearch.board.protocol import Board
from parsearch.engine.interrupts import next_in
from parsearch.engine.request import Request
from parsearch.engine.result import Line
from parsearch.engine.root import Root
from parsearch.parallel.block import Block, usual_bytes
from parsearch.parallel.worker import kernel_for, start_deep_thread
from parsearch.search.driver import answer
from parsearch.search.kernel import Kernel
from parsearch.search.query import Report
from parsearch.search.sharing import control
from parsearch.search.sharing.context import TableSize


class Answer(NamedTuple):
    """What the first worker to finish found, in the terms of `Result`, and what it took."""

    lines: tuple[Line, ...]
    depth: int
    bounds: tuple[float | None, float | None] | None
    clock: int = 0
    """The nodes of that worker."""
    nodes: int = 0
    adopted: int = 0
    """Bounds that a worker took over from another."""
    cuts: int = 0
    """Subtrees that a worker left early because of a shared bound."""
    accounts: Accounts = Accounts(0, 0, 0, 0, 0)


class Lockstep:
    """Like an engine, it keeps its tables while the game stays the same. `table_bytes` is their total.

    `turn_nodes` replaces the backend's distance between polls, so that workers meet in a small tree too.
    With `as_hosts` they keep to the rules of a cluster's hosts, though they hear of each other at once.
    """

    def __init__(
        self,
        workers: int,
        table_bytes: int,
        *,
        compile: bool = True,
        shared_bytes: int | None = None,
        turn_nodes: int | None = None,
        as_hosts: bool = False,
    ) -> None:
        block = Block.private(workers, shared_bytes or usual_bytes(workers, as_hosts))
        table = TableSize(table_bytes // workers)
        self._contexts = [block.context(index, table, 1 if as_hosts else None) for index in range(workers)]
        self._may_compile, self._turn_nodes = compile, turn_nodes
        self._kernels: list[Kernel] = []
        self._game_key: str | None = None
        self._job, self._is_stopped = 0, False

    def answer(self, board: Board, request: Request) -> Answer:
        """A limit on nodes holds for each worker, and one on time is not kept."""
        root = Root(board, request, may_compile=self._may_compile)
        if not root.moves:
            return Answer(root.lines(None), 0, None)
        self._is_stopped = False
        while True:
            key, game, _ = root.for_workers()
            finish = self._run(root, key, game)
            if not isinstance(finish.error, Fault):
                break
            if not root.widen(finish.error):
                root.raise_fault(finish.error)
        if finish.error is not None:
            raise finish.error
        return Answer(
            root.lines(finish.report),
            finish.report.depth if finish.report else 0,
            root.bounds(finish.report),
            finish.clock,
            finish.nodes,
            adopted=sum(context.control[control.ADOPTED] for context in self._contexts),
            cuts=sum(context.control[control.CUTS] for context in self._contexts),
            accounts=accounts_of((context.control for context in self._contexts), self._job),
        )

    def stop(self) -> None:
        """Call the search off. Any thread may do so."""
        self._is_stopped = True
        self._call_off()

    def _call_off(self) -> None:
        for context in self._contexts:
            context.control[control.JOB] = 0

    def _run(self, root: Root, key: str, game: Any) -> _Finish:
        if key != self._game_key:
            self._game_key, self._kernels = key, [kernel_for(game, each) for each in self._contexts]
        self._job += 1
        for context in self._contexts:
            context.control[control.JOB], context.control[control.TEAM] = self._job, len(self._kernels) > 1
        if self._is_stopped:  # while it was compiling
            self._call_off()
        turns = _Turns(len(self._kernels))
        ended: queue.SimpleQueue[_Finish] = queue.SimpleQueue()
        for index in range(len(self._kernels)):
            work = functools.partial(self._work, index, root, root.for_workers()[2], turns, ended)
            start_deep_thread(work, "parsearch lockstep")
        turns.pass_on()
        try:
            finishes = [next_in(ended) for _ in self._kernels]
        finally:
            self._call_off()
        return next((finish for finish in finishes if finish.error is not None), finishes[0])

    def _work(
        self, index: int, root: Root, start: Any, turns: _Turns, ended: queue.SimpleQueue[_Finish]
    ) -> None:
        kernel, (position, moves) = self._kernels[index], start
        last: Report | None = None
        error: BaseException | None = None
        kernel.POLL_NODES = self._turn_nodes or kernel.POLL_NODES
        turns.wait(index)
        try:
            kernel.searcher.pacer.attach(lambda: turns.give_way(index, kernel.nodes))
            for report in answer(kernel, self._job, position, moves, root.query()):
                last = report
        except BaseException as raised:
            error = raised
        turns.clocks[index] = kernel.nodes
        self._call_off()
        ended.put(_Finish(last, error, kernel.nodes, sum(turns.clocks)))
        turns.pass_on()


class _Finish(NamedTuple):
    report: Report | None
    error: BaseException | None
    clock: int
    nodes: int


class _Turns:
    """Lets one thread run at a time: the one whose clock is lowest."""

    def __init__(self, threads: int) -> None:
        self.clocks = [0] * threads
        self._waiting = [(0, index) for index in range(threads)]
        self._gates = [threading.Lock() for _ in range(threads)]
        for gate in self._gates:
            gate.acquire()

    def wait(self, index: int) -> None:
        self._gates[index].acquire()

    def pass_on(self) -> None:
        if self._waiting:
            self._gates[heapq.heappop(self._waiting)[1]].release()

    def give_way(self, index: int, clock: int) -> None:
        self.clocks[index] = clock
        heapq.heappush(self._waiting, (clock, index))
        self.pass_on()
        self.wait(index)
