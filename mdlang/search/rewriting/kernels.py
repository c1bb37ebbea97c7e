"""The loops over all steps. `masses[step, output]` is e to the power of an output's value."""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from mdlang.compiler.program import Array
from mdlang.search.native.cache import cached

Compiled = TypeVar("Compiled", bound=Callable[..., Any])
TRIED = 16  # how many weights a condition is tried with at once
_LEAST_SHARE = 1e-14
_MEMBER_BITS = (1.5, 4.0, -3.0)  # what a symbol must gain to be in a new class


def _compiled(function: Compiled) -> Compiled:
    dispatcher = njit(function, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz"})
    return cast(Compiled, cached(dispatcher, ("search/rewriting/kernels.py",)))


@_compiled
def shares(masses: Array, totals: Array, rows: Array, outputs: Array, chances: Array) -> None:
    """The chance of each row's outputs together."""
    for n in range(len(rows)):
        mass = 0.0
        for k in range(outputs.shape[1]):
            mass += masses[rows[n], outputs[n, k]]
        chances[n] = min(mass / totals[rows[n]], 1 - _LEAST_SHARE)


@_compiled
def scale(
    masses: Array, totals: Array, times: Array, rows: Array, outputs: Array, factor: float
) -> float:
    """Multiply the rows' outputs by a factor. Gives the rise in the sum of the totals' logs."""
    rise = 0.0
    for n in range(len(rows)):
        row = rows[n]
        before = total = totals[row]
        for k in range(outputs.shape[1]):
            total += masses[row, outputs[n, k]] * (factor - 1)
            masses[row, outputs[n, k]] *= factor
        if total < before / 8:  # too many digits have cancelled
            total = 0.0
            for output in range(masses.shape[1]):
                total += masses[row, output]
        totals[row] = total
        rise += times[row] * math.log(total / before)
    return rise


@_compiled
def best_change(chances: Array, times: Array, hits: float, weight: float, decay: float) -> float:
    """What to add to a weight for the least loss: Newton's method, kept within a bracket."""
    low, high, change = -40.0, 40.0, 0.0
    for _ in range(24):
        factor = math.exp(change)
        slope, curve = decay * (weight + change) - hits, decay
        for n in range(len(chances)):
            chance = chances[n] * factor / (1 + chances[n] * (factor - 1))
            slope += times[n] * chance
            curve += times[n] * chance * (1 - chance)
        if slope > 0:
            high = change
        else:
            low = change
        step = max(-4.0, min(4.0, -slope / curve))
        if abs(step) < 0.03:
            return change + step
        change = change + step if low < change + step < high else (low + high) / 2
    return change


@_compiled
def loss_and_slopes(
    weights: Array,
    rules: Array,
    cells: Array,
    cell_starts: Array,
    times: Array,
    untouched: Array,
    masses: Array,
    slopes: Array,
    curves: Array,
) -> float:
    """The sum of the totals' logs, with its derivatives by each weight.

    A cell is an output of a step that some rule adds to, and rule `rules[n]` adds to `cells[n]`.
    """
    factors = np.exp(weights)
    masses[:] = 1.0
    for n in range(len(cells)):
        masses[cells[n]] *= factors[rules[n]]
    loss = 0.0
    for row in range(len(times)):
        total = untouched[row]
        for cell in range(cell_starts[row], cell_starts[row + 1]):
            total += masses[cell]
        loss += times[row] * math.log(total)
        for cell in range(cell_starts[row], cell_starts[row + 1]):
            masses[cell] *= times[row] / total
    slopes[:] = 0.0
    curves[:] = 0.0
    for n in range(len(cells)):
        expected = masses[cells[n]]
        slopes[rules[n]] += expected
        curves[rules[n]] += abs(expected * (1 - expected))
    return loss


@_compiled
def entry_gains(
    masses: Array,
    totals: Array,
    targets: Array,
    times: Array,
    rows: Array,
    values: Array,
    weight: float,
    least: float,
    gains: Array,
) -> None:
    """The nats that a weight saves on each output, at the rows with each value.

    Only those are worked out that now cost at least `least`, and the others are left at 0.
    """
    missed = np.zeros(gains.shape)
    for n, row in enumerate(rows):
        missed[values[n], targets[row]] += times[row] * math.log(
            totals[row] / masses[row, targets[row]]
        )
    tried, counts = np.empty(gains.shape, np.int64), np.zeros(len(gains), np.int64)
    for value in range(len(gains)):
        for output in range(gains.shape[1]):
            if missed[value, output] > least:
                tried[value, counts[value]] = output
                counts[value] += 1
    growth = math.expm1(weight)
    for n, row in enumerate(rows):
        for output in tried[values[n], : counts[values[n]]]:
            rise = math.log1p(masses[row, output] / totals[row] * growth)
            gains[values[n], output] += times[row] * (weight * (output == targets[row]) - rise)


@_compiled
def levels(
    masses: Array,
    totals: Array,
    targets: Array,
    rows: Array,
    outputs: Array,
    fineness: int,
    reach: int,
    kinds: Array,
    errors: Array,
) -> None:
    """Each row's kind, from its outputs' log odds and whether one is right, and its error."""
    least = math.exp(-reach)
    for n in range(len(rows)):
        row, mass, is_right = rows[n], 0.0, False
        for k in range(outputs.shape[1]):
            mass += masses[row, outputs[n, k]]
            is_right |= outputs[n, k] == targets[row]
        chance = mass / totals[row]
        odds = math.log(max(chance, least) / max(1 - chance, least))
        kinds[row] = int((odds + reach) * fineness + 0.5) + is_right * (2 * reach * fineness + 1)
        errors[row] = 1e-9 + (1 - chance if is_right else chance / 2)


@_compiled
def tally(
    values: Array,
    kinds: Array,
    times: Array,
    gains: Array,
    base: Array,
    slots: Array,
    met: Array,
    sums: Array,
) -> None:
    """`sums[slot, value]` is the gain of the steps with that value that meet the conditions on all
    other slots. A step's gain for each weight is `gains[kinds[step]]`.

    `base`, and the row of `met` for each of `slots`, have a bit for each step.
    """
    flat, gain = sums.reshape(-1), np.empty(TRIED, np.float32)
    flat[:] = 0
    one, width = np.uint64(1), np.uint64(sums.shape[1] * TRIED)
    for block in range(len(base)):
        every, nearly = base[block], base[block]
        for n in range(len(slots)):
            nearly = every | (nearly & met[n, block])
            every &= met[n, block]
        while nearly:
            place = trailing_zeros(nearly)
            nearly &= nearly - one
            row, first, stop = np.uint64(64 * block) + place, 0, values.shape[1]
            if not every >> place & one:
                for n in range(len(slots)):
                    if not met[n, block] >> place & one:
                        first, stop = slots[n], slots[n] + 1
            kind, often = np.uint64(kinds[row]), np.float32(times[row])
            for w in range(TRIED):
                gain[w] = gains[kind, w] * often
            for slot in range(first, stop):
                at = np.uint64(slot) * width + np.uint64(values[row, np.uint64(slot)] * TRIED)
                for w in range(TRIED):
                    flat[at + np.uint64(w)] += gain[w]


@_compiled
def best_totals(sums: Array, weight_bits: Array, slots: Array, totals: Array) -> None:
    """The gain over all values, at the best weight. Only `slots` differ from the first slot."""
    total = np.empty(TRIED, np.float32)
    for slot in range(len(sums)):
        if slot and slot not in slots:
            totals[slot] = totals[0]
            continue
        total[:] = 0
        for value in range(sums.shape[1]):
            for w in range(TRIED):
                total[w] += sums[slot, value, w]
        totals[slot] = -1e30
        for w in range(TRIED):
            totals[slot] = max(totals[slot], total[w] - weight_bits[w])


@_compiled
def best_conditions(
    sums: Array,
    weight_bits: Array,
    seed: Array,
    domains: Array,
    single_bits: Array,
    classes: Array,
    class_bits: Array,
    new_bits: Array,
    chosen: Array,
    gains: Array,
    scores: Array,
) -> None:
    """For each slot, the values that gain most over their price: one, a known class, or a new one.

    Where the slot's `seed` is not negative, only that value and the classes that hold it are tried.
    A new class has the values that gain enough, or all but those that lose enough.
    """
    total, counts = np.empty(TRIED, np.float32), np.empty(TRIED, np.int32)
    seen = np.empty(sums.shape[1], np.int64)
    for slot in range(len(sums)):
        own, best, price, count = sums[slot], -1e30, 0.0, 0
        single, known, new, new_floor = -1, -1, -1, 0.0
        for value in range(len(own)):
            if own[value, 0] == 0 and own[value, TRIED - 1] == 0 and value != seed[slot]:
                continue
            if domains[slot, value]:
                seen[count] = value
                count += 1
            if seed[slot] < 0 or seed[slot] == value:
                for w in range(TRIED):
                    score = own[value, w] - weight_bits[w] - single_bits[slot, value]
                    if score > best:
                        best, price, single = score, single_bits[slot, value], value
        for n in range(len(classes)):
            if class_bits[slot, n] < 1e9 and (seed[slot] < 0 or classes[n, seed[slot]]):
                total[:] = 0
                for value in seen[:count]:
                    if classes[n, value]:
                        for w in range(TRIED):
                            total[w] += own[value, w]
                for w in range(TRIED):
                    score = total[w] - weight_bits[w] - class_bits[slot, n]
                    if score > best:
                        best, price, known = score, class_bits[slot, n], n
        for floor in _MEMBER_BITS:
            if seed[slot] >= 0:
                break
            total[:] = 0
            counts[:] = 0
            for value in seen[:count]:
                for w in range(TRIED):
                    total[w] += own[value, w] if own[value, w] > floor else np.float32(0)
                    counts[w] += own[value, w] > floor
            for w in range(TRIED):
                listed = counts[w] if floor > 0 else count - counts[w]
                score = total[w] - weight_bits[w] - new_bits[slot, listed]
                if counts[w] > 1 and listed > 0 and score > best:
                    best, price, new, new_floor = score, new_bits[slot, listed], w, floor
        scores[slot], gains[slot] = best, best + price
        for value in range(len(own)):
            if new >= 0:
                chosen[slot, value] = domains[slot, value] and own[value, new] > new_floor
            else:
                chosen[slot, value] = classes[known, value] if known >= 0 else value == single
