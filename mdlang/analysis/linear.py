"""Linear read-outs: least squares for a number, and logistic regression for a class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_RIDGE = 1e-9  # of a unit's variance: it only shares a weight among units that are copies
_DESCENT_STEPS = 200


@dataclass(frozen=True, eq=False)
class Readout:
    """`weights[unit, column]` apply to standardised units. A classifier has a column a class."""

    mean: Floats
    spread: Floats
    weights: Floats
    bias: Floats

    def predict(self, values: Floats) -> Floats:
        """A number for each row, or the index of its class."""
        outputs = (values - self.mean) / self.spread @ self.weights + self.bias
        return outputs[:, 0] if len(self.bias) == 1 else outputs.argmax(1).astype(np.float64)


def fit(values: Floats, targets: Floats, classes: int | None) -> Readout:
    mean, spread = values.mean(0), values.std(0)
    spread[np.ptp(values, axis=0) == 0] = np.inf  # a constant unit gets no weight
    standard = (values - mean) / spread
    variances, axes = np.linalg.eigh(standard.T @ standard / len(values))
    whiten = axes / np.sqrt(np.maximum(variances, 0) + _RIDGE)
    white = np.column_stack([standard @ whiten, np.ones(len(values))])
    if classes is None:
        solved = white.T @ targets[:, None] / len(values)
    else:
        solved = _logistic(white, targets.astype(np.int64), classes)
    return Readout(mean, spread, whiten @ solved[:-1], solved[-1])


def _logistic(white: Floats, targets: NDArray[np.int64], classes: int) -> Floats:
    """Nesterov's descent. On white features the curvature is at most 1/2, so the step is 2."""
    features, rows = white.T.astype(np.float32), np.arange(len(targets))
    weights = ahead = np.zeros((classes, len(features)), np.float32)
    for step in range(_DESCENT_STEPS):
        logits = ahead @ features
        # The floor keeps slow denormals out of the product below.
        chances = np.exp(np.maximum(logits - logits.max(0), -30))
        chances /= chances.sum(0)
        chances[targets, rows] -= 1
        moved = ahead - 2 * (chances @ features.T) / len(targets)
        weights, ahead = moved, moved + step / (step + 3) * (moved - weights)
    return weights.T.astype(np.float64)


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's r, or 0 where either does not vary."""
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])


def correlation_ratio(values: Floats, classes: Floats) -> float:
    """How far a unit's value follows from the class, from 0 to 1; for two classes it is |r|."""
    _, members, counts = np.unique(classes, return_inverse=True, return_counts=True)
    return correlation(values, (np.bincount(members, values) / counts)[members])
