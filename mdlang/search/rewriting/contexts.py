"""What a rule can see at each step: a number in each of a few slots."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.interface.aligner import SPELT, Alignment, Numbers
from mdlang.interface.rewriting import cell_of
from mdlang.search.rewriting.words import ALWAYS, EMPTY, ESCAPE, HERE, Members, Slot, Values, Words

_COPIED = 3  # how far back a symbol may be copied from


class Steps(NamedTuple):
    """The slots' values at each step, its right output, and how often it occurs.

    The places of all words come first, and then the steps at which pieces are spelt.
    """

    values: Values
    targets: Values
    times: NDArray[np.float64]


class Contexts:
    """The steps of some words under one alignment."""

    def __init__(self, words: Words, alignment: Alignment, slots: Sequence[Slot]) -> None:
        self.words, self.alignment, self.slots = words, alignment, list(slots)
        sizes, pieces = alignment
        escapes = np.flatnonzero(pieces == SPELT)
        escapes = escapes[np.lexsort((-escapes, words.word_at[escapes]))]  # the last is spelt first
        counts = sizes[escapes] + 1
        place = np.repeat(escapes, counts)
        so_far = np.arange(len(place)) - np.repeat(np.cumsum(counts) - counts, counts)
        at, written = (np.cumsum(sizes) - sizes)[place] + so_far, np.append(words.written, EMPTY)
        spelt = np.where(so_far < sizes[place], written[at], EMPTY)
        echoes = np.where(so_far > 0, written[at - 1], ESCAPE)
        self.word_at = np.concatenate([words.word_at, words.word_at[place]])
        # In `_order`, each word's steps stand together as the network takes them.
        self._order = np.argsort(self.word_at, kind="stable")
        self._read = np.concatenate([words.read, np.zeros_like(echoes)])[self._order]
        self._echoes = np.concatenate([np.zeros_like(words.read), echoes])[self._order]
        lengths = np.bincount(self.word_at)
        self._first = np.repeat(np.cumsum(lengths) - lengths, lengths)
        self._stop = np.repeat(np.cumsum(lengths), lengths)
        values = np.zeros((len(self.word_at), len(slots)), np.int16)
        for n, slot in enumerate(slots):
            values[self._order, n] = self._column(slot)
        targets = np.concatenate([np.where(pieces == SPELT, ESCAPE, pieces), spelt])
        self.steps = Steps(values, targets.astype(np.int16), words.times[self.word_at])

    def _column(self, slot: Slot) -> Numbers | Values:
        kind, depth, members = slot
        if kind == "read":
            return self._shifted(self._read, depth)
        if kind == "spelt":
            return self._shifted(self._echoes, 1 - depth)
        if kind == "tier":
            return self._shifted(self._last(self._read, members, depth), -1)
        if kind == "heard":
            return self._last(self._read + self._echoes, members, depth)
        if kind in ("tag", "cell"):
            return self.words.tags_among(members).take(self.word_at[self._order])
        if kind == "odd":
            tags = np.array(
                [len(pair.tags) + len(cell_of(pair.tags)) for pair in self.words.pairs]
            )[self.word_at[self._order]]
            return np.asarray((tags + np.arange(len(tags)) - self._first) % 2)
        return np.zeros_like(self._read)

    def _shifted(self, symbols: Numbers, ahead: int) -> Numbers:
        there = np.arange(len(symbols)) + ahead
        return np.where(
            (there >= self._first) & (there < self._stop), np.roll(symbols, -ahead), EMPTY
        )

    def _last(self, symbols: Numbers, among: Members, depth: int) -> Numbers:
        """Counting back from each step's own symbol, and only those `among`."""
        counts = np.isin(symbols, among)
        seen = np.cumsum(counts)
        within = seen - depth >= (seen - counts)[self._first]
        return np.append(symbols[counts], EMPTY)[np.where(within, seen - depth, -1)]

    @cached_property
    def barred(self) -> list[int]:
        """Slots that get no new rules. Cells would keep spelt suffixes from sharing their parts."""
        if 2 * (self.alignment.pieces == SPELT).sum() <= len(self.words.pairs):
            return [ALWAYS]
        return [ALWAYS, *(n for n, slot in enumerate(self.slots) if slot.kind == "cell")]

    @property
    def tier(self) -> Members:
        """Its letters."""
        return next(slot.members[:-1] for slot in self.slots if slot.kind == "tier")

    @cached_property
    def copyable(self) -> dict[int, Members]:
        """The slots that a rule may copy, each with those of its symbols that are outputs."""
        words, found = self.words, {}
        for n, slot in enumerate(self.slots):
            both = tuple(symbol for symbol in words.domain(slot) if symbol in words.said)
            if slot.kind in ("read", "heard") and -_COPIED <= slot.depth <= 1 and len(both) > 1:
                found[n] = both
        return found

    @cached_property
    def usual(self) -> dict[int, int]:
        """The output that most often answers each symbol."""
        values, targets, _ = self.steps
        counts = Counter(zip(values[:, HERE].tolist(), targets.tolist(), strict=True))
        return dict(pair for pair, _ in reversed(counts.most_common()))

    @cached_property
    def nearer(self) -> Numbers:
        """For each slot, the one that comes between it and what is answered, or else `ALWAYS`."""
        nearer = np.full(len(self.slots), ALWAYS)
        for n, slot in enumerate(self.slots):
            inner = slot._replace(depth=slot.depth - np.sign(slot.depth))
            if slot.kind in ("read", "spelt") and slot.depth and inner in self.slots:
                nearer[n] = self.slots.index(inner)
        return nearer

    @cached_property
    def domains(self) -> NDArray[np.bool_]:
        """Which symbols each slot may hold."""
        domains = np.zeros((len(self.slots), len(self.words.names)), bool)
        for row, slot in zip(domains, self.slots, strict=True):
            row[list(self.words.domain(slot))] = True
        return domains

    @cached_property
    def held(self) -> NDArray[np.bool_]:
        """Which values occur in each slot."""
        held = np.zeros((len(self.slots), len(self.words.names)), bool)
        held[np.arange(len(self.slots)), self.steps.values] = True
        return held
