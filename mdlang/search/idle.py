"""Dropping activations that do nothing, which a code that charges all alike leaves to chance."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from mdlang.interface.alphabet import Alphabet
from mdlang.network import Activation, Network, Weight


class _Traits(NamedTuple):
    keeps_bits: bool  # leaves 0 and 1 as they are
    signed: bool  # can give a negative


_TRAITS: dict[Activation, _Traits] = {
    "linear": _Traits(True, True),
    "relu": _Traits(True, False),
    "sigmoid": _Traits(False, False),
    "square": _Traits(True, False),
    "floor": _Traits(True, True),
    "step": _Traits(True, False),
    "tanh": _Traits(False, True),
    "mod2": _Traits(True, False),
    "mod3": _Traits(True, False),
    "abs": _Traits(True, False),
}


def without_idle_activations(network: Network, alphabet: Alphabet) -> Network:
    """The same outputs on every input in the alphabet, with `linear` wherever that is evident."""
    units, incoming = network.units, network.incoming
    traits = [_TRAITS[unit.activation] for unit in units]
    fed = dict(enumerate(map(set, zip(*alphabet.vectors_for(network), strict=True))))

    def given_a_bit(unit: int, bits: set[int]) -> bool:
        terms = [e.source in bits and e.weight == Weight() for e in incoming[unit]]
        terms += [fed[unit] <= {0, 1}] if unit in fed else []
        return not units[unit].bias and len(terms) <= 1 and all(terms)

    def given_no_negative(unit: int, unsigned: set[int]) -> bool:
        signs = [(units[unit].bias or Weight()).sign, *fed.get(unit, ())]
        signs += [e.weight.sign if e.source in unsigned else -1 for e in incoming[unit]]
        return min(signs) >= 0

    def always(holds: Callable[[int, set[int]], bool]) -> set[int]:
        """The units of which something is true at every step, by induction from a state of 0s."""
        kept = set(range(len(units)))
        while failing := {unit for unit in kept if not holds(unit, kept)}:
            kept -= failing
        return kept

    bits = always(lambda n, kept: traits[n].keeps_bits and given_a_bit(n, kept))
    unsigned = always(lambda n, kept: not traits[n].signed or given_no_negative(n, kept))
    read = {edge.source for edge in network.edges} | set(network.output_units)

    def is_idle(unit: int) -> bool:
        rectifies = units[unit].activation in ("relu", "abs")
        return unit in bits or unit not in read or (rectifies and given_no_negative(unit, unsigned))

    plain = (replace(u, activation="linear") if is_idle(n) else u for n, u in enumerate(units))
    return replace(network, units=tuple(plain))
