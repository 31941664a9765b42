"""How books of format 1 knew easyAI's positions, so that they still open. Nothing here may change."""

from __future__ import annotations

import copy
import functools
import hashlib
import marshal
import random
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from parsearch.reflection.fingerprint import fingerprint

MEMBERS = [
    {"scoring_stands_alone": alone, "shares_key": shares}
    for alone, shares in ((True, True), (True, False), (False, False))
]
"""What a board's class may have had besides."""

_ATOMS = frozenset({int, float, complex, bool, str, bytes, type(None)})
_MARSHAL_VERSION = 2  # later ones write equal values differently, depending on which objects they share
_COPY_HOOKS = ("__deepcopy__", "__reduce_ex__", "__reduce__", "__getstate__", "__setstate__", "__new__")


def key_of_options(start: Any, attributes_of: Callable[[Any], dict[str, Any]]) -> int:
    """Of the attributes that a few random moves leave alone."""

    def contents(game: Any) -> set[tuple[str, int]]:
        return {(name, key_of(value)) for name, value in attributes_of(game).items() if name != "nmove"}

    game, rng, options = copy.deepcopy(start), random.Random(0), contents(start)
    for _ in range(5):
        if game.is_over() or not (moves := list(game.possible_moves())):
            break
        options &= contents(game)
        game.make_move(rng.choice(moves))
        game.switch_player()
    return key_of(options)


def key_of(value: Any) -> int:
    """A 256-bit digest of all that `deepcopy` would copy, alike in every process.

    Raises `TypeError` for a part that hides its state.
    """
    data = marshal.dumps(_describe(value, {}), _MARSHAL_VERSION)
    return int.from_bytes(hashlib.blake2b(data, digest_size=32).digest())


def _describe(value: Any, seen: dict[int, tuple[int, Any]]) -> Any:
    """`value` in built-in types. Every tuple in the result starts with a tag, so no two kinds look alike."""
    kind: Any = type(value)
    if kind is tuple:
        return "tuple", _describe_each(value, seen)
    if kind in _ATOMS:
        return value
    category = _category(kind)
    if category == "class":
        return category, value.__module__, value.__qualname__
    if category == "array" and value.dtype.kind in "biufcSU":
        return category, value.dtype.str, value.shape, value.tobytes()
    if id(value) in seen:
        return "again", seen[id(value)][0]
    seen[id(value)] = len(seen), value  # kept, so that no other object gets its id
    if kind is list:
        return _describe_each(value, seen)
    if category == "object":
        state = value.__dict__
        return category, kind.__module__, kind.__qualname__, [*state], _describe_each(state.values(), seen)
    if kind is dict:
        return ("dict", _describe_each(value, seen), _describe_each(value.values(), seen)) if value else {}
    if kind is set or kind is frozenset:
        return "set", sorted(marshal.dumps(_describe(item, dict(seen)), _MARSHAL_VERSION) for item in value)
    if kind is FunctionType:
        return "function", fingerprint(value).local_digest
    if kind is ModuleType:
        return "module", value.__name__
    return "other", _describe_each(_recipe(value), seen)


def _describe_each(values: Any, seen: dict[int, tuple[int, Any]]) -> list[Any]:
    return [value if type(value) in _ATOMS else _describe(value, seen) for value in values]


def _recipe(value: Any) -> list[Any]:
    """How pickle would rebuild `value`."""
    recipe = value.__reduce_ex__(4)
    if isinstance(recipe, str):
        return [getattr(value, "__module__", None), recipe]
    maker, *parts = recipe
    if isinstance(maker, FunctionType | BuiltinFunctionType):
        maker = maker.__module__, maker.__qualname__
    return [maker, *parts[:2], *(list(items or ()) for items in parts[2:4])]


@functools.lru_cache(maxsize=256)
def _category(kind: type) -> str:
    """How to read such a value. An "object" is no more than its `__dict__`; NumPy's numbers are "array"s."""
    if issubclass(kind, type):
        return "class"
    lineage = [base.__name__ for base in kind.__mro__]
    if kind.__module__ == "numpy" and (lineage[0] == "ndarray" or "number" in lineage):
        return "array"
    is_plain = (
        all(getattr(kind, hook, None) is getattr(object, hook, None) for hook in _COPY_HOOKS)
        and kind.__dictoffset__ != 0
        and not any(vars(base).get("__slots__") for base in kind.__mro__)
    )
    return "object" if is_plain else "other"
