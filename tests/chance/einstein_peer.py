"""OpenSpiel's EinStein würfelt nicht! beside the bundled one. Its white moves first, and is our player 0."""

import re

import pyspiel

from parsearch.games.einstein import EinStein

PEER = pyspiel.load_game("einstein_wurfelt_nicht")
FIRST_PLAYER = 1  # of the peer

_STEPS = {"diag": 6, "right": 1, "left": 1, "down": 5, "up": 5}


def new_game(chance):
    """A state with both players' cubes placed at random, and the same position as a board."""
    state = PEER.new_initial_state()
    for _ in range(2):
        state.apply_action(chance.choice(state.legal_actions()))
    black, white = ("".join(re.findall(rf"{side}(\d)", str(state))) for side in "bw")
    return state, EinStein(int(white[::-1]), int(black))


def actions_by_move(state):
    """The peer's actions, under our moves or events."""
    actions = {}
    for action in state.legal_actions():
        name = state.action_to_string(state.current_player(), action)
        found = re.fullmatch(r"roll (\d)|[BW](\d)-([a-z]+)\*?", name)
        actions[int(found[1]) if found[1] else (int(found[2]), _STEPS[found[3]])] = action
    return actions
