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
    SPLIT,
    STATES,
)
from mdlang.search.tables.native.records import (
    BACK,
    COLUMN,
    CONTEXT,
    CONTEXTS,
    COUNTER,
    DEPTH,
    ENTRY,
    FRONT,
    NUMBER,
    STATE_CONTEXTS,
    SYMBOL,
    UNDER,
    Bench,
)

_LARGEST = 1 << 52  # of a counter, so that neither it nor its float64 is ever rounded


@native
def _sign(counter: int) -> int:
    return int(counter > 0) + 2 * int(counter < 0)


@native
def _new_context(bench: Bench, key: int) -> int:
    """Its number, or -1 where there is no room."""
    contexts, columns = bench.contexts, bench.shape.columns
    context, rest = contexts.count, key // genes.SIGN_PATTERNS
    state, entry, pattern = rest % STATES, rest // STATES, key % genes.SIGN_PATTERNS
    if context == CONTEXTS or contexts.sizes[state] == STATE_CONTEXTS:
        return -1
    tests, signs = 1 << genes.ON_TOP + entry, 0
    for k in range(COUNTERS):
        sign, pattern = pattern % 3, pattern // 3
        signs |= 1 << sign + genes.SIGN_BITS * k
        tests |= int(sign == 0) << genes.IS_ZERO + k | int(sign == 1) << genes.IS_POSITIVE + k
    contexts.count += 1
    contexts.by_key[key], contexts.key[context] = context + 1, key
    contexts.state[context], contexts.entry[context] = state, entry
    contexts.signs[context], contexts.tests[context] = signs, tests
    contexts.of_state[state, contexts.sizes[state]] = context
    contexts.sizes[state] += 1
    for column in range(columns):
        contexts.counts[context * columns + column] = 0
    return int(context)


@native
def _operated(action: int, k: int, at: Array, depth: int, steps: Array, step: int) -> int:
    """A counter's new value, before its constant is added."""
    operation = action >> OPERATION_BITS * (k + 1)
    own = 0 if operation & genes.RESET else at[depth, COUNTER + k]
    source = operation >> genes.SOURCE_SHIFT & genes.SOURCE
    if source >= genes.FIRST_AMOUNT:
        added = steps[step, NUMBER + source - genes.FIRST_AMOUNT]
    else:
        added = at[depth, COUNTER + (k + source) % COUNTERS] if source else 0
    return int(own - added if operation & genes.SUBTRACT else own + added)


@native
def _constant(action: int, k: int) -> int:
    return action << 56 - OPERATION_BITS * (k + 1) >> 56


@native
def walk(bench: Bench, steps: Array, weights: Array, at: Array) -> bool:
    """False if there are too many contexts, or a counter grows too large."""
    contexts, table, shape = bench.contexts, bench.table, bench.shape
    for context in range(contexts.count):
        contexts.by_key[contexts.key[context]] = contexts.sizes[contexts.state[context]] = 0
    contexts.count = 0
    _new_context(bench, 0)
    columns, symbols, is_queue = shape.columns, shape.symbols, table[bench.words - 1]
    is_numeric, error_bits = shape.kind == genes.NUMBERS, 0.0
    for step in range(len(steps)):
        depth, symbol = steps[step, DEPTH], steps[step, SYMBOL]
        context = at[depth, CONTEXT]
        contexts.counts[context * columns + steps[step, COLUMN]] += weights[step]
        if symbol < 0:
            if is_numeric:
                error = abs(at[depth, COUNTER] - steps[step, NUMBER])
                error_bits += weights[step] * (2 * bit_length(error) + 1 + int(error != 0))
            continue
        cell = (contexts.state[context] * symbols + symbol) * CELL
        action = table[cell + (contexts.tests[context] >> table[cell + SPLIT] & 1)]
        if action & genes.UNCOMMON:
            first = _operated(action, 0, at, depth, steps, step)
            second = _operated(action, 1, at, depth, steps, step)
            third = _operated(action, 2, at, depth, steps, step)
            if abs(first) | abs(second) | abs(third) > _LARGEST:
                return False
        else:
            first, second = at[depth, COUNTER], at[depth, COUNTER + 1]
            third = at[depth, COUNTER + 2]
        first += _constant(action, 0)
        second += _constant(action, 1)
        third += _constant(action, 2)
        front, back, entry = at[depth, FRONT], at[depth, BACK], contexts.entry[context]
        if action & genes.STORE:
            if is_queue:
                if action & POP and front < back:
                    front += 1
                if action & PUSH:
                    at[back, ENTRY], back = symbol + 1, back + 1
                entry = at[front, ENTRY] if front < back else 0
            else:
                if action & POP and front:
                    front = at[front, UNDER]
                if action & PUSH:
                    at[depth + 1, ENTRY], at[depth + 1, UNDER], front = symbol + 1, front, depth + 1
                entry = at[front, ENTRY] if front else 0
        key = (entry * STATES + (action & genes.TARGET)) * genes.SIGN_PATTERNS
        key += _sign(first) + 3 * _sign(second) + 9 * _sign(third)
        context = contexts.by_key[key] - 1
        if context < 0:
            context = _new_context(bench, key)
            if context < 0:
                return False
        depth += 1
        at[depth, CONTEXT], at[depth, FRONT], at[depth, BACK] = context, front, back
        at[depth, COUNTER], at[depth, COUNTER + 1], at[depth, COUNTER + 2] = first, second, third
    contexts.error_bits = error_bits
    return True
