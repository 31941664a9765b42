"""A solve of a game that may go round in circles: deepening and a tablebase take turns, until one has it.

Deepening finds a short mate. The tablebase gets most of the time while its positions seem to fit in memory.
"""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections.abc import Iterator

from parsearch.engine.interrupts import WAKE_SECONDS
from parsearch.engine.root import Root
from parsearch.engine.runs import FIRST_TURN_SECONDS, Run, Runs
from parsearch.engine.table_answers import answer_from, needs_every_move
from parsearch.engine.tablebase_jobs import CalledOff, TablebaseJobs
from parsearch.parallel.job import Effort, Event
from parsearch.search.constants import MAX_PLY
from parsearch.tablebase.choice_of_keys import Unsuited
from parsearch.tablebase.perfect_play import would_draw
from parsearch.tablebase.stored import StoredTable

_LEAST_LISTING_SECONDS = 1.0
_PROMISING_SHARE, _DOUBTFUL_SHARE = 16, 1 / 8  # of the time that deepening has had
_HOPELESS = 1000  # times the memory
_LARGEST_ERROR = 1e-6  # of the range of scores, with which a solve counts as finished


class CyclicSolves:
    """One engine's. It keeps the latest tablebase, so that the positions of a file need only one."""

    def __init__(self) -> None:
        self.table: StoredTable | None = None
        self.builder = threading.Lock()

    def answer(self, root: Root) -> bool:
        table = self.table
        return table is not None and table.misfit(root.board) is None and answer_from(table, root)

    def go_on(self, run: Run, runs: Runs, paused: Event) -> Event:
        """On a thread of its own. Returns the run's last event."""
        return _Turns(self, run, runs, paused).finish()


class _Turns:
    def __init__(self, solves: CyclicSolves, run: Run, runs: Runs, paused: Event) -> None:
        self._solves, self._run, self._runs, self._last = solves, run, runs, paused
        self._began = time.perf_counter() - paused.effort.seconds
        self._deepened, self._listed = max(paused.effort.seconds, FIRST_TURN_SECONDS), 0.0
        self._overshoot, self._counted = 0.0, 0
        self._jobs: TablebaseJobs | None = None

    def finish(self) -> Event:
        try:
            while self._overshoot < _HOPELESS:
                with self._alone():
                    while self._list() and self._overshoot <= 1:
                        self._deepen(self._listed / self._share)
                if self._run.root.known_lines is not None:
                    return Event(None, self._so_far().effort, is_last=True)
                if self._overshoot < _HOPELESS:
                    self._deepen(self._listed / self._share)
        except CalledOff:
            return self._last
        except Exception as error:  # a mistake in the game only matters if deepening meets it too
            self._run.root.why_no_tablebase = str(error) if isinstance(error, Unsuited) else ""
        finally:
            if self._jobs is not None:
                self._jobs.close()
        return self._run.take_turn(self._so_far(), None)

    @property
    def _share(self) -> float:
        """It falls by degrees, since an early guess at the memory may be many times too high."""
        return max(_DOUBTFUL_SHARE, _PROMISING_SHARE / max(1.0, self._overshoot) ** 2)

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        """Other solves wait, since this one's tablebase may answer them too."""
        while not self._solves.builder.acquire(timeout=WAKE_SECONDS / 4):
            if self._is_over():
                raise CalledOff
        try:
            yield
        finally:
            self._solves.builder.release()

    def _so_far(self) -> Event:
        nodes, effort = self._jobs.nodes if self._jobs else 0, self._last.effort
        effort = Effort(
            effort.nodes + nodes - self._counted, effort.evaluations, time.perf_counter() - self._began
        )
        self._last, self._counted = self._last._replace(effort=effort), nodes
        return self._last

    def _is_over(self) -> bool:
        self._run.stand_at(self._so_far(), self._jobs.activity if self._jobs else "")
        if self._last.effort.seconds >= (self._run.root.request.time or math.inf):
            self._run.stop()
        return self._run.last is not None

    def _list(self) -> bool:
        """For one turn. False once the root has its answer."""
        root = self._run.root
        if self._solves.answer(root):
            return False
        drawn = would_draw(root.board, with_itself=needs_every_move(root))
        began = time.perf_counter()
        if self._jobs is None:
            self._jobs = TablebaseJobs(
                root.board,
                self._runs,
                may_compile=root.compiled,
                most_plies=MAX_PLY,
                drawn=drawn,
                is_for_solve=True,
                is_called_off=self._is_over,
            )
            self._began += time.perf_counter() - began  # compiling does not count
        began = time.perf_counter() - self._listed
        for overshoot in self._jobs.listing():
            self._listed, self._overshoot = time.perf_counter() - began, overshoot()
            if self._listed >= max(_LEAST_LISTING_SECONDS, self._share * self._deepened):
                return True
        table = self._jobs.finish()
        if table.contents.error > _LARGEST_ERROR * max(map(abs, root.game.score_range or (1,))):
            raise Unsuited(f"value iteration has left its scores open by {table.contents.error:.2g}")
        if not drawn:
            self._solves.table = table
        if not answer_from(table, root):
            raise Unsuited("the game so far, or the limit on plies, may change what its tablebase says")
        return False

    def _deepen(self, seconds: float) -> None:
        """For one turn, until it has had so long in all. Raises `CalledOff` if that ends the solve."""
        began = time.perf_counter()
        event = self._run.take_turn(self._so_far(), max(seconds - self._deepened, self._deepened / 2))
        self._deepened += time.perf_counter() - began
        if event.error is not None:  # the tablebase may do better. If not, the last turn meets it again
            self._deepened = math.inf
            return
        self._last = event
        if not (event.report and event.report.is_paused):
            raise CalledOff
