"""OpenSpiel states that were set up, as from a FEN, and so are more than their history of actions."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from parsearch.adapters.object_state import key_of
from parsearch.errors import GameError


def full_record(state: Any) -> object:
    """What tells `state` from all others of its game: its history alone, unless it was set up."""
    if _follows_from(state.get_game().new_initial_state(), state):
        return state.history()
    if _is_serialized_as_history(state):
        return _start_text(
            state, "a book cannot know it again; pass as_board() a key function"
        ), state.history()
    return _contents(state), state.history()


def recipe_for(state: Any) -> tuple[Any, ...]:
    """The arguments of `rebuilt`. OpenSpiel's own pickle would forget the set-up of some games."""
    game = state.get_game()
    if not _is_serialized_as_history(state) or _follows_from(game.new_initial_state(), state):
        return (state,)
    text = _start_text(state, "it cannot be sent to other processes; use workers=1")
    return game.new_initial_state(), text, state.history()


def rebuilt(state: Any, start_text: str | None = None, actions: tuple[int, ...] = ()) -> Any:
    if start_text is not None:
        state = state.get_game().new_initial_state(start_text)
    for action in actions:
        state.apply_action(action)
    return state


def _follows_from(start: Any, state: Any) -> bool:
    for action in state.history():
        if action not in start.legal_actions():
            return False
        start.apply_action(action)
    return _contents(start) == _contents(state)


def _contents(state: Any) -> object:
    """A game that is written in Python keeps all of its state in attributes."""
    attributes = getattr(state, "__dict__", None)
    return key_of(attributes) if attributes else (state.serialize(), str(state), int(state.current_player()))


def _is_serialized_as_history(state: Any) -> bool:
    return bool(state.serialize().split() == list(map(str, state.history())))


def _start_text(state: Any, consequence_of_loss: str) -> str:
    """The text that `state` was set up from, worked out backwards and then checked."""
    game = state.get_game()
    work_out = _START_TEXTS.get(game.get_type().short_name)
    if work_out is None or not _follows_from(game.new_initial_state(text := work_out(state)), state):
        raise GameError(
            f"OpenSpiel does not record how a state of {game} was set up, so {consequence_of_loss}"
        )
    return text


def _clobber_start(state: Any) -> str:
    start = state.clone()
    for step in reversed(state.full_history()):
        start.undo_action(step.player, step.action)
    rows = str(start).splitlines()[:-1]
    return str(max(0, start.current_player())) + "".join(row.lstrip(" 0123456789") for row in rows)


def _dots_and_boxes_start(state: Any) -> str:
    played = set(state.history())
    return "".join("0" if action in played else line for action, line in enumerate(state.dbn_string()))


def _gomoku_start(state: Any) -> str:
    played, (mover, *cells) = set(state.history()), list("".join(str(state).split()))
    first_mover = "BW"[state.full_history()[0].player] if played else mover
    return json.dumps(first_mover + "".join("." if action in played else x for action, x in enumerate(cells)))


_START_TEXTS: dict[str, Callable[[Any], str]] = {
    "clobber": _clobber_start,
    "dots_and_boxes": _dots_and_boxes_start,
    "gomoku": _gomoku_start,
}
