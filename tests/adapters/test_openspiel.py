import collections
import importlib
import random
import sys
import zlib

import cloudpickle
import pytest

from parsearch import (
    AlphaBetaMemoryPlayer,
    Engine,
    GameError,
    InputError,
    ParallelPlayer,
    RandomPlayer,
    solve,
)
from parsearch.positions.loading import load_board
from tests.sampling import quick_one_in

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python.algorithms.minimax import alpha_beta_search  # noqa: E402

from parsearch.adapters import openspiel, openspiel_set_up  # noqa: E402

SMALL = [
    "breakthrough(rows=4,columns=2)",
    "clobber(rows=3,columns=4)",
    "connect_four(rows=4,columns=4)",
    "dots_and_boxes",
    "dots_and_boxes(utility_margin=True)",
    "hex(board_size=3)",
    "hex(board_size=3,swap=True)",
    "mancala",
    "mnk(m=3,n=4,k=3)",
    "nim(pile_sizes=2;3;4)",
    "othello",
    "pentago",
    "tic_tac_toe",
]
WITHOUT_KEY = ["amazons", "checkers", "nine_mens_morris", "oware", "ultimate_tic_tac_toe"]


@pytest.fixture(scope="module", params=[1, 2])
def engine(request):
    with Engine(workers=request.param) as engine:
        yield engine


def random_game(game, chance):
    states = [game.new_initial_state()]
    while not states[-1].is_terminal():
        states.append(states[-1].child(chance.choice(states[-1].legal_actions())))
    return states


def noise(state):
    """For the mover, and nearer to 0 than any result."""
    return (zlib.crc32(str(state).encode()) % 99 - 49) / 100


