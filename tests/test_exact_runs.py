"""Whatever runs a network gives its exact meaning, also where float64 would not."""

import math
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import arb, fmpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies import networks

import mdlang
from mdlang import exact, load, parse
from mdlang.compiler import CheckedNetwork, CompiledNetwork, native
from mdlang.interface.feeds import alphabet_for
from mdlang.network import ACTIVATIONS, Header, Weight
from mdlang.scoring import stepper
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.questions import TIE, nearest_float

FILES = Path(__file__).parent / "rounding"
ASB, DYCK_2, DYCK_8 = (load(FILES / f"{name}.mdl") for name in ("asb", "dyck2", "dyck8"))
RATIONAL = [name for name in ACTIVATIONS if name not in ("sigmoid", "tanh")]
ONE_HOT = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
sequences = st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=30), min_size=1, max_size=3)


@st.composite
def growing(draw, activations=ACTIVATIONS, outputs="#ab"):
    """Some weights are a thousand times larger or smaller, so values soon leave float64."""
    network = draw(networks(outputs=outputs, activations=activations))

    def scaled(weight):
        up, down = draw(st.sampled_from([(1, 1), (1001, 1), (1024, 1), (1, 1024), (1, 1001)]))
        return Weight(weight.sign, weight.numerator * up, weight.denominator * down)

    edges = tuple(replace(edge, weight=scaled(edge.weight)) for edge in network.edges)
    return replace(network, edges=edges)


def exact_rows(network, inputs, read=False):
    """The reference evaluator's values, or None where its balls do not pin a float down."""
    evaluator = exact.Evaluator(network)
    with exact.precision(4096):
        for tokens in inputs:
            state = evaluator.start
            for token in tokens:
                values = evaluator.step(state, ONE_HOT[token])
                state = evaluator.state(values)
                yield evaluator.read(values) if read else values


def floats(rows):
    with exact.precision(4096):
        return np.array([list(map(nearest_float, row)) for row in rows], np.float64)


def assert_exact(got, expected, tolerance=1e-7):
    decided = ~np.isnan(expected)
    np.testing.assert_allclose(np.array(got)[decided], expected[decided], tolerance, 1e-300)


def exported(network):
    module = {}
    exec(mdlang.export(network, "python"), module)
    return module["run"]


@pytest.fixture(autouse=True)
def few_precisions(monkeypatch):
    """A random network is often undecidable, and the finest precision is slow to say so."""
    monkeypatch.setattr("mdlang.scoring.rerun.PRECISIONS", stepper.PRECISIONS[:3])


@settings(max_examples=60)
@given(growing(), sequences)
def test_every_unit_has_its_exact_value(network, inputs):
    predictor = Predictor(network, alphabet_for(network), range(len(network.units)))
    assert_exact(predictor.read(inputs), floats(exact_rows(network, inputs)))


@settings(max_examples=60)
@given(growing(), sequences)
def test_a_rigorous_radius_encloses_the_exact_value(network, inputs):
    count = len(network.units)
    checked = CheckedNetwork(network, ONE_HOT, range(count), each=True)
    assume(checked.style.checks != "signed")
    rows = np.hstack(checked.run_with_radii(inputs))
    for row, values in zip(rows, exact_rows(network, inputs), strict=True):
        radii = np.broadcast_to(row[count:], count)
        for got, radius, value in zip(row, radii, values, strict=False):
            if radius > 0:
                assert arb(got, radius).overlaps(exact.ball(value))
            elif radius == 0:
                assert nearest_float(value) in (got, None)


