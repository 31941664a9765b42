"""A network's weights as floats, and how they are fitted to recorded positions: Adam on the cross-entropy."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from parsearch.network import weights
from parsearch.network.weights import LOGIT, ONE, TYPICAL_STATIC, WIDTH, Network
from parsearch.training.self_play import CERTAIN, MARKS, MOVER, STATIC, TARGET

Floats: TypeAlias = NDArray[np.float32]

_UNIT = LOGIT << weights.FRACTION_BITS
_OUTPUT_FLOATS = 2 * WIDTH + 3
_LARGEST_WEIGHT = 4.0
_MOMENTUM, _VARIANCE_MOMENTUM = 0.9, 0.999


class _Parts(NamedTuple):
    """Views of one vector, which is what Adam steps and what the workers average."""

    rows: Floats
    outputs: Floats
    biases: Floats
    static: Floats

    @classmethod
    def of(cls, vector: Floats) -> _Parts:
        rows, outputs = vector[:-_OUTPUT_FLOATS], vector[-_OUTPUT_FLOATS:-3]
        return cls(rows.reshape(-1, WIDTH), outputs.reshape(2, WIDTH), vector[-3:-1], vector[-1:])


def first_weights(network: Network, seed: int) -> Floats:
    """They play like the static evaluation, with a little noise."""
    rng, vector = np.random.default_rng(seed), np.zeros_like(weights_of(network))
    parts = _Parts.of(vector)
    parts.rows[:] = rng.normal(0, 0.5 / network.row_count**0.5, parts.rows.shape)
    parts.rows[: weights.MOVER_ROWS] = 0.25
    parts.outputs[:] = rng.normal(0, 0.02, parts.outputs.shape)
    parts.static[:] = 0.5 * (network.static_scale != 0)
    return vector


def weights_of(network: Network) -> Floats:
    rows, outputs = (np.frombuffer(data, np.int16) for data in (network.rows, network.outputs))
    rest = np.array([*network.biases, network.static_factor * TYPICAL_STATIC]) / _UNIT
    step = network.output_factor * ONE**2 / _UNIT
    return np.concatenate([rows / ONE, outputs * step, rest], dtype=np.float32)


def with_weights(network: Network, vector: Floats) -> Network:
    """Rounded to the ints that a search uses."""
    parts = _Parts.of(vector)
    step = max(float(np.abs(parts.outputs).max()), 0.01) / weights.MAX_OUTPUT_WEIGHT
    return network._replace(
        rows=np.rint(parts.rows * ONE).astype(np.int16).tobytes(),
        outputs=np.rint(parts.outputs / step).astype(np.int16).tobytes(),
        output_factor=round(step * _UNIT / ONE**2),
        biases=(round(float(parts.biases[0]) * _UNIT), round(float(parts.biases[1]) * _UNIT)),
        static_factor=round(float(parts.static[0]) * _UNIT / TYPICAL_STATIC),
    )


class Replay:
    """The latest positions, from which batches are drawn."""

    def __init__(self, row_count: int, capacity: int, seed: int) -> None:
        self._row_count, self._chance = row_count, np.random.default_rng(seed)
        self._marks = np.zeros((capacity, -(-row_count // 32) * 4), np.uint8)
        self._facts = np.zeros((capacity, MARKS), np.float32)
        self.added = 0

    def add(self, records: NDArray[np.int64]) -> None:
        indices = np.arange(self.added, self.added + len(records)) % len(self._marks)
        marks = records[:, MARKS:].astype("<u4")
        marks[:, 0] |= np.uint32(1) << records[:, MOVER].astype("<u4")
        self._marks[indices], self._facts[indices] = marks.view(np.uint8), records[:, :MARKS]
        self.added += len(records)

    def batch(self, size: int, window: int) -> tuple[Floats, Floats]:
        """From the last `window` positions: their inputs, and the first words of their records."""
        ages = self._chance.integers(min(window, self.added, len(self._marks)), size=size)
        indices = (self.added - 1 - ages) % len(self._marks)
        inputs = np.unpackbits(
            self._marks.take(indices, axis=0), axis=1, count=self._row_count, bitorder="little"
        )
        return inputs.astype(np.float32), self._facts.take(indices, axis=0)


class Adam:
    def __init__(self, size: int) -> None:
        self._gradient, self._mean, self._variance = np.zeros((3, size), np.float32)
        self._steps = 0

    def step(self, vector: Floats, inputs: Floats, facts: Floats, rate: float, decay: float) -> float:
        """Returns the batch's mean error, as a chance of winning."""
        error = _find_gradient(_Parts.of(vector), _Parts.of(self._gradient), inputs, facts)
        gradient, mean, variance = self._gradient, self._mean, self._variance
        self._steps += 1
        mean *= _MOMENTUM
        mean += gradient
        variance *= _VARIANCE_MOMENTUM
        gradient *= gradient
        variance += gradient
        spread = np.sqrt(variance, out=gradient)
        spread += 1e-6
        unbiased = (1 - _MOMENTUM) / (1 - _MOMENTUM**self._steps)
        unbiased *= ((1 - _VARIANCE_MOMENTUM**self._steps) / (1 - _VARIANCE_MOMENTUM)) ** 0.5
        change = np.divide(mean, spread, out=spread)
        change *= rate * unbiased
        vector *= 1 - rate * decay
        vector -= change
        return error

    def settle(self, vector: Floats) -> None:
        """After some steps. Floats that decay to almost nothing are very slow on some processors."""
        np.clip(vector, -_LARGEST_WEIGHT, _LARGEST_WEIGHT, out=vector)
        for each in (vector, self._mean, self._variance):
            each[np.abs(each) < 1e-20] = 0


def _find_gradient(parts: _Parts, gradient: _Parts, inputs: Floats, facts: Floats) -> float:
    movers, statics = inputs[:, : weights.MOVER_ROWS], facts[:, STATIC] / TYPICAL_STATIC
    held: Any = inputs @ parts.rows
    is_below_ceiling = held < 1
    np.clip(held, 0, 1, out=held)
    squares = held * held
    logits = ((squares @ parts.outputs.T + parts.biases) * movers).sum(axis=1) + statics * parts.static
    errors = 0.5 + 0.5 * np.tanh(0.5 * logits) - facts[:, TARGET] / CERTAIN
    by_mover = movers * (errors / len(errors))[:, None]
    np.matmul(by_mover.T, squares, out=gradient.outputs)
    gradient.biases[:], gradient.static[:] = by_mover.sum(axis=0), errors @ statics / len(errors)
    held *= is_below_ceiling
    held *= np.matmul(by_mover, 2 * parts.outputs, out=squares)
    np.matmul(inputs.T, held, out=gradient.rows)
    return float(np.abs(errors).mean())
