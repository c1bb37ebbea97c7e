"""Metropolis's rule on a table."""

import math

from mdlang.compiler.program import Array
from mdlang.search.native.jit import entry, native
from mdlang.search.native.logarithm import log2
from mdlang.search.native.rng import below, happens
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.answers import answer_bits
from mdlang.search.tables.native.chances import fit_odds, least_data_bits, string_bits
from mdlang.search.tables.native.length import memories, outline_bits, table_bits
from mdlang.search.tables.native.mutations import mutate, repeat_for_alike, undo
from mdlang.search.tables.native.records import MOST_MUTATIONS, Bench
from mdlang.search.tables.native.walk import walk

# Before a child is priced, it is taken to keep this share of what its parent pays beyond its
# outline: the first where its own outline is the smaller.
_SHRUNK_SHARE, _LEAST_SHARE = 0.4, 0.7
_FINE_ROUNDS = 200
_LN_2 = math.log(2)


@native
def _guessed_model_bits(model: float, outline: float, before: float) -> float:
    """A child's, at the least. `model` and `before` are its parent's bits and outline."""
    return outline + (model - before) * (_SHRUNK_SHARE if outline < before else _LEAST_SHARE)


@native
def _glance(bench: Bench, steps: Array, weights: Array, at: Array) -> tuple[float, float]:
    """The outline, and about the data bits, on a small part of the corpus."""
    bench.moves.count = 0
    if not len(steps):
        return 0.0, 0.0
    if not walk(bench, steps, weights, at):
        return 0.0, math.inf
    data = least_data_bits(bench) if bench.shape.kind == genes.STRINGS else answer_bits(bench)
    return outline_bits(bench), data


@native
def _total(
    bench: Bench, steps: Array, weights: Array, at: Array, bar: float, model: float
) -> tuple[float, float]:
    """Model and data bits, or infinities if it will not get under `bar`."""
    bench.moves.count = 0
    if not walk(bench, steps, weights, at):
        return math.inf, math.inf
    most = bar - _guessed_model_bits(model, outline_bits(bench), bench.living.outline_bits)
    data = string_bits(bench, most) if bench.shape.kind == genes.STRINGS else answer_bits(bench)
    return (table_bits(bench), data) if data <= most else (math.inf, math.inf)


@native
def _survey(bench: Bench) -> None:
    living, moves = bench.living, bench.moves
    living.states = living.moves = living.free = 0
    living.memories, living.outline_bits = memories(bench), outline_bits(bench)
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
    few_steps: Array,
    few_weights: Array,
    at: Array,
    candidates: int,
    temperature: float,
    cooling: float,
) -> tuple[float, float]:
    """Walk on from `table`. Gives the fewest bits on the way, of `best`, and the last temperature.

    A child that is far behind its parent on `few_steps` is dropped without walking the rest.
    With no candidates it leaves the table's own moves, and odds that are fitted closely.
    """
    bench = benches[0]
    living, least, model, data = bench.living, math.inf, 0.0, math.inf
    outline = glanced = 0.0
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
        own_outline, own_glanced = _glance(bench, few_steps, few_weights, at)
        guess = _guessed_model_bits(model, own_outline, outline) + data + own_glanced - glanced
        own_model = own_data = math.inf
        if not tried or guess < bar + bench.doubt * data:
            own_model, own_data = _total(bench, steps, weights, at, bar, model)
        if own_model + own_data < bar:
            model, data, outline, glanced = own_model, own_data, own_outline, own_glanced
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
