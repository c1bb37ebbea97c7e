"""From float64 outputs to probabilities and bits."""

import numpy as np
from numpy.typing import NDArray

from mdlang.network import Reading

Floats = NDArray[np.float64]


def read_outputs(outputs: Floats, reading: Reading) -> Floats:
    """`exact.read_outputs` for each row. An output that overflowed gives NaN."""
    if reading == "numeric":
        return outputs
    with np.errstate(all="ignore"):
        if reading == "binary":
            one = np.clip(outputs, 0, 1)
            return np.hstack([1 - one, one])
        if reading == "softmax":
            masses = np.exp(outputs - outputs.max(axis=1, keepdims=True))
        else:
            masses = np.maximum(outputs, 0)
        total = masses.sum(axis=1, keepdims=True)
        chances: Floats = np.where(total == 0, 1 / outputs.shape[1], masses / total)
    return chances


def step_bits(read: Floats, targets: NDArray[np.int64], reading: Reading) -> Floats:
    """The bits that code each row's target; infinite where nothing can."""
    with np.errstate(all="ignore"):
        if reading == "numeric":
            error = np.abs(np.floor(read[:, 0] + 0.5) - targets)
            bits = 2.0 * np.frexp(error)[1] + 1 + (error > 0)
            return np.where(np.isfinite(error), bits, np.inf)
        chances = read[np.arange(len(read)), targets]
        return np.where(chances > 0, 0.0 - np.log2(chances), np.inf)
