"""Constants that the interpreted and the compiled search share.

A *value* is an int that orders all results for the mover: losses, then heuristic scores, then wins.
A *label* says which question a stored value answers: `depth * 4 + mode`.
A *code* is a 12-bit digest of a move, used only to order moves; 0 stands for none.
"""

MAX_DEPTH = 15_000
MAX_PLY = 16_000
MAX_LINE = 128  # moves of an expected line that a depth-limited search keeps
QUIET_PLIES = 16  # how far quiescence goes past the horizon
CODES = 4096

# What a leaf at the horizon is worth
EXACT_DEPTH = 0  # evaluate(); stored values count only at their own depth
ANY_DEPTH = 1  # evaluate(); deeper values count too, and forcing lines are extended
FAVOUR_0 = 2  # more than any result, to player 0: for proving that the horizon no longer matters
FAVOUR_1 = 3
SOLVING = MAX_PLY  # the depth that stands for no horizon at all

# What a stored value says about the true one
LOWER = 1
UPPER = 2

# How moves are ordered
SHUFFLED = 0
BY_VALUE = 1
BY_EXPERIENCE = 2  # the table's move, then move_value, then killers and history

# Which moves to generate
LEGAL = 0
NEEDED_TO_SOLVE = 1
NOISY = 2

# Where the search is unwinding to, if not to a ply
NOWHERE = MAX_PLY + 1
OUT = -1


def move_code(move: int) -> int:
    return (move & 0x7FFFFFFFFFFFFFFF) % (CODES - 3) + 1


def settles(value: int, bound: int, alpha: int, beta: int) -> bool:
    """Whether a stored value lies outside the window on the side that its bound proves."""
    return (bound & LOWER != 0 and value >= beta) or (bound & UPPER != 0 and value <= alpha)
