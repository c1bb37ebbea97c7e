"""A network of finite machines as one automaton, in the AT&T text format or in DOT."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from mdlang import limits
from mdlang.errors import InputError
from mdlang.interface.symbols import HASH
from mdlang.machines.machine import Configuration, Machine
from mdlang.network import BOUNDARY, Network
from mdlang.parts import parts_of
from mdlang.parts.verdicts import Joint, acceptor

Chance = Fraction | None


class _Automaton(NamedTuple):
    """State 0 is the start. Where it predicts, its moves and ends have chances."""

    moves: list[tuple[int, int, str, Chance]]
    ends: dict[int, Chance]


def _automaton(network: Network) -> _Automaton:
    parts = parts_of(network)
    machines, accepts = parts.machines, acceptor(parts) if network.reading == "binary" else None
    is_bare = not (parts.families or any(terms or unit.bias for unit, terms in parts.equations))
    predicts = is_bare and len(machines) == 1 and machines[0].predicts
    predicts &= network.reading == "normalised" and BOUNDARY in parts.outputs
    is_finite = not any(machine.counters or machine.stores for machine in machines)
    says_on_moves = any(move.answer is not None for each in machines for move in each.moves)
    if not (accepts or predicts) or not is_finite or says_on_moves:
        raise InputError(
            "only finite machines that accept or predict strings can be written as an automaton",
            mend="`mdlang explain` looks for a network's automaton, and `mdlang draw` draws any",
        )
    symbols = [symbol for symbol in parts.inputs if symbol != BOUNDARY]
    states: list[Joint] = [tuple(machine.start for machine in machines)]
    numbers, automaton = {states[0]: 0}, _Automaton([], {})
    for number, at in enumerate(states):
        limits.require_within(number, limits.UNITS, "states")
        chances = _chances(machines[0], at[0], [BOUNDARY, *symbols]) if predicts else {}
        if accepts(at) if accepts else BOUNDARY in chances:
            automaton.ends[number] = chances.get(BOUNDARY)
        for symbol in symbols:
            after = tuple(map(_after, machines, at, [symbol] * len(at)))
            if accepts or symbol in chances:
                if numbers.setdefault(after, len(states)) == len(states):
                    states.append(after)
                shown = BOUNDARY if symbol == HASH else symbol
                automaton.moves.append((number, numbers[after], shown, chances.get(symbol)))
    return automaton


def _chances(machine: Machine, at: Configuration | None, symbols: list[str]) -> dict[str, Fraction]:
    odds = machine.odds(at, symbols) if at else {}
    total = sum(odds.values())
    return {symbol: each / total for symbol, each in odds.items()}


def _after(machine: Machine, at: Configuration | None, symbol: str) -> Configuration | None:
    move = machine.open_move(at, symbol) if at else None
    return move.after(at) if at and move else None


def to_att(network: Network) -> str:
    """A weight is minus the natural logarithm of a chance."""
    moves, ends = _automaton(network)
    if spaced := [symbol for _, _, symbol, _ in moves if symbol.split() != [symbol]]:
        raise InputError(f"the symbol {spaced[0]!r} has a space, which the format cannot hold")

    def line(*fields: object, chance: Chance) -> str:
        weight = [f"{math.log(chance.denominator / chance.numerator):.9f}"] if chance else []
        return "\t".join(map(str, [*fields, *weight])) + "\n"

    lines = [line(source, target, s, s, chance=chance) for source, target, s, chance in moves]
    return "".join([*lines, *(line(state, chance=chance) for state, chance in ends.items())])


def to_dot(network: Network) -> str:
    return "\n".join(_dot_lines(_automaton(network))) + "\n"


def _dot_lines(automaton: _Automaton) -> Iterator[str]:
    """In the form that AALpy and LearnLib read. `symbol` is there where a label could mislead."""
    yield "digraph automaton {"
    for state in sorted({0, *(target for _, target, _, _ in automaton.moves)}):
        shape = "doublecircle" if state in automaton.ends else "circle"
        yield f'  s{state} [label="s{state}", shape={shape}];'
    for source, target, symbol, chance in automaton.moves:
        text = symbol.replace("\\", "\\\\").replace('"', '\\"')
        own = f', symbol="{text}"' if set(symbol) & set(",\\&") else ""
        own += f', chance="{chance}"' if chance else ""
        label = text.replace("&", "&amp;")
        yield f'  s{source} -> s{target} [label="{label}"{own}];'
    yield from ('  __start0 [label="", shape=none];', "  __start0 -> s0;", "}")
