"""The activations that gradients pass through, in float32, and their slopes."""

import math
from collections.abc import Callable
from typing import NamedTuple

from mdlang.compiler.llvm import Value
from mdlang.compiler.lowering import LOWER, polynomial
from mdlang.network import Activation

_FRACTION_BITS, _EXPONENT_BIAS = 23, 127
_ROUNDER = 1.5 * 2.0**_FRACTION_BITS  # adding it leaves the nearest integer in the low bits
_FARTHEST = 25.0  # so that no product of a few results is subnormal, which is slow


def rough_exponential(x: Value) -> Value:
    """To about five digits, for x up to `_FARTHEST`."""
    twos = (x > -_FARTHEST).select(x, -_FARTHEST) * (1 / math.log(2))
    shifted = twos + _ROUNDER
    series = [math.log(2) ** n / math.factorial(n) for n in range(6)]
    scale = ((shifted.reinterpret() + _EXPONENT_BIAS) << _FRACTION_BITS).reinterpret()
    return polynomial(twos - (shifted - _ROUNDER), series) * scale


def _sigmoid(x: Value) -> Value:
    power = rough_exponential((x < _FARTHEST).select(x, _FARTHEST))
    return power / (power + 1.0)


class Smooth(NamedTuple):
    apply: Callable[[Value], Value]
    pull_back: Callable[[Value, Value], Value]  # from its value, and the gradient at that value


SMOOTH: dict[Activation, Smooth] = {
    "linear": Smooth(LOWER["linear"], lambda _, gradient: gradient),
    "relu": Smooth(LOWER["relu"], lambda y, gradient: (y > 0.0).select(gradient, 0.0)),
    "sigmoid": Smooth(_sigmoid, lambda y, gradient: gradient * (y - y * y)),
    "tanh": Smooth(lambda x: _sigmoid(x + x) * 2.0 - 1.0, lambda y, g: g - g * y * y),
}
