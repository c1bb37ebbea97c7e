"""A genome's model bits, counted without writing the string."""

import math

from mdlang.codes.compact import OTHER_WEIGHT
from mdlang.codes.parts.layout import EXCEPTIONS, FORMS, SUMS
from mdlang.codes.parts.units import COMMON_LIST, RARE_LIST
from mdlang.codes.parts.urns import MEMO_VALUES, NOVELTY, STEP
from mdlang.codes.parts.values import NOVEL_WEIGHT, SUM_OR_PRODUCT, WEIGHT_SEEDS
from mdlang.network import ACTIVATIONS, CODES
from mdlang.search.genes import ACTIVATION_MASK, BIAS, PRODUCT_FLAG
from mdlang.search.native.genome import ends, parts
from mdlang.search.native.jit import bit_length, native
from mdlang.search.native.logarithm import log2
from mdlang.search.native.records import COMMON_SPAN, Genome, Workspace

_TACL, _COMPACT, _PARTS = map(CODES.index, ("tacl", "compact", "parts"))
_LINEAR = ACTIVATIONS.index("linear")
# The open codes' lists: for each target role, edges by source role and kind, then these two.
_BIASED, _NONLINEAR, _LISTS_A_ROLE = 6, 7, 8
_LISTS = 3 * _LISTS_A_ROLE
_OTHER_WEIGHT_BITS = len(OTHER_WEIGHT)
_COMMON, _RARE = (weights[0] / sum(weights) for weights in (COMMON_LIST, RARE_LIST))
_NO_SUMS, _NO_EXCEPTIONS = (weights[1] / sum(weights) for weights in (SUMS, EXCEPTIONS))
_FREE, _BARE = FORMS[1] / sum(FORMS), FORMS[2] / sum(FORMS) / 4
_SEED_WEIGHT = sum(WEIGHT_SEEDS.values())
_TINY = 2.0**-500


@native
def _integer(number: int) -> int:
    return 2 * bit_length(number) + 1


@native
def _role(work: Workspace, genome: Genome, unit: int) -> tuple[int, int, int]:
    """Its number, the unit's place among those that have it, and how many do."""
    inputs, fixed = work.space.inputs, work.space.fixed
    if unit < inputs:
        return 0, unit, inputs
    return (
        (1, unit - inputs, fixed - inputs)
        if unit < fixed
        else (2, unit - fixed, genome.units - fixed)
    )


