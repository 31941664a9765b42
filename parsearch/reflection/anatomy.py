"""Takes a constant apart by one level, in a way that no address, hash seed or pickling hook sways."""

from __future__ import annotations

import contextlib
import copyreg
import dataclasses
import enum
import functools
import numbers
import operator
import random
import re
import sys
import types
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from parsearch.reflection.bulk_data import ATOMS, read_in_bulk
from parsearch.reflection.bytecode import read_code
from parsearch.reflection.installed import is_installed, package_of
from parsearch.reflection.value_kinds import is_frozen

CACHED_FUNCTION = type(functools.cache(len))
CODE = (type, types.FunctionType, types.ModuleType)

_SKETCH_LEVELS = 4
_NUMPY_GENERATORS = ("numpy.random._generator", "numpy.random.mtrand")
_NOTES_OF_AN_ENUM = ("_inverted_",)
_DICT_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
_CONTAINERS = (tuple, list, deque, dict, set, frozenset, types.MappingProxyType)
_CACHES = (weakref.WeakKeyDictionary, weakref.WeakValueDictionary, weakref.WeakSet)
_UNCHANGING = (
    numbers.Number,
    range,
    re.Pattern,
    types.BuiltinFunctionType,
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
)
_HOLDERS: dict[type, tuple[str, ...]] = {
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    types.MethodType: ("__func__", "__self__"),
    property: ("fget", "fset", "fdel"),
    functools.cached_property: ("func",),
    functools.singledispatchmethod: ("dispatcher",),
    dataclasses.Field: ("name", "default", "default_factory", "init", "compare", "hash", "metadata"),
}
"""Their other attributes are locks, caches and annotations."""


class Anatomy(NamedTuple):
    """All of a value but its class."""

    data: bytes = b""
    parts: Sequence[Any] = ()
    members: Sequence[Any] = ()
    """The parts that have no order."""
    checks: Sequence[Callable[[], bool]] = ()
    """Each is true until this level of the value changes."""
    views: Sequence[Collection[Any]] = ()
    """Live containers of the parts, which are cheaper to watch than a check is to run."""
    is_opaque: bool = False
    """Whether it has state that cannot be read, as a connection has."""


def take_apart(value: Any) -> Anatomy:
    try:
        return _take_apart(value, type(value))
    except Exception:
        return _opaque(value)


def sketch(value: Any, levels: int = _SKETCH_LEVELS) -> bytes:
    """The top of a value, by which the members of a set are put in order."""
    if bulk := read_in_bulk([value]):
        return bulk.data
    if isinstance(value, types.FunctionType):
        anatomy = Anatomy(value.__qualname__.encode() + read_code(value.__code__).digest, held_by(value))
    elif isinstance(value, type | types.ModuleType):
        return repr(value).encode()
    else:
        anatomy = take_apart(value)
    top = type(value).__qualname__.encode() + anatomy.data
    if not levels:
        return top
    parts = [sketch(part, levels - 1) for part in anatomy.parts]
    return b"".join([top, *parts, *sorted(sketch(member, levels - 1) for member in anatomy.members)])


def cell_value(cell: types.CellType, default: object = None) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # a variable that is not yet assigned
        return default


def held_by(function: types.FunctionType) -> list[Any]:
    """Its default arguments, and the values of its closure."""
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return [*defaults, *map(cell_value, function.__closure__ or ())]


def is_random_generator(value: object) -> bool:
    return isinstance(value, random.Random) or type(value).__module__ in _NUMPY_GENERATORS


def recipe_of(value: Any) -> list[Any] | str:
    """The parts that pickle would save, or its name. Of a bare wrapper, the function in it."""
    kind = type(value)
    is_wrapper = callable(value) and hasattr(value, "__wrapped__")
    if is_wrapper and (
        kind in (staticmethod, CACHED_FUNCTION) or package_of(kind.__module__) in ("numba", "numpy")
    ):
        return [str, (value.__wrapped__,)]
    reducer = copyreg.dispatch_table.get(kind)
    recipe = reducer(value) if reducer else value.__reduce_ex__(4)  # 5 would give buffers
    if isinstance(recipe, str):
        return [str, (value.__wrapped__,)] if is_wrapper else recipe
    return [*recipe[:3], *(items and list(items) for items in recipe[3:5])]


def watched(read: Callable[[Any], list[Any]], value: object) -> Anatomy:
    """The parts that `read` finds, with a check that it still finds the very same."""
    parts = read(value)

    def is_unchanged() -> bool:
        now = read(value)
        return len(now) == len(parts) and all(map(operator.is_, now, parts))

    return Anatomy(parts=parts, checks=[is_unchanged])


