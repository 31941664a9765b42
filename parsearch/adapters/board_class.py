"""A board class for each wrapped game.

The engine tells games apart by their classes, and sends workers whatever code a class refers to. With the
wrapped game's class and functions on a class of their own, both happen as for any other game.
"""

from __future__ import annotations

import weakref
from types import MethodType
from typing import Any

ADAPTED_MODULE = "parsearch_adapted"  # nobody can import it, so its classes travel by value

_classes: weakref.WeakValueDictionary[object, type] = weakref.WeakValueDictionary()


def board_class(name: str, *bases: type, **members: Any) -> type[Any]:
    """A subclass with these class attributes: the same one every time, so that tables are kept."""
    functions = {key: value for key, value in members.items() if callable(value)}
    # Equal callables may answer differently. The class holds them, so their ids last as long as it does.
    ids = {key: id(value) for key, value in functions.items() if not isinstance(value, MethodType)}
    static = {key: staticmethod(value) for key, value in functions.items()}
    identity = name, bases, *(members | ids).items()
    return _classes.get(identity) or _classes.setdefault(
        identity, type(name, bases, {**members, **static, "__module__": ADAPTED_MODULE})
    )
