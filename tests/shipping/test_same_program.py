"""Workers run the very code and data that the caller has: nothing stale, lost or doubled."""

import importlib
import sys

import pytest

import parsearch
from parsearch import Engine, GameError, RandomPlayer
from parsearch.shipping.shipper import ship
from tests.shipping import routes

BOARD = """
import collections, copy, ctypes, dataclasses, enum, functools, importlib, pickle, sqlite3, struct, sys
import threading, typing, weakref
import parsearch

class Asking(parsearch.Board):
    '''Its value two plies down is what `read()` gives there.'''
    def __init__(self, held=None):
        self.held, self.plies, self.turn = held, 0, 0
    def legal_moves(self): return [0, 1]
    def play(self, move): self.plies, self.turn = self.plies + 1, 1 - self.turn
    def outcome(self): return None
    def evaluate(self): return self.read() if self.plies == 2 else 0
    def clone(self): return copy.copy(self)
    def __eq__(self, other): return self.plies == other.plies
    def __hash__(self): return self.plies
"""


@pytest.fixture(scope="module")
def engine():
    """One for all, so that each game comes after others with the same names."""
    with Engine(2, table_mb=4) as engine:
        yield engine


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Writes a module, and imports it. The file is then spoilt, since no worker may read it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(name, source, *, spoil=True):
        (tmp_path / f"{name}.py").write_text(source)
        importlib.invalidate_caches()
        module = importlib.reload(sys.modules[name]) if name in sys.modules else importlib.import_module(name)
        if spoil:
            (tmp_path / f"{name}.py").write_text("raise SystemExit('a worker has read the file')")
        return module

    yield run
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def asking(expression, before=""):
    return f"{BOARD}\n{before}\nclass Game(Asking):\n    def read(self): return {expression}\n"


def score(engine, board):
    return engine.search(board, depth=2).score


@pytest.mark.parametrize("route", [route for route in routes.ROUTES if route != "long chain"])
def test_every_way_to_a_number(engine, load, tmp_path, route):
    routes.write_modules(tmp_path, 7)
    source = (
        f"{routes.HEAD}{routes.ROUTES[route]}{BOARD}\nclass Board(Asking):\n read = lambda _: Game().read()"
    )
    board = load("game", source).Board()
    assert board.read() == 7
    routes.write_modules(tmp_path, 8)
    assert score(engine, board) == 7


IMPORTS = {
    "import": "import rules; return rules.MOST",
    "from": "from rules import MOST; return MOST",
    "function": "from rules import most; return most()",
    "import_module": "return importlib.import_module('rules').MOST",
    "by way of another": "import middle; return middle.most()",
}


@pytest.mark.parametrize("way", IMPORTS)
def test_a_module_that_a_function_imports(engine, load, way):
    rules = load("rules", "MOST = 2\ndef most(): return MOST")
    load("middle", "def most():\n    import rules\n    return rules.MOST")
    board = load("game", asking("most()", f"def most(): {IMPORTS[way]}")).Game()
    assert score(engine, board) == 2
    rules.MOST = 3
    assert score(engine, board) == 3
    load("rules", "MOST = 4\ndef most(): return MOST")
    assert score(engine, board) == 4


RULES = """
MOST = {most}
def most(): return MOST
def closure(extra): return lambda: MOST + extra
def importing():
    import rules
    return rules.MOST
class Rule:
    def __call__(self): return MOST
class Named:
    def __new__(cls): return MOST
"""


@pytest.mark.parametrize("held", ["most", "closure(0)", "importing", "Rule()", "Rule().__call__", "Named"])
def test_a_module_that_only_defines_what_a_board_holds(engine, load, held):
    game, rules = load("game", asking("self.held()")).Game, load("rules", RULES.format(most=2))
    board = game(eval(held, vars(rules)))
    assert score(engine, board) == 2
    rules.MOST = 3
    assert score(engine, board) == 3
    load("rules", RULES.format(most=4))
    assert score(engine, game(eval(held, vars(rules)))) == 4


