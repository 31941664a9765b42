"""The interpreted network. NumPy adds up a position's rows sooner than Python could find what changed."""

from __future__ import annotations

import numpy as np

from parsearch.board.protocol import Board
from parsearch.compiler.intrinsics import OwnWords
from parsearch.network.inputs import Inputs, Pairs
from parsearch.network.weights import ONE, WIDTH, Network, bits_of, features_of, scaled_static, score_of
from parsearch.search.backend import Evaluator

_REMEMBERED = 1 << 14
_WORD_MASK = (1 << 64) - 1


class PlainNetwork(Evaluator):
    def __init__(self, network: Network) -> None:
        self._network, self._inputs = network, Inputs.named(network.inputs)
        self._features = {feature.key: feature for feature in features_of(network)}
        self._rows = np.frombuffer(network.rows, np.int16).reshape(-1, WIDTH)
        self._outputs = np.frombuffer(network.outputs, np.int16).reshape(-1, WIDTH).astype(np.int64)
        self._known: dict[tuple[int, int], list[int]] = {}

    def reads_static(self) -> bool:
        return self._network.static_scale != 0

    def static_input(self, score: float) -> int:
        return scaled_static(score, self._network.static_scale)

    def score(self, board: Board, static: int) -> int:
        network, mover = self._network, int(board.turn)
        sums = np.add.reduce(self._rows.take([mover, *self.rows_of(board)], axis=0), axis=0, dtype=np.int16)
        held = np.minimum(np.maximum(sums, 0), ONE)
        output = int((self._outputs[mover] * held).dot(held))
        return score_of(output, network.output_factor, static, network.static_factor, network.biases[mover])

    def unit(self) -> float:
        return self._network.unit

    def mark_rows(self, board: Board, marks: OwnWords, start: int) -> None:
        for row in self.rows_of(board):
            marks[start + (row >> 5)] |= 1 << (row & 31)

    def rows_of(self, board: Board) -> list[int]:
        known, rows = self._known, []
        for pair in Pairs(board, self._inputs):
            rows += known[pair] if pair in known else self._rows_of_pair(*pair)
        return rows

    def _rows_of_pair(self, key: int, word: int) -> list[int]:
        rows = []
        if feature := self._features.get(key):
            used = feature.used & _WORD_MASK
            bits = used & bits_of(word, feature.kind, feature.lowest, feature.highest, feature.shift)
            while bits:
                rows.append(feature.first_row + (used & ~bits & bits - 1).bit_count())
                bits &= bits - 1
        if len(self._known) >= _REMEMBERED:
            self._known.clear()
        self._known[key, word] = rows
        return rows
