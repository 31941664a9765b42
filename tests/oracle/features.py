"""What a random game can have, and which of those things go together."""

COPYING = ("clone", "undo")  # with neither, the engine makes deep copies
KEYS = (
    "equality",  # __eq__ and __hash__
    "poor_hash",
    "injective",
    "wide_hash",  # injective, but all alike to hash()
    "turnless_key",  # the place tells whose turn it is
    "impartial_key",  # it does not, but the game is the same for either mover
    "settings_in_key",
)
HOOKS = (
    "move_value",
    "worth_storing",
    "rotations",
    "colour_swap",
    "solving_moves",
    "score_bounds",
    "noisy_moves",
    "is_forcing",
    "null_move",
)
SCORING = ("scored", "plies_to_end")
SCALES = ("limit_scores", "float_scores", "huge_floats", "extreme_floats", "huge_ints")
DRAW_RULES = ("twofold", "threefold")
REPETITION = (*DRAW_RULES, "cycle_2", "cycle_4", "reversible_plies", "near_ply_limit", "far_ply_limit")
SHAPES = ("extra_turns", "long_lines", "endless", "duplicate_moves")  # endless: cycles with no rule
NOTATIONS = ("wide_moves", "text_moves", "list_moves", "fresh_moves", "twin_moves", "held_twins")
SETTINGS = ("changing_rules", "changing_table", "changing_scale")

ALL = (*COPYING, *KEYS, *HOOKS, *SCORING, *SCALES, *REPETITION, *SHAPES, *NOTATIONS, *SETTINGS)
OF_THE_CLASS = frozenset((*COPYING, *KEYS, *HOOKS, *SCORING, *REPETITION, "float_scores"))
PLAIN_ONLY = frozenset((*COPYING, *KEYS, *SCALES[2:], *NOTATIONS[1:])) - {"injective", "turnless_key"}

# A compile takes seconds, so compiled games share a few classes. In each, a hook that a game does not use
# gives neutral answers. The quick sample has the first five, which between them have and lack every hook.
BUILDS = tuple(
    frozenset(names.split())
    for names in (
        "injective rotations colour_swap solving_moves score_bounds worth_storing",
        "scored plies_to_end turnless_key move_value solving_moves score_bounds noisy_moves is_forcing "
        "null_move",
        "twofold reversible_plies near_ply_limit noisy_moves is_forcing rotations colour_swap null_move",
        "threefold cycle_2 cycle_4 reversible_plies far_ply_limit injective scored move_value is_forcing",
        "scored float_scores injective solving_moves score_bounds noisy_moves",
        "",
        "scored float_scores move_value solving_moves score_bounds",
        "scored move_value worth_storing rotations",
        "float_scores threefold reversible_plies rotations colour_swap score_bounds is_forcing",
        "move_value worth_storing rotations colour_swap solving_moves score_bounds noisy_moves is_forcing",
        "scored injective rotations colour_swap solving_moves score_bounds noisy_moves",
        "injective turnless_key move_value is_forcing null_move",
        "threefold noisy_moves is_forcing score_bounds solving_moves worth_storing",
        "threefold cycle_2 reversible_plies scored rotations colour_swap score_bounds noisy_moves is_forcing",
        "twofold cycle_2 cycle_4 reversible_plies far_ply_limit turnless_key move_value noisy_moves",
        "threefold reversible_plies injective rotations colour_swap",
    )
)
QUICK_BUILDS = BUILDS[:5]

# Each needs one of these, and gets the first if it has none.
_NEEDS = {
    "poor_hash": ("equality",),
    "wide_hash": ("injective",),
    "turnless_key": ("equality", "injective"),
    "impartial_key": ("equality", "injective"),
    "settings_in_key": ("equality", "injective"),
    "plies_to_end": ("scored",),
    "cycle_2": DRAW_RULES,
    "cycle_4": ("cycle_2",),
    "reversible_plies": DRAW_RULES,
    "near_ply_limit": ("reversible_plies",),
    "far_ply_limit": ("reversible_plies",),
    "twofold": ("equality",),
    "threefold": ("equality",),
}
_AT_MOST_ONE = (
    SCALES,
    NOTATIONS,
    ("poor_hash", "injective"),
    ("near_ply_limit", "far_ply_limit"),
    ("turnless_key", "impartial_key"),
    ("turnless_key", "colour_swap"),
    (*DRAW_RULES, "impartial_key"),
    (*DRAW_RULES, "endless", "long_lines", "plies_to_end"),
    *(("plies_to_end", name) for name in (*SCALES, "changing_scale")),
)
_OFTEN = {"clone": 0.8, "equality": 0.7, "scored": 0.45, "extra_turns": 0.6}
_SELDOM = {*KEYS, *SCALES, *NOTATIONS, *SETTINGS, "cycle_4", "plies_to_end", "long_lines", "endless"}


def completed(features):
    """With all that they need; None if they do not go together."""
    features = set(features)
    while needy := [name for name in ALL if name in features and features.isdisjoint(_NEEDS.get(name, ALL))]:
        features.add(_NEEDS[needy[0]][0])
    return (
        None if any(len(features.intersection(group)) > 1 for group in _AT_MOST_ONE) else frozenset(features)
    )


def in_build(features, build):
    """With what every game of this compiled class has; None if the class cannot have them."""
    if features & PLAIN_ONLY or not features & OF_THE_CLASS <= build:
        return None
    features = completed(features | build - {*HOOKS, "plies_to_end"})
    return None if features is None else features - {"equality"}


def mixture(chance, build=None):
    """Random features that go together, for a plain game or for one of a compiled class."""
    rule = chance.choice(((), (), (), (), ("twofold",), ("threefold",)))
    features = completed(rule) if build is None else in_build(frozenset(), build)
    names = [name for name in ALL if draw_at(features) or name not in REPETITION]
    for name in chance.sample(names, len(names)):
        odds = _OFTEN.get(name, 0.12 if name in _SELDOM else 0.35)
        if chance.random() < (0.6 if build and name in HOOKS else odds):
            more = completed(features | {name}) if build is None else in_build(features | {name}, build)
            features = more or features
    return features


def draw_at(features):
    return 2 if "twofold" in features else 3 if "threefold" in features else None


def has_cycles(features):
    return not features.isdisjoint({*DRAW_RULES, "endless"})


def shortest_cycle(features):
    return 4 if "cycle_4" in features else 2 if "cycle_2" in features else 1


def ply_limit(features):
    """The far one is beyond quiescence's reach, so that the table is used until the count nears it."""
    return 4 if "near_ply_limit" in features else 24 if "far_ply_limit" in features else None