@pytest.mark.parametrize("name", SMALL + WITHOUT_KEY)
def test_searches_agree_with_alpha_beta_search(engine, name):
    game, depth = pyspiel.load_game(name), 2 if name == "pentago" else 3
    states = random_game(game, random.Random(engine.workers))[:-1]
    for state in states[len(states) // 2 :][:2] + states[-4:]:
        me = state.current_player()

        def value(leaf, me=me):
            return noise(leaf) if leaf.current_player() == me else -noise(leaf)

        result = engine.search(openspiel.as_board(state, evaluate=noise), depth=depth)
        assert result.score == alpha_beta_search(game, state, value, maximum_depth=depth)[0]
        assert result.table == (name in SMALL)


@pytest.mark.parametrize(
    "name", quick_one_in(3, [name for name in SMALL if name not in ("mancala", "pentago")])
)
def test_solving_agrees_with_alpha_beta_search(engine, name):
    game = pyspiel.load_game(name)
    for seed in range(3):
        for state in random_game(game, random.Random(seed))[-7:-1]:
            value = alpha_beta_search(game, state, maximum_depth=60)[0]
            board = openspiel.as_board(state)
            solved = engine.solve(board)
            assert solved.score == value
            assert engine.solve(board, weak=True).score == (value > 0) - (value < 0)
            if solved.plies:
                assert solved.plies == engine.search(board, depth=solved.plies).plies


@pytest.mark.parametrize("name", SMALL)
def test_states_with_one_key_go_on_alike(name):
    game, chance, futures, ways = pyspiel.load_game(name), random.Random(0), {}, collections.defaultdict(set)
    for _ in range(6 if name == "pentago" else 60):
        for state in random_game(game, chance)[:-1][:12]:
            for near in (state, *(state.child(action) for action in state.legal_actions()[:8])):
                key = near.current_player(), str(near)
                if near.is_terminal() or near.history_str() in ways[key]:
                    continue
                ways[key].add(near.history_str())
                children = {action: near.child(action) for action in near.legal_actions()[:20]}
                future = {a: (c.current_player(), str(c), c.returns()) for a, c in children.items()}
                assert futures.setdefault(key, future) == future
    assert name == "mancala" or any(len(histories) > 1 for histories in ways.values())


def test_every_trusted_drawing_is_checked():
    assert {name.partition("(")[0] for name in SMALL} == openspiel.DRAWN_IN_FULL


def test_a_key_function_turns_the_table_on(engine):
    game = pyspiel.load_game("y(board_size=3)")
    without = engine.solve(openspiel.as_board(game))
    keyed = engine.solve(openspiel.as_board(game, key=lambda state: tuple(state.observation_tensor(0))))
    assert (without.table, keyed.table) == (False, True)
    assert keyed.plies == without.plies


def test_one_games_entries_never_answer_for_anothers(engine):
    for misere, outcome in (("true", "loss"), ("false", "win"), ("true", "loss")):
        board = load_board("openspiel:nim", ["pile_sizes=1;1;1;1;1", f"is_misere={misere}"])
        assert engine.solve(board).outcome == outcome


def test_a_finished_state_has_a_result(engine):
    board = load_board("openspiel:tic_tac_toe", position="0 3 1 4 x(0,2)")
    for finished in (board, openspiel.as_board(board.state)):
        assert (finished.turn, engine.solve(finished).outcome) == (1, "loss")


SET_UP = {
    "clobber": ("clobber(rows=3,columns=3)", "0ox....xo."),
    "clobber, second to move": ("clobber(rows=3,columns=4)", "1oxo.xo.x.oxo"),
    "dots": ("dots_and_boxes", "110100101000"),
    "dots with a box taken": ("dots_and_boxes(utility_margin=True)", "101000110001"),
    "gomoku": ("gomoku(size=3,connect=3)", '"Wb.w.b...."'),
    "tic-tac-toe": ("tic_tac_toe", {"board": list("xo......."), "current_player": "x"}),
    "in Python": ("python_tic_tac_toe", {"board": list("xo..x...."), "current_player": "o"}),
}
MATE_IN_ONE, FIFTY_MOVES = "7k/8/6K1/8/8/8/8/R7 w - - 0 1", "7k/8/8/8/8/8/8/R6K w - - 99 80"


def set_up(name, text):
    importlib.import_module("open_spiel.python.games")
    return pyspiel.load_game(name).new_initial_state(text)


def value_of(state):
    return alpha_beta_search(state.get_game(), state, maximum_depth=60)[0]


@pytest.mark.parametrize("case", SET_UP)
def test_a_state_that_was_set_up_and_those_after_it(engine, case):
    state, chance = set_up(*SET_UP[case]), random.Random(0)
    while not state.is_terminal():
        board = openspiel.as_board(state)
        assert engine.solve(board).score == value_of(state)
        twin = cloudpickle.loads(cloudpickle.dumps(board)).state
        assert (str(twin), twin.history()) == (str(state), state.history())
        state.apply_action(chance.choice(state.legal_actions()))


@pytest.mark.parametrize(
    ("name", "size"), [("clobber(rows=2,columns=4)", 8), ("dots_and_boxes(num_rows=1)", 7)]
)
def test_set_up_states_share_an_engine_and_a_book(engine, name, size, tmp_path):
    chance, (movers, cells) = random.Random(0), ("01", "ooxx.") if "clobber" in name else ([""], "001")
    states = [set_up(name, chance.choice(movers) + "".join(chance.choices(cells, k=size))) for _ in range(25)]
    with Engine(engine.workers, 8, book=tmp_path / "book") as with_book:
        for state in [state for state in states if not state.is_terminal()] * 2:
            assert with_book.solve(openspiel.as_board(state)).score == value_of(state)


def test_a_book_tells_set_up_states_apart_without_a_key(engine, tmp_path):
    after = set_up("chess", "7k/8/6K1/8/8/8/8/R7 b - - 0 1")
    after.apply_action(after.legal_actions()[0])
    late = set_up("chess", "7k/8/6K1/8/8/8/8/1R6 b - - 98 80")
    late.apply_action(after.history()[0])
    states = [set_up("chess", MATE_IN_ONE), set_up("chess", FIFTY_MOVES), after, late]
    assert len({repr(openspiel.as_board(state).key_for_book()) for state in states}) == len(states)
    for is_known in (False, True):
        with Engine(engine.workers, 8, book=tmp_path / "book") as with_book:
            results = [with_book.solve(openspiel.as_board(state)) for state in states[:2]]
        assert [result.outcome for result in results] == ["win", "draw"]
        assert not is_known or results[1].nodes == 0


@pytest.mark.parametrize("name", [*WITHOUT_KEY, "chess", "hive", "pig", "python_tic_tac_toe"])
def test_a_book_knows_a_state_from_the_start_by_its_history(name):
    board, chance = load_board(f"openspiel:{name}"), random.Random(0)
    for _ in range(5):
        assert board.key_for_book() == (board.game_string, board.state.history())
        board.play(chance.choice(board.state.legal_actions()))


def test_the_bot_plays_on_from_a_set_up_state():
    state = set_up(*SET_UP["dots with a box taken"])
    mover, value = state.current_player(), value_of(state)
    with ParallelPlayer(depth=12, workers=2) as player:
        assert pyspiel.evaluate_bots(state, [openspiel.Bot(player)] * 2, 0)[mover] == value


def test_a_state_that_was_set_up_as_a_mate_is_lost(engine):
    board = openspiel.as_board(set_up("chess", "R6k/8/6K1/8/8/8/8/8 b - - 1 1"))
    assert engine.solve(board).outcome == "loss"


def test_a_state_whose_start_is_lost_is_refused_where_that_matters(tmp_path, monkeypatch):
    monkeypatch.delitem(openspiel_set_up._START_TEXTS, "clobber")
    monkeypatch.setattr(openspiel, "DRAWN_IN_FULL", frozenset())
    board = openspiel.as_board(set_up(*SET_UP["clobber"]))
    assert solve(board, workers=1).outcome == "loss"
    with pytest.raises(GameError, match=r"does not record how .* workers=1"):
        solve(board, workers=2)
    with pytest.raises(GameError, match=r"does not record how .* a key function"):
        solve(board, workers=1, book=tmp_path / "book")


def test_a_game_written_in_python(engine):
    assert engine.solve(load_board("openspiel:python_tic_tac_toe", position="0 1 4")).outcome == "loss"


def test_the_bot_plays_in_openspiels_own_loop():
    game = pyspiel.load_game("tic_tac_toe")
    with AlphaBetaMemoryPlayer(depth=9) as player:
        bots = [openspiel.Bot(player), openspiel.Bot(RandomPlayer(seed=0))]
        returns = [pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)[0] for seed in range(6)]
    assert min(returns) >= 0 < max(returns)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("stones_and_gems", [], "does not list its chances"),
        ("phantom_ttt", [], "phantom_ttt has hidden information"),
        ("matrix_rps", [], "matrix_rps is not sequential"),
        ("pig", ["players=3"], "is for 3 player"),
        ("conect_four", [], "try: connect_four"),
        ("hex", ["size=3"], "choose from: board_size"),
        ("hex", ["board_size=big"], "like 11"),
        ("efg_game", [], "OpenSpiel refuses"),
    ],
)
def test_other_games_are_refused_by_name(name, settings, message, capfd):
    with pytest.raises(InputError, match=message):
        load_board(f"openspiel:{name}", settings)
    assert capfd.readouterr().err == ""


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "parsearch.adapters.openspiel")
    with pytest.raises(InputError, match=r"parsearch\[openspiel\]"):
        load_board("openspiel:hex")
