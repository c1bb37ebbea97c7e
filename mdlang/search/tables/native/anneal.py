"""Metropolis's rule on a table."""

import math

from mdlang.compiler.program import Array
from mdlang.search.native.jit import entry, native
from mdlang.search.native.logarithm import log2
from mdlang.search.native.rng import below, happens
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.answers import answer_bits
from mdlang.search.tables.native.chances import fit_odds, least_data_bits, string_bits
from mdlang.search.tables.native.length import memories, table_bits
from mdlang.search.tables.native.mutations import mutate, repeat_for_alike, undo
from mdlang.search.tables.native.records import MOST_MUTATIONS, Bench
from mdlang.search.tables.native.walk import walk

_LEAST_SHARE = 0.6  # of its parent's model bits, that a child is taken to have before it is priced
_FINE_ROUNDS = 200
_LN_2 = math.log(2)


@native
def _total(
    bench: Bench, steps: Array, weights: Array, at: Array, most_data: float
) -> tuple[float, float]:
    """Model and data bits, or infinities for a machine with over `most_data`."""
    bench.moves.count = 0
    if not walk(bench, steps, weights, at):
        return math.inf, math.inf
    if bench.shape.kind != genes.STRINGS:
        data = answer_bits(bench)
    else:
        data = least_data_bits(bench)
        data = string_bits(bench) if data <= most_data else data
    return (table_bits(bench), data) if data <= most_data else (math.inf, math.inf)


@native
def _survey(bench: Bench) -> None:
    living, moves = bench.living, bench.moves
    living.states = living.moves = living.free = 0
    living.memories = memories(bench)
    for symbol in range(bench.shape.symbols):
        living.column[symbol] = bench.scratch.column[symbol]
    for state in range(genes.DEAD):
        if not bench.contexts.sizes[state]:
            living.free |= 1 << state
            continue
        living.state[living.states] = state
        living.states += 1
        for move in range(moves.first[state], moves.stop[state]):
            if moves.symbol[move] < bench.shape.symbols:
                living.word[living.moves] = moves.word[move]
                living.moves += 1


@entry
def anneal(
    benches: Array,
    steps: Array,
    weights: Array,
    at: Array,
    candidates: int,
    temperature: float,
    cooling: float,
) -> tuple[float, float]:
    """Walk on from `table`. Gives the fewest bits on the way, of `best`, and the last temperature.

    With no candidates it leaves the table's own moves, and odds that are fitted closely.
    """
    bench = benches[0]
    living, least, model, data = bench.living, math.inf, 0.0, math.inf
    for tried in range(candidates + 1):
        states, free, bar = living.states, living.free, math.inf
        bench.edits.count = 0
        if tried:
            for turn in range(MOST_MUTATIONS):
                if turn and not happens(bench.rng, bench.repeat):
                    break
                first = bench.edits.count
                mutate(bench)
                if happens(bench.rng, bench.alike):
                    repeat_for_alike(bench, first)
            temperature *= cooling
            luck = (below(bench.rng, 1 << 20) + 0.5) / (1 << 20)
            bar = model + data - temperature * _LN_2 * log2(luck)
            if not bench.edits.count:
                living.states, living.free = states, free
                continue
        own_model, own_data = _total(bench, steps, weights, at, bar - _LEAST_SHARE * model)
        if own_model + own_data < bar:
            model, data = own_model, own_data
            _survey(bench)
            if model + data < least - 1e-6:
                least = model + data
                for word in range(bench.words):
                    bench.best[word] = bench.table[word]
        else:
            undo(bench)
            living.states, living.free = states, free
        if not living.moves or least == math.inf:
            break
    for state in range(genes.STATES if bench.shape.kind == genes.STRINGS and not candidates else 0):
        if bench.contexts.sizes[state] and least < math.inf:
            fit_odds(bench, state, _FINE_ROUNDS)
    return least, temperature
