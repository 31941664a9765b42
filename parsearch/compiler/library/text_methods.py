"""The operators and methods of `str`, for where they cannot be worked out for each label beforehand."""

from __future__ import annotations

from typing import Any

from parsearch.compiler.library.primitives import add_text, built, give_up, new_text, peek
from parsearch.compiler.library.registry import fresh, replaces
from parsearch.compiler.library.rounding import size, whole
from parsearch.compiler.library.slicing import clamped, span

WRAPS = True

_FAR = 1 << 62
_HASH_MASK = (1 << 56) - 1
_MOST_LETTERS = 1 << 31
_LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"


def _part(text: str, start: int, stop: int) -> str:
    part = new_text(stop - start)
    for index in range(start, stop):
        add_text(part, peek(text, index))
    return part


# Operators


def concatenated(left: str, right: str) -> str:
    result = new_text(len(left) + len(right))
    add_text(result, left)
    add_text(result, right)
    return result


def repeated(text: str, times: Any) -> str:
    times = max(size(times), 0)
    if times > _MOST_LETTERS:
        give_up("a text is repeated too often to fit in memory; make it shorter")
    result = new_text(len(text) * times)
    for _ in range(times):
        add_text(result, text)
    return result


def sliced(text: str, part: Any) -> str:
    letters = built(text)
    first, step, count = span(part, len(letters))
    result = new_text(count)
    for index in range(count):
        add_text(result, peek(letters, first + index * step))
    return result


def are_unequal(left: str, right: str) -> bool:
    return len(left) != len(right) or not _lies_at(built(left), built(right), 0)


def order_of(left: str, right: str) -> int:
    for ours, theirs in zip(built(left), built(right), strict=False):
        if ours != theirs:
            return ord(ours) - ord(theirs)
    return len(left) - len(right)


def contains(text: str, part: str) -> bool:
    return find(text, part) >= 0


def hash_of_text(text: str) -> int:
    """It runs interpreted too, for labels."""
    code = 0
    for letter in text:
        code = code * 61 + ord(letter) & _HASH_MASK
    return code


def number_among(text: str, numbered: Any) -> int:
    for label, number in numbered:
        if text == label:
            return int(number)
    return -1


def int_for_template(number: Any, takes_float: bool) -> int:
    return int(number) if takes_float and isinstance(number, float) else whole(number)


# Searching


def _lies_at(text: str, part: str, start: int) -> bool:
    for index in range(len(part)):
        if peek(text, start + index) != peek(part, index):
            return False
    return True


def _window(text: str, start: Any, end: Any) -> tuple[int, int]:
    first = 0 if start is None else clamped(start, len(text), 0, _FAR)
    return first, len(text) if end is None else clamped(end, len(text), 0, len(text))


