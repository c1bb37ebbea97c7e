"""From real weights to fractions that are worth their bits."""

from collections.abc import Iterator

import numpy as np

from mdlang.search.gradient import tuning
from mdlang.search.gradient.descent import Descent
from mdlang.search.gradient.model import Reals
from mdlang.search.gradient.prices import rounded, weight_bits, wiring_bits


def prune(descent: Descent, caution: float) -> None:
    """Drop small weights that save less than that share of their price."""
    circuit, weights, curvature = descent.measured()
    price = descent.prices(descent.edges())[circuit.places]
    idle = (curvature * weights**2 / 2 < caution * price) & (np.abs(weights) < tuning.SMALL)
    descent.weights[circuit.places[idle & descent.free[circuit.places]]] = 0


def round_some(descent: Descent, turns_left: int) -> None:
    """Fix a share of the weights, stiffest first, while the others can still make up for it."""
    circuit, weights, curvature = descent.measured()
    free = np.flatnonzero(descent.free[circuit.places])
    chosen = free[np.argsort(-curvature[free], kind="stable")[: -(-len(free) // turns_left)]]
    felt = 1 - tuning.MADE_UP * (turns_left - 1) / tuning.ROUNDINGS
    stiffness = felt * curvature[chosen] + tuning.LEAST_CURVATURE
    descent.weights[circuit.places[chosen]] = rounded(descent.code, weights[chosen], stiffness)[0]
    descent.free[circuit.places[chosen]] = False


def polish(descent: Descent, turns: int) -> Iterator[None]:
    """Move weights to other fractions, or to 0, a few at a time, where the total truly falls."""
    descent.weights[descent.free] = 0  # those that rounding passed over, as they reach no output
    circuit, weights, curvature = descent.measured()
    code, places = descent.code, circuit.places
    curvature += tuning.LEAST_CURVATURE / 4
    wiring = wiring_bits(code, descent.model, descent.edges())[places]
    movable = descent.model.open.reshape(-1)[places]

    def bits_of(values: Reals) -> Reals:
        return np.where(values != 0, weight_bits(code, values) + wiring, 0)

    own, data_bits, at_once = bits_of(weights), circuit.bits(weights), tuning.POLISHED_AT_ONCE
    gradient = circuit.gradient(weights)
    for _ in range(turns):
        aim = weights - np.clip(gradient / curvature, -tuning.FARTHEST, tuning.FARTHEST)
        values, cost = rounded(code, aim, curvature)
        values[curvature * aim**2 / 2 < cost + wiring] = 0
        change, theirs = values - weights, bits_of(values)
        gain = (own - theirs - gradient * change - curvature * change**2 / 2) * movable
        best = np.argsort(-gain, kind="stable")[:at_once]
        if not len(best := best[gain[best] > 0]):
            break
        trial = weights.copy()
        trial[best] = values[best]
        if (bits := circuit.bits(trial)) + theirs[best].sum() < data_bits + own[best].sum():
            weights, data_bits, own[best], at_once = trial, bits, theirs[best], at_once + 2
            gradient = circuit.gradient(weights)
        else:
            movable[best[0]] &= len(best) > 1
            at_once = max(1, len(best) // 3)
        yield
    descent.weights[places] = weights
