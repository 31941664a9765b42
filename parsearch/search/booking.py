"""When the search asks a book about a node, and when it tells the book. A `BookLink` does the talking.

Both take far longer than a node does. So only large subtrees are written, each with the nodes above it.
A node is asked about if its parent is in the book or has taken long. A solve that goes on from the book also
asks about all nodes near the root, since lines transpose: as deep as its allowance of questions reaches.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol

from parsearch.search.backend import Callback
from parsearch.search.compiling import out_of_line
from parsearch.search.constants import SOLVING, takes_deeper_values
from parsearch.search.entry import LOWER, PROVING, UPPER, bound_for, depth_of, mode_of
from parsearch.search.graph_history import PathNode, mark_path_dependent
from parsearch.search.progress import NOWHERE, Progress
from parsearch.search.score import Scale

ASK, TELL, TELL_ALONE = range(3)

_LONG = 16  # times the size of a large subtree
_QUESTIONS = 8  # that may be asked without such a reason in the time of a large subtree


class Known(NamedTuple):
    """What a book has proved of the root or of one of its moves, in values."""

    lowest: int
    highest: int
    work: int
    guess: int | None


class Learned(NamedTuple):
    """What a solve has learned of the order of moves."""

    inputs: str
    """Names how its program turns a position into bits. Any other has no use for it."""
    knowledge: bytes


class BookLink(Protocol):
    """One job's way to a book."""

    is_empty: bool
    has_root: bool
    root: Known
    moves: list[Known]
    """There are none where chance moves next."""
    learned: Learned | None

    def serve(self) -> None:
        """Carry out the call that stands in the fields of the `Booking`."""

    def tell_of_root(self, moves: list[int], lowest: int, highest: int) -> None: ...

    def tell_of_guess(self, value: int) -> None: ...

    def tell_of_order(self, learned: Learned) -> None: ...


class BookNode(PathNode):
    in_book: bool  # if so, the next two are what the book has proved
    lowest: int
    highest: int
    leads_to_book: bool  # whether it is there for a subtree so large that its children may be too
    noted_move: int  # the code of the move that the book has been told to try first; -1 for none
    has_new_move: bool  # whether the book has yet to hear of that


