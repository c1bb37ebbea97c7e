"""Abstract interpretation of task and network together, until no location's region grows.

The regions then hold every configuration that a valid input can reach, and every step out of them
has been judged. That is the proof.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import cast

from flint import fmpq

from mdlang.exact import PRECISIONS, precision
from mdlang.interface.alphabet import Number
from mdlang.machines.machine import Move
from mdlang.specs.machine_task import MachineTask, Way
from mdlang.verifier.claim import Claim
from mdlang.verifier.deadline import Deadline, OutOfTimeError
from mdlang.verifier.extremes import Extremes
from mdlang.verifier.machines.joint import Joint, Location, abstractions
from mdlang.verifier.machines.points import Points, Region
from mdlang.verifier.machines.stores import ImpreciseError
from mdlang.verifier.machines.wording import invariant
from mdlang.verifier.verdict import Proof

_MOST_LOCATIONS = 200_000
_MOST_MEMORIES = 256  # free units with more than these are taken to count
_BOUNDS_TO_A_UNIT_OF_WORK = 3
_Memory = tuple[fmpq, ...]


def prove_machines(claim: Claim, deadline: Deadline, sharp: bool | None = None) -> Proof | None:
    """Through the abstractions that are `sharp`, through the others, or by default through all."""
    task, split = claim.task, claim.split
    if not (split.machines and isinstance(task, MachineTask)):
        return None
    tries = [a for a in abstractions(task.machine, split.machines) if sharp in (None, a.sharp)]
    for abstraction in tries:
        with suppress(ImpreciseError, OutOfTimeError), precision(PRECISIONS[0]):
            limit = deadline if abstraction is tries[-1] else deadline.share(0.7)
            return _Fixpoint(claim, Joint(task, split, abstraction), limit).proof()
    return None


class _Fixpoint:
    def __init__(self, claim: Claim, joint: Joint, deadline: Deadline) -> None:
        self._claim, self._split, self._joint, self._deadline = claim, claim.split, joint, deadline
        self._regions: dict[Location, Region] = {}
        self._waiting: dict[Location, None] = {}
        self._in_context: dict[Hashable, list[Location]] = defaultdict(list)
        self._judged: dict[Hashable, _Memory] = {}
        self._memories: set[_Memory] = set()
        self._extremes = Extremes()
        self._reads_numbers = claim.numeric or bool(claim.split.numbers & claim.split.wanted)
        self._is_affine = claim.numeric and claim.split.is_affine
        self._arrivals: dict[Hashable, _Memory] = {}
        self._work = 1 + len(joint.bounded) // _BOUNDS_TO_A_UNIT_OF_WORK

    def proof(self) -> Proof:
        self._admit(*self._joint.start())
        while self._waiting:
            for location in [*self._waiting]:
                del self._waiting[location]
                self._leave(location)
            for context in self._joint.grown_contexts():
                self._waiting.update(dict.fromkeys(self._in_context[context]))
        reached = {at: region.points() for at, region in self._regions.items()}
        worst = None if self._claim.numeric else self._extremes.worst
        return Proof(invariant(self._joint, self._split, reached), worst)

    def _admit(self, location: Location, points: Points) -> None:
        if region := self._regions.get(location):
            if region.admit(points):
                self._waiting[location] = None
            return
        if len(self._regions) == _MOST_LOCATIONS:
            raise ImpreciseError
        self._regions[location] = Region(self._joint.bounded, points)
        self._waiting[location] = None
        for context in self._joint.contexts(location):
            self._in_context[context].append(location)

    def _leave(self, location: Location) -> None:
        joint, split, points = self._joint, self._split, self._regions[location].points()
        own, *held = joint.configurations(location, next(points.corners()))
        for way in joint.task.open_ways(own):
            self._deadline.check()
            moves = [way.move, *split.moves(held, way.token, is_first=location.memory is None)]
            amounts = [(), *(read.amounts for read in split.reads[way.token])]
            states = tuple(move.target for move in moves)
            token = way.token if joint.abstraction.sharp else None
            for views, moved in joint.after(location, points, moves, amounts):
                for signs, part in joint.cases(states, moved):
                    self._deadline.check(self._work)
                    there = Location(states, views, signs, location.memory, token)
                    memory = self._arrive(there, part, way, moves[1:])
                    self._admit(there._replace(memory=memory), part)

    def _arrive(self, there: Location, points: Points, way: Way, moves: Sequence[Move]) -> _Memory:
        """Where no number is read, all ways in that answer and are fed alike are judged as one."""
        if self._reads_numbers:
            return self._require_right(there, points, way, moves)
        fed = self._split.fed[way.token].items()
        key = there, way.answer, *(move.answer for move in moves), *fed
        if key not in self._arrivals:
            self._arrivals[key] = self._require_right(there, points, way, moves)
        return self._arrivals[key]

    def _require_right(
        self, there: Location, points: Points, way: Way, moves: Sequence[Move]
    ) -> _Memory:
        """Judge a step all over some points. Gives what the free units remember after it.

        Within a location, what they are fed and what is due are affine in the counters. So it is
        enough that the corners are all alike or, if the output is affine too, all right.
        """
        corners = [*points.corners()] if self._reads_numbers else [next(points.corners())]
        cases = []
        for corner in corners:
            own, *held = self._joint.configurations(there, corner)
            inputs = self._split.inputs(held, moves, way.token)
            cases.append((inputs, self._joint.task.expected(own, way)))
        if not self._is_affine and any(case != cases[0] for case in cases):
            raise ImpreciseError
        memories = [self._memory_after(there.memory, *case) for case in cases]
        return memories[0]

    def _memory_after(
        self, memory: _Memory | None, inputs: Sequence[Number], expected: Mapping[int, Fraction]
    ) -> _Memory:
        key = memory, inputs, *expected
        if (after := self._judged.get(key)) is None:
            self._deadline.check(self._split.work)
            evaluator = self._split.evaluator
            values = evaluator.step(evaluator.start if memory is None else memory, inputs)
            judgement = self._claim.judge_free(values, expected)
            state = evaluator.state(values)
            if not judgement.right or not all(isinstance(value, fmpq) for value in state):
                raise ImpreciseError
            after = self._judged[key] = cast(_Memory, state)
            self._memories.add(after)
            if len(self._memories) > _MOST_MEMORIES:
                raise ImpreciseError
            if not self._claim.numeric:
                self._extremes.note(judgement, expected)
        return after
