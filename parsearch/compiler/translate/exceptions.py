"""Makes and raises a game's exceptions, and finds which of them it catches.

A guess at that is enough: an exception that is taken for uncaught stops the search.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NoReturn

from parsearch.compiler.bytecode.instructions import HANDLED, Instruction
from parsearch.compiler.inference.kinds import Const
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import heap, routines
from parsearch.compiler.translate.builder import Dead
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.flow import Flow
from parsearch.compiler.translate.unit import Unit
from parsearch.compiler.translate.values import NOTHING, Value, bundle

_Globals = Callable[[str], Any]

_WITH_ARGUMENTS_OF_THEIR_OWN = (OSError, SyntaxError, UnicodeError, ImportError, BaseExceptionGroup)
_WITHOUT_EFFECT = {"load", "swap", "copy", "global", "attr", "tuple", "const", "delete", "pop"}


def is_exception_class(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseException)


def class_named(instruction: Instruction | None, global_named: _Globals) -> type | None:
    if instruction is None:
        return None
    kind = global_named(instruction.arg) if instruction.op == "global" else instruction.arg
    return kind if is_exception_class(kind) else None


def note_handlers(unit: Unit, flow: Flow, global_named: _Globals) -> None:
    if HANDLED in flow.stored:
        for kind in _classes_caught(flow.instructions, global_named):
            if not issubclass(kind, unit.caught):
                unit.caught += (kind,)
                unit.inference.has_changed = True


def _classes_caught(instructions: Sequence[Instruction], global_named: _Globals) -> Iterator[type]:
    for index, (op, arg, *_) in enumerate(instructions):
        if op == "is_caught":
            last = instructions[index - 1]
            named = instructions[index - 1 - last.arg : index - 1] if last.op == "tuple" else [last]
            yield from (class_named(each, global_named) or BaseException for each in named)
            next_clause = instructions[index + 1].arg
        elif (op, arg) == ("store", HANDLED) and instructions[index - 1].op == "copy":
            next_clause = index + 1
        else:
            continue
        if instructions[next_clause].op == "pop":  # a bare `except:`
            yield BaseException


def acts_when_closed(instructions: Sequence[Instruction], index: int, global_named: _Globals) -> bool:
    """Whether a generator that is dropped at this `yield` runs a `finally`, or takes the GeneratorExit."""
    while handler := instructions[index].handler:
        index = handler.target
        while (each := instructions[index]).op != "raise":
            if each.op == "is_caught":
                index = instructions[index + 1].arg
            elif each.op == "jump" and each.arg > index:
                index = each.arg
            elif each.op in _WITHOUT_EFFECT or each.op == "store":
                if each.op == "global" and global_named(each.arg) in (BaseException, GeneratorExit):
                    return True
                index += 1
            else:
                return True
    return False


def construct(out: Emitter, kind: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    if inspect.isfunction(kind.__new__) or issubclass(kind, _WITH_ARGUMENTS_OF_THEIR_OWN):
        raise Unsupported(f"making a {kind.__name__} cannot be compiled; derive a plain class from Exception")
    made = heap.new_object(out, out.inference.node_at("exception", kind))
    initialise(out, made, *arguments)
    if inspect.isfunction(kind.__init__):
        routines.call_function(out, kind.__init__, [made, *arguments], keywords, constructs=True)
    elif keywords:
        out.fail()
    return made


def initialise(out: Emitter, exception: Value, *arguments: Value) -> Value:
    heap.set_field(out, exception, "args", bundle(heap.boxed(out, each) for each in arguments), is_new=True)
    return NOTHING


def raise_value(out: Emitter, raised: Value) -> NoReturn:
    def of_one_class(each: Value) -> Value:
        if isinstance(each.kind, Const) and is_exception_class(each.kind.value):
            each = construct(out, each.kind.value, (), {})
        if isinstance(each.kind, Const) and isinstance(each.kind.value, BaseException):
            raise Unsupported("an exception that is a constant cannot be compiled; raise a new one")
        if not is_exception_class(out.class_of(each.kind)):
            out.fail()
        out.throw_value(each)

    out.dispatch(raised, lambda member: out.each_label(member, of_one_class))
    raise Dead
