"""The errors that parsearch raises on purpose. Each message names the cause and the cure."""


class ParsearchError(Exception):
    """The base of every error below."""


class InputError(ParsearchError, ValueError):
    """A position, move, option or limit that makes no sense."""


class GameError(ParsearchError):
    """A game's class breaks the rules of `Board`, or cannot be compiled."""


class SearchError(ParsearchError, RuntimeError):
    """A search could not be carried out, for a reason outside the game's rules."""
