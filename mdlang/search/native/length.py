"""A genome's model bits, counted without writing the string."""

from mdlang.codes.compact import OTHER_WEIGHT
from mdlang.network import ACTIVATIONS, CODES
from mdlang.search.genes import ACTIVATION_MASK, BIAS
from mdlang.search.native.genome import ends, parts
from mdlang.search.native.jit import bit_length, native
from mdlang.search.native.records import COMMON_SPAN, Genome, Workspace

_TACL, _COMPACT = CODES.index("tacl"), CODES.index("compact")
_LINEAR = ACTIVATIONS.index("linear")
# The compact code's lists: for each target role, edges by source role and kind, then these two.
_BIASED, _NONLINEAR, _LISTS_A_ROLE = 6, 7, 8
_LISTS = 3 * _LISTS_A_ROLE
_OTHER_WEIGHT_BITS = len(OTHER_WEIGHT)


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
def model_bits(work: Workspace, genome: Genome) -> int:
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
