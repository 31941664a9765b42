"""Ints of 128 bits. One that outgrows them keeps its low bits, so that a mask can still make it whole."""

from __future__ import annotations

from parsearch.compiler.inference.kinds import INT, WIDE
from parsearch.compiler.stops import Stop
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.emitter import Emitter, Value, an_int

_NAMES = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor"}


def exact(out: Emitter, value: Value) -> str:
    def status() -> str:
        return out.op(
            f"or i64 {out.load('i64', '@lost', note=out.unit.alias_note('lost'))}, {int(Stop.TOO_WIDE)}"
        )

    out.stop_if(value.words[1], lambda: out.placed(status()))
    return value.word


def _loses_if(out: Emitter, condition: str, was_lost: str) -> str:
    """Note the line, since the code stops only where the lost bits would matter."""
    with out.when(condition, UNLIKELY):
        out.store("i64", out.place_bits, "@lost", note=out.unit.alias_note("lost"))
    return out.op(f"or i1 {was_lost}, {condition}")


def narrowed(out: Emitter, value: Value) -> str:
    word = out.op(f"trunc i128 {exact(out, value)} to i64")
    out.fail_if(out.op(f"icmp ne i128 {out.op(f'sext i64 {word} to i128')}, {value.word}"), Stop.OVERFLOW)
    return word


def floor_result(out: Emitter, llvm: str, symbol: str, quotient: str, rest: str, divisor: str) -> str:
    """Python's `//` or `%`, from those that round towards 0."""
    signs_differ = out.op(f"icmp slt {llvm} {out.op(f'xor {llvm} {rest}, {divisor}')}, 0")
    is_off = out.op(f"and i1 {signs_differ}, {out.op(f'icmp ne {llvm} {rest}, 0')}")
    result, step = (quotient, "-1") if symbol == "//" else (rest, divisor)
    return out.op(f"add {llvm} {result}, {out.choose(is_off, llvm, step, 0)}")


def binary(out: Emitter, symbol: str, left: Value, right: Value, known: int | None) -> Value:
    """`known` is the right operand, if it is a constant."""
    both_narrow, is_narrow_divisor = left.kind is INT and right.kind is INT, right.kind is INT
    left, right = out.coerce(left, WIDE), out.coerce(right, WIDE)
    if symbol in ("<<", ">>"):
        return _shift(out, symbol, left, narrowed(out, right))
    if symbol in ("//", "%"):
        result = _divide(out, symbol, exact(out, left), exact(out, right))
        return (
            an_int(out.op(f"trunc i128 {result.word} to i64"))
            if symbol == "%" and is_narrow_divisor
            else result
        )
    if symbol not in _NAMES:
        out.fail()
    word = out.op(f"{_NAMES[symbol]} i128 {left.word}, {right.word}")
    if symbol == "&" and known is not None and 0 <= known < 1 << 63:
        return an_int(out.op(f"trunc i128 {word} to i64"))
    if both_narrow:
        return Value(WIDE, (word, "false"))
    is_lost = out.op(f"or i1 {left.words[1]}, {right.words[1]}")
    if symbol == "&":
        for mask in (left, right):
            is_no_mask = out.op(f"or i1 {mask.words[1]}, {out.op(f'icmp slt i128 {mask.word}, 0')}")
            is_lost = out.op(f"and i1 {is_lost}, {is_no_mask}")
    elif symbol in "+-*":
        first, second = (out.op(f"sext i128 {value.word} to i256") for value in (left, right))
        whole = out.op(f"{_NAMES[symbol]} i256 {first}, {second}")
        kept = out.op(f"sext i128 {word} to i256")
        is_lost = _loses_if(out, out.op(f"icmp ne i256 {whole}, {kept}"), is_lost)
    return Value(WIDE, (word, is_lost))


def _shift(out: Emitter, symbol: str, number: Value, count: str) -> Value:
    out.fail_if(out.op(f"icmp slt i64 {count}, 0"))
    places = out.op(f"zext i64 {out.op(f'call i64 @llvm.smin.i64(i64 {count}, i64 127)')} to i128")
    if symbol == ">>":
        return Value(WIDE, (out.op(f"ashr i128 {exact(out, number)}, {places}"), "false"))
    word = out.choose(
        out.op(f"icmp sgt i64 {count}, 127"), "i128", 0, out.op(f"shl i128 {number.word}, {places}")
    )
    has_lost = out.op(f"icmp ne i128 {out.op(f'ashr i128 {word}, {places}')}, {number.word}")
    return Value(WIDE, (word, _loses_if(out, has_lost, number.words[1])))


def _divide(out: Emitter, symbol: str, left: str, right: str) -> Value:
    out.fail_if(out.op(f"icmp eq i128 {right}, 0"))
    out.fail_if(out.op(f"icmp eq i128 {left}, {-(1 << 127)}"), Stop.TOO_WIDE)
    quotient = out.op(f"call fastcc i128 @divide(i128 {left}, i128 {right})")
    rest = out.op(f"sub i128 {left}, {out.op(f'mul i128 {quotient}, {right}')}")
    return Value(WIDE, (floor_result(out, "i128", symbol, quotient, rest, right), "false"))
