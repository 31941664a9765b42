"""The order in which an array's axes lie in memory. This source runs interpreted too.

NumPy lays a result out like its operands. That decides how it is summed, and whether `ravel()` copies.
A *leaning* has two bits for each pair of axes: whether some array has them in order, and whether turned.
"""

from __future__ import annotations

from typing import Any

WRAPS = True

_IN_ORDER, _TURNED = 1, 2
ANY_TURNED = 0b101010


def size_of(shape: Any) -> Any:
    return 1 if len(shape) == 0 else shape[0] * size_of(shape[1:])


def steps_for(shape: Any) -> Any:
    """With the items in order, row after row."""
    return () if len(shape) == 0 else (size_of(shape[1:]), *steps_for(shape[1:]))


def picked(numbers: Any, axes: Any) -> Any:
    return () if len(axes) == 0 else (numbers[axes[0]], *picked(numbers, axes[1:]))


def leaning_of(shape: Any, steps: Any) -> int:
    if len(shape) == 1:
        return 0
    if len(shape) == 3:
        later = leaning_of(shape[1:], steps[1:]) << 4 | leaning_of(shape[::2], steps[::2]) << 2
        return later | leaning_of(shape[:2], steps[:2])
    if shape[0] <= 1 or shape[1] <= 1 or steps[0] == 0 or steps[1] == 0:
        return 0
    return _TURNED if abs(steps[0]) < abs(steps[1]) else _IN_ORDER


def axes_in_memory(shape: Any, leaning: int) -> Any:
    """The outermost first. As in NumPy's insertion sort, two change places only if all arrays agree."""
    if len(shape) == 1:
        return (0,)
    if len(shape) == 2:
        return (1, 0) if leaning == _TURNED else (0, 1)
    middle, inner = (2, 1) if leaning >> 4 == _TURNED else (1, 2)
    to_middle, to_inner = leaning >> 2 * middle - 2 & 3, leaning >> 2 * inner - 2 & 3
    if to_inner == _TURNED and not to_middle & _IN_ORDER:
        return middle, inner, 0
    return (middle, 0, inner) if to_middle == _TURNED else (0, middle, inner)


def axes_when_joined(shape: Any, leaning: int) -> Any:
    """`concatenate` sorts from the other end, which shows where the arrays leave the order open."""
    if len(shape) < 3:
        return axes_in_memory(shape, leaning)
    inner, middle, outer = axes_in_memory(shape, leaning >> 4 | leaning & 12 | (leaning & 3) << 4)
    return 2 - outer, 2 - middle, 2 - inner


def steps_along(shape: Any, axes: Any) -> Any:
    """With the items side by side, and the axes in this order."""
    if len(shape) < 3:
        return (1, shape[0]) if len(shape) == 2 and axes[0] == 1 else steps_for(shape)
    return picked(steps_for(picked(shape, axes)), (axes.index(0), axes.index(1), axes.index(2)))
