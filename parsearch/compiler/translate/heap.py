"""Lists and objects in memory. They come from one arena, which is freed in the reverse order."""

from __future__ import annotations

from collections.abc import Sequence

from parsearch.compiler import samples
from parsearch.compiler.inference import board_layout, kinds
from parsearch.compiler.inference.board_layout import (
    LIST_BYTES,
    PACKED,
    is_fixed,
    item_code,
    item_size,
    stored_words,
)
from parsearch.compiler.inference.kinds import INT, ITEM, NEVER, WIDE, Box, Generator, Node, Tuple, Type
from parsearch.compiler.stops import Stop, Unsupported
from parsearch.compiler.translate import int_operators, wide_ints
from parsearch.compiler.translate.builder import UNLIKELY
from parsearch.compiler.translate.emitter import Emitter
from parsearch.compiler.translate.traces import Fill, Use, list_site
from parsearch.compiler.translate.unit import BoardUse, Manner
from parsearch.compiler.translate.values import Value, an_int, bundle, parts_of, role_of

MARK, FORWARD = 0, 8  # for a copy or a key that meets it twice: when it was last met, and what became of it
LENGTH, CAPACITY, DATA = 16, 24, 32  # of a list
PRESENT, FIELDS = 16, 24  # of an object: a bit for each attribute that it has, and the first of them
USES_ARENA = "allocates"
AS_LENGTH = ", !range !1"
FROZEN = -(1 << 63)  # a bit of the mark, in what a cached function returned

_FIRST_CAPACITY = 8
_MOST_ATTRIBUTES = 64
_ITERATORS = ("range", "items")


def node_of(value: Value) -> Node:
    assert isinstance(value.kind, Node), value.kind
    return value.kind


def allocate(out: Emitter, size: object) -> str:
    """`size` must be whole words."""
    out.effects.allocates = True
    out.unit.note(USES_ARENA)
    note = out.unit.alias_note("arena")
    top = out.load("ptr", "@top", note=note)
    after = out.op(f"getelementptr i8, ptr {top}, i64 {size}")
    end = out.load("ptr", "@end", note=out.unit.alias_note("arena's limits"))
    out.fail_if(out.op(f"icmp ugt ptr {after}, {end}"), Stop.OUT_OF_MEMORY)
    out.store("ptr", after, "@top", note=note)
    return top


def release(out: Emitter, top: str) -> None:
    out.do('fence syncscope("singlethread") seq_cst')  # the memory may next hold another alias class
    out.store("ptr", top, "@top", note=out.unit.alias_note("arena"))


def has_addresses(kind: Type) -> bool:
    return any(
        isinstance(inner, Node | Box | Generator) or inner is kinds.BOARD for inner in kinds.reachable([kind])
    )


def read(out: Emitter, kind: Type, pointer: str, note: str, code: str | None = None) -> Value:
    if kind is NEVER:
        out.fail()
    if kind is WIDE and code == PACKED:
        return wide_ints.unpacked(out, out.load("i64", pointer, 0, note))
    words, offset = [], 0
    for llvm, stored in zip(kind.words, stored_words(kind, code), strict=True):
        word = out.load(stored, pointer, offset, note)
        if stored != llvm:
            cast = "trunc" if llvm == "i1" else "sext" if kind is INT and code and code.islower() else "zext"
            word = out.op(f"{cast} {stored} {word} to {llvm}")
        words.append(word)
        offset += board_layout.size_of_words([stored])
    return Value(kind, tuple(words))


def write(out: Emitter, value: Value, pointer: str, note: str, code: str | None = None) -> None:
    if value.kind is WIDE and code == PACKED:
        value, code = an_int(wide_ints.packed_word(out, value)), None
    offset = 0
    for llvm, stored, word in zip(
        value.kind.words, stored_words(value.kind, code), value.words, strict=False
    ):
        narrow = word
        if stored != llvm:
            narrow = out.op(f"{'zext' if llvm == 'i1' else 'trunc'} {llvm} {word} to {stored}")
            if value.kind is INT and code:
                back = out.op(f"{'sext' if code.islower() else 'zext'} {stored} {narrow} to i64")
                out.fail_if(out.op(f"icmp ne i64 {back}, {word}"), Stop.NARROW_FIELD)
        out.store(stored, narrow, pointer, offset, note)
        offset += board_layout.size_of_words([stored])


