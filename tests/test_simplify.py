from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import networks
from typer.testing import CliRunner

from mdlang.cli import app
from mdlang.config.problem import Problem
from mdlang.exact import Evaluator, ball, precision
from mdlang.explanation import simplify
from mdlang.explanation.simplifying import simplified
from mdlang.language import load, parse, to_text
from mdlang.network import Header

EXAMPLES = Path(__file__).parents[1] / "examples"
RATIONAL = ("linear", "relu", "floor", "step", "mod2", "mod3", "abs")
ONE_HOT = st.lists(st.sampled_from([(1, 0, 0), (0, 1, 0), (0, 0, 1)]), min_size=4, max_size=7)


def said(network, steps):
    evaluator = Evaluator(network)
    state = evaluator.start
    for inputs in steps:
        values = evaluator.step(state, inputs)
        state = evaluator.state(values)
        yield from evaluator.read(values)


def assert_same(network, plain, steps):
    with precision(256):
        for first, second in zip(said(network, steps), said(plain, steps), strict=True):
            if type(first) is type(second) is not type(ball(first)):
                assert first == second
            else:
                assert ball(first).overlaps(ball(second))


def lines(text):
    return {" ".join(line.split()) for line in to_text(simplify(parse(text))).splitlines()}


@settings(max_examples=120)
@given(networks() | networks(activations=RATIONAL), ONE_HOT)
def test_the_chances_stay_and_the_form_is_plain(network, steps):
    plain = simplified(network, Problem(), None, 0).network
    assert_same(network, plain, steps)
    assert parse(to_text(plain)) == plain
    assert plain.pruned() == plain
    for index, unit in enumerate(plain.units):
        is_read = any(edge.source == index for edge in plain.edges)
        assert unit.role == "input" or is_read == (unit.role == "unit")
        if unit.role == "input":
            assert (plain.incoming[index], unit.bias, unit.activation) == ((), None, "linear")


@settings(max_examples=80)
@given(
    networks("xy", "z", RATIONAL),
    st.lists(st.tuples(*[st.fractions(-9, 9, max_denominator=3)] * 2), min_size=4, max_size=6),
)
def test_the_numbers_stay_on_any_numbers(network, steps):
    from flint import fmpq

    network = replace(network, header=Header(outputs="numeric"))
    steps = [[fmpq(*number.as_integer_ratio()) for number in step] for step in steps]
    assert_same(network, simplify(network), steps)


def test_a_counter_leaves_its_input_and_counts_in_ones():
    network = load(EXAMPLES / "evolved" / "an_bn_step.mdl")
    found = lines(to_text(network))
    assert "input a" in found
    assert "unit a_minus_b = 2*a + prev(a_minus_b) - 2*prev(from_start)" in found
    assert_same(network, simplify(network), [(1, 0, 0), *[(0, 1, 0)] * 3, *[(0, 0, 1)] * 4])


@pytest.mark.parametrize(
    ("units", "expected"),
    [
        ("output y = x + 4*h1\nunit h1 = sigmoid(0)\nunit h2 = y", "output y = x + 2"),
        ("output y = x + h1\nunit h1 = relu(prev(h1) - x)", "output y = x"),
        ("output y = square(-3*x)", "output y = 9*x"),
        ("output y = mod2(3*h1)\nunit h1 = 1/3*x + prev(h1)", "unit count_x = x + prev(count_x)"),
        ("output y = prev(mine)\nunit mine = 1", "unit mine = 1"),
    ],
)
def test_what_goes_and_what_stays(units, expected):
    assert expected in lines(f"input x\n{units}")


def test_the_command_prints_a_network_and_its_price():
    file = EXAMPLES / "evolved" / "exactly_1.mdl"
    text = CliRunner().invoke(app, ["simplify", str(file)], catch_exceptions=False).stdout
    assert text.startswith("# Simplified: ")
    assert "more than the original's 84." in text
    assert parse(text) == simplify(load(file))
