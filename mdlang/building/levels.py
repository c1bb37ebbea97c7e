"""What the outputs are to be in a state, given how often each target is due there."""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from mdlang.circuits.circuit import Number
from mdlang.codes import integer_bits
from mdlang.network import Reading

Counts = Mapping[int, float]
_OWN_EDGE_BITS = 15  # a level other than the usual one seldom shares its edges
_SHARES = sorted(
    {Fraction(n, d) for d in (*range(1, 16), 31, 63, 127) for n in range(1, min(d, 15) + 1)}
)
_LEGAL_LOGIT = 15


class Levels(NamedTuple):
    """`of(counts, outputs)` gives each output. If `clipped`, less than 0 is read as 0."""

    of: Callable[[Counts, int], list[Fraction]]
    clipped: bool


def weight_bits(weight: Number) -> int:
    return 1 + integer_bits(abs(weight.numerator)) + integer_bits(weight.denominator)


def _cheapest(options: Iterable[Fraction], yes: float, no: float, odds: bool) -> Fraction:
    """The level that codes `yes` events against `no` in the fewest bits, with its own."""

    def bits(level: Fraction) -> float:
        chance = float(level / (1 + level) if odds else level)
        data = -yes * math.log2(chance) - no * math.log2(1 - chance)
        return data + weight_bits(level) + _OWN_EDGE_BITS * (level != 1)

    return min(options, key=bits)


def _masses(counts: Counts, outputs: int) -> list[Fraction]:
    most = max(counts.values())
    masses = {target: _cheapest(_SHARES, n, most, odds=True) for target, n in counts.items()}
    return [masses.get(output, Fraction(0)) for output in range(outputs)]


def _logits(counts: Counts, outputs: int) -> list[Fraction]:
    return [
        _LEGAL_LOGIT + Fraction(round(2 * math.log(mass)), 2) if mass else mass
        for mass in _masses(counts, outputs)
    ]


def _chance(counts: Counts, outputs: int) -> list[Fraction]:
    no, yes = counts.get(0, 0), counts.get(1, 0)
    if not (no and yes):
        return [Fraction(bool(yes))]
    return [_cheapest([*_SHARES[:-1], *(1 - share for share in _SHARES[:-1])], yes, no, odds=False)]


def _commonest(counts: Counts, outputs: int) -> list[Fraction]:
    return [Fraction(max(counts, key=counts.__getitem__))]


LEVELS: dict[Reading, Levels] = {
    "normalised": Levels(_masses, True),
    "softmax": Levels(_logits, False),
    "binary": Levels(_chance, True),
    "numeric": Levels(_commonest, False),
}
