"""Long valid inputs, made without knowing the task: a row of runs of one token, or of a mix."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from mdlang.errors import InputError
from mdlang.specs.task import StateTooLargeError, Step, Task
from mdlang.verifier.claim import Claim, Mistake
from mdlang.verifier.deadline import ENTRIES_TO_A_UNIT_OF_WORK, Deadline, OutOfTimeError
from mdlang.verifier.quotient import steps_from

_SHORTENING_SECONDS = 5
_SAMPLE_SIZE = 100
_MOST_HELD = 10_000_000  # entries in all the states of a walk, which each have their own stack
_FORCED_STEPS = 50  # in a row, for each step of the longest run: a task may force them for ever


class RunPlan(NamedTuple):
    """A run for each of `lengths`, with the steps that the task forces taken in between.

    A run draws on `mixes` tokens. The seed fixes which, whatever the lengths are.
    """

    seed: int
    lengths: tuple[int, ...]
    mixes: int = 1

    def steps(self, task: Task, deadline: Deadline, most: int | None = None) -> Iterator[Step]:
        held = 0
        with suppress(StateTooLargeError):
            for step in islice(self._steps(task), most):
                deadline.check(1 + (size := task.size_of(step.state)) // ENTRIES_TO_A_UNIT_OF_WORK)
                if (held := held + size) > _MOST_HELD:
                    return
                yield step

    def _steps(self, task: Task) -> Iterator[Step]:
        options = steps_from(task, task.start)
        tokens: list[int] = []
        for run, length in enumerate((*self.lengths, 0)):
            for _ in range(_FORCED_STEPS * max(*self.lengths, 20)):
                if len(options) != 1:
                    break
                yield options[0]
                options = steps_from(task, options[0].state)
            rng = random.Random(f"{self.seed} {run}")
            fresh = [step.token for step in options if self.mixes > 1 or step.token not in tokens]
            if not run and self.mixes == 1:
                # So that a few seeds start with every token in turn.
                fresh = fresh[self.seed % max(1, len(fresh)) :][:1]
            tokens = rng.sample(fresh, min(self.mixes, len(fresh)))
            for _ in range(length):
                if not (wanted := [step for step in options if step.token in tokens]):
                    break
                yield (step := rng.choice(wanted))
                options = steps_from(task, step.state)

    def scaled(self, longest: int) -> "RunPlan":
        """The same shape, with no run over `longest`."""
        return self._replace(lengths=tuple(min(length, longest) for length in self.lengths))


def _shapes(length: int) -> list[RunPlan]:
    """Shapes in which all runs have this length, or only some."""
    shapes = ((length,) * 3, (length, 1, 1, length), (1, length, 2, 2))
    plain = [RunPlan(seed, shape) for shape in shapes for seed in range(4)]
    return [*plain, RunPlan(0, (length,) * 2, mixes=2), RunPlan(1, (length,) * 2, mixes=3)]


def distinct_walks(task: Task, lengths: Iterable[int], deadline: Deadline) -> Iterator[RunPlan]:
    """Walks for each length, without shapes that give this task the same input as another."""
    for length in lengths:
        outlines = set()
        for walk in _shapes(length):
            outline = tuple(step.token for step in walk.scaled(5).steps(task, deadline))
            if outline not in outlines:
                outlines.add(outline)
                yield walk


def hunt(claim: Claim, lengths: Sequence[int], deadline: Deadline) -> Mistake | None:
    """A mistake on some walk with runs of these lengths, as short as its shape allows."""
    with suppress(OutOfTimeError):
        for walk in distinct_walks(claim.task, lengths, deadline):
            if mistake := claim.replay(walk.steps(claim.task, deadline), deadline):
                return _shortened(claim, walk, mistake, deadline.at_most(_SHORTENING_SECONDS))
    return None


def sampled_inputs(task: Task) -> list[tuple[int, ...]]:
    """The task's own inputs, which are more tangled than any walk; the shortest first."""
    try:
        return sorted(
            (example.tokens for example in task.sample(_SAMPLE_SIZE, 0).examples), key=len
        )
    except InputError:  # a task of huge inputs refuses to sample them
        return []


def hunt_in_sample(claim: Claim, deadline: Deadline) -> Mistake | None:
    with suppress(OutOfTimeError, StateTooLargeError):
        for tokens in sampled_inputs(claim.task):
            if mistake := claim.replay(claim.task.follow(tokens), deadline):
                return mistake
    return None


def _shortened(claim: Claim, walk: RunPlan, mistake: Mistake, deadline: Deadline) -> Mistake:
    """Bisect the length of the runs."""
    right, wrong = 0, min(max(walk.lengths), mistake.length)
    with suppress(OutOfTimeError):
        while wrong - right > 1:
            middle = (right + wrong) // 2
            steps = walk.scaled(middle).steps(claim.task, deadline, mistake.length)
            if found := claim.replay(steps, deadline):
                mistake, wrong = found, middle
            else:
                right = middle
    return mistake
