"""Any container or instance as cells, each under an index, a key or a name."""

from __future__ import annotations

import copy
import itertools
from collections import deque
from typing import Any

from parsearch.reflection.value_kinds import is_array, is_atom, is_cell_array, is_record, state_of


def cells_in(value: Any) -> dict[Any, Any] | None:
    """None if it has none that can be replaced one by one. The caller must not change the result."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list | tuple | deque | bytearray):
        return dict(enumerate(value))
    if is_array(type(value)) or is_cell_array(type(value)):
        indices = itertools.product(*map(range, value.shape))
        return {index: value[index] for index in (each[0] if len(each) == 1 else each for each in indices)}
    return state_of(value) if is_record(type(value)) and not is_atom(value) else None


def with_cell(value: Any, key: Any, cell: Any) -> Any:
    """A shallow copy in which one cell is another."""
    if isinstance(value, tuple):
        return tuple.__new__(type(value), (*value[:key], cell, *value[key + 1 :]))
    twin = copy.copy(value)
    if is_record(type(value)) and not is_cell_array(type(value)):
        object.__setattr__(twin, key, cell)
    else:
        twin[key] = cell
    return twin
