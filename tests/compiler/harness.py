"""Compiles a board's methods without the search, and runs them beside Python's."""

import ctypes
import functools

from parsearch.backends.native.set_order import THOROUGH_ORDERS
from parsearch.board.protocol import Board
from parsearch.compiler import intrinsics
from parsearch.compiler.compilation import Compilation
from parsearch.compiler.encoding import FOR_CHECKS, Encoder, Misfit
from parsearch.compiler.machine_code import FAULT, LEAST_RESULT, LoadedCode
from parsearch.compiler.memory import address_of
from parsearch.compiler.stops import Stop, place_in, reason_of
from parsearch.compiler.structs import inline, memory_of, move_to_memory, struct_of


class Stopped(Exception):
    def __init__(self, reason, place):
        super().__init__(reason, place)
        self.reason, self.place = reason, place


class Holder:
    board: "Board"
    twin: "Board"
    floor: "int"
    saw_order: "bool"

    def __init__(self, words):
        self.board, self.twin = inline(words, is_board=True), inline(words, is_board=True)
        move_to_memory(self)

    def load(self, settings, state):
        if self.floor == 0:
            self.floor = intrinsics.arena_mark()
        intrinsics.arena_release(self.floor)
        intrinsics.read_settings(settings)
        intrinsics.read_board(self.twin, state)
        intrinsics.copy_board(self.board, self.twin)
        return 0

    def state(self):
        return intrinsics.write_state(self.board, FOR_CHECKS)

    def state_of_twin(self):
        return intrinsics.write_state(self.twin, FOR_CHECKS)


def _entry_for(name):
    def entry(holder, number, order):
        intrinsics.choose_order(order)
        size = intrinsics.write_value(getattr(holder.board, name)(number), name)
        holder.saw_order = intrinsics.take_order_status() != 0
        return size

    entry.__name__ = f"call_{name}"
    return entry


def _unbounded(shape):
    """With wide ints, a UInt64 holds whatever Python puts there. The encoder would refuse to compare that."""
    if shape == ["wide", "Q"]:
        return ["wide", None]
    if isinstance(shape, tuple) and hasattr(shape, "_make"):
        return shape._make(map(_unbounded, shape))
    return list(map(_unbounded, shape)) if isinstance(shape, list) else shape


class CompiledMethods:
    """Each of `names` is a method of the board that takes one int. Raises `Refused`."""

    def __init__(self, board, names=("probe",), wide_ints=False, level=3):
        self.board, self._is_wide = board, wide_ints
        self._wider = functools.cache(
            lambda name: CompiledMethods(board, [name], wide_ints=True, level=level)
        )
        compilation, holders = Compilation([self.board], wide_ints, (__name__,)), {}

        def holder():
            words = max(1, compilation.layout.words)
            return holders.get(words) or holders.setdefault(words, Holder(words))

        entries = [Holder.load, Holder.state, Holder.state_of_twin, *map(_entry_for, names)]
        compilation.settle(entries, lambda: struct_of(holder()))
        self.code, self._holder = compilation.finish(level=level), holder()
        self._loaded, self.encoder = LoadedCode(self.code), Encoder(_unbounded(self.code.schema), self.board)

    def _call(self, name, *arguments):
        padding = [0] * (4 - len(arguments))
        size = self._loaded.entry(name)(200_000, address_of(memory_of(self._holder)), *arguments, *padding)
        if size < LEAST_RESULT:
            raise Stopped(reason_of(size - FAULT), place_in(self.code.places, size - FAULT))
        return bytes(self._loaded.stream[:size])

    def run(self, name, number, order=0):
        """The bytes of the result and of the board after the call."""
        buffers = [ctypes.create_string_buffer(data) for data in self.encoder.position(self.board)]
        self._call("load", *map(ctypes.addressof, buffers))
        result = self._call(f"call_{name}", number, order)
        state = self._call("state")
        changed = self.encoder.first_difference(self.board, self._call("state_of_twin"))
        assert changed is None, f"the copy shares its {changed}"
        return result, state

    def stop_in(self, name, number):
        try:
            self.run(name, number)
        except Stopped as stopped:
            return stopped
        raise AssertionError(f"{name}({number}) does not stop")

    def compare(self, name, number):
        """Asserts no silent difference. Returns "same", "raises" if both fail, or else a `Stopped`."""
        board = self.board.clone()
        try:
            expected, error = getattr(board, name)(number), None
        except Exception as raised:
            expected, error = None, raised
        try:
            result, state = self.run(name, number)
            others = range(1, THOROUGH_ORDERS) if self._holder.saw_order else ()  # as in a search
            if any(self.run(name, number, order) != (result, state) for order in others):
                return Stopped(Stop.SET_ORDER, None)
        except Stopped as stopped:
            if stopped.reason is Stop.OVERFLOW and not self._is_wide:  # as in a search
                return self._wider(name).compare(name, number)
            return stopped if error is None else "raises"
        assert error is None, f"{name}({number}) raises {error!r} only in Python"
        try:
            wanted = self.encoder.value(expected, name)
        except Misfit:
            wanted = "no value of the compiled type"
        assert result == wanted, f"{name}({number}) is {expected!r} in Python: {wanted!r}, not {result!r}"
        field = self.encoder.first_difference(board, state)
        assert field is None, f"after {name}({number}), {field} is {getattr(board, field, None)!r} in Python"
        return "same"


def assert_same(board, names=("probe",), numbers=range(-3, 12), level=3):
    """Compiled code gives Python's result and board, or stops just where Python raises."""
    compiled = CompiledMethods(board, names, level=level)
    for name in names:
        verdicts = [compiled.compare(name, number) for number in numbers]
        assert set(verdicts) <= {"same", "raises"}, f"{name}: {verdicts}"
        assert "same" in verdicts, f"{name} raises for every number"
    return compiled
