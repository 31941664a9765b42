"""The canonical form of a value: a text that its copies share, and no value that could behave otherwise.

Books keep positions in this form, so how it is written is part of their format.

An instance gets a number when it is first met, and is read later. So a cycle ends, and two boards have one
form only if the same places hold the same piece. Sets that hold instances come last, so that their order
decides as few numbers as possible.
"""

from __future__ import annotations

import enum
import inspect
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, TypeAlias

from parsearch.reflection.anatomy import CODE, held_by, recipe_of
from parsearch.reflection.parts import is_tied_to, parts_of, without_holdings
from parsearch.reflection.value_kinds import (
    are_values,
    is_array,
    is_atom,
    is_cell_array,
    is_record,
    state_of,
)

Namer: TypeAlias = Callable[[Any], str | None]
"""The name of a class, function or module; of an instance that is known by its identity; or else None."""

_LITERALS = frozenset({bool, complex, str, bytes, range, type(None), type(...)})
_INTS = frozenset({int})
_LABELS = frozenset({str, type(None)})
_DICTS = (dict, defaultdict, Counter, OrderedDict)
_ABSENT = object()


class Unreadable(TypeError):
    """The value hides its state, as a connection does. The argument is the name of its class."""


def form_of(value: object) -> str:
    """The same in every process, with code by its name alone, and what cannot be read by its address.

    Look-alike objects, such as two lambdas or two sentinels, share a form; `parts_of` tells them apart.
    """
    return Form().of(value)


def is_code(value: object) -> bool:
    if isinstance(value, BuiltinFunctionType):  # `cells.append` stands for its list
        return isinstance(value.__self__, type | ModuleType | None)
    return isinstance(value, CODE)


def public_name(value: Any) -> str | None:
    if not is_code(value):
        return None
    return value.__name__ if isinstance(value, ModuleType) else f"{value.__module__}.{value.__qualname__}"


class Form:
    """Writes the values of one board, which is object 0 to those that refer to it."""

    def __init__(self, board: object = None, name_of: Namer = public_name) -> None:
        self._board, self._name_of = board, name_of
        self._numbered: dict[int, tuple[int, object]] = {id(board): (0, board)}  # kept, so their ids hold
        self._containers: dict[int, tuple[int, object]] = {}
        self._unread: deque[Any] = deque()
        self._unordered: deque[Collection[Any]] = deque()

    def of(self, value: object) -> str:
        return self.spell(value) + self._put_off_parts()

    def of_attributes(self, attributes: Mapping[str, Any], unordered: Collection[str] = ()) -> str:
        parts = [f";{name}={self.spell(attributes[name])}" for name in sorted(attributes)]
        return "".join(parts) + self._put_off_parts()

    def know(self, instances: Iterable[object]) -> None:
        """Let these count by their order here, and not by their content."""
        for instance in instances:
            self._numbered.setdefault(id(instance), (len(self._numbered), instance))

    def spell(self, value: Any) -> str:
        kind = type(value)
        if kind is int:
            return f"{value:x}"
        if kind is list:
            return self._container(value)
        if kind in _LITERALS:
            return ascii(value)
        if kind is float:
            return f"'{value!a}"
        if kind is tuple:
            return f"({self._each(value)})"
        if kind is frozenset:
            return self._in_any_order(value)
        if kind is set or kind is deque or kind in _DICTS or is_array(kind):
            return self._container(value)
        if isinstance(value, enum.Enum):
            return f"<{self._name_of(kind)}.{value.name}={self.spell(value.value)}>"
        if is_code(value):
            return self._code(value)
        if is_atom(value) and hasattr(value, "item"):  # one of NumPy's numbers
            return self._type_of_number(value) + self.spell(value.item())
        return self._container(value) if is_cell_array(kind) else self._instance(value)

    def _each(self, values: Collection[Any]) -> str:
        kinds = set(map(type, values))
        if kinds == _INTS:  # one format for them all is three times as fast as one each
            return ("%x," * len(values) % tuple(values))[:-1]
        return ",".join(map(ascii if kinds <= _LABELS else self.spell, values))

    def _type_of_number(self, number: Any) -> str:
        """It decides where a sum wraps."""
        return f"{number.dtype.name}:"

    def _container(self, value: Any) -> str:
        """One list in two places is not two equal lists, since a move changes it in both."""
        if id(value) in self._containers:
            return f"&{self._containers[id(value)][0]}"
        self._containers[id(value)] = len(self._containers), value
        return self._content(value)

    def _content(self, value: Any) -> str:
        kind = type(value)
        if kind is list:
            return f"[{self._each(value)}]"
        if kind is set:
            return self._in_any_order(value)
        if kind is deque:
            return f"deque({value.maxlen},{self._each(value)})"
        if kind in _DICTS:
            return f"{self._kind_of_dict(value)}({self._each(value.items())})"
        if is_array(kind):
            return f"array({value.dtype.name},{value.shape},[{self._each(value.ravel().tolist())}])"
        return f"cells{self.spell(value.__getstate__())}"

    def _kind_of_dict(self, mapping: Any) -> str:
        kind = type(mapping)
        return f"defaultdict{self.spell(mapping.default_factory)}" if kind is defaultdict else kind.__name__

    def _in_any_order(self, members: Collection[Any]) -> str:
        if are_values(members):
            return f"{{{','.join(sorted(map(self.spell, members)))}}}"
        self._unordered.append(members)
        return "~"

    def _code(self, code: Any) -> str:
        if type(code) is not FunctionType or not is_tied_to(code, self._board):
            return f"<{self._name_of(code)}>"
        return self._instance(code)

    def _instance(self, value: Any) -> str:
        if id(value) in self._numbered:
            return f"#{self._numbered[id(value)][0]}"
        if self._is_only_its_value(value):
            return self._read(value, "")
        self.know([value])
        return self._read_later(value)

    def _is_only_its_value(self, value: Any) -> bool:
        options = getattr(type(value), "__dataclass_params__", None)
        return isinstance(value, tuple) or (options is not None and options.frozen and options.eq)

    def _read_later(self, instance: Any) -> str:
        self._unread.append(instance)
        return f"#{self._numbered[id(instance)][0]}"

    def _read(self, value: Any, identity: str) -> str:
        kind = type(value)
        if kind is FunctionType:  # each copy of the board has its own, with the same code
            return f"<{self._name_of(without_holdings(value))}:{self._each(held_by(value))}>"
        if is_record(kind):
            parts: list[Any] = sorted(self._attributes(value).items(), key=lambda item: item[0])
        else:
            try:
                recipe = recipe_of(value)
            except Exception:  # a lock, say
                return self._unreadable(value)
            parts = [recipe] if isinstance(recipe, str) else recipe
        return f"<{self._name_of(kind)}{identity}:{self._each(parts)}>"

    def _read_numbered(self, instance: Any) -> str:
        return self._read(instance, f"@{self._name_of(instance) or ''}")

    def _attributes(self, record: object) -> Mapping[str, Any]:
        return state_of(record)

    def _unreadable(self, value: object) -> str:
        return self._name_of(value) or object.__repr__(value)

    def _put_off_parts(self) -> str:
        text = ""
        while self._unread or self._unordered:
            if self._unread:
                text += self._read_numbered(self._unread.popleft())
            else:
                text += f"{{{self._each(sorted(self._unordered.popleft(), key=self._sketch))}}}"
        return text

    def _sketch(self, member: Any) -> str:
        """A set's member and the instances right in it, without giving any of them a number for good."""
        trial = object.__new__(type(self))
        vars(trial).update(vars(self), _numbered=dict(self._numbered), _containers=dict(self._containers))
        trial._unread, trial._unordered = deque(), deque()
        return trial.spell(member) + "".join(map(trial._read_numbered, list(trial._unread)))


