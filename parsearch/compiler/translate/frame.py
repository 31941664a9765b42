"""Goes through a function's blocks once, each after all that lead to it, with a type for every value."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple, TypeVar

from parsearch.compiler import samples
from parsearch.compiler.bytecode.instructions import Handler, Instruction, stack_effect
from parsearch.compiler.inference.kinds import BOOL, NEVER, UNKNOWN, Const, Type
from parsearch.compiler.stops import Place, Stop, Unsupported
from parsearch.compiler.translate import conversions, exceptions, iterators, loop_shapes
from parsearch.compiler.translate.builder import Block, Dead
from parsearch.compiler.translate.operations import Operations
from parsearch.compiler.translate.traces import Turn, Use
from parsearch.compiler.translate.unit import Origin, Unit, Version
from parsearch.compiler.translate.values import NOTHING, POISON, Edge, Poisoned, Value, bundle
from parsearch.compiler.translate.variables import Again

Slot = str | int
"""A variable's name, or a place on the stack."""

Widenings = dict[Hashable, list[Type]]
"""For a slot at the head of a loop: each wider type that it was found to need."""

_Result = TypeVar("_Result")

_MOST_WIDENINGS = 40
_NO, _YES = Value(BOOL, ("false",)), Value(BOOL, ("true",))


class _Loop(NamedTuple):
    block: Block
    kinds: dict[Slot, Type]  # of what may change in it