@replaces(str.find)
def find(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    text, part = built(text), built(part)
    first, stop = _window(text, start, end)
    for place in range(first, stop - len(part) + 1):
        if _lies_at(text, part, place):
            return place
    return -1


@replaces(str.rfind)
def rfind(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    text, part = built(text), built(part)
    first, stop = _window(text, start, end)
    for place in range(stop - len(part), first - 1, -1):
        if _lies_at(text, part, place):
            return place
    return -1


def _found(place: int) -> int:
    if place < 0:
        raise ValueError("substring not found")
    return place


@replaces(str.index)
def index(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    return _found(find(text, part, start, end))


@replaces(str.rindex)
def rindex(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    return _found(rfind(text, part, start, end))


@replaces(str.count)
def count(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    text, part = built(text), built(part)
    (place, stop), total = _window(text, start, end), 0
    while place + len(part) <= stop:
        is_here = _lies_at(text, part, place)
        total += is_here
        place += max(len(part), 1) if is_here else 1
    return total


def _has_at_an_end(text: str, parts: Any, start: Any, end: Any, is_front: bool) -> bool:
    first, stop = _window(text, start, end)
    for part in parts if isinstance(parts, tuple) else (parts,):
        if len(part) <= stop - first and _lies_at(text, built(part), first if is_front else stop - len(part)):
            return True
    return False


@replaces(str.startswith)
def startswith(text: str, parts: Any, start: Any = None, end: Any = None, /) -> bool:
    return _has_at_an_end(built(text), parts, start, end, True)


@replaces(str.endswith)
def endswith(text: str, parts: Any, start: Any = None, end: Any = None, /) -> bool:
    return _has_at_an_end(built(text), parts, start, end, False)


# Joining and splitting


@replaces(str.join)
def join(separator: str, parts: Any, /) -> str:
    result, is_first = new_text(16), True
    for part in parts:
        if not is_first and separator:
            add_text(result, separator)
        add_text(result, part)
        is_first = False
    return result


@replaces(str.split)
@fresh
def split(text: str, /, sep: Any = None, maxsplit: int = -1) -> list[str]:
    parts: list[str] = []
    text, start = built(text), 0
    if sep is None:
        while (start := _after_spaces(text, start, True)) < len(text):
            end = len(text) if len(parts) == maxsplit else _after_spaces(text, start, False)
            parts.append(_part(text, start, end))
            start = end
        return parts
    _check_separator(sep)
    while len(parts) != maxsplit and (end := find(text, sep, start)) >= 0:
        parts.append(_part(text, start, end))
        start = end + len(sep)
    parts.append(_part(text, start, len(text)))
    return parts


@replaces(str.rsplit)
@fresh
def rsplit(text: str, /, sep: Any = None, maxsplit: int = -1) -> list[str]:
    return [part[::-1] for part in split(text[::-1], None if sep is None else sep[::-1], maxsplit)[::-1]]


def _after_spaces(text: str, place: int, is_space: bool) -> int:
    while place < len(text) and peek(text, place).isspace() == is_space:
        place += 1
    return place


def _check_separator(separator: str) -> None:
    if len(built(separator)) == 0:
        raise ValueError("empty separator")


@replaces(str.splitlines)
@fresh
def splitlines(text: str, /) -> list[str]:
    text, lines, start = built(text), [], 0
    for place, letter in enumerate(text):
        if letter in _LINE_BREAKS:
            if not (letter == "\n" and place > 0 and peek(text, place - 1) == "\r"):
                lines.append(_part(text, start, place))
            start = place + 1
    if start < len(text):
        lines.append(_part(text, start, len(text)))
    return lines


@replaces(str.partition)
def partition(text: str, separator: str, /) -> tuple[str, str, str]:
    _check_separator(separator)
    place = find(text, separator)
    return (text, "", "") if place < 0 else (text[:place], separator[:], text[place + len(separator) :])


@replaces(str.rpartition)
def rpartition(text: str, separator: str, /) -> tuple[str, str, str]:
    _check_separator(separator)
    place = rfind(text, separator)
    return ("", "", text) if place < 0 else (text[:place], separator[:], text[place + len(separator) :])


# Changing


@replaces(str.replace)
def replace(text: str, old: str, new: str, /, count: int = -1) -> str:
    text, old, new = built(text), built(old), built(new)
    result, place, left = new_text(len(text)), 0, whole(count)
    while place <= len(text):
        is_here = left != 0 and place + len(old) <= len(text) and _lies_at(text, old, place)
        if is_here:
            add_text(result, new)
            left -= 1
        if is_here and len(old) > 0:
            place += len(old)
        else:
            if place < len(text):
                add_text(result, peek(text, place))
            place += 1
    return result


def _stripped(text: str, letters: Any, at_start: bool, at_end: bool) -> str:
    def is_dropped(letter: str) -> bool:
        return letter.isspace() if letters is None else letter in built(letters)

    start, stop = 0, len(text)
    while at_start and start < stop and is_dropped(peek(text, start)):
        start += 1
    while at_end and start < stop and is_dropped(peek(text, stop - 1)):
        stop -= 1
    return _part(text, start, stop)


replaces(str.strip)(lambda text, letters=None, /: _stripped(built(text), letters, True, True))
replaces(str.lstrip)(lambda text, letters=None, /: _stripped(built(text), letters, True, False))
replaces(str.rstrip)(lambda text, letters=None, /: _stripped(built(text), letters, False, True))


@replaces(str.removeprefix)
def removeprefix(text: str, prefix: str, /) -> str:
    return text[len(prefix) if startswith(text, built(prefix)) else 0 :]


@replaces(str.removesuffix)
def removesuffix(text: str, suffix: str, /) -> str:
    return text[: len(text) - len(suffix) * endswith(text, built(suffix))]


def padded(text: str, before: int, after: int, filler: str) -> str:
    if len(built(filler)) != 1:
        raise TypeError("the filler must be one letter")
    return repeated(filler, before) + text + repeated(filler, after)


replaces(str.ljust)(lambda text, width, filler=" ", /: padded(text, 0, width - len(text), filler))
replaces(str.rjust)(lambda text, width, filler=" ", /: padded(text, width - len(text), 0, filler))


@replaces(str.center)
def center(text: str, width: int, filler: str = " ", /) -> str:
    room = max(width - len(text), 0)
    before = (room >> 1) + (room & width & 1)
    return padded(text, before, room - before, filler)


@replaces(str.zfill)
def zfill(text: str, width: int, /) -> str:
    signs = int(startswith(text, ("+", "-")))
    return text[:signs] + padded(text[signs:], width - len(text), 0, "0")


def _letter_by_letter(method: Any) -> Any:
    def convert(text: str, /) -> str:
        result = new_text(len(text))
        for letter in built(text):
            if letter == "\N{GREEK CAPITAL LETTER SIGMA}" and method is not str.upper:
                give_up("the lower case of a sigma depends on its neighbours; use another letter")
            add_text(result, method(letter))
        return result

    return convert


def _for_all_letters(method: Any) -> Any:
    def holds(text: str, /) -> bool:
        return len(text) > 0 and all(method(letter) for letter in built(text))

    return holds


def _has_only_case(method: Any) -> Any:
    def holds(text: str, /) -> bool:
        cased = [letter for letter in built(text) if letter.islower() or letter.istitle()]
        return len(cased) > 0 and all(method(letter) for letter in cased)

    return holds


for _method in (str.upper, str.lower, str.swapcase):
    replaces(_method)(_letter_by_letter(_method))
for _test in (str.isalnum, str.isalpha, str.isdecimal, str.isdigit, str.isnumeric, str.isspace):
    replaces(_test)(_for_all_letters(_test))
for _test in (str.islower, str.isupper):
    replaces(_test)(_has_only_case(_test))


@replaces(str.translate)
def translate(text: str, table: Any, /) -> str:
    result = new_text(len(text))
    for letter in built(text):
        image = table.get(ord(letter), letter)
        if image is not None:
            add_text(result, chr(image) if isinstance(image, int) else image)
    return result
