"""The sigmoid and the exponential, each held between tangents and chords.

Both are convex and rising at and below 0, and only that half is needed. More lines are added where
a model strays from the curve.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from flint import fmpq

from mdlang.exact import ACTIVATE, ONE, ZERO, Real, ball
from mdlang.verifier.proof.query import Query, Sum, Term, every, literal
from mdlang.verifier.proof.solver import Model
from mdlang.verifier.rounding import enclosure

# For each curve of a query, in order, the points at or below 0 where it is pinned.
Knots: TypeAlias = defaultdict[int, set[fmpq]]

_KNOTS_TO_A_UNIT = 32
_LAST_KNOT = fmpq(-60)
_CURVE_BITS = 22
_CLOSE_ENOUGH = fmpq(1, 2**11)


class Curve(NamedTuple):
    height: Callable[[fmpq], Real]
    slope: Callable[[Real], Real]  # at a given height


SIGMOID = Curve(ACTIVATE["sigmoid"], lambda y: y * (1 - y))
EXPONENTIAL = Curve(lambda x: ball(x).exp() if x else ONE, lambda y: y)


def fresh_knots() -> Knots:
    return defaultdict(lambda: {ZERO, fmpq(-2), fmpq(-6), fmpq(-16)})


class Curves:
    def __init__(self, query: Query, knots: Knots) -> None:
        self._query, self._knots = query, knots
        self._drawn: dict[tuple[Curve, str], tuple[Sum, Sum]] = {}

    def height(self, curve: Curve, at_most_zero: Term) -> Sum:
        x = self._query.rational(at_most_zero)
        if (key := (curve, x.text())) not in self._drawn:
            y = self._query.variable()
            bounds = _under_chords_over_tangents(curve, sorted(self._knots[len(self._drawn)]))
            self._query.assume(bounds.format(x=x.text(), y=y.text()))
            self._drawn[key] = x, y
        return self._drawn[key][1]

    def sharpen(self, model: Model) -> bool:
        """Add knots round each point of a model that is off its curve. Was there any to add?"""
        added = False
        for number, ((curve, _), (place, height)) in enumerate(self._drawn.items()):
            x = max(place.at(model), _LAST_KNOT)
            true = curve.height(x)
            if not abs(ball(true) - height.at(model)) < true * _CLOSE_ENOUGH:
                scaled = x * _KNOTS_TO_A_UNIT
                near = {fmpq(end, _KNOTS_TO_A_UNIT) for end in (scaled.floor(), scaled.ceil())}
                near = {min(knot, ZERO) for knot in near}
                added |= not near <= self._knots[number]
                self._knots[number] |= near
        return added


def ends(value: Real) -> tuple[fmpq, fmpq]:
    low, high = (value, value) if isinstance(value, fmpq) else enclosure(value, _CURVE_BITS)
    assert low is not None and high is not None
    return low, high


@cache
def _tangent(curve: Curve, knot: fmpq) -> str:
    """Under the tangent all along x <= 0, though its slope is rounded."""
    height = curve.height(knot)
    gentle, steep = ends(curve.slope(height))
    at_knot = ends(height)[0] + (steep - gentle) * knot
    return f"(>= {{y}} (+ {literal(at_knot - steep * knot)} (* {literal(steep)} {{x}})))"


@cache
def _chord(curve: Curve, left: fmpq, right: fmpq) -> str:
    """Over the curve between two knots, and level with its left end beyond that one."""
    low, high = (ends(curve.height(knot))[1] for knot in (left, right))
    slope = (high - low) / (right - left)
    line = f"(+ {literal(low - slope * left)} (* {literal(slope)} {{x}}))"
    return (
        f"(ite (<= {{x}} {literal(left)}) (<= {{y}} {literal(low)}) "
        f"(or (> {{x}} {literal(right)}) (<= {{y}} {line})))"
    )


def _under_chords_over_tangents(curve: Curve, knots: Sequence[fmpq]) -> str:
    top = f"(<= {{y}} {literal(ends(curve.height(ZERO))[1])})"
    chords = [_chord(curve, left, right) for left, right in pairwise(knots)]
    return every(["(> {y} 0.0)", top, *(_tangent(curve, knot) for knot in knots), *chords])
