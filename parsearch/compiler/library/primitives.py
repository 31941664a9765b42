"""What the compiler gives the library beyond plain Python. These are only declarations."""

from __future__ import annotations

from typing import Any, NoReturn


def refuse(advice: str) -> NoReturn:
    """Refuse to compile the game, if the compiler gets here. `advice` is a constant, and names the cure."""
    raise NotImplementedError


def give_up(advice: str) -> NoReturn:
    """Stop the search, if it gets here, where Python would go on or raise something else.

    A `raise`, by contrast, must be of just the class that Python raises, since the game may catch it.
    """
    raise NotImplementedError


def is_constant(value: Any) -> bool:
    """Whether the compiler knows the value. The answer is itself a constant."""
    raise NotImplementedError


def is_static_tuple(value: Any) -> bool:
    """Whether it is a tuple whose length, and the type at each place, the compiler knows. A constant."""
    raise NotImplementedError


# Lists. The compiler itself does `len`, `[]` with an int, `append`, iteration, unpacking and truth.


def length_of(items: Any) -> int:
    """`len(items)`, as a constant if all the lists that can get here have one length."""
    raise NotImplementedError


def peek(items: Any, index: int) -> Any:
    """`items[index]`, unchecked."""
    raise NotImplementedError


def poke(items: list[Any], index: int, item: Any) -> None:
    """`items[index] = item`, unchecked."""
    raise NotImplementedError


def truncate(items: list[Any], length: int) -> None:
    raise NotImplementedError


def reserve(items: list[Any], capacity: int) -> None:
    """Make room, so that appending up to this length moves nothing."""
    raise NotImplementedError


def zeros(length: int) -> list[int]:
    raise NotImplementedError


def as_tuple(items: list[Any]) -> tuple[Any, ...]:
    """A list that nothing else holds, as a tuple."""
    raise NotImplementedError


# Text. A `str` is a label, or else built: like a tuple of the labels of its letters.


def is_built(text: Any) -> bool:
    """Of a value of one class. The answer is a constant."""
    return False


def built(text: str) -> str:
    """The same text, in the form that `peek` takes."""
    raise NotImplementedError


def new_text(capacity: int) -> str:
    """An empty one. Only the function that makes it may add to it."""
    raise NotImplementedError


def from_numpy(text: str) -> str:
    """The same text, which in Python is an `np.str_`. What could tell that from a `str` is then refused."""
    raise NotImplementedError


def add_text(text: str, more: str) -> None:
    raise NotImplementedError


# Iterators are values, not objects: passing one on copies it. So the library uses each only once.


def advance(iterator: Any) -> Any:
    """None at the end, or else `(the iterator after the step, the item)`. `iter()` makes the first."""
    raise NotImplementedError


def in_any_order(items: Any) -> Any:
    """Write `for item in in_any_order(items)` where the result is the same for every order of the items."""
    return items


def order_of_set(length: int) -> int:
    """For whatever shows the order of a set of this length, such as iterating or `pop`: which order to take.

    The game's method is run in several orders, and the search stops if the results differ.
    """
    raise NotImplementedError


def show_order(members: Any) -> None:
    """Note that the order of this set can show, and so that of each set that may be in its place."""
    raise NotImplementedError


def show_order_if_seen(members: Any, walk: Any) -> None:
    """`show_order`, unless it is proved that nothing can tell the order of this generator's items."""
    raise NotImplementedError


def commutes(name: str) -> None:
    """Promise that calls of the functions that give this name have the same effect in any order."""


def variables_commute() -> None:
    """Promise that this function's variables end up as good for any order of its loop's items."""


def may_tie(value: Any) -> bool:
    """Whether it may equal another of its type that a game could tell from it. A constant."""
    raise NotImplementedError


def shows_order(members: Any) -> bool:
    """Whether `show_order` may be called with it. A constant, and the same all over the finished program."""
    raise NotImplementedError


def is_laid_out(members: Any) -> bool:
    """Whether it `shows_order`, and is no set of labels, which hash otherwise in each run of Python."""
    raise NotImplementedError


def ignores_history(members: Any) -> bool:
    """Whether it is the same set in whatever order its members came. A constant."""
    raise NotImplementedError


def has_bits(members: Any) -> bool:
    """Whether it is a set of labels, ints or pairs of ints; see set_bits.py. A constant."""
    raise NotImplementedError


def has_bit(members: Any, number: int) -> bool:
    """In the words of its field `bits`, unchecked."""
    raise NotImplementedError


def put_bit(members: Any, number: int, is_set: bool) -> None:
    """`is_set` is a constant."""
    raise NotImplementedError


def are_one(first: Any, second: Any) -> bool:
    """`first is second` for two containers, but a copy of a board need not keep the answer."""
    raise NotImplementedError


def is_constant_data(container: Any) -> bool:
    """Whether it is one of the program's constants, as opposed to made or read while that runs."""
    raise NotImplementedError


# Hashing and numbers


def hash_of(value: Any) -> int:
    """The same for equal values, but not well mixed. It calls a class's `__hash__`."""
    raise NotImplementedError


def exact_hash_of(value: Any) -> int:
    """Python's `hash`, wherever that is the same in every run."""
    raise NotImplementedError


def hashes_exactly() -> bool:
    """Whether `hash_of` is `exact_hash_of`. A constant, and the same all over the finished program."""
    raise NotImplementedError


def knows_layouts() -> bool:
    """Whether every array that is made lies in memory as NumPy's would. A constant."""
    raise NotImplementedError


def one_word(number: int) -> int:
    """Its 64 bits with a sign, different for each int that can get here. Otherwise the code stops."""
    raise NotImplementedError


def label_number(value: Any) -> int:
    """A number from 0, different for each None, text, member of an enum and constant object; else -1.

    Built text has that of the label that it equals, if that can be a set's bit.
    """
    raise NotImplementedError


def holds_only_labels(items: list[Any], below: int) -> bool:
    """Whether all that the list can ever hold has a `label_number` under `below`, and equals nothing else.

    It is a constant, and the same all over the finished program.
    """
    raise NotImplementedError


def ints_per_item(items: list[Any]) -> int:
    """1 if it can hold only ints of one signed word, 2 if only plain pairs of them, else 0. A constant."""
    raise NotImplementedError


def label_in(items: list[Any], number: int) -> Any:
    """The label with this `label_number`, which is one that the list could hold."""
    raise NotImplementedError


def c_function(name: str, *numbers: float) -> float:
    """Call a function of C's math library, from doubles to a double."""
    raise NotImplementedError


# Keys and copies. A class lists in `STORED` the fields that `converts` gives and that make up its value.
# After they are read, its `restore()` sets the others. A `write_key()` replaces the writing of them.
# With `count_entries()` and `digests_of_entry()`, a learned order sees each entry apart.


def write(value: Any) -> None:
    """Add a value to the key that is being written. A list is its length as an int, then its items."""
    raise NotImplementedError


def writes_canonically() -> bool:
    """Whether values that Python finds equal must be written alike, even if a game could tell them apart."""
    raise NotImplementedError


def write_item(items: list[Any], index: int) -> None:
    """Write one of the list's items, as `write(items)` would."""
    raise NotImplementedError


def digest_of_item(items: list[Any], index: int) -> int:
    """A digest of what `write_item` would write. Sets are written in the order of these, least first."""
    raise NotImplementedError
