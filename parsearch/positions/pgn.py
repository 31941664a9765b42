"""Finds the records in PGN and PDN, which differ only in their games' notation."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Callable, Iterator

from parsearch.positions.record import Quoted, Record
from parsearch.positions.text_lines import MAX_LINE, TOO_LONG, Line, Lines

TAG_START = re.compile(r"""\[\s*[A-Za-z]\w*\s+"(?!\s*[,\]])|\[[A-Z]\w*\s+""\]|/\s*FEN\s*\"""")
RESULT = r"(?:1/2\s*-\s*1/2|½-½|0[.,]5-0[.,]5|[12](?:- ?| - )0|0(?:- ?| - )[12]|1-1|\*)"

FIRST_MOVE = re.compile(r"1\s*\.(?!\s*\.)")
MOVE_NUMBER = re.compile(r"(?<![^\s(])(\d{1,4})\.(?!\d+(?![-x\d]))")  # and no fraction
_OPENING = re.compile(rf"\{{|\d+\s*\.|\[[A-Za-z]\w*\s|{RESULT}$")
_TOKEN = re.compile(
    r"""
      (?P<tag> \[ \s* (?P<name>[A-Za-z]\w*+) \s*+
          (?: " (?P<value> STRING (?: " STRING ){0,20}? ) " \s* \] | (?P<loose>[^\]]*+) \]? ) )
    | / \s* FEN \s* " (?P<setup> [^"]*+ ) " \s* /
    | (?P<comment> \{ ) | (?P<rest> ; ) | (?P<open> \( ) | (?P<close> \) ) | (?P<stray> [}\[\]] )
    | (?P<result> RESULT (?! [^\s(){};\[] ) )
    | (?P<number> \d++ \ ? [.…] (?> (?: \s*+ [.…] )* ) )
    | (?P<nothing> \$\d++ | [.…]++ | (?:[a-z]\.){2}(?!\S) )
    | " (?P<quoted> STRING ) " (?! \w )
    | (?P<word> [^\s(){}\[\];$,] (?> (?: [^\s(){}\[\];$,] | \([A-Za-z]\) )* ) )
    """.replace("RESULT", RESULT.replace(" ", r"\ ")).replace("STRING", r'(?>(?:\\.|[^\\"])*)'),
    re.VERBOSE,
)
_ESCAPES = re.compile(r'(?:\\["\\bfnrt]|\\u[0-9a-f]{4})+')
_MOST_LINES_OF_A_TAG = 20


