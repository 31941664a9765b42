"""How a compiled game reaches a host, whose processor may not run the client's machine code."""

from __future__ import annotations

import hashlib
from typing import NamedTuple

from parsearch.backends.native import cache
from parsearch.backends.native.program import Program
from parsearch.compiler.machine_code import object_file


class CompiledGame(NamedTuple):
    program: Program
    built_with: bytes

    @classmethod
    def of(cls, program: Program) -> CompiledGame:
        return cls(program, cache.engine_digest())

    def program_here(self) -> Program:
        """The client's program, with this machine's own machine code where that would be different."""
        program, here = self.program, cache.engine_digest()
        if self.built_with == here:
            return program
        key = hashlib.sha256(here + program.code.assembly).hexdigest()[:40]
        if (machine_code := cache.load(key)) is None:
            machine_code = object_file(program.code.assembly)
            cache.save(key, machine_code)
        return program._replace(code=program.code._replace(object_file=machine_code))
