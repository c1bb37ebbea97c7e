"""One verification: which means is tried when, and what may be said at the end."""

from collections.abc import Callable, Iterator
from typing import Literal

from mdlang.specs.machine_task import MachineTask, compared
from mdlang.verifier.claim import Claim, Mistake
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.exploration import Exploration
from mdlang.verifier.floats import FloatCheck
from mdlang.verifier.long_inputs import hunt, hunt_in_sample
from mdlang.verifier.machines.fixpoint import prove_machines
from mdlang.verifier.proof.prover import (
    MOST_REMEMBERED,
    PLAIN,
    QUICK_ABSTRACTIONS,
    SHARP_ABSTRACTIONS,
    SHARPEST_ABSTRACTIONS,
    SPACED,
    Prover,
)
from mdlang.verifier.pumping.search import pump
from mdlang.verifier.verdict import Float64, Proof, Verdict, Worst

DEFAULT_BOUND = 1_000
_NUMERIC_BOUND = 9  # every arithmetic expression of up to three numerals
# Amounts of work, in steps of the network.
_FIRST_LOOK = 600
_DEFAULT_WORK = 20_000
_FLOAT_SECONDS, _MACHINE_FLOAT_SECONDS = 10, 1
_EDGES_COMPILED_A_SECOND = 1_000
_LONGEST_RUN = 2**19
_SAMPLED_COUNTS = 32
_MOST_SUSPECTS = 3
_PUMPING_SECONDS = 3


