"""A set of values that hash alike in every run is gone through in Python's own order."""

import random

import pytest

from parsearch import Board, GameError, compiled, solve
from tests.compiler.harness import CompiledMethods
from tests.compiler.snippets import board_with
from tests.sampling import quick_one_in

MEMBERS = {
    "ints": "k * 8 - 40",
    "large": "(k - 30) * 3**45 + k",
    "pairs": "divmod(k, 5)",
    "others": "[k / 3, (k << 56) + 1, frozenset([k, -1]), Spot(k, -k), (k,) * (k % 11), Rank.KING][k % 6]",
}
STEPS = [
    *("a.add(x)", "a.discard(x)", "a and a.pop()", "a.clear()", "a, b = b, a", "a = b"),
    *(f"a {symbol}= b" for symbol in "|&-^"),
    *(f"a = a {symbol} b" for symbol in "|&-^"),
    *("a = set(items)", "a = set(d)", "a = b.copy()", "a = {x, *b}", "a = set(frozenset(frozenset(items)))"),
    *("a.update(items, d)", "a.difference_update(items)", "a.intersection_update(items)"),
    *("a.symmetric_difference_update(items)", "a.symmetric_difference_update(d)"),
    *("a = a.difference(d, b)", "a = a.difference(items)", "a = a.symmetric_difference(items)"),
    *(f"a = d.keys() {symbol} b" for symbol in "|&-^"),
    *(f"a = b {symbol} d.keys()" for symbol in "|&-^"),
    "a = d.keys() & dict.fromkeys(b).keys()",
]


def assert_pythons_order(board, numbers, names=("probe_0",)):
    methods = CompiledMethods(board, names, level=0)
    for name in names:
        for number in numbers:
            expected = getattr(board.clone(), name)(number)
            assert methods.run(name, number)[0] == methods.encoder.value(expected, name), (name, number)


def random_steps(member, steps, look="list(a)"):
    """A method that takes 30 of the steps, which `n` chooses, and looks at a set after each."""
    choices = "".join(f"    if choice == {place}: {step}\n" for place, step in enumerate(steps))
    return (
        f"member = lambda k: {member}\n"
        "a, b, seen = set(), set(), []\n"
        "for _ in range(30):\n"
        "    n = n * 48271 % 2147483647\n"
        "    items = [member((n >> 8) * k * k % 61) for k in range(n % 7 * (n % 5))]\n"
        f"    x, d, choice = member(n % 61), dict.fromkeys(items), n // 64 % {len(steps)}\n"
        f"{choices}"
        f"    seen.append({look})\n"
        "return seen"
    )


@pytest.mark.parametrize("kind", quick_one_in(2, MEMBERS))
def test_the_order_is_pythons_after_any_operations(kind):
    board = board_with(random_steps(MEMBERS[kind], STEPS if kind == "ints" else STEPS[:16]))
    assert_pythons_order(board, random.Random(1).sample(range(1, 1 << 30), 300))


@pytest.mark.parametrize(
    "member", ["k * k // 9 - 5", pytest.param("(k // 3 - 2, k * 7 % 18)", marks=pytest.mark.slow)]
)
def test_members_with_bits_and_without_mix(member):
    steps = [step for step in STEPS[:16] if "pop" not in step] + ["b.update(items)"] * 3
    look = "(set(a), len(a), bool(a), x in a, a <= b, a == b, a.isdisjoint(b))"
    board = board_with(random_steps(member, steps, look))
    assert_pythons_order(board, random.Random(1).sample(range(1, 1 << 30), 100))


@pytest.mark.slow
@pytest.mark.parametrize("shows_order", [False, True])
def test_a_member_is_found_by_whatever_equals_it(shows_order):
    others = "1.0, True, Rank.KING, 2.5, 300.0, None, (1, 2), (True, 2.0), (1,), (20.0, 1), tuple([1, n])"
    bodies = [
        f"s = {members}\nfound = [x in s for x in [{others}]]\n"
        f"for x in [{others}][n:]: s.discard(x)\nreturn found, {'list(s)' if shows_order else 's'}"
        for members in ("{1, 2, 300, n}", "{(1, 2), (20, 1), (0, n)}")
    ]
    assert_pythons_order(board_with(*bodies), range(12), ["probe_0", "probe_1"])


@compiled
class Gathering(Board):
    """Its sets pass the few members that are listed, and the range of the bits."""

    scored = True

    def __init__(self):
        self.free, self.turn = {-1, 0, 63, 64, 255, 256}, 0
        self.taken = [{(15, 15)}, {(0, 0), (1, 16), (3, 15), (-1, 2)}]

    def legal_moves(self):
        return list(self.free)

    def play(self, move):
        self.free.remove(move)
        self.taken[self.turn].add((move % 17, len(self.free) // 2))
        self.turn ^= 1

    def outcome(self):
        scores = [sum(x * y % 7 for x, y in each) for each in self.taken]
        return None if self.free else scores[self.turn] - scores[1 - self.turn]


@pytest.mark.slow
def test_positions_are_told_apart_by_their_bits():
    found, expected = (solve(Gathering(), workers=1, compile=each) for each in (True, False))
    assert found.compiled
    assert found.score == expected.score


@pytest.mark.slow
def test_the_order_is_pythons_for_constants_and_what_is_made_from_them():
    bodies = [
        "return [list(each) for each in SCATTERED]",
        "return [list(each | {n * 8}) for each in SCATTERED]",
        "return [list(each - {n * 8}) for each in SCATTERED]",
        "return list({16, 0, 8, 40} - {n * 8}), [k for k in {24, 8, 0}]",
        "return list({1: n, 2: 5, 3: 8}.items() ^ {2: 5, 4: n, 1: 2}.items())",
    ]
    assert_pythons_order(board_with(*bodies), range(12), [f"probe_{place}" for place in range(len(bodies))])


@compiled
class Draft(Board):
    """Only where three of the cards come in a certain order is there a winner."""

    def __init__(self, cards):
        self.cards, self.left, self.turn = cards, 1, 0

    def legal_moves(self):
        return [1]

    def play(self, move):
        self.left -= move
        self.turn ^= 1

    def outcome(self):
        if self.left:
            return None
        return -1 if list(set(self.cards))[:3] == [0, 1, 2] else 0


def test_a_result_that_hangs_on_one_order_in_hundreds_is_right_or_refused():
    try:
        outcome = solve(Draft([5, 0, 7, 3, 2, 6, 4, 1]), workers=1).outcome
    except GameError as error:
        assert "order of a set" in str(error)
    else:
        assert outcome == "win"
