"""The code of the paper's Appendix A: a list of units, then a list of connections."""

from collections.abc import Iterator
from dataclasses import replace

from mdlang import limits
from mdlang.codes.bits import (
    BitReader,
    Field,
    Part,
    combine_field,
    index,
    integer,
    kind_field,
    weight_field,
)
from mdlang.network import Activation, Code, Edge, Network, Unit


def activation_words(code: Code) -> dict[Activation, str]:
    return {
        name: index(place, len(code.activations)) + "1" * dict(code.costs).get(name, 0)
        for place, name in enumerate(code.activations)
    }


def has_product_bit(code: Code) -> bool:
    return code.products


def write(network: Network, code: Code) -> Iterator[Field]:
    words, units = activation_words(code), network.units
    yield Field(integer(len(units)), "counts", f"units: {len(units)}")
    for unit in units:
        yield Field(words[unit.activation], "activations", f"{unit.name}: {unit.activation}")
        if code.products:
            yield combine_field(unit)
    biases = [Edge(at, at, False, unit.bias) for at, unit in enumerate(units) if unit.bias]
    connections = sorted([*network.edges, *biases], key=lambda edge: edge.key)
    yield Field(integer(len(connections)), "counts", f"connections: {len(connections)}")
    for edge in connections:
        source, target = units[edge.source].name, units[edge.target].name
        owner = f"{source} -> {target}"
        wiring: Part = "biases" if _is_bias(edge) else "wiring"
        yield Field(integer(edge.source), wiring, f"{owner}: from unit {edge.source}")
        yield Field(integer(edge.target), wiring, f"{owner}: to unit {edge.target}")
        yield kind_field(edge, wiring, owner)
        yield weight_field(edge.weight, "biases" if _is_bias(edge) else "weights", owner)


def read(reader: BitReader, bare: list[Unit], code: Code) -> tuple[list[Unit], list[Edge]]:
    """Everything after the count of units, which gave `bare`."""
    words = activation_words(code)
    units = [
        replace(
            unit,
            activation=reader.activation(words),
            product=code.products and not reader.flag(),
        )
        for unit in bare
    ]
    connections: list[Edge] = []
    for _ in range(reader.count(limits.EDGES + len(units), "connections")):
        source = reader.unit(reader.integer(), len(units))
        target = reader.unit(reader.integer(), len(units))
        reader.add_in_order(connections, Edge(source, target, reader.flag(), reader.weight()))
    for bias in filter(_is_bias, connections):
        units[bias.target] = replace(units[bias.target], bias=bias.weight)
    return units, [edge for edge in connections if not _is_bias(edge)]


def _is_bias(connection: Edge) -> bool:
    return connection.source == connection.target and not connection.recurrent
