"""`bytes`, `bytearray` and `array.array`, as lists that check what is put in them."""

from __future__ import annotations

import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from parsearch.compiler.library.primitives import as_tuple, give_up, hash_of, refuse
from parsearch.compiler.library.registry import ORIGINALS, StandIn, converts, fresh, replaces
from parsearch.compiler.library.rounding import whole

_LARGEST_INT = (1 << 63) - 1


def _byte(number: Any) -> int:
    if not 0 <= whole(number) <= 255:
        raise ValueError("a byte must be in range(256)")
    return whole(number)


class _Packed:
    IS_ARRAY = True

    numbers: list[Any]

    def _checked(self, number: Any) -> Any:
        return _byte(number)

    def _like(self, numbers: list[Any]) -> Any:
        raise NotImplementedError

    def _is_comparable(self, other: Any) -> bool:
        return isinstance(other, _AnyBytes)

    def _numbers_of(self, other: Any) -> Any:
        if not self._is_comparable(other):
            give_up("in compiled code, these operands must be of one type; convert one of them")
        return other.numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numbers)

    def __reversed__(self) -> Any:
        return reversed(self.numbers)

    @fresh
    def __getitem__(self, index: Any) -> Any:
        return self._like(self.numbers[index]) if isinstance(index, slice) else self.numbers[index]

    def __contains__(self, wanted: Any) -> bool:
        return wanted in self.numbers

    def count(self, wanted: Any, /) -> int:
        return self.numbers.count(wanted)

    def index(self, wanted: Any, start: int = 0, stop: int = _LARGEST_INT, /) -> int:
        return self.numbers.index(wanted, start, stop)

    def __eq__(self, other: Any) -> Any:
        return self._is_comparable(other) and self.numbers == other.numbers

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> Any:
        return self.numbers < self._numbers_of(other)

    def __le__(self, other: Any) -> Any:
        return self.numbers <= self._numbers_of(other)

    def __gt__(self, other: Any) -> Any:
        return self.numbers > self._numbers_of(other)

    def __ge__(self, other: Any) -> Any:
        return self.numbers >= self._numbers_of(other)

    @fresh
    def __add__(self, other: Any) -> Any:
        return self._like(self.numbers + self._numbers_of(other))

    @fresh
    def __mul__(self, times: int) -> Any:
        return self._like(self.numbers * times)

    __rmul__ = __mul__


class _Changeable(_Packed):
    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, slice):
            self.numbers[index] = [self._checked(number) for number in value]
        else:
            self.numbers[index] = self._checked(value)

    def __delitem__(self, index: Any) -> None:
        del self.numbers[index]

    def __iadd__(self, other: Any) -> Any:
        self.extend(self._numbers_of(other))
        return self

    def __imul__(self, times: int) -> Any:
        self.numbers.__imul__(times)
        return self

    def append(self, number: Any, /) -> None:
        self.numbers.append(self._checked(number))

    def extend(self, numbers: Any, /) -> None:
        self.numbers.extend([self._checked(number) for number in numbers])

    def insert(self, index: int, number: Any, /) -> None:
        self.numbers.insert(index, self._checked(number))

    def pop(self, index: int = -1, /) -> Any:
        return self.numbers.pop(index)

    def remove(self, number: Any, /) -> None:
        self.numbers.remove(number)

    def reverse(self) -> None:
        self.numbers.reverse()

    def clear(self) -> None:
        self.numbers.clear()

    @fresh
    def __copy__(self) -> Any:
        return self._like(self.numbers.copy())


@fresh
def _bytes_in(source: Any) -> list[int]:
    if isinstance(source, Array):
        refuse("the bytes of an array cannot be compiled; use a list or a tuple of its items")
    if not isinstance(source, int):
        return [_byte(number) for number in source]
    if source < 0:
        raise ValueError("negative count")
    return [0] * source


class _AnyBytes(_Packed):
    def _single(self, wanted: Any) -> Any:
        if isinstance(wanted, _Packed):
            refuse("a search for a run of bytes cannot be compiled; search for one int, or compare slices")
        return self._checked(wanted)

    def __contains__(self, wanted: Any) -> bool:
        return self._single(wanted) in self.numbers

    def count(self, wanted: Any, /) -> int:
        return self.numbers.count(self._single(wanted))

    def index(self, wanted: Any, start: int = 0, stop: int = _LARGEST_INT, /) -> int:
        return self.numbers.index(self._single(wanted), start, stop)

    def find(self, wanted: Any, /) -> int:
        return self.index(wanted) if wanted in self else -1


@dataclass(frozen=True, eq=False)
class Bytes(_AnyBytes):
    numbers: list[Any]

    def _like(self, numbers: list[Any]) -> Any:
        return Bytes(numbers)

    def __hash__(self) -> int:
        return hash_of(as_tuple(self.numbers))


@dataclass(frozen=True, eq=False)
class ByteArray(_AnyBytes, _Changeable):
    numbers: list[Any]

    def _like(self, numbers: list[Any]) -> Any:
        return ByteArray(numbers)

    copy = _Changeable.__copy__


@replaces(bytes)
@fresh
def new_bytes(source: Any = 0) -> Bytes:
    return Bytes(_bytes_in(source))


@replaces(bytearray)
@fresh
def new_bytearray(source: Any = 0) -> ByteArray:
    return ByteArray(_bytes_in(source))


_INT_TYPECODES = "bBhHiIlLqQ"
_BITS = [
    8 * array.array(typecode).itemsize - typecode.islower() for typecode in _INT_TYPECODES
]  # but the sign


@dataclass(frozen=True, eq=False)
class Array(_Changeable):
    numbers: list[Any]
    typecode: str

    def _checked(self, number: Any) -> Any:
        if self.typecode == "d":
            return number * 1.0
        if self.typecode not in _INT_TYPECODES:
            refuse("only an array of ints or of doubles can be compiled; use the typecode 'd', or a list")
        beyond = whole(number) >> _BITS[_INT_TYPECODES.index(self.typecode)]
        if beyond != 0 and (beyond != -1 or self.typecode.isupper()):
            raise OverflowError("the number does not fit the array's typecode")
        return whole(number)

    def _like(self, numbers: list[Any]) -> Any:
        return Array(numbers, self.typecode)

    def _is_comparable(self, other: Any) -> bool:
        if isinstance(other, _AnyBytes):
            refuse("an array cannot be compared with bytes in compiled code; compare lists")
        return isinstance(other, Array)

    @fresh
    def tolist(self) -> list[Any]:
        return list(self.numbers)


@replaces(array.array)
@fresh
def new_array(typecode: str, numbers: Any = (), /) -> Array:
    if isinstance(numbers, _AnyBytes):
        refuse("an array made from bytes cannot be compiled; give it a list, such as [0] * n")
    made = Array([], typecode)
    made.extend(numbers)
    return made


ORIGINALS.update({Bytes: bytes, ByteArray: bytearray, Array: array.array})


@converts(bytes, bytearray)
def _convert_bytes(value: bytes | bytearray) -> StandIn:
    stand_in = StandIn(Bytes if isinstance(value, bytes) else ByteArray, numbers=list(value))
    stand_in.code = "B"
    return stand_in


@converts(array.array)
def _convert_array(value: array.array[Any]) -> StandIn:
    stand_in = StandIn(Array, numbers=list(value), typecode=value.typecode)
    if value.typecode in _INT_TYPECODES:
        stand_in.code = value.typecode if value.typecode in "bBhHiI" else "q"
    return stand_in
