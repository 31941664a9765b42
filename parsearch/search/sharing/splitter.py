"""The splitter: how workers that all start at the root divide the tree between them.

A node is *split* once its subtree has proved large. Its children are then *shared*: a worker claims one
before it goes in, and publishes the bound when it comes out. All workers help with the eldest child. They
postpone younger ones that are claimed, and join those only when nothing else is left. No one ever waits.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from parsearch.search.constants import LOWER, NOWHERE, OUT, settles
from parsearch.search.sharing import control
from parsearch.search.sharing.bounds import SharedBounds, claimant, eldest_of, is_split

if TYPE_CHECKING:
    from parsearch.search.backend import Node, Words

PATIENCE = 3
"""Where a cutoff is expected, all workers stay together for this many moves, since any may give it."""

_PARENT_FACTOR = 50  # how much larger a parent must be for its small children to be exported
_RESTARTS = 2  # a claim may name a move that this worker cannot find, so stop following it


class Splitter:
    """The part of a worker's search that concerns the engine and the other workers."""

    WON: int  # values above this are wins; the backend sets it
    SCORED: bool

    control: Words
    shared: SharedBounds
    job: int
    salt: int  # keeps this job's shared keys apart from every other's
    split_nodes: int  # the size from which a subtree is split
    export_nodes: int  # the size from which other hosts hear of it; 0 if there are none
    poll_nodes: int

    nodes: int
    evaluations: int
    node_limit: int
    next_poll: int
    unwind_to: int
    postponed: bool
    traced_ply: int  # down to here a move is wanted, so another worker's bound will not do

    def root(self) -> Node:
        raise NotImplementedError

    def tick(self) -> None:
        """Called at every poll; a simulation takes turns here."""
        raise NotImplementedError

    def poll(self, ply: int) -> bool:
        """Report, and look for news about the nodes above `ply`. True if the search must unwind."""
        self.tick()
        # A poll may walk the whole path, so on a long one it must be rarer.
        self.next_poll = min(self.nodes + max(self.poll_nodes, ply - 32), self.node_limit)
        self.control[control.NODES] = self.nodes
        self.control[control.EVALUATIONS] = self.evaluations
        if self.control[control.JOB] != self.job or self.nodes >= self.node_limit:
            self.unwind_to = OUT
        elif ply > 0:
            node = self.root()
            self.control[control.ROOT_MOVE] = node.move_code()
            self.control[control.REPLY] = node.child().move_code() if ply > 1 else 0
            if self.control[control.TEAM] != 0:
                self.review_path(node, ply)
        return self.unwind_to != NOWHERE

    def review_path(self, node: Node, ply: int) -> None:
        """Split the nodes that have grown large, and stop at the first that others have overtaken."""
        while node.ply < ply:
            if not node.shared:
                self.share(node)
            self.shared.find(node)
            if node.ply > self.traced_ply and self.is_settled(node):
                self.control[control.CUTS] += 1
                self.unwind_to = node.ply
                return
            if node.ply > 0 and self.has_lost_claim(node):
                self.unwind_to = node.ply - 1
                return
            if not node.split:
                if self.nodes - node.entered < self.split_nodes:
                    return
                node.split = True
            if node.ply >= self.traced_ply and node.searched == 0 and node.restarts < _RESTARTS:
                mine = node.table_code()
                if self.agree_on_eldest(node, mine) != mine:
                    node.restarts += 1
                    self.unwind_to = node.ply
                    return
            node = node.child()

    def share(self, node: Node) -> None:
        node.by_position = node.keyed and node.path_free and node.key_by_position(self.salt)
        if node.ply > 0 and not node.by_position:
            node.key_by_path(self.salt)
        node.shared = True

    def enter(self, node: Node) -> bool:
        """Share a child of a split node. False if it is settled or, with `postponed` set, taken."""
        self.share(node)
        self.shared.find(node)
        if self.is_settled(node):
            return False
        claim = self.shared.claim_on(node)
        if node.ply > 0 and self.belongs_to_another(node.parent(), claim):
            self.postponed = True
            return False
        node.split = is_split(claim) or 1 << self.shared.work > 2 * self.split_nodes
        if claim == 0:
            self.shared.claim(node, 0)
        return True

    def belongs_to_another(self, parent: Node, claim: int) -> bool:
        if claim != 0:
            return parent.may_postpone and claimant(claim) != self.shared.worker
        return parent.prefers_own and 0 != self.shared.owner != self.shared.worker & 0xFF

    def has_lost_claim(self, node: Node) -> bool:
        """Whether a rival claim on this younger child has won. Hosts that both stayed would keep in step."""
        if not node.parent().prefers_own:
            return False
        claim = self.shared.claim_on(node)
        return claim != 0 and claimant(claim) != self.shared.worker

    def agree_on_eldest(self, node: Node, proposal: int) -> int:
        """The move that all workers search first here. Apart, each would prove a cutoff its own way."""
        claim = self.shared.claim_on(node)
        eldest = eldest_of(claim) or proposal
        if eldest_of(claim) == 0 or (node.split and not is_split(claim)):
            self.shared.claim(node, eldest)
        return eldest

    def is_settled(self, node: Node) -> bool:
        """Whether the bound that `shared.find` found ends the search of `node`."""
        return settles(
            self.from_stored(self.shared.value, node.ply), self.shared.bound, node.alpha, node.beta
        )

    def tighten(self, node: Node, alpha: int) -> int:
        """Raise alpha to just under what others have proved, so that their move still enters the line."""
        self.shared.find(node)
        if self.shared.bound & LOWER == 0:
            return alpha
        return max(alpha, min(self.from_stored(self.shared.value, node.ply), node.beta) - 1)

    def publish(self, node: Node, value: int, bound: int) -> None:
        work = (self.nodes - node.entered).bit_length()
        self.export(node, self.shared.publish(node, self.to_stored(value, node.ply), bound, node.best, work))

    def follow_eldest(self, node: Node) -> None:
        eldest = self.agree_on_eldest(node, node.table_code())
        if eldest != node.table_code() and node.promote(0, eldest):
            node.pick(0)

    def adopt(self, node: Node) -> int:
        """Take over the bound that another worker found for `node`."""
        node.best = self.shared.hint if node.ply > 0 else 0
        self.control[control.ADOPTED] += self.shared.owner != self.shared.worker & 0xFF
        self.leave(node)
        node.shared = False
        return self.from_stored(self.shared.value, node.ply)

    def pass_on(self, node: Node, value: int, bound: int, hint: int) -> None:
        """Publish a bound that this worker's table had, to spare the others its proof."""
        self.share(node)
        self.shared.find(node)
        if not self.is_settled(node):
            node.best = hint
            self.publish(node, value, bound)

    def leave(self, node: Node) -> None:
        self.shared.release(node)

    def export(self, node: Node, place: int) -> None:
        """List a bound's place for the other hosts, if its subtree is large or its parent's very large."""
        if self.export_nodes == 0:
            return
        around = node.parent() if node.ply > 0 else node
        size = max(self.nodes - node.entered, (self.nodes - around.entered) // _PARENT_FACTOR)
        if node.ply <= 1 or size >= self.export_nodes:
            count = self.control[control.EXPORTS]
            self.control[control.EXPORT_RING + count % control.EXPORT_SLOTS] = place
            self.control[control.EXPORTS] = count + 1

    def to_stored(self, value: int, ply: int) -> int:
        """Count a win's distance from the node rather than the root, so that it holds at any ply."""
        if self.SCORED or -self.WON < value < self.WON:
            return value
        return value + ply if value > 0 else value - ply

    def from_stored(self, value: int, ply: int) -> int:
        return self.to_stored(value, -ply)