@pytest.mark.parametrize("reading", ["normalised", "softmax", "binary"])
@settings(max_examples=25)
@given(data=st.data(), inputs=sequences, target=st.integers(0, 1))
def test_chances_bits_and_likeliest_classes_are_exact(reading, data, inputs, target):
    network = data.draw(growing(RATIONAL, "y" if reading == "binary" else "#ab"))
    network = replace(network, header=Header.of(None, None, reading))
    alphabet = replace(alphabet_for(network), vectors=tuple(ONE_HOT))
    answers = Predictor(network, alphabet, vectors=ONE_HOT).answers(inputs)
    rows = list(exact_rows(network, inputs, read=True))
    assert_exact(answers.read(), floats(rows), 1e-6)
    with exact.precision(4096):
        bits = [[-exact.ball(row[target]).log() / arb.const_log2()] for row in rows]
    got = answers.bits(np.full(len(rows), target))
    expected = np.where([row[target] == 0 for row in rows], math.inf, floats(bits)[:, 0])
    assert got[~np.isnan(expected)] == pytest.approx(expected[~np.isnan(expected)], abs=1e-6)
    for said, row in zip(answers.likeliest(), rows, strict=True):
        if all(isinstance(chance, fmpq) for chance in row):
            assert said == (row.index(max(row)) if row.count(max(row)) == 1 else TIE)


@settings(max_examples=60)
@given(growing(RATIONAL), sequences)
def test_wide_levels_step_as_narrow_ones_do(network, inputs):
    checked = CheckedNetwork(network, ONE_HOT, range(len(network.units)), each=True)
    scales = [scale or 1 for scale in checked.schedule.scales]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stepper, "_WIDE_LEVEL", 0)
        patch.setattr(stepper, "_HUB", 1)
        wide = stepper.Stepper(checked.schedule, checked.inputs, 128)
    state = {}
    for depth, values in enumerate(exact_rows(network, inputs[:1])):
        kept, state = wide.step(state, inputs[0][depth], depth)
        for got, scale, value in zip(kept, scales, values, strict=False):
            assert exact.ball(got / fmpq(scale)).overlaps(exact.ball(value))
            assert isinstance(got, arb) or isinstance(value, arb) or got == value * scale


@settings(max_examples=25)
@given(growing(), sequences, st.booleans())
def test_folded_and_tabled_kernels_give_the_same_bits(network, inputs, each):
    def both():
        checked = CheckedNetwork(network, ONE_HOT, network.output_units, each)
        return np.hstack(
            [*checked.run_with_radii(inputs), CompiledNetwork(network, ONE_HOT).run(inputs)]
        )

    tabled = both()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(native, "_STEPS_BEFORE_FOLDING", 0)
        np.testing.assert_array_equal(both(), tabled)


@settings(max_examples=60)
@given(growing(), st.sampled_from([None, "numeric", "softmax"]), sequences)
def test_the_python_export_is_exact(network, reading, inputs):
    network, tokens = replace(network, header=Header(outputs=reading)), inputs[0][:12]
    expected = floats(exact_rows(network, [tokens], read=True))
    assume(not np.isnan(expected).any())
    said = exported(network)(ONE_HOT[token] for token in tokens)
    assert_exact([list(step.values()) for step in said], expected, 1e-6)


@pytest.mark.parametrize(
    ("network", "string", "accepts"),
    [
        (ASB, "a" * 19 + "b" * 20, 1),
        (ASB, "a" * 19 + "b" * 21, 0),
        (ASB, "ac" * 1000 + "b" + "ab" * 1000, 1),
        (ASB, "c" + "ac" * 1000 + "b" + "ab" * 1000 + "b", 0),
        (DYCK_8, "(" * 15, 0),
        (DYCK_8, "[" + "(g" * 700 + "h)" * 700 + "]", 1),
    ],
    ids=lambda value: str(value)[:8] if isinstance(value, str) else "",
)
def test_a_proved_recogniser_answers_as_it_was_proved(network, string, accepts):
    assert mdlang.predict(network, string).predictions[-1] == [1 - accepts, accepts]
    assert mdlang.trace(network, string, units=["accept"]).values[-1, 0] == accepts
    assert exported(network)(string)[-1]["1"] == accepts


