"""The splitter: how workers that all start at the root divide the tree between them.

A node is *split* once its subtree has proved large. Its children are then *shared*: a worker claims one
before it goes in, and publishes the bound when it comes out. All workers help with the eldest child. They
postpone younger ones that are claimed, and join those only when nothing else is left. No one ever waits.

At a child of a split node, the search calls:

    pass_on      if its own table has the answer; or else
    enter        before the move loop
    before_move  in the loop, and `publish` whenever alpha rises
    resumes      in the loop, when a move's search was cut short
    leave        after the loop

A poll calls `review_path`, which may share any node above it; the last three then apply to that node too.
The splitter steers the search in one way only: it sets `unwind_to` to the node that has something to decide.
"""

from __future__ import annotations

from collections.abc import Callable

from parsearch.compiler.intrinsics import OwnWords
from parsearch.search.compiling import out_of_line
from parsearch.search.constants import SELECTIVE
from parsearch.search.entry import LOWER, bound_for, mode_of
from parsearch.search.graph_history import mark_path_dependent
from parsearch.search.progress import NOWHERE, STOPPED, Progress
from parsearch.search.score import Scale
from parsearch.search.sharing import control
from parsearch.search.sharing.bounds import SharedBounds, job_tag
from parsearch.search.sharing.claims import Claims, eldest_of, is_split
from parsearch.search.sharing.context import WorkerContext
from parsearch.search.sharing.node_types import (
    CROWD,
    SharedNode,
    child_is_cut_node,
    moves_together,
    note_postponed,
)
from parsearch.search.sharing.seal import salt_of, seal_of
from parsearch.search.sharing.waste import Waste

_PARENT_FACTOR = 50  # how much larger a parent must be for its small children to be exported
_CROWDED_NODES = 1000  # of its own in a subtree, up to which one of a crowd leaves it for other work
_RESTARTS = 2  # a claim may name a move that this worker cannot find, so stop following it


