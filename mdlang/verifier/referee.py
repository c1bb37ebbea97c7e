"""The verifier as a search uses it: on many networks, for one task, limited by work alone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from mdlang.network import Network
from mdlang.specs.task import StateTooLargeError, Step, Task, as_written
from mdlang.verifier.claim import Claim
from mdlang.verifier.deadline import WORK_A_SECOND, Deadline, OutOfTimeError
from mdlang.verifier.driver import Verification
from mdlang.verifier.exploration import Exploration
from mdlang.verifier.long_inputs import distinct_walks, sampled_inputs
from mdlang.verifier.machines.fixpoint import prove_machines
from mdlang.verifier.verdict import Verdict

_RUN_LENGTHS = (4, 12, 40, 160)
_LONGEST_WALK = 1_000


class Demands(NamedTuple):
    """After `tokens[t]`, the legal targets are the keys of `expected[t]`, with their true chances.

    Each must get more than `tolerance`, and all others together at most that. A numeric output
    must equal the one key. A step with no key is not judged.
    """

    tokens: tuple[int, ...]
    expected: tuple[Mapping[int, Fraction], ...]
    tolerance: float


class Referee:
    def __init__(self, task: Task, tolerance: float | None = None) -> None:
        self.task, self.tolerance = task, task.tolerance if tolerance is None else tolerance

    def refute(self, network: Network, work: int = 3_000) -> Demands | None:
        """An input on whose last step alone the network is wrong. None is no proof."""
        claim, deadline = self._claim(network), Deadline.after_work(work)
        exploration = Exploration(claim)
        exploration.advance(_LONGEST_WALK, deadline.share(0.1))
        mistake = exploration.mistake
        with suppress(OutOfTimeError):
            for steps in () if exploration.over else self._inputs:
                if mistake := claim.replay(steps, deadline):
                    break
        return self._of(mistake.tokens()) if mistake else None

    def prove(self, network: Network, work: int = 5 * WORK_A_SECOND) -> Verdict:
        """`verify` with `prove`, but for the float64 check and the certified chances."""
        verification = Verification(self._claim(network), None, prove=True, brief=True)
        return verification.run(Deadline.after_work(work))

    def proves_machines(self, network: Network, deadline: Deadline) -> bool:
        """The quickest of the means of proof, with no search for faults."""
        return prove_machines(self._claim(network), deadline, sharp=False) is not None

    def _of(self, tokens: Sequence[int]) -> Demands:
        expected = tuple(step.expected for step in self.task.follow(tokens))
        return Demands(tuple(tokens), expected, self.tolerance)

    def _claim(self, network: Network) -> Claim:
        return Claim(network, self.task, as_written(self.tolerance))

    @cached_property
    def _inputs(self) -> list[list[Step]]:
        """Made once, and apart from any network's work, so that the order of calls is no matter."""
        task, deadline = self.task, Deadline.after_work(10 * WORK_A_SECOND)
        inputs = []
        with suppress(OutOfTimeError, StateTooLargeError):
            inputs += [list(task.follow(t[:_LONGEST_WALK])) for t in sampled_inputs(task)[-8:]]
            for walk in distinct_walks(task, _RUN_LENGTHS, deadline):
                inputs.append(list(walk.steps(task, deadline, _LONGEST_WALK)))
        return sorted(inputs, key=len)
