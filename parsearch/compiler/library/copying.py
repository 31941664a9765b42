"""What a game's own deep copies need: the memo of a `__deepcopy__`, and `pickle` as a way to copy."""

from __future__ import annotations

import copy
import pickle
from dataclasses import dataclass
from typing import Any

from parsearch.compiler.library.primitives import refuse
from parsearch.compiler.library.registry import replaces


def remember_copy(memo: Memo, original: Any, twin: Any) -> None:
    """The translator writes this, and the next."""
    raise NotImplementedError


def check_is_plain_data(value: Any) -> None:
    raise NotImplementedError


class _Opaque:
    def _refuse(self, *_: Any) -> Any:
        refuse(self.ONLY_USE)  # type: ignore[attr-defined]

    __getattr__ = __getitem__ = __len__ = __iter__ = __contains__ = _refuse
    __eq__ = __ne__ = __hash__ = __str__ = __repr__ = _refuse


@dataclass(frozen=True, eq=False, repr=False)
class Identity(_Opaque):
    ONLY_USE = "id() can be compiled only in `memo[id(self)] = twin`; use `is`"

    of: Any


@dataclass(frozen=True, eq=False, repr=False)
class Memo(_Opaque):
    ONLY_USE = "a memo can be compiled only in `memo[id(self)] = twin`, and as an argument of deepcopy()"

    walk: int

    def __setitem__(self, key: Identity, twin: Any) -> None:
        remember_copy(self, key.of, twin)


@dataclass(frozen=True, eq=False, repr=False)
class Pickled(_Opaque):
    ONLY_USE = "what pickle.dumps() gives can only go to pickle.loads(); use a tuple as a key"

    content: Any


replaces(id)(lambda value, /: Identity(value))


@replaces(pickle.dumps)
def dumps(value: Any, /, protocol: Any = None) -> Pickled:
    check_is_plain_data(value)
    return Pickled(copy.deepcopy(value))


@replaces(pickle.loads)
def loads(data: Any, /) -> Any:
    if not isinstance(data, Pickled):
        refuse("pickle.loads() can be compiled only for what pickle.dumps() gives; load it in __init__")
    return copy.deepcopy(data.content)
