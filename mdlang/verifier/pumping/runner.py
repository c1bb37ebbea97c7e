"""Exact runs of machine and network together, which leap over the passes that follow one course."""

from typing import NamedTuple, cast

from mdlang.machines.machine import Configuration
from mdlang.specs.machine_task import MachineTask
from mdlang.verifier.claim import Claim, Mistake, Run
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.pumping.leap import FITTED_PASSES, Leaper, Looseness, State
from mdlang.verifier.quotient import steps_from

_STRIDES = (1, 2, 3, 6)  # passes taken as one, for units that count modulo 2 or 3
_PASSES_TO_LEAP_IN = 48
_MOST_PLAIN_PASSES = 30_000  # where no leap is found: a loop given more than this is given up
_MOST_LEAPS = 24
_PAST = 3  # passes after a course ends at which a loop is also left
_COPIED_FOR_A_UNIT_OF_WORK = 4_000  # entries of a stack


class Joint(NamedTuple):
    """Where machine and network stand after the `runs`."""

    at: Configuration
    state: State
    runs: tuple[Run, ...] = ()


class Turn(NamedTuple):
    """A place worth leaving a loop at, after so many `passes`; None where the task ends it."""

    joint: Joint
    passes: int | None


class WrongError(Exception):
    def __init__(self, mistake: Mistake) -> None:
        super().__init__()
        self.mistake = mistake


class Runner:
    """Raises WrongError at a step that is certainly wrong. Those leapt over are not judged."""

    def __init__(self, claim: Claim, task: MachineTask, deadline: Deadline) -> None:
        self._claim, self._task, self._deadline = claim, task, deadline
        self._guards = {state: task.tested(state) for state in task.ways}
        self._leaper = Leaper(claim, task, deadline)
        self.start = Joint(task.start, claim.evaluator.start)

    def situation(self, at: Configuration) -> tuple[object, ...]:
        """All that decides which moves are open."""
        values = [guard.at(at.counters) for guard in self._guards[at.state]]
        return at.state, at.stack[-1:], *[(value > 0) - (value < 0) for value in values]

    def repeat(self, joint: Joint, word: tuple[int, ...], most: int) -> list[Turn]:
        """Read a word up to `most` times, until the situation changes. The last turn is the end."""
        begun, done, leaps = joint, 0, 0
        recent: list[Joint] = []
        turns: list[Turn] = []
        near = range(0)
        while done < most and (len(recent) < _PASSES_TO_LEAP_IN or most <= _MOST_PLAIN_PASSES):
            if (after := self._pass(joint, word, begun.runs, done)) is None:
                return [*turns, Turn(joint, None)]
            joint, done = after, done + 1
            if self.situation(joint.at) != self.situation(begun.at):
                return [*turns, Turn(joint, None)]
            if done in near:
                turns.append(Turn(joint, done))
            if len(recent) == _PASSES_TO_LEAP_IN:
                continue
            recent.append(joint)
            if done < near.stop or len(recent) % FITTED_PASSES or leaps == _MOST_LEAPS:
                continue
            for stride in _STRIDES:
                looseness = _looseness(len(recent), most)
                fitted = [(at, state) for at, state, _ in recent[::-stride][:FITTED_PASSES][::-1]]
                room = (most - done) // stride
                if leap := self._leaper.leap(fitted, word * stride, room, looseness):
                    last = done + stride * (leap.horizon + 1)
                    near = range(last, last + stride + _PAST)
                    done, leaps, recent = done + stride * leap.passes, leaps + 1, []
                    joint = Joint(leap.at, leap.state, (*begun.runs, Run(word, done)))
                    break
        return [*(turn for turn in turns if turn.passes != done), Turn(joint, done)]

    def _pass(
        self, joint: Joint, word: tuple[int, ...], before: tuple[Run, ...], done: int
    ) -> Joint | None:
        claim, (at, state, _) = self._claim, joint
        for read, token in enumerate(word, 1):
            self._deadline.check(claim.work_a_step + len(at.stack) // _COPIED_FOR_A_UNIT_OF_WORK)
            step = next((s for s in steps_from(self._task, at) if s.token == token), None)
            if step is None:
                return None
            values = claim.evaluator.step(state, claim.vectors[token])
            judgement = claim.judge(values, step.expected)
            if judgement.right is False:
                last = [Run(word, done), Run(word[:read], 1)]
                runs = (*before, *([Run(word, done + 1)] if read == len(word) else last))
                raise WrongError(Mistake(runs, step.expected, judgement))
            at, state = cast(Configuration, step.state), claim.evaluator.state(values)
        return Joint(at, state, (*before, Run(word, done + 1)))


def _looseness(passes: int, most: int) -> Looseness:
    """What is known of a unit is given up only once every stride has had its try."""
    if passes == _PASSES_TO_LEAP_IN and most > _MOST_PLAIN_PASSES:
        return "unbounded"
    return "exact" if passes <= FITTED_PASSES * max(_STRIDES) else "bounded"
