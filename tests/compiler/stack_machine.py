"""A reference interpreter of the stack code, on plain Python values."""

import builtins
import inspect
import operator
from collections.abc import Mapping, Sequence
from types import CellType, FunctionType

from parsearch.compiler.bytecode.instructions import stack_effect, successors
from parsearch.compiler.bytecode.stack_code import read

NULL = object()

ARITHMETIC = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
    "<<": "lshift", ">>": "rshift", "&": "and", "|": "or", "^": "xor", "@": "matmul",
}  # fmt: skip
BINARY = {symbol: getattr(operator, f"__{name}__") for symbol, name in ARITHMETIC.items()}
BINARY |= {f"{symbol}=": getattr(operator, f"__i{name}__") for symbol, name in ARITHMETIC.items()}
COMPARE = {
    "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">": operator.gt,
    ">=": operator.ge, "is": operator.is_, "is not": operator.is_not,
    "in": lambda a, b: a in b, "not in": lambda a, b: a not in b,
}  # fmt: skip
UNARY = {"-": operator.neg, "+": operator.pos, "~": operator.invert, "not": operator.not_}
CONVERT = {"": lambda value: value, "s": str, "r": repr, "a": ascii}


def match_class(count, subject, cls, keyword_names):
    if not isinstance(subject, cls):
        return None
    if count and cls in (int, str, float, bool, tuple, list):
        return (subject,)
    names = getattr(cls, "__match_args__", ())[:count] + keyword_names
    if all(hasattr(subject, name) for name in names):
        return tuple(getattr(subject, name) for name in names)
    return None


def match_keys(subject, keys):
    return tuple(subject[key] for key in keys) if all(key in subject for key in keys) else None


def unpack(count, sequence):
    items = list(sequence)
    assert len(items) == count
    return items[::-1]


def unpack_star(counts, sequence):
    items = list(sequence)
    start, end = counts[0], len(items) - counts[1]
    return [*items[:start], items[start:end], *items[end:]][::-1]


# Each takes the argument and the popped values.
PUSHING_ONE = {
    "const": lambda value: value,
    "import": lambda name, level, names: __import__(name, None, None, names, level),
    "null": lambda _: NULL,
    "attr": lambda name, owner: getattr(owner, name),
    "super": lambda _, function, cls, instance: function(cls, instance),
    "item": lambda _, owner, key: owner[key],
    "slice": lambda _, start, stop, step: slice(start, stop, step),
    "binary": lambda symbol, a, b: BINARY[symbol](a, b),
    "compare": lambda symbol, a, b: COMPARE[symbol](a, b),
    "unary": lambda symbol, a: UNARY[symbol](a),
    "tuple": lambda _, *items: items,
    "list": lambda _, *items: list(items),
    "set": lambda _, *items: set(items),
    "dict": lambda _, *items: dict(zip(items[::2], items[1::2], strict=True)),
    "dict_with_keys": lambda _, *items: dict(zip(items[-1], items[:-1], strict=True)),
    "list_to_tuple": lambda _, items: tuple(items),
    "format": lambda conversion, value, spec: format(CONVERT[conversion](value), spec),
    "join": lambda _, *texts: "".join(texts),
    "iter": lambda _, iterable: iter(iterable),
    "match_class": match_class,
}
PUSHING_SEVERAL = {
    "unpack": unpack,
    "unpack_star": unpack_star,
    "is_sequence": lambda _, x: (x, isinstance(x, Sequence) and not isinstance(x, str | bytes)),
    "is_mapping": lambda _, x: (x, isinstance(x, Mapping)),
    "length": lambda _, x: (x, len(x)),
    "is_caught": lambda _, error, classes: (error, isinstance(error, classes)),
    "match_keys": lambda _, subject, keys: (subject, keys, match_keys(subject, keys)),
}
PUSHING_NONE = {
    "pop": lambda _, value: None,
    "set_attr": lambda name, value, owner: setattr(owner, name, value),
    "set_item": lambda _, value, owner, key: operator.setitem(owner, key, value),
    "delete_item": lambda _, owner, key: operator.delitem(owner, key),
}


def interpreted(function):
    """The same function, run from its stack code, as are the functions that it defines."""
    code = function.__code__

    def run(*args, **keywords):
        bound = inspect.signature(function, follow_wrapped=False).bind(*args, **keywords)
        bound.apply_defaults()
        # `inspect` renames a comprehension's argument.
        cells = {name.replace("implicit0", ".0"): CellType(value) for name, value in bound.arguments.items()}
        cells.update(zip(code.co_freevars, function.__closure__ or (), strict=True))
        steps = Frame(function, cells).run()
        if code.co_flags & inspect.CO_GENERATOR:
            return steps
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value
        raise AssertionError("yield outside a generator")

    return run


