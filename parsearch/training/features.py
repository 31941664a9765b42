"""Chooses a network's features, and the inputs of each, from the words that were seen under each key."""

from __future__ import annotations

import functools
import operator
from collections import defaultdict
from collections.abc import Iterable

from parsearch.compiler.memory import signed
from parsearch.network.weights import AMOUNT, BITS, MAX_ROWS, MOVER_ROWS, ONE_OF, Feature, bits_of

_FEW_VALUES = 8
_AMOUNT_STEPS = 32
_WORD_BITS = 64
_GAMES_TO_TELL_RARE = 20


class _Seen:
    def __init__(self) -> None:
        self.words: set[int] = set()
        self.positions = self.games = self.last_game = 0
        self.largest_jump = 0  # between two turns of one player


class Observations:
    def __init__(self) -> None:
        self._seen: defaultdict[int, _Seen] = defaultdict(_Seen)
        self._last: list[dict[int, int]] = []
        self._positions = self._games = 0

    def begin_game(self) -> None:
        self._games += 1
        self._last = [{}, {}]

    def add(self, mover: int, pairs: Iterable[tuple[int, int]]) -> None:
        last, self._last[mover] = self._last[mover], dict(pairs)
        self._positions += 1
        for key, word in self._last[mover].items():
            seen = self._seen[key]
            seen.positions += 1
            if (before := last.get(key)) != word:
                seen.words.add(word)
                seen.games += seen.last_game != self._games
                seen.last_game = self._games
                if before is not None:
                    seen.largest_jump = max(seen.largest_jump, abs(word - before))

    def features(self) -> list[Feature]:
        """Those that occur in the most games first, for as long as there are rows."""
        features, row = list[Feature](), MOVER_ROWS
        for key, seen in sorted(self._seen.items(), key=lambda item: (-item[1].games, item[0])):
            feature = _feature_for(key, row, seen, is_always_there=seen.positions == self._positions)
            is_rare = seen.games == 1 and self._games >= _GAMES_TO_TELL_RARE
            if 0 < feature.row_count <= MAX_ROWS - row and not is_rare:
                features.append(feature)
                row += feature.row_count
        return features


def _feature_for(key: int, first_row: int, seen: _Seen, is_always_there: bool) -> Feature:
    lowest, highest = min(seen.words), max(seen.words)
    span, differing = highest - lowest, functools.reduce(operator.or_, (word - lowest for word in seen.words))
    shift = max(0, (differing & -differing).bit_length() - 1)
    creeps = 3 * seen.largest_jump <= span
    if span >> shift < (_FEW_VALUES if creeps else _WORD_BITS) and span < 1 << 62:
        coding = ONE_OF, lowest, highest, shift
    elif (creeps or -(1 << 31) < lowest < 0) and span < 1 << 32:
        coding = AMOUNT, lowest, highest, max(shift, (span // _AMOUNT_STEPS).bit_length())
    else:
        coding = BITS, 0, 0, 0
    patterns = [bits_of(word, *coding) for word in seen.words]
    always_on = functools.reduce(operator.and_, patterns) if is_always_there else 0
    return Feature(key, first_row, signed(functools.reduce(operator.or_, patterns) & ~always_on), *coding)
