"""Pickles the user's code by value, with all that it reaches.

So a worker runs the very code that the caller has, even from a notebook or a file that has since been edited.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import importlib
import io
import marshal
import operator
import pickle
import struct
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, ModuleType, WrapperDescriptorType
from typing import Any, ForwardRef

import cloudpickle

from parsearch.errors import ParsearchError
from parsearch.reflection.anatomy import CACHED_FUNCTION, CODE
from parsearch.reflection.bytecode import read_code
from parsearch.reflection.fingerprint import fingerprint
from parsearch.reflection.parts import parts_of
from parsearch.reflection.value_kinds import is_record, state_of
from parsearch.shipping import caches, receiver
from parsearch.shipping.cargo import Cargo
from parsearch.shipping.late_bindings import Binding, Call, LateBindings
from parsearch.shipping.portable import is_built_in
from parsearch.shipping.stand_in import stand_in_for

_PICKLING_HOOKS = ("__reduce__", "__reduce_ex__", "__getstate__")
_OF_A_FUNCTION = ("__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__", "__dict__")
_SET_BY_ENUM = ("_name_", "_value_", "__objclass__", "_sort_order_", "_inverted_")
_NEW_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
_RECIPES: dict[type, Any] = {
    CodeType: lambda code: (marshal.loads, (marshal.dumps(code),)),  # with its file name, for tracebacks
    CellType: lambda cell: (CellType, ()),  # its function fills it
    ForwardRef: lambda name: (ForwardRef, (name.__forward_arg__,)),  # from Python 3.14 it holds its module
    functools.cached_property: lambda it: (type(it), (it.func,), {"attrname": it.attrname}),  # not its lock
    functools.partialmethod: lambda it: (type(it), (it.func,), vars(it)),  # Python 3.14 cannot rebuild one
    memoryview: lambda view: (memoryview.cast, (Call(memoryview, bytearray(view)), view.format, view.shape)),
    struct.Struct: lambda layout: (struct.Struct, (layout.format,)),
    weakref.ref: lambda reference: (receiver.new_reference, (reference(),)),
    **dict.fromkeys(weakref.ProxyTypes, lambda proxy: (weakref.proxy, (proxy.__getattribute__.__self__,))),
    **dict.fromkeys(caches.WEAK_DICTS, lambda weak: (type(weak), (), None, None, iter(dict(weak).items()))),
}
_registry_lock = threading.RLock()

Homes = dict[int, tuple[Mapping[str, Any], Call]]
"""The globals of functions, by `id`, and what stands for them in a game's pickle and in its boards'."""


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Makes one pickle. `places` are the objects, by `id`, that a worker has from its game's pickle."""

    def __init__(self, cargo: Cargo, homes: Homes, places: Mapping[int, int] | None = None) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream)
        self._cargo, self._homes, self._places, self._is_for_game = cargo, homes, places or {}, places is None
        self._late = LateBindings(cargo.is_own)
        self._made_empty: set[int] = set()
        self._bound: set[tuple[int, str]] = set()
        self._can_skip_new: Callable[[type], bool] = functools.cache(partial(_can_skip_new, cargo))
        self.code: list[Any] = []
        """The user's classes, functions and modules that it has met."""
        self.left_behind: list[tuple[Any, Exception]] = []
        """The objects that cannot be pickled, and have a stand-in."""

    def pack_game(self, value: object, records: Sequence[object] = ()) -> bytes:
        """Its code comes first, then the modules are put in place, and only then are objects rebuilt.

        The `records` are made empty and then filled, so that a long chain of them takes no recursion.
        """
        self._made_empty = set(map(id, records))
        fields = [(record, *field) for record in records for field in state_of(record).items()]
        fields.sort(key=lambda field: not is_built_in(field[2]))  # first what a hash is likely to read
        filled = records, [Call(object.__setattr__, *field) for field in fields]
        variables = self._late.hold_back(self._variables(self._cargo.variables))
        modules = Call(receiver.install_modules, self._cargo.own_modules())
        return self._pack(self._late.code_in(value), variables, modules, filled, self._late, value)

    def pack_board(self, value: object) -> bytes:
        return self._pack(self._late, value)

    def _pack(self, *steps: object) -> bytes:
        self.dump(Call(operator.getitem, steps, -1))
        return self._stream.getvalue()

    def persistent_id(self, value: object) -> int | str | None:
        """A text that looks like a name is interned on arrival, as it is where code spells it."""
        return value if type(value) is str and value.isidentifier() else self._places.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is Call or kind is LateBindings:
            return NotImplemented
        if issubclass(kind, type):
            return self._class(value)
        if issubclass(kind, ModuleType):
            return self._module(value)
        if kind is FunctionType:
            return self._function(value)
        if kind is CACHED_FUNCTION and not self._is_importable(value):
            return self._cached_function(value)
        if kind in _NEW_LOCKS and self._is_for_game:
            return _NEW_LOCKS[kind], ()
        try:
            return self._instance(value)
        except (ParsearchError, RecursionError):
            raise
        except Exception as error:
            return self._stand_in(value, error)

    # Data

    def _instance(self, value: Any) -> Any:
        kind = type(value)
        if id(value) in self._made_empty:
            return object.__new__, (kind,)
        if self._can_skip_new(kind):
            return object.__new__, (kind,), *value.__reduce_ex__(5)[2:]
        reducer = _RECIPES.get(kind) or self.dispatch_table.get(kind)
        recipe = self._by_value(value, reducer) if reducer else value.__reduce_ex__(5)
        if not isinstance(recipe, str):
            return recipe
        if not self._cargo.is_own(getattr(value, "__module__", None) or "builtins"):
            pickle.dumps(value)  # which fails unless that name leads to it
            return recipe
        if is_record(kind):
            return object.__new__, (kind,), object.__getstate__(value)
        if kind.__module__ == "typing":  # an alias, or a parameter of a generic: only annotations use them
            return kind, (recipe, object) if hasattr(kind, "__value__") else (recipe,)
        return _from_its_file(value, recipe)

    def _stand_in(self, value: object, error: Exception) -> tuple[Any, ...]:
        self.left_behind.append((value, error))
        kind, holder = type(value), self._late.holder_of(value) or "the game"
        reason = (
            f"the search uses a {kind.__name__} in {holder}, which cannot be pickled ({error}); get it "
            "from a function with functools.cache, so that each worker makes its own, or use workers=1"
        )
        if self._is_for_game and {"type", kind.__name__} <= self._cargo.names:  # no stand-in can notice that
            raise pickle.PicklingError(f"{holder} holds a {kind.__name__}, and the game may ask for its type")
        can_travel = self._cargo.is_own(kind.__module__) or self._is_importable(kind)
        return stand_in_for(value, reason, kind if can_travel else None)

    def _cached_function(self, cache: Any) -> tuple[Any, ...]:
        """A worker makes a result that cannot travel anew, unless something else holds a part of it."""
        entries, known = caches.sound_entries(cache), list[Any]()
        if not self._can_travel(entries):
            entries = [each for each in entries if self._can_travel(each) or self._is_held(each[1])]
        calls, name = caches.calls_of(cache, entries), getattr(cache, "__name__", "")
        filling = Binding(caches.fill, cache, name, (known, calls), is_late=True)
        attributes = [item for item in vars(cache).items() if item[0] != "cache_parameters"]
        bindings = [filling, *(Binding(receiver.set_attribute, cache, *item) for item in attributes)]
        return self._recipe(caches.new_cache, (cache.cache_parameters(), known), bindings)

    def _is_held(self, result: object) -> bool:
        return any(map(self._cargo.has, _objects_in(result)))

    def _can_travel(self, value: object) -> bool:
        with contextlib.suppress(Exception):
            return all(self._instance(part) for part in _objects_in(value) if type(part) not in (list, dict))
        return False

    # Code

    def _recipe(self, maker: Any, arguments: tuple[Any, ...], bindings: list[Binding]) -> tuple[Any, ...]:
        return maker, arguments, self._late.hold_back(bindings), None, None, receiver.ignore

    def _is_importable(self, value: Any) -> bool:
        with contextlib.suppress(KeyError, AttributeError):
            found = operator.attrgetter(value.__qualname__)(sys.modules[value.__module__])
            return found is value and not self._cargo.is_own(value.__module__)
        return False

    def _module(self, module: ModuleType) -> tuple[Any, ...]:
        name, cargo = module.__name__, self._cargo
        if cargo.is_library(module):  # `import a.b` at the top of a file shows only `a`
            inner = [sys.modules.get(f"{name}.{word}") for word in cargo.names]
            return importlib.import_module, (name,), list(filter(None, inner)), None, None, receiver.ignore
        self.code.append(module)
        return receiver.module_of, (self._home(vars(module)),)

    def _home(self, variables: Mapping[str, Any]) -> Call:
        """What pickles as these globals. In a worker too, a module and its functions share them."""
        if id(variables) not in self._homes:
            module = self._cargo.module_of(variables)
            if self._cargo.is_library(module):
                home = Call(vars, module)
            else:
                named = {name for each, name in self._cargo.variables if each is variables}
                left_out = {name for name in variables.keys() - named if not name.startswith("__")}
                home = Call(receiver.new_globals, _facts_of(variables), left_out)
            self._homes[id(variables)] = variables, home
        return self._homes[id(variables)][1]

    def _variables(self, wanted: Iterable[tuple[Mapping[str, Any], str]]) -> Iterator[Binding]:
        for variables, name in wanted:
            if name in variables and (id(variables), name) not in self._bound:
                self._bound.add((id(variables), name))
                yield Binding(operator.setitem, self._home(variables), name, variables[name])

    def _function(self, function: FunctionType) -> Any:
        if self._is_importable(function):
            return NotImplemented
        variables, bindings = function.__globals__, list(_function_bindings(function))
        if not self._cargo.is_library(self._cargo.module_of(variables)):
            self.code.append(function)
            bindings += self._variables((variables, path[0]) for path in read_code(function.__code__).paths)
        arguments = function.__code__, self._home(variables), function.__name__, None, function.__closure__
        return self._recipe(FunctionType, arguments, bindings)

    def _class(self, kind: type) -> Any:
        if self._cargo.is_own(kind.__module__) and _has_native_metaclass(kind):
            return _from_its_file(kind, kind.__qualname__)
        recipe = self._by_value(kind, super().reducer_override)
        if recipe is NotImplemented or len(recipe) < 6:  # it goes by name
            return recipe
        self.code.append(kind)
        maker, (*arguments, _tracker, extra), (attributes, _), *_ = recipe
        bindings = list(_class_bindings(kind, attributes))
        home = vars(sys.modules[kind.__module__]) if kind.__module__ in sys.modules else {}
        if home.get(kind.__name__) is kind:  # where `pickle` looks for it
            bindings += self._variables([(home, kind.__name__)])
        # With its tracker, a worker would take the class of an earlier game, and the members that it had.
        return self._recipe(maker, (*arguments, None, extra), bindings)

    def _by_value(self, value: Any, reducer: Callable[[Any], Any]) -> Any:
        name = getattr(value, "__module__", None)
        if name not in sys.modules or not self._cargo.is_own(name):
            return reducer(value)
        with _registry_lock:
            was_registered = name in cloudpickle.list_registry_pickle_by_value()
            cloudpickle.register_pickle_by_value(sys.modules[name])
            try:
                return reducer(value)
            finally:
                if not was_registered:
                    cloudpickle.unregister_pickle_by_value(sys.modules[name])


