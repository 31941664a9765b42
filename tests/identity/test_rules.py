"""Which edits keep a book valid, and which positions count as the same."""

import functools
import random
import sys
import threading

import pytest

from parsearch import Board, InputError
from parsearch.book.edges import positions_by_ply
from parsearch.book.ownership import Ownership
from parsearch.engine.root import snapshot
from parsearch.games.chess import Chess
from parsearch.games.connect4 import Connect4
from parsearch.games.kalah import Kalah
from parsearch.games.mnk import TicTacToe
from parsearch.identity.positions import Keys
from parsearch.identity.rules import Rules
from parsearch.positions.loading import load_board
from tests.book.races import RACE, WITH_TABLE, class_from, solved
from tests.parallel.processes import PROJECT

GAME = RACE + WITH_TABLE


def keys_for(board):
    return Keys(Ownership.of(board).scheme, board)


def after(board, *moves):
    board = snapshot(board)
    for move in moves:
        board.play(move)
    return board


@pytest.fixture
def book(tmp_path):
    solved(class_from(GAME)(), tmp_path / "race.book")
    return tmp_path / "race.book"


@pytest.mark.parametrize(
    "edit",
    [
        ("self.weight * self.lead()", "7"),
        ("self.total % 3", "self.total % 5"),
        ('= 3, "#"', '= 4, "*"'),
        ("self.mark * self.total", "f'{self.total}/{self.goal}'"),
        ("    def lead(", "    def move_value(self, move):\n        return move\n\n    def lead("),
        ("import parsearch\n", "import parsearch\n\n# a remark\n"),
    ],
)
def test_edits_that_keep_a_book(book, edit):
    result = solved(class_from(GAME, edit, module="other_name")(), book, seed=None)
    assert (result.nodes, result.outcome) == (0, "loss")


def test_compiling_keeps_a_book(tmp_path):
    assert solved(Connect4(4, 4), tmp_path / "book", compile=False).nodes > 0
    assert solved(Connect4(4, 4), tmp_path / "book").nodes == 0


@pytest.mark.parametrize(
    "edit",
    [
        ("(1, 2, 4)", "(1, 2, 5)"),
        (">= board.goal", "> board.goal"),
        ("return -1", "return 1"),
        ("self.total += move", "self.total += move + (self.total == 1000)"),
        ("    def loss(", "    scored = True\n\n    def loss("),
        ("    def loss(", "    def score_bounds(self, target):\n        return 0, 1\n\n    def loss("),
    ],
)
def test_other_rules_are_refused(book, edit):
    before = book.read_bytes()
    with pytest.raises(InputError, match="other code for its rules"):
        solved(class_from(GAME, edit)(), book)
    assert book.read_bytes() == before


CACHED = "    @functools.cached_property\n    def end(self):\n        return self.goal\n\n    def loss("


@pytest.mark.parametrize("rule", ["len(str(board))", "len(f'{board}')", "len(format(board))"])
def test_a_drawing_that_the_rules_read_is_one_of_them(rule):
    edit = ("board.total >=", f"{rule} >=")
    redrawn = ("self.mark * self.total", "self.mark * self.total + '!'")
    assert (
        Rules.of(class_from(GAME, edit)()).digests.source
        != Rules.of(class_from(GAME, edit, redrawn)()).digests.source
    )


@pytest.mark.parametrize(
    "habit",
    [
        "if move > 9: raise ValueError(f'no move {move} in {self}')",
        "SEEN[self.total] = True",
        "SEEN.setdefault(self.total, move)",
        "global CALLS; CALLS += 1",
        "LOG.debug('a move')",
        "assert getattr(self, 'goal', 0)",
    ],
)
def test_habits_that_leave_the_rules_the_same_from_run_to_run(habit):
    names = "import logging, random\nSEEN, CALLS, LOG = {}, 0, logging.getLogger(__name__)\n"
    names += "SALT = random.random()\nSTEPS ="
    edits = [("STEPS =", names), ("self.total += move", f"{habit}\n        self.total += move")]
    edits += [("return self.total\n", "return hash((self.total, SALT))\n")]
    first = class_from(GAME, *edits)()
    second = after(class_from(GAME, *edits, ("self.mark * self.total", "'?'"), module="other")(), 1, 2)
    assert Rules.of(first).digests.source == Rules.of(second).digests.source


