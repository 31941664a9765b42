"""What the algorithm needs from a backend. There is a plain and a compiled one of each class."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, Self, TypeVar

from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import OwnWords


class Node:
    """One ply of the line being searched: a position, its moves, and the search's state there."""

    # Set by `descend`
    ply: int
    mover: int

    # Set by the `Searcher`
    depth_mode: int
    alpha: int
    beta: int
    extended: bool  # whether the depth was raised here, for a forcing position
    entered: int  # the node count when the search arrived
    keyed: bool  # whether the table is in use here
    lead: int  # the mover's points that the key leaves out
    tt_move: int  # the code of the move that was best before
    best: int  # and of the one that is best now, both as `table_code` gives them
    count: int  # of the moves
    searched: int  # moves that are done with
    children_are_open: bool  # whether the game's bounds have been asked, and settle none of them
    is_passing: bool  # whether the current move is the null move
    follows_pass: bool  # whether one lies above. The game's key need not tell such a position from a real one

    # Set by `list_events` and the `ChanceSearcher`
    is_chance: bool  # if so, `count` is that of the events
    probe_beta: int  # for the first move after the current event

    # Set by `MoveOrdering`
    ranked: bool
    killer: int
    second_killer: int

    # Set by `Selection`
    may_reduce: bool
    may_prune: bool  # if so, `static` is set
    static: int  # the value of `evaluate`
    gap: int  # see margins.py
    is_beyond_margin: bool
    is_improving: bool  # whether `static` has not fallen since the mover's last turn
    noisy_count: int  # of its moves; -1 until it is needed

    # Set by `GraphHistory`
    reversible: int  # the game's reversible_plies(); 0 if it has no repetition rule
    most_occurrences: int  # of any position on the path that could still come back
    path_hash: int  # 0 until `count_occurrences` needs it
    depends_on_path: bool  # whether the search below met a draw by the path, or went where one may lie

    # Set by the `Splitter`
    shared: bool  # whether other workers can see this node, under the two keys
    split: bool  # whether they can see its children too
    by_position: bool  # whether the keys stand for the position, or for the path to it
    key_a: int
    key_b: int
    is_cut_node: bool  # whether one of the first moves is expected to cut off
    may_postpone: bool  # whether the current move should wait if it is another worker's
    postponed: int  # moves that were made to wait
    restarts: int  # how often this worker dropped its first move to follow another's

    # Set by `Waste`
    is_ahead: bool  # whether the current move comes before one that was postponed
    move_began: int
    ahead_nodes: int

    # Set by `Booking`
    in_book: bool  # if so, the next two are what the book has proved
    lowest: int
    highest: int
    leads_to_book: bool  # whether it is there for a subtree so large that its children may be too
    noted_move: int  # the code of the move that the book has been told to try first; -1 for none
    has_new_move: bool  # whether the book has yet to hear of that

    # The stack

    def parent(self) -> Self:
        raise NotImplementedError

    def child(self) -> Self:
        raise NotImplementedError

    def descend(self) -> Self:
        """Play the current move, and return the child."""
        raise NotImplementedError

    def ascend(self) -> None:
        """Take the current move back."""
        raise NotImplementedError

    def descend_by_null_move(self) -> bool:
        """Make the null move the current one, and play it for `child`. False if the game declines."""
        raise NotImplementedError

    # The position

    def result(self) -> int | None:
        """The value of a finished game, without the distance to it; None for a running one."""
        raise NotImplementedError

    def evaluate(self) -> int:
        """The network's score if there is one, or else the game's, as a value."""
        raise NotImplementedError

    def prior(self) -> int:
        """The game's `evaluate()`, as the network takes it."""
        raise NotImplementedError

    def value_bounds(self, alpha: int) -> tuple[int, int]:
        """The game's `score_bounds`, as values."""
        raise NotImplementedError

    def is_forcing(self) -> bool:
        raise NotImplementedError

    def count_noisy_moves(self) -> int:
        raise NotImplementedError

    def worth_storing(self) -> bool:
        raise NotImplementedError

    def reversible_plies(self) -> int:
        raise NotImplementedError

    def count_occurrences(self, nearest: int) -> int:
        """One, and one for each time that this position stood from `nearest` to `reversible` plies back."""
        raise NotImplementedError

    def identify(self, use_symmetry: bool, is_solving: bool) -> None:
        """Work out the table's key for this position or an image of it, and `lead`."""
        raise NotImplementedError

    def key_by_position(self, salt: int) -> bool:
        """Set the shared keys from the table's key, if that means the same in every process."""
        raise NotImplementedError

    def key_by_path(self, salt: int) -> None:
        """Set the shared keys from the parent's, or `salt` for the root's, and the move between them."""
        raise NotImplementedError

    # The events

    def is_out_of_room(self) -> bool:
        """Whether the line is too long for more moves and events to be listed."""
        return False

    def list_events(self) -> bool:
        """Whether chance moves next. If so, each event has a row of numbers, of which the weight is set."""
        raise NotImplementedError

    def pick_event(self, row: int) -> None:
        """Make this event the current move."""
        raise NotImplementedError

    def number(self, row: int, column: int) -> float:
        """See expectation.py."""
        raise NotImplementedError

    def set_numbers(self, row: int, weight: float, low: float, high: float) -> None:
        raise NotImplementedError

    # The moves. Those before an index are done with, and keep their places.

    def generate(self, kind: int) -> None:
        """List the moves, and set `count`. The root's are given."""
        raise NotImplementedError

    def rank(self, start: int, method: int, history: OwnWords) -> None:
        """Order the moves from `start` on."""
        raise NotImplementedError

    def reorder(self, ranks: OwnWords, start: int) -> None:
        """Order all the moves anew, highest first, by the ranks from `start` on. Each has been picked."""
        raise NotImplementedError

    def promote(self, start: int, code: int) -> bool:
        """Put the move with this table code at `start`, if it comes there or later."""
        raise NotImplementedError

    def preview(self, index: int) -> None:
        """Make the move at `index` the current one, in no order. Only after `Table.prefetch_children`."""
        raise NotImplementedError

    def pick(self, index: int) -> None:
        """Make the best remaining move the one at `index`, and the current one."""
        raise NotImplementedError

    def postpone(self, index: int) -> None:
        """Send the move at `index` behind all the others."""
        raise NotImplementedError

    def move_value(self) -> float:
        """The game's guess for the current move."""
        raise NotImplementedError

    def move_code(self) -> int:
        """The code of the current move."""
        raise NotImplementedError

    def table_code(self) -> int:
        """The code of the current move, in the image that `identify` chose."""
        raise NotImplementedError

    def clear_pv(self) -> None:
        raise NotImplementedError

    def extend_pv(self) -> None:
        """Make the pv the current move, then the child's pv."""
        raise NotImplementedError


