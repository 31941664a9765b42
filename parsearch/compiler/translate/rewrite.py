"""Rewrites a function's Numba IR before typing: constants, shifts, int methods and `raise`.

It works from bytecode, so a class typed at a prompt compiles too.
"""

from __future__ import annotations

import operator
import random
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from numba.core import ir, ir_utils

from parsearch.compiler import intrinsics
from parsearch.compiler.translate import primitives, standins
from parsearch.compiler.translate.lifting import Unsupported, lift_literal
from parsearch.compiler.translate.records import ABSENT, Record

_METHODS = {
    "bit_count": primitives.bit_count,
    "bit_length": primitives.bit_length,
    "clone": primitives.local_copy,
}
_NO_CONTAINERS = (
    "compiled code cannot build a list, set or dict; yield moves one by one, or use an array field"
)
_REFUSED = {
    "build_list": _NO_CONTAINERS,
    "build_set": _NO_CONTAINERS,
    "build_map": _NO_CONTAINERS,
    "make_function": "comprehensions, lambdas and inner functions cannot be compiled; write a for loop",
}
_NO_CHANCE = "a search needs the same answer every time, so compiled code has no random numbers"
_NO_TEXT = "compiled code has no text; use ints"
_BUILTINS_REFUSED = {
    **dict.fromkeys((list, set, frozenset, dict, tuple, sorted, bytearray), _NO_CONTAINERS),
    **dict.fromkeys((str, repr, format, hex, chr, ord), _NO_TEXT),
    bin: "compiled code has no text; count bits with number.bit_count()",
    print: "compiled code cannot print(); remove it, or search with compile=False (--plain) meanwhile",
    super: "super() cannot be compiled; call the base's method as Base.method(self)",
    type: "type() cannot be compiled; write self.NAME, or the class's own name",
    hash: "hash() cannot be compiled; combine the ints with arithmetic",
}
_LIBRARIES = ("builtins", "math", "numpy", "numba", "operator")


