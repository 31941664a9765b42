import itertools

import pytest

from parsearch.backends.native.set_order import THOROUGH_ORDERS
from parsearch.compiler.stops import Stop
from tests.compiler.harness import CompiledMethods
from tests.compiler.snippets import board_with

LETTERS = "abcdefghijklmnop"


@pytest.mark.parametrize("members", ["range(n)", f"[{LETTERS!r}[k] for k in range(n)]"])
def test_in_some_order_each_member_comes_right_after_each_other(members):
    board = board_with(
        f"places = {{member: place for place, member in enumerate({members})}}\n"
        "return [places[member] for member in set(places)]"
    )
    compiled = CompiledMethods(board, ["probe_0"], level=0)
    for size in range(2, len(LETTERS) + 1):
        # Each number of the list is one byte, doubled, and the last `size` are its items.
        results = [compiled.run("probe_0", size, order)[0][-size:] for order in range(THOROUGH_ORDERS)]
        orders = [[byte // 2 for byte in result] for result in results]
        assert all(sorted(order) == list(range(size)) for order in orders)
        assert {order[0] for order in orders} == set(range(size))
        assert len({pair for order in orders for pair in itertools.pairwise(order)}) == size * (size - 1)


def test_a_result_that_hangs_on_two_members_being_neighbours_stops():
    board = board_with("for k in {*[3, -1, 4, 1], -3}:\n    n += min(n, k) * n\nreturn n")
    assert CompiledMethods(board, ["probe_0"], level=0).compare("probe_0", 3).reason is Stop.SET_ORDER


@pytest.mark.parametrize("removal", ["del d[k]", "d.popitem()", "d.clear()"])
def test_a_key_that_is_put_back_during_a_loop_over_its_dict_raises_as_in_python(removal):
    board = board_with(f"d = {{n: 1}}\nfor k in d:\n    {removal}\n    d[k] = 2\nreturn d[n]")
    assert CompiledMethods(board, ["probe_0"], level=0).compare("probe_0", 3) != "same"
