"""A table's walk over a prefix tree, depth first, counting what follows in each context."""

from mdlang.compiler.program import Array
from mdlang.search.native.jit import bit_length, native
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.genes import (
    CELL,
    COUNTERS,
    OPERATION_BITS,
    POP,
    PUSH,
    SIGN_BITS,
    SIGN_TESTS,
    SPLIT,
    STATES,
)
from mdlang.search.tables.native.records import (
    COLUMN,
    CONTEXTS,
    DEPTH,
    NUMBER,
    STATE_CONTEXTS,
    SYMBOL,
    Bench,
    Configuration,
)

_LARGEST = 1 << 52  # of a counter, so that neither it nor its float64 is ever rounded


@native
def _sign_tests(first: int, second: int, third: int) -> int:
    zero = int(first == 0) | int(second == 0) << 1 | int(third == 0) << 2
    return zero | (int(first > 0) | int(second > 0) << 1 | int(third > 0) << 2) << COUNTERS


@native
def _tests(sign_tests: int, entry: int) -> int:
    negative = ~(sign_tests | sign_tests >> COUNTERS) & (1 << COUNTERS) - 1
    return sign_tests << genes.IS_ZERO | negative << genes.IS_NEGATIVE | 1 << genes.ON_TOP + entry


@native
def _key(state: int, sign_tests: int, entry: int) -> int:
    return entry * STATES + state << SIGN_TESTS | sign_tests


@native
def _new_context(bench: Bench, state: int, sign_tests: int, entry: int) -> int:
    """Where its counts begin, or -1 where there is no room."""
    contexts, columns = bench.contexts, bench.shape.columns
    context, place = contexts.count, contexts.sizes[state]
    if context == CONTEXTS or place == STATE_CONTEXTS:
        return -1
    for sign in range(0 if place else SIGN_BITS * COUNTERS):
        contexts.with_sign[state, sign] = 0
    signs = 0
    for k in range(COUNTERS):
        is_zero, is_positive = sign_tests >> k & 1, sign_tests >> COUNTERS + k & 1
        sign = SIGN_BITS * k + (0 if is_zero else 1 if is_positive else 2)
        signs |= 1 << sign
        contexts.with_sign[state, sign] |= 1 << place
        contexts.visible |= (1 - is_zero) << k
    contexts.with_entry[state, entry] |= 1 << place
    contexts.visible |= int(entry > 0) << COUNTERS
    contexts.count += 1
    contexts.key[context] = _key(state, sign_tests, entry)
    contexts.by_key[contexts.key[context]] = context * columns + 1
    contexts.state[context], contexts.entry[context] = state, entry
    contexts.signs[context], contexts.tests[context] = signs, _tests(sign_tests, entry)
    contexts.of_state[state, place], contexts.sizes[state] = context, place + 1
    for column in range(columns):
        contexts.counts[context * columns + column] = 0
    return int(context * columns)


@native
def _operated(action: int, k: int, now: Configuration, steps: Array, step: int) -> int:
    """A counter's new value, before its constant is added."""
    operation = action >> OPERATION_BITS * (k + 1)
    own = 0 if operation & genes.RESET else now.counters[k]
    source = operation >> genes.SOURCE_SHIFT & genes.SOURCE
    if source >= genes.FIRST_AMOUNT:
        added = steps[step, NUMBER + source - genes.FIRST_AMOUNT]
    else:
        added = now.counters[(k + source) % COUNTERS] if source else 0
    return int(own - added if operation & genes.SUBTRACT else own + added)


@native
def _constant(action: int, k: int) -> int:
    return action << 56 - OPERATION_BITS * (k + 1) >> 56


@native
def _begin(bench: Bench, start: Configuration) -> None:
    contexts = bench.contexts
    for context in range(contexts.count):
        state = contexts.state[context]
        contexts.by_key[contexts.key[context]] = contexts.sizes[state] = 0
        contexts.with_entry[state, contexts.entry[context]] = 0
    contexts.count = contexts.visible = 0
    start.counts = _new_context(bench, 0, _sign_tests(0, 0, 0), 0)
    start.tests = contexts.tests[0]


@native
def walk(bench: Bench, steps: Array, weights: Array, at: Array) -> bool:
    """False if there are too many contexts, or a counter grows too large.

    A step needs only `row` and `tests` from the one before, so that finding its context, which is
    slow, holds up nothing.
    """
    contexts, table, shape = bench.contexts, bench.table, bench.shape
    _begin(bench, at[0])
    row, is_queue = shape.symbols * CELL, table[bench.words - 1]
    is_numeric, error_bits = shape.kind == genes.NUMBERS, 0.0
    for step in range(len(steps)):
        depth, symbol = steps[step, DEPTH], steps[step, SYMBOL]
        now = at[depth]
        contexts.counts[now.counts + steps[step, COLUMN]] += weights[step]
        if symbol < 0:
            if is_numeric:
                error = abs(now.counters[0] - steps[step, NUMBER])
                error_bits += weights[step] * (2 * bit_length(error) + 1 + int(error != 0))
            continue
        cell = now.row + symbol * CELL
        action = table[cell + (now.tests >> table[cell + SPLIT] & 1)]
        if action & genes.UNCOMMON:
            first = _operated(action, 0, now, steps, step)
            second = _operated(action, 1, now, steps, step)
            third = _operated(action, 2, now, steps, step)
            if abs(first) | abs(second) | abs(third) > _LARGEST:
                return False
        else:
            first, second, third = now.counters[0], now.counters[1], now.counters[2]
        first += _constant(action, 0)
        second += _constant(action, 1)
        third += _constant(action, 2)
        front, back, entry, then = now.front, now.back, now.next_out, at[depth + 1]
        if action & genes.STORE:
            if is_queue:
                if action & POP and front < back:
                    front += 1
                if action & PUSH:
                    at[back].entry, back = symbol + 1, back + 1
                entry = at[front].entry if front < back else 0
            else:
                if action & POP and front:
                    front = at[front].under
                if action & PUSH:
                    then.entry, then.under, front = symbol + 1, front, depth + 1
                entry = at[front].entry if front else 0
        state, sign_tests = action & genes.TARGET, _sign_tests(first, second, third)
        then.row, then.tests = state * row, _tests(sign_tests, entry)
        then.front, then.back, then.next_out = front, back, entry
        then.counters[0], then.counters[1], then.counters[2] = first, second, third
        counts = contexts.by_key[_key(state, sign_tests, entry)] - 1
        if counts < 0:
            counts = _new_context(bench, state, sign_tests, entry)
            if counts < 0:
                return False
        then.counts = counts
    contexts.error_bits = error_bits
    return True
