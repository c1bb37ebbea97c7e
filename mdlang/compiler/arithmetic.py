"""One unit of one network in float64: plainly, or with a bound on how far rounding has moved it.

A bounded value has a radius. A unit whose total is whole has none, and only checks that the total
stays under 2^53. `doubt` is 0 until a check fails, or a value comes within its radius of a jump,
and NaN from then to the end of the sequence.

Round a loop of several units a rigorous radius grows at every step, though in a fitted network the
true error dies away. So where nothing jumps, the radius of such a network is signed: it is an error
several times rounding's own, of random sign, carried forward as the true one is.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from mdlang.compiler.llvm import FLOATS, Function, Value, Variable
from mdlang.compiler.lowering import LOWER
from mdlang.compiler.schedule import JUMPS, Kind, Operation, Schedule, as_float
from mdlang.network import Activation

Checks = Literal["none", "whole", "rigorous", "signed"]
EPSILON = 2.0**-52  # twice the most that one operation rounds by
_WHOLE = 2.0**52
# Values and weights are kept in a range where no radius overflows, or underflows to 0.
_LARGEST, _LEAST_RADIUS, _LEAST_WEIGHT = 1e150, 1e-150, 1e-120
_SIGNED_ROUNDING, _SIGNED_MARGIN = 4.0, 16.0
_SATURATED = 400.0  # past this, sigmoid and tanh are within the least radius of their limits
_SIGN_AND_FRACTION, _ONE_BITS = -(2**63) + 2**52 - 1, 0x3FF << 52


def checks_for(schedule: Schedule) -> Checks:
    rounded = [op for op in schedule.operations if not op.kind.whole]
    if all(schedule.scales[op.unit] for op in schedule.operations) and not rounded:
        return "whole"
    in_loops = sum(schedule.scales[unit] is None for unit in schedule.remembered)
    jumps = any(op.kind.activation in JUMPS for op in rounded)
    return "signed" if in_loops > 1 and not jumps else "rigorous"


class Constants(NamedTuple):
    """What differs between operations of one kind, besides their edges."""

    bias: float
    denominator: float
    rounding: float  # of the total, over the sum of its terms' sizes
    salt: float  # sets this unit's random errors apart from others'

    @staticmethod
    def of(operation: Operation) -> "Constants":
        bias, terms = as_float(operation.bias), len(operation.sources)
        rounding = EPSILON * (terms * (3 if operation.kind.product else 1) + 3)
        ratios = [*operation.weights, *([operation.bias] if operation.bias[0] else [])]
        if not operation.kind.whole and any(abs(as_float(r)) < _LEAST_WEIGHT for r in ratios):
            rounding = math.nan
        salt = 1 + (operation.unit + 1) * math.e % 1
        return Constants(bias, float(operation.denominator), rounding, salt)


class Held(NamedTuple):
    value: Value
    radius: Value


class Total(NamedTuple):
    """`size` is the sum of the terms' magnitudes, which only a sum keeps."""

    value: Value
    radius: Value
    size: Value


class Arithmetic:
    """Emits the same operations in the same order, whichever kernel asks."""

    def __init__(self, code: Function, checks: Checks) -> None:
        self.code, self.checks = code, checks
        self.has_radii = checks in ("rigorous", "signed")
        self.zero = code.constant(FLOATS, 0.0)
        self.doubt = Variable(self.zero)
        self._noise = self.zero

    def require(self, holds: Value) -> None:
        self.doubt.set(holds.select(self.doubt.get(), math.nan))

    def carried(self, slope: Value) -> Value:
        """What a radius is multiplied by."""
        return slope if self.checks == "signed" else abs(slope)

    def reach(self, radius: Value) -> Value:
        """How far from a value its truth may lie."""
        return abs(radius) * _SIGNED_MARGIN if self.checks == "signed" else radius

    def rounding(self, amount: Value) -> Value:
        return amount * self._noise if self.checks == "signed" else amount

    def begin(self, kind: Kind) -> Total:
        return Total(self.code.constant(FLOATS, 1.0 if kind.product else -0.0), *[self.zero] * 2)

    def add(self, kind: Kind, total: Total, source: Held, weight: Value) -> Total:
        term, radius, size = source.value * weight, total.radius, total.size
        value = total.value * term if kind.product else total.value + term
        if self.checks != "none" and not kind.product:
            size += abs(term)
        if self.has_radii and not kind.whole:
            own = source.radius * self.carried(weight)
            if kind.product:
                is_zero = _is_zero(total.value, radius) | _is_zero(term, own)
                radius = self.carried(total.value) * own + (self.carried(term) + own) * radius
                radius += is_zero.select(0.0, _LEAST_RADIUS)
            else:
                radius += own
        return Total(value, radius, size)

    def finish(
        self,
        kind: Kind,
        total: Total,
        bias: Value,
        denominator: Value,
        rounding: Value,
        salt: Value,
    ) -> Held:
        """The last four are the operation's `Constants`."""
        x, name = total.value + bias, kind.activation
        if self.checks == "none":
            return Held(LOWER[name](x), self.zero)
        size = (abs(total.value) if kind.product else total.size) + abs(bias)
        if self.checks == "signed":
            bits = (size.reinterpret() << 43) + (salt.reinterpret() << 12)
            bits = bits & _SIGN_AND_FRACTION | _ONE_BITS
            self._noise = bits.reinterpret() * _SIGNED_ROUNDING
        if kind.whole:
            self.require((size * size if name == "square" else size) < _WHOLE)
            if name in _ON_WHOLE:
                return Held(_ON_WHOLE[name](x, denominator), self.zero)
            x = x / denominator
            radius = self.rounding(abs(x) * EPSILON)
        else:
            self.require(size + rounding < _LARGEST)
            is_zero = _is_zero(size, total.radius)
            radius = total.radius + self.rounding(
                is_zero.select(0.0, size * rounding + _LEAST_RADIUS)
            )
        value = LOWER[name](x)
        return Held(value, _RADIUS[name](self, Held(x, radius), value))


