"""Dropping activations that do nothing, which a code that charges all alike leaves to chance."""

from dataclasses import replace

from mdlang.circuits.formulas import formulas_of, holders
from mdlang.circuits.ranges import argument, changes_nothing, ranges, ranges_of_inputs
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Network


def without_idle_activations(network: Network, alphabet: Alphabet) -> Network:
    """The same outputs on every input, with `linear` wherever that is evident."""
    formulas = formulas_of(network)
    known = ranges(formulas, ranges_of_inputs(network, alphabet))
    read = {edge.source for edge in network.edges} | set(network.output_units)
    units = list(network.units)
    for place, name in enumerate(holders(network)):
        unit = units[place]
        if place not in read or changes_nothing(unit.activation, argument(formulas[name], known)):
            units[place] = replace(unit, activation="linear")
    return replace(network, units=tuple(units))
