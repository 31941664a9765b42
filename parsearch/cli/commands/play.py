"""`parsearch play`."""

from __future__ import annotations

import contextlib
import importlib
import random
import sys
from typing import Any

from parsearch.board.chance import has_chance, is_chance_next, random_option
from parsearch.board.protocol import Board
from parsearch.cli import opponent, options, wording
from parsearch.cli.display import draw, say
from parsearch.engine.result import as_json
from parsearch.engine.root import snapshot
from parsearch.players.player import check_running
from parsearch.players.searching import ParallelPlayer
from parsearch.positions.loading import load_game
from parsearch.positions.saving import SavedGames, points_of

_HELP = "Type a move, or: moves, hint, undo, quit."


def command(
    game: options.Game,
    position: options.Position = None,
    side: opponent.SideOption = opponent.Side.FIRST,
    depth: options.Depth = None,
    time: options.Time = None,
    nodes: options.Nodes = None,
    ponder: opponent.Ponder = False,
    skill: opponent.Skill = None,
    evaluation: options.EvaluationFile = None,
    book: options.BookFile = None,
    tablebase: options.TablebaseFile = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    table_mb: options.TableMb = None,
    plain: options.Plain = False,
    settings: options.Settings = None,
    save: options.Save = None,
) -> None:
    """Play against the engine, which takes a second a move unless you set a limit."""
    rules, start = load_game(game, settings), options.position_text(position)
    board = rules.board(start)
    check_running(board)
    side = side.drawn(seed)
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            importlib.import_module("readline")  # gives input() its arrow keys
    engine = opponent.player_for(
        board,
        evaluation,
        book,
        tablebase,
        depth=depth,
        time=time,
        nodes=nodes,
        ponder=ponder,
        skill=skill,
        seed=seed,
        workers=workers,
        table_mb=table_mb,
        compile=not plain,
    )
    with engine:
        saved = None if save is None else SavedGames(save, rules, settings or (), start)
        say(f"You move {side}. {_HELP}")
        _InteractiveGame(board, engine, side.turn_on(board), seed).run(saved)


class _InteractiveGame:
    def __init__(self, board: Board, engine: ParallelPlayer, person: int, seed: int | None) -> None:
        self.board, self.engine, self.person = board, engine, person
        self.dice = random.Random(None if seed is None else f"dice {seed}")
        self.moves: list[str] = []
        self.earlier: list[tuple[Board, int, Any]] = []
        """Each position in which the person has moved, with the number of moves before it, and the dice."""

    def run(self, saved: SavedGames | None) -> None:
        try:
            self._play_out()
        finally:
            if self.moves:
                say(f"Moves: {' '.join(self.moves)}")
                if saved is not None:
                    self._save(saved)
        if (outcome := self.board.outcome()) is not None:
            is_persons = (outcome > 0) == (self.board.turn == self.person)
            margin = (
                f" by {abs(outcome):g}"
                if self.board.scored or (abs(outcome) != 1 and has_chance(type(self.board)))
                else ""
            )
            say("A draw." if outcome == 0 else f"{'You win' if is_persons else 'The engine wins'}{margin}.")

    def _save(self, saved: SavedGames) -> None:
        names = ("parsearch", "Human") if self.person else ("Human", "parsearch")
        saved.add(self.moves, names, points_of(self.board), {"Event": "parsearch play"})

    def _play_out(self) -> None:
        self._draw()
        while self.board.outcome() is None:
            if is_chance_next(self.board):
                event = random_option(self.board, self.dice)
                say(f"Chance plays {self.board.format_move(event)}")
                self._play(event)
            elif self.board.turn != self.person:
                move, thought = self._think()
                say(f"The engine plays {thought}")
                self._play(move)
            elif not self._ask():
                return
            self._draw()

    def _ask(self) -> bool:
        """Read lines until one changes the board. False if the person leaves first."""
        while True:
            try:
                text = input("Your move: ").strip()
            except EOFError:
                print()
                return False
            if not sys.stdin.isatty():
                say(text)  # as a terminal would
            match text.lower():
                case "quit" | "exit":
                    return False
                case "undo" if self.earlier:
                    self.board, count, dice = self.earlier.pop()
                    self.dice.setstate(dice)
                    del self.moves[count:]
                    return True
                case "undo":
                    say("You have no move to take back.")
                case "hint":
                    say(f"Hint: {self._hint()}")
                case "moves":
                    say("  ".join(map(self.board.format_move, self.board.legal_moves())))
                case "" | "help" | "?":
                    say(_HELP)
                case _ if self._try_move(text):
                    return True

    def _try_move(self, text: str) -> bool:
        try:
            move = self.board.parse_move(text)
        except ValueError as error:
            say(str(error) or f"{text!r} is not a legal move")
            return False
        self.earlier.append((snapshot(self.board), len(self.moves), self.dice.getstate()))
        self._play(move)
        return True

    def _play(self, move: object) -> None:
        self.moves.append(self.board.format_move(move))
        self.board.play(move)

    def _hint(self) -> str:
        """At full strength."""
        skill, self.engine.skill = self.engine.skill, None
        try:
            return self._think()[1]
        finally:
            self.engine.skill = skill

    def _think(self) -> tuple[object, str]:
        """The engine's move, and a description of it."""
        move, result = self.engine.choose_move(self.board), self.engine.last_result
        assert result is not None
        line = next(line for line in result.lines if line.move is move)
        verdict = wording.verdict(as_json(line, self.board), scored=False)
        depth = "" if line.outcome else f" at depth {result.depth}"
        return move, f"{self.board.format_move(move)} ({verdict}{depth})"

    def _draw(self) -> None:
        print()
        draw(self.board)
        print()
