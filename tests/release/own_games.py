"""Users' own games, for which each release stores a book, an evaluation and answer files in its `own/`."""

from typing import NamedTuple


class Sample(NamedTuple):
    game: str
    """As on the command line, with its options."""
    positions: list[str]
    """Besides the start."""
    edit: tuple[str, str, str] | None = None
    """A file, a piece of it, and what takes its place. This changes the value of one of the positions."""
    is_trained: bool = True


MISERE_BONES = "bones.py", "return -100 if", "return 100 if"
SAMPLES = {
    "logged": Sample("logged.py --set goal=16", ["1 3", "3 1", "4 4 1"], ("logged.py", "1, 3", "1, 2, 3")),
    "by-module": Sample("logged:Logged", ["1 3", "4 4 1"], ("logged.py", "-1 if", "1 if"), is_trained=False),
    "heaps": Sample("heaps.py", ["12", "33 21", "12 23 31"], ("heaps.py", "else -1", "else 1")),
    "pawns": Sample("pawns:Pawns", ["b1b2", "a1a2 b3a2", "a1a2 c3c2"], ("pawns.py", "(-1, 1)", "(-1, 0, 1)")),
    "divisors": Sample("divisors.py", ["3", "2 5", "1 1 1"], ("divisor_rules.py", "-1", "1")),
    "chase": Sample("chase.py", ["on", "back back", "back on on"], ("chase.py", "-1 if", "1 if")),
    "named": Sample("named.py", ["1", "2 2", "1 1 1"], ("named.py", "MOST = 2", "MOST = 3")),
    "variant": Sample("variant.py", ["a1", "b1 b2", "a1 a2 b1"], ("variant.py", "-1 if", "1 if")),
    "easyai-own": Sample("easyai:bones.py:Bones", ["1", "2 3"], MISERE_BONES),
    "easyai-own-keyed": Sample("easyai:bones.py:KeyedBones", ["1", "2 3"], MISERE_BONES, is_trained=False),
    "easyai-bundled": Sample("easyai:GameOfBones --set scored=false", ["1", "3 3"], is_trained=False),
    "easyai-bundled-keyed": Sample("easyai:Nim --set piles=2,3", ["1,1", "2,2 1,1"], is_trained=False),
    "openspiel": Sample("openspiel:tic_tac_toe", ["4", "0 1", "4 0 8"]),
    "openspiel-no-key": Sample("openspiel:y --set board_size=3", ["0", "0 1"], is_trained=False),
}

ALONE = ["--workers", "1", "--table-mb", "1"]


def solving(name):
    """The command that wrote NAME.book and NAME.jsonl, without those."""
    return ["solve", *SAMPLES[name].game.split(), "--file", f"{name}.txt", *ALONE]


def evaluating(name):
    """The command that wrote NAME-evaluated.jsonl, without that."""
    search = ["search", *SAMPLES[name].game.split(), "--file", f"{name}.txt", *ALONE]
    return [*search, "--depth", "1", "--evaluation", f"{name}.eval", "--plain"]