class Frame(Operations):
    def __init__(self, unit: Unit, version: Version, widenings: Widenings, first_parameter: int = 0) -> None:
        super().__init__(unit, version, first_parameter)
        self._widenings = widenings
        self._arrivals: dict[int, list[tuple[Block, dict[Slot, Value]]]] = {}
        self._loops: dict[int, _Loop] = {}
        self.drains = unit.drains.get(version, {})  # see order_proof.py
        self._always_live.update(map(_is_draining, self.drains))

    def translate(self) -> None:
        if self.version.origin is Origin.GAME:
            exceptions.note_handlers(self.unit, self.flow, self.global_named)
        with self._path():
            self._move_to(0)
            self.open_scope()
            self.variables.update(dict.fromkeys(map(_is_draining, self.drains), _NO))
            self._go_to(0)
        for start in self.flow.order:
            if start in self._arrivals:
                with self._path():
                    self._move_to(start)
                    self.version.trace.enter(start)
                    self._open(start)
                    self._run(start)
        with self._path():
            self.close()

    def close(self) -> None:
        self.close_function()

    def leave(self, result: Value) -> None:
        self.exits.append((self.block, [result]))

    def may_change(self, slot: Slot, head: int) -> bool:
        return isinstance(slot, int) or slot in self.flow.loops[head] or slot == _is_draining(head)

    def slots_at(self, index: int) -> dict[Slot, Value]:
        return {**{name: self.value_of(name) for name in self.live_at(index)}, **dict(enumerate(self.stack))}

    def fill(self, slots: dict[Slot, Value]) -> None:
        self.variables = {slot: value for slot, value in slots.items() if isinstance(slot, str)}
        self.stack = [value for slot, value in slots.items() if isinstance(slot, int)]

    # Refusals

    def _move_to(self, index: int, line: int | None = None) -> None:
        self.position = index
        if self.version.origin is Origin.GAME:
            line = line or self.flow.instructions[index].line
            self.place = Place(self.code.co_filename, line, self.code.co_qualname, index)

    def _note(self, refusal: Unsupported) -> None:
        if self.version.origin is Origin.LIBRARY:
            raise refusal
        if not isinstance(refusal, Poisoned):
            self.unit.refusals[self.place, str(refusal)] = None

    @contextlib.contextmanager
    def _path(self) -> Iterator[None]:
        try:
            yield
        except Dead:
            pass
        except Unsupported as refusal:
            self._note(refusal)

    def _attempt(self, write: Callable[..., _Result], *arguments: Any) -> _Result | None:
        """One instruction. After a refusal the path goes on with None, so that the rest is looked at too."""
        instruction = self.flow.instructions[self.position]
        if (
            self.version.origin is not Origin.GAME and not instruction.handler
        ):  # most code, so it is spared the rest
            try:
                return write(*arguments)
            except Unsupported as refusal:
                self._note(refusal)
                return None
        variables, stack, take_back = dict(self.variables), self.stack[:], self.checkpoint()
        self.is_guarded = instruction.handler is not None
        try:
            return write(*arguments)
        except Unsupported as refusal:
            take_back()
            is_games = self.version.origin is Origin.GAME and not isinstance(refusal, Poisoned)
            if is_games and not self.unit.is_reached(self.code, instruction.offset):
                self.stop_with_advice(Stop.UNSUPPORTED, str(refusal))
            self._note(refusal)
            return None
        finally:
            self.is_guarded = False
            if self.caught and instruction.handler:
                self._go_to_handler(instruction.handler, variables, stack)

    def _go_to_handler(self, handler: Handler, variables: dict[str, Value], stack: list[Value]) -> None:
        here = self.block, self.variables, self.stack
        for block, exception in self.caught:
            self.block, self.variables = block, variables
            self.stack = [*stack[: handler.depth], *[NOTHING] * handler.has_spacer, exception]
            self._go_to(handler.target)
        self.caught.clear()
        self.block, self.variables, self.stack = here

    # Instructions

    def _run(self, index: int) -> None:
        while True:
            instruction = self.flow.instructions[index]
            if raises := self.flow.raises.get(index):
                self._skip_to_raise(index, raises)
            self._move_to(index)
            match instruction.op:
                case "return":
                    return self.leave(self.stack.pop())
                case "jump":
                    return self._go_to(instruction.arg)
                case "jump_if_true":
                    return self._branch(instruction.arg, index + 1)
                case "jump_if_false":
                    return self._branch(index + 1, instruction.arg)
                case "next":
                    return self._next(index + 1, instruction.arg)
            self._step(instruction)
            index += 1
            if index in self.flow.starts:
                return self._go_to(index)

    def _skip_to_raise(self, index: int, raises: frozenset[int]) -> None:
        """What only leads to an error that no handler takes, such as its message, need not be compiled."""
        self._move_to(index, self.flow.instructions[min(raises)].line)
        if not self.unit.caught or self.version.origin is Origin.ENGINE:
            self.fail()
        classes = {exceptions.class_named(self.flow.raised_by(each), self.global_named) for each in raises}
        if not any(kind is None or self.can_pass(kind) for kind in classes):
            self.fail()
        if self.version.origin is Origin.LIBRARY and len(classes) == 1 and (kind := classes.pop()):
            self.throw_value(bundle((), kind))

    def _step(self, instruction: Instruction) -> None:
        pops, pushes = stack_effect(instruction)
        height, trace = len(self.stack) - pops, self.version.trace
        operands = self.stack[height:]
        trace.is_tallying = instruction.op in loop_shapes.TALLY_OPS and loop_shapes.is_tally(
            self.flow, trace, self.position
        )
        result = self._attempt(self._operate, instruction, height)
        if result is None:
            if instruction.op == "raise":
                raise Dead
            result = [POISON] * pushes
            if instruction.op == "store":
                self.variables[instruction.arg] = POISON
        elif instruction.op in ("binary", "compare", "call") and isinstance(result, Value):
            trace.operations[self.position] = tuple(each.kind for each in (*operands, result))
        trace.is_tallying = False
        self.stack += [result] if isinstance(result, Value) else result

    def _operate(self, instruction: Instruction, height: int) -> Any:
        self.stack, operands = self.stack[:height], self.stack[height:]
        return getattr(self, "do_" + instruction.op)(instruction.arg, *operands) or ()

    def _branch(self, if_true: int, if_false: int) -> None:
        condition = self._attempt(lambda: conversions.condition(self, self.stack.pop())) or "undef"
        if condition in ("true", "false"):
            return self._go_to(if_true if condition == "true" else if_false)
        variables, stack = self.variables, self.stack
        value, *narrower = self.narrowings.get(condition, (POISON, POISON.kind, POISON.kind))
        for block, target, kind in zip(self.branch(condition), (if_true, if_false), narrower, strict=True):
            self.block, self.variables, self.stack = block, variables, stack
            if kind is not NEVER:
                if kind != value.kind:
                    self.replace(value, self.narrow(value, kind))
                with self._path():
                    self._go_to(target)
        return None

    def _next(self, body: int, end: int) -> None:
        exhausted, (*below, iterator) = self.new_block(), self.stack
        head, trace, variables = self.position, self.version.trace, dict(self.variables)
        is_loop = head in self.flow.loops
        if is_loop:
            trace.turns[head] = Turn(iterator.kind, NEVER, self.slots_at(head))
        with self._path():
            with trace.taking(reads=Use.STEPS if is_loop else Use.READS):
                step = self._attempt(iterators.advance, self, iterator, exhausted) or (POISON, POISON)
            if is_loop:
                trace.turns[head] = trace.turns[head]._replace(item=step[1].kind)
            self.stack = [*below, *step]
            self._go_to(body)
        self.block, self.stack, self.variables = exhausted, below, variables
        if head in self.drains:
            _, onward = self.branch(variables[_is_draining(head)].word)
            variables = {**variables, _is_draining(head): _NO}
            self.variables = dict(variables)
            with self._path():
                self._exit_after_draining(head)
            self.block, self.stack, self.variables = onward, below, variables
        self._go_to(end)

    # Draining

    def draining_loops(self) -> list[int]:
        """The heads of those around this block, the innermost first."""
        start, bodies = self.version.trace.start, self.flow.bodies
        heads = [head for head in self.drains if head != start and start in bodies[head]]
        return sorted(heads, key=lambda head: len(bodies[head]))

    def drain(self, head: int) -> None:
        *below, iterator = self.stack[: self.flow.depths[head]]
        self.stack = [*below, iterator if iterator.kind is UNKNOWN else iterators.abandoned(self, iterator)]
        self.variables = {**self.variables, _is_draining(head): _YES}
        self._arrive_at(head)

    def abandon(self) -> None:
        """In a generator whose user has left its loop."""
        heads = [head for head in self.draining_loops() if self.drains[head] is None]
        self.drain(heads[0]) if heads else self.leave(NOTHING)

    def _exit_after_draining(self, head: int) -> None:
        if (target := self.drains[head]) is None:
            return self.abandon()
        self.stack = [*self.stack, *[NOTHING] * (self.flow.depths[target] - len(self.stack))]
        return self._head_for(target)

    # Blocks

    def _go_to(self, target: int) -> None:
        self.version.trace.jumps.add((self.version.trace.start, target))
        self._head_for(target)

    def _head_for(self, target: int) -> None:
        for head in self.draining_loops() if self.drains and target not in self.flow.raises else ():
            if self.drains[head] is not None and target not in self.flow.bodies[head]:
                return self.drain(head)
        return self._arrive_at(target)

    def _arrive_at(self, target: int) -> None:
        slots = self.slots_at(target)
        if (loop := self._loops.get(target)) is None:
            self._arrivals.setdefault(target, []).append((self.block, slots))
            return
        joined = {slot: self.inference.join(kind, slots[slot].kind) for slot, kind in loop.kinds.items()}
        if wider := [slot for slot, kind in joined.items() if kind != loop.kinds[slot]]:
            for slot in wider:
                self._widen((target, slot), joined[slot])
            raise Again
        words = [word for slot, kind in joined.items() for word in self.coerce(slots[slot], kind).words]
        for phi, word in zip(loop.block.phis, words, strict=False):
            phi.sources.append((word, self.block))
        self.jump(loop.block)

    def _widen(self, where: Hashable, kind: Type) -> None:
        found = self._widenings.setdefault(where, [])
        if len(found) >= _MOST_WIDENINGS:
            raise Unsupported("a variable takes a new kind of value in each turn of this loop; use a list")
        found.append(kind)

    def _open(self, start: int) -> None:
        arrivals = self._arrivals.pop(start)
        self.block, slots = arrivals[0]
        if len(arrivals) > 1:
            edges: list[Edge] = [(block, list(values.values())) for block, values in arrivals]
            slots = dict(
                zip(slots, self.enter(self.new_block(), edges, self.joined_kinds(edges)), strict=True)
            )
        if start in self.flow.loops:
            kinds = {
                slot: self._in_loop(start, slot, slots[slot].kind)
                for slot in slots
                if self.may_change(slot, start)
            }
            loop = self._loops[start] = _Loop(self.new_block(), kinds)
            edge = self.block, [slots[slot] for slot in kinds]
            slots |= zip(
                kinds, self.enter(loop.block, [edge], list(kinds.values()), is_loop=True), strict=True
            )
        self.fill(slots)

    def _in_loop(self, head: int, slot: Slot, kind: Type) -> Type:
        if slot in self.flow.loops[head] and isinstance(kind, Const) and type(kind.value) in samples.NUMBERS:
            # It would stop being a constant anyway, at the cost of another try.
            is_games = self.version.origin is Origin.GAME
            kind = self.inference.of_number(kind.value) if is_games else self.inference.stored(kind)
        wider = self._widenings.get((head, slot))
        return self.inference.join(kind, wider[-1]) if wider else kind


def _is_draining(head: int) -> str:
    """The name of a variable."""
    return f".drains {head}"
