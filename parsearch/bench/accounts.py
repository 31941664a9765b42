"""Where the workers' nodes went, from their control blocks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from parsearch.search.sharing import control


class Accounts(NamedTuple):
    """In nodes. search/sharing/waste.py says what the first two are."""

    speculation: int
    duplicates: int
    ties: int
    shared_nodes: int


def accounts_of(control_blocks: Iterable[memoryview], job: int) -> Accounts:
    blocks = [words for words in control_blocks if words[control.COUNTED_JOB] == job]
    counters = control.SPECULATION, control.DUPLICATES, control.TIE_NODES, control.SHARED_NODES
    return Accounts(*(sum(words[counter] for words in blocks) for counter in counters))
