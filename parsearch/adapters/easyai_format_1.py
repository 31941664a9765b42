"""How books of format 1 knew easyAI's games, so that they still open. Nothing here may change."""

from __future__ import annotations

import copy
import functools
import hashlib
import inspect
import marshal
import random
import threading
from collections.abc import Callable
from time import perf_counter
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from parsearch.adapters.board_class import ADAPTED_MODULE
from parsearch.identity.format_1 import is_detecting
from parsearch.reflection.copying import deep_copy
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.value_kinds import per_class

MEMBERS = [
    {"scoring_stands_alone": alone, "shares_key": shares}
    for alone, shares in ((True, True), (True, False), (False, False))
]
"""What a board's class may have had besides."""

_ATOMS = frozenset({int, float, complex, bool, str, bytes, type(None)})
_MARSHAL_VERSION = 2  # later ones write equal values differently, depending on which objects they share
_COPY_HOOKS = ("__deepcopy__", "__reduce_ex__", "__reduce__", "__getstate__", "__setstate__", "__new__")
_RULES = ("possible_moves", "is_over", "lose", "win")
_MOST_ANSWERS, _TRIAL_CALLS, _WORTH_KEYS = 20_000, 32, 4


# Positions


def as_keyed(game: Any) -> Any:
    """A copy whose class has the module that a key names."""
    twin = deep_copy(game)
    twin.__class__ = _subclass(type(game))
    return twin


@per_class
def _subclass(game: type) -> type:
    return type(game.__name__, (game,), {"__module__": ADAPTED_MODULE})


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


# Rules


def as_digested(game: type) -> type:
    """The subclass of `game` from which the digest of its rules was taken."""
    rules = {name: inspect.getattr_static(game, name, None) for name in _RULES}
    members = {
        name: _Remembered(rule)
        for name, rule in rules.items()
        if isinstance(rule, FunctionType)
        and not (name == "is_over" and rules.keys() & rule.__code__.co_names)
    }
    return type(game.__name__, (game,), {**members, "__module__": ADAPTED_MODULE})


class _Reading(threading.local):
    __module__ = "parsearch.adapters.easyai_rules"  # the digest covers the repr of its instance
    game: Any = None
    key = 0


_reading = _Reading()


class _Remembered:
    """It is never called, but the digest covers its bytecode, with all that it names."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self.__wrapped__ = method
        self._answers: dict[int, Any] = {}
        self._calls, self._gain, self._pays = 0, 0.0, True

    def __get__(self, game: Any, owner: type | None = None) -> Any:
        if game is None or not self._pays:
            return self.__wrapped__.__get__(game, owner)
        return functools.partial(self, game)

    def __call__(self, game: Any, *arguments: Any, **named: Any) -> Any:
        if arguments or named or is_detecting():
            return self.__wrapped__(game, *arguments, **named)
        try:
            key = _reading.key if _reading.game is game else key_of(game)
        except TypeError:
            self._pays = False
            return self.__wrapped__(game)
        if key in self._answers:
            return deep_copy(self._answers[key])
        started = perf_counter()
        answer = self.__wrapped__(game)
        answered = perf_counter()
        is_unchanged = key_of(game) == key
        self._weigh(perf_counter() - answered, answered - started)
        if is_unchanged and _is_plain_data(answer):
            if len(self._answers) >= _MOST_ANSWERS:
                self._answers.clear()
            self._answers[key] = deep_copy(answer)
        return answer

    def _weigh(self, key_seconds: float, rule_seconds: float) -> None:
        self._calls += 1
        self._gain += 1 if rule_seconds > _WORTH_KEYS * key_seconds else -1
        if self._calls == _TRIAL_CALLS:
            self._pays = self._gain > 0

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.__wrapped__,)


def _is_plain_data(answer: Any) -> bool:
    """Not a generator, and no object that might be a part of the game."""
    return all(map(_is_plain_data, answer)) if type(answer) is list else _is_constant(answer)


def _is_constant(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_constant, value))
    return value is None or isinstance(value, int | float | str) or getattr(value, "shape", None) == ()
