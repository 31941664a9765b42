"""Calls any value."""

from __future__ import annotations

import collections
import functools
import inspect
import math
import types
import typing
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from parsearch.compiler import library, samples
from parsearch.compiler.inference.kinds import UNKNOWN, Const, Labels, Node, Union
from parsearch.compiler.library import sequences
from parsearch.compiler.library.registry import REPLACEMENTS
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import (
    cached_calls,
    construction,
    exceptions,
    heap,
    iterators,
    operators,
    routines,
    subscripts,
)
from parsearch.compiler.translate.built_ins import BUILT_INS
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.exceptions import is_exception_class
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.intrinsic_code import INTRINSICS
from parsearch.compiler.translate.members import NUMPYS_TEXT, is_cached, may_be_numpys_text, special
from parsearch.compiler.translate.primitive_code import PRIMITIVES
from parsearch.compiler.translate.values import Poisoned, Value, bundle, const, parts_of, role_of
from parsearch.compiler.translate.vector_code import VECTOR_INTRINSICS
from parsearch.reflection.annotations import signature_of

_Keywords = Mapping[str, Value]
_HANDLERS = {**INTRINSICS, **VECTOR_INTRINSICS, **PRIMITIVES, **BUILT_INS}
_PURE = {
    *(str, chr, ord, repr, ascii, format, bin, hex, oct),
    *(abs, bool, int, float, round, divmod, pow, min, max, sum),
    *(range, slice, tuple, issubclass, callable),
}
_LOOP_OVER_REST = ("union", "update", "difference", "difference_update")  # the library's others recurse on it
_PURE_METHODS_OF = (str, int, float)
_ADVICE = {
    "random": (
        "a random call compiles only where it shuffles the moves; list what chance may do in chances(), or "
        "draw once as the board is set up"
    ),
    "time": "the clock cannot be read in compiled code; give the search a time limit instead",
    "print": "print() cannot be compiled; take it out, or for now search with compile=False (--plain)",
    "logging": "logging cannot be compiled; take it out, or for now search with compile=False (--plain)",
}


def call(out: Emitter, callee: Value, arguments: Sequence[Value], keywords: _Keywords) -> Value:
    kind = callee.kind
    if isinstance(kind, Const):
        return _call_constant(out, kind.value, arguments, keywords)
    if isinstance(kind, Labels):
        return out.each_label(callee, lambda each: call(out, each, arguments, keywords))
    if isinstance(kind, Union) or kind is UNKNOWN:
        return out.dispatch(callee, lambda each: call(out, each, arguments, keywords))
    if role_of(kind) == "closure":
        return routines.call_closure(out, callee, arguments, keywords)
    if role_of(kind) == "method":
        return _call_constant(out, kind.form.detail, [*(parts_of(callee) or []), *arguments], keywords)  # type: ignore[attr-defined]
    function = special(out, callee, "__call__")
    return _call_constant(out, function, [callee, *arguments], keywords) if function else out.fail()


def _is_pure(function: Any) -> bool:
    is_math = getattr(function, "__self__", None) is math
    return function in _PURE or is_math or getattr(function, "__objclass__", None) in _PURE_METHODS_OF


def _call_constant(out: Emitter, function: Any, arguments: Sequence[Value], keywords: _Keywords) -> Value:
    samples.load_library()
    if isinstance(function, Hashable) and not isinstance(function, types.MethodType):
        if function in (repr, ascii) and any(may_be_numpys_text(out, each) for each in arguments):
            raise Unsupported(NUMPYS_TEXT)
        if _is_pure(function) and not keywords and (folded := _fold_call(out, function, arguments)):
            return folded
        if keywords and function in (dict, collections.OrderedDict, collections.Counter):
            made = _call_constant(out, function, arguments, {})
            for name, value in keywords.items():
                if function is collections.Counter:
                    value = operators.binary(out, "+", subscripts.get_item(out, made, const(name)), value)
                subscripts.set_item(out, made, const(name), value)
            return made
        handler = _HANDLERS.get(function)
        if handler and (result := _handled(out, handler, function, arguments, keywords)):
            return result
        function = REPLACEMENTS.get(function, function)
    if isinstance(function, types.MethodType):
        return _call_constant(out, function.__func__, [const(function.__self__), *arguments], keywords)
    if isinstance(function, functools.partial):
        given = {name: const(value) for name, value in function.keywords.items()}
        return _call_constant(
            out, function.func, [*map(const, function.args), *arguments], {**given, **keywords}
        )
    if is_cached(function):
        return cached_calls.call(out, function, arguments, keywords)
    if isinstance(function, typing.NewType):
        return arguments[0] if len(arguments) == 1 else out.fail()
    if isinstance(function, types.GenericAlias):
        return _call_constant(out, function.__origin__, arguments, keywords)
    if isinstance(function, staticmethod):
        return _call_constant(out, function.__wrapped__, arguments, keywords)
    if type(function).__module__.startswith("numba.") and hasattr(function, "py_func"):
        return _call_constant(out, function.py_func, arguments, keywords)
    if inspect.isfunction(function):
        if function.__name__ == "_replace" and routines.is_foreign(function):
            return construction.replace(out, *arguments, **keywords)
        function = getattr(function, "untracked", function)  # the history is the engine's to keep
        if not routines.is_foreign(function):
            return routines.call_function(out, function, arguments, keywords)
    elif isinstance(function, type) and (function.__module__ != "builtins" or is_exception_class(function)):
        return construction.construct(out, function, arguments, keywords)
    elif is_exception_class(getattr(function, "__objclass__", None)) and function.__name__ == "__init__":
        return exceptions.initialise(out, *arguments)
    elif method := special(out, const(function), "__call__"):
        return _call_constant(out, method, [const(function), *arguments], keywords)
    elif not callable(function):
        out.fail()
    raise _refusal(function, arguments)


