"""Guards as integers, and the contexts of a state in which they hold, as a word of bits."""

from mdlang.search.native.jit import bit_length, native
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.genes import (
    ANY_SIGN,
    COUNTERS,
    NEGATED,
    NO_GUARD,
    PEEK_SHIFT,
    SIGN_BITS,
)
from mdlang.search.tables.native.records import Contexts


@native
def lowest(members: int) -> int:
    return bit_length(members & -members) - 1


@native
def with_signs(guard: int, counter: int, signs: int) -> int:
    return guard & ~((ANY_SIGN - signs) << SIGN_BITS * counter)


@native
def with_peek(guard: int, entry: int, negated: bool) -> int:
    return guard & NO_GUARD | (entry + 1 | (NEGATED if negated else 0)) << PEEK_SHIFT


@native
def split_guard(split: int, way: int) -> int:
    """The guard of one of a cell's two actions."""
    if split >= genes.ON_TOP:
        return with_peek(NO_GUARD, split - genes.ON_TOP, way == 0)
    signs = 1 << (split - 1) // COUNTERS
    return with_signs(NO_GUARD, (split - 1) % COUNTERS, signs if way else ANY_SIGN - signs)


@native
def holding(contexts: Contexts, state: int, guard: int) -> int:
    members, peek = (1 << contexts.sizes[state]) - 1, guard >> PEEK_SHIFT
    for sign in range(SIGN_BITS * COUNTERS):
        members &= ~contexts.with_sign[state, sign] | -(guard >> sign & 1)
    if peek:
        is_next = contexts.with_entry[state, (peek & genes.PEEK) - 1]
        members &= ~is_next if peek >= NEGATED else is_next
    return int(members)


@native
def mass_of(contexts: Contexts, state: int, members: int) -> float:
    mass = 0.0
    while members:
        mass += contexts.mass[contexts.of_state[state, lowest(members)]]
        members &= members - 1
    return mass
