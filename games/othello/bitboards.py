"""Othello's geometry. A set of squares is a 64-bit int: a1 is bit 0, h1 is bit 7 and h8 is bit 63."""

ALL = 0xFFFF_FFFF_FFFF_FFFF
CORNERS = 0x8100_0000_0000_0081

_FILE_A = 0x0101_0101_0101_0101
_FILE_H = _FILE_A << 7
_RANKS_1_AND_8 = 0xFF00_0000_0000_00FF
_BORDER = _FILE_A | _FILE_H | _RANKS_1_AND_8
_INNER_FILES = ALL & ~(_FILE_A | _FILE_H)
_QUADRANT = 0x0F0F_0F0F


def _ray(square: int, right: int, down: int) -> int:
    places = ((square % 8 + right * steps, square // 8 + down * steps) for steps in range(1, 8))
    return sum(1 << 8 * rank + file for file, rank in places if 0 <= file < 8 and 0 <= rank < 8)


# Compiled, a loop over the four directions takes them all at once, if it needs no checks. So these tables are
# flat, and masks keep each index and shift in range.
_DIRECTIONS = ((1, 0), (-1, 1), (0, 1), (1, 1))
_STEPS = tuple(x + 8 * y for x, y in _DIRECTIONS)
_CROSSABLE = tuple(_INNER_FILES if x else ALL for x, _ in _DIRECTIONS)
_RISING_RAYS = tuple(_ray(square, x, y) for square in range(64) for x, y in _DIRECTIONS)
_FALLING_RAYS = tuple(_ray(square, -x, -y) for square in range(64) for x, y in _DIRECTIONS)


def _flips_in_line(place: int, own: int) -> int:
    """In a full line of eight but for `place`, where `own` has a bit for each of the mover's discs."""
    below, above = own & (1 << place) - 1, own >> place + 1
    return (place - below.bit_length() if below else 0) + ((above & -above).bit_length() - 1 if above else 0)


_LINE_FLIPS = tuple(_flips_in_line(place, own) for place in range(8) for own in range(256))
_SLASHES = tuple(_ray(square, -1, 1) | _ray(square, 1, -1) for square in range(64))
_BACKSLASHES = tuple(_ray(square, 1, 1) | _ray(square, -1, -1) for square in range(64))
_FILE_TO_RANK = 0x0102_0408_1020_4080


def lowest(squares: int) -> int:
    return ((squares & -squares) - 1).bit_count() & 63


def playable(own: int, other: int) -> int:
    """The squares where `own` would flip a disc."""
    beyond = 0
    for direction in range(4):  # along it both ways, one step past each run that starts beside `own`
        step, runs = _STEPS[direction] & 15, other & _CROSSABLE[direction]
        pairs, stride = runs & runs << step, 2 * step
        rising = runs & own << step
        rising |= runs & rising << step
        rising |= pairs & rising << stride
        rising |= pairs & rising << stride
        pairs >>= step
        falling = runs & own >> step
        falling |= runs & falling >> step
        falling |= pairs & falling >> stride
        falling |= pairs & falling >> stride
        beyond |= rising << step | falling >> step
    return beyond & ~(own | other) & ALL


def flips(own: int, other: int, square: int) -> int:
    """The discs that `own` turns over by playing on the empty `square`."""
    flipped, first = 0, 4 * (square & 63)
    for direction in range(4):  # a ray's run ends at its nearest square that is not the opponent's
        ray = _RISING_RAYS[first + direction]
        stops = ray & ~other
        anchor = stops & -stops & own
        flipped |= anchor - (anchor != 0) & ray
        ray = _FALLING_RAYS[first + direction]
        anchor = 1 << ((ray & ~other | 1).bit_length() - 1 & 63) & own & ray
        flipped |= -2 * anchor & ray
    return flipped


def last_flips(own: int, square: int) -> int:
    """How many discs `own` turns over on the last empty square. A product gathers a line in the top byte."""
    file, rank = square & 7, square >> 3 & 7
    count = _LINE_FLIPS[file << 8 | own >> 8 * rank & 0xFF]
    count += _LINE_FLIPS[rank << 8 | (own >> file & _FILE_A) * _FILE_TO_RANK >> 56 & 0xFF]
    count += _LINE_FLIPS[file << 8 | (own & _SLASHES[square]) * _FILE_A >> 56 & 0xFF]
    return count + _LINE_FLIPS[file << 8 | (own & _BACKSLASHES[square]) * _FILE_A >> 56 & 0xFF]


def quadrant(square: int) -> int:
    return _QUADRANT << (square & 36)


def neighbours(squares: int) -> int:
    """`squares` and every square that touches one."""
    row = squares | (squares & ~_FILE_H) << 1 | (squares & ~_FILE_A) >> 1
    return (row | row << 8 | row >> 8) & ALL


def odd_quadrants(empty: int) -> int:
    """The empty squares in quadrants that hold an odd number of them."""
    odd = 0
    for shift in (0, 4, 32, 36):
        part = empty & _QUADRANT << shift
        odd |= part & -(part.bit_count() & 1)
    return odd


def stable(discs: int, empty: int) -> int:
    """Discs that can never flip: each line through one is full, or has a border or another beside it."""
    across = ~_whole_ranks(empty) | _FILE_A | _FILE_H
    down = ~_whole_files(empty) | _RANKS_1_AND_8
    slash = ~_whole_diagonals(empty, 7, _FILE_A, _FILE_H) | _BORDER
    backslash = ~_whole_diagonals(empty, 9, _FILE_H, _FILE_A) | _BORDER
    found = 0
    while True:  # a shift that wraps lands on the border, where that line is safe anyway
        grown = discs & (across | found << 1 | found >> 1) & (down | found << 8 | found >> 8)
        grown &= (slash | found << 7 | found >> 7) & (backslash | found << 9 | found >> 9)
        if grown == found:
            return found
        found = grown


def _whole_ranks(squares: int) -> int:
    squares |= squares >> 4
    squares |= squares >> 2
    return ((squares | squares >> 1) & _FILE_A) * 0xFF


def _whole_files(squares: int) -> int:
    squares |= squares >> 32
    squares |= squares >> 16
    return ((squares | squares >> 8) & 0xFF) * _FILE_A


def _whole_diagonals(squares: int, step: int, rising_end: int, falling_end: int) -> int:
    """The diagonals through `squares`. The ends are the files at which a diagonal leaves the board."""
    may_rise, may_fall = ALL & ~rising_end, ALL & ~falling_end
    for distance in (step, 2 * step, 4 * step):
        squares = (squares | (squares & may_rise) << distance | (squares & may_fall) >> distance) & ALL
        may_rise &= may_rise >> distance
        may_fall &= may_fall << distance
    return squares


def image(squares: int, symmetry: int) -> int:
    """`symmetry` is a sum: 1 mirrors left and right, 2 top and bottom, and 4 then swaps files and ranks."""
    if symmetry & 1:
        squares = _swap(squares, 0x5555_5555_5555_5555, 1)
        squares = _swap(squares, 0x3333_3333_3333_3333, 2)
        squares = _swap(squares, 0x0F0F_0F0F_0F0F_0F0F, 4)
    if symmetry & 2:
        squares = _swap(squares, 0x00FF_00FF_00FF_00FF, 8)
        squares = _swap(squares, 0x0000_FFFF_0000_FFFF, 16)
        squares = _swap(squares, 0x0000_0000_FFFF_FFFF, 32)
    if symmetry & 4:
        squares = _swap(squares, 0x00AA_00AA_00AA_00AA, 7)
        squares = _swap(squares, 0x0000_CCCC_0000_CCCC, 14)
        squares = _swap(squares, 0x0000_0000_F0F0_F0F0, 28)
    return squares


def _swap(squares: int, lower: int, distance: int) -> int:
    """Exchange the bits in `lower` with those `distance` above them."""
    differing = (squares ^ squares >> distance) & lower
    return squares ^ differing ^ differing << distance
