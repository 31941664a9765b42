"""English draughts. `board` holds the rules, and `notation` reads PDN."""

from .board import Draughts

__all__ = ["Draughts"]
