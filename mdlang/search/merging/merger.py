"""Runs state merging on a sample, from nothing or from part of a table."""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from mdlang.compiler.program import Array
from mdlang.search.merging import folding
from mdlang.search.merging.folding import COUNT, NONE, STATE, TARGET, Fold, Rules
from mdlang.search.merging.sample import Sample, Table

_WORK_A_TURN = 1_000_000  # a few hundredths of a second


class Style(NamedTuple):
    """How evidence is weighed. `spread` is the sum of the pseudocounts; the rest are in bits."""

    spread: float
    window: int
    most_loss: float
    least_evidence: float


class Merger:
    def __init__(self, sample: Sample) -> None:
        self._sample, nodes, keys = sample, sample.nodes, len(sample.shares)
        states = sample.most_states

        def room(*shape: int) -> Array:
            return np.zeros(shape, np.int32)

        self._fold = Fold(
            nodes=nodes.copy(),
            prior=np.zeros(keys + 1),
            tally=np.zeros(folding.TALLIES, np.int64),
            red=room(states),
            move=room(states, keys),
            given=room(1, keys),
            given_of=room(states),
            state_of=room(states + 1),
            blue=room(len(nodes), 2),
            pairs=room(len(nodes), 2),
            changes=room(len(nodes), 4),
        )

    def merged(
        self, style: Style, given: Array | None = None, most_work: float = math.inf
    ) -> Generator[None, None, Table | None]:
        """The moves of `given` are made first, and evidence decides those that it leaves NONE."""
        if given is None:
            given = np.full((1, self._sample.tokens), NONE)
        fold = self._fold._replace(given=np.ascontiguousarray(given, np.int32))
        fold.nodes[:], fold.tally[:], fold.state_of[:] = self._sample.nodes, 0, NONE
        fold.prior[:-1], fold.prior[-1] = style.spread * self._sample.shares, style.spread
        nats = (bits * math.log(2) for bits in (style.most_loss, style.least_evidence))
        rules = Rules(self._sample.first_scored, style.window, *nats)
        while True:
            before = int(fold.tally[folding.WORK])
            is_done = folding.advance(fold, rules, before + _WORK_A_TURN)
            self._sample.work += int(fold.tally[folding.WORK]) - before
            yield None
            if is_done:
                return self._table()
            if fold.tally[folding.WORK] > most_work:
                return None

    def _table(self) -> Table:
        nodes, move = self._fold.nodes, self._fold.move[: self._fold.tally[folding.STATES]]
        moves = np.where(move == NONE, NONE, nodes[nodes[move, TARGET], STATE])
        counts = np.where(move == NONE, 0, nodes[move, COUNT])
        tokens, first = self._sample.tokens, self._sample.first_scored
        return Table(moves[:, :tokens], counts[:, :tokens], counts[:, first:])
