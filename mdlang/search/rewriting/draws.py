"""Random choices."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")


def any_of(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def drawn(odds: NDArray[np.float64], count: int, rng: np.random.Generator) -> list[int]:
    """Places among `odds`, each with a chance in proportion to its own."""
    sums = np.cumsum(odds)
    return [int(n) for n in np.searchsorted(sums, rng.random(count) * sums[-1])]
