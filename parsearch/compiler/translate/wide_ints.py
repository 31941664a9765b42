"""Ints of 128 bits. One that outgrows them keeps its low bits, so that a mask can still make it whole.

The low word is always worked out by itself, in 64 bits. So where only a mask or a bitboard meets the result,
nothing uses the other two words, and LLVM leaves just the one instruction. Until a game is compiled with wide
ints, only the low word of one that has outgrown them is right, and a use of more stops it so that it is.
"""

from __future__ import annotations

from parsearch.compiler.inference.kinds import INT, SIGNED, UINT, WIDE
from parsearch.compiler.memory import PACKED_NEGATIVES, signed
from parsearch.compiler.stops import Stop
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.values import Value, an_int

NAMES = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor"}


def exact(out: Emitter, value: Value) -> tuple[str, str]:
    """The low and the high word of any int. The code stops if it has outgrown them."""
    low, high, lost = out.coerce(value, WIDE).words
    if lost != "0":
        out.stop_if(
            out.op(f"icmp ne i64 {lost}, 0"),
            lambda: out.placed(lost) if out.inference.is_wide else out.status_for(Stop.OVERFLOW),
        )
    return low, high


def joined(out: Emitter, low: str, high: str) -> str:
    lower, upper = (out.op(f"zext i64 {word} to i128") for word in (low, high))
    return out.op(f"or i128 {lower}, {out.op(f'shl i128 {upper}, 64')}")


def _high_word(out: Emitter, number: str) -> str:
    return out.op(f"trunc i128 {out.op(f'lshr i128 {number}, 64')} to i64")


def _loses_if(out: Emitter, condition: str, was_lost: str) -> str:
    """Note the line, since the code stops only where the lost bits would matter."""
    reason = Stop.TOO_WIDE if out.inference.is_wide else Stop.OVERFLOW
    return out.choose(condition, "i64", out.status_for(reason), was_lost)


def _either_lost(out: Emitter, first: str, second: str) -> str:
    if "0" in (first, second):
        return second if first == "0" else first
    return out.op(f"call i64 @llvm.umax.i64(i64 {first}, i64 {second})")


# In one word


def is_signed_word(out: Emitter, low: str, high: str) -> str:
    return out.op(f"icmp eq i64 {high}, {out.op(f'ashr i64 {low}, 63')}")


def signed_word(out: Emitter, value: Value) -> str:
    low, high = exact(out, value)
    out.fail_if(out.op(f"xor i1 {is_signed_word(out, low, high)}, true"), Stop.OVERFLOW)
    return low


def unsigned_word(out: Emitter, value: Value) -> str:
    low, high = exact(out, value)
    if high != "0":
        out.fail_if(out.op(f"icmp ne i64 {high}, 0"), Stop.OVERFLOW)
    return low


def packed_word(out: Emitter, value: Value) -> str:
    """As `memory.packed` gives it."""
    low, high = exact(out, value)

    def negative() -> Value:
        word = out.op(f"add i64 {low}, {signed(PACKED_NEGATIVES.stop)}")
        fits = out.op(f"and i1 {out.op(f'icmp eq i64 {high}, -1')}, {_stands_for_negative(out, word)}")
        out.fail_if(out.op(f"xor i1 {fits}, true"), Stop.OVERFLOW)
        return an_int(word)

    is_unusual = out.op(f"or i1 {out.op(f'icmp ne i64 {high}, 0')}, {_stands_for_negative(out, low)}")
    return out.either(is_unusual, negative, lambda: an_int(low), UNLIKELY).word


def unpacked(out: Emitter, word: str) -> Value:
    return out.either(
        _stands_for_negative(out, word),
        lambda: Value(WIDE, (out.op(f"sub i64 {word}, {signed(PACKED_NEGATIVES.stop)}"), "-1", "0")),
        lambda: Value(WIDE, (word, "0", "0")),
        UNLIKELY,
    )


def _stands_for_negative(out: Emitter, word: str) -> str:
    place = out.op(f"sub i64 {word}, {signed(PACKED_NEGATIVES.start)}")
    return out.op(f"icmp ult i64 {place}, {len(PACKED_NEGATIVES)}")


