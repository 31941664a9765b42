"""Stops a recursion before it overflows the stack, which would end the process.

An entry notes the lowest address that the stack may reach, and every recursive call compares with it. The
note is a global of the machine code, so one loaded copy serves one thread at a time.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from parsearch.compiler.translate.cells import I64

_FLOOR = "stack.floor"


def define(module: Any) -> None:
    _floor(module).initializer = I64(0)


def allow(builder: Any, stack_bytes: Any) -> None:
    builder.store(builder.sub(_stack_pointer(builder), stack_bytes), _floor(builder.module))


def check(context: Any, builder: Any) -> None:
    floor = _floor(builder.module)
    with cgutils.if_unlikely(
        builder, builder.icmp_unsigned("<", _stack_pointer(builder), builder.load(floor))
    ):
        builder.store(I64(0), floor)
        context.call_conv.return_user_exc(builder, RecursionError)


def has_tripped(builder: Any) -> Any:
    return builder.icmp_unsigned("==", builder.load(_floor(builder.module)), I64(0))


def _floor(module: Any) -> Any:
    return module.globals.get(_FLOOR) or ir.GlobalVariable(module, I64, _FLOOR)


def _stack_pointer(builder: Any) -> Any:
    with builder.goto_entry_block():
        return builder.ptrtoint(builder.alloca(I64), I64)
