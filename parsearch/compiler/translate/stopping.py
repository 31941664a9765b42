"""Leaves a function early: with a stop that names its line, or an exception that the game may catch."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, NoReturn

from parsearch.compiler.inference.kinds import (
    Type,
)
from parsearch.compiler.stops import (
    MOST_DETAILS,
    NO_PLACE,
    REASON_BITS,
    Place,
    Stop,
    with_detail,
)
from parsearch.compiler.translate.builder import UNLIKELY, Block, Builder, Dead
from parsearch.compiler.translate.unit import Origin, Unit, Version
from parsearch.compiler.translate.values import (
    Value,
    bundle,
)

_BEYOND_HANDLERS = (
    "compiled code cannot catch an error from a sort in place, from a heap's order, or from a property that "
    "may be missing; catch it where it is raised"
)


class StoppingBuilder(Builder):
    def __init__(self, unit: Unit, version: Version) -> None:
        super().__init__()
        self.unit, self.version, self.inference = unit, version, unit.inference
        self.place: Place | None = None  # in the game's own code
        self.raises: set[int] = set()  # as in `Version`
        self.is_guarded = False  # whether a `try` of this function is around the instruction
        self.may_be_caught = True
        self.caught: list[tuple[Block, Value]] = []
        """Where the guarded instruction raises, and what."""

    def class_of(self, kind: Type) -> type:
        raise NotImplementedError

    # Stopping

    @property
    def place_bits(self) -> int:
        return self.unit.place_bits(self.place) if self.place else 0

    def status_for(self, reason: Stop) -> int:
        """An overflow that wide ints may cure needs no line. So all share one exit, which is faster."""
        is_curable = reason is Stop.OVERFLOW and not self.inference.is_wide
        return reason | (NO_PLACE if is_curable else self.place_bits)

    def fail(self, reason: Stop = Stop.RAISES) -> NoReturn:
        self.stop(self.status_for(reason))

    def fail_if(self, condition: str, reason: Stop = Stop.RAISES) -> None:
        self.stop_if(condition, lambda: self.status_for(reason))

    def placed(self, status: str) -> str:
        """With this line, unless it names one."""
        if self.place is None:
            return status
        lacks_place = self.op(f"icmp ult i64 {status}, {1 << REASON_BITS}")
        return self.op(f"or i64 {status}, {self.choose(lacks_place, 'i64', self.place_bits, 0)}")

    def pass_on(self, status: str) -> None:
        self.stop_if(self.op(f"icmp ne i64 {status}, 0"), lambda: self.placed(status))

    def stop_with_advice(self, reason: Stop, advice: str) -> NoReturn:
        self.stop(with_detail(reason, self.unit.advice_number(advice)) | self.place_bits)

    # Exceptions. Only one that the game might catch is more than a stop.

    def _growing(self) -> list[list[Any]]:
        return [*super()._growing(), self.caught]

    def throw(self, kind: type[Exception]) -> NoReturn:
        """Where Python raises just this class. The library's slips are not the game's, so they only stop."""
        if self.version.origin is not Origin.GAME:
            self.fail()
        self.throw_value(bundle((), kind))

    def throw_if(self, condition: str, kind: type[Exception]) -> None:
        if self.version.origin is not Origin.GAME or not issubclass(kind, self.unit.caught):
            self.fail_if(condition)
        elif condition != "false":
            with self.when(condition, UNLIKELY):
                self.throw(kind)

    def throw_value(self, exception: Value) -> NoReturn:
        """One of Python's own is only its class. One that the game made is an object, and has an address."""
        if not self.can_pass(kind := self.class_of(exception.kind)):
            self.fail()
        if not self.may_be_caught:
            self.stop_with_advice(Stop.GIVES_UP, _BEYOND_HANDLERS)
        if self.is_guarded:
            self.caught.append((self.block, exception))
            raise Dead
        number = self.unit.exceptions.setdefault(exception.kind, len(self.unit.exceptions) + 1)
        if number > MOST_DETAILS or (kind is StopIteration and self.is_generator):
            self.fail()
        if exception.words:
            self.store("ptr", exception.word, "@raised")
        self.raises.add(number)
        self.stop(with_detail(Stop.RAISES, number) | self.place_bits)

    def can_pass(self, kind: type) -> bool:
        return self.version.origin is not Origin.ENGINE and issubclass(kind, self.unit.caught)

    @property
    def is_generator(self) -> bool:
        return False

    @contextlib.contextmanager
    def beyond_handlers(self) -> Iterator[None]:
        """For code after whose exception things would not be as Python leaves them."""
        outer, self.may_be_caught = self.may_be_caught, False
        try:
            yield
        finally:
            self.may_be_caught = outer

    def raise_again(self, status: str, numbers: frozenset[int]) -> None:
        """Raise again here what a callee has raised."""
        with self.when(self.op(f"icmp ne i64 {status}, 0"), UNLIKELY):
            reasons = [with_detail(Stop.RAISES, number) for number in sorted(numbers)]
            *blocks, others = self.switch(
                self.op(f"and i64 {status}, {(1 << REASON_BITS) - 1}"), [*reasons, 0]
            )
            raised = [kind for kind, number in self.unit.exceptions.items() if number in numbers]
            for self.block, kind in zip(blocks, raised, strict=True):
                with contextlib.suppress(Dead):
                    self.throw_value(Value(kind, tuple(self.load("ptr", "@raised") for _ in kind.words)))
            self.block = others
            self.stop(self.placed(status))
