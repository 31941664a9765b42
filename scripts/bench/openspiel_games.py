"""Times each bundled game beside OpenSpiel's Python alpha-beta on its version of the game, on one core.

The positions come from seeded random games, played on both boards at once. Exits with 1 if a value differs.
"""

import argparse
import itertools
import random
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

from parsearch import Board, Engine
from parsearch.games.chess import Chess
from parsearch.games.draughts import Draughts
from parsearch.games.kalah import Kalah
from parsearch.games.othello import Othello

DIFFERENCES = """
OpenSpiel scores only win, draw or loss, so Othello and Kalah are solved weakly; margins are not compared.
Its checkers makes each hop of a jump a ply, draws after 40 plies with no capture and has no repetition rule.
So draughts and chess are compared on forced wins that parsearch picked, away from those draws. OpenSpiel is
timed only at the first depth that proves the win, with 0 at its horizon;
parsearch's time includes deepening."""

TO_THE_END = 500
LONGEST_GAME = 200
LONGEST_LULL = 20  # plies without a capture in draughts


@dataclass(frozen=True)
class Contest:
    game: type[Board]
    peer: str
    task: str
    follow: Callable[[Any, str], None]
    """Plays a move, in parsearch's notation, on OpenSpiel's state."""
    is_late: Callable[[Any], bool]
    win_plies: int | None = None
    """The length of the forced wins to find; None to solve."""


def follow_by_name(state: Any, move: str) -> None:
    state.apply_action(state.string_to_action(move))


def follow_kalah(state: Any, move: str) -> None:
    state.apply_action(int(move) + 7 * state.current_player())


def follow_draughts(state: Any, move: str) -> None:
    def name(square: str) -> str:
        row, place = divmod(int(square) - 1, 4)
        return "hgfedcba"[2 * place + 1 - row % 2] + str(row + 1)

    for start, end in itertools.pairwise(re.split("[-x]", move)):
        follow_by_name(state, name(start) + name(end))


def follow_chess(state: Any, move: str) -> None:
    state.apply_action(state.parse_move_to_action(move))


def contests(options: argparse.Namespace) -> list[Contest]:
    def few_empties(board: Othello) -> bool:
        return 64 - (board.own | board.other).bit_count() <= options.empties

    def few_seeds(board: Kalah) -> bool:
        return sum((board.own + board.other).to_bytes(8)) <= options.seeds

    def few_pieces(board: Draughts) -> bool:
        return (board.own | board.other).bit_count() <= 10

    draughts, chess = options.draughts_plies, options.chess_plies
    return [
        Contest(Othello, "othello", f"solve, {options.empties} empty", follow_by_name, few_empties),
        Contest(Kalah, "mancala", f"solve, {options.seeds} seeds", follow_kalah, few_seeds),
        Contest(Draughts, "checkers", f"win in {draughts} plies", follow_draughts, few_pieces, draughts),
        Contest(Chess, "chess", f"mate in {chess} plies", follow_chess, lambda _: True, chess),
    ]


def positions(contest: Contest, scout: Engine, chance: random.Random) -> Iterator[tuple[Board, Any]]:
    """The first position of each random game that suits the contest."""
    while True:
        board, state, lull = contest.game(), pyspiel.load_game(contest.peer).new_initial_state(), 0
        for _ in range(LONGEST_GAME):
            if board.outcome() is not None or state.is_terminal() or lull > LONGEST_LULL:
                break
            if contest.is_late(board) and has_wanted_win(contest, scout, board):
                yield board, state
                break
            move = chance.choice(list(board.legal_moves()))
            text = board.format_move(move)
            lull = lull + 1 if "-" in text else 0
            contest.follow(state, text)
            board.play(move)


def has_wanted_win(contest: Contest, scout: Engine, board: Board) -> bool:
    if contest.win_plies is None:
        return True
    result = scout.search(board, depth=contest.win_plies, seed=0)
    return result.outcome == "win" and result.plies == contest.win_plies


def ask_parsearch(contest: Contest, engine: Engine, board: Board) -> tuple[float, float]:
    """The value and the seconds that it took."""
    started = time.perf_counter()
    if contest.win_plies is None:
        result = engine.solve(board, weak=True, seed=0)
    else:
        result = engine.search(board, depth=contest.win_plies, seed=0)
    return {"win": 1, "loss": -1}.get(result.outcome or "", 0), time.perf_counter() - started


def ask_openspiel(contest: Contest, state: Any) -> tuple[float, float]:
    plies = contest.win_plies
    spare_hops = 10 if contest.game is Draughts else 0
    for depth in [TO_THE_END] if plies is None else range(plies, plies + spare_hops + 1):
        started = time.perf_counter()
        value, _ = alpha_beta_search(state.get_game(), state, lambda _: 0, depth)
        if value:
            break
    return value, time.perf_counter() - started


def run(contest: Contest, count: int, seed: int) -> bool:
    with Engine(workers=1, table_mb=16) as scout:
        chosen = list(itertools.islice(positions(contest, scout, random.Random(seed)), count))
    with Engine(workers=1, table_mb=16) as engine:
        engine.search(contest.game(), depth=1)  # compiles
        ours = [ask_parsearch(contest, engine, board) for board, _ in chosen]
    theirs = [ask_openspiel(contest, state) for _, state in chosen]
    agreed = sum(mine[0] == other[0] for mine, other in zip(ours, theirs, strict=True))
    fast, slow = (sum(seconds for _, seconds in answers) for answers in (ours, theirs))
    print(
        f"| {contest.game.__name__} ({contest.peer}) | {contest.task} | {agreed} of {count} "
        f"| {fast:.3f} | {slow:.2f} | {slow / fast:,.0f} |",
        flush=True,
    )
    return agreed == count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=["othello", "kalah", "draughts", "chess"])
    parser.add_argument("--positions", type=int, default=5, help="for each game")
    parser.add_argument("--empties", type=int, default=14, help="empty squares in Othello")
    parser.add_argument("--seeds", type=int, default=16, help="seeds in play in Kalah, at most")
    parser.add_argument("--draughts-plies", type=int, default=9, choices=range(1, 20, 2))
    parser.add_argument("--chess-plies", type=int, default=5, choices=range(1, 8, 2))
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if min(options.positions, options.empties) < 1 or options.seeds < 2:
        parser.error("--positions and --empties must be 1 or more, and --seeds 2 or more")
    print("| Game | Task | Values agree | parsearch (s) | OpenSpiel (s) | Ratio |")
    print("| --- | --- | --- | --- | --- | --- |")
    wanted = [c for c in contests(options) if not options.games or c.game.__name__.lower() in options.games]
    agreements = [run(contest, options.positions, options.seed) for contest in wanted]
    print(DIFFERENCES)
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
