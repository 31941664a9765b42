"""Makes text as the code runs, where there are too many results for labels. The library has its methods."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from parsearch.compiler.inference.kinds import ITEM, UNKNOWN, Labels, is_text
from parsearch.compiler.library import text_methods
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import heap
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.folding import fold, is_known, span_of
from parsearch.compiler.translate.values import NOTHING, Poisoned, Value, const, parts_of

_CONVERSIONS: dict[str, Any] = {"s": str, "r": repr, "a": ascii}
_PERCENT_FIELD = re.compile(r"%(?:([-0]?)(\d*)([dixXosr])|%)|(%)")
_USE_F_STRING = "this template cannot be compiled; write an f-string"


def built(out: Emitter, value: Value) -> Value:
    """Any `str`, as built text."""

    def of_one_class(each: Value) -> Value:
        if is_text(each.kind):
            return each
        if not issubclass(out.class_of(each.kind), str):
            out.fail()
        return of_label(out, each)

    return out.split(value, of_one_class)


def of_label(out: Emitter, label: Value) -> Value:
    inference = out.inference
    text = inference.text_holding(inference.labels_of(label.kind))
    if not isinstance(label.kind, Labels):
        return out.coerce(const(str.__str__(inference.labels_of(label.kind)[0])), text)
    span, numbers = span_of(label.kind), label.kind.numbers
    if (of_label, label.kind) not in out.unit.tables:
        out.unit.tables[of_label, label.kind] = [
            str.__str__(inference.labels[number]) if number in numbers else "" for number in span
        ]
    table = inference.node_at(of_label, list)
    inference.widen(table, ITEM, text)
    texts = out.coerce(const(out.unit.tables[of_label, label.kind]), table)
    return heap.peek(out, texts, out.op(f"sub nsw i64 {label.word}, {span.start}"))


def new_text(out: Emitter, capacity: str) -> Value:
    return heap.new_list(out, out.inference.text_holding(()), capacity)


def add_text(out: Emitter, text: Value, more: Value) -> Value:
    """`text` was made by this very function, so nothing older holds the room into which it grows."""
    keepers = dict(out.effects.keepers)
    if is_known(more) and all(type(x) is str and len(x) == 1 for x in out.inference.labels_of(more.kind)):
        heap.append(out, text, more, is_new=True)
    elif more != const(""):
        more, start = built(out, more), heap.length(out, text)
        count = heap.length(out, more)
        heap.reserve(out, text, end := out.op(f"add nuw nsw i64 {start}, {count}"))
        with out.loop(count) as index:
            heap.initialise(out, text, out.op(f"add i64 {start}, {index}"), heap.peek(out, more, index))
        heap.set_length(out, text, end)
    out.effects.keepers = keepers
    return NOTHING


def formatted(out: Emitter, value: Value, conversion: str, specification: Value) -> Value:
    if conversion:
        value = out.invoke(_CONVERSIONS[conversion], value)
    return out.invoke(format, value, specification)


def joined(out: Emitter, texts: Sequence[Value]) -> Value:
    if any(text.kind is UNKNOWN for text in texts):
        raise Poisoned
    if label := fold(out, _join, texts):
        return label
    whole = new_text(out, "8")
    for text in texts:
        add_text(out, whole, text)
    return whole


def _join(*texts: str) -> str:
    return "".join(texts)


def _filled(out: Emitter, template: Value, pieces_of: Callable[[str], Iterator[Value]]) -> Value:
    if not is_known(template):
        raise Unsupported("a template that is itself built cannot be compiled; write an f-string")
    return out.each_label(template, lambda each: joined(out, list(pieces_of(each.kind.value))))  # type: ignore[attr-defined]


def with_braces(out: Emitter, template: Value, /, *arguments: Value, **keywords: Value) -> Value:
    """`template.format(...)`."""
    return _filled(out, template, lambda text: _braced_pieces(out, text, arguments, keywords))


def _braced_pieces(
    out: Emitter, template: str, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Iterator[Value]:
    try:
        fields = list(string.Formatter().parse(template))
    except ValueError:
        out.fail()
    names = [name for _, name, _, _ in fields if name is not None]
    if "" in names and any(name.isdigit() for name in names):
        out.fail()
    given, unnumbered = {str(place): each for place, each in enumerate(arguments)} | dict(keywords), 0
    for literal, name, specification, conversion in fields:
        yield const(literal)
        if name == "":
            name, unnumbered = str(unnumbered), unnumbered + 1
        if name is not None:
            if name not in given or "{" in (specification or "") or conversion not in (None, *_CONVERSIONS):
                raise Unsupported(_USE_F_STRING)
            yield formatted(out, given[name], conversion or "", const(specification))


def with_percents(out: Emitter, template: Value, given: Value) -> Value:
    """`template % given`, where that has one class."""
    return _filled(out, template, lambda text: _percent_pieces(out, text, given))


def _percent_pieces(out: Emitter, template: str, given: Value) -> Iterator[Value]:
    fields, end = list(_PERCENT_FIELD.finditer(template)), 0
    if any(field[4] for field in fields):
        raise Unsupported(_USE_F_STRING)
    values = _operands(out, given, sum(bool(field[3]) for field in fields))
    for field in fields:
        yield const(template[end : field.start()])
        (flag, width, code), end = field.groups()[:3], field.end()
        if code is None:
            yield const("%")
        elif code in "sr":
            yield formatted(out, next(values), code, const(("<" if flag == "-" else ">") + width.lstrip("0")))
        else:
            number = out.invoke(text_methods.int_for_template, next(values), const(code in "di"))
            side = {"-": "<", "0": "0"}.get(flag, "")
            yield formatted(out, number, "", const(side + width.lstrip("0") + code.replace("i", "d")))
    yield const(template[end:])


def _operands(out: Emitter, given: Value, count: int) -> Iterator[Value]:
    values = parts_of(given) if issubclass(out.class_of(given.kind), tuple) else [given]
    if values is None:
        out.fail_if(out.op(f"icmp ne i64 {heap.length(out, given)}, {count}"))
        values = [heap.peek(out, given, str(place)) for place in range(count)]
    return iter(values) if len(values) == count else out.fail()
