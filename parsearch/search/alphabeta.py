"""Fail-soft alpha-beta with null windows. This source runs interpreted, and is compiled with each game.

For a true value `t`, a search with the window (alpha, beta) returns `v` such that:

    v <= alpha        means  t <= v
    alpha < v < beta  means  t == v
    v >= beta         means  t >= v

While `unwind_to` is set, returned values mean nothing, and nothing is stored.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from parsearch.search.constants import (
    ANY_DEPTH,
    BY_EXPERIENCE,
    BY_VALUE,
    CODES,
    FAVOUR_0,
    LEGAL,
    LOWER,
    MAX_PLY,
    NEEDED_TO_SOLVE,
    NOISY,
    NOWHERE,
    OUT,
    QUIET_PLIES,
    SOLVING,
    UPPER,
    settles,
)
from parsearch.search.graph_history import PathRules
from parsearch.search.sharing import control
from parsearch.search.sharing.splitter import PATIENCE, Splitter

if TYPE_CHECKING:
    from parsearch.search.backend import Node, Table, Words

HISTORY_WORDS = 2 * CODES
_HISTORY_LIMIT = 1 << 24


class Searcher(Splitter, PathRules):
    # What the backend knows of the game and of its own values
    INFINITY: int
    HAS_BOUNDS: bool
    HAS_MOVE_VALUES: bool
    HAS_QUIESCENCE: bool

    table: Table
    history: Words
    table_plies: int
    use_symmetry: bool
    use_null_windows: bool
    ordering: int
    too_deep: bool

    def search_root(self, depth: int, alpha: int, beta: int) -> int:
        self.nodes += 1
        self.traced_ply = -1
        self.root().patience = 1
        self.root().clear_line()
        return 0 if self.poll(0) else self.search_interior(self.root(), depth, alpha, beta)

    def trace_root(self, value: int) -> int:
        return self.trace_solution(self.root(), value)

    def search(self, node: Node, depth: int, alpha: int, beta: int) -> int:
        self.nodes += 1
        if self.nodes >= self.next_poll and self.poll(node.ply):
            return 0
        if beta - alpha > 1:
            node.clear_line()
        result = node.result()
        if result is not None:
            return self.final_value(node, result)
        if self.DRAW_AT != 0 and self.is_repetition(node):
            self.path_draws += 1
            return self.final_value(node, 0)

        if depth == SOLVING or alpha >= self.WON or beta <= -self.WON:
            lowest, highest = self.proven_range(node, depth, alpha)
            if highest <= alpha:
                return highest
            if lowest >= beta:
                return lowest

        if self.HAS_QUIESCENCE and self.mode == ANY_DEPTH:
            node.extended = not node.parent().extended and node.is_forcing()
            depth += node.extended
        if depth > 0:
            return self.search_interior(node, depth, alpha, beta)
        if self.mode >= FAVOUR_0:
            return self.TOP if node.mover() == self.mode - FAVOUR_0 else -self.TOP
        if self.HAS_QUIESCENCE:
            return self.quiesce(node, node.ply, alpha, beta)
        self.evaluations += 1
        return node.evaluate()

    def search_interior(self, node: Node, depth: int, alpha: int, beta: int) -> int:
        """Ask the table and the other workers, search the moves if need be, and tell both."""
        if node.ply >= MAX_PLY:
            self.too_deep, self.unwind_to = True, OUT
            return 0
        self.prepare(node, depth, alpha, beta)
        hint = 0
        if node.keyed and self.table.find(node):
            hint = self.table.hint
            value = self.from_stored(self.table.value, node.ply)
            if settles(value, self.table.bound, alpha, beta) and self.may_use_entry(node):
                if node.ply > 0 and node.parent().split and node.path_free:
                    self.pass_on(node, value, self.table.bound, hint)
                return value

        path_draws = self.path_draws
        is_visible = node.parent().split if node.ply > 0 else self.control[control.TEAM] != 0
        if is_visible and not self.enter(node):
            if self.postponed:
                return 0
            self.path_draws += not node.path_free
            value = self.adopt(node)
        else:
            value = self.expand(node, depth, (self.shared.hint or hint) if is_visible else hint)
        bound = LOWER * (value > alpha) + UPPER * (value < beta)
        if node.shared:
            if self.unwind_to == NOWHERE:
                self.publish(node, value, bound)
            self.leave(node)
        if node.keyed and self.unwind_to == NOWHERE:
            stored = self.to_stored(value, node.ply)
            if not (node.path_free or self.left_path_alone(node, depth, stored, path_draws)):
                bound = 0
            self.table.store(node, stored, bound, self.nodes - node.entered)
        if node.path_free:
            self.path_draws = path_draws
        return value

    def prepare(self, node: Node, depth: int, alpha: int, beta: int) -> None:
        node.label = depth * 4 + self.mode
        node.alpha, node.beta = alpha, beta
        node.entered = self.nodes
        node.shared = node.split = node.may_postpone = node.prefers_own = False
        node.best = node.restarts = 0
        node.path_free = self.DRAW_AT == 0 or self.is_path_free(node, depth)
        node.keyed = 0 < node.ply <= self.table_plies and node.worth_storing()
        if node.keyed:
            node.identify(self.use_symmetry)

    def expand(self, node: Node, depth: int, hint: int) -> int:
        """Search the node's moves."""
        alpha, beta = node.alpha, node.beta
        count = node.generate(NEEDED_TO_SOLVE if depth == SOLVING else LEGAL)
        look_ahead = depth == SOLVING and node.keyed
        look_ahead = look_ahead and self.table.prefetch_children(node, self.use_symmetry)
        # A cutoff by the table's move saves ranking the others.
        ranked = look_ahead or hint == 0 or self.ordering != BY_EXPERIENCE or not node.promote(0, hint)
        # Near a game's end, what worked elsewhere says less than the game's own order.
        ordering = BY_VALUE if depth == SOLVING and self.HAS_MOVE_VALUES else self.ordering
        if ranked:
            node.rank(0, ordering, self.history)
        if look_ahead:
            value = self.best_stored_child(node, count)
            if value >= beta:
                return value
            if hint != 0:
                node.promote(0, hint)

        best = -self.INFINITY
        searched = postponed = 0
        while searched < count:
            if searched > 0 and not ranked:
                node.rank(searched, ordering, self.history)
                ranked = True
            node.pick(searched)
            node.searched = searched
            if node.shared:
                if searched == 0:
                    self.follow_eldest(node)
                elif beta - alpha > 1:
                    alpha = self.tighten(node, alpha)
                node.may_postpone = searched >= node.patience and searched + postponed < count
                node.prefers_own = node.may_postpone and self.export_nodes != 0

            value = self.search_move(node, depth if depth == SOLVING else depth - 1, alpha, beta)

            if self.unwind_to != NOWHERE:
                if self.unwind_to != node.ply:
                    return 0
                self.unwind_to = NOWHERE
                self.shared.find(node)
                if node.ply > self.traced_ply and self.is_settled(node):
                    self.path_draws += not node.path_free
                    return self.adopt(node)
                continue
            if self.postponed:
                self.postponed = False
                node.postpone(searched)
                postponed += 1
                continue
            searched += 1
            best = max(best, value)
            if value > alpha:
                node.best = node.table_code()
                if value >= beta:
                    if ordering == BY_EXPERIENCE:
                        self.remember_cutoff(node, depth)
                    break
                alpha = value
                node.extend_line()
                if node.shared:
                    self.publish(node, value, LOWER)
        return best

    def search_move(self, node: Node, depth: int, alpha: int, beta: int) -> int:
        """The value of the current move, for the node's mover. A younger move is first only tested."""
        mover = node.mover()
        child = node.descend()
        sign = 1 if child.mover() == mover else -1
        upto = alpha + 1 if node.searched > 0 and self.use_null_windows else beta
        expects_cutoff = node.patience > 1 and node.searched < node.patience
        child.patience = PATIENCE if upto - alpha == 1 and expects_cutoff == (sign > 0) else 1
        while True:
            low, high = (alpha, upto) if sign > 0 else (-upto, -alpha)
            value = sign * self.search(child, depth, low, high)
            if value < upto or value >= beta or self.unwind_to != NOWHERE or self.postponed:
                break
            upto, child.patience = beta, 1
            node.may_postpone = node.prefers_own = False
        node.ascend()
        return value

    def quiesce(self, node: Node, horizon: int, alpha: int, beta: int) -> int:
        """The value of a running game past the horizon, once the noisy moves are played out."""
        at_limit = node.ply - horizon >= QUIET_PLIES
        forced = not at_limit and node.is_forcing()
        best = -self.INFINITY
        if not forced:
            self.evaluations += 1
            best = node.evaluate()
            if best >= beta or at_limit:
                return best
        node.keyed = False
        count = node.generate(LEGAL if forced else NOISY)
        node.rank(0, self.ordering, self.history)
        mover = node.mover()
        for index in range(count):
            self.nodes += 1
            if self.nodes >= self.next_poll and self.poll(horizon):
                return 0
            alpha = max(alpha, best)
            node.pick(index)
            child = node.descend()
            sign = 1 if child.mover() == mover else -1
            result = child.result()
            if result is not None:
                value = sign * self.final_value(child, result)
            else:
                low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
                value = sign * self.quiesce(child, horizon, low, high)
            node.ascend()
            best = max(best, value)
            if best >= beta or self.unwind_to != NOWHERE:
                break
        return best

    def trace_solution(self, node: Node, value: int) -> int:
        """Make each node's current move a perfect one, from `node` down. Returns the ply it got to."""
        if node.result() is not None or node.ply >= MAX_PLY:
            return node.ply
        self.prepare(node, SOLVING, value - 1, value)
        hint = self.table.hint if node.keyed and self.table.find(node) else 0
        self.traced_ply, node.patience = node.ply, 1
        self.share(node)  # even when alone: a worker that joins later makes keys below from these
        node.shared = self.control[control.TEAM] != 0
        if node.shared:
            self.shared.find(node)
            node.split, hint = True, self.shared.hint or hint
        reaches_value = self.expand(node, SOLVING, hint) >= value
        if node.shared:
            self.leave(node)
        if not reaches_value or self.unwind_to != NOWHERE:
            return node.ply
        mover = node.mover()
        child = node.descend()
        reached = self.trace_solution(child, value if child.mover() == mover else -value)
        node.ascend()
        return reached

    # Values

    def final_value(self, node: Node, result: int) -> int:
        self.evaluations += 1
        if result == 0:
            self.shared.saw_draw = True
        if self.PLY_LIMIT != 0 and node.reversible_plies() >= self.PLY_LIMIT:
            self.path_draws += 1
        return self.from_stored(result, node.ply)

    def proven_range(self, node: Node, depth: int, alpha: int) -> tuple[int, int]:
        """Limits on the value of a running game, from the game's own bounds and the distance to a win."""
        lowest, highest = -self.INFINITY, self.INFINITY
        if self.HAS_BOUNDS:
            lowest, highest = node.value_bounds(alpha)
            if depth != SOLVING:  # a horizon can hide the result, so any heuristic score stays possible
                lowest, highest = min(lowest, -self.WON), max(highest, self.WON)
        if not self.SCORED:
            soonest = self.TOP - node.ply - 1
            lowest, highest = max(lowest, -soonest), min(highest, soonest)
        return lowest, highest

    # The table

    def may_use_entry(self, node: Node) -> bool:
        label = self.table.label
        if self.mode != ANY_DEPTH:
            return label == node.label and node.path_free
        if label & 3 != ANY_DEPTH or label < node.label:
            return False
        return (
            self.DRAW_AT == 0
            or node.reversible_plies() == 0
            or self.is_clear_of_draws(node, label >> 2, self.table.value)
        )

    def best_stored_child(self, node: Node, count: int) -> int:
        """A value that the table proves for some move, which becomes the current one if it cuts off."""
        for index in range(count):
            if self.table.find_child(node, index) and self.table.bound & LOWER != 0:
                value = self.from_stored(self.table.value, node.ply + 1)
                if value >= node.beta:
                    node.best = node.table_code()
                    return value
        return -self.INFINITY

    def remember_cutoff(self, node: Node, depth: int) -> None:
        code = node.move_code()
        if node.killer != code:
            node.killer, node.second_killer = code, node.killer
        place = node.mover() * CODES + code
        self.history[place] += 1 if depth == SOLVING else depth * depth
        if self.history[place] >= _HISTORY_LIMIT:
            for place in range(HISTORY_WORDS):
                self.history[place] //= 16
