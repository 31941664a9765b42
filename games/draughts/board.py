"""English draughts (American checkers) on bitboards, laid out as `bit_of` says.

A move packs the bit that it leaves (6 bits), the bit that it reaches (6), its route (20) and the pieces
that it takes. A route is a 1 and then two bits for each jump's direction; no piece can jump ten times.
"""

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

from parsearch import Board, Derived, InputError, Picture, Repetition, compiled

from .. import pictures
from .notation import bit_of, read_fen, split_fen, square_of, write_fen


def _squares(*numbers: int) -> int:
    return sum(1 << bit_of(number) for number in numbers)


_BOARD = _squares(*range(1, 33))
_ROWS = tuple(_squares(*range(first, first + 4)) for first in range(1, 33, 4))
_HOME_ROWS = (_ROWS[0], _ROWS[7])
_CENTRE = _squares(10, 11, 14, 15, 18, 19, 22, 23)
_DOUBLE_CORNERS = _squares(1, 5, 28, 32)
_STEPS = (4, 5, -4, -5)  # Black's men take the first two, White's the last two
_NO_JUMPS = 1

_MAN, _KING = 100, 140


@compiled
class Draughts(Board):
    """English draughts: jumps are forced; whoever cannot move loses."""

    rules_id = "draughts-1"
    repetition = Repetition(draw_at=3, shortest_cycle=4)
    colours: ClassVar = {"b": "red", "B": "red", "w": "gold", "W": "gold"}

    own: int  # the mover's pieces
    other: int
    kings: int
    turn: int  # 0 for Black
    king_steps: Derived[int]  # plies since a man moved or a piece was taken

    def __init__(self) -> None:
        self.own, self.other = _squares(*range(1, 13)), _squares(*range(21, 33))
        self.kings = self.turn = self.king_steps = 0

    # The rules

    def legal_moves(self) -> Iterator[int]:
        if self.is_forcing():
            yield from self.noisy_moves()
            return
        down, up = _by_direction(self.own, self.kings, self.turn)
        empty = self._empty()
        for step in _STEPS:
            movers = down & empty >> step if step > 0 else up & empty << -step
            while movers:
                start = _lowest(movers)
                yield start | start + step << 6 | _NO_JUMPS << 12
                movers &= movers - 1

    def noisy_moves(self) -> Iterator[int]:
        """Every complete jump. The route serves as the stack of a depth-first walk."""
        jumpers = _jumpers(self.own, self.other, self.kings, self.turn)
        while jumpers:
            start = _lowest(jumpers)
            jumpers &= jumpers - 1
            first, stop = (0, 4) if self.kings >> start & 1 else (2 * self.turn, 2 * self.turn + 2)
            empty = self._empty() | 1 << start
            at, route, taken, direction, went_on = start, _NO_JUMPS, 0, first, False
            while direction < stop or route != _NO_JUMPS:
                if direction < stop:
                    step = _STEPS[direction]
                    over, landing = at + step, at + 2 * step
                    if landing >= 0 and (self.other ^ taken) >> over & empty >> landing & 1:
                        at, route, taken = landing, route << 2 | direction, taken | 1 << over
                        direction, went_on = first, False
                    else:
                        direction += 1
                    continue
                if not went_on:
                    yield start | at << 6 | route << 12 | taken << 32
                step = _STEPS[route & 3]
                at, taken = at - 2 * step, taken ^ 1 << at - step
                direction, route, went_on = (route & 3) + 1, route >> 2, True

    def play(self, move: int) -> None:
        start, end, taken = 1 << (move & 63), 1 << (move >> 6 & 63), move >> 32
        was_king = self.kings & start != 0
        self.king_steps = self.king_steps + 1 if was_king and not taken else 0
        self.kings = self.kings & ~(start | taken) | (end if was_king else end & _HOME_ROWS[self.turn ^ 1])
        self.own, self.other = self.other ^ taken, self.own ^ start | end
        self.turn ^= 1

    def outcome(self) -> int | None:
        down, up = _by_direction(self.own, self.kings, self.turn)
        can_step = (down << 4 | down << 5 | up >> 4 | up >> 5) & self._empty()
        return None if can_step or self.is_forcing() else -1

    def is_forcing(self) -> bool:
        return _jumpers(self.own, self.other, self.kings, self.turn) != 0

    def reversible_plies(self) -> int:
        return self.king_steps

    def _empty(self) -> int:
        return _BOARD ^ self.own ^ self.other

    # Searching

    def evaluate(self) -> int:
        """A man is 100. A lead counts more as the board empties, so the side that is ahead trades."""
        lead = _material(self.own, self.kings) - _material(self.other, self.kings)
        pieces = (self.own | self.other).bit_count()
        score = int(lead * (pieces + 4) / (pieces + 2))
        score += _placement(self.own, self.other, self.kings, self.turn)
        score -= _placement(self.other, self.own, self.kings, self.turn ^ 1)
        if lead > 0:
            return score + _pressure(self.own, self.other, self.kings)
        return score - _pressure(self.other, self.own, self.kings) if lead < 0 else score

    def move_value(self, move: int) -> int:
        """The material that a move wins. The search's own history orders the quiet ones."""
        crowns = 1 << (move >> 6 & 63) & _HOME_ROWS[self.turn ^ 1] and not self.kings >> (move & 63) & 1
        return _material(move >> 32, self.kings) + (_KING - _MAN if crowns else 0)

    # Text

    def format_move(self, move: int) -> str:
        """`11-15`, or a jump with every square that it lands on: `9x18x27`."""
        if not move >> 32:
            return f"{square_of(move & 63)}-{square_of(move >> 6 & 63)}"
        route, landings = move >> 12 & 0xF_FFFF, [move >> 6 & 63]
        while route != _NO_JUMPS:
            landings.append(landings[-1] - 2 * _STEPS[route & 3])
            route >>= 2
        return "x".join(str(square_of(bit)) for bit in reversed(landings))

    def parse_move(self, text: str) -> int:
        """Either separator or none will do, and a jump needs only its ends if no other shares them."""
        wanted = re.sub(r"\b0(?=[1-9])", "", re.sub(r"[-x\s]+", " ", text.lower())).strip()
        moves = list(self.legal_moves())
        routes = {move: re.split("[-x]", self.format_move(move)) for move in moves}
        for written in (routes, {move: [route[0], route[-1]] for move, route in routes.items()}):
            found = [move for move, route in written.items() if wanted in (" ".join(route), "".join(route))]
            if len(found) == 1:
                return found[0]
            if found:
                options = " or ".join(map(self.format_move, found))
                raise InputError(f"{text.strip()!r} could be {options}; write the one that you mean")
        return int(super().parse_move(text))

    def read_position(self, text: str) -> None:
        """A FEN, moves from the start, or a FEN that ends in a full stop and then moves."""
        fen, moves = split_fen(text)
        if fen is not None:
            self.turn, black, white, self.kings = read_fen(fen)
            self.own, self.other = (white, black) if self.turn else (black, white)
            self.king_steps = 0
        super().read_position(moves)

    def record_start(self, tags: Mapping[str, str]) -> str:
        if (kind := tags.get("gametype", "21").partition(",")[0].strip()) not in ("21", "", "?"):
            raise InputError(f"its GameType is {kind!r:.20}; only English draughts, 21, is played here")
        fen = super().record_start(tags)
        return fen and f"{fen.rstrip('.')}."

    def record_tags(self, names: tuple[str, str]) -> Mapping[str, str]:
        black, white = (self.other, self.own) if self.turn else (self.own, self.other)
        set_up = {} if self == type(self)() else {"FEN": write_fen(self.turn, black, white, self.kings)}
        return {"Black": names[0], "White": names[1], "GameType": "21", **set_up}

    def _mark(self, square: int) -> str:
        """Kings are capitals."""
        bit, black = 1 << bit_of(square), self.other if self.turn else self.own
        letter = "." if bit & self._empty() else "b" if bit & black else "w"
        return letter.upper() if bit & self.kings else letter

    def as_picture(self) -> Picture:
        return pictures.draughts([self._mark(square) for square in range(1, 33)])

    def __str__(self) -> str:
        """The squares' numbers stand beside the board."""
        lines = []
        for row in range(8):
            squares, indent = range(4 * row + 1, 4 * row + 5), "" if row % 2 else "  "
            marks = indent + "   ".join(map(self._mark, squares))
            lines.append(f"{marks:19}{indent}{'  '.join(f'{square:2}' for square in squares)}")
        return "\n".join(lines)


