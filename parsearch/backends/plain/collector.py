"""Makes the garbage collector run less often while a search fills its table with boards.

At Python's own threshold it walks each stored board again and again, which takes a tenth of a search's time.
"""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator

_THRESHOLD = 20_000


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """The threshold belongs to the process. Of searches that overlap, the one that raised it puts it back."""
    usual = gc.get_threshold()[0]
    if is_raised := 0 < usual < _THRESHOLD:
        gc.set_threshold(_THRESHOLD)
    try:
        yield
    finally:
        if is_raised and gc.get_threshold()[0] == _THRESHOLD:  # or else the program has set it
            gc.set_threshold(usual)
