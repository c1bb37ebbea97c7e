"""Proofs for a machine's every input: samples of real runs, then one abstraction after another."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple, cast

from flint import fmpq

from mdlang.exact import PRECISIONS, ZERO, Real, as_rational, precision
from mdlang.machines.machine import Configuration
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.stacks import top_of
from mdlang.specs.task import Step
from mdlang.verifier.claim import Claim
from mdlang.verifier.deadline import Deadline, OutOfTimeError
from mdlang.verifier.long_inputs import RunPlan, sampled_inputs
from mdlang.verifier.proof.auxiliary import stack_codes
from mdlang.verifier.proof.induction import Induction, SuspectError
from mdlang.verifier.proof.query import Query, Term
from mdlang.verifier.proof.solver import Solver, SolverError, UndecidedError, running_solver
from mdlang.verifier.proof.space import Abstraction, Location, Mode, Point, Space
from mdlang.verifier.quotient import steps_from
from mdlang.verifier.rounding import decimal
from mdlang.verifier.verdict import Proof, Worst

PLAIN, SPACED = Abstraction(), Abstraction(lattices=True)
QUICK_ABSTRACTIONS = (
    Abstraction(history=1, exact_below=1),
    Abstraction(history=2, exact_below=2, silence=True),
)
SHARP_ABSTRACTIONS = (
    Abstraction(history=1, quadratic=True),
    Abstraction(history=1, silence=True, tallies=True),
    Abstraction(history=1, pairs=True),
    Abstraction(history=1, exact_below=1, parity=True),
)
SHARPEST_ABSTRACTIONS = (
    Abstraction(history=1, exact_below=1, silence=True, lattices=True),
    Abstraction(history=2, exact_below=3, silence=True, pairs=True),
    Abstraction(history=1, exact_below=2, parity=True, tallies=True),
    Abstraction(history=3, exact_below=5, silence=True, pairs=True),
    Abstraction(history=3, exact_below=4, silence=True, quadratic=True, parity=True),
    Abstraction(history=5, exact_below=9, silence=True, pairs=True),
)
MOST_REMEMBERED = 32

_SHORT_INPUTS = 80
_RUN_LENGTHS = (1, 2, 3, 4, 6, 9, 13, 18, 25)
_WALKS = 28
_LEAST_UNDER_SOFTMAX = fmpq(1, 10**12)  # which gives nothing the chance 0
_LONGEST_SAMPLE = 400


class _Sample(NamedTuple):
    steps: Sequence[Step]
    states: Sequence[Sequence[Real]]


class Prover:
    """`suspects` gathers the values of counters at which the solver saw a guess fail."""

    def __init__(self, claim: Claim, task: MachineTask, seen: Callable[[], Worst | None]) -> None:
        self._claim, self._task, self._seen = claim, task, seen
        self._samples: list[_Sample] = []
        self.suspects: set[int] = set()
        self.failure: str | None = None  # what z3 said, if it failed

    def prove(self, abstractions: Sequence[Abstraction], deadline: Deadline) -> Proof | None:
        """Try each abstraction in turn."""
        with suppress(OutOfTimeError), precision(PRECISIONS[0]), running_solver(deadline) as solver:
            for abstraction in abstractions:
                try:
                    return self._attempt(abstraction, solver)
                except (SuspectError, UndecidedError):
                    continue
                except SolverError as error:
                    self.failure = f"z3 failed: {error}"
                    break
        return None

    def _attempt(self, abstraction: Abstraction, solver: Solver) -> Proof:
        deadline = solver.deadline
        self._samples = self._samples or list(self._sample(deadline))
        seen = {
            cast(Configuration, step.state): state
            for sample in reversed(self._samples)
            for step, state in zip(sample.steps[::-1], sample.states[::-1], strict=True)
        }
        codes = stack_codes(self._task, seen)
        space = Space(self._claim.network, self._task, codes, abstraction)
        induction = Induction(self._claim, space, solver, self._filed(space, deadline))
        try:
            induction.prove()
        finally:
            counts = len(space.whole) - len(codes[1:])
            self.suspects |= {int(n.floor()) for at in induction.strays for n in at[:counts]}
        worst = None if self._claim.numeric else self._certify(induction)
        facts = [region.written() for region in induction.regions.values()]
        return Proof((*(code.explained() for code in codes[1:]), *facts), worst)

    def _sample(self, deadline: Deadline) -> Iterator[_Sample]:
        """The shortest inputs, and walks with runs of many lengths."""
        task, sizes = self._task, len(_RUN_LENGTHS)
        inputs = [[step] for step in steps_from(task, task.start)]
        for steps in inputs:
            if len(inputs) > _SHORT_INPUTS + len(task.alphabet.tokens) ** 2:
                break
            deadline.check()
            inputs += [[*steps, step] for step in steps_from(task, steps[-1].state)]
            if len(steps) > 14:
                break
        for seed in range(_WALKS):
            lengths = tuple(
                _RUN_LENGTHS[(seed // 4 + run * (1 + seed)) % sizes] for run in range(4)
            )
            walk = RunPlan(seed, lengths, mixes=2 if seed % 7 > 4 else 1)
            inputs.append(list(walk.steps(task, deadline, _LONGEST_SAMPLE)))
        if task.machine.stack:
            tangled = sampled_inputs(task)
            inputs += [
                list(task.follow(t[:_LONGEST_SAMPLE]))
                for t in tangled[:: -len(tangled) // _WALKS or -1]
            ]
        prefixes = {tuple(step.token for step in steps[:-1]) for steps in inputs}
        for tokens, steps in {tuple(s.token for s in steps): steps for steps in inputs}.items():
            if tokens not in prefixes:
                runs = self._claim.run(steps, deadline)
                yield _Sample(steps, [self._claim.evaluator.state(values) for _, values in runs])

    def _filed(self, space: Space, deadline: Deadline) -> dict[Location, list[Point[Real]]]:
        """The samples' states by location, each once, those of shorter inputs first."""
        points: dict[tuple[int, ...], Point[Real]] = {}
        folding = Query()
        for steps, states in self._samples:
            tokens: tuple[int, ...] = ()
            counts: list[Term] = [ZERO] * len(space.tallies)
            for step, state in zip(steps, states, strict=True):
                deadline.check()
                tokens += (step.token,)
                pairs = zip(space.tallies, counts, strict=True)
                counts = [tally.after(folding, count, step.token) for tally, count in pairs]
                if tokens not in points:
                    at = cast(Configuration, step.state)
                    history = tokens[max(0, len(tokens) - space.abstraction.history) :]
                    auxiliary = [
                        *cast(list[fmpq], counts),
                        *(code.of(at.stack) for code in space.codes),
                    ]
                    mode = Mode(at.state, top_of(at), history)
                    points[tokens] = Point(mode, [*map(fmpq, at.counters), *auxiliary], state)
        filed = defaultdict(list)
        for tokens in sorted(points, key=len):
            deadline.check()
            filed[space.location(points[tokens])].append(points[tokens])
        return filed

    def _certify(self, induction: Induction) -> Worst:
        """Limits that the invariant bears, as near as may be to the worst chances seen."""
        tolerance = self._claim.tolerance
        most_illegal = least_legal = tolerance
        if seen := self._seen():
            least = _LEAST_UNDER_SOFTMAX if self._claim.network.reading == "softmax" else ZERO
            illegal, legal = seen.most_illegal, seen.least_legal
            above = [_rounded(illegal * factor, up=True) for factor in (1, 1.01, 1.1, 1.5, 3, 10)]
            above += [fmpq(1, 10**power) for power in (9, 6, 4, 3)]
            below = [
                _rounded(legal * factor, up=False) for factor in (1, 0.999, 0.99, 0.9, 0.5, 0.1)
            ]
            limits = {limit for limit in above if max(above[0], least) <= limit < tolerance}
            most_illegal = induction.tightest(sorted(limits), illegal=True)
            limits = {limit for limit in below if tolerance < limit <= 1 - least}
            least_legal = induction.tightest(sorted(limits, reverse=True), illegal=False)
        return Worst(decimal(most_illegal, up=True), decimal(least_legal, up=False))


def _rounded(chance: float, up: bool) -> fmpq:
    short = decimal(as_rational(Decimal(repr(chance))), up, digits=3 if up else 6)
    return as_rational(Decimal(repr(short)))
