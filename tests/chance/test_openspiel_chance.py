import random

import pytest

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python.algorithms.minimax import expectiminimax  # noqa: E402

from parsearch import Engine, ParallelPlayer  # noqa: E402
from parsearch.adapters.openspiel import Bot, as_board  # noqa: E402
from tests.chance.einstein_peer import FIRST_PLAYER, actions_by_move, new_game  # noqa: E402


def scattered(state):
    """Any score for player 0 will do."""
    return random.Random(str(state)).uniform(-1, 1)


def for_the_mover(state):
    return -scattered(state) if state.current_player() == 1 else scattered(state)


def random_state(game, plies, seed):
    state, chance = pyspiel.load_game(game).new_initial_state(), random.Random(seed)
    for _ in range(plies):
        if not (child := state.child(chance.choice(state.legal_actions()))).is_terminal():
            state = child
    return state


@pytest.mark.parametrize(
    ("game", "depth", "plies"),
    [("pig(winscore=12)", 4, 5), ("einstein_wurfelt_nicht", 3, 30), ("backgammon", 1, 8)],
)
@pytest.mark.slow
def test_scores_agree_with_its_expectiminimax(game, depth, plies):
    with Engine(1, 8) as one, Engine(2, 8) as two:
        for seed in range(4):
            state = random_state(game, plies + seed, seed)
            sign = -1 if state.current_player() == 1 else 1
            for evaluate, theirs in ((for_the_mover, scattered), (None, lambda state: 0)):
                value, _ = expectiminimax(state, depth, theirs, 0)
                first, second = (
                    x.search(as_board(state, evaluate=evaluate), depth=depth, seed=0) for x in (one, two)
                )
                assert (first.move, first.score) == (second.move, second.score)
                assert first.score == pytest.approx(sign * value, abs=1e-12)
                assert (first.move is None) == state.is_chance_node()


def test_a_key_need_not_tell_chance_from_the_player_before_it():
    def key(state):
        choices = sum(step.player >= 0 for step in state.full_history())
        return str(state).replace(" (rolling)", ""), choices - state.is_chance_node()

    state = pyspiel.load_game("pig(winscore=6,diceoutcomes=3,horizon=12)").new_initial_state()
    choosing, rolling = as_board(state, key=key), as_board(state.child(0), key=key)
    assert key(choosing.state) == key(rolling.state)
    assert choosing.key_for_book() != rolling.key_for_book()
    with Engine(1, 8) as engine:
        assert engine.search(choosing, depth=5).score == pytest.approx(
            engine.search(as_board(state), depth=5).score
        )


def test_a_bot_plays_pig_to_the_end_and_a_position_reads_its_rolls():
    state, chance = pyspiel.load_game("pig(winscore=10)").new_initial_state(), random.Random(0)
    board, names = as_board(state), []
    with ParallelPlayer(depth=3, workers=1) as player:
        while not state.is_terminal():
            action = (
                chance.choice(state.legal_actions()) if state.is_chance_node() else Bot(player).step(state)
            )
            names.append(as_board(state).format_move(action))
            state.apply_action(action)
    board.read_position(", ".join(names))
    assert board.state.history() == state.history()


def test_the_bundled_einstein_has_the_same_rules():
    chance = random.Random(0)
    for _ in range(40):
        state, board = new_game(chance)
        while not state.is_terminal():
            actions = actions_by_move(state)
            assert board.outcome() is None
            assert sorted(actions) == sorted(dict(board.chances()) or board.legal_moves())
            move = chance.choice(sorted(actions))
            board.play(move)
            state.apply_action(actions[move])
        assert board.outcome() == state.returns()[FIRST_PLAYER ^ board.turn]
