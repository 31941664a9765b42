"""The compiled network, an NNUE: it keeps the sums of each mover's last position, and adds what differs."""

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
    features_of,
    scaled_static,
    score_of,
)
from parsearch.search.backend import Evaluator
from parsearch.search.compiling import out_of_line

_ROW = WIDTH // 4  # words
_INDEX_BITS = (2 * MAX_ROWS - 1).bit_length()

_FEATURE = 8  # words, of which a `Feature` takes the first
_KEY, _FIRST_ROW, _USED, _KIND, _LOWEST, _HIGHEST, _SHIFT = range(7)

_SLOT = 4  # words for one pair of the last position: its key, and these
_WORD, _ITS_FEATURE, _BITS = range(1, 4)
_SLOTS = (MAX_PAIRS + 1) * _SLOT  # for one mover. A key of 0 ends them


class NativeNetwork(Evaluator):
    inputs: Inputs
    features: OwnWords  # a hash table, by key
    rows: OwnWords
    outputs: OwnWords
    biases: OwnWords
    output_factor: int
    static_factor: int
    static_scale: int  # a float's bits
    unit_bits: int

    sums: OwnWords
    slots: OwnWords
    mover: int
    cursor: int  # the slot of the next pair

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs

    def load(self, network: Network) -> None:
        """For Python."""
        self.features, self.slots = allocate_words(_FEATURE << _INDEX_BITS), allocate_words(2 * _SLOTS)
        for feature in features_of(network):
            at = self.find_feature(feature.key)
            for offset, word in enumerate(feature):
                self.features[at + offset] = word
        self.rows, self.outputs = _aligned(network.rows), _aligned(network.outputs)
        self.sums, self.biases = _aligned(network.rows[: 4 * WIDTH]), allocate_words(2)
        self.biases[0], self.biases[1] = network.biases
        self.output_factor, self.static_factor = network.output_factor, network.static_factor
        self.static_scale, self.unit_bits = float_bits(network.static_scale), float_bits(network.unit)

    def last_pairs(self) -> list[tuple[int, int]]:
        """For Python."""
        return [
            (self.slots[at], self.slots[at + _WORD]) for at in range(self.mover * _SLOTS, self.cursor, _SLOT)
        ]

    def reads_static(self) -> bool:
        return self.static_scale != 0

    def static_input(self, score: float) -> int:
        return scaled_static(score, float_of_bits(self.static_scale))

    def score(self, board: Board, static: int) -> int:
        self.move_to(board)
        start = self.mover * _ROW
        output = weigh_squares(words_from(self.sums, start), words_from(self.outputs, start), WIDTH, ONE)
        return score_of(output, self.output_factor, static, self.static_factor, self.biases[self.mover])

    def unit(self) -> float:
        return float_of_bits(self.unit_bits)

    def mark_rows(self, board: Board, marks: OwnWords, start: int) -> None:
        self.move_to(board)
        for at in range(self.mover * _SLOTS, self.cursor, _SLOT):
            bits = self.slots[at + _BITS]
            while bits != 0:
                row = self.lowest_row(self.slots[at + _ITS_FEATURE], bits)
                marks[start + (row >> 5)] |= 1 << (row & 31)
                bits &= bits - 1

    @out_of_line
    def move_to(self, board: Board) -> None:
        self.mover = whole(board.turn) & 1
        self.cursor = self.mover * _SLOTS
        read_inputs(board, self.inputs, self)
        at = self.cursor
        while self.slots[at] != 0:
            self.change(at, 0, 0)
            at += _SLOT

    def take(self, key: int, word: int) -> None:
        at = self.cursor
        if (self.slots[at] ^ key) | (self.slots[at + _WORD] ^ word) != 0:
            self.change(at, key, word)
        self.cursor = at + _SLOT

    @out_of_line
    def change(self, at: int, key: int, word: int) -> None:
        slots, features = self.slots, self.features
        feature, old = slots[at + _ITS_FEATURE], slots[at + _BITS]
        if slots[at] != key:
            if at >= (self.mover + 1) * _SLOTS - _SLOT:
                raise ValueError
            self.switch_off(feature, old)
            feature, old = self.find_feature(key), 0
        new = features[feature + _USED] & bits_of(
            word,
            features[feature + _KIND],
            features[feature + _LOWEST],
            features[feature + _HIGHEST],
            features[feature + _SHIFT],
        )
        slots[at], slots[at + _WORD], slots[at + _ITS_FEATURE], slots[at + _BITS] = key, word, feature, new
        self.switch_off(feature, old & ~new)
        self.switch_on(feature, new & ~old)

    def find_feature(self, key: int) -> int:
        """Or else the empty entry where it would be, which uses no bits."""
        at = ((key * MULTIPLIER >> 40) & (1 << _INDEX_BITS) - 1) * _FEATURE
        while self.features[at + _KEY] != key and self.features[at + _KEY] != 0:
            at = (at + _FEATURE) & (_FEATURE << _INDEX_BITS) - 1
        return at

    def lowest_row(self, feature: int, bits: int) -> int:
        return self.features[feature + _FIRST_ROW] + count_bits(
            self.features[feature + _USED] & ~bits & bits - 1
        )

    def switch_on(self, feature: int, bits: int) -> None:
        sums = words_from(self.sums, self.mover * _ROW)
        while bits != 0:
            add_lanes(sums, words_from(self.rows, self.lowest_row(feature, bits) * _ROW), WIDTH)
            bits &= bits - 1

    def switch_off(self, feature: int, bits: int) -> None:
        sums = words_from(self.sums, self.mover * _ROW)
        while bits != 0:
            subtract_lanes(sums, words_from(self.rows, self.lowest_row(feature, bits) * _ROW), WIDTH)
            bits &= bits - 1


def _aligned(data: bytes) -> memoryview:
    words = allocate_words(len(data) // 8)
    words[:] = memoryview(data).cast("q")
    return words
