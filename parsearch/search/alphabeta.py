"""Fail-soft principal variation search (PVS). This source runs interpreted, and is compiled with each game.

For a true value `t`, a search with the window (alpha, beta) returns `v` such that:

    v <= alpha        means  t <= v
    alpha < v < beta  means  t == v
    v >= beta         means  t >= v

While the search unwinds (see `Progress.unwind_to`), returned values mean nothing, and nothing is stored.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from parsearch.compiler.intrinsics import OwnWords
from parsearch.search.backend import Callback, Table
from parsearch.search.booking import Booking, BookNode
from parsearch.search.chance.expectation import ChanceNode
from parsearch.search.compiling import entry_point, out_of_line
from parsearch.search.constants import (
    EXACT_DEPTH,
    LEGAL,
    LUCKY_MOVER,
    MAX_PLY,
    NARROW,
    NEEDED_TO_SOLVE,
    NOISY,
    QUIET_PLIES,
    SELECTIVE,
    SOLVING,
    favoured_player,
    favours_somebody,
    takes_deeper_values,
    turned_to,
)
from parsearch.search.entry import LOWER, answers, bound_for, pack, split_value, with_mode, work_for
from parsearch.search.graph_history import GraphHistory
from parsearch.search.ordering import MoveOrdering, OrderedNode
from parsearch.search.probing.prober import NoProber, Prober
from parsearch.search.progress import NOWHERE, TOO_DEEP, Progress
from parsearch.search.score import Scale
from parsearch.search.selective.futility import MARGIN_WORDS, FutilityMargins
from parsearch.search.selective.selection import FORCING_DEPTH, NOISY_MOVES, Selection, SelectiveNode
from parsearch.search.sharing.splitter import Splitter
from parsearch.search.solving.learned_order import LearnedOrder, LearningNode
from parsearch.search.solving.lookahead import LOOKAHEAD_WORDS, NARROW_PLIES, Lookahead
from parsearch.search.traits import Traits

_NOBODY = -1


class SearchNode(BookNode, SelectiveNode, ChanceNode, OrderedNode, LearningNode):
    """The fields of all the parts, in one record."""


AnyNode = TypeVar("AnyNode", bound=SearchNode)


class Searcher(Generic[AnyNode]):
    traits: Traits
    scale: Scale
    root: AnyNode
    table: Table[AnyNode]
    ordering: MoveOrdering
    order: LearnedOrder
    lookahead: Lookahead
    selection: Selection
    paths: GraphHistory
    progress: Progress
    splitter: Splitter
    booking: Booking
    prober: Prober
    pacer: Callback  # at every poll
    onlooker: Callback  # at the first from `Progress.next_look` on

    # Set for each job
    table_plies: int
    symmetry_plies: int
    use_null_windows: bool

    # Set by `start`
    mode: int  # at the root
    favoured: int  # the player who wins every line that reaches the horizon, if any

    def __init__(
        self,
        traits: Traits,
        root: AnyNode,
        table: Table[AnyNode],
        splitter: Splitter,
        prober: Prober | NoProber,
        new_callback: Callable[[], Callback],
        new_words: Callable[[int], OwnWords],
    ) -> None:
        self.traits, self.root, self.table, self.splitter = traits, root, table, splitter
        self.prober = prober  # type: ignore[assignment]
        self.pacer, self.onlooker = new_callback(), new_callback()
        self.scale, self.progress = scale, progress = splitter.scale, splitter.progress
        self.ordering = MoveOrdering(traits, new_words)
        self.order = LearnedOrder(traits, scale, table.stream)
        self.lookahead = Lookahead(scale, new_words(LOOKAHEAD_WORDS))
        self.selection = Selection(traits, scale, progress, FutilityMargins(new_words(MARGIN_WORDS)))
        self.booking = Booking(scale, progress, new_callback())
        self.paths = GraphHistory(traits, scale)
        self.table_plies, self.symmetry_plies, self.use_null_windows = MAX_PLY, MAX_PLY, True
        self.mode, self.favoured = EXACT_DEPTH, _NOBODY

    def start(self, mode: int) -> None:
        """Get ready for one search from the root."""
        self.mode = mode
        self.favoured = favoured_player(mode, self.root.mover) if favours_somebody(mode) else _NOBODY
        self.progress.unwind_to = NOWHERE
        self.splitter.start()

    @entry_point
    def search_root(self, depth: int, mode: int, alpha: int, beta: int) -> int:
        self.start(mode)
        self.progress.nodes += 1
        self.root.clear_pv()
        return 0 if self.poll(0) else self.search_interior(self.root, depth, alpha, beta)

    def search(self, node: AnyNode, depth: int, alpha: int, beta: int) -> int:
        """The value of any node below the root."""
        progress = self.progress
        progress.nodes += 1
        if progress.nodes >= progress.next_poll and self.poll(node.ply):
            return 0
        if beta - alpha > 1:
            node.clear_pv()
        is_running = self.traits.input_words != 0 and self.order.is_on and node.parent().is_surveyed
        result = None if is_running else node.result()
        if result is not None:
            return self.final_value(node, result)
        if self.traits.repeats and self.paths.is_repetition(node, self.mode):
            return self.final_value(node, 0)
        if self.prober.is_open and self.is_in_tablebase(node, depth, alpha, beta):
            return self.prober.lowest

        needs_result = depth == SOLVING or alpha >= self.scale.WON or -beta >= self.scale.WON
        if needs_result and not (self.traits.has_bounds and node.parent().children_are_open):
            lowest, highest = self.proven_range(node, depth, alpha)
            if highest <= alpha:
                return highest
            if lowest >= beta:
                return lowest

        if self.traits.has_quiescence and takes_deeper_values(self.mode):
            node.extended = not node.parent().extended and node.is_forcing()
            depth += node.extended
        if depth > 0:
            return self.search_interior(node, depth, alpha, beta)
        if self.favoured != _NOBODY:
            return self.scale.MATE if node.mover == self.favoured else -self.scale.MATE
        if self.traits.has_quiescence:
            return self.quiesce(node, node.ply, alpha, beta)
        progress.evaluations += 1
        return node.evaluate()

    @out_of_line
    def search_interior(self, node: AnyNode, depth: int, alpha: int, beta: int) -> int:
        """Ask the table, the book and the other workers, search the moves if need be, and tell them all."""
        progress, table = self.progress, self.table
        if node.ply >= MAX_PLY:
            progress.unwind_to = TOO_DEEP
            return 0
        self.prepare(node, depth, alpha, beta)
        is_visible = node.parent().split if node.ply > 0 else progress.has_team()
        if node.keyed and table.find(node):
            node.tt_move = table.move
            value = self.scale.from_table(table.value, node.ply, node.lead)
            if self.scale.settles(value, table.bound, alpha, beta) and self.may_use_entry(node):
                if is_visible:
                    self.splitter.pass_on(node, value, table.bound)
                return value

        if self.booking.is_open and self.booking.is_settled(node):
            value = self.booking.settled_value(node)
        elif is_visible and not self.splitter.enter(node):
            value = 0
        elif self.mode == SELECTIVE:
            value = self.search_selectively(node, depth)
        else:
            value = self.search_moves(node, depth)
        if node.shared:
            value = self.splitter.leave(node, value)
        if self.booking.is_open:
            value = self.booking.leave(node, value)

        if self.traits.may_look_ahead and self.lookahead.is_measuring and progress.unwind_to == NOWHERE:
            is_adopted = node.shared and progress.nodes == node.entered
            if not is_adopted:
                self.lookahead.note_size(node, progress.nodes - node.entered)
        if self.traits.input_words and progress.unwind_to == NOWHERE:
            self.order.note_finished(node, value >= beta, progress.nodes - node.entered)
        if node.keyed and progress.unwind_to == NOWHERE:
            stored = self.scale.to_table(value, node.ply, node.lead)
            bound = bound_for(value, node.alpha, node.beta) if self.holds_elsewhere(node, stored) else 0
            table.store(node, stored, bound, progress.nodes - node.entered)
            if progress.nodes - node.entered >= table.stream.least_nodes:
                self.send(node, stored, bound)
        return value

    @out_of_line
    def send(self, node: AnyNode, stored: int, bound: int) -> None:
        narrow, rest = split_value(stored)
        work, saw_draw = work_for(self.progress.nodes - node.entered), int(self.progress.saw_draw)
        self.table.send(node, pack(narrow, bound, node.depth_mode, node.best, work, saw_draw), rest)

    @out_of_line
    def search_selectively(self, node: AnyNode, depth: int) -> int:
        """Futility pruning and the null move, and the move loop only if neither settles the node."""
        selection = self.selection
        selection.assess(node, depth)
        if selection.is_futile(node):
            node.keyed = False
            return node.static
        value = -self.scale.INFINITY
        if self.traits.has_null_moves and selection.wants_null_move(node, depth):
            value = self.search_null_move(node, selection.depth_after_null_move(depth))
        if value < node.beta and self.progress.unwind_to == NOWHERE:
            self.ordering.recall_countermove(node)
            value = self.search_moves(node, selection.depth_for_moves(node, depth), is_selective=True)
        if self.progress.unwind_to == NOWHERE:
            selection.learn(node, depth, value)
        return value

    @out_of_line
    def search_null_move(self, node: AnyNode, depth: int) -> int:
        """What the mover would get by passing, which stands for a lower bound, but proves no win."""
        if not node.descend_by_null_move():
            return -self.scale.INFINITY
        node.is_passing = True
        value = -self.search(node.child(), depth, -node.beta, 1 - node.beta)
        node.is_passing = False
        node.ascend()
        return node.beta if value > self.scale.WON else value

    def search_moves(self, node: AnyNode, depth: int, is_selective: bool = False) -> int:
        """The move loop."""
        alpha, beta = node.alpha, node.beta
        node.generate(NEEDED_TO_SOLVE if depth == SOLVING else LEGAL)
        best = self.survey_moves(node) if depth == SOLVING else -self.scale.INFINITY
        if depth == SOLVING and (best >= beta or self.progress.unwind_to != NOWHERE):
            return best
        self.ordering.put_best_first(node, depth)

        while node.searched < node.count:
            is_late = is_selective and self.selection.is_late(node, depth, best)
            if is_late and not (self.traits.has_quiescence and depth >= FORCING_DEPTH):
                break
            if node.searched > 0 and not node.ranked:
                self.ordering.rank(node, depth)
            node.pick(node.searched)
            if self.traits.has_quiescence and is_late and self.selection.is_quiet_move(node):
                node.searched += 1
                continue
            if node.shared:
                alpha = self.splitter.before_move(node, alpha)

            reduction = self.selection.reduction(node, depth) if is_selective else 0
            value = self.search_move(node, depth if depth == SOLVING else depth - 1, reduction, alpha, beta)
            if self.progress.unwind_to != NOWHERE:
                if self.splitter.resumes(node):
                    continue
                return 0

            node.searched += 1
            if value > best:
                best = value
            if value > alpha:
                node.best = node.table_code()
                if value >= beta:
                    self.ordering.remember_cutoff(node, depth)
                    break
                alpha = value
                node.extend_pv()
                if node.shared:
                    self.splitter.publish(node, value, LOWER)
            elif is_selective:
                self.ordering.remember_failure(node)
        return best

    def survey_moves(self, node: AnyNode) -> int:
        """Before a solve searches them. Returns the best of those that it settles; see `SolvingSearcher`."""
        return -self.scale.INFINITY

    def search_move(self, node: AnyNode, depth: int, reduction: int, alpha: int, beta: int) -> int:
        """The value of the current move for the node's mover. After the first, a null window tests it."""
        is_kept = self.traits.input_words and node.is_surveyed and node.descend_to_kept_child()
        child = node.child() if is_kept else node.descend()
        test = alpha + 1 if node.searched > 0 and self.use_null_windows else beta
        is_same_mover = child.mover == node.mover  # `search_child`, without its call at every node
        low, high = (alpha, test) if is_same_mover else (-test, -alpha)
        value = self.search(child, depth - reduction, low, high)
        value = value if is_same_mover else -value
        if value >= test:
            if reduction > 0:  # the LMR re-search: the same test, at the full depth
                value = self.search_again(child, depth, alpha, test)
            if test <= value < beta:  # the PVS re-search: the move is better, so find by how much
                value = self.search_again(child, depth, alpha, beta)
        node.ascend()
        return value

    @out_of_line
    def search_again(self, child: AnyNode, depth: int, alpha: int, beta: int) -> int:
        if self.progress.unwind_to != NOWHERE:
            return 0
        child.parent().may_postpone = False
        return self.search_child(child, depth, alpha, beta)

    def search_child(self, child: AnyNode, depth: int, alpha: int, beta: int) -> int:
        """The window and the value are those of the parent's mover."""
        sign = 1 if child.mover == child.parent().mover else -1
        low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
        return sign * self.search(child, depth, low, high)

    @out_of_line
    def quiesce(self, node: AnyNode, horizon: int, alpha: int, beta: int) -> int:
        """The value of a running game past the horizon, once the noisy moves are played out."""
        progress = self.progress
        at_limit = node.ply - horizon >= QUIET_PLIES or (self.traits.has_chance and node.list_events())
        forced = not at_limit and node.is_forcing()
        best = -self.scale.INFINITY
        if not forced:
            progress.evaluations += 1
            best = node.evaluate()
            if best >= beta or at_limit:
                return best
        node.keyed = False
        node.generate(LEGAL if forced else NOISY)
        node.rank(0, self.ordering.method, self.ordering.history)
        for index in range(node.count):
            if self.mode == SELECTIVE and index >= NOISY_MOVES and best > -self.scale.WON:
                break
            progress.nodes += 1
            if progress.nodes >= progress.next_poll and self.poll(horizon):
                return 0
            alpha = max(alpha, best)
            node.pick(index)
            child = node.descend()
            sign = 1 if child.mover == node.mover else -1
            result = child.result()
            if result is not None:
                value = sign * self.final_value(child, result)
            elif self.traits.repeats and self.paths.is_quiet_repetition(child, horizon, self.mode):
                value = self.final_value(child, 0)
            elif self.prober.is_open and self.is_in_tablebase(
                child, 0, -self.scale.INFINITY, self.scale.INFINITY
            ):
                value = sign * self.prober.lowest
            else:
                low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
                value = sign * self.quiesce(child, horizon, low, high)
            node.ascend()
            best = max(best, value)
            if best >= beta or progress.unwind_to != NOWHERE:
                break
        return best

    def prepare(self, node: AnyNode, depth: int, alpha: int, beta: int) -> None:
        """Set up a node whose moves may have to be searched."""
        mode = self.mode
        if self.favoured != _NOBODY:
            mode = turned_to(mode, node.mover == self.favoured)
        elif mode == NARROW and node.ply >= NARROW_PLIES:
            mode = EXACT_DEPTH
        node.depth_mode = with_mode(depth, mode)
        node.alpha, node.beta, node.entered = alpha, beta, self.progress.nodes
        node.tt_move = node.best = node.searched = 0
        node.ranked = node.shared = node.split = node.is_passing = False
        if self.traits.has_bounds:
            node.children_are_open = False
        if self.traits.has_null_moves:
            node.follows_pass = node.ply > 0 and (node.parent().is_passing or node.parent().follows_pass)
        node.keyed = 0 < node.ply <= self.table_plies and node.worth_storing()
        if self.traits.input_words:
            node.is_surveyed = False
            if node.keyed and node.has_key:
                return
        if self.traits.has_lead:
            node.lead = 0
        if node.keyed:
            node.identify(node.ply <= self.symmetry_plies, depth == SOLVING)

    @out_of_line
    def poll(self, ply: int) -> bool:
        """Report, and look for news about the nodes above `ply`. True if the search must unwind."""
        self.pacer.run()
        self.progress.poll(self.root, ply)
        if self.progress.nodes >= self.progress.next_look:
            self.onlooker.run()
        has_team = self.progress.has_team()
        self.table.stream.note_team(has_team)
        if has_team and self.progress.unwind_to == NOWHERE:
            if self.table.take_news(self.root):
                self.progress.saw_draw = True
            if self.traits.input_words and self.order.is_on:
                self.order.take_lessons()
            self.splitter.review_path(self.root, ply)
        return self.progress.unwind_to != NOWHERE

    def final_value(self, node: AnyNode, result: int) -> int:
        self.progress.evaluations += 1
        if result == 0:
            self.progress.saw_draw = True
        if self.traits.repeats:
            self.paths.note_ending(node)
        return self.scale.from_table(result + 0, node.ply)  # the sum tells the compiler that it is not None

    @out_of_line
    def is_in_tablebase(self, node: AnyNode, depth: int, alpha: int, beta: int) -> bool:
        """Whether that gives the node a value for this window. It is then the prober's `lowest`."""
        prober = self.prober
        if self.mode >= LUCKY_MOVER or not prober.bound(node):
            return False
        lowest, highest = prober.lowest, prober.highest
        if depth <= 0 and self.favoured != _NOBODY:
            prober.lowest = highest if node.mover == self.favoured else lowest
        elif highest <= alpha or (depth <= 0 and highest < 0):
            prober.lowest = highest
        elif not (lowest == highest or lowest >= beta or (depth <= 0 and lowest > 0)):
            return False
        self.progress.evaluations += 1
        self.progress.saw_draw |= prober.lowest == 0
        return True

    def proven_range(self, node: AnyNode, depth: int, alpha: int) -> tuple[int, int]:
        """Limits on the value of a running game, from the game's own bounds and the distance to a win."""
        scale = self.scale
        lowest, highest = -scale.INFINITY, scale.INFINITY
        if self.traits.has_bounds:
            lowest, highest = node.value_bounds(alpha)
            if depth != SOLVING:  # a horizon can hide the result, so any heuristic score stays possible
                lowest, highest = min(lowest, -scale.WON), max(highest, scale.WON)
        if not scale.scored:
            soonest = scale.MATE - node.ply - 1
            lowest, highest = max(lowest, -soonest), min(highest, soonest)
        return lowest, highest

    def may_use_entry(self, node: AnyNode) -> bool:
        """Whether the entry just found answers the node's question."""
        found, stored = self.table.depth_mode, self.table.value
        if not answers(found, node.depth_mode):
            return False
        return not self.traits.repeats or self.is_estimate(stored) or self.paths.may_use(node, found, stored)

    def holds_elsewhere(self, node: AnyNode, stored: int) -> bool:
        """Whether a node's value may serve wherever its key comes up."""
        if not (self.traits.repeats or self.traits.has_null_moves) or self.is_estimate(stored):
            return True
        return not node.follows_pass and (not self.traits.repeats or self.paths.may_store(node, stored))

    def is_estimate(self, value: int) -> bool:
        return self.mode == SELECTIVE and not self.scale.is_decisive(value)
