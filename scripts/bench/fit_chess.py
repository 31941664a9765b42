"""Fits the weights in games/chess/fitted_weights.py to Stockfish's scores, and rewrites them there.

python scripts/bench/fit_chess.py collect positions.txt --games 6000   adds quiet positions with scores
python scripts/bench/fit_chess.py fit positions.txt                    fits, from the present weights
"""

from __future__ import annotations

import argparse
import importlib
import itertools
import os
import random
import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from parsearch.games.chess import Chess, evaluation, lookups, tapered
from parsearch.games.chess import fitted_weights as weights
from parsearch.games.chess.perspective import side_of

NODES = 500  # that Stockfish gets for a position
RANDOM_PLIES = 6
RANDOM_SHARE = 0.06  # of the later moves, since a search meets many positions that no good game would
LONGEST_GAME = 240
DECIDED = 1500

SOURCE = Path(weights.__file__)
PAIR = re.compile(r"( *)(-?\d+)/(-?\d+)")
SPREAD = 250  # the lead in centipawns that counts as 73% of the points
BATCH = 4096
HELD_OUT = 16  # one batch of this many only measures the fit
DECAY = 1e-10  # pulls the weights of rare features to 0


# Collecting


def judge(peer: subprocess.Popen, board: Chess) -> tuple[int, int | None]:
    """Stockfish's move and score. A mate has no score."""
    print(f"position fen {board.fen()}\ngo nodes {NODES}", file=peer.stdin, flush=True)
    score = None
    while (words := peer.stdout.readline().split() or [""])[0] != "bestmove":
        if peer.poll() is not None:
            raise SystemExit("Stockfish has ended")
        if "score" in words:
            unit, number = words[words.index("score") + 1 :][:2]
            score = int(number) if unit == "cp" else None
    return board.parse_move(words[1]), score


def quiet_positions(peer: subprocess.Popen, chance: random.Random) -> Iterator[str]:
    """Those of one game in which the best move neither captures nor answers a check."""
    board = Chess()
    for ply in range(LONGEST_GAME):
        if board.outcome() is not None or board.halfmove_clock > 20:
            return
        if ply >= RANDOM_PLIES:
            move, score = judge(peer, board)
            if score is None or abs(score) > DECIDED:
                return
            if not board.is_forcing() and not board.piece_at(move >> 6 & 63) and not move >> 12:
                yield f"{board.fen()};{score}\n"
        if ply < RANDOM_PLIES or chance.random() < RANDOM_SHARE / (1 + ply / 40):
            move = chance.choice(list(board.legal_moves()))
        board.play(move)


