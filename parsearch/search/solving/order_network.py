"""The small network by which a solve orders its moves. It learns from one position at a time.

Each bit of a position adds a row to the sums. A weighted total of the positive ones is the *value*: the log
of the odds that the mover reaches beta. Each mover has weights of its own.
"""

from __future__ import annotations

import random

from parsearch.compiler.intrinsics import (
    OwnWords,
    add_scaled,
    copy_floats,
    count_bits,
    dot,
    keep_where_positive,
    local_words,
    words_from,
)
from parsearch.compiler.memory import WORD
from parsearch.search.compiling import out_of_line
from parsearch.search.traits import Traits

WIDTH = 32
ROW = WIDTH // 2  # words

_OUTPUT, _BIAS, _FIRST_INPUT = range(3)  # a mover's rows
_RATE, _OUTPUT_RATE = 0.01, 0.003
_USUAL_INPUTS = 24  # that are on. With more, each takes a smaller step

# Two floats with any sign, and a size from 1/16 to 1/8.
_RANDOM_BITS, _FIXED_BITS = 0x807FFFFF_807FFFFF, 0x3D800000_3D800000


class OrderNetwork:
    traits: Traits
    rows: OwnWords

    def __init__(self, traits: Traits) -> None:
        self.traits = traits

    def first_weights(self) -> bytes:
        """For Python: random words for `rows`."""
        count = 2 * self.rows_a_mover() * ROW
        free, fixed = (
            int.from_bytes(bits.to_bytes(WORD, "little") * count, "little")
            for bits in (_RANDOM_BITS, _FIXED_BITS)
        )
        return (random.Random(0).getrandbits(64 * count) & free | fixed).to_bytes(WORD * count, "little")

    def rows_a_mover(self) -> int:
        return _FIRST_INPUT + 64 * self.traits.input_words

    def row(self, mover: int, number: int) -> OwnWords:
        return words_from(self.rows, (mover * self.rows_a_mover() + number) * ROW)

    def lowest_row(self, mover: int, word: int, bits: int) -> OwnWords:
        return self.row(mover, _FIRST_INPUT + 64 * word + count_bits(~bits & bits - 1))

    def add_up(self, sums: OwnWords, mover: int, inputs: OwnWords) -> None:
        copy_floats(sums, self.row(mover, _BIAS), WIDTH)
        for word in range(self.traits.input_words):
            bits = inputs[word]
            while bits != 0:
                add_scaled(sums, self.lowest_row(mover, word, bits), 1.0, WIDTH)
                bits &= bits - 1

    @out_of_line
    def value(self, mover: int, inputs: OwnWords) -> float:
        sums = local_words(ROW)
        self.add_up(sums, mover, inputs)
        return self.value_beside(sums, inputs, mover, inputs)

    def value_beside(self, known_sums: OwnWords, known: OwnWords, mover: int, inputs: OwnWords) -> float:
        """From the sums of a position that differs little."""
        sums = local_words(ROW)
        copy_floats(sums, known_sums, WIDTH)
        for word in range(self.traits.input_words):
            bits = inputs[word] ^ known[word]
            while bits != 0:
                sign = 1.0 if inputs[word] & bits & -bits != 0 else -1.0
                add_scaled(sums, self.lowest_row(mover, word, bits), sign, WIDTH)
                bits &= bits - 1
        keep_where_positive(sums, sums, sums, WIDTH)
        return dot(sums, self.row(mover, _OUTPUT), WIDTH)

    def learn(self, mover: int, inputs: OwnWords, target: float, pace: float) -> float:
        """One step of gradient descent on the cross-entropy. Returns the value before it."""
        sums, step, output = local_words(ROW), local_words(ROW), self.row(mover, _OUTPUT)
        self.add_up(sums, mover, inputs)
        keep_where_positive(step, output, sums, WIDTH)
        keep_where_positive(sums, sums, sums, WIDTH)
        value = dot(sums, output, WIDTH)
        error, count = target - logistic(value), 0
        for word in range(self.traits.input_words):
            count += count_bits(inputs[word])
        size = pace * error * _RATE * _USUAL_INPUTS / max(count, _USUAL_INPUTS)
        add_scaled(output, sums, pace * error * _OUTPUT_RATE, WIDTH)
        add_scaled(self.row(mover, _BIAS), step, size, WIDTH)
        for word in range(self.traits.input_words):
            bits = inputs[word]
            while bits != 0:
                add_scaled(self.lowest_row(mover, word, bits), step, size, WIDTH)
                bits &= bits - 1
        return value


def logistic(number: float) -> float:
    """Roughly, by sums and products, so that every machine counts the same nodes."""
    odds = 1 - min(abs(number), 16.0) / 16
    for _ in range(4):
        odds *= odds
    return (1.0 if number > 0 else odds) / (1 + odds)
