"""A small working game for an author to start from."""

from __future__ import annotations

import builtins
import keyword
import os
import re
import sys
from pathlib import Path
from string import Template

from parsearch.errors import InputError
from parsearch.storage import writing_whole

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,59}")
_IMPORTED = ("Board", "MARKS", "DIRECTIONS")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)

_SOURCE = Template('''\
"""Three in a row on a square grid. Put your own rules in their place.

Try it:
    parsearch check $file
    parsearch solve $file --set size=4
    parsearch play $file
    parsearch view $file
"""

from parsearch import Board, compiled

MARKS = ["X", "O"]
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]


@compiled  # Optional: without this line the same game runs at the interpreter's speed.
class $game(Board):
    def __init__(self, size=3):
        self.size = size
        self.grid = [[None] * size for _ in range(size)]
        self.turn = 0  # 0 or 1: who moves now

    def legal_moves(self):
        """The moves of a running game: at least one, so a pass is a move too."""
        return [(row, col) for row, col in self.cells() if self.grid[row][col] is None]

    def play(self, move):
        """Change the board in place. Leave `turn` alone to give an extra turn."""
        row, col = move
        self.grid[row][col] = MARKS[self.turn]
        self.turn = 1 - self.turn

    def outcome(self):
        """None while the game runs; else 1, 0 or -1 for the player in `turn`."""
        if self.longest_line(MARKS[1 - self.turn]) >= 3:
            return -1
        return None if self.legal_moves() else 0

    def cells(self):
        return [(row, col) for row in range(self.size) for col in range(self.size)]

    def longest_line(self, mark):
        return max(self.line(mark, row, col, step) for row, col in self.cells() for step in DIRECTIONS)

    def line(self, mark, row, col, step):
        length = 0
        while 0 <= row < self.size and 0 <= col < self.size and self.grid[row][col] == mark:
            row, col, length = row + step[0], col + step[1], length + 1
        return length

    # The rest is optional.

    def evaluate(self):
        """A guess at how well the player in `turn` stands, for where the search stops short of the end."""
        return self.longest_line(MARKS[self.turn]) - self.longest_line(MARKS[1 - self.turn])

    def move_value(self, move):
        """A quick guess at a move's worth: the highest is searched first."""
        row, col = move
        middle = (self.size - 1) / 2
        return -abs(row - middle) - abs(col - middle)

    def format_move(self, move):
        """How a move is shown and typed: a1 is at the top left."""
        row, col = move
        return f"{chr(ord('a') + col)}{row + 1}"

    def __str__(self):
        return "\\n".join(" ".join(mark or "." for mark in row) for row in self.grid)
''')


def write_game(name: str) -> tuple[Path, str]:
    """Write a game for `name`, such as `my_game` or `games/my_game.py`. Returns its file and its class."""
    given = Path(name)
    stem = given.name.removesuffix(".py")
    if not _NAME.fullmatch(stem):
        raise InputError(
            f"{name!r:.70} cannot name a game; use up to 60 letters, digits, underscores and hyphens, "
            "a letter first, as in my_game"
        )
    module = stem.replace("-", "_")
    if module in (*sys.stdlib_module_names, "parsearch", "numpy", "llvmlite"):
        raise InputError(
            f"{module}.py would hide the module {module}; choose another name, such as my_{module}"
        )
    if keyword.iskeyword(module) or _WINDOWS_DEVICE.fullmatch(module):
        raise InputError(f"{module} is a reserved word; choose another name, such as my_{module}")
    game = "".join(word[:1].upper() + word[1:] for word in module.split("_"))
    if game in _IMPORTED or hasattr(builtins, game):
        game += "Game"

    path = given.with_name(f"{module}.py")
    if os.path.lexists(path):
        raise InputError(f"{path} exists already; choose another name, or move it away")
    try:
        with writing_whole(path) as file:
            file.write(_SOURCE.substitute(file=path.name, game=game).encode())
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{str(path)!r} cannot be written ({reason}); choose another folder") from None
    return path, game
