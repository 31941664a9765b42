"""What a worker gets in place of an object that cannot leave its process."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NoReturn

from parsearch.errors import GameError

_LEFT_TO_PYTHON = frozenset(
    {
        *("__class__", "__new__", "__init__", "__del__", "__getattribute__", "__getattr__", "__set_name__"),
        *("__init_subclass__", "__subclasshook__", "__class_getitem__", "__getstate__", "__setstate__"),
        *("__reduce__", "__reduce_ex__", "__getnewargs__", "__getnewargs_ex__"),
    }
)

on_use: list[Callable[[GameError], object]] = []
"""Hear of a use before it raises. A worker ends there, since the game might catch the error and go on."""


def stand_in_for(value: object, reason: str, kind: type | None = None) -> tuple[Any, ...]:
    """How to pickle `value` as a stand-in, which `isinstance` takes for a `kind`."""

    def is_used_through(name: str) -> bool:
        member = getattr(type(value), name, None)
        is_own_method = callable(member) and member is not getattr(object, name, None)
        return not name.startswith("__") or (is_own_method and name not in _LEFT_TO_PYTHON)

    names = (*filter(is_used_through, dir(value)), "__repr__", "__setattr__", "__delattr__")
    return _stand_in, (type(value).__name__, names, kind, hasattr(type(value), "__getattr__"), reason)


class _StandIn:
    """It can be held, copied and compared by identity. Whatever else the original can do fails."""

    __slots__ = ("__weakref__", "_recipe")
    _recipe: tuple[Any, ...]

    def __getattr__(self, name: str) -> NoReturn:
        *_, may_have_any_name, _ = self._recipe
        if may_have_any_name and not name.startswith("__"):
            _fail(self)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _stand_in, self._recipe

    def __deepcopy__(self, memo: object = None) -> _StandIn:
        return self

    __copy__ = __deepcopy__


def _stand_in(*recipe: Any) -> _StandIn:
    stand_in: _StandIn = _stand_in_class(*recipe[:3])()
    object.__setattr__(stand_in, "_recipe", recipe)
    return stand_in


@functools.lru_cache(maxsize=64)
def _stand_in_class(name: str, members: tuple[str, ...], kind: type | None) -> type:
    namespace = dict.fromkeys(members, property(_fail)) | (
        {"__class__": property(lambda _: kind)} if kind else {}
    )
    return type(name, (_StandIn,), {"__slots__": (), "__hash__": object.__hash__, **namespace})


def _fail(stand_in: _StandIn) -> NoReturn:
    error = GameError(stand_in._recipe[-1])
    for listener in on_use:
        listener(error)
    raise error
