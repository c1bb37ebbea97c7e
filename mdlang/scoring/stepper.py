"""Exact steps of a scaled network, quick where values are whole and where most of them are 0.

It computes what `exact.Evaluator` does. A value is a Python integer while it can be, and else a
rational or a ball, times its cell's scale. Cells that are 0 are left out.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from mdlang import exact
from mdlang.compiler.schedule import Operation, Schedule
from mdlang.network import Activation

Number: TypeAlias = Any  # int, fmpq or arb, which mix freely
Cells = dict[int, Number]
# Bits of a ball, and what a rational may have before it becomes one, for each bit of those.
PRECISIONS = (128, 1024, 8192, 65536)
_RATIONAL_BITS_A_BIT = 32
_WIDE_LEVEL, _HUB = 200, 16  # in edges into a level, and in edges from one cell into it
_MOST_KEPT_TOTALS = 2_000_000


def _floor(denominator: int) -> Callable[[int], int]:
    shift = denominator.bit_length() - 1
    return (lambda n: n >> shift) if denominator == 1 << shift else lambda n: n // denominator


def _modulo(modulus: int) -> Callable[[int], int]:
    return (lambda n: n % modulus) if modulus & modulus - 1 else lambda n: n & modulus - 1


# For a denominator, the function from a whole total to the value times its scale.
_ON_WHOLE: dict[Activation, Callable[[int], Callable[[int], int]] | None] = {
    "linear": lambda _: int,
    "relu": lambda _: lambda n: n if n > 0 else 0,
    "sigmoid": None,
    "square": lambda _: lambda n: n * n,
    "floor": _floor,
    "step": lambda _: lambda n: 1 if n > 0 else 0,
    "tanh": None,
    "mod2": lambda denominator: _modulo(2 * denominator),
    "mod3": lambda denominator: _modulo(3 * denominator),
    "abs": lambda _: abs,
}


def _number(numerator: int, denominator: int) -> Number:
    return numerator if denominator == 1 else fmpq(numerator, denominator)


class _Unit(NamedTuple):
    cell: int
    product: bool
    edges: list[tuple[int, Number]]
    bias: Number
    activate: Callable[[Number], Number]


def _product(unit: _Unit, cells: Cells) -> Number:
    total = 1
    for source, _ in unit.edges:
        if source not in cells:
            return unit.bias
    for source, weight in unit.edges:
        total *= cells[source] if weight == 1 else cells[source] * weight
    return total + unit.bias if unit.bias else total


class _Narrow:
    """Units that are few enough to compute one by one."""

    def __init__(self) -> None:
        self.units: list[_Unit] = []

    def compute(self, cells: Cells) -> None:
        for unit in self.units:
            cell, product, edges, total, activate = unit
            if product:
                total = _product(unit, cells)
            else:
                for source, weight in edges:
                    if source in cells:
                        total += cells[source] * weight
            if (value := activate(total)) != 0 or type(value) is arb:
                cells[cell] = value


class _Wide:
    """Many units of one level, of which only those that a nonzero cell reaches are computed.

    A hub, such as an input or the top of a stack, reaches too many. So the whole level is worked
    out once for each setting of the hubs, with all other cells at 0.
    """

    def __init__(self, units: Sequence[_Unit]) -> None:
        self._units = {unit.cell: unit for unit in units}
        self._edges: dict[int, list[tuple[int, Number]]] = defaultdict(list)
        reach = Counter(source for unit in units for source, _ in unit.edges)
        # A product is 0 with any of its factors, so it need only watch the least busy one.
        self._watchers: dict[int, list[int]] = defaultdict(list)
        for unit in units:
            if unit.product:
                self._watchers[min(unit.edges, key=lambda e: reach[e[0]])[0]].append(unit.cell)
            else:
                for source, weight in unit.edges:
                    self._edges[source].append((unit.cell, weight))
        self._hubs = {source for source, edges in self._edges.items() if len(edges) > _HUB}
        self._settings: dict[tuple[tuple[int, int], ...], tuple[Cells, Cells]] = {}

    def _setting(self, hubs: tuple[tuple[int, int], ...]) -> tuple[Cells, Cells]:
        """Every unit's total, and the values that are not 0."""
        if hubs not in self._settings:
            if len(self._settings) * len(self._units) > _MOST_KEPT_TOTALS:
                self._settings.clear()
            totals = {cell: unit.bias for cell, unit in self._units.items()}
            for source, value in hubs:
                for cell, weight in self._edges[source]:
                    totals[cell] += value * weight
            values: Cells = {}
            self._activate(totals, values)
            self._settings[hubs] = totals, values
        return self._settings[hubs]

    def _activate(self, totals: Cells, cells: Cells) -> None:
        for cell, total in totals.items():
            if (value := self._units[cell].activate(total)) != 0 or type(value) is arb:
                cells[cell] = value
            else:
                cells.pop(cell, None)

    def compute(self, cells: Cells) -> None:
        hubs = {
            cell: cells[cell] for cell in self._hubs.intersection(cells) if is_small(cells[cell])
        }
        resting, values = self._setting(tuple(sorted(hubs.items())))
        totals: Cells = {}
        for source, value in cells.items():
            if source in self._edges and source not in hubs:
                for cell, weight in self._edges[source]:
                    totals[cell] = totals.get(cell, resting[cell]) + value * weight
            for cell in self._watchers.get(source, ()):
                totals[cell] = _product(self._units[cell], cells)
        cells.update(values)
        self._activate(totals, cells)


