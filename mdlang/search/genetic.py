"""The `paper` strategy: one island of the genetic algorithm, between two migrations."""

import random
import zlib
from collections.abc import Iterator

import numpy as np

from mdlang.search.context import NativeSearch, Rows, genes_of
from mdlang.search.native.breed import breed
from mdlang.search.plan import Plan
from mdlang.search.state import Epoch, Found, Island


class Breeding(NativeSearch):
    """A member is a row of genes, with its total bits as a double in one more column."""

    def __init__(self, plan: Plan, epoch: Epoch, rng: random.Random) -> None:
        super().__init__(plan, epoch, rng)
        self._settings = plan.settings
        self._members = self._unpack(epoch.island.population)
        immigrants = self._unpack(epoch.immigrants)
        if len(self._members) and len(immigrants):
            self._members[-len(immigrants) :] = immigrants

    def run(self, candidates: int) -> Iterator[int]:
        context, settings = self._context, self._settings
        starts = np.array([context.row(genes) for genes in context.plan.starts], np.int64)
        for done in range(0, candidates, settings.population):
            count = min(settings.population, candidates - done)
            offspring = np.zeros((count, context.row_width + 1), np.int64)
            breed(
                context.workspaces,
                self._members,
                offspring,
                starts.reshape(-1, context.row_width),
                context.front_rows,
                settings.tournament,
                float(settings.crossover),
                float(settings.mutation),
            )
            self._members = offspring
            yield done + count

    def leave(self, refused: set[Found]) -> tuple[Island, bytes]:
        bits = self._members[:, -1].view(np.float64)
        for found in refused:
            for member in np.flatnonzero(bits == found.total_bits):
                if genes_of(self._members[member]) == found.genes:
                    bits[member] = np.inf
        ranked = self._members[np.argsort(bits, kind="stable")]
        leaving = round(self._settings.migration_ratio * len(ranked))
        return Island(population=_pack(ranked)), _pack(ranked[:leaving])

    def _unpack(self, packed: bytes) -> Rows:
        numbers = np.frombuffer(zlib.decompress(packed) if packed else b"", "<i8")
        return numbers.reshape(-1, self._context.row_width + 1).astype(np.int64)


def _pack(members: Rows) -> bytes:
    return zlib.compress(members.astype("<i8").tobytes(), level=1)
