"""Random choices."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mdlang.search.rewriting.words import Values

Item = TypeVar("Item")


def any_of(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def shuffled(rng: np.random.Generator, items: Sequence[Item]) -> list[Item]:
    return [items[n] for n in rng.permutation(len(items))]


def drawn(odds: NDArray[np.float64], rng: np.random.Generator) -> int:
    """A place among `odds`, with a chance in proportion to its own."""
    sums = np.cumsum(odds)
    return int(np.searchsorted(sums, rng.random() * sums[-1]))


def similar(
    step: Values, others: Values, odds: NDArray[np.float64], rng: np.random.Generator
) -> Values:
    """One of some other steps. Its odds double for each slot in which it is like the first."""
    other: Values = others[drawn(odds * 2.0 ** (others == step).sum(axis=1), rng)]
    return other
