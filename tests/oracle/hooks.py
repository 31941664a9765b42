"""The board that plays a graph, and one mixin for each optional member of `Board`.

All but the copying and the keys is written so that it compiles.
"""

import copy

from parsearch import Board
from tests.oracle.cells import (
    DUPLICATED,
    EDGE_CELLS,
    EDGE_COUNT,
    EDGE_FLAGS,
    EVALUATION,
    FIRST_EDGE,
    FLAGS,
    FORCING,
    GRAPH_CELLS,
    HAS_IMAGES,
    HIGHEST,
    LOWEST,
    MOVE_VALUE,
    NEEDED,
    NODE_CELLS,
    NOISY,
    OUTCOME,
    PLACE,
    REVERSIBLE,
    RUNNING,
    SWAPS_TURN,
    TWIST,
    WORTH_STORING,
    ZERO,
)
from tests.oracle.graphs import FACINGS, LAST_LAYER, TOP_LEVEL, move_number
from tests.oracle.notations import FLOAT_SIZES, INT_MOVES, INT_SIZES, SIZES

ROTATES, SWAPS_COLOURS = 1, 2


class GraphBoard(Board):
    """Moves change `place`, `facing`, `turn` and `clock`. The other attributes are settings."""

    CLOCK_LIMIT = 0
    solves_with_evaluation = True

    def __init__(self, **fields):
        for name, value in fields.items():
            setattr(self, name, value)

    def legal_moves(self):
        for slot in range(self.cells[self.node() + EDGE_COUNT]):
            yield self.move_at(slot)
        for slot in range(self.cells[self.node() + EDGE_COUNT]):
            if self.edge_has(slot, DUPLICATED):
                yield self.move_at(slot)

    def play(self, move):
        edge = self.edge(self.slot_of(move))
        flags = self.cells[edge + EDGE_FLAGS]
        self.place = self.cells[edge + PLACE]
        self.facing = (self.facing + self.cells[edge + TWIST]) % FACINGS
        self.turn ^= flags & SWAPS_TURN
        self.clock = self.clock + 1 if flags & REVERSIBLE else 0

    def outcome(self):
        cell = self.cells[self.node() + OUTCOME]
        if cell != RUNNING:
            return self.score(cell)
        return 0 if 0 < self.CLOCK_LIMIT <= self.clock else None

    def evaluate(self):
        return self.score(self.cells[self.node() + EVALUATION])

    def node(self):
        return self.rules * GRAPH_CELLS + (2 * self.place + self.turn) * NODE_CELLS

    def edge(self, slot):
        return self.node() + FIRST_EDGE + slot * EDGE_CELLS

    def edge_has(self, slot, flag):
        return self.cells[self.edge(slot) + EDGE_FLAGS] & flag != 0

    def score(self, cell):
        return self.size(cell - ZERO) if cell >= ZERO else -self.size(ZERO - cell)

    def size(self, level):
        return INT_SIZES[self.scale][level]

    def move_at(self, slot):
        return self.move_for(move_number(slot, self.facing))

    def slot_of(self, move):
        slot = (self.number_of(move) - 2 * self.facing) % (2 * FACINGS)
        if slot >= self.cells[self.node() + EDGE_COUNT]:
            raise ValueError("an illegal move")
        return slot

    def move_for(self, number):
        return INT_MOVES[self.notation][number]

    def number_of(self, move):
        for number in range(2 * FACINGS):
            if INT_MOVES[self.notation][number] == move:
                return number
        raise ValueError("no move of this game")

    def key(self):
        return (self.place * FACINGS + self.facing) * 2 + self.turn


class AnyScale:
    def size(self, level):
        return SIZES[self.scale][level]


class FloatScores:
    def size(self, level):
        return FLOAT_SIZES[self.scale][level]


class Clone:
    def clone(self):
        return copy.copy(self)