def _objects_in(value: object) -> list[Any]:
    code = (*CODE, CACHED_FUNCTION)
    return [part for part in parts_of(value) if type(part) is not tuple and not issubclass(type(part), code)]


def _facts_of(variables: Mapping[str, Any]) -> dict[str, Any]:
    facts = {name: variables[name] for name in ("__name__", "__package__", "__file__") if name in variables}
    return facts | ({"__path__": list(variables["__path__"])} if "__path__" in variables else {})


def _function_bindings(function: FunctionType) -> Iterator[Binding]:
    for name in (*_OF_A_FUNCTION, "__annotations__"):
        with contextlib.suppress(Exception):  # an annotation may name what only a type checker imports
            yield Binding(setattr, function, name, getattr(function, name))
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it is not yet assigned
            yield Binding(receiver.set_in_closure, function, name, cell.cell_contents)


def _class_bindings(kind: Any, attributes: dict[str, Any]) -> Iterator[Binding]:
    """`attributes` are cloudpickle's, which lack those that a base has too, and an enum's members'."""
    inherited = [item for base in kind.__bases__[1:] for item in vars(base).items()]
    chosen = {name: value for name, value in inherited if vars(kind).get(name, inherited) is value}
    hooks = ("__new__", "__init__", "__prepare__") if issubclass(kind, type) else ()
    for name, value in {**chosen, **attributes, "__qualname__": kind.__qualname__}.items():
        # What makes a class must not run again: all that it has done travels too.
        yield Binding(receiver.set_on_class, kind, name, value, name in ("__init_subclass__", *hooks))
    members: Mapping[str, object] = kind.__members__ if isinstance(kind, enum.EnumType) else {}
    for member in members.values():
        for name in vars(member).keys() - _SET_BY_ENUM:
            yield Binding(receiver.set_attribute, member, name, vars(member)[name])


def _can_skip_new(cargo: Cargo, kind: type) -> bool:
    """Whether the user wrote its `__new__`, which may look in a pool that is not there yet."""
    makers = [base.__new__ for base in kind.__mro__[:-1] if "__new__" in vars(base)]
    are_own = all(type(maker) is FunctionType and cargo.is_own(maker.__module__) for maker in makers)
    is_plain = all(getattr(kind, name) is getattr(object, name) for name in _PICKLING_HOOKS)
    return bool(makers) and are_own and is_plain


def _has_native_metaclass(kind: type) -> bool:
    """Such a class, as from ctypes or pybind11, cannot be built empty and filled later."""
    members = (member for base in type(kind).__mro__[:-2] for member in vars(base).values())
    return any(isinstance(member, BuiltinFunctionType | WrapperDescriptorType) for member in members)


def _from_its_file(value: Any, name: str) -> tuple[Any, ...]:
    return receiver.from_its_file, (value.__module__, name, fingerprint(value).digest)
