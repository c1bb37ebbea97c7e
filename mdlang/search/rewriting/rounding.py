"""Whole weights, and as few different ones as pays: the code makes a repeated weight cheap."""

import math
from collections import Counter

from mdlang.search.rewriting.model import Model
from mdlang.search.rewriting.rules import Rule

_PASSES = 3
_NEW_USES = 0.2  # how often a size that no other rule has counts as having been used


def rounded(model: Model) -> dict[Rule, int]:
    """The model is left as it was."""
    before = dict(model.weights)
    for rule, weight in before.items():
        model.set(rule, round(weight) or math.copysign(1, weight))
    uses = Counter(abs(weight) for weight in model.weights.values())
    for rule in [*before] * _PASSES:
        weight = int(model.weights[rule])
        uses[abs(weight)] -= 1
        near = [other for other in range(weight - 3, weight + 4) if other]
        bits = [model.bits_with(rule, n) - math.log2(uses[abs(n)] + _NEW_USES) for n in near]
        model.set(rule, near[bits.index(min(bits))])
        uses[abs(model.weights[rule])] += 1
    weights = {rule: int(weight) for rule, weight in model.weights.items()}
    for rule, former in before.items():
        model.set(rule, former)
    return weights
