"""A code for networks of many edges: gaps between the edges of a block, and short weights.

A block is all the possible edges of one kind from the units of one role to those of another.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from mdlang import limits
from mdlang.codes.bits import BitReader, Field, Part, combine_field, flag, index, integer
from mdlang.codes.classes import ClassUnit, class_units
from mdlang.network import ROLES, Activation, Code, Edge, Network, Role, Unit, Weight

_ACTIVATIONS: dict[Activation, str] = {
    "tanh": "00",
    "relu": "01",
    "sigmoid": "100",
    "step": "101",
    "floor": "1100",
    "abs": "11010",
    "square": "11011",
    "mod2": "11100",
    "mod3": "11101",
    "linear": "11110",
}
COMMON_WEIGHTS = {
    Weight.of(Fraction(size)): word
    for size, word in {
        "1": "00",
        "2": "010",
        "1/2": "011",
        "3/2": "100",
        "3": "101",
        "4": "1100",
        "1/3": "11010",
        "2/3": "11011",
        "6": "11100",
        "5/2": "111010",
        "8": "111011",
    }.items()
}
OTHER_WEIGHT = "1111"


def activation_words(code: Code) -> dict[Activation, str]:
    return {
        name: _ACTIVATIONS[name] + "1" * dict(code.costs).get(name, 0) for name in code.activations
    }


def has_product_bit(code: Code) -> bool:
    """Always: here `code.products` only tells the search what to try."""
    return True


def rice_width(count: int, slots: int) -> int:
    """The low bits of a gap that are written in binary."""
    return max(0, (slots * 5 // (count * 4)).bit_length() - 2)


def weight_word(weight: Weight) -> str:
    rare = OTHER_WEIGHT + _gamma(weight.numerator) + _gamma(weight.denominator)
    return flag(weight.sign > 0) + COMMON_WEIGHTS.get(replace(weight, sign=1), rare)


def _gamma(n: int) -> str:
    """Elias's code for n >= 1, with the length in ones."""
    return "1" * (n.bit_length() - 1) + "0" + f"{n:b}"[1:]


def _read_gamma(reader: BitReader) -> int:
    width = reader.unary()
    return 1 << width | reader.index(1 << width)


def _gaps(places: Sequence[int], slots: int) -> Iterator[str]:
    width = rice_width(len(places), slots) if places else 0
    for before, place in zip([-1, *places], places, strict=False):
        high, low = divmod(place - before - 1, 1 << width)
        yield "1" * high + "0" + index(low, 1 << width)


def _read_places(reader: BitReader, slots: int) -> Iterator[int]:
    count, place = _read_gamma(reader) - 1, -1
    limits.require_within(count, limits.EDGES, "edges")
    for _ in range(count):
        width = rice_width(count, slots)
        place += (reader.unary() << width | reader.index(1 << width)) + 1
        yield reader.unit(place, slots)


def _read_weight(reader: BitReader) -> Weight:
    sign = 1 if reader.flag() else -1
    for weight, word in COMMON_WEIGHTS.items():
        if reader.skip(word):
            return replace(weight, sign=sign)
    reader.index(1 << len(OTHER_WEIGHT))
    return reader.checked_weight(sign, _read_gamma(reader), _read_gamma(reader))


def _spans(units: Sequence[Unit]) -> dict[Role, range]:
    inputs, outputs = (sum(unit.role == role for unit in units) for role in ROLES[:2])
    ends = 0, inputs, inputs + outputs, len(units)
    return {role: range(ends[n], ends[n + 1]) for n, role in enumerate(ROLES)}


