"""Any value that a board holds as text, which is the same in every run and for no other value."""

from __future__ import annotations

import dataclasses
import enum
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from parsearch.board.hashable_array import HashableArray
from parsearch.reflection.content import is_random_generator, recipe_of
from parsearch.reflection.value_kinds import is_array, is_atom, is_record, state_of

_LITERALS = frozenset({bool, float, complex, str, bytes, range, type(None), type(...)})
_DICTS = (dict, defaultdict, Counter)

Namer = Callable[[Any], str | None]
"""The name of a class or function; or of an instance that is one of the game's constants, and else None."""


class Unreadable(Exception):
    """The value hides its state, as a connection does. The argument is the name of its class."""


class Speller:
    """For one board. An instance gets a number, so that look-alike pieces stay apart and a cycle ends."""

    def __init__(self, board: object, name_of: Namer) -> None:
        self._name_of = name_of
        self._numbered: dict[int, tuple[int, object]] = {id(board): (0, board)}

    def spell(self, value: Any) -> str:
        kind = type(value)
        if kind is int:
            return f"{value:x}"
        if kind in _LITERALS:
            return "'" + ascii(value) if kind is float else ascii(value)
        if kind is tuple:
            return f"({self._each(value)})"
        if kind is list:
            return f"[{self._each(value)}]"
        if kind is set or kind is frozenset:
            return f"{{{self._in_any_order(value)}}}"
        if kind in _DICTS or kind is OrderedDict:
            return f"{kind.__name__}({self._each(value.items())})"
        return self._spell_rare(value, kind)

    def spell_unordered(self, mapping: dict[Any, Any]) -> str:
        return f"{type(mapping).__name__}{{{self._in_any_order(mapping.items())}}}"

    def _each(self, values: Iterable[Any]) -> str:
        return ",".join(map(self.spell, values))

    def _in_any_order(self, values: Iterable[Any]) -> str:
        return self._each(sorted(values, key=self._trial_spelling))

    def _trial_spelling(self, value: Any) -> str:
        numbered = len(self._numbered)
        text = self.spell(value)
        while len(self._numbered) > numbered:
            self._numbered.popitem()
        return text

    def _spell_rare(self, value: Any, kind: type) -> str:
        if isinstance(value, type | FunctionType | BuiltinFunctionType | ModuleType):
            return f"<{self._name_of(value)}>"
        if isinstance(value, enum.Enum):
            return f"<{self._name_of(kind)}.{value.name}={self.spell(value.value)}>"
        if is_atom(value):  # one of NumPy's numbers
            return self.spell(value.item())
        if is_array(kind):
            return f"array({value.dtype.name},{value.shape},{self.spell(value.ravel().tolist())})"
        if isinstance(value, HashableArray):
            return f"cells{self.spell(value.__getstate__())}"
        if kind is deque:
            return f"deque({value.maxlen},{self._each(value)})"
        if is_random_generator(value):
            return "random"
        return self._spell_instance(value, kind)

    def _spell_instance(self, value: Any, kind: type) -> str:
        if id(value) in self._numbered:
            return f"#{self._numbered[id(value)][0]}"
        label = self._name_of(kind) or ""
        if not _is_only_its_value(value):
            self._numbered[id(value)] = len(self._numbered), value
            label += f"@{self._name_of(value) or ''}"
        if is_record(kind):
            return f"<{label}:{self._each(sorted(state_of(value).items(), key=lambda item: item[0]))}>"
        try:
            recipe = recipe_of(value, protocol=4)
        except Exception:
            raise Unreadable(kind.__name__) from None
        parts = [recipe] if isinstance(recipe, str) else [*recipe[:3], *(x and list(x) for x in recipe[3:5])]
        return f"<{label}:{self._each(parts)}>"


def is_unchanging(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(is_unchanging, value))
    return is_atom(value)


def _is_only_its_value(value: Any) -> bool:
    options = getattr(value, "__dataclass_params__", None) if dataclasses.is_dataclass(value) else None
    return isinstance(value, tuple) or (options is not None and options.frozen and options.eq)
