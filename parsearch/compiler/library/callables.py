"""`functools`, `operator`, an int's operators as methods, and bound methods."""

from __future__ import annotations

import functools
import operator
from dataclasses import dataclass
from types import MethodType
from typing import Any

from parsearch.compiler.library.primitives import refuse
from parsearch.compiler.library.reductions import MISSING
from parsearch.compiler.library.registry import ORIGINALS, StandIn, converts, replaces
from parsearch.compiler.library.rounding import whole
from parsearch.compiler.samples import is_plain_class


@replaces(functools.reduce)
def reduce(function: Any, iterable: Any, /, initial: Any = MISSING) -> Any:
    last = None if initial is MISSING else (initial,)
    for item in iterable:
        last = (item if last is None else function(last[0], item),)
    if last is None:
        raise TypeError("reduce() of nothing, with no initial value")
    return last[0]


@replaces(functools.partial)
def partial(function: Any, /, *first: Any, **early: Any) -> Any:
    return lambda *rest, **late: function(*first, *rest, **early, **late)


@replaces(operator.itemgetter)
def itemgetter(key: Any, /, *others: Any) -> Any:
    if len(others) == 0:
        return lambda source: source[key]
    return lambda source: _each(operator.getitem, source, (key,) + others)  # noqa: RUF005


@replaces(operator.attrgetter)
def attrgetter(name: str, /, *others: str) -> Any:
    if len(others) == 0:
        return lambda source: _attribute(source, name)
    return lambda source: _each(_attribute, source, (name,) + others)  # noqa: RUF005


@replaces(operator.methodcaller)
def methodcaller(name: str, /, *arguments: Any) -> Any:
    return lambda source: getattr(source, name)(*arguments)


def _attribute(source: Any, path: str) -> Any:
    if "." not in path:
        return getattr(source, path)
    return _attribute(getattr(source, path.partition(".")[0]), path.partition(".")[2])


def _each(get: Any, source: Any, keys: Any) -> Any:
    if len(keys) == 0:
        return ()
    return (get(source, keys[0]),) + _each(get, source, keys[1:])  # noqa: RUF005


_OPERATORS: dict[Any, Any] = {
    operator.abs: lambda a, /: abs(a),
    operator.add: lambda a, b, /: a + b,
    operator.and_: lambda a, b, /: a & b,
    operator.contains: lambda a, b, /: b in a,
    operator.eq: lambda a, b, /: a == b,
    operator.floordiv: lambda a, b, /: a // b,
    operator.ge: lambda a, b, /: a >= b,
    operator.getitem: lambda a, b, /: a[b],
    operator.gt: lambda a, b, /: a > b,
    operator.index: whole,
    operator.invert: lambda a, /: ~a,
    operator.is_: lambda a, b, /: a is b,
    operator.is_not: lambda a, b, /: a is not b,
    operator.le: lambda a, b, /: a <= b,
    operator.lshift: lambda a, b, /: a << b,
    operator.lt: lambda a, b, /: a < b,
    operator.mod: lambda a, b, /: a % b,
    operator.mul: lambda a, b, /: a * b,
    operator.ne: lambda a, b, /: a != b,
    operator.neg: lambda a, /: -a,
    operator.not_: lambda a, /: not a,
    operator.or_: lambda a, b, /: a | b,
    operator.pos: lambda a, /: +a,
    operator.pow: lambda a, b, /: a**b,
    operator.rshift: lambda a, b, /: a >> b,
    operator.sub: lambda a, b, /: a - b,
    operator.truediv: lambda a, b, /: a / b,
    operator.truth: lambda a, /: bool(a),
    operator.xor: lambda a, b, /: a ^ b,
}

for _original, _replacement in _OPERATORS.items():
    replaces(_original)(_replacement)


def _method_of_int(function: Any, is_reflected: bool) -> Any:
    def method(number: int, other: Any, /) -> Any:
        if not isinstance(other, int):
            return NotImplemented
        return function(int(other), int(number)) if is_reflected else function(int(number), int(other))

    return method


for _name, _method in vars(int).items():
    _is_reflected = not hasattr(operator, _name)
    _function = getattr(operator, _name.replace("__r", "__", 1) if _is_reflected else _name, None)
    if _name.startswith("__") and callable(_function) and _function in _OPERATORS:
        _is_unary = _OPERATORS[_function].__code__.co_argcount == 1
        replaces(_method)(_OPERATORS[_function] if _is_unary else _method_of_int(_function, _is_reflected))


@dataclass(frozen=True, eq=False)
class BoundMethod:
    """One that comes from Python, as after `self.play = self.play_fast`. A copy binds it to the copy."""

    __func__: Any
    __self__: Any

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.__func__(self.__self__, *arguments, **keywords)

    def __eq__(self, other: Any) -> bool:
        refuse("methods cannot be compared in compiled code; keep a name or a flag beside them")


ORIGINALS[BoundMethod] = MethodType


@converts(MethodType)
def _convert_method(method: Any) -> Any:
    is_of_instance = not isinstance(method.__self__, type) and is_plain_class(type(method.__self__))
    return (
        StandIn(BoundMethod, __func__=method.__func__, __self__=method.__self__) if is_of_instance else method
    )
