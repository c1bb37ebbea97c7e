"""The bounded check: breadth-first through the states of network and task together.

Network states that fall in one cell of a grid are replaced by a box round them all, and a state
inside a box that was reached no later is dropped. If a box is too wide to judge, the search starts
again on a finer grid, and in the end with no grid and more precision. If it runs out of new states,
the boxes are an invariant, and every length is covered.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias, cast

from flint import arb, fmpq

from mdlang.exact import PRECISIONS, Real, ball, hull, precision
from mdlang.parts.split import Held, size_of, state_written
from mdlang.specs.task import StateTooLargeError
from mdlang.verifier.claim import Claim, Mistake
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.extremes import Extremes
from mdlang.verifier.machines.spans import Spans, only_adds
from mdlang.verifier.quotient import Quotient, Trail
from mdlang.verifier.rounding import decimal, encloses
from mdlang.verifier.verdict import Proof, Worst

Box: TypeAlias = tuple[Real, ...]
Cell: TypeAlias = tuple[Hashable, ...]  # the task's key, the machines, each unit's place

# (grid lines to a unit, or None to merge only what is equal; bits of precision)
_RESOLUTIONS = (
    *((2**fineness, PRECISIONS[0]) for fineness in (6, 14, 30)),
    *((None, bits) for bits in PRECISIONS),
)
_MOST_VALUES = 3_000_000  # held at once: this keeps memory under about 1 GB
_BITS_TO_A_VALUE = 512  # a longer number counts as several
_GRID_REACH = 2.0**30


class Exploration:
    """Every input of up to `covered` steps is right. `advance` goes on from where it stopped."""

    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self._quotient = Quotient(claim.task)
        self.covered = 0
        self.closed = False
        self.mistake: Mistake | None = None
        self.obstacle: str | None = None
        self._resolutions = iter(_RESOLUTIONS)
        self._furthest: Extremes | None = None
        self._extremes = Extremes()
        self._restart()

    def _restart(self) -> None:
        self._grid, self._bits = next(self._resolutions)
        self.boxes: dict[Cell, Box] = {}
        self._values_held = 0
        self._extremes = Extremes(gap=self.gap)
        self._search = self._levels()

    @property
    def over(self) -> bool:
        return self.closed or self.mistake is not None or self.obstacle is not None

    @property
    def worst(self) -> Worst | None:
        """Over every input covered; after a restart, from the pass that got furthest."""
        return None if self._claim.numeric or not self._furthest else self._furthest.worst

    @property
    def gap(self) -> float:
        return self._extremes.gap

    def proof(self) -> Proof | None:
        """Once no new state is left: the range of each unit in each state of task and machines."""
        if not self.closed:
            return None
        free, machines = self._claim.split.free, self._claim.split.machines
        names = [free.units[unit].name for unit in free.remembered]
        by_key: dict[tuple[Hashable, tuple[str, ...]], list[Box]] = defaultdict(list)
        for (key, held, *_), box in self.boxes.items():
            by_key[key, tuple(at.state for at in cast(Held, held) or ())].append(box)
        lines = []
        for (key, states), boxes in by_key.items():
            ranges = map(_range_written, names, zip(*boxes, strict=True))
            facts = ", ".join([*map(state_written, machines, states), *ranges])
            lines.append(f"{self._quotient.written(key)}: {facts or 'nothing is remembered'}")
        return Proof(tuple(lines), self.worst)

    def advance(self, bound: int, deadline: Deadline, work: int | None = None) -> None:
        """Go on until `bound` steps are covered, time is up, or `work` more steps were taken."""
        taken = 0
        while not self.over and self.covered < bound and taken != work and deadline.left:
            taken += 1
            deadline.spend(self._claim.split.work)
            try:
                with precision(self._bits):
                    doubtful = next(self._search, None)
            except StateTooLargeError as error:
                self.obstacle = error.message
                return
            if doubtful and (self._grid, self._bits) == _RESOLUTIONS[-1]:
                self.obstacle = f"{self._bits}-bit arithmetic cannot decide step {self.covered + 1}"
            elif doubtful:
                self._restart()

    def _levels(self) -> Iterator[bool]:
        """Pauses after each step, and gives True when a level ends with a step undecided."""
        claim, evaluator = self._claim, self._claim.split.evaluator
        level: list[tuple[Cell, Box, Trail | None]]
        level, depth = [((self._quotient.start, None), evaluator.start, None)], 0
        spans = Spans() if only_adds(claim) else None
        while level:
            arrivals: dict[Cell, Trail] = {}
            doubtful = False
            for (key, before, *_), state, trail in level:
                at = trail.step.state if trail else claim.task.start
                for next_key, step in self._quotient.steps(key, at):
                    held, inputs = claim.split.step(cast(Held, before), step.token)
                    values = evaluator.step(state, inputs)
                    judgement = claim.judge_free(values, step.expected)
                    if judgement.right is False and self._replays(Trail(trail, step)):
                        return
                    if not judgement.right:
                        doubtful = True
                    elif not claim.numeric:
                        self._extremes.note(judgement, step.expected)
                    is_new = spans is None or spans.is_new(step.state, held)
                    if is_new and (cell := self._admit(next_key, held, evaluator.state(values))):
                        arrivals[cell] = Trail(trail, step)
                    if self._values_held > _MOST_VALUES:
                        self.obstacle = f"{len(self.boxes):,} states filled the memory allowed"
                        return
                    yield False
            if doubtful:
                yield True
                return
            depth += 1
            if depth >= self.covered or not arrivals:
                self.covered = max(self.covered, depth)
                self._furthest = replace(self._extremes)
            level = [(cell, self.boxes[cell], trail) for cell, trail in arrivals.items()]
            if level:
                yield False
        self.closed = True

    def _replays(self, trail: Trail) -> bool:
        """A step that is wrong all over a box is wrong on the input that stands for the box."""
        self.mistake = self._claim.replay(trail.steps(self._claim.task), Deadline(math.inf))
        return self.mistake is not None

    def _admit(self, key: Hashable, held: Held, state: Box) -> Cell | None:
        """Take a state into its cell's box. Gives the cell if that is news."""
        cell = (key, held, *[_place(value, self._grid) for value in state])
        box = self.boxes.get(cell)
        if box is not None and all(map(encloses, box, state)):
            return None
        if box is None:
            bits = sum(v.height_bits() if isinstance(v, fmpq) else self._bits for v in state)
            self._values_held += 3 + size_of(held) + len(state) + bits // _BITS_TO_A_VALUE
        self.boxes[cell] = state if box is None else tuple(map(_widened, box, state))
        return cell


def _range_written(name: str, values: Sequence[Real]) -> str:
    exact = sorted({value for value in values if isinstance(value, fmpq) and value.q < 1000})
    if len(exact) <= 4 and all(any(value == known for known in exact) for value in values):
        return f"{name} = " + " or ".join(map(str, exact))
    if not all(abs(ball(value)) < _GRID_REACH for value in values):
        return f"{name} has one of {len(values)} values or ranges"
    low = min(decimal(value, up=False) for value in values)
    return f"{low:g} <= {name} <= {max(decimal(value, up=True) for value in values):g}"


def _widened(old: Real, new: Real) -> Real:
    """A little more than the hull, so that a converging sequence ends up inside it."""
    if encloses(old, new):
        return old
    both = hull(old, new)
    return both + arb(0, both.rad() / 64)


def _place(value: Real, grid: int | None) -> Hashable:
    if isinstance(value, fmpq):
        if grid is None or not value:
            return value.p, value.q
        return int((value * grid).floor())
    middle = float(value)
    if grid is None or not abs(middle) < _GRID_REACH:
        return value.mid().man_exp() if value.is_finite() else None, "ball"
    return int(middle * grid // 1)
