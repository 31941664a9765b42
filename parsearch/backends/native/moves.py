"""From the words of compiled moves back to the game's own."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from parsearch.backends.native.program import Program
from parsearch.board.chance import options_of
from parsearch.board.protocol import Board
from parsearch.board.repetition import untracked, without_history
from parsearch.compiler.encoding import Encoder, Misfit
from parsearch.compiler.memory import unpacked
from parsearch.compiler.names import NONE, TEXT
from parsearch.compiler.schema import Schema, Shape

_WORDS = 1 << 64  # an int in a move has a code only if it has no sign


def line_of(program: Program, board: Board, first: Any, replies: Sequence[int]) -> tuple[Any, ...]:
    """The move `first` and the replies to it, as far as they can be found."""
    with contextlib.suppress(Misfit):
        return first, *(_built_in_move(program.code.schema, word) for word in replies)
    board, line = without_history(board), [first]
    with contextlib.suppress(Misfit):
        for word in replies:
            untracked(type(board), "play")(board, line[-1])
            line.append(move_of(program, board, word))
    return tuple(line)


def move_of(program: Program, board: Board, word: int) -> Any:
    """Raises `Misfit` if no legal move or event has this word."""
    with contextlib.suppress(Misfit):
        return _built_in_move(program.code.schema, word)
    encoder = Encoder(program.code.schema, board)
    for move in options_of(board):
        if encoder.move(move) == word:
            return move
    raise Misfit


def _built_in_move(schema: Schema, word: int) -> Any:
    """Most moves can be read off their word, which spares listing the legal ones in Python."""
    if schema.move == ["wide", "p"]:
        return unpacked(word % _WORDS)
    if schema.move[0] == "int":
        return _read(schema.move, iter([word]))
    if word < 0:  # the digest of a long move
        raise Misfit
    return _read(schema.move, _numbers(word))


def _numbers(word: int) -> Iterator[int]:
    while True:
        bits, shift, goes_on = 0, 0, True
        while goes_on:
            bits, shift, goes_on, word = bits | (word & 127) << shift, shift + 7, bool(word & 128), word >> 8
        yield bits >> 1 ^ -(bits & 1)


def _read(shape: Shape, numbers: Iterator[int]) -> Any:
    match shape:
        case ["int", code]:
            return next(numbers) % _WORDS if code else next(numbers)
        case ["bool"]:
            return bool(next(numbers))
        case ["tuple", "tuple", items]:
            return tuple(_read(item, numbers) for item in items)
        case ["labels", labels, are_several]:
            return _label(labels, next(numbers) if are_several else min(labels.values()))
        case ["union", members]:
            tag = next(numbers)
            member = dict(members).get(min(tag, 0), ["never"])
            return _label(member[1], tag) if member[0] == "labels" else _read(member, numbers)
    raise Misfit


def _label(labels: dict[str, int], wanted: int) -> str | None:
    name = next((name for name, number in labels.items() if number == wanted), "")
    if name != NONE and not name.startswith(TEXT):
        raise Misfit
    return None if name == NONE else name.removeprefix(TEXT)