class Splitter:
    scale: Scale
    progress: Progress
    bounds: SharedBounds
    claims: Claims
    waste: Waste

    workers: int  # in the pool
    salt: int  # keeps this job's shared keys apart from every other's
    split_nodes: int  # the size from which a subtree is split
    export_nodes: int  # the size from which other hosts hear of it; 0 if there are none
    traced_ply: int  # down to here a move is wanted, so another worker's bound will not do
    is_postponing: bool  # whether the search is unwinding from a child that another worker has

    def __init__(self, scale: Scale, context: WorkerContext, new_words: Callable[[int], OwnWords]) -> None:
        self.scale, self.workers = scale, context.pool_size
        self.progress = progress = Progress(context.control)
        self.bounds = SharedBounds(context, new_words)
        self.claims = Claims(context.bounds, context.worker)
        self.waste = Waste(progress)
        self.salt = self.split_nodes = self.export_nodes = 0
        self.start()

    def begin(self, job: int, split_nodes: int, export_nodes: int) -> None:
        self.salt, self.bounds.job_tag = salt_of(job), job_tag(job)
        self.bounds.stream.begin(self.salt, export_nodes)
        self.split_nodes, self.export_nodes = split_nodes, export_nodes

    def start(self) -> None:
        self.traced_ply, self.is_postponing = -1, False

    # What the search calls

    @out_of_line
    def pass_on(self, node: SharedNode, value: int, bound: int) -> None:
        """Publish a bound that this worker's table had, to spare the others its proof."""
        self.share(node)
        if not self.is_settled(node):
            node.best = node.tt_move
            self.publish(node, value, bound)

    @out_of_line
    def enter(self, node: SharedNode) -> bool:
        """Share and claim `node`. False if it is settled or another worker's, and so not to be searched."""
        self.share(node)
        if self.is_settled(node):
            self.progress.unwind_to = node.ply
            return False
        claim = self.claims.on(node)
        if self.claims.is_rival(claim) and self.postpones(node):
            return False
        node.split = is_split(claim) or 1 << self.bounds.work > 2 * self.split_nodes
        node.tt_move = eldest_of(claim) or self.bounds.move or node.tt_move
        if claim == 0:
            self.claims.make(node, 0)
        return True

    @out_of_line
    def before_move(self, node: SharedNode, alpha: int) -> int:
        """Fall in with the other workers. Returns alpha, which their work may have raised."""
        self.waste.note_move(node)
        together = moves_together(
            node, self.progress.nodes - node.entered, self.workers, self.export_nodes != 0
        )
        node.may_postpone = together <= node.searched < node.count - node.postponed
        if self.workers >= CROWD and node.searched >= node.count - node.postponed:
            self.draw_postponed_move(node)
        if node.searched == 0:
            eldest = self.agree_on_eldest(node)
            if eldest != node.table_code() and node.promote(0, eldest):
                node.pick(0)
        elif node.beta - alpha > 1:
            self.bounds.find(node)
            if self.bounds.bound & LOWER != 0:  # to just under it, so that their move still enters the pv
                return max(alpha, min(self.found_value(node), node.beta) - 1)
        return alpha

    @out_of_line
    def publish(self, node: SharedNode, value: int, bound: int) -> None:
        stored, nodes = self.scale.to_table(value, node.ply, node.lead), self.progress.nodes - node.entered
        is_for_hosts = self.export_nodes != 0 and self.is_for_hosts(node)
        self.bounds.publish(node, stored, bound, nodes, self.progress.saw_draw, is_for_hosts)

    @out_of_line
    def resumes(self, node: SharedNode) -> bool:
        """Whether the unwinding ends in the move loop of `node`, which then picks a move anew."""
        if self.progress.unwind_to != node.ply:
            return False
        if self.is_postponing:
            self.is_postponing = False
            note_postponed(node)
            if not node.is_chance:
                node.postpone(node.searched)
        elif self.is_settled(node):
            return False
        self.progress.unwind_to = NOWHERE
        return True

    @out_of_line
    def leave(self, node: SharedNode, value: int) -> int:
        """Give up the claim. Returns the node's value: `value`, or the bound that settled the node."""
        is_adopted = self.progress.unwind_to == node.ply
        if is_adopted:
            value = self.adopt(node)
        elif self.progress.unwind_to == NOWHERE:
            self.publish(node, value, bound_for(value, node.alpha, node.beta))
        if self.progress.unwind_to == NOWHERE and value >= node.beta:
            self.waste.note_cutoff(node, is_adopted)
        self.claims.release(node)
        return value

    @out_of_line
    def review_path(self, root: SharedNode, ply: int) -> None:
        """Split the nodes above `ply` that have grown large, and unwind to the first that is overtaken."""
        progress, node = self.progress, root
        if self.claims.is_round_over():
            progress.unwind_to = STOPPED
            return
        if self.export_nodes != 0:
            self.bounds.take_news()
        while node.ply < ply:
            if not node.shared:
                self.share(node)
            if self.is_settled(node):
                progress.control[control.CUTS] += 1
                self.waste.note_overtaken(node, ply)
                progress.unwind_to = node.ply
                return
            if self.export_nodes != 0 and self.yields_to_rival(node):
                return
            if not node.split and progress.nodes - node.entered < self.split_nodes:
                return
            node.split = True
            is_at_eldest = node.ply >= self.traced_ply and node.searched == 0 and node.restarts < _RESTARTS
            if is_at_eldest and not node.is_passing and self.agree_on_eldest(node) != node.table_code():
                node.restarts += 1
                progress.unwind_to = node.ply
                return
            node = node.child()

    def enter_traced(self, node: SharedNode) -> None:
        """Like `enter`, for a node of the pv, which every worker must search for itself."""
        self.traced_ply = node.ply
        self.share(node)  # even when alone: a worker that joins later makes keys below from these
        node.shared = node.split = self.progress.has_team()
        if node.shared:
            self.bounds.find(node)
            node.tt_move = self.bounds.move or node.tt_move

    def leave_traced(self, node: SharedNode) -> None:
        node.may_postpone = False  # it stays on the path, but its move loop is over
        if node.shared:
            self.claims.release(node)

    # The steps of those

    @out_of_line
    def share(self, node: SharedNode) -> None:
        is_told_by_key = node.keyed and node.reversible == 0 and not node.follows_pass
        node.by_position = is_told_by_key and node.key_by_position(self.salt)
        if node.ply > 0 and not node.by_position:
            node.key_by_path(self.salt)
        node.is_cut_node = node.ply > max(0, self.traced_ply) and child_is_cut_node(node.parent(), node)
        node.shared, node.may_postpone, node.is_ahead = True, False, False
        node.postponed = node.postponed_places = node.restarts = node.ahead_nodes = 0
        self.progress.control[control.SHARED_NODES] += 1

    @out_of_line
    def is_settled(self, node: SharedNode) -> bool:
        """Look for a shared bound, and tell whether it ends the search of `node`."""
        self.bounds.find(node)
        is_enough = self.scale.settles(self.found_value(node), self.bounds.bound, node.alpha, node.beta)
        return is_enough and node.ply > self.traced_ply

    def found_value(self, node: SharedNode) -> int:
        return self.scale.from_table(self.bounds.value, node.ply, node.lead)

    def adopt(self, node: SharedNode) -> int:
        """Take over the bound that `is_settled` has just found."""
        self.progress.unwind_to = NOWHERE
        self.progress.saw_draw = self.progress.saw_draw or self.bounds.saw_draw
        self.progress.control[control.ADOPTED] += self.bounds.is_foreign
        node.best = self.bounds.move if node.ply > 0 else 0
        node.clear_pv()  # the value may be exact, and from a move that this worker has not got to
        mark_path_dependent(node)  # for all that this worker knows
        return self.found_value(node)

    def yields_to_rival(self, node: SharedNode) -> bool:
        """Postpone a node where another host's claim has won. Hosts that both stayed would keep in step."""
        return self.claims.is_rival(self.claims.on(node)) and self.postpones(node)

    def postpones(self, node: SharedNode) -> bool:
        """Unwind to the nearest node above with other work to do, if there is one. It is in its move loop.

        A few workers of one host can divide a small subtree, so they leave only its own move for later.
        """
        while node.ply > 0:
            node = node.parent()
            if node.may_postpone:
                self.progress.unwind_to, self.is_postponing = node.ply, True
                return True
            is_crowded = self.workers >= CROWD and self.progress.nodes - node.entered <= _CROWDED_NODES
            if self.export_nodes == 0 and not is_crowded:
                break
        return False

    def draw_postponed_move(self, node: SharedNode) -> None:
        """By lot. If a crowd all joined the first, only the siblings along one line would ever be at work."""
        if mode_of(node.depth_mode) != SELECTIVE:  # there, a move's turn tells how far to reduce it
            lot = seal_of(node.key_a, self.claims.worker) >> 32
            node.bring_forward(node.searched + lot % (node.count - node.searched), node.searched)
            node.pick(node.searched)

    def agree_on_eldest(self, node: SharedNode) -> int:
        """The move that all workers search first here. Apart, each would prove a cutoff its own way."""
        claim = self.claims.on(node)
        eldest = eldest_of(claim) or node.table_code()
        if eldest_of(claim) == 0 or (node.split and not is_split(claim)):
            self.claims.make(node, eldest)
        return eldest

    def is_for_hosts(self, node: SharedNode) -> bool:
        """Whether its subtree is large, or its parent's very large."""
        nodes = self.progress.nodes
        around = node.parent() if node.ply > 0 else node
        size = max(nodes - node.entered, (nodes - around.entered) // _PARENT_FACTOR)
        return node.ply <= 1 or size >= self.export_nodes