AnyNode = TypeVar("AnyNode", bound=Node)


class Table(Generic[AnyNode]):
    """A worker's own transposition table. `find` leaves what it found in the first four fields."""

    value: int
    bound: int
    depth_mode: int
    move: int

    age: int  # entries of an earlier age give way sooner

    def find(self, node: AnyNode) -> bool:
        """Look up the node's position: its entry for the node's depth and mode, or else its deepest."""
        raise NotImplementedError

    def store(self, node: AnyNode, value: int, bound: int, nodes: int) -> None:
        """Keep a value that took so many nodes, with the node's best move. A bound of 0 keeps only that."""
        raise NotImplementedError

    def prefetch_children(self, node: AnyNode, use_symmetry: bool) -> bool:
        """Start loading the children's entries, if `find_child` is worth the while."""
        raise NotImplementedError

    def find_child(self, node: AnyNode, index: int) -> bool:
        """Like `find` for a child when solving, with the value and bound turned to the node's view."""
        raise NotImplementedError


class Learned:
    """Runs a `Network`."""

    def score(self, board: Board, prior: int) -> int:
        raise NotImplementedError

    def unit(self) -> float:
        """In a game with chance, the score of a sure win."""
        raise NotImplementedError

    def mark_rows(self, board: Board, marks: OwnWords, start: int) -> None:
        """Set a bit for each input that is on, 32 to a word."""
        raise NotImplementedError


class Callback:
    """A call from the search to Python."""

    def attach(self, function: Callable[[], None]) -> None:
        self._function = function

    def run(self) -> None:
        self._function()
