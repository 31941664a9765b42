"""A small working game for an author to start from."""

from __future__ import annotations

import builtins
import keyword
import re
import sys
from pathlib import Path
from string import Template

from parsearch.errors import InputError

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,59}")
_IMPORTED = ("Board", "Iterator")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)

_SOURCE = Template('''\
"""Take one to three stones from a heap; whoever takes the last one wins. Put your own rules in their place.

    parsearch check $file
    parsearch solve $file --set stones=10
    parsearch play $file
"""

from collections.abc import Iterator

from parsearch import Board, compiled


@compiled  # Remove this line to use any Python in the class, at the interpreter's speed.
class $game(Board):
    # Annotate every field: int, bool, list[int] of a fixed length, or HashableArray.
    stones: int
    turn: int  # 0 or 1: who moves now

    def __init__(self, stones: int = 21) -> None:
        self.stones = stones
        self.turn = 0

    def legal_moves(self) -> Iterator[int]:
        """The moves of a running game: at least one, so a pass is a move too."""
        for take in range(1, min(3, self.stones) + 1):
            yield take

    def play(self, move: int) -> None:
        """Change the board in place. Leave `turn` alone to give an extra turn."""
        self.stones -= move
        self.turn ^= 1

    def outcome(self) -> int | None:
        """None while the game runs; else 1, 0 or -1 for the player in `turn`."""
        return -1 if self.stones <= 0 else None

    # The rest is optional.

    def evaluate(self) -> int:
        """A guess at how well the player in `turn` stands, for where the search stops short of the end."""
        return -1 if self.stones % 4 == 0 else 1

    def move_value(self, move: int) -> int:
        """A quick guess at a move's worth: the highest is searched first."""
        return move

    def __str__(self) -> str:
        return f"{'o ' * self.stones}({self.stones} stones)"
''')


def write_game(name: str) -> tuple[Path, str]:
    """Write a game for `name`, such as `my_game` or `games/my_game.py`. Returns its file and its class."""
    given = Path(name)
    stem = given.name.removesuffix(".py")
    if not _NAME.fullmatch(stem):
        raise InputError(
            f"{name!r:.70} cannot name a game; use up to 60 letters, digits and underscores, "
            "a letter first, as in my_game"
        )
    module = stem.replace("-", "_")
    if module in (*sys.stdlib_module_names, "parsearch", "numpy", "numba"):
        raise InputError(
            f"{module}.py would hide the module {module}; choose another name, such as my_{module}"
        )
    if keyword.iskeyword(module) or _WINDOWS_DEVICE.fullmatch(module):
        raise InputError(f"{module} is a reserved word; choose another name, such as my_{module}")
    game = "".join(word[:1].upper() + word[1:] for word in module.split("_"))
    if game in _IMPORTED or hasattr(builtins, game):
        game += "Game"

    path = given.with_name(f"{module}.py")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(_SOURCE.substitute(file=path.name, game=game))
    except FileExistsError:
        raise InputError(f"{path} exists already; choose another name, or move it away") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{str(path)!r} cannot be written ({reason}); choose another folder") from None
    return path, game
