"""Operators on ints, with Python's results.

An int is one word, with a sign (`INT`) or without (`UINT`), or else it is `WIDE`. Where a result may not fit
a word, the code either stops if it does not, so that the game is compiled again with wide ints, or makes it
wide at once. Both give Python's answer, so the choice is only a guess at which is faster.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from parsearch.compiler.inference.kinds import (
    BOOL,
    INT,
    SIGNED,
    SMALL,
    UINT,
    UNSIGNED,
    WIDE,
    Const,
    Type,
)
from parsearch.compiler.memory import signed
from parsearch.compiler.stops import Stop
from parsearch.compiler.translate import wide_ints
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.unit import Origin, Routine
from parsearch.compiler.translate.values import Value, a_bool, an_int, const

_PREDICATES = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge"}
_HALF_A_WORD = 32
_P = ParamSpec("_P")
_R = TypeVar("_R")
_Shift = Callable[[Emitter, Value, str], Value]


def constant_of(value: Value) -> Any:
    return value.kind.value if isinstance(value.kind, Const) else None


def _wraps(out: Emitter) -> bool:
    """Whether this code's own ints are the machine's, whatever the game's are."""
    body, origin = out.version.body, out.version.origin
    if not isinstance(body, Routine) or origin is Origin.ENGINE:
        return True
    return origin is Origin.LIBRARY and "WRAPS" in body.host.__globals__


def _one_instruction(code: Callable[Concatenate[Emitter, _P], _R]) -> Callable[Concatenate[Emitter, _P], _R]:
    """Among bitboards, that is all that usually remains of an operator."""

    def write(out: Emitter, /, *arguments: _P.args, **keywords: _P.kwargs) -> _R:
        with (
            out.as_one_line() if out.inference.has_bitboards and not _wraps(out) else contextlib.nullcontext()
        ):
            return code(out, *arguments, **keywords)

    return write


def whole(out: Emitter, value: Value) -> Value:
    """A bool or an int as one of the kinds of int. A constant is `SMALL` if it can be."""
    if (known := constant_of(value)) is not None:
        if out.version.origin is Origin.GAME:  # which may show that the game needs wide ints
            out.inference.stored(value.kind)
        return out.coerce(const(int(known)), out.inference.kind_of_int(int(known)))
    return Value(SMALL, (out.op(f"zext i1 {value.word} to i64"),)) if value.kind is BOOL else value


def _operands(out: Emitter, *values: Value) -> list[Value]:
    if not _wraps(out) or any(value.kind in (UINT, WIDE) for value in values):
        return [whole(out, value) for value in values]
    words = []
    for value in values:
        known = constant_of(value)
        is_word = known is not None and -(1 << 64) <= known < 1 << 64
        word = an_int(signed(known)) if is_word else whole(out, value)
        words.append(an_int(word.word) if word.kind in SIGNED else word)
    return words


def _result(out: Emitter, kind: Type, word: str) -> Value:
    return Value(INT if kind is SMALL and not out.inference.has_bitboards else kind, (word,))


def as_int(out: Emitter, value: Value) -> Value:
    (value,) = _operands(out, value)
    return value if value.kind is WIDE else _result(out, value.kind, value.word)


@_one_instruction
def signed_word(out: Emitter, value: Value) -> str:
    (value,) = _operands(out, value)
    return value.word if value.kind in SIGNED else wide_ints.signed_word(out, value)


@_one_instruction
def fitted(out: Emitter, value: Value, code: str | None) -> Value:
    """An int as the kind that a field with this `struct` code holds. Anything else stays as it is."""
    if out.class_of(value.kind) is not int or code in (None, "q", "?"):
        return value
    if code != "Q":
        return an_int(signed_word(out, value))
    if out.inference.is_wide:
        return out.coerce(value, out.inference.join(UINT, value.kind))
    return Value(UINT, (wide_ints.unsigned_word(out, whole(out, value)),))


@_one_instruction
def truth(out: Emitter, value: Value) -> str:
    word = out.op("or i64 {}, {}".format(*wide_ints.exact(out, value))) if value.kind is WIDE else value.word
    return out.op(f"icmp ne i64 {word}, 0")


