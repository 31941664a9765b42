"""A value as a condition, an index or a number, as Python would take it."""

from __future__ import annotations

from parsearch.compiler.inference.kinds import BOOL, FLOAT, INT, Const, Int, Labels, Node, Union
from parsearch.compiler.translate import arithmetic, heap, int_operators
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold
from parsearch.compiler.translate.members import is_basic, library_hook, special, without_label
from parsearch.compiler.translate.values import Value, a_bool, an_int, const, is_simple, parts_of


def truth(out: Emitter, value: Value) -> Value:
    """A bool. Where it is true, the value is known not to be None."""
    if value.kind is BOOL:
        return value
    result = out.dispatch(value, lambda member: _truth(out, member))
    if result.words and isinstance(value.kind, Union | Labels):
        out.narrowings[result.word] = value, without_label(out, value.kind, None), value.kind
    return result


def _truth(out: Emitter, value: Value) -> Value:
    if value.kind in (BOOL, FLOAT) or isinstance(value.kind, Int):
        return a_bool(arithmetic.truth(out, value))
    if isinstance(value.kind, Const | Labels):
        return fold(out, bool, [value]) or out.fail()
    if function := library_hook(out, value, "__bool__"):
        return truth(out, out.invoke(function, value))
    if function := special(out, value, "__bool__"):
        return out.split(
            out.invoke(function, value),
            lambda each: truth(out, each) if out.class_of(each.kind) is bool else out.fail(),
        )
    if special(out, value, "__len__") or issubclass(out.class_of(value.kind), list | tuple | str):
        return truth(out, length(out, value))
    return const(True)


def condition(out: Emitter, value: Value) -> str:
    return as_word(truth(out, value))


def as_word(flag: Value) -> str:
    return str(flag.kind.value).lower() if isinstance(flag.kind, Const) else flag.word


def negated(out: Emitter, flag: Value) -> Value:
    if isinstance(flag.kind, Const):
        return const(not flag.kind.value)
    word = out.op(f"xor i1 {flag.word}, true")
    if flag.word in out.narrowings:
        value, yes, no = out.narrowings[flag.word]
        out.narrowings[word] = value, no, yes
    return a_bool(word)


def length(out: Emitter, value: Value) -> Value:
    def of_one_class(each: Value) -> Value:
        if folded := fold(out, len, [each]):
            return folded
        if function := library_hook(out, each, "__len__"):
            return out.invoke(function, each)
        if function := special(out, each, "__len__"):
            return _checked_length(out, int_of(out, out.invoke(function, each)))
        if isinstance(each.kind, Node) and each.kind.is_list:
            return an_int(heap.length(out, each))
        return const(len(parts_of(each) or [])) if issubclass(out.class_of(each.kind), tuple) else out.fail()

    is_container = isinstance(value.kind, Const) and not is_simple(value.kind.value)
    return of_one_class(value) if is_container else out.split(value, of_one_class)


def _checked_length(out: Emitter, number: Value) -> Value:
    """Python takes from `__len__` only what fits a word, and nothing negative."""
    word = index_of(out, number)
    out.fail_if(out.op(f"icmp slt i64 {word}, 0"))
    return number if isinstance(number.kind, Const) else an_int(word)


def int_of(out: Emitter, value: Value) -> Value:
    """What Python takes for an int: a bool too, but no float."""

    def of_one_class(each: Value) -> Value:
        if issubclass(out.class_of(each.kind), int):
            return int_operators.as_int(out, arithmetic.number_of(out, each))
        function = special(out, each, "__index__")
        if function:
            return int_of(out, out.invoke(function, each))
        return out.throw(TypeError) if is_basic(out, each) else out.fail()

    return out.split(value, of_one_class)


def index_of(out: Emitter, value: Value) -> str:
    """The same, as a word with a sign."""
    return value.word if value.kind is INT else int_operators.signed_word(out, int_of(out, value))


def real_of(out: Emitter, value: Value) -> Value:
    """An int or a float. An object stands for its `item()`, as in NumPy, or else its float."""

    def of_one_class(each: Value) -> Value:
        if issubclass(out.class_of(each.kind), float):
            return out.stored(arithmetic.number_of(out, each))
        if function := special(out, each, "item") or special(out, each, "__float__"):
            return real_of(out, out.invoke(function, each))
        return int_of(out, each)

    return out.split(value, of_one_class)
