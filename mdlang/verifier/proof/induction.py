"""One attempt at a proof, through one abstraction.

It succeeds on a whole pass in which z3 shows, for the start and for every region, that each open
move leads into some region and leaves the outputs correct. That pass is the proof.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from mdlang.exact import ONE, ZERO, Real
from mdlang.machines.machine import Affine, Compare, Guard
from mdlang.specs.machine_task import Due, Way
from mdlang.specs.stacks import EMPTY, allows
from mdlang.verifier.claim import Claim
from mdlang.verifier.deadline import OutOfTimeError
from mdlang.verifier.proof.curves import Curves, Knots, fresh_knots
from mdlang.verifier.proof.outputs import FAULTS, exact_softmax
from mdlang.verifier.proof.query import Query, Term, every, negated, some
from mdlang.verifier.proof.region import Region
from mdlang.verifier.proof.solver import Solver, UndecidedError
from mdlang.verifier.proof.space import Location, Mode, Point, Space, affine_form
from mdlang.verifier.proof.symbolic import SymbolicStep

_MOST_LOCATIONS = 600
_MOST_SHARPENINGS = 40
_MOST_WEAKENINGS = 400


class SuspectError(Exception):
    """The invariant admits a wrong output."""


class _Passage(NamedTuple):
    """A move out of a location (None is the start), and the top of the stack after its pop."""

    location: Location | None
    way: Way
    uncovered: str


class _Goal(NamedTuple):
    """What to look for after a passage: an output past a limit, or with neither, an escape."""

    most_illegal: fmpq | None = None
    least_legal: fmpq | None = None


class Induction:
    def __init__(
        self,
        claim: Claim,
        space: Space,
        solver: Solver,
        samples: Mapping[Location, Sequence[Point[Real]]],
    ) -> None:
        self._claim, self._space, self._solver = claim, space, solver
        self._task = space.task
        self.strays: list[Sequence[fmpq]] = []  # the counters of each state that broke a guess
        self.regions: dict[Location, Region] = {}
        for location, points in samples.items():
            solver.deadline.check()
            self.regions[location] = Region(space, location, points)
        self._knots: defaultdict[tuple[_Passage, bool], Knots] = defaultdict(fresh_knots)

    def prove(self) -> None:
        """Returns only on a proof; else raises SuspectError, UndecidedError or OutOfTimeError."""
        wrong = _Goal(self._claim.tolerance, self._claim.tolerance)
        weakenings, before = 0, -1
        while weakenings > before:
            before = weakenings
            for passage in self._passages():
                while point := self._find(passage, _Goal()):
                    self.strays.append(point.counters)
                    self._admit(point)
                    if (weakenings := weakenings + 1) > _MOST_WEAKENINGS:
                        raise UndecidedError
                if point := self._find(passage, wrong):
                    self.strays.append(point.counters)
                    raise SuspectError

    def tightest(self, limits: Sequence[fmpq], illegal: bool) -> fmpq:
        """Of ever looser limits on the illegal or legal chances, the first that the proof bears."""
        left = list(limits)
        with suppress(UndecidedError, OutOfTimeError):
            for passage in self._passages():
                while left and self._find(
                    passage, _Goal(left[0], None) if illegal else _Goal(None, left[0])
                ):
                    del left[0]
            if left:
                return left[0]
        return self._claim.tolerance

    def _passages(self) -> Iterator[_Passage]:
        for location in [None, *self.regions]:
            control, top, _ = location.mode if location else (self._task.start.state, EMPTY, ())
            # Loops come first, so that a region has settled before it is carried on.
            for way in sorted(self._task.ways[control], key=lambda way: way.move.target != control):
                if allows(way.move.guard, top):
                    popped = way.move.stack.pop and top != EMPTY
                    for uncovered in sorted(self._space.under[top]) if popped else [top]:
                        yield _Passage(location, way, uncovered)

    def _admit(self, point: Point[fmpq]) -> None:
        location = self._space.location(point)
        if location not in self.regions and len(self.regions) < _MOST_LOCATIONS:
            self.regions[location] = Region(self._space, location, [point])
        elif location not in self.regions or not self.regions[location].admit(point):
            raise UndecidedError

    def _find(self, passage: _Passage, goal: _Goal) -> Point[fmpq] | None:
        """A state after a passage that meets a goal, or None if there is certainly none."""
        network, escape = self._claim.network, goal == _Goal()
        wanted = network.remembered if escape else network.output_units
        knots = self._knots[passage, escape]
        sharpenings, closely = 0, False
        while True:
            query = Query()
            before = self._source(query, passage.location)
            query.assume(self._holds(query, passage.way.move.guard, before))
            inputs = self._claim.vectors[passage.way.token]
            step = SymbolicStep(query, network, before.units, inputs, knots, wanted)
            units = [step.values[unit] for unit in network.remembered]
            after = self._after(query, passage, before, units)
            counters, state = ([*map(query.rational, terms)] for terms in after[1:])
            if escape:
                formula = self._escapes(query, Point(after.mode, counters, state))
            else:
                formula = self._is_wrong(
                    query, goal, passage.way, after, step.values, step.curves if closely else None
                )
            model = self._solver.find(query, formula)
            if model is None:
                return None
            if network.reading == "softmax" and not escape and not closely:
                closely = True
            elif sharpenings == _MOST_SHARPENINGS or not step.curves.sharpen(model):
                values = [[term.at(model) for term in terms] for terms in (counters, state)]
                return Point(after.mode, *values)
            sharpenings += 1

    def _source(self, query: Query, location: Location | None) -> Point[Term]:
        if location is not None:
            return self.regions[location].any_point(query)
        mode = Mode(self._task.start.state, EMPTY, ())
        return Point(mode, [ZERO] * len(self._space.counters), self._claim.evaluator.start)

    def _affine(self, query: Query, affine: Affine, at: Point[Term]) -> Term:
        return self._space.term(query, affine_form(affine), at.counters, ())

    def _holds(self, query: Query, guard: Guard, at: Point[Term]) -> str:
        if not allows(guard, at.mode.top):
            return "false"
        return every(self._passes(query, test, at) for test in guard if isinstance(test, Compare))

    def _passes(self, query: Query, test: Compare, at: Point[Term]) -> str:
        value = self._affine(query, test.form, at)
        if test.relation == "!=":
            return negated(query.compare(value, "="))
        return query.compare(value, test.relation)

    def _after(
        self, query: Query, passage: _Passage, before: Point[Term], units: Sequence[Term]
    ) -> Point[Term]:
        space, (token, move, _) = self._space, passage.way
        own, (pop, push) = len(self._task.machine.counters), move.stack
        forgets = move.target == self._task.dead_end
        counters = [self._affine(query, form, before) for form in move.update]
        counters = [ZERO] * own if forgets else counters or list(before.counters[:own])
        for tally, value in zip(space.tallies, before.counters[own:], strict=False):
            counters.append(tally.after(query, value, token))
        for code, value in zip(space.codes, before.counters[len(counters) :], strict=True):
            under = code.uncover(query, value, before.mode.top, space.under)
            if pop:
                code.uncover(query, under, passage.uncovered, space.under)
            kept = ZERO if forgets else under if pop else value
            counters.append(code.pushed(query, kept, push[0]) if push else kept)
        history = (*before.mode.history, token)[-space.abstraction.history :]
        top = push[0] if push else EMPTY if forgets else passage.uncovered
        return Point(
            Mode(move.target, top, history if space.abstraction.history else ()), counters, units
        )

    def _escapes(self, query: Query, point: Point[Term]) -> str:
        homes = []
        for location, region in self.regions.items():
            if location.mode == point.mode:
                self._solver.deadline.check()
                homes.append(region.holds(query, point))
        return negated(some(homes))

    def _is_wrong(
        self,
        query: Query,
        goal: _Goal,
        way: Way,
        after: Point[Term],
        values: Sequence[Term],
        curves: Curves | None,
    ) -> str:
        network = self._claim.network
        said = [values[unit] for unit in network.output_units]
        targets = self._task.due[after.mode.control]
        if self._claim.numeric:
            return some(self._is_off(query, due, after, said[0]) for due in targets)
        legal = defaultdict(lambda: "false", {} if way.answer is None else {way.answer: "true"})
        for target, _, guard in targets:
            assert isinstance(target, int)
            legal[target] = some([legal[target], self._holds(query, guard, after)])
        outputs = (
            exact_softmax(query, said, legal, curves)
            if curves
            else FAULTS[network.reading](query, said, legal)
        )
        faults = [] if goal.most_illegal is None else [outputs.illegal_over(goal.most_illegal)]
        if (least := goal.least_legal) is not None:
            faults.append(outputs.legal_under(least, least == self._claim.tolerance))
        return some(faults)

    def _is_off(self, query: Query, due: Due, after: Point[Term], said: Term) -> str:
        assert isinstance(due.target, Affine)
        error = query.linear([(ONE, said), (-ONE, self._affine(query, due.target, after))])
        faults = FAULTS["numeric"](query, [error], {0: "true"})
        return every([self._holds(query, due.guard, after), faults.illegal_over(ZERO)])
