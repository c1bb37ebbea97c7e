"""Gradient descent on a model's weights, over a set of edges that changes as it goes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mdlang.network import CodeName
from mdlang.search.gradient import tuning
from mdlang.search.gradient.model import Mask, Model, Reals
from mdlang.search.gradient.passes import Circuit, Data
from mdlang.search.gradient.prices import TARIFFS, wiring_bits

_TINY = 1e-6


class Penalty(NamedTuple):
    """An edge is charged `share` of its price times log(1 + |weight| / knee)."""

    share: float
    knee: float


class Descent:
    """`weights` is a flat view of the model's, of which those that are `free` may move."""

    def __init__(self, data: Data, model: Model, code: CodeName, rng: np.random.Generator) -> None:
        self.data, self.code, self._rng = data, code, rng
        self.model = model.with_weights(model.weights.copy())
        self.weights, self.free = self.model.weights.reshape(-1), self.model.open.flatten()
        self._mean, self._square = np.zeros(len(self.weights)), np.zeros(len(self.weights))
        self._scales = model.scales().reshape(-1)
        self._turn = int(rng.integers(tuning.BATCHES)) * data.parts

    def edges(self) -> Mask:
        edges: Mask = self.model.weights != 0
        return edges

    def prices(self, edges: Mask) -> Reals:
        return wiring_bits(self.code, self.model, edges) + TARIFFS[self.code].usual_weight_bits

    def measured(self) -> tuple[Circuit, Reals, Reals]:
        """The edges that there are, with their weights and curvature."""
        circuit = Circuit(self.data, self.model, self.edges())
        weights = self.weights[circuit.places]
        return circuit, weights, circuit.curvature(weights, self._turn, tuning.DRAWS)

    def promising(self, share: float, room: int) -> Mask:
        """Absent edges whose gradient says that they may be worth that share of their price."""
        edges, model = self.edges(), self.model
        absent = model.open & ~edges
        tried = tuning.TRIED + tuning.TRIED_A_SYMBOL * (model.inputs + model.outputs)
        absent &= self._rng.random(absent.shape) * absent.sum() < tried
        circuit = Circuit(self.data, model, edges | absent)
        places, weights = circuit.places, self.weights[circuit.places]
        gradient = circuit.gradient(weights, self._turn, tuning.GROW_PARTS)
        curvature = circuit.curvature(weights, self._turn, 1)
        worth = gradient**2 / (2 * curvature + 1) / self.prices(edges)[places]
        worth *= absent.reshape(-1)[places]
        count = min(int(tuning.GROWTH * edges.sum()) + tuning.LEAST_GROWTH, room)
        best = np.argsort(-worth, kind="stable")[: max(0, count)]
        best = best[worth[best] > tuning.PROMISE * share]
        self._mean[places[best]] = 0
        self._square[places[best]] = curvature[best] * self.data.parts + gradient[best] ** 2
        chosen = np.zeros(edges.size, bool)
        chosen[places[best]] = True
        return chosen.reshape(edges.shape)

    def descend(self, edges: Mask, rates: Reals, penalty: Penalty | None = None) -> Iterator[None]:
        """A step of Adam at each rate. The penalty is a proximal step, so weights reach 0."""
        circuit = Circuit(self.data, self.model, edges)
        places = circuit.places
        weights, mean, square = self.weights[places], self._mean[places], self._square[places]
        pace = self.free[places] * self._scales[places]
        knee = penalty.knee * self._scales[places] if penalty else 0
        price = penalty.share * self.prices(edges)[places] if penalty else 0
        if not square.all():
            guess = circuit.curvature(weights, self._turn, 1) * self.data.parts
            guess += circuit.gradient(weights, self._turn, 1) ** 2
            square = np.where(square > 0, square, guess + _TINY)
        for rate in rates:
            self._turn += 1
            gradient = circuit.gradient(weights, self._turn, 1) + tuning.SHRINKAGE * weights
            mean += (gradient - mean) * tuning.MOMENTUM
            square += (gradient * gradient - square) * tuning.MEMORY
            stride = rate * pace / (np.sqrt(square) + tuning.DAMPING)
            moved = weights - stride * mean
            if penalty:
                pull = stride * price / (np.abs(weights) + knee)
                moved -= np.minimum(np.maximum(moved, -pull), pull)
            weights = moved
            yield
        if np.isfinite(weights).all() and np.isfinite(square).all():
            self.weights[places], self._mean[places], self._square[places] = weights, mean, square
