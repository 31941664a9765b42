"""Writes one function as LLVM IR. It returns a status, 0 unless it stopped, and then its result's words."""

from __future__ import annotations

import contextlib
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn


class Dead(Exception):
    """The code being written cannot go on from here: it always stops, or is never reached."""


class Block:
    def __init__(self, name: str) -> None:
        self.name = name
        self.phis: list[Phi] = []
        self.lines: list[str] = []
        self.end = "unreachable"


class Phi:
    def __init__(self, name: str, kind: str) -> None:
        self.name, self.kind = name, kind
        self.sources: list[tuple[str, Block]] = []

    def __str__(self) -> str:
        sources = ", ".join(f"[{word}, %{block.name}]" for word, block in self.sources)
        return f"{self.name} = phi {self.kind} {sources}"


class Builder:
    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._names = 0
        self.entry = self.new_block()
        self.start = self.block = self.new_block()
        self.entry.end = f"br label %{self.start.name}"
        self._exit = self.new_block()
        self._returns: list[tuple[Block, Sequence[str]]] = []
        self.can_stop = False
        self._uncounted = 0

    def new_name(self) -> str:
        self._names += 1
        return f"%v{self._names}"

    def new_block(self) -> Block:
        self._blocks.append(Block(f"b{len(self._blocks)}"))
        return self._blocks[-1]

    def op(self, text: str) -> str:
        name = self.new_name()
        self.block.lines.append(f"{name} = {text}")
        return name

    def do(self, text: str) -> None:
        self.block.lines.append(text)

    def at_entry(self, text: str) -> str:
        name = self.new_name()
        self.entry.lines.append(f"{name} = {text}")
        return name

    def phi(self, block: Block, kind: str) -> Phi:
        block.phis.append(Phi(self.new_name(), kind))
        return block.phis[-1]

    def jump(self, target: Block) -> None:
        self.block.end = f"br label %{target.name}"

    def leave_for(self, target: Block) -> NoReturn:
        self.jump(target)
        raise Dead

    def branch(self, condition: str, hint: str = "") -> tuple[Block, Block]:
        """End the block, and go on in the first of the two new ones, for a true condition."""
        yes, no = self.new_block(), self.new_block()
        self.block.end = f"br i1 {condition}, label %{yes.name}, label %{no.name}{hint}"
        self.block = yes
        return yes, no

    def switch(self, word: str, numbers: Sequence[int]) -> list[Block]:
        """A block for each number. The last one takes every other number too."""
        blocks = [self.new_block() for _ in numbers]
        cases = " ".join(
            f"i64 {n}, label %{block.name}" for n, block in zip(numbers[:-1], blocks, strict=False)
        )
        self.block.end = f"switch i64 {word}, label %{blocks[-1].name} [{cases}]"
        return blocks

    def stop(self, status: object) -> NoReturn:
        self.can_stop = True
        self._returns.append((self.block, [str(status)]))
        self.leave_for(self._exit)

    def stop_if(self, condition: str, status: Callable[[], object]) -> None:
        if condition == "false":
            return
        _, onward = self.branch(condition, UNLIKELY)
        with contextlib.suppress(Dead):
            self.stop(status())
        self.block = onward

    @contextlib.contextmanager
    def when(self, condition: str, hint: str = "") -> Iterator[None]:
        _, onward = self.branch(condition, hint)
        with contextlib.suppress(Dead):
            yield
            self.jump(onward)
        self.block = onward

    @contextlib.contextmanager
    def loop(self, count: str) -> Iterator[str]:
        """Gives each index below `count`."""
        head = self.new_block()
        index = self.phi(head, "i64")
        index.sources.append(("0", self.block))
        self.jump(head)
        self.block = head
        _, onward = self.branch(self.op(f"icmp slt i64 {index.name}, {count}"))
        with contextlib.suppress(Dead):
            yield index.name
            index.sources.append((self.op(f"add nuw nsw i64 {index.name}, 1"), self.block))
            self.jump(head)
        self.block = onward

    @contextlib.contextmanager
    def as_one_line(self) -> Iterator[None]:
        """For code that LLVM mostly removes, so that it does not keep the function from being inlined."""
        block, count, uncounted = self.block, len(self._blocks), self._uncounted
        before = len(block.lines)
        yield
        added = sum(2 + len(each.phis) + len(each.lines) for each in self._blocks[count:])
        self._uncounted = uncounted + max(0, added + len(block.lines) - before - 1)

    def checkpoint(self) -> Callable[[], None]:
        """A function that takes back all that is written from here on."""
        block, lines = self.block, len(self.block.lines)
        lengths = [(part, len(part)) for part in self._growing()]

        def take_back() -> None:
            self.block, block.end = block, "unreachable"
            del block.lines[lines:]
            for part, length in lengths:
                del part[length:]

        return take_back

    def _growing(self) -> list[list[Any]]:
        return [self._blocks, self._returns]

    def offset(self, pointer: str, size: object) -> str:
        return pointer if size == 0 else self.op(f"getelementptr inbounds i8, ptr {pointer}, i64 {size}")

    def load(self, kind: str, pointer: str, offset: int = 0, note: str = "") -> str:
        return self.op(f"load {kind}, ptr {self.offset(pointer, offset)}, align 1{note}")

    def store(self, kind: str, word: object, pointer: str, offset: int = 0, note: str = "") -> None:
        self.do(f"store {kind} {word}, ptr {self.offset(pointer, offset)}, align 1{note}")

    def choose(self, condition: str, kind: str, yes: object, no: object) -> str:
        return str(yes) if yes == no else self.op(f"select i1 {condition}, {kind} {yes}, {kind} {no}")

    def copy_bytes(self, target: str, source: str, size: object) -> None:
        self.do(f"call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 false)")

    def finish(self, words: Sequence[str]) -> None:
        self._returns.append((self.block, ["0", *words]))
        self.jump(self._exit)

    def body(self, kinds: Sequence[str]) -> list[str]:
        """The function, whose result has words of these kinds. It has a piece for each line that counts."""
        # One `ret`, with a phi for each word: once it is inlined, LLVM cannot see through a phi of structs.
        self.block, result = self._exit, "undef"
        for place, kind in enumerate(["i64", *kinds] if self._returns else []):
            phi = self.phi(self._exit, kind)
            phi.sources = [
                (words[place] if place < len(words) else "undef", block) for block, words in self._returns
            ]
            result = self.op(f"insertvalue {result_type(kinds)} {result}, {kind} {phi.name}, {place}")
        self._exit.end = f"ret {result_type(kinds)} {result}"
        lines = []
        for block in self._blocks:
            lines += [f"{block.name}:", *map(str, block.phis), *block.lines, block.end]
        return ["\n".join(lines[: self._uncounted + 1]), *lines[self._uncounted + 1 :]]


UNLIKELY = ", !prof !0"


def result_type(kinds: Sequence[str]) -> str:
    return "{" + ", ".join(("i64", *kinds)) + "}"


def typed(kinds: Sequence[str], words: Sequence[str]) -> str:
    return ", ".join(f"{kind} {word}" for kind, word in zip(kinds, words, strict=False))


def float_literal(number: float) -> str:
    return "0x" + struct.pack(">d", number).hex().upper()
