"""A cached function gives Python's answer, or is refused or stopped at a line, with a cure."""

import copy  # noqa: F401
import dataclasses
import functools
import re
import textwrap

import pytest

from parsearch import Board, GameError, compiled, solve
from parsearch.compiler.stops import Stop
from tests.compiler.harness import CompiledMethods, assert_same


class Piece:
    def __init__(self, rank, side=0):
        self.rank, self.side = rank, side

    @functools.cached_property
    def steps(self):
        return list(range(self.rank))


@dataclasses.dataclass
class Card:
    worth: int


@dataclasses.dataclass(frozen=True)
class Square:
    place: int

    @functools.cached_property
    def around(self):
        return [self.place - 1, self.place + 1]


class Tally:
    def __init__(self):
        self.count = 0

    @functools.cache  # noqa: B019
    def doubled(self):
        return 2 * self.count


class Guarded:
    def __setattr__(self, name, value):
        object.__setattr__(self, name, -1)

    @functools.cached_property
    def size(self):
        return 3


class Empty:
    @functools.cache  # noqa: B019
    def __len__(self):
        return 0


def new_piece(rank, side=0):
    return Piece(rank, side)


def steps_of(rank):
    steps = []
    for step in range(rank % 4):
        steps.append([step])
    return steps


piece, other_piece, named_piece, held_piece = (functools.cache(new_piece) for _ in range(4))
recent_piece = functools.lru_cache(maxsize=8)(new_piece)
named_recent_piece = functools.lru_cache(maxsize=8)(new_piece)
typed_piece = functools.lru_cache(maxsize=None, typed=True)(new_piece)
mirrored_piece = functools.cache(lambda rank: piece(abs(rank)))
pair = functools.cache(lambda rank: (Piece(rank), Piece(-rank)))
card, steps = functools.cache(Card), functools.cache(steps_of)
links = functools.cache(lambda n: {k: n + k for k in range(3)})
near = functools.cache(lambda n: {n - 1, n + 1})
ray = functools.cache(lambda n: (k for k in range(n)))
total = functools.cache(lambda first, second: first + second)
is_flag = functools.lru_cache(lambda value, _: value is True)
is_typed_flag = functools.lru_cache(typed=True)(lambda value, _: value is True)
triangle = functools.cache(lambda n: n + triangle(n - 1) if n > 0 else 0)
KING, QUEEN, ROOK, PAIR = named_piece(1), named_piece(2, side=1), named_recent_piece(3), pair(1)


class Fields(Board):
    def __init__(self):
        self.turn, self.size, self.row, self.crown, self.tally = 0, 3, [1, 2, 3], held_piece(4), Tally()

    @functools.cache  # noqa: B019
    def around(self, cell):
        return [other for other in (cell - 1, cell + 1) if 0 <= other < self.size]

    @functools.cache  # noqa: B019
    def weight(self):
        return sum(self.row)

    @functools.cache  # noqa: B019
    def counted(self):
        self.size += 1

    @functools.cached_property
    def spare(self):
        return [self.size]


def board_with(*bodies, extra=""):
    """Each body is one line, of `probe_0(self, n)` and so on. They are on lines 3, 4 and so on of game.py."""
    methods = "".join(f"def probe_{number}(self, n): {body}\n" for number, body in enumerate(bodies))
    names = dict(globals())
    source = "@compiled\nclass Game(Fields):\n" + textwrap.indent(methods + extra, "    ")
    exec(compile(source, "game.py", "exec"), names)
    return names["Game"](), [f"probe_{number}" for number in range(len(bodies))]


