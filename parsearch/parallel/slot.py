"""What the scheduler knows of one worker."""

from __future__ import annotations

from parsearch.parallel.job import Effort, Job
from parsearch.parallel.links import Link
from parsearch.search.sharing import control
from parsearch.search.sharing.context import WorkerContext


class Slot:
    """One worker of the pool. It outlasts the worker's process, which may be replaced."""

    def __init__(self, context: WorkerContext) -> None:
        self.context, self.control_block = context, context.control
        self.link: Link | None = None
        self.game_key: str | None = None
        self.is_loading = False
        self.job: Job | None = None
        """Until the worker says that it is done with it."""
        self.node_limit: int | None = None
        """Its share of the job's nodes, unless that has gone to another worker."""
        self.cancelled_at: float | None = None
        self.quiet_seconds = 0.0
        """Since it last made progress."""
        self.is_stalled = False
        self.reports_read = 0
        self._progress: tuple[bool, int] | None = None

    def assign(self, job: Job, node_limit: int | None) -> None:
        self.job, self.node_limit = job, node_limit
        self.is_loading, self.game_key = self.game_key != job.game_key, job.game_key
        self.quiet_seconds, self.is_stalled, self._progress = 0.0, False, None
        # Counts from an earlier share of this job would be added twice. The worker is idle, so cannot write.
        if self.control_block[control.COUNTED_JOB] == job.number:
            self.control_block[control.NODES] = self.control_block[control.EVALUATIONS] = 0
        self.control_block[control.REPORTS] = self.reports_read = 0
        self.control_block[control.JOB] = job.number

    def owes_report(self, job: Job) -> bool:
        """Whether it has kept one back, or sent one that is still unread. Busy cores leave those waiting."""
        return self.job is job and (not job.eager or self.reports_read < self.control_block[control.REPORTS])

    def effort(self, job: Job) -> Effort:
        """What the worker has counted since it was assigned to `job`, if it is."""
        if self.job is not job or self.control_block[control.COUNTED_JOB] != job.number:
            return Effort()
        return Effort(self.control_block[control.NODES], self.control_block[control.EVALUATIONS])

    def watch(self, job: Job, seconds: float) -> None:
        """Note whether the worker has made progress in these last `seconds`."""
        progress = self.is_loading, self.effort(job).nodes
        if progress == self._progress:
            self.quiet_seconds += seconds
        else:
            self.quiet_seconds, self.is_stalled, self._progress = 0.0, False, progress
