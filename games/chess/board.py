"""`Chess`: the rules and tactics, joined with the evaluation and the notation."""

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

from parsearch import InputError, Picture, Repetition, compiled

from .. import pictures
from . import evaluation, notation
from .fen import START, ranks_of, read_fen, write_fen
from .rules import FIFTY_MOVES
from .tactics import Tactics

_FEN_FIRST = re.compile(r"(?:fen\s+)?(?=[^\s/{]+\s*/)", re.IGNORECASE)
_USUAL_VARIANTS = (
    "",
    "?",
    "standard",
    "chess",
    "normal",
    "classical",
    "from position",
    "fromposition",
    "odds chess",
)
_KEYWORDS = re.compile(r"^(?:startpos\b\s*)?(?:moves\b)?", re.IGNORECASE)


@compiled
class Chess(Tactics):
    """Chess: positions in FEN or EPD, moves in UCI or algebraic notation."""

    rules_id = "chess-1"
    repetition = Repetition(draw_at=3, shortest_cycle=4, ply_limit=FIFTY_MOVES)
    colours: ClassVar = dict.fromkeys("PNBRQK", "gold")  # Black's b would colour the file's letter too

    def __init__(self, fen: str = "startpos") -> None:
        """`fen` is anything that `read_position` reads."""
        read_fen(self, START)
        self.read_position(fen)

    def evaluate(self) -> int:
        return evaluation.evaluate(self)

    def network_inputs(self) -> Iterator[int]:
        """A bitboard for each kind of piece, White's and then Black's."""
        queens = self.diagonal & self.straight
        kings = 1 << self.own_king | 1 << self.other_king
        for side in (self.other, self.own) if self.turn else (self.own, self.other):
            for kind in (
                self.pawns,
                self.knights,
                self.diagonal ^ queens,
                self.straight ^ queens,
                queens,
                kings,
            ):
                yield side & kind

    def fen(self) -> str:
        """The position in FEN. It names an en passant square only if the capture is legal."""
        return write_fen(self)

    def format_move(self, move: int) -> str:
        return notation.write_move(move)

    def parse_move(self, text: str) -> int:
        return notation.read_move(self, text)

    def read_position(self, text: str) -> None:
        """A FEN or EPD line, moves from the start, or a FEN and then moves."""
        text = re.sub(r"^\(([^()]*)\)$", r"\1", text.strip())  # a tuple of moves is no variation
        if keyword := _FEN_FIRST.match(text):
            read_fen(self.clone(), text[keyword.end() :])  # a refusal must leave this board as it was
            text = read_fen(self, text[keyword.end() :])
        notation.play_moves(self, _KEYWORDS.sub("", text, count=1))

    def record_start(self, tags: Mapping[str, str]) -> str:
        if (variant := tags.get("variant", "")).lower() not in _USUAL_VARIANTS:
            raise InputError(f"its variant is {variant!r:.40}; only standard chess is played here")
        return super().record_start(tags)

    def record_tags(self, names: tuple[str, str]) -> Mapping[str, str]:
        set_up = {} if self.fen() == START else {"SetUp": "1", "FEN": self.fen()}
        return {"White": names[0], "Black": names[1], **set_up}

    def record_move(self, move: int) -> str:
        return notation.write_algebraic(self, move)

    def __str__(self) -> str:
        rows = [f"{8 - row} {' '.join(rank)}" for row, rank in enumerate(ranks_of(self))]
        return "\n".join([*rows, "  a b c d e f g h"])

    def as_picture(self) -> Picture:
        return pictures.chess(ranks_of(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.fen()!r})"
