"""The search's state at one ply. Each part of the search adds its own fields, in a class beside its code."""

from __future__ import annotations

from parsearch.search.backend import Ply


class Node(Ply):
    # Set by `descend`
    ply: int
    mover: int

    # Set by `generate` and `list_events`
    count: int  # of the moves, or of the events
    is_chance: bool

    # Set by the `Searcher`
    depth_mode: int
    alpha: int
    beta: int
    extended: bool  # whether the depth was raised here, for a forcing position
    entered: int  # the node count when the search arrived
    keyed: bool  # whether the table is in use here
    lead: int  # the mover's points that the key leaves out
    tt_move: int  # the code of the move that was best before
    best: int  # and of the one that is best now, both as `table_code` gives them
    searched: int  # moves that are done with
    children_are_open: bool  # whether the game's bounds have been asked, and settle none of them
    is_passing: bool  # whether the current move is the null move
    follows_pass: bool  # whether one lies above. The game's key need not tell such a position from a real one
