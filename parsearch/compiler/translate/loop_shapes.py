"""Whether a `for` loop leaves the same in its variables, and exits alike, for any order of its items."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from parsearch.compiler.bytecode.instructions import JUMPS, stack_effect
from parsearch.compiler.inference.kinds import BOOL, NULL, Const, Int, Node, Type, Union, identity_of
from parsearch.compiler.library.sets import FrozenSet, Set
from parsearch.compiler.translate.flow import Flow
from parsearch.compiler.translate.traces import Trace

_FAMILIES = {"+": "+", "-": "+", "*": "*", "|": "|", "&": "&", "^": "^"}  # within each, the steps commute
_EXTREMES: dict[Type, str] = {Const(min): "<", Const(max): ">"}
_TALLY_READS = {"item": [("copy", 2), ("copy", 2)], "attr": [("copy", 1)]}  # with the code before them
_TALLY_WRITES = {"set_item": [("swap", 3), ("swap", 2)], "set_attr": [("swap", 2)]}
TALLY_OPS = {*_TALLY_READS, *_TALLY_WRITES}
_IN_PLACE = "changes the container, and leaves the variable as it is"


class LoopShape:
    def __init__(self, flow: Flow, trace: Trace, head: int) -> None:
        self._flow, self._trace, self._head = flow, trace, head
        self.starts = flow.bodies[head]
        self.indices = sorted(
            index for start in self.starts for index in range(start, flow.end_of(start) + 1)
        )
        leaving = sorted(
            (start, target)
            for start, target in trace.jumps
            if start in self.starts and start != head and target not in self.starts
        )
        self.may_raise = any(target in flow.raises for _, target in leaving)
        self._exits = [(start, target) for start, target in leaving if target not in flow.raises]
        self.exit = self._exits[0][1] if self._exits else None
        """Where it may go before its items are used up."""

    @property
    def has_handlers(self) -> bool:
        return any(self._flow.instructions[index].handler for index in self.indices)

    # Early exits

    @property
    def exits_alike(self) -> bool:
        """Whether what follows an early exit is the same, whichever exit and item it was."""
        assigned = self._flow.loops[self._head]
        return len({self._sequel(target) for _, target in self._exits}) <= 1 and all(
            self._holds_only_iterators(start, target) and assigned.isdisjoint(self._flow.live[target])
            for start, target in self._exits
        )

    def _holds_only_iterators(self, start: int, target: int) -> bool:
        """Of what the loop has put on the stack."""
        flow = self._flow
        open_loops = [
            head for head in self._trace.turns if head != start and start in flow.bodies.get(head, ())
        ]
        inner = self.starts.intersection(open_loops) - {self._head}
        return flow.depths[target] - flow.depths[self._head] == len(inner)

    def _sequel(self, index: int) -> tuple[Hashable, ...]:
        """The code from here, as far as it runs straight on, without the dropping of iterators."""
        flow, base = self._flow, self._flow.depths[self._head] - 1
        left, found, seen = flow.depths[index] - base, list[Hashable](), set[int]()
        while index not in seen:
            seen.add(index)
            op, arg, *_, handler = flow.instructions[index]
            above = flow.depths[index] - base - left
            if handler or (op in JUMPS and op != "jump"):
                break
            if op == "return":
                return tuple(found)
            if op == "jump":
                index = arg
            elif left and (op, above) == ("pop", 0):
                index, left = index + 1, left - 1
            elif left and (op, arg, above) == ("swap", 2, 1) and flow.instructions[index + 1].op == "pop":
                index, left = index + 2, left - 1
            elif index in flow.raises:
                break
            else:
                found.append((op, identity_of(arg) if op == "const" else arg))
                index += 1
        return (*found, index)

    # Variables

    @property
    def variables_commute(self) -> bool:
        return all(map(self._commutes, self._flow.loops[self._head] & self._flow.live[self._head]))

    def _commutes(self, name: str) -> bool:
        """What lasts from turn to turn must be a total or a flag, and not be read for anything else."""
        stores, uses = [], set()
        for index in self.indices:
            op, arg, *_ = self._flow.instructions[index]
            if op == "store" and arg == name:
                stores.append(index)
            elif (op in ("load", "delete") and arg == name) or (op == "function" and name in arg[1]):
                uses.add(index)
        if not self._flow.starts.isdisjoint(stores):  # the value may come from anywhere
            return False
        sources = [self._flow.instructions[index - 1] for index in stores]
        if all(each.op == "const" for each in sources):
            return not uses and len({identity_of(each.arg) for each in sources}) == 1
        steps = [next(self._steps(name, index - 1), (None, -1)) for index in stores]
        families = {family for family, _ in steps}
        if families == {_IN_PLACE}:
            return True
        return len(families) == 1 and None not in families and uses == {load for _, load in steps}

    def _steps(self, name: str, index: int) -> Iterator[tuple[str, int]]:
        """If the instruction combines the variable with something: how, and where it was loaded."""
        op, symbol, *_ = self._flow.instructions[index]
        if op == "load" and symbol != name:
            yield from self._records(name, index)
        if index not in self._trace.operations:
            return
        *operands, result = (kind for kind in self._trace.operations[index] if kind != NULL)
        family, places = None, [0, 1]
        if op == "call" and symbol == (2, ()) and operands[0] in _EXTREMES:
            family = _EXTREMES[operands[0]] if all(map(_is_int, operands[1:])) else None
        elif op == "binary" and all(map(_is_whole, operands)):
            family = _FAMILIES.get(symbol.removesuffix("="))
            places = places[: 1 if symbol.startswith("-") else 2]
        elif op == "binary" and _is_in_place(symbol, operands, result):
            family, places = _IN_PLACE, places[:1]
        for place in places:
            load = self._origin(index, self._flow.depths[index] - 2 + place)
            if family and load is not None and self._flow.instructions[load][:2] == ("load", name):
                yield family, load

    def _records(self, name: str, index: int) -> Iterator[tuple[str, int]]:
        """Likewise for `if value > name: name = value`, whose second `value` is loaded here."""
        code = self._flow.instructions
        is_negated = code[index - 2][:2] == ("jump_if_true", index) and code[index - 1].op == "jump"
        test = index - 2 - is_negated
        if (
            test < 2
            or code[test].op != "compare"
            or not (is_negated or code[index - 1].op == "jump_if_false")
        ):
            return
        jumps = [each.arg for place, each in enumerate(code) if each.op in JUMPS and place != test + 1]
        if any(test - 2 < target <= index for target in jumps):
            return
        loaded, symbol = [each[:2] for each in code[test - 2 : test]], code[test].arg.removesuffix("=")
        value, own = code[index][:2], ("load", name)
        goes_on_alike = self._landing(code[index - 1].arg) == self._landing(index + 2)
        if (
            goes_on_alike
            and symbol in ("<", ">")
            and all(map(_is_int, self._trace.operations.get(test, [NULL] * 2)[:2]))
        ):
            if loaded == [value, own]:
                yield symbol, test - 1
            elif loaded == [own, value]:
                yield "<" if symbol == ">" else ">", test - 2

    def _landing(self, index: int) -> int:
        """Where the jumps from here lead, which all go forward but for one to the head of a loop."""
        while self._flow.instructions[index].op == "jump" and index not in self._flow.loops:
            index = self._flow.instructions[index].arg
        return index

    def _origin(self, index: int, slot: int) -> int | None:
        """The one instruction that fills this place of the stack, if only `index` then looks there."""
        flow = self._flow
        for earlier in reversed(range(index)):
            each = flow.instructions[earlier]
            reach = each.arg if each.op in ("copy", "swap") else stack_effect(each)[0]
            if earlier not in flow.depths or flow.depths[earlier] - reach <= slot:
                jumps = (place for place, jump in enumerate(flow.instructions) if jump.op in JUMPS)
                is_entered = any(
                    earlier < flow.instructions[place].arg <= index and not earlier < place < index
                    for place in jumps
                )
                return earlier if flow.depths.get(earlier) == slot and not is_entered else None
        return None


def is_tally(flow: Flow, trace: Trace, index: int) -> bool:
    """Whether it reads the target of an augmented assignment, or writes that of a `+=` or `-=` of ints."""
    code, op = flow.instructions, flow.instructions[index].op
    before = _TALLY_READS.get(op) or _TALLY_WRITES.get(op)
    if not before or code[index - 1][:2] != before[-1] or code[index - len(before)][:2] != before[0]:
        return False
    if op in _TALLY_READS:
        return True
    operator = index - len(before) - 1
    is_sum = code[operator][:2] in (("binary", "+="), ("binary", "-="))
    return is_sum and all(map(_is_whole, trace.operations.get(operator, [NULL])))


def _is_int(kind: Type) -> bool:
    return isinstance(kind, Int) or (isinstance(kind, Const) and type(kind.value) is int)


def _is_whole(kind: Type) -> bool:
    if isinstance(kind, Union):
        return all(map(_is_whole, kind.inner))
    return _is_int(kind) or kind in (BOOL, Const(True), Const(False))


def _is_in_place(symbol: str, operands: Sequence[Type], result: Type) -> bool:
    left, right = (kind.facts.kind if isinstance(kind, Node) else None for kind in operands)
    is_for_sets = (symbol, left) == ("|=", Set) and right in (Set, FrozenSet)
    return result == operands[0] and (is_for_sets or (symbol, left) == ("+=", list))
