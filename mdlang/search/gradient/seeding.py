"""The units that a cycle begins with."""

from collections.abc import Sequence

import numpy as np

from mdlang.interface.alphabet import Alphabet
from mdlang.network import Activation, Classes
from mdlang.search.gradient import tuning
from mdlang.search.gradient.model import Kind, Model, Reals


def with_classes(model: Model, alphabet: Alphabet, classes: Classes) -> Model:
    """With a unit that reads each class, and one that predicts it. One in no use costs nothing."""
    hidden, weights = model.hidden, model.weights
    known = {
        ("reads", *weights[unit, model.bias + 1 :][: model.inputs])
        for unit in model.of_kind("reads")
    }
    known |= {("predicts", *weights[hidden:, unit]) for unit in model.of_kind("predicts")}
    sides: dict[Kind, tuple[str, ...]] = {"reads": alphabet.inputs, "predicts": alphabet.outputs}
    lacking = [
        (kind, row)
        for kind, symbols in sides.items()
        for row in ([symbol in members for symbol in symbols] for _, members in classes)
        if sum(row) > 1 and (kind, *row) not in known
    ]
    model = model.widened(["linear" for _ in lacking], [kind for kind, _ in lacking])
    for unit, (kind, row) in enumerate(lacking, hidden):
        if kind == "reads":
            model.weights[unit, model.bias + 1 :][: model.inputs] = row
        else:
            model.weights[model.hidden :, unit] = row
    return model


def with_new_units(
    model: Model, activations: Sequence[Activation], rng: np.random.Generator
) -> Model:
    """Each reads the inputs and a few units, feeds the outputs faintly, and stands anywhere."""

    def noise(count: int, size: float) -> Reals:
        return (rng.random(count) * 2 - 1) * size

    old, more = model.hidden, len(activations)
    model = model.widened(activations, ["free" for _ in activations])
    weights, hidden, free = model.weights, model.hidden, model.of_kind("free")
    reads, predicts = model.of_kind("reads"), model.of_kind("predicts")
    for unit, activation in enumerate(activations, old):
        size = tuning.FIRST_SIZE[activation]
        sources, targets = (
            model.bias + 1 + np.arange(model.inputs),
            hidden + np.arange(model.outputs),
        )
        if len(reads) and rng.random() < tuning.FROM_CLASSES:
            sources, targets = (
                rng.permutation(side)[: tuning.FIRST_CLASSES] for side in (reads, predicts)
            )
        weights[unit, sources] = noise(len(sources), size)
        weights[targets, unit] = noise(len(targets), size * tuning.FIRST_VOICE)
        others = rng.permutation([*free, *(hidden + free)])[: tuning.FIRST_LINKS]
        weights[unit, others] = noise(len(others), size * tuning.FIRST_VOICE)
        weights[unit, hidden + unit] = rng.random() * size * tuning.FIRST_LOOP
        weights[unit, model.bias] = noise(1, size * tuning.FIRST_VOICE)[0]
    rank = np.concatenate([np.arange(old), rng.random(more) * (old + 1) - 1])
    rank[reads], rank[predicts] = -2, hidden
    model = model.selected(np.argsort(rank, kind="stable"))
    model.weights[:hidden, :hidden] *= np.tri(hidden, k=-1)
    return model
