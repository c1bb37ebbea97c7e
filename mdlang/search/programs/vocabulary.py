"""The signals that others are built from: sums, conditions and tallies of the inputs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np

from mdlang.compiler.readings import Floats
from mdlang.search.programs.signals import (
    ONE,
    Signal,
    added,
    apply,
    larger,
    loop,
    nonzero,
    prev,
    relu,
    remainder,
    running_maximum,
    running_sum,
    size,
    smaller,
    step,
)
from mdlang.search.programs.traces import Trace

FIRST = 1 - prev(ONE)
COARSE_KNOTS = 10
_FEW_VALUES = 5
_WINDOWS = range(2, 7)
_MOST_GATES = 100


def _round_numbers(values: Floats, most: int) -> list[Fraction]:
    """Round numbers across the range of some values, the smallest first."""
    values = values[np.isfinite(values)]
    if not len(values) or (low := float(values.min())) == (high := float(values.max())):
        return []
    least = max((high - low) / most, 1 if (values == np.round(values)).all() else 1e-4)
    power = Fraction(10) ** math.floor(math.log10(least))
    gap = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return [n * gap for n in sorted(range(math.ceil(low / gap), int(high // gap) + 1), key=abs)]


def _is_bit(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _equals(signal: Signal, value: Fraction, values: Floats) -> Signal:
    """One unit is enough for the least or the greatest of whole `values`."""
    if (values == np.round(values)).all() and value in (values.min(), values.max()):
        return relu((signal - value) * (1 if value == values.max() else -1) + 1)
    return 1 - nonzero(signal - value)


def pairs(signals: Sequence[Signal]) -> list[Signal]:
    return [form for a, b in combinations(signals, 2) for form in (a - b, a + b)]


@dataclass
class Vocabulary:
    """What signals are built from. `channels` are the inputs as numbers, and `flags` the inputs
    of symbols. `atoms` are the signals that are combined with one another."""

    trace: Trace
    channels: list[Signal]
    flags: list[Signal]
    atoms: list[Signal]
    divisors: list[int]

    def knots(self, signal: Signal, most: int) -> list[Fraction]:
        return _round_numbers(self.trace.values(signal), most)

    def indicators(self, most_values: int) -> list[Signal]:
        """For each value of each input that has few, whether this is that value."""
        found = self.flags[: most_values + 1] if len(self.flags) <= most_values + 1 else []
        for channel in [] if self.flags else self.channels:
            if _is_bit(values := self.trace.values(channel)):
                found += [channel, 1 - channel]
            elif len(np.unique(values)) <= most_values:
                knots = self.knots(channel, most_values)
                found += [_equals(channel, knot, values) for knot in knots]
        return found

    def tallies(self) -> list[Signal]:
        """What many programs keep: the time, counts, sums, records and the first input."""
        counted = self.indicators(_FEW_VALUES)[: 2 * _FEW_VALUES]
        states = [running_sum(signal) for signal in (ONE, *counted)]
        for channel in [] if self.flags else self.channels[:3]:
            if not _is_bit(self.trace.values(channel)):
                states += [running_sum(channel), *map(prev, self._records(channel))]
        states += [running_sum(channel * FIRST) for channel in self.channels[:1]]
        return list(dict.fromkeys(states))

    def _records(self, signal: Signal) -> list[Signal]:
        lowest = loop(lambda state: signal - relu(signal - state) * prev(ONE))
        if self.trace.values(signal).min() >= 0:
            return [running_maximum(signal), lowest]
        return [loop(lambda state: signal + relu(state - signal) * prev(ONE)), lowest]

    def windows(self) -> Iterator[Signal]:
        """The sum, greatest and least of an input's last few values."""
        for channel in self.channels[:3]:
            high = low = channel
            for width in _WINDOWS:
                high, low = (
                    apply("linear", f(channel, prev(s)))
                    for f, s in ((larger, high), (smaller, low))
                )
                yield from (added(prev(channel, back) for back in range(width)), high, low)
            yield from self._records(channel)

    def gates(self) -> list[Signal]:
        """Conditions, each 0 or 1, and their opposites."""
        gates = [*self.indicators(10), FIRST]
        numbers: list[Signal] = []
        for atom in self.atoms:
            (gates if _is_bit(self.trace.values(atom)) else numbers).append(atom)
        for atom in numbers:
            gates += [step(atom), nonzero(atom), remainder(atom, 2)]
        for a, b in combinations(self.atoms[:5], 2):
            gates += [step(a - b), step(b - a), nonzero(a - b)]
        for channel in self.channels:
            gates += [step(channel - knot) for knot in self.knots(channel, COARSE_KNOTS)]
        both = (signal for gate in gates for signal in (gate, 1 - gate))
        return self.distinct(list(both))[:_MOST_GATES]

    def distinct(self, signals: Sequence[Signal]) -> list[Signal]:
        """Without those that are constant, or that repeat an earlier one's values."""
        firsts: dict[bytes, Signal] = {}
        for signal in signals:
            values = self.trace.values(signal) + 0.0
            if np.nanmin(values, initial=np.inf) < np.nanmax(values, initial=-np.inf):
                firsts.setdefault(values.tobytes(), signal)
        return list(firsts.values())

    def forms(self) -> list[Signal]:
        """Sums and differences of a few atoms."""
        triples = (
            form
            for a, b, c in combinations(self.atoms[:5], 3)
            for form in (a + b + c, a + b - c, a - b + c, a - b - c)
        )
        return self.distinct([*self.atoms, *pairs(self.atoms), *self.windows(), *triples])

    def measures(self) -> list[Signal]:
        """What a rule may set bounds on."""
        forms = [*self.atoms, *pairs(self.atoms)]
        changes = [size(prev(x - prev(x), back)) for x in self.channels[:3] for back in range(5)]
        records = [running_maximum(signed) for form in forms[:150] for signed in (form, -form)]
        return self.distinct([*forms, *changes, *map(size, forms), *self.windows(), *records])
