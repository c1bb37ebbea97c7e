"""A machine as integers.

A table has a cell for each state and symbol: two actions, and the test that picks between them.
An action holds, from the bottom, its target, POP, PUSH, and an operation for each counter. An
operation adds a constant, and may RESET its counter first and add another counter or an amount.
A guard holds the signs that each counter may have, and then a test of the store.
"""

STATES, COUNTERS, AMOUNTS = 32, 3, 2
SYMBOLS = 53  # so that every test has a bit of one word
COLUMNS = 128  # that a context counts in
DEAD = STATES - 1  # the state that a missing move leads to
CELL, SPLIT = 4, 2  # a cell's words: its two actions, then this

TARGET, POP, PUSH = 0xFF, 1 << 8, 1 << 9
STORE = POP | PUSH
OPERATION_BITS, OPERATION = 16, 0xFFFF
CONSTANT, RESET, SOURCE_SHIFT, SOURCE, SUBTRACT = 0xFF, 1 << 8, 9, 7, 1 << 12
FIRST_AMOUNT = COUNTERS  # as a source; those from 1 up to it are the counters that follow
UNCOMMON = sum((OPERATION - CONSTANT) << OPERATION_BITS * (k + 1) for k in range(COUNTERS))

# The tests that split a cell. None is 0. The store's are for no entry, and then for each symbol.
IS_ZERO, IS_POSITIVE, IS_NEGATIVE, ON_TOP = range(1, 2 + 3 * COUNTERS, COUNTERS)

ZERO, POSITIVE, NEGATIVE = 1, 2, 4  # in a set of signs
ANY_SIGN, SIGN_BITS = 7, 3
MIRRORED = (0, 1, 4, 5, 2, 3, 6, 7)  # each set of signs, of the counter's negative
SIGN_TESTS = (
    2 * COUNTERS
)  # as bits, whether each counter is zero, and then whether each is positive
PEEK_SHIFT = SIGN_BITS * COUNTERS
NO_GUARD = (1 << PEEK_SHIFT) - 1
# A test of the store is 0, or 1 and the entry: 0 for none, or 1 and a symbol.
PEEK, NEGATED, OWN_SYMBOL = 0x7F, 0x80, 0x7F

# What the corpus has: strings, a label for each string, a target at each step, or numbers.
STRINGS, LABELS, ANSWERS, NUMBERS = range(4)
