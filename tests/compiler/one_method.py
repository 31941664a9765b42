"""Compiles a single method without the search, which takes a fraction of the time."""

import ctypes
import warnings

from numba import types
from numba.core.compiler_lock import global_compiler_lock

from parsearch.backends.native.prepare import layout_of
from parsearch.compiler.machine_code import FAULT, LoadedCode
from parsearch.compiler.translate.link import link
from parsearch.compiler.translate.records import Record
from parsearch.compiler.translate.translator import Translator


def compile_method(board, name="probe"):
    """A function of an int that runs `name(int)` on a copy of `board`: the result or None, and the bytes."""
    game, layout = type(board), layout_of(board)
    translator = Translator(game, unsigned_shifts=layout.is_bitboard)
    record = Record(translator, game, layout.size, layout.slots, {}, layout.constants)
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        entry = translator.function(getattr(game, name), (record, types.int64))
        code = LoadedCode(link(translator, {"entry": entry}, ()))

    def run(number):
        memory = ctypes.create_string_buffer(layout.pack(board), layout.size)
        result = code.entry("entry")(ctypes.addressof(memory), number, 0, 0, 0)
        return None if result == FAULT else result, memory.raw

    return run
