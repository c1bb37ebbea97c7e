"""A network as a row of integers, which is what the native search edits and workers exchange.

A row is the number of units, the number of edges, a gene for each unit, and a gene for each edge.
A unit's gene is its activation's number, plus PRODUCT_FLAG. An edge's gene holds, from the top,
target, source, recurrent, negative, numerator and denominator, so sorted genes are in the order of
summation. A bias is an edge from BIAS.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from mdlang import limits
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.names import plain_units
from mdlang.network import ACTIVATIONS, Edge, Header, Network, Weight

Genes: TypeAlias = tuple[int, ...]

PRODUCT_FLAG = 1 << 4  # above every activation's number
ACTIVATION_MASK = PRODUCT_FLAG - 1
NUMERATOR_SHIFT, SIGN_SHIFT, RECURRENT_SHIFT, SOURCE_SHIFT, TARGET_SHIFT = 19, 38, 39, 40, 51
PART_MASK = (1 << NUMERATOR_SHIFT) - 1
WEIGHT_MASK = (1 << RECURRENT_SHIFT) - 1
NEGATIVE = 1 << SIGN_SHIFT
BIAS = (1 << TARGET_SHIFT - SOURCE_SHIFT) - 1


def to_genes(network: Network, alphabet: Alphabet) -> Genes:
    """The genes of a network that fits the alphabet, renumbered to the alphabet's order."""
    limits.require_within(len(network.units), limits.SEARCH_UNITS, "units to search from")
    columns = zip(*alphabet.vectors_for(network), strict=True)
    fed = {column: n for n, column in enumerate(zip(*alphabet.vectors, strict=True))}
    number = [n if alphabet.has_channels else fed[column] for n, column in enumerate(columns)]
    number += range(len(network.inputs), len(network.units))
    units = [0] * len(network.units)
    edges = [
        edge_gene(number[edge.source], number[edge.target], edge.recurrent, edge.weight)
        for edge in network.edges
    ]
    for index, unit in zip(number, network.units, strict=True):
        units[index] = ACTIVATIONS.index(unit.activation) + PRODUCT_FLAG * unit.product
        if unit.bias:
            edges.append(edge_gene(BIAS, index, False, unit.bias))
    limits.require_within(len(edges), limits.SEARCH_EDGES, "edges to search from")
    return len(units), len(edges), *units, *sorted(edges)


def has_long_weight(network: Network) -> bool:
    """Whether some weight has more digits than a gene has room for."""
    biases = (unit.bias for unit in network.units if unit.bias)
    weights = [*biases, *(edge.weight for edge in network.edges)]
    return any(max(w.numerator, w.denominator) > limits.SEARCH_WEIGHT for w in weights)


def edge_gene(source: int, target: int, recurrent: bool, weight: Weight) -> int:
    if max(weight.numerator, weight.denominator) > limits.SEARCH_WEIGHT:
        raise InputError(
            f"the search takes numerators and denominators up to {limits.SEARCH_WEIGHT:,}",
            mend=f"shorten the weight {weight}",
        )
    link = target << TARGET_SHIFT | source << SOURCE_SHIFT | recurrent << RECURRENT_SHIFT
    sign = NEGATIVE if weight.sign < 0 else 0
    return link | sign | weight.numerator << NUMERATOR_SHIFT | weight.denominator


def to_network(genes: Sequence[int], alphabet: Alphabet, header: Header) -> Network:
    count = genes[0]
    hidden = count - len(alphabet.inputs) - len(alphabet.outputs)
    plain = plain_units(alphabet.inputs, alphabet.outputs, hidden)
    units = [
        replace(unit, activation=ACTIVATIONS[gene & ACTIVATION_MASK], product=gene >= PRODUCT_FLAG)
        for unit, gene in zip(plain, genes[2:], strict=False)
    ]
    edges = []
    for gene in genes[2 + count : 2 + count + genes[1]]:
        target, source = gene >> TARGET_SHIFT, gene >> SOURCE_SHIFT & BIAS
        sign = -1 if gene & NEGATIVE else 1
        weight = Weight(sign, gene >> NUMERATOR_SHIFT & PART_MASK, gene & PART_MASK)
        if source == BIAS:
            units[target] = replace(units[target], bias=weight)
        else:
            edges.append(Edge(source, target, bool(gene >> RECURRENT_SHIFT & 1), weight))
    return Network.build(units, edges, alphabet.stated(header))
