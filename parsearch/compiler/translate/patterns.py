"""The tests of a `match` statement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from parsearch.compiler.inference.kinds import Const
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate.attributes import get_attribute
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.members import python_class, test_class
from parsearch.compiler.translate.values import NOTHING, Value, bundle

_MATCH_THEMSELVES = (bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple)


def is_sequence(out: Emitter, subject: Value) -> Value:
    return test_class(
        out,
        subject,
        lambda kind: issubclass(kind, Sequence) and not issubclass(kind, str | bytes | bytearray),
    )


def is_mapping(out: Emitter, subject: Value) -> Value:
    return test_class(out, subject, lambda kind: issubclass(kind, Mapping))


def attributes_to_match(
    out: Emitter, subject: Value, wanted: Value, positional: int, keywords: Value
) -> Value:
    """A tuple of them if the subject is of the class, or else None."""
    if not isinstance(wanted.kind, Const) or not isinstance(keywords.kind, Const):
        raise Unsupported("a pattern can be compiled only with a class that is named")
    kind = wanted.kind.value
    is_itself = (
        positional == 1 and issubclass(kind, _MATCH_THEMSELVES) and not hasattr(kind, "__match_args__")
    )
    names = [*getattr(kind, "__match_args__", ())[:positional], *keywords.kind.value]
    is_wrong = len(names) + is_itself != positional + len(keywords.kind.value)

    def of_one_class(each: Value) -> Value:
        if not issubclass(python_class(out.class_of(each.kind)), kind):
            return NOTHING
        if is_wrong:
            out.fail()
        absent = out.new_block()

        def give_up() -> Value:
            out.leave_for(absent)

        def found() -> Value:
            return bundle([each] * is_itself + [get_attribute(out, each, name, give_up) for name in names])

        return out.cases([(out.block, found), (absent, lambda: NOTHING)])

    return out.split(subject, of_one_class)