class PgnScanner:
    """Takes lines one by one. Where the file `shows_records`, a game may also begin without tags.

    `is_reply` says whether a line that begins with `1.` goes on with a record.
    """

    def __init__(self, shows_records: Callable[[], bool], is_reply: Callable[[Record, str], bool]) -> None:
        self._shows_records, self._is_reply = shows_records, is_reply
        self._record: Record | None = None
        self._comment_line: int | None = None
        self._depth = 0
        self._has_moves = self._has_seen_tags = False

    def takes(self, text: str) -> bool:
        if self._comment_line is not None or TAG_START.match(text):
            return True
        if self._record is None and not _OPENING.match(text):
            return False
        if self._record is not None and (text in ("", TOO_LONG) or _OPENING.match(text)):
            return True
        return self._has_seen_tags or self._shows_records()  # a lone FEN tag may be one of a list

    def feed(self, number: int, text: str) -> Iterator[Record]:
        if self._begins_next_game(text):
            yield from self.finish()
        if text == TOO_LONG:
            self._open(number).refuse(f"line {number} is longer than {MAX_LINE:,} characters; wrap it")
        elif self._comment_line is not None or not text.startswith(("%", "# ", "//")):
            yield from self._scan(number, text)

    def finish(self) -> Iterator[Record]:
        if self._comment_line is not None:
            fault = f"the comment that opens in line {self._comment_line} has no end; add a }}"
            self._open(self._comment_line).refuse(fault)
        record = self._record
        if record is not None and self._depth:
            record.refuse("a variation has no end; add a )")
        self._record, self._comment_line, self._depth, self._has_moves = None, None, 0, False
        if record is not None and (record.tags or record.words or record.fault or record.only_line):
            yield record  # and not a remark or a variation after a result

    def _begins_next_game(self, text: str) -> bool:
        if self._comment_line is not None:
            return bool(re.match(r'\[Event\s+"', text))
        if self._record is None or not self._has_moves or self._depth or not FIRST_MOVE.match(text):
            return False
        return not self._is_reply(self._record, text)

    def _open(self, number: int, only_line: Line | None = None) -> Record:
        record = self._record = self._record or Record(number, only_line=only_line)
        if record.line != number:
            record.only_line = None
        return record

    def _scan(self, number: int, text: str) -> Iterator[Record]:
        place = 0
        while True:
            if self._comment_line is not None:
                if not (place := text.find("}", place) + 1):
                    return
                self._comment_line = None
            token = _TOKEN.search(text, place)
            if token is None or token["rest"]:
                return
            place, only_line = token.end(), None if token.start() else Line(number, text)
            if token["comment"]:
                self._comment_line = number
            elif token["tag"] or token["setup"]:
                yield from self._add_tag(number, token, only_line)
            elif token["result"]:
                if not self._depth and self._record:
                    self._open(number)
                    yield from self.finish()
            elif token["word"] and not self._has_moves and not any(map(str.isalnum, token["word"])):
                continue  # a mark after a tag or a result
            elif not token["nothing"]:
                self._add_to_moves(self._open(number, only_line), number, token)

    def _add_tag(self, number: int, token: re.Match[str], only_line: Line | None) -> Iterator[Record]:
        name = (token["name"] or "fen").lower()
        tags = self._record.tags if self._record else {}
        if token["setup"] and self._depth:
            return
        if token["setup"] and self._record and (self._has_moves or tags.keys() - {"fen"}):
            self._record.words.clear()  # the game goes on from there
        # Some programs repeat a tag within a game, so only these show that one without moves has ended.
        elif self._has_moves or (name in tags and name in ("event", "fen", next(iter(tags)))):
            yield from self.finish()
        self._has_seen_tags |= name != "fen"
        value = token["value"] or token["setup"] or (token["loose"] or "").strip('"')
        self._open(number, only_line).add_tag(name, _unescaped(value).strip())

    def _add_to_moves(self, record: Record, number: int, token: re.Match[str]) -> None:
        self._has_moves = True
        if token["stray"] or (token["close"] and not self._depth):
            record.refuse(f"line {number} has a {token[0]} without its partner; remove it")
        elif token["open"] or token["close"]:
            self._depth += 1 if token["open"] else -1
        elif not self._depth and not token["number"]:
            record.add_word(token["word"] or Quoted(_unescaped(token["quoted"])))


def with_whole_tag(line: Line, lines: Lines) -> Line:
    """With the next lines, if they end a tag that `line` leaves open."""
    if not re.match(r'\s*\[\s*[A-Za-z]\w*\s*(?:"|$)', re.split(r'"\s*\]', line.text)[-1]):
        return line
    taken = []
    for following in itertools.islice(lines, _MOST_LINES_OF_A_TAG):
        taken.append(following)
        if TAG_START.match(following.text):
            break
        if re.search(r'(?:^|")\s*\](?!\s*\[[^\]]*$)', following.text):
            return Line(line.number, " ".join(each.text for each in (line, *taken)))
    lines.put_back(*taken)
    return line


def record_in(text: str) -> Record:
    """The first game in one line."""
    scanner = PgnScanner(lambda: True, lambda *_: False)
    return next(itertools.chain(scanner.feed(1, text), scanner.finish()), Record(1))


def _unescaped(text: str) -> str:
    """PGN has the first two of JSON's escapes, and saved games have them all."""
    return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)
