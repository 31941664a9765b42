"""Finds the records in PGN and PDN, which differ only in their games' notation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from parsearch.positions.record import Record

TAG_START = re.compile(r"""\[\s*([A-Za-z]\w*)\s+"(?!\s*[,\]])|\[[A-Z]\w*\s+""\]""")
FIRST_MOVE = re.compile(r"1\s*\.(?!\s*\.)")

_OPENING = re.compile(r"\{|\d+\s*\.|\[[A-Za-z]\w*\s|(?:\*|1-0|0-1|1/2-1/2)$")
_TOKEN = re.compile(
    r"""
      (?P<tag> \[ \s* (?P<name>[A-Za-z]\w*+) \s*+
          (?: " (?P<value> (?:\\.|[^\\])*? ) " \s* \] | (?P<loose>[^\]]*+) \]? ) )
    | (?P<comment> \{ ) | (?P<rest> ; ) | (?P<open> \( ) | (?P<close> \) ) | (?P<stray> [}\[\]] )
    | (?P<result> (?: 1/2 \s*-\s* 1/2 | ½-½ | 0[.,]5-0[.,]5 | [12]\ ?-\ ?0 | 0\ ?-\ ?[12] | 1-1 | \* )
          (?! [^\s(){};\[] ) )
    | (?P<number> \d++ \ ? [.…] (?> (?: \s*+ [.…] )* ) )
    | (?P<nothing> \$\d++ | [.…]++ | (?:[a-z]\.){2}(?!\S) )
    | " (?P<quoted> (?> (?:\\.|[^\\"])* ) ) "
    | (?P<spaced> \d++ (?> (?: \ *+[-x]\ *+\d++ )+ ) [!?*]*+ (?! [^\s(){};\[$,] ) )
    | (?P<word> [^\s(){}\[\];$,] (?> (?: [^\s(){}\[\];$,] | \([A-Za-z]\) )* ) )
    """,
    re.VERBOSE,
)
_MOST_TAGS_IN_A_LINE = 100  # each may have to look for its end in all the rest


class PgnScanner:
    """Takes lines one by one. With `has_records`, a game may also begin without tags."""

    def __init__(self, *, has_records: bool) -> None:
        self._has_records = has_records
        self._record: Record | None = None
        self._comment_line: int | None = None
        self._depth = 0
        self._has_moves = False

    def takes(self, line: str) -> bool:
        if self._comment_line is not None or TAG_START.match(line):
            return True
        if self._record is not None:  # a lone FEN tag may be one line of a list of positions
            return self._has_records or not line or bool(_OPENING.match(line))
        return self._has_records and bool(_OPENING.match(line))

    def feed(self, number: int, line: str) -> Iterator[Record]:
        if self._comment_line is not None and re.match(r'\[Event\s+"', line):
            yield from self.finish()
        if not line or (line.startswith(("%", "# ", "//")) and self._comment_line is None):
            return
        if self._has_moves and not (self._depth or self._comment_line) and FIRST_MOVE.match(line):
            yield from self.finish()
        earlier, records = self._record, list(self._scan(number, line))
        touched = [each for each in (*records, self._record) if each is not None and each.line == number]
        if len(touched) == 1 and (earlier is None or line[0] == "["):
            touched[0].only_line = line
        if earlier is not None and (earlier is self._record or line[0] != "["):
            earlier.only_line = None
        yield from records

    def skip(self, fault: str) -> bool:
        """A line that cannot be read. False if it is not within a record."""
        if self._record is not None:
            self._record.refuse(fault)
            self._record.only_line = None
        return self._record is not None

    def finish(self) -> Iterator[Record]:
        record = self._record
        if self._comment_line is not None:
            record = record or Record(self._comment_line)
            record.refuse(f"the comment that opens in line {self._comment_line} has no end; add a }}")
        elif record is not None and self._depth:
            record.refuse("a variation has no end; add a )")
        self._record, self._comment_line, self._depth, self._has_moves = None, None, 0, False
        if record is not None:
            yield record

    def _scan(self, number: int, line: str) -> Iterator[Record]:
        place = tags = 0
        while True:
            if self._comment_line is not None:
                if not (place := line.find("}", place) + 1):
                    return
                self._comment_line = None
            token = _TOKEN.search(line, place)
            if token is None or token["rest"] or (tags := tags + bool(token["tag"])) > _MOST_TAGS_IN_A_LINE:
                return
            place = token.end()
            if token["comment"]:
                self._comment_line = number
            elif token["tag"]:
                yield from self._add_tag(number, token)
            elif token["result"]:
                if not self._depth:
                    yield from self.finish()
            elif not token["nothing"] and not (token["word"] and _is_mark(token["word"])):
                self._add_to_moves(number, token)

    def _add_tag(self, number: int, token: re.Match[str]) -> Iterator[Record]:
        name = token["name"].lower()
        tags = self._record.tags if self._record else {}
        # Some programs repeat a tag within a game, so only these show that one without moves has ended.
        if self._has_moves or (name in tags and name in ("event", "fen", next(iter(tags)))):
            yield from self.finish()
        self._has_records |= name != "fen"
        self._record = self._record or Record(number)
        self._record.add_tag(name, _unescaped(token["value"] or (token["loose"] or "").strip('"')).strip())

    def _add_to_moves(self, number: int, token: re.Match[str]) -> None:
        record = self._record = self._record or Record(number)
        self._has_moves = True
        if token["stray"] or (token["close"] and not self._depth):
            record.refuse(f"line {number} has a {token[0]} without its partner; remove it")
        elif token["open"] or token["close"]:
            self._depth += 1 if token["open"] else -1
        elif not self._depth and not token["number"]:
            word = token[0].replace(" ", "") if token["quoted"] is None else _unescaped(token["quoted"])
            if (
                word[:1].isdigit()
                and record.words
                and re.fullmatch(r"[\d\-x]{1,40}\d?[-x]", record.words[-1])
            ):
                word = record.words.pop() + word  # a line was wrapped within the move
            record.add_word(word)


def words_in(text: str) -> list[str] | None:
    """Of the moves of one game; None if `text` is something else."""
    scanner = PgnScanner(has_records=True)
    records = [*scanner.feed(1, text), *scanner.finish()]
    is_moves = len(records) <= 1 and not any(record.fault or record.tags for record in records)
    return [word for record in records for word in record.words] if is_moves else None


def _is_mark(word: str) -> bool:
    """Such as ! or +/-. Two dashes are a move."""
    return word != "--" and not any(map(str.isalnum, word))


def _unescaped(text: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", text)
