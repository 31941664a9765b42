"""Takes a game from a script that has no `__main__` guard, and so would start to play when it is read."""

from __future__ import annotations

import builtins
import contextlib
import sys
from types import FrameType
from typing import Any

from parsearch.errors import InputError
from parsearch.positions.loading import StopReading, find_object
from parsearch.reflection.profiling import profiled_by

FROM_1X = "is for easyAI 1.x; write TwoPlayerGame, current_player and opponent_index, as easyAI 2 does"

_STARTS = ("play", "get_move", "ask_move", "__call__", "solve_with_")


def find_in_script(name: str) -> Any:
    """What the script has defined by the time that it plays, solves or asks for input."""
    place, has_started = name.rpartition(":")[0], False

    def watch(frame: FrameType, event: str, function: Any) -> None:
        nonlocal has_started
        is_easy_ais = event == "call" and str(frame.f_globals.get("__name__")).startswith("easyAI.")
        if (is_easy_ais and frame.f_code.co_name.startswith(_STARTS)) or function is builtins.input:
            has_started = True
            raise StopReading

    try:
        with contextlib.redirect_stdout(sys.stderr), profiled_by(watch):
            return find_object(name)
    except (StopReading, InputError):
        if not has_started:
            raise
        cure = 'put those lines under `if __name__ == "__main__":`'
        raise InputError(f"{place} starts to play when it is imported; {cure}") from None
    except (ImportError, AttributeError) as error:
        if not any(old in str(error) for old in ("TwoPlayersGame", "id_solve", "df_solve")):
            raise
        raise InputError(f"{place} {FROM_1X}") from None
