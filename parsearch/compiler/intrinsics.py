"""Types and operations that the engine's own compiled code uses. Few of them run interpreted.

The translator replaces each function with the one of the same name in translate/intrinsic_code.py or
translate/vector_code.py.
"""

from __future__ import annotations

import operator
import struct
from collections.abc import Callable
from typing import Any, NoReturn, Protocol, TypeVar

from parsearch.compiler.memory import signed
from parsearch.compiler.samples import attributes

_Struct = TypeVar("_Struct")
_Result = TypeVar("_Result")

TAIL_BITS = 512


class Words(Protocol):
    """Signed 64-bit words that another process may change at any time. Indices are not checked."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


OwnWords = Words
"""Words that no other process sees, or none that needs to see a write at once."""

HalfWords = Words
"""Like those, but of 32 bits and with no sign."""


def whole(number: Any) -> int:
    """`number` as an int64. The code stops if it is anything else."""
    return operator.index(number)


def split_int(number: int) -> tuple[int, int]:
    """The low 64 bits with a sign, and the rest, which is 0 for whatever a word or a bitboard can hold."""
    if -(1 << 63) <= number < 1 << 63:
        return number, 0
    return signed(number), 0 if number >> 64 == -1 else number >> 64


def numeric(number: object) -> float:
    """Like `whole`, except that a float stays a float."""
    raise NotImplementedError


def float_bits(number: float) -> int:
    """The 64 bits of a float, as a signed int."""
    bits: int = struct.unpack("=q", struct.pack("=d", number))[0]
    return bits


def float_of_bits(bits: int) -> float:
    number: float = struct.unpack("=d", struct.pack("=q", bits))[0]
    return number


def shift_in_zeros(number: int, count: int) -> int:
    """`number >> count`, taking the 64 bits as unsigned."""
    raise NotImplementedError


def count_bits(word: int) -> int:
    """Taking the 64 bits as unsigned."""
    raise NotImplementedError


def neighbour(struct: _Struct, steps: int) -> _Struct:
    """The struct `steps` places on in a `Row`."""
    raise NotImplementedError


def words_from(words: Words, index: int) -> Words:
    """Interpreted, they must be a memoryview."""
    return words[index:]  # type: ignore[index,return-value]


def local_words(count: int) -> OwnWords:
    """A constant number of them, which live until the calling function returns, perhaps in registers."""
    raise NotImplementedError


def prefetch(words: Words, index: int) -> None:
    """Interpreted, it does nothing."""


def call_address(address: int) -> None:
    """Call a C function that takes and returns nothing."""
    raise NotImplementedError


# Lanes: a constant `count` of int16s side by side, which wrap


def add_lanes(target: OwnWords, source: OwnWords, count: int) -> None:
    raise NotImplementedError


def subtract_lanes(target: OwnWords, source: OwnWords, count: int) -> None:
    raise NotImplementedError


def weigh_squares(lanes: OwnWords, weights: OwnWords, count: int, ceiling: int) -> int:
    """The sum of weight * lane**2, with lanes held to 0..`ceiling`. Weight * lane must fit 16 bits."""
    raise NotImplementedError


# Floats: a constant `count` of float32s side by side. Every processor rounds them alike


def copy_floats(target: OwnWords, source: OwnWords, count: int) -> None:
    raise NotImplementedError


def add_scaled(target: OwnWords, source: OwnWords, factor: float, count: int) -> None:
    raise NotImplementedError


def keep_where_positive(target: OwnWords, source: OwnWords, tested: OwnWords, count: int) -> None:
    """Copy `source`, with 0 wherever `tested` is not above 0."""
    raise NotImplementedError


def dot(first: OwnWords, second: OwnWords, count: int) -> float:
    """The sum of their products. The `count` is a power of two."""
    raise NotImplementedError


# Values of any kind. The first argument of each is a constant.


def by_class(choose: Callable[[type], Any], value: object, *arguments: object) -> Any:
    """Call the function that `choose`, which runs interpreted, gives for the value's class."""
    return choose(type(value))(value, *arguments)


def select_by_class(choose: Callable[[type], Any], value: object) -> int:
    """`by_class` without branches, for short functions that give an int for any value and do nothing else."""
    return choose(type(value))(value)  # type: ignore[no-any-return]


def looked_up(function: Callable[[Any], _Result], label: object) -> _Result:
    """`function` runs interpreted, once for each label that this can be."""
    return function(label)


def sum_over_attributes(
    function: Callable[..., int], owner: object, names: tuple[str, ...] | None, *arguments: object
) -> int:
    """Of `function(name, value, *arguments)`, for `names` or all its own, sorted. A missing one is None."""
    if names is None:
        return sum([function(*each, *arguments) for each in sorted(attributes(owner).items())])
    return sum([function(name, getattr(owner, name, None), *arguments) for name in names])


def changing_among(names: tuple[str, ...]) -> tuple[str, ...]:
    """Those of the board's attributes that any of the program's code may change."""
    raise NotImplementedError


def lasting_code(value: object) -> int:
    """Of a label, as `LastingNames` gives it. Anything else has 0."""
    raise NotImplementedError


def forget_marks() -> None:
    raise NotImplementedError


def mark_of(value: object, mark: int) -> int:
    """The one that a list or object was given, if it can matter which it is. If none, it gets `mark`."""
    raise NotImplementedError


# The arena, from which lists and objects come


def arena_mark() -> int:
    raise NotImplementedError


def arena_release(mark: int) -> None:
    """Free all that was made since `arena_mark` gave this."""
    raise NotImplementedError


# Boards and moves. encoding.py has the format of a stream.


def copy_board(target: _Struct, source: _Struct) -> None:
    raise NotImplementedError


def local_copy(board: _Struct) -> _Struct:
    """A copy that lives until the calling function returns."""
    return board.clone()  # type: ignore[attr-defined,no-any-return]


def words_of(board: object) -> OwnWords:
    raise NotImplementedError


def read_board(board: object, address: int) -> None:
    raise NotImplementedError


def read_settings(address: int) -> None:
    raise NotImplementedError


def pack_cells(board: object, target: OwnWords) -> None:
    """Write the fields that have a `Packing`, and then zeros to the end of a word."""
    raise NotImplementedError


def mark_tail(board: object, target: OwnWords) -> None:
    """Set one of `TAIL_BITS` for each cell, member or entry of the fields that `write_tail` writes."""
    raise NotImplementedError


def write_tail(board: object, mode: int) -> int:
    """Write the fields whose bytes cannot stand in a key to `stream()`, and return the number of bytes."""
    raise NotImplementedError


def write_state(board: object, mode: int) -> int:
    """Likewise all the fields that change."""
    raise NotImplementedError


def write_value(value: object, name: str) -> int:
    """Likewise any value. The schema has its shape under `name`."""
    raise NotImplementedError


def stream() -> OwnWords:
    """What was last written, and then zeros to the end of a word."""
    raise NotImplementedError


def pack_move(move: object, since: int) -> int:
    """One word for a move of any kind. It holds until the arena is released below this point.

    `since` is an `arena_mark` from before the game was asked for it.
    """
    raise NotImplementedError


def unpack_move(word: int) -> Any:
    raise NotImplementedError


# The order of sets


def take_order_status() -> int:
    """0, or the status to stop with if the code has gone through a set in order since the last call."""
    raise NotImplementedError


def choose_order(order: int) -> None:
    """For every set from now on. 0 is Python's; library/set_storage.py has the others."""
    raise NotImplementedError


def count_trial() -> int:
    """How often this has been called before."""
    raise NotImplementedError


def stop(status: int) -> NoReturn:
    raise NotImplementedError
