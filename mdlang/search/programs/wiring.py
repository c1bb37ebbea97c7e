"""From signals to the network that computes them."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import cast

from mdlang.interface.alphabet import Alphabet
from mdlang.names import plain_units
from mdlang.network import Activation, Edge, Header, Network, Unit, Weight
from mdlang.search.programs.signals import ONE, Signal, unrolled


def network_of(
    alphabet: Alphabet, formulas: Sequence[Signal], outputs: Sequence[Signal], header: Header
) -> Network:
    """Each target is computed by its formula, and each output from the targets."""
    wiring = _Wiring(alphabet, formulas)
    for number, output in enumerate(outputs, len(alphabet.inputs)):
        wiring.define(number, output)
    hidden = len(wiring.units) - len(alphabet.inputs) - len(alphabet.outputs)
    named = plain_units(alphabet.inputs, alphabet.outputs, hidden)
    units = [
        replace(unit, name=plain.name, role=plain.role, symbol=plain.symbol)
        for unit, plain in zip(wiring.units, named, strict=True)
    ]
    edges = [Edge(*key, Weight.of(weight)) for key, weight in wiring.edges.items() if weight]
    return Network.build(units, edges, alphabet.stated(header))


class _Wiring:
    def __init__(self, alphabet: Alphabet, formulas: Sequence[Signal]) -> None:
        self.formulas = formulas
        self.units = [Unit("")] * (len(alphabet.inputs) + len(alphabet.outputs))
        self.edges: dict[tuple[int, int, bool], Fraction] = {}
        self._held = {Signal("input", number=n): n for n in range(len(alphabet.inputs))}

    def define(self, unit: int, signal: Signal) -> None:
        """Make a bare unit compute a signal."""
        is_new = signal not in self._held
        self._held.setdefault(signal, unit)
        if not is_new or signal.operation in ("sum", "one", "prev"):
            self._add(unit, signal)
        elif signal.operation == "target":
            self.define(unit, self.formulas[signal.number])
        elif signal.operation == "loop":
            self.define(unit, unrolled(signal))
        elif signal.operation == "product":
            self._multiply(unit, signal.arguments)
        else:
            activation = cast(Activation, signal.operation)
            self.units[unit] = replace(self.units[unit], activation=activation)
            self._add(unit, signal.arguments[0])

    def _add(self, unit: int, signal: Signal) -> None:
        for term, weight in signal.terms:
            if term == ONE:
                self.units[unit] = replace(self.units[unit], bias=Weight.of(weight))
            else:
                key = self._link(term, unit)
                self.edges[key] = self.edges.get(key, 0) + weight

    def _multiply(self, unit: int, factors: Sequence[Signal]) -> None:
        self.units[unit] = replace(self.units[unit], product=True)
        for factor in factors:
            ((term, weight),) = factor.terms if len(factor.terms) == 1 else [(factor, Fraction(1))]
            if (key := self._link(term, unit)) in self.edges:  # a product has each edge once
                key = self._new(term), unit, False
            self.edges[key] = weight

    def _link(self, signal: Signal, unit: int) -> tuple[int, int, bool]:
        recurrent = signal.operation == "prev"
        source = signal.arguments[0] if recurrent else signal
        return self._held[source] if source in self._held else self._new(source), unit, recurrent

    def _new(self, signal: Signal) -> int:
        self.units.append(Unit(""))
        unit = len(self.units) - 1
        self.define(unit, signal)
        return unit
