"""How many dead workers a job survives before the game itself gets the blame."""

from __future__ import annotations

import signal
import sys
import time

from parsearch.errors import SearchError
from parsearch.parallel import shortages

# Each limit is beyond one death for every worker.
_CRASHES = 2
_KILLS_A_MINUTE = 25
_KILLS = 250

FAILED, SHORT_OF_MEMORY = 70, 71  # a worker's own exit statuses

if sys.platform == "win32":
    _FROM_OUTSIDE = {1, 9, 15, 0xFFFF_FFFF}  # what taskkill, os.kill, psutil and PowerShell leave
else:
    _FROM_OUTSIDE = {-signal.SIGKILL, -signal.SIGTERM}
_SIGNAL_NAMES = {-number: f"signal {number.name}" for number in signal.Signals}


class Deaths:
    def __init__(self) -> None:
        self._statuses: list[int] = []
        self._times: list[float] = []

    def add(self, status: int) -> None:
        self._statuses.append(status)
        self._times.append(time.monotonic())

    def are_too_many(self, workers: int) -> bool:
        crashes = sum(status not in _FROM_OUTSIDE for status in self._statuses)
        recent = sum(moment > self._times[-1] - 60 for moment in self._times)
        return max(crashes - _CRASHES, recent - _KILLS_A_MINUTE, len(self._times) - _KILLS) > workers

    def as_error(self) -> SearchError:
        last = self._statuses[-1]
        if last == SHORT_OF_MEMORY:
            return shortages.of_memory()
        how = _SIGNAL_NAMES.get(last, f"exit status {last}")
        return SearchError(
            f"workers died {len(self._statuses)} times, last with {how}: "
            "the game's code crashes them, or memory runs out; run with workers=1 to see which"
        )
