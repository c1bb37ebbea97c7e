"""The steps that have a target, as arrays."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.corpus.data import Example


class ScoredSteps(NamedTuple):
    """The scored steps of some examples: where each is among all steps, its target, its weight."""

    rows: NDArray[np.int64]
    targets: NDArray[np.int64]
    times: NDArray[np.float64]

    @staticmethod
    def of(examples: Sequence[Example]) -> "ScoredSteps":
        # None becomes NaN, and a float holds every target exactly.
        targets = np.array(list(chain.from_iterable(e.targets for e in examples)), np.float64)
        weights = np.array([example.times for example in examples], np.float64)
        times = np.repeat(weights, [len(example.tokens) for example in examples])
        rows = np.flatnonzero(~np.isnan(targets))
        return ScoredSteps(rows, targets[rows].astype(np.int64), times[rows])
