"""A genome's model bits, counted without writing the string."""

from mdlang.network import CODES
from mdlang.search.genes import ACTIVATION_MASK, BIAS
from mdlang.search.native.genome import ends, parts
from mdlang.search.native.jit import bit_length, native
from mdlang.search.native.records import Genome, Workspace

_TACL = CODES.index("tacl")


@native
def _integer(number: int) -> int:
    return 2 * bit_length(number) + 1


@native
def model_bits(work: Workspace, genome: Genome) -> int:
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
