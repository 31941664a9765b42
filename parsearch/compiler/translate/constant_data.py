"""Constants as LLVM writes them: words for a value, and a global for each list or object."""

from __future__ import annotations

import struct
from typing import Any

from parsearch.compiler import samples
from parsearch.compiler.inference import board_layout
from parsearch.compiler.inference.kinds import (
    BOOL,
    FLOAT,
    INT,
    LABELS_TAG,
    WIDE,
    Const,
    Int,
    Labels,
    Node,
    Tuple,
    Type,
    Union,
    is_tracked,
)
from parsearch.compiler.inference.widening import Inference
from parsearch.compiler.library.registry import StandIn
from parsearch.compiler.memory import signed
from parsearch.compiler.stops import Stop
from parsearch.compiler.translate.builder import float_literal

_Fields = list[tuple[str, str]]


class ConstantData:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._symbols: dict[tuple[int, int], str] = {}
        self._sources: dict[str, tuple[Any, Node]] = {}

    def words(self, value: Any, kind: Type) -> tuple[str, ...]:
        """`kind` must have been widened to hold the value."""
        if isinstance(kind, Const):
            return ()
        if isinstance(kind, Labels):
            return (str(self._inference.number_of(value)),)
        if isinstance(kind, Node):
            symbol = self._symbols.setdefault((id(value), id(kind.root)), f"@constant.{len(self._symbols)}")
            self._sources[symbol] = value, kind
            return (symbol,)
        if isinstance(kind, Union):
            return self._union_words(value, kind)
        value = samples.converted(value, self._inference.conversions)
        if isinstance(kind, Tuple):
            pairs = zip(samples.items_of(value) or (), kind.items, strict=True)
            return tuple(word for item, inner in pairs for word in self.words(item, inner))
        if kind is BOOL:
            return ("true" if value else "false",)
        if kind is FLOAT:
            return (float_literal(value),)
        if kind is WIDE:
            return (
                str(signed(value)),
                str(signed(value >> 64)),
                str(0 if value in WIDE.numbers else int(Stop.TOO_WIDE)),
            )
        return (str(signed(value)),) if isinstance(kind, Int) else ()

    def _union_words(self, value: Any, kind: Union) -> tuple[str, ...]:
        tag = self._inference.tag_in(kind, value, None)
        if tag == LABELS_TAG:
            words = [str(self._inference.number_of(value))]
        else:
            member, words = kind.members[tag], [str(tag)]
            for llvm, word in zip(member.words, self.words(value, member), strict=True):
                words.append(_as_i64(llvm, word))
        return (*words, *["0"] * (len(kind.words) - len(words)))

    def define(self, text: str) -> tuple[list[str], list[tuple[Node, str]]]:
        """The globals that `text` names, and those of them that must be restored, the innermost first."""
        lines: list[str] = []
        restored: list[tuple[Node, str]] = []
        defined: set[str] = set()

        def define_named(text: str) -> None:
            for number in dict.fromkeys(
                part[: len(part) - len(part.lstrip("0123456789"))] for part in text.split("@constant.")[1:]
            ):
                symbol = f"@constant.{number}"
                if symbol not in defined:
                    defined.add(symbol)
                    value, node = self._sources[symbol]
                    lines.append(
                        line := self._definition(
                            symbol, samples.converted(value, self._inference.conversions), node
                        )
                    )
                    define_named(line)
                    if hasattr(node.facts.kind, "STORED"):
                        restored.append((node, symbol))

        define_named(text)
        return lines, restored

    def _definition(self, symbol: str, value: Any, node: Node) -> str:
        if board_layout.is_fixed(node):
            fields = self._items(value, node)
        elif node.is_list:
            data = f"getelementptr inbounds (i8, ptr {symbol}, i64 {board_layout.LIST_BYTES})"
            fields = [
                *[("i64", "0")] * 2,
                *[("i64", str(len(value)))] * 2,
                ("ptr", data),
                *self._items(value, node),
            ]
        else:
            further = value.as_constant() if isinstance(value, StandIn) else {}
            fields = self._object(samples.attributes(value) | further, node)
        is_written = (
            is_tracked(node)
            or board_layout.is_marked(node)
            or hasattr(node.facts.kind, "STORED")
            or board_layout.TENDED in node.facts.flags
        )
        kinds = ", ".join(kind for kind, _ in fields)
        content = ", ".join(f"{kind} {word}" for kind, word in fields)
        storage = "global" if is_written else "constant"
        return f"{symbol} = internal {storage} <{{{kinds}}}> <{{{content}}}>, align 8"

    def _items(self, items: Any, node: Node) -> _Fields:
        item, code = node.item, board_layout.item_code(node)
        if isinstance(item, Int) and item is not WIDE:
            data = struct.pack(f"={len(items)}{(item is INT and code) or 'q'}", *map(signed, items))
            return [(f"[{len(data)} x i8]", 'c"' + "\\" * bool(data) + data.hex("\\") + '"')]
        if isinstance(item, Node) and board_layout.holds_in_place(node):
            return [field for row in items for field in self._items(row, item)]
        return [field for each in items for field in self._stored(each, item)]

    def _object(self, attributes: dict[str, Any], node: Node) -> _Fields:
        names = sorted(node.facts.fields)
        present = sum(1 << place for place, name in enumerate(names) if name in attributes)
        fields = [("i64", "0"), ("i64", "0"), ("i64", str(signed(present)))]
        for name in names:
            kind = node.facts.fields[name]
            blank = [(llvm, "zeroinitializer") for llvm in board_layout.stored_words(kind)]
            fields += self._stored(attributes[name], kind) if name in attributes else blank
        return fields

    def _stored(self, value: Any, kind: Type) -> _Fields:
        words = ({"true": "1", "false": "0"}.get(word, word) for word in self.words(value, kind))
        return list(zip(board_layout.stored_words(kind), words, strict=True))


def _as_i64(llvm: str, word: str) -> str:
    if llvm == "double":
        return str(signed(int(word, 16)))
    if llvm == "ptr":
        return f"ptrtoint (ptr {word} to i64)"
    return {"true": "1", "false": "0"}.get(word, word)
