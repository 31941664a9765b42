"""What the algorithm needs from a backend. There is a plain and a compiled one of each class."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol, Self, TypeVar

from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import OwnWords
from parsearch.search.sharing.stream import Stream

_Node = TypeVar("_Node", contravariant=True)


class Ply(Protocol):
    """One step of the line being searched: a position and its moves. `Node` adds the search's state."""

    # The stack

    def parent(self) -> Self: ...

    def child(self) -> Self: ...

    def descend(self) -> Self:
        """Play the current move, and return the child."""

    def ascend(self) -> None:
        """Take the current move back."""

    def descend_by_null_move(self) -> bool:
        """Make the null move the current one, and play it for `child`. False if the game declines."""

    # The position

    def result(self) -> int | None:
        """The value of a finished game, without the distance to it; None for a running one."""

    def evaluate(self) -> int:
        """The network's score if there is one, or else the game's, as a value."""

    def static_input(self) -> int:
        """The static evaluation, which is the game's own `evaluate()`, as the network takes it."""

    def evaluator(self) -> Evaluator:
        """Only in a job with a network."""

    def value_bounds(self, alpha: int) -> tuple[int, int]:
        """The game's `score_bounds`, as values."""

    def is_forcing(self) -> bool: ...

    def count_noisy_moves(self) -> int: ...

    def worth_storing(self) -> bool: ...

    def reversible_plies(self) -> int: ...

    def count_occurrences(self, nearest: int) -> int:
        """One, and one for each time that this position stood from `nearest` to `reversible` plies back."""

    def identify(self, use_symmetry: bool, is_solving: bool) -> None:
        """Work out the table's key for this position or an image of it, and `lead`."""

    def key_by_position(self, salt: int) -> bool:
        """Set the shared keys from the table's key, if that means the same in every process."""

    def key_by_path(self, salt: int) -> None:
        """Set the shared keys from the parent's, or `salt` for the root's, and the move between them."""

    # The events

    def is_out_of_room(self) -> bool:
        """Whether the line is too long for more moves and events to be listed."""
        return False

    def list_events(self) -> bool:
        """Whether chance moves next. If so, each event has a row of numbers, of which the weight is set."""

    def pick_event(self, row: int) -> None:
        """Make this event the current move."""

    def number(self, row: int, column: int) -> float:
        """See expectation.py."""

    def set_numbers(self, row: int, weight: float, low: float, high: float) -> None: ...

    # The moves. Those before an index are done with, and keep their places.

    def generate(self, kind: int) -> None:
        """List the moves, and set `count`. The root's are given."""

    def rank(self, start: int, method: int, history: OwnWords) -> None:
        """Order the moves from `start` on."""

    def reorder(self, ranks: OwnWords, start: int) -> None:
        """Order all the moves anew, highest first, by the ranks from `start` on. Each has been picked."""

    def promote(self, start: int, code: int) -> bool:
        """Put the move with this table code at `start`, if it comes there or later."""

    def bring_forward(self, index: int, place: int) -> None:
        """Put the move at `index` at an earlier place, for `pick` to take."""

    def preview(self, index: int) -> None:
        """Make the move at `index` the current one, in no order. Only compiled code needs it."""
        return

    def pick(self, index: int) -> None:
        """Make the best remaining move the one at `index`, and the current one."""

    def postpone(self, index: int) -> None:
        """Send the move at `index` behind all the others."""

    def move_value(self) -> float:
        """The game's guess for the current move."""

    def move_code(self) -> int:
        """The code of the current move."""

    def table_code(self) -> int:
        """The code of the current move, in the image that `identify` chose."""

    def clear_pv(self) -> None: ...

    def extend_pv(self) -> None:
        """Make the pv the current move, then the child's pv."""


class SurveyingPly(Protocol):
    """What a learned order needs of a backend's node. Only one whose `Traits` have `input_words` is asked."""

    def read_inputs(self, target: OwnWords) -> None:
        """The position as bits, of which a move changes few."""
        return

    def begin_survey(self, keeps_children: bool) -> None:
        return

    def survey_child(self) -> Self:
        """Like `descend`, but the child may be asked only about its own board."""
        return self

    def keep_child(self, index: int) -> None:
        """Put the move just surveyed, which is at `index`, behind those that were kept before."""
        return

    def rank_child(self, index: int, rank: int) -> None:
        """Once for each that is kept, with up to 50 bits. `pick` takes the highest first."""
        return

    def swap(self, index: int, place: int) -> None:
        return

    def descend_to_kept_child(self) -> bool:
        """That of the move just picked, if it is still there."""
        return False


class SavingPly(Protocol):
    """What a tablebase's listing needs of a backend's node, beside a `Ply`."""

    board: Board

    def final_score(self) -> float | None:
        """The game's `outcome()`."""

    def save(self, words: OwnWords, start: int, room: int) -> int:
        """Put the position aside, if it fits. Returns the words that it takes."""

    def load_child(self, words: OwnWords, start: int, address: int) -> Self:
        """Descend to a saved position. `address` is that of the words."""

    def take_move(self, index: int) -> None:
        """Make this move or event the current one."""

    def word_of_move(self) -> int: ...

    def take_move_by_word(self, word: int) -> None: ...


class Table(Protocol[_Node]):
    """A worker's own transposition table. `find` leaves what it found in the first four fields."""

    value: int
    bound: int
    depth_mode: int
    move: int

    age: int  # entries of an earlier age give way sooner
    stream: Stream

    def empty(self, size: int) -> None:
        """For Python: start afresh, with room for `size` bytes."""

    def begin(self, may_double: Callable[[int], bool] | None) -> None:
        """For Python: get ready for a job. See `TableSize`."""

    def is_full(self) -> bool:
        """For Python: whether it loses entries that took some work, and cannot grow."""

    def take_news(self, root: _Node) -> bool:
        """Store what other workers have sent. True if any of it may rest on a drawn game."""

    def find(self, node: _Node) -> bool:
        """Look up the node's position: its entry for the node's depth and mode, or else its deepest."""

    def store(self, node: _Node, value: int, bound: int, nodes: int) -> None:
        """Keep a value that took so many nodes, with the node's best move. A bound of 0 keeps only that."""

    def send(self, node: _Node, entry: int, rest: int) -> None:
        """Append the node's key to `stream` with these, if other processes can tell the position by it."""

    def prefetch_children(self, node: _Node, use_symmetry: bool) -> bool:
        """Start loading the children's entries, if `find_child` is worth the while."""
        return False

    def prefetch_child(self, node: _Node, child: _Node, index: int, use_symmetry: bool) -> bool:
        """The same for the one child that has just been played. False if it is not stored."""
        return False

    def find_child(self, node: _Node, index: int) -> bool:
        """Like `find` for a child when solving, with the value and bound turned to the node's view."""
        return False


class Evaluator(Protocol):
    """Runs a `Network`."""

    def unit(self) -> float:
        """In a game with chance, the score of a sure win."""

    def mark_rows(self, board: Board, marks: OwnWords, start: int) -> None:
        """Set a bit for each input that is on, 32 to a word."""


class Callback:
    """A call from the search to Python."""

    def attach(self, function: Callable[[], None]) -> None:
        self._function = function

    def run(self) -> None:
        self._function()
