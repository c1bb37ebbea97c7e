"""Trained weights as fractions, and a layer of cells written out as ordinary units."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from mdlang.baselines.recipes import Cell
from mdlang.errors import InputError
from mdlang.names import plain_units
from mdlang.network import Activation, Code, Edge, Header, Network, Unit, Weight

if TYPE_CHECKING:
    from torch import Tensor


class Source(NamedTuple):
    unit: int
    recurrent: bool = False


class Sum(NamedTuple):
    """The weights and bias by which one unit reads a list of sources."""

    weights: Sequence[Fraction | int]
    bias: Fraction | int = 0

    def plus(self, other: "Sum") -> "Sum":
        return Sum([*self.weights, *other.weights], self.bias + other.bias)


def fractions(values: "Tensor") -> list[Fraction]:
    if not values.isfinite().all():
        raise InputError("a weight is not finite", mend="the training may have diverged")
    return [Fraction(value) for value in values.tolist()]


def weight_of(value: Fraction | int, denominator: int | None) -> Weight | None:
    """The nearest weight with at most this denominator, or None for 0."""
    if denominator is not None and denominator < 1:
        raise InputError("the denominator must be at least 1")
    nearest = Fraction(value).limit_denominator(denominator) if denominator else value
    return Weight.of(nearest) if nearest else None


class Wiring:
    """A network under construction."""

    def __init__(
        self, inputs: Sequence[str], outputs: Sequence[str], denominator: int | None
    ) -> None:
        self.units = plain_units(inputs, outputs, 0)
        self.edges: list[Edge] = []
        self.denominator = denominator
        self.inputs = [Source(place) for place in range(len(inputs))]
        self.outputs = [Source(place) for place in range(len(inputs), len(self.units))]
        self._taken = {unit.name for unit in self.units}

    def declare(self, name: str) -> Source:
        while name in self._taken:
            name += "_"
        self.units.append(Unit(name))
        return Source(len(self.units) - 1)

    def wire(
        self,
        target: Source,
        sources: Iterable[Source],
        row: Sum,
        activation: Activation = "linear",
        product: bool = False,
    ) -> Source:
        for source, value in zip(sources, row.weights, strict=True):
            if weight := weight_of(value, self.denominator):
                self.edges.append(Edge(source.unit, target.unit, source.recurrent, weight))
        bias = weight_of(row.bias, self.denominator)
        unit = self.units[target.unit]
        self.units[target.unit] = replace(unit, activation=activation, product=product, bias=bias)
        return target

    def add(
        self, name: str, sources: Iterable[Source], row: Sum, activation: Activation = "linear"
    ) -> Source:
        return self.wire(self.declare(name), sources, row, activation)

    def multiply(self, name: str, *factors: Source) -> Source:
        return self.wire(self.declare(name), factors, Sum([1, 1]), product=True)

    def network(self, header: Header) -> Network:
        """With the `code` line that allows just what the units use."""
        used = tuple({unit.activation for unit in self.units})
        code = Code(activations=used, products=any(unit.product for unit in self.units))
        return Network.build(self.units, self.edges, replace(header, code=code))


class Layer:
    """Rows are the gates' in PyTorch's order: from what is fed, and from the cells before."""

    def __init__(
        self,
        wiring: Wiring,
        fed: Sequence[Source],
        from_fed: Sequence[Sum],
        from_cells: Sequence[Sum],
    ) -> None:
        self.wiring = wiring
        self.fed = fed
        self.size = len(from_cells[0].weights)
        self.from_fed = from_fed
        self.from_cells = from_cells
        self.cells = [wiring.declare(f"h{k + 1}") for k in range(self.size)]
        self.before = [Source(cell.unit, recurrent=True) for cell in self.cells]

    def build(self, cell: Cell, activation: Activation) -> Sequence[Source]:
        if cell == "elman":
            for k, target in enumerate(self.cells):
                row = self.from_fed[k].plus(self.from_cells[k])
                self.wiring.wire(target, [*self.fed, *self.before], row, activation)
        else:
            {"gru": self._gru, "gru-cho": self._gru_cho, "lstm": self._lstm}[cell]()
        return self.cells

    def _gates(
        self,
        name: str,
        block: int,
        activation: Activation = "sigmoid",
        state: Sequence[Source] | None = None,
    ) -> list[Source]:
        sources = [*self.fed, *(state or self.before)]
        return [
            self.wiring.add(
                f"{name}{k}", sources, self.from_fed[row].plus(self.from_cells[row]), activation
            )
            for k, row in enumerate(range(block * self.size, (block + 1) * self.size), 1)
        ]

    def _mix(self, k: int, base: Source, other: Source, share: Source) -> None:
        """Cell k is base + share * (other - base)."""
        gap = self.wiring.add(f"gap{k + 1}", [other, base], Sum([1, -1]))
        moved = self.wiring.multiply(f"moved{k + 1}", share, gap)
        self.wiring.wire(self.cells[k], [base, moved], Sum([1, 1]))

    def _gru(self) -> None:
        resets, updates = self._gates("reset", 0), self._gates("update", 1)
        for k, row in enumerate(range(2 * self.size, 3 * self.size)):
            recalled = self.wiring.add(f"recalled{k + 1}", self.before, self.from_cells[row])
            kept = self.wiring.multiply(f"kept{k + 1}", resets[k], recalled)
            total = self.from_fed[row].plus(Sum([1]))
            candidate = self.wiring.add(f"candidate{k + 1}", [*self.fed, kept], total, "tanh")
            self._mix(k, candidate, self.before[k], updates[k])

    def _gru_cho(self) -> None:
        resets, updates = self._gates("reset", 0), self._gates("update", 1)
        kept = [
            self.wiring.multiply(f"kept{k + 1}", reset, self.before[k])
            for k, reset in enumerate(resets)
        ]
        for k, candidate in enumerate(self._gates("candidate", 2, "tanh", kept)):
            self._mix(k, self.before[k], candidate, updates[k])

    def _lstm(self) -> None:
        writes, forgets = self._gates("write", 0), self._gates("forget", 1)
        candidates, shows = self._gates("candidate", 2, "tanh"), self._gates("show", 3)
        for k, cell in enumerate(self.cells):
            memory = self.wiring.declare(f"memory{k + 1}")
            kept = self.wiring.multiply(f"kept{k + 1}", forgets[k], Source(memory.unit, True))
            added = self.wiring.multiply(f"added{k + 1}", writes[k], candidates[k])
            self.wiring.wire(memory, [kept, added], Sum([1, 1]))
            squashed = self.wiring.add(f"squashed{k + 1}", [memory], Sum([1]), "tanh")
            self.wiring.wire(cell, [shows[k], squashed], Sum([1, 1]), product=True)
