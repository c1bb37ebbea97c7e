"""A leap lands where plain steps do."""

from fractions import Fraction

from flint import fmpq
from hypothesis import example, given, settings
from hypothesis import strategies as st
from strategies import networks

from mdlang.exact import ball, precision
from mdlang.language import parse
from mdlang.specs.automaton import automaton
from mdlang.verifier.claim import Claim, Judgement
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.pumping.runner import Runner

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
