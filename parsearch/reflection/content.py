"""Any value as bytes, to tell whether it has changed. Unlike a pickle, this works for every value."""

from __future__ import annotations

import copyreg
import functools
import io
import pickle
import random
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from parsearch.reflection.installed import package_of

_BARE_WRAPPERS = (staticmethod, type(functools.cache(len)))
_NUMPY_GENERATORS = ("numpy.random._generator", "numpy.random.mtrand")


class Content(NamedTuple):
    data: bytes
    """With classes and functions by their names alone."""
    parts: list[Any]
    """The classes, functions and instances in the value, without numbers, strings and containers."""


def read_content(value: object) -> Content:
    stream = io.BytesIO()
    reader = _Reader(stream, protocol=5)
    reader.parts = []
    try:
        reader.dump(value)
    except Exception:  # nested too deeply, or changing as it is read
        return Content(object.__repr__(value).encode(), [])
    return Content(stream.getvalue(), reader.parts)


def is_random_generator(value: object) -> bool:
    """Its state changes all the time, and means nothing."""
    return isinstance(value, random.Random) or type(value).__module__ in _NUMPY_GENERATORS


def recipe_of(value: Any, protocol: int) -> Any:
    """What pickle would save, but with the function itself for a wrapper that has nothing else to show."""
    kind = type(value)
    is_wrapper = callable(value) and hasattr(value, "__wrapped__")
    if is_wrapper and (kind in _BARE_WRAPPERS or package_of(kind.__module__) in ("numba", "numpy")):
        return str, (value.__wrapped__,)
    reducer = copyreg.dispatch_table.get(kind)
    recipe = reducer(value) if reducer else value.__reduce_ex__(protocol)
    return (str, (value.__wrapped__,)) if is_wrapper and isinstance(recipe, str) else recipe


class _Reader(pickle.Pickler):
    parts: list[Any]

    def reducer_override(self, value: Any) -> Any:
        if value is str:
            return NotImplemented
        self.parts.append(value)
        if isinstance(value, type | FunctionType):
            return _label(f"{value.__module__}.{value.__qualname__}")
        if isinstance(value, ModuleType):
            return _label(value.__name__)
        if is_random_generator(value):
            return _label("random")
        try:
            recipe = recipe_of(value, protocol=5)
        except Exception:  # a lock, say
            return _label(object.__repr__(value))
        return _label(recipe) if isinstance(recipe, str) else recipe


def _label(text: str) -> tuple[Any, ...]:
    return str, (text,)
