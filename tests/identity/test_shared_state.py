"""What copies of a board share gives the right answer or a refusal, and leaves the caller's board alone."""

import re

import pytest

from parsearch import Engine, GameError, perft, solve
from tests.identity.nims import OWN_TABLE, nim, text_of


@pytest.fixture(scope="module", params=[1, 2])
def engine(request):
    with Engine(request.param, 4) as engine:
        yield engine


def with_pile(pile, **gaps):
    """Its stones are the items of a list."""
    return {
        "moves": f"range(1, min(len({pile}), 2) + 1)",
        "play": f"del {pile}[-move:]",
        "outcome": f"None if {pile} else -1",
    } | gaps


def line_of(error, gaps):
    return text_of(**gaps).splitlines()[int(re.search(r"line (\d+):", str(error.value))[1]) - 1].strip()


HOLDER = "class Holder:\n    def __init__(self): self.pile = [0] * 9\nSTART = Holder()"
RIGHT = {
    "a global that is changed by a computed name": with_pile(
        "getattr(self.held, 'pi' + 'le'[:self.left])", top=HOLDER, set_up="self.held = START"
    ),
    "a lambda over self": {
        "set_up": "self.is_over = lambda: not self.left",
        "outcome": "-1 if self.is_over() else None",
    },
    "a default argument": {
        "set_up": "self.count = lambda it=self: it.left",
        "outcome": "None if self.count() else -1",
    },
    "a closure over a part": with_pile(
        "self.get()", set_up="self.pile = pile = [0] * 9; self.get = lambda: pile"
    ),
    "a partial": {
        "set_up": "self.is_over = functools.partial(lambda n: self.left == n, 0)",
        "outcome": "-1 if self.is_over() else None",
    },
    "a list's own method": with_pile(
        "self.pile",
        set_up="self.pile = [0] * 9; self.take = self.pile.pop",
        play="[self.take() for _ in range(move)]",
    ),
    "a lambda in a namespace": {
        "set_up": "self.ask = types.SimpleNamespace(is_over=lambda: not self.left)",
        "outcome": "-1 if self.ask.is_over() else None",
    },
    "a weak reference": {
        "top": "import weakref",
        "set_up": "self.me = weakref.ref(self)",
        "outcome": "None if self.me().left else -1",
    },
    "a weak reference to a later part": {
        "top": "import weakref",
        "set_up": "pile = Player(9); self.seen, self.pile = weakref.ref(pile), pile",
        "play": "self.left -= move; self.pile.most -= move",
        "outcome": "None if self.seen().most else -1",
    },
    "a weak reference in a namespace": {
        "top": "import weakref",
        "set_up": "self.ask = types.SimpleNamespace(board=weakref.ref(self))",
        "outcome": "None if self.ask.board().left else -1",
    },
    "a weak proxy": {
        "top": "import weakref",
        "set_up": "self.judge = Player(weakref.proxy(self))",
        "outcome": "None if self.judge.most.left else -1",
    },
    "a cache of the board's own": {
        "members": "def rest(self, left): return self.left",
        "set_up": "self.count = functools.cache(self.rest)",
        "outcome": "None if self.count(self.left) else -1",
    },
    "a dict that is told by identity": {
        "top": "END = {}",
        "set_up": "self.mark = END",
        "outcome": "None if self.left else -1 if self.mark is END else 1",
    },
    "a piece from a cached factory": {
        "top": "@functools.cache\ndef piece(rank): return Player(rank)",
        "set_up": "self.piece = piece(1)",
        "outcome": "None if self.left else -1 if self.piece == piece(1) else 1",
    },
    "a piece from a pool": {
        "top": "POOL = {}\ndef piece(rank): return POOL.setdefault(rank, Player(rank))",
        "set_up": "self.piece = piece(0)",
        "play": "self.left -= move; self.piece = piece(self.left)",
        "outcome": "-1 if self.piece is piece(0) and not self.left else None if self.left else 1",
    },
    "a memo in the class": {
        "members": "known = {}\ncalls = 0",
        "moves": "self.known.setdefault(self.left, range(1, min(self.left, 2) + 1))",
        "play": "self.left -= move; Nim.calls += 1",
    },
    "a table that is filled once": {
        "top": "STEPS = []\n@functools.cache\ndef prepare(): STEPS.extend([1, 2])",
        "moves": "[step for step in (prepare(), STEPS)[1] if step <= self.left]",
    },
    "a move that only reads a part": {
        "set_up": "self.steps = [Player(1), Player(2)]",
        "moves": "[step for step in self.steps if step.most <= self.left]",
        "play": "self.left -= move.most",
    },
}
REFUSED = {
    "cells in the class": with_pile("self.pile", members="pile = [0] * 9"),
    "cells in a global": with_pile("PILE", top="PILE = [0] * 9"),
    "an array in the class": {
        "members": "count = np.array([9])",
        "moves": "range(1, min(self.count[0], 2) + 1)",
        "play": "self.count[0] -= move",
        "outcome": "None if self.count[0] else -1",
    },
    "numbers in the class": with_pile(
        "self.pile", top="import array", members="pile = array.array('b', [0] * 9)"
    ),
    "a number in the class": {
        "members": "count = 9",
        "moves": "range(1, min(self.count, 2) + 1)",
        "play": "Nim.count -= move",
        "outcome": "None if self.count else -1",
    },
    "a constant that the rules name": with_pile(
        "self.held.pile",
        top=HOLDER,
        set_up="self.held = START",
        outcome="None if self.held is START and START.pile else -1",
    ),
    "a shallow clone": with_pile(
        "self.pile", members="def clone(self): return copy.copy(self)", set_up="self.pile = [0] * 9"
    ),
}
WITH_PILES = {
    "set_up": "self.piles = [Player(2), Player(4)]",
    "outcome": "None if any(p.most for p in self.piles) else -1",
}
HELD_PARTS = {
    "changed": {
        "moves": "[(pile, n) for pile in self.piles for n in range(1, pile.most + 1)]",
        "play": "move[0].most -= move[1]",
    },
    "told by identity": {
        "moves": "self.piles",
        "play": "self.piles = [p for p in self.piles if p is not move]",
    },
    "only later in the game": {
        "moves": "[0] if self.left > 3 else [[pile] for pile in self.piles if pile.most]",
        "play": "self.left -= 1; move and setattr(move[0], 'most', 0)",
    },
}


