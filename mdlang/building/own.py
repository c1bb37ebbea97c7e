"""A task's own machine, as a network would have it: on its inputs, and with names for names."""

import re
from collections import Counter
from dataclasses import replace

from mdlang.circuits.formulas import fresh
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import END, OTHER, Affine, Machine, Move, Symbols
from mdlang.names import word_for
from mdlang.network import BOUNDARY
from mdlang.specs.machine_task import MachineTask

_LONGEST_NAME = 30


def own_machine(task: MachineTask) -> Machine:
    """Its odds, if it has any, are the task's chances. A number that is due is its one counter."""
    machine = task.machine
    if task.start == machine.start and (machine.states[0], END) in machine.table:
        raise InputError("this task answers a first #, which only starts a network's machine")
    if task.alphabet.numeric:
        machine = _on_inputs(replace(machine, outputs=()), task.alphabet)
    taken = {machine.name, *machine.counters, *machine.stores.values()}
    names, tried = {}, Counter[str]()
    for state in machine.states:
        names[state] = fresh(_wish(state), taken, tried)
        taken.add(names[state])
    return machine.with_state_names(names)


def _wish(state: str) -> str:
    """Tasks name a state by the input that leads to it, by its block as in a^k, or in words."""
    if state.startswith(BOUNDARY):
        state = f"after {state[1:]}" if state[1:] else "first"
    elif block := re.fullmatch(r"(.)\^.'*", state):
        state = f"in {word_for(block[1])}"
    words = re.findall(r"[A-Za-z0-9]+", state.replace("+", " or more "))
    name = "_".join(words)[:_LONGEST_NAME].strip("_")
    return name if name[:1].isalpha() else f"at_{name}".strip("_")


def _on_inputs(machine: Machine, alphabet: Alphabet) -> Machine:
    """A token is the input that it sets. Those that put a number on one input are `other`."""
    columns = zip(alphabet.inputs, zip(*alphabet.vectors, strict=True), strict=True)
    amounts = tuple(name for name, column in columns if not {0, 1} >= set(column))
    inputs = {
        token: alphabet.inputs[vector.index(1)]
        for token, vector in zip(alphabet.tokens, alphabet.vectors, strict=True)
        if 1 in vector
    }

    def renamed(symbols: Symbols) -> Symbols:
        return tuple(map(inputs.__getitem__, symbols))

    moves: list[Move] = []
    for move in (move for move in machine.moves if move.symbols[0] in inputs):
        if (symbols := renamed(move.symbols)) != amounts:
            moves.append(replace(move.with_lists(renamed), symbols=symbols))
        else:  # what the number 1 adds is the amount's factor
            update = tuple(Affine((*factors, gain)) for factors, gain in move.update)
            moves.append(replace(move, symbols=OTHER, update=update))
    return replace(machine, moves=tuple(moves), amounts=amounts)
