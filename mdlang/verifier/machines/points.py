"""Sets of counters' values: the points of a lattice that lie within linear limits.

A set is the image of whole-numbered parameters, so equations and congruences are kept exactly.
Limits are projected by Fourier-Motzkin elimination, which may keep too many points, never too few.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from flint import fmpz_mat

from mdlang.machines.machine import Affine

Limits: TypeAlias = frozenset[Affine]  # each is at least 0
Range: TypeAlias = tuple[int | None, int | None]

_MOST_LIMITS = 48
_CACHED = 20_000
_EXACT_MOVES = 2  # of a bound, before it is widened to one of these:
_THRESHOLDS = (1, 0, -1)


class Points(NamedTuple):
    """Each counter is a form of the `dimension` parameters, which keep within the `limits`."""

    counters: tuple[Affine, ...]
    dimension: int = 0
    limits: Limits = frozenset()

    def of_parameters(self, form: Affine) -> Affine:
        """A form of the counters, as a form of the parameters."""
        factors, constant = [0] * self.dimension, form.constant
        for weight, (own, shift) in zip(form.factors, self.counters, strict=True):
            if weight:
                factors = [old + weight * new for old, new in zip(factors, own, strict=True)]
                constant += weight * shift
        return Affine(tuple(factors), constant)

    def mapped(self, update: Iterable[Affine]) -> "Points":
        return self._replace(counters=tuple(map(self.of_parameters, update)))

    def where(self, form: Affine, sign: int) -> "Points | None":
        """Those at which a form has this sign. None if there is certainly none."""
        factors, constant = self.of_parameters(form)
        if not any(factors):
            return self if (constant > 0) - (constant < 0) == sign else None
        if sign:
            limit = Affine(tuple(sign * factor for factor in factors), sign * constant - 1)
            return _within(self.counters, self.dimension, [*self.limits, limit])
        step, rows = _aligned(factors, [*self.counters, *self.limits])
        if constant % step:
            return None
        rows = [Affine(own[1:], shift - own[0] * (constant // step)) for own, shift in rows]
        width = len(self.counters)
        return _within(tuple(rows[:width]), self.dimension - 1, rows[width:])

    def range(self, form: Affine) -> Range:
        """Bounds on a form. None is no bound."""
        factors, constant = self.of_parameters(form)
        low, high = _range(factors, self.limits) if any(factors) else (0, 0)
        return None if low is None else low + constant, None if high is None else high + constant

    def corners(self) -> Iterator[tuple[int, ...]]:
        """Points of the lattice, maybe outside the limits, whose affine hull holds the set."""
        yield tuple(counter.constant for counter in self.counters)
        for n in range(self.dimension):
            yield tuple(counter.constant + counter.factors[n] for counter in self.counters)


def _within(counters: tuple[Affine, ...], dimension: int, limits: list[Affine]) -> Points | None:
    tight = _tightened(limits)
    if tight is None or _projected(tight, 0) is None:
        return None
    return Points(counters, dimension, tight)


def _aligned(factors: Sequence[int], forms: Iterable[Affine]) -> tuple[int, list[Affine]]:
    """Euclid's algorithm: new parameters, in which `factors` give a multiple of the first alone."""
    forms = list(forms)
    lead, *rows = matrix = [list(factors), *(list(form.factors) for form in forms)]
    for column in range(1, len(lead)):
        while lead[column]:
            times = lead[0] // lead[column]
            for row in matrix:
                row[0], row[column] = row[column], row[0] - times * row[column]
    return lead[0], [Affine(tuple(r), f.constant) for r, f in zip(rows, forms, strict=True)]


