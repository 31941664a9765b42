"""Joins the translated functions into one module in LLVM's language."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from parsearch.compiler import runtime
from parsearch.compiler.inference.kinds import Node
from parsearch.compiler.machine_code import ENTRY_ARGUMENTS, FAULT
from parsearch.compiler.translate.builder import result_type
from parsearch.compiler.translate.unit import Origin, Unit, Version

_INLINE_LINES = {Origin.ENGINE: 5000, Origin.GAME: 5000, Origin.LIBRARY: 300}
_INLINE_COPY_WORDS = 16  # inlined, larger ones would take room in every frame of a recursion


def link(
    unit: Unit,
    entries: Mapping[str, Version],
    restorers: Sequence[tuple[Node, Version]],
    out_of_line: Collection[object],
) -> str:
    """Each entry becomes one for `LoadedCode.entry`. The functions in `out_of_line` are never inlined."""
    inlining = _choose_inlining([*entries.values(), *(version for _, version in restorers)], out_of_line)
    code = "\n".join(
        "\n".join([f"define internal fastcc {version.header} nounwind {choice} {{", *version.lines, "}"])
        for version, choice in inlining.items()
    )
    constants, containers = unit.constants.define(code)
    restoring = [
        (next(each for kind, each in restorers if kind == node), symbol) for node, symbol in containers
    ]
    return "\n".join(
        [
            runtime.GLOBALS,
            f"@settings = internal global [{unit.layout.settings_size} x i8] zeroinitializer, align 8",
            *constants,
            *(
                f"declare double @{name}({', '.join(['double'] * count)})"
                for name, count in unit.c_functions.items()
            ),
            runtime.FUNCTIONS,
            code,
            _start(restoring),
            *(_entry(name, version) for name, version in entries.items()),
            runtime.METADATA,
            *_alias_classes(unit),
        ]
    )


def _choose_inlining(roots: Iterable[Version], out_of_line: Collection[object]) -> dict[Version, str]:
    """Inline all that is small. LLVM's own choice takes the calls behind a few error checks for cold."""
    choices: dict[Version, str] = {}
    sizes: dict[Version, int] = {}

    def size_at_a_call(version: Version) -> int:
        if version not in sizes:
            is_kept_apart = getattr(version.body, "host", version.body) in out_of_line
            is_kept_apart |= version.room > _INLINE_COPY_WORDS
            sizes[version] = 0 if is_kept_apart else 1 << 30  # seen only by a recursive call
            size = len(version.lines) + sum(map(size_at_a_call, version.callees))
            is_inlined = size < _INLINE_LINES[version.origin] and not is_kept_apart
            sizes[version] = size if is_inlined else 0
            choices[version] = "alwaysinline" if is_inlined else "noinline" if is_kept_apart else ""
        return sizes[version]

    for root in roots:
        size_at_a_call(root)
    return choices


def _opening(name: str) -> str:
    arguments = ", ".join(f"i64 %a{number}" for number in range(ENTRY_ARGUMENTS))
    return f"""define i64 @"entry.{name}"(i64 %stack_bytes, ptr %struct, {arguments}) nounwind {{
  %slot = alloca i8
  %here = ptrtoint ptr %slot to i64
  %floor = sub i64 %here, %stack_bytes
  store i64 %floor, ptr @floor
  store i64 0, ptr @chosen_order
  store i64 0, ptr @order"""


def _entry(name: str, version: Version) -> str:
    arguments = ", ".join(
        ["ptr %struct", *(f"i64 %a{number}" for number in range(len(version.arguments) - 1))]
    )
    result = result_type(version.result.words)
    known: Any = getattr(version.result, "value", 0)
    return f"""{_opening(name)}
  %both = call fastcc {result} {version.symbol}({arguments})
  %status = extractvalue {result} %both, 0
  %result = {f"extractvalue {result} %both, 1" if version.result.words else f"add i64 0, {known}"}
  %fault = add i64 %status, {FAULT}
  %has_stopped = icmp ne i64 %status, 0
  %answer = select i1 %has_stopped, i64 %fault, i64 %result
  ret i64 %answer
}}"""


def _start(restoring: Sequence[tuple[Version, str]]) -> str:
    """The entry that takes the limits of the arena and the stream, and indexes constant sets and dicts."""
    lines = [_opening("start")]
    for number, names in enumerate([("start", "top"), ("end",), ("stream", "out"), ("stream_end",)]):
        lines.append(f"%p{number} = inttoptr i64 %a{number} to ptr")
        lines += [f"store ptr %p{number}, ptr @{name}" for name in names]
    lines.append("%status0 = add i64 0, 0")
    for number, (version, symbol) in enumerate(restoring):
        lines += [
            f"%both{number} = call fastcc {{i64}} {version.symbol}(ptr {symbol})",
            f"%own{number} = extractvalue {{i64}} %both{number}, 0",
            f"%status{number + 1} = or i64 %status{number}, %own{number}",
        ]
    return "\n".join([*lines, f"ret i64 %status{len(restoring)}", "}"])


def _alias_classes(unit: Unit) -> list[str]:
    """A board is also copied and compared word by word, so each field's class is a part of that of words."""
    unit.alias_note("words")
    words, lines = unit.alias_classes["words",] + 1, []
    for name, number in unit.alias_classes.items():
        parent = words if name[0] == "words" and len(name) > 1 else runtime.ALIAS_ROOT
        lines.append(f"!{number} = !{{!{number + 1}, !{number + 1}, i64 0}}")
        lines.append(f'!{number + 1} = !{{!"class {number}", !{parent}, i64 0}}')
    return lines
