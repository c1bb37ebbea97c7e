"""An automaton as a drawing."""

from mdlang.explanation import automata
from mdlang.explanation.listing import Listing
from mdlang.machines.machine import END, Machine
from mdlang.network import Network
from mdlang.pictures.states import Diagram, draw_diagram


def draw_automaton(machine: Machine, network: Network, format: str = "svg") -> bytes:
    """An arrow has its symbols, with their chance or their answer."""
    diagram, listing = Diagram(machine.states), Listing(machine, network)
    for state in machine.states:
        for read, target, aside in listing.arrows(state):
            diagram.arrows[state, target].append(read + aside)
    for state in automata.accepting(machine):
        diagram.final.add(state)
        if chance := automata.chances(machine, state).get(END[0]):
            diagram.remarks[state].append(f"end {chance:.2g}")
    return draw_diagram(diagram, format)
