"""From float64 outputs to chances and bits."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mdlang.interface.alphabet import Targets
from mdlang.network import Reading

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def _shares(masses: Floats) -> Floats:
    total = masses.sum(axis=1, keepdims=True)
    shares: Floats = np.where(total == 0, 1 / masses.shape[1], masses / total)
    return shares


def _surprisal(chances: Floats, targets: Indices) -> Floats:
    said = chances[np.arange(len(chances)), targets]
    return np.where(said > 0, 0.0 - np.log2(said), np.inf)


def _error_bits(numbers: Floats, targets: Indices) -> Floats:
    error = np.abs(np.floor(numbers[:, 0] + 0.5) - targets)
    return np.where(np.isfinite(error), 2.0 * np.frexp(error)[1] + 1 + (error > 0), np.inf)


_READ: dict[Reading, Callable[[Floats], Floats]] = {
    "normalised": lambda outputs: _shares(np.maximum(outputs, 0)),
    "softmax": lambda outputs: _shares(np.exp(outputs - outputs.max(axis=1, keepdims=True))),
    "binary": lambda outputs: np.hstack([1 - outputs.clip(0, 1), outputs.clip(0, 1)]),
    "numeric": lambda outputs: outputs,
}
_COST: dict[Targets, Callable[[Floats, Indices], Floats]] = {
    "symbols": _surprisal,
    "bit": _surprisal,
    "numbers": _error_bits,
}


@np.errstate(all="ignore")
def read_outputs(outputs: Floats, reading: Reading) -> Floats:
    """`exact.READ` for each row. An output that overflowed gives NaN."""
    return _READ[reading](outputs)


@np.errstate(all="ignore")
def step_bits(read: Floats, targets: Indices, kind: Targets) -> Floats:
    """The bits that code each row's target; infinite where nothing can."""
    return _COST[kind](read, targets)