class Verification:
    """A `brief` one spends nothing on what cannot change its verdict."""

    def __init__(self, claim: Claim, bound: int | None, prove: bool, brief: bool = False) -> None:
        self._claim, self._bound, self._prove, self._brief = claim, bound, prove, brief
        self._exploration = Exploration(claim)
        self._proof: Proof | None = None
        self._mistake: Mistake | None = None
        self._did_default_work = False
        self._tried: set[int] = set()
        self._prover = _prover_for(claim, lambda: None if brief else self._exploration.worst)

    def run(self, deadline: Deadline) -> Verdict:
        exact = deadline.share(0.9)
        if self._prove:
            self._all_lengths(exact)
        else:
            self._up_to_bound(exact)
        if self._mistake and not self._exploration.mistake and not self._brief:
            self._exploration.advance(self._mistake.length - 1, exact.share(0.5), _DEFAULT_WORK)
        return self._verdict(deadline)

    @property
    def _settled(self) -> bool:
        return bool(
            self._proof or self._mistake or self._exploration.mistake or self._exploration.closed
        )

    def _up_to_bound(self, deadline: Deadline) -> None:
        exploration = self._exploration
        if self._claim.numeric:
            exploration.advance(min(self._bound or _NUMERIC_BOUND, _NUMERIC_BOUND), deadline)
        else:
            exploration.advance(self._bound or DEFAULT_BOUND, deadline, _DEFAULT_WORK)
        self._did_default_work = bool(
            exploration.covered and deadline.left and not exploration.obstacle
        )
        if self._bound and exploration.covered < self._bound:
            if not self._settled:
                self._proof = prove_machines(self._claim, deadline.share(0.3))
            if not self._settled and (prover := self._prover):
                self._proof = prover.prove(
                    [PLAIN, SPACED, *QUICK_ABSTRACTIONS], deadline.share(0.3)
                )
            if not self._settled:
                exploration.advance(self._bound, deadline)

    def _all_lengths(self, deadline: Deadline) -> None:
        for _ in self._ever_dearer_means(deadline):
            if self._settled or not deadline.left:
                return

    def _ever_dearer_means(self, deadline: Deadline) -> Iterator[None]:
        """Pauses after each, so that the first to settle the claim is the last."""
        claim, explore = self._claim, self._exploration.advance
        far = max(self._bound or 0, DEFAULT_BOUND)
        explore(far, deadline.share(0.3), _FIRST_LOOK)
        if not self._exploration.mistake:
            self._proof = prove_machines(claim, deadline.share(0.6), sharp=False)
        yield
        self._mistake = hunt(claim, [30], deadline.share(0.3))
        yield
        if claim.numeric:
            self._mistake = hunt_in_sample(claim, deadline.share(0.5))
            yield
        if claim.split.machines:
            yield from self._means_for_machines(far, deadline)
        if prover := self._prover:
            first = [SPACED] if claim.numeric else [PLAIN, SPACED]  # signs need parities
            self._proof = prover.prove(first, deadline.share(0.8))
            yield
            self._mistake = pump(claim, [], deadline.share(0.5).at_most(_PUMPING_SECONDS))
            yield
            self._proof = prover.prove(QUICK_ABSTRACTIONS, deadline.share(0.6))
            yield
            yield from self._hunt([256], prover, deadline)
            self._proof = prover.prove(SHARP_ABSTRACTIONS, deadline.share(0.6))
            yield
            yield from self._hunt([1024], prover, deadline)
            self._proof = prover.prove(SHARPEST_ABSTRACTIONS, deadline.share(0.6))
            yield
            yield from self._hunt([], prover, deadline)
        explore(far, deadline.share(0.3), None if self._bound else _DEFAULT_WORK)
        yield
        lengths = [4**power for power in range(6, 10)] if prover else [64, 256, 1024]
        self._mistake = hunt(claim, lengths, deadline)
        yield

    def _means_for_machines(self, far: int, deadline: Deadline) -> Iterator[None]:
        """Their steps are cheap, and z3 is slow on their units, so all this comes before it."""
        claim = self._claim
        self._exploration.advance(far, deadline.share(0.2), _DEFAULT_WORK // 4)
        yield
        self._proof = prove_machines(claim, deadline.share(0.3), sharp=True)
        yield
        self._mistake = pump(claim, [], deadline.share(0.5).at_most(_PUMPING_SECONDS))
        yield
        self._mistake = hunt(claim, _telling_lengths(claim), deadline.share(0.6))
        yield
        self._exploration.advance(far, deadline.share(0.3), _DEFAULT_WORK)
        yield

    def _hunt(self, lengths: list[int], prover: Prover, deadline: Deadline) -> Iterator[None]:
        """Leap to the counts that the solver has pointed to; walk these lengths, then those."""
        suspects = sorted(n for n in prover.suspects - self._tried if n >= _SAMPLED_COUNTS)
        if suspects:
            self._tried.update(suspects[:_MOST_SUSPECTS])
            limit = deadline.share(0.4).at_most(_PUMPING_SECONDS)
            self._mistake = pump(self._claim, suspects[:_MOST_SUSPECTS], limit)
            yield
        self._mistake = hunt(self._claim, lengths, deadline.share(0.25))
        yield
        walked = [n + 1 for n in suspects if 256 <= n < _LONGEST_RUN]
        self._mistake = hunt(self._claim, walked[:2], deadline.share(0.5))
        yield

    def _verdict(self, deadline: Deadline) -> Verdict:
        claim, exploration = self._claim, self._exploration
        mistake = exploration.mistake or self._mistake
        proof = self._proof or exploration.proof()
        assert not (proof and mistake), "a proved network was refuted"
        covered = max(exploration.covered, self._bound or 0) if proof else exploration.covered
        if exploration.closed:
            covered = self._bound or DEFAULT_BOUND
        word: Literal["checked", "proved", "refuted", "unknown"] = "unknown"
        counterexample = reason = None
        if mistake:
            word = "refuted"
            counterexample = claim.counterexample(mistake, covered + 1 >= mistake.length)
        elif self._prove and proof:
            word = "proved"
        elif self._prove:
            failure = self._prover and self._prover.failure
            reason = failure or "neither a proof nor a counterexample was found"
            if not isinstance(claim.task, MachineTask):
                reason = "no counterexample was found, and this task has no method of proof"
        elif covered >= self._bound if self._bound else self._did_default_work:
            word = "checked"
        else:
            reason = exploration.obstacle or f"{'time' if deadline.meter.timed else 'work'} ran out"
        return Verdict(
            word,
            float(claim.tolerance),
            covered,
            len(exploration.boxes),
            exploration.worst,
            None if claim.numeric else exploration.gap,
            counterexample,
            proof if self._prove or self._proof else None,
            None if self._brief else self._float64(mistake, covered, word == "proved", deadline),
            reason,
        )

    def _float64(
        self, mistake: Mistake | None, covered: int, proved: bool, deadline: Deadline
    ) -> Float64 | None:
        if self._claim.split.machines:  # whose proofs are quick, and whose units are many
            deadline = deadline.at_most(_MACHINE_FLOAT_SECONDS)
        if deadline.left <= len(self._claim.network.edges) / _EDGES_COMPILED_A_SECOND:
            return None
        check = FloatCheck(self._claim)
        if mistake:
            return check.at_mistake(mistake)
        work = _FIRST_LOOK if self._prove and not self._bound else 5 * _DEFAULT_WORK
        longest = max(covered, DEFAULT_BOUND) if proved else covered
        return check.within(covered, longest, work, deadline.at_most(_FLOAT_SECONDS))


def _telling_lengths(claim: Claim) -> list[int]:
    """Runs that take a counter past each large number that a guard compares it with."""
    forms = compared(guard for machine in claim.split.machines for guard in machine.guards)
    large = {abs(form.constant) + 2 for form in forms if abs(form.constant) >= _SAMPLED_COUNTS}
    return sorted(length for length in large if length < _LONGEST_RUN)[:_MOST_SUSPECTS] or [256]


def _prover_for(claim: Claim, seen: Callable[[], Worst | None]) -> Prover | None:
    # A softmax gives nothing the chance 0, and its bounds are logarithms of the tolerance.
    readable = claim.tolerance or claim.network.reading != "softmax"
    small = len(claim.network.remembered) <= MOST_REMEMBERED
    if isinstance(claim.task, MachineTask) and readable and small:
        return Prover(claim, claim.task, seen)
    return None
