"""A long step of a solve tells where it stands, and roughly how long it has to go."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from parsearch.search.constants import NO_LIMIT
from parsearch.search.entry import PROVING
from parsearch.search.kernel import Kernel
from parsearch.search.query import Query, Report, Standing

_LOOK = 20  # cheap searches from one look to the next, by any worker
_PLIES = 40  # of the path, that are looked at

# These were fitted to solves of ten games.
_FADING = 0.6  # of a node's say in who defends, with each ply
_EARLY_MOVES = 0.5  # the power of the share of a node's moves that gives their share of its work
_TRUST = 0.6  # the power of the odds that the share done gives. At 0, a step always takes as long again


@contextlib.contextmanager
def telling_standing(kernel: Kernel, query: Query, moves: Sequence[int], question: str) -> Iterator[None]:
    """Within the block, one null window tests these root moves."""
    tell = kernel.tell
    assert tell is not None
    searcher, progress = kernel.searcher, kernel.progress
    began, interval = time.perf_counter(), _LOOK * kernel.CHEAP_NODES

    def look() -> None:
        path = kernel.nodes_on_path(min(progress.polled_ply, _PLIES))
        if path := list(takewhile(lambda node: node.depth_mode == PROVING, path)):
            progress.next_look = kernel.nodes + interval * kernel.context.pool_size
            done = _share_done([(node.mover, *_moves_done(kernel, node)) for node in path])
            left = (time.perf_counter() - began) * ((1 - done) / done) ** _TRUST
            settled = tuple(sorted({*moves} - {*kernel.moves_left()}))
            standing = Standing(question, tuple(moves), settled, searcher.table.is_full(), left)
            tell(Report(0, (), False, query.known_bounds, standing=standing))

    searcher.onlooker.attach(look)
    progress.next_look = kernel.nodes + interval
    try:
        yield
    finally:
        progress.next_look = NO_LIMIT
        searcher.onlooker.attach(lambda: None)  # or the kernel would keep itself, and its table


def _moves_done(kernel: Kernel, node: Any) -> tuple[int, int]:
    """And all its moves."""
    listed = node.listed if kernel.traits.input_words and node.is_surveyed else node.count
    return listed - node.count + node.searched, listed


def _share_done(path: list[tuple[int, int, int]]) -> float:
    """One side needs a single good move. The other, the defender, has to see all of its own refuted."""
    failures = [0.0, 0.0]
    for ply, (mover, done, count) in enumerate(path):
        failures[int(mover)] += _FADING**ply * done / count
    share, part = 0.0, 1.0
    for mover, done, count in path:
        if mover == (failures[1] > failures[0]):
            before, after = ((moves / count) ** _EARLY_MOVES for moves in (done, done + 1))
            share, part = share + part * before, part * (after - before)
    return min(share + part / 2, 0.999)
