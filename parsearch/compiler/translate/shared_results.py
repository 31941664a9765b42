"""What a cached function returns. Python gives each caller the same one, and compiled code a new one.

That cannot show unless it is changed or told apart by identity. So it is frozen, and an object carries the
call that made it, which stands for its identity.
"""

from __future__ import annotations

import operator

from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.board_layout import is_fixed
from parsearch.compiler.inference.kinds import Node, Tuple, Type, Union
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import heap
from parsearch.compiler.translate.conversions import condition
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.members import class_name
from parsearch.compiler.translate.values import NOTHING, Value, a_bool, an_int, bundle, const, parts_of

_CALL = "<call>"  # a field: the object's address, which tells it from a copy, and the call
_NEEDS_CALL, _LACKS_CALL = "is told apart by the call that made it", "may be shared with no call of its own"


def is_instance(kind: Type) -> bool:
    """Whether it is an object of one of the game's own classes."""
    return isinstance(kind, Node) and not kind.is_list and heap.may_lack_fields(kind)


def share(out: Emitter, result: Value, call: Value | None = None) -> None:
    """`call` is equal for just those calls to which Python gives the same result, if that can be known."""
    if any(isinstance(kind, kinds.Box) or heap.is_iterator(kind) for kind in kinds.reachable([result.kind])):
        raise Unsupported("a cached iterator is empty from its second use on; return a tuple")
    members = result.kind.inner if isinstance(result.kind, Union) else [result.kind]
    made = [node for node in members if call and isinstance(node, Node) and is_instance(node)]
    within = [kind for node in made for name, kind in node.facts.fields.items() if name != _CALL]
    for node in kinds.nodes_in(*within, *(kind for kind in members if kind not in made)):
        out.inference.mark(node, kinds.CACHED)
        out.inference.mark(node, _LACKS_CALL)
    for node in made:
        out.inference.mark(node, kinds.CACHED)
    if call:
        for node in set(made).intersection(kinds.nodes_in(call.kind)):  # it may be an argument
            out.inference.mark(node, _LACKS_CALL)
        if any(_NEEDS_CALL in node.facts.flags for node in made):
            out.dispatch(result, lambda each: _note_call(out, each, call) if each.kind in made else NOTHING)
    _freeze(out, result)


# Changes


def _freeze(out: Emitter, value: Value) -> Value:
    kind = value.kind
    if not any(kinds.MUTATED in node.facts.flags for node in kinds.nodes_in(kind)):
        return NOTHING
    if isinstance(kind, Union):
        out.dispatch(value, lambda member: _freeze(out, member))
    elif isinstance(kind, Tuple):
        for part in parts_of(value) or []:
            _freeze(out, part)
    elif isinstance(kind, Node):
        if is_fixed(kind):
            out.inference.unfix(kind)  # to give it a header
        out.run_written(_freeze_node, value)
    return NOTHING


def _freeze_node(out: Emitter, value: Value) -> Value:
    node = heap.node_of(value)

    def with_its_parts() -> Value:
        heap.freeze(out, value)
        if node.is_list:
            with out.loop(heap.length(out, value)) as index:
                _freeze(out, heap.peek(out, value, index))
        else:
            for name in sorted(node.facts.fields.keys() - {_CALL}):
                with out.when(heap.has_field(out, value, name)):
                    _freeze(out, heap.get_field(out, value, name))
        return NOTHING

    is_safe = out.op(f"or i1 {heap.is_outside_arena(out, value)}, {heap.is_frozen(out, value)}")
    return out.either(is_safe, lambda: NOTHING, with_its_parts)


# Identity


def are_identical(out: Emitter, left: Value, right: Value) -> Value:
    """`left is right` for two of one class, of which one may come from a cached function."""
    nodes = heap.node_of(left), heap.node_of(right)
    in_moves = kinds.nodes_in(out.unit.move)
    for node in nodes:
        if node.facts.flags & {kinds.IN_BOARD, kinds.CONSTANT, _LACKS_CALL} or node in in_moves:
            name = class_name(out, left)
            cure = f"make {name} a frozen dataclass, and " if is_instance(node) else ""
            raise Unsupported(
                f"compiled code cannot tell here which {name} a cached function gave; {cure}compare with =="
            )
        out.inference.mark(node, _NEEDS_CALL)
        out.inference.mark(node, kinds.COMPARED)

    def by_calls() -> Value:
        calls = [(parts_of(heap.get_field(out, each, _CALL)) or [])[1] for each in (left, right)]
        return a_bool(condition(out, out.invoke(operator.eq, *calls)))

    def if_both_have_calls() -> Value:
        has_both = out.op(f"and i1 {_has_call(out, left)}, {_has_call(out, right)}")
        return out.either(has_both, by_calls, lambda: const(False))

    is_one = out.op(f"icmp eq ptr {left.word}, {right.word}")
    if not all(_CALL in node.facts.fields for node in nodes):
        return a_bool(is_one)
    return out.either(is_one, lambda: const(True), if_both_have_calls)


def _address(out: Emitter, made: Value) -> str:
    return out.op(f"ptrtoint ptr {made.word} to i64")


def _has_call(out: Emitter, made: Value) -> str:
    def is_its_own() -> Value:
        address, _ = parts_of(heap.get_field(out, made, _CALL)) or []
        return a_bool(out.op(f"icmp eq i64 {address.word}, {_address(out, made)}"))

    return condition(out, out.either(heap.has_field(out, made, _CALL), is_its_own, lambda: const(False)))


def _note_call(out: Emitter, made: Value, call: Value) -> Value:
    """One that an inner cached function made keeps that call."""

    def noted() -> Value:
        heap.set_field(out, made, _CALL, bundle([an_int(_address(out, made)), call]), is_new=True)
        return NOTHING

    return out.either(_has_call(out, made), lambda: NOTHING, noted)