def test_held_out_figures_and_surprisals_are_exact():
    result = mdlang.score(ASB, FILES / "asb_train.csv", held_out=FILES / "asb_held.csv")
    assert (result.held_out.accuracy, result.held_out.bits, result.warnings) == (1, 0, ())
    assert mdlang.surprisal(DYCK_2, ["(" * 54 + ")" * 54]) == pytest.approx([178.3], abs=0.01)


def test_drawn_strings_close_a_deep_stack():
    opened = "[(" * 40
    for string in mdlang.sample(DYCK_2, 20, prefix=opened, max_steps=100_000):
        while "()" in string or "[]" in string:
            string = string.replace("()", "").replace("[]", "")
        assert string == ""


def last(text, steps="1"):
    network = parse(f"outputs numeric\ninput x\n{text}")
    (value,) = mdlang.predict(network, steps).predictions[-1]
    assert exported(network)(map(Fraction, steps.split()))[-1]["y"] == pytest.approx(value, 1e-9, 0)
    return value


def test_what_rounding_would_change():
    assert last("unit a = 1/10\nunit b = 2/10\noutput y = step(a + b - 3/10)") == 0
    assert last("output y = floor(1/49*x)", "49") == 1
    assert last("output y = step(x - 3/10)", "0.3") == 0
    assert last("unit s = sigmoid(40*x)\noutput y = 1 - s") == pytest.approx(math.exp(-40), 1e-9, 0)
    assert last("unit s = sigmoid(-1000*x)\noutput y = step(s)") == 1
    assert last("unit h = x + 1/2*prev(h)\noutput y = step(h)", "1" + " 0" * 1200) == 1
    assert last("unit h = square(prev(h) + x)\noutput y = step(h - 5)", "1 " * 100) == 1


def test_a_stack_in_the_digits_of_a_fraction_has_no_jump_and_is_exact():
    stack = """unit pushed = relu(1/4*prev(y) + 1/4*x + 1/2*on - 1/2)
        unit popped = relu(4*prev(y) - 1 - 9*on)
        unit on = abs(x)
        output y = pushed + popped"""
    assert last(stack, "1 " * 100 + "0 " * 99) == 0.25


def test_chaos_is_followed():
    chaos = "unit u = tanh(x + 19/5*prev(v))\nunit v = tanh(3*prev(u))\nunit w = 1 - prev(y)\n"
    logistic = chaos + "unit p = prod(39/10*prev(y), w)\noutput y = p + 1/3*x"
    with exact.precision(2000):
        y = arb(1) / 3
        for _ in range(299):
            y = y * (1 - y) * 39 / 10
    assert last(logistic, "1" + " 0" * 299) == pytest.approx(float(y), 1e-9)


def test_a_chance_too_small_for_a_float_still_has_its_bits():
    softmax = parse('outputs softmax\ninput s "#"\ninput a\noutput e "#" = 2000\noutput n "a"')
    assert mdlang.surprisal(softmax, ["a"]) == pytest.approx([2000 / math.log(2)])
    sure = parse('inputs strings\ninput s "#"\ninput a\noutput accept = sigmoid(3000*a)')
    bits = mdlang.surprisal(sure, ["a", ""], labels=[0, 1])
    assert bits == pytest.approx([3000 / math.log(2), 1])


def test_a_module_raises_where_it_cannot_hold_its_values():
    torch = pytest.importorskip("torch", reason="needs the torch extra")

    def accepts(module, count):
        return module(torch.eye(4)[[0, *[1] * count, *[2] * (count + 1)]])[-1, 1]

    assert accepts(mdlang.to_torch(ASB), 15) == accepts(mdlang.to_torch(ASB).float(), 5) == 1
    for module, count in ((mdlang.to_torch(ASB), 19), (mdlang.to_torch(ASB).float(), 15)):
        with pytest.raises(mdlang.InputError, match="cannot hold this network's values"):
            accepts(module, count)


def test_a_proof_says_where_plain_float64_would_fail():
    verdict = mdlang.verify(ASB, prove=True)
    assert verdict.verdict == "proved" and verdict.float64.parts_on
