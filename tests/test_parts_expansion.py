"""Machines and families, run as they are defined, against their plain units."""

import math
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from part_strategies import composed_networks, machines, with_machine

from mdlang import exact, parse, score
from mdlang.codes import decode, encode, model_bits
from mdlang.compiler import CompiledNetwork
from mdlang.errors import InputError
from mdlang.machines.machine import holds
from mdlang.network import Code, Header
from mdlang.parts import INPUT, OUTPUT, Member

SYMBOLS = ("#", "a", "b")
ROWS = ("00", "01", "10", "11")
ACTIVATE = {
    "linear": lambda x: x,
    "relu": lambda x: max(x, 0),
    "square": lambda x: x * x,
    "floor": math.floor,
    "step": lambda x: int(x > 0),
    "mod2": lambda x: x % 2,
    "abs": abs,
}


def one_hot(symbol, inputs):
    return [int(symbol == other) for other in inputs]


def exact_steps(network, vectors):
    evaluator = exact.Evaluator(network)
    state = evaluator.start
    for vector in vectors:
        values = evaluator.step(state, vector)
        state = evaluator.state(values)
        yield {u.name: Fraction(str(v)) for u, v in zip(network.units, values, strict=True)}


def machine_steps(machine, steps, outputs):
    """For each step, the names that units may read, and what is added to each output.

    A step is a symbol and the amounts. Of a stuck machine, only the states and value are defined.
    """
    at = machine.start
    for number, (symbol, amounts) in enumerate(steps):
        move = None
        if at and (number or symbol != "#"):
            move = machine.open_move(at, symbol)
            at = move and move.after(at, amounts)
        names = {state: int(bool(at) and at.state == state) for state in machine.states}
        said = dict(machine.answers(at, move)) if at else {}
        if at:
            names |= dict(zip(machine.counters, at.counters, strict=True))
            names |= {name: int(holds(guard, at)) for name, guard in machine.tests}
            for predicted, odds in machine.odds(at, outputs).items():
                said[predicted] = said.get(predicted, 0) + odds
        if machine.has_value:
            names[machine.name] = said.get(None, 0)
        yield names, {symbol: said.get(symbol, 0) for symbol in outputs}


def lively_walk(draw, machine, symbols):
    """Mostly along open moves, since a random string soon leaves a machine stuck."""
    at, walk = machine.start, ["#"] if "#" in symbols and draw(st.booleans()) else []
    for choice in draw(st.lists(st.integers(0, 11), min_size=4, max_size=10)):
        ways = [s for s in symbols if at and machine.open_move(at, s)] if choice else []
        walk.append((ways or symbols)[choice % len(ways or symbols)])
        if at and walk != ["#"]:
            move = machine.open_move(at, walk[-1])
            at = move and move.after(at, one_hot(walk[-1], machine.amounts))
    return walk


def assert_all_agree(network, walk, vector_of):
    (machine,) = network.parts.machines
    vectors = [vector_of(symbol) for symbol in walk]
    by_input = [dict(zip(network.inputs, vector, strict=True)) for vector in vectors]
    steps = [(s, [fed[a] for a in machine.amounts]) for s, fed in zip(walk, by_input, strict=True)]
    direct, units = (
        machine_steps(machine, steps, network.outputs),
        list(exact_steps(network, vectors)),
    )
    for (names, said), values in zip(direct, units, strict=True):
        assert {name: values[name] for name in names} == names
        assert {symbol: values[name] for symbol, name in network.parts.outputs.items()} == said
    native = CompiledNetwork(network, vectors).run([range(len(walk))])
    expected = [[float(value) for value in values.values()] for values in units]
    np.testing.assert_allclose(native, expected, rtol=1e-12, atol=1e-9)


@pytest.mark.parametrize("predicts", [True, False])
@settings(max_examples=25)
@given(data=st.data())
def test_a_machine_its_exact_units_and_the_native_code_agree(predicts, data):
    machine = data.draw(machines(SYMBOLS, SYMBOLS, predicts=predicts, amounts=["b"]))
    walk = lively_walk(data.draw, machine, SYMBOLS)
    assert_all_agree(with_machine(machine, SYMBOLS, SYMBOLS), walk, lambda s: one_hot(s, SYMBOLS))


@settings(max_examples=15)
@given(st.data())
def test_they_agree_on_rows_of_bits(data):
    machine = data.draw(machines(ROWS, ["sum"]))
    network = with_machine(machine, ["i", "j"], ["sum"], Header())
    assert_all_agree(network, lively_walk(data.draw, machine, ROWS), lambda row: [*map(int, row)])


