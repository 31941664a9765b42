"""The memory that compiled code works in, as Python sees it."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import struct
import sys
from typing import Any

from parsearch.backends.native.program import Shape

_HUGE_PAGE = 2 << 20


class Region:
    """Zeroed memory that the system provides only as it is touched."""

    def __init__(self, size: int, huge_pages: bool = False) -> None:
        slack = _HUGE_PAGE if huge_pages and size >= 4 * _HUGE_PAGE else 0
        if sys.platform == "win32":
            self._map = mmap.mmap(-1, size + slack)
        else:
            self._map = mmap.mmap(-1, size + slack, flags=mmap.MAP_PRIVATE)
        if sys.platform == "linux" and slack:
            with contextlib.suppress(OSError):  # a table's random reads otherwise miss the TLB every time
                self._map.madvise(mmap.MADV_HUGEPAGE)
        start = -address_of(self._map) % slack if slack else 0
        self.bytes = memoryview(self._map)[start : start + size]
        self.address = address_of(self.bytes)


def address_of(buffer: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def view_type(shape: Shape, prefix: str = "") -> type:
    """A class whose instances, given some bytes, show a record's fields as attributes."""
    members: dict[str, Any] = {"__slots__": ("bytes",), "__init__": _keep_bytes}
    for path, (offset, code) in shape.fields.items():
        name = path.removeprefix(prefix)
        if not path.startswith(prefix) or "." in name:
            continue
        has_fields = any(other.startswith(f"{path}.") for other in shape.fields)
        members[name] = _part(view_type(shape, f"{path}.")) if has_fields else _field(offset, code)
    return type("View", (), members)


def _keep_bytes(view: Any, content: memoryview) -> None:
    view.bytes = content


def _part(kind: type) -> property:
    return property(lambda view: kind(view.bytes))


def _field(offset: int, code: str) -> property:
    form = struct.Struct("=" + code)
    return property(
        lambda view: form.unpack_from(view.bytes, offset)[0],
        lambda view, value: form.pack_into(view.bytes, offset, value),
    )
