"""The compiled network. It keeps the sums of each mover's last position, and applies only what differs."""

from __future__ import annotations

from parsearch.backends.native.words import MULTIPLIER
from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import (
    OwnWords,
    add_lanes,
    count_bits,
    float_bits,
    float_of_bits,
    subtract_lanes,
    weigh_squares,
    whole,
    words_from,
)
from parsearch.compiler.memory import allocate_words
from parsearch.network.inputs import MAX_PAIRS, Inputs, read_inputs
from parsearch.network.weights import (
    MAX_ROWS,
    ONE,
    WIDTH,
    Network,
    bits_of,
    prior_of,
    score_of,
    wires_of,
)
from parsearch.search.node import Learned

_ROW = WIDTH // 4  # words
_INDEX_BITS = (2 * MAX_ROWS - 1).bit_length()

_WIRE = 8  # words, of which a `Wire` takes the first
_PLACE, _FIRST_ROW, _USED, _KIND, _LOWEST, _HIGHEST, _SHIFT = range(7)

_SLOT = 4  # words for one pair of the last position: its place, and these
_WORD, _ITS_WIRE, _BITS = range(1, 4)
_SLOTS = (MAX_PAIRS + 1) * _SLOT  # for one mover. A place of 0 ends them


class NativeNetwork(Learned):
    inputs: Inputs
    wires: OwnWords  # a hash table, by place
    rows: OwnWords
    outputs: OwnWords
    biases: OwnWords
    output_factor: int
    prior_factor: int
    prior_scale: int  # a float's bits
    unit_bits: int

    sums: OwnWords
    slots: OwnWords
    mover: int
    cursor: int  # the slot of the next pair

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs

    def load(self, network: Network) -> None:
        """For Python."""
        self.wires, self.slots = allocate_words(_WIRE << _INDEX_BITS), allocate_words(2 * _SLOTS)
        for wire in wires_of(network):
            at = self.find_wire(wire.place)
            for offset, word in enumerate(wire):
                self.wires[at + offset] = word
        self.rows, self.outputs = _aligned(network.rows), _aligned(network.outputs)
        self.sums, self.biases = _aligned(network.rows[: 4 * WIDTH]), allocate_words(2)
        self.biases[0], self.biases[1] = network.biases
        self.output_factor, self.prior_factor = network.output_factor, network.prior_factor
        self.prior_scale, self.unit_bits = float_bits(network.prior_scale), float_bits(network.unit)

    def last_pairs(self) -> list[tuple[int, int]]:
        """For Python."""
        return [
            (self.slots[at], self.slots[at + _WORD]) for at in range(self.mover * _SLOTS, self.cursor, _SLOT)
        ]

    def has_prior(self) -> bool:
        return self.prior_scale != 0

    def prior(self, score: float) -> int:
        return prior_of(score, float_of_bits(self.prior_scale))

    def score(self, board: Board, prior: int) -> int:
        self.move_to(board)
        start = self.mover * _ROW
        output = weigh_squares(words_from(self.sums, start), words_from(self.outputs, start), WIDTH, ONE)
        return score_of(output, self.output_factor, prior, self.prior_factor, self.biases[self.mover])

    def unit(self) -> float:
        return float_of_bits(self.unit_bits)

    def mark_rows(self, board: Board, marks: OwnWords, start: int) -> None:
        self.move_to(board)
        for at in range(self.mover * _SLOTS, self.cursor, _SLOT):
            bits = self.slots[at + _BITS]
            while bits != 0:
                row = self.lowest_row(self.slots[at + _ITS_WIRE], bits)
                marks[start + (row >> 5)] |= 1 << (row & 31)
                bits &= bits - 1

    def move_to(self, board: Board) -> None:
        self.mover = whole(board.turn) & 1
        self.cursor = self.mover * _SLOTS
        read_inputs(board, self.inputs, self)
        at = self.cursor
        while self.slots[at] != 0:
            self.change(at, 0, 0)
            at += _SLOT

    def take(self, place: int, word: int) -> None:
        at = self.cursor
        if (self.slots[at] ^ place) | (self.slots[at + _WORD] ^ word) != 0:
            self.change(at, place, word)
        self.cursor = at + _SLOT

    def change(self, at: int, place: int, word: int) -> None:
        slots, wires = self.slots, self.wires
        wire, old = slots[at + _ITS_WIRE], slots[at + _BITS]
        if slots[at] != place:
            if at >= (self.mover + 1) * _SLOTS - _SLOT:
                raise ValueError
            self.switch_off(wire, old)
            wire, old = self.find_wire(place), 0
        new = wires[wire + _USED] & bits_of(
            word, wires[wire + _KIND], wires[wire + _LOWEST], wires[wire + _HIGHEST], wires[wire + _SHIFT]
        )
        slots[at], slots[at + _WORD], slots[at + _ITS_WIRE], slots[at + _BITS] = place, word, wire, new
        self.switch_off(wire, old & ~new)
        self.switch_on(wire, new & ~old)

    def find_wire(self, place: int) -> int:
        """Or else the empty entry where it would be, which uses no bits."""
        at = ((place * MULTIPLIER >> 40) & (1 << _INDEX_BITS) - 1) * _WIRE
        while self.wires[at + _PLACE] != place and self.wires[at + _PLACE] != 0:
            at = (at + _WIRE) & (_WIRE << _INDEX_BITS) - 1
        return at

    def lowest_row(self, wire: int, bits: int) -> int:
        return self.wires[wire + _FIRST_ROW] + count_bits(self.wires[wire + _USED] & ~bits & bits - 1)

    def switch_on(self, wire: int, bits: int) -> None:
        sums = words_from(self.sums, self.mover * _ROW)
        while bits != 0:
            add_lanes(sums, words_from(self.rows, self.lowest_row(wire, bits) * _ROW), WIDTH)
            bits &= bits - 1

    def switch_off(self, wire: int, bits: int) -> None:
        sums = words_from(self.sums, self.mover * _ROW)
        while bits != 0:
            subtract_lanes(sums, words_from(self.rows, self.lowest_row(wire, bits) * _ROW), WIDTH)
            bits &= bits - 1


def _aligned(data: bytes) -> memoryview:
    words = allocate_words(len(data) // 8)
    words[:] = memoryview(data).cast("q")
    return words
