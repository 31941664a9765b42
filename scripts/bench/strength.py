"""Measures playing strength by matches at equal time, with 95% intervals.

python scripts/bench/strength.py selective [GAME ...]      selective against exact
python scripts/bench/strength.py workers [GAME ...]        two workers against one, in play and in training
python scripts/bench/strength.py skill [GAME ...]          each level against the one two below
python scripts/bench/strength.py trained [GAME ...]        a learned evaluation against the game's own
python scripts/bench/strength.py mcts GAME PEER            without evaluate(), against OpenSpiel's MCTSBot
python scripts/bench/strength.py stockfish                 chess at 100,000 nodes against Stockfish at 5,000

A GAME is as on the command line, with any options after commas, and is compiled. For `mcts`, PEER is
OpenSpiel's name for the same game, such as "hex(board_size=7)", and the two must write moves alike.
"""

from __future__ import annotations

import argparse
import os
import random
import shutil
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import parsearch
from parsearch import Board, Evaluation, ParallelPlayer
from parsearch.games.chess import Chess
from parsearch.matches.elo import estimate
from parsearch.positions.loading import load_board

GAMES = {
    "selective": ["chess", "othello", "connect4", "draughts", "kalah", "mnk,m=15,n=15,k=5", "tictactoe"],
    "workers": ["othello"],
    "skill": ["connect4", "othello"],
    "trained": ["connect4", "othello"],
}
TABLE_MB = 32
LONGEST_GAME = 300


def board_of(game: str, *, without_evaluate: bool = False) -> Board:
    name, *settings = game.split(",")
    board = load_board(name, settings, "")
    members = {"evaluate": Board.evaluate} if without_evaluate else {}
    board.__class__ = parsearch.compiled(type(type(board).__name__, (type(board),), members))
    return board


def show(label: str, shares: list[float], remark: str = "") -> None:
    elo = estimate(shares)
    low, high = (1 / (1 + 10 ** (-each / 400)) for each in (elo.low, elo.high))
    print(
        f"| {label} | {2 * len(shares)} | {statistics.fmean(shares):.1%} ({low:.0%} to {high:.0%}) "
        f"| {elo.difference:+.0f} ({elo.low:+.0f} to {elo.high:+.0f}) | {remark}",
        flush=True,
    )


def duel(options: argparse.Namespace, label: str, board: Board, a: dict, b: dict) -> None:
    usual = {"time": options.time, "workers": 1, "table_mb": TABLE_MB}
    with ParallelPlayer(**usual | a) as first, ParallelPlayer(**usual | b) as second:
        result = parsearch.match(
            board, first, second, pairs=options.pairs, seed=options.seed, max_plies=LONGEST_GAME
        )
    games = result.played
    show(label, [(one.points + other.points) / 2 for one, other in zip(games[::2], games[1::2], strict=True)])


def trained(options: argparse.Namespace, board: Board, workers: int = 2) -> Evaluation:
    return parsearch.train(board, time=options.train, workers=workers, seed=options.seed)


def in_processes(options: argparse.Namespace, play: Callable[[range], list[tuple]]) -> list[tuple]:
    """`play` gets the numbers of some pairs."""
    jobs = os.cpu_count() or 1
    numbers = range(options.seed << 20, (options.seed << 20) + options.pairs)
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        return [pair for part in pool.map(play, [numbers[job::jobs] for job in range(jobs)]) for pair in part]


def points_of(board: Board, seat: int) -> float:
    outcome = board.outcome()
    return 0.5 if not outcome else float((outcome > 0) == (board.turn == seat))


