"""Solving where lines can go round in circles: deepen until the horizon no longer matters."""

from __future__ import annotations

import time
from collections.abc import Iterator

from parsearch.errors import GameError
from parsearch.search.constants import EXACT_DEPTH, FAVOUR_MOVER, FAVOUR_OPPONENT, MAX_DEPTH, MAX_PLY
from parsearch.search.deepening import deepen, depths_up_to, first_reaching, pause_if_due, replies_to
from parsearch.search.kernel import Kernel
from parsearch.search.query import Found, Query, Report

_TIE_SHARE, _LEAST_FOR_TIES = 4, 100  # times the nodes of the proof, and cheap searches


def solve_by_deepening(kernel: Kernel, query: Query) -> Iterator[Report]:
    began = time.perf_counter()
    for report in deepen(kernel, query):
        is_proven = all(line.outcome is not None for line in report.lines)
        if report.final and not is_proven:
            raise endless()
        if query.weak:
            report = report._replace(final=is_proven)
        if report.final and query.is_seeded:
            report = report._replace(lines=_in_root_order(kernel, query, report))
        yield report._replace(lines=tuple(map(_as_weak, report.lines))) if query.weak else report
        if report.final:
            return
        pause_if_due(query, began)


def _in_root_order(kernel: Kernel, query: Query, report: Report) -> tuple[Found, ...]:
    """Among equal moves, as a tablebase has them. Which was best at the depths before is partly luck."""
    scale, (best, *others) = kernel.scale, report.lines

    def value_of(line: Found) -> int:
        if query.weak and scale.scored:
            return 1 if line.score > 0 else 0 if line.score == 0 else -scale.INFINITY + 1
        return scale.from_table(scale.of_result(line.score), line.plies or 0)

    if query.lines > 1:
        return tuple(sorted(report.lines, key=lambda line: (-value_of(line), line.move)))
    if best.score and best.plies is None and not scale.scored:
        return report.lines
    with kernel.trying_for(_TIE_SHARE * kernel.nodes + _LEAST_FOR_TIES * kernel.CHEAP_NODES):
        for rival in range(best.move):
            if depth := _depth_that_proves(kernel, rival, value_of(best), report.depth):
                replies = [] if query.weak else replies_to(kernel, rival, depth, EXACT_DEPTH, value_of(best))
                first = best._replace(move=rival, replies=kernel.portable(rival, replies))
                return (first,) if query.played in (None, rival) else (first, *(others or [best]))
    return report.lines


def _depth_that_proves(kernel: Kernel, move: int, value: int, least: int) -> int | None:
    """That the move is worth `value` or more. None if it is worth less."""
    if 0 < (kernel.scale.plies(value) or 0) <= least:  # no horizon hides so short a game
        return None if first_reaching(kernel, [move], least, EXACT_DEPTH, value) is None else least
    for depth in depths_up_to(MAX_DEPTH, least - 1):
        if first_reaching(kernel, [move], depth, FAVOUR_OPPONENT, value) is not None:
            return depth
        if first_reaching(kernel, [move], depth, FAVOUR_MOVER, value) is None:
            break
    return None


def _as_weak(line: Found) -> Found:
    if line.outcome is None:
        return line
    return line._replace(score={"win": 1, "draw": 0, "loss": -1}[line.outcome], plies=None)


def endless() -> GameError:
    return GameError(
        f"outcome() is still None after {MAX_PLY:,} plies, and no shorter proof was found; make the game "
        "end, give it a `repetition` rule, or use search() with a limit"
    )
