"""Othello on bitboards. A move is a square, from 0 for a1 to 63 for h8, or `PASS`."""

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

from parsearch import Board, InputError, Picture, UInt64, compiled

from .. import pictures
from ..movetext import main_line
from .bitboards import (
    ALL,
    CORNERS,
    flips,
    image,
    lowest,
    neighbours,
    odd_quadrants,
    playable,
    stable,
)
from .endgame import endgame_bound, final_margin

PASS = 64

_CENTRE = 0x0000_0018_1800_0000
_X_SQUARES = 0x0042_0000_0000_4200  # diagonally beside a corner
_STORED_ABOVE = 7  # empty squares
_SYMMETRIC_UNTIL = 10  # discs; later, a position's images hardly ever arise in the same search

_SEPARATOR = r"""[\s,;"']"""
_MOVE = re.compile(r"""pass|[a-z]\s*\d+|[^\s,;"']+""")
_MOVE_NUMBER = re.compile(r"(?<!\w)\d+\.+|[!?]|(?<!\S)(?:\d+-\d+|\*)\s*$")  # or a mark, or the result
_RANKS = re.compile(r"((?:[pP1-8]+/){7}[pP1-8]+)\s+([bw])\b")
_DIAGRAM = re.compile(rf"(?:{_SEPARATOR}*+[-._*xobw]++(?={_SEPARATOR}|$))+")
_BLACK, _WHITE = "x*b", "ow"


