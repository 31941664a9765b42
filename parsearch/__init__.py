"""Exact, parallel game-tree search for two-player games written as one Python class."""

from parsearch import start_up  # noqa: F401

# isort: split
from parsearch.adapters import easyai_player  # noqa: F401
from parsearch.board.compiled import compiled
from parsearch.board.fields import Derived, Int8, Int16, Int32, UInt64
from parsearch.board.grid import GridSymmetries
from parsearch.board.hashable_array import HashableArray
from parsearch.board.picture import Picture
from parsearch.board.protocol import Board
from parsearch.board.repetition import Repetition
from parsearch.engine.analysis import Analysis
from parsearch.engine.engine import Engine, search, solve
from parsearch.engine.perft import perft
from parsearch.engine.result import Line, Result, SolveProgress
from parsearch.engine.tablebase import Tablebase
from parsearch.engine.tablebase_build import build_tablebase
from parsearch.errors import GameError, InputError, ParsearchError, SearchError
from parsearch.matches.runner import match
from parsearch.matches.tally import MatchResult
from parsearch.network.learned import Evaluation
from parsearch.players.player import HumanPlayer, Player, RandomPlayer
from parsearch.players.searching import AlphaBetaMemoryPlayer, AlphaBetaPlayer, ParallelPlayer
from parsearch.training.trainer import train
from parsearch.version import __version__
from parsearch.view.search_tree import search_tree
from parsearch.view.tree import SearchTree, TreeNode

__all__ = [
    "AlphaBetaMemoryPlayer",
    "AlphaBetaPlayer",
    "Analysis",
    "Board",
    "Derived",
    "Engine",
    "Evaluation",
    "GameError",
    "GridSymmetries",
    "HashableArray",
    "HumanPlayer",
    "InputError",
    "Int8",
    "Int16",
    "Int32",
    "Line",
    "MatchResult",
    "ParallelPlayer",
    "ParsearchError",
    "Picture",
    "Player",
    "RandomPlayer",
    "Repetition",
    "Result",
    "SearchError",
    "SearchTree",
    "SolveProgress",
    "Tablebase",
    "TreeNode",
    "UInt64",
    "__version__",
    "build_tablebase",
    "compiled",
    "match",
    "perft",
    "search",
    "search_tree",
    "solve",
    "train",
]
