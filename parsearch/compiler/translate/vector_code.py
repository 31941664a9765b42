"""The code of the intrinsics that work on vectors, for networks."""

from __future__ import annotations

from collections.abc import Sequence

from parsearch.compiler import intrinsics
from parsearch.compiler.inference.kinds import (
    FLOAT,
)
from parsearch.compiler.translate import (
    arithmetic,
    records,
)
from parsearch.compiler.translate.declared import Implementations
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.primitive_code import known
from parsearch.compiler.translate.values import NOTHING, Value, an_int

VECTOR_INTRINSICS = Implementations(intrinsics)


# Lanes


def _lanes_at(out: Emitter, words: Value, count: Value) -> str:
    return out.load(f"<{known(count)} x i16>", words.word, note=records.note_of(out, words))


def _combine_lanes(out: Emitter, operation: str, target: Value, source: Value, count: Value) -> Value:
    vector = f"<{known(count)} x i16>"
    result = out.op(f"{operation} {vector} {_lanes_at(out, target, count)}, {_lanes_at(out, source, count)}")
    out.store(vector, result, target.word, note=records.note_of(out, target))
    return NOTHING


@VECTOR_INTRINSICS.add
def _add_lanes(out: Emitter, target: Value, source: Value, count: Value) -> Value:
    return _combine_lanes(out, "add", target, source, count)


@VECTOR_INTRINSICS.add
def _subtract_lanes(out: Emitter, target: Value, source: Value, count: Value) -> Value:
    return _combine_lanes(out, "sub", target, source, count)


@VECTOR_INTRINSICS.add
def _weigh_squares(out: Emitter, lanes: Value, weights: Value, count: Value, ceiling: Value) -> Value:
    size = known(count)
    narrow, wide, held = f"<{size} x i16>", f"<{size} x i32>", _lanes_at(out, lanes, count)
    for choice, limit in (("smax", 0), ("smin", known(ceiling))):
        limits = ", ".join([f"i16 {limit}"] * size)
        held = out.op(f"call {narrow} @llvm.{choice}.v{size}i16({narrow} {held}, {narrow} <{limits}>)")
    weighted = out.op(f"mul {narrow} {held}, {_lanes_at(out, weights, count)}")
    first, second = (out.op(f"sext {narrow} {each} to {wide}") for each in (held, weighted))
    products = out.op(f"mul {wide} {first}, {second}")
    total = out.op(f"call i32 @llvm.vector.reduce.add.v{size}i32({wide} {products})")
    return an_int(out.op(f"sext i32 {total} to i64"))


# Floats


def _floats_at(out: Emitter, words: Value, count: Value) -> str:
    return out.load(f"<{known(count)} x float>", words.word, note=records.note_of(out, words))


def _set_floats(out: Emitter, target: Value, floats: str, count: Value) -> Value:
    out.store(f"<{known(count)} x float>", floats, target.word, note=records.note_of(out, target))
    return NOTHING


def _shuffled(out: Emitter, floats: str, size: int, places: Sequence[int]) -> str:
    mask = f"<{len(places)} x i32> <{', '.join(f'i32 {place}' for place in places)}>"
    return out.op(f"shufflevector <{size} x float> {floats}, <{size} x float> poison, {mask}")


@VECTOR_INTRINSICS.add
def _copy_floats(out: Emitter, target: Value, source: Value, count: Value) -> Value:
    return _set_floats(out, target, _floats_at(out, source, count), count)


@VECTOR_INTRINSICS.add
def _add_scaled(out: Emitter, target: Value, source: Value, factor: Value, count: Value) -> Value:
    vector = f"<{known(count)} x float>"
    narrow = out.op(f"fptrunc double {arithmetic.float_word(out, factor)} to float")
    factors = _shuffled(out, out.op(f"bitcast float {narrow} to <1 x float>"), 1, [0] * known(count))
    scaled = out.op(f"fmul {vector} {_floats_at(out, source, count)}, {factors}")
    return _set_floats(
        out, target, out.op(f"fadd {vector} {_floats_at(out, target, count)}, {scaled}"), count
    )


@VECTOR_INTRINSICS.add
def _keep_where_positive(out: Emitter, target: Value, source: Value, tested: Value, count: Value) -> Value:
    vector = f"<{known(count)} x float>"
    are_positive = out.op(f"fcmp ogt {vector} {_floats_at(out, tested, count)}, zeroinitializer")
    choices = f"{vector} {_floats_at(out, source, count)}, {vector} zeroinitializer"
    return _set_floats(out, target, out.op(f"select <{known(count)} x i1> {are_positive}, {choices}"), count)


@VECTOR_INTRINSICS.add
def _dot(out: Emitter, first: Value, second: Value, count: Value) -> Value:
    size = known(count)
    terms = out.op(f"fmul <{size} x float> {_floats_at(out, first, count)}, {_floats_at(out, second, count)}")
    while size > 1:  # by halves, since LLVM's own reduction adds in an order of its choice
        half = size // 2
        low, high = (_shuffled(out, terms, size, range(start, start + half)) for start in (0, half))
        terms, size = out.op(f"fadd <{half} x float> {low}, {high}"), half
    return Value(FLOAT, (out.op(f"fpext float {out.op(f'bitcast <1 x float> {terms} to float')} to double"),))
