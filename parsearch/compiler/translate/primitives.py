"""Operations that have no Python spelling: those in intrinsics.py, and those for rewritten game code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from parsearch.compiler.layout import WORD
from parsearch.compiler.translate.cells import I64, RawWords, is_whole, word_pointer
from parsearch.compiler.translate.lifting import Unsupported
from parsearch.compiler.translate.records import Record

_BYTES = ir.IntType(8).as_pointer()
_I32 = ir.IntType(32)
_WORDWISE_BYTES = 64


def _on_ints(emit: Callable[..., Any]) -> Any:
    """A primitive from int64s to an int64."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(context.cast(builder, value, kind, types.int64) for value, kind in pairs))

    def unary(typing: Any, number: Any) -> Any:
        return (types.int64(number), generate) if is_whole(number) else None

    def binary(typing: Any, number: Any, count: Any) -> Any:
        return (types.int64(number, count), generate) if is_whole(number) and is_whole(count) else None

    typer = unary if emit.__code__.co_argcount == 2 else binary
    typer.__name__ = emit.__name__
    return intrinsic(typer)


def _in_range(builder: Any, count: Any) -> Any:
    return builder.icmp_unsigned("<", count, I64(64))  # the processor's own shifts are undefined beyond


@_on_ints
def shift_left(builder: Any, number: Any, count: Any) -> Any:
    return builder.select(_in_range(builder, count), builder.shl(number, count), I64(0))


@_on_ints
def shift_right(builder: Any, number: Any, count: Any) -> Any:
    return builder.ashr(number, builder.select(_in_range(builder, count), count, I64(63)))


@_on_ints
def shift_in_zeros(builder: Any, number: Any, count: Any) -> Any:
    return builder.select(_in_range(builder, count), builder.lshr(number, count), I64(0))


@_on_ints
def invert(builder: Any, number: Any) -> Any:
    return builder.not_(number)  # Numba's own takes ~True for False


@_on_ints
def bit_count(builder: Any, number: Any) -> Any:
    return builder.ctpop(number)


@_on_ints
def bit_length(builder: Any, number: Any) -> Any:
    return builder.sub(I64(64), builder.ctlz(number, ir.IntType(1)(0)))


@_on_ints
def call_address(builder: Any, address: Any) -> Any:
    builder.call(builder.inttoptr(address, ir.FunctionType(ir.VoidType(), []).as_pointer()), [])
    return I64(0)


def _bitcast(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], context.get_value_type(signature.return_type))


@intrinsic
def float_bits(typing: Any, number: Any) -> Any:
    return types.int64(types.float64), _bitcast


@intrinsic
def float_of_bits(typing: Any, bits: Any) -> Any:
    return types.float64(types.int64), _bitcast


@intrinsic(prefer_literal=True)
def whole(typing: Any, number: Any, method: Any) -> Any:
    return _conversion(number, method, types.int64)


@intrinsic(prefer_literal=True)
def numeric(typing: Any, number: Any, method: Any) -> Any:
    is_float = isinstance(getattr(number, "type", number), types.Float)
    return _conversion(number, method, types.float64 if is_float else types.int64)


def _conversion(number: Any, method: Any, kind: Any) -> Any:
    if not isinstance(method, types.StringLiteral):
        return None
    if number == types.none and method.literal_value in ("outcome", "perft_leaves"):
        return types.int64(number, method), lambda *_: I64(0)  # always None, so the caller never gets here
    if kind == types.int64 and not is_whole(getattr(number, "type", number)):
        raise WrongType(method.literal_value, number)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.cast(builder, values[0], number, kind)

    return kind(number, method), generate


class WrongType(Unsupported):
    def __init__(self, method: str, kind: Any) -> None:
        self.method = method
        name = str(types.unliteral(getattr(kind, "type", kind)))
        cure = (
            "return a value on every path" if name == "none"
            else "scale it up and use // or int()" if name.startswith("float")
            else "pack its parts into one, as in row * 8 + column"
        )  # fmt: skip
        super().__init__(
            f"it gives {name}, and a compiled game's moves are ints and its scores numbers; {cure}"
        )


@intrinsic
def neighbour(typing: Any, record: Any, steps: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.gep(values[0], [builder.mul(values[1], I64(record.size))])

    return record(record, types.int64), generate


@intrinsic
def words_of(typing: Any, record: Any) -> Any:
    return RawWords(shared=False)(record), lambda context, builder, signature, values: values[0]


@intrinsic
def words_from(typing: Any, words: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(word_pointer(context, builder, signature.args, values), _BYTES)

    return words(words, types.int64), generate


@intrinsic
def copy_record(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _copy(builder, values[0], values[1], source.size)
        return context.get_dummy_value()

    return types.none(target, source), generate


@intrinsic
def local_copy(typing: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            space = builder.bitcast(builder.alloca(ir.ArrayType(I64, record.size // WORD)), _BYTES)
        _copy(builder, space, values[0], record.size)
        return space

    return (record(record), generate) if isinstance(record, Record) else None


def _copy(builder: Any, target: Any, source: Any, size: int) -> None:
    if size > _WORDWISE_BYTES:
        cgutils.raw_memcpy(builder, target, source, I64(size), 1, align=WORD)
        return
    # A wide load of fields that were just written one by one stalls. Atomic loads are never merged.
    target, source = (builder.bitcast(pointer, I64.as_pointer()) for pointer in (target, source))
    for index in map(I64, range(size // WORD)):
        word = builder.load_atomic(builder.gep(source, [index]), "unordered", WORD)
        builder.store(word, builder.gep(target, [index]))


@intrinsic
def prefetch(typing: Any, words: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(word_pointer(context, builder, signature.args, values), _BYTES)
        builder.call(function, [address, _I32(0), _I32(3), _I32(1)])
        return context.get_dummy_value()

    return types.none(words, types.int64), generate
