"""Where a command's positions come from, and where its answers go."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from parsearch.errors import InputError


@dataclass(frozen=True)
class Source:
    position: str
    file: str | None
    output: Path | None
    resume: bool
    as_json: bool
    every_move: bool = False

    def __post_init__(self) -> None:
        if self.file is not None and self.position:
            raise InputError("give a POSITION or --file, not both")
        if self.every_move and self.file is None:
            raise InputError(
                "--every-move goes with --file; put the moves in a file, or pipe them to --file -"
            )
        if self.resume and self.output is None:
            raise InputError("--resume needs the --output of the run to go on with")
        if self.output is not None and self.file is None:
            raise InputError("--output goes with --file; for one position, redirect what --json prints")
        if str(self.output) == "-":
            raise InputError("--output takes a file; --json prints the answers on standard output")