def test_a_module_that_a_move_imports_is_part_of_the_rules(tmp_path, monkeypatch):
    digests = set()
    for size in (1, 22):
        (tmp_path / "race_steps.py").write_text(f"SIZE = {size}")
        monkeypatch.syspath_prepend(tmp_path)
        edit = "self.total += move", "from race_steps import SIZE\n        self.total += move * SIZE"
        digests.add(Rules.of(class_from(GAME, edit)()).digests.source)
        del sys.modules["race_steps"]
    assert len(digests) == 2


def test_a_number_of_the_class_is_an_option_in_spite_of_rules_id(tmp_path):
    game = class_from(
        GAME, ("    def loss(", "    rules_id, END = 'race', 9\n\n    def loss("), ("board.goal", "board.END")
    )
    solved(game(), tmp_path / "book")
    game.END = 10
    with pytest.raises(InputError, match="END is 9 there, and 10 here"):
        solved(game(), tmp_path / "book")


def test_what_is_not_an_ordinary_attribute_is_in_the_key():
    cached = class_from("import functools" + GAME, ("    def loss(", CACHED), ("board.goal", "board.end"))
    plain, overridden = cached(), cached()
    overridden.end = 5
    assert keys_for(plain).of(plain) != keys_for(plain).of(overridden)
    assert "end" not in vars(plain)

    empty, filled = (class_from(RACE, ("parsearch.Board", "parsearch.Board, list"))() for _ in range(2))
    filled.append(1)
    assert keys_for(empty).of(empty) != keys_for(empty).of(filled)


def test_a_counter_that_equality_overlooks_stays_in_the_key():
    edits = (
        ("self.weight, self.mark", "self.left = 5\n        self.weight, self.mark"),
        ("self.total += move", "self.total += move\n        self.left -= 1"),
    )
    assert keys_for(class_from(GAME, *edits)()).scheme.ignored == []


def test_the_cure_that_the_refusal_names_works(book):
    tidied = ("list(STEPS)", "[*STEPS]")
    with pytest.raises(InputError) as refusal:
        solved(class_from(GAME, tidied)(), book)
    line = str(refusal.value).rpartition(": ")[2]
    assert (
        solved(class_from(GAME, tidied, ("    def loss(", f"    {line}\n\n    def loss("))(), book).nodes == 0
    )


def test_other_options_and_other_games_are_refused(book, tmp_path):
    with pytest.raises(InputError, match="goal is 20 there, and 21 here"):
        solved(class_from(GAME)(goal=21), book)
    with pytest.raises(InputError, match="is for Race, not TicTacToe"):
        solved(TicTacToe(), book, compile=False)
    solved(Kalah(2, 2), tmp_path / "kalah.book", compile=False)
    with pytest.raises(InputError, match="total is 8 there, and 12 here"):
        solved(Kalah(2, 3), tmp_path / "kalah.book")


def test_a_subclass_of_a_bundled_game_keeps_its_book_unless_it_changes_a_rule():
    class Drawn(Chess):
        def evaluate(self):
            return 0

    class Taller(Connect4):
        def _playable(self):
            return super()._playable() & ~1

    assert Rules.of(Drawn()).digests.source == Rules.of(Chess()).digests.source
    assert Rules.of(Taller()).digests.source != Rules.of(Connect4()).digests.source


@pytest.mark.parametrize(
    ("change", "annotation", "is_left_out"),
    [
        ("self.log.append(move)", "", True),
        ("self.log = [move]", "", True),
        ("self.log = [*self.log, move]", "", False),
        ("self.log = [*self.log, move]", "log: parsearch.Derived[list]", True),
    ],
)
def test_a_key_leaves_out_what_is_derived_or_never_read(change, annotation, is_left_out):
    board = class_from(
        RACE,
        ("self.weight, self.mark", "self.log = []\n        self.weight, self.mark"),
        ("self.total += move", f"self.total += move\n        {change}"),
        ("    def loss(", f"    {annotation}\n\n    def loss("),
    )()
    keys = keys_for(board)
    assert (keys.of(after(board, 1, 2)) == keys.of(after(board, 2, 1))) is is_left_out


def test_equality_by_the_drawing_overlooks_nothing_that_is_drawn():
    board = class_from(
        GAME, ("(self.total, self.turn) == (other.total, other.turn)", "str(self) == str(other)")
    )()
    assert keys_for(board).scheme.ignored == []


