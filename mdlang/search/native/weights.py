"""Drawing and changing weights, held as the low bits of an edge's gene."""

import math

from mdlang.limits import SEARCH_WEIGHT
from mdlang.search.genes import NEGATIVE, NUMERATOR_SHIFT, SIGN_SHIFT
from mdlang.search.native.genome import ONE, parts
from mdlang.search.native.jit import native
from mdlang.search.native.records import Rng
from mdlang.search.native.rng import below, geometric


@native
def fraction(sign: int, numerator: int, denominator: int) -> int:
    """With the sign of the weight `sign`, and both parts held within bounds."""
    numerator = min(max(numerator, 1), SEARCH_WEIGHT)
    return sign & NEGATIVE | numerator << NUMERATOR_SHIFT | min(max(denominator, 1), SEARCH_WEIGHT)


@native
def _any_sign(rng: Rng) -> int:
    return below(rng, 2) << SIGN_SHIFT


@native
def from_prior(rng: Rng) -> int:
    return fraction(_any_sign(rng), 1 + geometric(rng), 1 + geometric(rng))


@native
def short(rng: Rng) -> int:
    """Mostly 1 or -1, which cost least."""
    kind = below(rng, 8)
    if kind < 3:
        return from_prior(rng)
    if kind == 3:
        return any_size(rng, _any_sign(rng))
    return ONE | _any_sign(rng)


@native
def any_size(rng: Rng, sign: int) -> int:
    """Even among the fractions whose parts have a drawn number of digits."""
    numerator = 1 + below(rng, (2 << below(rng, 4)) - 1)
    return fraction(sign, numerator, 1 + below(rng, (2 << below(rng, 3)) - 1))


@native
def nudged(rng: Rng, weight: int) -> int:
    """One more or less in the numerator or the denominator, or the other sign."""
    numerator, denominator = parts(weight)
    kind, step = below(rng, 5), 2 * below(rng, 2) - 1
    if kind == 0:
        return weight ^ NEGATIVE
    if kind & 1:
        return fraction(weight, numerator + (step if numerator > 1 else 1), denominator)
    return fraction(weight, numerator, denominator + (step if denominator > 1 else 1))


@native
def nearby(rng: Rng, weight: int) -> int:
    """About the same value, with the smaller part drawn afresh."""
    numerator, denominator = parts(weight)
    small, large = min(numerator, denominator), max(numerator, denominator)
    new_small = 1 + below(rng, 2 * small + 1)
    stretch = 0.7 + below(rng, 64) / 90  # 0.7 to 1.4
    new_large = int(large * new_small / small * stretch + 0.5)
    if numerator < denominator:
        return fraction(weight, new_small, new_large)
    return fraction(weight, new_large, new_small)


@native
def times(first: int, second: int) -> int:
    """The product, in lowest terms."""
    numerator = parts(first)[0] * parts(second)[0]
    denominator = parts(first)[1] * parts(second)[1]
    common = math.gcd(numerator, denominator)
    return fraction(first ^ second, numerator // common, denominator // common)


@native
def inverse(weight: int) -> int:
    numerator, denominator = parts(weight)
    return fraction(weight, denominator, numerator)
