"""OpenSpiel has no wheel for some Pythons and systems, so the tests that need it are skipped there."""

import importlib.util

HAS_OPENSPIEL = importlib.util.find_spec("pyspiel") is not None


def can_run(text):
    """For a command, a name or an example."""
    return HAS_OPENSPIEL or "spiel" not in text
