"""`bin(number).count("1")`, which is how bits were counted before `int.bit_count`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from parsearch.compiler.library.primitives import refuse
from parsearch.compiler.library.registry import ORIGINALS, replaces
from parsearch.compiler.library.rounding import whole

_ONLY_COUNTING = 'of what bin() gives, only .count("1") can be compiled; use & and >> to read the bits'


@dataclass(frozen=True, eq=False)
class BinaryText:
    number: int

    def count(self, digit: Any, /) -> int:
        if digit != "1":
            refuse(_ONLY_COUNTING)
        return self.number.bit_count()

    def _refuse(self, *_: Any) -> Any:
        refuse(_ONLY_COUNTING)

    __getattr__ = __getitem__ = __len__ = __iter__ = __contains__ = __add__ = __radd__ = _refuse
    __eq__ = __ne__ = __hash__ = __int__ = _refuse


ORIGINALS[BinaryText] = str


@replaces(bin)
def binary_text(number: Any, /) -> BinaryText:
    return BinaryText(whole(number))
