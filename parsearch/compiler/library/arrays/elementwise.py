"""Applies an operation to arrays and numbers, with NumPy's rules for the kind of the result."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.arrays import ufuncs
from parsearch.compiler.library.arrays.casting import NO_ARITHMETIC, check_single, fitted, kind_of, numeric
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
    Objects,
    UInt64,
)
from parsearch.compiler.library.primitives import give_up

WRAPS = SPLITS_ARGUMENTS = True


def _kind(operand: Any) -> Any:
    return operand.KIND if isinstance(operand, Array) else kind_of(operand)


def _gives_way(operand: Any, other: Any) -> bool:
    """Whether it takes the other's kind. In NumPy 1 it does only if it fits, and otherwise `fitted` stops."""
    if _kind(operand).IS_PLAIN or _kind(other).IS_PLAIN:
        return False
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


def _is_plain(operand: Any) -> Any:
    if isinstance(operand, (Array, Number)):
        return operand.KIND.IS_PLAIN
    return not isinstance(operand, (int, float))


def _as_object(operand: Any) -> Any:
    if isinstance(operand, (Array, Number)):
        return operand
    check_single(operand)
    return Objects(operand.rstrip("\0") if type(operand) is str else operand)


def _is_text(operand: Any) -> Any:
    return operand.KIND.WIDTH > 0 if isinstance(operand, (Array, Number)) else type(operand) is str


def _check_defined(operation: Any, kind: Any) -> None:
    if (kind is Bool and operation in ufuncs.NOT_FOR_BOOLS) or (
        kind.IS_FLOAT and operation in ufuncs.NOT_FOR_FLOATS
    ):
        raise TypeError("NumPy has no such operation for the dtype")


def _binary(operation: Any, left: Any, right: Any) -> Any:
    if _is_plain(left) or _is_plain(right):
        is_equality = operation is ufuncs.equal or operation is ufuncs.not_equal
        if not (is_equality or (operation in ufuncs.COMPARISONS and _is_text(left) and _is_text(right))):
            give_up(NO_ARITHMETIC)
        return mapped(operation, Objects, Bool, _as_object(left), _as_object(right))
    kind = result = common_kind(left, right)
    _check_defined(operation, kind)
    if operation in ufuncs.COMPARISONS:
        result = Bool
        if not kind.IS_FLOAT and kind is not UInt64:
            kind = Int64  # an int that does not fit may still be compared
    elif operation is ufuncs.divide and not kind.IS_FLOAT:
        kind = result = Float64
    elif kind is Bool and operation in ufuncs.ONLY_FOR_NUMBERS:
        kind = result = KINDS["int8"]
    if operation is ufuncs.power and _kind(left) is Bool and isinstance(left, Array):
        give_up("a power of bools cannot be compiled; use astype(int) first")
    return mapped(operation, kind, result, _prepared(left, right, kind), _prepared(right, left, kind))


def unary(operation: Any, operand: Any) -> Any:
    return _unary(operation, in_numpy(operand))


def _unary(operation: Any, operand: Any) -> Any:
    _check_defined(operation, numeric(operand.KIND))
    kind = KINDS["int8"] if operand.KIND is Bool and operation is ufuncs.square else operand.KIND
    return mapped(operation, kind, kind, operand)


def truth_of(operand: Any) -> Any:
    return as_kind(in_numpy(operand), Bool)


def chosen(condition: Any, yes: Any, no: Any) -> Any:
    return _chosen(in_numpy(condition), operand_from(yes), operand_from(no))


def _chosen(condition: Any, yes: Any, no: Any) -> Any:
    if not (isinstance(condition, Array) or isinstance(yes, Array) or isinstance(no, Array)):
        give_up("where() of single numbers cannot be compiled; write `yes if condition else no`")
    kind = common_kind(yes, no)
    if kind.WIDTH and not (_is_text(yes) and _is_text(no)):
        give_up("compiled code's where() does not mix texts and numbers; make both of them texts")
    mask = condition if condition.KIND is Bool else truth_of(condition)
    return mapped(ufuncs.choose, kind, kind, mask, _prepared(yes, no, kind), _prepared(no, yes, kind))
