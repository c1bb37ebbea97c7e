"""The prover's formulas never exclude what really happens."""

from itertools import product
from pathlib import Path

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import networks

import mdlang
from mdlang.exact import ACTIVATE, READ, Evaluator, precision
from mdlang.verifier.deadline import Deadline, OutOfTimeError
from mdlang.verifier.proof import solver as solvers
from mdlang.verifier.proof.auxiliary import StackCode
from mdlang.verifier.proof.curves import Curves, fresh_knots
from mdlang.verifier.proof.outputs import exact_softmax
from mdlang.verifier.proof.query import Query, every
from mdlang.verifier.proof.solver import running_solver
from mdlang.verifier.proof.symbolic import SymbolicStep
from mdlang.verifier.rounding import decimal, enclosure, simplest_between

numbers = st.builds(fmpq, st.integers(-12, 12), st.integers(1, 4))


@pytest.fixture(scope="module")
def solver():
    with running_solver(Deadline.after(600)) as running:
        yield running


def pinned(query, value):
    variable = query.variable(whole=value.q == 1)
    query.assume(query.compare(variable, "=", value))
    return variable


@settings(max_examples=150)
@given(networks(), st.data())
def test_a_symbolic_step_admits_the_true_one(solver, network, data):
    state = [data.draw(numbers) for _ in network.remembered]
    query, knots, units = Query(), fresh_knots(), range(len(network.units))
    knots[0] |= {-abs(data.draw(numbers)) for _ in range(3)}
    with precision(128):
        true = Evaluator(network).step(state, (0, 1, 0))
        step = SymbolicStep(
            query, network, [pinned(query, v) for v in state], (0, 1, 0), knots, units
        )
        same = every([query.compare(x, "=", y) for x, y in zip(step.values, true, strict=True)])
    assert solver.find(query, same) is not None


@pytest.mark.parametrize("base", [fmpq(3), fmpq(1), fmpq(1, 4), fmpq(-1, 2), fmpq(-2)])
def test_every_stack_fits_what_is_assumed_of_its_code(solver, base):
    code = StackCode("stack", base, {0: fmpq(2), 1: fmpq(-1)})
    order = {-1: set(), 0: {-1, 0, 1}, 1: {-1, 0, 1}}
    for stack in product((0, 1), repeat=3):
        query = Query()
        under = code.uncover(query, pinned(query, code.of(stack)), stack[-1], order)
        assert solver.find(query, query.compare(under, "=", code.of(stack[:-1]))) is not None


def test_a_solver_that_is_killed_proves_nothing():
    query = Query()
    x, y, z = (query.variable(whole=True) for _ in range(3))
    cubes = query.sum([query.product(v, query.product(v, v)) for v in (x, y, z)])
    with pytest.raises(OutOfTimeError), running_solver(Deadline.after_work(10**6)) as solver:
        solver._process.kill()
        solver.find(query, query.compare(cubes, "=", fmpq(33)))


@pytest.mark.parametrize("script", ["#!/bin/sh\necho needs GLIBC_2.34 >&2; exit 1", "no program"])
def test_a_solver_that_cannot_start_is_an_error(script, tmp_path, monkeypatch):
    (program := tmp_path / "z3").write_text(script)
    program.chmod(0o755)
    monkeypatch.setattr(solvers, "_installed", lambda: str(program))
    monkeypatch.setattr(solvers, "_program", solvers._program.__wrapped__)
    network = mdlang.load(Path(__file__).parents[1] / "examples/evolved/an_bn_step.mdl")
    with pytest.raises(mdlang.InputError, match=r"z3 cannot start: (needs GLIBC|Exec format)"):
        mdlang.verify(network, prove=True)


@given(numbers, st.integers(-300, 300))
def test_rounding_goes_outward(number, power):
    value = number * fmpq(3) ** power
    low, high = enclosure(value)
    assert (low is None or low <= value) and (high is None or value <= high)
    chance = ACTIVATE["sigmoid"](number)
    assert decimal(chance, up=False) <= float(chance) <= decimal(chance, up=True)


def test_simplest_fraction():
    assert simplest_between(fmpq(33, 100), fmpq(34, 100)) == fmpq(1, 3)
    assert simplest_between(fmpq(-26, 10), fmpq(-24, 10)) == fmpq(-5, 2)


def test_an_error_from_z3_is_reported_as_one(monkeypatch):
    monkeypatch.setattr(Query, "script", lambda *_: "(assert undeclared)")
    monkeypatch.setattr("mdlang.verifier.driver.hunt", lambda *_: None)
    network = mdlang.load(Path(__file__).parents[1] / "examples/evolved/an_bn_step.mdl")
    verdict = mdlang.verify(network, prove=True)
    assert verdict.verdict == "unknown"
    assert verdict.reason.startswith("z3 failed: (error")


@settings(max_examples=25)
@given(st.lists(numbers, min_size=3, max_size=3))
def test_the_softmax_formulas_admit_every_true_fault(solver, logits):
    query = Query()
    with precision(128):
        chances = READ["softmax"](logits)
        legal = {0: "true", 1: "false", 2: "false"}
        curves = Curves(query, fresh_knots())
        faults = exact_softmax(query, [pinned(query, x) for x in logits], legal, curves)
        under, over = enclosure(chances[0])
        both = [faults.illegal_over(1 - over - fmpq(1, 10**9)), faults.legal_under(over, True)]
    assert under > 0 and solver.find(query, every(both)) is not None
