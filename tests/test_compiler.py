import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies import networks

from mdlang import exact, parse
from mdlang.compiler import CompiledNetwork, read_outputs
from mdlang.interface.alphabet import Alphabet

VECTORS = Alphabet.of_language("ab").vectors
SMOOTH = ("linear", "relu", "sigmoid", "square", "tanh", "abs")
sequences = st.lists(st.lists(st.integers(0, 2), max_size=6), min_size=1, max_size=12)


def exact_values(network, tokens):
    evaluator = exact.Evaluator(network)
    state = evaluator.start
    with exact.precision(256):
        for token in tokens:
            values = evaluator.step(state, VECTORS[token])
            state = evaluator.state(values)
            yield [float(arb(value).mid()) for value in values]


def assert_close_to_exact(network, inputs):
    rows = [row for tokens in inputs for row in exact_values(network, tokens)]
    expected = np.array(rows).reshape(-1, len(network.units))
    assume(np.abs(expected).max(initial=0) < 1e4)
    got = CompiledNetwork(network, VECTORS).run(inputs)
    np.testing.assert_allclose(got, expected, rtol=1e-7, atol=1e-7)


@settings(max_examples=60)
@given(networks(activations=SMOOTH), sequences)
def test_smooth_networks_follow_the_exact_evaluator(network, inputs):
    assert_close_to_exact(network, inputs)


@settings(max_examples=60)
@given(networks(activations=("linear", "relu", "floor", "step", "mod2", "mod3")), sequences)
def test_jumps_follow_it_where_nothing_is_rounded(network, inputs):
    def halves(weight):
        return weight and replace(weight, denominator=1 + weight.denominator % 2)

    units = tuple(replace(unit, bias=halves(unit.bias), product=False) for unit in network.units)
    edges = tuple(replace(edge, weight=halves(edge.weight)) for edge in network.edges)
    assert_close_to_exact(replace(network, units=units, edges=edges), inputs)


@pytest.mark.parametrize("cpu", ["x86-64", "haswell"])
@settings(max_examples=15)
@given(network=networks(), inputs=sequences)
def test_narrower_processors_give_the_same_bits(cpu, network, inputs, runnable):
    with runnable(cpu):
        narrow = CompiledNetwork(network, VECTORS).run(inputs)
    np.testing.assert_array_equal(narrow, CompiledNetwork(network, VECTORS).run(inputs))


@pytest.mark.parametrize("name", ["sigmoid", "tanh"])
def test_exponentials_are_right_to_a_few_last_places(name):
    points = [*np.linspace(-40, 40, 801), *np.geomspace(1e-300, 700, 200), -700.0]
    network = parse(f"input x\noutput y = {name}(x)")
    compiled = CompiledNetwork(network, [[x] for x in points], keep=[1])
    got = compiled.run([range(len(points))])[:, 0]
    with exact.precision(256):
        expected = [float(arb(exact.ACTIVATE[name](arb(x))).mid()) for x in points]
    np.testing.assert_allclose(got, expected, rtol=1e-15)


@settings(max_examples=20)
@given(networks(), st.lists(st.lists(st.integers(0, 2), min_size=4, max_size=4), min_size=1))
def test_stepping_equals_running(network, inputs):
    compiled = CompiledNetwork(network, VECTORS)
    whole = compiled.run(inputs).reshape(len(inputs), 4, -1)
    states = np.zeros((len(inputs), len(network.remembered)))
    for step, tokens in enumerate(np.array(inputs).T):
        values, states = compiled.step(states, tokens)
        np.testing.assert_array_equal(values, whole[:, step])


def test_state_is_carried_through_a_long_sequence():
    network = parse("input x\noutput total = x + prev(total)")
    values = CompiledNetwork(network, [[1]], keep=[1]).run([[0] * 200_000, [0, 0]])
    assert values[:, 0].tolist() == [*range(1, 200_001), 1, 2]


def test_the_order_of_lines_does_not_change_rounding():
    lines = ["unit p = 1/10", "unit q = 2/10", "unit r = 3/10"]
    sums = [
        CompiledNetwork(parse("\n".join(["input x", "output y = p + q + r", *order])), [[0]], [1])
        for order in (lines, lines[::-1])
    ]
    assert [each.run([[0]]).item() for each in sums] == [0.1 + 0.2 + 0.3] * 2


def test_outputs_are_read_as_the_language_says():
    read = read_outputs(np.array([[-1.0, 1, 3], [-1, 0, -2], [math.inf, 1, 1]]), "normalised")
    assert read[:2].tolist() == [[0, 0.25, 0.75], [1 / 3] * 3]
    assert math.isnan(read[2, 0])
    clipped = read_outputs(np.array([[-1.0], [0.25], [7]]), "binary")
    assert clipped.tolist() == [[1, 0], [0.75, 0.25], [0, 1]]


def test_machine_code_that_lasts_until_exit_goes_quietly():
    program = """
import numba, os
from mdlang.compiler.llvm import MachineCode
numba.njit(lambda: 1)()
os.kept = MachineCode("define void @f() { ret void }", "f", False)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_machine_code_in_a_cycle_of_garbage_is_freed_without_a_crash():
    script = """
import gc
from mdlang.compiler.llvm import MachineCode
gc.disable()
code = MachineCode.__new__(MachineCode)
gc.collect(0)  # an older generation is finalised later
code.__init__("define void @f() { ret void }", "f", False)
code.itself = code
del code
gc.collect()
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
