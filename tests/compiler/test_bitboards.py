"""The values that come from a UInt64 behave as Python's ints do, and the other ints stay as they were."""

import textwrap
from array import array

import numpy as np
import pytest

import parsearch
from parsearch import Board, GameError, HashableArray, UInt64, compiled
from parsearch.backends.native.prepare import prepare
from parsearch.compiler.memory import PACKED_NEGATIVES
from tests.compiler.harness import CompiledMethods, assert_same

MASK, TOP = (1 << 64) - 1, 1 << 63
UNSIGNED = (0, 1, 63, 1 << 31, TOP - 1, TOP, TOP + 1025, MASK, 0x9E37_79B9_7F4A_7C15)
SIGNED = (0, 1, -1, 3, -7, 64, 70, TOP - 1, -TOP)
LARGE = (0, 2, 5, 1 << 31, 1 << 32, 1 << 53, 1 << 62, TOP - 2, TOP - 1)
PAIRS = range(len(UNSIGNED) ** 2)


class Bits(Board):
    bits: UInt64
    rows: list[UInt64]
    cells: HashableArray[UInt64]
    keys: list[int]

    def __init__(self):
        self.turn, self.bits, self.rows, self.keys, self.count = 0, TOP + 5, [TOP, 0], [0, -1], 3
        self.cells, self.loose = HashableArray(2), [0, 0]
        self.words, self.grid = array("Q", [1, MASK]), np.array([TOP, 1], np.uint64)


def board_with(bodies):
    """In each, `u` and `v` have no sign, `s` has one, `k` needs none, and `w` needs 65 bits."""
    start = "u, v, s, k = UNSIGNED[n // 9], UNSIGNED[n % 9], SIGNED[n % 9], LARGE[n % 9]\n"
    start += "w = ~v if n & 1 else v\n"
    methods = [
        f"def probe_{number}(self, n):\n{textwrap.indent(start + body, '    ')}\n"
        for number, body in enumerate(bodies)
    ]
    names = dict(globals())
    exec(f"class Game(Bits):\n{textwrap.indent(''.join(methods), '    ')}", names)
    return names["Game"](), [f"probe_{number}" for number in range(len(bodies))]


def for_each_kind(*forms):
    operands = "uv", "us", "su", "uk", "sk", "uw", "wu", "ws", ("u", TOP), (MASK, "s"), ("u", -3)
    return ["return " + ", ".join(form.format(*pair) for pair in operands) for form in forms]


WITHIN_A_WORD = [
    *for_each_kind("{} < {}", "{} == {}", "{} >= {}", "{} & {}", "{} | {}", "{} ^ {}", "{} + {}", "{} - {}"),
    *for_each_kind("{} // ({} or 5)", "{} % ({} or 5)", "{} * {} & MASK", "min({}, {})", "max({}, {})"),
    "return u & -u, u & u - 1, u & ~v, -u, ~u, +u, abs(u), abs(-u), abs(w), bool(u), not w, u * s",
    "return u.bit_count(), u.bit_length(), w.bit_count(), w.bit_length(), ((u & -u) - 1).bit_count()",
    "return s.bit_count(), s.bit_length(), s >> 1, bin(w).count('1'), u // 8, w // 8, w % 8, divmod(u, 10)",
    "return u >> n, w >> n, s >> n, u << n & MASK, w << n & v, u << (n & 31), (1 << n) - 1 & u",
    "return u * v >> 58 & 63, s * 31 + n & MASK, (n * n * 1000003 * 1000003 * 1000003) % 2**64",
    "return float(u), float(w), float(u << 20), u * 0.5, u > 1.5, sum([u, v, s])",
    "return sorted([u, v, s, TOP]), sorted(UNSIGNED, reverse=True)[n % 9], max(self.rows), (u, s) < (v, 0)",
    "return {u: 1, s: 2}.get(v), w in {u, v}, len({u, v, s, -1}), u in (0, MASK), self.rows.count(u)",
    "self.bits, self.rows[1], self.cells[0], self.loose[1], self.words[0] = u, v, u, w, v",
    "self.count, self.keys[0] = (u, -n) if n & 1 else (-1, v)\nreturn self.count, self.keys",
    "self.bits <<= n & 31\nself.bits &= MASK\nself.bits *= 77\nself.bits = self.bits & 0xFFFF << 48",
    "bit, found = 1, 0\nfor _ in range(64):\n    found += bool(u & bit)\n    bit <<= 1\nreturn found, bit",
    "self.grid[1] = u\nreturn int(self.grid[1]) > v, int(self.grid[0]) // 3, self.grid[1] in {u}",
]
BEYOND_A_WORD = [
    "return (u >> 1) * v, (u >> 20) << n, 1 << n, 3 << n, s * s, s + s, -s, abs(s), s << (n & 63)",
    "return (u << n // 2) * 3 & (1 << 100) - 1, (1 << n) - 1 & w, (u >> 1) ** 2 % 1000003, 3 ** (n % 70)",
    "self.bits += u\nself.bits %= 2**64\nself.rows[0] -= v\nself.rows[0] = abs(self.rows[0])",
    "self.count, self.keys[0] = ~u, u + v",
    "self.bits, self.rows[0] = u + v, u << 3",
    f"self.count = {PACKED_NEGATIVES.start} + n if n & 1 else -(n << 20)",
    "return [1, 2, 3][u], [1, 2, 3][w]",
]


