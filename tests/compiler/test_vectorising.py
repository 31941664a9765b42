"""Short fixed loops become vector code where the processor has it, and give Python's results either way."""

import random
import zlib

import pytest
from llvmlite import binding

from parsearch import Board, UInt64, compiled
from parsearch.compiler.machine_code import processor, target_machine
from parsearch.compiler.vectorising import vectorise_short_loops
from parsearch.games.othello import bitboards
from tests.compiler.harness import assert_same
from tests.compiler.snippets import board_with

MASK = (1 << 64) - 1
SHIFTS = (1, 7, 8, 9)
CHANCE = random.Random(0)
WORDS = tuple(CHANCE.getrandbits(64) for _ in range(64))

needs_vectors = pytest.mark.skipif("+avx2" not in processor()[2], reason="the processor lacks AVX2")


def fixed(bits):
    found = 0
    for index in range(4):
        found ^= bits << (SHIFTS[index] & 15) & MASK | bits >> (SHIFTS[index] & 15)
    return found


def masked_sum(bits):
    total = 0
    for index in range(4):
        total = total + (bits >> (SHIFTS[index] & 15)) & MASK
    return total


def of_any_length(bits, count):
    found = 0
    for index in range(count & 63):
        found |= bits & WORDS[index]
    return found


def may_raise(bits, first):
    found = 0
    for index in range(4):
        found |= bits & WORDS[first + index]
    return found


@compiled
class Bits(Board):
    bits: UInt64

    def __init__(self):
        self.turn, self.bits = 0, 0

    def loops(self, n):
        self.bits = fixed(WORDS[n]) ^ of_any_length(WORDS[n], n) ^ may_raise(WORDS[n], n)
        return masked_sum(WORDS[n])

    def othello(self, n):
        own = WORDS[n] & WORDS[n - 1] & ~(1 << n)
        other = WORDS[n - 2] & ~own & ~(1 << n)
        self.bits = bitboards.playable(own, other) ^ bitboards.flips(own, other, n)


def module_after(text):
    module, machine = binding.parse_assembly(text), target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    vectorise_short_loops(module, text, machine)
    module.verify()
    return module


def vectorised_in(methods):
    module = module_after(zlib.decompress(methods.code.assembly).decode())
    return {each.name.split(".")[0] for each in module.functions if "x i64>" in str(each)} - {"llvm"}


@pytest.fixture(scope="module")
def bits():
    return assert_same(Bits(), ("loops", "othello"), range(64))


def test_a_loop_that_raises_in_python_still_stops(bits):
    assert [bits.compare("loops", n) for n in (60, 61)] == ["same", "raises"]


@needs_vectors
def test_only_fixed_loops_without_checks_are_vectorised(bits):
    names = vectorised_in(bits)
    assert {"fixed", "masked_sum", "playable"} <= names
    assert not {"of_any_length", "may_raise"} & names


def test_no_constant_is_copied(bits):
    text = zlib.decompress(bits.code.assembly).decode()
    before, after = binding.parse_assembly(text), module_after(text)
    assert sorted(map(str, after.global_variables)) == sorted(map(str, before.global_variables))


def test_a_loop_that_reads_a_variable_is_left_alone():
    text = """
@setting = internal global i64 0
define internal fastcc i64 @"reads.0"(i64 %s0) nounwind {
b0:
br label %b1
b1:
%turn = phi i64 [0, %b0], [%next, %b1]
%found = phi i64 [0, %b0], [%more, %b1]
%setting = load i64, ptr @setting
%sum = add i64 %s0, %setting
%shifted = shl i64 %sum, %turn
%more = or i64 %found, %shifted
%next = add i64 %turn, 1
%goes_on = icmp ult i64 %next, 4
br i1 %goes_on, label %b1, label %b2
b2:
ret i64 %more
}
"""
    assert "load i64, ptr @setting" in str(module_after(text).get_function("reads.0"))


def test_random_loops_give_pythons_results():
    chance = random.Random(1)

    def term(depth):
        if depth == 0:
            return chance.choice(["a", "b", "i", "(3, -9, 70, 1 << 40, 0, 5, 6, -1)[i]"])
        form = chance.choice(["({} & {})", "({} | {})", "({} ^ ~{})", "({} >> ({} & 31))", "min({}, {})"])
        return form.format(term(depth - 1), term(depth - 1))

    bodies = [
        f"def mixed(a, b):\n    found = {chance.choice([0, -1])}\n"
        f"    for i in range({chance.choice([3, 4, 8])}):\n"
        f"        found {chance.choice('|&^')}= {term(3)}\n"
        "    return found\n"
        "return mixed(n * 0x1234567891, n * n - 40)"
        for _ in range(20)
    ]
    methods = assert_same(board_with(*bodies), [f"probe_{number}" for number in range(20)], range(-9, 10))
    assert vectorised_in(methods) or "+avx2" not in processor()[2]
