"""The bits of an entry, in a compiled table and in shared memory. From the highest down:

    24  value   signed; one that needs more bits keeps the rest in a second word
     2  bound   LOWER, UPPER, both for an exact value, or neither if only the move counts
    14  depth   with the mode, the question that the value answers
     3  mode    an entry serves only a search in the same mode, so a new kind of value takes a new one
    12  move    the code of the best move
     5  work    the bit length of the subtree's node count
     4  age     counts the searches, and wraps

Those that read one field give the same for Python's ints, compiled ints and NumPy's int64 arrays.
"""

from parsearch.search.constants import EXACT_DEPTH, SOLVING, takes_deeper_values

LOWER = 1
UPPER = 2
MAX_WORK = 31

_MODE_BITS = 3
_VALUE_BITS = 24
_AGES = 16


def pack(value: int, bound: int, depth_mode: int, move: int, work: int, age: int) -> int:
    return value << 40 | bound << 38 | depth_mode << 21 | move << 9 | work << 4 | age & _AGES - 1


def value_of(entry: int) -> int:
    return entry >> 40


def bound_of(entry: int) -> int:
    return entry >> 38 & (LOWER | UPPER)


def depth_mode_of(entry: int) -> int:
    return entry >> 21 & 0x1FFFF


def move_of(entry: int) -> int:
    return entry >> 9 & 0xFFF


def work_of(entry: int) -> int:
    return entry >> 4 & MAX_WORK


def work_for(nodes: int) -> int:
    return min(nodes.bit_length(), MAX_WORK)


def saw_draw_in(entry: int) -> bool:
    """Between workers, an entry has no age. That field says whether its value may rest on a drawn game."""
    return entry & 1 != 0


def renewed(old: int, new: int) -> int:
    """A position's new entry keeps the greater work, and the old move if it has none."""
    move, work = move_of(new) or move_of(old), max(work_of(old), work_of(new))
    return new & ~(MAX_WORK << 4) | move << 9 | work << 4


def searches_since(entry: int, age: int) -> int:
    return age - entry & _AGES - 1


def split_value(value: int) -> tuple[int, int]:
    """The part of a value that fits an entry, and the second word, which is 0 if that is all of it."""
    rest = value + (1 << _VALUE_BITS - 1) >> _VALUE_BITS
    return value - (rest << _VALUE_BITS), rest


def joined_value(entry: int, rest: int) -> int:
    return value_of(entry) + (rest << _VALUE_BITS)


def with_mode(depth: int, mode: int) -> int:
    """A depth and a mode as one number, which is larger for a greater depth."""
    return depth << _MODE_BITS | mode


PROVING = with_mode(SOLVING, EXACT_DEPTH)
"""The depth and mode of a solve."""


def depth_of(depth_mode: int) -> int:
    return depth_mode >> _MODE_BITS


def mode_of(depth_mode: int) -> int:
    return depth_mode & (1 << _MODE_BITS) - 1


def answers(found: int, asked: int) -> bool:
    """Whether an entry's depth and mode serve a search with another's."""
    return found == asked or (
        found > asked and mode_of(found) == mode_of(asked) and takes_deeper_values(mode_of(asked))
    )


def bound_for(value: int, alpha: int, beta: int) -> int:
    """What a search within this window has proved by returning `value`."""
    return LOWER * (value > alpha) + UPPER * (value < beta)
