"""Calls a function that is written in Python: binds its arguments, and picks its version."""

from __future__ import annotations

import contextlib
import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from types import CodeType, FunctionType
from typing import NamedTuple

from parsearch.compiler import library, samples
from parsearch.compiler.inference.kinds import Const, Form, Tuple
from parsearch.compiler.library.registry import ALL_OR_NOTHING, FRESH
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import heap
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.flow import parameter_names
from parsearch.compiler.translate.iterators import start_generator
from parsearch.compiler.translate.unit import Manner, Origin, Routine, Unit
from parsearch.compiler.translate.values import Value, bundle, const, parts_of, role_of

_TENDERS = ("restore", "write_key")
_PLAIN_STANDARD_MODULES = ("__main__", "functools")  # the second for what `total_ordering` adds
_UNJOINED_RECURSIONS = 2

SPREAD = Form("spread")
"""Of a last argument that holds a tuple of any length, which is to be the function's `*args`."""


class Closure(NamedTuple):
    """The detail of an inner function's form. Its items are what it captures, and then its defaults."""

    routine: Routine
    defaults: int
    keyword_defaults: tuple[str, ...]
    cells: tuple[
        bool, ...
    ]  # so that a variable which has just become shared is never joined with its old self


def is_generated(code: CodeType) -> bool:
    """Whether `dataclasses` wrote it."""
    return "__create_fn__" in code.co_qualname


def origin_of(unit: Unit, routine: Routine) -> Origin:
    module = routine.host.__globals__.get("__name__") or ""
    if module.startswith(library.__name__) or is_generated(routine.code) or module == "functools":
        return Origin.LIBRARY
    return Origin.ENGINE if module.startswith(unit.engine_packages) else Origin.GAME


def is_foreign(function: FunctionType) -> bool:
    """Whether it belongs to Python's own library or to NumPy, whose insides are no use to the author."""
    package = (function.__globals__.get("__name__") or "").partition(".")[0]
    is_standard = package in sys.stdlib_module_names and function.__code__.co_filename.startswith(
        (os.path.dirname(inspect.__file__), "<frozen")
    )
    return (is_standard and package not in _PLAIN_STANDARD_MODULES) or package == "numpy"


def bind(
    out: Emitter,
    code: CodeType,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    defaults: Sequence[Value],
    keyword_defaults: Mapping[str, Value],
) -> list[Value]:
    """A value for each of `parameter_names`."""
    count, names = code.co_argcount, code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    given = dict(zip(names[:count], arguments, strict=False))
    named = {name: value for name, value in keywords.items() if name in names[code.co_posonlyargcount :]}
    others = {name: value for name, value in keywords.items() if name not in named}
    values = {
        **dict(zip(names[:count][::-1], defaults[::-1], strict=False)),
        **keyword_defaults,
        **named,
        **given,
    }
    has_rest, has_others = code.co_flags & inspect.CO_VARARGS, code.co_flags & inspect.CO_VARKEYWORDS
    if (
        given.keys() & named.keys()
        or len(values) < len(names)
        or (arguments[count:] and not has_rest)
        or (others and not has_others)
    ):
        name = code.co_qualname.rpartition("<locals>.")[2]
        if code.co_filename.startswith(library.__path__[0]):
            raise Unsupported(
                f"{name}() cannot be compiled with these arguments; check them, or write the line another way"
            )
        out.fail()
    bound = [values[name] for name in names]
    if has_rest:
        is_spread = len(arguments) == count + 1 and role_of(arguments[-1].kind) == SPREAD.role
        bound += parts_of(arguments[-1]) or [] if is_spread else [bundle(arguments[count:])]
    return bound + ([bundle(others.values(), Form("keywords", tuple(others)))] if has_others else [])


