"""Workers get a game whose code refers to instances of its own classes."""

import importlib
import sys

import pytest

from parsearch import Engine, GameError
from parsearch.adapters import easyai

PLAIN = """
import abc, collections, dataclasses, enum, functools
import parsearch

class Rules(parsearch.Board, abc.ABC):
    @abc.abstractmethod
    def largest(self): ...

class Pile(Rules):
    def __init__(self, left=6):
        self.left, self.turn, self.most = left, 0, 3
    def legal_moves(self):
        return range(1, min(self.largest(), self.left) + 1)
    def play(self, take):
        self.left, self.turn = self.left - take, 1 - self.turn
    def outcome(self):
        return None if self.left else -1
    def __eq__(self, other):
        return (self.left, self.turn) == (other.left, other.turn)
    def __hash__(self):
        return self.left
"""

CASES = {
    "global": """
class Game(Pile):
    def largest(self): return START.most
START = Game()
""",
    "keys": """
class Game(Pile):
    def largest(self): return BOOK[Game(1)] if Game(2) in KNOWN else 1
    def __hash__(self): return self.left
BOOK, KNOWN = {Game(1): 3}, frozenset([Game(2)])
""",
    "class attribute": """
class Game(Pile):
    def largest(self): return self.STARTS[0].most
Game.STARTS = [Game()]
""",
    "closure and default": """
def build():
    class Game(Pile):
        def largest(self): return most(start)
    start = Game()
    def most(board, other=start, *, third=start): return 3 * (board is other is third)
    return Game
Game = build()
""",
    "bound method": """
class Game(Pile):
    def largest(self): return ask()
    def own(self): return self.most
ask = functools.partial(Game().own)
""",
    "own state": """
class Game(Pile):
    def largest(self): return START.most
    def __getstate__(self): return self.left, self.turn
    def __setstate__(self, state): (self.left, self.turn), self.most = state, 3
START = Game()
""",
    "subclass": """
class Game(Pile):
    def largest(self): return VARIANT.most
class Variant(Game):
    pass
VARIANT = Variant()
""",
    "helper": """
@dataclasses.dataclass(frozen=True)
class Take:
    count: int
    def is_allowed(self): return self in ALLOWED
ALLOWED = {Take(1), Take(2), Take(3)}
class Game(Pile):
    def largest(self): return sum(Take(count).is_allowed() for count in range(9))
""",
    "helper that only the board holds": """
class Take(collections.namedtuple("Take", "count")):
    def __hash__(self): return self.count + SALT.count
    def is_allowed(self): return self in ALLOWED
SALT = Take(5)
ALLOWED = {Take(1), Take(2), Take(3)}
class Game(Pile):
    def largest(self): return sum(take.is_allowed() for take in self.takes if take in self.takes)
def new():
    board = Game()
    board.takes = set(map(Take, range(9)))
    return board
""",
    "a hash that reads other instances": """
class Side(enum.Enum):
    LEFT, RIGHT = 0, 1
    FIRST = 0
BOOK = {}
class Game(Pile):
    def largest(self): return BOOK[Game(1)]
    def __hash__(self): return self.mixed()
    def mixed(self): return KEYS[Side.FIRST] + START.most + self.left
KEYS, START = {Side.LEFT: 7}, Game()
BOOK[Game(1)] = 3
""",
    "players": """
class Seat:
    def __init__(self, game): self.game, self.brain = game, parsearch.ParallelPlayer(depth=2)
class Game(Pile):
    def largest(self): return SEATS[0].game.most
SEATS = [Seat(Game())]
""",
    "an enum whose members have attributes": """
class Hand(enum.Enum):
    SMALL, LARGE = (1, "small"), (3, "large")
    def __init__(self, most, word): self.most = most
Hand.SMALL.other = Hand.LARGE
class Game(Pile):
    def largest(self): return Hand.SMALL.other.most
""",
    "a singleton": """
class Limit:
    only = None
    def __new__(cls):
        cls.only = cls.only or super().__new__(cls)
        return cls.only
LIMIT = Limit()
class Game(Pile):
    def largest(self): return 3 * (Limit() is LIMIT)
""",
    "interned objects": """
class Take:
    known = {}
    def __new__(cls, count): return cls.known.setdefault(count, super().__new__(cls))
    def __init__(self, count): self.count = count
THREE = Take(3)
class Game(Pile):
    def largest(self): return THREE.count * (Take(3) is THREE)
""",
}

EASYAI = """
from easyAI import AI_Player, Negamax, TwoPlayerGame

class Pile(TwoPlayerGame):
    def __init__(self, players):
        self.players, self.current_player, self.left, self.most = players, 1, 6, 3
    def possible_moves(self): return list(range(1, min(live.most, self.left) + 1))
    def make_move(self, take): self.left -= take
    def is_over(self): return self.left == 0
    def scoring(self): return 0 if self.left else -100

class Brain:
    def __call__(self, game): return think(live)

live = Pile([AI_Player(Brain()), AI_Player(Negamax(2, lambda game: live.scoring()))])
live.players[0].game = live
"""


@pytest.fixture(scope="module")
def engine():
    with Engine(2, table_mb=4, compile=False) as engine:
        yield engine


@pytest.fixture(params=["script", "module"])
def load(request, tmp_path, monkeypatch):
    def run(source):
        if request.param == "script":
            namespace = {"__name__": "__main__"}
            exec(source, namespace)
            return namespace
        monkeypatch.syspath_prepend(tmp_path)
        (tmp_path / "own_instances.py").write_text(source)
        return vars(importlib.import_module("own_instances"))

    yield run
    sys.modules.pop("own_instances", None)


@pytest.mark.parametrize("case", CASES)
def test_a_plain_board(engine, load, case):
    names = load(PLAIN + CASES[case])
    result = engine.solve(names.get("new", names["Game"])())
    assert (result.move, result.outcome, result.plies) == (2, "win", 3)


def test_an_easyai_game_that_is_being_played(engine, load):
    live = load(EASYAI)["live"]
    assert engine.solve(easyai.as_board(live)).move == 2
    live.play_move(1)
    assert engine.solve(easyai.as_board(live)).move == 1
    live.most = 2
    assert engine.solve(easyai.as_board(live)).move == 2


def test_an_easyai_game_whose_player_holds_the_engine(engine, load):
    names = load(EASYAI + "def think(game): return engine.solve(as_board(game)).move")
    names.update(engine=engine, as_board=easyai.as_board)
    assert names["live"].get_move() == 2


def test_a_game_that_uses_the_engine_in_a_worker_is_told_why_it_cannot(engine, load):
    names = load(PLAIN + "class Game(Pile):\n    def largest(self): return self.left // 2 or engine.workers")
    names["engine"] = engine
    with pytest.raises(GameError, match="belongs to the process that made it"):
        engine.solve(names["Game"]())
