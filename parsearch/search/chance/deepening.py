"""Deepening and solving in a game with chance, where a score is an expected value.

No value says by itself that a result is certain, or that a deeper search would agree. Searches in which the
horizon favours one player, or the dice do too, tell that.
"""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Generator, Iterator
from typing import TypeAlias

from parsearch.errors import GameError
from parsearch.search.constants import (
    EXACT_DEPTH,
    FAVOUR_MOVER,
    FAVOUR_OPPONENT,
    LUCKY_MOVER,
    LUCKY_OPPONENT,
    MAX_DEPTH,
    NO_LIMIT,
    SOLVING,
)
from parsearch.search.deepening import (
    RootLine,
    best_line,
    contests,
    depths_up_to,
    first_reaching,
    pause_if_due,
)
from parsearch.search.kernel import Kernel, Paused, TooDeep
from parsearch.search.query import Found, Query, Report, conclusion_of
from parsearch.search.score import Outcome

_CONVERGED = 1e-15  # of the range: bounds so close differ only by rounding
_TO_THE_END = 3  # nodes for trying to reach it, for each that went into bounds
_ENDLESS_GAME_BUDGET = 100  # cheap searches for an answer beside an endless line, before a tablebase

_Answer: TypeAlias = tuple[int, Found]  # with its value


def deepen(kernel: Kernel, query: Query) -> Iterator[Report]:
    """As in a game without chance, the best of the depth before wins among equal moves.

    Only that prefers the quickest win, since all score alike. So no search takes a table's deeper values.
    """
    last = query.depth or MAX_DEPTH
    lines: list[tuple[RootLine, Found]] = []
    report = None
    for depth in depths_up_to(last) if query.method.deepening else [last]:
        try:
            lines = list(_lines_at(kernel, query, depth, [line for line, _ in lines]))
        except TooDeep:
            if report is None or query.depth is not None:
                raise _endless_chance(depth) from None
            yield report._replace(final=True)
            return
        final = depth == last or all(line.settled for line, _ in lines)
        yield (report := Report(depth, tuple(found for _, found in lines), final))
        if final:
            return


def _lines_at(
    kernel: Kernel, query: Query, depth: int, earlier: list[RootLine]
) -> Iterator[tuple[RootLine, Found]]:
    remaining = list(kernel.moves)
    for order, before in contests(query, remaining, earlier):
        line = best_line_with_chance(kernel, order, depth, EXACT_DEPTH, query)
        found = _describe(kernel, order, depth, line)
        if found.outcome is not None or (before is not None and before.value == line.value):
            is_most = not _reaches(kernel, order, depth, FAVOUR_MOVER, line.value + 1)
            settled = is_most and _reaches(kernel, [line.move], depth, FAVOUR_OPPONENT, line.value)
            line = line._replace(settled=settled)
        remaining.remove(line.move)
        yield line, found


def solve(kernel: Kernel, query: Query) -> Iterator[Report]:
    """Reports of any bounds, then the final one. That has bounds too if they never meet."""
    answers: list[_Answer] = []
    for moves in [list(kernel.moves)] if query.lines == 1 else [[move] for move in kernel.moves]:
        steps, report = _solve(kernel, moves, query), None
        try:
            while True:
                yield (report := next(steps) if query.lines == 1 else _with_others(next(steps), answers))
        except StopIteration as end:
            if end.value is None:
                if report is None:
                    raise _endless_chance(1) from None
                yield report._replace(final=True)
                return
            answers = sorted([*answers, end.value], key=lambda answer: -answer[0])
    if query.played is not None and all(found.move != query.played for _, found in answers):
        answers += filter(None, [conclusion_of(_solve(kernel, [query.played], query._replace(lines=2)))])
    lines = tuple(found for _, found in answers)
    yield Report(1 + len(lines[0].replies), lines, True)


def _with_others(report: Report, answers: list[_Answer]) -> Report:
    """From the bounds of one move to the position's, given the moves that are solved."""
    assert report.bounds is not None
    lowest, lines = report.bounds[0], report.lines
    if answers and answers[0][1].score >= lowest:
        lowest, lines = answers[0][1].score, tuple(found for _, found in answers)
    return Report(report.depth, lines, False, (lowest, math.inf))


def _solve(kernel: Kernel, moves: list[int], query: Query) -> Generator[Report, None, _Answer | None]:
    """None where there will only ever be bounds."""
    traits = kernel.traits
    if query.has_limit and traits.has_range:
        return (
            yield from _close_in(kernel, moves, query, may_end=not traits.repeats and query.paused_at is None)
        )
    if not traits.repeats and query.paused_at is None:
        with contextlib.suppress(TooDeep):
            return _to_the_end(kernel, moves, query)
    may_pause = query.pause_after is not None and not traits.repeats
    has_budget = not traits.repeats and (query.paused_at is None if may_pause else not query.has_limit)
    with kernel.trying_for(_ENDLESS_GAME_BUDGET * kernel.CHEAP_NODES if has_budget else NO_LIMIT):
        if answer := (yield from _close_in(kernel, moves, query, may_end=False)):  # that line may not matter
            return answer
    if may_pause and query.paused_at is None:
        raise Paused
    needs = "a time limit" if traits.has_range else "a time limit, and the class a score_range"
    raise GameError(
        "outcome() is still None after thousands of plies, so the game may go on for ever, and a solve can "
        f"only give bounds; for those, give it {needs}"
    )


