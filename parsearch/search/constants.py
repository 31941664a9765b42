"""Constants that the interpreted and the compiled search share. docs/architecture.md has a glossary."""

MAX_DEPTH = 15_000
MAX_PLY = 16_000
MAX_PV = 128  # moves of a pv that a depth-limited search keeps
QUIET_PLIES = 16  # how far quiescence goes past the horizon
SOLVING = MAX_PLY  # the depth that stands for no horizon at all
CODES = 4096
NO_LIMIT = 1 << 62  # on nodes

# Modes: what a leaf at the horizon is worth
EXACT_DEPTH = 0  # evaluate(); stored values count only at their own depth
ANY_DEPTH = 1  # evaluate(); deeper values count too, and forcing lines are extended
FAVOUR_MOVER = 2  # more than any result, to the mover of the node that is asked about
FAVOUR_OPPONENT = 3  # the same, to the other player
SELECTIVE = 4  # as ANY_DEPTH, but moves are reduced and pruned, so that only a decisive value is certain
NARROW = 5  # as in a solve, but the first plies try only their best few moves, so nothing is certain
LUCKY_MOVER = 6  # as the two that favour, and the same player chooses the events of chance
LUCKY_OPPONENT = 7

# How moves are ordered
SHUFFLED = 0
BY_VALUE = 1
BY_EXPERIENCE = 2  # the table's move, then move_value, then killers and history

# Which moves to generate
LEGAL = 0
NEEDED_TO_SOLVE = 1
NOISY = 2
EVENTS = 3


def takes_deeper_values(mode: int) -> bool:
    return mode in (ANY_DEPTH, SELECTIVE)


def favours_somebody(mode: int) -> bool:
    """If so, the mode is even for the mover, and odd for the opponent."""
    return mode & ~1 in (FAVOUR_MOVER, LUCKY_MOVER)


def turned_to(mode: int, is_mover_favoured: bool) -> int:
    """A mode that favours somebody, as a node's mover sees it. An image may swap the players' numbers."""
    return mode & ~1 if is_mover_favoured else mode | 1


def favoured_player(mode: int, mover: int) -> int:
    return mover if mode == turned_to(mode, True) else 1 - mover


def move_code(move: int) -> int:
    """A 12-bit digest of a move, used only to order moves. 0 stands for none."""
    return (move & 0x7FFFFFFFFFFFFFFF) % (CODES - 3) + 1
