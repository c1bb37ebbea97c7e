"""The meaning of a network: exact real arithmetic.

A value is a rational while it can be, and an Arb ball that encloses it once it is irrational or
too long. A ball that straddles a jump gives a ball over both sides, so every result is a true
enclosure, and it is for the caller to see that one is too wide to decide anything. Balls are
computed at the precision that `precision` sets.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias, cast

from flint import arb, ctx, fmpq

from mdlang.network import Activation, Network, Reading, Weight

Real: TypeAlias = fmpq | arb
RATIONAL_BITS = 4096
PRECISIONS = (128, 1024, 8192)
ZERO, HALF, ONE = fmpq(0), fmpq(1, 2), fmpq(1)


def precision(bits: int) -> AbstractContextManager[object]:
    return cast(AbstractContextManager[object], ctx.workprec(bits))


def rational(weight: Weight) -> fmpq:
    return fmpq(weight.sign * weight.numerator, weight.denominator)


def as_rational(number: Fraction | Decimal | float) -> fmpq:
    """The same number, with no rounding."""
    return fmpq(*number.as_integer_ratio())


def as_fraction(value: Real) -> Fraction:
    """A rational as it is, and a ball as the float at its middle."""
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    return Fraction(float(value))


def ball(value: Real) -> arb:
    return value if isinstance(value, arb) else arb(value)


def hull(first: Real, second: Real) -> arb:
    return ball(first).union(ball(second))


def capped(value: Real) -> Real:
    """A value as a unit holds it: a ball if it is too long a rational, and 0 as a rational."""
    if isinstance(value, fmpq):
        return arb(value) if value.height_bits() > RATIONAL_BITS else value
    return ZERO if value.is_zero() else value


def _rising(function: Callable[[arb], arb], x: Real, least: fmpq) -> arb:
    """A rising function into (least, 1), taken at the ends, which keeps wide balls tight."""
    x = ball(x)
    if not x.is_finite():
        return hull(least, ONE)
    return function(x) if x.rad() < 1e-12 else hull(function(x.lower()), function(x.upper()))


def _logistic(x: arb) -> arb:
    if x > 0:
        return 1 / (1 + (-x).exp())
    power = x.exp()
    return power / (1 + power)


def _sigmoid(x: Real) -> Real:
    return HALF if x == 0 else _rising(_logistic, x, ZERO)


def _tanh(x: Real) -> Real:
    return ZERO if x == 0 else _rising(arb.tanh, x, -ONE)


def _relu(x: Real) -> Real:
    if x > 0:
        return x
    return ZERO if x <= 0 else hull(ZERO, ball(x).upper())


def _step(x: Real) -> Real:
    if x > 0:
        return ONE
    return ZERO if x <= 0 else hull(ZERO, ONE)


def _floor(x: Real) -> Real:
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    if not abs(x) < arb(2) ** RATIONAL_BITS:
        return hull(x - 1, x)
    low, high = x.lower().floor(), x.upper().floor()
    whole = low.unique_fmpz() if low == high else None
    return hull(low, high) if whole is None else fmpq(whole)


def _modulo(base: int) -> Callable[[Real], Real]:
    def remainder(x: Real) -> Real:
        turns = _floor(x / base)
        return x - base * turns if isinstance(turns, fmpq) else hull(ZERO, fmpq(base))

    return remainder


ACTIVATE: dict[Activation, Callable[[Real], Real]] = {
    "linear": lambda x: x,
    "relu": _relu,
    "sigmoid": _sigmoid,
    "square": lambda x: x * x,
    "floor": _floor,
    "step": _step,
    "tanh": _tanh,
    "mod2": _modulo(2),
    "mod3": _modulo(3),
    "abs": lambda x: x if x >= 0 else -x if x <= 0 else hull(ZERO, ball(x).abs_upper()),
}


def _fed(x: Real | int | Fraction) -> Real:
    return fmpq(x.numerator, x.denominator) if type(x) is Fraction else ZERO + cast(Real, x)


class Evaluator:
    """Steps a network. A state is the values of `network.remembered`."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.start: tuple[Real, ...] = (ZERO,) * len(network.remembered)
        # One list holds a step's values and, after them, the state before it.
        slot = {unit: len(network.units) + n for n, unit in enumerate(network.remembered)}
        self._plan = [
            (
                index,
                (unit := network.units[index]).role == "input",
                unit.product,
                [
                    (slot[edge.source] if edge.recurrent else edge.source, rational(edge.weight))
                    for edge in network.incoming[index]
                ],
                rational(unit.bias) if unit.bias else None,
                ACTIVATE[unit.activation],
            )
            for index in network.order
        ]

    def step(self, state: Sequence[Real], inputs: Sequence[Real | int | Fraction]) -> list[Real]:
        """Every unit's value, given the state and the inputs in the network's order."""
        count = len(self.network.units)
        values: list[Real] = [*[ZERO] * count, *state]
        for index, is_input, product, edges, bias, activate in self._plan:
            total: Real = _fed(inputs[index]) if is_input else ONE if product and edges else ZERO
            if product:
                for source, weight in edges:
                    total *= weight * values[source]
            else:
                for source, weight in edges:
                    total += weight * values[source]
            if bias is not None:
                total += bias
            values[index] = capped(activate(total))
        return values[:count]

    def state(self, values: Sequence[Real]) -> tuple[Real, ...]:
        return tuple([values[unit] for unit in self.network.remembered])

    def read(self, values: Sequence[Real]) -> list[Real]:
        """The chance of each output symbol; of 0 and 1 for a single output; or the raw numbers."""
        units = self.network.output_units
        return READ[self.network.reading](values[units.start : units.stop])


def _shares(masses: list[Real]) -> list[Real]:
    total: Real = sum(masses, ZERO)
    if total == 0:
        return [fmpq(1, len(masses))] * len(masses)
    if not total > 0:
        return [hull(ZERO, ONE)] * len(masses)
    return [ZERO if mass == 0 else mass / total for mass in masses]


def _one_chance(outputs: Sequence[Real]) -> list[Real]:
    (x,) = outputs
    return [ONE if x <= 0 else _relu(1 - _relu(x)), ONE if x >= 1 else _at_most_one(_relu(x))]


def _at_most_one(x: Real) -> Real:
    return x if x <= 1 else hull(ball(x).lower(), ONE)


READ: dict[Reading, Callable[[Sequence[Real]], list[Real]]] = {
    "normalised": lambda outputs: _shares([_relu(x) for x in outputs]),
    "softmax": lambda outputs: _shares([ball(x).exp() for x in outputs]),
    "binary": _one_chance,
    "numeric": list,
}
