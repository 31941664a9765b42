"""The bundled EinStein würfelt nicht!: beside OpenSpiel, without pruning, and on two workers.

python scripts/bench/dice.py peer pruning workers
python scripts/bench/dice.py mcts --pairs 200 --time 0.01

Positions are a few random moves after a random set-up. Start-up and compiling are left out.
"""

import argparse
import contextlib
import random
import sys
import time
from pathlib import Path

import pyspiel
from open_spiel.python.algorithms.minimax import expectiminimax

from parsearch import Board, ParallelPlayer, compiled, perft
from parsearch.bench.scaling import run_once, unrelated_speed
from parsearch.engine.request import Request
from parsearch.games.einstein import EinStein
from parsearch.matches.elo import estimate

sys.path.append(str(Path(__file__).parents[2]))
from tests.chance.einstein_peer import FIRST_PLAYER, PEER, actions_by_move, new_game


@compiled
class WithoutEvaluation(EinStein):
    evaluate = Board.evaluate


@compiled
class RollsAsMoves(EinStein):
    """`perft` then counts the nodes of each ply of the whole tree."""

    chances = Board.chances

    def legal_moves(self):
        if self.lower == 0:
            yield from range(1, 7)
        else:
            yield from EinStein.legal_moves(self)


def as_class(game, board):
    twin = game()
    vars(twin).update(vars(board.clone()))
    return twin


def positions(count):
    for seed in range(count):
        chance = random.Random(seed)
        state, board = new_game(chance)
        for _ in range(2 * (2 + seed % 6) + 1):
            move, action = chance.choice(sorted(actions_by_move(state).items()))
            board.play(move)
            state.apply_action(action)
        yield state, board


def beside_peer(options):
    """The peer has no evaluation to call, so it does less at a leaf."""
    ours = theirs = 0.0
    for state, board in positions(options.positions):
        request, began = Request(depth=options.peer_depth, seed=0), time.perf_counter()
        value, _ = expectiminimax(state, options.peer_depth, lambda state: 0, state.current_player())
        theirs += time.perf_counter() - began
        ours += run_once(board, request, 1).seconds
        assert abs(run_once(as_class(WithoutEvaluation, board), request, 1).line.score - value) < 1e-12
    print(
        f"depth {options.peer_depth}: {theirs:.2f} s against {ours:.3f} s, {theirs / ours:.0f} times as fast"
    )


def pruning(options):
    depth, pruned, whole = options.depth - 2, 0, 0
    for _, board in positions(options.positions):
        pruned += run_once(board, Request(depth=depth, seed=0), 1).nodes
        whole += sum(perft(as_class(RollsAsMoves, board), plies) for plies in range(2 * depth))
    print(f"depth {depth}, with all before it: {pruned:,} nodes of {whole:,}, {1 - pruned / whole:.1%} fewer")


def two_workers(options):
    request, ones, twos, side_by_side = Request(depth=options.depth, seed=0), [], [], 0.0
    for _, board in positions(options.positions):
        ones.append(run_once(board, request, 1))
        twos.append(run_once(board, request, 2))
        side_by_side += ones[-1].nodes / unrelated_speed(board, request, 2)
        assert (ones[-1].line.move, ones[-1].line.score) == (twos[-1].line.move, twos[-1].line.score)
    one, two = (sum(run.seconds for run in runs) for runs in (ones, twos))
    extra = sum(run.nodes for run in twos) / sum(run.nodes for run in ones) - 1
    print(
        f"depth {options.depth}: {one:.2f} s on one worker and {two:.2f} s on two, a gain of {one / two:.2f} "
        f"with {extra:+.1%} nodes; the ceiling is {one / side_by_side:.2f}"
    )


def against_mcts(options):
    """Both games of a pair have the same set-up and the same dice."""
    shares, seconds = [], [0.0, 0.0]
    with contextlib.closing(
        ParallelPlayer(time=options.time, workers=1, evaluation=options.evaluation)
    ) as player:
        player.warm_up(EinStein())
        for number in range(options.pairs):
            rollouts = pyspiel.RandomRolloutEvaluator(1, number)
            bot = pyspiel.MCTSBot(
                PEER, rollouts, 2**0.5, 1 << 30, 1000, True, number, False, max_wall_clock_time=options.time
            )
            shares.append(
                sum(has_won(player, bot, seat, random.Random(number), seconds) for seat in (0, 1)) / 2
            )
    _, low, high = (1 / (1 + 10 ** (-elo / 400)) for elo in estimate(shares))
    print(
        f"{sum(shares) / len(shares):.1%} of {2 * len(shares)} games ({low:.1%} to {high:.1%}); "
        f"we took {seconds[0]:.0f} s, and it {seconds[1]:.0f} s"
    )


def has_won(player, bot, seat, chance, seconds):
    state, board = new_game(chance)
    while board.outcome() is None:
        actions, began = actions_by_move(state), time.perf_counter()
        if state.is_chance_node():
            move = chance.randint(1, 6)
        elif board.turn == seat:
            move = player.choose_move(board)
        else:
            move = {action: move for move, action in actions.items()}[bot.step(state)]
        seconds[board.turn != seat] += time.perf_counter() - began
        board.play(move)
        state.apply_action(actions[move])
    assert state.returns()[FIRST_PLAYER ^ board.turn] == -1
    return board.turn != seat


def main():
    measures = {"peer": beside_peer, "pruning": pruning, "workers": two_workers, "mcts": against_mcts}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", nargs="+", choices=measures)
    parser.add_argument("--positions", type=int, default=3)
    parser.add_argument("--peer-depth", type=int, default=6)
    parser.add_argument("--depth", type=int, default=8, help="for two workers; two less for the pruning")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--time", type=float, default=0.01, help="seconds a move")
    parser.add_argument("--evaluation", type=Path, help="a learned one, in place of the game's own")
    options = parser.parse_args()
    for name in options.what:
        measures[name](options)


if __name__ == "__main__":
    main()
