"""Where an array's items lie among its cells, and other ways to see the same cells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from parsearch.compiler.library.arrays.casting import word
from parsearch.compiler.library.arrays.values import MOST_DIMENSIONS, Array
from parsearch.compiler.library.cell_arrays import place_on
from parsearch.compiler.library.primitives import is_static_tuple, peek, refuse, zeros

WRAPS = SPLITS_ARGUMENTS = True

_LONGEST_AXIS = 1 << 31


def _class_for(kind: Any, shape: Any) -> Any:
    if not 1 <= len(shape) <= MOST_DIMENSIONS:
        refuse("only arrays of one to three dimensions can be compiled; use a list of such arrays")
    return kind.ARRAYS[len(shape)]


def view(array: Any, shape: Any, steps: Any, offset: int) -> Any:
    return _class_for(array.KIND, shape)(array.cells, shape, steps, offset, array.is_writable)


def blank(kind: Any, shape: Any) -> Any:
    """A new array of zeros, with its items in order."""
    cells = [0.0] * size_of(shape) if kind.IS_FLOAT else zeros(size_of(shape))
    return _class_for(kind, shape)(cells, shape, steps_for(shape), 0, True)


def size_of(shape: Any) -> Any:
    return 1 if len(shape) == 0 else shape[0] * size_of(shape[1:])


def steps_for(shape: Any) -> Any:
    return () if len(shape) == 0 else (size_of(shape[1:]), *steps_for(shape[1:]))


def ints_of(given: Any) -> Any:
    """An int, or a tuple of them, as a tuple of plain ints."""
    if not isinstance(given, (tuple, list, Array)):
        return (word(given),)
    if not (isinstance(given, tuple) and is_static_tuple(given)):
        refuse("a shape must be an int, or a tuple of a fixed length; write it as (rows, columns)")
    return () if len(given) == 0 else (word(given[0]), *ints_of(given[1:]))


def shape_from(given: Any) -> Any:
    shape, size = ints_of(given), 1
    for length in shape:
        size *= length
        if not (0 <= length < _LONGEST_AXIS and size < _LONGEST_AXIS):
            raise ValueError("a dimension is negative, or too large")
    return shape


def without(numbers: Any, axis: int) -> Any:
    if len(numbers) == 1:
        return ()
    return numbers[1:] if axis == 0 else (numbers[0], *without(numbers[1:], axis - 1))


def replaced(numbers: Any, axis: int, number: int) -> Any:
    if len(numbers) == 0:
        return ()
    return (number if axis == 0 else numbers[0], *replaced(numbers[1:], axis - 1, number))


# A *row* runs along the last axis.


def row_count(shape: Any) -> Any:
    return size_of(shape[:-1])


def row_start(array: Any, row: int) -> Any:
    if len(array.shape) == 1:
        return array.offset
    if len(array.shape) == 2:
        return array.offset + row * array.steps[0]
    return array.offset + row // array.shape[1] * array.steps[0] + row % array.shape[1] * array.steps[1]


def places_in(array: Any) -> Iterator[int]:
    for row in range(row_count(array.shape)):
        start = row_start(array, row)
        for column in range(array.shape[-1]):
            yield start + column * array.steps[-1]


def numbers_in(array: Any) -> Iterator[Any]:
    for place in places_in(array):
        yield peek(array.cells, place)


def flat_place(array: Any, index: Any) -> Any:
    number, columns = place_on(index, size_of(array.shape)), array.shape[-1]
    return row_start(array, number // columns) + number % columns * array.steps[-1]


def is_in_order(array: Any) -> bool:
    """Whether its items lie side by side, row after row."""
    steps = steps_for(array.shape)
    for axis in range(len(steps)):
        if array.shape[axis] > 1 and array.steps[axis] != steps[axis]:
            return False
    return True


def is_turned(array: Any) -> bool:
    """Whether it is a matrix that lies column after column."""
    if len(array.shape) != 2:
        return False
    return bool(min(array.shape[0], array.shape[1]) > 1 and abs(array.steps[0]) < abs(array.steps[1]))


def in_memory_order(array: Any) -> Any:
    return transposed(array) if len(array.shape) == 2 and is_turned(array) else array


def blank_like(kind: Any, model: Any) -> Any:
    if len(model.shape) == 2 and is_turned(model):
        return transposed(blank(kind, model.shape[::-1]))
    return blank(kind, model.shape)


def transposed(array: Any) -> Any:
    if len(array.shape) == 3:
        refuse("an array of three dimensions cannot be turned in compiled code; turn each of its planes")
    return view(array, array.shape[::-1], array.steps[::-1], array.offset)


def part_of(array: Any, axis: int, start: int, length: int) -> Any:
    offset = array.offset + start * array.steps[axis]
    return view(array, replaced(array.shape, axis, length), array.steps, offset)


def flipped(array: Any, axis: Any) -> Any:
    if axis is None:
        for each in range(len(array.shape)):
            array = flipped(array, each)
        return array
    if isinstance(axis, tuple):
        refuse("flip() cannot be compiled with a tuple of axes; flip each in turn")
    axis = place_on(axis, len(array.shape))
    step = array.steps[axis]
    last = array.offset + (array.shape[axis] - 1) * step
    return view(array, array.shape, replaced(array.steps, axis, -step), last)


def diagonal_of(array: Any, above: Any) -> Any:
    if len(array.shape) == 3:
        refuse("diagonal() cannot be compiled for three dimensions; take it of each plane")
    rows, columns = array.shape
    row, column = max(-word(above), 0), max(word(above), 0)
    start = array.offset + row * array.steps[0] + column * array.steps[1]
    length = max(min(rows - row, columns - column), 0)
    return view(array, (length,), (array.steps[0] + array.steps[1],), start)


def read_only(array: Any) -> Any:
    return _class_for(array.KIND, array.shape)(array.cells, array.shape, array.steps, array.offset, False)


def shape_of(operand: Any) -> Any:
    return operand.shape if isinstance(operand, Array) else ()


def common_shape(first: Any, second: Any) -> Any:
    if len(first) == 0:
        return second
    if len(second) == 0:
        return first
    one, other = first[-1], second[-1]
    if one != other and one != 1 and other != 1:
        raise ValueError("the shapes cannot be broadcast together")
    return (*common_shape(first[:-1], second[:-1]), other if one == 1 else one)


def stretched(operand: Any, shape: Any) -> Any:
    """An array broadcast to the shape. Anything else stays as it is."""
    if not isinstance(operand, Array):
        return operand
    return view(operand, shape, _stretched_steps(operand.shape, operand.steps, shape), operand.offset)


def _stretched_steps(own: Any, steps: Any, shape: Any) -> Any:
    if len(shape) == 0:
        if size_of(own) != 1:
            raise ValueError("the array cannot be broadcast to the shape")
        return ()
    if len(own) == 0:
        return (0,) * len(shape)
    if own[-1] != shape[-1] and own[-1] != 1:
        raise ValueError("the array cannot be broadcast to the shape")
    return (*_stretched_steps(own[:-1], steps[:-1], shape[:-1]), 0 if own[-1] == 1 else steps[-1])
