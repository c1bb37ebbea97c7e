"""Exact runs of machine and network together, which leap over the passes that follow one course."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from flint import arb, fmpq, fmpq_poly

from mdlang.exact import Real, ball, hull
from mdlang.specs.machine import Configuration, Machine
from mdlang.verifier.claim import Claim, Mistake, Run
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.pumping.course import Course, Value, fitted
from mdlang.verifier.quotient import steps_from

_FITTED_PASSES = 4  # enough to bear out a square
_STRIDES = (1, 2, 3, 6)  # passes taken as one, for units that count modulo 2 or 3
_PASSES_TO_LEAP_IN = 60
_MOST_PLAIN_PASSES = 30_000  # where no leap is found: a loop given more than this is given up
_MOST_LEAPS = 24
_WIDENINGS = 4
_PAST = 3  # passes after a course ends at which a loop is also left
# A leap lands this many passes short of the horizon; more where a unit must settle again.
_SHORT, _SHORT_IF_BOXED = 2, 16
_WORK_OF_A_COURSE = 4


class Joint(NamedTuple):
    """Where machine and network stand after the `runs`."""

    at: Configuration
    state: tuple[Real, ...]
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

    def __init__(self, claim: Claim, machine: Machine, deadline: Deadline) -> None:
        self._claim, self._machine, self._deadline = claim, machine, deadline
        self._guards = {control: machine.guards(control) for control in list(machine.moves_from)}
        self.start = Joint(machine.start, claim.evaluator.start)

    def situation(self, at: Configuration) -> tuple[object, ...]:
        """All that decides which moves are open."""
        values = [guard.at(at.counters) for guard in self._guards[at.control]]
        return at.control, at.stack[-1:], *[(value > 0) - (value < 0) for value in values]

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
            if done >= near.stop and not len(recent) % _FITTED_PASSES and leaps < _MOST_LEAPS:
                for stride in _STRIDES:
                    if leap := self._leap(
                        recent[::-stride][::-1], word * stride, (most - done) // stride
                    ):
                        landed, passes, horizon = leap
                        last = done + stride * (horizon + 1)
                        near = range(last, last + stride + _PAST)
                        done, leaps, recent = done + stride * passes, leaps + 1, []
                        joint = landed._replace(runs=(*begun.runs, Run(word, done)))
                        break
        return [*(turn for turn in turns if turn.passes != done), Turn(joint, done)]

    def _pass(
        self, joint: Joint, word: tuple[int, ...], before: tuple[Run, ...], done: int
    ) -> Joint | None:
        claim, (at, state, _) = self._claim, joint
        for read, token in enumerate(word, 1):
            self._deadline.check(claim.work_a_step)
            step = next((s for s in steps_from(self._machine, at) if s.token == token), None)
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

    def _leap(
        self, recent: Sequence[Joint], word: tuple[int, ...], most: int
    ) -> tuple[Joint, int, int] | None:
        """Guess a course from the last passes, and show by induction on k that it is kept.

        Gives where it lands, after how many passes, and the last pass that keeps the course.
        """
        if len(recent := recent[-_FITTED_PASSES:]) < _FITTED_PASSES:
            return None
        counts = zip(*(joint.at.counters for joint in recent), strict=True)
        counters = [fitted([*map(fmpq, values)]) for values in counts]
        if any(counter is None for counter in counters):
            return None
        state: list[Value] = [
            hull(*values[-2:]) if (exact := fitted(values)) is None else exact
            for values in zip(*(joint.state for joint in recent), strict=True)
        ]
        at = recent[-1].at
        for _ in range(_WIDENINGS):
            course = Course(self._claim.network, most)
            after = self._follow(course, at, cast(list[fmpq_poly], counters), state, word)
            if after is None:
                return None
            kept = [_carried(course, old, new) for old, new in zip(state, after, strict=True)]
            if all(new is old for new, old in zip(kept, state, strict=True)):
                break
            state = kept
        else:
            return None
        boxed = any(isinstance(value, arb) for value in state)
        if (passes := course.horizon - (_SHORT_IF_BOXED if boxed else _SHORT)) < _FITTED_PASSES:
            return None
        at = at._replace(counters=tuple(int(cast(fmpq_poly, c)(passes)) for c in counters))
        landed = tuple(value if isinstance(value, arb) else value(fmpq(passes)) for value in state)
        return Joint(at, landed), passes, course.horizon

    def _follow(
        self,
        course: Course,
        at: Configuration,
        counters: list[fmpq_poly],
        state: list[Value],
        word: tuple[int, ...],
    ) -> list[Value] | None:
        """The network's state after pass k, if the machine's is then its own for k + 1."""
        begun, now = at, counters
        for token in word:
            self._deadline.check(_WORK_OF_A_COURSE * self._claim.work_a_step)
            for guard in self._guards[at.control]:
                course.sign(_affine(guard.factors, guard.constant, now))
            ways = (m for m in self._machine.open_moves(at) if m.token == token and m.target)
            if (move := next(ways, None)) is None:
                return None
            now = [_affine(*form, now) for form in move.update] if move.update else now
            at, state = move.after(at), course.step(state, self._claim.vectors[token])
        returns = (at.control, at.stack) == (begun.control, begun.stack)
        return state if returns and now == [*map(_next, counters)] else None


def _affine(factors: Sequence[int], constant: int, counters: Sequence[fmpq_poly]) -> fmpq_poly:
    return sum((f * c for f, c in zip(factors, counters, strict=True)), fmpq_poly([constant]))


def _next(value: fmpq_poly) -> fmpq_poly:
    return value(fmpq_poly([1, 1]))


def _carried(course: Course, old: Value, new: Value) -> Value:
    """The old guess itself if a pass bears it out, and else a wider one."""
    if isinstance(old, fmpq_poly):
        if isinstance(new, fmpq_poly) and new == _next(old):
            return old
        old = ball(old[0])
    elif old.contains(course.enclosed(new)):
        return old
    both = hull(old, course.enclosed(new))
    return both + arb(0, 2 * both.rad())
