"""Exact data bits on a prefix tree, against each sequence stepped by itself."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlang
from mdlang import exact
from mdlang.compiler.tree import prefix_tree
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alphabet import TARGETS, Alphabet
from mdlang.scoring import exact_bits

# Different prefixes reach the same count, and so share a remembered step.
COUNTER = mdlang.parse("""
input up "a"
input down "b"
unit count = up - down + prev(count)
output x "a" = sigmoid(count)
output y "b" = 1/2
""")
ALPHABET = Alphabet(("a", "b"), ("a", "b"), ("a", "b"), ((1, 0), (0, 1)), TARGETS["normalised"])
BIT = st.integers(0, 1)
SEQUENCES = st.lists(st.lists(st.tuples(BIT, BIT), min_size=1, max_size=8), min_size=1, max_size=8)


def stepped_bits(sequence):
    evaluator = exact.Evaluator(COUNTER)
    state, bits = evaluator.start, 0
    for token, target in sequence:
        values = evaluator.step(state, ALPHABET.vectors[token])
        state = evaluator.state(values)
        bits -= math.log2(exact.ball(evaluator.read(values)[target]))
    return bits


@given(SEQUENCES, st.sampled_from([1, 2, 5, 10_000]))
def test_forgetting_steps_changes_no_bits(sequences, remembered):
    examples = tuple(Example(*zip(*sequence, strict=True)) for sequence in sequences)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exact_bits, "_REMEMBERED_STEPS", remembered)
        bits = exact_bits.exact_data_bits(COUNTER, prefix_tree(Corpus(ALPHABET, examples)))
    assert bits == pytest.approx(sum(map(stepped_bits, sequences)))
