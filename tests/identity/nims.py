"""Nim as text, with gaps for the ways in which an author may keep its state and its settings."""

import sys
import textwrap
import types

NIM = """
import copy, functools, types
import numpy as np
import parsearch

class Player:
    def __init__(self, most):
        self.most, self.taken = most, 0

{top}

{decorator}
class Nim(parsearch.Board):
    {members}

    def __init__(self, left=9, most=2):
        self.left, self.turn = left, 0
        {set_up}

    def legal_moves(self):
        return {moves}

    def play(self, move):
        {play}
        self.turn = 1 - self.turn

    def outcome(self):
        return {outcome}
"""
USUAL = {
    "top": "",
    "decorator": "",
    "members": "",
    "set_up": "",
    "moves": "range(1, min(self.left, 2) + 1)",
    "play": "self.left -= move",
    "outcome": "None if self.left else -1",
}
OWN_TABLE = """
def clone(self): return copy.deepcopy(self)
def __eq__(self, other): return (self.left, self.turn) == (other.left, other.turn)
def __hash__(self): return 2 * self.left + self.turn
"""


def text_of(**gaps):
    gaps = USUAL | gaps
    return NIM.format(**gaps | {"members": textwrap.indent(gaps["members"], "    ").strip()})


def nim(folder=None, **gaps):
    """With a `folder`, from a file in it."""
    text, file = text_of(**gaps), "<nim>"
    if folder is not None:
        (file := folder / "nim.py").write_text(text)
    module = types.ModuleType("__main__")
    usual, sys.modules["__main__"] = sys.modules["__main__"], module  # where its annotations are looked up
    try:
        exec(compile(text, str(file), "exec"), vars(module))
    finally:
        sys.modules["__main__"] = usual
    return module.Nim


def value(left, most):
    return 1 if left % (most + 1) else -1