class Booking:
    scale: Scale
    progress: Progress
    callback: Callback

    # Set for each job
    is_open: bool
    reads: bool
    goes_on: bool  # whether the book had the root
    large_nodes: int
    asked: int
    asked_plies: int

    # The call. Its values count from its node, as a table's do
    kind: int
    ply: int
    is_found: bool
    lowest: int
    highest: int
    move: int
    work: int

    def __init__(self, scale: Scale, progress: Progress, callback: Callback) -> None:
        self.scale, self.progress, self.callback = scale, progress, callback

    def begin(self, book: BookLink | None, large_nodes: int) -> None:
        self.is_open, self.large_nodes = book is not None, large_nodes
        self.reads, self.goes_on = (not book.is_empty, book.has_root) if book else (False, False)
        self.asked = self.asked_plies = 0
        if book is not None:
            self.callback.attach(book.serve)

    def is_settled(self, node: BookNode) -> bool:
        """Ask about the node if that is worth while. True if `leave` can then give its value unsearched."""
        node.noted_move, node.in_book = -1, False
        if node.ply == 0:
            return False
        node.leads_to_book = False
        return self.reads and (node.ply <= self.asked_plies or self.is_near_book(node)) and self.look_up(node)

    def is_near_book(self, node: BookNode) -> bool:
        parent = node.parent()
        return parent.leads_to_book or self.progress.nodes - parent.entered >= _LONG * self.large_nodes

    @out_of_line
    def look_up(self, node: BookNode) -> bool:
        if not (self.is_worth_asking(node) and self.ask(node)):
            return False
        node.in_book, node.leads_to_book = True, self.work >= self.large_nodes.bit_length()
        if node.leads_to_book and self.goes_on and self.has_allowance():
            self.asked_plies = max(self.asked_plies, node.ply)
        node.tt_move = abs(self.move) or node.tt_move
        if node.lowest < node.beta and node.highest > node.alpha and node.lowest < node.highest:
            return False
        node.best = max(self.move, 0)
        node.entered -= 1 << min(self.work, 40) >> 1  # so that the table knows the entry's worth
        return True

    def leave(self, node: BookNode, value: int) -> int:
        """Tell the book what is new. Returns `value`, held to what the book has proved."""
        if node.in_book or self.progress.nodes - node.entered >= self.large_nodes:
            return self.reconcile(node, value)
        return value

    @out_of_line
    def reconcile(self, node: BookNode, value: int) -> int:
        if node.ply == 0 or self.progress.unwind_to != NOWHERE:
            return value
        if node.in_book and not node.lowest < value < node.highest:
            value = max(node.lowest, min(value, node.highest))
            self.progress.saw_draw = self.progress.saw_draw or value == 0
            mark_path_dependent(node)
        nodes = self.progress.nodes - node.entered
        if (nodes >= self.large_nodes or node.leads_to_book) and node.depth_mode == PROVING:
            if self.goes_on and self.has_allowance():
                self.asked_plies = max(self.asked_plies, min(self.asked_plies + 1, node.ply))
            bound = bound_for(value, node.alpha, node.beta)
            if (
                not node.in_book
                or (bound & LOWER != 0 and value > node.lowest)
                or (bound & UPPER != 0 and value < node.highest)
            ):
                self.tell(node, value, bound, nodes)
        return value

    def enter_line(self, node: BookNode) -> None:
        """For a node whose moves are gone through without a call of `is_settled`."""
        if node.ply > 0:
            node.noted_move, node.leads_to_book = -1, self.reads

    def settled_value(self, node: BookNode) -> int:
        return node.lowest if node.lowest > node.alpha else node.highest

    def is_worth_asking(self, node: BookNode) -> bool:
        parent, is_solving = node.parent(), depth_of(node.depth_mode) == SOLVING
        if is_solving and node.ply <= self.asked_plies and not parent.leads_to_book:
            self.asked += 1
            self.asked_plies -= node.ply == self.asked_plies and not self.has_allowance()
            return True
        if not self.is_near_book(node):
            return False
        if is_solving:
            return True
        # A proof may stand in for a heuristic score only where a deeper value may.
        if not takes_deeper_values(mode_of(node.depth_mode)) or node.reversible != 0 or node.follows_pass:
            return False
        may_ask = self.has_allowance()
        self.asked += may_ask and node.ply > 1
        return may_ask or node.ply == 1

    def has_allowance(self) -> bool:
        return self.asked * self.large_nodes < _QUESTIONS * self.progress.nodes

    def ask(self, node: BookNode) -> bool:
        self.kind, self.ply, self.is_found = ASK, node.ply, False
        self.callback.run()
        if not self.is_found:
            return False
        node.lowest = self.scale.from_table(self.lowest, node.ply)
        node.highest = self.scale.from_table(self.highest, node.ply)
        return True

    @out_of_line
    def tell_exact(self, node: BookNode, value: int) -> None:
        """Of a node on the pv."""
        self.lowest = self.highest = self.scale.to_table(value, node.ply)
        self.kind, self.ply, self.move, self.work = TELL_ALONE, node.ply, 0, 1
        self.callback.run()

    def tell(self, node: BookNode, value: int, bound: int, nodes: int) -> None:
        stored, infinity = self.scale.to_table(value, node.ply), self.scale.INFINITY
        self.lowest = stored if bound & LOWER != 0 else -infinity
        self.highest = stored if bound & UPPER != 0 else infinity
        self.kind, self.ply, self.move, self.work = TELL, node.ply, node.best, nodes.bit_length()
        above = node.parent()
        while above.ply > 0:  # the client notes those whose move is new to the book
            code = above.table_code()
            above.has_new_move, above.noted_move = code != above.noted_move, code
            above = above.parent()
        self.callback.run()
