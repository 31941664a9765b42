"""Spares an easyAI game's rules from working out the same answer twice, or one that nobody needs.

Such games spend nearly all their time there: `is_over()` and `scoring()` each call `lose()`, say, and
every transposition and every deeper iteration asks again.
"""

from __future__ import annotations

import dis
import functools
import inspect
import threading
from collections.abc import Callable, Iterator
from time import perf_counter
from types import CodeType, FunctionType, ModuleType
from typing import Any

from parsearch.adapters.board_class import ADAPTED_MODULE
from parsearch.adapters.object_state import key_of
from parsearch.identity.random_calls import is_detecting
from parsearch.reflection.anatomy import cell_value
from parsearch.reflection.bytecode import nested_code
from parsearch.reflection.copying import deep_copy

_RULES = ("possible_moves", "is_over", "lose", "win")
_MOST_ANSWERS = 20_000  # for each rule
_TRIAL_CALLS = 32
_WORTH_KEYS = 4  # a rule that takes less time than this many keys is quicker asked again

_WRITES = ("STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE", "STORE_GLOBAL", "STORE_DEREF", "DELETE_")
_SETTERS = frozenset({"setattr", "delattr", "getattr", "exec", "eval", "vars", "__dict__", "__setattr__"})
_MUTATORS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "fill", "insert", "pop", "popitem"}
    | {"popleft", "push", "put", "remove", "reverse", "setdefault", "sort", "update"}
)


class _Reading(threading.local):
    game: Any = None
    key = 0


_reading = _Reading()


def read(function: Callable[[Any], float], game: Any, key: int) -> float:
    """Call a function that does not write to `game`, so that one `key` serves every rule that it asks."""
    _reading.game, _reading.key = game, key
    try:
        return function(game)
    finally:
        _reading.game = None


class _Remembered:
    """A method that keeps its answers by the game's whole state. A call that changes the game is not kept."""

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


@functools.lru_cache(maxsize=8)
def remembering(game: type, digest: str) -> type:
    """A subclass of `game` whose rules keep their answers, for as long as its code has this `digest`."""
    rules = {name: inspect.getattr_static(game, name, None) for name in _RULES}
    members = {
        name: _Remembered(rule)
        for name, rule in rules.items()
        if isinstance(rule, FunctionType)
        and not (name == "is_over" and rules.keys() & rule.__code__.co_names)
    }  # an is_over() that asks another rule is spared through that one
    return type(game.__name__, (game,), {**members, "__module__": ADAPTED_MODULE})


def may_write(start: Callable[[Any], Any], game: Any) -> bool:
    """Whether calling `start` with `game` may change anything, going by all the code that it names."""
    owners = [type(game), *map(type, getattr(game, "players", None) or ())]
    if not isinstance(start, FunctionType):
        return True
    waiting, seen = [start], {start}
    while waiting:
        function = waiting.pop()
        for code in nested_code(function.__code__):
            if _writes(code):
                return True
            named = set(_functions_named(code.co_names, function, owners)) - seen
            seen |= named
            waiting += named
    return False


@functools.lru_cache(maxsize=256)
def _writes(code: CodeType) -> bool:
    """Only filling a list of the function's own is taken as harmless."""
    own_names, on_own = code.co_varnames[code.co_argcount + code.co_kwonlyargcount :], False
    for step in dis.get_instructions(code):
        if step.opname.startswith(_WRITES) and step.argval not in code.co_cellvars:
            return True
        is_name = step.opname in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_GLOBAL")
        if is_name and (step.argval in _SETTERS or (step.argval in _MUTATORS and not on_own)):
            return True
        loaded = step.argval[-1] if isinstance(step.argval, tuple) and step.argval else step.argval
        on_own = "LOAD_FAST" in step.opname and loaded in own_names
    return False


def _functions_named(names: tuple[str, ...], user: FunctionType, owners: list[type]) -> Iterator[Any]:
    scopes = [user.__globals__, *(vars(base) for owner in owners for base in owner.__mro__)]
    holders = [user.__globals__.get(name) for name in names]
    scopes += [vars(holder) for holder in holders if isinstance(holder, type | ModuleType)]
    values = [scope[name] for scope in scopes for name in names if name in scope]
    values += map(cell_value, user.__closure__ or ())
    for value in values:
        value = getattr(value, "fget", None) or getattr(value, "__func__", value)
        if isinstance(value, FunctionType):
            yield value
