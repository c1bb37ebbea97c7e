"""Local search on a table: redirect moves, remove states and split them.

One pass over the strings gives, for every move and every state, the bits of what follows the move
if it led to that state. Changes are picked by those figures, and kept if a recount bears them out.
"""

from collections.abc import Callable, Generator, Iterator
from functools import cached_property

import numpy as np
from numpy.random import Generator as Rng

from mdlang.compiler.program import Array
from mdlang.search.merging import estimates
from mdlang.search.merging.folding import COUNT, KEY, NONE
from mdlang.search.merging.sample import Sample, Table
from mdlang.search.merging.walking import add_futures

_MOST_FIGURES = 20_000_000
_PSEUDOCOUNT = 0.5  # shared among a state's targets
_STEPS_A_WORK = 24  # a step of a vectorised pass is so much quicker than one of a merge


def completed(table: Table) -> Array:
    """A move that no string takes goes where its symbol most often leads."""
    states, tokens = table.moves.shape
    cells = np.arange(tokens) * states + np.maximum(table.moves, 0)
    arrivals = np.bincount(cells.ravel(), table.uses.ravel(), tokens * states)
    usual = arrivals.reshape(tokens, states).argmax(axis=1)
    return np.where(table.moves == NONE, usual, table.moves).astype(np.int32)