class Definition:
    """Equations and families by their definition, reading machines' names from their units."""

    def __init__(self, network, walk):
        self.parts, self.walk = network.parts, walk
        self.units = list(exact_steps(network, [one_hot(s, network.inputs) for s in walk]))
        self.equations = {equation.unit.name: equation for equation in self.parts.equations}
        self.said = [
            [
                said
                for _, said in machine_steps(
                    m, [(s, one_hot(s, m.amounts)) for s in walk], network.outputs
                )
            ]
            for m in self.parts.machines
        ]

    def named(self, name, step):
        if name not in self.equations:
            return self.units[step][name]
        unit, terms = self.equations[name]
        if unit.role == INPUT:
            return int(self.walk[step] == unit.symbol)
        added = self.added(OUTPUT, unit.symbol, step) if unit.role == OUTPUT else 0
        return self.expression(unit, terms, step, (), added)

    def added(self, name, symbol, step):
        total = sum(said[step][symbol] for said in self.said) if name == OUTPUT else 0
        for family in self.parts.families:
            for turn in zip(*family.lists, strict=True):
                if (family.name, turn[0]) == (name, symbol):
                    total += family.scale.value * self.expression(family, family.terms, step, turn)
        return total

    def expression(self, head, terms, step, turn, added=0):
        values = [t.weight.value * self.source(t.source, step - t.recurrent, turn) for t in terms]
        total = math.prod(values) if head.product and values else sum(values)
        return ACTIVATE[head.activation](total + added + (head.bias.value if head.bias else 0))

    def source(self, source, step, turn):
        if step < 0:
            return 0
        if not isinstance(source, Member):
            return self.named(source, step)
        symbols = [turn[source.of]] if isinstance(source.of, int) else source.of
        names = {INPUT: self.parts.inputs, OUTPUT: self.parts.outputs}.get(source.family)
        if names:
            return sum(self.named(names[symbol], step) for symbol in symbols)
        return sum(self.added(source.family, symbol, step) for symbol in symbols)


@settings(max_examples=30)
@given(composed_networks(), st.data())
def test_families_and_exceptions_give_the_chances_that_they_are_defined_to(network, data):
    walk = data.draw(st.lists(st.sampled_from(network.inputs), min_size=2, max_size=3))
    definition, rate = Definition(network, walk), network.parts.exceptions
    for step, values in enumerate(definition.units):
        names = network.parts.outputs.values()
        by_rule = chances([definition.named(name, step) for name in names])
        expected = [(1 - rate) * chance + rate / len(by_rule) for chance in by_rule]
        assert chances([values[name] for name in names]) == expected


@settings(max_examples=25)
@given(composed_networks(), st.data())
def test_bits_read_back_as_a_network_with_the_same_outputs(network, data):
    bits = encode(network, network.code)
    decoded = decode(bits, network.inputs, network.outputs, network.code, network.header)
    assert len(bits) == model_bits(network, network.code) == model_bits(decoded, network.code)
    assert encode(decoded, network.code) == bits and parse(str(decoded)) == decoded
    machines = network.parts.machines
    walk = lively_walk(data.draw, machines[0], network.inputs)[:5] if machines else network.inputs
    vectors = [one_hot(symbol, network.inputs) for symbol in walk]
    first, second = (
        [
            [*values.values()][each.output_units.start : each.output_units.stop]
            for values in exact_steps(each, vectors)
        ]
        for each in (network, decoded)
    )
    assert first == second
    flipped = data.draw(st.integers(0, len(bits) - 1))
    for other in (
        bits[:-1],
        bits + "0",
        bits[:flipped] + "10"[int(bits[flipped])] + bits[flipped + 1 :],
    ):
        with suppress(InputError):
            found = decode(other, network.inputs, network.outputs, network.code, network.header)
            assert len(other) == len(bits) and encode(found, network.code) == other


def chances(outputs):
    masses = [Fraction(max(output, 0)) for output in outputs]
    if len(masses) == 1:
        return [1 - min(masses[0], 1), min(masses[0], 1)]
    return [mass / sum(masses) if any(masses) else Fraction(1, len(masses)) for mass in masses]


def test_a_counter_adds_up_an_input_that_is_no_bit():
    network = parse(
        """
        outputs numeric
        reads flip digit
        machine m
          counter total
          state only
            flip: total = -total
            other: total += 2*digit
        output value = total
        """
    )
    steps = exact_steps(network, [(0, 7), (1, 0), (0, 3), (0, 0)])
    assert [values["value"] for values in steps] == [14, -14, -8, -8]


MATCHER = """
inputs strings
reads a b c d
machine matcher
  state idle
    a -> after_a
    other
  state after_a
    a
    b -> after_ab
    other -> idle
  state after_ab
    {restart}
    c -> found
    other -> idle
  state found
    accept
    other
output accept = matcher
"""


def test_a_matcher_pays_less_for_beginning_again_than_for_missing_a_match():
    code, sizes = Code("parts"), []
    for restart, finds_ababc in (("a -> after_a", 1), ("", 0), ("a -> found", 1)):
        network = parse(MATCHER.format(restart=restart))
        bits = encode(network, code)
        decoded = decode(bits, network.inputs, network.outputs, code, network.header)
        assert encode(decoded, code) == bits
        labels = [finds_ababc, 1, 0]
        assert score(decoded, ["ababc", "aabc", "abdc"], labels=labels).accuracy == 1
        sizes.append(len(bits))
    assert sizes[0] < min(sizes[1:])
