"""Writes the cells that have a `Packing` as planes of bits. Each step takes a whole field at once."""

from __future__ import annotations

import functools

from parsearch.compiler.inference.board_layout import BoardField
from parsearch.compiler.inference.packing import Packing
from parsearch.compiler.memory import WORD, signed
from parsearch.compiler.stops import Stop
from parsearch.compiler.translate import records
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.values import NOTHING, Value


def pack_cells(out: Emitter, board: Value, target: Value) -> Value:
    layout = out.unit.layout
    whole, bits, place = f"i{8 * WORD * layout.packed_words}", "0", 0
    for field in layout.fields.values():
        if field.packing is not None:
            for plane in _planes(out, board, field, field.packing):
                if (narrow := f"i{field.packing.cells}") != whole:
                    plane = out.op(f"zext {narrow} {plane} to {whole}")
                bits = out.op(f"or {whole} {bits}, {out.op(f'shl {whole} {plane}, {place}')}")
                place += field.packing.cells
    if place:
        out.store(whole, bits, target.word, note=records.note_of(out, target))
    return NOTHING


def _planes(out: Emitter, board: Value, field: BoardField, packing: Packing) -> list[str]:
    count, stored = packing.cells, field.cell_words
    lane, mask = stored[0].replace("double", "i64"), f"i{count}"
    all_lanes, lanes = f"<{count * len(stored)} x {lane}>", f"<{count} x {lane}>"
    address = records.field_address(out, board, field)
    cells = out.op(f"freeze {all_lanes} {out.load(all_lanes, address, note=out.unit.alias_note('words'))}")

    @functools.cache
    def where(word: int, number: int) -> str:
        """The cells in which that word is that number."""
        places = ", ".join(f"i32 {cell * len(stored) + word}" for cell in range(count))
        words = out.op(f"shufflevector {all_lanes} {cells}, {all_lanes} poison, <{count} x i32> <{places}>")
        wanted = ", ".join([f"{lane} {signed(number, int(lane[1:]))}"] * count)
        return out.op(f"bitcast <{count} x i1> {out.op(f'icmp eq {lanes} {words}, <{wanted}>')} to {mask}")

    def joined(operation: str, masks: list[str]) -> str:
        return functools.reduce(lambda first, second: out.op(f"{operation} {mask} {first}, {second}"), masks)

    matches = [joined("and", [where(*each) for each in enumerate(pattern)]) for pattern in packing.patterns]
    if not packing.is_complete:
        out.fail_if(out.op(f"icmp ne {mask} {joined('or', matches)}, -1"), Stop.UNEXPECTED_CELL)
    return [
        joined("or", [match for code, match in enumerate(matches) if code >> bit & 1])
        for bit in range(packing.planes)
    ]