def _lowest(pieces: int) -> int:
    return ((pieces & -pieces) - 1).bit_count()


def _by_direction(pieces: int, kings: int, side: int) -> tuple[int, int]:
    """Those of `side`'s pieces that may go towards square 32, and those that may go towards square 1."""
    return (pieces & kings, pieces) if side else (pieces, pieces & kings)


def _jumpers(own: int, other: int, kings: int, side: int) -> int:
    down, up = _by_direction(own, kings, side)
    empty = _BOARD ^ own ^ other
    down &= other >> 4 & empty >> 8 | other >> 5 & empty >> 10
    return down | up & (other << 4 & empty << 8 | other << 5 & empty << 10)


def _around(pieces: int) -> int:
    return (pieces << 4 | pieces << 5 | pieces >> 4 | pieces >> 5) & _BOARD


def _material(pieces: int, kings: int) -> int:
    return _MAN * pieces.bit_count() + (_KING - _MAN) * (pieces & kings).bit_count()


def _placement(own: int, other: int, kings: int, side: int) -> int:
    """The centre, room to move, a guarded home row while the opponent has men, and later men's progress."""
    down, up = _by_direction(own, kings, side)
    room = (down << 4 | down << 5 | up >> 4 | up >> 5) & (_BOARD ^ own ^ other)
    men, score = own & ~kings, 4 * (own & _CENTRE).bit_count() + 2 * room.bit_count()
    if other & ~kings:
        score += 8 * (men & _HOME_ROWS[side]).bit_count()
    if (own | other).bit_count() <= 12:
        for row in range(1, 7):
            score += 3 * row * (men & _ROWS[7 - row if side else row]).bit_count()
    return score


def _pressure(stronger: int, weaker: int, kings: int) -> int:
    """Draws the stronger side's kings to the last defenders, which are safest in a double corner."""
    hunters, score = stronger & kings, 0
    if hunters and weaker.bit_count() <= 4:
        score -= 12 * (weaker & kings & _DOUBLE_CORNERS).bit_count()
        near = weaker | _around(weaker)
        for _ in range(5):
            near |= _around(near)
            score += 3 * (hunters & near).bit_count()
    return score