def is_small(value: Number) -> bool:
    return type(value) is int and value.bit_length() < 64


class Stepper:
    """`inputs[token]` are scaled as the schedule has them. Step in `exact.precision(bits)`."""

    def __init__(
        self, schedule: Schedule, inputs: Sequence[Sequence[int | Fraction]], bits: int
    ) -> None:
        self.bits, self._schedule, self._inputs = bits, schedule, inputs
        self._rational_bits = self._whole_bits = bits * _RATIONAL_BITS_A_BIT
        self._before = {unit: schedule.units + n for n, unit in enumerate(schedule.remembered)}
        self._fed: dict[int, Cells] = {}
        self._levels: list[_Narrow | _Wide] = []
        for _, operations in groupby(schedule.operations, lambda operation: operation.level):
            units = list(map(self._unit, operations))
            if sum(1 + len(unit.edges) for unit in units) > _WIDE_LEVEL:
                self._levels.append(_Wide(units))
                continue
            if not self._levels or not isinstance(narrow := self._levels[-1], _Narrow):
                self._levels.append(narrow := _Narrow())
            narrow.units += units

    def _unit(self, operation: Operation) -> _Unit:
        (name, product, whole), denominator = operation.kind, operation.denominator
        on_whole = _ON_WHOLE[name]
        quick = on_whole(denominator) if on_whole and (whole or denominator == 1) else None
        meaning, multiplies = exact.ACTIVATE[name], product or name == "square"

        def activate(total: Number) -> Number:
            if quick and type(total) is int:
                value = quick(total)
                return arb(value) if multiplies and value.bit_length() > self._whole_bits else value
            real = meaning(total / fmpq(denominator)) * operation.scale
            if isinstance(real, arb):
                return 0 if real.is_zero() else real
            if real.height_bits() > (self._whole_bits if real.q == 1 else self._rational_bits):
                return arb(real)
            return int(real.p) if real.q == 1 else real

        edges = [
            (s, _number(*w)) for s, w in zip(operation.sources, operation.weights, strict=True)
        ]
        return _Unit(operation.unit, product, edges, _number(*operation.bias), activate)

    def step(self, state: Cells, token: int, depth: int) -> tuple[tuple[Number, ...], Cells]:
        """The kept cells, and the next state, after `depth` steps."""
        if token not in self._fed:
            vector = enumerate(self._inputs[token], self._schedule.first_input)
            self._fed[token] = {
                cell: _number(x.numerator, x.denominator) for cell, x in vector if x
            }
        # A stack grows by some bits a step. A number that is squared again and again must not.
        self._whole_bits = self._rational_bits + depth * self.bits // 2
        cells = state | self._fed[token]
        for level in self._levels:
            level.compute(cells)
        kept = tuple([cells.get(unit, 0) for unit in self._schedule.keep])
        before = self._before
        return kept, {before[cell]: value for cell, value in cells.items() if cell in before}
