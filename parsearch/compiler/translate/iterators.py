"""Iteration. An iterator is a value: a step gives the next one, and leaves the old one as it was."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import NoReturn

from parsearch.compiler.inference.kinds import NEVER, Box, Const, Form, Generator, Labels, Node
from parsearch.compiler.memory import WORD
from parsearch.compiler.stops import Stop, Unsupported
from parsearch.compiler.translate import heap
from parsearch.compiler.translate.builder import UNLIKELY, Block, Dead
from parsearch.compiler.translate.conversions import index_of
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold, is_known
from parsearch.compiler.translate.members import class_name, special
from parsearch.compiler.translate.subscripts import as_table, item_of_static
from parsearch.compiler.translate.traces import Use, generator_site
from parsearch.compiler.translate.unit import Version
from parsearch.compiler.translate.values import Value, an_int, bundle, const, cut, parts_of, role_of

_RANGE, _UNPACKED = Form("range"), Form("unpacked")
_BEYOND_ANY_LIST = 1 << 62
_RUNNING = -2  # as the first word of a generator
ABANDONED = 1 << 32  # likewise, beside the number of its last `yield`
_AFTER_EXCEPTION = (
    "an iterator that has raised cannot be used again in compiled code; catch the error inside it"
)


def iterate(out: Emitter, value: Value) -> Value:
    return out.split(value, lambda each: _iterator(out, each))


def _iterator(out: Emitter, value: Value) -> Value:
    kind = out.class_of(value.kind)
    if heap.is_iterator(value.kind) or isinstance(value.kind, Box):
        return value
    if kind is range:
        start, stop, step = parts_of(value) or []
        start, stop = (an_int(index_of(out, each)) for each in (start, stop))
        return bundle(
            [start, stop, step if isinstance(step.kind, Const) else an_int(index_of(out, step))], _RANGE
        )
    if isinstance(value.kind, Const | Labels) and issubclass(kind, str | enum.EnumType | enum.Flag):
        return iterate(out, fold(out, tuple, [value]) or out.fail())
    if special(out, value, "__next__"):
        raise Unsupported("a class with `__next__` cannot be compiled; make its `__iter__` a generator")
    if function := special(out, value, "__iter__"):
        return iterate(out, out.invoke(function, value))
    if isinstance(value.kind, Const) and isinstance(value.kind.value, tuple):
        value = as_table(out, value) if value.kind.value else bundle([])
    elif isinstance(value.kind, Const | Labels) or not issubclass(kind, list | tuple | str):
        if hasattr(kind, "__iter__") or hasattr(kind, "__getitem__"):
            raise Unsupported(
                f"a loop over a {class_name(out, value)} cannot be compiled; make it a list or tuple first"
            )
        out.throw(TypeError)
    # With the tag, iterators over different kinds of sequence never join into one over a union.
    return bundle([value, an_int(0)], Form("items", out.inference.tag_of(value.kind)))


def start_generator(out: Emitter, version: Version, arguments: Sequence[Value]) -> Value:
    def state_of(_: Generator) -> tuple[str, ...]:
        return ("ptr",) if version.is_in_memory else version.state or ("i64",)

    out.unit.bring_up_to_date(version)
    words = ["0", *(word for value in arguments for word in value.words)]
    if version.is_in_memory:
        frame = heap.allocate(out, WORD * len(version.state))
        for home, (llvm, word) in enumerate(zip(version.state, words, strict=False)):
            out.store(llvm, word, frame, WORD * home, out.unit.alias_note("generator"))
        words = [frame]
    (generator,) = cut([Generator(version, state_of)], words)
    return heap.boxed(out, generator) if version in out.unit.active else generator  # or it would hold itself


def advance(out: Emitter, iterator: Value, exhausted: Block) -> tuple[Value, Value]:
    """The iterator after one step, and the item. If there is none, the code goes to `exhausted`."""
    after, item = (
        parts_of(out.dispatch(iterator, lambda each: bundle(_step(out, each, exhausted), Form("step")))) or []
    )
    return after, item


def abandoned(out: Emitter, iterator: Value) -> Value:
    """For a loop that drains. A generator then goes on only with the other members of the sets it is in."""

    def of_member(each: Value) -> Value:
        if not isinstance(each.kind, Generator) or each.kind.call in out.unit.set_walks:
            return each
        if not each.kind.call.is_in_memory:
            return Value(each.kind, (out.op(f"or i64 {each.word}, {ABANDONED}"), *each.words[1:]))
        note = out.unit.alias_note("generator")
        out.store(
            "i64",
            out.op(f"or i64 {out.load('i64', each.word, note=note)}, {ABANDONED}"),
            each.word,
            note=note,
        )
        return each

    return out.dispatch(iterator, of_member)


def _go_on_if(out: Emitter, condition: str, exhausted: Block) -> None:
    onward = out.new_block()
    out.block.end = f"br i1 {condition}, label %{onward.name}, label %{exhausted.name}"
    out.block = onward


def _step(out: Emitter, iterator: Value, exhausted: Block) -> tuple[Value, Value]:
    kind = iterator.kind
    if isinstance(kind, Generator):
        has_item, after, item = _resume(out, iterator)
        return after, _item_if(out, has_item, item, exhausted)
    if isinstance(kind, Box):
        out.version.trace.note(Use.WRITES, ("box", kind))
        content = heap.read(out, kind.content, iterator.word, "")
        if isinstance(kind.content, Generator):  # which must note that it has ended, too
            _mark_as_running(out, iterator, content)
            has_item, after, item = _resume(out, content)
            heap.write(out, after, iterator.word, "")
            return iterator, _item_if(out, has_item, item, exhausted)
        after, item = _step(out, content, _ending(out, content, iterator.word, exhausted))
        heap.write(out, after, iterator.word, "")
        return iterator, item
    if role_of(kind) == "range":
        return _step_range(out, iterator, exhausted)
    if role_of(kind) != "items":
        out.fail()
    items, index = parts_of(iterator) or []
    parts = parts_of(items)
    count = heap.length(out, items) if parts is None else len(parts)
    _go_on_if(out, out.op(f"icmp slt i64 {index.word}, {count}"), exhausted)
    if parts == [] or (isinstance(items.kind, Node) and items.kind.item is NEVER):
        raise Dead
    item = heap.peek(out, items, index.word) if parts is None else item_of_static(out, parts, index.word)
    return bundle([items, an_int(out.op(f"add nuw nsw i64 {index.word}, 1"))], kind.form), item  # type: ignore[attr-defined]


def _mark_as_running(out: Emitter, box: Value, generator: Value) -> None:
    """An exception leaves the mark. Python's generators have then ended, but its `map` and `zip` go on."""
    assert isinstance(generator.kind, Generator)
    out.unit.bring_up_to_date(generator.kind.call)
    if generator.kind.call.raises:
        with out.when(out.op(f"icmp eq i64 {out.load('i64', box.word)}, {_RUNNING}"), UNLIKELY):
            out.stop_with_advice(Stop.GIVES_UP, _AFTER_EXCEPTION)
        out.store("i64", _RUNNING, box.word)