# Operators


def compare(out: Emitter, predicate: str, left: Value, right: Value) -> str:
    first, second = (exact(out, value) for value in (left, right))
    if predicate not in ("eq", "ne"):
        return out.op(f"icmp {predicate} i128 {joined(out, *first)}, {joined(out, *second)}")
    low, high = (out.op(f"icmp {predicate} i64 {a}, {b}") for a, b in zip(first, second, strict=True))
    return out.op(f"{'and' if predicate == 'eq' else 'or'} i1 {low}, {high}")


def bitwise(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    first, second = (out.coerce(value, WIDE).words for value in (left, right))
    low, high = (out.op(f"{NAMES[symbol]} i64 {first[place]}, {second[place]}") for place in range(2))
    lost = _either_lost(out, first[2], second[2])
    for _, top, own in (first, second) if symbol == "&" and lost != "0" else ():
        drops_the_rest = out.op(f"icmp {'sge' if out.inference.is_wide else 'eq'} i64 {top}, 0")
        is_mask = out.op(f"and i1 {drops_the_rest}, {out.op(f'icmp eq i64 {own}, 0')}")
        lost = out.choose(is_mask, "i64", 0, lost)
    return Value(WIDE, (low, high, lost))


def add(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    """Or subtract."""
    first, second = (out.coerce(value, WIDE).words for value in (left, right))
    low, high = (out.op(f"{NAMES[symbol]} i64 {first[place]}, {second[place]}") for place in range(2))
    if symbol == "+":
        carry = out.op(f"icmp ult i64 {low}, {first[0]}")
    elif second[0] == "1":  # LLVM cannot tell that `x & -x` is 0 only if `x` is, which a loop often rules out
        carry = out.op(f"icmp eq i64 {out.lowest_bits.get(first[0], first[0])}, 0")
    else:
        carry = out.op(f"icmp ult i64 {first[0]}, {second[0]}")
    if symbol == "-" and first[0] == "0":
        out.negations[low] = second[0]
    high = out.op(f"{NAMES[symbol]} i64 {high}, {out.op(f'zext i1 {carry} to i64')}")
    if WIDE not in (left.kind, right.kind):
        return Value(WIDE, (low, high, "0"))
    # A sum overflows if its sign is that of neither term.
    total, *terms = (high, first[1], second[1]) if symbol == "+" else (first[1], high, second[1])
    one, other = (out.op(f"xor i64 {total}, {term}") for term in terms)
    overflows = out.op(f"icmp slt i64 {out.op(f'and i64 {one}, {other}')}, 0")
    return Value(WIDE, (low, high, _loses_if(out, overflows, _either_lost(out, first[2], second[2]))))


def multiply(out: Emitter, left: Value, right: Value) -> Value:
    first, second = (out.coerce(value, WIDE).words for value in (left, right))
    factors = joined(out, *first[:2]), joined(out, *second[:2])
    product = out.op(f"mul i128 {factors[0]}, {factors[1]}")
    low, high = out.op(f"mul i64 {first[0]}, {second[0]}"), _high_word(out, product)
    if WIDE in (left.kind, right.kind):
        one, other, kept = (out.op(f"sext i128 {each} to i256") for each in (*factors, product))
        overflows = out.op(f"icmp ne i256 {out.op(f'mul i256 {one}, {other}')}, {kept}")
        return Value(WIDE, (low, high, _loses_if(out, overflows, _either_lost(out, first[2], second[2]))))
    if left.kind is right.kind is UINT:
        return Value(WIDE, (low, high, _loses_if(out, out.op(f"icmp slt i64 {high}, 0"), "0")))
    return Value(WIDE, (low, high, "0"))


def shift_left_near(out: Emitter, number: Value, count: str) -> Value:
    """By fewer than 64 places."""
    low, high, lost = out.coerce(number, WIDE).words
    carried = out.op(f"lshr i64 {out.op(f'lshr i64 {low}, 1')}, {out.op(f'sub i64 63, {count}')}")
    upper = out.op(f"or i64 {out.op(f'shl i64 {high}, {count}')}, {carried}")
    if number.kind is WIDE:
        lost = _loses_if(out, out.op(f"icmp ne i64 {out.op(f'ashr i64 {upper}, {count}')}, {high}"), lost)
    return Value(WIDE, (out.op(f"shl i64 {low}, {count}"), upper, lost))


def shift_left_far(out: Emitter, number: Value, count: str) -> Value:
    if not out.inference.is_wide:
        return Value(WIDE, ("0", "0", str(out.status_for(Stop.OVERFLOW))))
    (low, high, lost), places = out.coerce(number, WIDE).words, _places_beyond_a_word(out, count)
    upper = out.choose(out.op(f"icmp sgt i64 {count}, 127"), "i64", 0, out.op(f"shl i64 {low}, {places}"))
    is_kept = out.op(f"icmp eq i64 {out.op(f'ashr i64 {upper}, {places}')}, {low}")
    is_kept = out.op(f"and i1 {is_kept}, {is_signed_word(out, low, high)}")
    return Value(WIDE, ("0", upper, _loses_if(out, out.op(f"xor i1 {is_kept}, true"), lost)))


def shift_right_near(out: Emitter, number: Value, count: str) -> Value:
    low, high = exact(out, number)
    carried = out.op(f"shl i64 {out.op(f'shl i64 {high}, 1')}, {out.op(f'sub i64 63, {count}')}")
    lower = out.op(f"or i64 {out.op(f'lshr i64 {low}, {count}')}, {carried}")
    return Value(WIDE, (lower, out.op(f"ashr i64 {high}, {count}"), "0"))


def shift_right_far(out: Emitter, number: Value, count: str) -> Value:
    high = exact(out, number)[1]
    return out.coerce(an_int(out.op(f"ashr i64 {high}, {_places_beyond_a_word(out, count)}")), WIDE)


def _places_beyond_a_word(out: Emitter, count: str) -> str:
    return out.op(f"sub i64 {out.op(f'call i64 @llvm.smin.i64(i64 {count}, i64 127)')}, 64")


def divide(out: Emitter, symbol: str, left: Value, right: Value) -> Value:
    first, second = exact(out, left), exact(out, right)
    out.throw_if(out.op(f"icmp eq i64 {out.op(f'or i64 {second[0]}, {second[1]}')}, 0"), ZeroDivisionError)

    def in_one_word() -> Value:
        return Value(UINT, (out.op(f"{'udiv' if symbol == '//' else 'urem'} i64 {first[0]}, {second[0]}"),))

    def in_two_words() -> Value:
        dividend, divisor = joined(out, *first), joined(out, *second)
        out.fail_if(out.op(f"icmp eq i128 {dividend}, {-(1 << 127)}"), Stop.TOO_WIDE)
        quotient = out.op(f"call fastcc i128 @divide(i128 {dividend}, i128 {divisor})")
        rest = out.op(f"sub i128 {dividend}, {out.op(f'mul i128 {quotient}, {divisor}')}")
        result = floor_result(out, "i128", symbol, quotient, rest, divisor)
        return Value(WIDE, (out.op(f"trunc i128 {result} to i64"), _high_word(out, result), "0"))

    are_words = out.op(f"icmp eq i64 {out.op(f'or i64 {first[1]}, {second[1]}')}, 0")
    result = out.either(are_words, in_one_word, in_two_words)
    if symbol == "%" and right.kind is not WIDE:  # a remainder lies between 0 and the divisor
        return Value(INT if right.kind in SIGNED else UINT, (result.word,))
    return result


def floor_result(out: Emitter, llvm: str, symbol: str, quotient: str, rest: str, divisor: str) -> str:
    """Python's `//` or `%`, from those that round towards 0."""
    signs_differ = out.op(f"icmp slt {llvm} {out.op(f'xor {llvm} {rest}, {divisor}')}, 0")
    is_off = out.op(f"and i1 {signs_differ}, {out.op(f'icmp ne {llvm} {rest}, 0')}")
    result, step = (quotient, "-1") if symbol == "//" else (rest, divisor)
    return out.op(f"add {llvm} {result}, {out.choose(is_off, llvm, step, 0)}")
