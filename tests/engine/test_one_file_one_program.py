"""A file has one program in the cache, whether it is run, imported or named on the command line."""

import importlib
import os
import runpy
import subprocess
import sys

import pytest

from parsearch.backends.native import prepare
from parsearch.compiler.names import Names
from parsearch.positions.loading import find_class

GAME = """
import dataclasses, enum, functools, typing
import parsearch

Take = typing.NewType("Take", int)

class Side(enum.Enum):
    LEFT, RIGHT = 0, 1

class Move(typing.NamedTuple):
    take: Take
    side: Side

@dataclasses.dataclass
class Heap:
    size: int

class Mark:
    pass

DONE = Mark()

@functools.cache
def most(size):
    return min(size, 2)

@parsearch.compiled
class Pile(parsearch.Board):
    def __init__(self):
        self.heap, self.turn, self.mark = Heap(7), 0, None
    def legal_moves(self):
        return [Move(Take(take), Side.LEFT) for take in range(1, most(self.heap.size) + 1)]
    def play(self, move):
        self.heap.size -= move.take
        self.turn, self.mark = 1 - self.turn, None if self.heap.size else DONE
    def outcome(self):
        return -1 if self.mark is DONE else None
    def __str__(self):
        return f"{type(self).__name__} of {self.heap}"
"""


@pytest.fixture
def identities(tmp_path, monkeypatch):
    """What the cache knows a file's game by, and its parts, for each way to load it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def identity(names):
        board = names["Pile"]()
        return prepare._game_key(board), *map(Names(board).of, (names["Move"], names["Heap"], names["DONE"]))

    def identities(source, module="my_pile"):
        path, earlier = tmp_path / f"{module.replace('.', '/')}.py", set(sys.modules)
        path.write_text(source + "\nif __name__ == '__main__': found = identity(globals())")
        importlib.invalidate_caches()
        found = [runpy.run_path(str(path), {"identity": identity}, "__main__")["found"]]
        found.append(identity(vars(sys.modules[find_class(str(path)).__module__])))
        found.append(identity(vars(importlib.import_module(module))))
        for name in sys.modules.keys() - earlier:
            if "pile" in name:
                del sys.modules[name]
        return found

    return identities


def test_each_way_to_load_a_file_gives_one_identity_until_it_is_edited(identities, tmp_path):
    assert len(before := set(identities(GAME))) == 1
    assert len(after := set(identities(GAME.replace("size, 2", "size, 3")))) == 1
    assert before.pop()[0] != after.pop()[0]
    (tmp_path / "piles").mkdir()
    (tmp_path / "piles" / "__init__.py").touch()
    assert len(set(identities(GAME, "piles.my_pile"))) == 1


@pytest.mark.parametrize("name", ["__name__", "Mark.__module__", "str(type(self.heap))"])
def test_code_that_reads_its_modules_name_has_a_program_for_each(identities, name):
    source = GAME + f"    def evaluate(self):\n        return len({name})\n"
    assert len({key for key, *_ in identities(source)}) == 3


def test_a_program_with_the_text_of_a_class_is_not_kept(tmp_path, unoptimised):
    source = GAME.replace("Heap(7), 0, None", "Heap(7), 0, None; self.kind = Heap")
    (path := tmp_path / "told_pile.py").write_text(
        f"{source}    def evaluate(self): return len(str(self.kind))"
    )
    assert not prepare.untried_program(find_class(str(path))(), None).code.schema.is_portable


def test_a_file_that_is_loaded_twice_has_two_of_each_class(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "twice_pile.py").write_text(GAME)
    first = sys.modules[find_class(str(tmp_path / "twice_pile.py")).__module__]
    Names(first.Pile()).of(first.Heap)
    second = importlib.import_module("twice_pile")
    assert len(set(map(Names(first.Pile()).of, (first.Heap, second.Heap)))) == 2


@pytest.mark.slow
def test_three_runs_compile_once(tmp_path):
    check = "assert parsearch.solve(Pile(), workers=1).move == (1, Side.LEFT)"
    (tmp_path / "my_pile.py").write_text(f"{GAME}\nif __name__ == '__main__':\n    {check}\n")
    environment = os.environ | {"PARSEARCH_CACHE_DIR": str(tmp_path)}
    for words in (["my_pile.py"], ["-m", "parsearch", "solve", "my_pile.py"], ["-m", "my_pile"]):
        subprocess.run([sys.executable, *words], cwd=tmp_path, env=environment, check=True)
    importing = [sys.executable, "-c", f"from my_pile import *; {check}"]
    subprocess.run(importing, cwd=tmp_path, env=environment, check=True)
    assert len(list(tmp_path.glob("*.bin"))) == 1