def _fold_call(out: Emitter, function: Any, arguments: Sequence[Value]) -> Value | None:
    if getattr(function, "__name__", "") in ("split", "rsplit", "splitlines"):
        parts = fold(out, _as_tuple(function), arguments)
        return parts and out.invoke(list, parts)
    return fold(out, function, arguments)


@functools.cache
def _as_tuple(function: Any) -> Any:
    return lambda *arguments: tuple(function(*arguments))


def _handled(
    out: Emitter, handler: Any, function: Any, arguments: Sequence[Value], keywords: _Keywords
) -> Value | None:
    """A handler may leave the call to the library."""
    if any(value.kind is UNKNOWN for value in (*arguments, *keywords.values())):
        raise Poisoned
    try:
        _signature(handler).bind(out, *arguments, **keywords)
    except TypeError:
        if function in REPLACEMENTS:
            return None
        raise _refusal(function, arguments) from None
    result: Value | None = handler(out, *arguments, **keywords)
    return result


_signature = functools.cache(inspect.signature)


def _refusal(function: Any, arguments: Sequence[Value]) -> Unsupported:
    name = getattr(function, "__name__", type(function).__name__)
    owner = getattr(function, "__objclass__", None) or getattr(function, "__self__", None)
    module = (
        getattr(function, "__module__", None) or getattr(owner, "__module__", None) or type(owner).__module__
    )
    topic = next(
        (topic for topic in _ADVICE if topic == name or topic in module.replace("_", ".").split(".")), None
    )
    if topic:
        return Unsupported(_ADVICE[topic])
    if _is_pure(function) and any(value.kind is UNKNOWN for value in arguments):
        return Poisoned()
    prefix = f"{owner.__name__}." if isinstance(owner, type) else "" if module == "builtins" else f"{module}."
    return Unsupported(f"this call of {prefix}{name}() cannot be compiled; write out what it does")


def call_star(out: Emitter, callee: Value, first: list[Value], sequence: Value, keywords: _Keywords) -> Value:
    """`callee(*first, *sequence, **keywords)`."""

    def of_one_class(each: Value) -> Value:
        is_tuple = issubclass(out.class_of(each.kind), tuple)
        if is_tuple and (items := parts_of(each)) is not None:
            return call(out, callee, first + items, keywords)
        if isinstance(each.kind, Node) and each.kind.is_list and not first:
            function = callee.kind.value if isinstance(callee.kind, Const) else None
            if function is zip and not keywords:
                return out.invoke(sequences.transpose, each)
            if function is min or function is max:
                out.fail_if(out.op(f"icmp slt i64 {heap.length(out, each)}, 2"))
                return call(out, callee, [each], keywords)
            if from_iterable := getattr(function, "from_iterable", None):
                return out.invoke(from_iterable, each)
        if _takes_rest_after(callee, len(first)):
            return call(out, callee, [*first, bundle([out.invoke(tuple, each)], routines.SPREAD)], keywords)
        count = _positional_count(callee, keywords)
        if count is None:
            raise Unsupported(
                "`*` in this call needs a tuple of a fixed length; pass the arguments one by one"
            )
        return call(out, callee, first + iterators.unpack(out, each, count - len(first)), keywords)

    if isinstance(sequence.kind, Const) and type(sequence.kind.value) is list:
        return call(out, callee, [*first, *map(const, sequence.kind.value)], keywords)
    return out.split(sequence, of_one_class)


def _takes_rest_after(callee: Value, given: int) -> bool:
    """Whether all further arguments go to a `*args` that may be of any length."""
    kind: Any = callee.kind
    role = role_of(kind)
    function = kind.form.detail if role == "method" else kind.value if isinstance(kind, Const) else None
    if role == "closure":
        code = kind.form.detail.routine.code
    elif inspect.isfunction(function) and not routines.is_foreign(function):
        code = function.__code__
    else:
        return False
    if code.co_filename.startswith(library.__path__[0]) and code.co_name not in _LOOP_OVER_REST:
        return False
    return bool(code.co_flags & inspect.CO_VARARGS) and code.co_argcount == given + (role == "method")


def _positional_count(callee: Value, keywords: _Keywords) -> int | None:
    """How many arguments the callee takes by position, if it can take only one number of them."""
    kind: Any = callee.kind
    if role_of(kind) == "closure":
        code = kind.form.detail.routine.code
        return None if kind.form.detail.defaults or code.co_flags & inspect.CO_VARARGS else code.co_argcount
    is_method = role_of(kind) == "method"
    function: Any = kind.form.detail if is_method else kind.value if isinstance(kind, Const) else None
    try:
        parameters = [
            each for each in signature_of(function).parameters.values() if each.name not in keywords
        ]
    except (TypeError, ValueError):
        return None
    positional = [each for each in parameters if each.kind <= each.VAR_POSITIONAL]
    is_fixed = all(each.default is each.empty and each.kind != each.VAR_POSITIONAL for each in positional)
    return len(positional) - is_method if is_fixed else None
