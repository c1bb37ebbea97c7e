"""Every result of the exact evaluator encloses the true value."""

import math
from fractions import Fraction

import pytest
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st
from strategies import networks

from mdlang.exact import ACTIVATE, RATIONAL_BITS, READ, Evaluator, ball, hull, precision
from mdlang.language import parse
from mdlang.network import ACTIVATIONS

RATIONAL = {
    "linear": lambda x: x,
    "relu": lambda x: max(x, 0),
    "square": lambda x: x * x,
    "floor": math.floor,
    "step": lambda x: int(x > 0),
    "mod2": lambda x: x % 2,
    "mod3": lambda x: x % 3,
    "abs": abs,
}
numbers = st.builds(fmpq, st.integers(-40, 40), st.integers(1, 6))
tokens = st.lists(st.integers(0, 2), min_size=1, max_size=5)


def one_hot(token):
    return [int(token == place) for place in range(3)]


def by_definition(network, sequence):
    before = [0] * len(network.units)
    for token in sequence:
        now = [0] * len(network.units)
        for index in network.order:
            unit = network.units[index]
            terms = [one_hot(token)[index]] if unit.role == "input" else []
            for edge in network.incoming[index]:
                terms.append(edge.weight.value * (before if edge.recurrent else now)[edge.source])
            total = math.prod(terms) if unit.product and terms else sum(terms)
            now[index] = RATIONAL[unit.activation](total + (unit.bias.value if unit.bias else 0))
        before = now
    return [fmpq(*Fraction(value).as_integer_ratio()) for value in before]


def evaluated(network, sequence, blur=None):
    evaluator = Evaluator(network)
    state = evaluator.start
    for token in sequence:
        inputs = [arb(x, blur) for x in one_hot(token)] if blur else one_hot(token)
        values = evaluator.step(state, inputs)
        state = evaluator.state(values)
    return values


def holds(outer, inner):
    """Whether an enclosure meets a far tighter one."""
    with precision(2000):
        return ball(outer).overlaps(ball(inner))


@given(networks(activations=tuple(RATIONAL)), tokens)
def test_rational_networks_follow_the_definition(network, sequence):
    for got, due in zip(
        evaluated(network, sequence), by_definition(network, sequence), strict=True
    ):
        assert got == due if isinstance(got, fmpq) else holds(got, due)


@given(networks(), tokens, st.sampled_from([None, 1e-20, 0.3]))
def test_coarse_runs_enclose_precise_ones(network, sequence, blur):
    with precision(20):
        coarse = evaluated(network, sequence, blur)
    with precision(1000):
        assert all(map(holds, coarse, evaluated(network, sequence)))


@pytest.mark.parametrize("activation", ACTIVATIONS)
@given(numbers, numbers)
def test_a_wide_ball_encloses_the_image_of_each_point(activation, first, second):
    wide = ACTIVATE[activation](hull(first, second))
    with precision(1000):
        for point in (first, second, (first + second) / 2):
            assert holds(wide, ACTIVATE[activation](point))


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("anything", [arb("nan"), arb(0, "inf"), arb(0, 1e300) ** 50])
def test_a_ball_that_says_nothing_excludes_nothing(activation, anything):
    for point in (fmpq(-7, 2), fmpq(0), fmpq(5, 3)):
        assert holds(ACTIVATE[activation](anything), ACTIVATE[activation](point))


@pytest.mark.parametrize("reading", ["normalised", "binary", "softmax"])
@given(st.lists(numbers, min_size=3, max_size=3), st.sampled_from([1e-9, 0.5, 4]))
def test_chances_of_blurred_outputs_enclose_the_true_ones(reading, outputs, blur):
    outputs = outputs[:1] if reading == "binary" else outputs
    true = READ[reading](outputs)
    assert holds(sum(true), fmpq(1))
    assert all(map(holds, READ[reading]([arb(x) + arb(0, blur) for x in outputs]), true))


def test_thirds_sum_to_exactly_one():
    network = parse("input x\noutput y = step(t - 1)\nunit t = prev(t) + 1/3")
    evaluator, said = Evaluator(network), []
    state = evaluator.start
    for _ in range(4):
        values = evaluator.step(state, [0])
        state = evaluator.state(values)
        said.append(values[1])
    assert said == [0, 0, 0, 1]


def test_a_long_rational_becomes_a_ball():
    evaluator = Evaluator(parse("input x\noutput y = square(prev(y))"))
    long = fmpq(3) ** RATIONAL_BITS
    _, value = evaluator.step([long], [0])
    assert isinstance(value, arb)
    assert holds(value, long * long)
