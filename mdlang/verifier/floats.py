"""Whether plain float64 is right where the exact meaning is. No verdict rests on this."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from mdlang.compiler import CompiledNetwork, read_outputs
from mdlang.specs.recognition import Recogniser
from mdlang.specs.task import Step, Task
from mdlang.verifier.claim import Claim, Mistake
from mdlang.verifier.deadline import Deadline, OutOfTimeError
from mdlang.verifier.long_inputs import distinct_walks
from mdlang.verifier.quotient import Quotient, Trail
from mdlang.verifier.verdict import Float64

_BATCH = 1024
_LONGEST_WALK = 1_000_000


def _walks(task: Task, lengths: list[int], bound: int, deadline: Deadline) -> Iterator[list[Step]]:
    """A recogniser's own walks soon reach a dead end, so those of its language come first."""
    if isinstance(task, Recogniser):
        for steps in _walks(task.language, lengths, bound, deadline):
            yield list(task.follow([step.token for step in steps]))
    for walk in distinct_walks(task, lengths, deadline):
        yield list(walk.steps(task, deadline, bound))


class FloatCheck:
    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self._tolerance = float(claim.tolerance)
        self._compiled = CompiledNetwork(claim.network, claim.vectors, claim.network.output_units)
        self._covered = self._longest = 0

    def at_mistake(self, mistake: Mistake) -> Float64 | None:
        """Is float64 wrong too where the exact network is?"""
        if mistake.length > _LONGEST_WALK:
            return None
        tokens = mistake.tokens()
        right = self._right(self._read(self._compiled.run([tokens])[-1:])[0], mistake.expected)
        return Float64(0, len(tokens), self._claim.spelt(tokens) if right else None)

    def within(self, bound: int, longest: int, work: int, deadline: Deadline) -> Float64:
        """Look for a wrong step among inputs on which the exact network is known to be right."""
        wrong = None
        with suppress(OutOfTimeError):
            wrong = self._breadth_first(bound, work, deadline.share(0.5))
        with suppress(OutOfTimeError):
            if wrong is None and self._covered < longest:
                wrong = self._long_walks(min(longest, _LONGEST_WALK), deadline)
        parts_on = self._claim.spelt(step.token for step in wrong) if wrong else None
        return Float64(self._covered, max(self._covered, self._longest), parts_on)

    def _breadth_first(self, bound: int, work: int, deadline: Deadline) -> Sequence[Step] | None:
        task = self._claim.task
        quotient = Quotient(task)
        level: list[tuple[Hashable, bytes, Trail | None]]
        level = [(quotient.start, np.zeros(len(self._claim.network.remembered)).tobytes(), None)]
        seen: set[tuple[Hashable, bytes]] = set()
        while level and self._covered < bound:
            following: list[tuple[Hashable, bytes, Trail | None]] = []
            for first in range(0, len(level), _BATCH):
                deadline.check()
                ways = [
                    (next_key, state, Trail(trail, step))
                    for key, state, trail in level[first : first + _BATCH]
                    for next_key, step in quotient.steps(
                        key, trail.step.state if trail else task.start
                    )
                ]
                if (work := work - len(ways)) < 0:
                    return None
                for (key, _, way), (said, state) in zip(ways, self._step(ways), strict=True):
                    if not self._right(said, way.step.expected):
                        return way.steps(task)
                    if (key, state) not in seen:
                        seen.add((key, state))
                        following.append((key, state, way))
            level = following
            self._covered += 1
        self._covered = bound
        return None

    def _long_walks(self, bound: int, deadline: Deadline) -> Sequence[Step] | None:
        task, lengths = self._claim.task, [max(1, bound // parts) for parts in (3, 2, 4, 1)]
        for steps in _walks(task, lengths, bound, deadline):
            for done, said in enumerate(self._run(steps), 1):
                if not self._right(said, steps[done - 1].expected):
                    return steps[:done]
            self._longest = max(self._longest, len(steps))
        return None

    def _step(
        self, ways: Sequence[tuple[Hashable, bytes, Trail]]
    ) -> list[tuple[list[float], bytes]]:
        if not ways:
            return []
        states = np.array([np.frombuffer(state) for _, state, _ in ways])
        tokens = np.array([way.step.token for _, _, way in ways])
        outputs, after = self._compiled.step(states, tokens)
        return list(zip(self._read(outputs), (row.tobytes() for row in after), strict=True))

    def _run(self, steps: Sequence[Step]) -> list[list[float]]:
        return self._read(self._compiled.run([[step.token for step in steps]]))

    def _read(self, outputs: NDArray[np.float64]) -> list[list[float]]:
        rows: list[list[float]] = read_outputs(outputs, self._claim.network.reading).tolist()
        return rows

    def _right(self, said: Sequence[float], expected: Mapping[int, Fraction]) -> bool:
        """The float twin of `Claim.judge`."""
        if not expected or self._claim.numeric:
            return all(said[0] == due for due in expected)
        illegal = sum(p for symbol, p in enumerate(said) if symbol not in expected)
        return illegal <= self._tolerance and all(said[s] > self._tolerance for s in expected)
