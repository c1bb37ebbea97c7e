"""A genome's model bits, counted without writing the string."""

from mdlang.search.genes import BIAS, PRODUCT
from mdlang.search.native.genome import ends, parts
from mdlang.search.native.jit import bit_length, native
from mdlang.search.native.records import Genome, Workshop


@native
def _integer(number: int) -> int:
    return 2 * bit_length(number) + 1


@native
def model_bits(shop: Workshop, genome: Genome) -> int:
    bits = _integer(genome.units)
    degree = shop.mark
    for unit in range(genome.units):
        bits += shop.activation_bits[genome.unit[unit] & PRODUCT - 1]
        degree[unit] = 0
    target_bits = bit_length(genome.units - 1)
    for place in range(genome.edges):
        source, target, _ = ends(genome.edge[place])
        numerator, denominator = parts(genome.edge[place])
        bits += 1 + _integer(numerator) + _integer(denominator)
        is_bias = source == BIAS
        source = target if is_bias else source
        if shop.tacl:
            bits += -2 if is_bias else 1 + target_bits  # a bias replaces the 00 of none
            degree[source] += 1 - is_bias
        else:
            bits += 1 + _integer(source) + _integer(target)
    if not shop.tacl:
        return bits + _integer(genome.edges)
    for unit in range(genome.units):
        bits += _integer(degree[unit]) + 2
    return bits
