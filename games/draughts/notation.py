"""Draughts as text: square numbers, PDN's FEN and PDN's move text."""

import re

from parsearch import InputError

from ..movetext import main_line

_FEN = re.compile(r"""[\s"'\[/]*(?:FEN[\s"']*)?(\w\s*:[^"'\]./]*)[\s"'\]./]*(.*)""", re.DOTALL)
_PIECES = re.compile(r"(K?)\s*([0-9]+)(?:\s*-\s*([0-9]+))?|[^\s,;]")
_COUNTER = re.compile(r"[HF]\s*[0-9]+")
_NOT_MOVES = re.compile(
    r"(?<![\w-])[0-9]+\.+"  # a move's number
    r"|(?<![\w-])(?:1-0|0-1|2-0|0-2|1-1|1/2-1/2)\s*$"  # the result
    r"|[!?*]"
)
_SIDES = {"B": "Black", "W": "White"}
_MOST_PIECES = 12


def bit_of(square: int) -> int:
    """Squares count from 1. A spare bit after every eight makes each diagonal step 4 or 5 bits."""
    return square - 1 + (square - 1) // 8


def square_of(bit: int) -> int:
    return bit + 1 - bit // 9


def split_fen(text: str) -> tuple[str | None, str]:
    """The FEN at the start of `text`, if there is one, and the moves, without PDN's decorations."""
    found = _FEN.fullmatch(text.upper())
    fen, moves = (found[1], found[2]) if found else (None, text)
    return fen, re.sub(r"(?<!\s)\s*([-xX])\s*", r"\1", _NOT_MOVES.sub(" ", main_line(moves)))


def read_fen(fen: str) -> tuple[int, int, int, int]:
    """The mover, and the bits of Black's pieces, of White's and of the kings."""
    mover, *fields = (field.strip() for field in fen.split(":"))
    fields = [field for field in fields if field and not _COUNTER.fullmatch(field)]
    if mover not in _SIDES or sorted(field[0] for field in fields) != ["B", "W"]:
        raise InputError("a FEN is the mover (B or W) and one list for each side, as in B:W21,22,K5:B1-4")
    pieces, kings = {"B": 0, "W": 0}, 0
    for field in fields:
        side = field[0]
        for square, is_king in _read_pieces(field[1:]):
            bit = 1 << bit_of(square)
            if bit & (pieces["B"] | pieces["W"]):
                raise InputError(f"square {square} is listed twice; remove one")
            if not is_king and (square > 28 if side == "B" else square < 5):
                raise InputError(f"{_SIDES[side]}'s man on {square} would have been crowned; write K{square}")
            pieces[side] |= bit
            kings |= bit * is_king
        if pieces[side].bit_count() > _MOST_PIECES:
            raise InputError(f"{_SIDES[side]} has more than {_MOST_PIECES} pieces; remove some")
    waiting = "W" if mover == "B" else "B"
    if not pieces[waiting]:
        raise InputError(f"{_SIDES[waiting]} has just moved but has no piece; add one, or change the mover")
    return int(mover == "W"), pieces["B"], pieces["W"], kings


def write_fen(turn: int, black: int, white: int, kings: int) -> str:
    def listed(pieces: int) -> str:
        squares = (square for square in range(1, 33) if pieces >> bit_of(square) & 1)
        return ",".join("K" * (kings >> bit_of(square) & 1) + str(square) for square in squares)

    return f"{'BW'[turn]}:W{listed(white)}:B{listed(black)}"


def _read_pieces(text: str) -> list[tuple[int, bool]]:
    pieces = []
    for item in _PIECES.finditer(text):
        crown, first, last = item[1], item[2], item[3] or item[2]
        if not first or max(len(first), len(last)) > 2 or not 1 <= int(first) <= int(last) <= 32:
            raise InputError(f"{item[0][:20]!r} in the FEN is not a square from 1 to 32; write 9, K9 or 9-12")
        pieces += [(square, bool(crown)) for square in range(int(first), int(last) + 1)]
    return pieces
