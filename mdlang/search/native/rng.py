"""Random numbers by SplitMix64."""

import numpy as np

from mdlang.search.genes import PRODUCT_FLAG
from mdlang.search.native.jit import bit_length, native
from mdlang.search.native.records import Rng, Workspace

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@native
def below(rng: Rng, bound: int) -> int:
    """Uniform in [0, bound), for a bound under 2**31."""
    mixed = rng.state[0] + _GAMMA
    rng.state[0] = mixed
    mixed = (mixed ^ mixed >> np.uint64(30)) * _MIX_1
    mixed = (mixed ^ mixed >> np.uint64(27)) * _MIX_2
    return int(np.int64(mixed >> np.uint64(32)) * bound >> 32)


@native
def happens(rng: Rng, chance: float) -> bool:
    return below(rng, 1 << 30) < chance * (1 << 30)


@native
def one_in(rng: Rng, ways: int) -> int:
    """1 with a chance of 1 in `ways`, and else 0."""
    return int(below(rng, ways) == ways - 1)


@native
def geometric(rng: Rng) -> int:
    """0, 1, 2... with chances 1/2, 1/4, 1/8..."""
    return 16 - bit_length(below(rng, 1 << 16))


@native
def draw_unit(work: Workspace) -> int:
    product = work.space.products and below(work.rng, 4) == 0
    activation = work.space.activation[below(work.rng, work.space.activations)]
    return int(activation) + PRODUCT_FLAG * product
