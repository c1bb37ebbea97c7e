"""Guess a course from a loop's last passes, and show by induction on k that it is kept."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from flint import arb, fmpq, fmpq_poly

from mdlang.exact import Real, ball, hull
from mdlang.machines.machine import Configuration
from mdlang.specs.machine_task import MachineTask
from mdlang.verifier.claim import Claim
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.pumping.course import Course, Value, fitted

State = tuple[Real, ...]
# What may stand for a unit that follows no polynomial: nothing, a range, or else all numbers.
Looseness = Literal["exact", "bounded", "unbounded"]

FITTED_PASSES = 4  # enough to bear out a square
_DEEPEST_STACK = 2**17
_WIDENINGS = 4
# A leap lands this many passes short of the horizon; more where a unit must settle again.
_SHORT, _SHORT_IF_BOXED = 2, 16
_WORK_OF_A_COURSE = 4


class Leap(NamedTuple):
    """Where it lands after so many `passes`. The pass numbered `horizon` is the course's last."""

    at: Configuration
    state: State
    passes: int
    horizon: int


class Leaper:
    def __init__(self, claim: Claim, task: MachineTask, deadline: Deadline) -> None:
        self._claim, self._task, self._deadline = claim, task, deadline

    def leap(
        self,
        recent: Sequence[tuple[Configuration, State]],
        word: tuple[int, ...],
        most: int,
        looseness: Looseness,
    ) -> Leap | None:
        """`recent` has where machine and network stood after each of the last passes."""
        if len(recent) < FITTED_PASSES:
            return None
        counts = zip(*(at.counters for at, _ in recent), strict=True)
        fits = (fitted([*map(fmpq, values)]) for values in counts)
        counters = [fit for fit in fits if fit is not None]
        state: list[Value] = [
            hull(*values[-2:]) if (exact := fitted(values)) is None else exact
            for values in zip(*(units for _, units in recent), strict=True)
        ]
        at = recent[-1][0]
        for widenings in range(2 * _WIDENINGS if looseness == "unbounded" else _WIDENINGS):
            boxed = any(isinstance(value, arb) for value in state)
            if len(counters) < len(at.counters) or (boxed and looseness == "exact"):
                return None
            course = Course(self._claim.network, most)
            if (followed := self._follow(course, at, counters, state, word)) is None:
                return None
            after, growth = followed
            kept = [
                _carried(course, old, new, gives_up=widenings >= _WIDENINGS)
                for old, new in zip(state, after, strict=True)
            ]
            if all(new is old for new, old in zip(kept, state, strict=True)):
                break
            state = kept
        else:
            return None
        if (passes := course.horizon - (_SHORT_IF_BOXED if boxed else _SHORT)) < FITTED_PASSES:
            return None
        counted = tuple(int(counter(passes)) for counter in counters)
        landed = tuple(value if isinstance(value, arb) else value(fmpq(passes)) for value in state)
        there = Configuration(at.state, counted, _grown(at.stack, growth * passes))
        return Leap(there, landed, passes, course.horizon)

    def _follow(
        self,
        course: Course,
        at: Configuration,
        counters: list[fmpq_poly],
        state: list[Value],
        word: tuple[int, ...],
    ) -> tuple[list[Value], int] | None:
        """The network's state after pass k, and the stack's growth, if the machine keeps course."""
        begun, now = at, counters
        for token in word:
            self._deadline.check(_WORK_OF_A_COURSE * self._claim.work_a_step)
            for guard in self._task.tested(at.state):
                course.sign(_affine(guard.factors, guard.constant, now))
            moves = (way.move for way in self._task.open_ways(at) if way.token == token)
            if (
                move := next(moves, None)
            ) is None or move.target == self._task.dead_end != at.state:
                return None
            now = [_affine(*form, now) for form in move.update] if move.update else now
            at, state = move.after(at), course.step(state, self._claim.vectors[token])
        growth = len(at.stack) - len(begun.stack)
        if (at.state, at.stack) != (begun.state, _grown(begun.stack, growth)):
            return None
        if growth:
            # A pass sees no deeper than its length, so it goes alike while those entries are alike.
            _, topmost = next(groupby(reversed(begun.stack)))
            alike = len(list(topmost))
            if (spare := alike - len(word) - 1) < 0:
                return None
            room = _DEEPEST_STACK - len(begun.stack) if growth > 0 else spare
            course.horizon = min(course.horizon, max(0, room) // abs(growth))
        return (state, growth) if now == [*map(_next, counters)] else None


def _grown(stack: tuple[str, ...], growth: int) -> tuple[str, ...]:
    """With more of its top entry, or fewer entries."""
    return stack + stack[-1:] * growth if growth >= 0 else stack[:growth]


def _affine(factors: Sequence[int], constant: int, counters: Sequence[fmpq_poly]) -> fmpq_poly:
    return sum((f * c for f, c in zip(factors, counters, strict=True)), fmpq_poly([constant]))


def _next(value: fmpq_poly) -> fmpq_poly:
    return value(fmpq_poly([1, 1]))


def _carried(course: Course, old: Value, new: Value, gives_up: bool) -> Value:
    """The old guess itself if a pass bears it out, and else a wider one."""
    if isinstance(old, fmpq_poly):
        if isinstance(new, fmpq_poly) and new == _next(old):
            return old
        old = ball(old[0])
    elif not old.is_finite() or old.contains(course.enclosed(new)):
        return old
    both = hull(old, course.enclosed(new))
    return both + arb(0, "inf" if gives_up else 2 * both.rad())
