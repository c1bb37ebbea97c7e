"""Cycles of heating and cooling: hot on a small part of the corpus, then cold on larger ones."""

import math
import random
from collections.abc import Generator, Iterator

import numpy as np

from mdlang.search.tables import tuning
from mdlang.search.tables.conversion import Table
from mdlang.search.tables.native import genes
from mdlang.search.tables.workshop import Reached, Workshop, cells

_STRETCH_STEPS = 8_000_000  # walked between looks at the clock
_LEAST_STRETCH = 8


class Cycles:
    """`reached` collects the tables that came near the best on the whole corpus."""

    def __init__(self, shop: Workshop, rng: random.Random, age: int) -> None:
        self.shop, self._rng, self._age = shop, rng, age
        self._least = [math.inf] * len(shop.levels)  # the best table's, on each level
        self._left = 0  # candidates
        self.best: Table | None = None
        self.reached: list[Reached] = []

    @property
    def least(self) -> float:
        return self._least[-1]

    def offer(self, table: Table) -> None:
        self._note(Reached(self.shop.weigh(table), table))

    def _note(self, reached: Reached) -> None:
        if reached.bits < self.least + tuning.FINISHED_WITHIN:
            self.reached.append(reached)
        if reached.bits < self.least - 1e-6:
            lower = range(len(self._least) - 1)
            self._least = [*(self.shop.weigh(reached.table, n) for n in lower), reached.bits]
            self.best = reached.table

    def cycle(self, room: int, most: int) -> Iterator[int]:
        """Yields how many candidates each stretch tried.

        It is planned to fit in `room` candidates. If it is cut short at `most`, it gives nothing.
        """
        self._left = most
        rng, shop = self._rng, self.shop
        level, is_strings = 0, shop.interface.kind == genes.STRINGS
        higher = tuning.HIGHER_START if is_strings else tuning.HIGHER_WITH_TARGETS
        while level + 1 < len(shop.levels) and rng.random() < higher:
            level += 1
        table, menu = self._origin()
        length = tuning.CYCLE << int(rng.random() * (1 + min(self._age, tuning.DOUBLINGS)))
        length = max(tuning.CYCLE // 4, min(length >> level, int(room * (1 - 2 * tuning.POLISH))))
        hot = self._least[level] * tuning.HEAT + tuning.LEAST_HEAT
        hot *= tuning.HEAT_SPREAD ** (2 * rng.random() - 1)
        while True:
            reached = yield from self._cool(table, menu, level, length, max(hot, tuning.COLD))
            if reached is None:
                return None
            if level == len(shop.levels) - 1:
                return self._note(reached)
            is_old = abs(reached.bits - self._least[level]) < 1e-6
            if is_old or reached.bits > self._least[level] * (1 + tuning.NEAR):
                return None
            level, table, length = level + 1, reached.table, int(length * tuning.POLISH) + 1
            hot *= tuning.POLISH_HEAT

    def _origin(self) -> tuple[Table, int]:
        rng, symbols = self._rng, len(self.shop.interface.symbols)
        if self.best is not None and rng.random() < tuning.FROM_BEST:
            return self.best, 0
        table = self.shop.blank()
        if symbols < genes.DEAD and rng.random() < tuning.FROM_LAST_SYMBOL:
            cells(table)[: symbols + 1, :, : genes.SPLIT] = np.arange(1, symbols + 1)[:, None]
        return table, int(rng.random() < tuning.PLAIN)

    def _cool(
        self, table: Table, menu: int, level: int, length: int, hot: float
    ) -> Generator[int, None, Reached | None]:
        shop, best = self.shop, Reached(math.inf, table)
        shop.begin(table, int(self._rng.random() * 2**53), menu)
        cooling = (tuning.COLD / hot) ** (1 / length)
        stretch = max(_LEAST_STRETCH, _STRETCH_STEPS // len(shop.levels[level].rows))
        for done in range(0, length, stretch):
            count = min(stretch, length - done)
            if count > self._left:
                yield self._left
                return None
            self._left -= count
            reached, hot = shop.cool(level, count, hot, cooling)
            best = reached if reached.bits < best.bits else best
            yield count
        return best
