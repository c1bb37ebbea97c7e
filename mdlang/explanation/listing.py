"""An automaton as a line for each state, with its transitions grouped by class."""

from collections import defaultdict
from collections.abc import Iterator

from rich.cells import cell_len

from mdlang.explanation import automata
from mdlang.explanation.phrases import counted
from mdlang.machines.machine import END, Machine, Symbols
from mdlang.network import Classes
from mdlang.verifier.verdict import one_word

_MOST_STATES = 64
_FEWEST_OTHERS = 6


def automaton_lines(machine: Machine, classes: Classes = ()) -> Iterator[str]:
    shown, ending = machine.states[:_MOST_STATES], set(automata.accepting(machine))
    width, every = max(map(cell_len, shown)), symbols_of(machine)
    for state in shown:
        ways = [
            f"{read} -> {target}{aside}"
            for read, target, aside in arrows(machine, state, classes, every)
        ]
        if state in ending:
            chance = automata.chances(machine, state).get(END[0])
            ways.append("accepts" if chance is None else f"ends ({chance:.2g})")
        yield f"{state}:{' ' * (width - cell_len(state))} {', '.join(ways)}"
    if more := len(machine.states) - len(shown):
        yield f"and {counted(more, 'more state')}"


def symbols_of(machine: Machine) -> set[str]:
    return {m.symbols[0] for state in machine.states for m in automata.transitions(machine, state)}


def arrows(
    machine: Machine, state: str, classes: Classes, every: set[str]
) -> Iterator[tuple[str, str, str]]:
    """The symbols that act alike, their target, and their chance or answer."""
    said, alike = automata.chances(machine, state), defaultdict(list)
    moves = automata.transitions(machine, state)
    for move in moves:
        (symbol,), answer = move.symbols, automata.answer_of(move)
        aside = f"{said[symbol]:.2g}" if said else answer and f"says {one_word(answer)}"
        alike[move.target, aside].append(symbol)
    largest = max(alike.values(), key=len, default=[])
    has_other = len(moves) == len(every) and len(largest) >= _FEWEST_OTHERS
    for (target, aside), symbols in sorted(
        alike.items(), key=lambda g: has_other and g[1] is largest
    ):
        read = _named(tuple(symbols), classes)
        if has_other and symbols is largest and " " in read:
            read = "any other" if len(alike) > 1 else "any symbol"
        each = " each" if said and len(symbols) > 1 else ""
        yield read, target, f" ({aside}{each})" if aside else ""


def _named(symbols: Symbols, classes: Classes) -> str:
    """Classes stand for their members, the largest first."""
    left, names = set(symbols), []
    for name, members in sorted(classes, key=lambda each: -len(each[1])):
        if len(members) > 1 and left.issuperset(members):
            left.difference_update(members)
            names.append(f"<{name}>")
    return " ".join([*names, *(one_word(symbol) for symbol in symbols if symbol in left)])
