"""The pool: seats workers at jobs, keeps the clock, and replaces workers that die or hang.

An idle worker takes the oldest job that has nobody, and otherwise joins one. So one search gets every
worker, while a file's positions are spread until only the last, hard ones are left to share.
"""

from __future__ import annotations

import signal
import threading
import time
from typing import Any

from parsearch.alphabeta import seat
from parsearch.alphabeta.kernel import Post
from parsearch.alphabeta.query import Report
from parsearch.errors import SearchError
from parsearch.parallel.block import BOUNDS_BYTES, Block, SharedBlock
from parsearch.parallel.job import Effort, Event, Job
from parsearch.parallel.links import Link, ProcessLink, ThreadLink
from parsearch.parallel.messages import Done, Order, Progress, Started

_HUNG_SECONDS = 1.0  # for a worker to leave a job that was called off
_HUNG_LOADING_SECONDS = 60.0
_LAST_REPORT_SECONDS = 0.25
_WATCH_SECONDS = 0.5
_CRASHES, _KILLS = 2, 25  # that a job survives within a minute, beyond one for each worker
_FROM_OUTSIDE = {-getattr(signal, "SIGKILL", signal.SIGTERM), -signal.SIGTERM}


class _Seat:
    def __init__(self, index: int, post: Post) -> None:
        self.index, self.post, self.words = index, post, post.seat
        self.link: Link | None = None
        self.game_key: str | None = None
        self.job: Job | None = None
        """Until the worker says that it is done with it."""
        self.dismissed: float | None = None

    def is_counting_for(self, job: Job) -> bool:
        return self.job is job and self.words[seat.COUNTED_JOB] == job.number


