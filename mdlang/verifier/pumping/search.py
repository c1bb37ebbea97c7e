"""Which loops to repeat, where to leave them, and how to shorten what is found."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from mdlang.exact import PRECISIONS, precision
from mdlang.machines.machine import Configuration
from mdlang.specs.machine_task import MachineTask
from mdlang.verifier.claim import Claim, Mistake, Run
from mdlang.verifier.deadline import Deadline, OutOfTimeError
from mdlang.verifier.pumping.runner import Joint, Runner, WrongError
from mdlang.verifier.quotient import steps_from

_FAR = 10**15  # the most passes that a loop is given, unless the task ends it
_ENDLESS = 10**30
_MOST_LOOPS_IN_A_ROW = 6
_MOST_TURNS = 12
_LOOP_SEARCH = 150  # configurations
_DEEPEST_SEEN = 32  # entries of the stack, in that search


class _Start(NamedTuple):
    """A place to search from, reached by the `plan`, which has this many `loops`."""

    joint: Joint
    plan: tuple[Run, ...]
    loops: int


def pump(claim: Claim, counts: Sequence[int], deadline: Deadline) -> Mistake | None:
    """A mistake after some loops. They are left where their course changes, and at these counts."""
    if not isinstance(claim.task, MachineTask):
        return None
    search = _Search(claim, claim.task, counts, deadline)
    with precision(PRECISIONS[0]), suppress(OutOfTimeError):
        try:
            search.run(deadline.share(0.7))
        except WrongError as wrong:
            search.shorten(wrong.mistake)
    return search.mistake


class _Search:
    def __init__(
        self, claim: Claim, task: MachineTask, counts: Sequence[int], deadline: Deadline
    ) -> None:
        self._task, self._runner = task, Runner(claim, task, deadline)
        # A count is the task's, which may be a step or two ahead of the passes.
        self._lengths = sorted({count + off for count in counts for off in (-2, -1, 0, 1)})
        self._known: dict[object, list[tuple[int, ...]]] = {}
        self._plan: list[Run] = []
        self.mistake: Mistake | None = None

    def run(self, deadline: Deadline) -> None:
        waiting = deque([_Start(self._runner.start, (), 0)])
        while waiting:
            start = waiting.popleft()
            for joint, plan in self._around(start):
                for word in self._loops(joint.at) if start.loops < _MOST_LOOPS_IN_A_ROW else ():
                    deadline.check()
                    if joint is not start.joint or not plan or plan[-1].word != word:
                        waiting += self._turns(_Start(joint, plan, start.loops), word)

    def _around(self, start: _Start) -> list[tuple[Joint, tuple[Run, ...]]]:
        """Each situation that single steps lead to, by the shortest way."""
        found, seen = [(start.joint, start.plan)], {self._runner.situation(start.joint.at)}
        for joint, plan in found:
            for step in steps_from(self._task, joint.at):
                self._plan = [*plan, Run((step.token,), 1)]
                after = self._runner.repeat(joint, (step.token,), 1)[-1].joint
                if (situation := self._runner.situation(after.at)) not in seen:
                    seen.add(situation)
                    found.append((after, tuple(self._plan)))
        return found

    def _turns(self, start: _Start, word: tuple[int, ...]) -> Iterator[_Start]:
        forced = len(steps_from(self._task, start.joint.at)) == 1 and len(word) == 1
        longest = (
            _ENDLESS if forced else max([_FAR, *(4 * count for count in start.joint.at.counters)])
        )
        for most in [longest] if forced else [longest, *self._lengths]:
            self._plan = [*start.plan, Run(word, most)]
            turns = self._runner.repeat(start.joint, word, most)
            if not forced and most == longest:
                turns[_MOST_TURNS:-1] = []
            else:
                del turns[:-1]
            for joint, passes in turns:
                plan = (*start.plan, Run(word, _ENDLESS if passes is None else passes))
                yield _Start(joint, plan, start.loops + (not forced))

    def _loops(self, at: Configuration) -> list[tuple[int, ...]]:
        """A shortest way back for each first token, and the tokens that only push or pop."""
        if (situation := self._runner.situation(at)) not in self._known:
            at = at._replace(stack=at.stack[-_DEEPEST_SEEN:])
            words = (self._way_back(at, step.token) for step in steps_from(self._task, at))
            piling = [
                (token,)
                for token, move, _ in self._task.open_ways(at)
                if move.target == at.state
                and (move.stack.pop or (at.stack and move.stack.push == at.stack[-1:]))
            ]
            self._known[situation] = sorted(dict.fromkeys([*piling, *filter(None, words)]), key=len)
        return self._known[situation]

    def _way_back(self, home: Configuration, first: int) -> tuple[int, ...] | None:
        waiting: list[tuple[Configuration, tuple[int, ...]]] = [(home, ())]
        seen: set[object] = set()
        for at, word in waiting:
            for step in steps_from(self._task, at):
                after = cast(Configuration, step.state)
                if not word and step.token != first:
                    continue
                if (place := (after.state, after.stack)) == (home.state, home.stack):
                    return (*word, step.token)
                if place not in seen and len(seen) < _LOOP_SEARCH:
                    seen.add(place)
                    waiting.append((after, (*word, step.token)))
        return None

    def shorten(self, mistake: Mistake) -> None:
        """Bisect the passes of each loop in turn. The last goes on until the fault shows."""
        self.mistake, plan = mistake, self._plan
        for place, (word, most) in enumerate(plan):
            last = place == len(plan) - 1
            if most == _ENDLESS and not last:
                continue
            right, bad = 0, min(most, self.mistake.length)
            while bad - right > 1:
                # Small counts come first, and then the count's size is found before its digits.
                middle = min((right + bad) // 2, 16 * right + 1)
                if self._fails([*plan[:place], Run(word, middle), *plan[place + 1 :]]):
                    bad = middle
                else:
                    right = middle
            plan[place] = Run(word, bad)

    def _fails(self, plan: Sequence[Run]) -> bool:
        joint = self._runner.start
        try:
            for word, most in plan:
                joint = self._runner.repeat(joint, word, most)[-1].joint
        except WrongError as wrong:
            if self.mistake is None or wrong.mistake.length < self.mistake.length:
                self.mistake = wrong.mistake
            return True
        return False
