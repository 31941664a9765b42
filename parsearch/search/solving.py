"""Solving: null-window searches with no horizon close in on the exact value."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator

from parsearch.errors import GameError
from parsearch.search.constants import EXACT_DEPTH, MAX_PLY, SOLVING
from parsearch.search.deepening import deepen, first_reaching, proven
from parsearch.search.kernel import Kernel, Stopped, TooDeep
from parsearch.search.query import BookUse, Found, Query, Report

_SHORT_WIN_PLIES = 16
_ENDLESS_GAME_BUDGET = 1000  # in cheap searches: how long to look for a proof beside an endless line


def solve(kernel: Kernel, move_count: int, query: Query) -> Iterator[Report]:
    """Reports of the bounds as they close in, then the final one."""
    if kernel.traits.repeats:
        yield from _solve_by_deepening(kernel, move_count, query)
        return
    try:
        yield from _solve_to_the_end(kernel, move_count, query)
    except TooDeep:
        limit = kernel.limit_nodes(kernel.nodes + _ENDLESS_GAME_BUDGET * kernel.CHEAP_NODES)
        try:
            yield from _solve_by_deepening(kernel, move_count, query)
        except Stopped:
            if kernel.nodes < kernel.progress.node_limit or kernel.nodes >= limit:
                raise
            raise _endless() from None


def _solve_to_the_end(kernel: Kernel, move_count: int, query: Query) -> Iterator[Report]:
    scale = kernel.scale
    if query.lines == 1:
        low, high = scale.of_bounds(*query.known_bounds)
        lines = [(yield from _solve_moves(kernel, list(range(move_count)), query, low, high))]
    else:
        lines = []
        for move in range(move_count):
            steps = _solve_moves(kernel, [move], query, -scale.INFINITY, scale.INFINITY)
            lines.append(_outcome_of(steps))
            lines.sort(key=lambda line: -line[0])
            yield Report(0, tuple(found for _, found in lines), False, (lines[0][1].score, float("inf")))
    found = tuple(found for _, found in lines)
    yield Report(1 + len(found[0].replies), found, True)


def _outcome_of(steps: Generator[Report, None, tuple[int, Found]]) -> tuple[int, Found]:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


def _solve_moves(
    kernel: Kernel, moves: list[int], query: Query, low: int, high: int
) -> Generator[Report, None, tuple[int, Found]]:
    """The value of the best of `moves`, known to be in [low, high], and the first move that reaches it."""
    scale = kernel.scale
    witness = None
    if query.book is not None:
        low, high, witness = _narrowed_by_book(kernel, query.book, moves, low, high)
    order = sorted(moves, key=lambda move: move != witness)
    if query.book is not None:
        yield _bounds_report(kernel, order[0], low, high)
    short_wins = _short_wins(kernel, query.weak)
    while low < high and not (query.weak and (low > 0 or high < 0)):
        target = next((t for t in short_wins if low < t <= high), None)
        if target is None:
            target = _next_target(kernel, low, high, query.weak)
        result = kernel.search_root(order, SOLVING, EXACT_DEPTH, target - 1, target)
        if result.value < target:
            high = result.value
        else:
            low, witness = result.value, result.move
            order.sort(key=lambda move: move != witness)
        yield _bounds_report(kernel, order[0], low, high)

    if query.weak and high < 0:
        return -1, Found(moves[0], (), -1, "loss", None)
    value = min(low, 1) if query.weak else low
    rivals = moves[:-1] if witness is None else moves[: moves.index(witness)]
    if query.book is not None:
        rivals = [move for move in rivals if kernel.book.values_of(query.book.moves[move])[1] >= value]
    move = first_reaching(kernel, rivals, SOLVING, EXACT_DEPTH, value)
    if move is None:
        move = moves[-1] if witness is None else witness
    if query.weak:
        return value, Found(move, (), value, "win" if value else "draw", None)
    replies = kernel.trace(move, value, max(kernel.CHEAP_NODES, kernel.nodes // 100))
    if not scale.scored and len(replies) + 1 < (scale.plies(value) or 0):  # callers expect a whole mate
        replies = kernel.trace(move, value, kernel.nodes)
    return value, proven(kernel, move, replies, value)


def _bounds_report(kernel: Kernel, move: int, low: int, high: int) -> Report:
    bounds = kernel.scale.to_bound(low), kernel.scale.to_bound(high)
    return Report(0, (Found(move, (), 0, None, None),), False, bounds)


def _narrowed_by_book(
    kernel: Kernel, book: BookUse, moves: list[int], low: int, high: int
) -> tuple[int, int, int | None]:
    """With the move that is known to reach the lower bound, if one is."""
    bounds = {move: kernel.book.values_of(book.moves[move]) for move in moves}
    best = max(moves, key=lambda move: bounds[move][0])
    lowest, highest = kernel.book.values_of(book.root)
    low = max(low, bounds[best][0], lowest if len(moves) == len(book.moves) else low)
    high = min(high, highest, max(each for _, each in bounds.values()))
    return low, high, best if bounds[best][0] == low else None


def _short_wins(kernel: Kernel, weak: bool) -> Iterator[int]:
    """Targets that ask for a quick end. One may hide behind a move whose own proof would never finish."""
    if kernel.scale.scored:
        return
    # A weak solve has no use for them later.
    budget = kernel.nodes + kernel.CHEAP_NODES // (100 if weak else 1)
    for plies in range(1, _SHORT_WIN_PLIES):
        if kernel.nodes > budget:
            return
        yield kernel.scale.MATE - plies
        yield plies + 1 - kernel.scale.MATE


def _next_target(kernel: Kernel, low: int, high: int, weak: bool) -> int:
    """The next value to test for: above `low` and at most `high`."""
    scale = kernel.scale
    lowest, highest = scale.to_bound(low), scale.to_bound(high)
    if scale.scored and not weak and math.inf not in (abs(lowest), abs(highest)):
        # Halve the range, but from its outer side: a test far from a draw is the cheaper one.
        lowest, highest = math.floor(lowest), math.floor(highest)  # a sum of floats could overflow
        middle = (lowest + highest) // 2
        middle = min(middle, -(-lowest // 2)) if middle <= 0 else max(middle, highest // 2)
        return max(low + 1, min(high, scale.of_result(middle + 1)))
    if low <= 0 < high:
        return 1
    if low < 0 <= high:
        return 0
    if not scale.scored:
        return (max(low, -scale.MATE) + min(high, scale.MATE) + 1) // 2 if abs(high - low) > 1 else high
    return low + 1 if low > 0 else high


def _solve_by_deepening(kernel: Kernel, move_count: int, query: Query) -> Iterator[Report]:
    """Where lines can go round in circles, deepen until the horizon no longer matters."""
    for report in deepen(kernel, move_count, query):
        is_proven = all(line.outcome is not None for line in report.lines)
        if report.final and not is_proven:
            raise _endless()
        if query.weak:
            report = report._replace(lines=tuple(map(_as_weak, report.lines)), final=is_proven)
        yield report
        if report.final:
            return


def _as_weak(line: Found) -> Found:
    if line.outcome is None:
        return line
    return line._replace(score={"win": 1, "draw": 0, "loss": -1}[line.outcome], plies=None)


def _endless() -> GameError:
    return GameError(
        f"outcome() is still None after {MAX_PLY:,} plies, and no shorter proof was found; make the game "
        "end, give it a `repetition` rule, or use search() with a limit"
    )
