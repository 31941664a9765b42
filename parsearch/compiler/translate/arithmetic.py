"""Operators on ints, bools and floats, with Python's results."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.inference.kinds import BOOL, FLOAT, INT, WIDE, Const
from parsearch.compiler.library import number_operators
from parsearch.compiler.memory import signed
from parsearch.compiler.stops import Stop
from parsearch.compiler.translate import wide_ints
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.emitter import Emitter, Value, a_bool, an_int, const
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.unit import Ints, Origin, Routine

PREDICATES = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge"}
_FLOAT_PREDICATES = {"==": "oeq", "!=": "une", "<": "olt", "<=": "ole", ">": "ogt", ">=": "oge"}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_SIMPLE = {"+": "add", "-": "sub", "*": "mul"}
_BITWISE = {"&": "and", "|": "or", "^": "xor"}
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


def _ints(out: Emitter) -> Ints:
    return Ints.WRAPPED if _has_signed_words(out) else out.unit.ints


def _has_signed_words(out: Emitter) -> bool:
    """Whether this code's ints are the machine's, whatever the game's are."""
    body, origin = out.version.body, out.version.origin
    if not isinstance(body, Routine) or origin is Origin.ENGINE:
        return True
    return origin is Origin.LIBRARY and "WRAPS" in body.host.__globals__


def _constant(value: Value) -> Any:
    return value.kind.value if isinstance(value.kind, Const) else None


def _whole(out: Emitter, value: Value) -> Value:
    """A bool or an int as INT or WIDE."""
    known = _constant(value)
    if known is not None and _ints(out) is Ints.WRAPPED and -(1 << 64) <= known < 1 << 64:
        return an_int(signed(known))
    value = out.stored(value)
    return an_int(out.op(f"zext i1 {value.word} to i64")) if value.kind is BOOL else value


def int_word(out: Emitter, value: Value) -> str:
    value = _whole(out, value)
    return wide_ints.narrowed(out, value) if value.kind is WIDE else value.word


def float_word(out: Emitter, value: Value) -> str:
    if out.class_of(value.kind) is float:
        return out.stored(value).word
    if _constant(value) is not None:
        return out.stored(fold(out, float, [value]) or value).word
    return out.op(f"sitofp i64 {int_word(out, value)} to double")


def truth(out: Emitter, value: Value) -> str:
    if value.kind is WIDE:
        return out.op(f"icmp ne i128 {wide_ints.exact(out, value)}, 0")
    if value.kind is FLOAT:
        return out.op(f"fcmp une double {value.word}, 0.0")
    return value.word if value.kind is BOOL else out.op(f"icmp ne i64 {value.word}, 0")


def truncated(out: Emitter, number: str) -> Value:
    """`int` of a float."""
    size = out.op(f"call double @llvm.fabs.f64(double {number})")
    out.fail_if(out.op(f"fcmp uge double {size}, 0x43E0000000000000"), Stop.OVERFLOW)
    return an_int(out.op(f"fptosi double {number} to i64"))


def unary(out: Emitter, symbol: str, value: Value) -> Value:
    if value.kind is FLOAT:
        return (
            value
            if symbol == "+"
            else Value(FLOAT, (out.op(f"fneg double {value.word}"),))
            if symbol == "-"
            else out.fail()
        )
    value = _whole(out, value)
    return (
        value
        if symbol == "+"
        else binary(out, "-", const(0), value)
        if symbol == "-"
        else binary(out, "^", value, const(-1))
    )


def absolute(out: Emitter, value: Value) -> Value:
    if value.kind is FLOAT:
        return Value(FLOAT, (out.op(f"call double @llvm.fabs.f64(double {value.word})"),))
    value = _whole(out, value)
    if value.kind is WIDE:
        is_negative = compare(out, "<", value, const(0)).word
        return out.either(is_negative, lambda: unary(out, "-", value), lambda: value)
    if _ints(out) is not Ints.WRAPPED:
        out.fail_if(out.op(f"icmp eq i64 {value.word}, {-(1 << 63)}"), Stop.OVERFLOW)
    return an_int(out.op(f"call i64 @llvm.abs.i64(i64 {value.word}, i1 false)"))


