"""The code of the journal version (Lan et al., TACL 2022): each unit with its outgoing edges."""

from collections.abc import Iterator
from dataclasses import replace

from mdlang import limits
from mdlang.codes.bits import (
    BitReader,
    Field,
    combine_field,
    index,
    index_width,
    integer,
    kind_field,
    weight_field,
)
from mdlang.network import Activation, Code, Edge, Network, Unit

_ID_AND_COST: dict[Activation, tuple[int, int]] = {
    "linear": (0, 0),
    "relu": (1, 2),
    "sigmoid": (2, 4),
    "tanh": (3, 8),
    "square": (4, 2),
    "floor": (5, 4),
    "step": (6, 8),
    "abs": (10, 1),
    "mod2": (12, 8),
    "mod3": (14, 8),
}
_NO_BIAS = "00"


def activation_words(code: Code) -> dict[Activation, str]:
    width = index_width(len(code.activations))
    return {
        name: f"{number:b}".zfill(width) + "1" * cost + "0" + "1" * dict(code.costs).get(name, 0)
        for name, (number, cost) in _ID_AND_COST.items()
        if name in code.activations
    }


def has_product_bit(code: Code) -> bool:
    """Always: here `code.products` only tells the search what to try."""
    return True


def write(network: Network, code: Code) -> Iterator[Field]:
    words, units = activation_words(code), network.units
    outgoing: list[list[Edge]] = [[] for _ in units]
    for edge in network.edges:
        outgoing[edge.source].append(edge)
    yield Field(integer(len(units)), "counts", f"units: {len(units)}")
    for unit, edges in zip(units, outgoing, strict=True):
        yield Field(integer(len(edges)), "counts", f"{unit.name}: out-degree {len(edges)}")
        for edge in edges:
            owner = f"{unit.name} -> {units[edge.target].name}"
            yield kind_field(edge, "wiring", owner)
            yield Field(index(edge.target, len(units)), "wiring", f"{owner}: to unit {edge.target}")
            yield weight_field(edge.weight, "weights", owner)
        yield combine_field(unit)
        yield Field(words[unit.activation], "activations", f"{unit.name}: {unit.activation}")
        if unit.bias:
            yield weight_field(unit.bias, "biases", unit.name)
        else:
            yield Field(_NO_BIAS, "biases", f"{unit.name}: no bias")


def read(reader: BitReader, bare: list[Unit], code: Code) -> tuple[list[Unit], list[Edge]]:
    """Everything after the count of units, which gave `bare`."""
    words = activation_words(code)
    units: list[Unit] = []
    edges: list[Edge] = []
    for source, unit in enumerate(bare):
        out_degree = reader.integer()
        limits.require_within(len(edges) + out_degree, limits.EDGES, "edges")
        for _ in range(out_degree):
            recurrent = reader.flag()
            target = reader.unit(reader.index(len(bare)), len(bare))
            reader.add_in_order(edges, Edge(source, target, recurrent, reader.weight()))
        product, activation = not reader.flag(), reader.activation(words)
        bias = None if reader.skip(_NO_BIAS) else reader.weight()
        units.append(replace(unit, activation=activation, product=product, bias=bias))
    return units, edges