def test_boards_that_bring_different_code_in_one_series(engine, load):
    game, rules = load("game", asking("self.held()")).Game, load("rules", RULES.format(most=2))
    held = [rules.most, rules.closure(1), lambda: 9, rules.Rule(), rules.closure(5)] * 3
    assert [each.score for each in engine.search_each(map(game, held), depth=2)] == [each() for each in held]


def test_a_boards_function_brings_only_what_it_names(load):
    game = load("game", asking("self.held()")).Game
    rules = load("rules", RULES.format(most=2) + "COUNT = 0")
    first = ship(game(rules.closure(0)), [0]).game
    rules.COUNT += 1
    assert ship(game(rules.closure(1)), [1], first).game is first
    rules.MOST += 1
    assert ship(game(rules.closure(1)), [1], first).game is not first


def test_nothing_is_left_of_an_earlier_game(engine, load):
    module = load("game", asking("getattr(self, 'BONUS', 1) + getattr(rules, 'EXTRA', 0)", "rules = sys"))
    module.rules = load("rules", "EXTRA = 10")
    module.Game.BONUS = 2
    assert score(engine, module.Game()) == 12
    del module.Game.BONUS
    assert score(engine, module.Game()) == 11
    del module.rules.EXTRA
    assert score(engine, module.Game()) == 1


def test_a_module_of_an_earlier_game_cannot_be_imported(engine, load, tmp_path):
    source = (
        "def most():\n    try:\n        import rules\n    except ImportError:\n        return 1\n    return 2"
    )
    load("rules", "")
    board = load("game", asking("most()", source)).Game()
    assert score(engine, board) == 2
    del sys.modules["rules"]
    (tmp_path / "rules.py").unlink()
    assert score(engine, board) == 1


def test_a_game_that_is_installed(engine, load, tmp_path, monkeypatch):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "installed_game.py").write_text(
        asking("MOST * (self.held is PASS)", "MOST, PASS = 2, object()")
    )
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    module = importlib.import_module("installed_game")
    module.MOST = 3
    assert score(engine, module.Game(module.PASS)) == 3


PIECE = "class Piece:\n    def __init__(self, *facts, **more): pass\n"
FACTORY = PIECE + "@functools.{}\ndef piece(*facts, **more): return Piece()"
POOL = "class Piece:\n pool = {}\n def __new__(cls, n): return cls.pool.setdefault(n, super().__new__(cls))"
ONE_OBJECT = {
    "cache": (FACTORY.format("cache"), "piece({})"),
    "lru_cache": (FACTORY.format("lru_cache"), "piece({}, 'red')"),
    "keywords": (FACTORY.format("cache"), "piece((1, 2), rank={})"),
    "typed": (FACTORY.format("lru_cache(typed=True)"), "piece({}, 1.0)"),
    "typed keywords": (FACTORY.format("lru_cache(None, True)"), "piece(1, 2, a={}, b=0, c=0)"),
    "keyed by another": (FACTORY.format("cache"), "piece(piece({}))"),
    "part of a result": (PIECE + "@functools.cache\ndef army(n): return [Piece(), Piece()]", "army({})[1]"),
    "cached list": ("@functools.cache\ndef row(n): return [n]", "row({})"),
    "cached class": (PIECE + "Piece = functools.cache(Piece)", "Piece({})"),
    "cached method": (
        PIECE + "    @classmethod\n    @functools.cache\n    def of(cls, n): return cls()",
        "Piece.of({})",
    ),
    "beside a sprite": (
        FACTORY.format("cache").replace("pass", "self.sprite = sqlite3.connect(':memory:')"),
        "piece({})",
    ),
    "pool": (POOL.format("{}"), "Piece({})"),
    "weak pool": (POOL.format("weakref.WeakValueDictionary()"), "Piece({})"),
    "list": ("ROWS = [[0], [0], [0]]", "ROWS[{}]"),
    "dict": ("A, B, C = {}, {}, {}", "(A, B, C)[{}]"),
    "tuple": ("WAYS = tuple((n, 1) for n in range(3))", "WAYS[{}]"),
    "text": ("WORDS = 'empty', 'black stone', 'white'", "WORDS[{}]"),
    "spelled text": ("WORD = 'empty'", "WORD if self is None else 'empty'"),
    "singleton by name": (PIECE + "    def __reduce__(self): return 'PASS'\nPASS = Piece()", "PASS"),
}


