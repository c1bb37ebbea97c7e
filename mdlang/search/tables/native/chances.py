"""From the counts of a walk over strings to moves, with their guards and odds."""

from mdlang.search.native.jit import native
from mdlang.search.native.logarithm import log2
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.genes import ANY_SIGN, CELL, COUNTERS, NO_GUARD, SIGN_BITS, SPLIT
from mdlang.search.tables.native.guards import (
    holding,
    lowest,
    mass_of,
    split_guard,
    with_peek,
    with_signs,
)
from mdlang.search.tables.native.records import Bench

# What one more test is taken to cost, and odds beside half the log of their count. These only
# steer the walk: a machine is weighed in the code itself before it leaves its island.
_TEST_BITS, _ODDS_BITS, _EVEN_ODDS_BITS = 6.0, 2.5, 0.8
_ROUNDS = 3


@native
def _x_log_x(x: float) -> float:
    return x * log2(x) if x > 1e-9 else 0.0


@native
def least_data_bits(bench: Bench) -> float:
    """With chances of its own for each context, which no odds can beat. It fills in `mass`."""
    contexts, columns, bits = bench.contexts, bench.shape.columns, 0.0
    for state in range(genes.STATES):
        contexts.least_bits[state] = 0.0
    for context in range(contexts.count):
        mass = largest = 0.0
        for column in range(context * columns, (context + 1) * columns):
            mass, largest = mass + contexts.counts[column], max(largest, contexts.counts[column])
        contexts.mass[context] = mass
        if largest < mass:
            own = _x_log_x(mass)
            for column in range(context * columns, (context + 1) * columns):
                own -= _x_log_x(contexts.counts[column])
            contexts.least_bits[contexts.state[context]] += own
            bits += own
    return bits


@native
def _tighten(bench: Bench, state: int, move: int, seen: int) -> None:
    """Add the tests that pay, of those that hold wherever the move was taken."""
    contexts, moves = bench.contexts, bench.moves
    signs, entry, is_ever_empty, left = (
        0,
        contexts.entry[contexts.of_state[state, lowest(seen)]],
        False,
        seen,
    )
    while left:
        context = contexts.of_state[state, lowest(left)]
        signs |= contexts.signs[context]
        entry = entry if entry == contexts.entry[context] else -1
        is_ever_empty |= contexts.entry[context] == 0
        left &= left - 1
    guard, times, is_open = moves.guard[move], moves.times[move], moves.open[move]
    tightest = guard & ~NO_GUARD | signs
    if entry >= 0 or not (is_ever_empty or guard > NO_GUARD):
        tightest = with_peek(tightest, max(entry, 0), entry < 0)
    while is_open != seen:
        mass, best_gain, best, best_open = mass_of(contexts, state, is_open), 0.0, guard, is_open
        for k in range(COUNTERS + 1):
            if k < COUNTERS:
                tighter = with_signs(guard, k, tightest >> SIGN_BITS * k & ANY_SIGN)
                is_new = guard >> SIGN_BITS * k & ANY_SIGN == ANY_SIGN
            else:
                tighter, is_new = guard & NO_GUARD | tightest & ~NO_GUARD, guard <= NO_GUARD
            members = holding(contexts, state, tighter) if tighter != guard else is_open
            if members != is_open:
                kept = mass_of(contexts, state, members)
                gain = _x_log_x(mass) - _x_log_x(mass - times) - _x_log_x(kept)
                gain += _x_log_x(kept - times) - (_TEST_BITS if is_new else 0)
                if gain > best_gain:
                    best_gain, best, best_open = gain, tighter, members
        if best == guard:
            break
        guard, is_open = best, best_open
    moves.guard[move], moves.open[move] = guard, is_open


