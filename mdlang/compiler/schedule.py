"""A network as a list of operations, with fractions turned into whole numbers where they can be.

Most units of a discrete network are always a multiple of some 1/d, which the weights alone show.
Such a unit holds its value times d. Its sum is then whole, so float64 computes it with no rounding
below 2^53, and Python's integers do at any size.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mdlang.network import Activation, Network

Ratio = tuple[int, int]
JUMPS: frozenset[Activation] = frozenset({"step", "floor", "mod2", "mod3"})
_LARGEST_DENOMINATOR = 2**20  # which leaves 33 bits for the whole part
# The power of a sum's denominator that is the value's; None where the value is irrational.
_POWER: dict[Activation, int | None] = {
    "linear": 1,
    "relu": 1,
    "sigmoid": None,
    "square": 2,
    "floor": 0,
    "step": 0,
    "tanh": None,
    "mod2": 1,
    "mod3": 1,
    "abs": 1,
}


class Kind(NamedTuple):
    """`whole` says that the weights, the bias and all that they are applied to are whole."""

    activation: Activation
    product: bool
    whole: bool


class Operation(NamedTuple):
    """The cell `unit` gets `scale * activation(total / denominator)`.

    The total is the sum or product of the cells in `sources` times their weights, plus the bias.
    An operation reads only those of lower levels.
    """

    level: int
    kind: Kind
    unit: int
    sources: list[int]
    weights: list[Ratio]
    bias: Ratio
    denominator: int
    scale: int


@dataclass(frozen=True, eq=False)
class Schedule:
    """Cells are numbered: the units, then `remembered` as they were a step ago, then the inputs.

    `scales` has what each cell's value is multiplied by, or None if nothing makes it whole.
    """

    operations: list[Operation]
    scales: list[int | None]
    units: int
    remembered: list[int]
    keep: list[int]

    @property
    def first_input(self) -> int:
        return self.units + len(self.remembered)

    @property
    def inputs(self) -> int:
        return len(self.scales) - self.first_input

    @cached_property
    def edges(self) -> int:
        return sum(len(operation.sources) for operation in self.operations)

    @staticmethod
    def plain(network: Network, keep: Sequence[int]) -> "Schedule":
        """Every unit as it is written."""
        nothing = [None] * len(network.units)
        return _schedule(network, network.order, keep, nothing, [None] * len(network.inputs))

    @staticmethod
    def scaled(network: Network, keep: Sequence[int], denominators: Sequence[int]) -> "Schedule":
        """The units that `keep` needs, for inputs that have these denominators."""
        live = set(keep)
        waiting = list(live)
        while waiting:
            sources = {edge.source for edge in network.incoming[waiting.pop()]} - live
            live |= sources
            waiting += sources
        fed = list(map(_limited, denominators))
        order = [unit for unit in network.order if unit in live]
        return _schedule(network, order, keep, _denominators(network, order, fed), fed)


def _limited(denominator: int) -> int | None:
    return denominator if denominator <= _LARGEST_DENOMINATOR else None


def _scale(activation: Activation, denominator: int | None) -> int | None:
    power = _POWER[activation]
    if power == 0:
        return 1
    return None if power is None or denominator is None else denominator**power


def _denominators(
    network: Network, order: Sequence[int], fed: Sequence[int | None]
) -> list[int | None]:
    """Of each unit's total. They start at 1 and rise; round a loop of fractions, to None."""
    units = network.units
    totals: list[int | None] = [_limited(u.bias.denominator) if u.bias else 1 for u in units]
    readers: list[list[tuple[int, int, int]]] = [[] for _ in units]
    for unit in order:
        for edge in network.incoming[unit]:
            readers[edge.source].append((unit, edge.weight.numerator, edge.weight.denominator))
    waiting = dict.fromkeys(reversed(order))

    def scale_of(unit: int) -> int | None:
        return _scale(units[unit].activation, totals[unit])

    def admit(unit: int, numerator: int, denominator: int, scales: list[int | None]) -> None:
        before, after = totals[unit], None
        if before and None not in scales:
            denominator *= math.prod(filter(None, scales))
            after = _limited(math.lcm(before, denominator // math.gcd(numerator, denominator)))
        if after != before:
            totals[unit], waiting[unit] = after, None

    for unit, scale in enumerate(fed):
        admit(unit, 1, 1, [scale])
    products: set[int] = set()  # each is looked at once for all its factors that changed
    while waiting or products:
        if waiting:
            source, _ = waiting.popitem()
            for unit, numerator, denominator in readers[source]:
                if units[unit].product:
                    products.add(unit)
                else:
                    admit(unit, numerator, denominator, [scale_of(source)])
        else:
            edges = network.incoming[unit := products.pop()]
            numerator = math.prod(edge.weight.numerator for edge in edges)
            denominator = math.prod(edge.weight.denominator for edge in edges)
            scales = [*fed[unit : unit + 1], *(scale_of(edge.source) for edge in edges)]
            admit(unit, numerator, denominator, scales)
    return totals


def _schedule(
    network: Network,
    order: Sequence[int],
    keep: Sequence[int],
    totals: Sequence[int | None],
    fed: Sequence[int | None],
) -> Schedule:
    count = len(network.units)
    remembered = sorted({e.source for unit in order for e in network.incoming[unit] if e.recurrent})
    before = {unit: count + place for place, unit in enumerate(remembered)}
    scales = [_scale(u.activation, total) for u, total in zip(network.units, totals, strict=True)]
    scales += [*(scales[unit] for unit in remembered), *fed]
    levels = [0] * len(scales)
    operations = []
    for index in order:
        unit, edges, total = network.units[index], network.incoming[index], totals[index]
        sources = [before[e.source] if e.recurrent else e.source for e in edges]
        weights = [(e.weight.sign * e.weight.numerator, e.weight.denominator) for e in edges]
        if unit.role == "input":
            sources.insert(0, count + len(remembered) + index)
            weights.insert(0, (1, 1))
        weights = [(n, d * (scales[s] or 1)) for s, (n, d) in zip(sources, weights, strict=True)]
        bias = (
            (unit.bias.sign * unit.bias.numerator, unit.bias.denominator) if unit.bias else (0, 1)
        )
        product = unit.product and len(sources) > 1
        if total:
            if product:  # only all its weights together need be whole
                first = math.prod(n for n, _ in weights), math.prod(d for _, d in weights)
                weights = [first, *[(1, total)] * (len(weights) - 1)]
            *weights, bias = ((n * total // d, 1) for n, d in (*weights, bias))
        levels[index] = level = 1 + max((levels[source] for source in sources), default=0)
        kind = Kind(unit.activation, product, total is not None)
        scale = scales[index] or 1
        operations.append(Operation(level, kind, index, sources, weights, bias, total or 1, scale))
    operations.sort(key=lambda operation: operation[:3])
    return Schedule(operations, scales, count, remembered, list(keep))


def as_float(ratio: Ratio) -> float:
    try:
        return ratio[0] / ratio[1]
    except OverflowError:
        return math.inf if ratio[0] > 0 else -math.inf
