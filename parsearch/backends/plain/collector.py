"""Makes the garbage collector run less often while a search fills its table with boards.

At Python's own threshold it walks each stored board again and again, which takes a tenth of a search's time.
"""

from __future__ import annotations

import gc
import threading

_THRESHOLD = 20_000


class _RareCollections:
    """The threshold belongs to the process, so the last search to end puts it back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._searches = self._usual = 0

    def __enter__(self) -> None:
        with self._lock:
            if self._searches == 0:
                self._usual = gc.get_threshold()[0]
                if 0 < self._usual < _THRESHOLD:
                    gc.set_threshold(_THRESHOLD)
            self._searches += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._searches -= 1
            if self._searches == 0 and gc.get_threshold()[0] == _THRESHOLD:  # or else the program has set it
                gc.set_threshold(self._usual)


rare_collections = _RareCollections()
