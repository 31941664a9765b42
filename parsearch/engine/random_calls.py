"""Sees which random numbers a game's method draws, and where. Other threads' draws are not seen.

Python's generators and `os.urandom` are seen by a profile function. NumPy's are invisible to one, so their
states are compared around each line that names one of their methods.
"""

from __future__ import annotations

import contextlib
import dis
import functools
import inspect
import linecache
import pickle
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from parsearch.reflection.installed import is_installed

_SEEDERS = (random.Random.seed.__code__, random.Random.setstate.__code__)
_NUMPY_SEEDERS = ("seed", "set_state", "state")
_SHUFFLES = ("shuffle", "sample", "permutation", "permuted")
_NOT_GAMES = frozenset({*sys.stdlib_module_names, "numpy", "parsearch"})
_LOADS = ("LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF")
_COPIERS = ("clone", "deepcopy")


class Site(NamedTuple):
    """A random call in a game's code."""

    file: str
    line: int
    function: str
    call: str


class RandomCall(NamedTuple):
    site: Site
    method: str
    """The outermost of the game's own functions that led here."""
    seed: object
    """What the generator was seeded with during the same call; None if it was not."""
    is_shuffle: bool
    """Whether it only puts things in an order."""


def generators_among(objects: Iterable[object]) -> list[Any]:
    numpy = sys.modules.get("numpy.random")
    kinds = (random.Random, numpy.Generator, numpy.RandomState) if numpy else (random.Random,)
    return [each for each in objects if isinstance(each, kinds) and _has_state(each)]


def _has_state(generator: Any) -> bool:
    """`SystemRandom` has none, and a subclass of the user's may have none either."""
    try:
        generator_state(generator)
    except Exception:
        return False
    return True


def global_generators() -> list[Any]:
    """Those behind `random.random` and `numpy.random.random`."""
    modules = (random, sys.modules.get("numpy.random"))
    return generators_among(getattr(module.random, "__self__", None) for module in modules if module)


def generator_state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    return generator.get_state(False) if hasattr(generator, "get_state") else generator.bit_generator.state


def set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    elif hasattr(generator, "set_state"):
        generator.set_state(state)
    else:
        generator.bit_generator.state = state


class Watch:
    """Records the draws of one call. Of NumPy's generators, it sees only those among `generators`."""

    def __init__(self, generators: Iterable[Any]) -> None:
        self.draws: list[RandomCall] = []
        self.used: set[int] = set()
        """The generators that were drawn from or seeded, by `id`."""
        self._numpy_generators = [each for each in generators if not isinstance(each, random.Random)]
        self._seeds: dict[int, object] = {}
        self._sorts = 0
        self._before_line: dict[FrameType, list[tuple[Any, bytes, str, dis.Instruction]]] = {}

    def run(self, call: Callable[..., Any], *arguments: Any) -> Any:
        profile, trace = sys.getprofile(), sys.gettrace()
        try:
            if self._numpy_generators:
                sys.settrace(self._on_frame)
            sys.setprofile(self._on_call)
            return call(*arguments)
        finally:
            sys.setprofile(profile if callable(profile) else None)
            if hasattr(profile, "enable"):  # cProfile's, which is not a function
                profile.enable()  # type: ignore[union-attr]
            if self._numpy_generators:
                sys.settrace(trace)

    def _on_call(self, frame: FrameType, event: str, callee: Any) -> None:
        if event == "call" and frame.f_code in _SEEDERS:
            generator, seed = (frame.f_locals[name] for name in frame.f_code.co_varnames[:2])
            self._seeds[id(generator)] = seed
            self.used.add(id(generator))
        elif event.startswith("c_"):
            name = getattr(callee, "__name__", "")
            if name in ("sort", "sorted"):
                self._sorts += 1 if event == "c_call" else -1
            elif event == "c_call" and name in ("urandom", "getrandom"):
                self._record(frame, None, name)
            elif event == "c_call" and name in ("random", "getrandbits"):
                owner = getattr(callee, "__self__", None)
                if isinstance(owner, random.Random):
                    self._record(frame, owner, name)

    def _on_frame(self, frame: FrameType, event: str, _: Any) -> Any:
        for generator, before, name, step in self._before_line.pop(frame, ()):
            if (now := pickle.dumps(generator_state(generator))) == before:
                continue
            if name in _NUMPY_SEEDERS:
                self._seeds[id(generator)] = now
                self.used.add(id(generator))
            else:
                self._record(frame, generator, name, step)
        if event == "line":
            self._before_line[frame] = [
                (generator, pickle.dumps(generator_state(generator)), name, step)
                for generator, name, step in self._numpy_calls(frame)
            ]
        return self._on_frame if event != "call" or _is_in_game(frame) else None

    def _numpy_calls(self, frame: FrameType) -> Iterator[tuple[Any, str, dis.Instruction]]:
        """The methods that the line about to run may call, each with its generator."""
        numpy = sys.modules["numpy.random"]
        shared = numpy.random.__self__
        for chain in _chains_by_line(frame.f_code).get(frame.f_lineno, ()):
            *owners, value = _values_along(chain, frame)
            owner, name = owners[-1] if owners else None, chain[-1].argval
            if inspect.isroutine(value):  # it may have been given another name
                owner, name = getattr(value, "__self__", None) or owner, getattr(value, "__name__", name)
            if not isinstance(name, str) or name not in _numpy_methods():
                continue
            if owner is numpy or owner is shared or value is numpy.seed:
                yield shared, name, chain[-1]
            else:  # the shared one only for certain, since other threads use it too
                yield from ((each, name, chain[-1]) for each in self._numpy_generators if each is not shared)

    def _record(
        self, frame: FrameType, generator: object, name: str, step: dis.Instruction | None = None
    ) -> None:
        self.used.add(id(generator))
        stack = list(_callers(frame))
        frames = [each for each in stack if not is_installed(each.f_globals.get("__name__"))]
        frames = frames or list(filter(_is_in_game, stack))
        if not frames or any(map(_builds_a_board, stack)):
            return
        inner, depth = frames[0], stack.index(frames[0])
        name = stack[depth - 1].f_code.co_name if depth else name
        if step is None or depth:
            step = [each for each in _steps(inner.f_code) if each.offset <= inner.f_lasti][-1]
            if generator is None and step.arg and "RandomState" in inner.f_code.co_names:
                return  # it takes entropy even when it is given a seed
        call = _source(inner.f_code, step) or name
        line = step.positions.lineno if step.positions and step.positions.lineno else inner.f_lineno
        function = next((each for each in frames if "<" not in each.f_code.co_name), inner).f_code.co_name
        site = Site(inner.f_code.co_filename, line, function, call if call[-1] == ")" else f"{call}()")
        is_sort_key = self._sorts > 0 and not inner.f_code.co_flags & inspect.CO_GENERATOR
        is_shuffle = name in _SHUFFLES or is_sort_key
        self.draws.append(
            RandomCall(site, frames[-1].f_code.co_name, self._seeds.get(id(generator)), is_shuffle)
        )


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None and frame.f_code is not Watch.run.__code__:
        yield frame
        frame = frame.f_back


