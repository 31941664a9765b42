"""Solving: null-window searches with no horizon close in on the exact value."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Generator, Iterator

from parsearch.search.booking import BookLink
from parsearch.search.constants import NARROW, NO_LIMIT, SOLVING
from parsearch.search.deepening import first_of, proven
from parsearch.search.kernel import Kernel, Paused, RootResult, TooDeep
from parsearch.search.query import Found, Query, Report, conclusion_of
from parsearch.search.solving.by_deepening import endless, solve_by_deepening
from parsearch.search.solving.mtd import MTD
from parsearch.search.solving.restarts import Rounds
from parsearch.search.solving.standing import telling_standing

_ENDLESS_GAME_BUDGET = 1000  # cheap searches for a proof beside an endless line, if no time is given
_TIE = "whether {} is as good, and comes first"


def solve(kernel: Kernel, query: Query) -> Iterator[Report]:
    """Reports of the bounds as they close in, then the final one."""
    if kernel.traits.repeats:
        yield from solve_by_deepening(kernel, query)
        return
    if query.paused_at is None:
        with contextlib.suppress(TooDeep):
            yield from _solve_to_the_end(kernel, query)
            return
        if query.pause_after is not None:
            raise Paused
    kernel.searcher.lookahead.turn_off()
    with kernel.trying_for(NO_LIMIT if query.has_limit else _ENDLESS_GAME_BUDGET * kernel.CHEAP_NODES):
        yield from solve_by_deepening(kernel, query)
        return
    raise endless()


def _solve_to_the_end(kernel: Kernel, query: Query) -> Iterator[Report]:
    scale = kernel.scale

    def solve_alone(move: int, highest: int = scale.INFINITY) -> tuple[int, Found]:
        return conclusion_of(_MoveSolver(kernel, [move], query, -scale.INFINITY, highest, False).solve())

    if query.lines == 1:
        low, high = scale.of_bounds(*query.known_bounds)
        value, best = yield from _MoveSolver(kernel, list(kernel.moves), query, low, high, True).solve()
        lines = [(value, best)]
        if query.played is not None and query.played != best.move:
            lines.append(solve_alone(query.played, scale.INFINITY if query.weak else value))
    else:
        lines = []
        for move in kernel.moves:
            lines = sorted([*lines, solve_alone(move)], key=lambda line: -line[0])
            lowest = lines[0][1].score
            if query.weak and scale.scored:  # a sign is no margin
                lowest = -math.inf if lowest < 0 else 0
            yield Report(0, tuple(found for _, found in lines), False, (lowest, math.inf))
    found = tuple(found for _, found in lines)
    yield Report(1 + len(found[0].replies), found, True)


class _MoveSolver:
    """Finds the value of the best of `moves`, known to be in [low, high], and the first that reaches it."""

    def __init__(
        self, kernel: Kernel, moves: list[int], query: Query, low: int, high: int, is_whole: bool
    ) -> None:
        """`is_whole` is whether their best is the position's."""
        self.kernel, self.moves, self.query, self.low, self.high = kernel, moves, query, low, high
        self.order, self.is_whole = list(moves), is_whole
        self.witness: int | None = None  # a move that is worth `low`
        has_evaluation = kernel.traits.solves_with_evaluation or query.network is not None
        self.looks_ahead = query.method.deepening and has_evaluation
        self.mtd = MTD(kernel, query.weak)
        self.rounds = Rounds(kernel, query, has_own_order=self.looks_ahead or kernel.traits.has_move_values)

    def solve(self) -> Generator[Report, None, tuple[int, Found]]:
        kernel, query = self.kernel, self.query
        if kernel.book is not None:
            self._read_book(kernel.book)
            yield self._report()
        if self.looks_ahead:
            # An easy solve ends here. A hard one learns how large its subtrees are, which a team would hide.
            cheap_nodes = query.method.cheap_nodes or kernel.CHEAP_NODES
            kernel.searcher.lookahead.start_measuring(cheap_nodes)
            with kernel.trying_for(cheap_nodes), kernel.alone():
                yield from self._close_in()
            kernel.searcher.lookahead.is_on = True
            if self._is_open() and self.mtd.takes_guess and self.mtd.guess is None:
                self._estimate()
        yield from self._close_in()
        return self._conclusion()

    def _read_book(self, book: BookLink) -> None:
        root, known = book.root, book.moves
        best = max(self.moves, key=lambda move: known[move].lowest)
        self.low = max(self.low, known[best].lowest, root.lowest if self.is_whole else self.low)
        self.high = min(self.high, root.highest, max(known[move].highest for move in self.moves))
        self.witness = best if known[best].lowest == self.low else None
        self.order.sort(key=lambda move: (move != self.witness, -known[move].work))
        if self.is_whole and self.mtd.takes_guess:
            self.mtd.guess = root.guess

    def _is_open(self) -> bool:
        return self.low < self.high and not (self.query.weak and (self.low > 0 or self.high < 0))

    def _close_in(self) -> Iterator[Report]:
        kernel, book = self.kernel, self.kernel.book
        while self._is_open():
            target = self.mtd.next_target(self.low, self.high)
            if book is not None and self.mtd.guess is not None and self.is_whole:
                book.tell_of_guess(target)
            has_best_move = self.witness is not None or self.mtd.guess is not None
            kernel.searcher.lookahead.orders_root = not (has_best_move or (book and book.has_root))
            result = self._test(self.order, target, self._question(target))
            if result.value < target:
                self.high = result.value
            else:
                self.low, self.witness = result.value, result.move
                self.order.sort(key=lambda move: move != result.move)
            yield self._report()

    def _test(self, moves: list[int], target: int, question: str) -> RootResult:
        if self.kernel.tell is None:
            return self.rounds.search(moves, target)
        with telling_standing(self.kernel, self.query, moves, question):
            return self.rounds.search(moves, target)

    def _question(self, target: int) -> str:
        scale = self.kernel.scale
        if target in (0, 1):
            return "whether {} is a win" if target else "whether {} is at least a draw"
        if scale.scored:
            return f"whether {{}} is worth at least {scale.to_result(target):+g}"
        return f"whether {{}} {'is a win within' if target > 0 else 'lasts'} {scale.plies(target)} plies"

    def _estimate(self) -> None:
        """By a narrow search, whose value is in the unit of results. Much of its work is needed later."""
        kernel = self.kernel
        self.mtd.guess = kernel.agreed_guess(self.moves)
        if self.mtd.guess is None:
            kernel.searcher.lookahead.orders_root = True
            result = kernel.search_root(self.order, SOLVING, NARROW, self.low, self.high)
            self.order.sort(key=lambda move: move != result.move)
            self.mtd.guess = kernel.agreed_guess(self.moves, result.value)

    def _report(self) -> Report:
        bounds = self.kernel.scale.to_bound(self.low), self.kernel.scale.to_bound(self.high)
        first = self.order[0] if self.witness is None else self.witness
        is_winning = self.low > 0 and self.witness is not None
        return Report(0, (Found(first, (), 0, None, None),), False, bounds, is_winning=is_winning)

    def _conclusion(self) -> tuple[int, Found]:
        kernel, moves, book, witness = self.kernel, self.moves, self.kernel.book, self.witness
        if self.query.weak and self.high < 0:
            return -1, Found(moves[0], (), -1, "loss", None)
        value = min(self.low, 1) if self.query.weak else self.low
        rivals = moves[:-1] if witness is None else moves[: moves.index(witness)]
        if witness is not None and not (self.query.is_seeded or kernel.traits.has_move_values):
            rivals = []  # their order is by chance, so any best move will do
        if book is not None:
            rivals = [move for move in rivals if book.moves[move].highest >= value]
        move = first_of(kernel, rivals, lambda rival: self._test([rival], value, _TIE).value >= value)
        if move is None:
            move = moves[-1] if witness is None else witness
        if self.query.weak:
            return value, Found(move, (), value, "win" if value else "draw", None)
        # Without a table, each move of the pv is proved anew.
        least = kernel.CHEAP_NODES * (1 if kernel.has_table() else 10)
        replies = kernel.trace(move, value, max(least, kernel.nodes // 100))
        scale = kernel.scale
        if not scale.scored and len(replies) + 1 < (scale.plies(value) or 0):  # callers expect a whole mate
            replies = kernel.trace(move, value, kernel.nodes)
        return value, proven(kernel, move, replies, value)