@native
def _compact_bits(work: Workspace, genome: Genome) -> int:
    """The first sweep counts each list's entries, on which the second sweep's gaps depend."""
    counts, last = work.scratch.cursor, work.scratch.stack
    bits = _integer(genome.units) + 1  # and no class
    for number in range(_LISTS):
        counts[number], last[number] = 0, -1
    for sweep in range(2):
        for entry in range(genome.units + genome.edges):
            source, target, kind = BIAS, entry, _NONLINEAR
            if entry >= genome.units:
                source, target, recurrent = ends(genome.edge[entry - genome.units])
                kind = _BIASED if source == BIAS else recurrent
                numerator, denominator = parts(genome.edge[entry - genome.units])
                own = _OTHER_WEIGHT_BITS + _integer(numerator) + _integer(denominator) - 3
                if max(numerator, denominator) < COMMON_SPAN:
                    own = work.prices.weight_bits[numerator * COMMON_SPAN + denominator]
            elif genome.unit[entry] == _LINEAR:
                continue
            else:
                own = work.prices.activation_bits[genome.unit[entry] & ACTIVATION_MASK]
            role, place, slots = _role(work, genome, target)
            if source != BIAS:
                source_role, column, columns = _role(work, genome, source)
                kind, place, slots = (
                    kind + 2 * source_role,
                    place * columns + column,
                    slots * columns,
                )
            number = role * _LISTS_A_ROLE + kind
            counts[number] += 1 - sweep
            if sweep:
                width = max(0, bit_length(slots * 5 // (counts[number] * 4)) - 2)
                bits += own + (place - last[number] - 1 >> width) + 1 + width
                last[number] = place
    for number in range(_LISTS):
        bits += _integer(counts[number] + 1) - 2
    return bits


@native
def _size_chance(
    work: Workspace, edge: int, used: int, kinds: int, novel: int
) -> tuple[float, int]:
    """The chance of a weight's size, negated if it is spelt out, and its place among the sizes.

    Before it came `used` weights of `kinds` sizes, of which `novel` were spelt out.
    """
    sizes, weights = work.scratch.sizes, work.scratch.size_weights
    numerator, denominator = parts(edge)
    size, whole = numerator << 32 | denominator, _SEED_WEIGHT + NOVEL_WEIGHT + STEP * used
    for place in range(kinds):
        if sizes[place] == size:
            weights[place] += STEP
            return (weights[place] - STEP) / whole, place
    seed = 0
    if max(numerator, denominator) < COMMON_SPAN:
        seed = work.prices.weight_seeds[numerator * COMMON_SPAN + denominator]
    place = min(kinds, MEMO_VALUES - 1)
    sizes[place], weights[place] = size, seed + STEP if seed else STEP - NOVELTY
    if seed:
        return seed / whole, place
    spelt = 2.0 ** (4 - _integer(numerator) - _integer(denominator))
    return -spelt * (NOVEL_WEIGHT + NOVELTY * novel) / whole, place


@native
def _parts_bits(work: Workspace, genome: Genome) -> int:
    """Its urns give the same chance in any order. Past 256 sizes of weight it is a close guide."""
    counts, prices, space = work.scratch.cursor, work.prices, work.space
    activations = work.scratch.stack
    for number in range(_LISTS):
        counts[number] = 0
    seeds = 0
    for activation in range(len(prices.activation_seeds)):
        activations[activation] = prices.activation_seeds[activation]
        seeds += activations[activation]
    bits, chance, marked, products = 0.0, _NO_EXCEPTIONS, 0, 0
    for unit in range(genome.units):
        if genome.unit[unit] != _LINEAR:
            activation = genome.unit[unit] & ACTIVATION_MASK
            is_product = int(genome.unit[unit] & PRODUCT_FLAG != 0)
            alike = products if is_product else marked - products
            chance *= activations[activation] / (seeds + STEP * marked)
            chance *= (SUM_OR_PRODUCT[is_product] + STEP * alike) / (
                SUM_OR_PRODUCT[0] + SUM_OR_PRODUCT[1] + STEP * marked
            )
            bits += prices.activation_bits[activation]
            activations[activation] += STEP
            marked, products = marked + 1, products + is_product
            counts[_role(work, genome, unit)[0] * _LISTS_A_ROLE + _NONLINEAR] += 1
            if chance < _TINY:
                bits, chance = bits - log2(chance), 1.0
    kinds = novel = 0
    for used in range(genome.edges):
        source, target, recurrent = ends(genome.edge[used])
        kind = _BIASED if source == BIAS else recurrent + 2 * _role(work, genome, source)[0]
        counts[_role(work, genome, target)[0] * _LISTS_A_ROLE + kind] += 1
        own, place = _size_chance(work, genome.edge[used], used, kinds, novel)
        chance *= abs(own) / 2
        kinds, novel = max(kinds, place + 1), novel + (own < 0)
        if chance < _TINY:
            bits, chance = bits - log2(chance), 1.0
    hidden = genome.units - space.fixed
    is_free = marked + genome.edges + hidden > 0
    chance *= _FREE if is_free else _BARE
    if is_free:
        spans = (space.inputs, space.fixed - space.inputs, hidden)
        bits += _integer(hidden + 1) - 2
        chance *= _NO_SUMS * (1 - _RARE if hidden else 1.0)
        for number in range(_LISTS):
            role, kind = divmod(number, _LISTS_A_ROLE)
            slots, count = spans[role] * (spans[kind >> 1] if kind < _BIASED else 1), counts[number]
            has_any = _RARE if role == 0 or kind >> 1 == 1 else _COMMON
            if slots:
                chance *= has_any if count else 1 - has_any
            bits += _integer(count) - 2 if count else 0
            for taken in range(count):
                chance *= (taken + 1) / (slots - taken)
                if chance < _TINY:
                    bits, chance = bits - log2(chance), 1.0
    return math.ceil(bits - log2(chance) - 1e-9) + 1


@native
def model_bits(work: Workspace, genome: Genome) -> int:
    if work.prices.code == _PARTS:
        return _parts_bits(work, genome)
    if work.prices.code == _COMPACT:
        return _compact_bits(work, genome)
    bits = _integer(genome.units)
    degree = work.scratch.mark
    for unit in range(genome.units):
        bits += work.prices.activation_bits[genome.unit[unit] & ACTIVATION_MASK]
        degree[unit] = 0
    target_bits = bit_length(genome.units - 1)
    for place in range(genome.edges):
        source, target, _ = ends(genome.edge[place])
        numerator, denominator = parts(genome.edge[place])
        bits += 1 + _integer(numerator) + _integer(denominator)
        is_bias = source == BIAS
        source = target if is_bias else source
        if work.prices.code == _TACL:
            bits += -2 if is_bias else 1 + target_bits  # a bias replaces the 00 of none
            degree[source] += 1 - is_bias
        else:
            bits += 1 + _integer(source) + _integer(target)
    if work.prices.code != _TACL:
        return bits + _integer(genome.edges)
    for unit in range(genome.units):
        bits += _integer(degree[unit]) + 2
    return bits
