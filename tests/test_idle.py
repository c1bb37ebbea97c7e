"""Dropping idle activations keeps a network's meaning."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import networks

from mdlang import exact, parse
from mdlang.circuits.idle import without_idle_activations
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Weight

BITS = Alphabet.of_bits(("x", "y"), "z")
NUMBERS = replace(BITS, vectors=((0, 0), (-2, 1), (3, 0), (1, 1)))


def outputs(network, alphabet, tokens):
    evaluator = exact.Evaluator(network)
    state = evaluator.start
    for token in tokens:
        values = evaluator.step(state, alphabet.vectors[token])
        state = evaluator.state(values)
        yield exact.ball(values[network.output_units[0]])


@settings(max_examples=400)
@given(
    networks("xy", "z"),
    st.sampled_from([BITS, NUMBERS]),
    st.lists(st.integers(0, 3), min_size=4, max_size=6),
    st.booleans(),
)
def test_the_outputs_stay_the_same(network, alphabet, tokens, unit_weights):
    if unit_weights:
        network = replace(network, edges=tuple(replace(e, weight=Weight()) for e in network.edges))
    plain = without_idle_activations(network, alphabet)
    both = outputs(network, alphabet, tokens), outputs(plain, alphabet, tokens)
    assert all(before.overlaps(after) for before, after in zip(*both, strict=True))


def test_only_the_idle_ones_go():
    text = """
        input  x     = {}(in)
        input  y     = {}(in)
        unit   count = {}(prev(count) + 2*x)
        output z     = relu(count - 3)
    """
    plain = without_idle_activations(parse(text.format("square", "sigmoid", "relu")), BITS)
    assert plain == parse(text.format("linear", "linear", "linear"))
    kept = without_idle_activations(parse(text.format("square", "sigmoid", "relu")), NUMBERS)
    assert kept == parse(text.format("square", "linear", "linear"))
