"""What moves each unit and what it moves, found by experiment on a sample of words."""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from mdlang.compiler.readings import Floats
from mdlang.explanation.words.ablation import Ablation, Recording, Word

LONGEST_MEMORY = 10
_CONTEXT_QUANTILES = (0.03, 0.2, 0.4, 0.6, 0.8, 0.9, 0.97)
_LASTING = 2
_MOST_MOVING = 0.7
_DEAF = 0.2  # of its range, the most by which a symbol moves a unit that tracks position
_POSITIONS = 8
_LONGEST_NUDGED = 12
_NUDGES = 200
_CONTEXT_STEPS = 4
_SHARE_OF_STRONGEST = 0.35
_SHARE_IF_LASTING = 0.22
_LEAST_RATIO = 1.4
_PAIR_WORDS = 40
_PAIR_CANDIDATES = 100


class Pair(NamedTuple):
    """Two words that differ in one symbol, and how far apart they are with the unit held still."""

    good: Word
    bad: Word
    good_bits: float
    bad_bits: float
    gap_without: float


class Measures(NamedTuple):
    """Tokens are listed with the strongest first. `ratios` compare the unit high with it low.

    After `memory` other symbols, less than half of a change is left. A unit may rise a step after
    its cause (`is_late`), and act a step after it rises. Of one that no symbol moves, `positions`
    say whether it is high after 0, 1, 2... symbols.
    """

    raising: list[int]
    lowering: list[int]
    falls_most: bool
    is_late: bool
    acts_late: bool
    positions: list[bool]
    memory: int
    favoured: list[int]
    disfavoured: list[int]
    ratios: list[float]
    bits_a_word: float
    pair: Pair | None

    def negated(self) -> "Measures":
        return self._replace(
            raising=self.lowering,
            lowering=self.raising,
            falls_most=not self.falls_most,
            favoured=self.disfavoured,
            disfavoured=self.favoured,
            ratios=[1 / ratio for ratio in self.ratios],
        )


