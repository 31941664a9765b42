"""A network as plain data, and the arithmetic that both backends share.

Each input that is on adds its row to `WIDTH` sums, as does the mover's own row. The sums are held between
0 and 1, squared, and weighted for the mover. The game's `evaluate()`, the *prior*, is added with a weight.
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
TYPICAL_PRIOR = 256
MAX_PRIOR = 16 * TYPICAL_PRIOR
# These keep a score below a million.
MAX_OUTPUT_FACTOR, MAX_PRIOR_FACTOR, MAX_BIAS = 1 << 20, 1 << 37, 1 << 48

# How a word turns inputs on
BITS = 0  # one for each bit
ONE_OF = 1  # one for each value
AMOUNT = 2  # one for each step that it lies above its lowest

_WIRE = struct.Struct("<7q")


class Wire(NamedTuple):
    """Leads from a place to its rows: one for each bit of `used`, from `first_row` on."""

    place: int
    first_row: int
    used: int
    kind: int
    lowest: int = 0
    highest: int = 0
    shift: int = 0

    @property
    def row_count(self) -> int:
        return (self.used % (1 << 64)).bit_count()


class Network(NamedTuple):
    inputs: str
    """The names of the fields that it reads, or `HOOK`."""
    wires: bytes
    rows: bytes
    """These and the `outputs`, a row for each mover, are int16s."""
    outputs: bytes
    output_factor: int
    biases: tuple[int, int]
    prior_factor: int
    prior_scale: float
    """Brings a usual `evaluate()` to `TYPICAL_PRIOR`; 0 where there is none to call."""
    unit: float = 1.0
    """In a game with chance, what a sure win is worth in the game's own scores."""

    @property
    def row_count(self) -> int:
        return len(self.rows) // (2 * WIDTH)


def blank_network(inputs: str, wires: Sequence[Wire] = (), prior_scale: float = 0.0) -> Network:
    """Its weights are 0."""
    packed, row = b"".join(_WIRE.pack(*wire) for wire in wires), bytes(2 * WIDTH)
    rows = max((wire.first_row + wire.row_count for wire in wires), default=MOVER_ROWS)
    return Network(inputs, packed, row * rows, row * 2, 0, (0, 0), 0, prior_scale)


def wires_of(network: Network) -> list[Wire]:
    return [Wire(*words) for words in _WIRE.iter_unpack(network.wires)]


def bits_of(word: int, kind: int, lowest: int, highest: int, shift: int) -> int:
    """Which inputs a word turns on, before its wire's `used` is applied."""
    if kind == BITS:
        return word
    step = (max(lowest, min(word, highest)) - lowest) >> shift
    return 1 << step if kind == ONE_OF else (1 << step) - 1


def prior_of(score: float, scale: float) -> int:
    return int(max(-float(MAX_PRIOR), min(float(score) * scale, float(MAX_PRIOR))))


def expected_score(score: int, unit: float) -> float:
    """The logistic curve from -unit to unit, by sums and products, which every machine rounds alike."""
    odds = 1 + min(abs(score), 20 * LOGIT) / (256 * LOGIT)
    for _ in range(8):
        odds *= odds
    size = unit * (odds - 1) / (odds + 1)
    return size if score >= 0 else -size


def score_of(output: int, output_factor: int, prior: int, prior_factor: int, bias: int) -> int:
    return (output * output_factor + prior * prior_factor + bias) >> FRACTION_BITS
