"""Bringing in classes of symbols: one weight in place of several that are alike."""

from typing import NamedTuple

import numpy as np

from mdlang.interface.alphabet import Alphabet
from mdlang.network import Classes
from mdlang.search.gradient import tuning
from mdlang.search.gradient.model import Kind, Model, Reals


class _Group(NamedTuple):
    """A class's own weights, and under each the weights of its members, as flat places."""

    unit: int
    own: np.typing.NDArray[np.int64]
    members: np.typing.NDArray[np.int64]


def grouped(model: Model, alphabet: Alphabet, classes: Classes, rng: np.random.Generator) -> Model:
    """The same outputs, with weights moved to classes, and a few more classes for edges to find."""
    if not classes:
        return model
    model = _with_every_class(model, alphabet, classes)
    groups, weights = [*_groups(model)], model.weights.reshape(-1)
    for _ in range(tuning.GROUPINGS):
        moves = [(_move(group, weights), group) for group in groups]
        (gain, shared), group = max(moves, key=lambda move: move[0][0])
        if gain <= 0:
            break
        weights[group.own] += shared
        weights[group.members] -= shared
    kept = model.live(model.weights != 0)
    kept[rng.permutation(np.flatnonzero(~kept))[: tuning.NEW_CLASSES]] = True
    return model.selected(np.flatnonzero(kept))


def _size(weights: Reals) -> Reals:
    """About 1 for an edge, and less for one that fitting would soon remove."""
    size: Reals = np.abs(weights) / (np.abs(weights) + tuning.ALIKE)
    return size


def _move(group: _Group, weights: Reals) -> tuple[float, Reals]:
    """The edges saved, and how much of each set of members' weights goes to the class."""
    own, members = weights[group.own], weights[group.members]
    shared = np.median(members, axis=0)
    saved = (
        (_size(members) - _size(members - shared)).sum(axis=0) + _size(own) - _size(own + shared)
    )
    return float(saved[saved > 0].sum()) - (not own.any()), shared * (saved > 0)


def _groups(model: Model) -> list[_Group]:
    places = np.arange(model.weights.size).reshape(model.weights.shape)
    hidden, groups = model.hidden, []
    for unit in model.of_kind("reads"):
        rows, inputs = model.open[:, unit], np.flatnonzero(model.weights[unit])
        own = places[rows][:, [unit, hidden + unit]].T.reshape(-1)
        now, before = (places[rows][:, inputs + lag].T for lag in (0, model.inputs))
        groups.append(_Group(unit, own, np.hstack([now, before])))
    for unit in model.of_kind("predicts"):
        columns, outputs = model.open[unit], np.flatnonzero(model.weights[:, unit])
        groups.append(_Group(unit, places[unit, columns], places[outputs][:, columns]))
    return groups


def _with_every_class(model: Model, alphabet: Alphabet, classes: Classes) -> Model:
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
    return model.in_order()