class Frame:
    def __init__(self, function, cells):
        self.code, self.globals, self.cells = function.__code__, function.__globals__, cells

    def cell(self, name):
        return self.cells.setdefault(name, CellType())

    def call(self, first, second, args, keywords):
        function, *args = [value for value in (first, second) if value is not NULL] + list(args)
        if function is super and not args:
            args = [self.cells[name].cell_contents for name in ("__class__", self.code.co_varnames[0])]
        return function(*args, **keywords)

    def define(self, arg, popped):
        code, captured, has_defaults, has_keyword_defaults = arg
        defaults = popped[0] if has_defaults else None
        function = FunctionType(code, self.globals, None, defaults, tuple(map(self.cell, captured)))
        function.__kwdefaults__ = popped[-1] if has_keyword_defaults else None
        return interpreted(function)

    def run(self):
        instructions, stack, index = read(self.code), [], 0
        while True:
            op, arg, _, _, handler = instruction = instructions[index]
            index += 1
            pops, pushes = stack_effect(instruction)
            before, popped = stack[:], [stack.pop() for _ in range(pops)][::-1]
            depth = len(stack)
            try:
                match op:
                    case "jump" | "jump_if_true" | "jump_if_false":
                        if op == "jump" or bool(popped[0]) == (op == "jump_if_true"):
                            index = arg
                    case "next":
                        item = next(popped[0], NULL)
                        if item is NULL:
                            index = arg
                            continue
                        stack += [popped[0], item]
                    case "yield":
                        stack.append((yield popped[0]))
                    case "return":
                        return popped[0]
                    case "raise":
                        raise popped[0]
                    case _:
                        self.step(op, arg, popped, stack)
            except Exception as error:
                if handler is None:
                    raise
                stack, index = [*before[: handler.depth], *[None] * handler.has_spacer, error], handler.target
                continue
            assert len(stack) == depth + pushes, instruction

    def step(self, op, arg, popped, stack):
        match op:
            case "global":
                stack.append(self.globals[arg] if arg in self.globals else getattr(builtins, arg))
            case "copy":
                stack.append(stack[-arg])
            case "swap":
                stack[-1], stack[-arg] = stack[-arg], stack[-1]
            case "load":
                stack.append(self.cell(arg).cell_contents)
            case "store":
                self.cell(arg).cell_contents = popped[0]
            case "delete":
                del self.cell(arg).cell_contents
            case "append" | "extend" | "add" | "update":
                getattr(stack[-arg], op)(popped[0])
            case "insert":
                stack[-arg][popped[0]] = popped[1]
            case "call":
                first, second, *args = popped
                positional = arg[0] - len(arg[1])
                keywords = dict(zip(arg[1], args[positional:], strict=True))
                stack.append(self.call(first, second, args[:positional], keywords))
            case "call_star":
                stack.append(self.call(*popped[:3], popped[3] if arg else {}))
            case "function":
                stack.append(self.define(arg, popped))
            case _ if op in PUSHING_ONE:
                stack.append(PUSHING_ONE[op](arg, *popped))
            case _ if op in PUSHING_SEVERAL:
                stack += PUSHING_SEVERAL[op](arg, *popped)
            case _:
                PUSHING_NONE[op](arg, *popped)


def check_depths(code):
    """Every instruction is reached, always at one depth, and reaches no further down than that."""
    instructions = read(code)
    depths, pending = {0: 0}, [0]
    while pending:
        index = pending.pop()
        op, arg, line, _, handler = instructions[index]
        place = code.co_filename, line, op
        pops, pushes = stack_effect(instructions[index])
        reach = arg if op in ("copy", "swap", "append", "extend", "add", "update", "insert") else 0
        assert depths[index] >= pops + reach, place
        assert op != "return" or depths[index] == 1, place
        edges = [
            (successor, depths[index] - pops + (0 if op == "next" and edge else pushes))
            for edge, successor in enumerate(successors(instructions, index))
        ]
        if handler:
            assert depths[index] >= handler.depth, place
            edges.append((handler.target, handler.depth + handler.has_spacer + 1))
        for successor, depth in edges:
            if successor not in depths:
                pending.append(successor)
            assert depths.setdefault(successor, depth) == depth, place
    assert len(depths) == len(instructions), code
