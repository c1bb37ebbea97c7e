"""From signals to the network that computes them."""

from collections.abc import Sequence
from typing import cast

from mdlang.circuits import circuit
from mdlang.circuits.circuit import Circuit, Source, added
from mdlang.interface.alphabet import Alphabet
from mdlang.names import plain_units
from mdlang.network import Activation, Header, Network
from mdlang.search.programs.signals import ONE, Signal, unrolled


def network_of(
    alphabet: Alphabet, formulas: Sequence[Signal], outputs: Sequence[Signal], header: Header
) -> Network:
    """Each target is computed by its formula, and each output from the targets."""
    lowering = _Lowering(alphabet, formulas)
    for name, output in zip(lowering.outputs, outputs, strict=True):
        lowering.define(name, output)
    return lowering.circuit.network(alphabet.stated(header))


class _Lowering:
    def __init__(self, alphabet: Alphabet, formulas: Sequence[Signal]) -> None:
        units, width = plain_units(alphabet.inputs, alphabet.outputs, 0), len(alphabet.inputs)
        self.circuit, self._formulas, self._hidden = Circuit(units), formulas, 0
        self.outputs = [unit.name for unit in units[width:]]
        self._held = {Signal("input", number=n): units[n].name for n in range(width)}

    def define(self, name: str, signal: Signal) -> None:
        """Make a bare unit compute a signal."""
        is_new = signal not in self._held
        self._held.setdefault(signal, name)
        if not is_new or signal.operation in ("sum", "one", "prev"):
            self._add(name, signal)
        elif signal.operation == "target":
            self.define(name, self._formulas[signal.number])
        elif signal.operation == "loop":
            self.define(name, unrolled(signal))
        elif signal.operation == "product":
            self._multiply(name, signal.arguments)
        else:
            self.circuit.formulas[name].activation = cast(Activation, signal.operation)
            self._add(name, signal.arguments[0])

    def _add(self, name: str, signal: Signal) -> None:
        self.circuit.feed(name, added(*((w, self._source(term)) for term, w in signal.terms)))

    def _multiply(self, name: str, factors: Sequence[Signal]) -> None:
        formula = self.circuit.formulas[name]
        formula.product = True
        for factor in factors:
            ((term, weight),) = factor.terms if len(factor.terms) == 1 else [(factor, 1)]
            source = self._source(term)
            if source in formula.terms or source == circuit.ONE:  # a product has each edge once
                source = Source(self._new(term))
            self.circuit.feed(name, {source: weight})

    def _source(self, signal: Signal) -> Source:
        if signal == ONE:
            return circuit.ONE
        recurrent = signal.operation == "prev"
        read = signal.arguments[0] if recurrent else signal
        return Source(self._held.get(read) or self._new(read), recurrent)

    def _new(self, signal: Signal) -> str:
        self._hidden += 1
        name = self.circuit.add(f"h{self._hidden}", {}).name
        self.define(name, signal)
        return name
