"""Hidden units that stand for a class of symbols."""

from typing import NamedTuple

from mdlang.network import Classes, Edge, Network, Weight


class ClassUnit(NamedTuple):
    """It sums the inputs of a class or, if it `predicts`, is added to the class's outputs."""

    unit: int
    predicts: bool
    number: int  # of the class

    def edges(self, network: Network, classes: Classes) -> list[Edge]:
        members = set(classes[self.number][1])
        role = "output" if self.predicts else "input"
        ends = [n for n, u in enumerate(network.units) if u.role == role and u.symbol in members]
        return [Edge(self.unit, end) if self.predicts else Edge(end, self.unit) for end in ends]


def class_units(network: Network, classes: Classes) -> list[ClassUnit]:
    """Those whose edges from inputs, or else to outputs, are a class's, each with weight 1."""
    numbers: dict[frozenset[str | None], int] = {
        frozenset(members): n for n, (_, members) in reversed([*enumerate(classes)])
    }
    units, first = network.units, network.output_units.stop
    linked: dict[tuple[int, bool], set[str | None]] = {}
    for edge in network.edges if classes else ():
        for predicts, role, unit, end in (
            (False, "input", edge.target, edge.source),
            (True, "output", edge.source, edge.target),
        ):
            if unit >= first and units[end].role == role and not edge.recurrent:
                symbol = units[end].symbol if edge.weight == Weight() else None
                linked.setdefault((unit, predicts), set()).add(symbol)
    found: dict[int, ClassUnit] = {}
    for (unit, predicts), symbols in sorted(linked.items()):
        if (number := numbers.get(frozenset(symbols))) is not None:
            found.setdefault(unit, ClassUnit(unit, predicts, number))
    return [*found.values()]