class StrictForm(Form):
    """Raises `Unreadable`, where an address would mean nothing to another process."""

    def _unreadable(self, value: object) -> str:
        raise Unreadable(type(value).__name__)


class LooseForm(Form):
    """Writes alike what Python finds equal, such as 1 and 1.0, or two dicts in different orders."""

    def spell(self, value: Any) -> str:
        if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
            return f"{int(value):x}"
        return str.__repr__(value) if isinstance(value, str) and value.isascii() else super().spell(value)

    def _type_of_number(self, number: Any) -> str:
        return ""

    def _container(self, value: Any) -> str:
        """Only a container that holds itself is marked."""
        if id(value) in self._numbered:
            return self._instance(value)
        is_new = id(value) not in self._containers
        text = super()._container(value)
        if is_new:
            del self._containers[id(value)]
        return text

    def _content(self, value: Any) -> str:
        kind = type(value)
        if is_array(kind):
            return f"array({value.shape},[{self._each(value.ravel().tolist())}])"
        if kind not in (dict, defaultdict, Counter):
            return super()._content(value)
        items = [item for item in value.items() if kind is not Counter or item[1] != 0]
        if all(are_values(part) for part in (value, value.values())):
            return f"dict{{{','.join(sorted(map(self.spell, items)))}}}"
        if any(part is value for part in parts_of(items, leave=self._is_instance)):
            self.know([value])  # it holds itself, and is read after it has been left
        return f"dict{self._in_any_order(items)}"

    def _is_instance(self, value: Any) -> bool:
        return is_record(type(value)) and not self._is_only_its_value(value)

    def _is_only_its_value(self, value: Any) -> bool:
        kind: Any = type(value)
        has_equality = kind.__eq__ is not object.__eq__ and kind.__hash__ is not None
        is_simple = not is_record(kind) or are_values(state_of(value).values())
        is_value = has_equality and is_simple and not inspect.isroutine(value)
        return is_value or super()._is_only_its_value(value)

    def of_attributes(self, attributes: Mapping[str, Any], unordered: Collection[str] = ()) -> str:
        return super().of_attributes(self._without_defaults(type(self._board), attributes))

    def _attributes(self, record: object) -> Mapping[str, Any]:
        return self._without_defaults(type(record), state_of(record))

    def _without_defaults(self, kind: type, attributes: Mapping[str, Any]) -> Mapping[str, Any]:
        """An attribute that only repeats its class's default is as good as absent."""

        def is_default(value: Any, default: Any) -> bool:
            if default is _ABSENT or hasattr(type(default), "__get__"):
                return False
            first, second = (LooseForm(self._board, self._name_of).of(each) for each in (value, default))
            return first == second

        return {
            name: each
            for name, each in attributes.items()
            if not is_default(each, getattr(kind, name, _ABSENT))
        }