def _ending(out: Emitter, iterator: Value, box: str, exhausted: Block) -> Block:
    """The way to `exhausted` for an iterator that is kept. It stays ended, even if its list grows."""
    if role_of(iterator.kind) != "items":
        return exhausted
    here, ending = out.block, out.new_block()
    items, _ = parts_of(iterator) or []
    out.block = ending
    heap.write(out, bundle([items, an_int(_BEYOND_ANY_LIST)]), box, "")
    out.jump(exhausted)
    out.block = here
    return ending


def _step_range(out: Emitter, iterator: Value, exhausted: Block) -> tuple[Value, Value]:
    number, stop, step = parts_of(iterator) or []
    stride = index_of(out, step)
    below, above = (
        out.op(f"icmp {predicate} i64 {number.word}, {stop.word}") for predicate in ("slt", "sgt")
    )
    _go_on_if(out, out.choose(out.op(f"icmp sgt i64 {stride}, 0"), "i1", below, above), exhausted)
    if stride in ("1", "-1"):
        after = out.op(f"add nsw i64 {number.word}, {stride}")
    else:
        after = out.op(f"call i64 @llvm.sadd.sat.i64(i64 {number.word}, i64 {stride})")
    return bundle([an_int(after), stop, step], _RANGE), number


def _resume(out: Emitter, generator: Value) -> tuple[str, Value, Value]:
    assert isinstance(generator.kind, Generator)
    version: Version = generator.kind.call
    out.unit.bring_up_to_date(version)
    out.version.trace.note(Use.READS, generator_site(version))
    state = generator.kind.words
    taken = ["i1", *version.result.words, *(() if version.is_in_memory else state)]
    has_item, *words = out.call_version(version, generator.words, state, taken)
    item, after = cut([version.result, generator.kind], words)
    return has_item, generator if version.is_in_memory else after, item


def _item_if(out: Emitter, has_item: str, item: Value, exhausted: Block) -> Value:
    _go_on_if(out, has_item, exhausted)
    if item.kind is NEVER:
        raise Dead
    return item


def next_or(
    out: Emitter, iterator: Value, with_item: Callable[..., Value], without: Callable[[], Value]
) -> Value:
    """`with_item(iterator, item)` after one step, or else `without()`."""
    exhausted = out.new_block()
    return out.cases(
        [(out.block, lambda: with_item(*advance(out, iterator, exhausted))), (exhausted, without)]
    )


def unpack(out: Emitter, value: Value, count: int) -> list[Value]:
    def misfit(*_: Value) -> NoReturn:
        out.throw(ValueError)

    def of_one_class(each: Value) -> Value:
        kind = out.class_of(each.kind)
        if issubclass(kind, str) and is_known(each):
            return bundle(unpack(out, fold(out, tuple, [each]) or out.fail(), count), _UNPACKED)
        if issubclass(kind, tuple) and (items := parts_of(each)) is not None:
            return bundle(items, _UNPACKED) if len(items) == count else out.throw(ValueError)
        if isinstance(each.kind, Node) and each.kind.is_list:
            out.throw_if(out.op(f"icmp ne i64 {heap.length(out, each)}, {count}"), ValueError)
            return bundle([heap.peek(out, each, str(index)) for index in range(count)], _UNPACKED)
        iterator, items = _iterator(out, each), []
        for _ in range(count):
            iterator, item = (
                parts_of(next_or(out, iterator, lambda *step: bundle(step, _UNPACKED), misfit)) or []
            )
            items.append(item)
        next_or(out, iterator, misfit, lambda: const(None))
        return bundle(items, _UNPACKED)

    if isinstance(value.kind, Const) and type(value.kind.value) is list:
        return list(map(const, value.kind.value)) if len(value.kind.value) == count else misfit()
    return parts_of(out.split(value, of_one_class)) or []
