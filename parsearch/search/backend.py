"""What the algorithm needs from a board stack and a table. There is a plain and a compiled one of each."""

from __future__ import annotations

from typing import Protocol, Self


class Words(Protocol):
    """Signed 64-bit words that another process may change at any time."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


class Node:
    """One ply of the line being searched: a position, its moves, and the search's state there."""

    ply: int
    label: int
    alpha: int
    beta: int
    entered: int  # the node count when the search arrived
    searched: int  # moves that are done with
    best: int  # the code of the best move, as the table would store it
    restarts: int  # how often this worker dropped its first move to follow another's
    patience: int  # the moves that all workers search together, since one is likely to cut off
    extended: bool
    killer: int
    second_killer: int

    keyed: bool  # whether `identify` has run
    path_free: bool  # whether the value is the same however the position arose
    occurrences: int  # of this position on the path, this one included
    most_occurrences: int  # of any position that could still come back

    shared: bool  # whether other workers can see this node, under the two keys
    split: bool  # whether they can see its children too
    may_postpone: bool  # whether the current move should wait if it is another worker's
    prefers_own: bool  # whether it should wait even if another worker only searched it earlier
    by_position: bool  # whether the keys stand for the position, or for the path to it
    key_a: int
    key_b: int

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

    # The position

    def mover(self) -> int:
        raise NotImplementedError

    def result(self) -> int | None:
        """The value of a finished game, without the distance to it; None for a running one."""
        raise NotImplementedError

    def evaluate(self) -> int:
        raise NotImplementedError

    def value_bounds(self, alpha: int) -> tuple[int, int]:
        """The game's `score_bounds`, as values."""
        raise NotImplementedError

    def is_forcing(self) -> bool:
        raise NotImplementedError

    def worth_storing(self) -> bool:
        raise NotImplementedError

    def reversible_plies(self) -> int:
        raise NotImplementedError

    def count_occurrences(self) -> int:
        """How often this position stands on the path and in the game's history, this time included."""
        raise NotImplementedError

    def identify(self, use_symmetry: bool) -> None:
        """Work out the table's key for this position or for an image of it."""
        raise NotImplementedError

    def key_by_position(self, salt: int) -> bool:
        """Set the shared keys from the table's key, if that means the same in every process."""
        raise NotImplementedError

    def key_by_path(self, salt: int) -> None:
        """Set the shared keys from the parent's, or `salt` for the root's, and the move between them."""
        raise NotImplementedError

    # The moves. Those before an index are done with, and keep their places.

    def generate(self, kind: int) -> int:
        """List the moves, and return their number. The root's are given."""
        raise NotImplementedError

    def rank(self, start: int, ordering: int, history: Words) -> None:
        """Order the moves from `start` on."""
        raise NotImplementedError

    def promote(self, start: int, code: int) -> bool:
        """Put the move with this table code at `start`, if it comes there or later."""
        raise NotImplementedError

    def pick(self, index: int) -> None:
        """Make the best remaining move the one at `index`, and the current one."""
        raise NotImplementedError

    def postpone(self, index: int) -> None:
        """Send the move at `index` behind all the others."""
        raise NotImplementedError

    def move_code(self) -> int:
        """The code of the current move."""
        raise NotImplementedError

    def table_code(self) -> int:
        """The code of the current move, in the image that `identify` chose."""
        raise NotImplementedError

    def clear_line(self) -> None:
        raise NotImplementedError

    def extend_line(self) -> None:
        """Make the expected line the current move, then the child's line."""
        raise NotImplementedError


class Table:
    """A worker's own transposition table. `find` leaves what it found in the fields."""

    value: int
    bound: int
    label: int
    hint: int
    age: int  # entries of an earlier age give way sooner

    def find(self, node: Node) -> bool:
        """Look up the node's position, under its label if possible, else under its deepest."""
        raise NotImplementedError

    def store(self, node: Node, value: int, bound: int, work: int) -> None:
        """Keep a value under the node's label, with its best move. A bound of 0 keeps only the move."""
        raise NotImplementedError

    def prefetch_children(self, node: Node, use_symmetry: bool) -> bool:
        """Start loading the children's entries, if `find_child` is worth the while."""
        raise NotImplementedError

    def find_child(self, node: Node, index: int) -> bool:
        """Like `find` for a child when solving, with the value and bound turned to the node's view."""
        raise NotImplementedError
