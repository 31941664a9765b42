"""How far a worker has got with its job, and whether it must stop."""

from __future__ import annotations

from parsearch.compiler.intrinsics import Words
from parsearch.search.constants import MAX_PLY, NO_LIMIT
from parsearch.search.node import Node
from parsearch.search.sharing import control

# Where the search is unwinding to, if not to a ply
NOWHERE = MAX_PLY + 1
STOPPED = -1  # out of the root: the job is called off, or its nodes are spent
TOO_DEEP = -2  # out of the root: a line has reached MAX_PLY


class Progress:
    control: Words
    job: int
    is_alone: bool  # whether to search as if no other worker had the job
    nodes: int
    evaluations: int
    node_limit: int
    poll_nodes: int  # from one poll to the next
    next_poll: int
    polled_ply: int
    next_look: int  # when Python wants to see where the search stands
    unwind_to: int
    saw_draw: bool  # whether a drawn game went into any value since the table was empty

    def __init__(self, control_block: Words) -> None:
        self.control = control_block
        self.job = self.nodes = self.evaluations = self.next_poll = self.polled_ply = 0
        self.next_look = NO_LIMIT
        self.node_limit, self.poll_nodes, self.unwind_to = NO_LIMIT, 1, NOWHERE
        self.saw_draw = self.is_alone = False

    def begin(self, job: int, node_limit: int | None, poll_nodes: int) -> None:
        self.job, self.node_limit, self.poll_nodes = job, node_limit or NO_LIMIT, poll_nodes
        self.nodes = self.evaluations = 0
        for word in control.OF_ONE_JOB:
            self.control[word] = 0
        self.control[control.COUNTED_JOB] = job

    def has_team(self) -> bool:
        return self.control[control.TEAM] != 0 and not self.is_alone

    def is_called_off(self) -> bool:
        return self.control[control.JOB] != self.job

    def report_counts(self) -> None:
        self.control[control.NODES] = self.nodes
        self.control[control.EVALUATIONS] = self.evaluations

    def poll(self, root: Node, ply: int) -> None:
        """Tell the engine where the search is, and set `unwind_to` if it must stop."""
        # A poll may walk the whole path, so on a long one it must be rarer.
        self.next_poll = min(self.nodes + max(self.poll_nodes, ply - 32), self.node_limit)
        self.polled_ply = ply
        self.report_counts()
        if self.is_called_off() or self.nodes >= self.node_limit:
            self.unwind_to = STOPPED
        elif ply > 0:
            self.control[control.ROOT_MOVE] = root.move_code()
            self.control[control.REPLY] = root.child().move_code() if ply > 1 else 0
