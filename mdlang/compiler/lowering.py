"""The activations in float64, for both tiers.

Exponentials and logarithms are written out, and not taken from the system's maths library, so that
they run on whole vectors and give the same bits everywhere.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce

from mdlang.compiler.llvm import Value
from mdlang.network import Activation

_FRACTION_BITS = 52
_EXPONENT_BIAS = 1023
# Adding this rounds a small double to an integer, which then sits in the low bits.
_ROUNDER = 1.5 * 2.0**_FRACTION_BITS
_ROUNDER_BITS = 0x4338000000000000
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
# ln 2 in two parts; the first has so few digits that its multiples are exact.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_LEAST_EXPONENT = -708.0


def polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """Estrin's scheme, whose chain of dependent operations is short."""
    terms = [x.code.constant(x.code.floats, coefficient) for coefficient in coefficients]
    while len(terms) > 1:
        pairs = [terms[n] + terms[n + 1] * x for n in range(0, len(terms) - 1, 2)]
        terms, x = pairs + terms[2 * len(pairs) :], x * x
    return terms[0]


def _exponential_parts(x: Value) -> tuple[Value, Value]:
    """For x <= 0, a power of two s and a small q with exp(x) = s + s*q; s is 0 on underflow."""
    underflows = x < _LEAST_EXPONENT
    x = underflows.select(0.0, x)
    shifted = x * (1 / math.log(2)) + _ROUNDER
    twos = shifted - _ROUNDER
    rest = x - twos * _LN2_HIGH - twos * _LN2_LOW
    series = polynomial(rest, [1 / math.factorial(n) for n in range(2, 14)])
    scale = ((shifted.reinterpret() + _EXPONENT_BIAS) << _FRACTION_BITS).reinterpret()
    return underflows.select(0.0, scale), rest + rest * rest * series


def exponential(x: Value) -> Value:
    """For x <= 0."""
    scale, small = _exponential_parts(x)
    return scale + scale * small


def softmax_masses(outputs: Sequence[Value]) -> list[Value]:
    largest = reduce(lambda first, second: (first > second).select(first, second), outputs)
    return [exponential(output - largest) for output in outputs]


def _sigmoid(x: Value) -> Value:
    power = exponential(abs(x) * -1.0)
    return (x < 0.0).select(power, 1.0) / (power + 1.0)


def _tanh(x: Value) -> Value:
    scale, small = _exponential_parts(abs(x) * -2.0)
    less_one = scale * small + (scale - 1.0)
    return (x < 0.0).select(less_one, less_one * -1.0) / (less_one + 2.0) + 0.0


def _modulo(base: float) -> Callable[[Value], Value]:
    return lambda x: x - (x / base).floor() * base


def exponent(x: Value) -> Value:
    """floor(log2 x), for x >= 1."""
    return _as_float((x.reinterpret() >> _FRACTION_BITS) - _EXPONENT_BIAS)


def _as_float(small_integers: Value) -> Value:
    return (small_integers + _ROUNDER_BITS).reinterpret() - _ROUNDER


def log2(chance: Value) -> Value:
    """For 0 < chance <= 1."""
    bits = (chance * 2.0**64).reinterpret()  # scaled, so that none is subnormal
    twos = (bits - _SQRT_HALF_BITS) >> _FRACTION_BITS
    near_one = (bits - (twos << _FRACTION_BITS)).reinterpret()
    ratio = (near_one - 1.0) / (near_one + 1.0)
    series = polynomial(ratio * ratio, [2 / math.log(2) / n for n in range(1, 17, 2)])
    return _as_float(twos - 64) + ratio * series


LOWER: dict[Activation, Callable[[Value], Value]] = {
    "linear": lambda x: x,
    "relu": lambda x: (x <= 0.0).select(0.0, x),
    "sigmoid": _sigmoid,
    "square": lambda x: x * x,
    "floor": Value.floor,
    "step": lambda x: (x > 0.0).select(1.0, 0.0),
    "tanh": _tanh,
    "mod2": _modulo(2.0),
    "mod3": _modulo(3.0),
    "abs": abs,
}
