"""Arrays from nested lists and tuples, and lists from arrays."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.arrays.casting import cast, fitted, in_python, kind_of, promoted
from parsearch.compiler.library.arrays.values import Array, Float64, Number
from parsearch.compiler.library.arrays.views import blank, numbers_in, view
from parsearch.compiler.library.comparing import testify
from parsearch.compiler.library.primitives import holds_only_labels, peek, poke, refuse
from parsearch.compiler.library.registry import fresh

WRAPS = SPLITS_ARGUMENTS = True


def is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple, range))


def operand_from(value: Any) -> Any:
    """A sequence as an array. Anything else stays as it is."""
    return from_nested(value, None) if is_sequence(value) else value


def in_numpy(value: Any) -> Any:
    """An array, or one of NumPy's numbers."""
    if isinstance(value, (Array, Number)) or is_sequence(value):
        return operand_from(value)
    return kind_of(value)(fitted(kind_of(value), value))


def array_from(value: Any) -> Any:
    if not isinstance(value, Array) and not is_sequence(value) and value is not None:
        refuse("this use of NumPy can be compiled only for an array, a list or a tuple; make a list first")
    return value if isinstance(value, Array) else from_nested(value, None)


def from_nested(items: Any, kind: Any) -> Any:
    """With no `kind`, an empty sequence stops: NumPy makes it of floats, whatever it might have held."""
    if kind is None:
        return from_nested(items, kind_within(items))
    made = blank(kind, _shape_of(items))
    _fill(made, 0, made.shape, items)
    return made


def kind_within(value: Any) -> Any:
    if isinstance(value, Array):
        return value.KIND
    if not is_sequence(value):
        return kind_of(value)
    kind = kind_within(value[0])
    for item in value:
        kind = promoted(kind, kind_within(item))
    return kind


def kind_even_if_empty(value: Any) -> Any:
    """As `kind_within`, at the cost of compiling what follows for floats too."""
    if is_sequence(value) and len(_inner_shape(value)) == 0 and len(value) == 0:
        return Float64
    return kind_within(value)


def _shape_of(value: Any) -> Any:
    if isinstance(value, Array):
        return value.shape
    if not is_sequence(value):
        return ()
    return (len(value), *_inner_shape(value))


def _inner_shape(items: Any) -> Any:
    """Of an item. The type of the items tells whether they are numbers, even where there are none."""
    witness: list[Any] = []
    for item in items:
        if is_sequence(item) or isinstance(item, Array):
            testify(witness)
    return () if holds_only_labels(witness, 64) else _shape_of(items[0])


def _fill(made: Any, place: int, shape: Any, value: Any) -> Any:
    """Returns the place after the last that was filled."""
    if isinstance(value, Array):
        if value.shape != shape:
            raise ValueError("the items differ in shape")
        for number in numbers_in(value):
            poke(made.cells, place, cast(value.KIND, made.KIND, number))
            place += 1
    elif len(shape) == 0:
        if is_sequence(value):
            raise ValueError("the items differ in shape")
        poke(made.cells, place, fitted(made.KIND, value))
        place += 1
    else:
        if len(value) != shape[0]:
            raise ValueError("the items differ in shape")
        for item in value:
            place = _fill(made, place, shape[1:], item)
    return place


def item_of(array: Any, index: int) -> Any:
    """`array[index]`, unchecked."""
    place = array.offset + index * array.steps[0]
    if len(array.shape) == 1:
        return array.KIND(peek(array.cells, place))
    return view(array, array.shape[1:], array.steps[1:], place)


@fresh
def as_lists(array: Any) -> list[Any]:
    items = []
    for index in range(array.shape[0]):
        item = item_of(array, index)
        items.append(as_lists(item) if isinstance(item, Array) else in_python(item.KIND, item.number))
    return items
