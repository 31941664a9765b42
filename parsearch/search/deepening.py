"""Iterative deepening at the root, with a choice of move that depends on nothing but the question."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from parsearch.search.constants import (
    ANY_DEPTH,
    EXACT_DEPTH,
    FAVOUR_MOVER,
    FAVOUR_OPPONENT,
    MAX_DEPTH,
    MAX_PLY,
    NO_LIMIT,
    SELECTIVE,
    takes_deeper_values,
)
from parsearch.search.kernel import Kernel, Paused, Stopped
from parsearch.search.query import Found, Query, Report
from parsearch.search.sharing import control

_EVERY_DEPTH_UP_TO = 64
_WIDENINGS = 3  # of a selective search's window before it is opened, since its values waver
_PROOF_SHARE = 8  # a selective search gives a try at an exact proof one node for so many of its own


class RootLine(NamedTuple):
    move: int
    replies: list[Any]
    value: int
    earlier_value: int | None
    settled: bool = False
    """Whether every deeper search would give this move and value."""


def deepen(kernel: Kernel, query: Query) -> Iterator[Report]:
    """One report for each depth, until the last or until nothing can change.

    Among equal moves the best of the depth before wins, then the earliest in the root's order.
    """
    mode = SELECTIVE if query.selective else ANY_DEPTH if query.any_depth else EXACT_DEPTH
    last = query.depth or MAX_DEPTH
    lines: list[RootLine] = []
    next_proof, ranking = 0, list(kernel.moves)
    for depth in depths_up_to(last, query.paused_at or 0) if query.method.deepening else [last]:
        earlier, lines = lines, []
        if mode == SELECTIVE:  # late moves are reduced, so those that were once best stay early
            ranking = list(dict.fromkeys([*(line.move for line in earlier), *ranking]))
        remaining, has_tried = ranking.copy(), False
        for order, before in contests(query, remaining, earlier):
            line = best_line(kernel, order, depth, mode, before)
            if mode != SELECTIVE:
                line = _settle(kernel, order, depth, mode, line)
            elif _may_settle(kernel, line) and (kernel.nodes >= next_proof or depth == MAX_DEPTH):
                line, has_tried = _settle_within_budget(kernel, order, depth, line), True
            lines.append(line)
            remaining.remove(line.move)
        lines = _best_first(lines) if mode == SELECTIVE else lines
        if has_tried and kernel.nodes > kernel.CHEAP_NODES:
            next_proof = 2 * kernel.nodes
        final = depth == last or all(line.settled for line in lines)
        yield Report(depth, tuple(_describe(kernel, line) for line in lines), final)
        if final:
            return


def contests(
    query: Query, remaining: list[int], earlier: list[RootLine]
) -> Iterator[tuple[list[int], RootLine | None]]:
    """For each line, the moves to choose from and the line of the depth before. Remove each winner."""
    if query.is_each_alone:  # to rank them all would take quadratic time
        yield from (([move], earlier[move] if earlier else None) for move in remaining.copy())
        return
    for place in range(min(query.lines, len(remaining))):
        before = earlier[place] if earlier else None
        yield with_first(remaining, before.move if before else None), before
    if query.played is not None and query.played in remaining:
        yield [query.played], next((line for line in earlier if line.move == query.played), None)


def first_reaching(kernel: Kernel, moves: Sequence[int], depth: int, mode: int, value: int) -> int | None:
    """The first of `moves` that is worth `value` or more."""
    return first_of(
        kernel, moves, lambda move: kernel.search_root([move], depth, mode, value - 1, value).value >= value
    )


def first_of(kernel: Kernel, moves: Sequence[int], is_as_good: Callable[[int], bool]) -> int | None:
    """Its nodes count as spent on ties."""
    began = kernel.searcher.splitter.waste.useful_nodes()
    try:
        return next(filter(is_as_good, moves), None)
    finally:
        kernel.context.control[control.TIE_NODES] += kernel.searcher.splitter.waste.useful_nodes() - began


def with_first(moves: list[int], first: int | None) -> list[int]:
    return sorted(moves, key=lambda move: move != first)


def _best_first(lines: list[RootLine]) -> list[RootLine]:
    """A selective search may find more in a later line. Its draw proves nothing of the moves before it."""
    best, *others = sorted(lines, key=lambda line: -line.value)
    return [best if best is lines[0] else best._replace(settled=False), *others]


def pause_if_due(query: Query, began: float) -> None:
    if query.pause_after is not None and time.perf_counter() - began > query.pause_after:
        raise Paused


def depths_up_to(last: int, after: int = 0) -> Iterator[int]:
    depth = after + 1
    while depth < last:
        yield depth
        # Only a narrow game gets this deep, and there single steps would take quadratic time.
        depth += 1 if depth < _EVERY_DEPTH_UP_TO else depth // 4
    yield last


def best_line(kernel: Kernel, order: list[int], depth: int, mode: int, before: RootLine | None) -> RootLine:
    infinity = kernel.scale.INFINITY
    alpha, beta = _aspiration(kernel, before)
    steps = _WIDENINGS if mode == SELECTIVE else 0
    while not alpha < (result := kernel.search_root(order, depth, mode, alpha, beta)).value < beta:
        is_near = steps > 0 and not kernel.scale.is_decisive(result.value)
        step, steps = 2 * (beta - alpha if is_near else infinity), steps - 1
        if result.value <= alpha:
            alpha = max(result.value - step, -infinity)
        else:
            beta = min(result.value + step, infinity)
            order = with_first(order, result.move) if mode == SELECTIVE else order
    move, replies = result.move, result.replies
    if move is None or (not takes_deeper_values(mode) and not result.in_order):
        rivals = order if move is None else order[: order.index(move)]
        rival = first_reaching(kernel, rivals, depth, mode, result.value)
        if rival is not None or move is None:
            move = order[0] if rival is None else rival
            replies = replies_to(kernel, move, depth, mode, result.value)
    return RootLine(move, replies, result.value, before.value if before else None)


def _aspiration(kernel: Kernel, before: RootLine | None) -> tuple[int, int]:
    """A window around the last two values. It needs no unit, so it suits any game's scores."""
    scale = kernel.scale
    if before is None or before.earlier_value is None:
        return -scale.INFINITY, scale.INFINITY
    low, high = sorted((before.value, before.earlier_value))
    if scale.is_decisive(low) or scale.is_decisive(high):
        return -scale.INFINITY, scale.INFINITY
    margin = (high - low) // 2 + 1
    return low - margin, high + margin


