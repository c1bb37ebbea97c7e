"""The memory that the annealer of machines works in."""

from typing import Annotated

import numpy as np

from mdlang.compiler.program import Array
from mdlang.search.native.records import MENU_SLOTS, Rng
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.genes import AMOUNTS, CELL, COLUMNS, COUNTERS, STATES, SYMBOLS

WORDS = STATES * SYMBOLS * CELL + 1  # the last says whether the store is a queue
MOVES = 2 * STATES * (SYMBOLS + 1)
CONTEXTS, STATE_CONTEXTS = 1024, 63
MOST_MUTATIONS = 6
# A step of the walk: its depth, its symbol or NO_SYMBOL, what it counts in, and its numbers.
DEPTH, SYMBOL, COLUMN, NUMBER = range(4)
STEP_WORDS, NO_SYMBOL = NUMBER + AMOUNTS, -1


class Configuration:
    """The walk's, at one depth. A stack is linked by depth; a queue is a window on a tape."""

    counts: int  # where its context's begin
    row: int  # where its state's cells begin
    tests: int  # a bit for each split that holds
    counters: Annotated[Array, np.int64, COUNTERS]
    next_out: int
    front: int
    back: int
    entry: int
    under: int


class Shape:
    """Of the corpus."""

    kind: int
    symbols: int
    classes: int
    columns: int
    amounts: int


class Contexts:
    """What guards can tell apart: the state, each counter's sign and the entry that is next out."""

    count: int
    error_bits: float
    visible: int  # a bit for each counter that is ever not 0, and one for the store
    by_key: Annotated[Array, np.int32, (SYMBOLS + 1) * STATES << genes.SIGN_TESTS]
    key: Annotated[Array, np.int64, CONTEXTS]
    state: Annotated[Array, np.int64, CONTEXTS]
    signs: Annotated[Array, np.int64, CONTEXTS]  # as in a guard
    entry: Annotated[Array, np.int64, CONTEXTS]
    tests: Annotated[Array, np.int64, CONTEXTS]  # a bit for each split that holds
    mass: Annotated[Array, np.float64, CONTEXTS]
    counts: Annotated[Array, np.float64, CONTEXTS * COLUMNS]
    sizes: Annotated[Array, np.int64, STATES]
    of_state: Annotated[Array, np.int64, (STATES, STATE_CONTEXTS + 1)]
    # A bit for each context of a state: where a counter has a sign, and where an entry is next.
    with_sign: Annotated[Array, np.int64, (STATES, genes.SIGN_BITS * COUNTERS)]
    with_entry: Annotated[Array, np.int64, (STATES, SYMBOLS + 1)]
    least_bits: Annotated[Array, np.float64, STATES]  # of data, that each state's contexts need


class Moves:
    """Those that the walk took, state by state. `open` has a bit for each context of the state."""

    count: int
    first: Annotated[Array, np.int64, STATES]
    stop: Annotated[Array, np.int64, STATES]
    says: Annotated[Array, np.int64, STATES]  # a state's class
    says_if: Annotated[Array, np.int64, STATES]  # and the guard on that
    symbol: Annotated[Array, np.int64, MOVES]
    word: Annotated[Array, np.int64, MOVES]  # of its action in the table
    guard: Annotated[Array, np.int64, MOVES]
    answer: Annotated[Array, np.int64, MOVES]
    open: Annotated[Array, np.int64, MOVES]
    times: Annotated[Array, np.float64, MOVES]
    odds: Annotated[Array, np.float64, MOVES]
    mistakes: float
    targets: float


class Prices:
    """Chances in the parts code, of what is spelt out."""

    signs: Annotated[Array, np.float64, 8]
    peek: Annotated[Array, np.float64, 3]  # at no entry, the move's own symbol, or another
    change: Annotated[Array, np.float64, 4]
    keep: float
    add: float
    reset: float
    general: float


class Scratch:
    order: Annotated[Array, np.int64, STATES]
    number: Annotated[Array, np.int64, STATES]
    last: Annotated[Array, np.int64, SYMBOLS + 1]
    prints: Annotated[Array, np.int64, SYMBOLS]  # of each symbol's column; 0 for a twin's
    column: Annotated[Array, np.int64, SYMBOLS]
    uses: Annotated[Array, np.float64, SYMBOLS]
    kinds: Annotated[Array, np.float64, 4]
    if_negated: Annotated[Array, np.float64, COUNTERS]  # the factor on the table's chance
    memo_sizes: Annotated[Array, np.int64, 8]
    memo_uses: Annotated[Array, np.int64, 8]
    memo_values: Annotated[Array, np.int64, (8, 256)]
    memo_weights: Annotated[Array, np.int64, (8, 256)]
    sums: Annotated[Array, np.float64, COLUMNS]
    gains: Annotated[Array, np.float64, STATE_CONTEXTS + 1]


class Living:
    """The parent's states and the words of its moves, among which mutations are drawn."""

    states: int
    moves: int
    free: int  # a bit for each state that is not in use
    memories: int  # a bit for each counter in use, and one for the store
    outline_bits: float
    state: Annotated[Array, np.int64, STATES]
    word: Annotated[Array, np.int64, MOVES]
    column: Annotated[Array, np.int64, SYMBOLS]  # for each symbol, the first with the same moves


class Edits:
    """What a child changed, so that it can be undone."""

    count: int
    word: Annotated[Array, np.int64, 8 * MOST_MUTATIONS * WORDS]
    was: Annotated[Array, np.int64, 8 * MOST_MUTATIONS * WORDS]


class Bench:
    shape: Shape
    prices: Prices
    rng: Rng
    repeat: float  # the chance of one more mutation
    alike: float  # and that one is made for all symbols that have the same moves
    doubt: float  # the share of its data bits that a child may gain where it has not been tried
    menu: Annotated[Array, np.int64, MENU_SLOTS]
    words: int  # that the table has, for this alphabet
    table: Annotated[Array, np.int64, WORDS]
    best: Annotated[Array, np.int64, WORDS]
    living: Living
    scratch: Scratch
    moves: Moves
    contexts: Contexts
    edits: Edits
