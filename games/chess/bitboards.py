"""Sets of squares as 64-bit ints, and the squares that each piece attacks. Bit 0 is a1, 7 is h1, 63 is h8."""

from collections.abc import Iterable

EVERYWHERE = 0xFFFF_FFFF_FFFF_FFFF
FILE_A = 0x0101_0101_0101_0101
FILE_H = FILE_A << 7
RANK_1 = 0xFF
BACK_RANKS = RANK_1 | RANK_1 << 56
DARK_SQUARES = 0xAA55_AA55_AA55_AA55
_LONG_DIAGONAL = 0x8040_2010_0804_0201

_Step = tuple[int, int]  # files to the right, ranks up
_DIRECTIONS = tuple((right, up) for right in (-1, 0, 1) for up in (-1, 0, 1) if right or up)
_JUMPS = tuple((right, up) for right in (-2, -1, 1, 2) for up in (-2, -1, 1, 2) if abs(right) != abs(up))


def lowest(squares: int) -> int:
    return ((squares & -squares) - 1).bit_count()


def shifted(squares: int, step: int) -> int:
    """Every square moved on by `step`, which may be negative."""
    return squares << step & EVERYWHERE if step > 0 else squares >> -step


def ahead(squares: int, colour: int) -> int:
    """Every square moved one rank forward, as `colour` sees it."""
    return squares << 8 & EVERYWHERE if colour == 0 else squares >> 8


def all_ahead(squares: int, colour: int) -> int:
    """The squares in front of these, to the edge."""
    if colour == 0:
        squares |= squares << 8
        squares |= squares << 16
        return (squares | squares << 32) << 8 & EVERYWHERE
    squares |= squares >> 8
    squares |= squares >> 16
    return (squares | squares >> 32) >> 8


def beside(squares: int) -> int:
    return (squares & ~FILE_H) << 1 | (squares & ~FILE_A) >> 1


def pawn_attacks(pawns: int, colour: int) -> int:
    return ahead(beside(pawns), colour)


def bishop_attacks(square: int, occupied: int) -> int:
    rising = _along(RISING[square], square, occupied)
    return rising | _along(FALLING[square], square, occupied)


def rook_attacks(square: int, occupied: int) -> int:
    file = square & 7
    upright = _UPRIGHT_REACH[square >> 3 & 7][_file_pattern(occupied >> file)] << file & EVERYWHERE
    return upright | _SIDEWAYS_REACH[file][occupied >> (square & 56) + 1 & 63] & RANK_1 << (square & 56)


def _along(line: int, square: int, occupied: int) -> int:
    """A diagonal has one square on each file, so a multiplication can stack it into the top rank."""
    return _SIDEWAYS_REACH[square & 7][(occupied & line) * FILE_A >> 57 & 63] & line


def _file_pattern(occupied: int) -> int:
    """The six inner squares of the a-file, gathered into six bits."""
    return (occupied & FILE_A) * _LONG_DIAGONAL >> 57 & 63


# The tables


def _ray(square: int, step: _Step) -> list[int]:
    file, rank = square % 8 + step[0], square // 8 + step[1]
    squares = []
    while 0 <= file < 8 and 0 <= rank < 8:
        squares.append(8 * rank + file)
        file, rank = file + step[0], rank + step[1]
    return squares


def _slide(square: int, steps: Iterable[_Step], occupied: int = 0) -> int:
    reach = 0
    for step in steps:
        for target in _ray(square, step):
            reach |= 1 << target
            if occupied >> target & 1:
                break
    return reach


def _upright_reach(rank: int) -> tuple[int, ...]:
    fillings = (sum((bits >> place & 1) << 8 * (place + 1) for place in range(6)) for bits in range(64))
    reach = {_file_pattern(filled): _slide(8 * rank, ((0, 1), (0, -1)), filled) for filled in fillings}
    return tuple(reach[pattern] for pattern in range(64))


def _between(square: int) -> tuple[int, ...]:
    row = [0] * 64
    for step in _DIRECTIONS:
        passed = 0
        for target in _ray(square, step):
            row[target] = passed
            passed |= 1 << target
    return tuple(row)


def _lines_through(square: int) -> tuple[int, ...]:
    row = [0] * 64
    for right, up in _DIRECTIONS:
        line = _slide(square, ((right, up), (-right, -up)))
        for target in _ray(square, (right, up)):
            row[target] = line
    return tuple(row)


KNIGHT_ATTACKS = tuple(_slide(square, _JUMPS, EVERYWHERE) for square in range(64))
KING_ATTACKS = tuple(_slide(square, _DIRECTIONS, EVERYWHERE) for square in range(64))

# What a slider reaches on an empty board. The rising diagonals run like a1-h8.
RISING = tuple(_slide(square, ((1, 1), (-1, -1))) for square in range(64))
FALLING = tuple(_slide(square, ((1, -1), (-1, 1))) for square in range(64))
BISHOP_RAYS = tuple(RISING[square] | FALLING[square] for square in range(64))
ROOK_RAYS = tuple((FILE_A << square % 8) ^ (RANK_1 << square // 8 * 8) for square in range(64))

# For two squares; empty unless they share a rank, file or diagonal. A line leaves out the first square.
BETWEEN = tuple(_between(square) for square in range(64))
LINE = tuple(_lines_through(square) for square in range(64))

# By the slider's place on its line, and which of the line's six inner squares are filled
_UPRIGHT_REACH = tuple(_upright_reach(rank) for rank in range(8))
_SIDEWAYS_REACH = tuple(
    tuple(_slide(file, ((1, 0), (-1, 0)), pattern << 1) * FILE_A for pattern in range(64))
    for file in range(8)
)
