"""Operators on numbers of any class, with Python's results."""

from __future__ import annotations

from parsearch.compiler.inference.kinds import BOOL, FLOAT, SIGNED, UINT
from parsearch.compiler.library import number_operators
from parsearch.compiler.stops import Stop
from parsearch.compiler.translate import int_operators, wide_ints
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.int_operators import constant_of
from parsearch.compiler.translate.values import Value, a_bool, an_int, const

_FLOAT_PREDICATES = {"==": "oeq", "!=": "une", "<": "olt", "<=": "ole", ">": "ogt", ">=": "oge"}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_FLOAT_NAMES = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
_FLOAT_ROUTINES = {
    "//": number_operators.float_quotient,
    "%": number_operators.float_remainder,
    "**": number_operators.float_power,
}
_EXACT = 1 << 53


def is_number(out: Emitter, value: Value) -> bool:
    """Of a value of one class. A member of an IntEnum counts."""
    return issubclass(out.class_of(value.kind), int | float)


def number_of(out: Emitter, value: Value) -> Value:
    """A bool, an int or a float, though perhaps still a constant."""
    kind = out.class_of(value.kind)
    if kind in (bool, int, float):
        return value
    return fold(out, int if issubclass(kind, int) else float, [value]) or out.fail()


def float_word(out: Emitter, value: Value) -> str:
    if out.class_of(value.kind) is float:
        return out.stored(value).word
    if constant_of(value) is not None:
        return out.stored(fold(out, float, [value]) or value).word
    value = int_operators.as_int(out, value)
    if value.kind in SIGNED or value.kind is UINT:
        return out.op(f"{'uitofp' if value.kind is UINT else 'sitofp'} i64 {value.word} to double")
    return out.invoke(number_operators.float_of_wide_int, value).word


def truth(out: Emitter, value: Value) -> str:
    if value.kind is FLOAT:
        return out.op(f"fcmp une double {value.word}, 0.0")
    return value.word if value.kind is BOOL else int_operators.truth(out, value)


def truncated(out: Emitter, number: str) -> Value:
    """`int` of a float."""
    size = out.op(f"call double @llvm.fabs.f64(double {number})")
    out.fail_if(out.op(f"fcmp uge double {size}, 0x43E0000000000000"), Stop.OVERFLOW)
    return an_int(out.op(f"fptosi double {number} to i64"))


def unary(out: Emitter, symbol: str, value: Value) -> Value:
    if symbol == "+":
        return value if value.kind is FLOAT else int_operators.as_int(out, value)
    if value.kind is FLOAT:
        return Value(FLOAT, (out.op(f"fneg double {value.word}"),)) if symbol == "-" else out.fail()
    return binary(out, "-", const(0), value) if symbol == "-" else binary(out, "^", value, const(-1))


def absolute(out: Emitter, value: Value) -> Value:
    if value.kind is FLOAT:
        return Value(FLOAT, (out.op(f"call double @llvm.fabs.f64(double {value.word})"),))
    return int_operators.absolute(out, value)


def compare(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    is_float = [out.class_of(value.kind) is float for value in (left, right)]
    if is_float == [True, False]:
        return compare(out, _MIRRORED[symbol], right, left)
    if any(is_float):
        return _compare_with_float(out, _FLOAT_PREDICATES[symbol], left, float_word(out, right))
    return int_operators.compare(out, symbol, left, right)


def _compare_with_float(out: Emitter, predicate: str, left: Value, right: str) -> Value:
    rounded, known = float_word(out, left), constant_of(left)
    result = a_bool(out.op(f"fcmp {predicate} double {rounded}, {right}"))
    if out.class_of(left.kind) is not int or (known is not None and float(known) == known):
        return result
    # Python compares exactly. Rounding matters only where it makes the two equal.
    are_equal = out.op(f"fcmp oeq double {rounded}, {right}")
    out.fail_if(out.op(f"and i1 {_is_inexact(out, left)}, {are_equal}"), Stop.PRECISION)
    return result


def _is_inexact(out: Emitter, value: Value) -> str:
    below = int_operators.compare(out, "<", value, const(-_EXACT))
    above = int_operators.compare(out, ">", value, const(_EXACT))
    return out.op(f"or i1 {below.word}, {above.word}")


def binary(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    classes = {out.class_of(left.kind), out.class_of(right.kind)}
    if float in classes or symbol == "/":
        if float not in classes:
            for value in (left, right):
                out.fail_if(_is_inexact(out, value), Stop.PRECISION)
        return _of_floats(out, symbol, float_word(out, left), float_word(out, right))
    if symbol in ("&", "|", "^") and classes == {bool}:
        return a_bool(
            out.op(f"{wide_ints.NAMES[symbol]} i1 {out.stored(left).word}, {out.stored(right).word}")
        )
    if symbol == "**":
        return _power(out, int_operators.as_int(out, left), right)
    return int_operators.binary(out, symbol, left, right)


def _of_floats(out: Emitter, symbol: str, left: str, right: str) -> Value:
    if symbol in _FLOAT_ROUTINES:
        return out.invoke(_FLOAT_ROUTINES[symbol], Value(FLOAT, (left,)), Value(FLOAT, (right,)))
    if symbol == "/":
        out.throw_if(out.op(f"fcmp oeq double {right}, 0.0"), ZeroDivisionError)
    elif symbol not in _FLOAT_NAMES:
        out.fail()
    return Value(FLOAT, (out.op(f"{_FLOAT_NAMES[symbol]} double {left}, {right}"),))


def _power(out: Emitter, base: Value, exponent: Value) -> Value:
    known = constant_of(exponent)
    if known is not None and 0 < known <= 4:
        result = base
        for _ in range(known - 1):
            result = binary(out, "*", result, base)
        return result
    return out.either(
        str(known < 0).lower() if known is not None else compare(out, "<", exponent, const(0)).word,
        lambda: _of_floats(out, "**", float_word(out, base), float_word(out, exponent)),
        lambda: out.invoke(number_operators.int_power, base, int_operators.as_int(out, exponent)),
        UNLIKELY,
    )
