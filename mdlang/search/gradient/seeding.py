"""The units that a cycle begins with."""

from collections.abc import Sequence

import numpy as np

from mdlang.network import Activation
from mdlang.search.gradient import tuning
from mdlang.search.gradient.model import Model, Reals


def with_new_units(
    model: Model, activations: Sequence[Activation], rng: np.random.Generator
) -> Model:
    """Each reads the inputs and a few units, feeds the outputs faintly, and stands anywhere."""

    def noise(count: int, size: float) -> Reals:
        return (rng.random(count) * 2 - 1) * size

    old, more = model.hidden, len(activations)
    model = model.widened(activations, ["free" for _ in activations])
    weights, hidden, free = model.weights, model.hidden, model.of_kind("free")
    for unit, activation in enumerate(activations, old):
        size = tuning.FIRST_SIZE[activation]
        sources, targets = (
            model.bias + 1 + np.arange(model.inputs),
            hidden + np.arange(model.outputs),
        )
        weights[unit, sources] = noise(len(sources), size)
        weights[targets, unit] = noise(len(targets), size * tuning.FIRST_VOICE)
        others = rng.permutation([*free, *(hidden + free)])[: tuning.FIRST_LINKS]
        weights[unit, others] = noise(len(others), size * tuning.FIRST_VOICE)
        weights[unit, hidden + unit] = rng.random() * size * tuning.FIRST_LOOP
        weights[unit, model.bias] = noise(1, size * tuning.FIRST_VOICE)[0]
    model = model.in_order(np.concatenate([np.arange(old), rng.random(more) * (old + 1) - 1]))
    model.weights[:hidden, :hidden] *= np.tri(hidden, k=-1)
    return model
