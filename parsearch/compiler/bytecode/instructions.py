"""The stack code that the rest of the compiler reads in place of CPython's bytecode.

The top of the stack is at the right. A target is an index into the function's instructions.

Operation       Argument                   Stack
--------------  -------------------------  ---------------------------------------------------------
const           value                      -> v
null                                       -> NULL (a marker, never a value)
global          name                       -> v (builtins too)
import          name                       level names -> module
pop                                        v ->
copy            n                          -> the nth from the top, which is the first
swap            n                          exchanges the top and the nth from the top

load            name                       -> v (local, cell and free variables alike)
store           name                       v ->
delete          name

attr            name                       o -> v
set_attr        name                       v o ->
super                                      super cls self -> proxy
item                                       o k -> v
set_item                                   v o k ->
delete_item                                o k ->
slice                                      start stop step -> s (a constant slice may be a `const`)

binary          "+", "+=", ...             a b -> v
compare         "<", "is not", "in", ...   a b -> v
unary           "-", "+", "~" or "not"     a -> v

tuple list set  n                          v1 ... vn -> container
dict            n                          k1 v1 ... kn vn -> d
dict_with_keys  n                          v1 ... vn keys -> d
append extend   n                          x -> (into the list that is then nth from the top)
add update      n                          x -> (likewise a set, or for `update` also a dict)
insert          n                          k v -> (likewise a dict)
list_to_tuple                              list -> tuple
format          "", "s", "r" or "a"        value spec -> text
join            n                          text1 ... textn -> text
unpack          n                          sequence -> vn ... v1
unpack_star     (before, after)            sequence -> vn ... list ... v1

call            (count, keyword names)     a b arguments... -> v
call_star       has keywords               a b sequence [keywords] -> v
function        (code, captured names,     [defaults] [keyword defaults] -> f
                has defaults,
                has keyword defaults)

iter                                       x -> iterator
next            target                     iterator -> iterator item, or pops it and jumps at the end
yield                                      v -> None

jump            target
jump_if_true    target                     v ->
jump_if_false   target                     v ->
return                                     v ->
raise           n, which is 0 or 1         v -> (with 0, nothing can catch it)
is_caught                                  exception classes -> exception bool

is_sequence                                x -> x bool
is_mapping                                 x -> x bool
length                                     x -> x n
match_class     positional count           subject cls keyword_names -> tuple or None
match_keys                                 subject keys -> subject keys (tuple or None)

unsupported     (advice, pops, pushes)

In a call, `a` and `b` are the callable and NULL in either order, or the callable and a first argument.
The count includes the keyword arguments, which come last. The captured names of a `function` are the
enclosing function's names for `code.co_freevars`. Where CPython inlines a comprehension, its variables
have names of their own, such as "x#1". Such a name is the same for every run of the comprehension, whereas
Python gives each run new cells: a function that captures one must not outlive the run that made it.

If an instruction with a `Handler` raises, the stack is cut to that depth, and the exception is pushed.
The one that is being handled lies in the variable `HANDLED`.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

HANDLED = ".handled"


class Handler(NamedTuple):
    target: int
    depth: int
    has_spacer: bool
    """Whether None is pushed first, where CPython notes the instruction that raised."""


class Instruction(NamedTuple):
    op: str
    arg: Any
    line: int
    offset: int = 0  # in the bytecode
    handler: Handler | None = None


JUMPS = frozenset({"jump", "jump_if_true", "jump_if_false", "next"})

_FIXED_EFFECTS = {
    op: effect
    for effect, ops in {
        (0, 0): "swap delete jump",
        (0, 1): "const null global copy load",
        (1, 0): "pop store append extend add update jump_if_true jump_if_false return",
        (1, 1): "attr unary list_to_tuple iter yield",
        (1, 2): "next is_sequence is_mapping length",
        (2, 0): "set_attr delete_item insert",
        (2, 1): "item binary compare format import",
        (2, 2): "is_caught",
        (2, 3): "match_keys",
        (3, 0): "set_item",
        (3, 1): "super slice match_class",
    }.items()
    for op in ops.split()
}


def successors(instructions: Sequence[Instruction], index: int) -> tuple[int, ...]:
    """The instructions that can run after this one: the following one first, then a jump's target."""
    op, target = instructions[index][:2]
    if op in ("return", "raise"):
        return ()
    if op == "jump":
        return (target,)
    return (index + 1, target) if op in JUMPS else (index + 1,)


def followers(instructions: Sequence[Instruction], index: int) -> tuple[int, ...]:
    """Its successors, and then its handler."""
    after, handler = successors(instructions, index), instructions[index].handler
    return (*after, handler.target) if handler else after


def relabelled(instruction: Instruction, index_of: Callable[[Any], int]) -> Instruction:
    """With new targets."""
    op, arg, _, _, handler = instruction
    if op not in JUMPS and not handler:
        return instruction
    return instruction._replace(
        arg=index_of(arg) if op in JUMPS else arg,
        handler=handler and handler._replace(target=index_of(handler.target)),
    )


def stack_effect(instruction: Instruction) -> tuple[int, int]:
    """How many values are popped and pushed; for `next`, when it does not jump.

    What `copy`, `swap`, `append` and the like reach for further down is not counted.
    """
    op, arg = instruction[:2]
    if op in _FIXED_EFFECTS:
        return _FIXED_EFFECTS[op]
    match op:
        case "raise":
            return arg, 0
        case "tuple" | "list" | "set" | "join":
            return arg, 1
        case "dict":
            return 2 * arg, 1
        case "dict_with_keys":
            return arg + 1, 1
        case "unpack":
            return 1, arg
        case "unpack_star":
            return 1, arg[0] + 1 + arg[1]
        case "call":
            return 2 + arg[0], 1
        case "call_star":
            return 3 + arg, 1
        case "function":
            return arg[2] + arg[3], 1
        case "unsupported":
            return arg[1], arg[2]
    raise KeyError(op)
