"""Translates one version of a function."""

from __future__ import annotations

import contextlib
import inspect

from parsearch.compiler.stops import OWN_BUG, Unsupported
from parsearch.compiler.translate.builder import Dead
from parsearch.compiler.translate.frame import Frame, Widenings
from parsearch.compiler.translate.generator_frame import GeneratorFrame
from parsearch.compiler.translate.unit import Routine, Unit, Version
from parsearch.compiler.translate.variables import Again
from parsearch.compiler.translate.writer import Writer


def translate(unit: Unit, version: Version) -> None:
    try:
        _translate(unit, version)
    except Unsupported:
        raise
    except Exception as error:  # so that the author still gets a line, and no traceback
        name = getattr(getattr(version.body, "code", None), "co_name", "")
        raise Unsupported(f"{OWN_BUG} ({type(error).__name__} in {name}()); write it another way") from error


def _translate(unit: Unit, version: Version) -> None:
    if not isinstance(version.body, Routine):
        out = Writer(unit, version)
        with contextlib.suppress(Dead):
            result = version.body(out, *out.arguments)
            out.exits.append((out.block, [result]))
        out.close_function()
        return
    frame = GeneratorFrame if version.body.code.co_flags & inspect.CO_GENERATOR else Frame
    # A variable that becomes shared is a cell from then on, so the types found before no longer hold.
    widenings: dict[int, Widenings] = {}
    while True:
        with contextlib.suppress(Again):
            frame(unit, version, widenings.setdefault(len(version.shared_variables), {})).translate()
            return
