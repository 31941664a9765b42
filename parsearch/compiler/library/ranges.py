"""The methods of ranges."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.registry import methods_of
from parsearch.compiler.library.slicing import checked_index, span


@methods_of(range)
class RangeMethods:
    def __len__(self: Any) -> Any:
        if self.step > 0:
            return (self.stop - self.start - 1) // self.step + 1 if self.start < self.stop else 0
        return (self.stop - self.start + 1) // self.step + 1 if self.start > self.stop else 0

    def __bool__(self: Any) -> Any:
        return self.start < self.stop if self.step > 0 else self.start > self.stop

    def __contains__(self: Any, number: Any) -> Any:
        if hasattr(number, "__float__") and not isinstance(number, (int, float)):  # such as NumPy's numbers
            return any(each == number for each in self)
        if not isinstance(number, (int, float)):
            return False
        if self.start <= number < self.stop if self.step > 0 else self.stop < number <= self.start:
            whole = int(number)
            return whole == number and (self.step == 1 or (whole - self.start) % self.step == 0)
        return False

    def __getitem__(self: Any, index: Any) -> Any:
        if isinstance(index, slice):
            first, step, count = span(index, len(self))
            start = self.start + first * self.step
            return range(start, start + count * step * self.step, step * self.step)
        return self.start + checked_index(index, len(self)) * self.step

    def __reversed__(self: Any) -> Any:
        return iter(range(self.start + (len(self) - 1) * self.step, self.start - self.step, -self.step))

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, range):
            return False
        length = len(self)
        if length != len(other):
            return False
        return length == 0 or (self.start == other.start and (length == 1 or self.step == other.step))

    def __ne__(self: Any, other: Any) -> bool:
        return not self == other

    def count(self: Any, number: Any, /) -> int:
        return 1 if number in self else 0

    def index(self: Any, number: Any, /) -> Any:
        if number not in self:
            raise ValueError("the number is not in the range")
        return (int(number) - self.start) // self.step
