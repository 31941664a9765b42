"""The row from which each row was first reached. Those only rise, so a byte for each mostly does."""

from __future__ import annotations

import bisect
from typing import Any

import numpy as np


class Ancestry:
    def __init__(self) -> None:
        self._first_rows: list[int] = []
        self._parents: list[tuple[int, Any]] = []  # for each round, the first and then how they rise

    def add(self, first_row: int, parents: Any) -> None:
        if len(parents):
            rises = np.diff(parents)
            self._first_rows.append(first_row)
            self._parents.append((int(parents[0]), rises.astype(np.min_scalar_type(rises.max(initial=0)))))

    def rows_to(self, row: int) -> list[int]:
        """From the root, without that."""
        rows = []
        while row:
            rows.append(row)
            place = bisect.bisect(self._first_rows, row) - 1
            first, rises = self._parents[place]
            row = first + int(rises[: row - self._first_rows[place]].sum())
        return rows[::-1]
