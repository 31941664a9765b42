"""Reads and sets attributes."""

from __future__ import annotations

import contextlib
import functools
import inspect
import operator
import types
from collections.abc import Callable
from typing import Any

from parsearch.board.protocol import Board
from parsearch.compiler import samples
from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import BOARD, UNBOUND, Const, Labels, Node, Struct, Union
from parsearch.compiler.library import number_operators
from parsearch.compiler.stops import Stop, Unsupported
from parsearch.compiler.translate import cached_calls, heap, int_operators, records, shared_results
from parsearch.compiler.translate.conversions import as_word, index_of, int_of, truth
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.members import (
    ABSENT,
    check_not_told_apart,
    class_name,
    is_cached,
    library_hook,
    member_of,
    method,
    python_class,
    special,
    without_label,
)
from parsearch.compiler.translate.unit import Manner, Origin
from parsearch.compiler.translate.values import NOTHING, Value, an_int, const, parts_of, role_of

CHANGES_CONSTANT = (
    "this changes a constant of the module or class; keep what changes in an attribute of the board"
)
_NATIVE_METHODS = (types.MethodDescriptorType, types.WrapperDescriptorType)
_AS_FUNCTIONS = {  # what the translator does itself for a sequence, as in `map(row.__getitem__, line)`
    "__getitem__": operator.getitem,
    "__contains__": operator.contains,
    "__len__": len,
    "__iter__": iter,
}
_Missing = Callable[[], Value] | None


def bound(out: Emitter, value: Value, missing: _Missing = None) -> Value:
    """The value of a variable or field, which may not have been assigned yet."""
    if value.kind == UNBOUND:
        return missing() if missing else out.fail()
    if not isinstance(value.kind, Union | Labels):
        return value
    assigned = without_label(out, value.kind, UNBOUND.value)
    if assigned == value.kind:
        return value
    is_unbound = out.op(f"icmp eq i64 {value.word}, {out.inference.number_of(UNBOUND.value)}")
    return out.either(is_unbound, missing or out.fail, lambda: out.narrow(value, assigned))


def get_attribute(out: Emitter, owner: Value, name: str, missing: _Missing = None) -> Value:
    """`missing` gives the result where Python would raise AttributeError."""
    with out.beyond_handlers() if missing else contextlib.nullcontext():  # which a property may raise too
        return _get_attribute(out, owner, name, missing)


def _get_attribute(out: Emitter, owner: Value, name: str, missing: _Missing) -> Value:
    if role_of(owner.kind) == "super":
        (receiver,) = parts_of(owner) or []
        after = owner.kind.form.detail  # type: ignore[attr-defined]
        return out.split(
            receiver, lambda each: _from_class(out, each, name, member_of(out, each, name, after), missing)
        )
    return out.split(owner, lambda each: _attribute(out, each, name, missing))


def _attribute(out: Emitter, owner: Value, name: str, missing: _Missing) -> Value:
    kind = owner.kind
    check_not_told_apart(out, owner, lambda own: own if name == "__class__" else hasattr(own, name))
    if name == "__class__":
        return const(python_class(out.class_of(kind)))
    if isinstance(kind, Struct) and (field := records.get_struct_field(out, owner, name)):
        return field
    if name in _AS_FUNCTIONS and out.class_of(kind) in (list, tuple, str, range):
        return method(_AS_FUNCTIONS[name], owner)
    member = member_of(out, owner, name)
    if issubclass(out.class_of(kind), BaseException) and not inspect.isfunction(member):
        return _of_exception(out, owner, name)

    def from_class() -> Value:
        return _from_class(out, owner, name, member, missing)

    if isinstance(member, property) and not (isinstance(kind, Const) and isinstance(kind.value, type)):
        return from_class()
    if kind is BOARD:
        return _of_board(out, owner, name, member, from_class)
    if name in (names := samples.field_names(out.class_of(kind)) or ()):
        return (parts_of(owner) or [])[names.index(name)]
    if isinstance(kind, Const | Labels):
        return _of_labels(out, owner, name, member, from_class, missing)
    if isinstance(kind, Node) and not kind.is_list:
        if (
            name not in kind.facts.fields
            and member is ABSENT
            and (restore := library_hook(out, owner, "restore"))
        ):
            with out.when("false"):  # only for the types of the fields that it sets
                out.invoke(restore, owner)
        return out.either(
            heap.has_field(out, owner, name), lambda: heap.get_field(out, owner, name), from_class
        )
    return from_class()