def collect(path: Path, games: int, seed: int) -> None:
    program = shutil.which("stockfish", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
    if program is None:
        raise SystemExit("Stockfish was not found; install it")
    chance = random.Random(seed)
    with (
        subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
        path.open("a") as file,
    ):
        for _ in range(games):
            file.writelines(quiet_positions(peer, chance))


# Fitting


def present_weights() -> np.ndarray:
    return np.array([pair[1:] for pair in PAIR.findall(SOURCE.read_text())], float)


def count_instead_of_weighing() -> None:
    """Give each weight 16 bits of a long int, so that the evaluation's own sums count the weights' uses."""
    places = itertools.count(0, 16)
    tapered.weight = lambda _: 1 << next(places)
    importlib.reload(weights)
    importlib.reload(lookups)


class Batch:
    """Positions as the counts of each weight in the three sums of `evaluation.terms` and the two scales."""

    def __init__(self, lines: list[str]) -> None:
        size = len(present_weights())
        middle = int.from_bytes(b"\x00\x80" * size, "little")  # keeps negative counts from borrowing
        phases, scores, places, counts = [], [], [], []
        board = Chess()
        for line in lines:
            fen, score = line.split(";")
            board.read_position(fen)
            scales = (evaluation.ending(board, side_of(board, board.turn ^ other)) for other in (0, 1))
            for total in (*evaluation.terms(board), *(weights.SCALE[at] for at in scales)):
                row = np.frombuffer(((total + middle) ^ middle).to_bytes(2 * size, "little"), "<i2")
                places.append(row.nonzero()[0].astype(np.int16))
                counts.append(row[places[-1]])
            phases.append(evaluation.phase(board) / tapered.FULL_FORCE)
            scores.append(int(score))
        self.lengths = np.array([len(row) for row in places])
        self.places, self.counts = np.concatenate(places), np.concatenate(counts)
        self.blend = np.array([phases, 1 - np.array(phases)]).repeat(5, axis=1)
        self.wanted = expectation(np.array(scores))

    def error_and_slope(self, values: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean squared error in the share of the points, as `evaluation.evaluate` would score."""
        starts, places = np.cumsum(self.lengths) - self.lengths, self.places.astype(np.intp)
        parts = np.array([np.add.reduceat(part[places] * self.counts, starts) for part in values.T.copy()])
        balance, own, other, own_scale, other_scale = (parts * self.blend).sum(axis=0).reshape(-1, 5).T
        own, other = own.clip(0), other.clip(0)
        score = balance + (own**2 - other**2) / evaluation.PRESSURE_UNIT
        leads = score >= 0
        scale = evaluation.FULL_SCALE + np.where(leads, own_scale, other_scale)
        is_free = scale > evaluation.LEAST_SCALE
        scale = scale.clip(evaluation.LEAST_SCALE) / evaluation.FULL_SCALE
        share = expectation(score * scale)

        by_result = 2 * (share - self.wanted) * share * (1 - share) / SPREAD / len(share)
        by_score, by_scale = by_result * scale, by_result * score * is_free / evaluation.FULL_SCALE
        by_square = 2 * by_score / evaluation.PRESSURE_UNIT
        by_sums = (by_score, by_square * own, -by_square * other, by_scale * leads, by_scale * ~leads)
        slope = [
            np.bincount(places, row.repeat(self.lengths) * self.counts, len(values))
            for row in self.blend * np.stack(by_sums, axis=1).ravel()
        ]
        return np.mean((share - self.wanted) ** 2), np.array(slope).T


def expectation(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-scores / SPREAD))


def descend(batches: list[Batch], values: np.ndarray, epochs: int) -> np.ndarray:
    """Adam, with steps that shrink to nothing."""
    held_out = batches[::HELD_OUT]
    training = [batch for number, batch in enumerate(batches) if number % HELD_OUT]
    mean, spread, steps = np.zeros_like(values), np.zeros_like(values), 0
    for epoch in range(epochs):
        errors = []
        for batch in training:
            error, slope = batch.error_and_slope(values)
            errors.append(error)
            slope += 2 * DECAY * values
            mean, spread = 0.9 * mean + 0.1 * slope, 0.999 * spread + 0.001 * slope**2
            steps += 1
            rate = 2 * (1 - steps / (epochs * len(training)))
            values = values - rate * mean / (np.sqrt(spread / (1 - 0.999**steps)) + 1e-9)
        unseen = np.mean([batch.error_and_slope(values)[0] for batch in held_out])
        print(f"pass {epoch + 1}: error {np.mean(errors):.6f}, held out {unseen:.6f}", flush=True)
    return values


def write(values: np.ndarray) -> None:
    pairs = iter(values.round().astype(int))

    def next_pair(found: re.Match) -> str:
        text = "{}/{}".format(*next(pairs))
        is_in_column = len(found[1]) > 1 or len(found[0]) >= 10
        return f" {text}".rjust(len(found[0])) if is_in_column else found[1] + text

    SOURCE.write_text(PAIR.sub(next_pair, SOURCE.read_text()))


def fit(path: Path, epochs: int) -> None:
    lines = path.read_text().splitlines()
    # The positions of one game are alike, so a batch takes short runs from all over the file.
    runs = [lines[at : at + 32] for at in range(0, len(lines), 32)]
    random.Random(0).shuffle(runs)
    lines = [line for run in runs for line in run]
    if len(lines) < HELD_OUT * BATCH:
        raise SystemExit(f"{path} has {len(lines):,} positions; collect {HELD_OUT * BATCH:,} or more")
    with ProcessPoolExecutor(None, get_context("spawn"), count_instead_of_weighing) as pool:
        starts = range(0, len(lines) - BATCH + 1, BATCH)
        batches = list(pool.map(Batch, [lines[at : at + BATCH] for at in starts]))
    write(descend(batches, present_weights(), epochs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["collect", "fit"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--games", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--epochs", type=int, default=40)
    options = parser.parse_args()
    if options.what == "collect":
        collect(options.file, options.games, options.seed)
    else:
        fit(options.file, options.epochs)


if __name__ == "__main__":
    main()