@pytest.mark.slow
def test_bitboards_need_no_second_compile():
    board, names = board_with(WITHIN_A_WORD)
    methods = assert_same(board, names, PAIRS)
    for name in names:
        for number in PAIRS:
            methods.run(name, number)  # which raises if the code stops


def test_what_outgrows_a_word_widens():
    assert_same(*board_with(BEYOND_A_WORD), PAIRS, level=0)


def test_wide_ints_give_the_same():
    board, names = board_with(WITHIN_A_WORD)
    methods = CompiledMethods(board, names, wide_ints=True, level=0)
    assert {methods.compare(name, number) for name in names for number in PAIRS} == {"same"}


class Taking(Board):
    """Take one of the highest bits. The result depends on the order, so a key that is cut would show."""

    scored = True
    left: UInt64
    taken: UInt64

    def __init__(self):
        self.left, self.taken, self.turn = 0xFC << 56, 0, 0

    def legal_moves(self):
        return [1 << place for place in range(64) if self.left >> place & 1]

    def play(self, move):
        self.left ^= move
        self.taken ^= move if self.turn else 0
        self.turn ^= 1

    def move_value(self, move):
        return move

    def outcome(self):
        return None if self.left > 0 else self.taken % 23 - 11


@compiled
class HashOfOneWord(Taking):
    hash_is_injective = True

    def __hash__(self):
        return self.left + (self.taken >> 8) + self.turn


@compiled
class LongHash(Taking):
    hash_is_injective = True

    def __hash__(self):
        return self.taken << 9 | self.left | self.turn


@compiled
class MayPass(Taking):
    def legal_moves(self):
        return super().legal_moves() + [-1] * (self.left.bit_count() == 5 and self.turn)

    def play(self, move):
        super().play(max(move, 0))


@compiled
class TakesPairs(Taking):
    def legal_moves(self):
        return [(bit, -bit, -1) for bit in super().legal_moves()]

    def play(self, move):
        super().play(move[0] & -move[1])

    def move_value(self, move):
        return 0


@pytest.mark.usefixtures("unoptimised")
@pytest.mark.parametrize("game", [HashOfOneWord, LongHash, MayPass, TakesPairs])
def test_a_game_with_top_bits_is_solved_as_in_python(game):
    fast, plain = (parsearch.solve(game(), workers=1, all_moves=True, compile=flag) for flag in (True, False))
    assert fast.compiled
    assert {line.move: line.score for line in fast.lines} == {line.move: line.score for line in plain.lines}
    board = game()
    for move in fast.pv:
        assert move in board.legal_moves()
        board.play(move)
    program = prepare(game(), []).program
    assert program.widths.ints is (game is LongHash)
    assert program.traits.hash_is_injective is (game is HashOfOneWord)


@compiled
class ForgetsItsMask(Taking):
    def play(self, move):
        super().play(move)
        self.taken <<= 1


@compiled
class ScoresItsBits(Taking):
    def evaluate(self):
        return self.left


@pytest.mark.usefixtures("unoptimised")
@pytest.mark.parametrize(
    ("game", "message"),
    [(ForgetsItsMask, "taken holds .* does not fit UInt64"), (ScoresItsBits, r"within 2\*\*53")],
)
def test_what_has_no_room_is_an_error(game, message):
    with pytest.raises(GameError, match=message):
        parsearch.search(game(), depth=3, workers=1)
