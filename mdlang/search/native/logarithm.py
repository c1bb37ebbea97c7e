"""A logarithm that every machine rounds alike, which the C library's is not."""

import math

from mdlang.search.native.jit import bits_float, float_bits, native

_ROOT_HALF = 0x3FE6A09E667F3BCD  # as a float64's bits
_TWO_OVER_LN_2 = 2 / math.log(2)


@native
def log2(number: float) -> float:
    """Of a positive number, to about 1e-11, and exact at powers of 2."""
    bits = float_bits(number)
    twos = bits - _ROOT_HALF >> 52
    near_one = bits_float(bits - (twos << 52))
    odd = (near_one - 1) / (near_one + 1)
    even = odd * odd
    series = 1 + even * (1 / 3 + even * (1 / 5 + even * (1 / 7 + even * (1 / 9 + even / 11))))
    return twos + _TWO_OVER_LN_2 * odd * series
