"""The plain search beside the short negamax that a user would write instead, by process time on one worker.

python scripts/bench/plain.py PATH [PATH ...] [--depth 4] [--rounds 5]
python scripts/bench/plain.py --decorator PATH [PATH ...] [--depth 4] [--nodes 20000] [--rounds 5]

A PATH is a game, as the command line names one, or a script that has a `negamax` of its own. Such a script is
run as it stands. It must print a line `NAME SCORE N nodes SECONDSs` for each search, the hand-written first.

Both ratios are above 1 where parsearch is ahead. `time` is for the whole answer, and so counts the nodes that
better ordering saves; `nodes/s` does not. Each is the median of the rounds, with the least and the most.

`--decorator` instead runs each game plain with `@compiled` and without: a search to the depth, and so many
nodes of a solve. Its ratios are above 1 where the decorated class takes longer, for a node and for the whole
search. Only that class has a table, unless the game has its own equality and `clone`.
"""

import argparse
import contextlib
import copy
import math
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import parsearch
from parsearch.board.compiled import is_supplied
from parsearch.board.protocol import defines, missing_for_table
from parsearch.engine.dispatcher import Dispatcher
from parsearch.engine.request import Request
from parsearch.positions.loading import load_board

WIN = 1e12
PRINTED_RUN = re.compile(r"^(\S+) +(\S+) (\d+) nodes ([\d.]+)s", re.MULTILINE)


class Run(NamedTuple):
    name: str
    score: str
    nodes: int
    seconds: float


class Negamax:
    """Alpha-beta with iterative deepening, and with a dict for a table if boards can be its keys."""

    def __init__(self, game):
        self.copy = game.clone if defines(game, "clone") else copy.deepcopy
        self.table = None if missing_for_table(game) or not defines(game, "__eq__") else {}
        self.nodes = 0

    def search(self, board, depth, alpha, beta):
        self.nodes += 1
        outcome = board.outcome()
        if outcome is not None:
            return outcome * WIN if board.scored else ((outcome > 0) - (outcome < 0)) * (WIN + depth)
        if depth == 0:
            return board.evaluate()
        entry = None if self.table is None else self.table.get(board)
        if entry and entry[0] == depth:
            _, value, is_lower, is_upper, _ = entry
            if (is_lower and value >= beta) or (is_upper and value <= alpha) or (is_lower and is_upper):
                return value
        moves = list(board.legal_moves())
        if entry and entry[4] in moves:
            moves.insert(0, moves.pop(moves.index(entry[4])))
        best, best_move = -math.inf, None
        for move in moves:
            child, floor = self.copy(board), max(alpha, best)
            child.play(move)
            if child.turn == board.turn:
                value = self.search(child, depth - 1, floor, beta)
            else:
                value = -self.search(child, depth - 1, -beta, -floor)
            if value > best:
                best, best_move = value, move
            if best >= beta:
                break
        if self.table is not None:
            self.table[board] = depth, best, best > alpha, best < beta, best_move
        return best


def run_game(name, depth):
    board = load_board(name)
    parsearch.search(board, depth=1, workers=1, compile=False)  # imports
    negamax, began = Negamax(type(board)), time.process_time()
    for each in range(1, depth + 1):
        score = negamax.search(board, each, -math.inf, math.inf)
    by_hand = Run("hand-written", f"{score:g}", negamax.nodes, time.process_time() - began)
    began = time.process_time()
    result = parsearch.search(board, depth=depth, workers=1, seed=1, compile=False)
    return [
        by_hand,
        Run(type(board).__name__, f"{result.score:g}", result.nodes, time.process_time() - began),
    ]


def run_script(path):
    printed = subprocess.run([sys.executable, path], stdout=subprocess.PIPE, text=True, check=True).stdout
    runs = [Run(name, score, int(n), float(s)) for name, score, n, s in PRINTED_RUN.findall(printed)]
    if len(runs) < 2:
        sys.exit(f"{path} has a negamax, but did not print two searches; see --help")
    return runs


def with_and_without_decorator(board):
    game = type(board)
    supplied = {name: getattr(parsearch.Board, name) for name, x in vars(game).items() if is_supplied(x)}
    bare = type(game.__name__, (game,), supplied)
    for kind in (parsearch.compiled(type(game.__name__, (bare,), {})), bare):
        twin = copy.deepcopy(board)
        twin.__class__ = kind
        yield twin


def run_plain(board, request):
    with contextlib.closing(Dispatcher(1, compile=False)) as dispatcher:
        dispatcher.start(board, Request(depth=1)).result()
        began = time.process_time()
        result = dispatcher.start(board, request).result()
        return Run(type(board).__name__, f"{result.score:g}", result.nodes, time.process_time() - began)


def report_decorator(name, depth, nodes, rounds):
    boards = list(with_and_without_decorator(load_board(name)))
    if boards[1].repetition and not defines(type(boards[1]), "__hash__"):
        print("  its repetition rule needs the decorator's equality")
        return
    requests = {"search": Request(depth=depth, seed=1), "solve": Request(solve=True, nodes=nodes, seed=1)}
    for task, request in requests.items():
        pairs = [[run_plain(board, request) for board in boards] for _ in range(rounds)]
        a_node = spread([ours.seconds / ours.nodes * bare.nodes / bare.seconds for ours, bare in pairs])
        whole = f", in all {spread([ours.seconds / bare.seconds for ours, bare in pairs])}"
        print(f"  {task:8}a node {a_node}{whole * (task == 'search')}", flush=True)


def has_own_negamax(name):
    return Path(name).is_file() and "def negamax(" in Path(name).read_text(encoding="utf-8")


def spread(ratios):
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f}-{max(ratios):.2f})"


def report(rounds):
    print(f"  {'':16}{'score':>8}{'nodes':>10}{'seconds':>9}{'time':>19}{'nodes/s':>19}")
    by_hand = [runs[0] for runs in rounds]
    for runs in zip(*rounds, strict=True):
        name, score, nodes, _ = runs[0]
        seconds = statistics.median(run.seconds for run in runs)
        times = [theirs.seconds / ours.seconds for theirs, ours in zip(by_hand, runs, strict=True)]
        rates = [ratio * nodes / by_hand[0].nodes for ratio in times]
        print(f"  {name:16}{score:>8}{nodes:>10,}{seconds:>9.2f}{spread(times):>19}{spread(rates):>19}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument("--depth", type=int, default=4, help="for games; a script sets its own")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--decorator", action="store_true", help="compare with the undecorated class")
    parser.add_argument("--nodes", type=int, default=20_000, help="for --decorator")
    options = parser.parse_args()
    for path in options.paths:
        print(path, flush=True)
        if options.decorator:
            report_decorator(path, options.depth, options.nodes, options.rounds)
            continue
        is_script = has_own_negamax(path)
        report(
            [run_script(path) if is_script else run_game(path, options.depth) for _ in range(options.rounds)]
        )


if __name__ == "__main__":
    main()
