"""A function's variables.

An inner function takes the values that it uses with it. Only a variable that is assigned while such a copy
may still be in use lies in the arena, in a `Cell` that all share.
"""

from __future__ import annotations

from types import CodeType
from typing import Any

from parsearch.compiler.inference import kinds
from parsearch.compiler.inference.kinds import UNBOUND, Cell, Generator, Node, Type
from parsearch.compiler.stops import Unsupported
from parsearch.compiler.translate import heap, literals
from parsearch.compiler.translate.attributes import bound
from parsearch.compiler.translate.flow import flow_of, nested_codes, parameter_names
from parsearch.compiler.translate.unit import Origin, Routine, Unit, Version
from parsearch.compiler.translate.values import Value, const, role_of
from parsearch.compiler.translate.writer import Writer

UNASSIGNED = Value(UNBOUND)
_CONTENT = "content"


class Again(Exception):
    """The function must be translated from its start, with what has been learned about it."""


class Variables(Writer):
    def __init__(self, unit: Unit, version: Version, first_parameter: int) -> None:
        super().__init__(unit, version, first_parameter)
        self.routine: Routine = version.body
        self.code = self.routine.code
        self.flow = flow_of(self.code)
        self.stack: list[Value] = []
        captured = () if self.code is self.routine.host.__code__ else self.code.co_freevars
        names = (*captured, *parameter_names(self.code))
        self.variables = dict(zip(names, self.arguments, strict=True))
        self._always_live = {*self.code.co_freevars, *version.shared_variables, *self.flow.rebound_inside}
        if "__class__" in self.code.co_freevars:  # for `super()`
            self._always_live.update(self.code.co_varnames[:1])

    def open_scope(self) -> None:
        if self.code is self.routine.host.__code__:
            for name, outer in zip(self.code.co_freevars, self.routine.host.__closure__ or (), strict=True):
                self.variables[name] = _content_of(outer)
        if (name := self.flow.keywords_as_dict) and self.version.origin is Origin.GAME:
            keywords = literals.keywords_in(self.variables[name])
            self.position = -1  # a site of its own
            self.variables[name] = literals.new_dict(
                self, list(map(const, keywords)), [*keywords.values()], False
            )
        shared = tuple(sorted(self.version.shared_variables | self.flow.rebound_inside))
        for name in shared:
            cell = heap.new_object(self, self.inference.node_at((self.version, name, shared), Cell))
            heap.set_field(self, cell, _CONTENT, self.variables.get(name, UNASSIGNED))
            self.variables[name] = cell

    def live_at(self, index: int) -> list[str]:
        return sorted(self.flow.live[index] | self._always_live)

    def value_of(self, name: str) -> Value:
        """Or its cell, and perhaps not assigned."""
        return self.variables.get(name, UNASSIGNED)

    def read(self, name: str) -> Value:
        value = self.value_of(name)
        if is_cell(value):
            return bound(self, heap.get_field(self, value, _CONTENT))
        self.variables[name] = bound(self, value)
        return self.variables[name]

    def assign(self, name: str, value: Value) -> None:
        value = self.shareable(value)
        if is_cell(cell := self.value_of(name)):
            heap.set_field(self, cell, _CONTENT, value)
        elif name in self.code.co_freevars:
            raise Unsupported(f"`{name}` outlives the search, so it cannot change; keep it in an attribute")
        elif self._is_copy_in_use(name, value):
            # Python would give each run of a comprehension a cell of its own.
            if "#" in name and sum(name in assigned for assigned in self.flow.loops.values()) > 1:
                raise Unsupported(
                    "this function outlives its turn of the loop; pass the variable as a default"
                )
            assert name not in self.version.shared_variables  # or the tries would never end
            self.version.shared_variables.add(name)
            raise Again
        else:
            self.variables[name] = value

    def shareable(self, value: Value) -> Value:
        """The library takes care to use each iterator only once."""
        return heap.boxed(self, value) if self.version.origin is Origin.GAME else value

    def replace(self, old: Value, new: Value) -> None:
        self.variables = {name: new if value == old else value for name, value in self.variables.items()}
        self.stack = [new if value == old else value for value in self.stack]

    def _is_copy_in_use(self, name: str, new: Value) -> bool:
        if self.position not in self.flow.after_capture.get(name, ()):
            return False
        users = set(nested_codes(self.code, name.partition("#")[0]))
        others = [self.value_of(other) for other in self.live_at(self.position + 1) if other != name]
        holders = [value.kind for value in (new, *others, *self.stack, *self.arguments)]
        return any(_code_of(kind) in users for kind in kinds.reachable([*holders, *self.yielded()]))

    def yielded(self) -> list[Type]:
        return []


def is_cell(value: Value) -> bool:
    return isinstance(value.kind, Node) and value.kind.facts.kind is Cell


def _content_of(cell: Any) -> Value:
    try:
        return const(cell.cell_contents)
    except ValueError:
        return UNASSIGNED


def _code_of(kind: Any) -> CodeType | None:
    if isinstance(kind, Generator):
        return kind.call.body.code  # type: ignore[no-any-return]
    return kind.form.detail.routine.code if role_of(kind) == "closure" else None
