"""An NNUE as plain data, and the arithmetic that both backends share.

A feature's word turns some inputs on. Each of those adds its row to the accumulator, of `WIDTH` sums, as does
the mover's own row. The sums are clipped to between 0 and 1, squared, and weighted for the mover. The static
evaluation, which is the game's `evaluate()`, is added with a weight.
All of it is in ints, so that a position has one score however the search came to it.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import NamedTuple

WIDTH = 128
MOVER_ROWS = 2  # the first rows; the inputs' follow
MAX_ROWS = 2048
ONE = 255  # among the sums
MAX_OUTPUT_WEIGHT = 127  # so that its product with a sum fits 16 bits

LOGIT = 100  # the score at which the odds of winning are e to 1
FRACTION_BITS = 32  # of the factors and biases that give the score
TYPICAL_STATIC = 256
MAX_STATIC = 16 * TYPICAL_STATIC
# These keep a score below a million.
MAX_OUTPUT_FACTOR, MAX_STATIC_FACTOR, MAX_BIAS = 1 << 20, 1 << 37, 1 << 48

# How a word turns inputs on
BITS = 0  # one for each bit
ONE_OF = 1  # one for each value
AMOUNT = 2  # one for each step that it lies above its lowest

_FEATURE = struct.Struct("<7q")


class Feature(NamedTuple):
    """A value in a board, and its rows: one for each bit of `used`, from `first_row` on."""

    key: int
    first_row: int
    used: int
    kind: int
    lowest: int
    highest: int
    shift: int

    @property
    def row_count(self) -> int:
        return (self.used % (1 << 64)).bit_count()


class Network(NamedTuple):
    inputs: str
    """The names of the fields that it reads, or `HOOK`."""
    features: bytes
    rows: bytes
    """These and the `outputs`, a row for each mover, are int16s."""
    outputs: bytes
    output_factor: int
    biases: tuple[int, int]
    static_factor: int
    static_scale: float
    """Brings a usual `evaluate()` to `TYPICAL_STATIC`; 0 where there is none to call."""
    unit: float
    """In a game with chance, what a sure win is worth in the game's own scores."""

    @property
    def row_count(self) -> int:
        return len(self.rows) // (2 * WIDTH)


def blank_network(
    inputs: str, features: Sequence[Feature] = (), static_scale: float = 0.0, unit: float = 1.0
) -> Network:
    """Its weights are 0."""
    packed, row = b"".join(_FEATURE.pack(*feature) for feature in features), bytes(2 * WIDTH)
    rows = max((feature.first_row + feature.row_count for feature in features), default=MOVER_ROWS)
    return Network(inputs, packed, row * rows, row * 2, 0, (0, 0), 0, static_scale, unit)


def features_of(network: Network) -> list[Feature]:
    return [Feature(*words) for words in _FEATURE.iter_unpack(network.features)]


def bits_of(word: int, kind: int, lowest: int, highest: int, shift: int) -> int:
    """Which inputs a word turns on, before its feature's `used` is applied."""
    if kind == BITS:
        return word
    step = (max(lowest, min(word, highest)) - lowest) >> shift
    return 1 << step if kind == ONE_OF else (1 << step) - 1


def scaled_static(score: float, scale: float) -> int:
    return int(max(-float(MAX_STATIC), min(float(score) * scale, float(MAX_STATIC))))


def expected_score(score: int, unit: float) -> float:
    """The logistic curve from -unit to unit, by sums and products, which every machine rounds alike."""
    odds = 1 + min(abs(score), 20 * LOGIT) / (256 * LOGIT)
    for _ in range(8):
        odds *= odds
    size = unit * (odds - 1) / (odds + 1)
    return size if score >= 0 else -size


def score_of(output: int, output_factor: int, static: int, static_factor: int, bias: int) -> int:
    return (output * output_factor + static * static_factor + bias) >> FRACTION_BITS
