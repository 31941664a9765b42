"""Where the workers' nodes went, from their control blocks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from parsearch.engine.dispatcher import Dispatcher
from parsearch.errors import InputError
from parsearch.parallel.pool import Pool
from parsearch.search.sharing import control


class Accounts(NamedTuple):
    """In nodes. search/sharing/waste.py says what the first two are."""

    speculation: int
    duplicates: int
    ties: int
    shared_nodes: int
    news: int
    """Records taken from the stream."""


def control_blocks(dispatcher: Dispatcher) -> list[memoryview]:
    if not isinstance(pool := dispatcher.workers, Pool):
        raise InputError("--plot watches this machine's workers; leave out --cluster")
    return [context.control for context in pool.contexts]


def accounts_of(controls: Iterable[memoryview], job: int) -> Accounts:
    blocks = [words for words in controls if words[control.COUNTED_JOB] == job]
    counters = control.SPECULATION, control.DUPLICATES, control.TIE_NODES, control.SHARED_NODES, control.NEWS
    return Accounts(*(sum(words[counter] for words in blocks) for counter in counters))