def _of_exception(out: Emitter, exception: Value, name: str) -> Value:
    """One that Python itself raised is only its class."""
    if not isinstance(exception.kind, Node):
        raise Unsupported("of an error that Python raises, only the class is compiled; do not read it")
    member = member_of(out, exception, name)
    is_native = isinstance(member, types.GetSetDescriptorType)
    return out.either(
        "false" if isinstance(member, property) else heap.has_field(out, exception, name),
        lambda: heap.get_field(out, exception, name),
        out.fail if is_native and name == "args" else lambda: _from_class(out, exception, name, member, None),
    )


def _of_board(out: Emitter, board: Value, name: str, member: Any, from_class: Callable[[], Value]) -> Value:
    layout = out.unit.layout
    if name == "clone":
        return method(Board.clone, board)
    if name == "__hash__" and out.version.origin is Origin.ENGINE:
        return method(number_operators.hash_in_one_word, board)
    if layout.is_final(name):
        value = samples.value_at(layout.sample, name)
        return bound(out, const(value), from_class)
    if name == "__dict__":
        raise Unsupported("`__dict__` cannot be compiled; name each attribute")
    if layout.has(name) or member is ABSENT or isinstance(member, functools.cached_property):
        return bound(out, records.get_field(out, board, name), from_class)
    layout.from_class.add(name)
    return from_class()


def _of_labels(
    out: Emitter, owner: Value, name: str, member: Any, from_class: Callable[[], Value], missing: _Missing
) -> Value:
    labels = out.inference.labels_of(owner.kind)
    is_method = inspect.isfunction(member) or is_cached(member) or isinstance(member, _NATIVE_METHODS)
    if (
        is_method
        and not isinstance(labels[0], type)
        and all(name not in getattr(each, "__dict__", ()) for each in labels)
    ):
        return from_class()
    if missing and not all(hasattr(label, name) for label in labels):

        def of_one(each: Any) -> Value:
            found = getattr(each.kind.value, name, ABSENT)
            return missing() if found is ABSENT else const(found)

        return out.each_label(owner, of_one)
    return fold(out, getattr, [owner, const(name)], finds=True) or out.fail()


def _from_class(out: Emitter, owner: Value, name: str, member: Any, missing: _Missing) -> Value:
    kind = out.class_of(owner.kind)
    if isinstance(member, property):
        with out.beyond_handlers() if special(out, owner, "__getattr__") else contextlib.nullcontext():
            return out.invoke(member.fget, owner)
    if isinstance(member, functools.cached_property):
        return _cached_property(out, owner, name, member.func)
    if isinstance(member, staticmethod):
        return const(member.__func__)
    if isinstance(member, classmethod):
        return method(member.__func__, const(kind))
    if inspect.isfunction(member) or isinstance(member, _NATIVE_METHODS) or is_cached(member):
        return method(member, owner)
    if member is not ABSENT and not hasattr(type(member), "__get__"):
        return const(member)
    if function := special(out, owner, "__getattr__"):
        return out.invoke(function, owner, const(name))
    is_unset_slot = isinstance(member, types.MemberDescriptorType) and samples.is_plain_class(kind)
    if not is_unset_slot and (member is not ABSENT or hasattr(python_class(kind), name)):
        raise Unsupported(
            f"`{python_class(kind).__name__}.{name}` cannot be compiled; write the line another way"
        )
    if missing:
        return missing()
    return (
        out.throw(AttributeError) if kind in samples.NUMBERS or samples.is_plain_class(kind) else out.fail()
    )


