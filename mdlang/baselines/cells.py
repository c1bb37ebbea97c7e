"""Trained weights as fractions, and a layer of cells written out as ordinary units."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from mdlang.baselines.recipes import Cell
from mdlang.circuits.circuit import ONE, Circuit, Number, Source, Sum, added
from mdlang.circuits.formulas import network_of
from mdlang.errors import InputError
from mdlang.network import Activation, Code, Header, Network, Weight

if TYPE_CHECKING:
    from torch import Tensor


class WeightRow(NamedTuple):
    """The weights and bias by which one unit reads a list of sources."""

    weights: Sequence[Number]
    bias: Number = 0

    def over(self, sources: Sequence[Source]) -> Sum:
        return added(*zip(self.weights, sources, strict=True), (self.bias, ONE))


def fractions(values: "Tensor") -> list[Fraction]:
    if not values.isfinite().all():
        raise InputError("a weight is not finite", mend="the training may have diverged")
    return [Fraction(value) for value in values.tolist()]


def weight_of(value: Number, denominator: int | None) -> Weight | None:
    """The nearest weight with at most this denominator, or None for 0."""
    if denominator is not None and denominator < 1:
        raise InputError("the denominator must be at least 1")
    nearest = Fraction(value).limit_denominator(denominator) if denominator else value
    return Weight.of(nearest) if nearest else None


def rounded(circuit: Circuit, header: Header, denominator: int | None) -> Network:
    """With the nearest weights, and the `code` line that allows just what the units use."""

    def nearest(value: Number) -> Number:
        weight = weight_of(value, denominator)
        return weight.value if weight else 0

    formulas = {
        name: replace(f, terms={s: nearest(w) for s, w in f.terms.items()}, bias=nearest(f.bias))
        for name, f in circuit.formulas.items()
    }
    used = tuple({formula.activation for formula in formulas.values()})
    code = Code(activations=used, products=any(formula.product for formula in formulas.values()))
    return network_of(formulas, replace(header, code=code))


class Layer:
    """Rows are the gates' in PyTorch's order: from what is fed, and from the cells before."""

    def __init__(
        self,
        circuit: Circuit,
        fed: Sequence[Source],
        from_fed: Sequence[WeightRow],
        from_cells: Sequence[WeightRow],
    ) -> None:
        self.circuit = circuit
        self.size = len(from_cells[0].weights)
        self.fed = [row.over(fed) for row in from_fed]
        self.from_cells = from_cells
        self.cells = [circuit.add(f"h{k + 1}", {}) for k in range(self.size)]
        self.before = [Source(cell.name, recurrent=True) for cell in self.cells]

    def build(self, cell: Cell, activation: Activation) -> Sequence[Source]:
        if cell == "elman":
            for k, target in enumerate(self.cells):
                self.circuit.define(target.name, self._total(k, self.before), activation)
        else:
            {"gru": self._gru, "gru-cho": self._gru_cho, "lstm": self._lstm}[cell]()
        return self.cells

    def _total(self, row: int, state: Sequence[Source]) -> Sum:
        return added((1, self.fed[row]), (1, self.from_cells[row].over(state)))

    def _gates(
        self,
        name: str,
        block: int,
        activation: Activation = "sigmoid",
        state: Sequence[Source] | None = None,
    ) -> list[Source]:
        return [
            self.circuit.add(f"{name}{k}", self._total(row, state or self.before), activation)
            for k, row in enumerate(range(block * self.size, (block + 1) * self.size), 1)
        ]

    def _times(self, name: str, first: Source, second: Source) -> Source:
        return self.circuit.multiply(name, {first: 1}, {second: 1})

    def _mix(self, k: int, base: Source, other: Source, share: Source) -> None:
        """Cell k is base + share * (other - base)."""
        gap = self.circuit.add(f"gap{k + 1}", {other: 1, base: -1})
        moved = self._times(f"moved{k + 1}", share, gap)
        self.circuit.feed(self.cells[k].name, {base: 1, moved: 1})

    def _gru(self) -> None:
        resets, updates = self._gates("reset", 0), self._gates("update", 1)
        for k, row in enumerate(range(2 * self.size, 3 * self.size)):
            recalled = self.circuit.add(f"recalled{k + 1}", self.from_cells[row].over(self.before))
            kept = self._times(f"kept{k + 1}", resets[k], recalled)
            candidate = self.circuit.add(f"candidate{k + 1}", self.fed[row] | {kept: 1}, "tanh")
            self._mix(k, candidate, self.before[k], updates[k])

    def _gru_cho(self) -> None:
        resets, updates = self._gates("reset", 0), self._gates("update", 1)
        kept = [self._times(f"kept{k + 1}", gate, self.before[k]) for k, gate in enumerate(resets)]
        for k, candidate in enumerate(self._gates("candidate", 2, "tanh", kept)):
            self._mix(k, self.before[k], candidate, updates[k])

    def _lstm(self) -> None:
        writes, forgets = self._gates("write", 0), self._gates("forget", 1)
        candidates, shows = self._gates("candidate", 2, "tanh"), self._gates("show", 3)
        for k, cell in enumerate(self.cells):
            memory = self.circuit.add(f"memory{k + 1}", {})
            kept = self._times(f"kept{k + 1}", forgets[k], Source(memory.name, True))
            written = self._times(f"added{k + 1}", writes[k], candidates[k])
            self.circuit.feed(memory.name, {kept: 1, written: 1})
            squashed = self.circuit.add(f"squashed{k + 1}", {memory: 1}, "tanh")
            self.circuit.define(cell.name, {shows[k]: 1, squashed: 1}, product=True)