@pytest.mark.parametrize("case", ONE_OBJECT)
def test_what_is_one_object_here_is_one_in_a_worker(engine, load, case):
    before, expression = ONE_OBJECT[case]
    source = asking("int(self.held[1] is find(self.held[0], self))", before)
    module = load("game", f"{source}def find(n, self=None): return {expression.format('n')}")
    for number in (0, 1, 2, 0):
        assert score(engine, module.Game((number, module.find(number)))) == 1


SAME_VALUE = {
    "a cache of chance": ("import random\nf = functools.cache(lambda n: random.getrandbits(30))", "f(1)"),
    "a cache whose key has changed": (
        "@functools.lru_cache\ndef f(board): return board.plies\nOLD = Asking()\nf(OLD)\nOLD.plies = 2",
        "f(self)",
    ),
    "a module and its globals": (
        "import game\nN = 0\ndef f():\n    game.N = 5\n    try: return N\n    finally: game.N = 0",
        "f()",
    ),
    "a shared closure": (
        "def make(n=0):\n    def put(x):\n        nonlocal n\n        n = x\n    return put, lambda: n\n"
        "put, get = make()",
        "(put(5), get(), put(0))[1]",
    ),
    "a registry of subclasses": (
        "KINDS = []\nclass Piece:\n    def __init_subclass__(cls, worth): KINDS.append(cls)\n"
        "class Rook(Piece, worth=5): pass",
        "len(KINDS) + len(Piece.__name__)",
    ),
    "a metaclass's registry": (
        "class Meta(type):\n    count = 0\n    def __init__(cls, *_): Meta.count += 1\n"
        "class Rook(metaclass=Meta): pass",
        "Rook.count",
    ),
    "unnamed subclasses": (
        PIECE + "class A(Piece): pass\nclass B(Piece): pass",
        "len(Piece.__subclasses__())",
    ),
    "a second base's member": (
        "class Top: n = 1\nclass A(Top): pass\nclass B: n = 2\nclass C(A, B): n = B.n",
        "C.n",
    ),
    "a qualified name": ("class Outer:\n    class Inner: pass", "len(Outer.Inner.__qualname__)"),
    "its own module": ("LIMIT = 5", "getattr(sys.modules[__name__], 'limit'.upper())"),
    "a pickle": (PIECE + "    worth = 5", "pickle.loads(pickle.dumps(Piece())).worth"),
    "a library's inner module": ("import xml.dom.minidom", "xml.dom.minidom.Node.TEXT_NODE"),
    "a view of numbers": ("VIEW = memoryview(struct.pack('2q', 1, 300)).cast('q')", "VIEW[1]"),
    "squares that know their neighbours": (
        "class Square:\n    def __init__(self, n): self.n, self.near = n, set()\n"
        "ALL = [Square(n) for n in range(3000)]\nfor a, b in zip(ALL, ALL[1:]): a.near.add(b), b.near.add(a)",
        "sum(each.n for each in ALL[9].near if each is ALL[each.n])",
    ),
    "a layout": ("LAYOUT = struct.Struct('3h')", "LAYOUT.size"),
    "a lock": ("LOCK = threading.Lock()\ndef f():\n    with LOCK: return 5", "f()"),
    "a weak reference": (PIECE + "KING = Piece()\nREF = weakref.ref(KING)", "int(REF() is KING)"),
    "a dead reference": (PIECE + "REF = weakref.ref(Piece())", "int(REF() is None)"),
    "a cached connection": (
        "@functools.cache\ndef base(): return sqlite3.connect(':memory:', check_same_thread=False)",
        "base().execute('select 5').fetchone()[0]",
    ),
    "types": (
        "T, Cell, P = typing.TypeVar('T'), typing.NewType('Cell', int), typing.ParamSpec('P')\n"
        "class Box(typing.Generic[T]):\n"
        "    def get(self, x: T, f: typing.Callable[P, T] = None) -> Cell: return x",
        "Box().get(Cell(5))",
    ),
}


