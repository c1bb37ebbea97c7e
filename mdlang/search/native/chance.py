"""Random numbers from the workshop's own stream (SplitMix64)."""

import numpy as np

from mdlang.search.genes import PRODUCT
from mdlang.search.native.jit import bit_length, native
from mdlang.search.native.records import Workshop

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@native
def below(shop: Workshop, bound: int) -> int:
    """Uniform in [0, bound), for a bound under 2**31."""
    mixed = shop.stream[0] + _GAMMA
    shop.stream[0] = mixed
    mixed = (mixed ^ mixed >> np.uint64(30)) * _MIX_1
    mixed = (mixed ^ mixed >> np.uint64(27)) * _MIX_2
    return int(np.int64(mixed >> np.uint64(32)) * bound >> 32)


@native
def happens(shop: Workshop, chance: float) -> bool:
    return below(shop, 1 << 30) < chance * (1 << 30)


@native
def geometric(shop: Workshop) -> int:
    """0, 1, 2... with chances 1/2, 1/4, 1/8..."""
    return 16 - bit_length(below(shop, 1 << 16))


@native
def draw_unit(shop: Workshop) -> int:
    product = shop.products and below(shop, 4) == 0
    return int(shop.activation[below(shop, shop.activations)]) + PRODUCT * product
