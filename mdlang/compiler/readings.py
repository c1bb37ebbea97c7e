"""From float64 outputs to chances and bits."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mdlang.interface.alphabet import Alphabet, Targets
from mdlang.network import Reading

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def _shares(masses: Floats) -> Floats:
    total = masses.sum(axis=1, keepdims=True)
    shares: Floats = np.where(total == 0, 1 / masses.shape[1], masses / total)
    return shares


def _surprisal(chances: Floats, targets: Indices, _: Alphabet) -> Floats:
    said = chances[np.arange(len(chances)), targets]
    return np.where(said > 0, 0.0 - np.log2(said), np.inf)


def wanted_rows(targets: Indices, alphabet: Alphabet) -> Floats:
    """`Alphabet.row` of each numeric target, with NaN for an output that is not scored."""
    if not alphabet.rows:
        return targets[:, None].astype(np.float64)
    distinct, places = np.unique(targets, return_inverse=True)
    rows = np.array([alphabet.rows[target] for target in distinct.tolist()], np.float64)
    return rows.reshape(-1, len(alphabet.outputs))[places]


def scale_rows(targets: Indices, alphabet: Alphabet) -> Floats:
    """`Alphabet.scales` of each numeric target."""
    if not alphabet.decimals:
        return np.ones((len(targets), len(alphabet.outputs)))
    distinct, places = np.unique(targets, return_inverse=True)
    rows = np.array([alphabet.scales(target) for target in distinct.tolist()], np.float64)
    return rows.reshape(-1, len(alphabet.outputs))[places]


def wanted_numbers(targets: Indices, alphabet: Alphabet) -> Floats:
    """The numbers that numeric targets stand for."""
    return wanted_rows(targets, alphabet) / scale_rows(targets, alphabet)


@np.errstate(all="ignore")
def error_bits(errors: Floats) -> Floats:
    """For whole errors: E(|error|), and a sign bit unless it is 0."""
    return np.where(np.isfinite(errors), 2.0 * np.frexp(errors)[1] + 1 + (errors != 0), np.inf)


def _error_bits(numbers: Floats, targets: Indices, alphabet: Alphabet) -> Floats:
    wanted = wanted_rows(targets, alphabet)
    bits = error_bits(np.floor(numbers * scale_rows(targets, alphabet) + 0.5) - wanted)
    total: Floats = bits.sum(axis=1, where=~np.isnan(wanted))
    return total


_READ: dict[Reading, Callable[[Floats], Floats]] = {
    "normalised": lambda outputs: _shares(np.maximum(outputs, 0)),
    "softmax": lambda outputs: _shares(np.exp(outputs - outputs.max(axis=1, keepdims=True))),
    "binary": lambda outputs: np.hstack([1 - outputs.clip(0, 1), outputs.clip(0, 1)]),
    "numeric": lambda outputs: outputs,
}
_COST: dict[Targets, Callable[[Floats, Indices, Alphabet], Floats]] = {
    "symbols": _surprisal,
    "bit": _surprisal,
    "numbers": _error_bits,
}


@np.errstate(all="ignore")
def read_outputs(outputs: Floats, reading: Reading) -> Floats:
    """`exact.READ` for each row. An output that overflowed gives NaN."""
    return _READ[reading](outputs)


@np.errstate(all="ignore")
def step_bits(read: Floats, targets: Indices, alphabet: Alphabet) -> Floats:
    """The bits that code each row's target; infinite where nothing can."""
    return _COST[alphabet.targets](read, targets, alphabet)