@pytest.mark.parametrize("case", SAME_VALUE)
def test_what_pickling_would_drop_or_double(engine, load, case):
    before, expression = SAME_VALUE[case]
    board = load("game", asking(expression, before)).Game()
    later = board.clone()
    later.plies = 2
    right = 2 if case == "a cache whose key has changed" else later.read()
    assert score(engine, board) == right


def test_a_class_that_can_only_be_imported_is_checked(engine, load):
    source = "import ctypes\nMOST = 2\nclass Spot(ctypes.Structure):\n    def most(self): return MOST"
    rules, game = load("rules", source, spoil=False), load("game", asking("self.held().most()")).Game
    assert score(engine, game(rules.Spot)) == 2
    rules.MOST = 3
    with pytest.raises(GameError, match=r"must import rules\.Spot from its file"):
        score(engine, game(rules.Spot))
    script = {"__name__": "__main__"}
    exec(source, script)
    with pytest.raises(GameError, match=r"must import __main__\.Spot .* a module of its own"):
        score(engine, game(script["Spot"]))


SPRITE = """
class Surface:
    width = 5
    def __reduce__(self): raise TypeError("cannot pickle a surface")
    def __len__(self): return 0
    def __eq__(self, other): return True
    def __hash__(self): return 0
SPRITE = Surface()
SPRITES = {"rook": [sqlite3.connect(":memory:"), (n for n in range(3))]}
def safely(use):
    try: return use()
    except BaseException: return 1
"""


@pytest.mark.parametrize(
    "expression",
    [
        "5 if self else SPRITE.width + SPRITES",
        "5 * (SPRITE is not None and isinstance(SPRITE, Surface) and not callable(SPRITE))",
        "5 * isinstance(SPRITES['rook'][0], sqlite3.Connection) * len(SPRITES)",
        "getattr(SPRITE, 'height', 5)",
        "5 * (copy.deepcopy(SPRITES) if self is None else bool(SPRITES['rook'][1]))",
    ],
)
def test_what_cannot_be_pickled_stays_behind_if_no_search_uses_it(engine, load, expression):
    assert score(engine, load("game", asking(expression, SPRITE)).Game()) == 5


@pytest.mark.parametrize(
    ("expression", "name"),
    [
        *[
            (use, "SPRITE")
            for use in (
                "SPRITE.width",
                "getattr(SPRITE, 'width', 1)",
                "hasattr(SPRITE, 'width')",
                "bool(SPRITE)",
            )
        ],
        *[
            (use, "SPRITE")
            for use in ("SPRITE == 1", "SPRITE in {1}", "len(str(SPRITE))", "type(SPRITE) is Surface")
        ],
        ("setattr(SPRITE, 'width', 1)", "SPRITE"),
        ("safely(lambda: SPRITE.width)", "SPRITE"),
        ("next(SPRITES['rook'][1])", "SPRITES"),
        ("safely(lambda: SPRITES['rook'][0].total_changes)", "SPRITES"),
    ],
)
def test_any_use_of_it_is_an_error_that_names_it(engine, load, expression, name):
    module = load("game", asking(expression, SPRITE))
    with pytest.raises(GameError, match=rf"\b{name}\b.* workers=1"):
        score(engine, module.Game())
    module.Game.read = lambda self: 3
    assert score(engine, module.Game()) == 3


def test_a_match_in_other_processes_has_the_callers_rules(load):
    rules = load("rules", "PLIES = 9")
    before = "def plies():\n    import rules\n    return rules.PLIES"
    game = load("game", asking("SPRITE", SPRITE + before)).Game
    game.outcome = lambda self, plies=sys.modules["game"].plies: 0 if self.plies >= plies() else None
    rules.PLIES = 6
    assert parsearch.match(game(), RandomPlayer(), RandomPlayer(), pairs=2, jobs=2).max_plies == 6