@_one_instruction
def compare(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    left, right = _operands(out, left, right)
    predicate = _PREDICATES[symbol]
    if _are(SIGNED, left, right):
        return a_bool(out.op(f"icmp {predicate} i64 {left.word}, {right.word}"))
    if _are(UNSIGNED, left, right):
        return a_bool(out.op(f"icmp {predicate.replace('s', 'u')} i64 {left.word}, {right.word}"))
    return a_bool(wide_ints.compare(out, predicate, left, right))


def extreme(out: Emitter, symbol: str, left: Value, right: Value) -> Value | None:
    """`min` for "<" and `max` for ">", if both are ints of one word, with a sign or both without."""
    if not all(value.kind in (*SIGNED, UINT) or type(constant_of(value)) is int for value in (left, right)):
        return None
    left, right = _operands(out, left, right)
    kind = out.inference.join(left.kind, right.kind)
    if kind is WIDE:
        return None
    name = ("u" if kind is UINT else "s") + ("min" if symbol == "<" else "max")
    return _result(out, kind, out.op(f"call i64 @llvm.{name}.i64(i64 {left.word}, i64 {right.word})"))


def absolute(out: Emitter, value: Value) -> Value:
    value = as_int(out, value)
    if value.kind is WIDE:
        is_negative = out.op(f"icmp slt i64 {wide_ints.exact(out, value)[1]}, 0")
        return out.either(is_negative, lambda: binary(out, "-", const(0), value), lambda: value)
    if value.kind in UNSIGNED:
        return value
    size = out.op(f"call i64 @llvm.abs.i64(i64 {value.word}, i1 false)")
    if _wraps(out):
        return an_int(size)
    if out.inference.is_wide:
        return Value(UINT, (size,))
    out.fail_if(out.op(f"icmp eq i64 {value.word}, {-(1 << 63)}"), Stop.OVERFLOW)
    return an_int(size)


@_one_instruction
def count_bits(out: Emitter, value: Value, is_length: bool) -> Value:
    """Of the absolute value, except that an int which wraps has its 64 bits."""

    def of_word(word: str) -> Value:
        if not is_length:
            return an_int(out.op(f"call i64 @llvm.ctpop.i64(i64 {word})"))
        return an_int(out.op(f"sub i64 64, {out.op(f'call i64 @llvm.ctlz.i64(i64 {word}, i1 false)')}"))

    def of_words(number: Value) -> Value:
        low, high = number.words[:2]
        lower = of_word(low).word
        if is_length:
            lower = out.choose(out.op(f"icmp eq i64 {high}, 0"), "i64", lower, 64)
        return an_int(out.op(f"add i64 {lower}, {of_word(high).word}"))

    value = as_int(out, value)
    if value.kind is WIDE:  # the lowest int stays as it is when it is negated, and has the right bits
        is_negative = out.op(f"icmp slt i64 {wide_ints.exact(out, value)[1]}, 0")
        return out.either(
            is_negative,
            lambda: of_words(binary(out, "-", const(0), value)),
            lambda: of_words(value),
            UNLIKELY,
        )
    if value.kind is INT and not _wraps(out):
        return of_word(out.op(f"call i64 @llvm.abs.i64(i64 {value.word}, i1 false)"))
    return of_word(value.word)


def binary(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    known = constant_of(right)
    if symbol == "%" and known is not None and known > 0 and known & known - 1 == 0:
        return binary(out, "&", left, const(known - 1))
    if symbol in ("<<", ">>"):
        (number,) = _operands(out, left)
        shift = _shift_left if symbol == "<<" else _shift_right
        return shift(out, number, signed_word(out, right))
    left, right = _operands(out, left, right)
    if symbol in ("&", "|", "^"):
        return _bitwise(out, symbol, left, right)
    if symbol in ("+", "-", "*"):
        return _add_or_multiply(out, symbol, left, right)
    return _divide(out, symbol, left, right, known) if symbol in ("//", "%") else out.fail()


def _are(kinds: tuple[Type, ...], *values: Value) -> bool:
    return all(value.kind in kinds for value in values)


def _is_large(*values: Value) -> bool:
    """Whether one of them may well be a bitboard, or come from one."""
    return not _are((SMALL, INT), *values)


def _goes_on_wide(out: Emitter, *operands: Value) -> bool:
    """Whether a sum, a product or a left shift is to be wide, rather than stop if it passes 64 bits."""
    if _is_large(*operands) or _wraps(out):
        return _is_large(*operands)
    return out.inference.is_wide or (out.inference.has_bitboards and out.is_open_ended)


@_one_instruction
def _bitwise(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    result = _of_bits(out, symbol, left, right)
    if symbol == "&" and out.negations.get(right.word) == left.word:
        out.lowest_bits[result.word] = left.word
    return result


def _of_bits(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    kinds = left.kind, right.kind
    if symbol == "&" and (masks := [kind for kind in UNSIGNED if kind in kinds]):
        kind: Type = masks[0]
    elif _are(UNSIGNED, left, right) or not _is_large(left, right):
        kind = out.inference.join(*kinds)
    else:
        return wide_ints.bitwise(out, symbol, left, right)
    return _result(out, kind, out.op(f"{wide_ints.NAMES[symbol]} i64 {left.word}, {right.word}"))


@_one_instruction
def _add_or_multiply(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    if _goes_on_wide(out, left, right):
        return (
            wide_ints.multiply(out, left, right) if symbol == "*" else wide_ints.add(out, symbol, left, right)
        )
    name = wide_ints.NAMES[symbol]
    if _wraps(out):
        return an_int(out.op(f"{name} i64 {left.word}, {right.word}"))
    both = out.op(f"call {{i64, i1}} @llvm.s{name}.with.overflow.i64(i64 {left.word}, i64 {right.word})")
    out.fail_if(out.op(f"extractvalue {{i64, i1}} {both}, 1"), Stop.OVERFLOW)
    return an_int(out.op(f"extractvalue {{i64, i1}} {both}, 0"))


def _divide(out: Emitter, symbol: str, left: Value, right: Value, known: int | None) -> Value:
    def floored() -> Value:
        out.throw_if(out.op(f"icmp eq i64 {right.word}, 0"), ZeroDivisionError)
        is_lowest = out.op(f"icmp eq i64 {left.word}, {-(1 << 63)}")
        out.fail_if(out.op(f"and i1 {is_lowest}, {out.op(f'icmp eq i64 {right.word}, -1')}"), Stop.OVERFLOW)
        quotient, rest = (out.op(f"{name} i64 {left.word}, {right.word}") for name in ("sdiv", "srem"))
        return an_int(wide_ints.floor_result(out, "i64", symbol, quotient, rest, right.word))

    def natural(kind: Type = INT) -> Value:
        return _result(
            out, kind, out.op(f"{'udiv' if symbol == '//' else 'urem'} i64 {left.word}, {right.word}")
        )

    if symbol == "//" and known is not None and known > 0 and known & known - 1 == 0:
        return _shift_right(out, left, str(known.bit_length() - 1))
    if _are(UNSIGNED, left, right):
        out.throw_if(out.op(f"icmp eq i64 {right.word}, 0"), ZeroDivisionError)
        return natural(left.kind if symbol == "//" else right.kind)
    if not _are(SIGNED, left, right):
        return wide_ints.divide(out, symbol, left, right)
    is_negative = out.op(f"icmp slt i64 {left.word}, 0")
    is_not_positive = out.op(f"icmp slt i64 {right.word}, 1")
    return out.either(out.op(f"or i1 {is_negative}, {is_not_positive}"), floored, natural, UNLIKELY)


def _shift_left(out: Emitter, number: Value, count: str) -> Value:
    is_checked = not _wraps(out)
    is_short = count.isdigit() and int(count) < _HALF_A_WORD
    makes_bitboard = is_checked and out.inference.has_bitboards and not is_short  # as `1 << square` does
    if _goes_on_wide(out, number) or (makes_bitboard and number.kind is INT):
        return _shift(out, wide_ints.shift_left_near, wide_ints.shift_left_far, number, count)
    kind, back = (UINT, "lshr") if makes_bitboard else (INT, "ashr")

    def far(out: Emitter, number: Value, count: str) -> Value:
        if is_checked:
            out.fail_if(out.op(f"icmp ne i64 {number.word}, 0"), Stop.OVERFLOW)
        return Value(kind, ("0",))

    def near(out: Emitter, number: Value, count: str) -> Value:
        result = out.op(f"shl i64 {number.word}, {count}")
        if is_checked and number.word != "1":
            restored = out.op(f"{back} i64 {result}, {count}")
            out.fail_if(out.op(f"icmp ne i64 {restored}, {number.word}"), Stop.OVERFLOW)
        elif is_checked and kind is INT:
            out.fail_if(out.op(f"icmp eq i64 {count}, 63"), Stop.OVERFLOW)
        return Value(kind, (result,))

    return _shift(out, near, far, number, count)


def _shift_right(out: Emitter, number: Value, count: str) -> Value:
    if number.kind is WIDE:
        return _shift(out, wide_ints.shift_right_near, wide_ints.shift_right_far, number, count)
    is_signed = number.kind is INT
    kind = SMALL if not is_signed and count.isdigit() and int(count) > _HALF_A_WORD else number.kind

    def far(out: Emitter, number: Value, count: str) -> Value:
        return _result(out, kind, out.op(f"ashr i64 {number.word}, 63") if is_signed else "0")

    def near(out: Emitter, number: Value, count: str) -> Value:
        return _result(out, kind, out.op(f"{'ashr' if is_signed else 'lshr'} i64 {number.word}, {count}"))

    return _shift(out, near, far, number, count)


def _shift(out: Emitter, near: _Shift, far: _Shift, number: Value, count: str) -> Value:
    """The processor's own shifts are undefined from 64 places on."""

    def beyond_a_word() -> Value:
        out.throw_if(out.op(f"icmp slt i64 {count}, 0"), ValueError)
        return _one_instruction(far)(out, number, count)

    is_far = str(int(count) >= 64).lower() if count.isdigit() else out.op(f"icmp uge i64 {count}, 64")
    return out.either(is_far, beyond_a_word, lambda: _one_instruction(near)(out, number, count), UNLIKELY)
