"""A network's steps on values that are polynomials in k, the number of passes through a loop.

Each result holds for every whole k from 0 to the horizon, which draws in wherever a unit would
change from one piece of its activation to another.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import TypeAlias, cast

from flint import acb, arb, fmpq, fmpq_poly

from mdlang.exact import ACTIVATE, ZERO, Real, ball, hull, rational
from mdlang.network import Activation, Network

Value: TypeAlias = fmpq_poly | arb

_HIGHEST_DEGREE = 4
_LONGEST_BITS = 1024
_BENDS = (-24, -6, 0, 6, 24)  # a sigmoid has no pieces, but faults lie where it turns


def fitted(values: Sequence[Real]) -> fmpq_poly | None:
    """The polynomial, if a spare value bears one out, that has the last of these at k = 0."""
    row = [value for value in values if isinstance(value, fmpq)]
    found, basis = fmpq_poly([]), fmpq_poly([1])
    for order in range(len(row) if len(row) == len(values) else 0):
        if not any(row):
            return found
        found += basis * row[-1]
        basis *= fmpq_poly([order, 1]) / (order + 1)
        row = [after - before for before, after in pairwise(row)]
    return None


class Course:
    def __init__(self, network: Network, horizon: int) -> None:
        self._network = network
        self.horizon = horizon

    def step(self, state: Sequence[Value], inputs: Sequence[int | fmpq]) -> list[Value]:
        """The state after a step. Every unit is computed, since each may bear on the horizon."""
        network = self._network
        before = dict(zip(network.remembered, state, strict=True))
        values: dict[int, Value] = {}
        for index in network.order:
            unit = network.units[index]
            terms: list[Value] = [fmpq_poly([inputs[index]])] if unit.role == "input" else []
            for edge in network.incoming[index]:
                source = (before if edge.recurrent else values)[edge.source]
                terms.append(source * rational(edge.weight))
            if unit.product and terms:
                terms = [reduce(self._times, terms)]
            bias: Value = fmpq_poly([rational(unit.bias) if unit.bias else ZERO])
            values[index] = self._activate(unit.activation, reduce(self._plus, terms, bias))
        return [values[unit] for unit in network.remembered]

    def sign(self, x: fmpq_poly) -> int:
        """Its sign at 0, which it keeps up to the horizon."""
        first = x[0]
        if x.degree() > 0 and not first:
            self.horizon = 0
        elif x.degree() == 1 and (root := -first / x[1]) > 0:
            self.horizon = min(self.horizon, int(root.ceil()) - 1)
        elif x.degree() > 1:
            for zero, _ in cast(list[tuple[acb, int]], x.complex_roots()):
                if zero.imag.contains(0) and not zero.real < 0:
                    last = int(zero.real.lower().fmpq().ceil()) - 1
                    self.horizon = min(self.horizon, max(0, last))
        return int(first > 0) - int(first < 0)

    def enclosed(self, x: Value) -> arb:
        if isinstance(x, arb):
            return x
        if x.degree() > 0:
            self.sign(x.derivative())  # monotone, so its ends bound it
        return hull(x[0], x(self.horizon))

    def _plus(self, x: Value, y: Value) -> Value:
        if isinstance(x, fmpq_poly) and isinstance(y, fmpq_poly):
            return x + y
        return self.enclosed(x) + self.enclosed(y)

    def _times(self, x: Value, y: Value) -> Value:
        if any(isinstance(z, fmpq_poly) and z.is_zero() for z in (x, y)):
            return fmpq_poly([])
        if isinstance(x, fmpq_poly) and isinstance(y, fmpq_poly):
            both = x * y
            short = all(c.height_bits() <= _LONGEST_BITS for c in both.coeffs())
            if short and both.degree() <= _HIGHEST_DEGREE:
                return both
        return self.enclosed(x) * self.enclosed(y)

    def _activate(self, activation: Activation, x: Value) -> Value:
        if isinstance(x, arb) or x.degree() < 1:
            return as_value(ACTIVATE[activation](x if isinstance(x, arb) else x[0]))
        match activation:
            case "linear":
                return x
            case "relu":
                return x * int(self.sign(x) > 0)
            case "step":
                return fmpq_poly([int(self.sign(x) > 0)])
            case "abs":
                return x * self.sign(x)
            case "square":
                return self._times(x, x)
            case "floor":
                return self._floor(x)
            case "mod2":
                return x - 2 * self._floor(x / 2)
            case "mod3":
                return x - 3 * self._floor(x / 3)
            case "sigmoid" | "tanh":
                for bend in _BENDS:
                    self.sign(x - bend)
                return ball(ACTIVATE[activation](self.enclosed(x)))

    def _floor(self, x: fmpq_poly) -> fmpq_poly:
        whole = x[0].floor()
        if (rise := x - x[0]).denom() == 1:
            return rise + whole
        self.sign(x - whole)
        self.sign(x - whole - 1)
        return fmpq_poly([whole])


def as_value(value: Real) -> Value:
    return value if isinstance(value, arb) else fmpq_poly([value])