def _take_apart(value: Any, kind: type) -> Anatomy:
    if kind is tuple:
        return Anatomy(parts=value)
    if kind is list:
        return Anatomy(parts=value, views=[value])
    if kind is dict:
        return Anatomy(parts=[*value, *value.values()], views=[value, value.values()])
    if is_random_generator(value) or issubclass(kind, _CACHES):  # their state changes all the time
        return Anatomy()
    if kind is types.CodeType:
        return Anatomy(read_code(value).digest)
    state, is_users = _built_in_state(value, kind), not is_installed(kind.__module__)
    if state is None and not issubclass(kind, enum.Enum) and (not is_users or _has_native_base(kind)):
        state = _by_recipe(value, kind)
    if state is not None and not is_users:
        return state
    state = state or Anatomy()
    slots = _slots_of(kind)
    if not slots and not kind.__dictoffset__:
        return state
    attributes = watched(functools.partial(_attributes, slots), value)
    return state._replace(
        data=b"%d %b" % (len(state.parts), state.data),
        parts=[*state.parts, *attributes.parts],
        checks=[*state.checks, *attributes.checks],
    )


def _built_in_state(value: Any, kind: type) -> Anatomy | None:
    if issubclass(kind, _CONTAINERS):
        return _container(value, kind)
    if issubclass(kind, _DICT_VIEWS):
        return Anatomy(parts=[value.mapping])
    for holder, names in _HOLDERS.items():
        if issubclass(kind, holder):
            return Anatomy(parts=[getattr(value, name) for name in names])
    if kind is memoryview:
        return _buffer(value, value.format)
    numpy = sys.modules.get("numpy")
    if numpy and kind is numpy.ndarray:
        if value.dtype.kind == "O":
            return watched(lambda array: list(array.flat), value)._replace(data=repr(value.shape).encode())
        if not value.dtype.hasobject:
            state = _buffer(value, str(value.dtype))
            is_read_only = not value.flags.writeable and value.base is None
            return state._replace(checks=()) if is_read_only else state
    return None


def _container(value: Any, kind: type) -> Anatomy:
    if issubclass(kind, tuple):
        return Anatomy(parts=list(tuple.__iter__(value)))
    if issubclass(kind, frozenset):
        return Anatomy(members=list(value))
    if issubclass(kind, set):
        return Anatomy(members=list(value), views=[value])
    if issubclass(kind, list | deque):
        return watched(list, value)._replace(data=repr(getattr(value, "maxlen", None)).encode())
    return watched(_entries, value)


def _entries(mapping: Any) -> list[Any]:
    factory = mapping.default_factory if isinstance(mapping, defaultdict) else None
    # A subclass's own methods may make new objects each time.
    values = dict.values(mapping) if isinstance(mapping, dict) else mapping.values()
    order = mapping.keys() if is_installed(type(mapping).__module__) else dict.keys(mapping)
    return [factory, *order, *values]


def _buffer(value: Any, item_type: str) -> Anatomy:
    shape, data = value.shape, value.tobytes()
    return Anatomy(
        f"{item_type} {shape} ".encode() + data,
        checks=[lambda: value.shape == shape and value.tobytes() == data],
    )


def _has_native_base(kind: type) -> bool:
    makers = (vars(base).get("__new__") for base in kind.__mro__[:-1])
    return any(isinstance(maker, types.BuiltinFunctionType) for maker in makers)


def _slots_of(kind: type) -> list[Any]:
    members = (each for base in kind.__mro__ if "__slots__" in vars(base) for each in vars(base).values())
    return [each for each in members if isinstance(each, types.MemberDescriptorType)]


def _attributes(slots: Iterable[Any], value: object) -> list[Any]:
    named = vars(value) if type(value).__dictoffset__ else {}
    if isinstance(value, enum.Enum):
        named = {name: each for name, each in named.items() if name not in _NOTES_OF_AN_ENUM}
    found = [type(value), *named, *named.values()]
    for slot in slots:
        try:
            found += slot, slot.__get__(value)
        except AttributeError:  # not yet assigned
            continue
    return found


def _by_recipe(value: Any, kind: type) -> Anatomy:
    """Only a library knows what its objects hold, and it tells pickle."""
    try:
        parts = _recipe_parts(value)
    except Exception:
        return _opaque(value)
    if issubclass(kind, _UNCHANGING) or is_frozen(kind):
        return Anatomy(parts=parts)
    return Anatomy(parts=parts, checks=[lambda: _is_alike(parts, _recipe_parts(value))])


def _recipe_parts(value: Any) -> list[Any]:
    recipe = recipe_of(value)
    return [getattr(value, "__module__", None), recipe] if isinstance(recipe, str) else recipe


def _is_alike(old: Any, new: Any) -> bool:
    """A recipe is made anew each time, around the parts that the object really holds."""
    if old is new:
        return True
    if type(old) is not type(new) or isinstance(old, CODE):
        return False
    if type(old) in (tuple, list):
        return len(old) == len(new) and all(map(_is_alike, old, new))
    if type(old) is dict:
        return _is_alike(_entries(old), _entries(new))
    if type(old) in ATOMS:
        return bool(old == new)
    first, second = take_apart(old), take_apart(new)
    is_same_data = first.data == second.data and set(first.members) == set(second.members)
    return is_same_data and _is_alike(list(first.parts), list(second.parts))


def _opaque(value: Any) -> Anatomy:
    text = ""
    with contextlib.suppress(Exception):
        text = re.sub(r"0x[0-9a-fA-F]+", "", repr(value))
    return Anatomy(text.encode(errors="backslashreplace"), is_opaque=True)
