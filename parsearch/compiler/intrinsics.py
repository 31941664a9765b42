"""Types and operations of compiled code, declared so that using them needs no Numba. Few run interpreted.

The translator replaces each function with the one of the same name in translate/primitives.py.
"""

from __future__ import annotations

import struct
from typing import Protocol, TypeVar

_Struct = TypeVar("_Struct")


class Words(Protocol):
    """Signed 64-bit words that another process may change at any time. Indices are not checked."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


OwnWords = Words
"""Words that no other process sees."""


def whole(number: object, method: str) -> int:
    """`number` as an int64. It came from the game's `method`, which is blamed if it is anything else."""
    raise NotImplementedError


def numeric(number: object, method: str) -> float:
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


def neighbour(struct: _Struct, steps: int) -> _Struct:
    """The struct `steps` places on in a `Row`."""
    raise NotImplementedError


def copy_record(target: _Struct, source: _Struct) -> None:
    raise NotImplementedError


def local_copy(record: _Struct) -> _Struct:
    """A copy that lives until the calling function returns."""
    raise NotImplementedError


def words_of(record: object) -> OwnWords:
    raise NotImplementedError


def words_from(words: Words, index: int) -> Words:
    raise NotImplementedError


def prefetch(words: Words, index: int) -> None:
    raise NotImplementedError


def call_address(address: int) -> None:
    """Call a C function that takes and returns nothing."""
    raise NotImplementedError