def test_a_setting_in_a_container_keeps_positions_apart(tmp_path):
    game = class_from(GAME, ("= goal, 0, 0", "= {'at': goal}, 0, 0"), ("board.goal", "board.goal['at']"))
    outcomes = [solved(game(goal), tmp_path / "book").outcome for goal in (1, 5, 1)]
    assert outcomes == ["win", "loss", "win"]


def test_rules_that_come_with_the_board_may_read_any_attribute(tmp_path):
    game = class_from(
        GAME, ("= goal, 0, 0", "= [goal], 0, 0"), ("board.total >= board.goal", "board.goal[0](board)")
    )

    def outcome(weight):
        board = game(lambda board: board.total >= board.weight)
        board.weight = weight
        return solved(board, tmp_path / "book").outcome

    assert outcome(1) == "win"
    with pytest.raises(InputError, match="other moves or results"):
        outcome(5)


class Piece:
    pass


WHITE, BLACK = Piece(), Piece()


class Holder(Board):
    def __init__(self, *held):
        self.held, self.turn = list(held), 0

    def legal_moves(self):
        return [WHITE in self.held, BLACK in self.held]


def test_look_alike_values_have_different_keys():
    one, other = Piece(), Piece()
    values = [(WHITE,), (BLACK,), (one, one), (one, other), (1,), (1.0,), ("1",), (True,), ([1],), ((1,),)]
    values += [
        ({1},),
        ({1: 2, 3: 4},),
        ({3: 4, 1: 2},),
        ("a", "b"),
        ("a','b",),
        (None,),
        (),
        (0x1E5,),
        (1e5,),
    ]
    keys = keys_for(Holder())
    assert len({keys.of(Holder(*held)) for held in values}) == len(values)
    assert keys.of(Holder(one, other)) == keys.of(Holder(other, one))


@functools.cache
def piece_of(rank):
    return Piece()


def test_look_alikes_from_a_cache_have_different_keys():
    class Ranked(Holder):
        def legal_moves(self):
            return [piece_of(1) in self.held]

    keys = keys_for(Ranked())
    assert keys.of(Ranked(piece_of(1))) != keys.of(Ranked(piece_of(2)))


def test_a_board_that_cannot_be_read_gets_a_clear_error():
    with pytest.raises(InputError, match="holds a lock, whose state cannot be read"):
        keys_for(Holder()).of(Holder(threading.Lock()))


def test_what_may_be_repeated_is_in_the_key():
    keys = keys_for(Chess())
    by_knights, again = Chess("Nf3 Nf6"), Chess("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6")
    assert keys.of(by_knights) != keys.of(again)
    assert keys.of(Chess("Nf3 Nf6 e4")) == keys.of(Chess("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 e4"))


def test_an_opening_has_each_position_once():
    """Without their mirror images, Connect Four has 1, 4, 25, 121 and 568 (OEIS A013582)."""
    levels = positions_by_ply(Connect4(), 4, keys_for(Connect4()))
    assert list(map(len, levels)) == [1, 4, 25, 121, 568]


@pytest.mark.parametrize("path", sorted((PROJECT / "tests/ordinary").glob("[!t]*.py")), ids=lambda x: x.stem)
def test_keys_agree_with_equality_in_everyday_games(path):
    start, chance, seen = load_board(str(path), [], ""), random.Random(0), {}
    keys, board = keys_for(start), snapshot(start)
    for _ in range(25):
        if board.outcome() is not None:
            break
        assert keys.of(board) == keys.of(snapshot(board))
        assert seen.setdefault(keys.of(board), board) == board
        board = after(board, chance.choice(list(board.legal_moves())))
    assert len(seen) > 3


@pytest.mark.parametrize(
    ("module", "game", "other"),
    [("easyAI", "easyai:TicTacToe", "easyai:Nim"), ("pyspiel", "openspiel:tic_tac_toe", "openspiel:nim")],
)
def test_adapters(tmp_path, module, game, other):
    pytest.importorskip(module)
    first, again = (solved(load_board(game, [], ""), tmp_path / "book", compile=False) for _ in range(2))
    assert (first.outcome, again.outcome, again.move, again.nodes) == ("draw", "draw", first.move, 0)
    with pytest.raises(InputError, match="is for"):
        solved(load_board(other, [], ""), tmp_path / "book")