@pytest.mark.parametrize("case", RIGHT)
def test_the_right_answer(engine, case):
    board = nim(**RIGHT[case])()
    result = engine.solve(board)
    assert (result.outcome, result.plies) == ("loss", 6)
    assert (len(board.legal_moves()), board.outcome()) == (2, None)


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_line_and_leaves_the_board(engine, case):
    board = nim(**REFUSED[case])()
    for _ in range(2):
        with pytest.raises(GameError, match="all copies of a Nim share") as refusal:
            engine.solve(board)
        assert line_of(refusal, REFUSED[case]) == REFUSED[case]["play"]
    for _ in range(4):
        board.play(2)
    assert list(board.legal_moves()) == [1]


@pytest.mark.parametrize(
    "ask", [lambda board, book: solve(board, workers=1, book=book), lambda board, _: perft(board, 3)]
)
@pytest.mark.parametrize("decorator", ["", "@parsearch.compiled"])
def test_cells_in_the_class_are_refused_everywhere(tmp_path, ask, decorator):
    game = nim(**REFUSED["cells in the class"], decorator=decorator)
    with pytest.raises(GameError, match="all copies"):
        ask(game(), tmp_path / "book")
    assert len(game.pile) == 9


def test_a_change_that_only_a_search_reaches_is_refused():
    game = nim(
        members="seen = []",
        set_up="self.line = ()",
        play="self.left -= move; self.line += (move,); self.line == (1, 2) * 5 and self.seen.append(1)",
        outcome="None if self.left else 1 if self.seen else -1",
    )
    with pytest.raises(GameError, match="all copies"):
        solve(game(18), workers=1)
    assert game.seen == []


@pytest.mark.parametrize("case", HELD_PARTS)
def test_a_move_that_holds_a_part_of_its_board_is_refused(engine, case):
    gaps = WITH_PILES | HELD_PARTS[case]
    board = nim(**gaps)()
    with pytest.raises(GameError, match="a move holds a part") as refusal:
        engine.solve(board)
    assert line_of(refusal, gaps) == "def legal_moves(self):"
    assert [pile.most for pile in board.piles] == [2, 4]


@pytest.mark.parametrize(
    "gaps", [{"members": OWN_TABLE}, {"decorator": "@parsearch.compiled"}], ids=["own", "compiled"]
)
def test_a_lambda_that_a_copy_cannot_have_its_own_of_is_refused(gaps):
    gaps = gaps | RIGHT["a lambda over self"]
    with pytest.raises(GameError, match="make it a method") as refusal:
        solve(nim(**gaps)(), workers=1)
    assert line_of(refusal, gaps) == gaps["set_up"]


def test_a_lambda_that_reads_only_a_setting_may_be_shared():
    game = nim(
        members=OWN_TABLE,
        set_up="self.most = most; self.get = lambda: self.most",
        moves="range(1, min(self.left, self.get()) + 1)",
    )
    assert solve(game(), workers=1).outcome == "loss"


def test_a_shallow_clone_of_a_bound_method_is_refused():
    game = nim(
        members="def clone(self): return copy.copy(self)\ndef rest(self): return self.left",
        set_up="self.count = self.rest",
        outcome="None if self.count() else -1",
    )
    with pytest.raises(GameError, match="reads the original"):
        solve(game(), workers=1)


def test_a_clone_whose_weak_reference_leads_to_the_original_is_refused():
    with pytest.raises(GameError, match="reads the original"):
        solve(nim(**RIGHT["a weak reference"], members=OWN_TABLE)(), workers=1)


def test_views_that_a_copy_separates_are_refused_if_they_change():
    views = {"set_up": "self.grid = np.zeros((3, 3)); self.flat = self.grid.ravel()"}
    assert solve(nim(**views)(), workers=1).outcome == "loss"
    with pytest.raises(GameError, match="shares its cells"):
        solve(nim(**views, play="self.left -= move; self.flat[self.left] = 1")(), workers=1)


def test_a_repetition_needs_a_game_that_does_not_play_by_the_order_of_a_dict():
    game = nim(
        decorator="@parsearch.compiled",
        members="repetition = parsearch.Repetition()",
        set_up="self.queue = {0: 0, 1: 0, 2: 0}",
        moves="[next(iter(self.queue))]",
        play="self.queue[move] = self.queue.pop(move)",
    )
    with pytest.raises(GameError, match="use an OrderedDict"):
        solve(game(), workers=1)


def test_a_repetition_needs_a_copy_that_is_equal():
    game = nim(
        members="repetition = parsearch.Repetition()\n__hash__ = lambda self: 0\n"
        "__eq__ = lambda a, b: a.men == b.men",
        set_up="self.men = [Player(1)]",
    )
    with pytest.raises(GameError, match="does not equal it"):
        solve(game(), workers=1)
