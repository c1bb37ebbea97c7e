"""Putting guesses to the verifier, and choosing the one to tell."""

import heapq
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import cast

from msgspec import structs

from mdlang.config import tasks
from mdlang.exact import PRECISIONS, precision
from mdlang.explanation.behaviour import Behaviour
from mdlang.explanation.guesses import FEWEST_STEPS_HELD, Guess, automaton_guess, guesses
from mdlang.explanation.learning import MOST_STATES_UNPROVED
from mdlang.machines.machine import Configuration
from mdlang.network import Network
from mdlang.specs.task import as_written
from mdlang.verifier import Verdict
from mdlang.verifier.claim import Claim
from mdlang.verifier.deadline import Deadline, OutOfTimeError
from mdlang.verifier.driver import Verification

# A pattern that holds for this many steps says more than the large automaton that is exact.
_CONVINCING_STEPS = 9
_MOST_CORRECTIONS = 6
_LONGEST_HINT = 300
_SAME_CHANCE = 0.01
_SECONDS_ASIDE = 2.0  # for what only adds to a refutation


@dataclass(frozen=True)
class Judged:
    """`loosely` is the verdict at the guess's own threshold, where only a leak refutes it.

    A refuted counting pattern holds while no variable is above `up_to`.
    """

    guess: Guess
    verdict: Verdict
    loosely: Verdict | None = None
    up_to: int | None = None

    @property
    def steps_held(self) -> float:
        found = (self.loosely or self.verdict).counterexample
        return found.length - 1 if found else math.inf

    @property
    def has_the_chances(self) -> bool:
        """Whether the guess gives what the network says, and not only what it allows."""
        gap = self.verdict.gap
        return self.verdict.verdict == "proved" and gap is not None and gap < _SAME_CHANCE


@dataclass(frozen=True)
class Judge:
    """`settled` is a task with the verdict that the network already has on it."""

    network: Network
    tolerance: float
    deadline: Deadline
    settled: tuple[tasks.TaskSettings, Verdict] | None = None

    def verdict(
        self, settings: tasks.TaskSettings, tolerance: float, most: float = math.inf
    ) -> Verdict:
        """It takes at `most` so many seconds, and leaves some time to what follows."""
        if self.settled:
            known, verdict = self.settled
            if verdict.tolerance == tolerance and _language(known) == _language(settings):
                return verdict
        claim = Claim(self.network, settings.build(), as_written(tolerance))
        return Verification(claim, None, prove=True).run(self.deadline.share(0.9).at_most(most))

    def best(self, behaviour: Behaviour) -> Judged | None:
        tried: list[Judged] = []
        for guess in guesses(behaviour, self.tolerance):
            if any(_language(guess.settings) == _language(each.guess.settings) for each in tried):
                continue
            judged = self._corrected(guess, behaviour)
            is_proved = (judged.loosely or judged.verdict).verdict == "proved"
            if judged.steps_held < FEWEST_STEPS_HELD or (_is_large(judged.guess) and not is_proved):
                continue
            tried.append(judged)
            holds = judged.verdict.verdict != "refuted" or judged.steps_held == math.inf
            if (holds and not judged.guess.allows_anything) or not self.deadline.left:
                break
            if guess.pattern and judged.steps_held >= _CONVINCING_STEPS:
                break
        best = max(tried, key=_merit, default=None)
        counts = best and best.guess.kind == "counting" and behaviour.alphabet.predicts
        if best and counts and best.verdict.counterexample:
            return replace(best, up_to=self._count_up(best.guess))
        return best

    def _corrected(self, guess: Guess, behaviour: Behaviour) -> Judged:
        """An automaton is learned again with each counterexample, while that is short."""
        first = latest = self._judged(guess)
        hints: list[tuple[int, ...]] = []
        while guess.automaton and len(hints) < _MOST_CORRECTIONS:
            found = (latest.loosely or latest.verdict).counterexample
            if not found or found.length > _LONGEST_HINT:
                break
            hints.append(tuple(map(behaviour.alphabet.tokens.index, found.input)))
            again = automaton_guess(behaviour, guess.threshold, hints)
            if not again or again.settings == latest.guess.settings:
                break
            latest = self._judged(again)
        return latest if latest.steps_held == math.inf else first

    def _judged(self, guess: Guess) -> Judged:
        verdict = self.verdict(guess.settings, self.tolerance)
        if not verdict.counterexample or guess.threshold <= self.tolerance:
            return Judged(guess, verdict)
        loosely = self.verdict(guess.settings, guess.threshold, _SECONDS_ASIDE)
        further = loosely.counterexample
        if further and further.length <= verdict.counterexample.length:
            return Judged(guess, verdict)
        return Judged(guess, verdict, loosely)

    def _count_up(self, guess: Guess) -> int | None:
        """Runs every string of the pattern, in order of its largest variable, to a mistake."""
        assert guess.pattern
        task = guess.settings.build()
        claim = Claim(self.network, task, as_written(self.tolerance))
        deadline, order = self.deadline.at_most(_SECONDS_ASIDE), count()
        waiting = [(0, 0, step, claim.evaluator.start) for step in task.steps(task.start)]
        largest = 0
        with suppress(OutOfTimeError), precision(PRECISIONS[0]):
            while waiting:
                largest, _, step, state = heapq.heappop(waiting)
                deadline.check(claim.work_a_step)
                values = claim.evaluator.step(state, claim.vectors[step.token])
                if not claim.judge(values, step.expected).right:
                    break
                for after in task.steps(step.state):
                    variables = cast(Configuration, after.state).counters[:-1]
                    entry = max(variables), -1 - next(order), after, claim.evaluator.state(values)
                    heapq.heappush(waiting, entry)
        return largest - 1 if largest > max(guess.pattern.least, 1) else None


def _is_large(guess: Guess) -> bool:
    return guess.automaton is not None and len(guess.automaton.states) > MOST_STATES_UNPROVED


def _merit(judged: Judged) -> tuple[bool, bool, float]:
    convinces = bool(judged.guess.pattern) and judged.steps_held >= _CONVINCING_STEPS
    holds = judged.steps_held == math.inf and not judged.guess.allows_anything
    return convinces or holds, judged.verdict.verdict != "refuted", judged.steps_held


def _language(settings: tasks.TaskSettings) -> tasks.TaskSettings:
    """A task without its chances, on which no verdict depends."""
    match settings:
        case tasks.Counting():
            return structs.replace(settings, stop=0.5)
        case tasks.Dyck():
            return structs.replace(settings, pairs=tuple(sorted(settings.pairs)), nest=0.25)
        case tasks.Automaton():
            rows = tuple(row[:3] for row in settings.transitions)
            return structs.replace(settings, transitions=rows)
        case tasks.Addition():
            return tasks.Addition()
    return settings