SAME = {
    "identity": [
        "return piece(n) is piece(2), piece(n) == piece(2), piece(n) != piece(1), piece(n) is Piece(n)",
        "return piece(n) in [piece(1), piece(3)], {piece(1): 5, piece(2): 6}.get(piece(n))",
        "return len({piece(k % 3) for k in range(n)}), piece(n) is other_piece(n)",
        "return piece(n) is piece(n, 0), piece(n, side=1) is piece(2, side=1)",
        "return piece(n, 0) is piece(n, side=0)",
        "return mirrored_piece(n) is piece(2), mirrored_piece(n) is mirrored_piece(-n)",
        "return copy.copy(piece(n)) is piece(n), copy.deepcopy(piece(n)) is piece(n)",
        "return piece(n) is piece(True), typed_piece(n, 0) is typed_piece(True, 0)",
        "return card(n) == Card(2), card(n) is card(2), Square(n) == Square(2)",
    ],
    "constants": [
        "return named_piece(n) is KING, named_piece(n, side=1) == QUEEN, named_piece(n) in {KING, QUEEN}",
        "return named_recent_piece(n) is ROOK, pair(n)[0] is PAIR[0]",
    ],
    "values": [
        "return triangle(n), steps(n), links(n)[1], sorted(near(n)), recent_piece(n).rank, len(Empty())",
        "found = steps(n) if n % 2 else []; n % 2 or found.append([n]); return found",
        "mine = copy.deepcopy(steps(n)); mine.append([n]); mine[0][0] += 1; return mine, steps(n)",
        "return total(n, 1), total(n > 0, 1), is_typed_flag(n, 0), is_typed_flag(True, 0)",
        "return piece(n).steps, Square(n).around, Guarded().size, bool(Empty())",
        "kept = Guarded(); return kept.size + kept.size",
    ],
    "the board": [
        "return self.around(n)",
        "before = self.weight(); self.row[0] += n; return before, self.weight()",
        "self.spare.append(n); return self.spare, self.spare is self.spare",
    ],
}


@pytest.mark.parametrize("topic", SAME)
def test_compiled_code_does_what_python_does(topic):
    assert_same(*board_with(*SAME[topic]), range(-3, 6), level=0)


def test_a_change_to_a_cached_result_stops_at_its_line():
    changes = [
        "steps(n).append([1])",
        "steps(n)[0][0] = 5",
        "links(n)[7] = 1",
        "near(n).add(9)",
        "piece(n).rank += 1",
        "piece(n).steps.pop()",
        "Square(n).around.pop()",
        "self.around(1).reverse()",
        "kept = steps(n); copy.deepcopy(kept); kept.pop()",
    ]
    board, names = board_with(*changes)
    methods = CompiledMethods(board, names, level=0)
    for line, name in enumerate(names, 3):
        stopped = methods.stop_in(name, 3)
        assert (stopped.reason, stopped.place.line) == (Stop.CACHED_CHANGED, line)


def test_what_cannot_be_the_same_is_refused_at_its_line_with_a_cure():
    refused = {
        "return held_piece(n) is self.crown": "make Piece a frozen dataclass, and compare with ==",
        "return recent_piece(n) == recent_piece(1)": "make Piece a frozen dataclass",
        "return pair(n)[0] in pair(2)": "make Piece a frozen dataclass",
        "return steps(n) is steps(1)": "which list a cached function gave; compare with ==",
        "return list(ray(n))": "return a tuple",
        "return is_flag(n, 0), is_flag(True, 0)": "both bool and int",
        "return total(n, 1), total(n / 2, 1)": "both float and int",
        "self.tally.count += n; return self.tally.doubled()": "is given an object that changes",
        "self.row[0] += n; return self.weight()": "reads attributes of the board that change",
        "self.counted()": "may change a board",
    }
    with pytest.raises(GameError) as refusal:
        CompiledMethods(*board_with(*refused, extra="__hash__ = lambda self: 0"))
    reasons = refusal.value.reasons
    for line, words in enumerate(refused.values(), 3):
        (reason,) = [each for each in reasons if re.search(rf"line {line}\b", each)]
        assert words in reason


@compiled
class Race(Board):
    def __init__(self, goal):
        self.at, self.goal, self.turn = 0, goal, 0

    def legal_moves(self):
        return [1, 2]

    def play(self, move):
        self.at += move
        self.turn ^= 1

    def outcome(self):
        return -1 if piece(self.at) in {piece(self.goal)} else 0 if self.at > 7 else None


def test_a_search_tells_cached_objects_apart_as_python_does():
    assert [solve(Race(goal), workers=1).outcome for goal in (99, 4, 3)] == ["draw", "win", "loss"]


stone = functools.cache(new_piece)


@compiled
class Stones(Board):
    """The cache keeps gaining entries after the compile, in boards and in moves."""

    def __init__(self, first):
        self.top, self.turn = stone(first), 0

    def legal_moves(self):
        return [stone(self.top.rank + step) for step in (1, 2)]

    def play(self, move):
        self.top = stone(move.rank)
        self.turn ^= 1

    def outcome(self):
        return None if self.top.rank % 1000 < 7 else -1


def test_a_program_holds_the_objects_that_a_cache_gains_later():
    results = [solve(Stones(first), workers=1) for first in (0, 1001, 2002)]
    assert [result.outcome for result in results] == ["win", "loss", "win"]
    assert results[2].move is stone(2004)