def _close_in(
    kernel: Kernel, moves: list[int], query: Query, may_end: bool
) -> Generator[Report, None, _Answer | None]:
    """Bounds from ever deeper searches. While `may_end`, they take turns with searches to the end."""
    scale, spent, next_try, start = kernel.scale, 0, 0, time.perf_counter()
    for depth in depths_up_to(MAX_DEPTH):
        began = kernel.nodes
        try:
            low = best_line_with_chance(kernel, moves, depth, FAVOUR_OPPONENT, query)
            high = best_line_with_chance(kernel, moves, depth, FAVOUR_MOVER, query)
        except TooDeep:
            break
        if (low.move, low.value) == (high.move, high.value):
            return low.value, _describe(kernel, moves, depth, low._replace(replies=[]))
        lowest, highest = scale.to_score(low.value), scale.to_score(high.value)
        if kernel.traits.has_range:
            yield Report(depth, (Found(low.move, (), 0, None, None),), False, (lowest, highest))
        spent += kernel.nodes - began
        if may_end and spent >= next_try:
            next_try = 2 * spent
            try:
                with kernel.trying_for(max(kernel.CHEAP_NODES, _TO_THE_END * spent)) as limit:
                    return _to_the_end(kernel, moves, query, limit)
            except TooDeep:
                may_end = False
        has_had_its_turn = (
            query.paused_at is not None or kernel.nodes > _ENDLESS_GAME_BUDGET * kernel.CHEAP_NODES
        )
        if has_had_its_turn and not (may_end or kernel.traits.repeats):
            pause_if_due(query, start)
        has_converged = 0 < highest - lowest <= _CONVERGED * scale.to_score(scale.MATE)
        if has_converged and kernel.traits.has_range and not may_end:
            break
    return None


def _to_the_end(kernel: Kernel, moves: list[int], query: Query, limit: int | None = None) -> _Answer:
    """Once the value is known, the limit on nodes becomes `limit`."""
    infinity, book, line = kernel.scale.INFINITY, kernel.book, None
    if book is not None and query.lines == 1 and (value := book.root.lowest) == book.root.highest:
        move = 0 if query.is_chance_next else first_reaching(kernel, moves, SOLVING, EXACT_DEPTH, value)
        line = None if move is None else RootLine(move, [], value, None)
    line = line or best_line_with_chance(kernel, moves, SOLVING, EXACT_DEPTH, query)
    if book is not None and not query.is_chance_next:
        place = moves.index(line.move)
        book.tell_of_root(moves[:place], -infinity, kernel.scale.below(line.value))
        book.tell_of_root(moves[place:], -infinity, line.value)
    if limit is not None:
        kernel.progress.node_limit = limit
    # Not at the depth SOLVING, which reads the book, and may skip a move that keeps the result open.
    return line.value, _describe(kernel, moves, MAX_DEPTH, line)


def best_line_with_chance(kernel: Kernel, order: list[int], depth: int, mode: int, query: Query) -> RootLine:
    """Where chance moves next, the one root move only stands for the position."""
    if not query.is_chance_next:
        return best_line(kernel, order, depth, mode, None)
    infinity = kernel.scale.INFINITY
    return RootLine(order[0], [], kernel.search_root(order, depth, mode, -infinity, infinity).value, None)


def _reaches(kernel: Kernel, moves: list[int], depth: int, mode: int, value: int) -> bool:
    return kernel.search_root(moves, depth, mode, value - 1, value).value >= value


def _describe(kernel: Kernel, order: list[int], depth: int, line: RootLine) -> Found:
    try:
        outcome = _certain_outcome(kernel, order, depth, line)
    except TooDeep:
        outcome = None
    replies = kernel.portable(line.move, line.replies)
    return Found(line.move, replies, kernel.scale.to_score(line.value), outcome, None)


def _certain_outcome(kernel: Kernel, order: list[int], depth: int, line: RootLine) -> Outcome | None:
    """A win must keep its score with the worst of luck, a loss with the best, and a draw with both."""
    value = line.value
    if value >= 0 and not _reaches(kernel, [line.move], depth, LUCKY_OPPONENT, value):
        return None
    if value <= 0 and _reaches(kernel, order, depth, LUCKY_MOVER, value + 1):
        return None
    return "win" if value > 0 else "loss" if value < 0 else "draw"


def _endless_chance(depth: int) -> GameError:
    return GameError(
        f"at depth {depth:,}, a line has thousands of plies with its events; "
        f"{'lower the depth, or ' * (depth > 1)}let chance move only so often in a row"
    )
