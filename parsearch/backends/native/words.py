"""Rows of words in compiled code: copying, comparing and hashing them."""

from __future__ import annotations

from parsearch.compiler.intrinsics import OwnWords, shift_in_zeros

MULTIPLIER = 0x9E3779B97F4A7C15
_SECOND_MULTIPLIER = 0xD6E8FEB86659FD93


def same_words(first: OwnWords, second: OwnWords, count: int) -> bool:
    difference = 0
    for index in range(count):
        difference |= first[index] ^ second[index]
    return difference == 0


def copy_words(target: OwnWords, source: OwnWords, count: int) -> None:
    for index in range(count):
        target[index] = source[index]


def mix(bits: int, words: OwnWords, count: int) -> int:
    """Go on with a quick hash, whose high bits are good."""
    for index in range(count):
        bits = (bits ^ shift_in_zeros(bits, 32) ^ words[index]) * MULTIPLIER
    return bits


def digest(first: int, second: int, words: OwnWords, count: int) -> tuple[int, int]:
    """Go on with a digest of 128 bits."""
    for index in range(count):
        first, second = absorb(first, second, words[index])
    return first, second


def absorb(first: int, second: int, word: int) -> tuple[int, int]:
    first = scramble(first ^ word)
    second = scramble(second + first)
    return scramble(first + second), second


def scramble(bits: int) -> int:
    bits = (bits ^ shift_in_zeros(bits, 32)) * _SECOND_MULTIPLIER
    bits = (bits ^ shift_in_zeros(bits, 32)) * _SECOND_MULTIPLIER
    return bits ^ shift_in_zeros(bits, 32)
