"""A leap lands where plain steps do."""

from fractions import Fraction

import soundness
from flint import fmpq
from hypothesis import example, given, settings
from hypothesis import strategies as st
from strategies import networks

from mdlang.exact import ball, precision
from mdlang.language import parse, to_text
from mdlang.specs.automaton import automaton
from mdlang.verifier.claim import Claim, Judgement
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.pumping.runner import Runner
from mdlang.verifier.pumping.search import pump

ANYTHING = automaton([["s", "a", "s"], ["s", "b", "s"]], ["s"], None)
PIECES = parse("""
    input start "#"
    input a
    input b
    unit count = prev(count) + a
    unit odd = mod2(count)
    unit steps = floor(1/700*count)
    unit clipped = relu(prev(clipped) + 500*start - 1)
    unit area = prev(area) + clipped + odd
    unit over = step(area - 100000)
    unit fading = sigmoid(prev(fading) + over)
    output end "#" = prev(steps) + prev(over)
    output next_a "a" = fading
    output next_b "b"
""")


@settings(max_examples=60)
@given(networks(), st.sampled_from([(1,), (1, 2), (1, 1, 2)]), st.integers(30, 150))
@example(PIECES, (1,), 3000)
def test_a_leap_encloses_the_state_that_plain_steps_reach(network, word, passes):
    claim = Claim(network, ANYTHING, Fraction(0))
    judged = []
    claim.judge = lambda *_: judged.append(1) or Judgement(True, ())
    deadline = Deadline.after_work(10**6)
    runner = Runner(claim, ANYTHING, deadline)
    with precision(128):
        begun = runner.repeat(runner.start, (0,), 1)[-1].joint
        leapt = runner.repeat(begun, word, passes)[-1].joint
    state = claim.evaluator.start
    with precision(512):
        for token in (0, *word * passes):
            state = claim.evaluator.state(claim.evaluator.step(state, claim.vectors[token]))
        for got, true in zip(leapt.state, state, strict=True):
            exact = isinstance(got, fmpq) and isinstance(true, fmpq)
            assert got == true if exact else ball(got).overlaps(ball(true))
    assert network is not PIECES or len(judged) < passes / 4


def test_a_stack_is_piled_up_and_popped_in_leaps(monkeypatch):
    monkeypatch.setattr("mdlang.verifier.pumping.leap._DEEPEST_STACK", 2000)
    right = soundness.right_networks()["grammar_an_bm_cn_plus_m"]
    late = "unit seen = prev(seen) + c\nunit late = step(seen - 1000)\n"
    network = parse(to_text(right).replace('"a" = ', '"a" = late + ') + late)
    task = soundness.problem_of(right).task
    mistake = pump(Claim(network, task, Fraction(1, 200)), [], Deadline.after_work(50_000))
    assert mistake.tokens().count(3) == 1001
    assert list(task.follow(mistake.tokens()))[-1].expected == mistake.expected