class Pool:
    """One worker is a thread, unless `first_worker` is given: then the pool is one host of several.

    The hosts' workers are numbered from there, and always share their bounds.
    """

    def __init__(
        self,
        size: int,
        table_bytes: int,
        *,
        first_worker: int | None = None,
        bounds_bytes: int = BOUNDS_BYTES,
    ) -> None:
        self.size = size
        self._has_peers = first_worker is not None
        self._memory = SharedBlock(size, bounds_bytes) if size > 1 or self._has_peers else None
        self.block = Block.attach(self._memory.handle) if self._memory else Block.private(size)
        share, first = -(-table_bytes // size), first_worker or 1
        self._seats = [
            _Seat(
                index, Post(self.block.seat(index), self.block.bounds, first + index, share, self._has_peers)
            )
            for index in range(size)
        ]
        self._jobs: list[Job] = []
        self._loaded_key: str | None = None
        self._is_closed = False
        self._lock = threading.Condition()
        with self._lock:
            for place in self._seats:  # now, so that they start while the game compiles
                self._hire(place)
        threading.Thread(target=self._watch, name="parsearch clock", daemon=True).start()

    @property
    def uses_processes(self) -> bool:
        return self._memory is not None

    def submit(self, job: Job) -> None:
        with self._lock:
            if self._is_closed:
                raise SearchError("this engine is closed; make a new one")
            if not self._jobs and job.game_key == self._loaded_key:
                self._start_clock(job)  # it must run even if no worker responds
            self._jobs.append(job)
            self._seat_workers()

    def stop(self, job: Job | None = None) -> None:
        """End a job, or all of them, with its best report so far."""
        with self._lock:
            for each in list(self._jobs) if job is None else [job]:
                if each.eager or not self._team(each):
                    self._finish(each)
                elif not each.is_stopping:  # its workers have kept their reports so far
                    each.is_stopping, each.deadline = True, time.perf_counter() + _LAST_REPORT_SECONDS
                    for place in self._team(each):
                        self._dismiss(place)
                    self._lock.notify()

    def effort(self, job: Job) -> Effort:
        with self._lock:
            counting = [place.words for place in self._seats if place.is_counting_for(job)]
            nodes = job.nodes + sum(words[seat.NODES] for words in counting)
            return Effort(
                nodes, job.evaluations + sum(words[seat.EVALUATIONS] for words in counting), job.elapsed()
            )

    def close(self) -> None:
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
            for job in list(self._jobs):
                self._finish(job, SearchError("the engine was closed during the search"))
            links = [place.link for place in self._seats if place.link]
            for place in self._seats:
                self._fire(place)
            self._seats.clear()
            self._lock.notify()
        for link in links:
            link.wait_until_ended()
        del self.block
        if self._memory:
            self._memory.close()

    # Seating

    def _team(self, job: Job) -> list[_Seat]:
        return [place for place in self._seats if place.job is job and place.dismissed is None]

    def _wants_worker(self, job: Job) -> bool:
        return not job.is_stopping and (job.query.nodes is None or job.shares_taken < self._shares(job))

    def _shares(self, job: Job) -> int:
        """A limit on nodes is divided among the workers, who each stop at their share."""
        return min(self.size, job.query.nodes or self.size)

    def _seat_workers(self) -> None:
        teams = {job: self._team(job) for job in self._jobs[: self.size] if self._wants_worker(job)}
        for place in self._seats:
            if place.job is None and teams:
                job = min(teams, key=lambda job: len(teams[job]))
                teams[job].append(place)
                self._assign(place, job, teams[job])
                if not self._wants_worker(job) or job.is_over:
                    del teams[job]
        waiting = sum(not team for team in teams.values())
        waiting -= sum(place.dismissed is not None for place in self._seats)
        for job, team in teams.items():
            while waiting > 0 and len(team) > 1 and job.query.nodes is None:
                self._dismiss(team.pop())
                waiting -= 1

    def _assign(self, place: _Seat, job: Job, team: list[_Seat]) -> None:
        try:
            link = place.link or self._hire(place)
        except SearchError as error:
            self._finish(job, error)
            return
        query = job.query
        if query.nodes is not None:
            query = query._replace(nodes=query.nodes // self._shares(job))
            job.shares_taken += 1
        place.job, place.words[seat.JOB] = job, job.number
        for member in team:
            member.words[seat.TEAM] = len(team) > 1 or self._has_peers
        knows_game, place.game_key = place.game_key == job.game_key, job.game_key
        if knows_game:
            self._start_clock(job)
        link.send(Order(job.number, None if knows_game else job.game, job.position, query, job.eager))

    def _dismiss(self, place: _Seat) -> None:
        place.words[seat.JOB], place.dismissed = 0, time.perf_counter()

    def _hire(self, place: _Seat) -> Link:
        if self._memory is None:
            place.link = ThreadLink(place.post, self._hear)
            return place.link
        try:
            place.link = ProcessLink(self._memory.handle, place.index, place.post, self._hear)
        except OSError as error:
            raise SearchError(f"a worker process could not be started ({error}); use fewer workers") from None
        return place.link

    def _fire(self, place: _Seat) -> None:
        place.words[seat.JOB] = 0
        if place.link is not None:
            place.link.end()
        place.link = place.game_key = place.job = place.dismissed = None

    # What workers say

    def _hear(self, link: Link, message: Started | Progress | Done | int) -> None:
        with self._lock:
            place = next((place for place in self._seats if place.link is link), None)
            if place is None:
                return
            job = place.job
            if isinstance(message, int):
                self._mourn(place, message)
            elif job is None:
                return
            elif isinstance(message, Started):
                self._loaded_key = job.game_key
                self._start_clock(job)
            elif isinstance(message, Progress):
                self._take(job, message.report)
            else:
                self._take_back(place, job, message)
            if isinstance(message, Done | int):
                self._seat_workers()

    def _take(self, job: Job, report: Report) -> None:
        if not job.is_over and job.take(report) and job.eager and not report.final:
            job.events.put(Event(job.best, self.effort(job)))

    def _take_back(self, place: _Seat, job: Job, done: Done) -> None:
        place.job = place.dismissed = None
        job.nodes += done.nodes
        job.evaluations += done.evaluations
        job.busy_seconds += done.busy_seconds
        if done.error is not None:
            place.game_key = None  # whatever it left half done goes with the kernel
            self._finish(job, done.error)
            return
        if done.report is not None:
            self._take(job, done.report)
        is_deserted = not self._wants_worker(job) and all(other.job is not job for other in self._seats)
        if is_deserted or (done.report is not None and done.report.final):
            self._finish(job)

    def _mourn(self, place: _Seat, status: int) -> None:
        """The rest of its team does a dead worker's part, since a claim never blocks anyone."""
        job = place.job
        self._fire(place)
        if job is None or job.is_over:
            return
        job.shares_taken -= job.query.nodes is not None
        now = time.perf_counter()
        job.deaths = [death for death in job.deaths if death[0] > now - 60] + [(now, status)]
        crashes = sum(status not in _FROM_OUTSIDE for _, status in job.deaths)
        if crashes > self.size + _CRASHES or len(job.deaths) > self.size + _KILLS:
            how = f"signal {signal.Signals(-status).name}" if status < 0 else f"exit status {status}"
            advice = "the game's code crashes them, or memory runs out; run with workers=1 to see which"
            self._finish(job, SearchError(f"workers died {len(job.deaths)} times, last with {how}: {advice}"))

    def _finish(self, job: Job, error: Any = None) -> None:
        if job.is_over:
            return
        job.is_over = True
        self._jobs.remove(job)
        for place in self._team(job):
            self._dismiss(place)
        job.events.put(Event(job.best, self.effort(job), is_last=True, error=error))

    # The clock

    def _start_clock(self, job: Job) -> None:
        job.start_clock()
        if job.deadline is not None:
            self._lock.notify()

    def _watch(self) -> None:
        with self._lock:
            while not self._is_closed:
                now = time.perf_counter()
                for job in [job for job in self._jobs if job.deadline is not None and job.deadline <= now]:
                    self._finish(job)
                for place in self._seats:
                    if place.job is not None and place.dismissed is not None:
                        patience = (
                            _HUNG_SECONDS if place.is_counting_for(place.job) else _HUNG_LOADING_SECONDS
                        )
                        if now > place.dismissed + patience:
                            self._fire(place)
                self._seat_workers()
                deadlines = [job.deadline - now for job in self._jobs if job.deadline is not None]
                self._lock.wait(min([_WATCH_SECONDS, *deadlines]))
