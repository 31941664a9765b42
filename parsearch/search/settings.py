"""Tells when a board's settings have changed, so that the table's values no longer hold.

Authors often leave settings, such as a board's size or the weights of its evaluation, out of equality and the
hash. Nothing marks them, so every attribute counts as a setting until a move has been seen to change it.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Mapping

Attributes = Mapping[str, bytes]

_TRIAL_PLIES = 12


class SettingsWatch:
    def __init__(self) -> None:
        self._last: Attributes | None = None
        self._changed_by_play: set[str] = set()

    def has_changed(self, random_game: Iterator[Attributes]) -> bool:
        """`random_game` gives a new root's attributes, and then, only if asked, those after each move."""
        last, self._last = self._last, next(random_game)
        if last is None:
            return False
        differing = _differing(last, self._last)
        if not differing <= self._changed_by_play:
            with contextlib.suppress(Exception):  # the game's mistake only matters if the search meets it
                for later in itertools.islice(random_game, _TRIAL_PLIES):
                    self._changed_by_play |= _differing(self._last, later)
        return not differing <= self._changed_by_play


def _differing(first: Attributes, second: Attributes) -> set[str]:
    return {name for name in first.keys() | second.keys() if first.get(name) != second.get(name)}
