"""What can be told from a function's stack code alone, whatever the types."""

from __future__ import annotations

import functools
import inspect
import itertools
from collections.abc import Iterator
from types import CodeType

from parsearch.compiler.bytecode.instructions import JUMPS, Instruction, followers, stack_effect, successors
from parsearch.compiler.bytecode.stack_code import read
from parsearch.compiler.translate import masks


class Flow:
    def __init__(self, code: CodeType) -> None:
        self.instructions = instructions = read(code)
        self._after = [successors(instructions, index) for index in range(len(instructions))]
        self._followers = [followers(instructions, index) for index in range(len(instructions))]
        self.starts = {0} | {
            target
            for index, each in enumerate(instructions)
            for target in self._followers[index]
            if each.op in JUMPS or target != index + 1 or instructions[target].handler != each.handler
        }
        """Of the blocks, in each of which all instructions have one handler."""
        self.starts |= {each.handler.target for each in instructions if each.handler}
        self.order = self._reverse_postorder()
        """Of the starts. Only the jump that closes a loop goes to an earlier one."""
        self.bodies = self._bodies()
        """For the head of each loop, the starts of the blocks that can lead back to it."""
        self.loops = {head: self._assigned_in(body) for head, body in self.bodies.items()}
        """For the head of each loop, the variables that are assigned in it."""
        self.stored = {each.arg for each in instructions if each.op == "store"}
        self.live = self._liveness()
        self.depths = self._stack_depths()
        self.raises = self._doomed()
        """For each instruction from which every path raises, the indices of those `raise`s."""
        self.argument_lists = set(self._argument_lists())
        """The lists and dicts that are made only to become a tuple or a call's keywords."""
        self.rebound_inside = {name for name in code.co_cellvars if _is_rebound_inside(code, name)}
        self.after_capture = self._after_capture()
        """For each variable that an inner function uses, the instructions that can run once there is one."""
        self.keywords_as_dict = self._keywords_as_dict(code)
        """The name of the `**` parameter, if it is more than passed on."""

    @functools.cached_property
    def open_ended(self) -> set[int]:
        return masks.open_ended(self.instructions, self.starts)

    def _after_capture(self) -> dict[str, set[int]]:
        reached: dict[str, set[int]] = {}
        for index, (op, arg, *_) in enumerate(self.instructions):
            for name in arg[1] if op == "function" else ():
                waiting, seen = [index], reached.setdefault(name, set())
                while waiting:
                    if (each := waiting.pop()) not in seen:
                        seen.add(each)
                        waiting += self._followers[each]
        return reached

    def _keywords_as_dict(self, code: CodeType) -> str | None:
        if not code.co_flags & inspect.CO_VARKEYWORDS:
            return None
        name = parameter_names(code)[-1]
        pairs = itertools.pairwise(self.instructions)
        users = {after.op for each, after in pairs if each.op == "load" and each.arg == name}
        return name if users - {"update", "call_star"} or name in self.after_capture else None

    def end_of(self, start: int) -> int:
        while self._after[start] == (start + 1,) and start + 1 not in self.starts:
            start += 1
        return start

    def _reverse_postorder(self) -> list[int]:
        finished: list[int] = []
        seen, path = {0}, [(0, list(self._followers[self.end_of(0)]))]
        while path:
            targets = path[-1][1]
            if not targets:
                finished.append(path.pop()[0])
            elif (target := targets.pop()) not in seen:
                seen.add(target)
                path.append((target, list(self._followers[self.end_of(target)])))
        return finished[::-1]

    def _bodies(self) -> dict[int, set[int]]:
        rank = {start: place for place, start in enumerate(self.order)}
        sources: dict[int, list[int]] = {start: [] for start in self.order}
        for start in self.order:
            for target in self._followers[self.end_of(start)]:
                sources[target].append(start)
        bodies: dict[int, set[int]] = {}
        for head in self.order:
            if waiting := [start for start in sources[head] if rank[start] >= rank[head]]:
                body = bodies[head] = {head}
                while waiting:
                    if (start := waiting.pop()) not in body:
                        body.add(start)
                        waiting += sources[start]
        return bodies

    def _assigned_in(self, body: set[int]) -> set[str]:
        code = (each for start in body for each in self.instructions[start : self.end_of(start) + 1])
        return {each.arg for each in code if each.op in ("store", "delete")}

    def _liveness(self) -> list[frozenset[str]]:
        live: list[frozenset[str]] = [frozenset()] * len(self.instructions)
        has_changed = True
        while has_changed:
            has_changed = False
            for index in reversed(range(len(live))):
                (op, arg, _, _, handler), after = self.instructions[index], self._after[index]
                names = (
                    live[after[0]]
                    if len(after) == 1
                    else frozenset[str]().union(*map(live.__getitem__, after))
                )
                if op == "store":
                    names -= {arg}
                elif op in ("load", "delete", "function"):
                    names |= set(arg[1]) if op == "function" else {arg}
                if handler:
                    names |= live[handler.target]
                has_changed |= names != live[index]
                live[index] = names
        return live

    def _doomed(self) -> dict[int, frozenset[int]]:
        raises: dict[int, frozenset[int]] = {}
        for index in reversed(range(len(self.instructions))):
            op, after = self.instructions[index].op, self._after[index]
            if op == "raise":
                raises[index] = frozenset([index])
            elif op not in ("yield", "unsupported") and after and all(each in raises for each in after):
                raises[index] = frozenset[int]().union(*map(raises.__getitem__, after))
        return raises

    def _stack_depths(self) -> dict[int, int]:
        depths = {0: 0}
        for start in self.order:
            if handler := self.instructions[start].handler:
                depths[handler.target] = handler.depth + handler.has_spacer + 1
            for index in range(start, self.end_of(start) + 1):
                pops, pushes = stack_effect(self.instructions[index])
                for place, after in enumerate(self._after[index]):
                    is_exhausted = self.instructions[index].op == "next" and place == 1
                    depths[after] = depths[index] + (-1 if is_exhausted else pushes - pops)
        return depths

    def raised_by(self, index: int) -> Instruction | None:
        """The `global` or `const` that gives the class in `raise Full` or `raise Full(row)`."""
        depth = self.depths[index]
        for earlier in reversed(range(index)):
            if self.depths[earlier] < depth:
                first, second = [each for each in self.instructions[earlier:] if each.op != "null"][:2]
                return first if first.op in ("global", "const") and second.op != "attr" else None
        return None

    def _argument_lists(self) -> Iterator[int]:
        depths = self.depths

        def maker(index: int, depth: int, op: str) -> Iterator[int]:
            """The instruction that made the value which is `depth` high on the stack before `index`."""
            for earlier in reversed(range(index)):
                each = self.instructions[earlier]
                if depths[earlier] - stack_effect(each)[0] < depth and each.op not in JUMPS:
                    is_filled_by_loop = any(later.op == "next" for later in self.instructions[earlier:index])
                    if each.op.startswith(op) and not is_filled_by_loop:
                        yield earlier
                    return

        for index, (op, arg, *_) in enumerate(self.instructions):
            if op == "list_to_tuple":
                yield from maker(index, depths[index], "list")
            elif (op == "call_star" and arg) or (op == "function" and arg[3]):
                yield from maker(index, depths[index], "dict")


def parameter_names(code: CodeType) -> tuple[str, ...]:
    stars = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + stars]


def nested_codes(code: CodeType, name: str) -> Iterator[CodeType]:
    """The functions within `code`, at any depth, that use its variable `name`."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and name in inner.co_freevars:
            yield inner
            yield from nested_codes(inner, name)


def _is_rebound_inside(code: CodeType, name: str) -> bool:
    return any(
        each.op in ("store", "delete") and each.arg == name
        for inner in nested_codes(code, name)
        for each in read(inner)
    )


@functools.lru_cache(maxsize=4096)
def _flow(code: CodeType, *origin: str) -> Flow:
    return Flow(code)


def flow_of(code: CodeType) -> Flow:
    return _flow(code, code.co_filename, code.co_qualname)
