"""Signals that are solved for from whole-number targets, where adding one at a time would fail."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from mdlang.compiler.readings import Floats, Indices
from mdlang.search.programs.signals import Signal, added, bits_of, relu, remainder, step, total

_MOST_MODULUS = 1_000
_MOST_CLASSES = 6
_MOST_BOUNDS = 8
_MOST_PLACES = 3
_RESTARTS = 8
Flags = NDArray[np.bool_]


def congruences(signals: Sequence[Signal], table: Floats, target: Floats) -> Iterator[Signal]:
    """The target as a weighted sum modulo its range, by elimination. Early signals come first."""
    modulus = int(target.max() - target.min()) + 1
    whole = ((table == np.round(table)) & (np.abs(table) < 2**53)).all(axis=1)
    if not 2 <= modulus <= _MOST_MODULUS:
        return
    usable = [signal for signal, is_whole in zip(signals, whole, strict=True) if is_whole]
    rows = (np.vstack([table[whole], target - target.min()]) % modulus).astype(np.int64).T
    pivots: dict[int, int] = {}
    unused = np.ones(len(rows), np.bool_)
    for column in range(len(usable)):
        if not len(found := np.flatnonzero(unused & (np.gcd(rows[:, column], modulus) == 1))):
            continue
        pivots[column] = row = int(found[0])
        pivot = rows[row] * pow(int(rows[row, column]), -1, modulus) % modulus
        rows = (rows - np.outer(rows[:, column], pivot)) % modulus
        rows[row], unused[row] = pivot, False
        if not rows[unused, -1].any():
            weights = {usable[at]: int(rows[pivot_row, -1]) for at, pivot_row in pivots.items()}
            nearest = ((s, w - modulus * (2 * w > modulus)) for s, w in weights.items())
            yield remainder(total(nearest), modulus)
            return


def conjunctions(signals: Sequence[Signal], table: Floats, target: Floats) -> Iterator[Signal]:
    """For each value of the target, a few bounds on signals that hold where it has that value,
    and as nearly as possible nowhere else. Each result is 1 where some bound fails."""
    classes = np.unique(target)
    if not 2 <= len(classes) <= _MOST_CLASSES:
        return
    both = np.vstack([table, -table])
    prices = np.tile([bits_of([signal]) for signal in signals], 2)
    for value in classes:
        highest = both[:, target == value].max(axis=1)
        rules_out = both[:, target != value] > highest[:, None]
        order = np.argsort(prices + 4 * np.log2(1 + np.abs(highest)), kind="stable")
        order = order[rules_out[order].any(axis=1)]
        found = []
        for missed, cover in _covers(rules_out[order]):
            excesses = [
                signals[n % len(signals)] * (1 if n < len(signals) else -1)
                - Fraction(highest[n]).limit_denominator(1_000)
                for n in order[cover].tolist()
            ]
            rule = step(excesses[0] if len(cover) == 1 else added(map(relu, excesses)))
            found.append((missed, bits_of([rule]), rule))
        yield from (rule for *_, rule in sorted(found, key=lambda each: each[:2])[:3])


def _covers(sets: Flags) -> Iterator[tuple[int, list[int]]]:
    """Greedy covers, with how many elements each misses. Each does without the first set of the
    one before."""
    packed = np.packbits(sets, axis=1)

    def missed(cover: list[int]) -> NDArray[np.uint8]:
        return np.asarray(~np.bitwise_or.reduce(packed[cover], axis=0) & everything)

    everything = np.packbits(np.ones(sets.shape[1], np.bool_))
    for _ in range(_RESTARTS if len(sets) else 0):
        cover: list[int] = []
        while len(cover) < _MOST_BOUNDS:
            gains = np.bitwise_count(packed & missed(cover)).sum(axis=1)
            if not gains.any():
                break
            cover.append(int(gains.argmax()))
        if not cover:
            return
        first = cover[0]
        for number in sorted(cover, reverse=True):
            if (missed(rest := [n for n in cover if n != number]) == missed(cover)).all():
                cover = rest
        yield int(np.bitwise_count(missed(cover)).sum()), cover
        packed[first] = 0


def contexts(places: Sequence[Sequence[Signal]], table: Floats, target: Floats) -> Iterator[Signal]:
    """Rules as phonology writes them: a symbol, in a context of sets of symbols at other places.

    Each of `places` has flags of which one is on at a step, and `table[place, flag]` their values.
    """
    if not np.isin(target, (0, 1)).all():
        return
    symbols, is_on = table.argmax(axis=1), target == 1
    # The place that says most about the target is the one that is rewritten.
    hits, counts = table @ target, table.sum(axis=2)
    focus = int((hits**2 / np.maximum(counts, 1)).sum(axis=1).round(6).argmax())
    others = [place for place in range(len(places)) if place != focus]
    for symbol in np.flatnonzero((hits[focus] > 0) & (hits[focus] < counts[focus])).tolist():
        here = symbols[focus] == symbol
        for holds in (is_on, ~is_on):
            inside, outside = symbols[:, here & holds], symbols[:, here & ~holds]
            found = [
                _context(places, chosen, inside, outside)
                for count in range(1, _MOST_PLACES + 1)
                for chosen in combinations(others, count)
            ]
            _, breaches = min(found, key=lambda each: (each[0], bits_of([each[1]])))
            yield relu(places[focus][symbol] - breaches)


def _context(
    places: Sequence[Sequence[Signal]], chosen: Sequence[int], inside: Indices, outside: Indices
) -> tuple[int, Signal]:
    """How many steps outside a rule its context lets in, and at how many places it is not met."""
    breaches = []
    for place in chosen:
        allowed, flags = np.unique(inside[place]), places[place]
        barred = np.setdiff1d(outside[place], allowed)
        outside = outside[:, ~np.isin(outside[place], barred)]
        ways = added(flags[n] for n in barred), 1 - added(flags[n] for n in allowed)
        breaches.append(ways[len(allowed) <= len(barred)])
    return outside.shape[1], added(breaches)