def bind_to(
    out: Emitter, function: FunctionType, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> list[Value]:
    defaults = list(map(const, function.__defaults__ or ()))
    keyword_defaults = {name: const(value) for name, value in (function.__kwdefaults__ or {}).items()}
    return bind(out, function.__code__, arguments, keywords, defaults, keyword_defaults)


def call_function(
    out: Emitter,
    function: FunctionType,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    constructs: bool = False,
) -> Value:
    routine = Routine(function.__code__, function)
    bound = bind_to(out, function, arguments, keywords)
    if "SPLITS_ARGUMENTS" in function.__globals__:
        return _one_by_one(out, bound, [], lambda each: _call(out, routine, [], each, constructs))
    return _call(out, routine, [], bound, constructs)


def _one_by_one(
    out: Emitter, values: list[Value], done: list[Value], action: Callable[[list[Value]], Value]
) -> Value:
    """Do `action` with no union among the values, and with each label as a constant."""
    if not values:
        return action(done)

    def with_constant(value: Value) -> Value:
        return _one_by_one(out, values[1:], [*done, value], action)

    return out.dispatch(values[0], lambda member: out.each_label(member, with_constant))


def call_closure(
    out: Emitter, closure: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    assert isinstance(closure.kind, Tuple)
    routine, count, keyword_names, _ = closure.kind.form.detail
    parts, first = parts_of(closure) or [], len(routine.code.co_freevars)
    keyword_defaults = dict(zip(keyword_names, parts[first + count :], strict=True))
    bound = bind(out, routine.code, arguments, keywords, parts[first : first + count], keyword_defaults)
    return _call(out, routine, parts[:first], bound, constructs=False)


def _call(
    out: Emitter, routine: Routine, captured: list[Value], bound: list[Value], constructs: bool
) -> Value:
    origin = origin_of(out.unit, routine)
    names = parameter_names(routine.code)
    arguments = captured + [
        _passed(out, routine, origin, name, value) for name, value in zip(names, bound, strict=True)
    ]
    active = [each for each in out.unit.active if each.body == routine]
    if origin is Origin.GAME and len(active) >= _UNJOINED_RECURSIONS:  # or each level might have new types
        pairs = zip(arguments, active[-1].arguments, strict=True)
        arguments = [out.coerce(value, out.inference.join(kind, value.kind)) for value, kind in pairs]
    is_fresh = routine.host in FRESH and not (
        active
        and active[-1] is out.version
        and out.version.arguments == tuple(value.kind for value in arguments)
    )
    version = out.unit.version(
        routine,
        tuple(value.kind for value in arguments),
        origin,
        _manner(out, routine, origin, arguments, constructs),
        out.site if is_fresh else None,
    )
    if routine.code.co_flags & inspect.CO_GENERATOR:
        return start_generator(out, version, arguments)
    with out.beyond_handlers() if routine.host in ALL_OR_NOTHING else contextlib.nullcontext():
        return out.run(version, arguments)


def _manner(
    out: Emitter, routine: Routine, origin: Origin, arguments: list[Value], constructs: bool
) -> Manner:
    if origin is Origin.LIBRARY and (out.version.manner is Manner.QUIET or routine.code.co_name in _TENDERS):
        return Manner.QUIET
    goes_on = out.version.manner is Manner.CONSTRUCTS and arguments[:1] == [
        Value(out.version.arguments[0], ("%s0",))
    ]
    is_method = routine.code is routine.host.__code__ and not routine.code.co_flags & inspect.CO_GENERATOR
    return Manner.CONSTRUCTS if (constructs or goes_on) and is_method else Manner.USUAL


def _passed(out: Emitter, routine: Routine, origin: Origin, name: str, value: Value) -> Value:
    """A constant gets a version of its own only where that is of use."""
    if origin is Origin.GAME:
        return out.stored(value if name == ".0" else heap.boxed(out, value))
    if (
        isinstance(value.kind, Const)
        and origin is Origin.ENGINE
        and type(value.kind.value) not in samples.NUMBERS
    ):
        return value
    is_other_constant = isinstance(value.kind, Const) and type(value.kind.value) not in (int, bool)
    return (
        value
        if "KEEPS_CONSTANTS" in routine.host.__globals__ and not is_other_constant
        else out.stored(value)
    )
