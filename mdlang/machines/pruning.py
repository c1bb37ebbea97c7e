"""Machines that each lack one thing of a given one. They need not do the same."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from mdlang.machines.machine import KEEP, Affine, Machine, Move


def lesser(machine: Machine) -> Iterator[Machine]:
    """Those that lack the most come first."""
    for kept, merged in combinations(machine.states, 2):
        yield _merged(machine, kept, merged)
    for place, move in enumerate(machine.moves):
        before, after = machine.moves[:place], machine.moves[place + 1 :]
        yield replace(machine, moves=before + after)
        for plainer in _plainer(move, machine.width):
            yield replace(machine, moves=(*before, plainer, *after))


def _plainer(move: Move, width: int) -> Iterator[Move]:
    for place in range(len(move.guard)):
        yield replace(move, guard=move.guard[:place] + move.guard[place + 1 :])
    for place, form in enumerate(move.update):
        for plain in (Affine.of(place, width), Affine.of(place, width, form.constant)):
            if plain != form:
                update = (*move.update[:place], plain, *move.update[place + 1 :])
                yield replace(move, update=update)
    if any(move.stack):
        yield replace(move, stack=KEEP)


def _merged(machine: Machine, kept: str, merged: str) -> Machine:
    def name(state: str) -> str:
        return kept if state == merged else state

    moves = (replace(m, source=name(m.source), target=name(m.target)) for m in machine.moves)
    outputs = (output._replace(state=name(output.state)) for output in machine.outputs)
    return replace(
        machine,
        states=tuple(state for state in machine.states if state != merged),
        moves=tuple(dict.fromkeys(moves)),
        outputs=tuple(dict.fromkeys(outputs)),
    )
