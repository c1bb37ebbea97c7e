"""What is conjectured of the states in one location: affine equations, and bounds on some forms.

A region is fitted to samples and weakened by each state that the solver finds outside it. Nothing
here need be sound, since a proof rests only on the solver's last pass over the finished regions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from mdlang.exact import ONE, ZERO, Real, as_rational
from mdlang.verifier.proof.lattice import Lattice
from mdlang.verifier.proof.query import Query, Sum, Term, every
from mdlang.verifier.proof.space import Form, Location, Point, Space, evaluate, single
from mdlang.verifier.rounding import decimal, nearby, simplest_between

# How far past a stray state a bound moves, the first time, the second... Then it is given up.
_SLACKS = (*(fmpq(1, 2**power) for power in (10, 7, 5, 3, 1)), fmpq(2))
_SAMPLE_ERROR = fmpq(1, 2**44)
_LONGEST_SAMPLE_BITS = 300
_LONGEST_FACTOR_BITS = 48
_SMALL_COUNT = 5


@dataclass
class _Bound:
    """`side` times `form` is at most `limit`; a limit of None says nothing."""

    form: Form
    side: int
    whole: bool
    limit: fmpq | None = None
    strict: bool = False
    moves: int = 0

    def move_past(self, value: fmpq, exact: bool) -> None:
        slacks = (ZERO, ZERO) if self.whole else _SLACKS
        if self.moves >= len(slacks):
            self.limit = ZERO if value <= 0 else None
        elif self.whole:
            self.limit = value if value <= _SMALL_COUNT else None
        elif exact and not self.moves and value.height_bits() < 12:
            self.limit = value
        else:
            size = max(ONE, abs(value))
            low = value if exact else value - _SAMPLE_ERROR * size
            self.limit = simplest_between(low, value + slacks[self.moves] * size)
        self.strict = not self.whole and (self.limit != value or not exact)
        self.moves += 1

    def admit(self, value: fmpq) -> bool:
        """Make room for a value, if it has none."""
        if self.limit is None or value < self.limit or (value == self.limit and not self.strict):
            return False
        if value == self.limit:
            self.strict = False
        else:
            self.move_past(value, exact=True)
        return True


class Region:
    def __init__(self, space: Space, location: Location, points: Sequence[Point[Real]]) -> None:
        """The points come in order of the length of the input that reaches them."""
        self._space, self.location = space, location
        rows = [space.columns(point) for point in points]
        short = [[value if _is_short(value) else nearby(value) for value in row] for row in rows]
        guesses = [[value for value in row if isinstance(value, fmpq)] for row in short]
        width = range(len(space.names))
        inexact = [c for c in width if not all(_is_short(row[c]) for row in rows)]
        self._span([*guesses, *([fmpq(c == free) for c in width] for free in inexact)])
        spaced = [c for c in (*space.counters, *space.units) if c not in inexact]
        self._lattices = {
            column: Lattice([row[column] for row in guesses])
            for column in (spaced if space.abstraction.lattices else ())
        }
        table = np.array([[float(value) for value in row] for row in guesses])
        control = location.mode.control
        loose = [*space.unit_forms(), *space.pair_forms(control), *self._residuals(table)]
        forms = dict.fromkeys(loose, False) | dict.fromkeys(space.counter_forms(control), True)
        self._bounds = [_Bound(f, side, whole) for f, whole in forms.items() for side in (-1, 1)]
        for bound in self._bounds:
            values = bound.side * sum(float(f) * table[:, column] for column, f in bound.form)
            at = int(np.argmax(values))
            early = np.max(np.asarray(values)[: len(rows) // 2 + 1])
            if np.max(values) < max(early, 0) + 2:  # or else it seems to grow for ever
                value = bound.side * evaluate(bound.form, guesses[at])
                assert isinstance(value, fmpq)
                bound.move_past(value, all(_is_short(rows[at][c]) for c, _ in bound.form))

    def _span(self, rows: Sequence[Sequence[fmpq]]) -> None:
        """Find the equations that these rows satisfy, each giving a column by earlier ones."""
        space = self._space
        # The last counter comes first, so that a^k reads count = k and not count = n.
        order = [0, *reversed(space.counters), *range(space.counters.stop, len(space.names))]
        reduced, rank = fmpq_mat([[row[column] for column in order] for row in rows]).rref()
        self._basis = [dict(zip(order, row, strict=True)) for row in reduced.tolist()[:rank]]
        pivots = [next(column for column in order if row[column]) for row in self._basis]
        self.equations: dict[int, Form] = {}
        for column in order:
            if column not in pivots and (column in space.counters or column in space.units):
                form = tuple(
                    (p, r[column]) for p, r in zip(pivots, self._basis, strict=True) if r[column]
                )
                if all(factor.height_bits() <= _LONGEST_FACTOR_BITS for _, factor in form):
                    self.equations[column] = form

    def _residuals(self, table: NDArray[np.float64]) -> Iterator[Form]:
        """For each unit that is nearly affine in the counters, what is left over."""
        free = [column for column in self._space.counters if column not in self.equations]
        design = table[:, [0, *free]]
        for form in self._space.unit_forms() if free and len(table) > len(free) + 1 else ():
            if self._follows_counters(form):
                continue
            target = np.asarray(sum(float(factor) * table[:, column] for column, factor in form))
            weights = np.ones(len(table))
            for _ in range(12):  # least absolute error, which disregards the first few steps
                slopes = np.linalg.lstsq(design * weights[:, None], target * weights, rcond=None)[0]
                errors = np.abs(design @ slopes - target)
                weights = 1 / np.sqrt(errors + 1e-9)
            if errors.max() < min(20, np.ptp(target) / 3) and np.abs(slopes).max() < 1e6:
                near = [as_rational(float(slope)) for slope in slopes[1:]]
                simple = [simplest_between(s - fmpq(1, 400), s + fmpq(1, 400)) for s in near]
                yield form + tuple((c, -s) for c, s in zip(free, simple, strict=True) if s)

    def _follows_counters(self, form: Form) -> bool:
        units = self._space.units
        return all(
            column in self.equations and not any(c in units for c, _ in self.equations[column])
            for column, _ in form
            if column in units
        )

    def admit(self, point: Point[fmpq]) -> bool:
        """Weaken the region until it holds a point. Did anything change?"""
        row = [value for value in self._space.columns(point) if isinstance(value, fmpq)]
        rank = len(self._basis)
        if any(evaluate(form, row) != row[column] for column, form in self.equations.items()):
            self._span([*([old[c] for c in range(len(row))] for old in self._basis), row])
        changed = len(self._basis) > rank
        for column, lattice in self._lattices.items():
            changed |= lattice.admit(row[column])
        for bound in self._bounds:
            value = bound.side * evaluate(bound.form, row)
            assert isinstance(value, fmpq)
            changed |= bound.admit(value)
        return changed

    def _stated(self) -> Iterator[tuple[Form, str, fmpq]]:
        """The bounds that say more than the equations and the counters' own bounds do."""
        for bound in self._bounds:
            if bound.limit is None or (not bound.whole and self._follows_counters(bound.form)):
                continue
            relation = ("<" if bound.side > 0 else ">") + ("" if bound.strict else "=")
            yield bound.form, relation, bound.side * bound.limit

    def _spaced(self) -> dict[int, Lattice]:
        """The lattices that say more than the equations do, and than that counters are whole."""
        space = self._space
        return {
            column: lattice
            for column, lattice in self._lattices.items()
            if lattice.spacing
            and not (column in space.counters and space.whole[column - 1] and lattice.spacing == 1)
            and (column not in self.equations or sum(c > 0 for c, _ in self.equations[column]) > 1)
        }

    def holds(self, query: Query, point: Point[Term]) -> str:
        """The formula that a point of this mode is in the region."""

        def term(form: Form) -> Term:
            return self._space.term(query, form, point.counters, point.units)

        return every(
            [
                *(self._space.passes(query, test, point) for test in self.location.tests),
                *(query.compare(term(single(c)), "=", term(f)) for c, f in self.equations.items()),
                *(query.compare(term(form), how, limit) for form, how, limit in self._stated()),
                *(lattice.holds(query, term(single(c))) for c, lattice in self._spaced().items()),
            ]
        )

    def any_point(self, query: Query) -> Point[Term]:
        """Terms for an arbitrary point of the region, with its equations already substituted."""
        space, spaced = self._space, self._spaced()
        counters: list[Term] = [ZERO] * len(space.counters)
        units: list[Term] = []
        for column in reversed(space.counters):
            form = self.equations.get(column)
            value = None if form is None else space.term(query, form, counters, units)
            integral = space.whole[column - 1]
            # A variable keeps the knowledge that k/2 is whole; `holds` ties it to k.
            if value is None and column in spaced:
                value = spaced[column].any_value(query)
            elif value is None or (isinstance(value, Sum) and any(f.q != 1 for _, f in form or ())):
                value = query.variable(integral)
            counters[column - 1] = value
        for column in space.units:
            form = self.equations.get(column)
            if form is not None:
                units.append(space.term(query, form, counters, units))
            else:
                units.append(
                    spaced[column].any_value(query) if column in spaced else query.variable()
                )
        point = Point(self.location.mode, counters, units)
        query.assume(self.holds(query, point))
        return point

    def written(self) -> str:
        space = self._space
        tests = [
            f"{space.written(form)} "
            + (("even", "odd")[value] if how == "mod" else f"{how} {value}")
            for form, how, value in self.location.tests
        ]
        used = {column for form in self.equations.values() for column, _ in form}
        shown = [c for c in self.equations if c in space.units or c <= len(space.machine.counters)]
        facts = [f"{space.names[c]} = {space.written(self.equations[c])}" for c in shown[::-1]]
        for form, how, limit in self._stated():
            columns = {column for column, _ in form if column}
            if columns & {*space.units, *used} and not columns & self.equations.keys():
                number = str(limit) if limit.q < 100 else f"{decimal(limit, how[0] == '<'):g}"
                facts.append(f"{space.written(form)} {how} {number}")
        facts += [lattice.written(space.names[c]) for c, lattice in self._spaced().items()]
        facts = [fact for fact in facts if fact not in tests]
        return f"{', '.join([space.mode_written(self.location.mode), *tests])}: " + (
            ", ".join(facts) or "any state"
        )


def _is_short(value: Real) -> bool:
    return isinstance(value, fmpq) and value.height_bits() <= _LONGEST_SAMPLE_BITS
