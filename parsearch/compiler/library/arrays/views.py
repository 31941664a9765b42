"""Where an array's items lie among its cells, and other ways to see the same cells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from numpy.exceptions import AxisError

from parsearch.compiler.library.arrays.casting import word
from parsearch.compiler.library.arrays.layouts import (
    ANY_TURNED,
    axes_in_memory,
    leaning_of,
    picked,
    size_of,
    steps_along,
    steps_for,
)
from parsearch.compiler.library.arrays.values import MOST_DIMENSIONS, Array
from parsearch.compiler.library.cell_arrays import place_on
from parsearch.compiler.library.primitives import from_numpy, give_up, is_static_tuple, length_of, peek, zeros

WRAPS = SPLITS_ARGUMENTS = True

TOO_MANY_DIMENSIONS = "only arrays of one to three dimensions can be compiled; use a list of such arrays"
_LONGEST_AXIS = 1 << 31


def _class_for(kind: Any, shape: Any) -> Any:
    if not 1 <= len(shape) <= MOST_DIMENSIONS:
        give_up(TOO_MANY_DIMENSIONS)
    return kind.ARRAYS[len(shape)]


def view(array: Any, shape: Any, steps: Any, offset: int) -> Any:
    return _class_for(array.KIND, shape)(array.cells, shape, steps, offset, array.is_writable)


def blank(kind: Any, shape: Any) -> Any:
    """A new array of zeros, empty texts or None, with its items in order."""
    cells: list[Any]
    if kind.IS_PLAIN:
        cells = ["" if kind.WIDTH else None] * size_of(shape)
    else:
        cells = [0.0] * size_of(shape) if kind.IS_FLOAT else zeros(size_of(shape))
    return _class_for(kind, shape)(cells, shape, steps_for(shape), 0, True)


def blank_along(kind: Any, shape: Any, axes: Any) -> Any:
    return view(blank(kind, shape), shape, steps_along(shape, axes), 0)


def blank_like(kind: Any, model: Any) -> Any:
    return blank_along(kind, model.shape, axes_of(model))


def item_at(array: Any, place: int) -> Any:
    cell = peek(array.cells, place)
    if array.KIND.WIDTH:
        return from_numpy(cell)
    return cell if array.KIND.IS_PLAIN else array.KIND(cell)


def item_of(array: Any, index: int) -> Any:
    """`array[index]`, unchecked."""
    place = array.offset + index * array.steps[0]
    if len(array.shape) == 1:
        return item_at(array, place)
    return view(array, array.shape[1:], array.steps[1:], place)


def with_ints(given: Any, action: Any, argument: Any) -> Any:
    """`action(argument, ints)`, where `given` is an int or a sequence of them, and `ints` a fixed tuple.

    Tuples of several lengths would join into one of any length, so this cannot just return it.
    """
    if not hasattr(given, "__len__"):
        return action(argument, (_length_from(given),))
    if is_static_tuple(given):
        return action(argument, ints_of(given, given))
    if length_of(given) == 1:
        return action(argument, ints_of(given, (0,)))
    if length_of(given) == 2:
        return action(argument, ints_of(given, (0, 0)))
    if length_of(given) != MOST_DIMENSIONS:
        give_up(TOO_MANY_DIMENSIONS)
    return action(argument, ints_of(given, (0, 0, 0)))


def ints_of(given: Any, model: Any) -> Any:
    """The first items of a sequence, as many as the fixed tuple `model` has."""
    return () if len(model) == 0 else (*ints_of(given, model[1:]), _length_from(given[len(model) - 1]))


def _length_from(given: Any) -> int:
    if isinstance(given, bool) or not hasattr(given, "__index__"):
        give_up("a length or an axis is not an int; use int() of it")
    return word(given)


def checked_shape(shape: Any) -> Any:
    size = 1
    for length in shape:
        if length < 0:
            raise ValueError("a dimension is negative")
        size *= word(length)
        if length >= _LONGEST_AXIS or size >= _LONGEST_AXIS:
            give_up("compiled code has no array of 2**31 items; make a smaller one")
    return shape


def axis_on(axis: Any, shape: Any) -> int:
    if not -len(shape) <= word(axis) < len(shape):
        raise AxisError("the array has no such axis")
    return word(axis) + len(shape) if word(axis) < 0 else word(axis)


def axes_on(axes: Any, shape: Any) -> Any:
    if len(axes) == 0:
        return ()
    earlier, axis = axes_on(axes[:-1], shape), axis_on(axes[-1], shape)
    if axis in earlier:
        give_up("an axis is named twice; name each once")
    return (*earlier, axis)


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
    """Whether its axes lie in another order, as those of a matrix that lies column after column."""
    return len(array.shape) > 1 and leaning_of(array.shape, array.steps) & ANY_TURNED != 0


def axes_of(array: Any) -> Any:
    return axes_in_memory(array.shape, leaning_of(array.shape, array.steps))


def in_memory_order(array: Any) -> Any:
    if len(array.shape) == 3:
        return permuted(array, axes_of(array))
    return transposed(array) if len(array.shape) == 2 and is_turned(array) else array


def transposed(array: Any) -> Any:
    return view(array, array.shape[::-1], array.steps[::-1], array.offset)


def permuted(array: Any, axes: Any) -> Any:
    return view(array, picked(array.shape, axes), picked(array.steps, axes), array.offset)


def with_dimensions(array: Any, model: Any) -> Any:
    """With axes of length 1 before its own, until it has as many as the tuple `model`."""
    if len(array.shape) >= len(model):
        return array
    return with_dimensions(view(array, (1, *array.shape), (0, *array.steps), array.offset), model)


def part_of(array: Any, axis: int, start: int, length: int) -> Any:
    offset = array.offset + start * array.steps[axis]
    return view(array, replaced(array.shape, axis, length), array.steps, offset)


def flipped(array: Any, axis: int) -> Any:
    step = array.steps[axis]
    last = array.offset + (array.shape[axis] - 1) * step
    return view(array, array.shape, replaced(array.steps, axis, -step), last)


def diagonal_of(array: Any, above: Any) -> Any:
    """That of the first two axes. It is the result's last."""
    if len(array.shape) == 1:
        raise ValueError("a diagonal takes two dimensions")
    row, column = max(-word(above), 0), max(word(above), 0)
    start = array.offset + row * array.steps[0] + column * array.steps[1]
    length = max(min(array.shape[0] - row, array.shape[1] - column), 0)
    return view(array, (*array.shape[2:], length), (*array.steps[2:], array.steps[0] + array.steps[1]), start)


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


def can_broadcast(first: Any, second: Any) -> bool:
    if len(first) == 0 or len(second) == 0:
        return True
    return (first[-1] == second[-1] or 1 in (first[-1], second[-1])) and can_broadcast(
        first[:-1], second[:-1]
    )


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
