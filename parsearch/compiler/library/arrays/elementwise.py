"""Applies an operation to arrays and numbers, with NumPy's rules for the kind of the result."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.arrays import ufuncs
from parsearch.compiler.library.arrays.casting import fitted, kind_of
from parsearch.compiler.library.arrays.mapping import as_kind, mapped
from parsearch.compiler.library.arrays.nesting import in_numpy, operand_from
from parsearch.compiler.library.arrays.values import (
    IS_NUMPY_1,
    KINDS,
    PROMOTED,
    Array,
    Bool,
    Float64,
    Int64,
    Number,
    UInt64,
)
from parsearch.compiler.library.primitives import refuse

WRAPS = SPLITS_ARGUMENTS = True


def _kind(operand: Any) -> Any:
    return operand.KIND if isinstance(operand, Array) else kind_of(operand)


def _gives_way(operand: Any, other: Any) -> bool:
    """Whether it takes the other's kind. In NumPy 1 it does only if it fits, and otherwise `fitted` stops."""
    if IS_NUMPY_1:
        is_weak = isinstance(other, Array) and not isinstance(operand, Array)
    else:
        is_weak = isinstance(other, (Array, Number)) and type(operand) in (bool, int, float)
    if not is_weak:
        return False
    return bool(_kind(other).IS_FLOAT or not (_kind(operand).IS_FLOAT or _kind(other) is Bool))


def common_kind(left: Any, right: Any) -> Any:
    if _gives_way(left, right):
        return _kind(right)
    return _kind(left) if _gives_way(right, left) else PROMOTED[_kind(left)][_kind(right)]


def _prepared(operand: Any, other: Any, kind: Any) -> Any:
    is_kept = isinstance(operand, (Array, Number)) and not _gives_way(operand, other)
    return operand if is_kept else kind(fitted(kind, operand))


def binary(operation: Any, left: Any, right: Any) -> Any:
    return _binary(operation, operand_from(left), operand_from(right))


def _binary(operation: Any, left: Any, right: Any) -> Any:
    kind = result = common_kind(left, right)
    if operation in ufuncs.COMPARISONS:
        result = Bool
        if not kind.IS_FLOAT and kind is not UInt64:
            kind = Int64  # an int that does not fit may still be compared
    elif operation is ufuncs.divide and not kind.IS_FLOAT:
        kind = result = Float64
    elif kind is Bool and operation in ufuncs.ONLY_FOR_NUMBERS:
        kind = result = KINDS["int8"]
    if operation is ufuncs.power and _kind(left) is Bool and isinstance(left, Array):
        refuse("a power of bools cannot be compiled; use astype(int) first")
    return mapped(operation, kind, result, _prepared(left, right, kind), _prepared(right, left, kind))


def unary(operation: Any, operand: Any) -> Any:
    return _unary(operation, in_numpy(operand))


def _unary(operation: Any, operand: Any) -> Any:
    kind = KINDS["int8"] if operand.KIND is Bool and operation is ufuncs.square else operand.KIND
    return mapped(operation, kind, kind, operand)


def truth_of(operand: Any) -> Any:
    return as_kind(in_numpy(operand), Bool)


def chosen(condition: Any, yes: Any, no: Any) -> Any:
    return _chosen(in_numpy(condition), operand_from(yes), operand_from(no))


def _chosen(condition: Any, yes: Any, no: Any) -> Any:
    if not (isinstance(condition, Array) or isinstance(yes, Array) or isinstance(no, Array)):
        refuse("where() of single numbers cannot be compiled; write `yes if condition else no`")
    kind = common_kind(yes, no)
    mask = condition if condition.KIND is Bool else truth_of(condition)
    return mapped(ufuncs.choose, kind, kind, mask, _prepared(yes, no, kind), _prepared(no, yes, kind))