def is_iterator(kind: Type) -> bool:
    return isinstance(kind, Generator) or role_of(kind) in _ITERATORS


def boxed(out: Emitter, value: Value) -> Value:
    """The value in a form that may have several users: an iterator then goes on from where any left it."""
    kind = value.kind
    if is_iterator(kind):
        pointer = allocate(out, whole_words(board_layout.size_of_words(stored_words(kind))))
        write(out, value, pointer, "")
        return Value(Box(kind), (pointer,))
    if isinstance(kind, kinds.Union) and any(map(is_iterator, kind.members.values())):
        return out.dispatch(value, lambda member: boxed(out, member))
    if isinstance(kind, Tuple) and kind.form is tuple and any(map(is_iterator, kind.items)):
        return bundle([boxed(out, item) for item in parts_of(value) or []])
    return value


def whole_words(size: int) -> int:
    return -(-size // 8) * 8


def changes(out: Emitter, owner: Value, is_new: bool = False) -> None:
    """Note that the list or object changes, and stop if it is a constant."""
    node = node_of(owner)
    if out.version.manner is Manner.QUIET:
        out.inference.mark(node, board_layout.TENDED)
    elif not is_new:
        out.inference.mark(node, kinds.MUTATED)
        if kinds.CONSTANT in node.facts.flags:
            out.inference.unfix(node)
            out.fail_if(is_outside_arena(out, owner), Stop.CONSTANT_CHANGED)
        if kinds.CACHED in node.facts.flags:
            out.inference.unfix(node)
            out.fail_if(is_frozen(out, owner), Stop.CACHED_CHANGED)
        if kinds.IN_BOARD in node.facts.flags:
            out.version.board_uses.add(BoardUse.CHANGES_PART)


def mark_of(out: Emitter, owner: Value) -> str:
    return out.load("i64", owner.word, MARK, header_note(out, node_of(owner), MARK))


def is_frozen(out: Emitter, owner: Value) -> str:
    return out.op(f"icmp slt i64 {mark_of(out, owner)}, 0")


def freeze(out: Emitter, owner: Value) -> None:
    mark = out.op(f"or i64 {mark_of(out, owner)}, {FROZEN}")
    out.store("i64", mark, owner.word, MARK, header_note(out, node_of(owner), MARK))


def is_outside_arena(out: Emitter, owner: Value) -> str:
    note = out.unit.alias_note("arena's limits")
    start, end = (out.load("ptr", name, note=note) for name in ("@start", "@end"))
    below, above = out.op(f"icmp ult ptr {owner.word}, {start}"), out.op(f"icmp uge ptr {owner.word}, {end}")
    return out.op(f"or i1 {below}, {above}")


def _keeps(out: Emitter, node: Node) -> None:
    out.effects.keepers[id(node)] = node


def _held(out: Emitter, node: Node, name: str, value: Value) -> Value:
    """The value as the node's field or item is to hold it."""
    value = boxed(out, value)
    if is_fixed(node) and kinds.ANNOTATED in node.facts.flags:
        value = int_operators.fitted(out, value, node.facts.code)
    value = out.coerce(value, out.inference.widen(node, name, value.kind))
    if has_addresses(value.kind):
        _keeps(out, node)
    return value


# Lists


def header_note(out: Emitter, node: Node, offset: int) -> str:
    return out.unit.alias_note("header", id(node.root), offset)


def item_note(out: Emitter, node: Node) -> str:
    return out.unit.alias_note("words", id(node.root))


def new_list(out: Emitter, node: Node, capacity: object = _FIRST_CAPACITY, count: int | None = None) -> Value:
    """`count` is the length that it will be given, if that is known."""
    out.inference.unfix(node)
    out.inference.note_length(node, count)
    if isinstance(capacity, int):
        size: object = LIST_BYTES + whole_words(capacity * item_size(node))
    else:
        out.fail_if(out.op(f"icmp ugt i64 {capacity}, {1 << 32}"), Stop.OUT_OF_MEMORY)
        size = out.op(f"add i64 {out.op(f'mul i64 {capacity}, {item_size(node)}')}, {LIST_BYTES + 7}")
        size = out.op(f"and i64 {size}, -8")
    pointer = allocate(out, size)
    out.version.trace.new_lists.append(node)
    with out.version.trace.taking(writes=None):
        for offset, word in ((MARK, 0), (LENGTH, 0), (CAPACITY, capacity)):
            out.store("i64", word, pointer, offset, header_note(out, node, offset))
        out.store("ptr", out.offset(pointer, LIST_BYTES), pointer, DATA, header_note(out, node, DATA))
    return Value(node, (pointer,))


def list_of(out: Emitter, node: Node, items: Sequence[Value]) -> Value:
    items = [_held(out, node, ITEM, item) for item in items]
    made = new_list(out, node, len(items) or _FIRST_CAPACITY, len(items))
    with out.version.trace.taking(reads=None, writes=None):
        for index, item in enumerate(items):
            initialise(out, made, str(index), item)
        set_length(out, made, len(items))
    return made


def length(out: Emitter, items: Value) -> str:
    node = node_of(items)
    if is_fixed(node):
        return str(node.facts.length)
    return out.load("i64", items.word, LENGTH, header_note(out, node, LENGTH) + AS_LENGTH)


def set_length(out: Emitter, items: Value, count: object) -> None:
    out.store("i64", count, items.word, LENGTH, header_note(out, node_of(items), LENGTH))


def item_address(out: Emitter, items: Value, index: str) -> str:
    node = node_of(items)
    out.version.trace.note(Use.READS, list_site(node))  # even items that take no room have an order
    data = items.word if is_fixed(node) else out.load("ptr", items.word, DATA, header_note(out, node, DATA))
    return out.op(f"getelementptr inbounds [{item_size(node)} x i8], ptr {data}, i64 {index}")


def checked_index(out: Emitter, index: str, count: str) -> str:
    """Counted from the end if it is negative."""

    def from_end() -> Value:
        place = out.op(f"add i64 {index}, {count}")
        out.throw_if(out.op(f"icmp uge i64 {place}, {count}"), IndexError)
        return an_int(place)

    if index.startswith("-"):
        return from_end().word
    return out.either(
        out.op(f"icmp uge i64 {index}, {count}"), from_end, lambda: an_int(index), UNLIKELY
    ).word


def peek(out: Emitter, items: Value, index: str) -> Value:
    node, address = node_of(items), item_address(out, items, index)
    if board_layout.holds_in_place(node):
        return Value(node.item, (address,))
    return read(out, node.item, address, item_note(out, node), item_code(node))


def initialise(out: Emitter, items: Value, index: str, item: Value) -> None:
    node = node_of(items)
    item = _held(out, node, ITEM, item)
    if is_fixed(node) and isinstance(node.item, Node):  # a row that lies in place cannot be replaced
        out.inference.unfix(node.item)
    write(out, item, item_address(out, items, index), item_note(out, node), item_code(node))


def poke(out: Emitter, items: Value, index: str, item: Value) -> None:
    changes(out, items)
    trace = out.version.trace
    with trace.taking(reads=None, writes=Fill(item.kind, item.words, trace if item.words else None)):
        trace.note(Use.WRITES, list_site(node_of(items)))
        initialise(out, items, index, item)


def resizes(out: Emitter, items: Value, is_new: bool = False) -> None:
    changes(out, items, is_new)
    out.inference.unfix(node_of(items))
    out.inference.note_length(node_of(items), None)


def reserve(out: Emitter, items: Value, wanted: str) -> None:
    node = node_of(items)
    out.effects.allocates = True
    out.unit.note(USES_ARENA)
    _keeps(out, node)
    capacity = out.load("i64", items.word, CAPACITY, header_note(out, node, CAPACITY))
    with out.when(out.op(f"icmp sgt i64 {wanted}, {capacity}"), UNLIKELY):
        has_room = out.op(f"call coldcc i1 @grow(ptr {items.word}, i64 {wanted}, i64 {item_size(node)})")
        out.fail_if(out.op(f"xor i1 {has_room}, true"), Stop.OUT_OF_MEMORY)


def append(out: Emitter, items: Value, item: Value, is_new: bool = False) -> None:
    resizes(out, items, is_new)
    item = _held(out, node_of(items), ITEM, item)
    with out.version.trace.taking(reads=None, writes=Use.APPENDS):
        out.version.trace.note(Use.WRITES, list_site(node_of(items)))
        count = length(out, items)
        longer = out.op(f"add nuw nsw i64 {count}, 1")
        reserve(out, items, longer)
        initialise(out, items, count, item)
        set_length(out, items, longer)


# Objects


def _field_address(out: Emitter, owner: Value, name: str) -> tuple[str, str]:
    node = node_of(owner)
    before = [kind for other, kind in node.facts.fields.items() if other < name]
    offset = FIELDS + sum(board_layout.size_of_words(stored_words(kind)) for kind in before)
    return out.offset(owner.word, offset), out.unit.alias_note("field", id(node.root), name)


def object_size(node: Node) -> int:
    sizes = (board_layout.size_of_words(stored_words(kind)) for kind in node.facts.fields.values())
    return whole_words(FIELDS + sum(sizes))


def new_object(out: Emitter, node: Node) -> Value:
    pointer = allocate(out, object_size(node))
    with out.version.trace.taking(writes=None):
        for offset in (MARK, PRESENT):
            out.store("i64", 0, pointer, offset, header_note(out, node, offset))
    return Value(node, (pointer,))


def may_lack_fields(node: Node) -> bool:
    return not samples.is_from_library(node.facts.kind) and node.facts.kind is not kinds.Cell


def _bit_of(node: Node, name: str) -> int:
    if len(node.facts.fields) >= _MOST_ATTRIBUTES:
        raise Unsupported(
            f"a {node.facts.kind.__name__} has over {_MOST_ATTRIBUTES - 1} attributes; split the class"
        )
    return 1 << sorted(node.facts.fields).index(name)


def present_fields(out: Emitter, owner: Value) -> str:
    return out.load("i64", owner.word, PRESENT, header_note(out, node_of(owner), PRESENT))


def has_field(out: Emitter, owner: Value, name: str, present: str | None = None) -> str:
    node = node_of(owner)
    if name not in node.facts.fields or not may_lack_fields(node):
        return "true" if name in node.facts.fields else "false"
    bit = out.op(f"and i64 {present or present_fields(out, owner)}, {_bit_of(node, name)}")
    return out.op(f"icmp ne i64 {bit}, 0")


def get_field(out: Emitter, owner: Value, name: str) -> Value:
    return read(out, node_of(owner).facts.fields.get(name, NEVER), *_field_address(out, owner, name))


def word_in_field(out: Emitter, owner: Value, name: str, index: str) -> tuple[str, str]:
    """The address and the note of an int in a field that holds a tuple of them."""
    address, note = _field_address(out, owner, name)
    return out.op(f"getelementptr inbounds i64, ptr {address}, i64 {index}"), note


def set_field(out: Emitter, owner: Value, name: str, value: Value, is_new: bool = False) -> None:
    node = node_of(owner)
    changes(out, owner, is_new)
    value, is_unseen = _held(out, node, name, value), is_new and kinds.CACHED not in node.facts.flags
    with out.version.trace.taking(reads=None, writes=Use.CONSTRUCTS if is_unseen else Use.WRITES):
        write(out, value, *_field_address(out, owner, name))
        if may_lack_fields(node):
            present = out.op(f"or i64 {present_fields(out, owner)}, {_bit_of(node, name)}")
            out.store("i64", present, owner.word, PRESENT, header_note(out, node, PRESENT))
