"""scripts/bench/fit_chess.py repeats the evaluation's last steps in NumPy, so the two must be kept alike."""

import random

from parsearch.games.chess import Chess
from tests.parallel.processes import run


def scored_positions(seed):
    board, chance = Chess(), random.Random(seed)
    while board.outcome() is None and board.move_number < 40:
        yield f"{board.fen()};{board.evaluate()}"
        board.play(chance.choice(list(board.legal_moves())))


def test_the_fit_scores_positions_as_the_game_does():
    lines = [line for seed in range(4) for line in scored_positions(seed)]
    (error,) = run(f"""
        from scripts.bench import fit_chess

        fit_chess.count_instead_of_weighing()
        print(fit_chess.Batch({lines}).error_and_slope(fit_chess.present_weights())[0])
    """)
    assert float(error) < 0.002**2  # two centipawns, for rounding
