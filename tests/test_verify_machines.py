import random
from itertools import product
from pathlib import Path

import pytest
import soundness
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlang import parse, verify
from mdlang.exact import Evaluator
from mdlang.machines.guards import otherwise
from mdlang.machines.machine import HOLDS, Affine, Compare, Configuration, Peek, holds
from mdlang.specs.task import as_written
from mdlang.verifier.claim import Claim
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.machines.fixpoint import prove_machines
from mdlang.verifier.machines.points import Points, Region
from mdlang.verifier.referee import Referee

ROOT = Path(__file__).parents[1]
ABCD = (ROOT / "examples/machines/an_bn_cn_dn.mdl").read_text()
SMALL = st.integers(-3, 3)
FORMS = st.builds(Affine, st.tuples(SMALL, SMALL, SMALL), SMALL)
EVERY_POINT = Points(tuple(Affine.of(n, 3) for n in range(3)), 3)


def claim_of(network):
    task = soundness.problem_of(network).task
    return Claim(network, task, as_written(task.tolerance))


def sign(number):
    return (number > 0) - (number < 0)


def has(points, point):
    """False only where the set certainly lacks the point."""
    for place, value in enumerate(point):
        points = points and points.where(Affine.of(place, len(point), -value), 0)
    return points is not None


@pytest.mark.parametrize("name", soundness.right_machines())
def test_a_right_machine_is_proved_by_its_configurations(name):
    assert prove_machines(claim_of(soundness.right_machines()[name]), Deadline.after_work(5_000))


def test_the_proof_is_in_the_machine_s_own_names():
    verdict = verify(parse(ABCD), prove=True)
    assert verdict.verdict == "proved"
    assert "after b^k: blocks is in in_b, n = task.n - k, m = k," in str(verdict)
    assert (verdict.proof.worst.most_illegal, verdict.proof.worst.least_legal) == (0, 0.1)


@pytest.mark.parametrize(
    ("old", "new", "shortest"),
    [
        ("d if n > 0", "d if n >= 0", "#abcd"),
        ("c if m > 0", "c if m > 0 and n < 6", "#" + "a" * 7 + "b" * 7 + "c" * 6),
        ("odds 9", "odds 200", "#a"),
    ],
)
def test_a_wrong_machine_gets_a_shortest_counterexample(old, new, shortest):
    wrong = verify(parse(ABCD.replace(old, new)), prove=True).counterexample
    assert ("".join(wrong.input), wrong.shortest) == (shortest, True)


def test_a_wrong_calculator_gets_a_shortest_counterexample():
    text = (ROOT / "examples/machines/arithmetic.mdl").read_text()
    network = parse(text.replace("close if top minus: pop -> adding", "close if top minus: pop"))
    wrong = verify(network, prove=True, work=50_000).counterexample
    assert (wrong.length, wrong.shortest) == (9, True)


def test_a_fault_at_a_huge_count_is_found():
    text = (ROOT / "tools/right_machines/an_bn_downward.mdl").read_text()
    network = parse(text.replace("a: odds 7", "a if n > -2000000000: odds 7"))
    assert verify(network, prove=True, work=100_000).counterexample.length == 1 + 10**9


@pytest.mark.parametrize("is_right", [True, False])
def test_a_machine_of_hundreds_of_states_is_settled(is_right):
    lines = ["format 3", 'task regex(pattern = "(a{150})*b")', "symbols a b", "machine ring"]
    for state in range(300):
        lines += [f"  state s{state}", f"    a -> s{(state + 1) % 300}"]
        if state == 0 or (state == 150 and is_right):
            lines.append("    b -> done")
    verdict = verify(parse("\n".join([*lines, "  state done", "    end"])), prove=True, work=9_000)
    assert verdict.verdict == ("proved" if is_right else "refuted")
    assert is_right or verdict.counterexample.length == 151


def test_a_queue_is_checked_where_it_is_not_proved():
    text = (ROOT / "examples/machines/dyck_2.mdl").read_text()
    for old, new in [("stack", "queue"), ("push", "enqueue"), ("pop", "dequeue"), ("top", "front")]:
        text = text.replace(old, new)
    network = parse(text)
    assert verify(network, bound=2).verdict == "checked"
    assert verify(network, prove=True).counterexample.input == ("#", "(", "[")


@pytest.mark.parametrize("seed", range(48))
def test_machines_run_as_their_plain_units_do(seed):
    network = soundness.machine_mutant(seed)
    claim, rng = claim_of(network), random.Random(seed)
    plain, free = Evaluator(network), claim.split.evaluator
    assert claim.split.machines
    for _ in range(4):
        held, state, memory = None, plain.start, free.start
        for step in soundness.random_input(claim.task, 2, 25, rng):
            # Now and then a token that the task forbids, so that machines get stuck.
            token = rng.randrange(len(claim.vectors)) if rng.random() < 0.05 else step.token
            values = plain.step(state, claim.vectors[token])
            held, inputs = claim.split.step(held, token)
            own = free.step(memory, inputs)
            state, memory = plain.state(values), free.state(own)
            assert [own[n] for n in free.network.output_units] == [
                values[n] for n in network.output_units
            ]


def test_no_verdict_on_a_mutant_is_contradicted():
    for seed in range(100, 116):
        network = soundness.machine_mutant(seed)
        verdict = Referee(soundness.problem_of(network).task).prove(network, 5_000)
        assert soundness.contradiction(network, verdict, seed) is None, seed


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.tuples(SMALL, SMALL, SMALL), st.lists(FORMS, max_size=4)), min_size=1),
    st.tuples(FORMS, FORMS, FORMS),
    st.lists(FORMS, min_size=1, max_size=3),
)
def test_sets_of_points_never_lose_one(cases, update, bounded):
    region, kept = None, []
    for point, forms in cases:
        points = EVERY_POINT
        for form in forms:
            points = points.where(form, sign(form.at(point)))
        points, point = points.mapped(update), [form.at(point) for form in update]
        for form in bounded:
            low, high = points.range(form)
            assert low is None or low <= form.at(point)
            assert high is None or form.at(point) <= high
        region = region or Region(bounded, points)
        region.admit(points)
        kept.append(point)
    assert all(has(region.points(), point) for point in kept)


def test_sets_of_points_know_that_counts_are_whole():
    even = Points((Affine((2,)),), 1)
    assert even.where(Affine((1,), -3), 0) is None
    assert even.where(Affine((1,)), 1).range(Affine((1,))) == (2, None)


TESTS = st.builds(Compare, st.builds(Affine, st.tuples(SMALL), SMALL), st.sampled_from([*HOLDS]))
PEEKS = st.builds(Peek, st.sampled_from([(), ("a",), ("b",)]), negated=st.booleans())


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(TESTS | PEEKS, max_size=3).map(tuple), max_size=3))
def test_just_one_other_guard_holds_where_no_given_one_does(guards):
    others = otherwise(guards)
    for count, stack in product(range(-4, 5), [(), ("a",), ("b",)]):
        at = Configuration("any", (count,), stack)
        is_uncovered = not any(holds(guard, at) for guard in guards)
        assert sum(holds(guard, at) for guard in others) == is_uncovered
