"""The unary and binary operators, on values of any type."""

from __future__ import annotations

import operator

from parsearch.compiler.inference.kinds import Const
from parsearch.compiler.inference.widening import LONGEST_TUPLE
from parsearch.compiler.library import text_methods
from parsearch.compiler.translate import arithmetic, texts
from parsearch.compiler.translate.comparisons import first_that_answers, is_subclass_of
from parsearch.compiler.translate.conversions import negated, truth
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.members import is_basic, special
from parsearch.compiler.translate.values import Value, bundle, parts_of

_BINARY = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
    "@": "matmul",
}
_UNARY = {"-": "neg", "+": "pos", "~": "invert"}


def unary(out: Emitter, symbol: str, value: Value) -> Value:
    if symbol == "not":
        return negated(out, truth(out, value))
    name = f"__{_UNARY[symbol]}__"

    def of_one_class(each: Value) -> Value:
        if folded := fold(out, getattr(operator, name), [each]):
            return folded
        if function := special(out, each, name):
            return out.invoke(function, each)
        return (
            arithmetic.unary(out, symbol, arithmetic.number_of(out, each))
            if arithmetic.is_number(out, each)
            else out.fail()
        )

    return out.split(value, of_one_class)


def binary(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    """`symbol` may be one such as "+=" too."""
    return out.split(
        left, lambda first: out.split(right, lambda second: _of_classes(out, symbol, first, second))
    )


def _of_classes(out: Emitter, written: str, left: Value, right: Value) -> Value:
    symbol = written.removesuffix("=")
    name = _BINARY[symbol]
    reflected = f"__r{name}__"
    attempts = [(left, f"__{name}__", right), (right, reflected, left)]
    if is_subclass_of(out, right, left) and special(out, right, reflected) is not special(
        out, left, reflected
    ):
        attempts.reverse()
    if written != symbol and special(out, left, f"__i{name}__"):
        attempts.insert(0, (left, f"__i{name}__", right))
    elif folded := fold(out, getattr(operator, f"__{name}__"), [left, right]):
        return folded
    elif joined := _of_static_tuples(out, symbol, left, right):
        return joined

    def by_default() -> Value:
        if arithmetic.is_number(out, left) and arithmetic.is_number(out, right):
            return arithmetic.binary(
                out, symbol, arithmetic.number_of(out, left), arithmetic.number_of(out, right)
            )
        are_text = [issubclass(out.class_of(each.kind), str) for each in (left, right)]
        if symbol == "+" and all(are_text):
            return out.invoke(text_methods.concatenated, left, right)
        if symbol == "%" and are_text[0]:
            return texts.with_percents(out, left, right)
        if symbol == "*" and any(are_text):
            return out.invoke(text_methods.repeated, *((left, right) if are_text[0] else (right, left)))
        return out.throw(TypeError) if is_basic(out, left) and is_basic(out, right) else out.fail()

    return first_that_answers(out, attempts, by_default)


def _of_static_tuples(out: Emitter, symbol: str, left: Value, right: Value) -> Value | None:
    def items_of(value: Value) -> list[Value] | None:
        kind = out.class_of(value.kind)
        is_plain = issubclass(kind, tuple) and (kind.__add__, kind.__mul__) == (tuple.__add__, tuple.__mul__)
        return parts_of(value) if is_plain else None

    firsts, seconds = items_of(left), items_of(right)
    if symbol == "+" and firsts is not None and seconds is not None:
        return bundle(firsts + seconds)
    times = right.kind.value if isinstance(right.kind, Const) else None
    if symbol == "*" and firsts is not None and type(times) is int and len(firsts) * times <= LONGEST_TUPLE:
        return bundle(firsts * times)
    return None
