"""An iterated local search over tables, each step of which cuts moves and merges afresh."""

import math
from collections.abc import Generator, Iterator

import numpy as np
from numpy.random import Generator as Rng

from mdlang.compiler.program import Array
from mdlang.search.merging import estimates
from mdlang.search.merging.folding import NONE
from mdlang.search.merging.merger import Merger, Style
from mdlang.search.merging.refining import Survey, completed, refined
from mdlang.search.merging.sample import Sample, Table

_CLEAN = 1e-9  # a spread under which two labels never meet
_FIRST_FOR_LABELS = (Style(_CLEAN, 1, 20, -10), Style(_CLEAN, 4, 20, -10))
_FIRST_FOR_CHANCES = (Style(4, 1, 16, -16), Style(1, 1, 8, -8))
_PATIENCE = 12  # steps without a gain, after which it starts afresh
Step = Generator[None, None, Survey | None]


class Learning:
    """A descent on labels either keeps them all right, or lets the shorter table have some wrong.

    The first kind is the better guide where strings are few, and the second where labels are noisy.
    """

    def __init__(self, sample: Sample, rng: Rng, work: float) -> None:
        self._sample, self._rng, self._merger = sample, rng, Merger(sample)
        self._most_work, self._least = sample.work + work, math.inf
        self._is_strict = False

    def first_tables(self) -> Iterator[Table | None]:
        """By the styles that are most often enough."""
        for style in _FIRST_FOR_LABELS if self._sample.labelled else _FIRST_FOR_CHANCES:
            yield from self._offer((yield from self._merged(style)))

    def tables(self, start: Array | None) -> Iterator[Table | None]:
        """Each table that is the shortest so far. `start` is a complete table to go on from."""
        sample = self._sample
        current = None if start is None else Survey(sample, start)
        self._least = min(self._least, current.bits if current else math.inf)
        while sample.work < self._most_work:
            if current:
                self._is_strict = sample.labelled and not estimates.wrong_share(current.table)
            else:
                self._is_strict = sample.labelled and self._rng.random() < 0.7
                current = yield from self._merged(self._style())
                yield from self._offer(current)
            stale = 0
            while current and stale < _PATIENCE and sample.work < self._most_work:
                trial, stale = (yield from self._changed(current)), stale + 1
                if trial and trial.bits < current.bits - 0.01:
                    current, stale = trial, 0
                    yield from self._offer(current)
            if current and self._is_strict:
                moves = completed(current.table)
                yield from self._offer((yield from refined(sample, moves, self._most_work)))
            if sample.labelled:
                current = None

    def _offer(self, survey: Survey | None) -> Iterator[Table | None]:
        if survey and survey.bits < self._least:
            self._least = survey.bits
            yield survey.table

    def _style(self) -> Style:
        rng = self._rng
        if not self._sample.labelled:
            loss = rng.uniform(5, 20)
            return Style(2 ** rng.uniform(0, 4), 1, loss, rng.choice([-loss, 0]))
        window, least = round(2 ** rng.uniform(0, 5)), rng.uniform(-2, 3)
        if self._is_strict:
            return Style(_CLEAN, window, 20, least)
        return Style(2 ** rng.uniform(-6, -2), window, 12, least)

    def _merged(self, style: Style, given: Array | None = None) -> Step:
        sample = self._sample
        table = yield from self._merger.merged(style, given, self._most_work - sample.work)
        if table is None or style.spread == _CLEAN:
            return table and Survey(sample, completed(table))
        return (yield from refined(sample, completed(table), self._most_work))

    def _changed(self, current: Survey) -> Step:
        sample, rng, table = self._sample, self._rng, current.table
        if not sample.labelled and rng.random() < 0.7:
            moves = next(current.splits(2 ** rng.uniform(1, 5), rng), None)
            if moves is not None:
                spread = yield from refined(sample, moves, self._most_work, (Survey.redirections,))
                return (yield from refined(sample, completed(spread.table), self._most_work))
        trust = np.log(table.uses + 1.0) if rng.random() < 0.75 else current.margins()
        trust = trust + rng.uniform(0.1, 1) * rng.normal(size=trust.shape)
        cut = np.quantile(trust[table.uses > 0], 1 - rng.random() ** 2)
        given = np.where(trust > cut, table.moves, NONE)
        return (yield from self._merged(self._style(), given))
