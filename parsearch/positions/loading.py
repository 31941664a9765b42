"""From a game's name, its options and a position's text to a board."""

from __future__ import annotations

import functools
import hashlib
import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from parsearch.board.protocol import Board, defines
from parsearch.errors import InputError, ParsearchError
from parsearch.positions.game_options import arguments_for, guess_value, named_parameters, split_settings
from parsearch.reflection.importable_names import FILE_PREFIX

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

START_WORDS = ("start", "startpos")
_ADAPTERS = ("easyai", "openspiel")
_NAMES_IN_ANSWER_FILES = {  # a game keeps its identity when its class moves
    "parsearch.games.draughts.board": "parsearch.games.draughts",
    "parsearch.games.othello.board": "parsearch.games.othello",
}


class StopReading(BaseException):
    """Raised within a game's file, it ends the file there."""


@dataclass(frozen=True)
class Game:
    """A game with its options set."""

    identity: str
    """Its name in an answer file."""
    options: Mapping[str, Any]
    """Every option's value, defaults included."""
    new_board: Callable[[], Board]

    def board(self, position: str | None = None) -> Board:
        """A new board at `position`, or at the start."""
        board, text = self.new_board(), (position or "").strip()
        try:
            if text:
                board.read_position(text)
        except ValueError as error:
            if not isinstance(error, InputError) and not defines(type(board), "read_position"):
                raise  # a fault in the game's rules
            if text.lower() in START_WORDS:
                return self.new_board()
            raise InputError(str(error) or f"{text!r:.60} is not a position") from None
        return board


def load_game(name: str, settings: Iterable[str] | None = None) -> Game:
    """`name` is an installed game, `FILE.py[:Class]`, `module:Class` or `ADAPTER:NAME`.

    `settings` are `KEY=VALUE` texts. An adapter gets them as `guess_value` reads them.
    """
    texts = split_settings(settings or ())
    prefix, colon, rest = name.partition(":")
    if colon and prefix.lower() in _ADAPTERS:
        options = {key: guess_value(text) for key, text in texts.items()}
        adapter = importlib.import_module(f"parsearch.adapters.{prefix.lower()}")
        return Game(f"{prefix.lower()}:{rest}", options, adapter.load(rest, options))
    game = find_class(name)
    arguments = arguments_for(game, name, texts)
    new_board = functools.partial(game, **arguments)
    try:
        new_board()
    except ValueError as error:
        if isinstance(error, ParsearchError) or not arguments:
            raise
        raise InputError(f"{name} refuses these options: {error}") from None
    defaults = {key: option.default for key, option in named_parameters(game).items()}
    return Game(_identity(game, name), defaults | arguments, new_board)


def load_board(name: str, settings: Iterable[str] | None = None, position: str | None = None) -> Board:
    return load_game(name, settings).board(position)


@functools.cache
def installed_games() -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points

    return {
        point.name: point for point in sorted(entry_points(group="parsearch.games"), key=lambda p: p.name)
    }


def find_class(name: str) -> type[Board]:
    found = find_object(name)
    if not (isinstance(found, type) and issubclass(found, Board)):
        raise InputError(f"{name} is not a game; derive its class from parsearch.Board")
    return found


def find_object(name: str) -> Any:
    """What an installed game's name, `FILE.py[:Name]` or `module:Name` stands for."""
    if name.lower().endswith(".py"):
        return _only_game(_module_from_file(name), name)
    place, colon, member = name.rpartition(":")
    if not colon:
        return _entry_point(name).load()
    module = _module_from_file(place) if place.lower().endswith(".py") else _module_by_name(place)
    try:
        return functools.reduce(getattr, member.split("."), module)
    except AttributeError:
        games = ", ".join(_games_in(module))
        cure = f"choose from: {games}" if games else "it has no class derived from parsearch.Board"
        raise InputError(f"{place} has no {member!r}; {cure}") from None


def _identity(game: type[Board], name: str) -> str:
    """An installed game's name, or a module's and a class's, or a class's with a digest of its file."""
    if ":" not in name and not name.lower().endswith(".py"):
        return _entry_point(name).name
    if not game.__module__.startswith(FILE_PREFIX):
        return f"{_NAMES_IN_ANSWER_FILES.get(game.__module__, game.__module__)}:{game.__qualname__}"
    source = Path(sys.modules[game.__module__].__file__ or "").read_bytes().replace(b"\r\n", b"\n")
    return f"{game.__qualname__}@{hashlib.sha256(source).hexdigest()[:12]}"


def _entry_point(name: str) -> EntryPoint:
    games = installed_games()
    point = games.get(name) or games.get(re.sub(r"[\s_-]", "", name.lower()))
    if point is None:
        raise InputError(
            f"there is no game {name!r}; choose from: {', '.join(games)}; or write my_game.py:MyGame"
        )
    return point


def _module_from_file(name: str) -> ModuleType:
    if not os.path.isfile(os.path.expanduser(name)):
        raise InputError(f"there is no file {name!r}; check its name and folder")
    path = Path(name).expanduser().resolve()
    # Its own name might be that of a real module, such as chess.py.
    stem, digest = re.sub(r"\W", "_", path.stem, flags=re.ASCII), hashlib.sha256(bytes(path)).hexdigest()
    module_name = f"{FILE_PREFIX}{stem}_{digest[:8]}"
    if module_name in sys.modules:
        return sys.modules[module_name]
    if not os.access(path, os.R_OK):
        raise InputError(f"{name} cannot be read; check its permissions")
    _make_importable(path.parent)
    spec = importlib.util.spec_from_file_location(module_name, path)
    if spec is None or spec.loader is None:
        raise InputError(f"{name} is not a Python file; its name must end in .py")
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    try:
        # Not through the loader: its bytecode cache misses an edit of equal size within one second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except StopReading:
        pass
    except BaseException:
        del sys.modules[module_name]
        raise
    return module


def _module_by_name(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{name!r} is neither a module nor a .py file; write my_game.py:MyGame")
    _make_importable(Path.cwd())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # one that the game's own code imports
        raise InputError(f"there is no module {name!r}; install it, or give the path of a .py file") from None


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that a neighbour such as random.py hides nothing


def _games_in(module: ModuleType) -> dict[str, type[Board]]:
    games = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Board) and value is not Board
    }
    return {name: game for name, game in games.items() if game.__module__ == module.__name__} or games


def _only_game(module: ModuleType, name: str) -> type[Board]:
    games = _games_in(module)
    if not games:
        raise InputError(f"{name} has no game; derive a class from parsearch.Board")
    if len(set(games.values())) > 1:
        raise InputError(f"{name} has several games ({', '.join(games)}); name one, as {name}:{min(games)}")
    return next(iter(games.values()))
