"""Objects in compiled code: a pointer to a record, with the fields, constants and methods of a class."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import itertools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, lower_setattr_generic, models, register_model

from parsearch.compiler.layout import Slot
from parsearch.compiler.structs import NUMBER_CODES, Inline, Struct
from parsearch.compiler.translate import cells
from parsearch.compiler.translate.cells import I64, Cells, RawWords

ABSENT = object()
_serial = itertools.count()


class Part(NamedTuple):
    """Another record, or words: at `offset`, or at the address that is stored there."""

    offset: int
    kind: Any
    is_pointer: bool = False


class Record(types.Type):  # type: ignore[misc]
    """`slots` holds the numbers and arrays, and `overrides` the constants that are not the class's."""

    def __init__(
        self,
        translator: Any,
        source: type,
        size: int,
        slots: Mapping[str, Slot],
        parts: Mapping[str, Part],
        overrides: Mapping[str, Any],
    ) -> None:
        self.translator, self.source, self.size = translator, source, size
        self.slots, self.parts, self.overrides = slots, parts, overrides
        super().__init__(f"{source.__name__}#{next(_serial)}")

    def member(self, name: str) -> Any:
        """The constant, method or property `name`; ABSENT for a field or an unknown name."""
        if name in self.slots or name in self.parts:
            return ABSENT
        if name in self.overrides:
            return self.overrides[name]
        return inspect.getattr_static(self.source, name, ABSENT)

    def constant(self, name: str) -> Any:
        """The value of `name` if it is the same for every instance, else ABSENT."""
        member = self.member(name)
        if isinstance(member, staticmethod):
            return member.__func__
        return ABSENT if inspect.isfunction(member) or isinstance(member, property) else member


class Routine(types.Callable):  # type: ignore[misc]
    """A function, or a method bound to a record. It is translated for the types that it is called with."""

    def __init__(self, translator: Any, function: Callable[..., Any], receiver: Record | None) -> None:
        self.translator, self.function, self.receiver = translator, function, receiver
        super().__init__(f"{function.__qualname__}()")

    @property
    def key(self) -> Any:
        return id(self.translator), self.function, self.receiver

    def get_call_type(self, context: Any, arguments: Any, named: Any) -> Any:
        return self.translator.call_signature(self, arguments, named)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return self.translator.key_for_calls(self.function)


def record_of(translator: Any, struct: Struct, inline_records: Mapping[str, Record]) -> Record:
    """The type of a struct. Its `Inline` fields are words, but for those that `inline_records` names."""

    @functools.cache  # so that a part that several others share is translated once
    def of_struct(struct: Struct) -> Record:
        slots, parts = {}, {name: Part(0, of_constants(value)) for name, value in struct.constants.items()}
        parts |= {
            name: Part(part.offset - struct.offset, of_struct(part)) for name, part in struct.parts.items()
        }
        for name, (offset, kind) in struct.fields.items():
            if isinstance(kind, Struct):
                parts[name] = Part(offset, of_struct(kind), is_pointer=True)
            elif isinstance(kind, Inline):
                parts[name] = Part(offset, inline_records.get(name, RawWords(shared=False)))
            elif kind in NUMBER_CODES:
                slots[name] = Slot(offset, NUMBER_CODES[kind])
            else:
                parts[name] = Part(offset, RawWords(shared=kind == "Words"), is_pointer=True)
        return Record(translator, struct.source, struct.size, slots, parts, {})

    @functools.cache
    def of_constants(value: Any) -> Record:
        return Record(translator, type(value), 0, {}, {}, dataclasses.asdict(value))

    return of_struct(struct)


register_model(Record)(models.OpaqueModel)
register_model(Routine)(models.OpaqueModel)


def _array_type(slot: Slot) -> Cells:
    return Cells(slot.code, tuple((length, False) for length in slot.shape), slot.hashed, writable=True)


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Record

    def generic_resolve(self, record: Record, name: str) -> Any:
        if name in record.slots:
            slot = record.slots[name]
            return _array_type(slot) if slot.shape else cells.number_type(slot.code)
        if name in record.parts:
            return record.parts[name].kind
        member = record.member(name)
        if inspect.isfunction(member):
            return Routine(record.translator, member, record)
        if isinstance(member, property):
            return record.translator.function(member.fget, (record,)).return_type
        if member is ABSENT:
            return None
        return self.context.resolve_value_type(record.translator.lift(record.constant(name)))


def _offset(builder: Any, pointer: Any, offset: int) -> Any:
    return builder.gep(pointer, [I64(offset)], inbounds=True)


def _address_slot(builder: Any, pointer: Any, offset: int) -> Any:
    return builder.bitcast(_offset(builder, pointer, offset), ir.IntType(8).as_pointer().as_pointer())


@lower_getattr_generic(Record)
def _getattr(context: Any, builder: Any, record: Record, pointer: Any, name: str) -> Any:
    if name in record.slots:
        slot = record.slots[name]
        base = _offset(builder, pointer, slot.offset)
        if slot.shape:
            return cells.make_cells(context, builder, _array_type(slot), base, I64(0))
        return cells.load(builder, slot.code, base, I64(0))
    if name in record.parts:
        offset, _, is_pointer = record.parts[name]
        if is_pointer:
            return builder.load(_address_slot(builder, pointer, offset))
        return _offset(builder, pointer, offset)
    member = record.member(name)
    if inspect.isfunction(member):
        return pointer
    if isinstance(member, property):
        return record.translator.function(member.fget, (record,)).call(context, builder, [pointer])
    value = record.translator.lift(record.constant(name))
    return context.get_constant_generic(builder, context.typing_context.resolve_value_type(value), value)


@lower_setattr_generic(Record)
def _setattr(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    record, (pointer, value) = signature.args[0], values
    if name in record.parts:
        builder.store(value, _address_slot(builder, pointer, record.parts[name].offset))
    else:
        slot = record.slots[name]
        base = _offset(builder, pointer, slot.offset)
        cells.store(context, builder, slot.code, base, I64(0), value, signature.args[1])
