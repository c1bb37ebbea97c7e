"""Which piece of a result answers each place of its word."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.interface.rewriting import Pair, Symbols

Numbers = NDArray[np.int64]
SPELT = -1  # in place of a piece's number
_CELLS_AT_ONCE = 125_000


class Alignment(NamedTuple):
    """For each place of each word in turn, its piece's size and number."""

    sizes: Numbers
    pieces: Numbers


class Aligner:
    """Cuts results into a piece for each place, in the fewest bits (Viterbi's algorithm).

    The pairs are in the order of reading, and `pieces` have their numbers.
    """

    def __init__(self, pairs: Sequence[Pair], pieces: Mapping[Symbols, int]) -> None:
        self._places = np.array([len(pair.source) + 2 for pair in pairs], np.int64)
        self._lengths = np.array([len(pair.result) for pair in pairs], np.int64)
        self._starts = np.cumsum(self._places) - self._places
        self._sizes = sorted({len(piece) for piece in pieces})
        self._batches = [
            (rows, self._ending([pairs[n] for n in rows], pieces)) for rows in self._alike()
        ]

    def _alike(self) -> Iterator[Numbers]:
        """Pairs of about one size, so that little of a table is padding."""
        rows: list[int] = []
        longest = 0
        for n in np.argsort(self._places, kind="stable").tolist():
            longest = max(longest, self._lengths[n] + 1)
            if rows and (len(rows) + 1) * longest * self._places[n] > _CELLS_AT_ONCE:
                yield np.array(rows)
                rows, longest = [], self._lengths[n] + 1
            rows.append(n)
        if rows:
            yield np.array(rows)

    def _ending(self, pairs: Sequence[Pair], pieces: Mapping[Symbols, int]) -> Numbers:
        """The piece of each size that ends at each point of each result, or -1."""
        longest = max(len(pair.result) for pair in pairs)
        found = np.full((len(self._sizes), len(pairs), longest + 1), -1, np.int64)
        for k, size in enumerate(self._sizes):
            for n, (_, result, _) in enumerate(pairs):
                ends = range(size, len(result) + 1)
                found[k, n, size : len(result) + 1] = [
                    pieces.get(result[j - size : j], -1) for j in ends
                ]
        return found

    def align(
        self, bits: NDArray[np.float64], rows: Numbers, more: int, symbol_bits: float
    ) -> Alignment:
        """`bits[rows[place], piece]` is a piece's cost, and column `more` that of spelling one."""
        sizes, pieces = (np.zeros(len(rows), np.int64) for _ in range(2))
        for words, ending in self._batches:
            places, points = self._places[words], np.arange(ending.shape[2])
            best = np.where(points == 0, 0.0, np.inf) + np.zeros((len(words), 1))
            paths = []
            for i in range(places.max()):
                row = rows[self._starts[words] + np.minimum(i, places - 1)][:, None]
                # Spelling from the point where that is cheapest.
                saved = best - symbol_bits * points
                least = np.minimum.accumulate(saved, axis=1)
                size = points - np.maximum.accumulate(np.where(saved == least, points, 0), axis=1)
                after = least + symbol_bits * (points + 1) + bits[row, more]
                piece = np.full(best.shape, SPELT)
                for own, numbers in zip(self._sizes, ending, strict=True):
                    cost = np.where(numbers < 0, np.inf, np.roll(best, own, 1) + bits[row, numbers])
                    wins = cost < after
                    after[wins], size[wins], piece[wins] = cost[wins], own, numbers[wins]
                best = after
                paths.append((size, piece))
            point = self._lengths[words].copy()
            for i, (size, piece) in reversed(list(enumerate(paths))):
                live = np.flatnonzero(i < places)
                at = self._starts[words[live]] + i
                sizes[at], pieces[at] = size[live, point[live]], piece[live, point[live]]
                point[live] -= sizes[at]
        return Alignment(sizes, pieces)
