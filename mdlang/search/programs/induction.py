"""Looking for a formula for each target, in rounds of screening and regression."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mdlang.compiler.readings import Floats, Indices, error_bits
from mdlang.network import ACTIVATIONS, Code
from mdlang.search.programs.families import families
from mdlang.search.programs.regression import Regression
from mdlang.search.programs.rules import congruences, conjunctions, contexts
from mdlang.search.programs.screening import Screen
from mdlang.search.programs.signals import ONE, Signal, apply, bits_of, prev
from mdlang.search.programs.traces import Trace
from mdlang.search.programs.vocabulary import FIRST, Vocabulary

_LONGEST_DELAY = 12
_MOST_DELAYED = 60
_FEEDBACK_STEPS = 3
_CONTEXT_STEPS = 5
_SCREENED_ROWS, _MOST_SCREENED_STEPS = 900, 6_000
_SHORTLIST = 120
_MOST_ATOMS = 8
_SOLVE_WORK = 25_000
_NO_MISS, _NOISE = 1e-4, 1e-15
_SLACKS = (30.0, 4.0, 1.0)
_LEAST_GAIN = 0.02  # bits a row, for which another round is worth its time


class Attempt(NamedTuple):
    """With `feedback`, a formula may read earlier targets, which the corpus supplies. With
    `tallies`, counts and records so far are among the atoms from the start."""

    feedback: bool
    tallies: bool
    rounds: int


class Formula(NamedTuple):
    """One that `fits` rounds to every target, and an exact one needs no rounding."""

    signal: Signal
    bits: float
    fits: bool
    is_exact: bool


@dataclass
class Induction:
    """`work` counts the values computed so far."""

    trace: Trace
    channels: list[Signal]
    flags: list[Signal]
    code: Code
    is_numeric: bool
    rng: random.Random
    work: int = 0

    def formulas(self, number: int, attempt: Attempt) -> Iterator[Formula]:
        """Formulas for one target: first linear ones, then a few from each round."""
        wanted = self.trace.steps.targets[number]
        base = self._base(number, attempt.feedback)
        known = np.isfinite(self.trace.table(base)).all(axis=0) & np.isfinite(wanted)
        rows, scored = np.flatnonzero(known), int(np.isfinite(wanted).sum())
        if 3 * len(rows) < max(scored, 1):
            return
        chosen: list[Signal] = []
        shortlist: list[Signal] = []
        states: list[Signal] = []
        record, stale = np.inf, 0
        for turn in range(attempt.rounds + 1):
            regression, choice = self._regress(base, chosen, shortlist, rows, wanted[rows])
            chosen = [regression.signals[n] for n in choice]
            signals = dict.fromkeys(regression.rounded(choice, slack) for slack in _SLACKS)
            for signal in signals:
                if regression.is_saturated(choice):
                    signal = self._refined(signal, base, rows, number)
                misses = self._misses(signal, rows, number)
                yield self._judged(signal, misses, scored, number)
            gained = record - regression.bits(choice) > _LEAST_GAIN * len(rows)
            record, stale = min(record, regression.bits(choice)), 0 if gained else stale + 1
            if turn == attempt.rounds or stale > 1 or np.abs(misses).max() < _NO_MISS:
                return
            shortlist = self._contexts(rows, wanted[rows])
            if self.channels:
                vocabulary = self._vocabulary(
                    self._sample(rows, misses), number, attempt, chosen, states
                )
                screened, states = self._screen(vocabulary, number, base, chosen)
                shortlist += screened

    def _misses(self, signal: Signal, rows: Indices, number: int) -> Floats:
        """In counts of each target's last place, less what float64 cannot tell from 0."""
        wanted, scales = self.trace.steps.targets[number], self.trace.steps.scales[number]
        misses = self.trace.values(signal) - wanted
        return np.where(np.abs(misses) < _NOISE * np.abs(wanted), 0, misses * scales)[rows]

    def _refined(self, signal: Signal, base: list[Signal], rows: Indices, number: int) -> Signal:
        """With the small terms that a large one hides, such as the 3 of 10000000*x + 3."""
        if np.abs(self._misses(signal, rows, number)).max() < 0.5:
            return signal
        left = (self.trace.steps.targets[number] - self.trace.values(signal))[rows]
        regression, choice = self._regress(base, [term for term, _ in signal.terms], [], rows, left)
        return signal + regression.rounded(choice, _SLACKS[0])

    def _is_whole(self, number: int) -> bool:
        return bool((self.trace.steps.scales[number] == 1).all())

    def _judged(self, signal: Signal, misses: Floats, scored: int, number: int) -> Formula:
        errors, is_exact = np.floor(misses + 0.5), bool(np.abs(misses).max() < _NO_MISS)
        fits = len(misses) == scored and not errors.any()
        is_fed_back = any(part.operation == "target" for part in signal.parts)
        if fits and not is_exact and (is_fed_back or not self.is_numeric):
            # Only the reading of a numeric output rounds, so here the network has to.
            rounded = apply("floor", signal + Fraction(1, 2))
            fits = self._is_whole(number) and self._allows(rounded)
            signal = rounded if fits else signal
        bits = bits_of([signal]) + float(error_bits(errors).mean()) * scored
        return Formula(signal, bits, fits, fits and is_exact)

    def _targets(self) -> list[Signal]:
        return [Signal("target", number=n) for n in range(len(self.trace.steps.targets))]

    def _base(self, number: int, feedback: bool) -> list[Signal]:
        """What every regression may use: recent inputs and, with feedback, recent targets."""
        inputs, targets = [*self.channels, *self.flags], self._targets() * feedback
        depth = int(self.trace.steps.depths[-1])
        longest = min(_LONGEST_DELAY, max(3, _MOST_DELAYED // len(inputs)), depth // 2 + 3)
        signals = [ONE, *inputs, *targets[:number]]
        for back in range(1, longest + 1):
            recent = targets if back <= _FEEDBACK_STEPS else []
            signals += [prev(signal, back) for signal in (*recent, *inputs)]
        return [*signals, FIRST]

    def _allows(self, signal: Signal) -> bool:
        used = {part.operation for part in signal.parts}
        banned = set(ACTIVATIONS) - set(self.code.activations)
        return used.isdisjoint(banned) and (self.code.products or "product" not in used)

    def _regress(
        self,
        base: list[Signal],
        chosen: list[Signal],
        shortlist: list[Signal],
        rows: Indices,
        target: Floats,
    ) -> tuple[Regression, list[int]]:
        signals = list(dict.fromkeys([*base, *chosen, *filter(self._allows, shortlist)]))
        table = self.trace.table(signals)[:, rows]
        self.work += 10 * table.size
        largest = np.abs(table).max(axis=1)
        usable = (largest > 0) & (largest < 1e100)
        signals = [signal for signal, fits in zip(signals, usable, strict=True) if fits]
        regression = Regression(signals, table[usable], target)
        # Some signals help only together, so all of the base is one start.
        starts = ([ONE], chosen or [ONE], base if self.channels else [ONE])
        numbered = (
            [n for n, s in enumerate(signals) if s in start]
            for start in dict.fromkeys(map(tuple, starts))
        )
        choices = (regression.improved(regression.independent(start)) for start in numbered)
        best = min(choices, key=regression.bits)
        self.work += _SOLVE_WORK * regression.solves
        return regression, best

    def _contexts(self, rows: Indices, target: Floats) -> list[Signal]:
        if not self.flags:
            return []
        places = [
            [*(prev(flag, back) for flag in self.flags), 1 - prev(ONE, back)]
            for back in range(_CONTEXT_STEPS)
        ]
        table = np.array([self.trace.table(flags)[:, rows] for flags in places])
        self.work += 10 * table.size
        return list(contexts(places, table, target))

    def _sample(self, rows: Indices, misses: Floats) -> Trace:
        """Few enough steps to screen on, with the worst misses among them."""
        worst = rows[np.argsort(-np.abs(misses).round(6), kind="stable")[:15]].tolist()
        others = sorted(rows.tolist(), key=lambda _: self.rng.random())
        most = min(_MOST_SCREENED_STEPS, _SCREENED_ROWS * len(self.trace) // len(rows))
        return Trace(self.trace.steps, [*worst, *others], most)

    def _vocabulary(
        self,
        sample: Trace,
        number: int,
        attempt: Attempt,
        chosen: Sequence[Signal],
        states: Sequence[Signal],
    ) -> Vocabulary:
        targets = self._targets() * attempt.feedback
        now = self.channels
        near = [*now, *map(prev, targets[number : number + 1]), *map(prev, now), *targets[:number]]
        near += [*map(prev, targets), *(prev(x, 2) for x in now)]
        tops = (np.nanmax(sample.values(s), initial=0) for s in (*now, self._targets()[number]))
        sizes = (int(top) + extra for top in tops if top < 1e6 for extra in (1, 0))
        divisors = list(dict.fromkeys(n for n in (2, 3, 4, 5, 7, 10, *sizes) if n > 1))
        vocabulary = Vocabulary(sample, self.channels, self.flags, [], divisors)
        built = [s for s in chosen if s.operation not in ("one", "input")]
        found = [*sorted(built, key=lambda s: s.operation == "prev")[:4], *states]
        atoms = list(dict.fromkeys(near))[:_MOST_ATOMS]
        atoms += vocabulary.tallies() if attempt.tallies else []
        vocabulary.atoms = vocabulary.distinct([*atoms, *found, *map(prev, states)])
        return vocabulary

    def _screen(
        self, vocabulary: Vocabulary, number: int, base: list[Signal], chosen: list[Signal]
    ) -> tuple[list[Signal], list[Signal]]:
        """The signals worth a regression, and the best recurrent ones."""
        sample = vocabulary.trace
        basis, wanted = sample.table([*base, *chosen]), sample.steps.targets[number]
        rows = np.flatnonzero(np.isfinite(basis).all(axis=0) & np.isfinite(wanted))
        screen, target = Screen(sample, rows, basis[:, rows], wanted[rows]), wanted[rows]
        comparisons = (
            part for s in chosen for part in s.parts if part.operation in ("step", "relu")
        )
        thresholds = [part.arguments[0] for part in comparisons if not part.is_open]
        members = screen.best(families(vocabulary, thresholds[:6]))
        self.work += screen.work
        shortlist = [member.signal() for member in members[:_SHORTLIST]]
        states = [member.signal() for member in members if member.family.is_state][:2]
        if self._is_whole(number):
            products = [a * b for a, b in combinations(vocabulary.atoms[:_MOST_ATOMS], 2)]
            terms = [*base, *products, *(atom * atom for atom in vocabulary.atoms)]
            shortlist += congruences(terms, sample.table(terms)[:, rows], target)
            measures = vocabulary.measures()
            shortlist += conjunctions(measures, sample.table(measures)[:, rows], target)
        return [*shortlist, *vocabulary.indicators(32), *vocabulary.atoms], states