class Experiments:
    def __init__(self, ablation: Ablation, words: Sequence[Word], more: Sequence[Word]) -> None:
        """Minimal pairs are made from the short ones among `more` words."""
        self._short = sorted(dict.fromkeys(more), key=lambda word: abs(len(word) - 4.4))
        self._ablation, self._words = ablation, words
        self._rng = random.Random(0)
        self._intact = ablation.run(words)
        self._symbols = self._intact.chances.shape[1]
        self._heard = [token for word in words for token in word] or [0]
        self._prefixes = [word[:length] for word in words for length in range(len(word) + 1)]
        early = [row for row, each in enumerate(self._prefixes) if 0 < len(each) <= _CONTEXT_STEPS]
        self._early = np.array(early or [0])

    def _below(self, bound: int) -> int:
        return int(self._rng.random() * bound)

    @cached_property
    def _shuffled(self) -> Recording:
        """Of words with the same lengths, whose symbols come in no order."""
        symbols = iter(random.Random(0).sample(self._heard, len(self._heard)))
        return self._ablation.run([tuple(islice(symbols, len(word))) for word in self._words])

    def _contexts(self, unit: int) -> list[Word]:
        """Beginnings of words after which the unit is low, high, and in between."""
        ranked = self._early[self._intact.values[self._early, unit].argsort(kind="stable")]
        return [self._prefixes[ranked[int(q * len(ranked))]] for q in _CONTEXT_QUANTILES]

    def _symbol_effects(self, unit: int, contexts: Sequence[Word]) -> Floats:
        """[steps later, token]: the unit's mean value, less that after the middling token."""
        after = [self._heard[self._below(len(self._heard))] for _ in contexts]
        words = [
            (*context, token, last)
            for token in range(1, self._symbols)
            for context, last in zip(contexts, after, strict=True)
        ]
        run = self._ablation.run(words)
        ends = np.append(run.starts[1:], len(run.values))
        values = run.values[np.stack([ends - 2, ends - 1]), unit]
        means = values.reshape(2, self._symbols - 1, len(contexts)).mean(axis=2)
        # The start of a word counts only where it takes a unit beyond what any symbol does.
        start = self._intact.values[0, unit]
        beyond = start - start.clip(means[0].min(), means[0].max())
        return np.hstack([[[beyond], [0]], means - np.median(means, axis=1, keepdims=True)])

    def measure(self, unit: int) -> Measures:
        contexts = self._contexts(unit)
        now, later = self._symbol_effects(unit, contexts)
        is_late = bool(np.abs(later).max() > 2 * np.abs(now).max())
        either = np.where(np.abs(now) > np.abs(later), now, later)
        raising, lowering = _ends(either, 1e-9, _SHARE_IF_LASTING)
        memory = self._memory(unit, contexts, raising, lowering, is_late)
        if len(raising + lowering) > _MOST_MOVING * self._symbols:
            memory = min(memory, 1)  # too few symbols leave it alone to tell
        # Where a change lasts, it matters little at which step a symbol makes it.
        effects = either if memory >= _LASTING else later if is_late else now
        if memory < _LASTING:
            raising, lowering = _ends(effects, 1e-9)
        values = self._intact.values[:, unit]
        low, high = np.percentile(values, [10, 90])
        if high - low < (values.max() - values.min()) / 4:  # it moves only rarely
            low, high = values.min(), values.max()
        is_deaf = np.abs(either[1:]).max() < _DEAF * (high - low)
        positions = self._high_positions(unit) if is_deaf else []
        if positions:
            raising, lowering, effects = [], [], 0 * effects
        ratios, acts_late = self._ratios(unit, low, high, memory >= _LASTING)
        share = _SHARE_IF_LASTING if memory >= _LASTING else _SHARE_OF_STRONGEST
        favoured, disfavoured = _ends(np.log(ratios), np.log(_LEAST_RATIO), share)
        still = (unit, float(values.mean()))
        saved = float((self._ablation.run(self._words, still).bits - self._intact.bits).mean())
        swaps = [(favoured, disfavoured), (raising, lowering)]
        return Measures(
            raising,
            lowering,
            bool(-effects.min() > effects.max()),
            is_late,
            acts_late,
            positions,
            memory,
            favoured,
            disfavoured,
            ratios.tolist(),
            saved,
            self._pair(still, swaps),
        )

    def _high_positions(self, unit: int) -> list[bool]:
        """Empty unless the place accounts for most of the variance, in shuffled words too."""
        places, values = np.array(list(map(len, self._prefixes))), self._intact.values[:, unit]
        means = np.bincount(places, values) / np.bincount(places)
        for run in (self._intact, self._shuffled):
            if not np.mean((run.values[:, unit] - means[places]) ** 2) < values.var() / 2:
                return []
        highs: list[bool] = (means > (means.min() + means.max()) / 2).tolist()[:_POSITIONS]
        return highs if any(highs) else []

    def _ratios(self, unit: int, low: float, high: float, lasts: bool) -> tuple[Floats, bool]:
        """The factor on each chance from one step with the unit high, and whether it comes late."""
        words = [each for each in self._prefixes if 0 < len(each) <= _LONGEST_NUDGED][:_NUDGES]
        at_low, at_high = (
            self._ablation.nudged(words or [(0,)], unit, end).mean(axis=1) for end in (low, high)
        )
        now, later = logs = np.log(at_high / at_low)
        if lasts:
            return np.exp(np.where(np.abs(now) > np.abs(later), now, later)), False
        at_once, afterwards = ((at_high - at_low) * logs).sum(axis=1)
        return (np.exp(later), True) if afterwards > 3 * at_once else (np.exp(now), False)

    def _memory(
        self,
        unit: int,
        contexts: Sequence[Word],
        raising: list[int],
        lowering: list[int],
        is_late: bool,
    ) -> int:
        others = [token for token in self._heard if token not in raising + lowering] or self._heard
        ends = [next(filter(None, tokens), others[0]) for tokens in (raising, lowering)]
        steps, contexts = LONGEST_MEMORY + is_late, [*contexts] * 2
        tails = [[others[self._below(len(others))] for _ in range(steps)] for _ in contexts]
        words = [
            (*context, end, *tail)
            for end in ends
            for context, tail in zip(contexts, tails, strict=True)
        ]
        run = self._ablation.run(words)
        last = np.append(run.starts[1:], len(run.values)) - 1
        rows = last[:, None] + np.arange(-LONGEST_MEMORY, 1)
        high, low = np.split(run.values[rows, unit], 2)
        left = np.abs(high - low).mean(axis=0)
        peak = int(left[:2].argmax())
        faded = (n for n in range(peak, LONGEST_MEMORY) if left[n + 1] <= left[peak] / 2)
        return next(faded, LONGEST_MEMORY)

    def _pair(
        self, still: tuple[int, float], swaps: list[tuple[list[int], list[int]]]
    ) -> Pair | None:
        """The pair of whose gap this unit alone explains most."""
        pairs = list(dict.fromkeys(self._candidates(swaps)))
        pairs = pairs[:: 1 + len(pairs) // _PAIR_CANDIDATES]
        if not pairs:
            return None
        words = [word for pair in pairs for word in pair]
        intact, held = (self._ablation.run(words, how).bits.reshape(-1, 2) for how in (None, still))
        gap, gap_without = intact[:, 1] - intact[:, 0], held[:, 1] - held[:, 0]
        merit = gap - 2 * np.abs(gap_without)
        best = int(merit.argmax())
        if gap[best] < 0.5 or gap[best] - gap_without[best] < 0.5:
            return None
        good_bits, bad_bits = intact[best].tolist()
        return Pair(*pairs[best], good_bits, bad_bits, float(gap_without[best]))

    def _candidates(self, swaps: list[tuple[list[int], list[int]]]) -> Iterator[tuple[Word, Word]]:
        """A real word, and the same with one symbol changed for one on the unit's other side."""
        for word in self._short[:_PAIR_WORDS]:
            for sides in swaps:
                middling = [token for token in self._heard[:50] if token not in sides[0] + sides[1]]
                first, second = ([token for token in side if token] or middling for side in sides)
                for place, token in enumerate(word):
                    others = second if token in first else first if token in second else []
                    for other in others[:2]:
                        yield word, (*word[:place], other, *word[place + 1 :])


def _ends(
    effects: Floats, least: float, share: float = _SHARE_OF_STRONGEST
) -> tuple[list[int], list[int]]:
    """The tokens with a marked effect up, and those with one down."""
    bar = max(least, share * np.abs(effects).max())
    order = np.argsort(-np.abs(effects), kind="stable").tolist()
    return [t for t in order if effects[t] >= bar], [t for t in order if effects[t] <= -bar]