class Survey:
    """What the strings do in a complete table, from which the states that none reaches are gone."""

    def __init__(self, sample: Sample, moves: Array) -> None:
        self._sample, (counts, cell) = sample, sample.counted(moves)
        is_reached = counts.any(axis=1)
        number, counts = np.cumsum(is_reached) - 1, counts[is_reached]
        uses = counts[:, : sample.tokens]
        moves = np.where(uses > 0, number[moves[is_reached]], NONE)
        moves[:, 0] = NONE
        self.table = Table(moves, uses, counts[:, sample.first_scored :])
        self.bits = estimates.total_bits(self.table, sample.labelled, sample.price)
        self._old_cells, self._is_reached = cell, is_reached

    @cached_property
    def _cells(self) -> Array:
        """The places of the moves that are taken, in the flattened table."""
        return np.flatnonzero(self.table.moves != NONE)

    @cached_property
    def _rows(self) -> Array:
        """For each node, the place in `_cells` of the move to it. The root has the place after."""
        taken = np.zeros((len(self._is_reached), self._sample.tokens), bool)
        taken[self._is_reached] = self.table.moves != NONE
        return (np.cumsum(np.append(taken, True)) - 1)[self._old_cells]

    @property
    def can_weigh(self) -> bool:
        rows = len(self._cells) + int(self._sample.depths.max())
        return len(self._cells) > 0 and rows * len(self.table.moves) <= _MOST_FIGURES

    @cached_property
    def _losses(self) -> Array:
        """By move and state, the data bits that would be added if the move led there."""
        sample, counts = self._sample, self.table.counts
        states, depth = len(counts), int(sample.depths.max()) + 1
        if sample.labelled:
            wrong = estimates.wrong_share(self.table) + 1 / counts.sum()
            is_said = np.arange(counts.shape[1]) == counts.argmax(axis=1)[:, None]
            chances = np.where(counts.any(axis=1)[:, None], np.where(is_said, 1, wrong), 0.5)
        else:
            chances = counts + _PSEUDOCOUNT * sample.shares
            chances /= chances.sum(axis=1, keepdims=True)
        bits = np.zeros((len(sample.shares), states), np.float32)
        bits[sample.first_scored :] = -np.log2(chances.T)
        futures = np.zeros((len(self._cells) + 1, states), np.float32)
        onward = np.ascontiguousarray(completed(self.table).T, np.uint32)
        path, sums = np.zeros(depth, np.int32), np.zeros((depth, states), np.float32)
        add_futures(sample.nodes, onward, bits, self._rows, path, sums, futures)
        sample.work += len(sample.nodes) * (states + 32) // _STEPS_A_WORK
        now = futures[np.arange(len(self._cells)), self.table.moves.flat[self._cells]]
        return futures[:-1] - now[:, None]

    def margins(self) -> Array:
        """By state and token, the logarithm of what the move's next best target would lose."""
        margins = np.zeros(self.table.moves.shape)
        if self.can_weigh and len(margins) > 1:
            second = np.partition(self._losses, 1, axis=1)[:, 1]
            margins.flat[self._cells] = np.log1p(np.maximum(second, 0))
        return margins

    def redirections(self) -> Iterator[Array]:
        """Tables with many moves redirected, and then with fewer and fewer of the best."""
        gains, targets = -self._losses.min(axis=1), self._losses.argmin(axis=1)
        for chosen in _halving(gains):
            moves = completed(self.table)
            moves.flat[self._cells[chosen]] = targets[chosen]
            yield moves

    def removals(self) -> Iterator[Array]:
        """Each move into a state that is removed goes to the best of those that stay."""
        targets, rows = self.table.moves.flat[self._cells], np.arange(len(self._cells))
        losses = self._losses.copy()
        losses[rows, targets] = np.inf
        is_loop = self._cells // self._sample.tokens == targets
        least = np.where(is_loop, 0, losses.min(axis=1))
        gains = self._sample.price * estimates.state_bits(self.table, self._sample.labelled)
        gains = gains - np.bincount(targets, least, len(gains))
        gains[0] = 0
        for chosen in _halving(gains):
            left = losses.copy()
            left[:, chosen] = np.inf
            moves, is_lost = completed(self.table), np.isin(targets, chosen)
            moves[np.isin(moves, chosen)] = 0
            moves.flat[self._cells[is_lost]] = left[is_lost].argmin(axis=1)
            yield moves

    def splits(self, boldness: float = 1, rng: Rng | None = None) -> Iterator[Array]:
        """A move gets a copy of its target to itself, where other targets follow it than usual."""
        sample, table = self._sample, self.table
        nodes, classes = sample.nodes[1:], table.counts.shape[1]
        if (len(self._cells) + 1) * classes > _MOST_FIGURES:
            return
        is_scored = nodes[:, KEY] >= sample.first_scored
        places = self._rows[sample.parents[1:]] * classes + nodes[:, KEY] - sample.first_scored
        size = (len(self._cells) + 1) * classes
        own = np.bincount(places[is_scored], nodes[is_scored, COUNT], size).reshape(-1, classes)
        targets = table.moves.flat[self._cells]
        own, whole = own[:-1], table.counts[targets]
        bits = estimates.entropy_bits
        gains = boldness * (bits(whole) - bits(own) - bits(whole - own))
        gains *= rng.random(len(gains)) ** 2 if rng else 1
        gains -= sample.price * estimates.state_bits(table, sample.labelled)[targets]
        order = np.argsort(-gains, kind="stable")
        is_first = np.zeros(len(gains), bool)
        is_first[order[np.unique(targets[order], return_index=True)[1]]] = True
        for chosen in _halving(gains * is_first):
            if len(table.moves) + len(chosen) <= sample.most_states:
                moves = completed(table)
                moves.flat[self._cells[chosen]] = len(moves) + np.arange(len(chosen))
                yield np.vstack([moves, moves[targets[chosen]]])


def _halving(gains: Array) -> Iterator[Array]:
    order = np.argsort(-gains, kind="stable")[: int((gains > 0.01).sum())]
    while len(order):
        yield order
        order = order[: len(order) // 2 if len(order) < 8 else len(order) // 3]


Change = Callable[[Survey], Iterator[Array]]


def refined(
    sample: Sample,
    moves: Array,
    most_work: float,
    changes: tuple[Change, ...] = (Survey.redirections, Survey.removals, Survey.splits),
) -> Generator[None, None, Survey]:
    """Goes downhill from a complete table, until it cannot or the sample's work reaches a limit."""
    best, failures, turn = Survey(sample, moves), 0, 0
    while failures < len(changes) and sample.work < most_work and best.can_weigh:
        failures += 1
        for changed in changes[turn % len(changes)](best):
            trial = Survey(sample, changed)
            yield None
            if trial.bits < best.bits - 0.01:
                best, failures = trial, 0
                break
        turn += 1
    return best