def _tightened(limits: Iterable[Affine]) -> Limits | None:
    """In lowest terms, rounded to whole numbers. None if one can never hold."""
    tightest: dict[tuple[int, ...], int] = {}
    for factors, constant in limits:
        if step := math.gcd(*factors):
            line = tuple(factor // step for factor in factors)
            tightest[line] = min(constant // step, tightest.get(line, constant // step))
        elif constant < 0:
            return None
    simplest = sorted(tightest, key=lambda line: (sum(map(abs, line)), line))[:_MOST_LIMITS]
    return frozenset(Affine(line, tightest[line]) for line in simplest)


@lru_cache(_CACHED)
def _projected(limits: Limits, kept: int) -> Limits | None:
    """What the limits imply for the first `kept` parameters. None if they contradict each other."""
    if not limits or len(next(iter(limits)).factors) == kept:
        return limits
    rows = [Affine(own[:-1], shift) for own, shift in limits if not own[-1]]
    for low, low_shift in (limit for limit in limits if limit.factors[-1] > 0):
        for high, high_shift in (limit for limit in limits if limit.factors[-1] < 0):
            p, q = -high[-1], low[-1]
            both = (p * x + q * y for x, y in zip(low[:-1], high[:-1], strict=True))
            rows.append(Affine(tuple(both), p * low_shift + q * high_shift))
    tight = _tightened(rows)
    return None if tight is None else _projected(tight, kept)


@lru_cache(_CACHED)
def _range(factors: tuple[int, ...], limits: Limits) -> Range:
    step, rows = _aligned(factors, limits)
    ends = _projected(frozenset(rows), 1)
    if ends is None:
        return 0, 0  # no point is left, so any range holds them all
    by_side = {side: -side * shift * step for (side,), shift in ends}
    low, high = by_side.get(1), by_side.get(-1)
    return (low, high) if step > 0 else (high, low)


class Region:
    """A growing set: the least lattice that holds what it admits, and bounds on some `forms`.

    A bound that keeps moving is widened, so a region grows only finitely often.
    """

    def __init__(self, forms: Sequence[Affine], first: Points) -> None:
        self._forms = forms
        first = self._pinned(first)
        self._origin = next(first.corners())
        self._basis = self._spanning([], first)
        self._floors = self._floors_of(first)
        self._moves = [0] * len(self._floors)

    def admit(self, points: Points) -> bool:
        """Whether it had to grow."""
        points = self._pinned(points)
        basis = self._spanning(self._basis, points)
        has_grown, self._basis = basis != self._basis, basis
        for n, (old, new) in enumerate(zip(self._floors, self._floors_of(points), strict=True)):
            if old is not None and (new is None or new < old):
                self._moves[n] += 1
                if new is not None and self._moves[n] > _EXACT_MOVES:
                    new = next((floor for floor in _THRESHOLDS if floor <= new), None)
                self._floors[n], has_grown = new, True
        return has_grown

    def points(self) -> Points:
        steps = [tuple(row[n] for row in self._basis) for n in range(len(self._origin))]
        lattice = Points(tuple(map(Affine, steps, self._origin)), len(self._basis))
        sides = ((lattice.of_parameters(form), side) for form in self._forms for side in (1, -1))
        limits = _tightened(
            Affine(tuple(side * factor for factor in factors), side * constant - floor)
            for ((factors, constant), side), floor in zip(sides, self._floors, strict=True)
            if floor is not None
        )
        return lattice._replace(limits=limits or frozenset())

    def _floors_of(self, points: Points) -> list[int | None]:
        """The least value of each form, and of its negative."""
        ranges = map(points.range, self._forms)
        return [end for low, high in ranges for end in (low, None if high is None else -high)]

    def _pinned(self, points: Points) -> Points:
        """Bounds that meet are an equation."""
        for form in self._forms if points.limits else ():
            low, high = points.range(form)
            if low is not None and low == high:
                points = points.where(form._replace(constant=form.constant - low), 0) or points
        return points

    def _spanning(self, basis: list[list[int]], points: Points) -> list[list[int]]:
        if not self._origin:
            return []
        rows = [[x - o for x, o in zip(at, self._origin, strict=True)] for at in points.corners()]
        reduced = fmpz_mat([*basis, *rows]).hnf().tolist()
        return [[*map(int, row)] for row in reduced if any(row)]
