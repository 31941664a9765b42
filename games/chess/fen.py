"""Forsyth-Edwards Notation. A position that the rules cannot handle is refused here, or put right."""

import re

from parsearch import InputError

from .position import BLACK, CASTLING_HOMES, KING, LETTERS, PAWN, ROOK, SQUARE_NAMES, WHITE, Position

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

_COLOURS = ("White", "Black")
_RIGHTS = "KQkq"
_LARGEST_COUNTER = 999_999
_FIELD = re.compile(r"[\s,]*([^\s,;]*)")
_NUMBER = re.compile(r"[-+]?[0-9]+")
_COUNTER_OPERATION = re.compile(r"\b(hmvc|fmvn)\s+([-+]?[0-9]+)")
_QUOTED = re.compile(r'"[^"]*"')
_OPERATION = re.compile(  # what may follow a FEN and is not a move
    r"""
    [;#"] | c[09] \s | [cv][0-9] \s+ " | D[0-9]+ \s+ [0-9]+ (?![.\d])
    | (?!(?i:moves)) (?:
        [A-Za-z_]{2,} (?: [\s;] | $ )
        | [A-Za-z]\w* (?: \s+ (?: [-+]?[0-9.]*[0-9] | "[^"]*" ) )+ \s* ;  # named like a move: d1 20;
        | (?! [KQRBN]\w{2,3}\b | \w{0,3} (?i:[a-h][0-9]) ) [A-Za-z]\w{2,} (?: [\s;] | $ )  # pv2, depth10
    )
    """,
    re.VERBOSE,
)


def quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")


def read_fen(board: Position, text: str) -> str:
    """Set every field of `board`, and return the moves that follow the FEN."""
    placement, rest = _next_field(re.sub(r"\s*/\s*", "/", " ".join(text.split())))
    letters = _read_placement(placement)
    side, rest = _next_field(rest)
    if side.lower() not in ("w", "b"):
        found = f", not {quote(side)}" if side else ""
        raise InputError(f"a FEN needs the side to move after its ranks: w or b{found}")
    rights, rest = _next_field(rest)
    passed, rest = _next_field(rest)
    counters = {"hmvc": "0", "fmvn": "1"} | dict(_COUNTER_OPERATION.findall(_QUOTED.sub("", rest)))
    for name in counters:
        field, after = _next_field(rest)
        if _NUMBER.fullmatch(field):
            counters[name], rest = field, after

    _check_armies(letters)
    turn = "wb".index(side.lower())
    _set_pieces(board, letters, turn)
    board.castling = _read_rights(rights, letters)
    board.halfmove_clock = _read_counter(counters["hmvc"])
    board.move_number = max(1, _read_counter(counters["fmvn"]))
    board._settle(_read_passed_square(passed, letters, turn))
    _check_checks(board)
    return "" if _OPERATION.match(rest := rest.strip(" ,")) else rest


def write_fen(board: Position) -> str:
    placement = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(ranks_of(board)))
    rights = "".join(letter for right, letter in enumerate(_RIGHTS) if board.castling >> right & 1)
    passed = SQUARE_NAMES[board.en_passant] if board.en_passant else "-"
    return (
        f"{placement} {'wb'[board.turn]} {rights or '-'} {passed} {board.halfmove_clock} {board.move_number}"
    )


def ranks_of(board: Position) -> list[str]:
    """Eight letters or dots for each rank, the eighth first."""
    black = board.own if board.turn == BLACK else board.other
    letters = "".join(_letter(board.piece_at(square), black >> square & 1) for square in range(64))
    return [letters[first : first + 8] for first in range(56, -1, -8)]


def _letter(kind: int, colour: int) -> str:
    return LETTERS[kind] if colour == WHITE else LETTERS[kind].lower()


def _next_field(text: str) -> tuple[str, str]:
    field = _FIELD.match(text)
    assert field is not None
    return field[1], text[field.end() :]


def _read_placement(placement: str) -> str:
    """A letter or a dot for each square, from a1."""
    ranks = placement.removesuffix("/").split("/")
    if len(ranks) != 8:
        raise InputError(f"a FEN has 8 ranks with / between them, and this has {len(ranks)}")
    letters = ""
    for number, rank in enumerate(reversed(ranks), start=1):
        if stranger := re.search(r"[^1-8PNBRQKpnbrqk]", rank):
            raise InputError(f"rank {number} of the FEN has {stranger[0]!r}; use PNBRQK, pnbrqk and 1 to 8")
        squares = re.sub(r"[1-8]", lambda gap: "." * int(gap[0]), rank)
        if len(squares) != 8:
            raise InputError(
                f"rank {number} of the FEN, {quote(rank)}, has {len(squares)} squares; it needs 8"
            )
        letters += squares
    return letters


