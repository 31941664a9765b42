"""A solve that learns its move order returns to the root now and then, to use near it what it has learned.

It keeps its table, so it loses only the work on the path. The workers of a team return together, since each
would otherwise follow the others' claims back to the old line.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from parsearch.search.booking import Learned
from parsearch.search.constants import EXACT_DEPTH, MAX_PLY, SOLVING
from parsearch.search.kernel import Kernel, RootResult
from parsearch.search.query import Query
from parsearch.search.solving.race import Race

_EASY = 0.4  # cheap searches. A solve learns nothing before it has taken so much
_EASY_WITH_OWN_ORDER = 10
_FIRST_ROUND = 0.04  # likewise
_BOOKED = 20  # likewise, for each worker, from one copy of the order for a book to the next
_GROWTH = 1 / 40  # a round takes this part of the nodes of those before it


class Rounds:
    """Those of one solve."""

    def __init__(self, kernel: Kernel, query: Query, *, has_own_order: bool) -> None:
        self._kernel, self._learns = kernel, kernel.traits.input_words > 0 and query.method.deepening
        self._cheap_nodes = query.method.cheap_nodes or kernel.CHEAP_NODES
        self._race = Race() if has_own_order else None
        self._booked_at = kernel.nodes
        order, learned = kernel.searcher.order, kernel.book and kernel.book.learned
        if self._learns and learned and learned.inputs == kernel.name_of_inputs and not order.has_learned():
            order.load(learned.knowledge)

    def search(self, moves: Sequence[int], target: int) -> RootResult:
        """With a null window, for whether one of `moves` reaches `target`."""
        kernel, order = self._kernel, self._kernel.searcher.order
        search = functools.partial(kernel.search_root, moves, SOLVING, EXACT_DEPTH, target - 1, target)
        if not self._learns:
            return search()
        easy = _EASY_WITH_OWN_ORDER if self._race else 0 if order.has_learned() else _EASY
        if (nodes := int(easy * self._cheap_nodes) - kernel.nodes) > 0:
            with kernel.trying_for(nodes):
                return search()
        order.turn_on()
        if kernel.searcher.table_plies < MAX_PLY:  # a return to the root would lose too much
            order.is_on = not self._race
            return search()
        try:
            return self._in_rounds(search)
        finally:
            kernel.searcher.splitter.claims.leave_round()
            self._tell_book()

    def _in_rounds(self, search: Callable[[], RootResult]) -> RootResult:
        kernel, race = self._kernel, self._race
        order, splitter, began = kernel.searcher.order, kernel.searcher.splitter, 0 if race else kernel.nodes
        while True:
            is_learned = splitter.claims.join_round(splitter.salt)
            if race:
                order.is_on = is_learned if kernel.progress.has_team() else race.is_learned_next()
                order.take_finished()
            before = kernel.nodes
            with kernel.trying_for(1 + int(_FIRST_ROUND * self._cheap_nodes + _GROWTH * (before - began))):
                return search()
            if race:
                race.note_round(order.is_on, kernel.nodes - before, order.take_finished())
            if kernel.progress.has_team() and not splitter.claims.is_round_over():
                splitter.claims.end_round(is_learned_next=race is not None and race.is_learned_next())
            self._tell_book()

    def _tell_book(self) -> None:
        kernel, order = self._kernel, self._kernel.searcher.order
        nodes = (kernel.nodes - self._booked_at) // (order.listeners + 1)
        if kernel.book and nodes >= _BOOKED * self._cheap_nodes:
            self._booked_at = kernel.nodes
            kernel.book.tell_of_order(Learned(kernel.name_of_inputs, order.saved()))