class Rewriter:
    def __init__(self, translator: Any, function_ir: Any, argument_types: Any, unsigned_shifts: bool) -> None:
        self._translator, self._ir, self._argument_types = translator, function_ir, argument_types
        right = primitives.shift_in_zeros if unsigned_shifts else primitives.shift_right
        self._shifts = {
            operator.lshift: primitives.shift_left,
            operator.ilshift: primitives.shift_left,
            operator.rshift: right,
            operator.irshift: right,
        }
        self._namespaces: dict[str, Any] = {}
        self._builtins: dict[str, Any] = {}
        self._ranges: set[str] = set()
        self._receivers: dict[str, tuple[Any, Any]] = {}
        self.place: Any = function_ir.loc

    def run(self) -> None:
        """Raises `Unsupported` with `place` set to the statement at fault."""
        for _, block in sorted(self._ir.blocks.items()):
            statements, block.body = block.body, []
            if isinstance(statements[-1], ir.Raise):  # the plain replay of a fault builds the real exception
                statements = [ir.StaticRaise(RuntimeError, None, statements[-1].loc)]
            for statement in statements:
                self.place = statement.loc
                if isinstance(statement, ir.Assign):
                    statement.value = self._rewrite(statement.value, statement.target, block)
                block.body.append(statement)
        self._ir._definitions = ir_utils.build_definitions(self._ir.blocks)

    def _rewrite(self, value: Any, target: Any, block: Any) -> Any:
        if isinstance(value, ir.Const):
            return ir.Const(lift_literal(value.value), value.loc)
        if isinstance(value, ir.Global | ir.FreeVar):
            return self._constant(value.name, value.value, target)
        if not isinstance(value, ir.Expr):
            return value
        if value.op in _REFUSED:
            raise Unsupported(_REFUSED[value.op])
        if value.op in ("binop", "inplace_binop") and value.fn in self._shifts:
            return self._call(self._shifts[value.fn], [value.lhs, value.rhs], block)
        if value.op == "unary" and value.fn is operator.invert:
            return self._call(primitives.invert, [value.value], block)
        if value.op == "getattr":
            return self._attribute(value, target)
        if value.op == "call" and value.func.name in self._receivers:
            primitive, receiver = self._receivers[value.func.name]
            return self._call(primitive, [receiver, *value.args], block)
        return self._plain_call(value, target, block) if value.op == "call" else value

    def _plain_call(self, call: Any, target: Any, block: Any) -> Any:
        if call.func.name in self._namespaces:
            name = self._namespaces[call.func.name].__name__
            raise Unsupported(f"compiled code cannot make a {name}; use ints, tuples of ints and for loops")
        builtin = self._builtins.get(call.func.name)
        if builtin is range:
            self._ranges.add(target.name)
        takes_one = len(call.args) == 1 and not call.kws and not call.vararg
        if takes_one and builtin in standins.OF_ONE_ITERABLE:
            of_range = builtin is reversed and call.args[0].name in self._ranges
            standin = standins.reversed_range if of_range else standins.OF_ONE_ITERABLE[builtin]
            return self._call(self._translator.lift(standin), call.args, block)
        if builtin in (sum, any, all, reversed):
            raise Unsupported(f"{builtin.__name__}() takes one argument in compiled code")
        return call

    def _constant(self, name: str, value: Any, target: Any) -> Any:
        if value is ir.UNDEFINED:
            raise Unsupported(f"{name} is not defined")
        if isinstance(value, FunctionType) and value.__module__ == intrinsics.__name__:
            return ir.Global(name, getattr(primitives, value.__name__), self.place)
        if _is_random(value):
            return self._refused_if_reached(_NO_CHANCE)
        if isinstance(value, type | BuiltinFunctionType):
            if value in _BUILTINS_REFUSED:
                return self._refused_if_reached(_BUILTINS_REFUSED[value])
            self._builtins[target.name] = value
            if value in (sum, any, all, reversed):
                return ir.Const(None, self.place)
        if isinstance(value, type | ModuleType):
            home = value.__module__ if isinstance(value, type) else value.__name__
            if home.partition(".")[0] not in _LIBRARIES:
                self._namespaces[target.name] = value
                return ir.Const(None, self.place)
        value = self._translator.lift(value)
        return ir.Const(value, self.place) if isinstance(value, int) else ir.Global(name, value, self.place)

    def _refused_if_reached(self, advice: str) -> Any:
        """A global that Numba cannot type, named by the advice. Under `if DEBUG:` it is dropped unseen."""
        return ir.Global(f"<{advice}>", object(), self.place)

    def _attribute(self, access: Any, target: Any) -> Any:
        owner, name = access.value, access.attr
        if owner.name in self._namespaces:
            return self._constant(name, getattr(self._namespaces[owner.name], name, ir.UNDEFINED), target)
        if name == "random" and isinstance(self._ir._definitions[owner.name][0], ir.Global):  # NumPy's
            return self._constant(name, random, target)
        if name in _METHODS:
            self._receivers[target.name] = _METHODS[name], owner
            return ir.Const(None, self.place)
        # A constant known now lets Numba drop the branches that a game does not use.
        record = self._record_in(owner)
        if record is not None and record.constant(name) is not ABSENT:
            return self._constant(name, record.constant(name), target)
        return access

    def _record_in(self, variable: Any) -> Record | None:
        """The type of a variable that only ever holds an argument that is a record, or a part of one."""
        definitions, kind = self._ir._definitions[variable.name], None
        source = definitions[0] if len(definitions) == 1 else None
        if isinstance(source, ir.Arg):
            kind = self._argument_types[source.index]
        elif isinstance(source, ir.Expr) and source.op == "getattr":
            whole = self._record_in(source.value) if source.value.name != variable.name else None
            kind = whole.parts[source.attr].kind if whole and source.attr in whole.parts else None
        return kind if isinstance(kind, Record) else None

    def _call(self, primitive: Any, arguments: list[Any], block: Any) -> Any:
        function = block.scope.redefine("$primitive", self.place)
        block.body.append(ir.Assign(ir.Global("primitive", primitive, self.place), function, self.place))
        return ir.Expr.call(function, arguments, (), self.place)


def _is_random(value: Any) -> bool:
    return value is random or isinstance(getattr(value, "__self__", None), random.Random)
