"""Programs that are worked out from a corpus, held to sequences longer than the corpus's."""

import random
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdlang
from mdlang import exact
from mdlang.config.reader import resolve
from mdlang.network import Header
from mdlang.runs.planning import plan_for
from mdlang.search.programs import signals
from mdlang.search.programs.lowering import network_of
from mdlang.search.programs.proposer import propose
from mdlang.search.programs.regression import simplest_near
from mdlang.search.programs.traces import Steps, Trace
from mdlang.search.proposals import Round

X = signals.Signal("input")
FED = [3, -1, 0, 2, 2, -4]
ALPHABET = resolve([FED], targets=[FED]).corpus.alphabet


def grown(smaller):
    two = st.tuples(smaller, smaller)
    return st.one_of(
        smaller.map(signals.prev),
        smaller.map(signals.nonzero),
        smaller.map(signals.running_maximum),
        two.map(lambda pair: signals.running_sum(pair[0]) - signals.running_sum(pair[1])),
        smaller.map(lambda s: signals.remainder(signals.apply("floor", s), 4)),
        two.map(lambda pair: pair[0] * pair[1]),
        two.map(lambda pair: pair[0] * Fraction(1, 2) - pair[1] + 1),
        two.map(lambda pair: signals.loop(lambda state: pair[0] * state + pair[1])),
    )


@settings(max_examples=80)
@given(st.recursive(st.sampled_from([X, signals.ONE, X * 2]), grown, max_leaves=5))
def test_a_network_computes_its_signal(signal):
    places, fed = np.arange(len(FED)), np.array([FED], float)
    trace = Trace(Steps(places - 1, places, fed, fed, fed), [places[-1]], len(FED))
    network = network_of(ALPHABET, [signal], [signals.Signal("target")], Header(outputs="numeric"))
    evaluator, said = exact.Evaluator(network), []
    state = evaluator.start
    for x in FED:
        state = evaluator.state(values := evaluator.step(state, [x]))
        said.append(float(values[1]))
    assert said == pytest.approx(trace.values(signal).tolist())
    assert said == pytest.approx(trace.values(signals.with_sums_joined(signal)).tolist())


def last_proposal(top, program, **settings):
    rng = random.Random(1)

    def records(count, length):
        inputs = [[rng.randint(0, top) for _ in range(length)] for _ in range(count)]
        return [{"input": sequence, "target": list(program(sequence))} for sequence in inputs]

    problem = resolve(records(80, 8), held_out=records(10, 60), **settings)
    plan = plan_for(problem, 1)
    *_, network = propose(plan, Round(0, random.Random(1), None, None))
    return mdlang.score(network, problem), network


def tripled(digits):
    carry = 0
    for digit in digits:
        carry, low = divmod(carry + 3 * digit, 5)
        yield low


@pytest.mark.parametrize(
    ("top", "program"),
    [
        (99, lambda xs: accumulate(xs, max)),
        (4, tripled),
        (6, lambda xs: (str(s) for s in accumulate(xs, lambda s, x: (3 * s + x) % 7))),
        (9, lambda xs: [*[None] * (len(xs) - 1), sum(x > 6 for x in xs)]),
        (9, lambda xs: ([s, s - x / 4] for s, x in zip(accumulate(xs), xs, strict=True))),
    ],
    ids=["maximum", "carry", "symbols", "last step only", "two decimal outputs"],
)
def test_a_program_is_found_and_holds_on_longer_sequences(top, program):
    score, _ = last_proposal(top, program)
    assert score.held_out.sequence_accuracy == 1


def test_proposals_keep_to_the_allowed_activations():
    allowed = ["linear", "relu"]
    score, network = last_proposal(9, lambda xs: (abs(x - 4) for x in xs), activations=allowed)
    assert score.exact_fit
    assert {unit.activation for unit in network.units} <= set(allowed)


@pytest.mark.parametrize(
    ("value", "slack", "simplest"),
    [(0.3334, 0.001, "1/3"), (-0.37, 1e-9, "-37/100"), (2.9, 0.2, "3")],
)
def test_a_weight_is_rounded_no_further_than_its_slack(value, slack, simplest):
    assert simplest_near(value, slack) == Fraction(simplest)