@compiled
class Othello(Board):
    """Othello: outflank the opponent's discs to flip them; the most discs win."""

    rules_id = "othello-1"
    scored = True
    solves_with_evaluation = True
    colours: ClassVar = {"X": "red", "O": "gold"}

    shortcut_empties: ClassVar[int] = 6
    """With no more empty squares than this, `score_bounds` solves the position itself."""

    own: UInt64  # the mover's discs
    other: UInt64
    turn: int  # 0 for Black

    def __init__(self) -> None:
        self.own, self.other, self.turn = 0x0000_0008_1000_0000, 0x0000_0010_0800_0000, 0

    # The rules

    def legal_moves(self) -> Iterator[int]:
        squares = playable(self.own, self.other)
        if not squares:
            yield PASS
        while squares:
            yield lowest(squares)
            squares &= squares - 1

    def play(self, move: int) -> None:
        own, other = self.own, self.other
        if move > PASS:  # `flips` would take it for another square
            raise IndexError("a move is a square from 0 to 63, or PASS")
        if move != PASS:
            flipped = flips(own, other, move)
            own, other = own | flipped | 1 << move, other ^ flipped
        self.own, self.other = other, own
        self.turn ^= 1

    def outcome(self) -> int | None:
        if playable(self.own, self.other) or playable(self.other, self.own):
            return None
        return final_margin(self.own, self.other)

    def perft_leaves(self) -> int | None:
        return None if self.outcome() is None else 1

    # Searching

    def evaluate(self) -> int:
        return _prospects(self.own, self.other) - _prospects(self.other, self.own)

    def move_value(self, move: int) -> int:
        """Fastest first: a move that leaves few replies has a small tree, and tends to be good."""
        if move == PASS:
            return 0
        disc, flipped = 1 << move, flips(self.own, self.other, move)
        own, other = self.own | flipped | disc, self.other ^ flipped
        empty, replies = ALL ^ own ^ other, playable(other, own)
        value = -8 * (replies.bit_count() + (replies & CORNERS).bit_count())
        value -= (neighbours(own) & empty).bit_count() + (own & neighbours(empty)).bit_count()
        value += 4 * (disc & CORNERS != 0) - 6 * (disc & _X_SQUARES & neighbours(empty & CORNERS) != 0)
        return value + 2 * (disc & odd_quadrants(empty | disc) != 0)

    def symmetries(self) -> Iterator[int]:
        if (self.own | self.other).bit_count() <= _SYMMETRIC_UNTIL:
            yield from range(1, 8)

    def transform(self, symmetry: int) -> None:
        self.own, self.other = image(self.own, symmetry), image(self.other, symmetry)

    def transform_move(self, move: int, symmetry: int) -> int:
        return PASS if move == PASS else lowest(image(1 << move, symmetry))

    # Solving

    def score_bounds(self, target: int) -> tuple[int, int]:
        empty = ALL ^ self.own ^ self.other
        # Stable discs are counted only if there could be enough of them to settle the question.
        if 64 - 2 * self.other.bit_count() <= target - 12:
            highest = 64 - 2 * stable(self.other, empty).bit_count()
            if highest <= target:
                return -64, highest
        if empty.bit_count() <= self.shortcut_empties:
            bound = endgame_bound(self.own, self.other, target)
            return (bound, 64) if bound > target else (-64, bound)
        return -64, 64

    def worth_storing(self) -> bool:
        return 64 - (self.own | self.other).bit_count() > _STORED_ABOVE

    # Text

    def format_move(self, move: int) -> str:
        return "pass" if move == PASS else "abcdefgh"[move % 8] + str(move // 8 + 1)

    def parse_move(self, text: str) -> int:
        return int(super().parse_move("pass" if text.strip().lower() in ("pa", "ps", "--") else text))

    def read_position(self, text: str) -> None:
        """Moves from the start, where a forced pass may be left out, or a line of an OBF file."""
        text = text.lower().replace("black", "x").replace("white", "o")
        diagram = _DIAGRAM.match(text)
        marks = re.sub(_SEPARATOR, "", diagram[0]) if diagram else ""
        if diagram and len(marks) >= 8:
            self._read_diagram(marks)
            rest = text[diagram.end() :]
            text = "" if rest.lstrip().startswith(";") or ":" in rest else rest
        for number, word in enumerate(_MOVE.findall(_MOVE_NUMBER.sub(" ", main_line(text))), 1):
            if word[-1].isdigit() and self.outcome() is None and not playable(self.own, self.other):
                self.play(PASS)
            try:
                self.play(self.parse_move(word))
            except InputError as error:
                raise InputError(f"move {number}: {error}") from None

    def record_start(self, tags: Mapping[str, str]) -> str:
        """GGF's board follows its size. A FEN is a line of OBF, or ranks from the eighth with p for Black."""
        if (name := tags.get("gm", "othello")).lower() not in ("othello", "reversi"):
            raise InputError(f"it is a game of {name!r:.40}; give the game that it is")
        kind, size, squares = tags.get("ty", ""), *tags.get("bo", "8").partition(" ")[::2]
        if size != "8" or "a" in kind.lower():
            raise InputError(
                f"its type is {kind or size!r:.20}; only the usual game on 8 by 8 is played here"
            )
        if ranks := _RANKS.match(tags.get("fen", "")):
            marks = re.sub(r"\d", lambda gap: "-" * int(gap[0]), "".join(reversed(ranks[1].split("/"))))
            return f"{marks.replace('p', 'X').replace('P', 'O')} {'XO'[ranks[2] == 'w']}"
        return " ".join(squares.split()) or tags.get("fen", "")

    def record_tags(self, names: tuple[str, str]) -> Mapping[str, str]:
        set_up = (
            {} if self == type(self)() else {"FEN": f"{self._marks().replace('.', '-')} {'XO'[self.turn]}"}
        )
        return {"Black": names[0], "White": names[1], **set_up}

    def record_move(self, move: int) -> str:
        return "" if move == PASS else self.format_move(move).upper()

    def _read_diagram(self, marks: str) -> None:
        if len(marks) != 65 or marks[64] not in _BLACK + _WHITE:
            raise InputError(
                "an OBF position is 64 squares (X, O or -) and then the mover (X or O); "
                f"this has {len(marks)} marks and ends in {marks[-1].upper()!r}"
            )
        black, white = (
            sum(1 << square for square in range(64) if marks[square] in side) for side in (_BLACK, _WHITE)
        )
        filled = black | white
        if filled & _CENTRE != _CENTRE:
            raise InputError("d4, e4, d5 and e5 are never empty; check the order of the squares, a1 to h8")
        joined = _CENTRE
        while (grown := neighbours(joined) & filled) != joined:
            joined = grown
        if joined != filled:
            stray = self.format_move(lowest(filled ^ joined))
            raise InputError(f"the disc on {stray} is cut off from the centre, as no game allows; check it")
        self.turn = int(marks[64] in _WHITE)
        self.own, self.other = (white, black) if self.turn else (black, white)

    def _marks(self) -> str:
        black, white = (self.other, self.own) if self.turn else (self.own, self.other)
        return "".join("X" if black >> at & 1 else "O" if white >> at & 1 else "." for at in range(64))

    def __str__(self) -> str:
        marks = self._marks()
        ranks = [f"{rank + 1} {' '.join(marks[8 * rank : 8 * rank + 8])}" for rank in range(8)]
        return "\n".join(["  a b c d e f g h", *ranks, f"X {marks.count('X')}, O {marks.count('O')}"])

    def as_picture(self) -> Picture:
        marks = self._marks()
        return pictures.othello([marks[first : first + 8] for first in range(0, 64, 8)])


def _prospects(own: int, other: int) -> int:
    """One side's half of the evaluation, in tenths of a disc. The weights are a fit to self-play results."""
    empty = ALL ^ own ^ other
    left, moves = empty.bit_count(), playable(own, other)
    score = (21 - left // 3) * moves.bit_count() + 22 * (moves & CORNERS).bit_count()
    score -= (8 + left // 4) * (own & neighbours(empty)).bit_count()
    score -= max(0, 3 * left - 20) * (own & _X_SQUARES & neighbours(empty & CORNERS)).bit_count()
    if own & CORNERS:
        score += 5 * left // 2 * (own & CORNERS).bit_count()
        score += (4 + left // 2) * stable(own, empty).bit_count()
    return score
