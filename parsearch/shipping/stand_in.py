"""What a worker gets in place of an object that cannot leave its process."""

from __future__ import annotations

from typing import NoReturn


class StandIn:
    """It can be held and copied. Any use of it fails with `reason`."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(vars(self).get("_reason", name))  # a copy is asked before it has a state
