"""Spares an easyAI game's rules from working out the same answer twice.

Such games spend nearly all their time there: `is_over()` and `scoring()` each call `lose()`, say, and
every transposition and every deeper iteration asks again.

A book of format 1 knows its game by a digest that covers the bytecode of `_Remembered`, with all that it
names. So that must stay as it is.
"""

from __future__ import annotations

import functools
import inspect
import threading
from collections.abc import Callable
from time import perf_counter
from types import FunctionType
from typing import Any

from parsearch.adapters.board_class import ADAPTED_MODULE
from parsearch.adapters.easyai_format_1 import key_of
from parsearch.identity.random_calls import is_detecting
from parsearch.reflection.copying import deep_copy

_RULES = ("possible_moves", "is_over", "lose", "win")
_MOST_ANSWERS = 20_000  # for each rule
_TRIAL_CALLS = 32
_WORTH_KEYS = 4  # a rule that takes less time than this many keys is quicker asked again


class _Reading(threading.local):  # never set, but `_Remembered` names it
    game: Any = None
    key = 0


_reading = _Reading()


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


def forget(kind: type) -> None:
    """For a class that `remembering` has made."""
    for member in vars(kind).values():
        if isinstance(member, _Remembered):
            member._answers.clear()