def write(network: Network, code: Code) -> Iterator[Field]:
    words, units, spans = activation_words(code), network.units, _spans(network.units)

    def listed(places: list[int], slots: int, what: str) -> tuple[Field, Iterator[str]]:
        return Field(_gamma(len(places) + 1), "counts", f"{what}: {len(places)}"), _gaps(
            places, slots
        )

    def weight_field(weight: Weight, part: Part, owner: str) -> Field:
        return Field(weight_word(weight), part, f"{owner}: {weight}")

    yield Field(integer(len(units)), "counts", f"units: {len(units)}")
    marked = [n for n, unit in enumerate(units) if unit.activation != "linear" or unit.product]
    biased = [n for n, unit in enumerate(units) if unit.bias]
    for role, span in spans.items():
        chosen = [n for n in marked if n in span]
        count, gaps = listed([n - span.start for n in chosen], len(span), f"nonlinear {role}s")
        yield count
        for unit, gap in zip(map(units.__getitem__, chosen), gaps, strict=True):
            yield Field(
                gap + words[unit.activation], "activations", f"{unit.name}: {unit.activation}"
            )
            yield combine_field(unit)
        chosen = [n for n in biased if n in span]
        count, gaps = listed([n - span.start for n in chosen], len(span), f"{role}s with a bias")
        yield count
        for unit, gap in zip(map(units.__getitem__, chosen), gaps, strict=True):
            yield Field(gap, "biases", f"{unit.name}: has a bias")
            yield weight_field(unit.bias or Weight(), "biases", unit.name)

    members, hidden = class_units(network, code.classes), spans["unit"]
    count, gaps = listed([each.unit - hidden.start for each in members], len(hidden), "classes")
    yield count
    for each, gap in zip(members, gaps, strict=True):
        meaning = f"{units[each.unit].name}: the class {code.classes[each.number][0]!r}"
        yield Field(
            gap + flag(each.predicts) + index(each.number, limits.CLASSES), "wiring", meaning
        )

    implied = {edge for each in members for edge in each.edges(network, code.classes)}
    blocks: dict[tuple[Role, Role, bool], list[Edge]] = {
        block: [] for block in product(ROLES, ROLES, (False, True))
    }
    for edge in sorted(set(network.edges) - implied, key=lambda edge: (edge.target, edge.source)):
        blocks[units[edge.source].role, units[edge.target].role, edge.recurrent].append(edge)
    for (source, target, recurrent), edges in blocks.items():
        sources, targets = spans[source], spans[target]
        places = [targets.index(e.target) * len(sources) + sources.index(e.source) for e in edges]
        what = f"{'recurrent' if recurrent else 'forward'} edges from {source}s to {target}s"
        count, gaps = listed(places, len(sources) * len(targets), what)
        yield count
        for edge, gap in zip(edges, gaps, strict=True):
            owner = f"{units[edge.source].name} -> {units[edge.target].name}"
            yield Field(gap, "wiring", f"{owner}: its place")
            yield weight_field(edge.weight, "weights", owner)


def read(reader: BitReader, bare: list[Unit], code: Code) -> tuple[list[Unit], list[Edge]]:
    """Everything after the count of units, which gave `bare`."""
    words, units, spans = activation_words(code), list(bare), _spans(bare)
    for span in spans.values():
        for n in map(span.__getitem__, _read_places(reader, len(span))):
            units[n] = replace(
                units[n], activation=reader.activation(words), product=not reader.flag()
            )
        for n in map(span.__getitem__, _read_places(reader, len(span))):
            units[n] = replace(units[n], bias=_read_weight(reader))
    edges: list[Edge] = []
    for n in map(spans["unit"].__getitem__, _read_places(reader, len(spans["unit"]))):
        member = ClassUnit(n, reader.flag(), reader.index(limits.CLASSES))
        if member.number >= len(code.classes):
            raise reader.refuse("a unit names a class that the code line lacks")
        edges += member.edges(Network(tuple(bare), ()), code.classes)
        limits.require_within(len(edges), limits.EDGES, "edges")
    for sources, targets, recurrent in product(spans.values(), spans.values(), (False, True)):
        for place in _read_places(reader, len(sources) * len(targets)):
            row, column = divmod(place, len(sources))
            edges.append(Edge(sources[column], targets[row], recurrent, _read_weight(reader)))
    Network.build(units, edges)  # which refuses repeats and cycles
    network = Network(tuple(units), tuple(sorted(edges, key=lambda edge: edge.key)))
    if "".join(field.bits for field in write(network, code)) != reader.taken:
        raise reader.refuse("a weight, a class or a linear unit is written the long way")
    return units, edges
