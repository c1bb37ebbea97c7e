"""Whole weights, and as few different ones as pays: the code makes a repeated weight cheap."""

import math

from mdlang.codes.parts.rule_tree import FIRST_WEIGHTS
from mdlang.codes.parts.rules import LARGEST_WEIGHT
from mdlang.search.rewriting.model import Model
from mdlang.search.rewriting.rules import Rule
from mdlang.search.rewriting.tree import Counts

_PASSES, _REACH = 3, 4
_SPACINGS = (1, 2, 3, 4)  # of the weights from which rounding begins


def rounded(model: Model) -> dict[Rule, int]:
    """The model is left as it was."""
    fitted = dict(model.weights)
    _, best = min((_rounded(model, fitted, spacing) for spacing in _SPACINGS), key=lambda r: r[0])
    for rule, weight in fitted.items():
        model.set(rule, weight)
    return best


def _rounded(
    model: Model, fitted: dict[Rule, float], spacing: int
) -> tuple[float, dict[Rule, int]]:
    """To multiples of a spacing, and then one weight at a time. With the bits that depend on it."""
    sizes, weights = Counts(FIRST_WEIGHTS["weight"]), dict[Rule, int]()
    for rule, weight in fitted.items():
        size = min(spacing * round(abs(weight) / spacing) or spacing, LARGEST_WEIGHT)
        weights[rule] = int(math.copysign(size, weight))
        model.set(rule, weights[rule])
        sizes.add(size - 1)
    for rule in [*fitted] * _PASSES:
        weight = weights[rule]
        sizes.add(abs(weight) - 1, -1)
        near = [
            n for n in range(weight - _REACH, weight + _REACH + 1) if 0 < abs(n) <= LARGEST_WEIGHT
        ]
        bits = model.bits_with(rule, near) + [sizes.bits(abs(n) - 1) for n in near]
        weights[rule] = near[bits.argmin()]
        model.set(rule, weights[rule])
        sizes.add(abs(weights[rule]) - 1)
    total = float(model.surprisals().sum())
    for weight in weights.values():
        sizes.add(abs(weight) - 1, -1)
        total += sizes.bits(abs(weight) - 1)
    return total, weights