def _is_zero(value: Value, radius: Value) -> Value:
    return value.equals(0.0) & radius.equals(0.0)


def _whole_modulo(base: float) -> Callable[[Value, Value], Value]:
    return lambda total, d: total - (total / (d * base)).floor() * (d * base)


def _unscaled(name: Activation) -> Callable[[Value, Value], Value]:
    return lambda total, _: LOWER[name](total)


# From a whole total and its denominator, the value times its scale. Under 2^52 no quotient of
# whole numbers is rounded up to the next whole number.
_ON_WHOLE: dict[Activation, Callable[[Value, Value], Value]] = {
    "linear": _unscaled("linear"),
    "relu": _unscaled("relu"),
    "square": _unscaled("square"),
    "floor": lambda total, denominator: (total / denominator).floor(),
    "step": _unscaled("step"),
    "mod2": _whole_modulo(2.0),
    "mod3": _whole_modulo(3.0),
    "abs": _unscaled("abs"),
}
_Radius = Callable[[Arithmetic, Held, Value], Value]


def _square(sums: Arithmetic, x: Held, value: Value) -> Value:
    sums.require(value < _LARGEST)
    own = _is_zero(*x).select(0.0, value * EPSILON + _LEAST_RADIUS)
    return (sums.carried(x.value) * 2.0 + x.radius) * x.radius + sums.rounding(own)


def _step(sums: Arithmetic, x: Held, _: Value) -> Value:
    sums.require((abs(x.value) > x.radius) | x.radius.equals(0.0))
    return sums.zero


def _floor(sums: Arithmetic, x: Held, _: Value) -> Value:
    sums.require((x.value - x.radius).floor().equals((x.value + x.radius).floor()))
    return sums.zero


def _modulo(base: float) -> _Radius:
    def radius(sums: Arithmetic, x: Held, value: Value) -> Value:
        _floor(sums, Held(x.value / base, x.radius / base), value)
        return x.radius + value * EPSILON

    return radius


def _squashed(slope_at: Callable[[Value], Value]) -> _Radius:
    """Over a reach of up to 1/2, the slope of either curve grows by less than 1 + 4 * reach."""

    def radius(sums: Arithmetic, x: Held, value: Value) -> Value:
        reach = sums.reach(x.radius)
        near = x.radius * (slope_at(value) + abs(value) * (8 * EPSILON)) * (reach * 4.0 + 1.0)
        far = (abs(x.value) - reach > _SATURATED).select(0.0, 2.0)
        own = _is_zero(*x).select(0.0, abs(value) * (8 * EPSILON) + _LEAST_RADIUS)
        return (reach < 0.5).select(near, far) + sums.rounding(own)

    return radius


# From a total with its radius, and the activation's value: that value's radius.
_RADIUS: dict[Activation, _Radius] = {
    "linear": lambda _, x, __: x.radius,
    "relu": lambda sums, x, _: (x.value + sums.reach(x.radius) <= 0.0).select(0.0, x.radius),
    "sigmoid": _squashed(lambda y: y - y * y),
    "square": _square,
    "floor": _floor,
    "step": _step,
    "tanh": _squashed(lambda y: y * y * -1.0 + 1.0),
    "mod2": _modulo(2.0),
    "mod3": _modulo(3.0),
    "abs": lambda sums, x, _: x.radius * sums.carried((x.value < 0.0).select(-1.0, 1.0)),
}
