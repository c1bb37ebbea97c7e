"""Moves that go without saying, in a machine that looks for a pattern.

Where `other` leads back to the first state, an attempt has failed, and the symbol that ended it may
begin the next. So such a state most often has the first state's moves too, as in Knuth, Morris and
Pratt's matcher. One flag says that all of them do, and those moves are not written again.
"""

from collections.abc import Iterator
from dataclasses import replace

from mdlang.machines.machine import OTHER, Machine, Move

RESTARTS = (15, 1)  # the weights of having those moves, and of not


def _as_at_first(machine: Machine) -> Iterator[Move]:
    """The first state's own moves, in each state that falls back to it."""
    if machine.counters or machine.stores:
        return
    first = machine.states[0]
    moves = [move for move in machine.moves_from[first] if move.symbols != OTHER]
    for fallback in machine.moves:
        if fallback.symbols == OTHER and fallback.source != fallback.target == first:
            yield from (replace(move, source=fallback.source) for move in moves)


def with_restarts(machine: Machine) -> Machine:
    """A state keeps its own move on a symbol."""
    named = {(move.source, symbol) for move in machine.moves for symbol in move.symbols}
    moves = [
        move
        for move in _as_at_first(machine)
        if named.isdisjoint((move.source, symbol) for symbol in move.symbols)
    ]
    if not moves:
        return machine
    row = {state: number for number, state in enumerate(machine.states)}
    moves = sorted([*moves, *machine.moves], key=lambda move: row[move.source])
    return replace(machine, moves=tuple(moves))


def without_restarts(machine: Machine) -> Machine:
    """The same machine, unless `with_restarts` gives back all that is left out."""
    implied = set(_as_at_first(machine))
    if not implied or implied.isdisjoint(machine.moves):
        return machine
    short = replace(machine, moves=tuple(move for move in machine.moves if move not in implied))
    return short if set(with_restarts(short).moves) == set(machine.moves) else machine
