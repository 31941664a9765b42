"""Moves as text: written as in UCI, read as in UCI or in algebraic notation, singly or as a game's score."""

import re

from parsearch import InputError

from ..movetext import main_line
from .fen import quote
from .position import KING, LETTERS, PAWN, SQUARE_NAMES
from .rules import Rules

_MARKS = re.compile(r"e\.p\.|[-xX:=+#!?()\s]")
_ONE_MOVE = re.compile(r"[pnbrqk]?[a-h]?[1-8]?[a-h][1-8][nbrq]?", re.IGNORECASE)
_LONGEST_MOVE = len("Pe7xd8=Q+!?")
_MOVES_SHOWN = 20
_NULL_MOVES = ("--", "Z0", "0000", "@@@@")
_NOT_MOVES = re.compile(
    r"""
    e\.p\. | (?<!\S) (?!--) [-+#!?=/±∓∞]+ (?!\S)   # marks that stand alone
    | (?<![\w-]) [0-9]+ \s* [.…]+ | [.…]+       # move numbers
    | (?<!\S) (?: 1-0 | 0-1 | 1/2-1/2 | ½-½ | \* ) \s*$
    | [,;]
    """,
    re.VERBOSE,
)


def write_move(move: int) -> str:
    promotion = LETTERS[move >> 12].lower() if move >> 12 else ""
    return SQUARE_NAMES[move & 63] + SQUARE_NAMES[move >> 6 & 63] + promotion


def write_algebraic(board: Rules, move: int) -> str:
    """In the standard algebraic notation of PGN."""
    start, end = move & 63, move >> 6 & 63
    origin, kind, after = SQUARE_NAMES[start], board.piece_at(start), board.clone()
    after.play(move)
    check = "" if not after.checkers else "#" if after.outcome() == -1 else "+"
    if kind == KING and abs(start - end) == 2:
        return ("O-O" if end > start else "O-O-O") + check
    if kind == PAWN:
        promotion = f"={LETTERS[move >> 12]}" if move >> 12 else ""
        return f"{origin[0]}x" * bool((start ^ end) & 7) + SQUARE_NAMES[end] + promotion + check
    starts = [each & 63 for each in board.legal_moves() if each >> 6 & 63 == end and each != move]
    rivals = [SQUARE_NAMES[square] for square in starts if board.piece_at(square) == kind]
    hint = next(text for text in ("", *origin, origin) if not any(text in rival for rival in rivals))
    return LETTERS[kind] + hint + "x" * (board.other >> end & 1) + SQUARE_NAMES[end] + check


def read_move(board: Rules, text: str) -> int:
    """Moves are read on past a draw that could have been claimed, as games go on past it."""
    text = text.strip()
    matches = _matches(board, text)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(
            f"{quote(text)} could be {' or '.join(map(write_move, matches))}; write one of those"
        )
    names = sorted(map(write_move, board.legal_moves()))
    if not names:
        raise InputError(f"{quote(text)} comes after the end of the game; remove it")
    if _matches(board, text + "Q"):
        raise InputError(f"{quote(text)} is a promotion; add the new piece: q, r, b or n")
    shown = " ".join(names[:_MOVES_SHOWN]) + (" ..." if len(names) > _MOVES_SHOWN else "")
    raise InputError(f"{quote(text)} is not a legal move; choose from: {shown}")


def play_moves(board: Rules, text: str) -> None:
    """Play a game's score. Move numbers, comments, variations and a result at the end are skipped."""
    played = 0
    for word in _NOT_MOVES.sub(" ", main_line(text)).split():
        if word in _NULL_MOVES:
            played += 1
            _give_turn_away(board, played)
            continue
        is_one_move = _ONE_MOVE.fullmatch(_MARKS.sub("", word)) is not None
        while word:
            played += 1
            length = len(word) if is_one_move else _first_move_length(board, word)
            try:
                board.play(read_move(board, word[:length]))
            except InputError as error:
                raise InputError(f"move {played}: {error}") from None
            word = word[length:]


def _give_turn_away(board: Rules, number: int) -> None:
    if board.checkers or not any(board.legal_moves()):
        raise InputError(f"move {number}: a null move cannot answer a check or a stalemate; remove it")
    board.halfmove_clock = 0  # no repetition may reach across it
    board._end_turn(0)


def _first_move_length(board: Rules, word: str) -> int:
    """For moves that are written with nothing between them."""
    lengths = range(min(len(word), _LONGEST_MOVE), 1, -1)
    return next((length for length in lengths if _matches(board, word[:length])), len(word))


def _matches(board: Rules, text: str) -> list[int]:
    """The legal moves that `text` may mean. Case counts only where it tells a bishop from the b-file."""
    bare = _MARKS.sub("", text).replace("0", "O")
    lower = bare.lower()
    if lower in ("oo", "ooo"):
        castling = board.own_king | board.own_king + (2 if lower == "oo" else -2) << 6
        return [move for move in board.legal_moves() if move == castling]
    if not _ONE_MOVE.fullmatch(bare):
        return []
    moves = [move for move in board.legal_moves() if SQUARE_NAMES[move >> 6 & 63] in lower]
    spellings = {move: _spellings(board, move) for move in moves}
    return (
        [move for move in moves if bare in spellings[move]]
        or [move for move in moves if lower == write_move(move)]
        or [move for move in moves if lower in map(str.lower, spellings[move])]
    )


def _spellings(board: Rules, move: int) -> list[str]:
    """The ways to write a move, without their marks."""
    origin, kind = SQUARE_NAMES[move & 63], board.piece_at(move & 63)
    ending = SQUARE_NAMES[move >> 6 & 63] + (LETTERS[move >> 12] if move >> 12 else "")
    if kind == PAWN:
        starts = ["" if origin[0] == ending[0] else origin[0], origin, "P" + origin]
    elif kind == KING and abs((move & 7) - (move >> 6 & 7)) == 2:
        starts = ["K" + origin]
    else:
        starts = [LETTERS[kind] + hint for hint in ("", origin[0], origin[1], origin)]
    return [write_move(move), *(start + ending for start in starts)]
