"""What each instruction of the stack code does that goes straight on to the next."""

from __future__ import annotations

import builtins
import importlib.util
import sys
from types import CodeType
from typing import Any

from parsearch.compiler.bytecode.instructions import Instruction
from parsearch.compiler.inference.kinds import NULL, UINT, WIDE, Const, Form
from parsearch.compiler.library import fallbacks, formatting
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import (
    attributes,
    built_ins,
    calls,
    comparisons,
    conversions,
    exceptions,
    iterators,
    literals,
    masks,
    operators,
    patterns,
    subscripts,
    texts,
)
from parsearch.compiler.translate.int_operators import constant_of
from parsearch.compiler.translate.members import ABSENT
from parsearch.compiler.translate.routines import Closure
from parsearch.compiler.translate.unit import Routine
from parsearch.compiler.translate.values import NOTHING, Value, bundle, const, parts_of
from parsearch.compiler.translate.variables import UNASSIGNED, Variables, is_cell


class Operations(Variables):
    """`do_x(argument, *popped)` is for the instruction `x`, and returns what it pushes."""

    @property
    def is_open_ended(self) -> bool:
        return self.position in self.flow.open_ended

    def do_const(self, value: Any) -> Value:
        return const(value)

    def do_null(self, _: None) -> Value:
        return Value(NULL)

    def global_named(self, name: str) -> Any:
        return self.routine.host.__globals__.get(name, vars(builtins).get(name, ABSENT))

    def do_global(self, name: str) -> Value:
        value = self.global_named(name)
        return self.throw(NameError) if value is ABSENT else const(value)

    def do_import(self, name: str, level: Value, names: Value) -> Value:
        """Only of a module that is loaded already, so that compiling runs none of its code."""
        scope, dots = self.routine.host.__globals__, constant_of(level)
        whole = importlib.util.resolve_name("." * dots + name, scope.get("__package__"))
        if whole not in sys.modules:
            raise Unsupported("this module is not loaded yet; move the `import` to the top of the file")
        return const(sys.modules[whole.partition(".")[0] if names == NOTHING else whole])

    def do_pop(self, _: None, value: Value) -> None:
        pass

    def do_copy(self, depth: int) -> Value:
        self.stack[-depth] = self.shareable(self.stack[-depth])
        return self.stack[-depth]

    def do_swap(self, depth: int) -> None:
        self.stack[-1], self.stack[-depth] = self.stack[-depth], self.stack[-1]

    def do_load(self, name: str) -> Value:
        return self.read(name)

    def do_store(self, name: str, value: Value) -> None:
        self.assign(name, value)

    def do_delete(self, name: str) -> None:
        self.read(name)
        self.assign(name, UNASSIGNED)

    def do_unsupported(self, details: tuple[str, int, int], *_: Value) -> None:
        raise Unsupported(details[0])

    def do_raise(self, _: int, *raised: Value) -> None:
        exceptions.raise_value(self, raised[0]) if raised else self.fail()

    def do_is_caught(self, _: None, exception: Value, classes: Value) -> list[Value]:
        return [exception, built_ins.is_instance(self, exception, classes)]

    # Attributes, items and operators

    def do_attr(self, name: str, owner: Value) -> Value:
        return attributes.get_attribute(self, owner, name)

    def do_set_attr(self, name: str, value: Value, owner: Value) -> None:
        attributes.set_attribute(self, owner, name, self._masked_early(name, value, owner))

    def _masked_early(self, name: str, value: Value, owner: Value) -> Value:
        """After `self.bits <<= 8`, the field has no room for what `self.bits &= MASK` is about to drop."""
        found = masks.mask_of_attribute(self.flow.instructions, self.position)
        if not found or value.kind is not WIDE or self.value_of(found[0]) != owner:
            return value
        mask = self._int_pushed_by(found[1])
        is_plain = attributes.is_plain_field(self, owner, name) and mask is not None
        return operators.binary(self, "&", value, const(mask)) if is_plain else value

    def _int_pushed_by(self, instruction: Instruction | None) -> int | None:
        if instruction is None:
            return None
        op, argument, *_ = instruction
        value = argument if op == "const" else self.routine.host.__globals__.get(argument)
        return value if type(value) is int else None

    def do_super(self, _: None, function: Value, kind: Value, receiver: Value) -> Value:
        return self.call(function, [kind, receiver])

    def do_item(self, _: None, container: Value, index: Value) -> Value:
        return subscripts.get_item(self, container, index)

    def do_set_item(self, _: None, value: Value, container: Value, index: Value) -> None:
        subscripts.set_item(self, container, index, value)

    def do_delete_item(self, _: None, container: Value, index: Value) -> None:
        subscripts.delete_item(self, container, index)

    def do_slice(self, _: None, *parts: Value) -> Value:
        return built_ins.make_slice(self, *parts)

    def do_binary(self, symbol: str, left: Value, right: Value) -> Value:
        if symbol == ">>" and left.kind is WIDE and type(count := constant_of(right)) is int:
            mask = self._int_pushed_by(masks.mask_of_result(self.flow.instructions, self.position))
            if mask is not None and 0 <= count < 64 and mask << count in UINT.numbers:
                left = operators.binary(self, "&", left, const(mask << count))  # as in `x * MAGIC >> 58 & 63`
        return operators.binary(self, symbol, left, right)

    def do_compare(self, symbol: str, left: Value, right: Value) -> Value:
        return comparisons.compare(self, symbol, left, right)

    def do_unary(self, symbol: str, value: Value) -> Value:
        return operators.unary(self, symbol, value)

    # Containers and text

    def do_tuple(self, _: int, *items: Value) -> Value:
        return bundle(map(self.shareable, items))

    def do_list(self, _: int, *items: Value) -> Value:
        if self.position in self.flow.argument_lists:
            return bundle(map(self.shareable, items), literals.ARGUMENTS)
        return literals.new_list(self, items)

    def do_set(self, _: int, *items: Value) -> Value:
        return literals.new_set(self, items)

    def do_dict(self, _: int, *pairs: Value) -> Value:
        return literals.new_dict(self, pairs[::2], pairs[1::2], self.position in self.flow.argument_lists)

    def do_dict_with_keys(self, _: int, *values: Value) -> Value:
        keys = parts_of(values[-1]) or []
        return literals.new_dict(self, keys, values[:-1], self.position in self.flow.argument_lists)

    def do_append(self, depth: int, item: Value) -> None:
        self.stack[-depth] = literals.appended(self, self.stack[-depth], [self.shareable(item)])

    def do_extend(self, depth: int, source: Value) -> None:
        self.stack[-depth] = literals.extended(self, self.stack[-depth], source)

    def do_add(self, depth: int, item: Value) -> None:
        literals.call_method(self, self.stack[-depth], "add", item)

    def do_update(self, depth: int, source: Value) -> None:
        self.stack[-depth] = literals.updated(self, self.stack[-depth], source)

    def do_insert(self, depth: int, key: Value, value: Value) -> None:
        subscripts.set_item(self, self.stack[-depth], key, value)

    def do_list_to_tuple(self, _: None, items: Value) -> Value:
        return literals.as_tuple(self, items)

    def do_format(self, conversion: str, value: Value, specification: Value) -> Value:
        return texts.formatted(self, value, conversion, specification)

    def do_join(self, _: int, *parts: Value) -> Value:
        return texts.joined(self, parts)

    def do_unpack(self, count: int, sequence: Value) -> list[Value]:
        return iterators.unpack(self, sequence, count)[::-1]

    def do_unpack_star(self, counts: tuple[int, int], sequence: Value) -> list[Value]:
        return literals.unpack_with_star(self, sequence, *counts)[::-1]

    def do_iter(self, _: None, iterable: Value) -> Value:
        return iterators.iterate(self, iterable)

    # Functions

    def do_call(self, details: tuple[int, tuple[str, ...]], *values: Value) -> Value:
        names = details[1]
        callee, *arguments = (value for value in values if value.kind != NULL)
        if callee == const(super) and not arguments:
            arguments = [self.read("__class__"), self.read(self.code.co_varnames[0])]
        if callee == const(bin) and self.flow.instructions[self.position + 1][:2] == ("attr", "count"):
            callee = const(formatting.BinaryDigits)
        count = len(arguments) - len(names)
        return self.call(callee, arguments[:count], dict(zip(names, arguments[count:], strict=True)))

    def do_call_star(self, has_keywords: bool, *values: Value) -> Value:
        given = [value for value in values if value.kind != NULL]
        keywords = literals.keywords_in(given.pop()) if has_keywords else {}
        return calls.call_star(self, given[0], given[1:-1], given[-1], keywords)

    def do_function(self, details: tuple[CodeType, tuple[str, ...], bool, bool], *values: Value) -> Value:
        code, captured, has_defaults, has_keyword_defaults = details
        defaults = (parts_of(values[0]) or []) if has_defaults else []
        keywords = literals.keywords_in(values[-1]) if has_keyword_defaults else {}
        outer = list(map(self.value_of, captured))
        closure = Closure(
            Routine(code, self.routine.host), len(defaults), tuple(keywords), tuple(map(is_cell, outer))
        )
        return bundle([*outer, *defaults, *keywords.values()], Form("closure", closure))

    # Patterns

    def do_is_sequence(self, _: None, subject: Value) -> list[Value]:
        return [subject, patterns.is_sequence(self, subject)]

    def do_is_mapping(self, _: None, subject: Value) -> list[Value]:
        return [subject, patterns.is_mapping(self, subject)]

    def do_length(self, _: None, subject: Value) -> list[Value]:
        return [subject, conversions.length(self, subject)]

    def do_match_class(self, positional: int, subject: Value, kind: Value, keywords: Value) -> Value:
        return patterns.attributes_to_match(self, subject, kind, positional, keywords)

    def do_match_keys(self, _: None, subject: Value, keys: Value) -> list[Value]:
        static = bundle(parts_of(keys) or []) if isinstance(keys.kind, Const) else keys
        return [subject, keys, self.invoke(fallbacks.values_for, subject, static)]