class Undo:
    past = ()

    def play(self, move):
        self.past = (self.place, self.facing, self.turn, self.clock, self.past)
        super().play(move)

    def undo(self, move):
        self.place, self.facing, self.turn, self.clock, self.past = self.past


class Equality:
    def __eq__(self, other):
        return self.key() == other.key()

    def __hash__(self):
        return self.key()


class PoorHash:
    def __hash__(self):
        return self.place % 2


class Injective:
    hash_is_injective = True

    def __hash__(self):
        return self.key()


class WideHash:
    def __hash__(self):
        return (self.key() - 20) * (2**61 - 1) << 64


class TurnlessKey:
    def key(self):
        return self.place * FACINGS + self.facing


class SettingsInKey:
    def key(self):
        return ((self.checksum * 2 + self.rules) * len(SIZES) + self.scale) * 1000 + super().key()


class MoveValue:
    def move_value(self, move):
        return self.cells[self.edge(self.slot_of(move)) + MOVE_VALUE]


class WorthStoring:
    def worth_storing(self):
        return self.cells[self.node() + FLAGS] & WORTH_STORING != 0


class Symmetries:
    """A symmetry is twice its rotation, plus 1 if it swaps the players. No rotation undoes itself."""

    def symmetries(self):
        if self.cells[self.node() + FLAGS] & HAS_IMAGES:
            for symmetry in range(1, 2 * FACINGS):
                if (ROTATES * (symmetry > 1) | SWAPS_COLOURS * (symmetry & 1)) & ~self.images == 0:
                    yield symmetry

    def transform(self, symmetry):
        self.facing = (self.facing + symmetry // 2) % FACINGS
        self.turn ^= symmetry & 1

    def transform_move(self, move, symmetry):
        return self.move_for(move_number(self.number_of(move), symmetry // 2))


class SolvingMoves:
    def solving_moves(self):
        for slot in range(self.cells[self.node() + EDGE_COUNT]):
            if self.edge_has(slot, NEEDED):
                yield self.move_at(slot)


class ScoreBounds:
    def score_bounds(self, target):
        lowest = self.score(self.cells[self.node() + LOWEST])
        highest = self.score(self.cells[self.node() + HIGHEST])
        if self.place % 3 == 0 and lowest <= target < highest:  # they cannot tell, so looser ones will do
            return min(lowest, -self.size(TOP_LEVEL)), max(highest, self.size(TOP_LEVEL))
        return lowest, highest


class NoisyMoves:
    def noisy_moves(self):
        for slot in range(self.cells[self.node() + EDGE_COUNT]):
            if self.edge_has(slot, NOISY):
                yield self.move_at(slot)


class IsForcing:
    def is_forcing(self):
        return self.cells[self.node() + FLAGS] & FORCING != 0


class NullMove:
    """Where the key leaves out the turn, the position after it passes for a real one, and is another."""

    def play_null_move(self):
        if self.place % 4 == 3:
            return False
        self.turn ^= 1
        return True


class PliesToEnd:
    def plies_to_end(self, score):
        return LAST_LAYER - abs(score) - self.place // self.timed_width if self.timed_width else None


class ReversiblePlies:
    def reversible_plies(self):
        return self.clock


# Where two define the same method, the earlier one wins.
MIXINS = {
    "float_scores": FloatScores,
    "clone": Clone,
    "undo": Undo,
    "poor_hash": PoorHash,
    "wide_hash": WideHash,
    "injective": Injective,
    "equality": Equality,
    "settings_in_key": SettingsInKey,
    "turnless_key": TurnlessKey,
    "impartial_key": TurnlessKey,
    "move_value": MoveValue,
    "worth_storing": WorthStoring,
    "rotations": Symmetries,
    "colour_swap": Symmetries,
    "solving_moves": SolvingMoves,
    "score_bounds": ScoreBounds,
    "noisy_moves": NoisyMoves,
    "is_forcing": IsForcing,
    "null_move": NullMove,
    "plies_to_end": PliesToEnd,
    "reversible_plies": ReversiblePlies,
}