def _cached_property(out: Emitter, owner: Value, name: str, function: Any) -> Value:
    if isinstance(owner.kind, kinds.Tuple):
        return cached_calls.of_frozen_owner(out, function, owner)
    value = heap.boxed(out, out.invoke(function, owner))
    if isinstance(owner.kind, Node) and kinds.CACHED in owner.kind.facts.flags:  # it may be frozen
        out.inference.mark(owner.kind, kinds.MUTATED)
        heap.set_field(out, owner, name, value, is_new=True)
        with out.when(heap.is_frozen(out, owner)):
            shared_results.share(out, value)
    else:
        set_attribute(out, owner, name, value, is_direct=True)
    return value


def set_attribute(out: Emitter, owner: Value, name: str, value: Value, is_direct: bool = False) -> None:
    """`is_direct` passes over a `__setattr__` of the class's own."""

    def of_one_class(each: Value) -> Value:
        member = member_of(out, each, name)
        if isinstance(each.kind, Struct):
            _set_in_struct(out, each, name, value)
        elif isinstance(member, property):
            out.invoke(member.fset, each, value) if member.fset else out.fail()
        elif inspect.isfunction(getattr(type(member), "__set__", None)):
            raise Unsupported(f"the descriptor `{name}` cannot be compiled; use a property")
        elif isinstance(each.kind, Const | Labels) and samples.is_plain_class(out.class_of(each.kind)):
            if isinstance(owner.kind, Const):
                raise Unsupported(CHANGES_CONSTANT)
            out.fail(Stop.CONSTANT_CHANGED)
        elif isinstance(owner.kind, Const) and isinstance(owner.kind.value, type | types.ModuleType):
            raise Unsupported(CHANGES_CONSTANT)
        elif isinstance(owner.kind, Const) and hasattr(owner.kind.value, "__dict__"):
            raise Unsupported(f"changing a {class_name(out, owner)} cannot be compiled; use a dataclass")
        elif isinstance(each.kind, kinds.Tuple) and is_direct:
            raise Unsupported("a frozen dataclass cannot be changed, even in `__post_init__`; use a property")
        elif not is_direct and (function := special(out, each, "__setattr__")):
            out.invoke(function, each, const(name), value)
        elif each.kind is BOARD:
            _set_in_board(out, each, name, value)
        elif isinstance(each.kind, Node) and not each.kind.is_list:
            is_new = out.version.manner is Manner.CONSTRUCTS and each.words == ("%s0",)
            heap.set_field(out, each, name, value, is_new)
        else:
            out.fail()
        return NOTHING

    out.split(owner, of_one_class)


def is_plain_field(out: Emitter, owner: Value, name: str) -> bool:
    """Whether it is one of the board's, and no code of the game runs when it is set."""
    return owner.kind is BOARD and not (
        hasattr(type(member_of(out, owner, name)), "__set__") or special(out, owner, "__setattr__")
    )


def _set_in_board(out: Emitter, board: Value, name: str, value: Value) -> None:
    layout = out.unit.layout
    if layout.is_final(name):
        raise Unsupported(f"{name} is annotated Final, so it cannot change; take that annotation away")
    if layout.takes_only_ints(name):
        value = int_operators.fitted(out, int_of(out, value), layout.field(name).code)
    records.set_field(out, board, name, value)


def _set_in_struct(out: Emitter, owner: Value, name: str, value: Value) -> None:
    declared = owner.kind.placed.fields[name].kind  # type: ignore[attr-defined]
    if declared == "int":
        value = an_int(index_of(out, value))
    elif declared == "bool":
        value = Value(kinds.BOOL, (as_word(truth(out, value)),))
    records.set_struct_field(out, owner, name, value)