def _check_armies(letters: str) -> None:
    for colour, name in enumerate(_COLOURS):
        counts = {kind: letters.count(_letter(kind, colour)) for kind in range(PAWN, KING + 1)}
        if counts[KING] != 1:
            raise InputError(
                f"{name} has {counts[KING] or 'no'} kings; the FEN needs one {_letter(KING, colour)} "
                "(capitals are White's pieces)"
            )
        if counts[PAWN] > 8:
            raise InputError(f"{name} has {counts[PAWN]} pawns; a side has 8 at most")
        if sum(counts.values()) > 16:
            raise InputError(f"{name} has {sum(counts.values())} pieces; a side has 16 at most")
    for square in (*range(8), *range(56, 64)):
        if letters[square] in "Pp":
            raise InputError(f"there is a pawn on {SQUARE_NAMES[square]}; pawns stand on ranks 2 to 7")


def _set_pieces(board: Position, letters: str, turn: int) -> None:
    board.pawns = board.knights = board.diagonal = board.straight = 0
    sides = [0, 0]
    for square, letter in enumerate(letters):
        if letter != ".":
            board._put(LETTERS.index(letter.upper()), square)
            sides[letter.islower()] |= 1 << square
    board.turn, board.own, board.other = turn, sides[turn], sides[1 - turn]
    board.own_king, board.other_king = (letters.index(_letter(KING, side)) for side in (turn, 1 - turn))


def _read_rights(field: str, letters: str) -> int:
    """Rights whose king or rook has left home are dropped."""
    possible = [
        right
        for right, (king, rook) in enumerate(CASTLING_HOMES)
        if (letters[king], letters[rook]) == (_letter(KING, right // 2), _letter(ROOK, right // 2))
    ]
    if not field and possible:
        raise InputError("the FEN does not say who may castle; add letters of KQkq, or - for nobody")
    if _is_of_chess960(field, letters, possible):
        raise InputError(
            f"the castling rights {quote(field)} are those of Chess960, which is not played here; "
            "in standard chess, name only those whose king and rook are at home"
        )
    if field != "-" and not set(field) <= set(_RIGHTS):
        raise InputError(f"the FEN's castling rights are {quote(field)}; use letters of KQkq, or - for none")
    return sum(1 << right for right in possible if _RIGHTS[right] in field)


def _is_of_chess960(field: str, letters: str, possible: list[int]) -> bool:
    """Whether they name files, or all make sense only with the pieces set up in another order."""
    if re.fullmatch(r"[A-Ha-hKQkq]{1,4}", field) and not set(field) <= set(_RIGHTS):
        return True
    homes, rooks = set(), [set(range(8)), set(range(8))]
    for right in (right for right, letter in enumerate(_RIGHTS) if letter in field):
        rank = letters[56:] if right // 2 else letters[:8]
        before, king, after = rank.partition(_letter(KING, right // 2))
        side = before if right % 2 else after
        if not (king and 0 < len(before) < 7 and _letter(ROOK, right // 2) in side):
            return False
        homes.add(len(before))
        files = range(len(before)) if right % 2 else range(len(before) + 1, 8)
        rooks[right % 2] &= {file for file in files if rank[file] == _letter(ROOK, right // 2)}
    return (
        len(homes) == 1
        and all(rooks)
        and any(_RIGHTS.index(letter) not in possible for letter in set(field) & set(_RIGHTS))
    )


def _read_passed_square(field: str, letters: str, turn: int) -> int:
    """0 unless a pawn can just have skipped the square."""
    if field in ("", "-"):
        return 0
    if field.lower() not in SQUARE_NAMES:
        raise InputError(f"the FEN's en passant square is {quote(field)}; use a square such as e3, or -")
    square = SQUARE_NAMES.index(field.lower())
    rank, forward = (5, 8) if turn == WHITE else (2, -8)
    if square // 8 != rank:
        return 0
    file = letters[square + forward] + letters[square] + letters[square - forward]
    return square if file == ".." + _letter(PAWN, 1 - turn) else 0


def _read_counter(field: str) -> int:
    if len(field) > 12 or not 0 <= int(field) <= _LARGEST_COUNTER:
        raise InputError(f"the FEN's move counters run from 0 to {_LARGEST_COUNTER:,}, not {quote(field)}")
    return int(field)


def _check_checks(board: Position) -> None:
    mover, waiting = _COLOURS[board.turn], _COLOURS[1 - board.turn]
    if board._attackers(board.other_king, board.own | board.other) & board.own:
        raise InputError(
            f"{waiting} is in check with {mover} to move; correct the side to move or the pieces"
        )
    if board.checkers.bit_count() > 2:
        raise InputError(f"{mover} is in check from more than two pieces, which no move can bring about")
