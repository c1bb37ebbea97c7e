"""An automaton as a line for each state, with its transitions grouped by class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from mdlang.explanation import automata
from mdlang.explanation.phrases import counted
from mdlang.machines.machine import END, Machine
from mdlang.network import BOUNDARY, Classes, Network
from mdlang.parts import parts_of
from mdlang.verifier.verdict import one_word

_MOST_STATES = 64
_FEWEST_OTHERS = 6


def automaton_lines(machine: Machine, network: Network) -> Iterator[str]:
    """`network` is the one that it explains, which has the symbols and their classes."""
    shown, ending = machine.states[:_MOST_STATES], set(automata.accepting(machine))
    width, listing = max(map(cell_len, shown)), Listing(machine, network)
    for state in shown:
        ways = [f"{read} -> {target}{aside}" for read, target, aside in listing.arrows(state)]
        if state in ending:
            chance = automata.chances(machine, state).get(END[0])
            ways.append("accepts" if chance is None else f"ends ({chance:.2g})")
        yield f"{state}:{' ' * (width - cell_len(state))} {', '.join(ways)}"
    if more := len(machine.states) - len(shown):
        yield f"and {counted(more, 'more state')}"


class Listing:
    def __init__(self, machine: Machine, network: Network) -> None:
        self._machine, self._classes = machine, parts_of(network).classes
        self._every = [symbol for symbol in network.inputs if symbol != BOUNDARY]
        if automata.is_transducer(machine):
            self._every = sorted({symbol for move in machine.moves for symbol in move.symbols})

    def arrows(self, state: str) -> Iterator[tuple[str, str, str]]:
        """The symbols that act alike, their target, and their chance or answer."""
        said, alike = automata.chances(self._machine, state), defaultdict(list)
        moves = automata.transitions(self._machine, state)
        for move in moves:
            (symbol,), answer = move.symbols, automata.answer_of(move)
            aside = f"{said[symbol]:.2g}" if said else answer and f"says {one_word(answer)}"
            alike[move.target, aside].append(symbol)
        is_total = len(moves) == len(self._every)
        for (target, aside), symbols in sorted(alike.items(), key=lambda g: self._is_most(g[1])):
            read = _named(symbols, self._classes)
            if self._is_most(symbols) and " " in read:
                others = _named([s for s in self._every if s not in symbols], self._classes)
                read = (
                    "any symbol" if not others else "any other" if is_total else f"all but {others}"
                )
            each = " each" if said and len(symbols) > 1 else ""
            yield read, target, f" ({aside}{each})" if aside else ""

    def _is_most(self, symbols: Sequence[str]) -> bool:
        return len(symbols) >= _FEWEST_OTHERS and 3 * len(symbols) > 2 * len(self._every)


def _named(symbols: Sequence[str], classes: Classes) -> str:
    """Classes stand for their members, the largest first."""
    left, names = set(symbols), []
    for name, members in sorted(classes, key=lambda each: -len(each[1])):
        if len(members) > 1 and left.issuperset(members):
            left.difference_update(members)
            names.append(f"<{name}>")
    return " ".join([*names, *(one_word(symbol) for symbol in symbols if symbol in left)])
