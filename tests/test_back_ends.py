"""Every reading and activation, through every back end, against the exact evaluator."""

import json
import math
from functools import cache

import numpy as np
import pytest
from flint import fmpq
from native import score_genes

import mdlang
from mdlang import exact
from mdlang.circuits.formulas import Source, formulas_of
from mdlang.circuits.ranges import ranges, spanning
from mdlang.codes import decode, encode
from mdlang.compiler import CompiledNetwork, read_outputs
from mdlang.config.search import SearchSettings
from mdlang.corpus.data import Corpus, Example
from mdlang.explanation.program import program_text
from mdlang.interface.alphabet import TARGETS, Alphabet
from mdlang.language import from_json
from mdlang.network import ACTIVATIONS, CODES, READINGS, STATED_READINGS, Code
from mdlang.scoring.exact_bits import exact_data_bits
from mdlang.search.context import Context
from mdlang.search.genes import to_genes
from mdlang.search.plan import Prior, make_plan
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.proof.curves import fresh_knots
from mdlang.verifier.proof.outputs import FAULTS
from mdlang.verifier.proof.query import Query
from mdlang.verifier.proof.solver import running_solver
from mdlang.verifier.proof.symbolic import SymbolicStep

pytestmark = [
    pytest.mark.parametrize("reading", READINGS),
    pytest.mark.parametrize("activation", ACTIVATIONS),
]
TOKENS = (0, 1, 1, 0, 1)
VECTORS = ((1, 0), (0, 1))
FED = [VECTORS[token] for token in TOKENS]


def network_for(reading, activation):
    lines = ["input a", "input b", f"unit h = {activation}(5/4*a - 3/4*b + 1/2*prev(h))"]
    lines += ["output y = 1/2 + 1/8*h", *["output z = 2 - 1/2*h"] * (TARGETS[reading] == "symbols")]
    return mdlang.parse("\n".join(lines + [f"outputs {reading}"] * (reading in STATED_READINGS)))


def exact_steps(network):
    evaluator = exact.Evaluator(network)
    state = evaluator.start
    for fed in FED:
        values = evaluator.step(state, fed)
        yield state, fed, evaluator.read(values)
        state = evaluator.state(values)


def assert_says_the_same(network, said):
    expected = [[float(exact.ball(x)) for x in read] for _, _, read in exact_steps(network)]
    np.testing.assert_allclose(said, expected, rtol=1e-9, atol=1e-12)


def test_the_folded_tier(reading, activation):
    network = network_for(reading, activation)
    outputs = CompiledNetwork(network, VECTORS, network.output_units).run([TOKENS])
    assert_says_the_same(network, read_outputs(outputs, reading))


@cache
def context_for(reading):
    outputs = network_for(reading, "linear").outputs
    alphabet = Alphabet(("a", "b"), outputs, ("a", "b"), VECTORS, TARGETS[reading])
    corpus = Corpus(alphabet, (Example(TOKENS, (1, 0, 0, 1, 1)),))
    prior = Prior(Code("paper", ACTIVATIONS), reading)
    return Context(make_plan(corpus, [prior], SearchSettings(), 1))


def test_the_general_tier(reading, activation):
    network, context = network_for(reading, activation), context_for(reading)
    _, bits = score_genes(context, to_genes(network, context.plan.tree.alphabet))
    assert bits == pytest.approx(exact_data_bits(network, context.plan.tree), rel=1e-9)
    assert bits < math.inf


def test_the_prover(reading, activation):
    """Its formulas find a fault just past what is said, and none well short of it."""
    network = network_for(reading, activation)
    with running_solver(Deadline.after(60)) as solver, exact.precision(128):
        for state, fed, read in list(exact_steps(network))[:2]:
            query = Query()
            pinned = [query.variable() for _ in state]
            for variable, value in zip(pinned, state, strict=True):
                query.assume(query.compare(variable, "=", value))
            step = SymbolicStep(query, network, pinned, fed, fresh_knots(), network.output_units)
            outputs = [step.values[unit] for unit in network.output_units]
            faults = FAULTS[reading](query, outputs, {0: "true", 1: "false"})
            said = fmpq(round(float(exact.ball(read[-1])) * 1000), 1000)
            assert solver.find(query, faults.illegal_over(said - fmpq(1, 100))) is not None
            if TARGETS[reading] != "numbers":
                assert solver.find(query, faults.illegal_over(said + fmpq(1, 10))) is None


def test_the_python_export(reading, activation):
    network, module = network_for(reading, activation), {}
    exec(mdlang.export(network, "python"), module)
    assert_says_the_same(network, [list(step.values()) for step in module["run"](FED)])


def test_the_other_exports_and_the_codes(reading, activation):
    network = network_for(reading, activation)
    assert from_json(json.loads(mdlang.export(network, "json"))) == network
    assert mdlang.parse(mdlang.export(network, "mdl")) == network
    others = (network_for(reading, other) for other in ACTIVATIONS if other != activation)
    assert mdlang.export(network, "latex") not in {mdlang.export(n, "latex") for n in others}
    for name in CODES:
        code = Code(name, ACTIVATIONS)
        again = decode(encode(network, code), network.inputs, network.outputs, code)
        assert (again.edges, again.units[-1].activation) == (network.edges, activation)


def test_the_ranges_and_the_program_of_explain(reading, activation):
    network = network_for(reading, activation)
    formulas, fed = formulas_of(network), dict.fromkeys("ab", spanning([0, 1]))
    known, module = ranges(formulas, fed)[Source("h")], {}
    exec(program_text(formulas, fed, None, rounded=False)[0], module)
    evaluator = exact.Evaluator(network)
    for (state, inputs, _), said in zip(exact_steps(network), module["run"](FED), strict=True):
        *outputs, hidden = (float(exact.ball(x)) for x in evaluator.step(state, inputs)[2:])
        assert known.low <= hidden <= known.high
        np.testing.assert_allclose(np.array(said, float).ravel(), outputs, rtol=1e-9)


def test_pytorch(reading, activation):
    torch = pytest.importorskip("torch", reason="needs the torch extra")
    network = network_for(reading, activation)
    assert_says_the_same(network, mdlang.to_torch(network)(torch.tensor(FED)).detach().numpy())