def play_mcts(options: argparse.Namespace, evaluation: Evaluation, numbers: range) -> list[tuple]:
    """For each pair: our share, and the seconds that we and the peer took."""
    import pyspiel

    start, peer = board_of(options.games[0], without_evaluate=True), pyspiel.load_game(options.games[1])
    pairs = []
    with ParallelPlayer(time=options.time, workers=1, table_mb=TABLE_MB, evaluation=evaluation) as player:
        player.warm_up(start)
        for number in numbers:
            rollouts = pyspiel.RandomRolloutEvaluator(1, number)
            bot = pyspiel.MCTSBot(
                peer, rollouts, 2**0.5, 1 << 30, 1000, True, number, False, max_wall_clock_time=options.time
            )
            points, seconds = 0.0, [0.0, 0.0]
            for seat in (0, 1):
                board, state, chance = start.clone(), peer.new_initial_state(), random.Random(number)
                while board.outcome() is None:
                    by_name = {state.action_to_string(action): action for action in state.legal_actions()}
                    began, is_ours = time.perf_counter(), board.turn == seat
                    if len(state.history()) < 2:
                        name = chance.choice(sorted(by_name))
                    elif is_ours:
                        name = board.format_move(player.choose_move(board))
                    else:
                        name = state.action_to_string(bot.step(state))
                    seconds[not is_ours] += time.perf_counter() - began
                    board.play(board.parse_move(name))
                    state.apply_action(by_name[name])
                if not state.is_terminal() or (state.returns()[seat] + 1) / 2 != points_of(board, seat):
                    raise SystemExit("the game and its peer have different rules")
                points += points_of(board, seat)
            pairs.append((points / 2, *seconds))
    return pairs


def play_stockfish(program: str, numbers: range) -> list[tuple]:
    import chess
    import chess.engine

    pairs = []
    with (
        chess.engine.SimpleEngine.popen_uci(program) as peer,
        ParallelPlayer(nodes=100_000, workers=1, table_mb=TABLE_MB, seed=0) as player,
    ):
        for number in numbers:
            points = 0.0
            for seat in (0, 1):
                board, theirs, chance = Chess(), chess.Board(), random.Random(number)
                while board.outcome() is None and theirs.ply() < LONGEST_GAME:
                    if theirs.ply() < 4:
                        name = chance.choice(sorted(map(str, theirs.legal_moves)))
                    elif board.turn == seat:
                        name = board.format_move(player.choose_move(board))
                    else:
                        name = str(
                            peer.play(theirs, chess.engine.Limit(nodes=5000), game=(number, seat)).move
                        )
                    board.play(board.parse_move(name))
                    theirs.push_uci(name)
                points += points_of(board, seat)
            pairs.append((points / 2,))
    return pairs


def measure(options: argparse.Namespace, game: str) -> None:
    board = board_of(game)
    if options.what == "selective":
        duel(options, game, board, {"selective": True}, {"selective": False})
    elif options.what == "trained":
        duel(options, game, board, {"evaluation": trained(options, board)}, {})
    elif options.what == "skill":
        for level in range(2, 11):
            duel(
                options, f"{game}, {level} against {level - 2}", board, {"skill": level}, {"skill": level - 2}
            )
    else:
        duel(options, game, board, {"workers": 2}, {})
        one, two = (trained(options, board, workers).games for workers in (1, 2))
        print(f"{game}: {one:,} and {two:,} games in {options.train:g} s of training: {two / one:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=[*GAMES, "mcts", "stockfish"])
    parser.add_argument("games", nargs="*")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--time", type=float, default=0.02, help="seconds a move")
    parser.add_argument("--train", type=float, default=120, help="seconds of training")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Match | Games | Share | Elo |\n| --- | --- | --- | --- |")
    if options.what == "stockfish":
        program = shutil.which("stockfish", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
        if program is None:
            parser.error("Stockfish was not found; install it")
        parsearch.perft(Chess(), 1)
        show("Stockfish", [share for (share,) in in_processes(options, partial(play_stockfish, program))])
    elif options.what == "mcts":
        if len(options.games) != 2:
            parser.error("mcts takes GAME and PEER")
        evaluation = trained(options, board_of(options.games[0], without_evaluate=True))
        shares, ours, theirs = zip(
            *in_processes(options, partial(play_mcts, options, evaluation)), strict=True
        )
        show(options.games[1], list(shares), f"We took {sum(ours):.0f} s, and it {sum(theirs):.0f} s")
    else:
        for game in options.games or GAMES[options.what]:
            measure(options, game)


if __name__ == "__main__":
    main()
