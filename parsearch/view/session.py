"""One game, which every open tab shows. Each change starts the work that goes with it, and ends the last."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import random
import time
from collections.abc import Iterator, Sequence
from typing import Any

from parsearch.board.chance import has_chance, random_option
from parsearch.board.picture import Picture
from parsearch.board.protocol import Board, counts_margins, defines
from parsearch.engine.engine import dispatcher_of
from parsearch.engine.request import check_count
from parsearch.engine.root import check_board, snapshot
from parsearch.engine.tracebacks import traceback_of
from parsearch.errors import GameError, InputError, ParsearchError
from parsearch.players.searching import ParallelPlayer, engine_of
from parsearch.players.skill import check_skill
from parsearch.positions.loading import Game
from parsearch.positions.reader import read_first_game
from parsearch.positions.replay import Replay, parse_legal
from parsearch.positions.saving import SavedGames, as_pgn, check_moves_have_text
from parsearch.view.analysing import Analyser, Send, on_thread
from parsearch.view.clicking import Comparison, offers
from parsearch.view.history import History, Step
from parsearch.view.ladder import SWITCHES, record_ladder
from parsearch.view.naming import player_names
from parsearch.view.recording import DEEPEST
from parsearch.view.sketching import Sketcher

_PAUSE_SECONDS = 0.3  # before a roll or the engine's move, so that each can be seen
_MOST_MARKED = 4  # cells of the last move


class Session:
    """It belongs to the thread of the event loop."""

    def __init__(
        self,
        game: Game,
        settings: Sequence[str],
        start: str,
        player: ParallelPlayer,
        person: int,
        saved: SavedGames | None,
    ) -> None:
        self._game, self._settings, self._start = game, settings, start
        self._player, self._saved, self._engine = player, saved, engine_of(player)
        self._person: int | None = person  # None against a friend
        self._tabs: set[Send] = set()
        self._mode, self._effort, self._depth, self._rung = "play", "search", 2, 0
        self._revision, self._is_unsaved = 0, False
        self._work: asyncio.Task[None] | None = None
        self._warming: asyncio.Task[None] | None = None
        self._analyser: Analyser | None = None
        self._tree_boards: list[Board] = []
        self._begin(Replay(game, start))
        self._sketch, self._notice = Sketcher(self._history.step.board), ""
        try:
            check_board(self._history.step.board)
        except GameError as refusal:
            self._person, self._notice = None, f"Two people can play, but the engine cannot yet: {refusal}"

    def join(self, tab: Send) -> None:
        self._tabs.add(tab)
        if self._notice:
            tab("error", self._notice)
        with self._showing_errors():
            self._refresh()

    def leave(self, tab: Send) -> None:
        self._tabs.discard(tab)
        if not self._tabs:
            self._stop_work()
            self._engine.stop()

    def close(self) -> None:
        self._stop_work()
        self._keep_game()

    def receive(self, tab: Send, request: object) -> None:
        with self._showing_errors():
            match request:
                case {"do": "export"}:
                    tab("export", self._export())
                case {"do": "look", "node": int(number)}:
                    if 0 <= number < len(self._tree_boards):
                        tab("look", _as_json(self._sketch(self._tree_boards[number])))
                case {"do": "move" | "type" | "follow", "revision": seen} if seen != self._revision:
                    pass  # it was meant for a position that has gone
                case _:
                    try:
                        self._change(request)
                    finally:  # the page has drawn the move already, even if it fails
                        self._refresh()

    def _change(self, request: object) -> None:
        history, step = self._history, self._history.step
        match request:
            case {"do": "move", "place": int(place)} if self._is_persons_turn():
                check_count("the move", place, least=0, most=len(step.moves) - 1)
                self._play(step.moves[place])
            case {"do": "type", "text": str(text)} if self._is_persons_turn():
                self._play(parse_legal(step.board, text.strip()))
            case {"do": "move" | "type"}:
                raise InputError("it is not your move; wait for the engine, or start a new game")
            case {"do": "follow", "place": int(place), "plies": int(plies)}:
                if self._analyser and (line := self._analyser.lines.get(place)):
                    history.try_line(line.pv, max(1, min(plies, len(line.pv))))
            case {"do": "show", "ply": int(ply)}:
                history.shown = max(0, min(ply, len(history.steps) - 1))
            case {"do": "return"}:
                history.go_back_to_game()
            case {"do": "undo"}:
                if (place_before := self._last_choice()) is not None:
                    history.take_back_to(place_before)
            case {"do": "new"}:
                self._keep_game()
                self._begin(Replay(self._game, self._start))
            case {"do": "load", "text": str(text)}:
                played = read_first_game(text, self._game)
                self._keep_game()
                self._begin(played)
            case {"do": "seat", "person": 0 | 1 | None as person, "skill": int() | None as skill}:
                check_skill(skill)
                self._person, self._player.skill = person, skill
            case {"do": "mode", "mode": "play" | "analyse" | "tree" as mode}:
                self._mode, self._effort = mode, "search"
            case {"do": "effort", "effort": "search" | "solve" | "rest" as effort}:
                self._effort = effort
            case {"do": "tree", "depth": int(depth), "rung": int(rung)} if 0 <= rung <= len(SWITCHES):
                check_count("depth", depth, most=DEEPEST)
                self._depth, self._rung = depth, rung
            case _:
                raise InputError("the server does not understand the page; reload it")

    def _begin(self, played: Replay) -> None:
        self._history = History(played)
        self._dice = random.getrandbits(64) if self._player.seed is None else self._player.seed
        self._player.new_game()

    def _play(self, move: Any) -> None:
        if self._mode != "play":
            self._history.try_line((move,), 1)
            return
        self._history.play(move)
        self._is_unsaved = True
        if self._history.step.points is not None:
            self._keep_game()

    def _is_persons_turn(self) -> bool:
        step = self._history.step
        return step.points is None and (self._mode != "play" or self._is_persons(step))

    def _is_persons(self, step: Step) -> bool:
        return not step.is_chance_next and self._person in (None, step.board.turn)

    def _last_choice(self) -> int | None:
        earlier = reversed(range(self._history.shown))
        return next((place for place in earlier if self._is_persons(self._history.steps[place])), None)

    # Records

    def _keep_game(self) -> None:
        steps, is_unsaved, self._is_unsaved = self._history.game, self._is_unsaved, False
        if self._saved and is_unsaved and len(steps) > 1:
            self._saved.add_pgn(self._as_pgn(steps))

    def _as_pgn(self, steps: list[Step]) -> str:
        first, second = ("Human" if self._person in (None, turn) else "parsearch" for turn in (0, 1))
        moves, tags = [step.text for step in steps[1:]], {"Event": "parsearch view"}
        start = self._history.start
        return as_pgn(self._game, self._settings, start, moves, (first, second), steps[-1].points, tags)

    def _export(self) -> dict[str, str]:
        history = self._history
        check_moves_have_text(history.steps[0].board)
        so_far = history.steps[: history.shown + 1]
        position = " ".join([history.start, *(step.text for step in so_far[1:])]).strip()
        try:  # a notation of the game's own need not let moves follow
            reads_back = (
                self._sketch(self._game.board(position)).shapes == self._sketch(history.step.board).shapes
            )
        except InputError:
            reads_back = False
        return {
            "position": position if reads_back else self._as_pgn(so_far),
            "record": self._as_pgn(history.steps),
        }

    # What the tabs are told

    def _send(self, kind: str, content: Any) -> None:
        for tab in list(self._tabs):
            tab(kind, content)

    @contextlib.contextmanager
    def _showing_errors(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self._send("error", str(error) if isinstance(error, ParsearchError) else traceback_of(error))

    def _refresh(self) -> None:
        self._stop_work()
        self._revision += 1
        history, picture, marked = self._history, None, []
        step, board = history.step, history.step.board
        if self._analyser is not None and self._analyser.step is not step:
            self._analyser, self._effort = None, "search" if self._effort == "solve" else self._effort
        self._send("state", self._state())
        with self._showing_errors():
            picture = self._sketch(board)
            if history.shown > 0:
                before = self._sketch(history.steps[history.shown - 1].board)
                marked = Comparison(before).change(picture, step.text)["cells"]
        self._send("picture", picture and _as_json(picture, marked if len(marked) <= _MOST_MARKED else []))
        self._work = asyncio.create_task(self._do_work(picture))

    def _state(self) -> dict[str, Any]:
        history = self._history
        step, board = history.step, history.step.board
        has_margin = step.points is not None and counts_margins(type(board))
        has_margin &= not defines(type(board), "plies_to_end")  # such a margin only tells how soon
        margin = abs(board.outcome() or 0) if has_margin else None
        return {
            "revision": self._revision,
            "title": type(board).__name__,
            "players": player_names(history.steps[0].board),
            "hasMargins": board.scored and not has_chance(type(board)),
            "hasChance": has_chance(type(board)),
            "mode": self._mode,
            "person": self._person,
            "skill": self._player.skill,
            "depth": self._depth,
            "rung": self._rung,
            "plies": [
                {"text": after.text, "by": "chance" if before.is_chance_next else int(before.board.turn)}
                for before, after in itertools.pairwise(history.steps)
            ],
            "scores": [each.score for each in history.steps],
            "shown": history.shown,
            "isAside": history.is_aside,
            "mayUndo": self._last_choice() is not None,
            "turn": "chance" if step.is_chance_next else int(board.turn),
            "points": step.points,
            "margin": None if margin == 1 and not board.scored else margin,
        }

    # The work

    def _stop_work(self) -> None:
        if self._work is not None:
            self._work.cancel()

    async def _do_work(self, picture: Picture | None) -> None:
        history, step = self._history, self._history.step
        self._warming = self._warming or asyncio.create_task(self._warm_up(snapshot(step.board)))
        with self._showing_errors():
            if self._is_persons_turn():
                self._send("offers", offers(step.board, step.moves, picture, self._sketch))
            if self._mode != "play" or step.points is not None:
                self._engine.stop()  # pondering
            if self._mode == "tree":
                self._tree_boards = []
                await record_ladder(step.board, self._depth, self._rung, self._tree_boards, self._send)
            elif self._mode == "analyse":
                await self._analyse()
            elif history.is_at_end and step.points is None and not self._is_persons(step):
                began, move = time.monotonic(), await self._next_move(step)
                await asyncio.sleep(began + _PAUSE_SECONDS - time.monotonic())
                self._work = None
                try:
                    self._play(move)
                finally:
                    if history.step is not step:
                        self._refresh()
                return
        self._send("busy", None)

    async def _next_move(self, step: Step) -> Any:
        if step.is_chance_next:  # by the ply, so that taking back a move gives no new roll
            return random_option(step.board, random.Random(f"dice {self._dice} {self._history.shown}"))
        await self._wait_for_engine("Thinking")
        return await self._player.choose_move_async(step.board)

    async def _analyse(self) -> None:
        dispatcher = dispatcher_of(self._engine)
        self._analyser = self._analyser or Analyser(dispatcher, self._history, self._player.seed, self._send)
        self._analyser.send_lines()
        if self._effort != "rest":
            await self._wait_for_engine("Solving" if self._effort == "solve" else "Searching")
            await (self._analyser.solve() if self._effort == "solve" else self._analyser.search())

    async def _warm_up(self, board: Board) -> None:
        """While the person looks at the board. A fault shows in the first real search."""
        with contextlib.suppress(Exception, SystemExit):
            await on_thread(lambda: self._engine.search(board, depth=1))

    async def _wait_for_engine(self, activity: str) -> None:
        assert self._warming is not None
        if not self._warming.done():
            self._send("busy", "Starting the engine")
            await asyncio.shield(self._warming)
        self._send("busy", activity)


def _as_json(picture: Picture, marked: Sequence[object] = ()) -> dict[str, Any]:
    shapes = [shape.element() for shape in picture.shapes]
    return {"width": picture.width, "height": picture.height, "shapes": shapes, "marked": marked}
