"""Sends a game's code first, and the user's objects that the code refers to after it.

Pickle builds a class empty and fills it last. An instance that a method names, such as a module-level
`START = Game()`, would be rebuilt in between: still abstract, and without `__hash__` or `__setstate__`.
"""

from __future__ import annotations

import enum
import operator
from collections.abc import Callable, Iterator
from types import CellType, FunctionType
from typing import Any, NamedTuple

from parsearch.reflection.bytecode import read_code
from parsearch.reflection.content import read_content
from parsearch.reflection.installed import is_installed

_RUN_BY_UNPICKLING = ("__new__", "__init__", "__setstate__", "__setattr__", "__hash__", "__eq__")
_PICKLING_HOOKS = ("__reduce__", "__reduce_ex__", "__getstate__")
_SET_BY_ENUM = ("_name_", "_value_", "__objclass__", "_sort_order_", "_inverted_")


class _Binding(NamedTuple):
    """A global, closure variable, default argument or class attribute that holds the user's objects."""

    owner: Any
    name: str
    value: Any
    bind: Callable[[Any, str, Any], None]

    @property
    def owner_name(self) -> str:
        return getattr(self.owner, "__name__", "")  # an enum's member has none


class _Contents(NamedTuple):
    value: Any  # kept, so that no other object gets its id
    code: list[Any]
    """The user's classes and functions in the value."""
    instance_classes: list[type]


class _Call:
    """Pickles as the result of a call."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._recipe = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe


class LateBindings:
    """Serves one pickler. It pickles as the calls that make the bindings which it has held back."""

    def __init__(self) -> None:
        self._held: list[_Binding] = []
        self._functions: dict[str, list[FunctionType]] = {}
        self._contents: dict[int, _Contents] = {}
        self._without_new: set[int] = set()  # classes whose instances are rebuilt without `__new__`
        self._is_sent = False

    def around(self, value: Any) -> object:
        """What to dump in place of `value`: its code, then the bindings, then itself."""
        return _Call(operator.getitem, (self._read(value).code, self, value), -1)

    def hold_back(self, owner: Any, recipe: Any) -> Any:
        """cloudpickle's `recipe` for a class or function, less the bindings that must wait."""
        if id(type(owner)) in self._without_new:  # its `__new__` may look in a pool that is not there yet
            return object.__new__, (type(owner),), *owner.__reduce_ex__(5)[2:]
        if self._is_sent or not isinstance(recipe, tuple) or len(recipe) < 6:  # no state: it goes by name
            return recipe
        (attributes, slots), first = recipe[2], len(self._held)
        attributes = self._without_instances(owner, attributes, setattr)
        if isinstance(owner, FunctionType):
            self._functions.setdefault(owner.__name__, []).append(owner)
            slots = self._function_slots(owner, slots)
        elif isinstance(owner, enum.EnumType):
            self._held += _member_attributes(owner)
        elif _can_skip_new(owner):
            self._without_new.add(id(owner))
        code = [self._read(binding.value).code for binding in self._held[first:]]
        return *recipe[:2], (recipe[5], (attributes, slots), code), None, None, _set_state

    def _function_slots(self, function: FunctionType, slots: dict[str, Any]) -> dict[str, Any]:
        defaults = {name: slots[name] for name in ("__defaults__", "__kwdefaults__")}
        cells = dict(zip(function.__code__.co_freevars, slots["__closure__"] or (), strict=True))
        variables = self._without_instances(function, dict(_filled(cells)), _set_variable)
        return {
            **slots,
            **dict.fromkeys(defaults),
            **self._without_instances(function, defaults, setattr),
            "__globals__": self._without_instances(function, slots["__globals__"], _set_global),
            "__closure__": tuple(cells[name] if name in variables else CellType() for name in cells),
        }

    def _without_instances(
        self, owner: Any, values: dict[str, Any], bind: Callable[[Any, str, Any], None]
    ) -> dict[str, Any]:
        late = [name for name, value in values.items() if self._read(value).instance_classes]
        self._held += [_Binding(owner, name, values[name], bind) for name in late]
        return {name: value for name, value in values.items() if name not in late}

    def _read(self, value: Any) -> _Contents:
        if id(value) not in self._contents:
            parts = [value] if isinstance(value, type | FunctionType) else read_content(value).parts
            code = [part for part in parts if isinstance(part, type | FunctionType)]
            kinds = {id(type(part)): type(part) for part in parts if not isinstance(part, type)}
            classes = [kind for kind in kinds.values() if not is_installed(kind.__module__)]
            code = [part for part in code if not is_installed(part.__module__)]
            self._contents[id(value)] = _Contents(value, code, classes)
        return self._contents[id(value)]

    def __reduce__(self) -> tuple[Any, ...]:
        self._is_sent = True
        return list, ([_Call(each.bind, each.owner, each.name, each.value) for each in self._in_order()],)

    def _in_order(self) -> Iterator[_Binding]:
        """Each after those that its objects may read as they are rebuilt, as `__hash__` reads a table."""
        waiting: dict[int, list[_Binding]] = {}
        for binding in self._held:
            waiting.setdefault(id(binding.value), []).append(binding)

        def with_needs(key: int) -> Iterator[_Binding]:
            bindings = waiting.pop(key)
            needed = self._names_read_by(self._contents[key].instance_classes)
            for other in list(waiting) if needed else ():
                if any({each.name, each.owner_name} & needed for each in waiting.get(other, ())):
                    yield from with_needs(other)
            yield from bindings

        while waiting:
            yield from with_needs(next(iter(waiting)))

    def _names_read_by(self, classes: list[type]) -> set[str]:
        functions = [getattr(kind, name, None) for kind in classes for name in _RUN_BY_UNPICKLING]
        names: set[str] = set()
        while functions:
            function = functions.pop()
            if isinstance(function, FunctionType):
                new = {*read_code(function.__code__).names, *function.__code__.co_freevars} - names
                names |= new
                functions += [callee for name in new for callee in self._functions.get(name, ())]
        return names


def _can_skip_new(kind: type) -> bool:
    """Whether the user wrote its `__new__`, as for a singleton, and a pickle holds all that this sets."""
    makers = [base.__new__ for base in kind.__mro__[:-1] if "__new__" in vars(base)]
    is_plain = all(getattr(kind, name) is getattr(object, name) for name in _PICKLING_HOOKS)
    are_own = all(isinstance(maker, FunctionType) and not is_installed(maker.__module__) for maker in makers)
    return is_plain and are_own and bool(makers)


def _member_attributes(kind: Any) -> Iterator[_Binding]:
    """cloudpickle keeps only the members' values, and rebuilds them before their class has its `__init__`."""
    for member in kind.__members__.values():
        for name, value in vars(member).items():
            if name not in _SET_BY_ENUM:
                yield _Binding(member, name, value, _set_attribute)


def _filled(cells: dict[str, CellType]) -> Iterator[tuple[str, Any]]:
    for name, cell in cells.items():
        try:
            yield name, cell.cell_contents
        except ValueError:  # a variable that is not yet assigned
            continue


def _set_state(owner: Any, parts: tuple[Callable[[Any, Any], object], Any, Any]) -> None:
    setter, state, _code_of_late_values = parts
    setter(owner, state)


def _set_attribute(instance: object, name: str, value: Any) -> None:
    vars(instance)[name] = value


def _set_global(function: FunctionType, name: str, value: Any) -> None:
    function.__globals__[name] = value


def _set_variable(function: Any, name: str, value: Any) -> None:
    function.__closure__[function.__code__.co_freevars.index(name)].cell_contents = value