def count_bits(out: Emitter, value: Value, is_length: bool) -> Value:
    """Of the absolute value, except that a bitboard has its 64 bits."""
    value = _whole(out, value)
    if value.kind is WIDE:
        value = absolute(out, value)
    elif _ints(out) is not Ints.WRAPPED:  # the lowest int stays as it is, and has the right bits
        value = an_int(out.op(f"call i64 @llvm.abs.i64(i64 {value.word}, i1 false)"))
    llvm, word = ("i128", wide_ints.exact(out, value)) if value.kind is WIDE else ("i64", value.word)
    if is_length:
        count = out.op(
            f"sub {llvm} {llvm[1:]}, {out.op(f'call {llvm} @llvm.ctlz.{llvm}({llvm} {word}, i1 false)')}"
        )
    else:
        count = out.op(f"call {llvm} @llvm.ctpop.{llvm}({llvm} {word})")
    return an_int(out.op(f"trunc i128 {count} to i64") if value.kind is WIDE else count)


def compare(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    is_float = [out.class_of(value.kind) is float for value in (left, right)]
    if is_float == [True, False]:
        return compare(out, _MIRRORED[symbol], right, left)
    if any(is_float):
        return _compare_with_float(out, _FLOAT_PREDICATES[symbol], left, float_word(out, right))
    left, right = _whole(out, left), _whole(out, right)
    if WIDE in (left.kind, right.kind):
        first, second = (wide_ints.exact(out, out.coerce(value, WIDE)) for value in (left, right))
        return a_bool(out.op(f"icmp {PREDICATES[symbol]} i128 {first}, {second}"))
    return a_bool(out.op(f"icmp {PREDICATES[symbol]} i64 {left.word}, {right.word}"))


def _compare_with_float(out: Emitter, predicate: str, left: Value, right: str) -> Value:
    rounded, known = float_word(out, left), _constant(left)
    result = a_bool(out.op(f"fcmp {predicate} double {rounded}, {right}"))
    if out.class_of(left.kind) is not int or (known is not None and float(known) == known):
        return result
    # Python compares exactly. Rounding matters only where it makes the two equal.
    out.fail_if(
        out.op(
            f"and i1 {_is_inexact(out, int_word(out, left))}, {out.op(f'fcmp oeq double {rounded}, {right}')}"
        ),
        Stop.PRECISION,
    )
    return result


def _is_inexact(out: Emitter, word: str) -> str:
    return out.op(f"icmp ugt i64 {out.op(f'add i64 {word}, {_EXACT}')}, {2 * _EXACT}")


def binary(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    classes = {out.class_of(left.kind), out.class_of(right.kind)}
    if float in classes or symbol == "/":
        if float not in classes:
            for value in (left, right):
                out.fail_if(_is_inexact(out, int_word(out, value)), Stop.PRECISION)
        return _of_floats(out, symbol, float_word(out, left), float_word(out, right))
    if symbol in _BITWISE and classes == {bool}:
        return a_bool(out.op(f"{_BITWISE[symbol]} i1 {out.stored(left).word}, {out.stored(right).word}"))
    known = _constant(right)
    if symbol == "**":
        return _power(out, _whole(out, left), right)
    if symbol == "%" and known is not None and known > 0 and known & known - 1 == 0:
        return binary(out, "&", left, const(known - 1))
    left, right = _whole(out, left), _whole(out, right)
    may_grow = _ints(out) is Ints.WIDE and (symbol in _SIMPLE or symbol == "<<")
    if may_grow or WIDE in (left.kind, right.kind):
        return wide_ints.binary(out, symbol, left, right, known)
    return an_int(_of_ints(out, symbol, left.word, right.word, known))


def _of_floats(out: Emitter, symbol: str, left: str, right: str) -> Value:
    if symbol in _FLOAT_ROUTINES:
        return out.invoke(_FLOAT_ROUTINES[symbol], Value(FLOAT, (left,)), Value(FLOAT, (right,)))
    if symbol == "/":
        out.fail_if(out.op(f"fcmp oeq double {right}, 0.0"))
    elif symbol not in _SIMPLE:
        out.fail()
    return Value(FLOAT, (out.op(f"f{_SIMPLE.get(symbol, 'div')} double {left}, {right}"),))


def _power(out: Emitter, base: Value, exponent: Value) -> Value:
    known = _constant(exponent)
    if known is not None and 0 < known <= 4:
        result = base
        for _ in range(known - 1):
            result = binary(out, "*", result, base)
        return result
    return out.either(
        str(known < 0).lower() if known is not None else compare(out, "<", exponent, const(0)).word,
        lambda: _of_floats(out, "**", float_word(out, base), float_word(out, exponent)),
        lambda: out.invoke(number_operators.int_power, base, _whole(out, exponent)),
        UNLIKELY,
    )


def _of_ints(out: Emitter, symbol: str, left: str, right: str, known: int | None) -> str:
    wraps = _ints(out) is Ints.WRAPPED
    if symbol in _BITWISE or (symbol in _SIMPLE and wraps):
        return out.op(f"{(_BITWISE | _SIMPLE)[symbol]} i64 {left}, {right}")
    if symbol in _SIMPLE:
        both = out.op(f"call {{i64, i1}} @llvm.s{_SIMPLE[symbol]}.with.overflow.i64(i64 {left}, i64 {right})")
        out.fail_if(out.op(f"extractvalue {{i64, i1}} {both}, 1"), Stop.OVERFLOW)
        return out.op(f"extractvalue {{i64, i1}} {both}, 0")
    if symbol in ("<<", ">>"):
        return _shift(out, symbol, left, right, wraps)
    if symbol not in ("//", "%"):
        out.fail()
    if symbol == "//" and known is not None and 0 < known < 1 << 63 and known & known - 1 == 0:
        return out.op(f"ashr i64 {left}, {known.bit_length() - 1}")
    return _divide(out, symbol, left, right)


def _divide(out: Emitter, symbol: str, left: str, right: str) -> str:
    def floored() -> Value:
        out.fail_if(out.op(f"icmp eq i64 {right}, 0"))
        is_lowest = out.op(f"icmp eq i64 {left}, {-(1 << 63)}")
        out.fail_if(out.op(f"and i1 {is_lowest}, {out.op(f'icmp eq i64 {right}, -1')}"), Stop.OVERFLOW)
        quotient, rest = out.op(f"sdiv i64 {left}, {right}"), out.op(f"srem i64 {left}, {right}")
        return an_int(wide_ints.floor_result(out, "i64", symbol, quotient, rest, right))

    def natural() -> Value:
        return an_int(out.op(f"{'udiv' if symbol == '//' else 'urem'} i64 {left}, {right}"))

    is_negative, is_not_positive = out.op(f"icmp slt i64 {left}, 0"), out.op(f"icmp slt i64 {right}, 1")
    return out.either(out.op(f"or i1 {is_negative}, {is_not_positive}"), floored, natural, UNLIKELY).word


def _shift(out: Emitter, symbol: str, number: str, count: str, wraps: bool) -> str:
    """The processor's own shifts are undefined from 64 places on."""
    is_signed = symbol == ">>" and (not wraps or _has_signed_words(out))

    def far() -> Value:
        out.fail_if(out.op(f"icmp slt i64 {count}, 0"))
        if symbol == "<<" and not wraps:
            out.fail_if(out.op(f"icmp ne i64 {number}, 0"), Stop.OVERFLOW)
        return an_int(out.op(f"ashr i64 {number}, 63") if is_signed else 0)

    def near() -> Value:
        result = out.op(
            f"{'shl' if symbol == '<<' else 'ashr' if is_signed else 'lshr'} i64 {number}, {count}"
        )
        if symbol == "<<" and not wraps:
            lost = (
                f"icmp eq i64 {count}, 63"
                if number == "1"
                else f"icmp ne i64 {out.op(f'ashr i64 {result}, {count}')}, {number}"
            )
            out.fail_if(out.op(lost), Stop.OVERFLOW)
        return an_int(result)

    if count.isdigit():
        return (near() if int(count) < 64 else far()).word
    return out.either(out.op(f"icmp uge i64 {count}, 64"), far, near, UNLIKELY).word


def extreme(out: Emitter, symbol: str, left: Value, right: Value) -> Value | None:
    """`min` for "<" and `max` for ">", if both are plain ints."""
    if not all(value.kind is INT or type(_constant(value)) is int for value in (left, right)):
        return None
    left, right = _whole(out, left), _whole(out, right)
    if WIDE in (left.kind, right.kind):
        return None
    name = "smin" if symbol == "<" else "smax"
    return an_int(out.op(f"call i64 @llvm.{name}.i64(i64 {left.word}, i64 {right.word})"))