def _is_in_game(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__") or ""
    return module.partition(".")[0] not in _NOT_GAMES or not is_installed(module)


def _builds_a_board(frame: FrameType) -> bool:
    """A method may try a move on a copy, and a copy may start as a new board, random tables and all."""
    code = frame.f_code
    if code.co_name in ("__init__", "__post_init__") and code.co_argcount:
        kind = type(frame.f_locals.get(code.co_varnames[0]))
        return hasattr(kind, "legal_moves") or hasattr(kind, "possible_moves")
    return code.co_name in _COPIERS


@functools.cache
def _numpy_methods() -> frozenset[str]:
    numpy = sys.modules["numpy.random"]
    names = {*dir(numpy.Generator), *dir(numpy.RandomState), *_NUMPY_SEEDERS}
    return frozenset(name for name in names if not name.startswith("_"))


@functools.lru_cache(maxsize=256)
def _steps(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


@functools.lru_cache(maxsize=256)
def _chains_by_line(code: CodeType) -> dict[int | None, list[list[dis.Instruction]]]:
    """The steps of each dotted name, such as `np.random.randint`."""
    chains: list[list[dis.Instruction]] = [[]]
    for step in _steps(code):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"):
            chains[-1].append(step)
        elif step.opname != "EXTENDED_ARG":
            chains.append([step] if any(load in step.opname for load in _LOADS) else [])
    lines: dict[int | None, list[list[dis.Instruction]]] = {}
    for chain in filter(None, chains):
        lines.setdefault(chain[-1].positions and chain[-1].positions.lineno, []).append(chain)
    return lines


def _values_along(chain: list[dis.Instruction], frame: FrameType) -> list[Any]:
    """What each part of a dotted name stands for, or None, found without running any of the game's code."""
    first, values = chain[0], list[Any]([None])
    if any(load in first.opname for load in _LOADS):
        name = first.argval[-1] if isinstance(first.argval, tuple) else first.argval  # two loads in one
        values[0] = (frame.f_globals if first.opname == "LOAD_GLOBAL" else frame.f_locals).get(name)
    for step in chain[1:]:
        values.append(inspect.getattr_static(values[-1], step.argval, None))
    return values


def _source(code: CodeType, step: dis.Instruction) -> str:
    """The expression that `step` carries out, if it can be read and is on one line."""
    span = step.positions
    if span and span.lineno and span.lineno == span.end_lineno and span.col_offset is not None:
        with contextlib.suppress(UnicodeError):  # the file has been edited
            line = linecache.getline(code.co_filename, span.lineno).encode()
            return line[span.col_offset : span.end_col_offset].decode().strip()
    return ""
