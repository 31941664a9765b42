"""Values as text, and numbers from text."""

from __future__ import annotations

import functools
import inspect
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from parsearch.compiler.intrinsics import by_class, looked_up
from parsearch.compiler.library.primitives import add_text, built, give_up, is_built, new_text, refuse
from parsearch.compiler.library.registry import replaces
from parsearch.compiler.library.rounding import whole
from parsearch.compiler.library.text_methods import padded

_DECIMAL = tuple("0123456789")
_HEXADECIMAL = (*_DECIMAL, *"abcdef")
_ASCII = tuple(map(chr, range(128)))
_NO_DIGIT = 99
_OTHER_VALUE = "only ints, texts, None, enums, lists, tuples and dicts compile as text; keep the value itself"
_OTHER_FORMAT = "compiled code formats only with a filler, a side, a sign, a width and d, b, o, x or s"


# Digits


def _digits_of(number: int, base: int, digits: Any) -> str:
    """Without its sign."""
    if 0 <= number < base:
        return built(digits[number])
    size, unit = abs(number), 1
    while unit <= size // base:
        unit *= base
    result = new_text(4)
    while unit > 0:
        add_text(result, digits[size // unit % base])
        unit //= base
    return result


def _in_decimal(value: Any) -> str:
    digits = _digits_of(int(value), 10, _DECIMAL)
    return "-" + digits if value < 0 else digits


def _with_prefix(number: int, prefix: str, base: int, digits: Any) -> str:
    return ("-" if number < 0 else "") + (prefix + _digits_of(number, base, digits))


replaces(bin)(lambda number, /: _with_prefix(whole(number), "0b", 2, _DECIMAL))
replaces(oct)(lambda number, /: _with_prefix(whole(number), "0o", 8, _DECIMAL))
replaces(hex)(lambda number, /: _with_prefix(whole(number), "0x", 16, _HEXADECIMAL))


@dataclass(frozen=True, eq=False)
class BinaryDigits:
    """For `bin(number).count("1")`, which is how bits were counted before `int.bit_count`."""

    number: Any

    def count(self, digit: Any, /, *window: Any) -> int:
        if len(window) == 0 and digit == "1":
            return whole(self.number).bit_count()
        return bin(self.number).count(digit, *window)


def _worth_of(letter: str) -> int:
    """It runs interpreted."""
    return int(letter, 36) if letter.isdecimal() or (letter.isascii() and letter.isalpha()) else _NO_DIGIT


def int_from(text: str, base: int = 10) -> int:
    letters, number = built(text), 0
    for letter in letters:
        if (worth := looked_up(_worth_of, letter)) >= base:
            return _int_with_extras(letters, base)
        number = number * base + worth
    return number if letters and 2 <= base <= 36 else _int_with_extras(letters, base)


def _int_with_extras(text: str, base: int) -> int:
    if not 2 <= base <= 36:
        give_up("int() of built text compiles only with a base from 2 to 36; name the base")
    digits, sign, number = text.strip(), 1, 0
    if digits and digits[0] in "+-":
        digits, sign = digits[1:], -1 if digits[0] == "-" else 1
    if len(digits) > 2 and digits[0] == "0" and looked_up(_base_named, digits[1]) == base:
        digits = digits[2:]
    for letter in digits:
        if letter == "_" or not letter.isprintable():
            give_up("int() of built text compiles only for digits, a sign and spaces; take the rest out")
        if (worth := looked_up(_worth_of, letter)) >= base:
            raise ValueError("invalid literal for int()")
        number = number * base + worth
    if not digits:
        raise ValueError("invalid literal for int()")
    return sign * number


def _base_named(letter: str) -> int:
    """It runs interpreted."""
    return {"b": 2, "o": 8, "x": 16}.get(letter.lower(), 0)


@replaces(chr)
def letter_at(code: Any, /) -> str:
    if not 0 <= whole(code) < len(_ASCII):
        give_up("chr() compiles only for the codes 0 to 127; index a string of the letters instead")
    return _ASCII[whole(code)]


@replaces(ord)
def code_of(text: Any, /) -> int:
    if len(built(text)) != 1:
        raise TypeError("ord() takes one letter")
    return ord(built(text)[0])


# `str` and `repr`


@replaces(str)
def text_for(value: Any, /) -> str:
    return by_class(_str_for, value)  # type: ignore[no-any-return]


@replaces(repr)
def source_for(value: Any, /) -> str:
    return by_class(_repr_for, value)  # type: ignore[no-any-return]


def _is_int(cls: type) -> bool:
    return cls is int or (cls.__module__ == "numpy" and issubclass(cls, numbers.Integral))


def _own(cls: type, name: str) -> Any:
    """The game's own method, if it has one."""
    method = getattr(cls, name)
    return method if inspect.isfunction(method) and not issubclass(cls, Enum) else None


@functools.cache
def _str_for(cls: Any) -> Callable[[Any], str]:
    if cls is str:
        return lambda text: text
    if issubclass(cls, Enum):
        return lambda member: looked_up(str, member)
    if issubclass(cls, BaseException):
        return _own(cls, "__str__") or _refuse_value
    return _in_decimal if _is_int(cls) else _own(cls, "__str__") or _repr_for(cls)


@functools.cache
def _repr_for(cls: type) -> Callable[[Any], str]:
    if cls is type(None) or issubclass(cls, Enum):
        return lambda label: looked_up(repr, label)
    return _REPRS.get(cls) or (None if issubclass(cls, tuple) else _own(cls, "__repr__")) or _refuse_value


def _refuse_value(value: Any) -> str:
    refuse(_OTHER_VALUE)


def _quoted(text: str) -> str:
    if not is_built(text) and len(text) <= 1:
        return looked_up(repr, text)
    quote = '"' if "'" in text and '"' not in text else "'"
    result = new_text(len(text) + 2)
    add_text(result, quote)
    for letter in built(text):
        add_text(result, "\\" + quote if letter == quote else looked_up(_escaped, letter))
    add_text(result, quote)
    return result


def _escaped(letter: str) -> str:
    """It runs interpreted."""
    return repr(letter)[1:-1]


_REPRS: dict[type, Callable[[Any], str]] = {
    int: _in_decimal,
    bool: lambda flag: "True" if flag else "False",
    str: _quoted,
    list: lambda items: "[" + ", ".join(map(repr, items)) + "]",
    tuple: lambda items: "(" + ", ".join(map(repr, items)) + (",)" if len(items) == 1 else ")"),
    dict: lambda table: "{" + ", ".join(f"{key!r}: {value!r}" for key, value in table.items()) + "}",
}


# `format`


@replaces(format)
def formatted(value: Any, specification: str = "", /) -> str:
    return by_class(_formatter_for, value, specification)  # type: ignore[no-any-return]


@functools.cache
def _formatter_for(cls: type) -> Callable[[Any, str], str]:
    if issubclass(cls, Enum):
        return _format_member
    if _is_int(cls) or cls is bool:
        return _format_int
    return _format_text if cls is str else _own(cls, "__format__") or _format_other


def _format_member(member: Any, specification: str) -> str:
    if is_built(specification):
        refuse("an enum cannot be compiled with a format that is built; format its name or its value")
    return format(member, specification)


def _format_other(value: Any, specification: str) -> str:
    if isinstance(value, float):
        refuse(_OTHER_VALUE)
    if specification:
        give_up(_OTHER_FORMAT)
    return str(value)


def _parsed(specification: str) -> tuple[str, str, str, int, str]:
    """The filler, the side, the sign, the width and the code. It runs interpreted too."""
    filler = side = sign = ""
    place = width = 0
    if len(specification) > 1 and specification[1] in "<>^=":
        filler, side, place = specification[0], specification[1], 2
    elif len(specification) > 0 and specification[0] in "<>^=":
        side, place = specification[0], 1
    if place < len(specification) and specification[place] in "+- ":
        sign, place = specification[place], place + 1
    if place < len(specification) and specification[place] == "0" and not filler:
        filler = "0"
    while place < len(specification) and specification[place] in _DECIMAL:
        width, place = 10 * width + ord(specification[place]) - ord("0"), place + 1
    rest = len(specification) - place
    return filler, side, sign, width, "" if rest == 0 else specification[place] if rest == 1 else "?"


def _parts_of(specification: str) -> tuple[str, str, str, int, str]:
    return _parsed(specification) if is_built(specification) else looked_up(_parsed, specification)


def _format_text(text: str, specification: str) -> str:
    if not specification:
        return text
    filler, side, sign, width, code = _parts_of(specification)
    if code not in ("", "s") or sign or side == "=":
        give_up(_OTHER_FORMAT)
    return _aligned(text, filler, side or "<", width)


def _format_int(value: Any, specification: str) -> str:
    if not specification:
        return str(value)
    filler, side, sign, width, code = _parts_of(specification)
    if code not in ("", "d", "b", "o", "x", "X"):
        give_up(_OTHER_FORMAT)
    if code in ("x", "X"):
        digits = _digits_of(int(value), 16, _HEXADECIMAL)
    else:
        digits = _digits_of(int(value), 2 if code == "b" else 8 if code == "o" else 10, _DECIMAL)
    digits = digits.upper() if code == "X" else digits
    sign = "-" if value < 0 else "" if sign == "-" else sign
    if side == "=" or (filler and not side):
        return sign + _aligned(digits, filler, ">", width - len(sign))
    return _aligned(sign + digits, filler, side or ">", width)


def _aligned(text: str, filler: str, side: str, width: int) -> str:
    room = width - len(text)
    before = 0 if side == "<" else room if side == ">" else room // 2
    return padded(text, before, room - before, filler or " ")
