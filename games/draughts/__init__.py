"""English draughts. `board` holds the rules, and `notation` reads PDN."""

from .board import Draughts

__all__ = ["Draughts"]

Draughts.__module__ = __name__  # answer files know the game by this name