def replies_to(kernel: Kernel, move: int, depth: int, mode: int, value: int) -> list[Any]:
    return kernel.search_root([move], depth, mode, value - 1, value + 1).replies


def _may_settle(kernel: Kernel, line: RootLine) -> bool:
    return kernel.scale.is_decisive(line.value) or (line.value == 0 and kernel.progress.saw_draw)


def _settle_within_budget(kernel: Kernel, order: list[int], depth: int, line: RootLine) -> RootLine:
    """An exact search in place of a selective one's `line`, if it soon shows that nothing can change."""
    order = with_first(order, line.move)
    budget = NO_LIMIT if depth == MAX_DEPTH else kernel.CHEAP_NODES // 10 + kernel.nodes // _PROOF_SHARE
    depth = min(kernel.scale.plies(line.value) or depth, MAX_DEPTH)
    with contextlib.suppress(Stopped), kernel.trying_for(budget):  # `line` stands even if the job is over
        exact = _settle(kernel, order, depth, EXACT_DEPTH, best_line(kernel, order, depth, EXACT_DEPTH, None))
        if exact.settled:
            return exact
    return line


def _settle(kernel: Kernel, order: list[int], depth: int, mode: int, line: RootLine) -> RootLine:
    """Mark `line` as settled if its value stands whoever the unfinished lines turn out to favour.

    docs/architecture.md says why that is a proof.
    """
    scale, value = kernel.scale, line.value
    plies = scale.plies(value)
    if plies is not None and (plies <= depth or not kernel.searcher.prober.is_open):
        return line._replace(settled=plies <= depth)
    if plies is not None and plies > MAX_PLY:  # a tablebase knows the result, but not how soon it comes
        return line
    if not _may_settle(kernel, line):
        return line
    if value >= 0 and kernel.search_root(order, depth, FAVOUR_MOVER, value, value + 1).value > value:
        return line
    if value > 0:
        return line._replace(settled=True)
    candidates = [line.move, *(move for move in order if move != line.move and value == 0)]
    move = first_reaching(kernel, candidates, depth, FAVOUR_OPPONENT, value)
    if move is None:
        return line
    if move != line.move:
        line = line._replace(move=move, replies=replies_to(kernel, move, depth, mode, value))
    return line._replace(settled=True)


def _describe(kernel: Kernel, line: RootLine) -> Found:
    if line.settled or kernel.scale.is_decisive(line.value):
        return proven(kernel, line.move, line.replies, line.value)
    score = kernel.scale.to_score(line.value)
    return Found(line.move, kernel.portable(line.move, line.replies), score, None, None)


def proven(kernel: Kernel, move: int, replies: list[Any], value: int) -> Found:
    scale = kernel.scale
    portable = kernel.portable(move, replies)
    if value == 0:
        return Found(move, portable, 0, "draw", None)
    plies = scale.plies(value)
    if plies is not None and plies > MAX_PLY:  # a book may know of a win, but not of its length
        plies = None
    return Found(move, portable, scale.to_result(value), "win" if value > 0 else "loss", plies)