@native
def list_moves(bench: Bench, state: int, width: int) -> None:
    """Those that were taken from a state. A symbol's counts are in `width` columns."""
    contexts, moves, shape = bench.contexts, bench.moves, bench.shape
    size, has_ends = contexts.sizes[state], shape.kind == genes.STRINGS
    moves.first[state] = moves.count
    sums = bench.scratch.sums
    for column in range(shape.columns):
        sums[column] = contexts.counts[contexts.of_state[state, 0] * shape.columns + column]
    for place in range(1, size):
        first = contexts.of_state[state, place] * shape.columns
        for column in range(shape.columns):
            sums[column] += contexts.counts[first + column]
    for symbol in range(shape.symbols + has_ends):
        if width == 1 and not sums[symbol]:
            continue
        cell = (state * shape.symbols + symbol) * CELL
        split = bench.table[cell + SPLIT] if symbol < shape.symbols else 0
        seen = second = 0
        times = second_times = 0.0
        for place in range(size):
            context, count = contexts.of_state[state, place], 0.0
            for column in range(symbol * width, (symbol + 1) * width):
                count += contexts.counts[context * shape.columns + column]
            if count > 0 and contexts.tests[context] >> split & 1:
                second, second_times = second | 1 << place, second_times + count
            elif count > 0:
                seen, times = seen | 1 << place, times + count
        for way in range(2):
            own = second if way else seen
            if own:
                move, guard = moves.count, split_guard(split, way) if seen and second else NO_GUARD
                moves.count += 1
                moves.symbol[move], moves.word[move], moves.guard[move] = symbol, cell + way, guard
                moves.times[move], moves.answer[move] = second_times if way else times, 0
                moves.open[move] = (1 << size) - 1
                if guard != NO_GUARD:
                    moves.open[move] = holding(contexts, state, guard)
                if has_ends and own != moves.open[move]:
                    _tighten(bench, state, move, own)
    moves.stop[state] = moves.count


@native
def fit_odds(bench: Bench, state: int, rounds: int) -> tuple[float, float]:
    """Luce's choice rule, by Hunter's iteration. Gives the data bits, and those with even odds."""
    contexts, moves, sums = bench.contexts, bench.moves, bench.scratch.sums
    first, stop, size = moves.first[state], moves.stop[state], contexts.sizes[state]
    for move in range(first, stop):
        moves.odds[move] = 1.0
    even = 0.0
    for turn in range(rounds + 1):
        for place in range(size):
            whole = 0.0
            for move in range(first, stop):
                whole += moves.odds[move] * (moves.open[move] >> place & 1)
            sums[place] = whole
            mass = contexts.mass[contexts.of_state[state, place]]
            if turn == 0 and mass > 0:
                even += mass * log2(sums[place])
            if turn < rounds:
                sums[place] = mass / sums[place] if mass > 0 else 0.0
        for move in range(first, stop if turn < rounds else first):
            share = 0.0
            for place in range(size):
                share += sums[place] * (moves.open[move] >> place & 1)
            moves.odds[move] = moves.times[move] / share
    bits = 0.0
    for place in range(size):
        mass = contexts.mass[contexts.of_state[state, place]]
        if mass > 0:
            bits += mass * log2(sums[place])
    for move in range(first, stop):
        bits -= moves.times[move] * log2(moves.odds[move])
    return bits, even


@native
def string_bits(bench: Bench, most: float) -> float:
    """The data bits, with about what the odds will cost. It gives up once they pass `most`."""
    contexts, moves, bits = bench.contexts, bench.moves, least_data_bits(bench)
    for state in range(genes.STATES):
        if not contexts.sizes[state] or bits > most:
            continue
        list_moves(bench, state, 1)
        first, stop = moves.first[state], moves.stop[state]
        bits += _EVEN_ODDS_BITS * (stop - first)
        covered = overlaps = 0
        for move in range(first, stop):
            overlaps, covered = overlaps | covered & moves.open[move], covered | moves.open[move]
        if overlaps:
            fitted, even = fit_odds(bench, state, _ROUNDS if contexts.sizes[state] > 1 else 1)
            product, largest, count = 1.0, 1.0, -1
            for move in range(first, stop):
                if moves.open[move] & overlaps:
                    product, count = min(product * (moves.times[move] + 1), 1e290), count + 1
                    largest = max(largest, moves.times[move] + 1)
            bits += min(even, fitted + count * _ODDS_BITS + log2(product / largest) / 2)
            bits -= contexts.least_bits[state]
    return bits
